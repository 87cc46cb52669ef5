//! The Cholesky factorisation, by recursion on the columns.

use super::kernels::{Launcher, group_size, source};
use super::known::facts_of;
use super::matrix::{ABOVE, BELOW, CONJUGATE, DIAGONAL, Matrix, TRANSPOSE, halfway};
use super::small;
use super::survey::{Survey, is_positive_pivot};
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
    if small::takes(a)? {
        return small::cholesky(a);
    }
    // The lower triangle is the one whose panels are read in whole cache lines.
    let (_, upper, survey) =
        factors_in(Matrix::of(a)?.copy(BELOW | DIAGONAL | TRANSPOSE | CONJUGATE)?)?;
    let upper = upper.into_array()?;
    facts_of(a).borrow_mut().cholesky = Some(upper.downgrade());
    facts_of(&upper).borrow_mut().survey = Some(survey);
    Ok(upper)
}

/// The lower and the upper factor from the lower triangle of `work`, which becomes the upper, and
/// a survey of that.
pub fn factors_in(work: Matrix) -> Result<(Matrix, Matrix, Survey)> {
    let lower = lower_factor(&work)?;
    work.assign(&lower, ABOVE | DIAGONAL | TRANSPOSE | CONJUGATE, None)?;
    let survey = Survey::of(&work)?;
    require(survey.all(|column| is_positive_pivot(&work, column.on.powi(2), column.squares)))?;
    Ok((lower, work, survey))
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
