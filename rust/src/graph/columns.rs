//! Kernels in which a work-item takes a whole row of a matrix of few columns, or planes.
//!
//! Such columns are often the components of something, each with a formula of its own. Spelt out
//! one after the other, they need no branch, and what they have in common is computed once.

use super::fold::Fold;
use super::layout::{Piece, Span};
use super::lower::{At, Lowering, Visits};
use super::node::{Array, Expr};
use super::policy::is_cheap;
use crate::codegen::{Index, Operand, Scope};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

pub(super) const MAX_COLUMNS: usize = 9;
/// Shorter columns are rather the growing record of a loop.
const MIN_COLUMN_LEN: usize = 16;
/// A bound on the `own_weight` of all that is spelt out.
const MAX_SPELT_WEIGHT: usize = 400;

/// The block of a kernel that runs once for each row.
pub(super) struct Frame {
    index: Index,
    items: usize,
    scope: Scope,
}

/// The length of the columns that a node treats one by one, or that it repeats at some cost.
fn column_len_of(node: &Array) -> Option<usize> {
    match &*node.expr()? {
        Expr::Pieces(extents, pieces) => {
            pieces.iter().try_fold(0, |_, piece| whole_column_len(extents, &piece.spans))
        }
        Expr::View(source, layout) if layout.repeats(source.len()) => {
            Some(source.len()).filter(|&len| are_few_columns(node.len(), len) && !is_cheap(source))
        }
        _ => node.thin_column_len(),
    }
}

/// The length of a column, if a region is whole columns of a matrix that has few.
fn whole_column_len(extents: &[usize], region: &[Span]) -> Option<usize> {
    let axis = extents.iter().rposition(|&extent| extent > 1)?;
    let is_whole = |(span, &extent): (&Span, _)| *span == Span::whole(extent);
    let len = extents[..axis].iter().product();
    let whole = region[..axis].iter().zip(extents).all(is_whole);
    (whole && are_few_columns(len * extents[axis], len)).then_some(len)
}

fn are_few_columns(len: usize, rows: usize) -> bool {
    rows >= MIN_COLUMN_LEN && len.is_multiple_of(rows) && len <= MAX_COLUMNS * rows
}

/// Hashes of a graph's operations, and of which among few columns they take and set.
pub(super) fn choice(nodes: &[Array]) -> (u64, u64) {
    let (mut operations, mut choice) = (FxHasher::default(), FxHasher::default());
    let steps = nodes.iter().filter(|node| node.as_constant().is_none());
    for (node, expr) in steps.filter_map(|node| Some((node, node.expr()?))) {
        std::mem::discriminant(&*expr).hash(&mut operations);
        match &*expr {
            Expr::Map(op, _) => std::ptr::hash(*op, &mut operations),
            Expr::View(source, layout) if are_few_columns(source.len(), node.len()) => {
                (layout.offset / node.len() as i64).hash(&mut choice);
            }
            Expr::Pieces(_, pieces) if column_len_of(node).is_some() => {
                pieces
                    .iter()
                    .flat_map(|piece| &piece.spans)
                    .for_each(|span| span.start.hash(&mut choice));
            }
            _ => {}
        }
    }
    (operations.finish(), choice.finish())
}

impl Array {
    /// Whether a region is further columns of a matrix that has yet to be written anyway, as when
    /// `zeros` is filled column by column. One kernel then writes them all.
    pub fn awaits_columns(&self, extents: &[usize], region: &[Span]) -> bool {
        let is_open = match self.expr().as_deref() {
            Some(Expr::Const(..)) => true,
            Some(Expr::Pieces(own, pieces)) if own[..] == *extents => {
                let is_clear = |piece: &Piece| piece.partly_hidden || piece.is_apart_from(region);
                pieces.iter().all(is_clear) && column_len_of(self).is_some()
            }
            _ => false,
        };
        is_open && whole_column_len(extents, region).is_some()
    }
}

impl Lowering<'_> {
    /// The length of a column, if the kernel had better take `len` elements row by row.
    pub fn column_len(&self, len: usize) -> Option<usize> {
        let mut lens =
            self.nodes.iter().rev().filter(|_| !self.is_general).filter_map(column_len_of);
        let rows = lens.find(|&rows| are_few_columns(len, rows))?;
        let spelt = |node: &Array| match node.expr().as_deref() {
            Some(Expr::Pieces(..)) => 1,
            Some(Expr::Fold(fold)) if fold.thin_rows == Some(rows) => 2 * fold.source.len() / rows,
            _ => node.own_weight() * (node.len() / rows).clamp(1, MAX_COLUMNS),
        };
        (self.nodes.iter().map(spelt).sum::<usize>() <= MAX_SPELT_WEIGHT).then_some(rows)
    }

    /// The present block runs once for each of `items` rows, whose number is `index`.
    pub fn enter_rows(&mut self, index: &Index, items: usize) {
        let (index, scope) = (self.code.simplest(index), self.code.scope());
        self.is_specialised = true;
        self.frame = Some(Frame { index, items, scope });
    }

    fn frame_of_rows(&self) -> Option<&Frame> {
        self.frame.as_ref().filter(|frame| frame.scope == self.code.scope())
    }

    /// How often the launch visits a node's elements, if this index is one of the frame's own row.
    pub fn visits_in_frame(&self, node: &Array, index: &Index) -> Option<Visits> {
        let frame = self.frame_of_rows().filter(|frame| frame.index.terms == index.terms)?;
        let whole = node.len() == frame.items && index.offset == 0;
        Some(if whole { Visits::Once } else { Visits::AtMostOnce })
    }

    /// Stores what is worth keeping and has whole rows in the frame.
    pub fn store_columns(&mut self) {
        let Some(&Frame { ref index, items, .. }) = self.frame_of_rows() else { return };
        let first = index.clone();
        let mut next = 0;
        while let Some(node) = self.worth_keeping.get(next).cloned() {
            next += 1;
            let fits = are_few_columns(node.len(), items);
            if !fits || node.traits.get().may_turn_real || node.is_among(&self.stored) {
                continue;
            }
            let buffer = self.bind_result(&node);
            for offset in (0..node.len() as i64).step_by(items) {
                let at = self.at(Index { offset, ..first.clone() }, Visits::AtMostOnce);
                let value = self.value(&node, &at);
                self.write(buffer, &at.index, value);
            }
        }
    }

    pub fn spells_out(&self, fold: &Fold) -> bool {
        fold.len <= MAX_COLUMNS
            && self
                .frame_of_rows()
                .is_some_and(|frame| frame.items == fold.thin_rows.unwrap_or(fold.inner))
    }

    pub fn fold_columns(&mut self, fold: &Fold, at: &At) -> Operand {
        let partial = self.start_fold(fold);
        let mut at = at.clone();
        at.visits = at.visits.max(Visits::AtMostOnce);
        for offset in 0..fold.len as i64 {
            self.fold_element(fold, partial, &at, &Index { offset, ..Index::default() });
        }
        self.fold_result(fold, partial)
    }
}
