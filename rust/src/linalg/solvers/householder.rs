//! QR by blocks of Householder reflectors, with LAPACK's signs.

use super::cholesky::Panels;
use super::kernels::{Launcher, group_size, source};
use super::matrix::{ABOVE, DIAGONAL, Matrix, WHOLE};
use super::survey::{check_pivots, finite_sum};
use super::triangular::Triangle;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::{Error, Result};
use crate::fallback::Fallback;
use crate::linalg::gemm::{Form, Part};
use crate::run::Array;
use std::ops::Range;

const REFLECT: Fixed = source!("reflect", "householder.cl");
const REFLECTOR: Fixed = source!("reflector", "reflector.cl");
/// The elements of a block that a work-item should hold.
const HELD: usize = 16;
/// The narrow panel is for a matrix so short that one group then takes every panel.
const PANELS: [usize; 2] = [32, 64];
/// A panel of so few elements is done sooner by one group in one launch: on a GPU, and on a CPU.
const ONE_GROUP_ELEMENTS: [usize; 2] = [32 << 10, 12 << 10];
/// The columns that a work-item takes.
const SHARE: usize = 4;
const ROWS_PER_GROUP: usize = 64;
/// From so many rows and columns on, Gram matrices save more time than their launches take.
const GRAM_FROM: [usize; 2] = [256, 12];

pub struct Reflectors {
    vectors: Matrix,
    /// For each panel, the two triangles that `householder.cl` describes, or the N of `reflector.cl`.
    middles: Matrix,
    panel: usize,
    /// The panels that begin before this column were reduced by their Gram matrices.
    gram_end: usize,
}

impl Reflectors {
    /// Reduces the first `count` columns of the matrix that `copy` makes to R, and applies the same
    /// reflectors to the rest. What is left below the diagonal means nothing.
    pub fn reduce(copy: impl Fn() -> Result<Matrix>, count: usize) -> Result<(Self, Matrix)> {
        let mut work = copy()?;
        // Single precision has too few digits for the square of a condition number.
        if work.rows >= GRAM_FROM[0] && count >= GRAM_FROM[1] && !work.elem.is_single() {
            match Self::reduce_by(&work, count, Some(Panels::new(&work)?)) {
                Err(Error::Declined(Fallback::Host(_))) => drop(work),
                found => return Ok((found?, work)),
            }
            work = copy()?;
        }
        Ok((Self::reduce_by(&work, count, None)?, work))
    }

    fn reduce_by(work: &Matrix, count: usize, cholesky: Option<Panels>) -> Result<Self> {
        let m = work.rows;
        let by_height = PANELS[usize::from(!suits_one_group(work, m * PANELS[0]))];
        let panel = cholesky.as_ref().map_or(by_height, |panels| panels.width);
        let this = Self {
            vectors: work.blank(m, count)?,
            middles: work.blank(2 * panel, count)?,
            panel,
            // The last column of a square matrix has no tail.
            gram_end: if cholesky.is_some() { m - panel } else { 0 },
        };
        for first in (0..count).step_by(panel) {
            let end = count.min(first + panel);
            match &cholesky {
                Some(panels) if first < this.gram_end => this.by_gram(work, first..end, panels)?,
                _ => this.by_columns(work, first..end)?,
            }
            this.apply_panel(first, Form::Adjoint, &work.columns(end..work.cols))?;
        }
        // Both ways take norms from unscaled squares.
        check_pivots(work, count, work.least_safe().sqrt())?;
        Ok(this)
    }

    fn by_columns(&self, work: &Matrix, columns: Range<usize>) -> Result<()> {
        let (first, width, panel) = (columns.start, columns.len(), self.panel);
        let (rows, group) = (work.rows - first, group_size(&work.device, 512));
        let defines = defines![PANEL = panel, LANES = group * SHARE / panel];
        let kernel = Launcher::new(&REFLECT, work, group, &defines)?;
        let most_groups = 4 * work.device.info.compute_units;
        let sums = work.blank(panel, 2 * (most_groups + 1))?;
        let buffers = [work, &self.vectors, &self.middles, &sums].map(|each| &*each.buffer);
        // Every group reads every group's sums, so their number balances the rows of each.
        let shared = rows.div_ceil(ROWS_PER_GROUP).min(rows.isqrt() * 2).min(most_groups);
        let groups = if suits_one_group(work, rows * panel) { 1 } else { shared };
        let steps = if groups == 1 { width + 1 } else { 1 };
        (0..=width).step_by(steps).try_for_each(|step| {
            kernel.run(
                groups,
                &buffers,
                &[first, work.rows, rows, width, step, step + steps, groups],
            )
        })
    }

    /// Divides a panel by the Cholesky factor of its Gram matrix, and the result likewise. That
    /// takes a few launches in all, and is as accurate as reflectors unless it leaves NaN in R.
    fn by_gram(&self, work: &Matrix, columns: Range<usize>, panels: &Panels) -> Result<()> {
        let (width, rows) = (columns.len(), columns.start..work.rows);
        let [a, q] = [work, &self.vectors].map(|whole| whole.part(rows.clone(), columns.clone()));
        let (square, rough) = (work.blank(width, width)?, work.blank(a.rows, width)?);
        let divide = |from: &Matrix, to: &Matrix| {
            let lower = work.blank(width, width)?;
            square.set_product((from, Form::Adjoint), (from, Form::Plain), Part::All)?;
            panels.factor([&square, from], [&lower, to]).map(|()| lower)
        };
        let (first, second) = (divide(&a, &rough)?, divide(&rough, &q)?);
        square.set_product((&first, Form::Plain), (&second, Form::Plain), Part::All)?;
        let (middle, panel) = (self.middles.columns(columns), self.panel);
        let group = group_size(&work.device, panel * panel / HELD);
        Launcher::new(&REFLECTOR, work, group, &defines![PANEL = panel])?.run(
            1,
            &[&q, &a, &middle, &second, &square].map(|each| &*each.buffer),
            &[a.offset, a.ld, middle.offset, middle.ld, width],
        )
    }

    /// `c = Q*c`. If `c` is upper triangular, the zeros that a panel would keep are skipped.
    pub fn apply(&self, c: &Matrix, is_upper: bool) -> Result<()> {
        (0..self.vectors.cols).step_by(self.panel).rev().try_for_each(|first| {
            let skipped = if is_upper { first } else { 0 };
            self.apply_panel(first, Form::Plain, &c.columns(skipped..c.cols))
        })
    }

    fn apply_panel(&self, first: usize, form: Form, c: &Matrix) -> Result<()> {
        if c.cols == 0 {
            return Ok(());
        }
        let width = self.panel.min(self.vectors.cols - first);
        let vectors = self.vectors.part(first..c.rows, first..first + width);
        let c = c.row_range(first..c.rows);
        let (overlaps, weights) = (c.blank(width, c.cols)?, c.blank(width, c.cols)?);
        overlaps.set_product((&vectors, Form::Adjoint), (&c, Form::Plain), Part::All)?;
        let (triangle, top) =
            if form == Form::Plain { (Triangle::Upper, self.panel) } else { (Triangle::Lower, 0) };
        let middle = |top| self.middles.part(top..top + width, first..first + width);
        if first < self.gram_end {
            weights.set_product((&middle(0), form), (&overlaps, Form::Plain), Part::All)?;
        } else {
            triangle.solve(&middle(top), &overlaps, &weights)?;
        }
        c.subtract_product(&vectors, &weights)
    }
}

fn suits_one_group(like: &Matrix, elements: usize) -> bool {
    elements <= ONE_GROUP_ELEMENTS[usize::from(like.device.info.is_cpu)]
}

/// `[Q, R]`. The economy form has only as many columns of Q as `a` has.
pub fn qr(a: &Array, economy: bool) -> Result<[Array; 2]> {
    let a = Matrix::of(a)?;
    let (reflectors, work) = Reflectors::reduce(|| a.copy(WHOLE), a.order())?;
    let inner = if economy { work.order() } else { work.rows };
    let q = work.identity(work.rows, inner)?;
    finite_sum(&work.columns(work.order()..work.cols))?;
    reflectors.apply(&q, true)?;
    Ok([q.into_array()?, work.row_range(0..inner).copy(ABOVE | DIAGONAL)?.into_array()?])
}
