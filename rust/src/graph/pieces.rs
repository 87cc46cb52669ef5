//! The lines that find an element among the pieces of a concatenation or an insertion, or under a mask.

use super::layout::{Piece, Span};
use super::lower::{At, Lowering, Visits};
use super::node::{Array, Expr};
use super::policy;
use crate::codegen::{Index, Operand};
use crate::elem::Elem;
use crate::shape::{Dims, strides};
use smallvec::SmallVec;

impl Lowering<'_> {
    /// Branches, so that only the piece that holds the element is computed. Where the other pieces
    /// cost little, computes them all instead, at clamped coordinates, and selects: with no branch
    /// in the way, a GPU overlaps the loads.
    pub(super) fn choose(
        &mut self,
        elem: Elem,
        extents: &Dims,
        pieces: &[Piece],
        at: &At,
    ) -> Operand {
        let coordinates = self.code.coordinates(&at.index, extents.iter().copied());
        let count = pieces.len();
        let (pieces, certain) = match self.is_general {
            true => (pieces.iter().collect(), false),
            false => self.within_reach(pieces, &coordinates),
        };
        self.is_specialised |= pieces.len() < count;
        let branching = policy::needs_branches(&pieces, extents.iter().product());
        let mut candidates = SmallVec::<[_; 4]>::new();
        let mut chosen = None;
        for (k, piece) in pieces.iter().enumerate() {
            let last = k + 1 == pieces.len();
            let counts: Dims = piece.spans.iter().map(|span| span.count).collect();
            let (mut index, mut inside) = (Index::default(), Operand::Literal(1));
            for (axis, stride) in strides(&counts).enumerate() {
                let span = piece.spans[axis];
                let mut within = coordinates[axis].clone();
                if last && certain {
                    within.offset -= span.start as i64;
                } else if span != Span::whole(extents[axis]) {
                    within = self.enter(within, span, branching, &mut inside);
                }
                index.add(&within, stride);
            }
            let visits = if piece.partly_hidden { Visits::AtMostOnce } else { Visits::Once };
            let repeated = piece.value.len() != piece.len();
            let entry =
                self.at(index, if repeated { Visits::Repeatedly } else { visits.max(at.visits) });
            if pieces.len() == 1 {
                return self.value_as(&piece.value, &entry, elem);
            }
            let chosen = *chosen.get_or_insert_with(|| self.code.declare("$T $#;", elem, &[]));
            if branching && !last {
                self.code.open("if ($0) {", &[inside]);
            }
            let value = self.value_as(&piece.value, &entry, elem);
            if branching || last {
                self.code.statement("$0 = $1;", &[chosen, value]);
            } else {
                candidates.push([chosen, inside, value]);
            }
            if branching && !last {
                self.code.close();
                self.code.open("else {", &[]);
            }
        }
        if branching {
            (1..pieces.len()).for_each(|_| self.code.close());
        }
        candidates.iter().rev().for_each(|each| self.code.statement("$0 = $1 ? $2 : $0;", each));
        chosen.expect("there is a piece")
    }

    /// Of a mask, what it selects and what stands elsewhere. Work-items outside the mask neither load
    /// nor compute what only the selection needs.
    pub(super) fn choose_by_mask(&mut self, elem: Elem, inputs: &[Array], at: &At) -> Operand {
        let [mask, elsewhere] = [self.value(&inputs[0], at), self.value_as(&inputs[2], at, elem)];
        self.compute_kept(&inputs[1], at, &mut Vec::new());
        let chosen = self.code.declare("$T $# = $0;", elem, &[elsewhere]);
        self.code.open("if ($0) {", &[mask]);
        let some = self.at(at.index.clone(), at.visits.max(Visits::AtMostOnce));
        let selected = self.value_as(&inputs[1], &some, elem);
        self.code.statement("$0 = $1;", &[chosen, selected]);
        self.code.close();
        chosen
    }

    /// Computes those of a node's element-wise operands that are to be stored, and so needed everywhere.
    fn compute_kept(&mut self, node: &Array, at: &At, seen: &mut Vec<Array>) {
        if node.is_among(seen) || !node.is_pending() || node.as_constant().is_some() {
            return;
        }
        seen.push(node.clone());
        if node.is_among(&self.required) || self.is_worth_keeping(node) {
            self.value(node, at);
        } else if let Some(Expr::Map(..) | Expr::Cast(..) | Expr::Narrow(_)) =
            node.expr().as_deref()
        {
            node.for_each_input(|input| self.compute_kept(input, at, seen));
        }
    }

    /// The pieces that may hold an element at these coordinates, and whether the last of them
    /// surely covers it.
    fn within_reach<'a>(
        &self,
        pieces: &'a [Piece],
        coordinates: &[Index],
    ) -> (SmallVec<[&'a Piece; 4]>, bool) {
        let bounds: SmallVec<[_; 4]> =
            coordinates.iter().map(|coordinate| self.code.bounds(coordinate)).collect();
        let mut found = SmallVec::new();
        for piece in pieces {
            let (mut meets, mut covers) = (true, true);
            for (span, &(low, high)) in piece.spans.iter().zip(&bounds) {
                let (first, last) = (span.start as i64, (span.start + span.reach() - 1) as i64);
                meets &= low <= last && first <= high;
                covers &= first <= low && high <= last && span.step == 1;
            }
            found.extend(meets.then_some(piece));
            if covers {
                return (found, true);
            }
        }
        // No work-item gets here, as in a branch that another piece always takes.
        if found.is_empty() {
            found.push(&pieces[0]);
        }
        (found, false)
    }

    /// A coordinate's place within a span. Adds the test that it lies there to `inside`; unless
    /// the caller branches on that, the place is clamped.
    fn enter(
        &mut self,
        mut coordinate: Index,
        span: Span,
        branching: bool,
        inside: &mut Operand,
    ) -> Index {
        coordinate.offset -= span.start as i64;
        coordinate.movable = true;
        let reach = span.reach();
        let bounds = [self.code.emit(&coordinate), self.code.word(reach - 1)];
        let from_start = if branching {
            self.code.guarded(coordinate, reach)
        } else {
            let clamped = self.code.uint("min($0, $1)", &bounds);
            self.code.index(clamped, reach)
        };
        let (mut skew, within) = self.code.split(&from_start, span.step);
        skew.movable = false;
        let operands = [*inside, bounds[0], bounds[1], self.code.emit(&skew)];
        *inside = self.code.value("$0 & ($1 <= $2) & ($3 == 0)", Elem::Bool, &operands);
        within
    }
}
