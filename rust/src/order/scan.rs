//! Running sums and products along a dimension. They overflow and vanish where Scilab's do, which
//! takes the terms one by one, and move only the way that their terms lead.

use crate::array::reduce::{Along, widened};
use crate::codegen::fixed::{Fixed, defines, fitting_group};
use crate::elem::Elem;
use crate::error::Result;
use crate::run::Array;
use crate::runtime::{Arg, Device, Mailbox, Range};

const SOURCE: &[&str] = &[include_str!("total.cl"), include_str!("scan.cl")];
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

/// The kernels' `Sizes`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sizes {
    token: u64,
    rest: [u32; 6],
}

/// How the work is shared out; `scan.cl` says what the sizes mean to each kernel.
struct ScanLayout {
    span: usize,
    chunks: usize,
    chunk_len: usize,
    /// How many chunks there are in all.
    parts: usize,
}

impl ScanLayout {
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

    fn lanes(device: &Device, [inner, len, outer]: [usize; 3], is_serial: bool) -> Self {
        let wanted = match device.info.is_cpu {
            _ if is_serial => 1,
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
    if along.extents(array.shape())[1] <= 1 || array.len() == 0 {
        return Ok(array.clone());
    }
    run(running, array, along, false)
}

/// The last values that `scan` would give, of an array that is not empty. A sum is taken term by term.
pub fn last_of_scan(running: Running, array: &Array, along: Along) -> Result<Array> {
    run(running, array, along, true)
}

fn run(running: Running, array: &Array, along: Along, ends: bool) -> Result<Array> {
    let extents @ [inner, len, outer] = along.extents(array.shape());
    let (device, input) = (array.device(), array.buffer()?);
    let elem = array.elem();
    // Signed and unsigned integers wrap alike.
    let stored = if elem.is_int() { elem.promote(Elem::U8) } else { elem };
    let wide = if elem.is_float() { widened(array).elem() } else { stored.promote(Elem::U32) };
    let is_product = running == Running::Product;
    let has_exponent = is_product && elem.is_float();
    let total_bytes =
        (wide.bytes() + if has_exponent { 12 } else { 0 }).next_multiple_of(wide.bytes());
    let group = fitting_group(device, device.group_size(), RUN * elem.bytes() + total_bytes);

    // A CPU takes longer over a product's exponents than its other cores would save.
    let is_serial = if is_product { has_exponent && device.info.is_cpu } else { ends };
    let tiled = inner == 1 && !device.info.is_cpu && !is_serial;
    let plan = if tiled {
        ScanLayout::tiles(device, extents, group * RUN)
    } else {
        ScanLayout::lanes(device, extents, is_serial)
    };
    let is_chunked = plan.chunks > 1;
    // Singles that are summed as doubles cannot overflow.
    let is_wary = !is_product && elem.is_float() && wide == elem;
    let defines = defines![
        V = wide,
        COMBINE = match (is_product, wide) {
            (false, _) => "PLUS",
            (true, Elem::C32) => "cx_mul_float",
            (true, Elem::C64) => "cx_mul_double",
            (true, _) => "TIMES",
        },
        PRODUCT = is_product,
        WARY = is_wary,
        CHUNKED = is_chunked,
        ENDS = ends,
        GROUP = group,
        RUN = RUN
    ];

    let shape = if ends { along.reduced(array.shape())? } else { array.shape().clone() };
    let output = device.alloc(shape.len() * elem.bytes())?;
    let scratch = |is_used: bool, bytes| is_used.then(|| device.alloc(bytes)).transpose();
    let totals = scratch(is_chunked, plan.parts * total_bytes)?;
    let chunk_ends = scratch(is_chunked && !tiled && !ends, plan.parts * wide.bytes())?;
    let alarm = scratch(is_chunked && is_wary, size_of::<u64>())?;
    let sizes = Sizes {
        token: Mailbox::new_token(),
        rest: [inner, len, array.len(), plan.span, plan.chunks, plan.chunk_len]
            .map(|size| size as u32),
    };
    let [totals, chunk_ends, alarm] = [&totals, &chunk_ends, &alarm]
        .map(|buffer| Arg::Buffer(buffer.as_ref().unwrap_or(&output)));
    let args =
        [Arg::Buffer(&input), totals, chunk_ends, alarm, Arg::Buffer(&output), Arg::value(&sizes)];
    let launch = |name, range| {
        device.launch(&*Fixed(name, SOURCE).kernel(device, stored, &defines)?, range, &args)
    };
    let (names, range) = match tiled {
        true => (["tile_totals", "scan_tiles"], Range::groups(plan.parts, group)),
        false => {
            let size = if inner == 1 { 1 } else { group.min(64) };
            (["lane_totals", "scan_lanes"], Range::covering(plan.parts, size))
        }
    };
    if is_chunked {
        launch(names[0], range)?;
    }
    if is_chunked && (ends || !tiled) {
        launch("scan_totals", Range::groups(inner * outer, group))?;
    }
    if !(is_chunked && ends) {
        launch(names[1], range)?;
    }
    Ok(Array::from_buffer(device, shape, elem, output))
}
