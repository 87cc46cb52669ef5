//! Finds a slice, transpose or broadcast within the matrix that it views, so that it need not be copied.

use super::array::Array;
use crate::error::Result;
use crate::ir::{Expr, Index, Indices};
use crate::runtime::Buffer;
use crate::shape::strides;
use smallvec::SmallVec;
use std::rc::Rc;

/// This is a matrix as it lies in a buffer: element `(i, j, ...)` is at `offset + i*strides[0] + ...`.
pub struct Strided {
    pub buffer: Rc<Buffer>,
    pub offset: usize,
    /// A stride counts elements, and is 0 for a dimension of one element.
    pub strides: Vec<i64>,
}

impl Array {
    /// Does as `buffer`, but does not copy a view of something else.
    pub fn strided(&self) -> Result<Strided> {
        let (base, offset, strides) = self.within_base()?;
        Ok(Strided { buffer: base.buffer()?, offset, strides })
    }

    /// Returns the array of which this is a part, and the offset and the strides there.
    pub(super) fn within_base(&self) -> Result<(Self, usize, Vec<i64>)> {
        self.resolve_demotion()?;
        let (mut indices, mut index, dims) =
            (Indices::default(), Index::default(), self.shape().dims());
        let mut coordinates = SmallVec::<[_; 2]>::new();
        for (axis, stride) in strides(dims).enumerate() {
            let coordinate = indices.given(axis, dims[axis]);
            index.add(&coordinate, if dims[axis] > 1 { stride } else { 0 });
            coordinates.push(coordinate);
        }
        let is_strided = |found: &Index| {
            coordinates.iter().filter(|each| found.weight_of(each) != 0).count()
                == found.terms.len()
        };
        let mut node = self.clone();
        loop {
            let (source, found) = match node.expr().as_deref() {
                Some(Expr::Demote(source)) if source.elem() == node.elem() => {
                    (source.clone(), Some(index.clone()))
                }
                // Computing a large source for the sake of a small part pays only if it is kept.
                Some(Expr::View(source, layout))
                    if source.len() <= node.len()
                        || source.is_held()
                        || source.is_view_of_stored() =>
                {
                    (source.clone(), layout.locate(&mut indices, &index))
                }
                _ => break,
            };
            let Some(found) = found.filter(is_strided) else { break };
            (node, index) = (source, found);
        }
        let strides = coordinates.iter().map(|each| index.weight_of(each)).collect();
        Ok((node, index.offset as usize, strides))
    }

    fn is_view_of_stored(&self) -> bool {
        match self.expr().as_deref() {
            Some(Expr::View(source, _)) => source.is_view_of_stored(),
            other => other.is_none(),
        }
    }
}
