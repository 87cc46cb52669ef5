//! Convolution and filters.

use super::call::gpu;
use super::composed::{NOT_FLOAT, unchanged};
use super::floats::{decimal, decimals, floats, reals};
use super::{Call, Function, MANY, Output, Outputs};
use crate::array::arrange::flip;
use crate::array::elementwise::binary;
use crate::error::{Error, Result};
use crate::fallback::{Fallback, Reason};
use crate::ops::operators::{ADD, DIVIDE};
use crate::run::Array;
use crate::shape::Shape;
use crate::signal::convolve::{Extent, Window, convolve, convolve_roughly, pad};
use crate::signal::feedback::feed_back;

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("conv", 2..=3, conv),
        Function::replaces("conv2", 2..=4, conv2),
        Function::replaces("convol", 0..=MANY, convol).outputs(MANY).note(NOT_FLOAT),
        Function::replaces("xcorr", 0..=MANY, xcorr).outputs(MANY).note(NOT_FLOAT),
        Function::replaces("filter", 3..=4, filter)
            .outputs(2)
            .note("polynomials; a recursive filter whose order is above 24, whose impulse response outlasts a quarter of a long signal, or whose output has NaN or Inf"),
    ]
}

/// The operands, and the part of the result that a last argument names.
fn operands(call: &mut Call) -> Result<(Vec<Array>, Extent)> {
    let named = call.text(call.args.len() - 1);
    let extent = match named {
        None | Some("full") => Extent::Full,
        Some("same") => Extent::Same,
        Some("valid") => Extent::Valid,
        Some(_) => return Err(Error::fallback(Reason::Form)),
    };
    let count = call.args.len() - usize::from(named.is_some());
    let arrays = (0..count).map(|k| floats(call, k)).collect::<Result<Vec<_>>>()?;
    let flat = arrays.iter().all(|array| array.shape().rank() == 2);
    if flat { Ok((arrays, extent)) } else { Err(Error::fallback(Reason::TypeOrSize)) }
}

fn part(a: &Array, b: &Array, extent: Extent) -> Result<Array> {
    let window = extent.window(a, b);
    if window.size.contains(&0) {
        Err(Error::fallback(Reason::Empty))
    } else {
        convolve(a, b, window)
    }
}

fn column(vector: &Array) -> Result<Array> {
    let shape = Shape::column(vector.len())?;
    if vector.shape().is_vector() {
        Ok(vector.reshape(shape))
    } else {
        Err(Error::fallback(Reason::Size))
    }
}

fn row(vector: &Array) -> Result<Array> {
    Ok(column(vector)?.reshape(Shape::row(vector.len())?))
}

fn conv(call: &mut Call) -> Result<Outputs> {
    let (arrays, extent) = operands(call)?;
    let [u, v] = &arrays[..] else { return Err(Error::fallback(Reason::Form)) };
    let result = part(&column(u)?, &column(v)?, extent)?;
    let model = if extent == Extent::Full && u.len() <= v.len() { v } else { u };
    gpu(if model.shape().rows() == 1 { row(&result)? } else { result })
}

fn conv2(call: &mut Call) -> Result<Outputs> {
    let (arrays, extent) = operands(call)?;
    match &arrays[..] {
        [a, b] => gpu(part(a, b, extent)?),
        [down, across, a] => gpu(part(&part(a, &column(down)?, extent)?, &row(across)?, extent)?),
        _ => Err(Error::fallback(Reason::Form)),
    }
}

/// The arguments as columns, if each is a real vector of several elements and one result is wanted.
fn series(call: &mut Call) -> Result<Option<Vec<Array>>> {
    let is_series = |shape: &Shape| shape.rank() == 2 && shape.is_vector() && shape.len() > 1;
    if call.outputs > 1 || !(0..call.args.len()).all(|k| call.shape(k).is_some_and(is_series)) {
        return Ok(None);
    }
    match (0..call.args.len()).map(|k| column(&reals(call, k)?)).collect() {
        Err(Error::Declined(Fallback::Host(_))) => Ok(None),
        columns => columns.map(Some),
    }
}

fn convol(call: &mut Call) -> Result<Outputs> {
    match series(call)?.as_deref() {
        Some([h, x]) => gpu(row(&convolve_roughly(h, x)?)?),
        _ => unchanged(call, true),
    }
}

fn xcorr(call: &mut Call) -> Result<Outputs> {
    let is_row = call.shape(0).is_some_and(|shape| shape.rows() == 1);
    let sums = match series(call)?.as_deref() {
        Some([x, y]) if x.len() == y.len() => convolve_roughly(x, &flip(y, 0, 1)?)?,
        _ => return unchanged(call, true),
    };
    gpu(if is_row { row(&sums)? } else { sums })
}

fn recursive_filter(call: &mut Call) -> Result<Outputs> {
    let list = |k: usize| match call.shape(k) {
        _ if k == call.args.len() => Ok(Vec::new()),
        Some(shape) if shape.rank() == 2 && shape.is_vector() => decimals(call, k),
        _ => Err(Error::fallback(Reason::Size)),
    };
    let mut lists = [list(0)?, list(1)?, list(3)?];
    let (order, divisor) = (lists[0].len().max(lists[1].len()) - 1, lists[1][0]);
    lists[..2].iter_mut().flatten().for_each(|coefficient| *coefficient /= divisor);
    lists.iter_mut().for_each(|list| list.resize(order + 1, 0.0));
    let signal = reals(call, 2)?;
    if signal.shape().rank() > 2 || call.shape(3).is_some_and(|state| state.dims() != [order, 1]) {
        return Err(Error::fallback(Reason::Size));
    }
    let both = feed_back(lists, &column(&signal)?)?;
    let parts = [(0, signal.shape().clone()), (signal.len(), Shape::column(order)?)];
    let part = |(first, shape)| both.run_from(first, shape).map(Output::Gpu);
    parts.into_iter().take(call.outputs).map(part).collect()
}

/// The full convolution, with the old state added to its start, is the output and the new state.
fn filter(call: &mut Call) -> Result<Outputs> {
    if call.shape(1).is_some_and(|denominator| denominator.len() > 1) {
        return recursive_filter(call);
    }
    let divisor = Some(decimal(call, 1)?)
        .filter(|&divisor| divisor != 0.0)
        .ok_or(Error::fallback(Reason::Value))?;
    let (mut taps, signal) = (column(&reals(call, 0)?)?, reals(call, 2)?);
    if divisor != 1.0 {
        taps = binary(&DIVIDE, &taps, &reals(call, 1)?)?;
    }
    let (len, delays) = (signal.len(), taps.len() - 1);
    let state = (call.args.len() > 3).then(|| reals(call, 3)).transpose()?;
    if signal.shape().rank() > 2
        || state.as_ref().is_some_and(|state| state.shape().dims() != [delays, 1])
    {
        return Err(Error::fallback(Reason::TypeOrSize));
    }
    let stretch = |start: usize, count: usize| {
        let window = Window { start: [start, 0], size: [count, 1] };
        let sums = convolve(&column(&signal)?, &taps, window)?;
        let Some(state) = state.as_ref().filter(|_| start < delays) else { return Ok(sums) };
        let left = count.min(delays - start);
        let left = state.run_from(start, Shape::column(left)?)?;
        binary(&ADD, &sums, &pad(&left, sums.shape())?)
    };
    let mut outputs = gpu(stretch(0, len)?.reshape(signal.shape().clone()))?;
    if call.outputs > 1 {
        outputs.push(if delays == 0 {
            Output::empty()
        } else {
            Output::Gpu(stretch(len, delays)?)
        });
    }
    Ok(outputs)
}
