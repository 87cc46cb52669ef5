//! Cubic splines through values on a strictly rising grid.
//!
//! All operands of a call are real, finite and of one precision.

use crate::codegen::fixed::{Fixed, defines};
use crate::error::Result;
use crate::run::Array;
use crate::runtime::{Arg, Range};
use crate::shape::Shape;

const SLOPES: Fixed = Fixed("slopes", &[include_str!("slopes.cl")]);
const PATCHES: Fixed = Fixed("patches", &[include_str!("patches.cl")]);
/// The slopes that one work-item solves for.
const CHUNK: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Spline {
    NotAKnot,
    Natural,
    Clamped,
    Periodic,
    /// From here on, a slope depends on the neighbouring knots alone.
    Fast,
    FastPeriodic,
    Monotone,
}

/// The slopes along the dimension of `values` whose elements are `stride` apart. A clamped spline
/// has those at its two `ends` given.
pub fn slopes(
    grid: &Array,
    values: &Array,
    stride: usize,
    kind: Spline,
    ends: Option<&Array>,
) -> Result<Array> {
    let (device, elem, knots) = (values.device(), values.elem(), grid.len());
    // Too few knots for two conditions leave a line or a parabola.
    let kind = if kind == Spline::NotAKnot && knots < 4 { Spline::Fast } else { kind };
    let chunk = if kind < Spline::Fast { CHUNK } else { 1 };
    let kernel = SLOPES.kernel(device, elem, &defines![CHUNK = chunk])?;
    let inputs = [grid.buffer()?, values.buffer()?, ends.unwrap_or(grid).buffer()?];
    let result = device.alloc(values.bytes())?;
    let chunks = knots.div_ceil(chunk);
    let items = values.len() / knots * chunks;
    let sizes = [stride, knots, chunks, items, kind as usize].map(|size| size as u32);
    let [x, y, ends] = inputs.each_ref().map(|buffer| Arg::Buffer(buffer));
    let args = [x, y, ends, Arg::Buffer(&result), Arg::value(&sizes)];
    device.launch(&kernel, Range::covering(items, device.group_size()), &args)?;
    Ok(Array::from_buffer(device, values.shape().clone(), elem, result))
}

/// The 16 coefficients of each patch of the surface through `z`.
pub fn patches(x: &Array, y: &Array, z: &Array, kind: Spline) -> Result<Array> {
    let (device, elem) = (z.device(), z.elem());
    let shape = Shape::column(16 * (x.len() - 1) * (y.len() - 1))?;
    let (zx, zy) = (slopes(x, z, 1, kind, None)?, slopes(y, z, x.len(), kind, None)?);
    let zxy = slopes(x, &zy, 1, kind, None)?;
    let inputs =
        [x, y, z, &zx, &zy, &zxy].map(Array::buffer).into_iter().collect::<Result<Vec<_>>>()?;
    let kernel = PATCHES.kernel(device, elem, &[])?;
    let (result, items) = (device.alloc(shape.len() * elem.bytes())?, shape.len() / 4);
    let sizes = [x.len() as u32, items as u32];
    let buffers = inputs.iter().map(|input| &**input).chain([&result]).map(Arg::Buffer);
    let args: Vec<_> = buffers.chain(sizes.iter().map(Arg::value)).collect();
    device.launch(&kernel, Range::covering(items, device.group_size()), &args)?;
    Ok(Array::from_buffer(device, shape, elem, result))
}
