//! The loops of reductions: within another kernel, or split into chunks.

use super::cost::Graph;
use super::fuse::{At, Fuser, Visits};
use super::kernel::{Action, Binding, Combiner, Groups, IndexOp, Operand};
use super::snapshot::Id;
use super::split::Split;
use crate::elem::{Elem, Scalar};
use crate::ir::{Fold, Index};
use smallvec::SmallVec;

/// This is the running result of a fold.
#[derive(Clone, Copy)]
struct Partial {
    value: Operand,
    companion: Option<Operand>,
}

impl Partial {
    fn operands(self) -> impl Iterator<Item = Operand> {
        [self.value].into_iter().chain(self.companion)
    }
}

impl Fuser<'_> {
    /// Returns an element of a fold that one work-item computes alone.
    pub fn fold_in_place(&mut self, fold: &Fold<Id>, at: &At) -> Operand {
        let partial = self.start_fold(fold);
        if self.unrolls(fold) {
            let at = self.at(at.index.clone(), at.visits.max(Visits::AtMostOnce));
            for offset in 0..fold.len as i64 {
                self.fold_element(fold, partial, &at, &Index { offset, ..Index::default() });
            }
        } else {
            let len = self.body.word(fold.len);
            let step = self.body.act(Action::Repeat, &[len]);
            let step = self.body.indices.given(step, fold.len);
            self.fold_element(fold, partial, at, &step);
            self.body.end();
        }
        partial
            .companion
            .filter(|_| fold.yields_position)
            .unwrap_or_else(|| self.final_value(fold, partial))
    }

    /// Reduces each chunk of each root. The kernel writes the values, and then any companions, to new
    /// buffers, in which the chunks of one output lie together.
    pub fn reduce_chunks(&mut self, split: Split) -> Groups {
        let graph = self.graph;
        let folds: SmallVec<[_; 4]> =
            graph.roots.iter().filter_map(|&root| graph.fold(root)).collect();
        if split.group_size() > self.limits.group_size {
            self.body.require_group(split.group_size());
        }
        let shifts = if split.inner == 1 {
            [0, split.lanes.ilog2()]
        } else {
            [split.output_lanes.ilog2(), 0]
        };
        let [lane_shift, output_shift] = shifts.map(|shift| self.body.word(shift));
        let [lanes, output_lanes, outputs, len, chunk_len, chunks] = [
            split.lanes,
            split.output_lanes,
            split.outputs,
            split.len,
            split.chunk_len,
            split.chunks,
        ]
        .map(|value| self.body.word(value));
        let stride = if self.limits.is_cpu { Operand::Literal(1) } else { lanes };
        let sizes =
            [lane_shift, output_shift, lanes, output_lanes, outputs, len, chunk_len, stride];
        let [item, chunk, lane, output, first, rounds] =
            self.body.push_for(Action::Chunk, Elem::U32, &sizes);
        let partials: SmallVec<[_; 4]> = folds.iter().map(|fold| self.start_fold(fold)).collect();

        let index = if split.outputs == 1 {
            Index::default()
        } else {
            self.body.indices.given(output, split.outputs)
        };
        let at = self.at(index, Visits::Once);
        let step =
            self.body.act(Action::ChunkLoop(self.unroll_factor(split)), &[first, rounds, stride]);
        let step = self.body.indices.given(step, split.len);
        if split.outputs == 1 && self.unrolled_column_len(split.len) == Some(split.len) {
            self.enter_rows(&step, split.len);
        }
        for (fold, partial) in folds.iter().zip(&partials) {
            self.fold_element(fold, *partial, &at, &step);
        }
        self.store_columns();
        self.body.end();

        if !self.limits.is_cpu {
            let combiners = folds.iter().map(|fold| self.combiner(fold)).collect();
            let running = partials.iter().flat_map(|partial| partial.operands());
            let operands: Vec<_> =
                [item, lane, lanes, lane_shift].into_iter().chain(running).collect();
            self.body.act(Action::JoinLanes(split.group_size(), combiners), &operands);
        }
        let place = self.body.act(Action::FirstLane, &[lane, output, outputs, chunks, chunk]);
        for (fold, &partial) in folds.iter().zip(&partials) {
            let Combiner { elem, companion, .. } = self.combiner(fold);
            let value = self.final_value(fold, partial);
            for (value, elem) in [(value, elem)].into_iter().chain(partial.companion.zip(companion))
            {
                let buffer =
                    self.bind(Binding::Partials(split.outputs * split.chunks * elem.bytes()), elem);
                self.body.act(Action::Store, &[buffer, place, value]);
            }
            if split.posts(fold) {
                let mailbox = self.bind(Binding::Mailbox(split.chunks * elem.bytes()), elem);
                self.body.act(Action::Store, &[mailbox, place, partial.value]);
            }
        }
        self.body.end();
        Groups {
            counts: [split.outputs.div_ceil(split.output_lanes), split.chunks],
            size: split.group_size(),
        }
    }

    /// Returns how many rounds of a chunk's loop keep enough loads in flight.
    fn unroll_factor(&self, split: Split) -> Option<usize> {
        let graph = self.graph;
        let is_streamed =
            |&id: &Id| graph.pending(id).is_none() && graph[id].len > split.len * split.outputs / 2;
        self.is_light().then(|| match graph.ids().filter(is_streamed).count() {
            _ if graph.ids().map(|id| graph.weight(&id)).sum::<usize>() <= 6 => 8,
            ..=3 => 4,
            _ => 2,
        })
    }

    fn combiner(&self, fold: &Fold<Id>) -> Combiner {
        let elem = self.elem(fold.source);
        Combiner { reduction: fold.reduction, elem, companion: fold.companion_elem(elem) }
    }

    fn start_fold(&mut self, fold: &Fold<Id>) -> Partial {
        let Combiner { reduction, elem, companion } = self.combiner(fold);
        let none = if fold.yields_position { Scalar::Whole(u32::MAX.into()) } else { Scalar::ZERO };
        Partial {
            value: self.body.constant((reduction.neutral)(elem), elem),
            companion: companion.map(|elem| self.body.constant(none, elem)),
        }
    }

    fn final_value(&mut self, fold: &Fold<Id>, partial: Partial) -> Operand {
        match partial.companion.filter(|_| fold.reduction.has_reserve) {
            Some(reserve) => self.body.push(
                Action::DrawOnReserve,
                self.elem(fold.source),
                &[partial.value, reserve],
            ),
            None => partial.value,
        }
    }

    /// Adds the source's element number `step` of the output `at` to a running result.
    fn fold_element(&mut self, fold: &Fold<Id>, partial: Partial, at: &At, step: &Index) {
        let (mut index, outer) = self.body.indices.split(&at.index, fold.inner);
        index.add(step, fold.inner as i64);
        if fold.inner * fold.len < self.graph[fold.source].len {
            index.add(&outer, (fold.inner * fold.len) as i64);
        }
        let (entry, combiner) = (self.at(index, at.visits), self.combiner(fold));
        let mut operands: SmallVec<[_; 4]> = partial.operands().collect();
        operands.push(self.value(fold.source, &entry));
        let action = match (partial.companion, fold.companions) {
            (None, _) => Action::Combine(combiner),
            (Some(_), Some(companions)) => {
                operands.push(self.value(companions, &entry));
                Action::Combine(combiner)
            }
            (Some(_), None) if fold.reduction.has_reserve => Action::AddWithReserve,
            (Some(_), None) => {
                let step = self.body.value_of(step);
                operands.push(self.body.act(Action::Index(IndexOp::ToOneBased), &[step]));
                Action::Combine(combiner)
            }
        };
        self.body.push(action, combiner.elem, &operands);
    }
}
