//! Element-wise operations: the agreement of sizes, and the operators with rules of their own.

use super::arrange::broadcast;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::Op;
use crate::ops::operators::{
    HALF_POWER, MULTIPLY, NOT, POWER, SMALL_EVEN_POWER, SMALL_POWER, SQUARE, WHOLE_POWER,
};
use crate::run::Array;
use crate::shape::{Dims, Shape};

/// Multiplying out loses about an ulp for each factor; OpenCL's `pow` may lose 16.
const MAX_SMALL_EXPONENT: f64 = 16.0;

/// Whether an operation takes these sizes as they are.
pub fn agree(a: &Array, b: &Array) -> bool {
    a.len() <= 1 || b.len() <= 1 || a.shape() == b.shape()
}

/// Repeats the singleton dimensions of each operand to the extents of the other.
pub fn expand(a: &Array, b: &Array) -> Result<[Array; 2]> {
    let (first, second) = (a.shape(), b.shape());
    let extent = |axis| match (first.dim(axis), second.dim(axis)) {
        (m, n) if m == n || n == 1 => Some(m),
        (1, n) => Some(n),
        _ => None,
    };
    let dims: Option<Dims> = (0..first.rank().max(second.rank())).map(extent).collect();
    let shape = Shape::new(&dims.ok_or(Error::DIMENSIONS)?)?;
    Ok([broadcast(a, &shape)?, broadcast(b, &shape)?])
}

pub fn empty_like(array: &Array) -> Array {
    Array::constant(array.device(), Shape::empty(), Scalar::ZERO, Elem::F64)
}

pub fn unary(op: &'static Op, a: &Array) -> Result<Array> {
    if a.len() == 0 { Ok(empty_like(a)) } else { Array::map(op, &[a]) }
}

/// An empty operand gives an empty result.
pub fn binary(op: &'static Op, a: &Array, b: &Array) -> Result<Array> {
    if a.len() == 0 || b.len() == 0 {
        return Ok(empty_like(a));
    }
    if agree(a, b) { Array::map(op, &[a, b]) } else { Err(Error::DIMENSIONS) }
}

/// `a op number`, in the precision of `a`.
pub fn with_number(op: &'static Op, a: &Array, number: f64) -> Result<Array> {
    let elem = if a.elem().is_single() { Elem::F32 } else { Elem::F64 };
    binary(op, a, &Array::constant(a.device(), Shape::scalar(), Scalar::real(number), elem))
}

pub fn multiply(a: &Array, b: &Array) -> Result<Array> {
    // As a square it is known not to be negative.
    if a.is(b) && a.elem() != Elem::Bool { unary(&SQUARE, a) } else { binary(&MULTIPLY, a, b) }
}

pub fn power(base: &Array, exponent: &Array) -> Result<Array> {
    let are_floats = base.elem().is_float() && exponent.elem().is_float();
    require(are_floats || base.len().min(exponent.len()) > 0, Reason::Empty)?;
    let known = exponent
        .as_constant()
        .filter(|_| exponent.len() == 1 && exponent.elem() == exponent.elem().real());
    let known = known.filter(|_| exponent.elem().is_float()).map(|value| value.parts().0);
    let whole = known.filter(|n| n.fract() == 0.0 && n.abs() <= f64::from(i32::MAX));
    // Scilab raises one integer by way of doubles, and has a rule of its own for the exponent 0.
    let is_multiplied_out = |n: f64| base.len() > 1 && (1.0..=127.0).contains(&n);
    let op = match (whole, known) {
        _ if base.elem().is_int() && !whole.is_some_and(is_multiplied_out) => {
            return Err(Error::fallback(Reason::Type));
        }
        (Some(2.0), _) if !exponent.elem().is_single() => return unary(&SQUARE, base),
        (Some(n), _) if n.abs() > MAX_SMALL_EXPONENT => &WHOLE_POWER,
        (Some(n), _) if n % 2.0 == 0.0 => &SMALL_EVEN_POWER,
        (Some(_), _) => &SMALL_POWER,
        (None, Some(x)) if (2.0 * x).fract() == 0.0 && x.abs() < 4.0 => &HALF_POWER,
        _ => &POWER,
    };
    binary(op, base, exponent)
}

/// Scilab's logic looks at the real part alone.
pub fn truth(a: &Array) -> Result<Array> {
    if a.elem().is_float() {
        return Ok(unary(&crate::ops::functions::REAL, a)?.cast(Elem::Bool));
    }
    Ok(a.cast(Elem::Bool))
}

/// `&` and `|`: bit by bit between integers, otherwise on truth values.
pub fn logical(op: &'static Op, a: &Array, b: &Array) -> Result<Array> {
    if a.len() == 0
        || b.len() == 0
        || a.resolved_elem()?.is_complex()
        || b.resolved_elem()?.is_complex()
    {
        Err(Error::fallback(Reason::TypeOrSize))
    } else if a.elem().is_int() && b.elem().is_int() {
        binary(op, a, b)
    } else {
        binary(op, &a.cast(Elem::Bool), &b.cast(Elem::Bool))
    }
}

pub fn not(a: &Array) -> Result<Array> {
    if a.elem().is_int() { unary(&NOT, a) } else { unary(&NOT, &truth(a)?) }
}
