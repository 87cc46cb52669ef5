//! Running sums, differences, sorting, and what is built on sorting.

use super::call::{gpu, real};
use super::floats::expect_floats;
use super::reductions::{accumulation, filled_operand, in_own_type, is_lone_empty};
use super::{Call, Function, Output, Outputs, Value};
use crate::array::arrange::coordinate;
use crate::array::concat::concatenate;
use crate::array::elementwise::{binary, unary};
use crate::array::reduce::{Along, as_indices, nonzero};
use crate::dialect::Habit;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::ops::Op;
use crate::ops::functions::ABS;
use crate::ops::operators::{NOT_EQUAL, SUBTRACT};
use crate::order::scan::{Running, scan};
use crate::order::sort::{Direction, Sorted, sort, take};
use crate::run::{Array, Axis, Layout, Pick};
use crate::shape::Shape;
use smallvec::smallvec;

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("cumsum", 1..=3, |call| cumulate(call, Running::Sum)),
        Function::replaces("cumprod", 1..=3, |call| cumulate(call, Running::Product)),
        Function::replaces("diff", 1..=3, diff),
        Function::replaces("gsort", 1..=4, gsort)
            .outputs(2)
            .note("sorting by several criteria; \"lr\" or \"lc\" when the rows or columns are complex or have over 16 elements"),
        Function::replaces("median", 1..=2, median).note("complex and boolean matrices"),
        Function::replaces("unique", 1..=4, unique)
            .outputs(4)
            .note("complex matrices; boolean and integer ones with an option"),
    ]
}

fn cumulate(call: &mut Call, running: Running) -> Result<Outputs> {
    let (array, along, logical) = accumulation(call)?;
    let terms = array.integer_terms(along.extents(array.shape())[1]);
    if let Some(terms) = terms.filter(|_| running == Running::Sum) {
        return gpu(scan(running, &terms, along)?.cast(Elem::F64));
    } else if array.elem() != Elem::Bool {
        return gpu(in_own_type(call, scan(running, &array, along)?)?);
    }
    let result = match running {
        Running::Sum => scan(running, &array.cast(Elem::U32), along)?,
        Running::Product => scan(running, &array, along)?,
    };
    gpu(if logical { nonzero(&result)? } else { result.cast(Elem::F64) })
}

/// `count` elements from `start` on, along the dimension.
fn stretch(array: &Array, along: Along, start: usize, count: usize) -> Result<Array> {
    let source = array.shape();
    let [inner, len, outer] = along.extents(source);
    let shape = match along {
        Along::Axis(axis) => source.with_dim(axis, count)?,
        Along::All if source.is_vector() && source.columns() == 1 => Shape::column(count)?,
        Along::All => Shape::row(count)?,
    };
    array.view(
        shape,
        Layout::strided(
            (start * inner) as i64,
            [(inner * count, 1), (outer, (inner * len) as i64)],
        ),
    )
}

/// Each element but the first, with the one before it.
pub(super) fn with_previous(op: &'static Op, array: &Array, along: Along) -> Result<Array> {
    let count = along.extents(array.shape())[1].saturating_sub(1);
    array.resolved_elem()?;
    binary(
        op,
        &stretch(array, along, 1, count)?.demote(),
        &stretch(array, along, 0, count)?.demote(),
    )
}

fn diff(call: &mut Call) -> Result<Outputs> {
    let mut array = call.array(0)?;
    require(array.elem() != Elem::Bool || Habit::DiffersBooleans.holds(), Reason::Type)?;
    (1..call.args.len())
        .filter(|&k| call.text(k).is_none())
        .try_for_each(|k| expect_floats(call, k))?;
    let order = if call.args.len() > 1 { call.sizes(1..2)? } else { smallvec![1] };
    let along = call.along(2, array.shape())?;
    let (&[order @ (1..)], false) = (&order[..], call.text(2) == Some("m")) else {
        return Err(Error::fallback(Reason::Form));
    };
    if order >= along.extents(array.shape())[1] || array.len() == 0 {
        return Output::empty().only();
    }
    for done in 0..order {
        // Fused, each order would read twice as many elements as the one before.
        if done > 0 && done % 2 == 0 {
            array.buffer()?;
        }
        array = with_previous(&SUBTRACT, &array, along)?;
    }
    gpu(array)
}

fn gsort(call: &mut Call) -> Result<Outputs> {
    let array = call.array(0)?;
    let along = match call.text(1) {
        Some("g" | "lr" | "lc") => Along::All,
        Some("*" | "m") => return Err(Error::fallback(Reason::Form)),
        _ => call.along(1, array.shape())?.within(array.shape())?,
    };
    let direction = match (call.args.len(), call.text(2)) {
        (..3, _) | (3, Some("d")) => Direction::Falling,
        (3, Some("i")) => Direction::Rising,
        _ => return Err(Error::fallback(Reason::Form)),
    };
    if array.len() == 0 {
        return Ok((0..call.outputs).map(|_| Output::empty()).collect());
    }
    let Sorted { values, places } = match (call.text(1), array.resolved_elem()?.is_complex()) {
        (Some(lines @ ("lr" | "lc")), _) => {
            sort_whole_lines(&real(array.clone())?, usize::from(lines == "lc"), direction)?
        }
        (_, true) => sort_by_magnitude(&array, along, direction)?,
        _ => sort(&array, along, direction, call.outputs > 1)?,
    };
    let places = places.map(|places| as_indices(&places, array.len()));
    Ok([values].into_iter().chain(places).take(call.outputs).map(Output::Gpu).collect())
}

/// Orders the rows, or columns, as words in a dictionary: by a stable sort for each letter, from the last.
fn sort_whole_lines(matrix: &Array, axis: usize, direction: Direction) -> Result<Sorted> {
    // The host compares only as many letters as it needs.
    const MAX_LETTERS: usize = 16;
    let shape = matrix.shape();
    let (len, letters) = (shape.dim(axis), shape.dim(1 - axis));
    if shape.rank() > 2 || letters > MAX_LETTERS || len == 1 {
        return Err(Error::fallback(Reason::Size));
    }
    let letter = |k| stretch(matrix, Along::Axis(1 - axis), k, 1);
    let ranked = |keys: &Array| {
        sort(keys, Along::All, direction, true).map(|sorted| sorted.places.expect("asked for"))
    };
    let mut order = ranked(&letter(letters - 1)?)?;
    for k in (0..letters - 1).rev() {
        order = take(&order, &ranked(&take(&letter(k)?, &order)?)?)?;
        order.buffer()?;
    }
    let mut axes = [Axis::new(shape.rows(), 1), Axis::new(shape.columns(), shape.rows() as i64)];
    axes[axis].pick = Pick::Gathered { list: order.clone(), bound: len };
    Ok(Sorted { values: matrix.view(shape.clone(), Layout::new(0, axes))?, places: Some(order) })
}

fn sort_by_magnitude(array: &Array, along: Along, direction: Direction) -> Result<Sorted> {
    // From an element's own position, its place along the dimension, the new place and the stride.
    static MOVED: Op = Op { arity: 4, integer: "$0 + ($2 - 1 - $1) * $3 + 1", ..Op::UNARY };
    let places = sort(&unary(&ABS, array)?, along, direction, true)?.places.expect("asked for");
    let (device, shape) = (array.device(), array.shape());
    let positions = match along {
        Along::All => places.clone(),
        Along::Axis(axis) => {
            let stride = places.scalar_like(Scalar::Whole(shape.around(axis)[0] as i128));
            let own = Array::iota(device, shape.clone());
            Array::map(&MOVED, &[&own, &coordinate(device, shape, axis)?, &places, &stride])?
        }
    };
    Ok(Sorted { values: take(array, &positions)?, places: Some(places) })
}

fn median(call: &mut Call) -> Result<Outputs> {
    // Halving first cannot overflow; the last term restores what integer halves drop.
    const HALFWAY: &str = "$0 / 2 + $1 / 2 + (($0 - $0 / 2 * 2) + ($1 - $1 / 2 * 2)) / 2";
    static MIDDLE: Op = Op { real: HALFWAY, integer: HALFWAY, cost: 8, ..Op::BINARY };
    if is_lone_empty(call) {
        return Output::number(f64::NAN).only();
    }
    let array = Some(real(filled_operand(call)?)?)
        .filter(|array| array.elem() != Elem::Bool)
        .ok_or(Error::fallback(Reason::Value))?;
    let along = call.along(1, array.shape())?;
    let len = along.extents(array.shape())[1];
    let sorted = sort(&array, along, Direction::Rising, false)?.values;
    let upper = stretch(&sorted, along, len / 2, 1)?;
    let middle = match len % 2 {
        0 => binary(&MIDDLE, &stretch(&sorted, along, len / 2 - 1, 1)?, &upper)?,
        _ => upper,
    };
    // Left pending, it would keep the whole sorted copy alive.
    middle.buffer()?;
    Output::collapsed(middle).only()
}

fn unique(call: &mut Call) -> Result<Outputs> {
    if is_lone_empty(call) {
        return Ok((0..call.outputs).map(|_| Output::empty()).collect());
    } else if call.args.len() > 1 {
        // Scilab's macro takes its options as regular values only.
        require(
            !call.args[1..].iter().any(|option| matches!(option, Value::Gpu { .. })),
            Reason::Form,
        )?;
        return super::composed::unchanged(call, false);
    } else if call.shape(0).is_some_and(|shape| shape.len() == 1) {
        return Err(Error::fallback(Reason::Size));
    }
    let array = real(filled_operand(call)?)?;
    let Sorted { values, places } = sort(&array, Along::All, Direction::Rising, call.outputs > 1)?;
    let values = values.reshape(Shape::column(array.len())?);
    let changes = with_previous(&NOT_EQUAL, &values, Along::All)?;
    let is_first = concatenate(&[changes.scalar_like(Scalar::ONE), changes], 0)?;
    let starts = is_first.positions()?;
    let is_row = array.shape().dims() == [1, array.len()];
    let shape = if is_row { Shape::row(starts.len())? } else { starts.shape().clone() };
    let mut results = vec![take(&values, &starts)?.reshape(shape.clone())];
    if let Some(places) = places {
        results.push(as_indices(&take(&places, &starts)?.reshape(shape.clone()), array.len()));
        if call.outputs > 2 {
            let ranks = scan(Running::Sum, &is_first.cast(Elem::U32), Along::All)?;
            let inverse =
                sort(&places, Along::All, Direction::Rising, true)?.places.expect("asked for");
            results.push(as_indices(&take(&ranks, &inverse)?, starts.len()));
        }
    }
    if call.outputs > 3 {
        let end = starts.scalar_like(Scalar::Whole(array.len() as i128 + 1));
        let counts = with_previous(&SUBTRACT, &concatenate(&[starts, end], 0)?, Along::All)?;
        results.push(counts.reshape(shape).cast(Elem::F64));
    }
    Ok(results.into_iter().map(Output::Gpu).collect())
}
