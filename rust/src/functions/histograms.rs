//! Sorting elements into bins.

use super::call::real;
use super::order::with_previous;
use super::reductions::filled_operand;
use super::{Call, Function, Output, Outputs, Value};
use crate::array::elementwise::{binary, with_number};
use crate::array::host;
use crate::array::reduce::{Along, count_true, holds, reduce, widened};
use crate::elem::Elem;
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::functions::ISNAN;
use crate::ops::operators::{DIVIDE, EQUAL, GREATER, SUBTRACT};
use crate::ops::reductions::{ALL, GREATEST, LEAST, SUM};
use crate::ops::{Op, Yields};
use crate::order::bins::Binning;
use crate::run::{Array, evaluate_all};
use crate::runtime::Device;
use crate::shape::Shape;
use std::rc::Rc;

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

/// The second argument, if it is a vector of enough numbers that rise strictly. Regular
/// marks are not rounded to the nearest single, which would move elements between bins.
fn marks(call: &mut Call, discrete: bool) -> Result<Array> {
    let (single, least) = (!call.device()?.info.fp64, if discrete { 1 } else { 2 });
    let marks = widened(&real_floats(call.array_in(1, single)?)?);
    let fits = marks.len() >= least && marks.shape().rank() == 2 && marks.shape().is_vector();
    let valid = match call.args[1] {
        _ if !fits || marks.len() == 1 => fits,
        Value::Gpu { .. } => holds(&ALL, &with_previous(&GREATER, &marks, Along::All)?)?,
        _ => rises(&call.numbers(1)?),
    };
    require(valid, Reason::Value)?;
    if !single || matches!(call.args[1], Value::Gpu { .. }) {
        return Ok(marks);
    }
    let numbers = call.numbers(1)?;
    require(!discrete || numbers.iter().all(|&x| f64::from(x as f32) == x), Reason::NoDoubles)?;
    uploaded(marks.device(), marks.shape().clone(), &numbers)
}

/// Sends the edges of bins, as singles if the device has no doubles.
fn uploaded(device: &Rc<Device>, shape: Shape, edges: &[f64]) -> Result<Array> {
    if device.info.fp64 {
        return Ok(Array::from_buffer(device, shape, Elem::F64, device.upload(edges)?));
    }
    let singles: Vec<_> = (0..edges.len()).map(|k| single_edge(edges, k)).collect();
    // They are out of order if the first bin holds no single at all.
    require(singles.is_sorted(), Reason::NoDoubles)?;
    Ok(Array::from_buffer(device, shape, Elem::F32, device.upload(&singles)?))
}

/// Returns the single that parts all singles as edge `k` does. Each edge belongs to the bin below it, and so is
/// rounded down, but the first belongs to the bin above it.
fn single_edge(edges: &[f64], k: usize) -> f32 {
    let nearest = edges[k] as f32;
    match k {
        0 if f64::from(nearest) < edges[k] => nearest.next_up(),
        1.. if f64::from(nearest) > edges[k] => nearest.next_down(),
        _ => nearest,
    }
}

fn dsearch(call: &mut Call) -> Result<Outputs> {
    let discrete = match (call.args.len(), call.text(2)) {
        (2, _) | (_, Some("c")) => false,
        (_, Some("d")) => true,
        _ => return Err(Error::fallback(Reason::Form)),
    };
    let marks = marks(call, discrete)?;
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
    let has_doubles = array.device().info.fp64;
    let [first, last] = [0, edges.len() - 1]
        .map(|k| if has_doubles { edges[k] } else { single_edge(&edges, k).into() });
    let marks = match call.shape(1).map(Shape::len) {
        Some(2..) => marks(call, false)?,
        _ => uploaded(array.device(), Shape::row(edges.len())?, &edges)?,
    };
    let found = Binning {
        marks: &marks,
        discrete: false,
        wants_bins: call.outputs > 3,
        wants_counts: true,
    }
    .apply(&array)?;
    let total = reduce(&SUM, &found.counts, Along::All)?.cast(Elem::F64);
    let divisor = || Ok::<_, Error>(if normalised { total.scalar()?.parts().0 } else { 1.0 });
    let mut heights = found.counts.cast(Elem::F64);
    let heights = if has_doubles || !(normalised || density) {
        if normalised {
            heights = binary(&DIVIDE, &heights, &total)?;
        }
        if density {
            heights = binary(&DIVIDE, &heights, &with_previous(&SUBTRACT, &marks, Along::All)?)?;
        }
        Output::Gpu(heights)
    } else {
        // The bins are few, so the host divides their counts, and the result stays exact.
        let divisor = divisor()?;
        let widths = edges.windows(2).map(|pair| if density { pair[1] - pair[0] } else { 1.0 });
        let counts = host::numbers(&heights)?.into_iter().zip(widths);
        let numbers = counts.map(|(count, width)| count / divisor / width).collect();
        Output::Numbers(heights.shape().clone(), numbers)
    };
    let mut results = Outputs::from_iter([heights]);
    if call.outputs > 1 {
        let divisor = divisor()?;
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
