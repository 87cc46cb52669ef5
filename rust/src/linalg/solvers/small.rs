//! Square matrices so small that one launch factors them, solves, and reports on their condition.

use super::kernels::{Launcher, group_size, source};
use super::known::facts_of;
use super::matrix::Matrix;
use super::survey::{collect, is_clear_pivot, is_positive_pivot};
use crate::array::arrange::transpose;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::{Result, require};
use crate::fallback::Reason;
use crate::run::{Array, Strided};
use crate::runtime::Arg;

const SOLVE_SMALL: Fixed = source!("solve_small", "small.cl");
/// A work-item holds a right-hand side in registers. Each power of two between these is a kernel.
const LEAST_ORDER: usize = 8;
const MOST_ORDER: usize = 32;
const SIDE_BYTES: usize = 256;
const GROUPS_PER_UNIT: usize = 8;

#[derive(Clone, Copy)]
enum Task<'a> {
    /// Into this matrix, and then its inverse.
    Cholesky(&'a Matrix),
    Pivots,
    Inverse,
    Solve(&'a Array),
}

/// What the kernel found of a column. Sizes are sums of magnitudes.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Column {
    /// For a Cholesky factor, the diagonal element instead.
    size: f64,
    /// Of complex numbers, up to `sqrt(2)` too large.
    inverse_size: f64,
    factor_size: f64,
    /// Negated if its row was moved.
    pivot: [f64; 2],
}

struct Found {
    x: Matrix,
    columns: Vec<Column>,
    is_finite: bool,
}

const FIELDS: usize = size_of::<Column>() / size_of::<f64>();

/// Whether the functions of this file take it.
pub fn takes(a: &Array) -> Result<bool> {
    let (n, bytes) = (a.shape().rows(), a.resolved_elem()?.bytes());
    Ok(n == a.shape().columns() && n <= MOST_ORDER.min(SIDE_BYTES / bytes))
}

/// The factor's inverse comes for next to nothing, and is kept in case the program asks for it.
pub fn cholesky(a: &Array) -> Result<Array> {
    let factor = Matrix::new(a.device(), a.elem(), a.shape().rows(), a.shape().rows())?;
    let Found { x, columns, is_finite } = run(a, Task::Cholesky(&factor))?;
    let is_positive = |column: &Column| is_positive_pivot(&x, column.pivot[0].powi(2), column.size);
    require(columns.iter().all(is_positive), Reason::IllConditioned)?;
    let factor = factor.into_array()?;
    let condition = condition(&columns, |column| column.factor_size);
    facts_of(&factor).borrow_mut().inverse = is_finite.then_some((x, condition));
    Ok(factor)
}

pub fn determinant_factors(a: &Array) -> Result<Vec<(f64, f64)>> {
    let Found { x, columns, .. } = run(a, Task::Pivots)?;
    let checked = |&Column { pivot: [re, im], factor_size, .. }: &Column| {
        require(is_clear_pivot(&x, re.hypot(im), factor_size), Reason::IllConditioned)
            .map(|()| (re, im))
    };
    columns.iter().map(checked).collect()
}

/// `a \ b` for operands of one type, or the inverse, if the reciprocal condition number is above `least`.
pub fn solve(a: &Array, b: Option<&Array>, least: f64) -> Result<Array> {
    let known = b.is_none().then(|| facts_of(a).borrow_mut().inverse.take()).flatten();
    let (x, condition) = match known {
        Some(known) => known,
        None => {
            let Found { x, columns, is_finite } = run(a, b.map_or(Task::Inverse, Task::Solve))?;
            require(columns.iter().all(|column| column.size.is_finite()), Reason::NotFinite)?;
            require(is_finite, Reason::IllConditioned)?;
            (x, condition(&columns, |column| column.size))
        }
    };
    require(condition * least < 1.0, Reason::IllConditioned)?;
    let x = x.into_array()?;
    if b.is_some_and(Array::is_transpose) { transpose(&x) } else { Ok(x) }
}

fn condition(columns: &[Column], size: fn(&Column) -> f64) -> f64 {
    let norm = |size: fn(&Column) -> f64| columns.iter().map(size).fold(0.0, f64::max);
    norm(size) * norm(|column| column.inverse_size)
}

fn run(a: &Array, task: Task) -> Result<Found> {
    let place = |Strided { offset, strides, .. }: &Strided| {
        [*offset, strides[0] as usize, strides[1] as usize]
    };
    let (n, matrix) = (a.shape().rows(), a.strided()?);
    let given = if let Task::Solve(b) = task { Some(b.strided()?) } else { None };
    let (x, [down, across], sides, unwritten) = match task {
        Task::Pivots => ([1, 1], [0, 0], 0, 0),
        Task::Inverse | Task::Cholesky(_) => ([n, n], [1, n], n, 0),
        Task::Solve(b) => match b.shape().columns() {
            // The solution for transposed right-hand sides is stored transposed too.
            count if b.is_transpose() => ([count, n], [count, 1], n + count, n),
            count => ([n, count], [1, n], n + count, n),
        },
    };
    let (device, given) = (a.device(), given.as_ref().unwrap_or(&matrix));
    let (x, group) = (Matrix::new(device, a.elem(), x[0], x[1])?, group_size(device, 128));
    let groups = sides.div_ceil(group).clamp(1, GROUPS_PER_UNIT * device.info.compute_units);
    let len = FIELDS * n + groups;
    let report = device.mailbox(len * x.elem.real().bytes())?;
    let (second, definite) = match task {
        Task::Cholesky(factor) => (&factor.buffer, 1),
        _ => (&given.buffer, 0),
    };
    let buffers = [&matrix.buffer, second, &x.buffer].map(|buffer| Arg::Buffer(buffer));
    let places = [place(&matrix), place(given), [0, down, across]];
    let order = n.next_power_of_two().max(LEAST_ORDER);
    Launcher::new(&SOLVE_SMALL, &x, group, &defines![ORDER = order])?.run_on(
        groups,
        buffers.into_iter().chain([Arg::Mailbox(&report)]).collect(),
        &[places.as_flattened(), &[n, sides, unwritten, definite]].concat(),
    )?;
    let report = collect(&x, &report, len)?;
    let (columns, spoilt) = report.split_at(FIELDS * n);
    let is_finite = spoilt.iter().all(|&flag| flag == 0.0);
    Ok(Found { x, columns: bytemuck::cast_slice(columns).to_vec(), is_finite })
}
