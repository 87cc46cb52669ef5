//! The orthonormal cosine transform of real arrays, by one Fourier transform of the same length.

use super::fourier::{Axes, transform};
use crate::array::arrange::spread;
use crate::elem::Scalar;
use crate::error::{Result, require};
use crate::fallback::Reason;
use crate::ops::functions::REAL;
use crate::ops::operators::MULTIPLY;
use crate::ops::{Op, Yields};
use crate::run::{Array, Axis, Layout, Pick};
use crate::shape::Shape;

// Each takes a place, from 0, and the length.
/// The even places rising, then the odd ones falling.
static FOLDED: Op = Op { integer: "2 * $0 < $1 ? 2 * $0 + 1 : 2 * ($1 - $0)", ..Op::BINARY };
static UNFOLDED: Op = Op { integer: "$0 & 1 ? $1 - $0 / 2 : $0 / 2 + 1", ..Op::BINARY };
static TURN: Op = Op {
    yields: Yields::Complex,
    real: "sqrt(($0 == 0 ? 1 : 2) / $1) * ($R2)(cospi($0 / $1 / 2), -sinpi($0 / $1 / 2))",
    cost: 60,
    ..Op::BINARY
};

static IS_INFINITE: Op = Op { yields: Yields::Boolean, real: "isinf($0) != 0", ..Op::UNARY };

/// Along each of the axes. The call falls back for an infinite value, of which the complex factors here
/// would make NaN.
pub fn cosine_transform(
    array: Array,
    axes: impl Iterator<Item = usize>,
    inverse: bool,
) -> Result<Array> {
    axes.enumerate().try_fold(array, |array, (k, axis)| along(&array, axis, inverse, k == 0))
}

fn along(array: &Array, axis: usize, inverse: bool, checks: bool) -> Result<Array> {
    let (shape, [inner, len, outer]) = (array.shape(), array.shape().around(axis));
    let places = Array::iota(array.device(), Shape::column(len)?);
    let of_places = |op, places: &Array| {
        Array::map(op, &[places, &places.scalar_like(Scalar::Whole(len as i128))])
    };
    let reordered = |op, array: &Array| {
        let pick = Pick::Gathered { list: of_places(op, &places)?, bound: len };
        let along = Axis { len, stride: inner as i64, pick };
        let axes = [Axis::new(inner, 1), along, Axis::new(outer, (inner * len) as i64)];
        array.view(shape.clone(), Layout::new(0, axes))
    };
    let turns = of_places(&TURN, &places.cast(array.elem()))?;
    let turned = |array: &Array| Array::map(&MULTIPLY, &[array, &spread(&turns, shape, axis)?]);
    let axes = Axes::new([(inner, false), (len, true), (outer, false)]);
    let spectrum = |input: Array| {
        let values = if inverse { array } else { &input };
        require(
            !checks || !Array::map(&IS_INFINITE, &[values])?.any_beside(&input)?,
            Reason::NotFinite,
        )?;
        transform(input, &axes, false, Some(false))
    };
    match inverse {
        true => reordered(&UNFOLDED, &Array::map(&REAL, &[&spectrum(turned(array)?)?])?),
        false => Array::map(&REAL, &[&turned(&spectrum(reordered(&FOLDED, array)?)?)?]),
    }
}
