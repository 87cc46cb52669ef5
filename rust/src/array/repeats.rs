//! Regular operands that repeat themselves, as `ones(n, 1) * row` and functions of one coordinate of a
//! grid do. Reading one through costs less than sending it, and kernels then read far less.

use super::host::{Host, host_bytes};
use crate::runtime::{holds_in_shares, require_host_room};
use bytemuck::cast_slice;

/// Sending a smaller matrix takes about as long as a launch.
const LEAST_LEN: usize = 1 << 15;
const LEAST_COPIES: usize = 8;
const SHARE_BYTES: usize = 256 << 10;

impl Host<'_> {
    /// Whether all its elements have the same bits.
    pub(super) fn is_uniform(&self) -> bool {
        self.repeats(1, self.len())
    }

    /// If it is large and all its slices along some dimension are the same, lends `work` one of them.
    pub(super) fn with_repeated<T>(&self, work: impl FnOnce(&Host) -> T) -> Option<T> {
        let (axis, [before, len, _]) = (0..self.shape.rank())
            .filter(|&axis| self.len() >= LEAST_LEN && self.shape.dim(axis) >= LEAST_COPIES)
            .map(|axis| (axis, self.shape.around(axis)))
            .find(|&(_, [before, len, _])| self.repeats(before, len))?;
        require_host_room(2 * self.real.len() / len).ok()?;
        // Doubles are aligned for any type.
        let [real, imag] = self.parts().map(|(bytes, size)| {
            let mut slice = vec![0f64; (bytes.len() / len).div_ceil(size_of::<f64>())];
            let runs = bytemuck::cast_slice_mut(&mut slice).chunks_mut(before * size);
            runs.zip(bytes.chunks(before * len * size))
                .for_each(|(run, block): (&mut [u8], _)| run.copy_from_slice(&block[..run.len()]));
            slice
        });
        let (shape, real) =
            (self.shape.with_dim(axis, 1).ok()?, &cast_slice(&real)[..self.real.len() / len]);
        Some(work(&Host { shape, elem: self.elem, real, imag: &imag, stamp: 0 }))
    }

    /// The real and the imaginary parts, each with the size of one.
    fn parts(&self) -> [(&[u8], usize); 2] {
        [(self.real, host_bytes(self.elem)), (cast_slice(self.imag), size_of::<f64>())]
    }

    fn repeats(&self, run: usize, copies: usize) -> bool {
        self.parts().iter().all(|&(bytes, size)| repeats(bytes, run * size, run * copies * size))
    }
}

/// Whether each `block` of the bytes repeats its first `run`.
fn repeats(bytes: &[u8], run: usize, block: usize) -> bool {
    let holds_in = |share: usize| {
        let first = run + share * SHARE_BYTES;
        let end = bytes.len().min(first + SHARE_BYTES);
        (first - first % block..end).step_by(block).all(|start| {
            let (from, to) = (first.max(start + run), end.min(start + block));
            from >= to || bytes[from..to] == bytes[from - run..to - run]
        })
    };
    holds_in_shares(bytes.len().saturating_sub(run).div_ceil(SHARE_BYTES), holds_in)
}
