//! Sparse results of sparse operands.

use super::Sparse;
use super::rows::{Rows, SEARCH};
use super::triplets::{Triplets, whole};
use crate::array::reduce::Along;
use crate::codegen::fixed::Fixed;
use crate::elem::Elem;
use crate::error::{Result, require};
use crate::fallback::Reason;
use crate::ops::Op;
use crate::ops::operators::{ADD, MULTIPLY, SUBTRACT};
use crate::ops::reductions::{GREATEST, SUM};
use crate::order::runs::runs_of_each;
use crate::order::scan::{Running, scan};
use crate::order::sort::take;
use crate::run::Array;
use crate::runtime::{Arg, Range};
use crate::shape::{MAX_LEN, Shape};
use std::rc::Rc;

/// A product with more terms than this for each entry of its factors is left to Scilab, which lists none.
const MAX_TERMS_PER_ENTRY: usize = 32;
/// With longer rows on the left, sorting the terms takes less than each one's search through its row.
const SHORT_ROW: f64 = 32.0;

/// An operand by its own rows, and their values.
type Operand<'a> = (&'a Rows, Array);

/// One launch of a merging kernel: whether the operands change places, the work-items, and its own arguments.
type Pass<'a> = (bool, usize, &'a [Arg<'a>]);

/// What a merging kernel of `search.cl` lists in `len` places.
fn merge(
    name: &'static str,
    operands: [&Operand; 2],
    shape: Shape,
    len: usize,
    passes: &[Pass],
) -> Result<Triplets> {
    let (device, elem) =
        (operands[0].1.device(), operands[0].1.elem().promote(operands[1].1.elem()));
    let buffers = |(rows, values): &Operand| -> Result<_> {
        let values =
            if values.elem() == elem { values.buffer()? } else { Rc::new(values.copy_as(elem)?) };
        Ok([rows.starts.clone(), rows.columns.clone(), values])
    };
    let inputs = [buffers(operands[0])?, buffers(operands[1])?];
    let new = |elem: Elem| device.alloc(len * elem.bytes()).map(Rc::new);
    let outputs = [new(Elem::U32)?, new(Elem::U32)?, new(elem)?];
    let kernel = Fixed(name, SEARCH).kernel(device, elem, &[])?;
    for &(swapped, items, own) in passes {
        let all = [&inputs[usize::from(swapped)], &inputs[usize::from(!swapped)], &outputs];
        let args: Vec<_> = all
            .into_iter()
            .flatten()
            .map(|buffer| Arg::Buffer(buffer))
            .chain(own.iter().copied())
            .collect();
        device.launch(&kernel, Range::covering(items, device.group_size()), &args)?;
    }
    let ([rows, columns, sums], list) = (outputs, Shape::column(len)?);
    let wrap = |elem, buffer| Array::from_buffer(device, list.clone(), elem, buffer);
    Triplets {
        shape,
        places: [wrap(Elem::U32, rows), wrap(Elem::U32, columns)],
        values: wrap(elem, sums),
    }
    .without_zeros()
}

/// Where the rows that lie so far below these start, counting rows from 1.
fn starts_of(matrix: &Rows, rows: &Array, below: usize) -> Result<Array> {
    take(&matrix.starts()?, &Array::map(&ADD, &[rows, &whole(rows, below)])?)
}

impl Sparse {
    fn as_operand(&self) -> Result<Operand<'_>> {
        let rows = self.own_rows()?;
        Ok((rows, self.values_of(rows)?))
    }

    /// Of two of one size, with entries.
    pub fn plus(&self, other: &Self) -> Result<Self> {
        let (a, b) = (self.as_operand()?, other.as_operand()?);
        let (shape, lens) = (a.0.shape.clone(), [a.1.len(), b.1.len()]);
        let sizes = [0, 1].map(|k| [shape.rows(), lens[k], k, 0].map(|size| size as u32));
        let own = sizes.each_ref().map(|sizes| [Arg::value(sizes)]);
        let passes = [(false, lens[0], &own[0][..]), (true, lens[1], &own[1])];
        Self::from_ordered(merge("merge_entries", [&a, &b], shape, lens[0] + lens[1], &passes)?)
    }

    /// Of two whose sizes agree, with entries. Each entry of the left meets a row of the right.
    pub fn times_sparse(&self, other: &Self) -> Result<Self> {
        // From a term's number, the first of its entry's terms, and where the row that it meets starts.
        static PARTNER: Op = Op { arity: 3, integer: "$0 - $1 + $2 + 1", ..Op::UNARY };
        let (a, b) = (self.as_operand()?, other.as_operand()?);
        let ((left, left_values), (right, right_values)) = (&a, &b);
        let lengths = |matrix, rows| {
            Array::map(&SUBTRACT, &[&starts_of(matrix, rows, 2)?, &starts_of(matrix, rows, 1)?])
        };
        let (inner, all_rows) =
            (left.columns(), Array::iota(self.device(), Shape::column(left.shape.rows())?));
        let counts = lengths(right, &inner)?;
        let terms = counts.cast(Elem::U64).fold_all(&SUM).scalar()?.parts().0 as usize;
        let most = MAX_TERMS_PER_ENTRY * (left_values.len() + right_values.len());
        require((1..=most.min(MAX_LEN - 1)).contains(&terms), Reason::Limit)?;

        let shape = Shape::sparse(left.shape.rows(), right.shape.columns());
        let firsts = Array::map(&SUBTRACT, &[&scan(Running::Sum, &counts, Along::All)?, &counts])?;
        if lengths(left, &all_rows)?.fold_all(&GREATEST).scalar()?.parts().0 <= SHORT_ROW {
            let (firsts, sizes) =
                (firsts.buffer()?, [shape.rows(), inner.len(), terms, 0].map(|size| size as u32));
            let pass = (false, terms, &[Arg::Buffer(&firsts), Arg::value(&sizes)][..]);
            return Self::from_ordered(merge("merge_terms", [&a, &b], shape, terms, &[pass])?);
        }
        let entries = runs_of_each(&firsts, terms)?;
        let [first, met] = [firsts, starts_of(right, &inner, 1)?].map(|each| take(&each, &entries));
        let partners = Array::map(
            &PARTNER,
            &[&Array::iota(self.device(), Shape::column(terms)?), &first?, &met?],
        )?;
        let places = [take(&left.places()?[0], &entries)?, take(&right.columns(), &partners)?];
        let values = Array::map(
            &MULTIPLY,
            &[&take(left_values, &entries)?, &take(right_values, &partners)?],
        )?;
        Self::from_ordered(Triplets { shape, places, values }.summed()?)
    }

    /// The square matrix that has this vector on its diagonal.
    pub fn on_diagonal(&self) -> Result<Self> {
        let (Triplets { places, values, .. }, axis) =
            (self.triplets()?, usize::from(self.dims()[0] == 1));
        let shape = Shape::sparse(self.dims()[axis], self.dims()[axis]);
        Self::from_ordered(Triplets {
            shape,
            places: [places[axis].clone(), places[axis].clone()],
            values,
        })
    }
}
