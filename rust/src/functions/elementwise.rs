//! Element-wise functions: a row for each in the table of operations, those with rules of their
//! own for sizes, types or values, and the conversions.

use super::call::{gpu, real};
use super::{Call, Function, Output, Outputs, Run};
use crate::array::arrange::precision_of;
use crate::array::elementwise::{binary, unary, with_number};
use crate::array::reduce::holds;
use crate::dialect::Habit;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::linalg::sparse::Sparse;
use crate::ops::functions::*;
use crate::ops::operators::{GREATER, LESS_EQUAL, MAX, MULTIPLY};
use crate::ops::reductions::{ALL, ANY, SUM};
use crate::ops::{Op, TurnsComplex};
use crate::run::Array;
use smallvec::smallvec;
use std::f64::consts::PI;

/// What `inttype` gives for each of `Elem::INTEGERS`.
const INTEGER_CODES: [f64; 8] = [1.0, 11.0, 2.0, 12.0, 4.0, 14.0, 8.0, 18.0];
/// The absolute and the relative threshold of `clean`, unless they are given.
const CLEAN_THRESHOLD: f64 = 1e-10;

pub fn rows() -> Vec<Function> {
    let row = |op: &'static Op, run: Run| Function {
        op: Some(op),
        ..Function::replaces(op.name, op.arity..=op.arity, run)
    };
    let mut rows: Vec<_> = FUNCTIONS.iter().map(|op| row(op, apply)).collect();
    rows.extend(OF_MATRICES.iter().map(|op| row(op, apply_to_matrix).note("hypermatrices")));
    rows.extend([
        row(&ASIN_DEGREES, |call| apply_within(call, &BEYOND_ONE)),
        row(&ACOS_DEGREES, |call| apply_within(call, &BEYOND_ONE)),
        row(&FACTORIAL, |call| apply_within(call, &NOT_NATURAL))
            .note("calls with more than one output"),
        row(&SINC, |call| gpu(unary(&SINC, &call.array(0)?.demote())?)),
        row(&BETA, beta).note("hypermatrices"),
        row(&ROOT, nth_root).note("`nthroot(x, n)` where `n` is 0, Inf or NaN"),
        Function::replaces("atan", 1..=2, |call| gpu(arctangent(call)?)),
        Function::replaces("atand", 1..=2, |call| in_degrees(call, arctangent)),
        Function::replaces("asecd", 1..=1, |call| {
            in_degrees(call, |call| unary(&ASEC, &call.array(0)?))
        }),
        Function::replaces("acscd", 1..=1, |call| {
            in_degrees(call, |call| unary(&ACSC, &call.array(0)?))
        }),
        Function::replaces("log2", 1..=1, |call| match call.outputs {
            1 => gpu(unary(&LOG2, &call.array(0)?)?),
            _ => frexp(call),
        })
        .outputs(2),
        Function::replaces("frexp", 1..=1, frexp).outputs(2).note("hypermatrices"),
        Function::replaces("nextpow2", 1..=1, |call| {
            gpu(unary(&NEXT_POWER, &unary(&ABS, &call.array(0)?)?)?)
        }),
        Function::replaces("modulo", 2..=2, |call| remainder(call, |n, m| binary(&MODULO, n, m))),
        Function::replaces("pmodulo", 2..=2, |call| remainder(call, positive_remainder)),
        Function::replaces("complex", 1..=2, complex).note("complex arguments"),
        Function::replaces("clean", 1..=3, clean),
        Function::replaces("isreal", 1..=2, is_real),
        Function::replaces("bool2s", 1..=1, bool2s),
        Function::replaces("double", 1..=1, |call| gpu(call.array(0)?.cast(Elem::F64))),
        Function::replaces("iconvert", 2..=2, iconvert),
        Function::replaces("inttype", 1..=1, inttype),
    ]);
    rows.extend(Elem::INTEGERS.map(|elem| Function::replaces(elem.name(), 1..=1, to_integer)));
    rows
}

/// Leaves the call to Scilab if the condition holds of any element. That takes a kernel and a
/// wait, but an error belongs to the line that makes it.
pub(super) fn refuse_where(condition: &Array) -> Result<()> {
    if condition.len() > 0 && holds(&ANY, condition)? {
        Err(Error::fallback(Reason::Singularity))
    } else {
        Ok(())
    }
}

/// As `refuse_where`, before giving a result, whose operations must be harmless on any value. The
/// same kernel computes it.
pub(super) fn unless_where(condition: &Array, result: Array) -> Result<Array> {
    // The flag by which a kernel reports a complex value costs less than counting does.
    static WATCHED: Op = Op {
        conditional: true,
        real: "$1",
        complex: "$1",
        turns_complex: TurnsComplex::Where("$0"),
        sign: |signs| signs[1],
        ..Op::BINARY
    };
    // Under a mask, both stay whole for an assignment under the same one.
    if result.len() == 0 || condition.len() != result.len() || result.as_masked().is_some() {
        refuse_where(condition)?;
    } else if result.elem().is_float() && !result.elem().is_complex() {
        return real(Array::map(&WATCHED, &[condition, &result])?);
    } else {
        require(!condition.any_beside(&result)?, Reason::Singularity)?;
    }
    Ok(result)
}

/// Two operands of one size, or of which one is a scalar. Each function has its own words, and
/// its own answer, for other sizes and for empty matrices.
pub(super) fn pair(call: &mut Call) -> Result<[Array; 2]> {
    let (a, b) = call.shape(0).zip(call.shape(1)).ok_or(Error::fallback(Reason::Type))?;
    match a.len().min(b.len()) {
        0 => Err(Error::fallback(Reason::Empty)),
        2.. if a != b => Err(Error::fallback(Reason::Size)),
        _ => Ok([call.array(0)?, call.array(1)?]),
    }
}

/// Two floating-point operands of one size.
fn equal_pair(call: &mut Call) -> Result<[Array; 2]> {
    if call.shape(0) == call.shape(1) { pair(call) } else { Err(Error::fallback(Reason::Size)) }
}

fn is_hypermatrix(call: &Call) -> bool {
    call.shape(0).is_some_and(|shape| shape.rank() > 2)
}

fn apply(call: &mut Call) -> Result<Outputs> {
    let (op, x) =
        (call.function.op.ok_or(Error::fallback(Reason::NoDeviceVersion))?, call.array(0)?);
    gpu(if std::ptr::eq(op, &REAL) && x.len() > 0 { x.real_part()? } else { unary(op, &x)? })
}

fn apply_to_matrix(call: &mut Call) -> Result<Outputs> {
    if is_hypermatrix(call) { Err(Error::fallback(Reason::Hypermatrix)) } else { apply(call) }
}

fn apply_within(call: &mut Call, outside: &'static Op) -> Result<Outputs> {
    let (op, x) =
        (call.function.op.ok_or(Error::fallback(Reason::NoDeviceVersion))?, call.array(0)?);
    gpu(unless_where(&unary(outside, &x)?, unary(op, &x)?)?)
}

fn beta(call: &mut Call) -> Result<Outputs> {
    if is_hypermatrix(call) {
        return Err(Error::fallback(Reason::Hypermatrix));
    }
    let [a, b] = equal_pair(call)?;
    gpu(unless_where(&binary(&NOT_POSITIVE, &a, &b)?, binary(&BETA, &a, &b)?)?)
}

fn nth_root(call: &mut Call) -> Result<Outputs> {
    let [x, order] = pair(call)?;
    if order.len() > x.len() {
        return Err(Error::fallback(Reason::Size));
    }
    let root = binary(&ROOT, &x, &order)?;
    let always_real = order.as_constant().is_some_and(|n| n.parts().0.rem_euclid(2.0) == 1.0);
    gpu(if always_real { root } else { unless_where(&binary(&NO_REAL_ROOT, &x, &order)?, root)? })
}

fn arctangent(call: &mut Call) -> Result<Array> {
    if call.args.len() == 1 {
        return unary(&ATAN, &call.array(0)?);
    }
    let [y, x] = equal_pair(call)?;
    binary(&ANGLE, &y, &x)
}

/// The argument must be real, though the angle need not be.
fn in_degrees(call: &mut Call, radians: fn(&mut Call) -> Result<Array>) -> Result<Outputs> {
    if call.args.len() == 1 && call.array(0)?.resolved_elem()?.is_complex() {
        return Err(Error::fallback(Reason::Complex));
    }
    gpu(with_number(&MULTIPLY, &radians(call)?, 180.0 / PI)?)
}

fn frexp(call: &mut Call) -> Result<Outputs> {
    if call.outputs != 2 || is_hypermatrix(call) {
        return Err(Error::fallback(Reason::Form));
    }
    let x = call.array(0)?;
    Ok(smallvec![Output::Gpu(unary(&MANTISSA, &x)?), Output::Gpu(unary(&EXPONENT, &x)?)])
}

/// An integer result has the dividend's type.
fn remainder(call: &mut Call, of: fn(&Array, &Array) -> Result<Array>) -> Result<Outputs> {
    let [n, m] = pair(call)?;
    match (n.elem().is_int(), m.elem().is_int()) {
        (true, true) => gpu(of(&n, &m)?.cast(n.elem())),
        (false, false) if !m.resolved_elem()?.is_complex() => gpu(of(&n, &m)?),
        _ => Err(Error::fallback(Reason::Type)),
    }
}

fn positive_remainder(n: &Array, m: &Array) -> Result<Array> {
    let m = unary(&ABS, m)?;
    binary(&LIFTED, &binary(&FLOORED_MODULO, n, &m)?, &m)
}

fn complex(call: &mut Call) -> Result<Outputs> {
    let parts = match call.args.len() {
        1 => call.array(0).map(|real| [real.scalar_like(Scalar::ZERO), real])?,
        _ => pair(call).map(|[real, imaginary]| [imaginary, real])?,
    };
    let single = parts.iter().any(|part| part.elem().is_single());
    let [imaginary, real] = parts.map(|part| part.cast(if single { Elem::F32 } else { Elem::F64 }));
    gpu(binary(&COMPLEX, &real, &imaginary)?)
}

fn clean(call: &mut Call) -> Result<Outputs> {
    let threshold = |k| if k < call.args.len() { call.number(k) } else { Ok(CLEAN_THRESHOLD) };
    let (absolute, relative) = (threshold(1)?, threshold(2)?);
    let array = call.array(0)?;
    if array.len() == 0 {
        return gpu(array);
    }
    let norm = unary(&FINITE_SIZE, &array)?.fold_all(&SUM);
    let threshold = with_number(&MAX, &with_number(&MULTIPLY, &norm, relative)?, absolute)?;
    gpu(binary(&CLEANED, &array, &threshold)?)
}

fn is_real(call: &mut Call) -> Result<Outputs> {
    if let Some(sparse) = call.resource::<Sparse>(0).filter(|_| call.args.len() == 1) {
        return Output::boolean(!sparse.elem().is_complex()).only();
    }
    let tolerance = (call.args.len() > 1).then(|| call.number(1)).transpose()?;
    let array = call.array(0)?;
    let real = match (array.resolved_elem()?, tolerance) {
        (Elem::Bool, _) => return Err(Error::fallback(Reason::Type)),
        (elem, Some(tolerance)) if elem.is_complex() && array.len() > 0 => {
            let imaginary = unary(&ABS, &unary(&IMAG, &array)?)?;
            match Habit::ToleratesImaginaryNan.holds() {
                true => !holds(&ANY, &with_number(&GREATER, &imaginary, tolerance)?)?,
                false => holds(&ALL, &with_number(&LESS_EQUAL, &imaginary, tolerance)?)?,
            }
        }
        (elem, _) => !elem.is_complex(),
    };
    Output::boolean(real).only()
}

fn bool2s(call: &mut Call) -> Result<Outputs> {
    let array = call.array(0)?;
    match array.resolved_elem()? {
        elem if elem.is_int() || elem.is_complex() => Err(Error::fallback(Reason::Type)),
        _ => gpu(array.cast(Elem::Bool).cast(precision_of(&array))),
    }
}

fn converted(array: Array, elem: Elem) -> Result<Outputs> {
    gpu(if array.len() == 0 { array } else { array.cast(elem) })
}

fn to_integer(call: &mut Call) -> Result<Outputs> {
    let elem = Elem::INTEGERS.into_iter().find(|elem| elem.name() == call.function.name);
    converted(call.array(0)?, elem.ok_or(Error::fallback(Reason::Value))?)
}

fn iconvert(call: &mut Call) -> Result<Outputs> {
    let code = call.number(1)?;
    let array = call.array(0)?;
    match INTEGER_CODES.iter().position(|&known| known == code) {
        _ if array.resolved_elem()?.is_complex() => Err(Error::fallback(Reason::Complex)),
        Some(k) => converted(array, Elem::INTEGERS[k]),
        None if code != 0.0 => Err(Error::fallback(Reason::Value)),
        None if array.elem().is_float() => gpu(array),
        None => converted(array, Elem::F64),
    }
}

fn inttype(call: &mut Call) -> Result<Outputs> {
    let elem = call.array(0)?.elem();
    match Elem::INTEGERS.iter().position(|&known| known == elem) {
        Some(k) => Output::number(INTEGER_CODES[k]).only(),
        None if elem.is_float() => Output::number(0.0).only(),
        None => Err(Error::fallback(Reason::Type)),
    }
}
