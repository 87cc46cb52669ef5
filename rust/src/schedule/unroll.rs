//! Unrolling a short axis: a work-item takes a whole row of a matrix that has few columns, or planes.
//!
//! Such columns are often the components of something, each with a formula of its own. Once they are
//! unrolled they need no branch, and what they have in common is computed once.

use super::cost::Graph;
use super::fuse::{Fuser, RowLoop, Visits};
use super::snapshot::{Id, Snapshot};
use super::tuning::{MAX_COLUMNS, MAX_UNROLLED_WEIGHT, MIN_COLUMN_LEN};
use crate::ir::{Expr, Fold, Index, Span};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// Returns the length of the columns that a node treats one by one, or that it broadcasts at some cost.
fn column_len(graph: &Snapshot, id: Id) -> Option<usize> {
    match *graph.pending(id)? {
        Expr::Pieces(ref extents, ref pieces) => {
            pieces.iter().try_fold(0, |_, piece| whole_column_len(extents, &piece.spans))
        }
        Expr::View(source, ref layout) if layout.broadcasts(graph[source].len) => {
            Some(graph[source].len)
                .filter(|&len| are_few_columns(graph[id].len, len) && !graph.is_cheap(&source))
        }
        _ => None,
    }
}

/// Returns the length of a column, if a region is whole columns of a matrix that has few.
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

/// Returns hashes of a graph's operations, and of which among few columns they take and set. Each such
/// choice has a specialised kernel of its own.
pub fn column_choice(graph: &Snapshot) -> (u64, u64) {
    let (mut operations, mut choice) = (FxHasher::default(), FxHasher::default());
    for (id, expr) in graph.ids().filter_map(|id| Some((id, graph.pending(id)?))) {
        match *expr {
            Expr::Const(..) => continue,
            Expr::Map(op, _) => op.hash(&mut operations),
            Expr::View(source, ref layout) if are_few_columns(graph[source].len, graph[id].len) => {
                (layout.offset / graph[id].len as i64).hash(&mut choice);
            }
            Expr::Pieces(_, ref pieces) if column_len(graph, id).is_some() => {
                pieces
                    .iter()
                    .flat_map(|piece| &piece.spans)
                    .for_each(|span| span.start.hash(&mut choice));
            }
            _ => {}
        }
        std::mem::discriminant(expr).hash(&mut operations);
    }
    (operations.finish(), choice.finish())
}

impl Fuser<'_> {
    /// Returns the length of a column, if the kernel had better take `len` elements row by row.
    pub fn unrolled_column_len(&self, len: usize) -> Option<usize> {
        let graph = self.graph;
        let mut lens = graph
            .ids()
            .rev()
            .filter(|_| graph.mode.specialises)
            .filter_map(|id| column_len(graph, id));
        let rows = lens.find(|&rows| are_few_columns(len, rows))?;
        let unrolled = |id| match graph.pending(id) {
            Some(Expr::Pieces(..)) => 1,
            _ => graph.weight(&id) * (graph[id].len / rows).clamp(1, MAX_COLUMNS),
        };
        (graph.ids().map(unrolled).sum::<usize>() <= MAX_UNROLLED_WEIGHT).then_some(rows)
    }

    /// Notes that the present block runs once for each of `count` rows, whose number is `index`.
    pub fn enter_rows(&mut self, index: &Index, count: usize) {
        let (index, scope) = (self.body.indices.simplest(index), self.body.scope());
        self.is_specialised = true;
        self.rows = Some(RowLoop { index, count, scope });
    }

    fn row_loop(&self) -> Option<&RowLoop> {
        self.rows.as_ref().filter(|rows| rows.scope == self.body.scope())
    }

    /// Returns how often the launch visits a node's elements, if the index is in the work-item's own row.
    pub fn visits_in_row(&self, id: Id, index: &Index) -> Option<Visits> {
        let rows = self.row_loop().filter(|rows| rows.index.terms == index.terms)?;
        let is_whole = self.graph[id].len == rows.count && index.offset == 0;
        Some(if is_whole { Visits::Once } else { Visits::AtMostOnce })
    }

    /// Stores the nodes that are worth keeping, and of which the work-item has a whole row.
    pub fn store_columns(&mut self) {
        let Some(&RowLoop { ref index, count, .. }) = self.row_loop() else { return };
        let (first, mut next) = (index.clone(), 0);
        while let Some(&id) = self.worth_keeping.get(next) {
            next += 1;
            let vertex = &self.graph[id];
            if !are_few_columns(vertex.len, count)
                || vertex.ty.may_turn_real
                || self.stored.contains(&id)
            {
                continue;
            }
            let buffer = self.bind_output(id);
            for offset in (0..vertex.len as i64).step_by(count) {
                let at = self.at(Index { offset, ..first.clone() }, Visits::AtMostOnce);
                let value = self.value(id, &at);
                self.store(buffer, &at.index, value);
            }
        }
    }

    /// Tells whether a fold runs along the work-item's own row.
    pub fn unrolls(&self, fold: &Fold<Id>) -> bool {
        fold.len <= MAX_COLUMNS && self.row_loop().is_some_and(|rows| rows.count == fold.inner)
    }
}
