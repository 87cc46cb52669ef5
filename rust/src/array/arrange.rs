//! Rearrangements that move no data: each is a view, and fuses with what reads it.

use crate::dialect::prefers_single;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ops::Op;
use crate::ops::operators::{EQUAL, SELECT, SUBTRACT};
use crate::run::{Array, Axis, Layout, Pick, Piece};
use crate::runtime::Device;
use crate::shape::{Dims, Shape, strides};
use std::rc::Rc;

/// Dimension `k` of the result is dimension `order[k]` of the array, counting from 0.
pub fn permute(array: &Array, order: &[usize]) -> Result<Array> {
    let shape = array.shape();
    let dims: Dims = order.iter().map(|&axis| shape.dim(axis)).collect();
    let axes = order.iter().map(|&axis| (shape.dim(axis), shape.around(axis)[0] as i64));
    array.view(Shape::new(&dims)?, Layout::strided(0, axes))
}

pub fn transpose(array: &Array) -> Result<Array> {
    permute(array, &[1, 0])
}

/// Repeats the array's dimensions of one element to the extents of `shape`.
pub fn broadcast(array: &Array, shape: &Shape) -> Result<Array> {
    let own = array.shape().seen_through(shape.rank());
    let axes = shape.dims().iter().zip(strides(&own).zip(&own));
    let axes = axes.map(|(&len, (stride, &own))| (len, if own == 1 { 0 } else { stride }));
    array.view(shape.clone(), Layout::strided(0, axes))
}

/// `repmat`: the array `copies[k]` times along each dimension `k`.
pub fn tile(array: &Array, copies: &[usize]) -> Result<Array> {
    let rank = array.shape().rank().max(copies.len());
    let own = array.shape().seen_through(rank);
    let copies = |axis: usize| copies.get(axis).copied().unwrap_or(1);
    let dims: Dims = (0..rank).map(|axis| own[axis].saturating_mul(copies(axis))).collect();
    let shape = Shape::new(&dims)?;
    if shape.len() == 0 {
        return Ok(super::elementwise::empty_like(array));
    }
    let axes = strides(&own)
        .enumerate()
        .flat_map(|(axis, stride)| [(own[axis], stride), (copies(axis), 0)]);
    array.view(shape, Layout::strided(0, axes))
}

/// Reverses the order of the blocks of `block` slices along a dimension.
pub fn flip(array: &Array, axis: usize, block: usize) -> Result<Array> {
    let [before, len, after] = array.shape().around(axis);
    let (blocks, run) = (len / block, before * block);
    let axes = [(run, 1), (blocks, -(run as i64)), (after, (before * len) as i64)];
    array.view(array.shape().clone(), Layout::strided(((blocks - 1) * run) as i64, axes))
}

/// Moves the elements `shifts[k]` places up each dimension `k`, and round the end. A shift of 0
/// gives the same kernel as any other; `None` leaves the dimension out of it.
pub fn rotate(array: &Array, shifts: &[Option<i64>]) -> Result<Array> {
    let dims = array.shape().dims();
    let axes = dims.iter().zip(strides(dims)).zip(shifts).map(|((&len, stride), shift)| {
        let turned = |shift: i64| Pick::Rolled((-shift).rem_euclid(len as i64) as usize);
        Axis { len, stride, pick: shift.map_or(Pick::Strided, turned) }
    });
    array.view(array.shape().clone(), Layout::new(0, axes))
}

/// The elements laid along one dimension of `shape`, and repeated along the others.
pub fn spread(array: &Array, shape: &Shape, axis: usize) -> Result<Array> {
    broadcast(&array.reshape(Shape::scalar().with_dim(axis, array.len())?), shape)
}

/// The two operands of the Kronecker product, each repeated to the size of the result.
pub fn kronecker_factors(a: &Array, b: &Array) -> Result<[Array; 2]> {
    let rank = a.shape().rank().max(b.shape().rank());
    let [outer, inner] = [a, b].map(|factor| factor.shape().seen_through(rank));
    let dims: Dims = outer.iter().zip(&inner).map(|(m, n)| m.saturating_mul(*n)).collect();
    let axes = strides(&outer).enumerate().flat_map(|(k, step)| [(inner[k], 0), (outer[k], step)]);
    Ok([a.view(Shape::new(&dims)?, Layout::strided(0, axes))?, tile(b, &outer)?])
}

/// Cuts the array to `shape` where it is larger, and fills with `padding` where it is smaller.
pub fn resize(array: &Array, shape: &Shape, padding: &Array) -> Result<Array> {
    let rank = array.shape().rank().max(shape.rank());
    let [old, new] = [array.shape(), shape].map(|shape| shape.seen_through(rank));
    let kept: Dims = old.iter().zip(&new).map(|(old, new)| *old.min(new)).collect();
    let layout = Layout::strided(0, kept.iter().copied().zip(strides(&old)));
    let corner = array.view(Shape::new(&kept)?, layout)?;
    let corner = if kept == old { corner } else { corner.demote() };
    if kept == new {
        return Ok(corner);
    }
    let corner = Piece { partly_hidden: false, ..Piece::background(&kept, corner) };
    let pieces = vec![corner, Piece::background(&new, padding.cast(array.elem()))];
    Array::assemble(shape.clone(), new, pieces)
}

/// Zeroes each element of a matrix unless `column - row` bears the relation `keeps` to `diagonal`.
pub fn band(array: &Array, keeps: &'static Op, diagonal: i32) -> Result<Array> {
    let (device, shape) = (array.device(), array.shape());
    let (row, column) = (coordinate(device, shape, 0)?, coordinate(device, shape, 1)?);
    let own = Array::map(&SUBTRACT, &[&column, &row])?.cast(Elem::I32);
    let kept = Array::map(keeps, &[&own, &own.scalar_like(Scalar::Whole(diagonal.into()))])?;
    Array::map(&SELECT, &[&kept, array, &array.scalar_like(Scalar::ZERO)])
}

/// The square matrix that has this vector on a diagonal; positive ones are above the main one.
pub fn on_diagonal(vector: &Array, diagonal: i32) -> Result<Array> {
    let side = vector.len() + diagonal.unsigned_abs() as usize;
    let shape = Shape::new(&[side, side])?;
    let column = vector.reshape(Shape::column(vector.len())?);
    let padded = resize(&column, &Shape::column(side)?, &vector.scalar_like(Scalar::ZERO))?;
    band(&spread(&padded, &shape, usize::from(diagonal < 0))?, &EQUAL, diagonal)
}

/// One diagonal of a matrix, as a column.
pub fn diagonal_of(matrix: &Array, diagonal: i32) -> Result<Array> {
    let (rows, columns) = (matrix.shape().rows() as i64, matrix.shape().columns() as i64);
    let (row, column) = ((-i64::from(diagonal)).max(0), i64::from(diagonal).max(0));
    let len = (rows - row).min(columns - column).max(0) as usize;
    matrix.view(Shape::column(len)?, Layout::strided(row + column * rows, [(len, rows + 1)]))
}

/// Each element's coordinate along a dimension, from 0, as `U32`.
pub fn coordinate(device: &Rc<Device>, shape: &Shape, axis: usize) -> Result<Array> {
    spread(&Array::iota(device, Shape::column(shape.dim(axis))?), shape, axis)
}

/// `value` where all coordinates are equal, and zero elsewhere.
pub fn identity(value: &Array, shape: &Shape) -> Result<Array> {
    let first = coordinate(value.device(), shape, 0)?;
    let zero = value.scalar_like(Scalar::ZERO);
    (1..shape.rank()).try_fold(value.clone(), |value, axis| {
        let on_diagonal = Array::map(&EQUAL, &[&first, &coordinate(value.device(), shape, axis)?])?;
        Array::map(&SELECT, &[&on_diagonal, &value, &zero])
    })
}

/// The precision for numbers made from this array: single if it is, or if the user has asked for that
/// on a device without doubles, and otherwise double.
pub fn precision_of(array: &Array) -> Elem {
    let is_asked = !array.device().info.fp64 && prefers_single();
    if array.elem().is_single() || is_asked { Elem::F32 } else { Elem::F64 }
}
