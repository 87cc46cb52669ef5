//! `ieee(0)` and `ieee(1)`, under which Scilab reports a division by zero, and the singularities of
//! `log`, `log1p`, `atan` and `atanh`. A call that may meet one is left to Scilab, which then raises
//! its own error or warning. Finding that out takes a wait, so the default `ieee(2)` skips all this.

use super::elementwise::refuse_where;
use super::floats::expect_floats;
use super::{Call, Output, Outputs, Value};
use crate::array::elementwise::unary;
use crate::dialect::Settings;
use crate::elem::{Elem, Scalar};
use crate::error::{Result, require};
use crate::fallback::Reason;
use crate::ops::functions::NOT_FINITE;
use crate::ops::operators::NOT;

/// The functions that Scilab checks, and the macros that divide or call one of those. Where they
/// meet a singularity, their result is not finite.
#[rustfmt::skip]
const SINGULAR: &[&str] = &[
    "log", "log10", "log2", "log1p", "atan", "atanh", "acot", "acoth", "nextpow2", "erfinv",
    "cotg", "sec", "csc", "coth", "sech", "csch", "cotd", "secd", "cscd",
    "asec", "acsc", "asech", "acsch", "asecd", "acscd",
    "mean", "nanmean", "stdev", "variance", "center", "mad", "cov", "histc", "xcorr", "interp1",
];

/// Runs a call's row.
pub fn run(call: &mut Call) -> Result<Outputs> {
    if !Settings::current().reports_singularities {
        return (call.function.run)(call);
    }
    let is_scalar = |k| call.shape(k).is_some_and(|shape| shape.len() == 1);
    match call.function.name {
        // Scilab does not check `.\`.
        "a ./ b" | "modulo" | "pmodulo" => refuse_zero(call, 1)?,
        // These macros take a logarithm of doubles, or divide by a count of them.
        "bitget" | "bitset" | "bitcmp" | "harmean" if expect_floats(call, 0).is_ok() => {
            refuse_zero(call, 0)?
        }
        "a / b" if is_scalar(1) => refuse_zero(call, 1)?,
        "a \\ b" if is_scalar(0) => refuse_zero(call, 0)?,
        _ => {}
    }
    let results = (call.function.run)(call)?;
    if SINGULAR.contains(&call.function.name) {
        results.iter().try_for_each(refuse_not_finite)?;
    }
    Ok(results)
}

/// Beside an integer, a divisor is zero if it becomes so as an integer.
fn refuse_zero(call: &mut Call, divisor: usize) -> Result<()> {
    let elem = |value: &Value| match value {
        Value::Gpu { array, .. } => Some(array.elem()),
        Value::Host(host) => Some(host.elem),
        _ => None,
    };
    let common = call.args.iter().filter_map(elem).fold(Elem::Bool, Elem::promote);
    let divisor = call.array(divisor)?;
    if common.is_int() && divisor.elem().is_float() {
        refuse_where(&unary(&NOT_FINITE, &divisor)?)?;
    }
    let is_nonzero = if common.is_int() { divisor.cast(common) } else { divisor }.cast(Elem::Bool);
    match is_nonzero.as_constant() {
        Some(known) => require(known != Scalar::ZERO, Reason::Singularity),
        None => refuse_where(&unary(&NOT, &is_nonzero)?),
    }
}

fn refuse_not_finite(result: &Output) -> Result<()> {
    match result {
        Output::Gpu(array) | Output::Fetch(array) if array.elem().is_float() => {
            refuse_where(&unary(&NOT_FINITE, array)?)
        }
        Output::Scalar(value, _) => require(value.parts().0.is_finite(), Reason::Singularity),
        _ => Ok(()),
    }
}
