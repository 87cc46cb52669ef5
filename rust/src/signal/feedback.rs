//! Recursive filters. Chunks of the signal overlap, since joining them by powers of the state's matrix
//! would lose most digits for a narrow filter of high order.

use crate::array::elementwise::unary;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::{Result, require};
use crate::fallback::Reason;
use crate::ops::functions::ABS;
use crate::ops::reductions::{PEAK, TROUGH};
use crate::run::Array;
use crate::runtime::{Arg, Range};
use crate::shape::Shape;

const FEED_BACK: Fixed = Fixed("feed_back", &[include_str!("feedback.cl")]);
/// The state and the coefficients must fit in registers.
const MAX_ORDER: usize = 24;
/// What is left of an impulse when it counts as forgotten. A spike of 1e16 then leaves a rounding error.
const FORGOTTEN: f64 = 1e-32;
/// Ten to this power is below every double.
const LEAST_EXPONENT: f64 = -324.0;
/// So many samples take a work-item no longer than a call to the host.
const SHORT_LEN: usize = 4096;
/// The host takes so many samples while a work-item takes one.
const HOST_LEAD: usize = 4;
const ITEMS_PER_UNIT: usize = 128;
/// A pair of singles has 48 bits. A filter that amplifies their rounding more than this would spoil a single.
const MAX_PAIR_GAIN: f64 = 1e9;
/// A pair of singles keeps all its bits for a coefficient of such a size.
const PAIR_RANGE: std::ops::Range<f64> = 1e-30..1e30;

/// The samples after which an impulse is forgotten, or `most`. Also returns a bound on how much the filter
/// amplifies its rounding errors over those samples.
fn memory(denominator: &[f64], most: usize) -> (usize, f64) {
    let mut response = 1.0;
    let mut recent = vec![0.0; denominator.len() - 1];
    recent[0] = 1.0;
    let forgets = |_: &usize| {
        let next = -recent.iter().zip(&denominator[1..]).map(|(y, a)| y * a).sum::<f64>();
        recent.rotate_right(1);
        recent[0] = next;
        response += next.abs();
        recent.iter().all(|y| y.abs() < FORGOTTEN)
    };
    let memory = (denominator.len()..most).find(forgets).unwrap_or(most);
    (memory, response * denominator.iter().map(|a| a.abs()).sum::<f64>())
}

/// Gives a column of the output followed by the last state. The three lists are equally long: the
/// denominator starts with 1, and the state ends with a spare 0. The call falls back if the chunks would
/// not be independent, as when a NaN is never forgotten.
pub fn feed_back(lists: [Vec<f64>; 3], signal: &Array) -> Result<Array> {
    let (len, order) = (signal.len(), lists[1].len() - 1);
    let most = SHORT_LEN.max(len / HOST_LEAD);
    require(order <= MAX_ORDER, Reason::Limit)?;
    let (memory, gain) = memory(&lists[1], most.min(len));
    require(memory < most, Reason::Limit)?;
    let fits_pair = |x: &f64| *x == 0.0 || PAIR_RANGE.contains(&x.abs());
    let pairs_do = gain <= MAX_PAIR_GAIN && lists[..2].iter().flatten().all(fits_pair);
    require(signal.device().info.fp64 || pairs_do, Reason::NoDoubles)?;
    let output = in_chunks(&lists, signal, memory)?;
    let sizes = unary(&ABS, &output)?;
    // The first samples forget nothing.
    let first = memory.min(len - 1);
    let least = sizes.run_from(first, Shape::column(len - first)?)?.fold_all(&TROUGH);
    let peak = sizes.fold_all(&PEAK);
    let (peak, least) =
        (peak.scalar_beside(std::slice::from_ref(&least))?.parts().0, least.scalar()?.parts().0);
    require(peak.is_finite(), Reason::NotFinite)?;
    if memory >= len || least * f64::EPSILON >= peak * FORGOTTEN {
        return Ok(output);
    }
    // What was forgotten may be all that is left in a silence, so it is followed until it underflows.
    let spans = (LEAST_EXPONENT - peak.log10()) / FORGOTTEN.log10();
    let memory = (memory * spans.ceil().max(1.0) as usize).min(len);
    require(memory <= most, Reason::Limit)?;
    in_chunks(&lists, signal, memory)
}

fn in_chunks(lists: &[Vec<f64>; 3], signal: &Array, memory: usize) -> Result<Array> {
    let (device, len, order) = (signal.device(), signal.len(), lists[1].len() - 1);
    let (group, items) = if device.info.is_cpu { (1, 1) } else { (32, ITEMS_PER_UNIT) };
    // Odd, so that neighbouring work-items use different parts of the cache.
    let chunk_len = len.div_ceil(items * device.info.compute_units).max(memory / 16) | 1;
    let (input, numbers, is_pair) = (signal.buffer()?, lists.concat(), !device.info.fp64);
    let pair = |&x: &f64| [x as f32, (x - f64::from(x as f32)) as f32];
    let (table, wide) = match is_pair {
        true => (device.upload(&numbers.iter().map(pair).collect::<Vec<_>>())?, "float2"),
        false => (device.upload(&numbers)?, "double"),
    };
    let (elem, shape) = (signal.elem(), Shape::column(len + order)?);
    let output = device.alloc(shape.len() * elem.bytes())?;
    let sizes = [len, chunk_len, memory].map(|size| size as u32);
    device.launch(
        &*FEED_BACK.kernel(
            device,
            elem,
            &defines![ORDER = order, WIDE = wide, IS_PAIR = is_pair],
        )?,
        Range::covering(len.div_ceil(chunk_len), device.group_size().min(group)),
        &[Arg::Buffer(&table), Arg::Buffer(&input), Arg::Buffer(&output), Arg::value(&sizes)],
    )?;
    Ok(Array::from_buffer(device, shape, elem, output))
}
