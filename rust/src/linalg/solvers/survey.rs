//! Norms and structure of a matrix, and the checks that decide whether a result can be trusted.

use super::kernels::{Launcher, group_size, source};
use super::matrix::Matrix;
use crate::codegen::fixed::Fixed;
use crate::error::{Result, require};
use crate::graph::{Array, WeakArray};
use crate::runtime::{Arg, Attachment};
use std::cell::RefCell;

const SURVEY: Fixed = source!("survey", "survey.cl");
const LEAST_CHUNK_ROWS: usize = 4096;
const WANTED_GROUPS: usize = 1024;

/// Sums over a column: of the magnitudes above, on and below the diagonal, and of all squares.
#[derive(Clone, Copy)]
pub struct Column {
    pub above: f64,
    pub on: f64,
    below: f64,
    pub squares: f64,
}

#[derive(Clone)]
pub struct Survey(Vec<Column>);

/// The last factor that was given out, which a program is likely to solve with next.
#[derive(Default)]
struct Latest(RefCell<Option<(WeakArray, Survey)>>);

impl Attachment for Latest {}

impl Survey {
    pub fn of(a: &Matrix) -> Result<Self> {
        let chunks = (a.rows / LEAST_CHUNK_ROWS).min(WANTED_GROUPS / a.cols).max(1);
        let (device, groups) = (&a.device, chunks * a.cols);
        let sums = device.mailbox(4 * groups * a.elem.real().bytes())?;
        Launcher::new(&SURVEY, a, group_size(device, 128), &[])?.run_on(
            groups,
            vec![Arg::Buffer(&a.buffer), Arg::Mailbox(&sums)],
            &[a.offset, a.ld, a.rows, chunks, a.rows.div_ceil(chunks)],
        )?;
        let sums: Vec<f64> = if a.elem.is_single() {
            device.collect::<f32>(&sums, 4 * groups)?.into_iter().map(f64::from).collect()
        } else {
            device.collect(&sums, 4 * groups)?
        };
        let column = |sums: &[f64]| {
            let [above, on, below, squares] =
                std::array::from_fn(|field| sums[field..].iter().step_by(4).sum());
            Column { above, on, below, squares }
        };
        Ok(Self(sums.chunks(4 * chunks).map(column).collect()))
    }

    /// Keeps it as that of a result.
    pub fn remember(self, result: &Array) {
        result.device().attachment::<Latest>().0.replace(Some((result.downgrade(), self)));
    }

    /// As `of`, where `a` has the values of `array`.
    pub fn recall(array: &Array, a: &Matrix) -> Result<Self> {
        match &*a.device.attachment::<Latest>().0.borrow() {
            Some((known, survey)) if known.is(array) && a.elem == array.elem() => {
                Ok(survey.clone())
            }
            _ => Self::of(a),
        }
    }

    /// Splits off the last `count` columns.
    pub fn take_last(&mut self, count: usize) -> Self {
        Self(self.0.split_off(self.0.len() - count))
    }

    /// Not finite if an element is not.
    pub fn one_norm(&self) -> f64 {
        // Without its sign, a NaN sorts last.
        let sums = self.0.iter().map(|column| (column.above + column.on + column.below).abs());
        sums.max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// Infinite if the squares overflow.
    pub fn frobenius_norm(&self) -> f64 {
        self.0.iter().map(|column| column.squares).sum::<f64>().sqrt()
    }

    pub fn all(&self, test: impl Fn(&Column) -> bool) -> bool {
        self.0.iter().all(test)
    }

    pub fn is_lower(&self) -> bool {
        self.all(|column| column.above == 0.0)
    }

    pub fn is_upper(&self) -> bool {
        self.all(|column| column.below == 0.0)
    }
}

/// The sum of all magnitudes in whole columns of a matrix, which must be finite.
pub fn finite_sum(a: &Matrix) -> Result<f64> {
    if a.cols == 0 {
        return Ok(0.0);
    }
    let sum = Survey::of(&Matrix { rows: a.rows * a.cols, cols: 1, ..a.clone() })?.one_norm();
    require(sum.is_finite()).map(|()| sum)
}

/// Requires of the first `count` pivots of an upper factor that each is above `least`, and stands
/// clear of its column's rounding errors. A NaN or Inf in those columns always reaches a pivot.
pub fn check_pivots(factor: &Matrix, count: usize, least: f64) -> Result<()> {
    let noise = 8.0 * factor.epsilon();
    let is_sound = |column: &Column| column.on > least.max(noise * (column.above + column.on));
    require(Survey::of(&factor.part(0..count, 0..count))?.all(is_sound))
}
