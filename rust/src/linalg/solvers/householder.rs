//! QR by blocks of Householder reflectors, with LAPACK's signs.

use super::kernels::{Launcher, group_size, source};
use super::matrix::{ABOVE, DIAGONAL, Matrix, WHOLE};
use super::survey::{check_pivots, finite_sum};
use super::triangular::Triangle;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::Result;
use crate::graph::Array;
use crate::linalg::gemm::{Form, Part};

const REFLECT: Fixed = source!("reflect", "householder.cl");
/// The narrow panel is for a matrix so short that one group then takes every panel.
const PANELS: [usize; 2] = [32, 64];
/// A panel of so few elements is done sooner by one group in one launch: on a GPU, and on a CPU.
const ONE_GROUP_ELEMENTS: [usize; 2] = [32 << 10, 12 << 10];
/// The columns that a work-item takes.
const SHARE: usize = 4;
const ROWS_PER_GROUP: usize = 64;

pub struct Reflectors {
    vectors: Matrix,
    /// For each panel, the two triangles that the kernel describes.
    triangles: Matrix,
    panel: usize,
}

impl Reflectors {
    /// Reduces the first `count` columns of `work` to R, and applies the same reflectors to the rest.
    /// What is left below the diagonal means nothing.
    pub fn reduce(work: &Matrix, count: usize) -> Result<Self> {
        let (device, m) = (&work.device, work.rows);
        let few = ONE_GROUP_ELEMENTS[usize::from(device.info.is_cpu)];
        let panel = PANELS[usize::from(m * PANELS[0] > few)];
        let this = Self {
            vectors: work.blank(m, count)?,
            triangles: work.blank(2 * panel, count)?,
            panel,
        };
        let group = group_size(device, 512);
        let kernel = Launcher::new(
            &REFLECT,
            work,
            group,
            &defines![PANEL = panel, LANES = group * SHARE / panel],
        )?;
        let most_groups = 4 * device.info.compute_units;
        let sums = work.blank(panel, 2 * (most_groups + 1))?;
        let buffers = [work, &this.vectors, &this.triangles, &sums].map(|each| &*each.buffer);
        for first in (0..count).step_by(panel) {
            let (rows, width) = (m - first, panel.min(count - first));
            // Every group reads every group's sums, so their number balances the rows of each.
            let shared = rows.div_ceil(ROWS_PER_GROUP).min(rows.isqrt() * 2).min(most_groups);
            let groups = if rows * panel <= few { 1 } else { shared };
            let steps = if groups == 1 { width + 1 } else { 1 };
            for step in (0..=width).step_by(steps) {
                kernel.run(
                    groups,
                    &buffers,
                    &[first, m, rows, width, step, step + steps, groups],
                )?;
            }
            this.apply_panel(first, Form::Adjoint, &work.columns(first + width..work.cols))?;
        }
        // The kernel takes norms from unscaled squares.
        check_pivots(work, count, work.least_safe().sqrt())?;
        Ok(this)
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
        let s = self.triangles.part(top..top + width, first..first + width);
        triangle.solve(&s, &overlaps, &weights)?;
        c.subtract_product(&vectors, &weights)
    }
}

/// `[Q, R]`. The economy form has only as many columns of Q as `a` has.
pub fn qr(a: &Array, economy: bool) -> Result<[Array; 2]> {
    let work = Matrix::of(a)?.copy(WHOLE)?;
    let inner = if economy { work.order() } else { work.rows };
    let q = work.identity(work.rows, inner)?;
    let reflectors = Reflectors::reduce(&work, work.order())?;
    finite_sum(&work.columns(work.order()..work.cols))?;
    reflectors.apply(&q, true)?;
    Ok([q.into_array()?, work.row_range(0..inner).copy(ABOVE | DIAGONAL)?.into_array()?])
}
