//! Sorting tiles in local memory, and merging them.

use super::sort::{Buffers, Lines};
use crate::codegen::fixed::{Fixed, defines, fitting_group};
use crate::error::Result;
use crate::runtime::{Arg, Buffer, Range};

const SOURCE: &[&str] = &[include_str!("merge.cl")];
/// Smaller groups wait less at barriers, which outweighs the extra merge that their tiles need.
const MAX_GROUP: usize = 128;
/// The work-items that together seek each end of a tile in the runs that it is merged from.
const PROBES: usize = 16;

/// The work-items of a group, and the elements that each takes.
fn tile_of(lines: &Lines) -> [usize; 2] {
    // A long run for each work-item spreads the cost of its search. Odd, to use every bank.
    let run = if lines.device.info.is_cpu { 9 } else { 17 };
    let bytes = run * (lines.elem.bytes() + 2 * usize::from(lines.indexed));
    [fitting_group(lines.device, MAX_GROUP, bytes), run]
}

/// How often the tiles must be merged in pairs.
pub(super) fn levels(lines: &Lines) -> usize {
    let [group, run] = tile_of(lines);
    lines.len.div_ceil(group * run).next_power_of_two().ilog2() as usize
}

pub(super) fn sort(lines: &Lines, input: &Buffer) -> Result<Buffers> {
    let (Lines { device, elem, len, count, .. }, [group, run]) = (*lines, tile_of(lines));
    let own = defines![GROUP = group, RUN = run, PROBES = (group / 2).min(PROBES)];
    let defines = [&lines.defines()[..], &own].concat();
    let tiles_per_line = len.div_ceil(group * run);
    let pass = |name, range, width: usize, from: &[&Buffer]| {
        let (kernel, to) = (Fixed(name, SOURCE).kernel(device, elem, &defines)?, lines.allocate()?);
        let sizes = [len, count, tiles_per_line, width].map(|size| size as u32);
        let buffers = from.iter().copied().chain(&to).map(Arg::Buffer);
        let args: Vec<_> = buffers.chain([Arg::value(&sizes)]).collect();
        device.launch(&kernel, range, &args).map(|()| to)
    };
    let width = len.div_ceil(run).next_power_of_two().min(group);
    let range = Range::groups(count.div_ceil(group / width) * tiles_per_line, group);
    let tiles = pass("sort_tiles", range, width, &[input])?;
    (0..levels(lines)).try_fold(tiles, |runs, level| {
        pass("merge_runs", range, (group * run) << level, &runs.each_ref())
    })
}
