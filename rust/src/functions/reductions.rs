//! Sums, products, means, extremes and truth tests.

use super::{Call, Function, MANY, Output, Outputs};
use crate::array::elementwise::binary;
use crate::array::integers::{as_term, beside_integers};
use crate::array::reduce::{Along, as_indices, nonzero, position, reduce};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::ops::functions::REAL;
use crate::ops::operators::{NOT_EQUAL, SELECT};
use crate::ops::reductions::{ALL, ANY, GREATEST, LEAST, Reduction};
use crate::order::scan::Running;
use crate::order::totals::{self, mean};
use crate::run::{Array, evaluate_all};
use crate::shape::Shape;
use smallvec::smallvec;

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("sum", 1..=3, |call| match super::sparse::is_sparse(call, 0) {
            true => super::sparse::sum(call),
            false => total(call, Running::Sum),
        }),
        Function::replaces("prod", 1..=3, |call| total(call, Running::Product)),
        Function::replaces("mean", 1..=2, average),
        Function::replaces("max", 1..=MANY, |call| extreme(call, &GREATEST)).outputs(2),
        Function::replaces("min", 1..=MANY, |call| extreme(call, &LEAST)).outputs(2),
        Function::replaces("and", 1..=2, |call| truth(call, &ALL)),
        Function::replaces("or", 1..=2, |call| truth(call, &ANY)),
    ]
}

/// The first argument. Scilab answers for an empty one, which costs no transfer.
pub(super) fn filled_operand(call: &mut Call) -> Result<Array> {
    Some(call.array(0)?).filter(|array| array.len() > 0).ok_or(Error::fallback(Reason::Empty))
}

pub(super) fn is_lone_empty(call: &Call) -> bool {
    call.args.len() == 1 && call.shape(0).is_some_and(|shape| shape.len() == 0)
}

/// The reduction of an empty matrix: `whole` for all of it, and `[]` along a dimension.
fn of_nothing(along: Along, whole: Output) -> Result<Outputs> {
    if along == Along::All { whole } else { Output::empty() }.only()
}

/// Reads the orientation and the result type of `sum` and its like. Gives the operand in the type
/// that it is accumulated in, and whether booleans are to stay booleans.
pub(super) fn accumulation(call: &mut Call) -> Result<(Array, Along, bool)> {
    let array = call.array(0)?;
    let last = call.args.len() - 1;
    let kind = call.text(last).filter(|text| ["native", "double"].contains(text));
    let along = match last - usize::from(kind.is_some()) {
        0 => Along::All,
        1 => call.along(1, array.shape())?,
        _ => return Err(Error::fallback(Reason::Form)),
    };
    let logical = kind == Some("native") && array.elem() == Elem::Bool;
    if !array.elem().is_int() {
        return Ok((array, along, logical));
    }
    // Only `sum` works on integers as such. In doubles, a running sum is the same below 2^31.
    let reach = array.elem().range().1 * along.extents(array.shape())[1] as i128;
    let array = match call.function.name {
        _ if kind == Some("double") => array.cast(Elem::F64),
        "sum" => array,
        "cumsum" if reach < i32::MAX.into() => array,
        _ => beside_integers(&array)?,
    };
    Ok((array, along, logical))
}

/// Undoes the widening of integers by `accumulation`, unless doubles were asked for.
pub(super) fn in_own_type(call: &mut Call, result: Array) -> Result<Array> {
    let operand = call.array(0)?;
    match operand.elem().is_int() && call.text(call.args.len() - 1) != Some("double") {
        true => Ok(as_term(&result, &operand)?.cast(operand.elem())),
        false => Ok(result),
    }
}

fn total(call: &mut Call, running: Running) -> Result<Outputs> {
    let logical = if running == Running::Sum { &ANY } else { &ALL };
    let result = match accumulation(call)? {
        (array, along, _) if array.len() == 0 => {
            return of_nothing(along, Output::Scalar((logical.neutral)(Elem::F64), Elem::F64));
        }
        (flags, along, true) => reduce(logical, &flags, along)?,
        (array, along, false) => totals::total(running, &array, along)?,
    };
    Output::collapsed(in_own_type(call, result)?).only()
}

fn average(call: &mut Call) -> Result<Outputs> {
    let array = call.array(0)?;
    match call.along(1, array.shape())?.within(array.shape())? {
        // Only some versions of Scilab take "*".
        _ if !array.elem().is_float() || call.text(1) == Some("*") => {
            Err(Error::fallback(Reason::Form))
        }
        along if array.len() == 0 => of_nothing(along, Output::number(f64::NAN)),
        along => Output::collapsed(mean(&array, along)?).only(),
    }
}

/// The orientation of a function that knows no "m" and no dimension past the last.
pub(super) fn orientation(call: &Call, array: &Array) -> Result<Along> {
    match call.text(1) {
        Some("m") => Err(Error::fallback(Reason::Form)),
        _ => call.along(1, array.shape())?.within(array.shape()),
    }
}

fn truth(call: &mut Call, reduction: &'static Reduction) -> Result<Outputs> {
    let array = call.array(0)?;
    let along = orientation(call, &array)?;
    if along != Along::All && array.resolved_elem()?.is_complex() {
        return Err(Error::fallback(Reason::Complex));
    } else if array.len() == 0 {
        return of_nothing(along, Output::Scalar((reduction.neutral)(Elem::Bool), Elem::Bool));
    }
    Output::collapsed(reduce(reduction, &nonzero(&array)?, along)?).only()
}

fn extreme(call: &mut Call, reduction: &'static Reduction) -> Result<Outputs> {
    if call.args.len() > 1 && call.text(1).is_none() {
        return extreme_of_several(call, reduction);
    }
    let array = call.array(0)?;
    // The reduction's own kernel can check a guess that the operand is real.
    if array.may_turn_complex() && !array.elem().is_complex() && call.args.len() + call.outputs == 2
    {
        let value = reduce(reduction, &Array::map(&REAL, &[&array])?, Along::All)?.scalar()?;
        return if array.elem().is_complex() {
            Err(Error::fallback(Reason::Complex))
        } else {
            Output::Scalar(value, Elem::F64).only()
        };
    }
    let elem = array.resolved_elem()?;
    if elem == Elem::Bool || elem.is_complex() || call.args.len() > 2 {
        return Err(Error::fallback(Reason::Form));
    }
    let along = call.along(1, array.shape())?;
    if array.len() == 0 {
        return Ok((0..call.outputs).map(|_| Output::empty()).collect());
    }
    let array = array.integer_backing().unwrap_or(array);
    let value = reduce(reduction, &array, along)?.cast(elem);
    if call.outputs == 1 {
        return Output::collapsed(value).only();
    }
    let place = position(reduction, &array, along)?;
    if value.len() == 1 {
        evaluate_all(&[value.clone(), place.uncast()])?;
    }
    let dims = array.shape().dims();
    if along != Along::All || [dims[0], dims[dims.len() - 1]].contains(&array.len()) {
        return Ok(smallvec![Output::collapsed(value), Output::collapsed(place)]);
    }
    // In a matrix, the position is a row of coordinates.
    let mut rest = place.uncast().scalar()?.parts().0 as usize - 1;
    let coordinate = |&dim: &usize| {
        let here = rest % dim;
        rest /= dim;
        (here + 1) as f64
    };
    let coordinates: Vec<_> = dims.iter().map(coordinate).collect();
    Ok(smallvec![Output::Fetch(value), Output::Numbers(Shape::row(dims.len())?, coordinates)])
}

/// `max(A, B, ...)`, element by element, and which argument gave each.
fn extreme_of_several(call: &mut Call, reduction: &'static Reduction) -> Result<Outputs> {
    let mut best = filled_operand(call)?;
    let number = |like: &Array, k: usize| {
        Array::constant(like.device(), Shape::scalar(), Scalar::Whole(k as i128 + 1), Elem::U32)
    };
    let mut winner = number(&best, 0);
    for k in 1..call.args.len() {
        let rival = call.array(k)?;
        let misfit = rival.shape() != best.shape() && rival.len() > 1 && best.len() > 1;
        let [a, b] = [&best, &rival].map(Array::elem);
        let mixed_signs = a.is_int() && b.is_int() && a.is_unsigned() != b.is_unsigned();
        // Scilab credits a leading scalar with the wins of the first matrix.
        let miscounted = call.outputs > 1 && best.len() < rival.len();
        if rival.len() == 0 || misfit || mixed_signs || miscounted {
            return Err(Error::fallback(Reason::TypeOrSize));
        }
        // Of two zeros Scilab keeps the first, but a matrix's before a scalar.
        let [first, second] =
            if best.len() < rival.len() { [&rival, &best] } else { [&best, &rival] };
        let next = binary(reduction.combine, first, second)?;
        if call.outputs > 1 {
            // Any rival displaces a NaN, even another.
            let displaced = binary(&NOT_EQUAL, &best, &next)?;
            winner = Array::map(&SELECT, &[&displaced, &number(&best, k), &winner])?;
        }
        best = next;
    }
    let results = [best, as_indices(&winner, call.args.len())];
    Ok(results.into_iter().take(call.outputs).map(Output::Gpu).collect())
}
