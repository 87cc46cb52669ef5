//! Covariances of columns.

use super::matrix::Matrix;
use crate::array::arrange::broadcast;
use crate::array::elementwise::binary;
use crate::array::reduce::Along;
use crate::error::Result;
use crate::linalg::gemm::{Form, Part};
use crate::ops::operators::SUBTRACT;
use crate::order::totals::mean;
use crate::run::Array;

/// `x'*y/divisor` once each column has lost its mean. Without `y`, that of `x` with itself.
pub fn covariance(x: &Array, y: Option<&Array>, divisor: f64) -> Result<Array> {
    let centred = |a| binary(&SUBTRACT, a, &broadcast(&mean(a, Along::Axis(0))?, a.shape())?);
    let part = if y.is_none() { Part::Hermitian } else { Part::All };
    let x = centred(x)?;
    let y = y.map_or(Ok(x.clone()), centred)?;
    let [x, y] = Matrix::pair(&x, &y)?;
    let result = x.blank(x.cols, y.cols)?;
    result.gemm([1.0 / divisor, 0.0], (&x, Form::Adjoint), (&y, Form::Plain), part)?;
    result.into_array()
}
