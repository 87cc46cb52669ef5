//! The choice of a tile for a product, and of the chunks into which its inner dimension is cut.
//!
//! It depends on the sizes and the device alone, so a product repeats exactly.

use super::gemm::{Gemm, Part};
use crate::runtime::Device;

/// The part of the result that a work-group computes, and the depth that it takes at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tile {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub kernel: Kernel,
}

/// Each has a file of its name, which explains its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kernel {
    /// The compute capability is 80 or 90.
    Tensor {
        capability: usize,
        warp: [usize; 2],
        stages: usize,
    },
    Plain {
        lanes: usize,
    },
    Packed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ProductPlan {
    pub tile: Tile,
    pub chunk_len: usize,
}

/// A tile for tensor instructions, and what was measured of it on a Hopper card.
struct Candidate {
    sizes: [usize; 3],
    warp: [usize; 2],
    stages: usize,
    /// The groups that a compute unit runs at once.
    resident: usize,
    /// The share of the peak rate that it reaches, in percent.
    efficiency: usize,
}

const fn candidate(
    sizes: [usize; 3],
    warp: [usize; 2],
    stages: usize,
    resident: usize,
    efficiency: usize,
) -> Candidate {
    Candidate { sizes, warp, stages, resident, efficiency }
}

const REAL: &[Candidate] = &[
    candidate([64, 64, 16], [32, 32], 3, 3, 79),
    candidate([128, 64, 8], [64, 32], 4, 2, 84),
    candidate([128, 32, 16], [32, 32], 2, 3, 60),
    candidate([32, 32, 32], [16, 16], 3, 4, 40),
];
const COMPLEX: &[Candidate] =
    &[candidate([64, 64, 8], [32, 32], 3, 2, 80), candidate([32, 32, 16], [16, 16], 3, 4, 50)];

/// On a Hopper card, groups of 256 are slower than these on most shapes.
const PLAIN_GROUP: usize = 64;
/// A CPU's tile has 96 rows and columns, which its vectors of 8 or 16 rows and its strips of 3 or 6
/// columns divide.
const PACKED_SIDE: usize = 96;
/// The bytes in one row of its slabs, which then stay in the second-level cache.
const PACKED_DEPTH_BYTES: usize = 512;

/// Below this, a chunk's partial result costs more than its share of the work.
const MIN_CHUNK_LEN: usize = 64;

/// Each tile takes most of a second to compile, so a list's first is kept unless another saves this.
const WORTHWHILE_CYCLES: usize = 8000;

impl Tile {
    pub fn group_size(&self) -> usize {
        match self.kernel {
            Kernel::Tensor { warp, .. } => self.m / warp[0] * (self.n / warp[1]) * 32,
            Kernel::Plain { lanes } => lanes * lanes,
            Kernel::Packed => 1,
        }
    }

    /// How many of them have work to do.
    fn count(&self, gemm: &Gemm) -> usize {
        let (down, across) = (gemm.m.div_ceil(self.m), gemm.n.div_ceil(self.n));
        let side = gemm.m.min(gemm.n);
        let skipped = (side.div_ceil(self.m) - 1) * side.div_ceil(self.n) / 2;
        down * across - if gemm.part == Part::All { 0 } else { skipped.min(down * across / 2) }
    }

    /// Cuts k into as many chunks as make up `groups` work-groups.
    fn filling(self, gemm: &Gemm, groups: usize) -> ProductPlan {
        let chunks = (groups / self.count(gemm)).min(gemm.k / MIN_CHUNK_LEN).max(1);
        ProductPlan { tile: self, chunk_len: gemm.k.div_ceil(chunks).next_multiple_of(self.k) }
    }
}

/// The plan for a device without tensor instructions.
pub(super) fn portable(device: &Device, gemm: &Gemm) -> ProductPlan {
    let (info, bytes) = (&device.info, gemm.elem.bytes());
    let (side, k) = (PACKED_SIDE, PACKED_DEPTH_BYTES / bytes);
    if info.is_cpu && side * (side + 2 * k) * bytes < info.local_bytes {
        let tile = Tile { m: side, n: side, k, kernel: Kernel::Packed };
        return tile
            .filling(gemm, if gemm.k < 16 * MIN_CHUNK_LEN { 1 } else { 2 * info.compute_units });
    }
    let lanes = 1 << (device.group_size().min(PLAIN_GROUP).ilog2() / 2);
    // The smaller tile's slabs fit the 16 KB of local memory that the weakest device has.
    let is_roomy = info.local_bytes >= 32 << 10;
    let k = if bytes == 16 && !is_roomy { 4 } else { 8 };
    let [small, large] = [4, 8].map(|held| Tile {
        m: lanes * held,
        n: lanes * held,
        k,
        kernel: Kernel::Plain { lanes },
    });
    // Its 64 sums would not fit the registers of an integrated GPU, and complex ones gain nothing.
    let takes_large = is_roomy && !info.unified_memory && !gemm.elem.is_complex();
    if takes_large && gemm.m.min(gemm.n) >= large.m && large.count(gemm) >= info.compute_units {
        return large.filling(gemm, 4 * info.compute_units);
    }
    small.filling(gemm, if gemm.k <= 4 * MIN_CHUNK_LEN { 1 } else { 8 * info.compute_units })
}

/// The plan of least estimated time.
pub(super) fn tensor(device: &Device, gemm: &Gemm, capability: usize) -> ProductPlan {
    let units = device.info.compute_units;
    let candidates = if gemm.elem.is_complex() { COMPLEX } else { REAL };
    let plans = candidates.iter().flat_map(|candidate| {
        let Candidate { sizes: [m, n, k], warp, stages, .. } = *candidate;
        let tile = Tile { m, n, k, kernel: Kernel::Tensor { capability, warp, stages } };
        [0, 1, candidate.resident].map(|each| (candidate, tile.filling(gemm, each * units)))
    });
    let best = plans.min_by_key(|(candidate, plan)| {
        let is_first = candidate.sizes == candidates[0].sizes;
        candidate.cycles(gemm, *plan, units) + if is_first { 0 } else { WORTHWHILE_CYCLES }
    });
    best.expect("there are candidates").1
}

impl Candidate {
    fn cycles(
        &self,
        gemm: &Gemm,
        ProductPlan { tile, chunk_len }: ProductPlan,
        units: usize,
    ) -> usize {
        let Tile { m, n, .. } = tile;
        let chunks = gemm.k.div_ceil(chunk_len);
        let per_unit = (tile.count(gemm) * chunks).div_ceil(units);
        let products = if gemm.elem.is_complex() { 4 } else { 1 };
        // A compute unit does 128 multiply-adds in a cycle, and moves 16 bytes.
        let arithmetic = m * n * chunk_len * products / 128 * 100 / self.efficiency;
        let ends = 2000 + m * n * gemm.elem.bytes() / 16;
        let join = 6000 + chunks * gemm.m * gemm.n * gemm.elem.bytes() / (16 * units);
        per_unit * arithmetic
            + per_unit.div_ceil(self.resident) * ends
            + if chunks > 1 { join } else { 0 }
    }
}
