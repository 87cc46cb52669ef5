//! Reductions of a whole matrix or along one dimension.

use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::ops::Op;
use crate::ops::operators::NOT_EQUAL;
use crate::ops::reductions::{Reduction, SUM};
use crate::rewrite::masks;
use crate::run::{Array, IndexFacts};
use crate::shape::{Shape, strides};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Along {
    All,
    /// Counts from 0, and may pass the last dimension.
    Axis(usize),
}

impl Along {
    /// The element counts before, along and after the dimension.
    pub fn extents(self, shape: &Shape) -> [usize; 3] {
        match self {
            Self::All => [1, shape.len(), 1],
            Self::Axis(axis) => shape.around(axis),
        }
    }

    /// Leaves a dimension past the last to Scilab, where the function refuses one.
    pub fn within(self, shape: &Shape) -> Result<Self> {
        match self {
            Self::Axis(axis) if axis >= shape.rank() => Err(Error::fallback(Reason::Value)),
            _ => Ok(self),
        }
    }

    pub fn reduced(self, shape: &Shape) -> Result<Shape> {
        match self {
            Self::All => Ok(Shape::scalar()),
            Self::Axis(axis) => shape.with_dim(axis, 1),
        }
    }
}

/// Reduces an array that is not empty, in its own type.
pub fn reduce(reduction: &'static Reduction, array: &Array, along: Along) -> Result<Array> {
    let [inner, len, _] = along.extents(array.shape());
    let shape = along.reduced(array.shape())?;
    if len == 1 {
        return Ok(array.reshape(shape));
    }
    // Elements under a mask are reduced where they lie.
    if shape.len() == 1
        && let Some(full) = masks::for_reduction(array, reduction)
    {
        return Ok(full.fold_all(reduction));
    }
    Ok(array.fold(reduction, inner, len, shape))
}

/// The one-based position of the first greatest or least element, as a double.
pub fn position(reduction: &'static Reduction, array: &Array, along: Along) -> Result<Array> {
    let [inner, len, _] = along.extents(array.shape());
    Ok(as_indices(&array.fold_position(reduction, inner, len, along.reduced(array.shape())?), len))
}

/// One-based `U32` positions up to `bound` as the doubles that Scilab gives. An index made from
/// them needs no check, and reads the integers.
pub fn as_indices(positions: &Array, bound: usize) -> Array {
    let indices = positions.cast(Elem::F64);
    let facts = positions.facts().as_index.get().unwrap_or(IndexFacts {
        bound,
        tight: false,
        distinct_run: 1,
    });
    indices.facts().as_index.set(Some(facts));
    indices
}

/// The indices along each of these extents that one-based `U32` linear positions stand for.
pub fn coordinates(positions: &Array, extents: &[usize]) -> Result<Vec<Array>> {
    static COORDINATE: Op =
        Op { arity: 3, integer: "($0 - 1) / $1 % $2 + 1", cost: 12, ..Op::UNARY };
    let number = |value: i128| positions.scalar_like(Scalar::Whole(value));
    let along = |(stride, &extent): (i64, &usize)| {
        let operands = [positions, &number(stride.into()), &number(extent as i128)];
        Ok(as_indices(&Array::map(&COORDINATE, &operands)?, extent))
    };
    strides(extents).zip(extents).map(along).collect()
}

/// Singles as doubles where the device has them, since a long sum of singles loses many digits.
pub fn widened(array: &Array) -> Array {
    let widens = array.elem().is_single() && array.device().info.fp64;
    if widens { array.cast(Elem::F64) } else { array.clone() }
}

/// Takes a result computed from `widened(source)` back to the precision of `source`.
pub fn rounded_like(result: Array, source: &Array) -> Array {
    if source.elem().is_single() { result.cast(Elem::F32) } else { result }
}

/// Where it is not zero; unlike in logic, an imaginary part counts.
pub fn nonzero(array: &Array) -> Result<Array> {
    match array.elem() {
        Elem::Bool => Ok(array.clone()),
        _ => Array::map(&NOT_EQUAL, &[array, &array.scalar_like(Scalar::ZERO)]),
    }
}

/// Whether a whole-matrix reduction of booleans gives true.
pub fn holds(reduction: &'static Reduction, flags: &Array) -> Result<bool> {
    Ok(reduce(reduction, flags, Along::All)?.scalar()? == Scalar::ONE)
}

pub fn count_true(flags: &Array) -> Result<usize> {
    Ok(reduce(&SUM, &flags.cast(Elem::U32), Along::All)?.scalar()?.parts().0 as usize)
}
