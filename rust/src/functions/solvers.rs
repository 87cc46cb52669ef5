//! Matrix division, factorisations and what follows from them.

use super::call::gpu;
use super::operators::apply;
use super::{Call, Function, Output, Outputs};
use crate::array::arrange::transpose;
use crate::array::concat::concatenate;
use crate::array::integers::{over_scalar, truncated};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::linalg::solvers;
use crate::run::Array;
use crate::shape::Shape;
use smallvec::smallvec;

const SINGULAR: &str = "a matrix that is singular to working precision, or not finite";
const UNSOLVED: &str = "a matrix that is rank-deficient or not finite; an underdetermined system in which two columns are equally good pivots";

pub fn rows() -> Vec<Function> {
    vec![
        Function::binary("a \\ b", "l", left_division).note(UNSOLVED),
        Function::binary("a / b", "r", right_division).note(UNSOLVED),
        Function::replaces("lsq", 2..=3, least_squares)
            .outputs(2)
            .note("a matrix that may be rank-deficient, or contains Inf or NaN"),
        Function::replaces("inv", 1..=1, |call| gpu(solvers::inverse(&square(call)?)?))
            .note("a matrix that is nearly singular, or contains Inf or NaN"),
        Function::replaces("det", 1..=1, determinant).outputs(2).note(SINGULAR),
        Function::replaces("lu", 1..=1, lu).outputs(3).note(SINGULAR),
        Function::replaces("chol", 1..=1, |call| gpu(solvers::cholesky(&square(call)?)?))
            .note(SINGULAR),
        Function::replaces("qr", 1..=2, qr)
            .outputs(2)
            .note("three or four outputs; a matrix that is rank-deficient or not finite"),
        Function::replaces("expm", 1..=1, |call| gpu(solvers::exponential(&square(call)?)?))
            .note("a matrix or a result that is not finite"),
        Function::replaces("cov", 1..=3, covariance)
            .note("complex vectors; `cov(x, y)` of two row vectors"),
    ]
}

/// An argument that is a matrix of floats, and not empty.
fn matrix(call: &mut Call, k: usize) -> Result<Array> {
    require(call.shape(k).is_some_and(|shape| shape.rank() == 2 && shape.len() > 0), Reason::Size)?;
    let array = call.array(k)?;
    require(array.elem().is_float(), Reason::Type).map(|()| array)
}

fn square(call: &mut Call) -> Result<Array> {
    let a = matrix(call, 0)?;
    require(a.shape().dim(0) == a.shape().dim(1), Reason::Size).map(|()| a)
}

fn is_scalar(call: &Call, k: usize) -> bool {
    call.shape(k).map(Shape::len) == Some(1)
}

fn left_division(call: &mut Call) -> Result<Outputs> {
    if is_scalar(call, 0) {
        return apply(call, |a, b| truncated(a, b).and_then(|[a, b]| over_scalar(&b, &a)));
    }
    Output::collapsed(solvers::divide(&matrix(call, 0)?, &matrix(call, 1)?)?).only()
}

fn right_division(call: &mut Call) -> Result<Outputs> {
    if super::sparse::is_sparse(call, 0) {
        return super::sparse::scaled(call, 0, [1.0, super::floats::decimal(call, 1)?]);
    } else if is_scalar(call, 1) {
        return apply(call, over_scalar);
    }
    let (b, a) = (transpose(&matrix(call, 0)?)?, transpose(&matrix(call, 1)?)?);
    Output::collapsed(transpose(&solvers::divide(&a, &b)?)?).only()
}

fn least_squares(call: &mut Call) -> Result<Outputs> {
    let tolerance = if call.args.len() == 3 { call.number(2)? } else { f64::EPSILON.sqrt() };
    require(tolerance >= 0.0, Reason::Value)?;
    let a = matrix(call, 0)?;
    let x = solvers::least_squares(&a, &matrix(call, 1)?, tolerance)?;
    let rank = a.shape().dim(0).min(a.shape().dim(1));
    Ok([Output::collapsed(x), Output::count(rank)].into_iter().take(call.outputs).collect())
}

/// With two outputs, a power of ten and a mantissa.
fn determinant(call: &mut Call) -> Result<Outputs> {
    let a = square(call)?;
    let (mut re, mut im, mut exponent) = (1.0f64, 0.0f64, 0.0);
    for (x, y) in solvers::determinant_factors(&a)? {
        (re, im) =
            if a.elem().is_complex() { (re * x - im * y, re * y + im * x) } else { (re * x, 0.0) };
        if call.outputs == 2 {
            require(re.hypot(im).is_normal(), Reason::IllConditioned)?;
            while re.hypot(im) < 1.0 {
                (re, im, exponent) = (re * 10.0, im * 10.0, exponent - 1.0);
            }
            while re.hypot(im) >= 10.0 {
                (re, im, exponent) = (re / 10.0, im / 10.0, exponent + 1.0);
            }
        }
    }
    let value = Output::Scalar(Scalar::Float(re, im), Elem::F64.complex_like(a.elem()));
    if call.outputs == 2 { Ok(smallvec![Output::number(exponent), value]) } else { value.only() }
}

fn lu(call: &mut Call) -> Result<Outputs> {
    require(call.outputs >= 2, Reason::Form)?;
    Ok(solvers::lu(&matrix(call, 0)?, call.outputs == 3)?.into_iter().map(Output::Gpu).collect())
}

/// Scilab takes any string for "e".
fn qr(call: &mut Call) -> Result<Outputs> {
    let economy = call.text(1).is_some();
    require(economy || call.args.len() == 1, Reason::Form)?;
    let factors = solvers::qr(&matrix(call, 0)?, economy)?;
    Ok(factors.into_iter().take(call.outputs).map(Output::Gpu).collect())
}

/// A last argument of 1 divides by the number of observations, and not by one less.
fn covariance(call: &mut Call) -> Result<Outputs> {
    let last = call.args.len() - 1;
    let has_option = last == 2 || (last == 1 && is_scalar(call, 1));
    let option = if has_option { call.number(last)? } else { 0.0 };
    require(option == 0.0 || option == 1.0, Reason::Form)?;
    let mut x = matrix(call, 0)?;
    let mut y = (last > usize::from(has_option)).then(|| matrix(call, 1)).transpose()?;
    let is_column = |a: &Array| a.shape().dim(1) == 1;
    if y.is_none() && x.shape().dim(0) == 1 {
        x = transpose(&x)?;
    }
    let rows = x.shape().dim(0);
    require(rows > 1 && y.iter().all(|y| y.shape().dim(0) == rows), Reason::Size)?;
    if is_column(&x) && y.iter().all(is_column) {
        x = y.take().map_or(Ok(x.clone()), |y| concatenate(&[x, y], 1))?;
        // Scilab squares a complex vector's mean without conjugating it.
        if x.resolved_elem()?.is_complex() {
            return Err(Error::fallback(Reason::Complex));
        }
    }
    Output::collapsed(solvers::covariance(&x, y.as_ref(), rows as f64 - 1.0 + option)?).only()
}
