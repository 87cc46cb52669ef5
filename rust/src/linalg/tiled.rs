//! The toolbox's own product kernel: its source for a device and a tile, and its launch.
//!
//! On NVIDIA cards with double-precision tensor instructions it serves every size. Singles go
//! through the same instructions, widened exactly, since those run at least as fast as single
//! multiply-adds do. Elsewhere it is plain OpenCL C, for what CLBlast does badly.

use super::gemm::{Block, Form, Gemm};
use super::tiling::Plan;
use crate::codegen::fixed::{Fixed, defines};
use crate::elem::Elem;
use crate::error::Result;
use crate::runtime::{Arg, Device, Range};

const TARGET: &str = include_str!("target.cl");
const TILED: Fixed = Fixed("tiled", &[TARGET, include_str!("tiled.cl")]);
const JOIN: Fixed = Fixed("join", &[TARGET, include_str!("join.cl")]);
/// The widest asynchronous copy.
const COPY_BYTES: usize = 16;
/// The chunks that one work-item should add up before a second one is worth having.
const CHUNKS_PER_LANE: usize = 8;

pub(super) fn multiply(device: &Device, gemm: &Gemm, plan: Plan) -> Result<()> {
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

fn launch(device: &Device, gemm: &Gemm, Plan { tile, chunk_len }: Plan) -> Result<()> {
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
    let run = if tile.tensor != 0 && aligned { widest } else { 1 };
    let is_adjoint = |form| form == Form::Adjoint && elem.is_complex();
    let defines = defines![
        R = if tile.tensor == 0 { elem.real() } else { Elem::F64 },
        TENSOR = tile.tensor,
        TILE_M = tile.m,
        TILE_N = tile.n,
        TILE_K = tile.k,
        WARP_M = tile.warp_m,
        WARP_N = tile.warp_n,
        STEP_K = tile.step_k,
        STAGES = tile.stages,
        BYTES = elem.bytes(),
        RUN = run,
        MIRRORED = gemm.part.is_mirrored(),
        A_ALONG_K = a_form != Form::Plain,
        B_ALONG_K = b_form == Form::Plain,
        A_ADJOINT = is_adjoint(a_form),
        B_ADJOINT = is_adjoint(b_form),
    ];
    let tiles = gemm.m.div_ceil(tile.m) * gemm.n.div_ceil(tile.n);
    device.launch(
        &*TILED.kernel(device, elem, &defines)?,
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
