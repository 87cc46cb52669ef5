//! Two-dimensional convolution, summed directly or, for long filters, through transforms.

use super::fourier::circular_convolution;
use crate::array::concat::concatenate;
use crate::array::elementwise::unary;
use crate::codegen::fixed::{Fixed, defines};
use crate::elem::Scalar;
use crate::error::{Error, Result};
use crate::ops::functions::ABS;
use crate::ops::operators::{SQUARED_MAGNITUDE, SUBTRACT};
use crate::ops::reductions::{SUM, TROUGH};
use crate::ops::{Op, Yields};
use crate::run::{Array, Layout, Piece, Span};
use crate::runtime::{Arg, Range};
use crate::shape::{MAX_LEN, Shape};

const CONVOLVE: Fixed = Fixed("convolve", &[include_str!("convolve.cl")]);
/// The results that one work-item makes, when there are enough to fill the device even so.
const TILE: usize = 8;
/// Neighbouring work-items take this many neighbouring rows.
const LANES: usize = 32;
const ITEMS_PER_UNIT: usize = 512;
/// What the transforms cost for each of their points, in direct terms.
const TERMS_PER_POINT: usize = 400;
/// Fewer terms than this on each compute unit are not worth a plan.
const LEAST_TERMS_PER_UNIT: usize = 1 << 22;
/// The most that a transform's error bound may be, beside the summed magnitudes of a result's terms.
const DOUBLE_TOLERANCE: f64 = 5e-11;
const SINGLE_TOLERANCE: f64 = 2e-4;
/// An error bound that rounding to whole numbers removes with room to spare.
const ROUNDED_AWAY: f64 = 1.0 / 16.0;
/// Results in a corner with up to this many terms are summed directly.
const RIM_TERMS: usize = 256;

static NEAREST_WHOLE: Op = Op { real: "rint($0) + 0", complex: "rint($0) + 0", ..Op::UNARY };
static NOT_ZERO: Op =
    Op { yields: Yields::Real, real: "$0 != 0", complex: "$0.x != 0 || $0.y != 0", ..Op::UNARY };

/// Part of a full convolution, in rows and columns.
#[derive(Clone, Copy)]
pub struct Window {
    pub start: [usize; 2],
    pub size: [usize; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Full,
    Same,
    Valid,
}

impl Extent {
    pub fn window(self, a: &Array, b: &Array) -> Window {
        let [rows, columns] = [0, 1].map(|axis| {
            let (len, taps) = (a.shape().dim(axis), b.shape().dim(axis));
            match self {
                Self::Full => (0, len + taps - 1),
                Self::Same => (taps / 2, len),
                Self::Valid => (taps - 1, (len + 1).saturating_sub(taps)),
            }
        });
        Window { start: [rows.0, columns.0], size: [rows.1, columns.1] }
    }
}

fn size(array: &Array) -> [usize; 2] {
    [array.shape().rows(), array.shape().columns()]
}

/// The operands are matrices of one precision, and neither they nor the window are empty.
pub fn convolve(a: &Array, b: &Array, window: Window) -> Result<Array> {
    let (a, b) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let shape = Shape::new(&window.size)?;
    let full = Extent::Full.window(a, b).size;
    if full.iter().any(|&len| len > MAX_LEN) {
        return Err(Error::TooManyElements);
    } else if full[0] == 1 && full[1] > 1 {
        let upright = |row: &Array| Shape::column(row.len()).map(|shape| row.reshape(shape));
        let window = Window { start: [window.start[1], 0], size: [window.size[1], 1] };
        return Ok(convolve(&upright(a)?, &upright(b)?, window)?.reshape(shape));
    }
    let (units, padded) = (a.device().info.compute_units, full.map(transform_len));
    let terms =
        shape.len().max(units * LANES) * size(a)[0].min(size(b)[0]) * size(a)[1].min(size(b)[1]);
    let points = padded[0] * padded[1];
    if terms / TERMS_PER_POINT > points && terms > units * LEAST_TERMS_PER_UNIT {
        match by_transform(a, b, padded, window) {
            Ok(Some(result)) => return Ok(result),
            // The direct sum needs no memory but the result's.
            Ok(None)
            | Err(Error::OutOfMemory { .. } | Error::TooLarge { .. } | Error::TooManyElements) => {}
            Err(error) => return Err(error),
        }
    }
    direct(a, b, window, shape)
}

fn direct(a: &Array, b: &Array, window: Window, shape: Shape) -> Result<Array> {
    let (device, operands) = (a.device(), [a.buffer()?, b.buffer()?]);
    let (elem, [rows, columns]) = (a.elem().promote(b.elem()), window.size);
    let many = shape.len() >= TILE * ITEMS_PER_UNIT * device.info.compute_units;
    let tile = if many { TILE } else { 1 };
    let across =
        !many || rows < TILE * LANES || (columns >= 4 * TILE && size(b)[1] > size(b)[0] / LANES);
    let items = match across {
        true => [rows, columns.div_ceil(tile)],
        false => [rows.div_ceil(tile * LANES) * LANES, columns],
    };
    let defines = defines![
        A_COMPLEX = a.elem().is_complex(),
        B_COMPLEX = b.elem().is_complex(),
        TILE = tile,
        ACROSS = across,
        LANES = LANES,
    ];
    let kernel = CONVOLVE.kernel(device, elem, &defines)?;
    let result = device.alloc(shape.len() * elem.bytes())?;
    let sizes =
        [size(a), size(b), window.start, window.size, items].map(|pair| pair.map(|n| n as u32));
    let [a, b] = operands.each_ref().map(|buffer| Arg::Buffer(buffer));
    let range = Range::covering(items[0] * items[1], device.group_size());
    device.launch(&kernel, range, &[a, b, Arg::Buffer(&result), Arg::value(&sizes)])?;
    Ok(Array::from_buffer(device, shape, elem, result))
}

/// Rounds up to 4, 5, 6 or 7 times a power of two: quick lengths, and few plans.
fn transform_len(len: usize) -> usize {
    len.next_multiple_of(1 << len.ilog2().saturating_sub(2))
}

/// The full convolution of two columns, with an error of about epsilon times their norms throughout.
pub fn convolve_roughly(a: &Array, b: &Array) -> Result<Array> {
    let window = Extent::Full.window(a, b);
    transformed(a, b, window.size.map(transform_len), window)
}

fn transformed(a: &Array, b: &Array, padded: [usize; 2], window: Window) -> Result<Array> {
    let (shape, Window { start, size }) = (Shape::new(&padded)?, window);
    let full = circular_convolution(&pad(a, &shape)?, &pad(b, &shape)?)?;
    let offset = (start[0] + start[1] * padded[0]) as i64;
    let layout = Layout::strided(offset, size.into_iter().zip([1, padded[0] as i64]));
    full.view(Shape::new(&size)?, layout)
}

/// The product of the operands' norms, and whether both hold only whole numbers. `None` if a norm
/// is not finite, or is too small to have been summed accurately.
fn survey(a: &Array, b: &Array) -> Result<Option<(f64, bool)>> {
    let total = |values: Array| values.fold_all(&SUM);
    let least = if a.elem().is_single() { 1e-25 } else { 1e-280 };
    let (mut norms, mut whole) = (1.0, true);
    for operand in [a, b] {
        operand.buffer()?;
        let fraction = Array::map(&SUBTRACT, &[operand, &Array::map(&NEAREST_WHOLE, &[operand])?])?;
        let facts =
            [Array::map(&SQUARED_MAGNITUDE, &[operand])?, Array::map(&NOT_ZERO, &[&fraction])?];
        let facts = facts.map(total);
        let squares = facts[0].scalar_beside(&facts[1..])?.parts().0;
        if !(least..f64::INFINITY).contains(&squares) {
            return Ok(None);
        }
        norms *= squares.sqrt();
        whole = whole && facts[1].scalar()?.parts().0 == 0.0;
    }
    Ok(Some((norms, whole)))
}

/// A transform errs by up to about epsilon times the operands' norms in every result, however
/// small that result's own terms are. `None` if that would show, or if anything would overflow.
fn by_transform(a: &Array, b: &Array, padded: [usize; 2], window: Window) -> Result<Option<Array>> {
    let (largest, epsilon, tolerance) = match a.elem().is_single() {
        true => (f32::MAX.into(), f32::EPSILON.into(), SINGLE_TOLERANCE),
        false => (f64::MAX, f64::EPSILON, DOUBLE_TOLERANCE),
    };
    let Some((norms, whole)) = survey(a, b)? else { return Ok(None) };
    let error = epsilon * norms;
    if norms * Shape::new(&padded)?.len() as f64 > largest || (whole && error > ROUNDED_AWAY) {
        return Ok(None);
    }
    if whole {
        // Whole numbers have a whole convolution, which the direct sum would give exactly.
        return Array::map(&NEAREST_WHOLE, &[&transformed(a, b, padded, window)?]).map(Some);
    }
    let Some(inner) = without_rim(a, b, window) else { return Ok(None) };
    let dwarfs_error = |values: &Array| -> Result<bool> {
        let least = unary(&ABS, values)?.fold_all(&TROUGH);
        Ok(least.scalar()?.parts().0 * tolerance >= error)
    };
    let middle = transformed(a, b, padded, inner)?;
    // A result that is small because its terms cancel is no better when summed directly.
    if dwarfs_error(&middle)?
        || dwarfs_error(&transformed(&unary(&ABS, a)?, &unary(&ABS, b)?, padded, inner)?)?
    {
        return with_rim(a, b, middle, inner, window).map(Some);
    }
    Ok(None)
}

/// The window less the outermost results, which have too few terms to outweigh a transform's error.
fn without_rim(a: &Array, b: &Array, mut window: Window) -> Option<Window> {
    let full = Extent::Full.window(a, b).size;
    let depth = if full[1] == 1 { RIM_TERMS } else { RIM_TERMS.isqrt() };
    for (axis, len) in full.into_iter().enumerate() {
        let rim = depth.min(size(a)[axis].min(size(b)[axis]) - 1);
        let end = (window.start[axis] + window.size[axis]).min(len - rim);
        window.start[axis] = window.start[axis].max(rim);
        window.size[axis] = end.checked_sub(window.start[axis]).filter(|&left| left > 0)?;
    }
    Some(window)
}

/// Extends `result` from `inner` to `window` by direct sums.
fn with_rim(
    a: &Array,
    b: &Array,
    mut result: Array,
    mut inner: Window,
    window: Window,
) -> Result<Array> {
    for axis in 0..2 {
        let strip = |start: usize, end: usize| {
            let mut strip = inner;
            (strip.start[axis], strip.size[axis]) = (start, end - start);
            (end > start).then(|| direct(a, b, strip, Shape::new(&strip.size)?)).transpose()
        };
        let end = |window: Window| window.start[axis] + window.size[axis];
        let before = strip(window.start[axis], inner.start[axis])?;
        let parts = [before, Some(result), strip(end(inner), end(window))?];
        result = concatenate(&parts.into_iter().flatten().collect::<Vec<_>>(), axis)?;
        (inner.start[axis], inner.size[axis]) = (window.start[axis], window.size[axis]);
    }
    Ok(result)
}

/// The matrix in the top left corner of one of zeros.
pub fn pad(array: &Array, shape: &Shape) -> Result<Array> {
    let piece = |value: Array, shape: &Shape, partly_hidden| Piece {
        spans: shape.dims().iter().map(|&len| Span::whole(len)).collect(),
        value,
        partly_hidden,
    };
    let pieces = vec![
        piece(array.clone(), array.shape(), false),
        piece(array.scalar_like(Scalar::ZERO), shape, true),
    ];
    Array::assemble(shape.clone(), shape.dims().into(), pieces)
}
