//! The choice of a tile for a product, and of the chunks into which its inner dimension is cut.
//!
//! It depends on the sizes and the device alone, so a product repeats exactly.

use super::gemm::{Gemm, Part};
use crate::runtime::Device;

/// The settings of `tiled.cl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tile {
    /// The compute capability whose tensor instructions it uses, as 80 or 90; otherwise 0.
    pub tensor: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub warp_m: usize,
    pub warp_n: usize,
    pub step_k: usize,
    pub stages: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub tile: Tile,
    pub chunk_len: usize,
}

/// A tile, and what was measured of it on a Hopper card.
struct Candidate {
    tile: Tile,
    /// The groups that a compute unit runs at once.
    resident: usize,
    /// The share of the peak rate that it reaches, in percent.
    efficiency: usize,
}

const fn candidate(
    [m, n, k]: [usize; 3],
    warp: [usize; 2],
    stages: usize,
    resident: usize,
    efficiency: usize,
) -> Candidate {
    let tile = Tile { tensor: 90, m, n, k, warp_m: warp[0], warp_n: warp[1], step_k: 4, stages };
    Candidate { tile, resident, efficiency }
}

const REAL: &[Candidate] = &[
    candidate([64, 64, 16], [32, 32], 3, 3, 79),
    candidate([128, 64, 8], [64, 32], 4, 2, 84),
    candidate([128, 32, 16], [32, 32], 2, 3, 60),
    candidate([32, 32, 32], [16, 16], 3, 4, 40),
];
const COMPLEX: &[Candidate] =
    &[candidate([64, 64, 8], [32, 32], 3, 2, 80), candidate([32, 32, 16], [16, 16], 3, 4, 50)];

/// Fits the weakest device: 64 work-items and 16 KB of local memory.
const PLAIN: Tile =
    Tile { tensor: 0, m: 32, n: 32, k: 8, warp_m: 32, warp_n: 16, step_k: 1, stages: 2 };

/// Below this, a chunk's partial result costs more than its share of the work.
const MIN_CHUNK_LEN: usize = 64;

/// Each tile takes most of a second to compile, so a list's first is kept unless another saves this.
const WORTHWHILE_CYCLES: usize = 8000;

impl Tile {
    pub fn group_size(&self) -> usize {
        self.m / self.warp_m * (self.n / self.warp_n) * 32
    }

    /// How many of them have work to do.
    fn count(&self, gemm: &Gemm) -> usize {
        let (down, across) = (gemm.m.div_ceil(self.m), gemm.n.div_ceil(self.n));
        let side = gemm.m.min(gemm.n);
        let skipped = (side.div_ceil(self.m) - 1) * side.div_ceil(self.n) / 2;
        down * across - if gemm.part == Part::All { 0 } else { skipped.min(down * across / 2) }
    }

    /// Cuts k into as many chunks as make up `groups` work-groups.
    fn filling(self, gemm: &Gemm, groups: usize) -> Plan {
        let chunks = (groups / self.count(gemm)).min(gemm.k / MIN_CHUNK_LEN).max(1);
        Plan { tile: self, chunk_len: gemm.k.div_ceil(chunks).next_multiple_of(self.k) }
    }
}

pub(super) fn plain(device: &Device, gemm: &Gemm) -> Plan {
    let short = gemm.k < 16 * MIN_CHUNK_LEN;
    PLAIN.filling(gemm, if short { 1 } else { 8 * device.info.compute_units })
}

/// The plan of least estimated time.
pub(super) fn tensor(device: &Device, gemm: &Gemm, capability: usize) -> Plan {
    let units = device.info.compute_units;
    let candidates = if gemm.elem.is_complex() { COMPLEX } else { REAL };
    let plans = candidates.iter().flat_map(|candidate| {
        let tile = Tile { tensor: capability, ..candidate.tile };
        [0, 1, candidate.resident].map(|each| (candidate, tile.filling(gemm, each * units)))
    });
    let best = plans.min_by_key(|(candidate, plan)| {
        let is_first = candidate.tile == candidates[0].tile;
        candidate.cycles(gemm, plan.chunk_len, units) + if is_first { 0 } else { WORTHWHILE_CYCLES }
    });
    best.expect("there are candidates").1
}

impl Candidate {
    fn cycles(&self, gemm: &Gemm, chunk_len: usize, units: usize) -> usize {
        let Tile { m, n, .. } = self.tile;
        let chunks = gemm.k.div_ceil(chunk_len);
        let per_unit = (self.tile.count(gemm) * chunks).div_ceil(units);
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
