//! Runs a call on a device without doubles. `run/without_doubles.rs` has the rules for each operation.
//!
//! A call that fails for want of doubles is tried once more with other arguments. Beside integers, a regular
//! matrix becomes the integers that give the same result. Otherwise doubles become singles, if the user has
//! asked for that.

use super::{Call, Output, Outputs, Role, Value, singularities};
use crate::array::host::Host;
use crate::dialect::prefers_single;
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::ops::Op;
use crate::ops::operators::{EQUAL, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, NOT_EQUAL};
use crate::run::{Array, WRAPPING_LIMIT, threshold};
use crate::runtime::require_host_room;
use std::ops::Range;

static COMPARISONS: [(&str, &Op); 6] = [
    ("a == b", &EQUAL),
    ("a <> b", &NOT_EQUAL),
    ("a < b", &LESS),
    ("a <= b", &LESS_EQUAL),
    ("a > b", &GREATER),
    ("a >= b", &GREATER_EQUAL),
];
/// These convert a double to the type of the integers beside it, before anything else.
const TRUNCATING: &[&str] = &["a + b", "a - b", "a .* b", "insertion"];
/// These do so too, but a division by zero looks at the double.
const DIVIDING: &[&str] = &["a ./ b", "a .\\ b"];
/// These give doubles of integers and doubles. The results of all others stay exact.
const WIDENING: &[&str] = &["[a, b]", "[a; b]", "max", "min"];

/// Runs a call's row, on any device.
pub fn run(call: &mut Call) -> Result<Outputs> {
    let lacks_doubles =
        |arg: &Value| matches!(arg, Value::Gpu { array, .. } if !array.device().info.fp64);
    if call.function.role == Role::Own || !call.args.iter().any(lacks_doubles) {
        return singularities::run(call);
    }
    let outcome = attempt(call);
    if !matches!(outcome, Err(Error::NoDoubles(_))) {
        return outcome;
    }
    let Some(args) = substitutes(call)? else { return outcome };
    let (function, outputs) = (call.function, call.outputs);
    attempt(&mut Call { function, args: &args, outputs, session: call.session })
}

fn attempt(call: &mut Call) -> Result<Outputs> {
    let checked = |result| match result {
        Output::Gpu(array) => array.without_doubles().map(Output::Gpu),
        // A scalar may fail only as it is read, and that must come before the second attempt.
        Output::Fetch(array) if array.len() == 1 && array.elem().is_double() => {
            super::memory::fetch_scalar(&array)
        }
        other => Ok(other),
    };
    singularities::run(call)?.into_iter().take(call.outputs).map(checked).collect()
}

/// Returns the arguments for a second attempt, if any differs.
fn substitutes<'a>(call: &mut Call<'a>) -> Result<Option<Vec<Value<'a>>>> {
    let (name, given, places) = (call.function.name, call.args, operands(call));
    let is_integer = |arg: &Value| match arg {
        Value::Gpu { array, .. } => array.elem().is_int(),
        Value::Host(host) => host.elem.is_int(),
        _ => false,
    };
    let may_round = prefers_single()
        && (WIDENING.contains(&name) || !given[places.clone()].iter().any(is_integer));
    let (mut args, mut differs) = (given.to_vec(), false);
    for k in places.clone() {
        let (array, temporary) = match &given[k] {
            Value::Gpu { array, temporary } if may_round && array.elem().is_double() => {
                (array.narrowed()?, *temporary)
            }
            Value::Host(host) if host.elem.is_double() && host.len() > 1 => {
                match as_integers(name, &given[places.clone()], k - places.start, host)? {
                    Some(integers) => (integers, true),
                    None if may_round => (call.array_in(k, true)?, true),
                    None => continue,
                }
            }
            _ => continue,
        };
        (args[k], differs) = (Value::Gpu { array, temporary }, true);
    }
    Ok(differs.then_some(args))
}

/// Returns the places of the arguments that are no indices.
fn operands(call: &Call) -> Range<usize> {
    let count = call.args.len();
    match call.function.name {
        "extraction" | "selection" => count - 1..count,
        "insertion" => count - 2..count,
        _ => 0..count,
    }
}

/// Returns integers for which a function gives the same as for `host`, its operand `k` of two.
fn as_integers(name: &str, operands: &[Value], k: usize, host: &Host) -> Result<Option<Array>> {
    let other = match operands {
        [Value::Gpu { array, .. }, _] | [_, Value::Gpu { array, .. }] => array,
        _ => return Ok(None),
    };
    let elem = other.elem();
    let comparison = COMPARISONS.iter().find(|row| row.0 == name).map(|row| row.1);
    let suits = match comparison {
        Some(_) => other.uncast().elem().is_int() && other.uncast().elem().bytes() < 8,
        // An insertion keeps the type of its target, which comes last.
        None if name == "insertion" => elem.is_int() && k == 0,
        None => elem.is_int() && (TRUNCATING.contains(&name) || DIVIDING.contains(&name)),
    };
    if !suits || host.elem != Elem::F64 {
        return Ok(None);
    }
    let divides = DIVIDING.contains(&name);
    let is_kept = |x: f64| {
        let (least, greatest) = elem.range();
        (x as i64 as f64).to_bits() == x.to_bits() && (least..=greatest).contains(&(x as i128))
    };
    let converted = |x: f64| match comparison {
        Some(op) => Some(threshold(op, k, x)),
        None => (x.abs() < WRAPPING_LIMIT && (!divides || is_kept(x))).then_some(x as i64),
    };
    require_host_room(host.len() * size_of::<i64>())?;
    let Some(numbers) = host.numbers().map(converted).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let device = other.device();
    let integers =
        Array::from_buffer(device, host.shape.clone(), Elem::I64, device.upload(&numbers)?);
    Ok(Some(if comparison.is_some() { integers } else { integers.cast(elem) }))
}
