//! Evenly spaced points, and grids made of vectors. On the device, none is stored until it is read.

use super::call::gpu;
use super::elementwise::refuse_where;
use super::shapes::count;
use super::{Call, Function, MANY, Output, Outputs, Value};
use crate::array::arrange::{broadcast, coordinate, spread};
use crate::array::elementwise::{binary, power, unary, with_number};
use crate::array::progression::progression;
use crate::array::reduce::holds;
use crate::dialect::Habit;
use crate::elem::Scalar;
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::functions::NOT_FINITE;
use crate::ops::operators::{ADD, DIVIDE, EQUAL, MAX, MIN, MULTIPLY, OR, SELECT, SUBTRACT};
use crate::ops::reductions::ALL;
use crate::run::Array;
use crate::shape::{Dims, MAX_LEN, Shape};
use std::f64::consts::PI;

/// Every whole number up to this is exact in single precision.
const LARGEST_EXACT_SINGLE: f64 = (1 << f32::MANTISSA_DIGITS) as f64;

pub fn rows() -> Vec<Function> {
    const ENDS: &str = "start and end values that are not scalars, or columns of the same size";
    vec![
        Function::replaces("linspace", 2..=3, linspace).note(ENDS),
        Function::replaces("logspace", 2..=3, logspace).note(ENDS),
        Function::replaces("ndgrid", 1..=MANY, ndgrid).outputs(MANY),
        Function::replaces("meshgrid", 1..=3, meshgrid).outputs(3).note("complex vectors"),
        Function::hook("range", 3..=3, range),
    ]
}

/// Counts the elements of `start:step:end` as Scilab does, unless Scilab refuses it or makes it NaN.
pub(super) fn range_len([start, step, end]: [f64; 3]) -> Option<usize> {
    let element = |k: usize| start + k as f64 * step;
    let is_past = |k: usize| step * (element(k) - end) > 0.0;
    let (mut low, mut high) = (0, MAX_LEN - 1);
    if ![start, step, end].iter().all(|x| x.is_finite()) || !is_past(high) {
        return None;
    }
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if is_past(middle) { (low, middle) } else { (middle + 1, high) };
    }
    // The first element past the end counts if it misses by rounding alone.
    Some(low + usize::from((element(low) - end).abs() < start.abs().max(end.abs()) * f64::EPSILON))
}

fn range(call: &mut Call) -> Result<Outputs> {
    let [start, step, end] = [call.number(0)?, call.number(1)?, call.number(2)?];
    let len = range_len([start, step, end]).ok_or(Error::fallback(Reason::Value))?;
    let elem = call.precision();
    // Whole numbers may well be indices.
    let is_rounded = elem.is_single()
        && step.fract() == 0.0
        && start.abs().max(end.abs()) > LARGEST_EXACT_SINGLE;
    require(len > 1 && !is_rounded, Reason::Value)?;
    let range = progression(&call.device()?, Shape::row(len)?, start, step, elem)?;
    let overshoots = |k: usize| step * (start + k as f64 * step - end) > 0.0;
    if overshoots(len - 1) && Habit::ClampsRanges.holds() {
        return gpu(with_number(if step > 0.0 { &MIN } else { &MAX }, &range, end)?);
    }
    gpu(range)
}

/// The two columns between which a range runs, and the size of the result.
fn ends(call: &mut Call, default_count: usize) -> Result<([Array; 2], Shape)> {
    let count = match call.args.len() {
        2 => default_count,
        _ => count(call, 2)?,
    };
    let is_gpu = |arg: &Value| arg.as_gpu().is_some();
    let on_device = call.args[..2].iter().any(is_gpu) || !call.args.iter().any(is_gpu);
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
