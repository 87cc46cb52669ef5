//! Bounds the pending work: the size of a graph, and the memory that only it keeps alive.
//!
//! A graph is cut where its kernels would end anyway, or else at a value that a variable holds. In
//! a loop those places recur, so the kernels do too.

use crate::error::Result;
use crate::ir::{Walk, next_serial};
use crate::run::array::Array;
use crate::run::evaluate::prepare_below;
use crate::schedule::tuning::MAX_WEIGHT;
use crate::schedule::{Graph, Live};
use crate::{profile, stats};
use std::cell::Cell;

const MAX_STAGES: u8 = 2;
const MIN_WEIGHT: usize = 8;
/// A regular loop needs this many new kernels before its chains repeat.
const USUAL_RECOMPILES: u8 = 4;
/// A pending value may keep alive this many times its own size, and the slack below.
const RETAINED_RATIO: usize = 3;
pub(super) const RETAINED_SLACK_BYTES: usize = 1 << 18;

thread_local! {
    /// This holds the number of the present epoch, and the weight of the nodes that were weighed in it.
    static EPOCH: Cell<(u64, usize)> = Cell::new((next_serial(), 0));
}

impl Array {
    pub(super) fn retained_allowance(&self) -> usize {
        (RETAINED_RATIO * self.len() * self.elem().bytes().max(8) + RETAINED_SLACK_BYTES)
            .min(self.device.budget_bytes() / 4)
    }

    /// Computes as much below this new result as keeps it within bounds.
    pub fn keep_within_limits(&self) -> Result<()> {
        // Each stage would walk all those below it, and the device would idle meanwhile.
        if self.chain.stages.get() > MAX_STAGES {
            self.chain.stages.set(1);
            while self.is_pending() && prepare_below(self)? {}
        }
        let limit = (MAX_WEIGHT >> self.chain.recompiles.get().saturating_sub(USUAL_RECOMPILES))
            .max(MIN_WEIGHT);
        while self.is_pending() {
            let too_long = self.weighs_more_than(limit);
            if !too_long && !self.retains_too_much() {
                break;
            } else if prepare_below(self)? {
                continue;
            }
            let gain =
                |node: &Self| if too_long { node.exact_weight() } else { node.retained_bytes() };
            let enough = |node: &Self| if too_long { limit / 4 } else { node.bytes() };
            let variables =
                self.nearest_variables().into_iter().map(|variable| (gain(&variable), variable));
            let cut = match variables.max_by_key(|best| best.0) {
                Some((gain, variable)) if gain > enough(&variable) => variable,
                _ if self.exact_weight() > MAX_WEIGHT => self.clone(),
                _ => break,
            };
            if too_long {
                self.cut_chain(&cut)?;
            } else {
                profile::because("it kept much memory alive", || cut.buffer())?;
            }
        }
        Ok(())
    }

    /// Takes constant time on average. A running total of the nodes that were weighed in this epoch is an
    /// upper bound on the weight below any of them. Once the total is over the limit, a new epoch begins
    /// with the exact weight below this node.
    fn weighs_more_than(&self, limit: usize) -> bool {
        self.weigh(EPOCH.get()) > limit && self.exact_weight() > limit
    }

    fn exact_weight(&self) -> usize {
        self.weigh((next_serial(), 0))
    }

    /// Adds to an epoch's total the nodes below this one that it lacks, and makes that the present epoch.
    #[inline]
    fn weigh(&self, (epoch, mut total): (u64, usize)) -> usize {
        #[inline(always)]
        fn count(node: &Array, epoch: u64, total: &mut usize) {
            if node.chain.epoch.replace(epoch) != epoch {
                count_new(node, epoch, total);
            }
        }
        fn count_new(node: &Array, epoch: u64, total: &mut usize) {
            *total += Live::GRAPH.weight(node);
            node.for_each_input(|input| count(input, epoch, total));
        }
        count(self, epoch, &mut total);
        EPOCH.set((epoch, total));
        total
    }

    /// Returns the pending variables that the array is, or reads through no other variable.
    fn nearest_variables(&self) -> Vec<Self> {
        let (mut seen, mut open, mut found) = (Walk::default(), vec![self.clone()], Vec::new());
        while let Some(node) = open.pop() {
            if !node.is_pending() || seen.contains(&node) {
                continue;
            }
            seen.push(&node);
            match node.is_held() {
                true => found.push(node),
                false => node.for_each_input(|input| open.push(input.clone())),
            }
        }
        found
    }

    fn retains_too_much(&self) -> bool {
        // With nothing allocated since the last look, nothing has made memory scarcer.
        let allocated = self.device.allocated_bytes();
        if self.footprint.source_bytes.get() <= self.retained_allowance()
            || allocated == self.footprint.measured_at.get()
        {
            return false;
        }
        let nodes = Walk::below(self);
        let retained: usize = nodes.iter().map(Self::own_retained_bytes).sum();
        self.footprint
            .source_bytes
            .set(nodes.iter().filter_map(|node| Some(node.storage()?.bytes())).sum());
        // A small result of large values is left to `Retention`.
        let stored = nodes.iter().filter(|node| !node.is_pending());
        let too_much = stored.chain([self]).all(|node| retained > node.retained_allowance());
        if !too_much {
            nodes.iter().for_each(|node| node.footprint.measured_at.set(allocated));
        }
        too_much
    }

    /// A loop that branches on its data never repeats a long chain, and compiling each would cost
    /// far more than fusing saves. So a chain that keeps needing new kernels is cut ever shorter.
    fn cut_chain(&self, cut: &Self) -> Result<()> {
        let built = || stats::COMPILES.get() + stats::CACHE_HITS.get();
        let before = built();
        profile::because("the chain of pending work was long", || cut.buffer())?;
        let recompiles = match self.chain.recompiles.get() {
            known if built() > before => (known + 1).min(2 * USUAL_RECOMPILES + 1),
            known if known <= USUAL_RECOMPILES => 0,
            known => known,
        };
        [self, cut].iter().for_each(|node| node.chain.recompiles.set(recompiles));
        Ok(())
    }

    /// Materialises the array if that frees much more memory than it takes.
    pub(super) fn release_sources(&self) -> Result<()> {
        if self.is_pending() && self.retained_bytes() > self.retained_allowance() {
            profile::because("it kept much memory alive", || self.buffer())?;
        }
        Ok(())
    }
}
