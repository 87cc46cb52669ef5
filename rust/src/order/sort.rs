//! Stable sorting along a dimension. NaN is the greatest value, and the two zeros tie.

use super::fitting_group;
use crate::array::reduce::Along;
use crate::codegen::fixed::{Fixed, defines};
use crate::elem::Elem;
use crate::error::Result;
use crate::graph::{Array, Axis, IndexFacts, Layout, Pick};
use crate::runtime::{Arg, Range};
use crate::shape::Shape;

const SOURCE: &[&str] = &[include_str!("sort.cl")];
/// Smaller groups wait less at barriers, which outweighs the extra merge that their tiles need.
const MAX_GROUP: usize = 128;
/// The work-items that together seek each end of a tile in the runs that it is merged from.
const PROBES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Rising,
    Falling,
}

pub struct Sorted {
    pub values: Array,
    /// The one-based place along the dimension that each value came from, as `U32`.
    pub places: Option<Array>,
}

/// Sorts a real array that is not empty.
pub fn sort(array: &Array, along: Along, direction: Direction, indexed: bool) -> Result<Sorted> {
    let [inner, len, outer] = along.extents(array.shape());
    let lines = exchange(array, [inner, len, outer], array.shape())?;
    let Sorted { values, places } = sort_lines(&lines, len, direction, indexed)?;
    let restore = |lines: &Array| exchange(lines, [len, inner, outer], array.shape());
    let places = places.as_ref().map(restore).transpose()?;
    if let Some(places) = &places {
        places.index_facts.set(Some(IndexFacts {
            bound: len,
            tight: true,
            distinct: len == array.len(),
        }));
    }
    Ok(Sorted { values: restore(&values)?, places })
}

/// Exchanges the first two of these extents.
fn exchange(array: &Array, [rows, columns, pages]: [usize; 3], shape: &Shape) -> Result<Array> {
    let axes = [(columns, rows as i64), (rows, 1), (pages, (rows * columns) as i64)];
    array.view(shape.clone(), Layout::strided(0, axes))
}

/// The elements at these one-based `U32` linear positions.
pub fn take(array: &Array, positions: &Array) -> Result<Array> {
    let pick = Pick::Listed { list: positions.clone(), bound: array.len() };
    array.view(
        positions.shape().clone(),
        Layout::new(0, [Axis { len: positions.len(), stride: 1, pick }]),
    )
}

fn sort_lines(array: &Array, len: usize, direction: Direction, indexed: bool) -> Result<Sorted> {
    let (device, input) = (array.device(), array.buffer()?);
    let (elem, lines) = (array.elem(), array.len() / len);
    // A long run for each work-item spreads the cost of its search. Odd, to use every bank.
    let run = if device.info.is_cpu { 9 } else { 17 };
    let group = fitting_group(device, MAX_GROUP, run * (elem.bytes() + 2 * usize::from(indexed)));
    let tile = group * run;
    let defines = defines![
        FALLING = direction == Direction::Falling,
        INDEXED = indexed,
        GROUP = group,
        RUN = run,
        PROBES = (group / 2).min(PROBES),
    ];
    let kernel = |name| Fixed(name, SOURCE).kernel(device, elem, &defines);

    let allocate = || -> Result<_> {
        Ok([device.alloc(array.bytes())?, device.alloc(4 * if indexed { array.len() } else { 1 })?])
    };
    let mut sorted = allocate()?;
    let tiles_per_line = len.div_ceil(tile);
    let sizes = |width: usize| [len, lines, tiles_per_line, width].map(|size| size as u32);
    let width = len.div_ceil(run).next_power_of_two().min(group);
    let range = Range::groups(lines.div_ceil(group / width) * tiles_per_line, group);
    device.launch(
        &*kernel("sort_tiles")?,
        range,
        &[
            Arg::Buffer(&input),
            Arg::Buffer(&sorted[0]),
            Arg::Buffer(&sorted[1]),
            Arg::value(&sizes(width)),
        ],
    )?;
    if tiles_per_line > 1 {
        let (kernel, mut spare) = (kernel("merge_runs")?, allocate()?);
        for level in 0..tiles_per_line.next_power_of_two().ilog2() {
            let sizes = sizes(tile << level);
            let [a, b, c, d] = [&sorted[0], &sorted[1], &spare[0], &spare[1]].map(Arg::Buffer);
            device.launch(&kernel, range, &[a, b, c, d, Arg::value(&sizes)])?;
            std::mem::swap(&mut sorted, &mut spare);
        }
    }
    let [values, places] = sorted;
    let wrap = |elem, buffer| Array::from_buffer(device, array.shape().clone(), elem, buffer);
    Ok(Sorted { values: wrap(elem, values), places: indexed.then(|| wrap(Elem::U32, places)) })
}
