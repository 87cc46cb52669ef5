//! `A(i)` and `A(i, j, ...)`.

use super::elementwise::empty_like;
use super::subscript::{IndexArg, counts, layout, resolve_all};
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::run::Array;
use crate::shape::Shape;

pub fn extract(source: &Array, indices: &[IndexArg]) -> Result<Array> {
    if let Some(selected) = extract_by_mask(source, indices)? {
        return Ok(selected);
    }
    let extents = source.shape().seen_through(indices.len());
    let subscripts = resolve_all(indices, source.device(), &extents)?;
    let counts = counts(&subscripts);
    if counts.contains(&0) || source.len() == 0 {
        return Ok(empty_like(source));
    } else if subscripts.iter().zip(&extents).any(|(subscript, &extent)| subscript.bound > extent) {
        return Err(Error::INDEX);
    }
    let shape = match indices {
        [index] => linear_shape(source.shape(), index, counts[0])?,
        _ => Shape::new(&counts)?,
    };
    // A wrong speculation would call for the demotion below.
    if source.may_turn_complex() {
        source.resolved_elem()?;
    }
    Ok(source.view(shape, layout(&subscripts, &extents))?.demote())
}

/// `A(mask)`, or a mask along one row or column. The selection stays pending, to fuse with a
/// reduction or with an assignment under the same mask.
fn extract_by_mask(source: &Array, indices: &[IndexArg]) -> Result<Option<Array>> {
    let Some((axis, mask)) =
        indices.iter().enumerate().find_map(|(axis, index)| Some((axis, index.gpu_mask()?)))
    else {
        return Ok(None);
    };
    let extents = source.shape().seen_through(indices.len());
    let single = |index: &IndexArg| matches!(index, IndexArg::Host(host) if host.len() == 1 && host.elem != Elem::Bool);
    if indices.iter().filter(|index| single(index)).count() + 1 != indices.len()
        || mask.len() != extents[axis]
        || mask.len() == 0
    {
        return Ok(None);
    }
    let count @ 2.. = source.before_reading(|| mask.count())? else { return Ok(None) };
    if let [index] = indices {
        return Ok(Some(Array::from_masked(
            source.under(mask)?,
            linear_shape(source.shape(), index, count)?,
        )));
    }
    let mut line = indices.to_vec();
    line[axis] = IndexArg::Colon;
    let line = extract(source, &line)?.undemoted();
    Ok(Some(Array::from_masked(line.under(mask)?, Shape::scalar().with_dim(axis, count)?)))
}

/// A vector keeps its orientation under a vector of indices; otherwise the index decides.
pub fn linear_shape(source: &Shape, index: &IndexArg, count: usize) -> Result<Shape> {
    let oriented = |row: bool| if row { Shape::row(count) } else { Shape::column(count) };
    let vector = source.is_vector() && source.len() > 1;
    match (index, index.as_matrix()) {
        (IndexArg::Colon, _) => oriented(false),
        (_, None) => oriented(!(source.is_vector() && source.columns() == 1)),
        (_, Some((shape, elem)))
            if vector && (elem == Elem::Bool || shape.rows() == 1 || shape.columns() == 1) =>
        {
            oriented(source.rows() == 1)
        }
        (_, Some((mask, Elem::Bool))) => oriented(mask.is_vector() && mask.rows() == 1),
        (_, Some((shape, _))) => Ok(shape.clone()),
    }
}
