//! Norms and structure of a matrix, and the checks that decide whether a result can be trusted.

use super::kernels::{Launcher, group_size, source};
use super::matrix::Matrix;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::{Result, require};
use crate::fallback::Reason;
use crate::runtime::{Arg, Mailbox};

const SURVEY: Fixed = source!("survey", "survey.cl");
const LEAST_CHUNK_ROWS: usize = 4096;
const WANTED_GROUPS: usize = 800;
const FIELDS: usize = 5;

/// Sums over a column: of the magnitudes above, on and below the diagonal, and of all squares.
#[derive(Clone, Copy)]
pub struct Column {
    pub above: f64,
    pub on: f64,
    below: f64,
    pub squares: f64,
    may_be_definite: bool,
}

#[derive(Clone)]
pub struct Survey(Vec<Column>);

impl Survey {
    pub fn of(a: &Matrix) -> Result<Self> {
        let chunks = (a.rows / LEAST_CHUNK_ROWS).min(WANTED_GROUPS / a.cols).max(1);
        let (device, groups) = (&a.device, chunks * a.cols);
        let sums = device.mailbox(FIELDS * groups * a.elem.real().bytes())?;
        Launcher::new(&SURVEY, a, group_size(device, 128), &defines![FIELDS = FIELDS])?.run_on(
            groups,
            vec![Arg::Buffer(&a.buffer), Arg::Mailbox(&sums)],
            &[
                a.offset,
                a.ld,
                a.rows,
                chunks,
                a.rows.div_ceil(chunks),
                usize::from(a.rows == a.cols),
            ],
        )?;
        let sums = collect(a, &sums, FIELDS * groups)?;
        let column = |sums: &[f64]| {
            let [above, on, below, squares, flaws] =
                std::array::from_fn(|field| sums[field..].iter().step_by(FIELDS).sum());
            Column { above, on, below, squares, may_be_definite: flaws == 0.0 }
        };
        Ok(Self(sums.chunks(FIELDS * chunks).map(column).collect()))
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

    /// Whether it is exactly Hermitian, with a positive diagonal.
    pub fn may_be_definite(&self) -> bool {
        self.all(|column| column.may_be_definite)
    }

    pub fn is_lower(&self) -> bool {
        self.all(|column| column.above == 0.0)
    }

    pub fn is_upper(&self) -> bool {
        self.all(|column| column.below == 0.0)
    }
}

/// The first `len` real numbers, of the precision of `like`, that a kernel has posted.
pub fn collect(like: &Matrix, mailbox: &Mailbox, len: usize) -> Result<Vec<f64>> {
    match like.elem.is_single() {
        true => Ok(like.device.collect::<f32>(mailbox, len)?.into_iter().map(f64::from).collect()),
        false => like.device.collect(mailbox, len),
    }
}

/// Whether what elimination left of a diagonal element is more than a rounding error, which might
/// have had either sign.
pub fn is_positive_pivot(factor: &Matrix, pivot: f64, element: f64) -> bool {
    pivot > 2.0 * (factor.rows as f64).sqrt() * factor.epsilon() * element
}

/// Whether a pivot stands clear of the rounding errors of its column, whose magnitudes have this sum.
pub fn is_clear_pivot(like: &Matrix, pivot: f64, sum: f64) -> bool {
    pivot > 8.0 * like.epsilon() * sum
}

/// The sum of all magnitudes in whole columns of a matrix, which must be finite.
pub fn finite_sum(a: &Matrix) -> Result<f64> {
    if a.cols == 0 {
        return Ok(0.0);
    }
    let sum = Survey::of(&Matrix { rows: a.rows * a.cols, cols: 1, ..a.clone() })?.one_norm();
    require(sum.is_finite(), Reason::NotFinite).map(|()| sum)
}

/// Requires of the first `count` pivots of an upper factor that each is clear, and above `least`.
/// A NaN or Inf in those columns always reaches a pivot.
pub fn check_pivots(factor: &Matrix, count: usize, least: f64) -> Result<()> {
    let is_sound = |column: &Column| {
        column.on > least && is_clear_pivot(factor, column.on, column.above + column.on)
    };
    require(Survey::of(&factor.part(0..count, 0..count))?.all(is_sound), Reason::IllConditioned)
}
