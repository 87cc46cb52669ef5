//! Bounds on pending work: the size of a graph, and the memory that only it keeps alive.
//!
//! A graph is cut where its kernels would end anyway, or else at a value that a variable holds. In
//! a loop those places recur, so the kernels do too.

use super::evaluate::prepare_below;
use super::node::{Array, Edges, held_above, next_serial, topmost, walk};
use crate::error::Result;
use crate::{profile, stats};
use std::cell::Cell;
use std::rc::Rc;
use std::slice::from_ref;

/// This also bounds the depth of every recursion over a graph, including its drop.
const MAX_WEIGHT: usize = 192;
const MAX_STAGES: u8 = 2;
const MIN_WEIGHT: usize = 8;
/// A regular loop needs this many new kernels before its chains repeat.
const USUAL_NOVELTIES: u8 = 4;
/// A pending value may keep alive this many times its own size, and the slack below.
const PINNED_RATIO: usize = 3;
pub(super) const PINNED_SLACK_BYTES: usize = 1 << 18;

thread_local! {
    /// The number of the running census, and the weight of the nodes that bear it.
    static CENSUS: Cell<(u64, usize)> = Cell::new((next_serial(), 0));
}

fn weight(nodes: &[Array]) -> usize {
    nodes.iter().map(Array::own_weight).sum()
}

/// The bytes of the stored nodes among these, and of those that nothing else holds.
fn stored_bytes(nodes: &[Array]) -> (usize, usize) {
    let stored = nodes.iter().filter_map(|node| Some((node.stored()?, node.is_held())));
    stored.fold((0, 0), |(all, pinned), (buffer, held)| {
        let alone = !held && Rc::strong_count(&buffer) == 2;
        (all + buffer.bytes(), pinned + if alone { buffer.bytes() } else { 0 })
    })
}

impl Array {
    pub(super) fn pinned_allowance(&self) -> usize {
        (PINNED_RATIO * self.len() * self.elem().bytes().max(8) + PINNED_SLACK_BYTES)
            .min(self.device.budget_bytes() / 4)
    }

    /// Computes as much below this new result as keeps it within bounds.
    pub fn keep_within_limits(&self) -> Result<()> {
        // Each stage would walk all those below it, and the device would idle meanwhile.
        if self.stages.get() > MAX_STAGES {
            self.stages.set(1);
            while self.is_pending() && prepare_below(self)? {}
        }
        let limit =
            (MAX_WEIGHT >> self.novelties.get().saturating_sub(USUAL_NOVELTIES)).max(MIN_WEIGHT);
        while self.is_pending() {
            let too_long = self.weighs_more_than(limit);
            if !too_long && !self.pins_too_much() {
                break;
            } else if prepare_below(self)? {
                continue;
            }
            let nodes = walk(from_ref(self), Edges::Inputs);
            let gain = |node: &Self| {
                if too_long {
                    weight(&walk(from_ref(node), Edges::Inputs))
                } else {
                    node.pinned_bytes()
                }
            };
            let enough = |node: &Self| if too_long { limit / 4 } else { node.bytes() };
            let variables = topmost(&nodes, |node| node.is_held() && node.is_pending());
            let cut = match variables
                .iter()
                .map(|&place| (gain(&nodes[place]), &nodes[place]))
                .max_by_key(|best| best.0)
            {
                Some((gain, variable)) if gain > enough(variable) => variable.clone(),
                _ if weight(&nodes) > MAX_WEIGHT => self.clone(),
                _ => break,
            };
            drop(nodes);
            if too_long {
                self.cut_chain(&cut)?;
            } else {
                profile::because("it kept much memory alive", || cut.buffer())?;
            }
        }
        Ok(())
    }

    /// Weighs only the nodes that the running census lacks. Its total bounds the weight below each
    /// node that it has, and once that is too much, a new census finds this node's own.
    fn weighs_more_than(&self, limit: usize) -> bool {
        fn count(node: &Array, census: u64, total: &mut usize) {
            if node.census.replace(census) != census {
                *total += node.own_weight();
                node.for_each_input(|input| count(input, census, total));
            }
        }
        let (mut census, mut total) = CENSUS.get();
        count(self, census, &mut total);
        if total > limit {
            (census, total) = (next_serial(), 0);
            count(self, census, &mut total);
        }
        CENSUS.set((census, total));
        total > limit
    }

    fn pins_too_much(&self) -> bool {
        // With nothing allocated since the last look, nothing has made memory scarcer.
        let allocated = self.device.allocated_bytes();
        if self.source_bytes.get() <= self.pinned_allowance() || allocated == self.measured_at.get()
        {
            return false;
        }
        let nodes = walk(from_ref(self), Edges::Inputs);
        let (all, pinned) = stored_bytes(&nodes);
        self.source_bytes.set(all);
        // A small result of large values is left to `Pinning`.
        let stored = nodes.iter().filter(|node| !node.is_pending());
        let too_much = stored.chain([self]).all(|node| pinned > node.pinned_allowance());
        if !too_much {
            nodes.iter().for_each(|node| node.measured_at.set(allocated));
        }
        too_much
    }

    /// A loop that branches on its data never repeats a long chain, and compiling each would cost
    /// far more than fusing saves. So a chain that keeps needing new kernels is cut ever shorter.
    fn cut_chain(&self, cut: &Self) -> Result<()> {
        let built = || stats::COMPILES.get() + stats::CACHE_HITS.get();
        let before = built();
        profile::because("the chain of pending work was long", || cut.buffer())?;
        let novelties = match self.novelties.get() {
            known if built() > before => (known + 1).min(2 * USUAL_NOVELTIES + 1),
            known if known <= USUAL_NOVELTIES => 0,
            known => known,
        };
        [self, cut].iter().for_each(|node| node.novelties.set(novelties));
        Ok(())
    }

    /// The pending values that Scilab holds and that read this array, however indirectly.
    pub fn held_readers(&self) -> Vec<Self> {
        held_above(&self.users())
    }

    /// The bytes that are kept for pending work alone, and that it reads.
    pub(super) fn pinned_bytes(&self) -> usize {
        stored_bytes(&walk(from_ref(self), Edges::Inputs)).1
    }

    /// Computes it if that frees much more memory than it takes.
    pub(super) fn unpin(&self) -> Result<()> {
        if self.is_pending() && self.pinned_bytes() > self.pinned_allowance() {
            profile::because("it kept much memory alive", || self.buffer())?;
        }
        Ok(())
    }
}
