//! Runs of equal keys. Sorting comes before summing, because atomic sums would not repeat exactly.

use super::radix;
use super::sort::{Direction, Sorted, sort};
use crate::array::reduce::Along;
use crate::codegen::fixed::{Fixed, defines, fitting_group};
use crate::elem::Elem;
use crate::error::Result;
use crate::run::Array;
use crate::runtime::{Arg, Buffer, Device, Range};
use crate::shape::Shape;

pub const FIRST_FROM: &str = include_str!("first_from.cl");
const SOURCE: &[&str] = &[FIRST_FROM, include_str!("runs.cl")];

/// Takes a column of unsigned keys below `bound`, and lets go of it. Gives them in rising order, equal
/// ones as they came, and their one-based origins.
pub fn sort_keys(keys: Array, bound: usize) -> Result<[Array; 2]> {
    let Sorted { values, places } = match radix::suits(keys.device()) {
        true => radix::sort_keys(&keys, bound)?,
        false => sort(&keys, Along::All, Direction::Rising, true)?,
    };
    Ok([values, places.expect("asked for")])
}

/// Takes keys as `sort_keys` does, and as many floats. Gives the keys in rising order, and
/// beside the last of each run the sum of its values; beside the others, zero.
pub fn sums_by_key(keys: Array, bound: usize, values: Array) -> Result<[Array; 2]> {
    let [keys, origins] = sort_keys(keys, bound)?;
    let (device, len, input) = (keys.device(), keys.len(), values.buffer()?);
    let (sorted, origins) = (keys.buffer()?, origins.buffer()?);
    let elem = values.elem();
    let group = fitting_group(device, device.group_size(), elem.bytes() + keys.elem().bytes());
    let defines = defines![KEY = keys.elem(), GROUP = group];
    let tiles = len.div_ceil(group);
    let sums = device.alloc(values.bytes())?;
    let (tails, ends) =
        (device.alloc(tiles * elem.bytes())?, device.alloc(tiles * size_of::<u32>())?);
    let launch = |name, args: &[Arg]| {
        let kernel = Fixed(name, SOURCE).kernel(device, elem, &defines)?;
        device.launch(&kernel, Range::groups(tiles, group), args)
    };
    let [a, b, c, d, e, f] = [&*sorted, &origins, &input, &sums, &tails, &ends].map(Arg::Buffer);
    launch("sum_runs", &[a, b, c, d, e, f, Arg::value(&(len as u32))])?;
    if tiles > 1 {
        launch("join_runs", &[&*sorted, &sums, &tails, &ends].map(Arg::Buffer))?;
    }
    let sums = Array::from_buffer(device, keys.shape().clone(), elem, sums);
    Ok([keys, sums])
}

/// Of runs that begin at these rising `U32` places, the one-based run that each of `0..len` lies in.
pub fn runs_of_each(starts: &Array, len: usize) -> Result<Array> {
    let counts = counts_below(starts.device(), &*starts.buffer()?, starts.len(), len + 1)?;
    Array::from_buffer(starts.device(), Shape::column(len + 1)?, Elem::U32, counts)
        .run_from(1, Shape::column(len)?)
}

/// For each of `0..count`, how many of these `len` rising `U32` numbers are below it.
pub fn counts_below(device: &Device, sorted: &Buffer, len: usize, count: usize) -> Result<Buffer> {
    let counts = device.alloc(count * size_of::<u32>())?;
    let defines = defines![KEY = Elem::U32, GROUP = 1];
    device.launch(
        &*Fixed("count_below", SOURCE).kernel(device, Elem::U32, &defines)?,
        Range::covering(count, device.group_size()),
        &[Arg::Buffer(sorted), Arg::Buffer(&counts), Arg::value(&[len as u32, count as u32])],
    )?;
    Ok(counts)
}
