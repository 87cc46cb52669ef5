//! Nodes whose element is made from elements at places that it works out itself: a small
//! convolution, a curve through knots, a mirror image. They fuse like any others.

use super::lower::{At, Lowering, Visits};
use super::node::{Array, Edges, Expr, Inputs, walk};
use crate::codegen::{Index, Operand};
use crate::elem::Elem;
use crate::error::Result;
use crate::ops::operators::MULTIPLY;
use crate::shape::{Dims, Shape, strides};
use std::slice::from_ref;

#[derive(Hash)]
pub enum Formula {
    /// Of a matrix and its taps: `size` results of their full convolution, from `start` on.
    Stencil { extents: [usize; 2], taps: [usize; 2], start: [usize; 2], size: [usize; 2] },
    /// Of points, stored knots, their values and a fill: linear interpolation in a mode of `knots.cl`.
    Curve { mode: usize },
    /// The first `rows` of each column of an array, in which the `chosen` dimensions, one bit each,
    /// are reflected: position `k` stands for `-k`.
    Image { dims: Dims, chosen: u32, rows: usize },
    /// An array that equals the conjugate of its image, from one that has its positions up to the
    /// middle of the first chosen dimension.
    Hermitian { dims: Dims, chosen: u32 },
}

impl Formula {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Stencil { .. } => "convolve",
            Self::Curve { .. } => "interpolate",
            Self::Image { .. } | Self::Hermitian { .. } => "mirror",
        }
    }

    /// As `Op::cost`, beyond reading one element of the first input.
    pub(super) fn cost(&self) -> usize {
        match self {
            Self::Stencil { taps, .. } => 3 * taps[0] * taps[1],
            Self::Curve { .. } => 72,
            Self::Image { .. } | Self::Hermitian { .. } => 3,
        }
    }
}

impl Array {
    /// The inputs are floats of one precision, as the formula lists them.
    pub fn by_formula(formula: Formula, inputs: &[&Self], shape: Shape) -> Result<Self> {
        for input in inputs {
            input.settle_narrowing()?;
            input.settle_guesses()?;
        }
        let inputs: Inputs = inputs.iter().copied().cloned().collect();
        Ok(Self::pending(&inputs[0].device.clone(), shape, Expr::Formula(formula, inputs)))
    }

    pub(super) fn has_formula(&self, test: impl Fn(&Formula) -> bool) -> bool {
        matches!(self.expr().as_deref(), Some(Expr::Formula(formula, _)) if test(formula))
    }

    /// Whether it is pending work on a spectrum of which half is stored.
    pub fn rests_on_half_spectrum(&self) -> bool {
        let is_half = |formula: &Formula| matches!(formula, Formula::Hermitian { .. });
        walk(from_ref(self), Edges::Inputs).iter().any(|node| node.has_formula(is_half))
    }
}

impl Lowering<'_> {
    pub fn follow(&mut self, formula: &Formula, inputs: &[Array], elem: Elem, at: &At) -> Operand {
        match *formula {
            Formula::Stencil { extents, taps, start, size } => {
                let place = self.code.coordinates(&at.index, size.into_iter());
                let [down, across] = [0, 1].map(|axis| {
                    let first = Index { movable: true, ..place[axis].clone() };
                    let is_inside =
                        start[axis] + 1 >= taps[axis] && start[axis] + size[axis] <= extents[axis];
                    let reach = |tap| {
                        let offset = first.offset + start[axis] as i64 - tap as i64;
                        self.within(Index { offset, ..first.clone() }, extents[axis], is_inside)
                    };
                    (0..taps[axis]).map(reach).collect::<Vec<_>>()
                });
                self.sum_terms(inputs, &down, &across, elem, at.visits.max(Visits::AtMostOnce))
            }
            Formula::Curve { mode } => self.interpolate(inputs, mode, elem, at),
            Formula::Image { ref dims, chosen, rows } => {
                let extents = (0..dims.len()).map(|axis| if axis == 0 { rows } else { dims[axis] });
                let place = self.code.coordinates(&at.index, extents);
                let image = joined(&self.reflect(&place, dims, chosen), dims);
                let image = self.at(image, at.visits.max(Visits::AtMostOnce));
                self.value(&inputs[0], &image)
            }
            Formula::Hermitian { ref dims, chosen } => self.complete(&inputs[0], dims, chosen, at),
        }
    }

    /// A coordinate that is safe to read at, and the condition under which it is the one asked for.
    fn within(&mut self, coordinate: Index, extent: usize, is_inside: bool) -> (Index, Operand) {
        if is_inside {
            return (coordinate, Operand::Literal(1));
        }
        let bounds = [self.code.emit(&coordinate), self.code.word(extent - 1)];
        let clamped = self.code.uint("min($0, $1)", &bounds);
        (self.code.index(clamped, extent), self.code.value("$0 <= $1", Elem::Bool, &bounds))
    }

    /// Terms outside the matrix are left out, so that an infinite tap spoils only what it touches.
    fn sum_terms(
        &mut self,
        inputs: &[Array],
        down: &[(Index, Operand)],
        across: &[(Index, Operand)],
        elem: Elem,
        visits: Visits,
    ) -> Operand {
        let (source, taps) = (&inputs[0], &inputs[1]);
        let product = MULTIPLY.form(&[source.elem(), taps.elem()], false).expect("they are floats");
        let mut sum = self.code.value("($T)0", elem, &[]);
        let terms = across.iter().flat_map(|column| down.iter().map(move |row| (row, column)));
        for (tap, (row, column)) in (0..).zip(terms) {
            let mut index = row.0.clone();
            index.add(&column.0, source.shape.rows() as i64);
            let tap = self.code.index(Operand::Literal(tap), taps.len());
            let places = [self.at(index, visits), self.at(tap, Visits::Repeatedly)];
            let factors = [self.value(source, &places[0]), self.value(taps, &places[1])];
            let term = self.code.value(product.text, elem, &factors);
            sum = self.code.value("($2 & $3) ? $0 + $1 : $0", elem, &[sum, term, row.1, column.1]);
        }
        sum
    }

    fn interpolate(&mut self, inputs: &[Array], mode: usize, elem: Elem, at: &At) -> Operand {
        let [points, knots, values, fill] = inputs else { unreachable!("a curve has four inputs") };
        let (point, fill) = (self.value(points, at), self.value(fill, at));
        let anywhere = self.code.index(Operand::Literal(0), knots.len());
        let table = self.source(knots, anywhere);
        let [count, mode] = [knots.len(), mode].map(|word| self.code.word(word));
        let search = "const kn_place_$R $# = kn_locate_$R($0, $1, $2, $3);";
        let place = self.code.declare(search, elem, &[table, count, point, mode]);
        let interval = self.code.uint("$0.k", &[place]);
        let interval = self.code.index(interval, knots.len() - 1);
        let [left, right] = [0, 1].map(|offset| {
            let end = self.at(Index { offset, ..interval.clone() }, Visits::Repeatedly);
            self.value(values, &end)
        });
        let operands = [place, point, left, right, mode, fill];
        self.code.value("kn_linear_$R($0, $1, $2, $3, $4, $5)", elem, &operands)
    }

    fn reflect(&mut self, place: &[Index], dims: &Dims, chosen: u32) -> Vec<Index> {
        let mut image = place.to_vec();
        for axis in (0..dims.len()).filter(|axis| chosen >> axis & 1 == 1) {
            let operands = [self.code.emit(&place[axis]), self.code.word(dims[axis])];
            let opposite = self.code.uint("$0 ? $1 - $0 : 0", &operands);
            image[axis] = self.code.index(opposite, dims[axis]);
        }
        image
    }

    /// Where an element and its image are both stored they agree only up to rounding, so the first
    /// stands for both.
    fn complete(&mut self, half: &Array, dims: &Dims, chosen: u32, at: &At) -> Operand {
        let (axis, mut stored) = (chosen.trailing_zeros() as usize, dims.clone());
        stored[axis] = half.len() / (dims.iter().product::<usize>() / dims[axis]);
        let place = self.code.coordinates(&at.index, dims.iter().copied());
        let image = self.reflect(&place, dims, chosen);
        let places =
            [&place[axis], &image[axis], &joined(&place, &stored), &joined(&image, &stored)];
        let places = places.map(|index| self.code.emit(index));
        let is_later = self.code.value("$0 == $1 ? $2 > $3 : $0 > $1", Elem::Bool, &places);
        let is_own_image = self.code.value("$0 == $1 && $2 == $3", Elem::Bool, &places);
        let first = self.code.uint("$0 ? $2 : $1", &[is_later, places[2], places[3]]);
        let first = self.code.index(first, half.len());
        let first = self.at(first, Visits::Repeatedly);
        let operands = [self.value(half, &first), is_later, is_own_image];
        self.code.value("($T)($0.x, $2 ? 0 : $1 ? -$0.y : $0.y)", half.elem(), &operands)
    }
}

/// The index of these coordinates in a dense array.
fn joined(place: &[Index], dims: &Dims) -> Index {
    let mut index = Index::default();
    place.iter().zip(strides(dims)).for_each(|(coordinate, stride)| index.add(coordinate, stride));
    index
}
