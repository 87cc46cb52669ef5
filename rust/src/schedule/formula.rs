//! The instructions for an element of a small convolution, of a curve through knots, or of a reflection.

use super::fuse::{At, Fuser, Visits};
use super::kernel::{Action, IndexOp, Operand};
use super::snapshot::Id;
use crate::elem::Elem;
use crate::ir::{Formula, Index};
use crate::shape::{Dims, strides};

impl Fuser<'_> {
    pub fn follow(&mut self, formula: &Formula, inputs: &[Id], elem: Elem, at: &At) -> Operand {
        match *formula {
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
