//! The costliest element-wise functions of large regular matrices, on all the host's cores. Each is
//! the call to the C library that Scilab makes, so the bits are Scilab's.

use super::{Call, Function, Output, Outputs, Value};
use crate::elem::Elem;
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::runtime::in_shares;
use bytemuck::{cast_slice, cast_slice_mut};

const SHARE_BYTES: usize = 16 << 10;

/// A function of an element of the first argument, and of a number.
pub struct Mapping(fn(f64, f64) -> f64, f64);

impl Mapping {
    pub fn fill(&self, source: &[u8], target: &mut [u8]) {
        in_shares(target, SHARE_BYTES, |start, share| {
            let elements = cast_slice::<_, f64>(&source[start..]);
            cast_slice_mut(share)
                .iter_mut()
                .zip(elements)
                .for_each(|(slot, &x)| *slot = self.0(x, self.1));
        });
    }
}

pub fn rows() -> Vec<Function> {
    vec![
        Function::hook("regular exp", 1..=1, |call| mapped(call, Mapping(|x, _| x.exp(), 0.0))),
        Function::hook("regular sin", 1..=1, |call| mapped(call, Mapping(|x, _| x.sin(), 0.0))),
        Function::hook("regular cos", 1..=1, |call| mapped(call, Mapping(|x, _| x.cos(), 0.0))),
        Function::hook("regular a .^ b", 2..=2, power),
    ]
}

/// Any other exponent may give a complex result, or meet a rule of Scilab's own.
fn power(call: &mut Call) -> Result<Outputs> {
    let exponent = match &call.args[1] {
        Value::Host(host) if host.elem == Elem::F64 && host.len() == 1 => host.get(0).parts().0,
        _ => return Err(Error::fallback(Reason::TypeOrSize)),
    };
    require(
        exponent.fract() == 0.0 && (2.0..=f64::from(i32::MAX)).contains(&exponent),
        Reason::Value,
    )?;
    mapped(call, Mapping(f64::powf, exponent))
}

fn mapped(call: &Call, mapping: Mapping) -> Result<Outputs> {
    require(matches!(&call.args[0], Value::Host(host) if host.elem == Elem::F64), Reason::Type)?;
    Output::Mapped(mapping).only()
}
