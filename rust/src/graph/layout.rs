//! Where the elements of a view, or of a piece of a matrix, lie.

use super::Array;
use crate::codegen::{Builder, Index, Operand};
use smallvec::SmallVec;

/// Which position along an axis its coordinate `k` stands for.
#[derive(Clone)]
pub enum Pick {
    Each,
    /// `(k + shift) % len`.
    Turned(usize),
    /// The one-based position `list(k)`, which is at most `bound`.
    Listed {
        list: Array,
        bound: usize,
    },
}

#[derive(Clone)]
pub struct Axis {
    pub len: usize,
    pub stride: i64,
    pub pick: Pick,
}

impl Axis {
    pub fn new(len: usize, stride: i64) -> Self {
        Self { len, stride, pick: Pick::Each }
    }
}

/// Maps a column-major index over the axes to an index into a source.
#[derive(Clone)]
pub struct Layout {
    pub(super) offset: i64,
    pub(super) axes: SmallVec<[Axis; 3]>,
}

impl Layout {
    /// Drops axes of one element and joins neighbours that run on from each other.
    pub fn new(offset: i64, axes: impl IntoIterator<Item = Axis>) -> Self {
        let mut joined = SmallVec::<[Axis; 3]>::new();
        for axis in axes {
            match (joined.last_mut(), &axis.pick) {
                (_, Pick::Each | Pick::Turned(_)) if axis.len == 1 => {}
                (Some(Axis { len, stride, pick: Pick::Each }), Pick::Each)
                    if *stride * *len as i64 == axis.stride =>
                {
                    *len *= axis.len;
                }
                _ => joined.push(axis),
            }
        }
        Self { offset, axes: joined }
    }

    pub fn strided(offset: i64, axes: impl IntoIterator<Item = (usize, i64)>) -> Self {
        Self::new(offset, axes.into_iter().map(|(len, stride)| Axis::new(len, stride)))
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }

    pub(super) fn lists(&self) -> impl Iterator<Item = &Array> {
        self.axes.iter().filter_map(|axis| match &axis.pick {
            Pick::Listed { list, .. } => Some(list),
            _ => None,
        })
    }

    /// Whether it reaches every element of a source of this length.
    pub(super) fn covers(&self, len: usize) -> bool {
        let moving = self.axes.iter().filter(|axis| axis.stride != 0);
        let mut steps: SmallVec<[_; 4]> =
            moving.map(|axis| (axis.stride.abs(), axis.len as i64)).collect();
        steps.sort_unstable();
        let reached =
            steps.iter().try_fold(1, |next, &(stride, len)| (stride == next).then_some(next * len));
        reached == Some(len as i64) && self.lists().next().is_none()
    }

    /// Whether it takes a source of this length as it stands.
    pub(super) fn is_identity(&self, len: usize) -> bool {
        self.len() == len
            && matches!(self.axes[..], [] | [Axis { stride: 1, pick: Pick::Each, .. }])
    }

    /// Whether it takes the whole of a source of this length several times over.
    pub(super) fn repeats(&self, len: usize) -> bool {
        matches!(self.axes[..], [
            Axis { len: first, stride: 1, pick: Pick::Each },
            Axis { stride: 0, pick: Pick::Each, .. },
        ] if first == len)
    }

    /// Whether it takes each element at most once, and all from one of the runs of this length.
    pub(super) fn stays_within(&self, run: usize) -> bool {
        let [Axis { len, stride, pick: Pick::Each }] = self.axes[..] else { return false };
        stride != 0
            && self.offset / run as i64 == (self.offset + stride * (len as i64 - 1)) / run as i64
    }

    /// Whether the two surely have no element in common.
    pub(super) fn is_apart_from(&self, other: &Self) -> bool {
        let mut code = Builder::default();
        let [own, others] = [self, other].map(|layout| {
            let mut index = Index { offset: layout.offset, ..Index::default() };
            for (number, axis) in (0..).zip(&layout.axes) {
                let reach =
                    if let Pick::Listed { bound, .. } = axis.pick { bound } else { axis.len };
                index.add(&code.index(Operand::Literal(number), reach), axis.stride);
            }
            index
        });
        code.disjoint(&own, &others)
    }

    /// The length of the first axis, if neighbours in the source lie along a later one.
    pub(super) fn transposed_rows(&self) -> Option<usize> {
        let (first, later) = self.axes.split_first()?;
        let crossed = first.stride.abs() > 1 && later.iter().any(|axis| axis.stride.abs() == 1);
        crossed.then_some(first.len)
    }
}

impl std::hash::Hash for Layout {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.offset, self.axes.len()).hash(state);
        for Axis { len, stride, pick } in &self.axes {
            let pick = match *pick {
                Pick::Each => 0,
                Pick::Turned(shift) => 2 * shift + 1,
                Pick::Listed { bound, .. } => 2 * bound + 2,
            };
            (len, stride, pick).hash(state);
        }
    }
}

/// Evenly spaced, rising positions along one dimension, from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub step: usize,
    pub count: usize,
}

impl Span {
    pub fn run(start: usize, count: usize) -> Self {
        Self { start, step: 1, count }
    }

    pub fn whole(count: usize) -> Self {
        Self::run(0, count)
    }

    /// The positions from its first to its last.
    pub(super) fn reach(&self) -> usize {
        (self.count - 1) * self.step + 1
    }
}

/// A region of a matrix.
pub type Spans = SmallVec<[Span; 3]>;

/// A region of a matrix and what fills it: one value for each element, or one for all.
#[derive(Clone)]
pub struct Piece {
    pub spans: Spans,
    pub value: Array,
    /// An earlier piece overlaps this one.
    pub partly_hidden: bool,
}

impl Piece {
    /// What fills an array of these extents wherever no earlier piece does.
    pub fn background(extents: &[usize], value: Array) -> Self {
        Self {
            spans: extents.iter().copied().map(Span::whole).collect(),
            value,
            partly_hidden: true,
        }
    }

    pub(super) fn is_apart_from(&self, region: &[Span]) -> bool {
        let before = |a: &Span, b: &Span| a.start + a.reach() <= b.start;
        self.spans.iter().zip(region).any(|(a, b)| before(a, b) || before(b, a))
    }

    /// The elements of its region, hidden or not.
    pub(super) fn len(&self) -> usize {
        self.spans.iter().map(|span| span.count).product()
    }
}
