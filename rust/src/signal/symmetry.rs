//! Hermitian symmetry, `x(k) == conj(x(-k))`: the test for it, and spectra that have it exactly.

use super::fourier::Axes;
use crate::codegen::fixed::{Fixed, defines};
use crate::error::Result;
use crate::ops::functions::CONJ;
use crate::run::{Array, Formula, Layout, Piece, Span, Spans};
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

/// The whole of a spectrum, exactly symmetric, of which `half` has at least the positions up to the
/// middle of the first transformed dimension. It costs no pass of its own.
pub fn completed(half: &Array, axes: &Axes, shape: &Shape) -> Result<Array> {
    let formula = Formula::Hermitian { dims: axes.dims.clone(), chosen: axes.chosen };
    Array::by_formula(formula, &[half], shape.clone())
}

/// The first positions along one dimension.
fn leading(array: &Array, axes: &Axes, axis: usize, count: usize) -> Result<Array> {
    let mut dims = axes.dims.clone();
    dims[axis] = count;
    let layout = Layout::strided(0, dims.iter().copied().zip(strides(&axes.dims)));
    array.view(Shape::new(&dims)?, layout)
}

/// What symmetry would put in the first `rows` of each column.
fn conjugate_image(array: &Array, axes: &Axes, rows: usize) -> Result<Array> {
    let formula = Formula::Reflection { dims: axes.dims.clone(), chosen: axes.chosen, rows };
    let shape = Shape::new(&[rows, array.len() / axes.dims[0]])?;
    Array::map(&CONJ, &[&Array::by_formula(formula, &[array], shape)?])
}

/// The rows that a half spectrum takes.
pub fn first_half(array: &Array, axes: &Axes) -> Result<Array> {
    leading(array, axes, 0, axes.half_rows().expect("the caller has asked"))
}

/// Those rows, and what symmetry would put there.
pub fn both_halves(array: &Array, axes: &Axes) -> Result<[Array; 2]> {
    let half = first_half(array, axes)?;
    let image = conjugate_image(array, axes, half.shape().rows())?;
    Ok([half, image])
}

/// The array with what symmetry gives beyond the middle of the last transformed dimension.
pub fn continued(array: &Array, axes: &Axes) -> Result<Array> {
    let (dims, axis) = (&axes.dims, axes.chosen.ilog2() as usize);
    let mut spans: Spans = dims.iter().copied().map(Span::whole).collect();
    spans[axis].count = dims[axis] / 2 + 1;
    let value = leading(array, axes, axis, spans[axis].count)?;
    let known = Piece { spans, value, partly_hidden: false };
    let rest = Piece::background(dims, conjugate_image(array, axes, dims[0])?);
    Array::assemble(array.shape().clone(), dims.clone(), vec![known, rest])
}
