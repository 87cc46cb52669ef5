//! The instructions that find an element among the pieces of a concatenation or an insertion.

use super::cost::Graph;
use super::fuse::{At, Fuser, Visits};
use super::kernel::{Action, IndexOp, Operand};
use super::snapshot::Id;
use crate::elem::Elem;
use crate::ir::{Index, Piece, Span};
use crate::shape::{Dims, strides};
use smallvec::SmallVec;

impl Fuser<'_> {
    /// Branches, so that only the piece that holds the element is computed. Where the other pieces cost
    /// little, the kernel computes them all instead, at clamped coordinates, and selects. With no branch
    /// in the way, a GPU overlaps the loads.
    pub fn choose_piece(
        &mut self,
        elem: Elem,
        extents: &Dims,
        pieces: &[Piece<Id>],
        at: &At,
    ) -> Operand {
        let coordinates = self.body.indices.coordinates(&at.index, extents.iter().copied());
        let count = pieces.len();
        let (pieces, certain) = match self.graph.mode.specialises {
            true => self.within_reach(pieces, &coordinates),
            false => (pieces.iter().collect(), false),
        };
        self.is_specialised |= pieces.len() < count;
        let branching = self.graph.needs_branches(&pieces, extents.iter().product());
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
                    within = self.enter_span(within, span, branching, &mut inside);
                }
                index.add(&within, stride);
            }
            let visits = if piece.partly_hidden { Visits::AtMostOnce } else { Visits::Once };
            let is_broadcast = self.graph[piece.value].len != piece.len();
            let entry = self
                .at(index, if is_broadcast { Visits::Repeatedly } else { visits.max(at.visits) });
            if pieces.len() == 1 {
                return self.value_as(piece.value, &entry, elem);
            }
            let chosen = *chosen.get_or_insert_with(|| self.body.push(Action::Declare, elem, &[]));
            if branching && !last {
                self.body.act(Action::If, &[inside]);
            }
            let value = self.value_as(piece.value, &entry, elem);
            if branching || last {
                self.body.act(Action::Assign, &[chosen, value]);
            } else {
                candidates.push([chosen, inside, value]);
            }
            if branching && !last {
                self.body.end();
                self.body.act(Action::Else, &[]);
            }
        }
        if branching {
            (1..pieces.len()).for_each(|_| self.body.end());
        }
        candidates.iter().rev().for_each(|each| _ = self.body.act(Action::AssignIf, each));
        chosen.expect("there is a piece")
    }

    /// Returns the pieces that may hold an element at these coordinates, and whether the last of them
    /// surely covers it.
    fn within_reach<'a>(
        &self,
        pieces: &'a [Piece<Id>],
        coordinates: &[Index],
    ) -> (SmallVec<[&'a Piece<Id>; 4]>, bool) {
        let bounds: SmallVec<[_; 4]> =
            coordinates.iter().map(|coordinate| self.body.indices.bounds(coordinate)).collect();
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

    /// Returns a coordinate's place within a span, and adds the test that it lies there to `inside`.
    /// Unless the caller branches on that test, the place is clamped.
    fn enter_span(
        &mut self,
        mut coordinate: Index,
        span: Span,
        branching: bool,
        inside: &mut Operand,
    ) -> Index {
        coordinate.offset -= span.start as i64;
        coordinate.movable = true;
        let reach = span.reach();
        let bounds = [self.body.value_of(&coordinate), self.body.word(reach - 1)];
        let from_start = match branching {
            true => self.body.indices.guarded(coordinate, reach),
            false => self.body.position(IndexOp::Clamp, &bounds, reach),
        };
        let (mut skew, within) = self.body.indices.split(&from_start, span.step);
        skew.movable = false;
        let operands = [*inside, bounds[0], bounds[1], self.body.value_of(&skew)];
        *inside = self.body.push(Action::IsInSpan, Elem::Bool, &operands);
        within
    }
}
