//! The Cholesky factorisation, by recursion on the columns.

use super::kernels::{Launcher, group_size, source};
use super::matrix::{ABOVE, BELOW, DIAGONAL, Matrix, TRANSPOSE, halfway};
use super::survey::Survey;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::{Result, require};
use crate::graph::Array;
use crate::linalg::gemm::{Form, Part};
use std::ops::Range;

const CHOLESKY_PANEL: Fixed = source!("cholesky_panel", "cholesky.cl");
/// Every work-item reads all of each shared column, so a step is quicker with fewer of them.
const GROUP: usize = 96;
/// A work-item holds a row of the panel in up to 128 registers.
const ROW_BYTES: usize = 512;

/// The upper factor, from the upper triangle of `a`.
pub fn cholesky(a: &Array) -> Result<Array> {
    // The lower triangle is the one whose panels are read in whole cache lines.
    let work = Matrix::of(a)?.copy(BELOW | DIAGONAL | TRANSPOSE)?;
    let lower = lower_factor(&work)?;
    work.assign(&lower, ABOVE | DIAGONAL | TRANSPOSE, None)?;
    // A pivot that is only rounding error might have had either sign.
    let noise = 2.0 * (work.rows as f64).sqrt() * work.epsilon();
    let survey = Survey::of(&work)?;
    require(survey.all(|column| column.on.powi(2) > noise * column.squares))?;
    work.into_array().inspect(|factor| survey.remember(factor))
}

/// Destroys `work`. Only the lower triangles count; if there is no factor, its diagonal has 0 or NaN.
pub fn lower_factor(work: &Matrix) -> Result<Matrix> {
    let group = group_size(&work.device, GROUP);
    let panel = (ROW_BYTES / work.elem.bytes()).min(group.next_power_of_two() / 2);
    let kernel = Launcher::new(&CHOLESKY_PANEL, work, group, &defines![PANEL = panel])?;
    let lower = work.blank(work.rows, work.cols)?;
    Recursion { work, lower: &lower, kernel, group, panel }.factor(0..work.cols)?;
    Ok(lower)
}

struct Recursion<'a> {
    work: &'a Matrix,
    lower: &'a Matrix,
    kernel: Launcher,
    group: usize,
    panel: usize,
}

impl Recursion<'_> {
    /// The columns must have felt all those before them.
    fn factor(&self, Range { start, end }: Range<usize>) -> Result<()> {
        let (n, lower, panel) = (self.work.rows, self.lower, self.panel);
        if end - start <= panel {
            let rows = n - start;
            return self.kernel.run(
                rows.saturating_sub(panel).div_ceil(self.group - panel).max(1),
                &[&self.work.buffer, &lower.buffer],
                &[start + start * n, n, rows, end - start],
            );
        }
        let cut = start + halfway(end - start, panel);
        self.factor(start..cut)?;
        self.work.part(cut..n, cut..end).gemm(
            [-1.0, 1.0],
            (&lower.part(cut..n, start..cut), Form::Plain),
            (&lower.part(cut..end, start..cut), Form::Adjoint),
            Part::Lower,
        )?;
        self.factor(cut..end)
    }
}
