//! How the work of a reduction is shared out.
//!
//! The order of a sum depends on its shape and the device's limits alone, so it repeats exactly.

use super::tuning::{FEW_CHUNKS, GROUPS_PER_UNIT, SHORT_FOLD_LEN, WIDE_GROUP};
use crate::ir::Fold;

/// These limits are all that the scheduler knows of a device.
#[derive(Clone, Copy)]
pub struct Limits {
    pub is_cpu: bool,
    pub compute_units: usize,
    /// An ordinary kernel has work-groups of this size, which is a power of two.
    pub group_size: usize,
    pub max_group: usize,
    pub local_bytes: usize,
    pub argument_bytes: usize,
}

/// A split cuts the reduced dimension into `chunks`. Each work-group takes one chunk of `output_lanes`
/// outputs, with `lanes` work-items on each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Split {
    pub inner: usize,
    pub len: usize,
    pub outputs: usize,
    pub lanes: usize,
    pub output_lanes: usize,
    pub chunks: usize,
    pub chunk_len: usize,
}

impl Split {
    pub fn group_size(&self) -> usize {
        self.lanes * self.output_lanes
    }

    /// Tells whether the results of a fold's chunks also go to a mailbox, for the host to combine.
    pub fn posts<N>(&self, fold: &Fold<N>) -> bool {
        self.outputs == 1 && fold.reduction.on_host.is_some() && !fold.yields_position
    }
}

impl Limits {
    /// Returns the split of a fold that needs a kernel of its own. Where one work-item for each output
    /// keeps the device busy, there is none, and the fold is a loop inside whatever kernel reads it.
    pub fn split_of<N>(&self, fold: &Fold<N>, source_len: usize) -> Option<Split> {
        let (inner, len, outputs) = (fold.inner, fold.len, source_len / fold.len);
        let busy = outputs >= 256 * self.compute_units;
        let coalesced = if self.is_cpu { inner == 1 || len <= 64 } else { inner >= 32 };
        let short = if fold.is_second_stage { FEW_CHUNKS } else { SHORT_FOLD_LEN };
        if len <= short || (busy && coalesced && len <= 256) {
            None
        } else {
            Some(self.split(inner, len, outputs))
        }
    }

    pub fn split(&self, inner: usize, len: usize, outputs: usize) -> Split {
        let share_out = if self.is_cpu { Self::for_cpu } else { Self::for_gpu };
        let [lanes, output_lanes, chunks] = share_out(self, inner, len, outputs);
        let chunk_len = len.div_ceil(chunks.max(1)).next_multiple_of(lanes);
        let chunks = len.div_ceil(chunk_len);
        Split { inner, len, outputs, lanes, output_lanes, chunks, chunk_len }
    }

    /// A CPU runs work-items in turn. Each takes a long run of elements or, across columns, so few
    /// that the lines which it touches are still cached for the next.
    fn for_cpu(&self, inner: usize, len: usize, outputs: usize) -> [usize; 3] {
        match inner {
            1 => [1, 1, (4 * GROUPS_PER_UNIT * self.compute_units / outputs).min(len / 1024)],
            _ => [1, self.group_size, len.div_ceil(32)],
        }
    }

    fn for_gpu(&self, inner: usize, len: usize, outputs: usize) -> [usize; 3] {
        let (mut group, units) = (self.group_size, self.compute_units);
        // Neighbouring work-items read neighbouring elements: at least a sector of 32 bytes.
        let mut side_by_side = inner.next_power_of_two().min(32).min(group);
        // Narrower blocks spare a second stage, but read well only from the cache.
        let is_small = outputs * len <= 1 << 20 && len <= 2048;
        while is_small && side_by_side > 4 && outputs.div_ceil(side_by_side) < 2 * units {
            side_by_side /= 2;
        }
        // With few groups, larger ones keep more loads in flight.
        let is_sparse = inner > 1 && outputs.div_ceil(side_by_side) < 2 * units;
        if is_sparse && self.max_group >= WIDE_GROUP && self.local_bytes >= 32 << 10 {
            group = WIDE_GROUP;
        }
        let lanes = (group / side_by_side).min(len.div_ceil(4).next_power_of_two());
        let (blocks, steps) = (outputs.div_ceil(group / lanes), len.div_ceil(lanes));
        // A second stage is a launch, which takes as long as a few dozen steps.
        let chunks = match (GROUPS_PER_UNIT * units * self.group_size / group / blocks).min(steps) {
            _ if steps <= 8 || (steps <= 64 && 4 * blocks >= units) => 1,
            many if FEW_CHUNKS * blocks >= 2 * units => many.min(FEW_CHUNKS),
            many => many,
        };
        [lanes, group / lanes, chunks]
    }
}
