//! Arguments of the functions that take only floating-point numbers.

use super::call::real;
use super::{Call, Value};
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::run::Array;

/// An argument that has elements and is neither boolean nor integer. It is in single precision if
/// any argument is.
pub(super) fn floats(call: &mut Call, k: usize) -> Result<Array> {
    let array = call.array(k)?;
    match array.len() > 0 && array.elem().is_float() {
        true if call.has_single() => Ok(array.cast(Elem::F32)),
        true => Ok(array),
        false => Err(Error::fallback(Reason::Type)),
    }
}

/// As `floats`, and not complex.
pub(super) fn reals(call: &mut Call, k: usize) -> Result<Array> {
    real(floats(call, k)?)
}

/// A scalar option that Scilab does not take as an integer.
pub(super) fn decimal(call: &Call, k: usize) -> Result<f64> {
    expect_floats(call, k).and_then(|()| call.number(k))
}

/// As `decimal`, for a list.
pub(super) fn decimals(call: &Call, k: usize) -> Result<Vec<f64>> {
    expect_floats(call, k).and_then(|()| call.numbers(k))
}

pub(super) fn expect_floats(call: &Call, k: usize) -> Result<()> {
    match call.args.get(k) {
        Some(Value::Gpu { array, .. }) if array.elem().is_float() => Ok(()),
        Some(Value::Host(host)) if host.elem.is_float() => Ok(()),
        _ => Err(Error::fallback(Reason::Type)),
    }
}
