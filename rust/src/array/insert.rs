//! `A(i) = v` and `A(i, j, ...) = v`, with growth.
//!
//! A mask becomes a select. A large region, or one in a matrix that must be copied anyway, becomes
//! a pending piece, which fuses. A small one is written in place. Every check comes first.

use super::arrange::{broadcast, precision_of, resize};
use super::subscript::{IndexArg, Positions, Subscript, counts, layout, resolve_all};
use crate::codegen::fixed::Fixed;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::ops::operators::SELECT;
use crate::run::{Array, Axis, Layout, Pick, Piece, Span, Spans};
use crate::runtime::{Arg, Range};
use crate::shape::{Dims, Shape, strides};

/// With `last_use`, nothing reads `target` afterwards unless this fails.
pub fn insert(
    target: &Array,
    indices: &[IndexArg],
    value: &Array,
    last_use: bool,
) -> Result<Array> {
    if target.len() == 0 {
        return insert_new(indices, value);
    }
    let elem = stored_type(target.elem(), value.elem())?;
    if target.elem() == Elem::Bool && elem != Elem::Bool {
        // Scilab converts even if nothing is selected. A hypermatrix then has rules of its own.
        if indices.len() > 2 && value.resolved_elem()?.is_complex() {
            return Err(Error::fallback(Reason::Complex));
        }
        let real = if elem.is_double() { precision_of(target) } else { elem.real() };
        return insert(&target.cast(real), indices, value, false);
    }
    if let [index] = indices
        && let Some(selected) = insert_by_mask(target, index, value)?
    {
        return Ok(selected);
    }
    let subscripts =
        resolve_all(indices, target.device(), &target.shape().seen_through(indices.len()))?;
    if subscripts.iter().any(|subscript| subscript.count == 0) {
        return Ok(target.clone());
    }
    check_fit(&subscripts, value.shape())?;
    let shape = grown_shape(target.shape(), &subscripts, value.shape())?;
    // Padding makes a copy anyway.
    let last_use = last_use && shape == *target.shape();
    place(&grow(target, shape)?, &subscripts, &value.cast(elem), last_use)
}

/// Insertion into `[]` or an undefined variable, where `:` takes its extent from the value.
fn insert_new(indices: &[IndexArg], value: &Array) -> Result<Array> {
    let colons = indices.iter().filter(|index| matches!(index, IndexArg::Colon)).count();
    if colons == indices.len() {
        return Ok(value.clone());
    }
    let mut subscripts = resolve_all(indices, value.device(), &Dims::from_elem(1, indices.len()))?;
    if subscripts.iter().any(|subscript| subscript.count == 0) {
        return Ok(super::elementwise::empty_like(value));
    }
    let flat = [value.len()];
    let mut dims =
        if colons == 1 && value.shape().is_vector() { &flat } else { value.shape().dims() };
    let mut colons_left = colons;
    for k in 0..indices.len() {
        let Some((&next, rest)) = dims.split_first() else { break };
        if !matches!(indices[k], IndexArg::Colon) {
            let count = subscripts[k].count;
            if count == next && (count > 1 || colons_left < dims.len()) {
                dims = rest;
            }
            continue;
        }
        colons_left -= 1;
        // A later index that has this very count takes the dimension, if the rest still fit.
        let mut later =
            (k + 1..=indices.len().saturating_sub(dims.len())).filter(|&j| j < indices.len());
        let taken = later
            .find(|&j| !matches!(indices[j], IndexArg::Colon))
            .is_some_and(|j| subscripts[j].count == next);
        if !taken {
            subscripts[k] = Subscript::even(0, 1, next);
            dims = rest;
        }
    }
    check_fit(&subscripts, value.shape())?;
    let shape = match &subscripts[..] {
        [only] if value.shape().columns() != 1 => Shape::row(only.bound)?,
        _ => Shape::new(&subscripts.iter().map(|subscript| subscript.bound).collect::<Dims>())?,
    };
    let zeros = Array::constant(value.device(), shape, Scalar::ZERO, value.elem().real());
    place(&zeros, &subscripts, value, false)
}

/// The target keeps its type and precision, except that a boolean one becomes numeric.
fn stored_type(target: Elem, value: Elem) -> Result<Elem> {
    match (target, value) {
        (Elem::Bool, other) | (other, Elem::Bool) if other.is_int() => {
            Err(Error::fallback(Reason::Type))
        }
        (Elem::Bool, _) => Ok(value),
        _ if target.is_int() && value.is_complex() => Err(Error::fallback(Reason::Complex)),
        _ => Ok(target),
    }
}

fn insert_by_mask(target: &Array, index: &IndexArg, value: &Array) -> Result<Option<Array>> {
    let Some(mask) = index.gpu_mask().filter(|mask| mask.len() == target.len()) else {
        return Ok(None);
    };
    match value.as_masked() {
        Some(masked) if masked.mask.is_same_value(mask) && value.shape().is_vector() => {
            assign_under(&masked.mask, &masked.full, target).map(Some)
        }
        _ if value.len() == 1 => {
            // The target stays real if the mask selects nothing.
            let turns_complex =
                value.resolved_elem()?.is_complex() && !target.resolved_elem()?.is_complex();
            if turns_complex && mask.count()? == 0 {
                return Ok(Some(target.clone()));
            }
            assign_under(mask, value, target).map(Some)
        }
        _ => Ok(None),
    }
}

/// `values` has one element, or one for each of the target's.
pub fn assign_under(mask: &Array, values: &Array, target: &Array) -> Result<Array> {
    Ok(Array::map(&SELECT, &[mask, &values.cast(target.elem()), target])?
        .reshape(target.shape().clone()))
}

/// The value must be a scalar or have the region's size, dimensions of 1 aside.
fn check_fit(subscripts: &[Subscript], value: &Shape) -> Result<()> {
    let counts = || subscripts.iter().map(|subscript| subscript.count).filter(|&count| count != 1);
    if value.len() == 1 || counts().eq(value.dims().iter().copied().filter(|&dim| dim != 1)) {
        Ok(())
    } else if counts().fold(1, usize::saturating_mul) == value.len() {
        // Whether the count alone is enough depends on the version of Scilab.
        Err(Error::fallback(Reason::Size))
    } else {
        Err(Error::SUBMATRIX)
    }
}

fn grown_shape(old: &Shape, subscripts: &[Subscript], value: &Shape) -> Result<Shape> {
    let extents = old.seen_through(subscripts.len());
    let needed: Dims = subscripts
        .iter()
        .zip(&extents)
        .map(|(subscript, &extent)| subscript.bound.max(extent))
        .collect();
    match needed[..] {
        _ if needed == extents => Ok(old.clone()),
        _ if needed.len() >= old.rank() => Shape::new(&needed),
        [len] if old.len() == 1 && value.rows() == 1 && value.len() > 1 => Shape::row(len),
        [len] if old.len() > 1 && old.is_vector() && old.rows() == 1 => Shape::row(len),
        [len] if old.is_vector() => Shape::column(len),
        _ => Err(Error::SUBMATRIX),
    }
}

/// Pads with zeros.
fn grow(array: &Array, shape: Shape) -> Result<Array> {
    if shape == *array.shape() {
        return Ok(array.clone());
    }
    array.device().check_fits(shape.len(), array.elem())?;
    // A vector along a third dimension grows into a column.
    let old = if array.shape().is_vector() && shape.dims() == [shape.len(), 1] {
        Shape::column(array.len())?
    } else {
        array.shape().clone()
    };
    resize(&array.reshape(old), &shape, &array.scalar_like(Scalar::ZERO))
}

/// Writes the value within the target's present size.
fn place(target: &Array, subscripts: &[Subscript], value: &Array, last_use: bool) -> Result<Array> {
    let extents = target.shape().seen_through(subscripts.len());
    let counts = counts(subscripts);
    let count = Shape::new(&counts)?.len();
    let spans = subscripts.iter().map(|subscript| match subscript.positions {
        Positions::Even { start, step } => {
            let (count, first) =
                (subscript.count, start as i64 + step.min(0) * (subscript.count as i64 - 1));
            Some(Span { start: first as usize, step: step.unsigned_abs() as usize, count })
        }
        _ => None,
    });
    let is_large = 2 * count > target.len()
        && (count == target.len() || target.is_pending() || target.has_room_for_copy());
    let is_piece = |_: &Spans| !last_use || is_large || target.takes_patch();
    let Some(spans) = spans.collect::<Option<_>>().filter(is_piece) else {
        return target.overwritten(
            &layout(subscripts, &extents),
            &last_wins(subscripts, value)?,
            last_use,
        );
    };
    let value = rising(subscripts, value)?;
    if count == target.len() && !target.elem().is_complex() && !target.may_turn_complex() {
        return match value.len() {
            1 => broadcast(&value, target.shape()),
            _ => Ok(value.reshape(target.shape().clone())),
        };
    }
    let pieces = vec![
        Piece { spans, value, partly_hidden: false },
        Piece::background(&extents, target.clone()),
    ];
    Array::assemble(target.shape().clone(), extents, pieces)
}

/// The value, reversed along each index that counts down.
fn rising(subscripts: &[Subscript], value: &Array) -> Result<Array> {
    if value.len() == 1 {
        return Ok(value.clone());
    }
    let order = |subscript: &Subscript| match subscript.positions {
        Positions::Even { step: ..0, .. } => {
            Subscript::even(subscript.count - 1, -1, subscript.count)
        }
        _ => Subscript::even(0, 1, subscript.count),
    };
    let counts = counts(subscripts);
    value.view(
        value.shape().clone(),
        layout(&subscripts.iter().map(order).collect::<Vec<_>>(), &counts),
    )
}

/// Gives every repetition of a position the value of its last one, so that the order in which
/// the device writes them does not matter.
fn last_wins(subscripts: &[Subscript], value: &Array) -> Result<Array> {
    if value.len() == 1 {
        return Ok(value.clone());
    }
    let counts = counts(subscripts);
    let axis = |(subscript, stride): (&Subscript, i64)| match &subscript.positions {
        Positions::Listed { list, distinct: false } => {
            let pick = Pick::Gathered {
                list: last_repetitions(list, subscript.bound)?,
                bound: subscript.count,
            };
            Ok(Axis { len: subscript.count, stride, pick })
        }
        _ => Ok(Axis::new(subscript.count, stride)),
    };
    let axes: Vec<_> = subscripts.iter().zip(strides(&counts)).map(axis).collect::<Result<_>>()?;
    value.view(value.shape().clone(), Layout::new(0, axes))
}

/// For each entry of a list, the one-based number of the last entry that equals it.
fn last_repetitions(list: &Array, bound: usize) -> Result<Array> {
    let (device, list) = (list.device(), list.cast(Elem::U32));
    let (entries, owners, len) =
        (list.buffer()?, device.alloc(bound * Elem::U32.bytes())?, list.len() as u32);
    for name in ["disown", "claim"] {
        let kernel = Fixed(name, &[include_str!("owners.cl")]).kernel(device, Elem::U32, &[])?;
        let args = [Arg::Buffer(&entries), Arg::Buffer(&owners), Arg::value(&len)];
        device.launch(&kernel, Range::covering(list.len(), device.group_size()), &args)?;
    }
    let owners = Array::from_buffer(device, Shape::column(bound)?, Elem::U32, owners);
    let (shape, len) = (list.shape().clone(), list.len());
    owners.view(
        shape,
        Layout::new(0, [Axis { len, stride: 1, pick: Pick::Gathered { list, bound } }]),
    )
}
