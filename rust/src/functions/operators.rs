//! Scilab's operators. A row's name is the expression by which Scilab answers instead.

use super::call::gpu;
use super::{Call, Function, Output, Outputs, Value, sparse};
use crate::array::arrange::{identity, transpose};
use crate::array::concat::concatenate;
use crate::array::elementwise::{agree, binary, expand, logical, multiply, not, power, unary};
use crate::array::integers::{as_term, divide};
use crate::dialect::Habit;
use crate::elem::Elem;
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::Op;
use crate::ops::functions::CONJ;
use crate::ops::operators::{
    ADD, AND, EQUAL, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, NEGATE, NOT_EQUAL, OR, SUBTRACT,
};
use crate::run::Array;
use crate::shape::Shape;

pub fn rows() -> Vec<Function> {
    let on_host = |expression, code| {
        Function::binary(expression, code, |_| Err(Error::fallback(Reason::NoDeviceVersion)))
            .note("every call")
    };
    vec![
        Function::binary("a + b", "a", |call| additive(call, &ADD)),
        Function::binary("a - b", "s", |call| additive(call, &SUBTRACT)),
        Function::binary("a .* b", "x", |call| {
            apply(call, |a, b| multiply(&as_term(a, b)?, &as_term(b, a)?))
        }),
        Function::binary("a ./ b", "d", |call| apply(call, divide)),
        Function::binary("a .\\ b", "q", |call| apply(call, divide_into)),
        Function::binary("a .^ b", "j", |call| apply(call, power)).note("an integer base, unless it has several elements and the exponent is one whole number from 1 to 127"),
        Function::binary("a == b", "o", |call| equality(call, &EQUAL, false)),
        Function::binary("a <> b", "n", |call| equality(call, &NOT_EQUAL, true)),
        Function::binary("a < b", "1", |call| apply(call, |a, b| binary(&LESS, a, b))),
        Function::binary("a > b", "2", |call| apply(call, |a, b| binary(&GREATER, a, b))),
        Function::binary("a <= b", "3", |call| apply(call, |a, b| binary(&LESS_EQUAL, a, b))),
        Function::binary("a >= b", "4", |call| apply(call, |a, b| binary(&GREATER_EQUAL, a, b))),
        Function::binary("a & b", "h", |call| apply(call, |a, b| logical(&AND, a, b))),
        Function::binary("a | b", "g", |call| apply(call, |a, b| logical(&OR, a, b))),
        Function::binary("[a, b]", "c", |call| join(call, 1)),
        Function::binary("[a; b]", "f", |call| join(call, 0)),
        Function::binary("a .*. b", "k", super::shapes::kronecker),
        on_host("a ./. b", "y"),
        on_host("a .\\. b", "z"),
        on_host("a *. b", "u"),
        on_host("a /. b", "v"),
        on_host("a \\. b", "w"),
        Function::unary("-a", "s", negation),
        Function::unary("+a", "a", |call| gpu(call.array(0)?)),
        Function::unary("~a", "5", |call| gpu(not(&call.array(0)?)?)),
        Function::unary("a.'", "0", |call| transposition(call, false)),
        Function::unary("a'", "t", |call| transposition(call, true)),
    ]
}

fn negation(call: &mut Call) -> Result<Outputs> {
    if sparse::is_sparse(call, 0) {
        return sparse::scaled(call, 0, [-1.0, 1.0]);
    }
    gpu(unary(&NEGATE, &call.array(0)?)?)
}

/// Unlike `./`, `.\` takes booleans only beside real numbers.
fn divide_into(a: &Array, b: &Array) -> Result<Array> {
    if a.elem() == Elem::Bool || b.elem() == Elem::Bool {
        let is_complex = a.resolved_elem()?.is_complex() || b.resolved_elem()?.is_complex();
        require(!is_complex && a.len().min(b.len()) > 0, Reason::TypeOrSize)?;
    }
    divide(b, a)
}

/// For an operator that works element by element, or whose operands include a scalar.
pub(super) fn apply(
    call: &mut Call,
    operation: fn(&Array, &Array) -> Result<Array>,
) -> Result<Outputs> {
    let operands = [call.array(0)?, call.array(1)?];
    let [a, b] = conformed(call, operands)?;
    gpu(operation(&a, &b)?)
}

/// The operands, with their singleton dimensions expanded if Scilab does so for this operator.
fn conformed(call: &Call, [a, b]: [Array; 2]) -> Result<[Array; 2]> {
    let operator = call.function.name;
    if agree(&a, &b) {
        return Ok([a, b]);
    } else if !Habit::Expands(operator).holds() {
        return Err(Error::DIMENSIONS);
    }
    require(
        (a.elem().is_float() && b.elem().is_float()) || Habit::ExpandsAnyType(operator).holds(),
        Reason::TypeOrSize,
    )?;
    expand(&a, &b)
}

fn len(call: &Call, k: usize) -> Option<usize> {
    call.shape(k).map(Shape::len)
}

/// Both operands, where one may be a multiple of `eye()`.
pub(super) fn operands_or_identity(call: &mut Call) -> Result<[Array; 2]> {
    let mut operand = |k: usize| match call.args[k] {
        Value::Identity(value, elem) => {
            let other = call.array(1 - k)?;
            let value = Array::constant(other.device(), Shape::scalar(), value, elem);
            let value = if other.elem().is_single() { value.cast(other.elem()) } else { value };
            if other.len() == 0 { Ok(other) } else { identity(&value, other.shape()) }
        }
        _ => call.array(k),
    };
    Ok([operand(0)?, operand(1)?])
}

fn additive(call: &mut Call, op: &'static Op) -> Result<Outputs> {
    if sparse::is_sparse(call, 0) && sparse::is_sparse(call, 1) {
        return sparse::addition(call, if std::ptr::eq(op, &ADD) { 1.0 } else { -1.0 });
    }
    // Scilab warns of this, and its answer depends on `oldEmptyBehaviour`.
    if (len(call, 0) == Some(0)) != (len(call, 1) == Some(0)) {
        return Err(Error::fallback(Reason::Empty));
    }
    let operands = operands_or_identity(call)?;
    // Most versions add `eye()` only to doubles.
    let has_identity = len(call, 0).and(len(call, 1)).is_none();
    require(!has_identity || operands.iter().all(|each| each.elem().is_float()), Reason::Type)?;
    let [a, b] = conformed(call, operands)?;
    gpu(binary(op, &as_term(&a, &b)?, &as_term(&b, &a)?)?)
}

/// Matrices whose sizes disagree are unequal as a whole.
fn equality(call: &mut Call, op: &'static Op, when_unequal: bool) -> Result<Outputs> {
    if let (Some(a), Some(b)) = (len(call, 0), len(call, 1))
        && a.min(b) == 0
    {
        return Output::boolean((a != b) == when_unequal).only();
    }
    let operands = operands_or_identity(call)?;
    require(operands[0].len() > 0, Reason::Empty)?;
    match conformed(call, operands).and_then(|[a, b]| binary(op, &a, &b)) {
        Err(Error::Scilab(_)) => Output::boolean(when_unequal).only(),
        other => gpu(other?),
    }
}

fn join(call: &mut Call, axis: usize) -> Result<Outputs> {
    gpu(concatenate(&[call.array(0)?, call.array(1)?], axis)?)
}

fn transposition(call: &mut Call, conjugate: bool) -> Result<Outputs> {
    if sparse::is_sparse(call, 0) {
        return sparse::transpose(call, conjugate);
    }
    let array = call.array(0)?;
    if array.shape().rank() > 2 {
        return Err(Error::fallback(Reason::Hypermatrix));
    }
    let array = transpose(&array)?;
    gpu(if conjugate && (array.elem().is_complex() || array.may_turn_complex()) {
        unary(&CONJ, &array)?
    } else {
        array
    })
}
