//! `A(i) = []` and `A(:, j) = []`.

use super::concat::concatenate;
use super::elementwise::empty_like;
use super::subscript::{IndexArg, Positions, Subscript, counts, layout, resolve_all};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::ops::operators::NOT;
use crate::run::Array;
use crate::shape::Shape;

/// Every index but one must cover its whole dimension.
pub fn delete(source: &Array, indices: &[IndexArg]) -> Result<Array> {
    let extents = source.shape().seen_through(indices.len());
    let subscripts = resolve_all(indices, source.device(), &extents)?;
    if source.len() == 0 || subscripts.iter().any(|subscript| subscript.count == 0) {
        return Ok(source.clone());
    }
    let mut partial = Vec::new();
    for (axis, subscript) in subscripts.iter().enumerate() {
        let kept = survivors(source, &indices[axis], subscript, extents[axis])?;
        partial.extend((!kept.is_empty()).then_some((axis, kept)));
    }
    let (axis, kept) = match &partial[..] {
        [] => return Ok(empty_like(source)),
        [only] => only,
        _ => return Err(Error::SUBMATRIX),
    };
    let count = kept.iter().map(|run| run.count).sum();
    if count == extents[*axis] {
        return Ok(source.clone());
    }
    let part = |run: &Subscript| {
        let mut taken: Vec<_> =
            extents.iter().map(|&extent| Subscript::even(0, 1, extent)).collect();
        taken[*axis] = run.clone();
        let counts = counts(&taken);
        source.view(Shape::new(&counts)?, layout(&taken, &extents))
    };
    let rest = concatenate(&kept.iter().map(part).collect::<Result<Vec<_>>>()?, *axis)?;
    let row = indices.len() == 1 && source.shape().dims() == [1, source.len()];
    Ok(if row { rest.reshape(Shape::row(count)?) } else { rest })
}

/// The positions that stay, in runs that are not empty. Scilab ignores positions past the end.
fn survivors(
    source: &Array,
    index: &IndexArg,
    deleted: &Subscript,
    extent: usize,
) -> Result<Vec<Subscript>> {
    let device = source.device();
    let mut runs = if let Positions::Even { start, step: 1 } = deleted.positions {
        let after = deleted.bound.min(extent);
        vec![Subscript::even(0, 1, start.min(extent)), Subscript::even(after, 1, extent - after)]
    } else {
        let stays = match index.gpu_mask().filter(|mask| mask.len() == extent) {
            Some(mask) => Array::map(&NOT, &[mask])?,
            None => {
                let reach = extent.max(deleted.bound);
                let all = Array::constant(device, Shape::column(reach)?, Scalar::ONE, Elem::Bool);
                let places = layout(std::slice::from_ref(deleted), &[reach]);
                let marked = all.overwritten(&places, &all.scalar_like(Scalar::ZERO), true)?;
                marked.view(
                    Shape::column(extent)?,
                    layout(&[Subscript::even(0, 1, extent)], &[reach]),
                )?
            }
        };
        vec![IndexArg::Gpu(stays).resolve(device, extent)?]
    };
    runs.retain(|run| run.count > 0);
    Ok(runs)
}
