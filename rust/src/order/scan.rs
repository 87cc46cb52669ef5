//! Running sums and products along a dimension.

use crate::array::reduce::{Along, widened};
use crate::codegen::fixed::{Fixed, defines, fitting_group};
use crate::elem::Elem;
use crate::error::Result;
use crate::graph::Array;
use crate::runtime::{Arg, Device, Range};

const SOURCE: &[&str] = &[include_str!("scan.cl")];
/// The elements that a work-item takes at a time. Odd, so that neighbours use different banks.
const RUN: usize = 7;
/// Every group reads the totals of those before it, so there must not be very many.
const GROUPS_PER_UNIT: usize = 12;
/// The work-items that keep a GPU's compute unit reading at full speed.
const LANES_PER_UNIT: usize = 512;
const MIN_LANE_CHUNK: usize = 4 * RUN;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Running {
    Sum,
    Product,
}

/// How the work is shared out; `scan.cl` says what the sizes mean to each kernel.
struct Plan {
    span: usize,
    chunks: usize,
    chunk_len: usize,
    /// How many chunks there are in all.
    parts: usize,
}

impl Plan {
    fn tiles(device: &Device, [_, len, lines]: [usize; 3], tile: usize) -> Self {
        let share = (len * lines).div_ceil(GROUPS_PER_UNIT * device.info.compute_units);
        let share = share.next_multiple_of(tile);
        if len > (2 * share).max(4 * tile) {
            let chunks = len.div_ceil(share);
            return Self { span: len, chunks, chunk_len: share, parts: chunks * lines };
        }
        let together = (share.min(4 * tile) / len).max(1);
        let span = together * len;
        Self { span, chunks: 1, chunk_len: span, parts: lines.div_ceil(together) }
    }

    fn lanes(device: &Device, [inner, len, outer]: [usize; 3]) -> Self {
        let wanted = match device.info.is_cpu {
            // A CPU runs work-items in turn: what one reads must stay cached for the next.
            true if inner > 1 => len.div_ceil(4 * MIN_LANE_CHUNK),
            true => (4 * device.info.compute_units / outer).min(len / 4096),
            false => (LANES_PER_UNIT * device.info.compute_units / (inner * outer))
                .min(len / MIN_LANE_CHUNK),
        };
        let chunk_len = len.div_ceil(wanted.max(1)).next_multiple_of(RUN);
        let chunks = len.div_ceil(chunk_len);
        let parts = inner * chunks * outer;
        Self { span: parts, chunks, chunk_len, parts }
    }
}

/// Scans an array in its own type: integers wrap, and a product of booleans is boolean.
pub fn scan(running: Running, array: &Array, along: Along) -> Result<Array> {
    let extents @ [inner, len, outer] = along.extents(array.shape());
    if len <= 1 || array.len() == 0 {
        return Ok(array.clone());
    }
    let (device, input) = (array.device(), array.buffer()?);
    let elem = array.elem();
    // Signed and unsigned integers wrap alike.
    let stored = if elem.is_int() { elem.promote(Elem::U8) } else { elem };
    let wide = if elem.is_float() { widened(array).elem() } else { stored.promote(Elem::U32) };
    let is_product = running == Running::Product;
    let total_bytes = wide.bytes() * (1 + usize::from(is_product && elem.is_float()));
    let group = fitting_group(device, device.group_size(), RUN * elem.bytes() + total_bytes);
    let defines = defines![
        V = wide,
        MODEST = if wide.is_single() { "0x1p60f" } else { "0x1p500" },
        COMBINE = match (is_product, wide) {
            (false, _) => "PLUS",
            (true, Elem::C32) => "cx_mul_float",
            (true, Elem::C64) => "cx_mul_double",
            (true, _) => "TIMES",
        },
        PRODUCT = is_product,
        GROUP = group,
        RUN = RUN
    ];

    let tiled = inner == 1 && !device.info.is_cpu;
    let plan = if tiled {
        Plan::tiles(device, extents, group * RUN)
    } else {
        Plan::lanes(device, extents)
    };
    let (names, range) = match tiled {
        true => (["tile_totals", "scan_tiles"], Range::groups(plan.parts, group)),
        false => {
            let size = if inner == 1 { 1 } else { group.min(64) };
            (["lane_totals", "scan_lanes"], Range::covering(plan.parts, size))
        }
    };
    let sizes =
        [inner, len, array.len(), plan.span, plan.chunks, plan.chunk_len].map(|size| size as u32);
    let totals = device.alloc(if plan.chunks > 1 { plan.parts } else { 1 } * total_bytes)?;
    let output = device.alloc(array.bytes())?;
    let launch = |name, range, args: &[Arg]| {
        device.launch(&*Fixed(name, SOURCE).kernel(device, stored, &defines)?, range, args)
    };
    if plan.chunks > 1 {
        launch(names[0], range, &[Arg::Buffer(&input), Arg::Buffer(&totals), Arg::value(&sizes)])?;
        if !tiled {
            launch(
                "scan_totals",
                Range::groups(inner * outer, group),
                &[Arg::Buffer(&totals), Arg::value(&sizes)],
            )?;
        }
    }
    launch(
        names[1],
        range,
        &[Arg::Buffer(&input), Arg::Buffer(&totals), Arg::Buffer(&output), Arg::value(&sizes)],
    )?;
    Ok(Array::from_buffer(device, array.shape().clone(), elem, output))
}
