//! Reductions along a dimension, and how their work is shared out.
//!
//! The order of a sum depends on the shape and the device alone, so it repeats exactly.

use super::Array;
use crate::elem::Elem;
use crate::ops::Sign;
use crate::ops::reductions::{Reduction, SUM};
use crate::runtime::{Device, Mailbox, Range};
use std::rc::Rc;

/// A reduction this short is always one work-item's loop.
const SHORT_LEN: usize = 16;
/// So is the second stage of one that was cut into no more chunks than this.
const FEW_CHUNKS: usize = 32;
/// As many groups as a compute unit of a GPU runs at once.
const GROUPS_PER_UNIT: usize = 8;
const WIDE_GROUP: usize = 512;

#[derive(Clone)]
pub(super) struct Fold {
    pub reduction: &'static Reduction,
    /// Seen as `inner` x `len` x the rest.
    pub source: Array,
    pub inner: usize,
    pub len: usize,
    pub yields_position: bool,
    /// The source holds the results of the chunks of a longer fold.
    pub is_second_stage: bool,
    /// If the source's elements are partial results, the positions that they stand for, or their reserves.
    pub companions: Option<Array>,
    /// A copy of those results, if they make a single one.
    pub mailbox: Option<Rc<Mailbox>>,
    /// The long dimension, if it is a thin product.
    pub thin_rows: Option<usize>,
}

/// How a kernel of its own shares out a fold. The reduced dimension is cut into `chunks`; each
/// group takes one chunk of `output_lanes` outputs, with `lanes` work-items on each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sharing {
    pub inner: usize,
    pub len: usize,
    pub outputs: usize,
    pub lanes: usize,
    pub output_lanes: usize,
    pub chunks: usize,
    pub chunk_len: usize,
    /// Each work-item holds all the outputs.
    pub is_thin: bool,
}

impl Fold {
    pub fn new(reduction: &'static Reduction, source: &Array, inner: usize, len: usize) -> Self {
        let source = source.clone();
        Self {
            reduction,
            source,
            inner,
            len,
            yields_position: false,
            is_second_stage: false,
            companions: None,
            mailbox: None,
            thin_rows: None,
        }
    }

    /// The type of what it keeps beside each running value, if anything.
    pub fn companion_elem(&self) -> Option<Elem> {
        match self.yields_position {
            true => Some(Elem::U32),
            false => self.reduction.has_reserve.then(|| self.source.elem()),
        }
    }

    /// Whether the two differ at most in giving the value or its position.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.source.is(&other.source)
            && std::ptr::eq(self.reduction, other.reduction)
            && (self.inner, self.len) == (other.inner, other.len)
    }

    /// Whether the results of its chunks also go to a mailbox, for the host to combine.
    pub fn is_posted(&self, sharing: Sharing) -> bool {
        sharing.outputs == 1 && self.reduction.on_host.is_some() && !self.yields_position
    }

    /// `None` if one work-item for each output keeps the device busy. The fold is then a loop
    /// inside whatever kernel reads it.
    pub fn sharing(&self) -> Option<Sharing> {
        let device = self.source.device();
        let outputs = self.source.len() / self.len;
        let busy = outputs >= 256 * device.info.compute_units;
        let coalesced =
            if device.info.is_cpu { self.inner == 1 || self.len <= 64 } else { self.inner >= 32 };
        let serial = self.len <= if self.is_second_stage { FEW_CHUNKS } else { SHORT_LEN }
            || (busy && coalesced && self.len <= 256);
        let shared = || Sharing::new(device, self.inner, self.len, outputs);
        (!serial).then(|| self.thin_sharing().unwrap_or_else(shared))
    }
}

impl Array {
    /// Whether `fold` takes the elements one by one, as Scilab does.
    pub fn folds_in_order(&self, inner: usize, len: usize) -> bool {
        Fold::new(&SUM, self, inner, len).sharing().is_none()
    }

    pub fn may_be_negative(&self) -> bool {
        let traits = self.traits.get();
        traits.sign == Sign::Any || traits.may_turn_complex
    }
}

impl Sharing {
    pub fn new(device: &Device, inner: usize, len: usize, outputs: usize) -> Self {
        let plan = if device.info.is_cpu { Self::for_cpu } else { Self::for_gpu };
        let [lanes, output_lanes, chunks] = plan(device, inner, len, outputs);
        let chunk_len = len.div_ceil(chunks.max(1)).next_multiple_of(lanes);
        Self {
            inner,
            len,
            outputs,
            lanes,
            output_lanes,
            chunks: len.div_ceil(chunk_len),
            chunk_len,
            is_thin: false,
        }
    }

    /// A CPU runs work-items in turn. Each takes a long run of elements or, across columns, so few
    /// that the lines which it touches are still cached for the next.
    fn for_cpu(device: &Device, inner: usize, len: usize, outputs: usize) -> [usize; 3] {
        match inner {
            1 => {
                [1, 1, (4 * GROUPS_PER_UNIT * device.info.compute_units / outputs).min(len / 1024)]
            }
            _ => [1, device.group_size(), len.div_ceil(32)],
        }
    }

    fn for_gpu(device: &Device, inner: usize, len: usize, outputs: usize) -> [usize; 3] {
        let (mut group, units) = (device.group_size(), device.info.compute_units);
        // Neighbouring work-items read neighbouring elements: at least a sector of 32 bytes.
        let mut side_by_side = inner.next_power_of_two().min(32).min(group);
        // Narrower blocks spare a second stage, but read well only from the cache.
        let is_small = outputs * len <= 1 << 20 && len <= 2048;
        while is_small && side_by_side > 4 && outputs.div_ceil(side_by_side) < 2 * units {
            side_by_side /= 2;
        }
        // With few groups, larger ones keep more loads in flight.
        let is_sparse = inner > 1 && outputs.div_ceil(side_by_side) < 2 * units;
        if is_sparse && device.info.max_group >= WIDE_GROUP && device.info.local_bytes >= 32 << 10 {
            group = WIDE_GROUP;
        }
        let lanes = (group / side_by_side).min(len.div_ceil(4).next_power_of_two());
        let (blocks, steps) = (outputs.div_ceil(group / lanes), len.div_ceil(lanes));
        // A second stage is a launch, which takes as long as a few dozen steps.
        let chunks =
            match (GROUPS_PER_UNIT * units * device.group_size() / group / blocks).min(steps) {
                _ if steps <= 8 || (steps <= 64 && 4 * blocks >= units) => 1,
                many if FEW_CHUNKS * blocks >= 2 * units => many.min(FEW_CHUNKS),
                many => many,
            };
        [lanes, group / lanes, chunks]
    }

    pub fn group_size(&self) -> usize {
        self.lanes * self.output_lanes
    }

    pub fn range(&self) -> Range {
        Range {
            groups: [self.outputs.div_ceil(self.output_lanes), self.chunks, 1],
            group_size: [self.group_size(), 1, 1],
        }
    }
}
