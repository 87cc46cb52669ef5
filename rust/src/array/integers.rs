//! Arithmetic whose result is an integer. Scilab's operators reach it by several routes, which
//! differ on overflow, on fractions, and on NaN and Inf.

use super::elementwise::{binary, multiply};
use super::emulated;
use crate::dialect::Habit;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::operators::{ADD, AND, DIVIDE, MULTIPLY, SELECT};
use crate::ops::{Booleans, Op};
use crate::run::Array;
use crate::shape::Shape;

/// Beyond every integer type, and within single precision.
const HUGE: f64 = 1e30;

/// An operand of `+`, `-`, `.*` or `./`, or a result of `prod`. Beside an integer, these leave the conversion to the
/// processor, which treats NaN and Inf as any number out of range. `int8` and its kin do not.
pub fn as_term(operand: &Array, other: &Array) -> Result<Array> {
    static FINITE: Op = Op { real: "isfinite($0) ? $0 : $0 > 0 ? $1 : -$1", ..Op::BINARY };
    let is_finite = || operand.as_constant().is_some_and(|value| value.parts().0.is_finite());
    if !other.elem().is_int() || !operand.elem().is_float() || is_finite() {
        return Ok(operand.clone());
    }
    binary(&FINITE, operand, &operand.scalar_like(Scalar::real(HUGE)))
}

/// `a ./ b`. An integer divided by zero saturates by the signs that the operands had before their
/// conversion.
pub fn divide(a: &Array, b: &Array) -> Result<Array> {
    static INFINITE: Op = Op {
        real: "$0 * copysign(($T)INFINITY, $1)",
        booleans: Booleans::AsNumbers,
        widens_integers: true,
        ..Op::BINARY
    };
    let quotient = binary(&DIVIDE, &as_term(a, b)?, &as_term(b, a)?)?;
    let elem = quotient.elem();
    if !elem.is_int() || a.elem() == b.elem() {
        return Ok(quotient);
    }
    let is_nonzero = as_term(b, a)?.cast(elem).cast(Elem::Bool);
    if is_nonzero.as_constant() == Some(Scalar::ONE) {
        return Ok(quotient);
    }
    let has_float = a.elem().is_float() || b.elem().is_float();
    let [a, b] = [a, b].map(sign_of_constant);
    let limit = binary(&INFINITE, &if has_float { a } else { a.cast(Elem::F32) }, &b)?;
    Array::map(&SELECT, &[&is_nonzero, &quotient, &limit.cast(elem)])
}

/// Replaces a constant double with its sign in single precision, which every device has.
fn sign_of_constant(operand: &Array) -> Array {
    let Some(value) = operand.as_constant().filter(|_| operand.elem() == Elem::F64) else {
        return operand.clone();
    };
    let x = value.parts().0;
    let sign = Scalar::real(if x == 0.0 { x } else { x.signum() });
    Array::constant(operand.device(), operand.shape().clone(), sign, Elem::F32)
}

/// On integers, Scilab's matrix operators but `/` make integers of a real operand too.
pub fn truncated(a: &Array, b: &Array) -> Result<[Array; 2]> {
    let elem = a.elem().promote(b.elem());
    let converted = |operand: &Array| {
        let is_converted =
            elem.is_int() && matches!(operand.resolved_elem()?, Elem::F32 | Elem::F64);
        Ok::<_, Error>(if is_converted { operand.cast(elem) } else { operand.clone() })
    };
    Ok([converted(a)?, converted(b)?])
}

/// Those operators then compute as doubles, and convert back.
pub fn through_doubles(
    a: &Array,
    b: &Array,
    operation: impl Fn(&Array, &Array) -> Result<Array>,
) -> Result<Array> {
    let elem = a.elem().promote(b.elem());
    if !elem.is_int() {
        return operation(a, b);
    }
    let [a, b] = truncated(a, b)?;
    Ok(operation(&beside_integers(&a)?, &beside_integers(&b)?)?.cast(elem))
}

/// `a / b` for a scalar `b`.
pub fn over_scalar(a: &Array, b: &Array) -> Result<Array> {
    let elem = a.elem().promote(b.elem());
    if !elem.is_int() {
        return binary(&DIVIDE, a, b);
    } else if let Some(quotient) = emulated::quotient(a, b)? {
        return Ok(quotient);
    }
    Ok(binary(&DIVIDE, &beside_integers(a)?, &beside_integers(b)?)?.cast(elem))
}

/// An operand of a matrix operator whose result is an integer, as doubles.
pub fn beside_integers(operand: &Array) -> Result<Array> {
    require_numbers(operand)?;
    if operand.device().info.fp64 {
        Ok(operand.cast(Elem::F64))
    } else {
        Err(Error::fallback(Reason::NoDoubles))
    }
}

fn require_numbers(operand: &Array) -> Result<()> {
    let elem = operand.resolved_elem()?;
    require(operand.len() > 0 && elem != Elem::Bool && !elem.is_complex(), Reason::TypeOrSize)
}

/// `a * b` of any types, given the product of floats.
pub fn product_of_any(
    a: &Array,
    b: &Array,
    product: fn(&Array, &Array) -> Result<Array>,
) -> Result<Array> {
    let elem = a.elem().promote(b.elem());
    if !elem.is_int() {
        return product(a, b);
    }
    require_numbers(a).and(require_numbers(b))?;
    if !Habit::WrapsIntegerProducts.holds() {
        let [a, b] = truncated(a, b)?;
        return emulated::product(&a, &b)?.map_or_else(|| through_doubles(&a, &b, product), Ok);
    }
    let (a, b) = (a.cast(elem), b.cast(elem));
    if a.len() == 1 || b.len() == 1 { multiply(&a, &b) } else { wrapping_product(&a, &b, product) }
}

/// Long multiplication: the factors are cut into digits so short that a product of doubles adds up
/// their terms exactly. The products that lie beyond the type's width are left out.
fn wrapping_product(
    a: &Array,
    b: &Array,
    product: fn(&Array, &Array) -> Result<Array>,
) -> Result<Array> {
    static SHIFTED: Op = Op { integer: "$0 >> $1", ..Op::BINARY };
    let terms = a.shape().columns().next_power_of_two();
    let digit_bits = (f64::MANTISSA_DIGITS - terms.ilog2()) as usize / 2;
    let places = (8 * a.elem().bytes()).div_ceil(digit_bits);
    let whole = |n: i128| Array::constant(a.device(), Shape::scalar(), Scalar::Whole(n), Elem::U64);
    let digit = |factor: &Array, place: usize| {
        let shifted =
            binary(&SHIFTED, &factor.cast(Elem::U64), &whole((place * digit_bits) as i128))?;
        beside_integers(&binary(&AND, &shifted, &whole((1 << digit_bits) - 1))?)
    };
    let mut sum = whole(0);
    for (i, j) in (0..places).flat_map(|i| (0..places - i).map(move |j| (i, j))) {
        let part = product(&digit(a, i)?, &digit(b, j)?)?.cast(Elem::U64);
        sum = binary(&ADD, &sum, &binary(&MULTIPLY, &part, &whole(1 << ((i + j) * digit_bits)))?)?;
        // Otherwise up to 21 products would be held at once.
        sum.buffer()?;
    }
    Ok(sum.cast(a.elem()))
}
