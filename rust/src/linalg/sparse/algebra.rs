//! Sparse results of sparse operands.

use super::Sparse;
use super::rows::Rows;
use super::triplets::{Triplets, whole};

use crate::array::reduce::Along;
use crate::elem::Elem;
use crate::error::{Result, require};
use crate::graph::Array;
use crate::ops::Op;
use crate::ops::operators::{ADD, MULTIPLY, SUBTRACT};
use crate::ops::reductions::SUM;
use crate::order::runs::runs_of_each;
use crate::order::scan::{Running, scan};
use crate::order::sort::take;
use crate::shape::{MAX_LEN, Shape};

/// A product with more terms than this for each entry of its factors is left to Scilab, which lists none.
const MAX_TERMS_PER_ENTRY: usize = 32;

impl Sparse {
    /// Of two of one size, with entries.
    pub fn plus(&self, other: &Self) -> Result<Self> {
        let [a, b] = [self.own_rows()?, other.own_rows()?];
        let merged = Rows::merged([(a, self.values_of(a)?), (b, other.values_of(b)?)])?;
        Self::from_ordered(merged.without_zeros()?)
    }

    /// Of two whose sizes agree, with entries. Each entry of the left meets a row of the right.
    pub fn times_sparse(&self, right: &Self) -> Result<Self> {
        // From a term's number, the first of its entry's terms, and where the row that it meets starts.
        static PARTNER: Op = Op { arity: 3, integer: "$0 - $1 + $2 + 1", ..Op::UNARY };
        let (Triplets { places: [rows, inner], values, .. }, stored) =
            (self.triplets()?, right.own_rows()?);
        let starts = stored.starts()?;
        let start_of = |ahead| take(&starts, &Array::map(&ADD, &[&inner, &whole(&inner, ahead)])?);
        let met = start_of(1)?;
        let counts = Array::map(&SUBTRACT, &[&start_of(2)?, &met])?;
        let terms = counts.cast(Elem::U64).fold_all(&SUM).scalar()?.parts().0 as usize;
        let most = MAX_TERMS_PER_ENTRY * (values.len() + stored.values.len());
        require((1..=most.min(MAX_LEN - 1)).contains(&terms))?;

        let firsts = Array::map(&SUBTRACT, &[&scan(Running::Sum, &counts, Along::All)?, &counts])?;
        let entries = runs_of_each(&firsts, terms)?;
        let numbers = Array::iota(self.device(), Shape::column(terms)?);
        let partners =
            Array::map(&PARTNER, &[&numbers, &take(&firsts, &entries)?, &take(&met, &entries)?])?;
        let factors = [take(&values, &entries)?, take(&right.values_of(stored)?, &partners)?];
        let terms = Triplets {
            shape: Shape::sparse(self.dims()[0], right.dims()[1]),
            places: [take(&rows, &entries)?, take(&stored.columns(), &partners)?],
            values: Array::map(&MULTIPLY, &factors.each_ref())?,
        };
        Self::from_ordered(terms.summed()?)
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
