//! The kinds of expression. `N` names an input: a node in the graph, or a number in a snapshot of it.

use super::layout::{Layout, Piece};
use crate::elem::{Elem, Scalar};
use crate::ops::Op;
use crate::ops::reductions::Reduction;
use crate::shape::Dims;
use smallvec::SmallVec;
use std::rc::Rc;

pub type Inputs<N> = SmallVec<[N; 3]>;

/// An expression says how an element follows from its column-major index. Inputs are read by that
/// index too, so their shapes do not matter. An input of one element is broadcast.
#[derive(Clone, PartialEq, Hash)]
pub enum Expr<N> {
    Const(Scalar, Elem),
    /// The element is its own index, from 0.
    Iota,
    Map(&'static Op, Inputs<N>),
    /// A cast to a float type sets the precision, and keeps any imaginary part.
    Cast(N, Elem),
    /// A complex value becomes real if its imaginary part is all zero.
    Demote(N),
    View(N, Layout<N>),
    /// A concatenation, or an update of a slice, of these extents. The element comes from the first
    /// piece whose region holds it, or else from the last piece.
    Pieces(Dims, Vec<Piece<N>>),
    Fold(Fold<N>),
    Formula(Formula, Inputs<N>),
    Masked(Masked<N>),
    /// An inverse Fourier transform stays pending because its real part alone costs half as much.
    Transform(N),
    /// A user's kernel gives a result of this type. All its results share one list of inputs.
    Custom(Rc<[N]>, Elem),
}

/// A fold reduces the middle dimension of its source, seen as `inner` x `len` x the rest.
#[derive(Clone, PartialEq, Hash)]
pub struct Fold<N> {
    pub reduction: &'static Reduction,
    pub source: N,
    pub inner: usize,
    pub len: usize,
    pub yields_position: bool,
    /// The source holds the partial results of the chunks of a longer fold.
    pub is_second_stage: bool,
    /// In a second stage, this holds the positions or the reserves that go with the partial results.
    pub companions: Option<N>,
}

/// A masked value has the elements of `full` where `mask` holds, as `x(mask)` does.
#[derive(Clone, PartialEq, Hash)]
pub struct Masked<N> {
    pub full: N,
    pub mask: N,
    /// A variable has held this selection or one that it was made from.
    pub is_named: bool,
}

/// A formula works out for itself where to read its inputs, and fuses as a map does.
#[derive(Clone, PartialEq, Hash)]
pub enum Formula {
    /// The inputs are points, materialised knots, their values and a fill. The result is the linear
    /// interpolation in a mode of `knots.cl`.
    Curve { mode: usize },
    /// The result has the first `rows` of each column of the input, in which the `chosen` dimensions,
    /// one bit each, are reflected: position `k` stands for `-k`.
    Reflection { dims: Dims, chosen: u32, rows: usize },
    /// The result equals the conjugate of its reflection. The input has its positions up to the middle
    /// of the first chosen dimension.
    Hermitian { dims: Dims, chosen: u32 },
}

impl<N> Fold<N> {
    pub fn new(reduction: &'static Reduction, source: N, inner: usize, len: usize) -> Self {
        Self {
            reduction,
            source,
            inner,
            len,
            yields_position: false,
            is_second_stage: false,
            companions: None,
        }
    }

    /// Returns the type of what the fold keeps beside each running value of type `elem`, if anything.
    pub fn companion_elem(&self, elem: Elem) -> Option<Elem> {
        match self.yields_position {
            true => Some(Elem::U32),
            false => self.reduction.has_reserve.then_some(elem),
        }
    }
}

impl<N> Expr<N> {
    pub fn for_each_input(&self, mut visit: impl FnMut(&N)) {
        match self {
            Self::Const(..) | Self::Iota => {}
            Self::Map(_, inputs) | Self::Formula(_, inputs) => inputs.iter().for_each(visit),
            Self::Cast(source, _) | Self::Demote(source) | Self::Transform(source) => visit(source),
            Self::View(source, layout) => {
                visit(source);
                layout.lists().for_each(visit)
            }
            Self::Pieces(_, pieces) => pieces.iter().for_each(|piece| visit(&piece.value)),
            Self::Fold(fold) => [&fold.source].into_iter().chain(&fold.companions).for_each(visit),
            Self::Masked(Masked { full, mask, .. }) => [full, mask].into_iter().for_each(visit),
            Self::Custom(inputs, _) => inputs.iter().for_each(visit),
        }
    }

    pub fn inputs(&self) -> Inputs<N>
    where
        N: Clone,
    {
        let mut inputs = Inputs::new();
        self.for_each_input(|input| inputs.push(input.clone()));
        inputs
    }

    /// Returns the same expression over other names for its inputs.
    #[inline]
    pub fn renamed<M>(&self, mut rename: impl FnMut(&N) -> M) -> Expr<M> {
        let mut all = |inputs: &[N]| {
            let mut renamed = Inputs::new();
            for input in inputs {
                renamed.push(rename(input));
            }
            renamed
        };
        match self {
            Self::Const(value, elem) => Expr::Const(*value, *elem),
            Self::Iota => Expr::Iota,
            Self::Map(op, inputs) => Expr::Map(op, all(inputs)),
            Self::Formula(formula, inputs) => Expr::Formula(formula.clone(), all(inputs)),
            Self::Cast(source, elem) => Expr::Cast(rename(source), *elem),
            Self::Demote(source) => Expr::Demote(rename(source)),
            Self::Transform(source) => Expr::Transform(rename(source)),
            Self::View(source, layout) => Expr::View(rename(source), layout.renamed(rename)),
            Self::Pieces(extents, pieces) => {
                let piece = |Piece { spans, value, partly_hidden }: &Piece<N>| Piece {
                    spans: SmallVec::from_slice(spans),
                    value: rename(value),
                    partly_hidden: *partly_hidden,
                };
                Expr::Pieces(Dims::from_slice(extents), pieces.iter().map(piece).collect())
            }
            Self::Fold(fold) => Expr::Fold(Fold {
                reduction: fold.reduction,
                source: rename(&fold.source),
                inner: fold.inner,
                len: fold.len,
                yields_position: fold.yields_position,
                is_second_stage: fold.is_second_stage,
                companions: fold.companions.as_ref().map(rename),
            }),
            Self::Masked(Masked { full, mask, is_named }) => {
                Expr::Masked(Masked { full: rename(full), mask: rename(mask), is_named: *is_named })
            }
            Self::Custom(inputs, elem) => Expr::Custom(inputs.iter().map(rename).collect(), *elem),
        }
    }
}
