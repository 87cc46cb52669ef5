//! Scilab multiplies and divides integers by a scalar in doubles. On a device without doubles, 64-bit integers
//! give the same results, with the same rounding. Each function returns nothing where it does not apply.

use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ops::Op;
use crate::run::Array;
use crate::shape::Shape;
use std::ops::RangeInclusive;

/// With a divisor of such a size, its reciprocal gives each quotient to well within a half.
const DIVISORS: RangeInclusive<f64> = 1.0 / 65536.0..=1e15;

/// `a * b`, where both are integers and one is a scalar.
pub fn product(a: &Array, b: &Array) -> Result<Option<Array>> {
    static PRODUCT: Op = Op { name: "*", integer: "in_product($0, $1)", cost: 12, ..Op::BINARY };
    if !applies_to(a) || !applies_to(b) || a.len().min(b.len()) != 1 {
        return Ok(None);
    }
    let product = Array::map(&PRODUCT, &[&a.cast(Elem::I64), &b.cast(Elem::I64)])?;
    converted(&product, a.elem().promote(b.elem())).map(Some)
}

/// `a / b`, where `a` is an integer and `b` is a constant scalar.
pub fn quotient(a: &Array, b: &Array) -> Result<Option<Array>> {
    static QUOTIENT: Op = Op {
        name: "/",
        arity: 6,
        integer: "in_quotient($0 * $1, $2, $3, $4, $5)",
        cost: 20,
        ..Op::UNARY
    };
    let is_number = b.elem() != Elem::Bool && !b.elem().is_complex();
    let divisor = b.as_constant().map(|value| value.parts().0);
    let Some(divisor) =
        divisor.filter(|x| applies_to(a) && is_number && DIVISORS.contains(&x.abs()))
    else {
        return Ok(None);
    };
    // The divisor's size is its mantissa over 2^shift.
    let (bits, reciprocal) = (divisor.abs().to_bits(), divisor.abs().recip());
    let (mantissa, shift) = (bits % (1 << 52) + (1 << 52), 1075 - (bits >> 52) as u32);
    let [sign, whole, fraction, mantissa, scale] = [
        divisor.signum() as i64,
        reciprocal as i64,
        (reciprocal.fract() * 2f64.powi(64)) as u64 as i64,
        mantissa as i64,
        1u64.unbounded_shl(shift) as i64,
    ]
    .map(|x| Array::constant(a.device(), Shape::scalar(), Scalar::Whole(x.into()), Elem::I64));
    let operands = [&a.cast(Elem::I64), &sign, &whole, &fraction, &mantissa, &scale];
    converted(&Array::map(&QUOTIENT, &operands)?, a.elem().promote(b.elem())).map(Some)
}

fn applies_to(operand: &Array) -> bool {
    let elem = operand.elem();
    !operand.device().info.fp64 && elem.is_int() && elem.bytes() < 8 && operand.len() > 0
}

/// Converts whole numbers as Scilab converts doubles, which reach the narrower types through 32 signed bits.
fn converted(whole: &Array, elem: Elem) -> Result<Array> {
    static AS_INT: Op = Op { integer: "abs($0) < 0x80000000u ? $0 : INT_MIN", ..Op::UNARY };
    let is_wide = elem.range().1 > i32::MAX.into();
    Ok(if is_wide { whole.clone() } else { Array::map(&AS_INT, &[whole])? }.cast(elem))
}
