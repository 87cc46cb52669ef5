//! Functions that are built from others that run on the device.

use super::call::gpu;
use super::floats::{decimals, expect_floats, reals};
use super::{Call, Function, MANY, Outputs, Value};
use crate::array::arrange::flip;
use crate::array::concat::concatenate;
use crate::array::elementwise::unary;
use crate::array::reduce::{Along, holds};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::{Fallback, Reason};
use crate::ops::functions::NOT_FINITE;
use crate::ops::operators::ADD;
use crate::ops::reductions::ANY;
use crate::order::bins::Binning;
use crate::order::sort::{Direction, sort, take};
use crate::run::{Array, Layout, evaluate_all};
use crate::shape::Shape;

/// Scilab's own macro for each of these takes real GPU matrices as it stands.
const OF_REALS: &[&str] = &[
    "cmoment",
    "correl",
    "covar",
    "cross",
    "ind2sub",
    "inttrap",
    "meanf",
    "moment",
    "nanmedian",
    "nanstdev",
    "iqr",
    "setdiff",
    "stdevf",
    "strange",
    "sub2ind",
    "tabul",
    "thrownan",
    "variancef",
    "wcenter",
];
/// These take complex ones too.
const OF_FLOATS: &[&str] = &["hilbert", "horner"];
/// Below this, fetching a matrix takes less time than factoring it on the device.
const LEAST_FACTORED: usize = 4096;
pub(super) const NOT_FLOAT: &str = "boolean and integer matrices";
const NOT_REAL: &str = "complex, boolean and integer matrices";
const NOT_OBLONG: &str = "a matrix that is single, has under 4096 elements, or whose longer side is under twice its shorter side";

pub fn rows() -> Vec<Function> {
    let each = |names: &'static [&str], run, note| {
        names
            .iter()
            .map(move |name| Function::replaces(name, 0..=MANY, run).outputs(MANY).note(note))
    };
    let sets = |name, outputs, run| {
        Function::replaces(name, 2..=2, run)
            .outputs(outputs)
            .note("complex, boolean and integer matrices; any option")
    };
    let mut rows = vec![
        Function::replaces("perctl", 2..=2, perctl).note(NOT_REAL),
        Function::replaces("xcov", 1..=4, xcov).outputs(2).note(NOT_REAL),
        Function::replaces("quart", 0..=MANY, of_one_matrix).outputs(MANY).note(NOT_REAL),
        Function::replaces("detrend", 0..=MANY, detrend).outputs(MANY).note(NOT_REAL),
        Function::replaces("toeplitz", 1..=2, toeplitz).note(NOT_REAL),
        sets("members", 2, members),
        sets("intersect", 3, |call| of_sets(call, true)),
        sets("union", 3, |call| of_sets(call, call.outputs > 1)),
        Function::replaces("svd", 1..=2, svd)
            .outputs(3)
            .note("the same matrices as `pinv`; `[U, S, V] = svd(A)` without \"e\""),
    ];
    rows.extend(each(OF_REALS, |call| unchanged(call, false), NOT_REAL));
    rows.extend(each(OF_FLOATS, |call| unchanged(call, true), NOT_FLOAT));
    rows.extend(each(
        &["pinv", "rank", "cond"],
        |call| if_oblong(call, Error::Declined(Fallback::Unchanged)),
        NOT_OBLONG,
    ));
    rows
}

pub(super) fn unchanged(call: &Call, takes_complex: bool) -> Result<Outputs> {
    for arg in call.args {
        let suits = match arg {
            Value::Gpu { array, .. } if array.len() == 0 || !array.elem().is_float() => false,
            Value::Gpu { array, .. } => takes_complex || !array.resolved_elem()?.is_complex(),
            Value::Resource(_) | Value::Sparse(_) => false,
            _ => true,
        };
        if !suits {
            return Err(Error::fallback(Reason::TypeOrSize));
        }
    }
    Err(Error::Declined(Fallback::Unchanged))
}

/// For the plain form the toolbox has a macro, since Scilab's builds a regular matrix of the same length.
fn of_one_matrix(call: &mut Call) -> Result<Outputs> {
    let is_matrix = call.shape(0).is_some_and(|shape| shape.rank() == 2 && shape.len() > 1);
    in_macro_if(call, is_matrix && call.args.len() == 1 && call.outputs == 1)
}

/// Scilab refuses to fit a line to values that are not finite.
fn detrend(call: &mut Call) -> Result<Outputs> {
    match of_one_matrix(call) {
        Err(Error::Declined(Fallback::InMacro))
            if holds(&ANY, &unary(&NOT_FINITE, &call.array(0)?)?)? =>
        {
            Err(Error::fallback(Reason::NotFinite))
        }
        other => other,
    }
}

fn perctl(call: &mut Call) -> Result<Outputs> {
    let percents = decimals(call, 1)?;
    let is_valid = |percent: &f64| percent.fract() == 0.0 && (1.0..=100.0).contains(percent);
    require(
        !percents.is_empty()
            && percents.iter().all(is_valid)
            && matches!(call.args[0], Value::Gpu { .. }),
        Reason::Value,
    )?;
    in_macro_if(call, true)
}

fn xcov(call: &mut Call) -> Result<Outputs> {
    let is_series = |k| call.shape(k).is_some_and(|shape| shape.is_vector() && shape.len() > 1);
    let has_lone_series = call.args.len() < 3 || call.text(2).is_some();
    in_macro_if(call, call.outputs == 1 && is_series(0) && (is_series(1) || has_lone_series))
}

fn in_macro_if(call: &Call, has_macro: bool) -> Result<Outputs> {
    match unchanged(call, false) {
        Err(Error::Declined(Fallback::Unchanged)) if has_macro => {
            Err(Error::Declined(Fallback::InMacro))
        }
        other => other,
    }
}

/// Takes this way if the first argument shrinks to a small triangle by `qr`, which leaves the host little to do.
fn if_oblong(call: &Call, way: Error) -> Result<Outputs> {
    let Some(Value::Gpu { array, .. }) = call.args.first() else {
        return Err(Error::fallback(Reason::Type));
    };
    Err(if is_large_and_oblong(array) { way } else { Error::fallback(Reason::Size) })
}

pub(super) fn is_large_and_oblong(array: &Array) -> bool {
    let is_oblong = matches!(*array.shape().dims(), [rows, columns] if rows.max(columns) >= 2 * rows.min(columns));
    is_oblong && array.len() >= LEAST_FACTORED && array.elem().real() == Elem::F64
}

fn svd(call: &mut Call) -> Result<Outputs> {
    match (call.args.len(), call.outputs) {
        (1, 1) => if_oblong(call, Error::Declined(Fallback::InMacro)),
        (2, 3) if call.text(1) == Some("e") => if_oblong(call, Error::Declined(Fallback::InMacro)),
        _ => Err(Error::fallback(Reason::Form)),
    }
}

/// Where Scilab's macro would fetch a set or its indices, the toolbox's takes two real matrices.
fn of_sets(call: &Call, fetches: bool) -> Result<Outputs> {
    let is_set =
        |k| expect_floats(call, k).is_ok() && call.shape(k).is_some_and(|set| set.len() > 0);
    let is_complex = |arg: &Value| matches!(arg, Value::Host(host) if host.elem.is_complex());
    require(is_set(0) && is_set(1) && !call.args.iter().any(is_complex), Reason::TypeOrSize)?;
    in_macro_if(call, fetches)
}

fn members(call: &mut Call) -> Result<Outputs> {
    if call.outputs > 1 {
        let is_long = |set: &Value| matches!(set, Value::Host(host) if host.len() > 1);
        return of_sets(call, call.args.iter().any(is_long));
    }
    let (wanted, set) = (reals(call, 0)?, reals(call, 1)?);
    let set = set.reshape(Shape::column(set.len())?);
    let marks = sort(&set, Along::All, Direction::Rising, false)?.values;
    let binning = |counts: bool| Binning {
        marks: &marks,
        discrete: true,
        wants_bins: !counts,
        wants_counts: counts,
    };
    let (tally, bins) = (binning(true).apply(&marks)?, binning(false).apply(&wanted)?.bins);
    let counts = concatenate(&[tally.outside.clone(), tally.counts], 0)?;
    let found = take(&counts, &Array::map(&ADD, &[&bins, &bins.scalar_like(Scalar::ONE)])?)?
        .cast(Elem::F64);
    evaluate_all(std::slice::from_ref(&found))?;
    // Only NaN is not found in its own set, and Scilab refuses that.
    require(tally.outside.scalar()?.parts().0 == 0.0, Reason::Value)?;
    gpu(found)
}

/// Each column is a window on the first row, reversed, followed by the first column.
fn toeplitz(call: &mut Call) -> Result<Outputs> {
    let (down, across) = (reals(call, 0)?, reals(call, call.args.len() - 1)?);
    let (rows, columns) = (down.len(), across.len());
    let part = |list: &Array, first: usize, len| list.run_from(first, Shape::column(len)?);
    require(columns > 1, Reason::Size)?;
    // Scilab compares the corners even of a lone argument, and so refuses a NaN there.
    let corner = |list| part(list, 0, 1)?.scalar();
    let first = corner(&down)?;
    require(first == if call.args.len() == 1 { first } else { corner(&across)? }, Reason::Value)?;
    let border =
        concatenate(&[flip(&part(&across, 1, columns - 1)?, 0, 1)?, part(&down, 0, rows)?], 0)?;
    border.buffer()?;
    let layout = Layout::strided(columns as i64 - 1, [(rows, 1), (columns, -1)]);
    gpu(border.view(Shape::new(&[rows, columns])?, layout)?)
}
