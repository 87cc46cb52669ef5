//! The kernels of the matrix product: their source for a device and a tile, and their launch.
//!
//! NVIDIA cards with double-precision tensor instructions use those. Singles go through them too,
//! widened exactly, since they run at least as fast as single multiply-adds do. Other GPUs, and
//! CPUs, each have a kernel in plain OpenCL C.

use super::gemm::{Block, Form, Gemm};
use super::tiling::{Kernel, ProductPlan};
use crate::codegen::fixed::{Define, Fixed, defines};
use crate::elem::Elem;
use crate::error::Result;
use crate::runtime::{Arg, Device, Range};
use smallvec::SmallVec;

const TARGET: &str = include_str!("target.cl");
const TENSOR: Fixed = Fixed("tensor", &[TARGET, include_str!("tensor.cl")]);
const PLAIN: Fixed = Fixed("plain", &[TARGET, include_str!("plain.cl")]);
const PACKED: Fixed = Fixed("packed", &[TARGET, include_str!("packed.cl")]);
const JOIN: Fixed = Fixed("join", &[TARGET, include_str!("join.cl")]);
/// The widest asynchronous copy.
const COPY_BYTES: usize = 16;
/// The chunks that one work-item should add up before a second one is worth having.
const CHUNKS_PER_LANE: usize = 8;

pub(super) fn multiply(device: &Device, gemm: &Gemm, plan: ProductPlan) -> Result<()> {
    let chunks = gemm.k.div_ceil(plan.chunk_len);
    if chunks == 1 {
        return launch(device, gemm, plan);
    }
    let len = gemm.m * gemm.n;
    let partials = device.alloc(chunks * len * gemm.elem.bytes())?;
    let c = Block { buffer: &partials, offset: 0, ld: gemm.m };
    launch(device, &Gemm { alpha: 1.0, beta: 0.0, c, ..*gemm }, plan)?;

    let group = device.group_size();
    let lanes = (chunks / CHUNKS_PER_LANE).next_power_of_two().min(group.div_ceil(8));
    let [chunks_word, lanes_word] = [chunks as u32, lanes as u32];
    device.launch(
        &*JOIN.kernel(device, gemm.elem, &defines![GROUP = group])?,
        Range::covering(len * lanes, group),
        &[
            Arg::Buffer(&partials),
            Arg::Buffer(gemm.c.buffer),
            Arg::Bytes(&target(gemm)),
            Arg::value(&chunks_word),
            Arg::value(&lanes_word),
        ],
    )
}

fn launch(
    device: &Device,
    gemm: &Gemm,
    ProductPlan { tile, chunk_len }: ProductPlan,
) -> Result<()> {
    let Gemm { elem, a: (a, a_form), b: (b, b_form), .. } = *gemm;
    let factors = [a.offset, a.ld, b.offset, b.ld].map(|word| word as u32);
    let widest = COPY_BYTES / elem.bytes();
    let contiguous = [
        if a_form == Form::Plain { gemm.m } else { gemm.k },
        if b_form == Form::Plain { gemm.k } else { gemm.n },
    ];
    let aligned = [a.offset, a.ld, b.offset, b.ld]
        .iter()
        .chain(&contiguous)
        .all(|word| word.is_multiple_of(widest));
    let is_adjoint = |form| form == Form::Adjoint && elem.is_complex();
    let common = defines![
        TILE_M = tile.m,
        TILE_N = tile.n,
        TILE_K = tile.k,
        BYTES = elem.bytes(),
        MIRRORED = gemm.part.is_mirrored(),
        A_ALONG_K = a_form != Form::Plain,
        B_ALONG_K = b_form == Form::Plain,
        A_ADJOINT = is_adjoint(a_form),
        B_ADJOINT = is_adjoint(b_form),
    ];
    let build = |source: &Fixed, own: &[Define]| {
        let all: SmallVec<[_; 16]> = common.iter().chain(own).copied().collect();
        source.kernel(device, elem, &all)
    };
    let kernel = match tile.kernel {
        Kernel::Tensor { capability, warp, stages } => build(
            &TENSOR,
            &defines![
                CAPABILITY = capability,
                WARP_M = warp[0],
                WARP_N = warp[1],
                STAGES = stages,
                RUN = if aligned { widest } else { 1 },
            ],
        ),
        Kernel::Plain { lanes } => build(&PLAIN, &defines![LANES = lanes]),
        Kernel::Packed => build(&PACKED, &[]),
    };
    let tiles = gemm.m.div_ceil(tile.m) * gemm.n.div_ceil(tile.n);
    device.launch(
        &*kernel?,
        Range {
            groups: [tiles, gemm.k.div_ceil(chunk_len), 1],
            group_size: [tile.group_size(), 1, 1],
        },
        &[
            Arg::Buffer(a.buffer),
            Arg::Buffer(b.buffer),
            Arg::Buffer(gemm.c.buffer),
            Arg::Bytes(&target(gemm)),
            Arg::value(&factors),
            Arg::value(&[gemm.k as u32, chunk_len as u32]),
        ],
    )
}

/// The kernels' `Target`.
fn target(gemm: &Gemm) -> Vec<u8> {
    let words = [gemm.m, gemm.n, gemm.c.offset, gemm.c.ld, gemm.part as usize, 0];
    let mut bytes = Vec::with_capacity(40);
    bytes.extend(words.iter().flat_map(|&word| (word as u32).to_ne_bytes()));
    for scale in [gemm.alpha, gemm.beta / gemm.alpha] {
        match gemm.elem.real() {
            Elem::F64 => bytes.extend(scale.to_ne_bytes()),
            _ => bytes.extend((scale as f32).to_ne_bytes()),
        }
    }
    bytes
}
