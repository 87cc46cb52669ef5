//! The columns that QR with pivoting would choose from a wide matrix.

use super::kernels::{Launcher, group_size, source};
use super::matrix::{Matrix, WHOLE};
use crate::codegen::fixed::Fixed;
use crate::error::Result;
use crate::runtime::Buffer;

const PICK_COLUMN: Fixed = source!("pick_column", "basis.cl");

/// A square matrix of those columns, and their numbers as `int`s. It has NaN if a choice is a tie,
/// which LAPACK's own rounding decides.
pub fn basis(a: &Matrix) -> Result<(Matrix, Buffer)> {
    let (m, n) = (a.rows, a.cols);
    let (rest, unit, sizes) = (a.copy(WHOLE)?, a.blank(m, 1)?, a.blank(n, 1)?);
    let (basis, order) = (a.blank(m, m)?, a.device.alloc(4 * m)?);
    let kernel = Launcher::new(&PICK_COLUMN, a, group_size(&a.device, 128), &[])?;
    let buffers = [&*a.buffer, &rest.buffer, &unit.buffer, &sizes.buffer, &basis.buffer, &order];
    for step in 0..m {
        kernel.run(n, &buffers, &[m, n, step, 0])?;
        kernel.run(1, &buffers, &[m, n, step, 1])?;
    }
    Ok((basis, order))
}
