//! Fourier and cosine transforms.

use super::call::gpu;
use super::floats::{decimal, floats, reals};
use super::{Call, Function, Outputs};
use crate::error::{Error, Result};
use crate::fallback::{Fallback, Reason};
use crate::run::Array;
use crate::shape::Shape;
use crate::signal::cosine::cosine_transform;
use crate::signal::fourier::{Axes, transform};

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("fft", 1..=5, |call| fft(call, None)),
        Function::replaces("fftw", 1..=5, |call| fft(call, None)),
        Function::replaces("ifft", 1..=4, |call| fft(call, Some(true))),
        Function::replaces("fft2", 1..=3, fft2).note("`fft2(A, m, n)` of a hypermatrix"),
        Function::replaces("dct", 1..=3, |call| dct(call, false)).note(COSINE_NOTE),
        Function::replaces("idct", 1..=1, |call| dct(call, true)).note(COSINE_NOTE),
    ]
}

const COSINE_NOTE: &str = "complex matrices; infinite values; calls with an option, or with the `dims` and `incr` arguments";

fn dct(call: &mut Call, inverse: bool) -> Result<Outputs> {
    let sign = if call.args.len() > 1 { decimal(call, 1)? } else { -1.0 };
    let array = reals(call, 0)?;
    let shape = array.shape().clone();
    let selection = (call.args.len() > 2).then(|| call.sizes(2..3)).transpose()?;
    if sign.abs() != 1.0 || selection.as_ref().is_some_and(|dims| selected(&shape, dims).is_none())
    {
        return Err(Error::fallback(Reason::Value));
    }
    let is_selected =
        |axis: usize| selection.as_ref().is_none_or(|dims| dims.contains(&(axis + 1)));
    let axes = (0..shape.rank()).filter(|&axis| shape.dim(axis) > 1 && is_selected(axis));
    gpu(cosine_transform(array, axes, inverse || sign > 0.0)?)
}

/// Unless the direction is given here, it is the second argument.
fn fft(call: &mut Call, inverse: Option<bool>) -> Result<Outputs> {
    let symmetric = match call.text(call.args.len() - 1) {
        None => None,
        Some("symmetric") => Some(true),
        Some("nonsymmetric") => Some(false),
        Some(_) => return Err(Error::fallback(Reason::Form)),
    };
    let count = call.args.len() - usize::from(symmetric.is_some());
    let (inverse, first) = match inverse {
        Some(inverse) => (inverse, 1),
        None if count == 1 => (false, 1),
        None => match decimal(call, 1)? {
            1.0 => (true, 2),
            -1.0 => (false, 2),
            _ => return Err(Error::fallback(Reason::Value)),
        },
    };
    let array = floats(call, 0)?;
    let axes = match count - first {
        0 => Some(Axes::all(array.shape())),
        1 => selected(array.shape(), &call.sizes(first..count)?),
        2 => spaced(array.len(), &call.sizes(first..first + 1)?, &call.sizes(first + 1..count)?),
        _ => None,
    };
    match axes.ok_or(Error::fallback(Reason::Value))? {
        _ if array.len() == 1 => gpu(array),
        axes if axes.is_none() => unchanged(&array, symmetric),
        axes => gpu(transform(array, &axes, inverse, symmetric)?),
    }
}

/// Transforms of one point change nothing but, by the rule of symmetry, the type.
fn unchanged(array: &Array, symmetric: Option<bool>) -> Result<Outputs> {
    if symmetric.is_none() { gpu(array.demote()) } else { Err(Error::fallback(Reason::Form)) }
}

/// Some of the dimensions, counted from 1 and rising.
fn selected(shape: &Shape, selection: &[usize]) -> Option<Axes> {
    let valid = selection.is_sorted_by(|a, b| a < b)
        && *selection.first()? > 0
        && *selection.last()? <= shape.rank()
        && selection.len() < shape.rank();
    let dims = (1..).zip(shape.dims());
    valid.then(|| Axes::new(dims.map(|(number, &len)| (len, selection.contains(&number)))))
}

/// Dimensions given by their lengths and the distances between their elements.
fn spaced(total: usize, lens: &[usize], strides: &[usize]) -> Option<Axes> {
    let (mut dims, mut covered) = (Vec::new(), 1);
    for (&len, &stride) in lens.iter().zip(strides) {
        if len < 2 || stride == 0 || !stride.is_multiple_of(covered) {
            return None;
        }
        dims.extend([(stride / covered, false), (len, true)]);
        covered = stride.checked_mul(len)?;
    }
    dims.push((total / covered, false));
    let valid = !lens.is_empty() && lens.len() == strides.len() && total.is_multiple_of(covered);
    valid.then(|| Axes::new(dims))
}

fn fft2(call: &mut Call) -> Result<Outputs> {
    let array = floats(call, 0)?;
    let shape = array.shape();
    match (call.args.len(), shape.rank()) {
        (1, 2) => fft(call, Some(false)),
        (1, _) if shape.rows() > 1 && shape.columns() > 1 => {
            let pages = selected(shape, &[1, 2]).ok_or(Error::fallback(Reason::Size))?;
            gpu(transform(array, &pages, false, None)?)
        }
        (3, 2) => Err(Error::Declined(Fallback::Unchanged)),
        _ => Err(Error::fallback(Reason::Form)),
    }
}
