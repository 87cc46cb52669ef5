//! Matrix products and powers.

use super::call::gpu;
use super::operators::apply;
use super::{Call, Function, Output, Outputs, sparse};
use crate::array::arrange::precision_of;
use crate::array::elementwise;
use crate::dialect::Habit;
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::linalg::product::{power, product};
use crate::linalg::solvers::inverse;

/// An integer matrix is multiplied once for each unit of the exponent.
const MAX_INTEGER_STEPS: f64 = 1024.0;

pub fn rows() -> Vec<Function> {
    vec![
        Function::binary("a * b", "m", multiplication)
            .note("a sparse matrix times 0 or a complex scalar; a sparse product that needs over 32 multiplications for each entry of its factors"),
        Function::binary("a ^ b", "p", matrix_power)
            .note("a square matrix as the exponent; a square matrix raised to a fractional power"),
    ]
}

fn multiplication(call: &mut Call) -> Result<Outputs> {
    if let Some(k) = (0..2).find(|&k| sparse::is_sparse(call, k)) {
        return sparse::multiplication(call, k);
    }
    let (a, b) = (call.array(0)?, call.array(1)?);
    let result = product(&a, &b)?;
    if a.len().min(b.len()) > 1 { Output::collapsed(result).only() } else { gpu(result) }
}

fn matrix_power(call: &mut Call) -> Result<Outputs> {
    let (Some(base), Some(exponent)) = (call.shape(0), call.shape(1)) else {
        return Err(Error::fallback(Reason::Type));
    };
    if base.len() == 1 && exponent.len() == 1 {
        return apply(call, elementwise::power);
    } else if base.rank().max(exponent.rank()) > 2 || base.len().min(exponent.len()) != 1 {
        return Err(Error::fallback(Reason::Size));
    } else if base.is_vector() && exponent.is_vector() {
        if base.len() > 1 && !Habit::RaisesVectors.holds() {
            return Err(Error::fallback(Reason::Size));
        }
        let (base, exponent) = (call.array(0)?, call.array(1)?);
        let floats = base.elem().is_float() && exponent.elem().is_float();
        return if floats {
            gpu(elementwise::power(&base, &exponent)?)
        } else {
            Err(Error::fallback(Reason::Type))
        };
    } else if base.rows() != base.columns() {
        return Err(Error::fallback(Reason::Size));
    }
    let (n, base) = (call.number(1)?, call.array(0)?);
    let most = if base.elem().is_int() { MAX_INTEGER_STEPS } else { i32::MAX.into() };
    // Scilab's overloads for integers have rules of their own for an exponent below 1.
    let least = if base.elem().is_int() || call.array(1)?.elem().is_int() { 1.0 } else { -most };
    if n.fract() != 0.0 || !(least..=most).contains(&n) {
        return Err(Error::fallback(Reason::Value));
    }
    let base = if base.elem() == Elem::Bool { base.cast(precision_of(&base)) } else { base };
    let raised = power(&base, n.abs() as u32)?;
    gpu(if n < 0.0 { inverse(&raised)? } else { raised })
}
