//! Stands in for doubles on a device that has none. No kernel there may hold a double.
//!
//! A double is then a constant, or is converted from integers that back it. An operation on such values is done
//! in integers where that is exact. Otherwise it is done in single precision if the user has asked for that, and
//! else it fails with `Error::NoDoubles`, which leaves the call to Scilab.

use super::array::Array;
use crate::dialect::prefers_single;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ir::{Bounds, Expr, Walk};
use crate::ops::operators::{
    ADD, EQUAL, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, MAX, MIN, MULTIPLY, NOT_EQUAL, SELECT,
    SQUARE, SUBTRACT,
};
use crate::ops::{Few, Form, Op};
use crate::rewrite::masks;

/// Scilab converts a double below this size to any integer type by keeping its low bits.
pub const WRAPPING_LIMIT: f64 = (1u64 << 31) as f64;
/// Every whole number up to these is exact in its precision.
const WHOLE_SINGLES: f64 = (1u64 << f32::MANTISSA_DIGITS) as f64;
const WHOLE_DOUBLES: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// In a comparison, this lies beyond every integer operand.
const BEYOND: i64 = 1 << 61;

static COMPARISONS: [&Op; 6] = [&EQUAL, &NOT_EQUAL, &LESS, &LESS_EQUAL, &GREATER, &GREATER_EQUAL];
/// These give whole numbers of whole numbers, and `Bounds` follows them.
static WHOLE: [&Op; 7] = [&ADD, &SUBTRACT, &MULTIPLY, &SQUARE, &MAX, &MIN, &SELECT];

/// Returns an integer that compares with other integers as `x` does, when it is operand `k` of a comparison.
pub fn threshold(op: &Op, k: usize, x: f64) -> i64 {
    let is_either = |a: &Op, b: &Op| (op == a || op == b) == (k == 1);
    if x.is_nan() {
        return if is_either(&LESS, &LESS_EQUAL) { -BEYOND } else { BEYOND };
    } else if (*op == EQUAL || *op == NOT_EQUAL) && x.fract() != 0.0 {
        return BEYOND;
    }
    let whole = if is_either(&LESS, &GREATER_EQUAL) { x.ceil() } else { x.floor() };
    (whole as i64).clamp(-BEYOND, BEYOND)
}

impl Array {
    /// Counts and positions are never stored as doubles. This returns the `U32` integers that back them.
    pub fn integer_backing(&self) -> Option<Self> {
        self.converted_from().filter(|source| source.elem() == Elem::U32)
    }

    /// Returns the integers of a double, in a type that holds any sum of `count` of them.
    pub fn integer_terms(&self, count: usize) -> Option<Self> {
        let terms = self.converted_from().filter(|source| !source.elem().is_float())?;
        let fits = self.integer_bounds(&terms).lie_between(0.0, f64::from(u32::MAX) / count as f64);
        (terms.elem().bytes() < 8).then(|| terms.cast(if fits { Elem::U32 } else { Elem::I64 }))
    }

    /// Rounds the array to single precision, if the user has asked for that. Whole numbers that are known to
    /// reach beyond it are refused, since as positions they would name other elements.
    pub fn narrowed(&self) -> Result<Self> {
        let bounds = self.integer_backing().map(|_| self.bounds());
        let is_spoilt = |own: Bounds| !own.may_be_nan && !own.lie_between(0.0, WHOLE_SINGLES);
        if !prefers_single() || bounds.is_some_and(is_spoilt) {
            self.device.check_supports(Elem::F64)?;
        }
        Ok(self.cast(Elem::F32))
    }

    /// Returns a call's result as the device can hold it. A double left anywhere in its graph would fail
    /// only when the result is read, so the call fails now.
    pub fn without_doubles(&self) -> Result<Self> {
        let is_double = |node: &Self| node.elem().is_double() && node.len() > 0;
        let result = if !is_double(self) || self.integer_backing().is_some() {
            self.clone()
        } else if let Some((whole, bounds)) = self.as_whole(false).filter(|_| !prefers_single()) {
            whole.backing(bounds)
        } else {
            self.narrowed()?
        };
        if Walk::below(&result.uncast()).iter().any(is_double) {
            self.device.check_supports(Elem::F64)?;
        }
        Ok(result)
    }

    /// Does as `cast`, if the conversion is to or from doubles and need not pass through them.
    pub(super) fn cast_without_doubles(&self, elem: Elem) -> Option<Self> {
        if elem.is_double() {
            // The usual rules would fold the conversion into a constant, or move it under a mask.
            let backed = || self.beside(self.shape().clone(), Expr::Cast(self.clone(), Elem::F64));
            return (self.elem() == Elem::U32 && self.len() > 0).then(backed);
        } else if let Some(value) = self.as_constant().filter(|_| self.elem().is_double()) {
            let x = value.parts().0;
            let wraps = elem.is_int() && value.convert(elem).is_none() && x.abs() < WRAPPING_LIMIT;
            return wraps.then(|| self.filled_with(x as i128, Elem::I32).cast(elem));
        }
        let source = self.converted_from()?;
        match source.elem() {
            Elem::I64 | Elem::U64 if elem.is_int() => None,
            Elem::U32 if elem.is_int() && elem.range().1 < u32::MAX.into() => {
                Some(source.beside_number(&MIN, WRAPPING_LIMIT as i128).cast(elem))
            }
            _ => Some(source.cast(elem)),
        }
    }

    /// Does as `map`, given the operation's form for these operands.
    pub(super) fn map_without_doubles(
        op: &'static Op,
        operands: &[&Self],
        form: &Form,
    ) -> Result<Self> {
        let apply = |operands: Few<Self>| masks::map(op, &operands.iter().collect::<Few<_>>());
        if !form.work.is_double() {
            let converted = |(&operand, elem): (&&Self, Elem)| match operand.elem().is_double() {
                true => operand.cast(elem),
                false => operand.clone(),
            };
            return Ok(apply(operands.iter().zip(form.operands).map(converted).collect()));
        } else if let Some(integers) = compared_as_integers(op, operands) {
            return Ok(apply(integers));
        } else if let Some((integers, bounds)) = as_whole_numbers(op, operands) {
            return Ok(apply(integers).backing(bounds));
        } else if form.result.is_double() && operands.iter().all(|operand| operand.len() == 1) {
            // The host may take this step, as it divides a sum.
            return Ok(masks::map(op, operands));
        } else if form.result == Elem::Bool && operands.iter().any(|each| each.elem().is_int()) {
            operands[0].device.check_supports(Elem::F64)?;
        }
        let narrowed = |(k, &operand): (usize, &&Self)| match op.conditional && k == 0 {
            true => Ok(operand.clone()),
            false => operand.narrowed(),
        };
        operands.iter().enumerate().map(narrowed).collect::<Result<_>>().map(apply)
    }

    /// Returns the array that a double was converted from, on a device without doubles.
    fn converted_from(&self) -> Option<Self> {
        match &*self.expr().filter(|_| !self.device.info.fp64)? {
            Expr::Cast(source, elem) if elem.is_double() => Some(source.clone()),
            _ => None,
        }
    }

    /// Returns the integers or booleans that the array is, or was converted from.
    fn as_integers(&self) -> Option<Self> {
        Some(self.converted_from().unwrap_or_else(|| self.clone()))
            .filter(|own| !own.elem().is_float())
    }

    fn integer_bounds(&self, integers: &Self) -> Bounds {
        let (least, greatest) = integers.elem().range();
        Some(self.bounds())
            .filter(|known| !known.may_be_nan)
            .unwrap_or_else(|| Bounds::around(&[least as f64, greatest as f64]))
    }

    /// Returns the values as `U32`, with their bounds, if they are whole and within that type. With `wraps`,
    /// a negative constant is taken modulo 2^32.
    fn as_whole(&self, wraps: bool) -> Option<(Self, Bounds)> {
        if let Some(value) = self.as_constant().filter(|_| self.elem() == Elem::F64) {
            let x = value.parts().0;
            let is_whole = x.fract() == 0.0 && x.abs() <= u32::MAX.into();
            let fits = is_whole && (x.is_sign_positive() || (wraps && x != 0.0));
            return fits
                .then(|| (self.filled_with((x as i64 as u32).into(), Elem::U32), self.bounds()));
        }
        let integers = self.as_integers()?;
        let bounds = self.integer_bounds(&integers);
        bounds.lie_between(0.0, u32::MAX.into()).then(|| (integers.cast(Elem::U32), bounds))
    }

    /// Returns the doubles that these `U32` integers back, which lie within the bounds.
    fn backing(&self, bounds: Bounds) -> Self {
        self.facts().bounds.set(Some(bounds));
        self.cast(Elem::F64)
    }

    fn filled_with(&self, number: i128, elem: Elem) -> Self {
        Self::constant(&self.device, self.shape().clone(), Scalar::Whole(number), elem)
    }

    fn beside_number(&self, op: &'static Op, number: i128) -> Self {
        masks::map(op, &[self, &self.scalar_like(Scalar::Whole(number))])
    }
}

/// Returns `I64` operands for which a comparison gives the same as for these.
fn compared_as_integers(op: &'static Op, operands: &[&Array]) -> Option<Few<Array>> {
    let operand = |k: usize| {
        let (own, other) = (operands[k], operands[1 - k].as_integers());
        // Scilab rounds 64 bits to a double, which matters only beside a number that is as large.
        let other_is_wide = other.as_ref().is_some_and(|other| other.elem().bytes() == 8);
        let Some(integers) = own.as_integers() else {
            let x = own.as_constant().filter(|_| own.elem() == Elem::F64)?.parts().0;
            let is_large = x.is_finite() && x.abs() >= WHOLE_DOUBLES;
            return (other.is_some() && !(other_is_wide && is_large))
                .then(|| own.filled_with(threshold(op, k, x).into(), Elem::I64));
        };
        let reach = i128::from(BEYOND / 2);
        match integers.elem().bytes() {
            8 if other_is_wide => None,
            8 => Some(
                integers.beside_number(&MIN, reach).cast(Elem::I64).beside_number(&MAX, -reach),
            ),
            _ => Some(integers.cast(Elem::I64)),
        }
    };
    COMPARISONS.contains(&op).then(|| (0..2).map(operand).collect())?
}

/// Returns `U32` operands for which an operation gives the same as for these, and its result's bounds.
/// Where the user has asked for single precision, only counts and positions are kept whole.
fn as_whole_numbers(op: &'static Op, operands: &[&Array]) -> Option<(Few<Array>, Bounds)> {
    let has_count = operands.iter().any(|operand| operand.integer_backing().is_some());
    if !WHOLE.contains(&op) || (prefers_single() && !has_count) {
        return None;
    }
    let (mut integers, mut bounds) = (Few::new(), Few::new());
    for (k, &operand) in operands.iter().enumerate() {
        let (whole, own) = match op.conditional && k == 0 {
            true => (operand.clone(), Bounds::ANY),
            false => operand.as_whole(*op == ADD || *op == SUBTRACT)?,
        };
        integers.push(whole);
        bounds.push(own);
    }
    let bounds = Bounds::of_map(op, &bounds);
    bounds.lie_between(0.0, u32::MAX.into()).then_some((integers, bounds))
}
