//! Sorting elements into bins.

use super::call::real;
use super::order::with_previous;
use super::reductions::filled_operand;
use super::{Call, Function, Output, Outputs, Value};
use crate::array::elementwise::{binary, with_number};
use crate::array::reduce::{Along, count_true, holds, reduce, widened};
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::ops::functions::ISNAN;
use crate::ops::operators::{DIVIDE, EQUAL, GREATER, SUBTRACT};
use crate::ops::reductions::{ALL, GREATEST, LEAST, SUM};
use crate::ops::{Op, Yields};
use crate::order::bins::Binning;
use crate::run::{Array, evaluate_all};
use crate::shape::Shape;

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("dsearch", 2..=3, dsearch).outputs(3).note("integer matrices"),
        Function::replaces("histc", 1..=3, histc).outputs(4).note(
            "integer and complex matrices, bins given by a width, a rule or infinite edges, and the \
             options \"discrete\" and \"normWith\"",
        ),
    ]
}

fn real_floats(array: Array) -> Result<Array> {
    if array.elem().is_float() { real(array) } else { Err(Error::fallback(Reason::Type)) }
}

fn rises(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(|a, b| a < b)
}

/// The second argument, if it is a vector of at least `least` numbers that rise strictly. Regular
/// marks are not rounded to single, which would move elements between bins.
fn marks(call: &mut Call, least: usize) -> Result<Array> {
    let single = !call.device()?.info.fp64;
    let marks = widened(&real_floats(call.array_in(1, single)?)?);
    let fits = marks.len() >= least && marks.shape().rank() == 2 && marks.shape().is_vector();
    let valid = match call.args[1] {
        _ if !fits || marks.len() == 1 => fits,
        Value::Gpu { .. } => holds(&ALL, &with_previous(&GREATER, &marks, Along::All)?)?,
        _ => rises(&call.numbers(1)?),
    };
    if valid { Ok(marks) } else { Err(Error::fallback(Reason::Value)) }
}

fn dsearch(call: &mut Call) -> Result<Outputs> {
    let discrete = match (call.args.len(), call.text(2)) {
        (2, _) | (_, Some("c")) => false,
        (_, Some("d")) => true,
        _ => return Err(Error::fallback(Reason::Form)),
    };
    let marks = marks(call, if discrete { 1 } else { 2 })?;
    let array = real_floats(call.array_in(0, marks.elem().is_single())?)?;
    if array.len() == 0 {
        return Err(Error::fallback(Reason::Empty));
    }
    let found =
        Binning { marks: &marks, discrete, wants_bins: true, wants_counts: call.outputs > 1 }
            .apply(&array)?;
    let [bins, counts, outside] =
        [found.bins, found.counts, found.outside].map(|each| each.cast(Elem::F64));
    Ok([Output::Gpu(bins), Output::Gpu(counts), Output::Fetch(outside)]
        .into_iter()
        .take(call.outputs)
        .collect())
}

fn histc(call: &mut Call) -> Result<Outputs> {
    let (normalised, density) =
        match (call.args.len(), call.text(2).map(str::to_lowercase).as_deref()) {
            (..3, _) | (_, Some("counts")) => (false, false),
            (_, Some("countsnorm")) => (true, false),
            (_, Some("density")) => (false, true),
            (_, Some("densitynorm")) => (true, true),
            _ => return Err(Error::fallback(Reason::Form)),
        };
    let array = real_floats(filled_operand(call)?)?;
    let edges = edges(call, &array)?;
    let (first, last) = (edges[0], edges[edges.len() - 1]);
    let marks = match call.shape(1).map(Shape::len) {
        Some(2..) => marks(call, 2)?,
        _ => {
            let device = array.device();
            Array::from_buffer(device, Shape::row(edges.len())?, Elem::F64, device.upload(&edges)?)
        }
    };
    array.device().check_supports(marks.elem())?;
    let found = Binning {
        marks: &marks,
        discrete: false,
        wants_bins: call.outputs > 3,
        wants_counts: true,
    }
    .apply(&array)?;
    let mut heights = found.counts.cast(Elem::F64);
    let total = reduce(&SUM, &heights, Along::All)?;
    if normalised {
        heights = binary(&DIVIDE, &heights, &total)?;
    }
    if density {
        heights = binary(&DIVIDE, &heights, &with_previous(&SUBTRACT, &marks, Along::All)?)?;
    }
    let mut results = Outputs::from_iter([Output::Gpu(heights)]);
    if call.outputs > 1 {
        let divisor = if normalised { total.scalar()?.parts().0 } else { 1.0 };
        let jokers = jokers(&widened(&array), first, last)?
            .iter()
            .map(|&count| count as f64 / divisor)
            .collect();
        results.push(Output::Numbers(Shape::row(5)?, jokers));
    }
    results.extend([
        Output::Numbers(marks.shape().clone(), edges),
        Output::Gpu(found.bins.cast(Elem::F64)),
    ]);
    results.truncate(call.outputs);
    Ok(results)
}

/// The edges that are given, or those of so many equal bins over the finite elements.
fn edges(call: &Call, array: &Array) -> Result<Vec<f64>> {
    static FINITE_OR_NAN: Op = Op { real: "isfinite($0) ? $0 : NAN", ..Op::UNARY };
    let given = if call.args.len() > 1 { call.numbers(1)? } else { Vec::new() };
    // Scilab takes fewer elements than edges for its old order of arguments.
    if given.len() > array.len() || !given.iter().all(|edge| edge.is_finite()) {
        return Err(Error::fallback(Reason::Value));
    } else if given.len() > 1 {
        return Ok(given);
    }
    let finite = Array::map(&FINITE_OR_NAN, &[array])?;
    let count = match given[..] {
        [count] if count >= 1.0 && count.fract() == 0.0 && count < f64::from(i32::MAX) => count,
        [] => ((array.len() - count_true(&Array::map(&ISNAN, &[&finite])?)?) as f64).sqrt().round(),
        _ => return Err(Error::fallback(Reason::Value)),
    };
    let ends = [reduce(&LEAST, &finite, Along::All)?, reduce(&GREATEST, &finite, Along::All)?];
    evaluate_all(&ends)?;
    let (least, greatest) = (ends[0].scalar()?.parts().0, ends[1].scalar()?.parts().0);
    let mut edges = Vec::new();
    edges.try_reserve_exact(count as usize + 1).map_err(|_| Error::OutOfHostMemory)?;
    edges.extend((0..count as usize).map(|k| least + k as f64 * ((greatest - least) / count)));
    edges.push(greatest);
    if edges.len() > 1 && rises(&edges) { Ok(edges) } else { Err(Error::fallback(Reason::Value)) }
}

/// How many elements are finite and below the first edge, finite and above the last, zero, NaN, infinite.
fn jokers(array: &Array, first: f64, last: f64) -> Result<[usize; 5]> {
    static BELOW: Op =
        Op { yields: Yields::Boolean, real: "$0 < $1 && isfinite($0)", ..Op::BINARY };
    static ABOVE: Op = Op { real: "$0 > $1 && isfinite($0)", ..BELOW };
    static AS_LARGE: Op = Op { real: "fabs($0) == $1", ..BELOW };
    let count = |op, number| count_true(&with_number(op, array, number)?);
    Ok([
        count(&BELOW, first)?,
        count(&ABOVE, last)?,
        count(&EQUAL, 0.0)?,
        count_true(&Array::map(&ISNAN, &[array])?)?,
        count(&AS_LARGE, f64::INFINITY)?,
    ])
}
