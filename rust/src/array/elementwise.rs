//! Element-wise operations: the agreement of sizes, and the operators with rules of their own.

use super::arrange::broadcast;
use crate::dialect::Habit;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::graph::Array;
use crate::ops::Op;
use crate::ops::operators::{
    HALF_POWER, MULTIPLY, NOT, POWER, SMALL_EVEN_POWER, SMALL_POWER, SQUARE, WHOLE_POWER,
};
use crate::shape::{Dims, Shape};

/// Multiplying out loses about an ulp for each factor; OpenCL's `pow` may lose 16.
const MAX_SMALL_EXPONENT: f64 = 16.0;

fn agree(a: &Array, b: &Array) -> bool {
    a.len() == 1 || b.len() == 1 || a.shape() == b.shape()
}

/// Brings two operands to one size, unless one is a scalar.
pub fn conform(a: &Array, b: &Array) -> Result<[Array; 2]> {
    let (first, second) = (a.shape(), b.shape());
    if agree(a, b) {
        return Ok([a.clone(), b.clone()]);
    }
    let extent = |axis| match (first.dim(axis), second.dim(axis)) {
        (m, n) if m == n || n == 1 => Some(m),
        (1, n) => Some(n),
        _ => None,
    };
    let dims: Option<Dims> = (0..first.rank().max(second.rank())).map(extent).collect();
    let shape = Shape::new(&dims.filter(|_| Habit::Expands.holds()).ok_or(Error::DIMENSIONS)?)?;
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
    if agree(a, b) { Array::map(op, &[a, b]) } else { Array::map(op, &conform(a, b)?.each_ref()) }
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

/// On integers, Scilab's matrix operators make integers of a real operand too, compute as doubles
/// and convert back.
pub fn through_doubles(
    a: &Array,
    b: &Array,
    operation: impl Fn(&Array, &Array) -> Result<Array>,
) -> Result<Array> {
    let elem = a.elem().promote(b.elem());
    if !elem.is_int() {
        return operation(a, b);
    }
    let widened = |operand: &Array| {
        let is_float = matches!(operand.settled_elem()?, Elem::F32 | Elem::F64);
        beside_integers(&if is_float { operand.cast(elem) } else { operand.clone() })
    };
    Ok(operation(&widened(a)?, &widened(b)?)?.cast(elem))
}

/// An operand of a matrix operator whose result is an integer, as doubles.
pub fn beside_integers(operand: &Array) -> Result<Array> {
    match operand.settled_elem()? {
        Elem::Bool | Elem::C32 | Elem::C64 => Err(Error::Host),
        _ if operand.len() == 0 || !operand.device().info.fp64 => Err(Error::Host),
        _ => Ok(operand.cast(Elem::F64)),
    }
}

pub fn power(base: &Array, exponent: &Array) -> Result<Array> {
    let known = exponent
        .as_constant()
        .filter(|_| exponent.len() == 1 && exponent.elem() == exponent.elem().real());
    let known = known.filter(|_| exponent.elem().is_float()).map(|value| value.parts().0);
    let whole = known.filter(|n| n.fract() == 0.0 && n.abs() <= f64::from(i32::MAX));
    let op = match (whole, known) {
        _ if base.elem().is_int() && !whole.is_some_and(|n| (0.0..=127.0).contains(&n)) => {
            return Err(Error::Host);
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
        || a.settled_elem()?.is_complex()
        || b.settled_elem()?.is_complex()
    {
        Err(Error::Host)
    } else if a.elem().is_int() && b.elem().is_int() {
        binary(op, a, b)
    } else {
        binary(op, &a.cast(Elem::Bool), &b.cast(Elem::Bool))
    }
}

pub fn not(a: &Array) -> Result<Array> {
    if a.elem().is_int() { unary(&NOT, a) } else { unary(&NOT, &truth(a)?) }
}
