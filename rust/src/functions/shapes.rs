//! Functions that make a matrix of some shape, or rearrange one.

use super::call::gpu;
use super::floats::expect_floats;
use super::memory::{precision, requested_shape};
use super::{Call, Function, MANY, Output, Outputs, Role, Value};
use crate::array::arrange::{self, precision_of, tile};
use crate::array::concat::concatenate;
use crate::array::elementwise::binary;
use crate::array::integers::through_doubles;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::Op;
use crate::ops::operators::{GREATER_EQUAL, LESS_EQUAL, MULTIPLY};
use crate::run::Array;
use crate::shape::{Dims, Shape};

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("zeros", 1..=MANY, |call| filled(call, Scalar::ZERO)),
        Function::replaces("ones", 1..=MANY, |call| filled(call, Scalar::ONE)),
        Function::new(Role::Query, "matrix", 2..=MANY, matrix),
        Function::new(Role::Query, "repmat", 2..=MANY, repmat),
        // It takes the sizes that come before the other arguments of `rand` or `grand`, and gives their count too.
        Function::hook("model", 1..=MANY, |call| {
            let count = count_sizes(call);
            Ok([Output::Gpu(random_model(call, count)?), Output::count(count)]
                .into_iter()
                .collect())
        })
        .outputs(2),
        Function::replaces("eye", 1..=MANY, eye),
        Function::own("gpuEye", 1..=MANY, gpu_eye),
        Function::new(Role::Query, "cat", 2..=MANY, cat),
        Function::replaces("squeeze", 1..=1, squeeze),
        Function::new(Role::Query, "permute", 2..=2, permute),
        Function::replaces("resize_matrix", 2..=5, resize).note("a change of type"),
        Function::replaces("kron", 2..=2, kronecker).note("integers of two types; hypermatrices"),
        Function::replaces("diag", 1..=2, |call| match super::sparse::is_sparse(call, 0) {
            true => super::sparse::diag(call),
            false => diag(call),
        }),
        Function::replaces("tril", 1..=2, |call| triangle(call, &LESS_EQUAL)),
        Function::replaces("triu", 1..=2, |call| triangle(call, &GREATER_EQUAL)),
        Function::replaces("flipdim", 2..=3, flipdim),
        Function::replaces("circshift", 2..=3, circshift),
        Function::replaces("fftshift", 1..=2, |call| swap_halves(call, 1)),
        Function::replaces("ifftshift", 1..=2, |call| swap_halves(call, -1)),
    ]
}

/// The first argument, unless it is empty or only a size or an option is on the device.
fn subject(call: &Call) -> Result<Array> {
    match &call.args[0] {
        Value::Gpu { array, .. } if array.len() > 0 => Ok(array.clone()),
        _ => Err(Error::fallback(Reason::TypeOrSize)),
    }
}

/// An argument that is one whole number, at least 1.
pub(super) fn count(call: &Call, k: usize) -> Result<usize> {
    match call.sizes(k..k + 1)?[..] {
        [count] if count > 0 => Ok(count),
        _ => Err(Error::fallback(Reason::Value)),
    }
}

/// An argument of whole numbers, each small enough to add and negate freely.
fn whole_numbers(call: &Call, k: usize) -> Result<Vec<i64>> {
    let whole = |x: f64| (x.fract() == 0.0 && x.abs() < 1e15).then_some(x as i64);
    call.numbers(k)?
        .into_iter()
        .map(whole)
        .collect::<Option<_>>()
        .ok_or(Error::fallback(Reason::Value))
}

/// From Scilab's number for one of the array's dimensions.
fn axis_of(array: &Array, dimension: i64) -> Result<usize> {
    (0..array.shape().rank())
        .find(|&axis| axis as i64 + 1 == dimension)
        .ok_or(Error::fallback(Reason::Value))
}

/// Returns the size and precision that the first `count` arguments of a constructor ask for. They are a
/// model, or regular sizes.
fn requested(call: &Call, count: usize) -> Result<(Shape, Elem)> {
    match &call.args[..count] {
        [Value::Gpu { array, .. }] => Ok((array.shape().clone(), precision_of(array))),
        [Value::Host(model)] => Ok((model.shape.clone(), call.precision())),
        sizes if count > 1 && sizes.iter().all(|size| size.number().is_some()) => {
            Ok((Shape::new(&call.sizes(0..count)?)?, call.precision()))
        }
        _ => Err(Error::fallback(Reason::Form)),
    }
}

/// Counts the arguments of `rand` or `grand` that come before its law.
pub(super) fn count_sizes(call: &Call) -> usize {
    call.args.iter().take_while(|arg| arg.shape().is_some()).count()
}

/// Returns a matrix of the size and precision that the first `count` arguments of `rand` or `grand` ask for.
pub(super) fn random_model(call: &mut Call, count: usize) -> Result<Array> {
    let (shape, elem) = requested(call, count)?;
    require(shape.len() > 0, Reason::Empty)?;
    // The numbers for a complex model are complex, which a real one would hide.
    require(
        !matches!(&call.args[0], Value::Host(model) if model.elem.is_complex()),
        Reason::Complex,
    )?;
    let device = call.device()?;
    device.check_supports(elem)?;
    // A failure in the macro that draws the numbers could not fall back.
    if !call.args.iter().any(|arg| arg.as_gpu().is_some()) {
        call.session.placement.require_room(&device, shape.len() * elem.bytes())?;
    }
    Ok(Array::constant(&device, shape, Scalar::ZERO, elem))
}

fn filled(call: &mut Call, value: Scalar) -> Result<Outputs> {
    let (shape, elem) = requested(call, call.args.len())?;
    gpu(Array::constant(&call.device()?, shape, value, elem))
}

/// One size may be -1, for whatever is left.
fn matrix(call: &mut Call) -> Result<Outputs> {
    (1..call.args.len()).try_for_each(|k| expect_floats(call, k))?;
    let array = call.array(0)?;
    let sizes = match call.args.len() {
        2 => call.numbers(1)?,
        count => (1..count).map(|k| call.number(k)).collect::<Result<_>>()?,
    };
    let given: f64 = sizes.iter().filter(|&&size| size != -1.0).product();
    let size = |&size: &f64| if size == -1.0 { array.len() as f64 / given } else { size };
    let whole = |size: f64| (size >= 1.0 && size.fract() == 0.0).then_some(size as usize);
    let dims: Dims = sizes
        .iter()
        .map(size)
        .map(whole)
        .collect::<Option<_>>()
        .ok_or(Error::fallback(Reason::Value))?;
    match Shape::new(&dims) {
        Ok(shape) if shape.len() == array.len() && !dims.is_empty() => gpu(array.reshape(shape)),
        _ => Err(Error::fallback(Reason::Size)),
    }
}

fn repmat(call: &mut Call) -> Result<Outputs> {
    (1..call.args.len()).try_for_each(|k| expect_floats(call, k))?;
    require(call.shape(1).is_some_and(Shape::is_vector), Reason::Size)?;
    let copies = call.sizes(1..call.args.len())?;
    let array = &call.array(0)?;
    let tiled = match *copies {
        [] => return Err(Error::fallback(Reason::Form)),
        [both] => tile(array, &[both, both])?,
        _ => tile(array, &copies)?,
    };
    // Scilab builds these by extraction.
    gpu(if array.len() == 1 || tiled.shape().rank() > 2 { tiled.demote() } else { tiled })
}

fn identity(call: &mut Call, shape: Shape, elem: Elem) -> Result<Outputs> {
    let ones = Array::constant(&call.device()?, shape, Scalar::ONE, elem);
    gpu(if ones.len() == 0 { ones } else { arrange::identity(&ones, ones.shape())? })
}

fn eye(call: &mut Call) -> Result<Outputs> {
    let (shape, elem) = requested(call, call.args.len())?;
    identity(call, shape, elem)
}

fn gpu_eye(call: &mut Call) -> Result<Outputs> {
    let (precision, count) = precision(call)?;
    identity(call, requested_shape(call, count)?, precision.unwrap_or(Elem::F64))
}

/// Unlike brackets, it takes parts of one type only.
fn cat(call: &mut Call) -> Result<Outputs> {
    let axis = count(call, 0)? - 1;
    let parts: Vec<_> = (1..call.args.len()).map(|k| call.array(k)).collect::<Result<_>>()?;
    let filled = parts.iter().filter(|part| part.len() > 0);
    let mut types = filled.map(|part| part.elem().on_host().real());
    let first = types.next().ok_or(Error::fallback(Reason::Form))?;
    if types.any(|other| other != first) {
        return Err(Error::fallback(Reason::Type));
    }
    match concatenate(&parts, axis) {
        Err(Error::Scilab(_)) => Err(Error::fallback(Reason::Size)),
        joined => gpu(joined?),
    }
}

fn squeeze(call: &mut Call) -> Result<Outputs> {
    let array = call.array(0)?;
    let dims: Dims = array.shape().dims().iter().copied().filter(|&dim| dim != 1).collect();
    match dims.len() {
        _ if array.shape().rank() == 2 => gpu(array),
        1 => gpu(array.reshape(Shape::new(&dims)?).demote()),
        _ => gpu(array.reshape(Shape::new(&dims)?)),
    }
}

fn permute(call: &mut Call) -> Result<Outputs> {
    let array = subject(call)?;
    let order: Dims = call.sizes(1..2)?.iter().map(|dimension| dimension.wrapping_sub(1)).collect();
    let axes = 0..order.len().max(array.shape().rank());
    if !axes.into_iter().all(|axis| order.contains(&axis)) {
        return Err(Error::fallback(Reason::Value));
    }
    gpu(arrange::permute(&array, &order)?)
}

/// A negative size keeps the old one. After the sizes may come `""` and the padding.
fn resize(call: &mut Call) -> Result<Outputs> {
    let array = subject(call)?;
    let mut sizes = whole_numbers(call, 1)?;
    let mut next = 2;
    if sizes.len() == 1 && call.args.len() > 2 {
        sizes.push(call.number(2)? as i64);
        next = 3;
    }
    let padding = match call.args.len() - next {
        0 => array.scalar_like(Scalar::ZERO),
        2 if call.text(next) == Some("") => call.array(next + 1)?,
        _ => return Err(Error::fallback(Reason::Form)),
    };
    let size = |(axis, &size): (usize, &i64)| size.try_into().unwrap_or(array.shape().dim(axis));
    let shape = Shape::new(&sizes.iter().enumerate().map(size).collect::<Dims>())?;
    let same_type = padding.elem().on_host().real() == array.elem().on_host().real();
    if sizes.is_empty() || shape.len() == 0 || padding.len() != 1 || !same_type {
        return Err(Error::fallback(Reason::TypeOrSize));
    }
    gpu(arrange::resize(&array, &shape, &padding)?)
}

pub(super) fn kronecker(call: &mut Call) -> Result<Outputs> {
    let (a, b) = (call.array(0)?, call.array(1)?);
    if a.len() == 0
        || b.len() == 0
        || (call.function.name == "kron" && a.shape().rank().max(b.shape().rank()) > 2)
        || (a.elem().is_int() && b.elem().is_int() && a.elem() != b.elem())
    {
        return Err(Error::fallback(Reason::TypeOrSize));
    }
    let [a, b] = arrange::kronecker_factors(&a, &b)?;
    gpu(through_doubles(&a, &b, |a, b| binary(&MULTIPLY, a, b))?)
}

/// A matrix of two dimensions, and the number of a diagonal: the main one unless it is given.
fn matrix_and_diagonal(call: &Call) -> Result<(Array, i32)> {
    let array = subject(call)?;
    let diagonal = if call.args.len() > 1 { call.number(1)? } else { 0.0 };
    let usable = array.shape().rank() == 2 && diagonal.abs() < f64::from(i32::MAX);
    if usable { Ok((array, diagonal as i32)) } else { Err(Error::fallback(Reason::TypeOrSize)) }
}

fn diag(call: &mut Call) -> Result<Outputs> {
    match matrix_and_diagonal(call)? {
        (vector, k) if vector.shape().is_vector() => gpu(arrange::on_diagonal(&vector, k)?),
        (matrix, k) => gpu(arrange::diagonal_of(&matrix, k)?),
    }
}

fn triangle(call: &mut Call, keeps: &'static Op) -> Result<Outputs> {
    let (matrix, diagonal) = matrix_and_diagonal(call)?;
    gpu(arrange::band(&matrix, keeps, diagonal)?)
}

// Scilab does the next three by extraction, which drops an imaginary part of zeros.

fn flipdim(call: &mut Call) -> Result<Outputs> {
    let array = subject(call)?;
    let axis = axis_of(&array, call.number(1)? as i64)?;
    let block = if call.args.len() > 2 { expect_floats(call, 1).and(count(call, 2))? } else { 1 };
    if array.shape().dim(axis) % block != 0 {
        return Err(Error::fallback(Reason::Size));
    }
    gpu(arrange::flip(&array, axis, block)?.demote())
}

fn circshift(call: &mut Call) -> Result<Outputs> {
    let array = subject(call)?;
    let (shape, amounts) = (array.shape(), whole_numbers(call, 1)?);
    let first_long = shape.dims().iter().position(|&dim| dim > 1).unwrap_or(0);
    let dimensions = match amounts.len() {
        count if count == 0 || count > shape.rank() => return Err(Error::fallback(Reason::Size)),
        _ if call.args.len() > 2 => whole_numbers(call, 2)?,
        1 => vec![first_long as i64 + 1],
        count => (1..=count as i64).collect(),
    };
    if let ([0], &[amount]) = (&dimensions[..], &amounts[..])
        && amount.unsigned_abs() <= array.len() as u64
    {
        let column = array.reshape(Shape::column(array.len())?);
        return gpu(arrange::rotate(&column, &[Some(amount), None])?.reshape(shape.clone()));
    } else if dimensions.len() != amounts.len() {
        return Err(Error::fallback(Reason::Size));
    }
    let (mut shifts, mut moves) = (vec![None; shape.rank()], false);
    for (&amount, &dimension) in amounts.iter().zip(&dimensions) {
        let axis = axis_of(&array, dimension)?;
        *shifts[axis].get_or_insert(0) += amount;
        moves |= amount % shape.dim(axis) as i64 != 0;
    }
    let shifted = arrange::rotate(&array, &shifts)?;
    gpu(if moves { shifted.demote() } else { shifted })
}

fn swap_halves(call: &mut Call, direction: i64) -> Result<Outputs> {
    let array = subject(call)?;
    let only = match call.text(1) {
        _ if call.args.len() == 1 => None,
        Some("all") => None,
        Some("r") => Some(0),
        Some("c") => Some(1),
        _ => Some(axis_of(&array, call.number(1)? as i64)?),
    };
    let shift = |(axis, &len): (usize, &usize)| {
        only.is_none_or(|only| only == axis).then_some(direction * (len / 2) as i64)
    };
    let shifts: Vec<_> = array.shape().dims().iter().enumerate().map(shift).collect();
    gpu(arrange::rotate(&array, &shifts)?.demote())
}
