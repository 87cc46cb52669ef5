//! Hermitian symmetry, `x(k) == conj(x(-k))`: the test for it, and spectra that have it exactly.

use super::fourier::Axes;
use crate::array::elementwise::with_number;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::Result;
use crate::graph::{Array, Axis, Layout, Pick, Piece, Span};
use crate::ops::functions::CONJ;
use crate::ops::operators::{ADD, MULTIPLY};
use crate::runtime::{Arg, Mailbox, Range};
use crate::shape::{Shape, strides};

const FIND_ASYMMETRY: Fixed = Fixed("find_asymmetry", &[include_str!("symmetry.cl")]);
/// Enough to fill the device, and few enough to end soon after the first difference.
const GROUPS_PER_UNIT: usize = 8;

/// Whether it is symmetric, and the outcome of `meanwhile`, whose kernels run during the wait.
pub fn is_symmetric<T>(
    array: &Array,
    axes: &Axes,
    meanwhile: impl FnOnce() -> T,
) -> Result<(bool, T)> {
    let (device, values) = (array.device(), array.buffer()?);
    // Vectors and matrices share a kernel.
    let rank = axes.dims.len().next_multiple_of(2);
    let kernel = FIND_ASYMMETRY.kernel(device, array.elem(), &defines![RANK = rank])?;
    let (verdict, stamp) = (device.mailbox(size_of::<u64>())?, Mailbox::new_token());
    let probe = axes.dims[..axes.chosen.trailing_zeros() as usize].iter().product::<usize>();
    let mut question = vec![array.len() as u32, probe as u32, axes.chosen];
    question.extend((0..rank).map(|axis| axes.dims.get(axis).map_or(1, |&dim| dim as u32)));
    let group = device.group_size();
    let items = array.len().min(GROUPS_PER_UNIT * device.info.compute_units * group);
    let question = Arg::Bytes(bytemuck::cast_slice(&question));
    let args = [Arg::Buffer(&values), Arg::Mailbox(&verdict), Arg::value(&stamp), question];
    device.launch(&kernel, Range::covering(items, group), &args)?;
    let (found, outcome) = device.collect_during::<u64, _>(&verdict, 1, meanwhile)?;
    Ok((found[0] != stamp, outcome))
}

/// A spectrum of which the positions up to the middle of one axis are known.
pub struct Half<'a> {
    pub values: &'a Array,
    pub axes: &'a Axes,
    pub axis: usize,
}

impl Half<'_> {
    /// The known positions alone.
    pub fn known(&self) -> Result<Array> {
        self.slab(0, self.axes.dims[self.axis] / 2 + 1, false)
    }

    /// The whole spectrum, exactly symmetric. It is a view, and costs no pass of its own.
    pub fn completed(&self, shape: &Shape) -> Result<Array> {
        let (dims, len) = (&self.axes.dims, self.axes.dims[self.axis]);
        let piece = |start, count, value| {
            let span =
                |k| if k == self.axis { Span::run(start, count) } else { Span::whole(dims[k]) };
            Piece { spans: (0..dims.len()).map(span).collect(), value, partly_hidden: false }
        };
        let (between, mut pieces) = ((len - 1) / 2, Vec::new());
        if between > 0 {
            pieces.push(piece(1, between, self.slab(1, between, false)?));
            pieces.push(piece(len - between, between, self.slab(1, between, true)?));
        }
        // The first and the middle position are their own images, but only up to rounding.
        for at in [0, len / 2].into_iter().take(2 - len % 2) {
            let halved = |image| with_number(&MULTIPLY, &self.slab(at, 1, image)?, 0.5);
            pieces.push(piece(at, 1, Array::map(&ADD, &[&halved(false)?, &halved(true)?])?));
        }
        Array::assemble(shape.clone(), dims.clone(), pieces)
    }

    /// Some positions along the axis, or what symmetry puts at the opposite ones.
    fn slab(&self, start: usize, count: usize, image: bool) -> Result<Array> {
        let (mut dims, mut offset) = (self.axes.dims.clone(), 0);
        dims[self.axis] = self.values.len() / (dims.iter().product::<usize>() / dims[self.axis]);
        let steps: Vec<_> = strides(&dims).collect();
        dims[self.axis] = count;
        let mut axes = Vec::new();
        for (k, (&len, &stride)) in dims.iter().zip(&steps).enumerate() {
            offset += if k == self.axis { start as i64 * stride } else { 0 };
            axes.push(if image && self.axes.is_chosen(k) {
                offset += (len as i64 - 1) * stride;
                let pick = if k == self.axis { Pick::Each } else { Pick::Turned(len - 1) };
                Axis { len, stride: -stride, pick }
            } else {
                Axis::new(len, stride)
            });
        }
        let slab = self.values.view(Shape::new(&dims)?, Layout::new(offset, axes))?;
        if image { Array::map(&CONJ, &[&slab]) } else { Ok(slab) }
    }
}
