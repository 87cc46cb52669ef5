//! Solves with a triangle by substitution, which is backward stable.

use super::kernels::{Launcher, group_size, source};
use super::matrix::{Matrix, halfway};
use crate::codegen::fixed::{Fixed, defines};
use crate::error::Result;

const SUBSTITUTE: Fixed = source!("substitute", "triangular.cl");
const BLOCK: usize = 64;
/// Up to this many right-hand sides, a product would save less than its launch costs.
const FEW_SIDES: usize = 16;

/// Which part of a square matrix is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Triangle {
    Lower,
    /// With ones taken for the diagonal.
    UnitLower,
    Upper,
}

impl Triangle {
    /// Sets `x` to `a \ b`, and destroys `b`.
    pub fn solve(self, a: &Matrix, b: &Matrix, x: &Matrix) -> Result<()> {
        let n = a.rows;
        if b.cols <= FEW_SIDES || n <= 2 * BLOCK {
            return self.substitute(a, b, x);
        }
        let cut = halfway(n, BLOCK);
        let (early, late) = if self == Self::Upper { (cut..n, 0..cut) } else { (0..cut, cut..n) };
        let solve_rows = |rows: std::ops::Range<usize>| {
            let diagonal = a.part(rows.clone(), rows.clone());
            self.solve(&diagonal, &b.row_range(rows.clone()), &x.row_range(rows))
        };
        solve_rows(early.clone())?;
        let coupling = a.part(late.clone(), early.clone());
        b.row_range(late.clone()).subtract_product(&coupling, &x.row_range(early))?;
        solve_rows(late)
    }

    fn substitute(self, a: &Matrix, b: &Matrix, x: &Matrix) -> Result<()> {
        let group = group_size(&a.device, 256);
        let kernel = Launcher::new(&SUBSTITUTE, a, group, &defines![BLOCK = BLOCK])?;
        for done in (0..a.rows).step_by(BLOCK) {
            let rows = a.rows - done;
            let (first, step) =
                if self == Self::Upper { (rows - 1, usize::MAX) } else { (done, 1) };
            let row_groups = (rows.div_ceil(BLOCK) - 1).max(1);
            let starts = [a.offset + first * a.ld, b.offset, x.offset].map(|at| at + first);
            let unit = usize::from(self == Self::UnitLower);
            kernel.run(
                row_groups * b.cols.div_ceil(group / BLOCK),
                &[&a.buffer, &b.buffer, &x.buffer],
                &[
                    starts[0], a.ld, starts[1], b.ld, starts[2], x.ld, rows, b.cols, step, unit,
                    row_groups,
                ],
            )?;
        }
        Ok(())
    }
}
