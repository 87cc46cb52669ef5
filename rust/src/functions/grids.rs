//! Evenly spaced points, and grids made of vectors. On the device, none is stored until it is read.

use super::call::gpu;
use super::elementwise::refuse_where;
use super::shapes::count;
use super::{Call, Function, MANY, Output, Outputs, Value};
use crate::array::arrange::{broadcast, coordinate, spread};
use crate::array::copies::Copies;
use crate::array::elementwise::{binary, power, unary, with_number};
use crate::array::reduce::holds;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::functions::NOT_FINITE;
use crate::ops::operators::{ADD, DIVIDE, EQUAL, MULTIPLY, OR, SELECT, SUBTRACT};
use crate::ops::reductions::ALL;
use crate::run::Array;
use crate::shape::{Dims, MAX_LEN, Shape};
use std::f64::consts::PI;

/// Scilab builds a smaller grid soon enough.
const LEAST_REGULAR_LEN: usize = 1 << 12;

pub fn rows() -> Vec<Function> {
    const ENDS: &str = "ends that are not columns";
    vec![
        Function::replaces("linspace", 2..=3, linspace).note(ENDS),
        Function::replaces("logspace", 2..=3, logspace),
        Function::replaces("ndgrid", 1..=MANY, ndgrid).outputs(MANY),
        Function::replaces("meshgrid", 1..=3, meshgrid).outputs(3).note("complex vectors"),
        Function::hook("regular ndgrid", 1..=2, |call| regular_grid(call, 0)).outputs(2),
        Function::hook("regular meshgrid", 1..=2, |call| regular_grid(call, 1)).outputs(2),
    ]
}

/// A large plane grid of regular doubles, on the host. The first vector runs along this axis.
fn regular_grid(call: &Call, first_axis: usize) -> Result<Outputs> {
    let vectors = [0, call.args.len() - 1];
    let lens = vectors.map(|k| match &call.args[k] {
        Value::Host(host) if host.elem == Elem::F64 => host.len(),
        _ => 0,
    });
    require((LEAST_REGULAR_LEN..=MAX_LEN).contains(&(lens[0] * lens[1])), Reason::Size)?;
    let tiled = |k: usize| {
        let tiling = match k == first_axis {
            true => Copies::tiling([lens[k], 1], [1, lens[1 - k]]),
            false => Copies::tiling([1, lens[k]], [lens[1 - k], 1]),
        };
        Ok(Output::Copied(vectors[k], Box::new(tiling?)))
    };
    (0..call.outputs).map(tiled).collect()
}

/// The two columns between which a range runs, and the size of the result.
fn ends(call: &mut Call, default_count: usize) -> Result<([Array; 2], Shape)> {
    let count = match call.args.len() {
        2 => default_count,
        _ => count(call, 2)?,
    };
    let on_device = call.args[..2].iter().any(|arg| matches!(arg, Value::Gpu { .. }));
    let column = call.shape(0).filter(|shape| shape.len() == shape.rows() && shape.len() > 0);
    if !on_device || column.is_none() || column != call.shape(1) {
        return Err(Error::fallback(Reason::TypeOrSize));
    }
    let ends = [call.array(0)?, call.array(1)?];
    let shape = Shape::new(&[ends[0].len(), count])?;
    if ends.iter().all(|end| end.elem().is_float()) {
        Ok((ends, shape))
    } else {
        Err(Error::fallback(Reason::Type))
    }
}

/// `inner(k)` in each column `k`, from 0, but the last, which is exactly `last`.
fn columns(shape: &Shape, last: &Array, inner: impl Fn(&Array) -> Result<Array>) -> Result<Array> {
    let column = coordinate(last.device(), shape, 1)?;
    let end = column.scalar_like(Scalar::Whole(shape.columns() as i128 - 1));
    let inner = inner(&column.cast(last.elem()))?;
    Array::map(&SELECT, &[&binary(&EQUAL, &column, &end)?, &broadcast(last, shape)?, &inner])
}

fn linspace(call: &mut Call) -> Result<Outputs> {
    let ([first, last], shape) = ends(call, 100)?;
    refuse_where(&binary(&OR, &unary(&NOT_FINITE, &first)?, &unary(&NOT_FINITE, &last)?)?)?;
    let span = binary(&SUBTRACT, &last, &first)?;
    let step = broadcast(&with_number(&DIVIDE, &span, shape.columns() as f64 - 1.0)?, &shape)?;
    let first = broadcast(&first, &shape)?;
    gpu(columns(&shape, &last, |k| binary(&ADD, &first, &binary(&MULTIPLY, k, &step)?))?)
}

/// An end of pi stands for the number itself, not for its power of ten.
fn logspace(call: &mut Call) -> Result<Outputs> {
    let ([first, mut last], shape) = ends(call, 50)?;
    if holds(&ALL, &with_number(&EQUAL, &last, PI)?)? {
        last = last.scalar_like(Scalar::real(PI.log10()));
    }
    let span = broadcast(&binary(&SUBTRACT, &last, &first)?, &shape)?;
    let first = broadcast(&first, &shape)?;
    let exponents = columns(&shape, &last, |k| {
        let gaps = shape.columns() as f64 - 1.0;
        binary(&ADD, &first, &with_number(&DIVIDE, &binary(&MULTIPLY, &span, k)?, gaps)?)
    })?;
    gpu(power(&exponents.scalar_like(Scalar::real(10.0)), &exponents)?)
}

/// A single vector serves for both of two dimensions.
fn vectors(call: &mut Call) -> Result<Vec<Array>> {
    let mut vectors: Vec<_> = (0..call.args.len()).map(|k| call.array(k)).collect::<Result<_>>()?;
    vectors.resize(vectors.len().max(2), vectors[0].clone());
    let usable = call.outputs <= vectors.len() && vectors.iter().all(|vector| vector.len() > 0);
    if usable { Ok(vectors) } else { Err(Error::fallback(Reason::TypeOrSize)) }
}

fn grid(vectors: &[Array]) -> Result<Outputs> {
    let shape = Shape::new(&vectors.iter().map(Array::len).collect::<Dims>())?;
    let along = |(axis, vector): (usize, &Array)| spread(&vector.demote(), &shape, axis);
    vectors.iter().enumerate().map(|each| along(each).map(Output::Gpu)).collect()
}

fn ndgrid(call: &mut Call) -> Result<Outputs> {
    grid(&vectors(call)?)
}

fn meshgrid(call: &mut Call) -> Result<Outputs> {
    let mut vectors = vectors(call)?;
    for vector in &vectors {
        if vector.resolved_elem()?.is_complex() || (vectors.len() == 3 && call.outputs < 3) {
            return Err(Error::fallback(Reason::Form));
        }
    }
    vectors.swap(0, 1);
    let mut grids = grid(&vectors)?;
    grids.swap(0, 1);
    Ok(grids)
}
