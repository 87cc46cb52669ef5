//! A sparse matrix as a list of rows, columns and values: the form in which it is built and taken apart.

use crate::array::arrange::transpose;
use crate::array::reduce::nonzero;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ops::Op;
use crate::ops::operators::{DIVIDE, SUBTRACT};
use crate::order::runs::sums_by_key;
use crate::order::sort::take;
use crate::run::{Array, Axis, Layout, Pick};
use crate::shape::Shape;

pub struct Triplets {
    pub shape: Shape,
    /// Each entry's row and column, from 0, as `U32` columns.
    pub places: [Array; 2],
    /// A column of floats.
    pub values: Array,
}

/// `major * count + minor + first`, in the type of `major`.
fn linear(major: &Array, count: usize, minor: &Array, first: usize) -> Result<Array> {
    static LINEAR: Op = Op { arity: 4, integer: "$0 * $1 + $2 + $3", ..Op::UNARY };
    let (count, first) = (whole(major, count), whole(major, first));
    Array::map(&LINEAR, &[major, &count, &minor.cast(major.elem()), &first])
}

/// The rows and columns of places that are counted along the rows.
fn places_of(keys: &Array, shape: &Shape) -> Result<[Array; 2]> {
    static REMAINDER: Op = Op { integer: "$0 % $1", cost: 6, ..Op::BINARY };
    let columns = whole(keys, shape.columns());
    let place = |op| Array::map(op, &[keys, &columns]).map(|place| place.cast(Elem::U32));
    Ok([place(&DIVIDE)?, place(&REMAINDER)?])
}

pub fn whole(like: &Array, number: usize) -> Array {
    like.scalar_like(Scalar::Whole(number as i128))
}

impl Triplets {
    /// The elements of a matrix that are not zero, in the order of the rows.
    pub fn of_dense(matrix: &Array) -> Result<Self> {
        let shape = Shape::sparse(matrix.shape().rows(), matrix.shape().columns());
        Self::of_nonzero(&shape, &transpose(matrix)?, |kept| {
            places_of(&Array::map(&SUBTRACT, &[kept, &whole(kept, 1)])?, &shape)
        })
    }

    /// One entry for each place whose values do not add up to zero, in the order of the rows.
    pub fn summed(self) -> Result<Self> {
        if self.values.len() == 0 {
            return Ok(self);
        }
        let Self { shape, places: [rows, columns], values } = self;
        let key = if u32::try_from(shape.len()).is_ok() { Elem::U32 } else { Elem::U64 };
        let keys = linear(&rows.cast(key), shape.columns(), &columns, 0)?;
        drop([rows, columns]);
        let [keys, sums] = sums_by_key(keys, shape.len(), values)?;
        Self::of_nonzero(&shape, &sums, |kept| places_of(&take(&keys, kept)?, &shape))
    }

    pub fn without_zeros(&self) -> Result<Self> {
        let [rows, columns] = &self.places;
        Self::of_nonzero(&self.shape, &self.values, |kept| {
            Ok([take(rows, kept)?, take(columns, kept)?])
        })
    }

    /// `places` takes one-based positions among the values.
    fn of_nonzero(
        shape: &Shape,
        values: &Array,
        places: impl FnOnce(&Array) -> Result<[Array; 2]>,
    ) -> Result<Self> {
        let (shape, elem) = (shape.clone(), values.resolved_elem()?);
        let kept = nonzero(values)?.positions()?;
        if kept.len() == 0 {
            let values = Array::constant(values.device(), Shape::empty(), Scalar::ZERO, elem);
            return Ok(Self { shape, places: [kept.clone(), kept], values });
        }
        Ok(Self { shape, places: places(&kept)?, values: take(values, &kept)? })
    }

    /// The places must all differ.
    pub fn dense(&self) -> Result<Array> {
        let Self { places: [rows, columns], values, .. } = self;
        let shape = Shape::new(self.shape.dims())?;
        let zeros = Array::constant(values.device(), shape.clone(), Scalar::ZERO, values.elem());
        if values.len() == 0 {
            return Ok(zeros);
        }
        let pick =
            Pick::Gathered { list: linear(columns, shape.rows(), rows, 1)?, bound: shape.len() };
        zeros.overwritten(
            &Layout::new(0, [Axis { len: values.len(), stride: 1, pick }]),
            values,
            true,
        )
    }
}
