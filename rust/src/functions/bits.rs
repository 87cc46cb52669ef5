//! Bit operations on integers, and on whole floating-point numbers below 2^53.

use super::call::gpu;
use super::elementwise::{pair, unless_where};
use super::{Call, Function, Outputs};
use crate::array::elementwise::{binary, not, unary};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::Op;
use crate::ops::functions::{NOT_BITS, XOR};
use crate::ops::operators::{AND, OR};
use crate::run::Array;
use crate::shape::Shape;

/// The bits of a double on which Scilab's functions are all exact.
const FLOAT_BITS: u32 = 52;

pub fn rows() -> Vec<Function> {
    const LARGE: &str = "numbers from 2^53 on";
    const POSITIONS: &str = "several bit positions; numbers from 2^53 on";
    vec![
        Function::replaces("bitand", 2..=2, |call| combine(call, &AND)).note(LARGE),
        Function::replaces("bitor", 2..=2, |call| combine(call, &OR)).note(LARGE),
        Function::replaces("bitxor", 2..=2, |call| combine(call, &XOR)).note(LARGE),
        Function::replaces("bitcmp", 1..=2, complement)
            .note("floating-point numbers, unless the second argument is a scalar of at most 52"),
        Function::replaces("bitget", 2..=2, get).note(POSITIONS),
        Function::replaces("bitset", 2..=3, set).note(POSITIONS),
    ]
}

/// Gives a result once those operands are checked whose type or constant value leaves a doubt.
fn checked(operands: &[&Array], result: impl FnOnce() -> Result<Array>) -> Result<Outputs> {
    let mut faults = None;
    for operand in operands {
        let elem = operand.resolved_elem()?;
        let is_bits = |value: Scalar| {
            let number = value.parts().0;
            number.fract() == 0.0 && (0.0..2f64.powi(53)).contains(&number)
        };
        if operand.len() == 0 || elem == Elem::Bool || elem.is_complex() {
            return Err(Error::fallback(Reason::TypeOrSize));
        } else if !elem.is_unsigned() && !operand.as_constant().is_some_and(is_bits) {
            let fault = unary(&NOT_BITS, operand)?;
            faults = Some(faults.map_or(Ok(fault.clone()), |other| binary(&OR, &other, &fault))?);
        }
    }
    match faults {
        Some(faults) => gpu(unless_where(&faults, result()?)?),
        None => gpu(result()?),
    }
}

/// As integers: a float's bits are those of its value.
fn as_bits(array: &Array) -> Array {
    if array.elem().is_float() { array.cast(Elem::U64) } else { array.clone() }
}

fn masked(op: &'static Op, bits: &Array, mask: u64) -> Result<Array> {
    let mask =
        Array::constant(bits.device(), Shape::scalar(), Scalar::Whole(mask.into()), Elem::U64);
    binary(op, bits, &mask.cast(bits.elem()))
}

/// Unlike in arithmetic, a float wins over an integer, and a wider integer over an unsigned one.
fn combine(call: &mut Call, op: &'static Op) -> Result<Outputs> {
    let [a, b] = pair(call)?;
    let (first, second) = (a.resolved_elem()?, b.resolved_elem()?);
    let rank = |elem: Elem| (elem.is_float(), elem.is_single(), elem.bytes(), elem.is_unsigned());
    let elem = if rank(first) > rank(second) { first } else { second };
    let work = if elem.is_float() { Elem::U64 } else { elem };
    checked(&[&a, &b], || Ok(binary(op, &a.cast(work), &b.cast(work))?.cast(elem)))
}

/// The second argument: a bit of the array's type other than its sign, counting from 1.
fn position(call: &Call, array: &Array) -> Result<u32> {
    let elem = array.elem();
    let last = if elem.is_float() { FLOAT_BITS } else { elem.range().1.count_ones() };
    let given = call.number(1)?;
    (1..=last).find(|&bit| f64::from(bit) == given).ok_or(Error::fallback(Reason::Value))
}

fn complement(call: &mut Call) -> Result<Outputs> {
    let array = call.array(0)?;
    if call.args.len() == 1 {
        return if array.elem().is_int() {
            gpu(not(&array)?)
        } else {
            Err(Error::fallback(Reason::Type))
        };
    }
    let count = position(call, &array)?;
    let mask = u64::MAX >> (64 - count);
    let result = || Ok(masked(&AND, &not(&as_bits(&array))?, mask)?.cast(array.elem()));
    if array.elem().is_int() { gpu(result()?) } else { checked(&[&array], result) }
}

fn get(call: &mut Call) -> Result<Outputs> {
    let array = call.array(0)?;
    let bit = 1 << (position(call, &array)? - 1);
    checked(&[&array], || {
        Ok(masked(&AND, &as_bits(&array), bit)?.cast(Elem::Bool).cast(array.elem()))
    })
}

fn set(call: &mut Call) -> Result<Outputs> {
    let array = call.array(0)?;
    require(array.shape().rank() == 2, Reason::Hypermatrix)?;
    let bit = 1 << (position(call, &array)? - 1);
    let (op, mask) = match if call.args.len() > 2 { call.number(2)? } else { 1.0 } {
        0.0 => (&AND, !bit),
        1.0 => (&OR, bit),
        _ => return Err(Error::fallback(Reason::Value)),
    };
    checked(&[&array], || Ok(masked(op, &as_bits(&array), mask)?.cast(array.elem())))
}
