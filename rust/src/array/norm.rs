//! Norms that are reductions. Each takes a float array that is not empty.

use super::elementwise::{power, unary, with_number};
use super::reduce::{Along, reduce, widened};
use crate::elem::Scalar;
use crate::error::Result;
use crate::ops::functions::ABS;
use crate::ops::operators::{DIVIDE, SQUARED_MAGNITUDE};
use crate::ops::reductions::{PEAK, Reduction, SUM};
use crate::run::Array;

fn fetch(reduction: &'static Reduction, array: &Array) -> Result<f64> {
    Ok(reduce(reduction, array, Along::All)?.scalar()?.parts().0)
}

/// The root of the sum of all squares: one pass, and two more if that sum is out of range.
pub fn euclidean(array: &Array) -> Result<f64> {
    let array = widened(array);
    let sum_of_squares = |array: &Array| fetch(&SUM, &unary(&SQUARED_MAGNITUDE, array)?);
    let sum = sum_of_squares(&array)?;
    // Above this, the squares that underflowed cannot have mattered.
    let least_safe = match array.elem().is_single() {
        true => f64::from(f32::MIN_POSITIVE / f32::EPSILON),
        false => f64::MIN_POSITIVE / f64::EPSILON,
    } * array.len() as f64;
    if sum.is_nan() || (least_safe..f64::INFINITY).contains(&sum) {
        return Ok(sum.sqrt());
    }
    let scale = extreme_magnitude(&PEAK, &array)?;
    if scale == 0.0 || scale.is_infinite() {
        return Ok(scale);
    }
    Ok(scale * sum_of_squares(&with_number(&DIVIDE, &array, scale)?)?.sqrt())
}

pub fn extreme_magnitude(reduction: &'static Reduction, array: &Array) -> Result<f64> {
    fetch(reduction, &unary(&ABS, array)?)
}

/// The greatest of the sums of magnitudes along a dimension.
pub fn greatest_sum(array: &Array, along: Along) -> Result<f64> {
    fetch(&PEAK, &reduce(&SUM, &unary(&ABS, &widened(array))?, along)?)
}

/// `sum(abs(x).^p)^(1/p)`.
pub fn of_order(array: &Array, order: f64) -> Result<f64> {
    let magnitudes = unary(&ABS, &widened(array))?;
    let powers = power(&magnitudes, &magnitudes.scalar_like(Scalar::real(order)))?;
    Ok(fetch(&SUM, &powers)?.powf(order.recip()))
}
