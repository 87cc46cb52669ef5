//! LU with partial pivoting: panels within blocks, so that the large products are deep enough.

use super::kernels::{Launcher, group_size, source};
use super::matrix::{ABOVE, BELOW, DIAGONAL, GATHER, Matrix, SCATTER, UNIT, WHOLE};
use super::small;
use super::survey::{check_pivots, finite_sum};
use crate::codegen::fixed::{Fixed, defines};
use crate::error::Result;
use crate::run::Array;
use crate::runtime::Buffer;

const LU_PANEL: Fixed = source!("lu_panel", "lu_panel.cl");
const LU_ROWS: Fixed = source!("lu_rows", "lu_rows.cl");
/// The depth of the products that update the rest of the matrix.
const BLOCK: usize = 128;

pub struct Lu {
    /// U, and below it L.
    pub factors: Matrix,
    /// For each row of the factors, its row in the matrix, as an `int`.
    pub order: Buffer,
}

impl Lu {
    pub fn of(a: &Matrix) -> Result<Self> {
        let (device, m, n) = (&a.device, a.rows, a.cols);
        // A square panel of 32 complex doubles passes 16 KB of local memory.
        let panel =
            if a.elem.bytes() == 16 && device.info.local_bytes < 32 << 10 { 16 } else { 32 };
        let (factors, order) = (a.copy(WHOLE)?, device.alloc(4 * m)?);
        let (lead, moves) = (a.blank(panel, BLOCK)?, device.alloc(4 * (2 * panel + m))?);
        let group = group_size(device, 256);
        let rows_kernel = Launcher::new(&LU_ROWS, a, group, &defines![PANEL = panel])?;
        for start in (0..a.order()).step_by(BLOCK) {
            let end = (start + BLOCK).min(a.order());
            for first in (start..end).step_by(panel) {
                let next = (first + panel).min(end);
                let (width, behind) = (next - first, first - start);
                panel_kernel(a, panel, m - first)?.run(
                    1,
                    &[&factors.buffer, &lead.buffer, &moves, &order],
                    &[first, m, m - first, width, behind],
                )?;
                rows_kernel.run(
                    n.div_ceil(group / panel),
                    &[&factors.buffer, &lead.buffer, &moves],
                    &[first, m, n, width, behind, end],
                )?;
                let (done, stop) = if next < end { (first..next, end) } else { (start..end, n) };
                factors.part(next..m, next..stop).subtract_product(
                    &factors.part(next..m, done.clone()),
                    &factors.part(done, next..stop),
                )?;
            }
        }
        Ok(Self { factors, order })
    }
}

/// A work-item holds at most 256 bytes of a strip: the fewer rows, the wider the strip can be.
fn panel_kernel(a: &Matrix, panel: usize, rows: usize) -> Result<Launcher> {
    let group = group_size(&a.device, 512);
    let elements = (256 / a.elem.bytes()).min(32);
    let held = match a.device.info.is_cpu {
        true => 2,
        false => rows.div_ceil(group).next_power_of_two().clamp(2, elements / 4),
    };
    let strip = (elements / held).min(group / panel).min(8);
    let ahead = (elements / 2 / held).min(strip);
    let spills = a.device.info.is_cpu || rows > held * group;
    let defines =
        defines![PANEL = panel, ROWS = held, STRIP = strip, AHEAD = ahead, SPILLS = spills];
    Launcher::new(&LU_PANEL, a, group, &defines)
}

/// `[L, U, E]` with `E*a = L*U`, or without `E`, `L` with its rows put back.
pub fn lu(a: &Array, with_permutation: bool) -> Result<Vec<Array>> {
    let a = Matrix::of(a)?;
    let (Lu { factors, order }, rank) = (Lu::of(&a)?, a.order());
    let lower = a.blank(a.rows, rank)?;
    let placing = if with_permutation { 0 } else { SCATTER };
    lower.assign(&factors, BELOW | UNIT | placing, Some(&order))?;
    let mut results = vec![lower, factors.row_range(0..rank).copy(ABOVE | DIAGONAL)?];
    if with_permutation {
        let permutation = Matrix::new(&a.device, a.elem.real(), a.rows, a.rows)?;
        permutation.assign(&permutation, UNIT | GATHER, Some(&order))?;
        results.push(permutation);
    }
    check_pivots(&factors, rank, 0.0)?;
    finite_sum(&factors.columns(rank..a.cols))?;
    results.into_iter().map(Matrix::into_array).collect()
}

/// Complex numbers whose product is the determinant.
pub fn determinant_factors(a: &Array) -> Result<Vec<(f64, f64)>> {
    if small::takes(a)? {
        return small::determinant_factors(a);
    }
    let Lu { factors, order } = Lu::of(&Matrix::of(a)?)?;
    check_pivots(&factors, factors.rows, 0.0)?;
    let mut pivots = factors.diagonal()?;
    let mut order = factors.device.download::<u32>(&order, 0..factors.rows)?;
    for (row, pivot) in pivots.iter_mut().enumerate() {
        while order[row] as usize != row {
            let other = order[row] as usize;
            order.swap(row, other);
            *pivot = (-pivot.0, -pivot.1);
        }
    }
    Ok(pivots)
}
