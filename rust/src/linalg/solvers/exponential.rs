//! The matrix exponential, by scaling and squaring a Taylor polynomial. It needs products alone.

use super::matrix::Matrix;
use super::survey::{Survey, finite_sum};
use crate::array::elementwise::{binary, with_number};
use crate::error::{Result, require};
use crate::fallback::Reason;
use crate::linalg::product::product;
use crate::ops::operators::{ADD, MULTIPLY};
use crate::run::Array;

/// The polynomial is in the fourth power, with cubics as coefficients (Paterson and Stockmeyer).
const POWERS: usize = 4;

pub fn exponential(a: &Array) -> Result<Array> {
    let matrix = Matrix::of(a)?;
    let norm = Survey::of(&matrix)?.one_norm();
    require(norm.is_finite(), Reason::NotFinite)?;
    let squarings = norm.log2().ceil().max(0.0) as i32;
    let scaled = with_number(&MULTIPLY, a, 0.5f64.powi(squarings))?;
    let mut powers = vec![matrix.identity(matrix.rows, matrix.cols)?.into_array()?, scaled];
    for k in 2..=POWERS {
        powers.push(product(&powers[k - 1], &powers[1])?);
    }
    // With a norm of at most 1, the first term left out is below 1/12! or 1/20!.
    let cubics = if a.elem().is_single() { 3 } else { 5 };
    let plus_cubic = |sum: Array, cubic: usize| {
        (0..POWERS).rev().try_fold(sum, |sum, k| {
            let factorial: f64 = (1..=cubic * POWERS + k).map(|factor| factor as f64).product();
            binary(&ADD, &sum, &with_number(&MULTIPLY, &powers[k], 1.0 / factorial)?)
        })
    };
    let mut sum = plus_cubic(with_number(&MULTIPLY, &powers[POWERS], 0.0)?, cubics - 1)?;
    for cubic in (0..cubics - 1).rev() {
        sum = plus_cubic(product(&sum, &powers[POWERS])?, cubic)?;
    }
    for _ in 0..squarings {
        sum = product(&sum, &sum)?;
    }
    finite_sum(&Matrix::of(&sum)?)?;
    Ok(sum)
}
