//! Sums, products and means that do not overflow for the order in which a device takes their terms.

use super::scan::{Running, last_of_scan};
use crate::array::elementwise::with_number;
use crate::array::reduce::{Along, reduce, rounded_like, widened};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ops::operators::DIVIDE;
use crate::ops::reductions::{ANY, PRODUCT, SUM, SUM_WITH_RESERVE, WARY_SUM};
use crate::ops::{Op, Yields};
use crate::run::Array;

/// The finite terms that `WARY_SUM` turns away.
static IS_HUGE: Op = Op {
    yields: Yields::Boolean,
    real: "isfinite($0) && isinf($0 * 0x1p32f)",
    complex: "any(isfinite($0) && isinf($0 * 0x1p32f))",
    ..Op::UNARY
};

/// Of an array that is not empty, with booleans as numbers.
pub fn total(running: Running, array: &Array, along: Along) -> Result<Array> {
    if array.elem() == Elem::Bool {
        return Ok(total(running, &array.cast(Elem::U32), along)?.cast(Elem::F64));
    }
    let result = match running {
        Running::Sum => wide_sum(array, along, &[])?,
        Running::Product if order_matters(array, along) => last_of_scan(running, array, along)?,
        Running::Product => reduce(&PRODUCT, &widened(array), along)?,
    };
    Ok(rounded_like(result, array))
}

pub fn mean(array: &Array, along: Along) -> Result<Array> {
    let count = along.extents(array.shape())[1] as f64;
    Ok(rounded_like(with_number(&DIVIDE, &wide_sum(array, along, &[])?, count)?, array))
}

/// The sum of `widened(array)`. If it is computed at once, its kernel may begin on `others` too.
pub fn wide_sum(array: &Array, along: Along, others: &[Array]) -> Result<Array> {
    if let Some(terms) = array.integer_terms(along.extents(array.shape())[1]) {
        return Ok(reduce(&SUM, &terms, along)?.cast(Elem::F64));
    }
    let wide = widened(array);
    // Terms of one sign overflow in any order or in none, and widened singles in none.
    if !order_matters(array, along) || !array.may_be_negative() || wide.elem() != array.elem() {
        return reduce(&SUM, &wide, along);
    } else if along.extents(array.shape())[1] < array.len() {
        // A look at these results would make Scilab wait.
        return reduce(&SUM_WITH_RESERVE, array, along);
    }
    let sum = reduce(&WARY_SUM, array, along)?;
    let value = sum.scalar_beside(others)?;
    if value.parts().0.is_finite() && value.parts().1.is_finite() {
        return Ok(Array::constant(sum.device(), sum.shape().clone(), value, sum.elem()));
    }
    let plain = reduce(&SUM, array, along)?;
    let has_huge = reduce(&ANY, &Array::map(&IS_HUGE, &[array])?, along)?;
    match has_huge.scalar_beside(std::slice::from_ref(&plain))? == Scalar::ONE {
        true => last_of_scan(Running::Sum, array, along),
        false => Ok(plain),
    }
}

/// Whether `reduce` would take floats in another order than Scilab's. It takes a selection with the
/// elements that its mask leaves out.
fn order_matters(array: &Array, along: Along) -> bool {
    let [inner, len, _] = along.extents(array.shape());
    let is_selection = len > 1 && array.as_masked().is_some_and(|masked| !masked.is_named);
    array.elem().is_float() && (is_selection || !array.folds_in_order(inner, len))
}
