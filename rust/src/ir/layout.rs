//! Where the elements of a view, or of a piece of a matrix, lie.

use super::index::{Index, Indices};
use smallvec::SmallVec;

/// A pick says which position along an axis the coordinate `k` stands for.
#[derive(Clone, PartialEq, Hash)]
pub enum Pick<N> {
    /// The position is `k`.
    Strided,
    /// The position is `(k + shift) % len`.
    Rolled(usize),
    /// The position is `list(k)`, which counts from 1 and is at most `bound`.
    Gathered { list: N, bound: usize },
}

#[derive(Clone, PartialEq, Hash)]
pub struct Axis<N> {
    pub len: usize,
    pub stride: i64,
    pub pick: Pick<N>,
}

impl<N> Axis<N> {
    pub fn new(len: usize, stride: i64) -> Self {
        Self { len, stride, pick: Pick::Strided }
    }
}

/// A layout maps a column-major index over its axes to an index into a source.
#[derive(Clone, PartialEq, Hash)]
pub struct Layout<N> {
    pub offset: i64,
    /// More axes in place would make every node, and every copy of one, larger.
    pub axes: SmallVec<[Axis<N>; 2]>,
}

impl<N> Layout<N> {
    /// Drops axes of one element, and joins neighbours that run on from each other.
    pub fn new(offset: i64, axes: impl IntoIterator<Item = Axis<N>>) -> Self {
        let mut joined = SmallVec::<[Axis<N>; 2]>::new();
        for axis in axes {
            match (joined.last_mut(), &axis.pick) {
                (_, Pick::Strided | Pick::Rolled(_)) if axis.len == 1 => {}
                (Some(Axis { len, stride, pick: Pick::Strided }), Pick::Strided)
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

    /// Returns the layout that takes the first `len` elements in order.
    pub fn dense(len: usize) -> Self {
        Self::strided(0, [(len, 1)])
    }

    pub fn renamed<M>(&self, mut rename: impl FnMut(&N) -> M) -> Layout<M> {
        let mut axes = SmallVec::new();
        for &Axis { len, stride, ref pick } in &self.axes {
            let pick = match *pick {
                Pick::Strided => Pick::Strided,
                Pick::Rolled(shift) => Pick::Rolled(shift),
                Pick::Gathered { ref list, bound } => Pick::Gathered { list: rename(list), bound },
            };
            axes.push(Axis { len, stride, pick });
        }
        Layout { offset: self.offset, axes }
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }

    pub fn lists(&self) -> impl Iterator<Item = &N> {
        self.axes.iter().filter_map(|axis| match &axis.pick {
            Pick::Gathered { list, .. } => Some(list),
            _ => None,
        })
    }

    pub fn gathers(&self) -> bool {
        self.lists().next().is_some()
    }

    /// Returns the index into the source for an index into the view, if every axis is strided.
    pub fn locate<V: PartialEq>(&self, indices: &mut Indices<V>, index: &Index) -> Option<Index> {
        let coordinates = indices.coordinates(index, self.axes.iter().map(|axis| axis.len));
        let mut found = Index { offset: self.offset, ..Index::default() };
        for (axis, coordinate) in self.axes.iter().zip(&coordinates) {
            matches!(axis.pick, Pick::Strided).then(|| found.add(coordinate, axis.stride))?;
        }
        Some(indices.simplest(&found))
    }

    /// Tells whether the layout reaches every element of a source of this length.
    pub fn covers(&self, len: usize) -> bool {
        let moving = self.axes.iter().filter(|axis| axis.stride != 0);
        let mut steps: SmallVec<[_; 4]> =
            moving.map(|axis| (axis.stride.abs(), axis.len as i64)).collect();
        steps.sort_unstable();
        let reached =
            steps.iter().try_fold(1, |next, &(stride, len)| (stride == next).then_some(next * len));
        reached == Some(len as i64) && !self.gathers()
    }

    /// Tells whether the layout takes a source of this length as it stands.
    pub fn is_identity(&self, len: usize) -> bool {
        matches!(self.axes[..], [] | [Axis { stride: 1, pick: Pick::Strided, .. }])
            && self.len() == len
    }

    /// Tells whether the layout takes the whole of a source of this length several times over.
    pub fn broadcasts(&self, len: usize) -> bool {
        matches!(self.axes[..], [
            Axis { len: first, stride: 1, pick: Pick::Strided },
            Axis { stride: 0, pick: Pick::Strided, .. },
        ] if first == len)
    }

    /// Tells whether the layout takes each element at most once, and all from one run of this length.
    pub fn stays_within(&self, run: usize) -> bool {
        let [Axis { len, stride, pick: Pick::Strided }] = self.axes[..] else { return false };
        stride != 0
            && self.offset / run as i64 == (self.offset + stride * (len as i64 - 1)) / run as i64
    }

    /// Tells whether the two layouts surely have no element in common.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let mut indices = Indices::default();
        let [own, others] = [self, other].map(|layout| {
            let mut index = Index { offset: layout.offset, ..Index::default() };
            for (number, axis) in layout.axes.iter().enumerate() {
                let reach =
                    if let Pick::Gathered { bound, .. } = axis.pick { bound } else { axis.len };
                index.add(&indices.given(number, reach), axis.stride);
            }
            index
        });
        indices.disjoint(&own, &others)
    }

    /// Returns the length of the first axis, if neighbours in the source lie along a later one.
    pub fn transposed_rows(&self) -> Option<usize> {
        let (first, later) = self.axes.split_first()?;
        let crossed = first.stride.abs() > 1 && later.iter().any(|axis| axis.stride.abs() == 1);
        crossed.then_some(first.len)
    }
}

/// A span is evenly spaced, rising positions along one dimension, counted from 0.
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

    /// Counts the positions from the span's first to its last.
    pub fn reach(&self) -> usize {
        (self.count - 1) * self.step + 1
    }
}

/// One span for each dimension makes a region of a matrix.
pub type Spans = SmallVec<[Span; 3]>;

/// A piece is a region of a matrix and what fills it: one value for each element, or one for all.
#[derive(Clone, PartialEq, Hash)]
pub struct Piece<N> {
    pub spans: Spans,
    pub value: N,
    /// An earlier piece overlaps this one.
    pub partly_hidden: bool,
}

impl<N> Piece<N> {
    /// Returns the piece that fills an array of these extents wherever no earlier piece does.
    pub fn background(extents: &[usize], value: N) -> Self {
        Self {
            spans: extents.iter().copied().map(Span::whole).collect(),
            value,
            partly_hidden: true,
        }
    }

    /// Counts the elements of the region, hidden or not.
    pub fn len(&self) -> usize {
        self.spans.iter().map(|span| span.count).product()
    }
}
