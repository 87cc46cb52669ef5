//! Norms, measures of spread and the other means.

use super::call::gpu;
use super::composed::is_large_and_oblong;
use super::reductions::{filled_operand, is_lone_empty, orientation};
use super::{Call, Function, Output, Outputs};
use crate::array::arrange::{broadcast, diagonal_of};
use crate::array::elementwise::{binary, unary, with_number};
use crate::array::norm;
use crate::array::reduce::{Along, holds, nonzero, reduce, rounded_like, widened};
use crate::dialect::Habit;
use crate::elem::Scalar;
use crate::error::{Error, Result};
use crate::fallback::{Fallback, Reason};
use crate::ops::functions::{ABS, EXP, ISNAN, LOG, SQRT};
use crate::ops::operators::{DIVIDE, EQUAL, SELECT, SQUARED_MAGNITUDE, SUBTRACT};
use crate::ops::reductions::{ALL, ANY, PEAK, SUM, TROUGH};
use crate::order::scan::Running;
use crate::order::totals::{mean, total, wide_sum};
use crate::run::{Array, evaluate_all};

pub fn rows() -> Vec<Function> {
    const NOTE: &str = "complex and integer matrices, and a hypermatrix with a dimension argument";
    vec![
        Function::replaces("norm", 1..=2, norm)
            .note("the 2-norm of a matrix for which `pinv` runs on the host"),
        Function::replaces("trace", 1..=1, trace),
        Function::replaces("stdev", 1..=3, stdev),
        Function::replaces("variance", 1..=3, variance).outputs(2),
        Function::replaces("center", 1..=2, center),
        Function::replaces("mad", 1..=2, |call| summarise(call, mean_deviation)).note(NOTE),
        Function::replaces("geomean", 1..=2, |call| summarise(call, geometric_mean)).note(NOTE),
        Function::replaces("harmean", 1..=2, |call| summarise(call, harmonic_mean)).note(NOTE),
        Function::replaces("nanmean", 1..=2, |call| summarise(call, mean_of_numbers)).note(NOTE),
        Function::replaces("nansum", 1..=2, |call| summarise(call, sum_of_numbers)).note(NOTE),
    ]
}

/// The first argument, if it holds floats and is not empty.
fn sample(call: &mut Call) -> Result<Array> {
    Some(filled_operand(call)?)
        .filter(|array| array.elem().is_float())
        .ok_or(Error::fallback(Reason::Type))
}

fn norm(call: &mut Call) -> Result<Outputs> {
    if is_lone_empty(call) {
        return Output::number(0.0).only();
    }
    let array = sample(call)?;
    let vector = array.shape().is_vector();
    let order = match call.text(1) {
        _ if array.shape().rank() > 2 => return Err(Error::fallback(Reason::Hypermatrix)),
        Some("fro" | "f") => return Output::number(norm::euclidean(&array)?).only(),
        Some("inf" | "i") => f64::INFINITY,
        _ if call.args.len() == 1 => 2.0,
        _ => call.number(1)?,
    };
    let value = match (order, vector) {
        (1.0, true) => norm::greatest_sum(&array, Along::All),
        (1.0, false) => norm::greatest_sum(&array, Along::Axis(0)),
        (f64::INFINITY, false) => norm::greatest_sum(&array, Along::Axis(1)),
        (2.0, false)
            if is_large_and_oblong(&array)
                && norm::greatest_sum(&array, Along::All)?.is_finite() =>
        {
            Err(Error::Declined(Fallback::InMacro))
        }
        (_, false) => Err(Error::fallback(Reason::Form)),
        (2.0, _) => norm::euclidean(&array),
        (f64::INFINITY, _) => norm::extreme_magnitude(&PEAK, &array),
        (f64::NEG_INFINITY, _) => norm::extreme_magnitude(&TROUGH, &array),
        _ if order == 0.0 || order.is_nan() => Err(Error::fallback(Reason::Value)),
        _ => norm::of_order(&array, order),
    };
    Output::number(value?).only()
}

fn trace(call: &mut Call) -> Result<Outputs> {
    if is_lone_empty(call) {
        return Output::number(0.0).only();
    }
    let array = sample(call)?;
    let side = array.shape().rows();
    if array.shape().dims() != [side, side] {
        return Err(Error::fallback(Reason::Size));
    }
    array.resolved_elem()?;
    Output::Fetch(total(Running::Sum, &diagonal_of(&array, 0)?, Along::All)?).only()
}

/// Each element less its row's, column's or the whole array's `centre`.
fn deviations(array: &Array, centre: &Array) -> Result<Array> {
    match centre.len() {
        1 => binary(&SUBTRACT, array, centre),
        _ => binary(&SUBTRACT, array, &broadcast(centre, array.shape())?),
    }
}

/// The variance and the mean, both widened. The mean is taken first, or given as the third
/// argument, because one pass over sums of squares would cancel.
fn moments(
    call: &mut Call,
    array: &Array,
    along: Along,
    least_divisor: usize,
) -> Result<[Array; 2]> {
    let wide = widened(array);
    let mut centre = mean(&wide, along)?;
    let mut divisor = along.extents(array.shape())[1];
    if call.args.len() < 3 {
        divisor = least_divisor.max(divisor - 1);
    } else {
        let given = call.array_in(2, wide.elem().is_single())?;
        let fits = given.len() == 1 || given.shape() == centre.shape();
        if !fits || !given.elem().is_float() || given.resolved_elem()?.is_complex() {
            return Err(Error::fallback(Reason::TypeOrSize));
        }
        // NaN asks for the sample's own mean, with the divisor of a known one.
        let unknown = match given.as_constant() {
            Some(value) => value.parts().0.is_nan(),
            None => holds(&ALL, &unary(&ISNAN, &given)?)?,
        };
        if !unknown {
            centre = widened(&given);
        }
    }
    if centre.len() == 1 {
        // The host ends a sum in less time than a kernel does.
        let value = centre.scalar()?;
        centre = Array::constant(centre.device(), centre.shape().clone(), value, centre.elem());
    }
    let squares = unary(&SQUARED_MAGNITUDE, &deviations(&wide, &centre)?)?;
    Ok([with_number(&DIVIDE, &reduce(&SUM, &squares, along)?, divisor as f64)?, centre])
}

fn stdev(call: &mut Call) -> Result<Outputs> {
    if is_lone_empty(call) {
        return Output::number(f64::NAN).only();
    }
    let array = sample(call)?;
    let along = orientation(call, &array)?;
    let lone_with_mean = call.args.len() == 3 && along.extents(array.shape())[1] == 1;
    if array.resolved_elem()?.is_complex() || lone_with_mean {
        return Err(Error::fallback(Reason::Form));
    }
    let [variance, _] = moments(call, &array, along, 1)?;
    Output::collapsed(rounded_like(unary(&SQRT, &variance)?, &array)).only()
}

fn variance(call: &mut Call) -> Result<Outputs> {
    if is_lone_empty(call) && call.outputs == 1 {
        return Output::number(f64::NAN).only();
    }
    let array = sample(call)?;
    let along = orientation(call, &array)?;
    // Scilab warns of these means, which once were flags.
    let warns = along != Along::All && matches!(call.number(2), Ok(0.0 | 1.0));
    let echoes_mean = call.args.len() == 3 && call.outputs > 1;
    if warns || echoes_mean || (along != Along::All && array.shape().rank() > 2) {
        return Err(Error::fallback(Reason::Form));
    }
    let [variance, centre] = moments(call, &array, along, 0)?;
    let results = [variance, centre.demote()].into_iter().take(call.outputs);
    Ok(results.map(|result| Output::collapsed(rounded_like(result, &array))).collect())
}

/// The operand and orientation of a function that takes only rows, columns or, by default, everything.
/// Those that skip NaN also take "*".
fn table(call: &mut Call) -> Result<(Array, Along)> {
    let array = sample(call)?;
    match orientation(call, &array)? {
        Along::All if call.args.len() > 1 && !call.function.name.starts_with("nan") => {
            Err(Error::fallback(Reason::Form))
        }
        Along::Axis(_) if array.shape().rank() > 2 => Err(Error::fallback(Reason::Hypermatrix)),
        along => Ok((array, along)),
    }
}

fn center(call: &mut Call) -> Result<Outputs> {
    match table(call)? {
        (array, _) if array.shape().rank() > 2 => Err(Error::fallback(Reason::Hypermatrix)),
        (array, along) => gpu(deviations(&array, &mean(&array, along)?)?),
    }
}

fn summarise(call: &mut Call, measure: fn(&Array, Along) -> Result<Array>) -> Result<Outputs> {
    let (array, along) = table(call)?;
    if array.resolved_elem()?.is_complex() {
        return Err(Error::fallback(Reason::Complex));
    }
    Output::collapsed(rounded_like(measure(&widened(&array), along)?, &array)).only()
}

fn mean_deviation(array: &Array, along: Along) -> Result<Array> {
    // Scilab divides by the size of one page.
    if array.shape().rank() > 2 {
        return Err(Error::fallback(Reason::Hypermatrix));
    }
    mean(&unary(&ABS, &deviations(array, &mean(array, along)?)?)?, along)
}

fn geometric_mean(array: &Array, along: Along) -> Result<Array> {
    unary(&EXP, &mean(&unary(&LOG, array)?, along)?)
}

/// The sum of the elements that are kept, and their count.
fn sum_and_count(array: &Array, kept: &Array, along: Along) -> Result<[Array; 2]> {
    let zero = array.scalar_like(Scalar::ZERO);
    let terms = |terms: &Array| Array::map(&SELECT, &[kept, terms, &zero]);
    let count = reduce(&SUM, &terms(&array.scalar_like(Scalar::ONE))?, along)?;
    let totals = [wide_sum(&terms(array)?, along, std::slice::from_ref(&count))?, count];
    evaluate_all(&totals)?;
    Ok(totals)
}

/// Scilab leaves out the zeros.
fn harmonic_mean(array: &Array, along: Along) -> Result<Array> {
    let reciprocals = binary(&DIVIDE, &array.scalar_like(Scalar::ONE), array)?;
    let [sum, count] = sum_and_count(&reciprocals, &nonzero(array)?, along)?;
    binary(&DIVIDE, &count, &sum)
}

fn mean_of_numbers(array: &Array, along: Along) -> Result<Array> {
    let [sum, count] = sum_and_count(array, &binary(&EQUAL, array, array)?, along)?;
    binary(&DIVIDE, &sum, &count)
}

fn sum_of_numbers(array: &Array, along: Along) -> Result<Array> {
    let [sum, count] = sum_and_count(array, &binary(&EQUAL, array, array)?, along)?;
    let is_void =
        Habit::CollapsesVoidSums.holds() && sum.len() > 1 && !holds(&ANY, &nonzero(&count)?)?;
    Ok(if is_void { array.scalar_like(Scalar::ZERO) } else { sum })
}
