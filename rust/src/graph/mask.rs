//! Boolean masks: counting one, listing its true positions, and taking elements under it.
//!
//! A count costs a wait for the device, so it is kept on the mask, and a mask written out twice,
//! as in `x(x > 0) = log(x(x > 0))`, is known again by its fingerprint.

use super::evaluate::compute_folds;
use super::fold::{Fold, Sharing};
use super::node::{Array, Expr, IndexFacts, WeakArray};
use super::{Axis, Layout, Pick, Spare};
use crate::codegen::fixed::{Fixed, defines};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ops::operators::SELECT;
use crate::ops::reductions::SUM;
use crate::ops::{Op, Yields};
use crate::runtime::{Arg, Attachment, Buffer, Range};
use crate::shape::Shape;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

const REMEMBERED_MASKS: usize = 8;
const FEW_READS: u32 = 2;

#[derive(Default)]
struct Known {
    tally: OnceCell<Tally>,
    positions: OnceCell<Array>,
}

impl Spare for Known {
    fn bytes_alone(&self) -> usize {
        let counts = self.tally.get().map_or(0, |tally| tally.chunk_counts.capacity());
        counts + self.positions.get().map_or(0, Array::bytes_held_alone)
    }
}

struct Tally {
    count: usize,
    sharing: Sharing,
    chunk_counts: Rc<Buffer>,
}

#[derive(Default)]
struct Counted(RefCell<Vec<WeakArray>>);

impl Attachment for Counted {}

impl Counted {
    fn find(&self, mask: &Array) -> Option<Array> {
        self.0.borrow().iter().filter_map(WeakArray::upgrade).find(|known| known.is_same_mask(mask))
    }

    fn add(&self, mask: &Array) {
        let mut masks = self.0.borrow_mut();
        masks.truncate(REMEMBERED_MASKS - 1);
        masks.insert(0, mask.downgrade());
    }
}

const POSITIONS: Fixed = Fixed("positions", &[include_str!("positions.cl")]);

impl Array {
    /// Whether both are known to be the same mask.
    pub fn is_same_mask(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint && self.len() == other.len()
    }

    /// This boolean array, or an equal one that is counted already.
    pub fn recall(&self) -> Self {
        self.device.attachment::<Counted>().find(self).unwrap_or_else(|| self.clone())
    }

    /// How many elements of this boolean array, which is not empty, are true.
    pub fn count(&self) -> Result<usize> {
        let mask = self.recall();
        let known = mask.spare::<Known>();
        known.positions.get().map_or_else(|| Ok(mask.tally(&known)?.count), |list| Ok(list.len()))
    }

    pub fn is_counted(&self) -> bool {
        self.device.attachment::<Counted>().find(self).is_some()
    }

    /// Whether an element of this boolean array is true. The same kernel stores `result`, which has as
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
        let sharing = Sharing::new(&self.device, 1, self.len(), 1);
        let total = self.cast(Elem::U32).fold_all(&SUM);
        while !compute_folds(vec![total.clone()], sharing, Some(stored))? {}
        let Some(Fold { source, mailbox: Some(mailbox), .. }) = total.as_fold() else {
            unreachable!("a count is posted")
        };
        let chunk_counts = source.buffer()?;
        let counts = self.device.collect::<u32>(&mailbox, sharing.chunks)?;
        let count = counts.iter().sum::<u32>() as usize;
        Ok(Tally { count, sharing, chunk_counts })
    }

    fn tally<'a>(&self, known: &'a Known) -> Result<&'a Tally> {
        if let Some(tally) = known.tally.get() {
            return Ok(tally);
        }
        let tally = self.count_storing(self)?;
        self.device.attachment::<Counted>().add(self);
        Ok(known.tally.get_or_init(|| tally))
    }

    /// Takes what `positions` is to give.
    pub fn note_positions(&self, positions: Self) {
        let (bound, distinct_run) = (self.len(), positions.len());
        positions.index_facts.set(Some(IndexFacts { bound, tight: false, distinct_run }));
        let known = self.spare::<Known>();
        if known.positions.set(positions).is_ok() && known.tally.get().is_none() {
            self.device.attachment::<Counted>().add(self);
        }
    }

    /// The one-based positions of the true elements, as a `U32` column.
    pub fn positions(&self) -> Result<Self> {
        let mask = self.recall();
        let known = mask.spare::<Known>();
        if let Some(positions) = known.positions.get() {
            return Ok(positions.clone());
        }
        let (device, tally) = (&self.device, mask.tally(&known)?);
        let listed = device.alloc(tally.count * Elem::U32.bytes())?;
        if tally.count > 0 {
            let group = if device.info.is_cpu { 1 } else { device.group_size() };
            let kernel = POSITIONS.kernel(device, Elem::U32, &defines![GROUP = group])?;
            let sizes = [self.len() as u32, tally.sharing.chunk_len as u32];
            let flags = mask.buffer()?;
            let args = [
                Arg::Buffer(&flags),
                Arg::Buffer(&tally.chunk_counts),
                Arg::Buffer(&listed),
                Arg::value(&sizes),
            ];
            device.launch(&kernel, Range::groups(tally.sharing.chunks, group), &args)?;
        }
        let positions = Self::from_buffer(device, Shape::column(tally.count)?, Elem::U32, listed);
        mask.note_positions(positions.clone());
        Ok(positions)
    }

    /// The layout that takes the elements under this mask.
    pub(super) fn selected(&self) -> Result<Layout> {
        let list = self.positions()?;
        let (len, pick) = (list.len(), Pick::Listed { list, bound: self.len() });
        Ok(Layout::new(0, [Axis { len, stride: 1, pick }]))
    }

    /// Its elements under a mask of as many, in their places and with the type that they have together.
    pub fn whole_under(&self, mask: &Self) -> Result<Self> {
        self.settle_guesses()?;
        Ok(match self.elem().is_complex() {
            true => Self::map(&SELECT, &[&mask.recall(), self, &self.scalar_like(Scalar::ZERO)])?
                .narrow(),
            false => self.clone(),
        })
    }

    /// Those of `whole_under` alone; `shape` has `mask.count()` of them.
    pub fn compact(&self, mask: &Self, shape: Shape) -> Self {
        Self::pending(
            &self.device,
            shape,
            Expr::Compact { full: self.clone(), mask: mask.recall() },
        )
    }

    /// As `selection`, unless it is a small part that Scilab keeps reading, and so is better gathered.
    pub fn as_compact(&self) -> Option<(Self, Self)> {
        self.selection()
            .filter(|(full, _)| self.reads.get() <= FEW_READS || 4 * self.len() > full.len())
    }

    /// The whole array and the mask, while this is still a pending selection from it.
    pub(super) fn selection(&self) -> Option<(Self, Self)> {
        match &*self.expr()? {
            Expr::Compact { full, mask } => Some((full.clone(), mask.clone())),
            _ => None,
        }
    }

    /// The one mask under which every operand but the scalars was taken.
    pub(super) fn common_mask(operands: &[&Self]) -> Option<Self> {
        let mut masks =
            operands.iter().filter(|each| each.len() != 1).map(|each| Some(each.as_compact()?.1));
        let first = masks.next()??;
        masks.all(|mask| mask.is_some_and(|mask| mask.is_same_mask(&first))).then_some(first)
    }
}
