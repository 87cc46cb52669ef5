//! Boolean masks: counting one, listing its true positions, and taking elements under it.
//!
//! A count costs a wait for the device, so it is kept on the mask.

use super::array::Array;
use super::evaluate::reduce;
use super::memory::Spare;
use crate::codegen::fixed::{Fixed, defines};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ir::{Axis, Expr, IndexFacts, Layout, Masked, Pick};
use crate::ops::reductions::SUM;
use crate::ops::{Op, Yields};
use crate::rewrite::masks;
use crate::runtime::{Arg, Buffer, Mailbox, Range};
use crate::schedule::Split;
use crate::shape::Shape;
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Default)]
struct MaskMemo {
    tally: OnceCell<Tally>,
    positions: OnceCell<Array>,
}

impl Spare for MaskMemo {
    fn bytes_alone(&self) -> usize {
        let counts = self.tally.get().map_or(0, |tally| tally.chunk_counts.capacity());
        counts + self.positions.get().map_or(0, Array::bytes_held_alone)
    }
}

struct Tally {
    count: usize,
    split: Split,
    chunk_counts: Rc<Buffer>,
}

const POSITIONS: Fixed = Fixed("positions", &[include_str!("positions.cl")]);

impl Array {
    /// Counts the true elements of this boolean array, which is not empty.
    pub fn count(&self) -> Result<usize> {
        let known = self.spare::<MaskMemo>();
        known.positions.get().map_or_else(|| Ok(self.tally(&known)?.count), |list| Ok(list.len()))
    }

    pub fn is_counted(&self) -> bool {
        let known = self.memo::<MaskMemo>();
        known.tally.get().is_some() || known.positions.get().is_some()
    }

    /// Tells whether an element of this boolean array is true. The same kernel stores `result`, which has as
    /// many elements, and cannot turn real.
    pub fn any_beside(&self, result: &Self) -> Result<bool> {
        static FIRST: Op = Op {
            yields: Yields::Boolean,
            conditional: true,
            real: "$0",
            complex: "$0",
            integer: "$0",
            ..Op::BINARY
        };
        Ok(Self::map(&FIRST, &[self, result])?.count_storing(result)?.count > 0)
    }

    fn count_storing(&self, stored: &Self) -> Result<Tally> {
        let split = self.limits().split(1, self.len(), 1);
        let total = self.cast(Elem::U32).fold_all(&SUM);
        while !reduce(vec![total.clone()], split, Some(stored))? {}
        let (fold, mailbox) =
            total.as_fold().zip(total.task::<Mailbox>()).expect("a count is posted");
        let chunk_counts = fold.source.buffer()?;
        let counts = self.device.collect::<u32>(&mailbox, split.chunks)?;
        let count = counts.iter().sum::<u32>() as usize;
        Ok(Tally { count, split, chunk_counts })
    }

    fn tally<'a>(&self, known: &'a MaskMemo) -> Result<&'a Tally> {
        if let Some(tally) = known.tally.get() {
            return Ok(tally);
        }
        let tally = self.count_storing(self)?;
        Ok(known.tally.get_or_init(|| tally))
    }

    /// Records the positions of the true elements, which the caller has found in another way.
    pub fn note_positions(&self, positions: Self) {
        let (bound, distinct_run) = (self.len(), positions.len());
        positions.facts().as_index.set(Some(IndexFacts { bound, tight: false, distinct_run }));
        self.spare::<MaskMemo>().positions.get_or_init(|| positions);
    }

    /// Returns the one-based positions of the true elements, as a `U32` column.
    pub fn positions(&self) -> Result<Self> {
        let known = self.spare::<MaskMemo>();
        if let Some(positions) = known.positions.get() {
            return Ok(positions.clone());
        }
        let (device, tally) = (&self.device, self.tally(&known)?);
        let listed = device.alloc(tally.count * Elem::U32.bytes())?;
        if tally.count > 0 {
            let group = if device.info.is_cpu { 1 } else { device.group_size() };
            let kernel = POSITIONS.kernel(device, Elem::U32, &defines![GROUP = group])?;
            let sizes = [self.len() as u32, tally.split.chunk_len as u32];
            let flags = self.buffer()?;
            let args = [
                Arg::Buffer(&flags),
                Arg::Buffer(&tally.chunk_counts),
                Arg::Buffer(&listed),
                Arg::value(&sizes),
            ];
            device.launch(&kernel, Range::groups(tally.split.chunks, group), &args)?;
        }
        let positions = Self::from_buffer(device, Shape::column(tally.count)?, Elem::U32, listed);
        self.note_positions(positions.clone());
        Ok(positions)
    }

    /// Returns the layout that takes the elements under this mask.
    pub(super) fn gathering(&self) -> Result<Layout<Self>> {
        let list = self.positions()?;
        let (len, pick) = (list.len(), Pick::Gathered { list, bound: self.len() });
        Ok(Layout::new(0, [Axis { len, stride: 1, pick }]))
    }

    /// Returns the elements under a mask of as many, with the type that they have together.
    pub fn under(&self, mask: &Self) -> Result<Masked<Self>> {
        self.resolve_speculations()?;
        let masked = Masked { full: self.clone(), mask: mask.clone(), is_named: false };
        Ok(match self.elem().is_complex() {
            true => masked.with_full(masked.padded(Scalar::ZERO).demote()),
            false => masked,
        })
    }

    /// Makes a node of a selection. The shape has `mask.count()` elements.
    pub fn from_masked(masked: Masked<Self>, shape: Shape) -> Self {
        if let Some(integers) = masked.full.integer_backing() {
            return Self::from_masked(masked.with_full(integers), shape).cast(Elem::F64);
        }
        masked.full.clone().beside(shape, Expr::Masked(masked))
    }

    /// Returns the full matrix and the mask, if the array is a selection on which work may be fused.
    pub fn as_masked(&self) -> Option<Masked<Self>> {
        masks::fusible(self)
    }
}
