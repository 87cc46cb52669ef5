//! Interpolation and splines.

use super::call::{gpu, real};
use super::floats::decimal;
use super::{Call, Function, MANY, Output, Outputs, Run, Value};
use crate::array::elementwise::with_number;
use crate::array::reduce::holds;
use crate::elem::Elem;
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::functions::{COMPLEX, IMAG, REAL};
use crate::ops::operators::{ADD, EQUAL};
use crate::ops::reductions::ALL;
use crate::ops::{Op, Yields};
use crate::run::{Array, Layout};
use crate::shape::Shape;
use crate::signal::interpolate::{MAX_RANK, Outside, Query};
use crate::signal::spline::{Spline, patches, slopes};
use std::slice::from_ref;

static RISES: Op =
    Op { yields: Yields::Boolean, real: "$0 < $1 && isfinite($1 - $0)", ..Op::BINARY };
static IS_FINITE: Op = Op { yields: Yields::Boolean, real: "isfinite($0) != 0", ..Op::UNARY };

pub fn rows() -> Vec<Function> {
    let finite = "values that include NaN or Inf";
    vec![
        Function::replaces("interp1", 2..=5, |call| rounded(call, interp1))
            .note("knots that are not in rising order; a spline through NaN or Inf"),
        Function::replaces("interpln", 2..=2, |call| rounded(call, interpln))
            .note("knots that are not in rising order"),
        Function::replaces("interp", 4..=5, |call| rounded(call, interp)).outputs(4),
        Function::replaces("interp2d", 5..=6, |call| rounded(call, interp2d)).outputs(6),
        Function::replaces("linear_interpn", 3..=MANY, |call| rounded(call, linear_interpn))
            .note("more than 6 dimensions"),
        Function::replaces("splin", 2..=4, |call| rounded(call, splin)).note(finite),
        Function::replaces("splin2d", 3..=4, |call| rounded(call, splin2d)).note(finite),
    ]
}

/// The results are in single precision if any argument is.
fn rounded(call: &mut Call, run: Run) -> Result<Outputs> {
    let single = call.has_single();
    let round = |output| match output {
        Output::Gpu(array) if single => Output::Gpu(array.cast(Elem::F32)),
        other => other,
    };
    Ok(run(call)?.into_iter().map(round).collect())
}

/// An argument in double precision if any is, since rounding would move knots and points.
fn floats(call: &mut Call, k: usize) -> Result<Array> {
    let double = |arg: &Value| match arg {
        Value::Gpu { array, .. } => array.elem().is_double(),
        other => matches!(other, Value::Host(_)),
    };
    if !call.args.iter().any(double) || !call.device()?.info.fp64 {
        return super::floats::floats(call, k);
    }
    let array = call.array_in(k, false)?;
    require(array.len() > 0 && array.elem().is_float(), Reason::TypeOrSize)
        .map(|()| array.cast(Elem::F64))
}

fn reals(call: &mut Call, k: usize) -> Result<Array> {
    real(floats(call, k)?)
}

fn require_all(op: &'static Op, operands: &[&Array]) -> Result<()> {
    require(holds(&ALL, &Array::map(op, operands)?)?, Reason::Value)
}

/// `count` elements, `step` apart.
fn every(array: &Array, start: usize, step: usize, count: usize) -> Result<Array> {
    array.view(Shape::column(count)?, Layout::strided(start as i64, [(count, step as i64)]))
}

/// Each column of `knots` values must end as it begins.
fn require_periodic(values: &Array, knots: usize) -> Result<()> {
    let edge = |start| every(values, start, knots, values.len() / knots);
    require_all(&EQUAL, &[&edge(0)?, &edge(knots - 1)?])
}

fn matrix(call: &mut Call, k: usize) -> Result<Array> {
    require(call.shape(k).is_some_and(|shape| shape.rank() == 2), Reason::Hypermatrix)?;
    reals(call, k)
}

fn grid(call: &mut Call, k: usize) -> Result<Array> {
    require(call.shape(k).is_some_and(|shape| shape.is_vector() && shape.len() > 1), Reason::Size)?;
    matrix(call, k)
}

fn require_rising(knots: &Array) -> Result<()> {
    let side = |start| every(knots, start, 1, knots.len() - 1);
    require_all(&RISES, &[&side(0)?, &side(1)?])
}

fn rising_grid(call: &mut Call, k: usize) -> Result<Array> {
    let knots = grid(call, k)?;
    // A regular grid is checked where it is, which saves waiting for the device.
    if matches!(call.args[k], Value::Host(_)) && knots.elem().is_double() {
        require(call.numbers(k)?.is_sorted_by(|a, b| a < b && (b - a).is_finite()), Reason::Value)?;
        return Ok(knots);
    }
    if !knots.facts().is_rising.get() {
        knots.buffer()?;
        require_rising(&knots)?;
        knots.facts().is_rising.set(true);
    }
    Ok(knots)
}

fn outside(call: &Call, k: usize) -> Result<Outside> {
    match call.text(k) {
        _ if k >= call.args.len() => Ok(Outside::Clamp),
        Some("C0") => Ok(Outside::Clamp),
        Some("by_zero") => Ok(Outside::Fill(0.0)),
        Some("by_nan") => Ok(Outside::Fill(f64::NAN)),
        Some("natural") => Ok(Outside::Extend),
        Some("periodic") => Ok(Outside::Wrap),
        Some("linear") if call.function.name == "interp" => Ok(Outside::Tangent),
        _ => Err(Error::fallback(Reason::Form)),
    }
}

fn spline_kind(call: &Call, k: usize) -> Result<Spline> {
    match call.text(k) {
        _ if k >= call.args.len() => Ok(Spline::NotAKnot),
        Some("not_a_knot") => Ok(Spline::NotAKnot),
        Some("natural") => Ok(Spline::Natural),
        Some("clamped") => Ok(Spline::Clamped),
        Some("periodic") => Ok(Spline::Periodic),
        Some("fast") => Ok(Spline::Fast),
        Some("fast_periodic") => Ok(Spline::FastPeriodic),
        Some("monotone") => Ok(Spline::Monotone),
        _ => Err(Error::fallback(Reason::Form)),
    }
}

/// The points are the first arguments, one for each grid.
fn points(call: &mut Call, rank: usize) -> Result<Vec<Array>> {
    require((1..rank).all(|k| call.shape(k) == call.shape(0)), Reason::Size)?;
    (0..rank).map(|k| matrix(call, k)).collect()
}

fn query<'a>(points: &'a [Array], grids: &'a [Array], outside: Outside) -> Query<'a> {
    Query { points, grids, outside, shape: points[0].shape().clone() }
}

fn interp(call: &mut Call) -> Result<Outputs> {
    require((2..4).all(|k| call.shape(k) == call.shape(1)), Reason::Size)?;
    let (outside, points, grids) = (outside(call, 4)?, points(call, 1)?, [grid(call, 1)?]);
    let (values, slopes) = (reals(call, 2)?, reals(call, 3)?);
    let results = query(&points, &grids, outside).cubic(&values, &slopes, call.outputs)?;
    Ok(results.into_iter().map(Output::Gpu).collect())
}

/// The table has the knots in its first row, and their values in its second.
fn interpln(call: &mut Call) -> Result<Outputs> {
    let (table, points) = (matrix(call, 0)?, matrix(call, 1)?);
    let points = [points.reshape(Shape::row(points.len())?)];
    require(table.shape().rows() == 2 && table.len() > 2, Reason::Size)?;
    let row = |start| every(&table, start, 2, table.len() / 2);
    let grids = [row(0)?];
    require_rising(&grids[0])?;
    gpu(query(&points, &grids, Outside::Slope).multilinear(&row(1)?, false)?)
}

fn interp2d(call: &mut Call) -> Result<Outputs> {
    let (outside, points) = (outside(call, 5)?, points(call, 2)?);
    let (grids, patches) = ([grid(call, 2)?, grid(call, 3)?], reals(call, 4)?);
    require(grids.iter().all(|grid| grid.shape().rows() == 1), Reason::Size)?;
    let cells = (grids[0].len() - 1) * (grids[1].len() - 1);
    require(patches.shape().dims() == [cells.saturating_mul(16), 1], Reason::Size)?;
    let results = query(&points, &grids, outside).bicubic(&patches, call.outputs)?;
    Ok(results.into_iter().map(Output::Gpu).collect())
}

fn linear_interpn(call: &mut Call) -> Result<Outputs> {
    let rank = (call.args.len() - 1) / 2;
    require(rank <= MAX_RANK, Reason::Limit)?;
    let (outside, points) = (outside(call, 2 * rank + 1)?, points(call, rank)?);
    let grids = (rank..2 * rank).map(|k| rising_grid(call, k)).collect::<Result<Vec<_>>>()?;
    let (values, lens) = (reals(call, 2 * rank)?, grids.iter().map(Array::len).collect::<Vec<_>>());
    require(values.shape().dims() == lens || lens == [values.len()], Reason::Size)?;
    gpu(query(&points, &grids, outside).multilinear(&values, false)?)
}

fn finite(values: Array) -> Result<Array> {
    values.buffer()?;
    require_all(&IS_FINITE, &[&values]).map(|()| values)
}

fn splin(call: &mut Call) -> Result<Outputs> {
    let kind = spline_kind(call, 2)?;
    require(
        call.shape(0) == call.shape(1) && (call.args.len() == 4) == (kind == Spline::Clamped),
        Reason::Size,
    )?;
    let (knots, values) = (rising_grid(call, 0)?, finite(reals(call, 1)?)?);
    let ends = (kind == Spline::Clamped).then(|| finite(reals(call, 3)?)).transpose()?;
    require(ends.as_ref().is_none_or(|ends| ends.len() == 2), Reason::Size)?;
    if matches!(kind, Spline::Periodic | Spline::FastPeriodic) {
        require_periodic(&values, knots.len())?;
    }
    gpu(slopes(&knots, &values, 1, kind, ends.as_ref())?)
}

fn splin2d(call: &mut Call) -> Result<Outputs> {
    let (kind, x, y) = (spline_kind(call, 3)?, rising_grid(call, 0)?, rising_grid(call, 1)?);
    require(
        kind != Spline::Clamped && x.shape().rows() == 1 && y.shape().rows() == 1,
        Reason::Form,
    )?;
    require(call.shape(2).is_some_and(|shape| shape.dims() == [x.len(), y.len()]), Reason::Size)?;
    gpu(patches(&x, &y, &finite(reals(call, 2)?)?, kind)?)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Linear,
    Nearest,
    Spline,
}

/// `interp1`'s method, which is argument `k`, and the extrapolation that follows it.
fn method(call: &Call, k: usize) -> Result<(Method, Outside)> {
    let word = |k| call.text(k).map(str::to_lowercase);
    let method = match word(k).as_deref() {
        _ if k >= call.args.len() => Method::Linear,
        Some("linear") => Method::Linear,
        Some("nearest") => Method::Nearest,
        Some("spline") => Method::Spline,
        _ => return Err(Error::fallback(Reason::Form)),
    };
    let outside = match (method, word(k + 1).as_deref()) {
        (Method::Spline, _) if k + 1 >= call.args.len() => Outside::Extend,
        _ if k + 1 >= call.args.len() => Outside::Fill(f64::NAN),
        (_, None) => Outside::Fill(decimal(call, k + 1)?),
        (_, Some("extrap" | "natural"))
        | (Method::Linear, Some("linear"))
        | (Method::Nearest, Some("nearest")) => Outside::Extend,
        (_, Some("edgevalue")) => Outside::Clamp,
        (Method::Spline, Some("linear")) => Outside::Tangent,
        (Method::Linear | Method::Spline, Some("periodic")) => Outside::Wrap,
        _ => return Err(Error::fallback(Reason::Form)),
    };
    Ok((method, outside))
}

/// `interp1([x,] y, points [, method [, extrapolation]])`.
fn interp1(call: &mut Call) -> Result<Outputs> {
    let at = usize::from(call.shape(2).is_some());
    require(call.args.len() <= at + 4, Reason::Form)?;
    let (method, outside) = method(call, at + 2)?;
    let (values, points) = (floats(call, at)?, reals(call, at + 1)?);
    let one_curve = values.shape().is_vector();
    let len = if one_curve { values.len() } else { values.shape().rows() };
    let knots = match at {
        0 => {
            let places = Array::iota(values.device(), Shape::row(len)?);
            with_number(&ADD, &places.cast(values.elem().real()), 1.0)?
        }
        _ => rising_grid(call, 0)?,
    };
    require(len > 1 && knots.len() == len, Reason::Size)?;
    if outside == Outside::Wrap {
        require_periodic(&values, len)?;
    }
    let mut dims = points.shape().dims().to_vec();
    if !one_curve {
        if dims.len() == 2 && points.shape().is_vector() {
            dims = vec![points.len()];
        }
        dims.extend(&values.shape().dims()[1..]);
    }
    let shape = Shape::new(&dims)?;
    let kind = match outside {
        Outside::Tangent if one_curve => Spline::Natural,
        Outside::Wrap if one_curve => Spline::Periodic,
        _ => Spline::NotAKnot,
    };
    let through = |values: Array, outside| {
        let query =
            Query { shape: shape.clone(), ..query(from_ref(&points), from_ref(&knots), outside) };
        if method != Method::Spline {
            return query.multilinear(&values, method == Method::Nearest);
        }
        let values = finite(values)?;
        Ok(query.cubic(&values, &slopes(&knots, &values, 1, kind, None)?, 1)?.remove(0))
    };
    if !values.resolved_elem()?.is_complex() {
        return gpu(through(values, outside)?);
    }
    let real = through(Array::map(&REAL, &[&values])?, outside)?;
    let outside = if matches!(outside, Outside::Fill(_)) { Outside::Fill(0.0) } else { outside };
    gpu(Array::map(&COMPLEX, &[&real, &through(Array::map(&IMAG, &[&values])?, outside)?])?)
}
