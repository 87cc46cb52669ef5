//! The instructions for an element of a small convolution, of a curve through knots, or of a reflection.

use super::fuse::{At, Fuser, Visits};
use super::kernel::{Action, IndexOp, Operand};
use super::snapshot::Id;
use crate::elem::Elem;
use crate::ir::{Formula, Index};
use crate::ops::Few;
use crate::ops::operators::MULTIPLY;
use crate::shape::{Dims, strides};

impl Fuser<'_> {
    pub fn follow(&mut self, formula: &Formula, inputs: &[Id], elem: Elem, at: &At) -> Operand {
        match *formula {
            Formula::Stencil { extents, taps, start, size } => {
                let place = self.body.indices.coordinates(&at.index, size.into_iter());
                let [down, across] = [0, 1].map(|axis| {
                    let first = Index { movable: true, ..place[axis].clone() };
                    let is_inside =
                        start[axis] + 1 >= taps[axis] && start[axis] + size[axis] <= extents[axis];
                    let reach = |tap| {
                        let offset = first.offset + start[axis] as i64 - tap as i64;
                        self.clamped(Index { offset, ..first.clone() }, extents[axis], is_inside)
                    };
                    (0..taps[axis]).map(reach).collect::<Vec<_>>()
                });
                self.sum_terms(inputs, &down, &across, elem, at.visits.max(Visits::AtMostOnce))
            }
            Formula::Curve { mode } => self.interpolate(inputs, mode, elem, at),
            Formula::Reflection { ref dims, chosen, rows } => {
                let extents = (0..dims.len()).map(|axis| if axis == 0 { rows } else { dims[axis] });
                let place = self.body.indices.coordinates(&at.index, extents);
                let reflection = joined(&self.reflect(&place, dims, chosen), dims);
                let reflection = self.at(reflection, at.visits.max(Visits::AtMostOnce));
                self.value(inputs[0], &reflection)
            }
            Formula::Hermitian { ref dims, chosen } => self.complete(inputs[0], dims, chosen, at),
        }
    }

    /// Returns a coordinate that is safe to read at, and the condition under which it is the one asked for.
    fn clamped(&mut self, coordinate: Index, extent: usize, is_inside: bool) -> (Index, Operand) {
        if is_inside {
            return (coordinate, Operand::Literal(1));
        }
        let bounds = [self.body.value_of(&coordinate), self.body.word(extent - 1)];
        (
            self.body.position(IndexOp::Clamp, &bounds, extent),
            self.body.push(Action::IsWithin, Elem::Bool, &bounds),
        )
    }

    /// Terms outside the matrix are left out, so that an infinite tap spoils only what it touches.
    fn sum_terms(
        &mut self,
        inputs: &[Id],
        down: &[(Index, Operand)],
        across: &[(Index, Operand)],
        elem: Elem,
        visits: Visits,
    ) -> Operand {
        let (source, taps) = (inputs[0], inputs[1]);
        let elems = Few::from_iter([self.elem(source), self.elem(taps)]);
        let mut sum = self.body.push(Action::Zero, elem, &[]);
        let terms = across.iter().flat_map(|column| down.iter().map(move |row| (row, column)));
        for (tap, (row, column)) in (0..).zip(terms) {
            let mut index = row.0.clone();
            index.add(&column.0, self.graph[source].rows as i64);
            let tap = self.body.indices.given(Operand::Literal(tap), self.graph[taps].len);
            let places = [self.at(index, visits), self.at(tap, Visits::Repeatedly)];
            let factors = [self.value(source, &places[0]), self.value(taps, &places[1])];
            let term =
                self.body.push(Action::Apply(&MULTIPLY, elems.clone(), false), elem, &factors);
            sum = self.body.push(Action::AddIf, elem, &[sum, term, row.1, column.1]);
        }
        sum
    }

    fn interpolate(&mut self, inputs: &[Id], mode: usize, elem: Elem, at: &At) -> Operand {
        let &[points, knots, values, fill] = inputs else {
            unreachable!("a curve has four inputs")
        };
        let (point, fill, len) =
            (self.value(points, at), self.value(fill, at), self.graph[knots].len);
        let anywhere = self.body.indices.given(Operand::Literal(0), len);
        let table = self.bind_input(knots, anywhere);
        let [count, mode] = [len, mode].map(|word| self.body.word(word));
        let [place, interval] =
            self.body.push_for(Action::FindKnot, elem, &[table, count, point, mode]);
        let interval = self.body.indices.given(interval, len - 1);
        let [left, right] = [0, 1].map(|offset| {
            let end = self.at(Index { offset, ..interval.clone() }, Visits::Repeatedly);
            self.value(values, &end)
        });
        self.body.push(Action::Interpolate, elem, &[place, point, left, right, mode, fill])
    }

    fn reflect(&mut self, place: &[Index], dims: &Dims, chosen: u32) -> Vec<Index> {
        let mut reflection = place.to_vec();
        for axis in (0..dims.len()).filter(|axis| chosen >> axis & 1 == 1) {
            let operands = [self.body.value_of(&place[axis]), self.body.word(dims[axis])];
            reflection[axis] = self.body.position(IndexOp::Reflect, &operands, dims[axis]);
        }
        reflection
    }

    /// Where an element and its reflection are both stored they agree only up to rounding, so the first
    /// stands for both.
    fn complete(&mut self, half: Id, dims: &Dims, chosen: u32, at: &At) -> Operand {
        let (axis, mut stored, len) =
            (chosen.trailing_zeros() as usize, dims.clone(), self.graph[half].len);
        stored[axis] = len / (dims.iter().product::<usize>() / dims[axis]);
        let place = self.body.indices.coordinates(&at.index, dims.iter().copied());
        let reflection = self.reflect(&place, dims, chosen);
        let places = [
            &place[axis],
            &reflection[axis],
            &joined(&place, &stored),
            &joined(&reflection, &stored),
        ];
        let places = places.map(|index| self.body.value_of(index));
        let [is_reflected, is_own_reflection, first] =
            self.body.push_for(Action::FirstOfPair, Elem::U32, &places);
        let first = self.body.indices.given(first, len);
        let first = self.at(first, Visits::Repeatedly);
        let operands = [self.value(half, &first), is_reflected, is_own_reflection];
        self.body.push(Action::Conjugate, self.elem(half), &operands)
    }
}

/// Returns the index of these coordinates in a dense array.
fn joined(place: &[Index], dims: &Dims) -> Index {
    let mut index = Index::default();
    place.iter().zip(strides(dims)).for_each(|(coordinate, stride)| index.add(coordinate, stride));
    index
}
