//! Sorting a byte at a time, which on a GPU beats merging once the lines are long.

use super::scan::{Running, scan};
use super::sort::{Buffers, Direction, Lines, Sorted};
use crate::array::reduce::Along;
use crate::codegen::fixed::{Fixed, defines, fitting_group};
use crate::elem::Elem;
use crate::error::Result;
use crate::run::{Array, Layout};
use crate::runtime::{Arg, Buffer, Device, Range};
use crate::shape::Shape;

const SOURCE: &[&str] = &[include_str!("radix.cl")];
const DIGITS: usize = 256;
/// The elements that a work-item takes: the most that it can count. Odd, to use every bank.
const RUN: usize = 15;
/// A pass takes as long as so many levels of merging.
const LEVELS_PER_PASS: usize = 2;
/// With fewer elements than this for each compute unit and pass, the launches take longer than that.
const LEAST_PER_UNIT: usize = 1 << 13;

pub(super) fn suits(device: &Device) -> bool {
    !device.info.is_cpu && device.group_size() >= 16
}

/// Whether it beats so many levels of merging. On 2^24 doubles the two were level.
pub(super) fn pays(lines: &Lines, levels: usize) -> bool {
    let (device, passes) = (lines.device, lines.elem.bytes());
    let least = LEAST_PER_UNIT * passes * device.info.compute_units;
    suits(device)
        && passes <= 4
        && levels > LEVELS_PER_PASS * passes
        && lines.len * lines.count >= least
}

pub(super) fn sort(lines: &Lines, input: &Buffer) -> Result<Buffers> {
    sort_by_low_bytes(lines, input, lines.elem.bytes())
}

fn sort_by_low_bytes(lines: &Lines, input: &Buffer, bytes: usize) -> Result<Buffers> {
    let first = pass(lines, 0, [input; 2])?.0;
    (1..bytes).try_fold(first, |sorted, byte| Ok(pass(lines, byte, sorted.each_ref())?.0))
}

fn rising_line(keys: &Array) -> Lines<'_> {
    let (device, elem, len) = (keys.device(), keys.elem(), keys.len());
    Lines { device, elem, len, count: 1, direction: Direction::Rising, indexed: true }
}

/// Sorts unsigned keys below `bound`, by only the bytes that they need.
pub(super) fn sort_keys(keys: &Array, bound: usize) -> Result<Sorted> {
    let bytes = (bound - 1).max(1).ilog(DIGITS) as usize + 1;
    let [values, places] = sort_by_low_bytes(&rising_line(keys), &*keys.buffer()?, bytes)?;
    let wrap = |elem, buffer| Array::from_buffer(keys.device(), keys.shape().clone(), elem, buffer);
    Ok(Sorted { values: wrap(keys.elem(), values), places: Some(wrap(Elem::U32, places)) })
}

/// The one-based positions of these bytes in rising order, and how many are at most each value.
pub(super) fn sort_bytes(bytes: &Array) -> Result<(Array, Array)> {
    let (device, input, len) = (bytes.device(), bytes.buffer()?, bytes.len());
    let ([_, places], ends) = pass(&rising_line(bytes), 0, [&input; 2])?;
    let tiles = (ends.len() / DIGITS) as i64;
    let ends = ends.view(Shape::column(DIGITS)?, Layout::strided(tiles - 1, [(DIGITS, tiles)]))?;
    Ok((Array::from_buffer(device, Shape::column(len)?, Elem::U32, places), ends))
}

/// Also gives the running sums of the digits' counts.
fn pass(lines: &Lines, byte: usize, [values, places]: [&Buffer; 2]) -> Result<(Buffers, Array)> {
    let Lines { device, elem, len, count, .. } = *lines;
    // Beside an element and a word for each of its run, a work-item has its share of the tables.
    let group = fitting_group(device, device.group_size(), RUN * (elem.bytes() + 4) + 10);
    let key = if elem.bytes() > 4 { Elem::U64 } else { Elem::U32 };
    let defines = [&lines.defines()[..], &defines![KEY = key, GROUP = group, RUN = RUN]].concat();
    let kernel = |name| Fixed(name, SOURCE).kernel(device, elem, &defines);
    let (counting, moving) = (kernel("count_digits")?, kernel("move_by_digit")?);
    let tiles_per_line = len.div_ceil(group * RUN);
    let range = Range::groups(count * tiles_per_line, group);
    let shape = Shape::column(count * tiles_per_line * DIGITS)?;

    let sizes = [len, tiles_per_line, 8 * byte].map(|size| size as u32);
    let counts = device.alloc(shape.len() * Elem::U32.bytes())?;
    let args = [Arg::Buffer(values), Arg::Buffer(&counts), Arg::value(&sizes)];
    device.launch(&counting, range, &args)?;
    let ends =
        scan(Running::Sum, &Array::from_buffer(device, shape, Elem::U32, counts), Along::All)?;
    let (table, moved) = (ends.buffer()?, lines.allocate()?);
    let [a, b, c, d, e] = [values, places, &table, &moved[0], &moved[1]].map(Arg::Buffer);
    device.launch(&moving, range, &[a, b, c, d, e, Arg::value(&sizes)])?;
    Ok((moved, ends))
}
