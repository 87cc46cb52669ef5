//! A large real matrix in memory times a vector, on a GPU.
//!
//! Such a product is bound by reading the matrix, so fusing gains nothing. A generated reduction
//! would also read the vector again for each row, which takes as long as the matrix does.

use super::gemm::Block;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::Result;
use crate::graph::Array;
use crate::ops::reductions::SUM;
use crate::runtime::{Arg, Range};
use crate::shape::Shape;

const MATVEC: Fixed = Fixed("matvec", &[include_str!("matvec.cl")]);
/// As many as a compute unit runs at once.
const GROUPS_PER_UNIT: usize = 4;

/// `alpha*a*x` as a column, for an `a` of `m` rows that is stored transposed if `along_k`.
pub(super) fn multiply(alpha: f64, a: Block, along_k: bool, m: usize, x: &Array) -> Result<Array> {
    let (device, vector, elem, k) = (x.device(), x.buffer()?, x.elem(), x.len());
    let group = device.group_size();
    let [lanes, held, depth] = if along_k { [group, 4, 4] } else { [group.div_ceil(32), 1, 16] };
    let down = m.div_ceil(group / lanes * held);
    let wanted = (GROUPS_PER_UNIT * device.info.compute_units / down).max(1);
    let chunk_len = k.div_ceil(wanted).next_multiple_of(lanes * depth);
    let shape = Shape::new(&[m, k.div_ceil(chunk_len)])?;

    let defines =
        defines![GROUP = group, LANES = lanes, HELD = held, DEPTH = depth, ALONG_K = along_k];
    let kernel = MATVEC.kernel(device, elem, &defines)?;
    let sums = device.alloc(shape.len() * elem.bytes())?;
    let single = alpha as f32;
    device.launch(
        &kernel,
        Range { groups: [down, shape.columns(), 1], group_size: [group, 1, 1] },
        &[
            Arg::Buffer(a.buffer),
            Arg::Buffer(&vector),
            Arg::Buffer(&sums),
            Arg::value(&[m, k, a.offset, a.ld].map(|word| word as u32)),
            Arg::value(&(chunk_len as u32)),
            if elem.is_single() { Arg::value(&single) } else { Arg::value(&alpha) },
        ],
    )?;
    let sums = Array::from_buffer(device, shape, elem, sums);
    Ok(if k <= chunk_len { sums } else { sums.join_chunks(&SUM, Shape::new(&[m, 1])?) })
}
