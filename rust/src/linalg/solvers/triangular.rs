//! Solves with a triangle by substitution, which is backward stable.

use super::kernels::{Launcher, source};
use super::matrix::{Matrix, halfway};
use crate::codegen::fixed::{Fixed, defines};
use crate::error::Result;

const SUBSTITUTE: Fixed = source!("substitute", "triangular.cl");
/// The group for a triangle that one launch can solve, a row to each work-item.
const SMALL_GROUP: usize = 128;
/// The group for a larger one: a block of 256 rows, and work-items on the rows after it.
const LARGE_GROUP: usize = 384;
/// Up to this many right-hand sides, a product would save less than its launch costs.
const FEW_SIDES: usize = 16;

/// With more right-hand sides than groups that run at once, a group takes several.
const GROUPS_PER_UNIT: usize = 4;

/// Which part of a square matrix is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Triangle {
    Lower,
    /// With ones taken for the diagonal.
    UnitLower,
    Upper,
}

/// The small and the large group. The kernel needs little local memory, and on a CPU too a larger
/// block spares launches and products.
fn groups(a: &Matrix) -> [usize; 2] {
    [SMALL_GROUP, LARGE_GROUP].map(|wanted| wanted.min(1 << a.device.info.max_group.ilog2()))
}

impl Triangle {
    /// Sets `x` to `a \ b`, and destroys `b`.
    pub fn solve(self, a: &Matrix, b: &Matrix, x: &Matrix) -> Result<()> {
        let (n, small) = (a.rows, groups(a)[0]);
        if b.cols <= FEW_SIDES || n <= small {
            return self.substitute(a, b, x);
        }
        let cut = halfway(n, small);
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
        let [small, large] = groups(a);
        // A work-item holds a run's triangle and twice `ahead` elements in up to 120 registers. Many
        // small groups run at once, so they take fewer.
        let ahead = (128 / a.elem.bytes()).min(16);
        let is_many = a.rows <= small && b.cols > GROUPS_PER_UNIT * a.device.info.compute_units;
        let (group, block, run) = match a.rows <= small {
            true if is_many && 2 * a.rows <= small => (small / 2, small / 2, 4),
            true => (small, small, 4),
            false => (large, large.next_power_of_two() / 2, ahead / 2),
        };
        let (sides, ahead) = if is_many { (ahead / 2, ahead / 2) } else { (1, ahead) };
        let defines = defines![BLOCK = block, AHEAD = ahead, RUN = run, SIDES = sides];
        let kernel = Launcher::new(&SUBSTITUTE, a, group, &defines)?;
        for done in (0..a.rows).step_by(block) {
            let rows = a.rows - done;
            let (first, step) =
                if self == Self::Upper { (rows - 1, usize::MAX) } else { (done, 1) };
            let row_groups = if rows > block { (rows - block).div_ceil(group - block) } else { 1 };
            let starts = [a.offset + first * a.ld, b.offset, x.offset].map(|at| at + first);
            let unit = usize::from(self == Self::UnitLower);
            kernel.run(
                row_groups * b.cols.div_ceil(sides),
                &[&a.buffer, &b.buffer, &x.buffer],
                &[
                    starts[0], a.ld, starts[1], b.ld, starts[2], x.ld, rows, step, unit,
                    row_groups, b.cols,
                ],
            )?;
        }
        Ok(())
    }
}
