//! The Cholesky factorisation, by recursion on the columns.

use super::kernels::{Launcher, group_size, source};
use super::known::facts_of;
use super::matrix::{ABOVE, BELOW, CONJUGATE, DIAGONAL, Matrix, TRANSPOSE, halfway};
use super::small;
use super::survey::{Survey, is_positive_pivot};
use crate::codegen::fixed::{Fixed, defines};
use crate::error::{Result, require};
use crate::fallback::Reason;
use crate::linalg::gemm::{Form, Part};
use crate::run::Array;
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
    require(
        survey.all(|column| is_positive_pivot(&work, column.on.powi(2), column.squares)),
        Reason::IllConditioned,
    )?;
    Ok((lower, work, survey))
}

/// Destroys `work`. Only the lower triangles count; if there is no factor, its diagonal has 0 or NaN.
pub fn lower_factor(work: &Matrix) -> Result<Matrix> {
    let lower = work.blank(work.rows, work.cols)?;
    Panels::new(work)?.factor_columns(work, &lower, 0..work.cols)?;
    Ok(lower)
}

pub struct Panels {
    kernel: Launcher,
    group: usize,
    pub width: usize,
}

impl Panels {
    pub fn new(like: &Matrix) -> Result<Self> {
        let group = group_size(&like.device, GROUP);
        let width = (ROW_BYTES / like.elem.bytes()).min(group.next_power_of_two() / 2);
        let kernel = Launcher::new(&CHOLESKY_PANEL, like, group, &defines![PANEL = width])?;
        Ok(Self { kernel, group, width })
    }

    /// Each is a square block and the rows below it. `lower` gets the factor of the block, with
    /// zeros above its diagonal, and those rows divided by its adjoint.
    pub fn factor(&self, a: [&Matrix; 2], lower: [&Matrix; 2]) -> Result<()> {
        let (blocks, rows) = ([a[0], a[1], lower[0], lower[1]], a[0].rows + a[1].rows);
        let places = blocks.map(|block| [block.offset, block.ld]);
        self.kernel.run(
            rows.saturating_sub(self.width).div_ceil(self.group - self.width).max(1),
            &blocks.map(|block| &*block.buffer),
            &[places.as_flattened(), &[rows, a[0].cols]].concat(),
        )
    }

    /// The columns must have felt all those before them.
    fn factor_columns(&self, work: &Matrix, lower: &Matrix, columns: Range<usize>) -> Result<()> {
        let (n, Range { start, end }) = (work.rows, columns);
        if end - start <= self.width {
            let split = |a: &Matrix| [start..end, end..n].map(|rows| a.part(rows, start..end));
            return self.factor(split(work).each_ref(), split(lower).each_ref());
        }
        let cut = start + halfway(end - start, self.width);
        self.factor_columns(work, lower, start..cut)?;
        work.part(cut..n, cut..end).gemm(
            [-1.0, 1.0],
            (&lower.part(cut..n, start..cut), Form::Plain),
            (&lower.part(cut..end, start..cut), Form::Adjoint),
            Part::Lower,
        )?;
        self.factor_columns(work, lower, cut..end)
    }
}
