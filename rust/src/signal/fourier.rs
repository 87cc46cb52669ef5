//! Discrete Fourier transforms with Scilab's rule for real results: the transform of a symmetric
//! array is real, and that of a real array is exactly symmetric.

use super::plans;
use super::symmetry::{both_halves, completed, continued, first_half, is_symmetric};
use crate::array::elementwise::with_number;
use crate::error::{Error, Result};
use crate::fallback::Fallback;
use crate::ops::functions::{CONJ, REAL};
use crate::ops::operators::{ADD, MULTIPLY};
use crate::run::{Array, Wanted};
use crate::runtime::vkfft::Problem;
use crate::shape::{Dims, Shape};
use std::rc::Rc;

/// An expression of more bytes than this is computed into a buffer that the transform overwrites.
const LARGE_BYTES: usize = 32 << 20;

/// An array's dimensions, and which of them are transformed. None has a single element, and no
/// two that are left alone are neighbours.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Axes {
    pub(super) dims: Dims,
    /// One bit for each dimension.
    pub(super) chosen: u32,
}

impl Axes {
    /// From each dimension's length, and whether it is transformed.
    pub fn new(all: impl IntoIterator<Item = (usize, bool)>) -> Self {
        let mut axes = Self { dims: Dims::new(), chosen: 0 };
        for (len, chosen) in all.into_iter().filter(|axis| axis.0 > 1) {
            let rank = axes.dims.len();
            if !chosen && rank > 0 && !axes.is_chosen(rank - 1) {
                axes.dims[rank - 1] *= len;
            } else {
                axes.chosen |= u32::from(chosen) << rank;
                axes.dims.push(len);
            }
        }
        axes
    }

    pub fn all(shape: &Shape) -> Self {
        Self::new(shape.dims().iter().map(|&len| (len, true)))
    }

    pub fn is_none(&self) -> bool {
        self.chosen == 0
    }

    pub(super) fn is_chosen(&self, axis: usize) -> bool {
        self.chosen >> axis & 1 == 1
    }

    /// The number of points in one transform.
    fn points(&self) -> usize {
        (0..self.dims.len()).filter(|&k| self.is_chosen(k)).map(|k| self.dims[k]).product()
    }

    /// The runs of transformed dimensions, cut to the three dimensions that VkFFT takes.
    fn passes(&self, doubles: bool, inverse: bool) -> Vec<Problem> {
        let product = |dims: &[usize]| dims.iter().product::<usize>() as u64;
        let (mut passes, mut next) = (Vec::new(), 0);
        while let Some(first) = (next..self.dims.len()).find(|&k| self.is_chosen(k)) {
            let most = if first == 0 { 3 } else { 2 };
            next = (first..first + most).find(|&k| !self.is_chosen(k)).unwrap_or(first + most);
            let run = &self.dims[first..next];
            let lens = std::array::from_fn(|k| run.get(k).map_or(1, |&len| len as u64));
            let (inner, batch) = (product(&self.dims[..first]), product(&self.dims[next..]));
            passes.push(Problem {
                inner,
                lens,
                batch,
                half_rows: 0,
                doubles,
                inverse,
                scaled: true,
                mixed: false,
            });
        }
        passes
    }

    /// The rows that a half spectrum takes, for the lengths at which VkFFT's transform of real values
    /// is dependable. It costs half as much.
    pub(super) fn half_rows(&self) -> Option<usize> {
        let [pass] = self.passes(false, false)[..] else { return None };
        let (rows, smooth) =
            (self.dims[0], pass.lens.iter().all(|&len| is_smooth(len as usize, 7)));
        if !smooth || pass.inner > 1 || rows % 2 == 1 || rows == 2 {
            return None;
        }
        // Long rows are read faster from aligned columns. VkFFT keeps one in registers, and so spares a
        // pass, only in a complex transform of a number of rows with small factors.
        let is_wide = pass.lens[1] >= 2048 && pass.lens[2] == 1;
        let aligned = (rows / 2 + 2..=rows * 9 / 16)
            .find(|&len| is_wide && len % 8 == 0 && is_smooth(len, 13));
        Some(aligned.unwrap_or(rows / 2 + 1))
    }

    /// The unscaled passes between real values and a half spectrum: the real one, and any along its rows.
    fn real_passes(&self, doubles: bool, inverse: bool) -> (Problem, Option<Problem>) {
        let whole = Problem { scaled: false, ..self.passes(doubles, inverse)[0] };
        let half_rows = self.half_rows().expect("the caller has asked") as u64;
        let [rows, columns, _] = whole.lens;
        let real = Problem { half_rows, mixed: columns > 1, ..whole };
        if half_rows == rows / 2 + 1 {
            return (real, None);
        }
        let down = Problem { lens: [rows, 1, 1], batch: columns * whole.batch, ..real };
        (down, Some(Problem { inner: half_rows, lens: [columns, 1, 1], ..whole }))
    }
}

/// Whether it has no prime factor above `largest`.
fn is_smooth(mut len: usize, largest: usize) -> bool {
    for factor in 2..=largest {
        while len.is_multiple_of(factor) {
            len /= factor;
        }
    }
    len == 1
}

/// `symmetric` is the caller's word on the array; without it, the values are compared.
pub fn transform(
    array: Array,
    axes: &Axes,
    inverse: bool,
    symmetric: Option<bool>,
) -> Result<Array> {
    if !array.resolved_elem()?.is_complex() {
        return from_real(&array, axes, inverse, symmetric);
    }
    if symmetric == Some(true) {
        // Scilab then reads the first half along the last dimension.
        return real_part(continued(&array, axes)?, axes, inverse);
    }
    let can_halve = axes.half_rows().is_some();
    let axes = axes.clone();
    let work = move |array, wanted| match (wanted, symmetric) {
        (Wanted::RealPart, _) => real_part(array, &axes, inverse),
        (Wanted::Whole, None) => from_untested(array, &axes, inverse),
        (Wanted::Whole, Some(_)) => of_complex(expendable(array)?, &axes, inverse),
    };
    if !inverse || !can_halve {
        return work(array, Wanted::Whole);
    }
    Ok(array.lazy_transform(move |array, wanted| {
        work(array, wanted).map_err(|error| match error {
            Error::Declined(Fallback::Host(_)) => {
                Error::Invalid("The transform is too long for the device.".into())
            }
            other => other,
        })
    }))
}

/// A large expression that no variable holds is computed into a buffer of its own, which the
/// transform can then overwrite.
fn expendable(array: Array) -> Result<Array> {
    if array.is_held() || array.bytes() <= LARGE_BYTES || array.is_at_hand() {
        return Ok(array);
    }
    let (shape, elem) = (array.shape().clone(), array.elem());
    Ok(Array::from_buffer(array.device(), shape, elem, array.copy_as(elem)?))
}

fn scaled(values: &Array, axes: &Axes) -> Result<Array> {
    with_number(&MULTIPLY, values, 1.0 / axes.points() as f64)
}

fn from_real(array: &Array, axes: &Axes, inverse: bool, symmetric: Option<bool>) -> Result<Array> {
    let (symmetric, values) = match symmetric {
        Some(word) => (word, of_real(array, axes)),
        None => is_symmetric(array, axes, || of_real(array, axes))?,
    };
    let spectrum = completed(&values?, axes, array.shape())?;
    let result = match (symmetric, inverse) {
        (true, _) => Array::map(&REAL, &[&spectrum])?,
        (false, true) => Array::map(&CONJ, &[&spectrum])?,
        (false, false) => spectrum,
    };
    if inverse { scaled(&result, axes) } else { Ok(result) }
}

fn from_untested(array: Array, axes: &Axes, inverse: bool) -> Result<Array> {
    let array = expendable(array)?;
    let (symmetric, ()) = is_symmetric(&array, axes, || ())?;
    if symmetric { from_symmetric(array, axes, inverse) } else { of_complex(array, axes, inverse) }
}

fn from_symmetric(array: Array, axes: &Axes, inverse: bool) -> Result<Array> {
    if axes.half_rows().is_none() {
        return Array::map(&REAL, &[&of_complex(array, axes, inverse)?]);
    }
    to_real(for_real_pass(&first_half(&array, axes)?, axes, inverse)?, axes, array.shape())
}

/// The real part of a transform is the transform of the symmetric part, which takes no test.
fn real_part(array: Array, axes: &Axes, inverse: bool) -> Result<Array> {
    if axes.half_rows().is_none() {
        return from_symmetric(array, axes, inverse);
    }
    let [own, image] = both_halves(&array, axes)?.map(|half| with_number(&MULTIPLY, &half, 0.5));
    let half = for_real_pass(&Array::map(&ADD, &[&own?, &image?])?, axes, inverse)?;
    to_real(half, axes, array.shape())
}

/// What `to_real`, which is inverse and unscaled, must be given.
fn for_real_pass(half: &Array, axes: &Axes, inverse: bool) -> Result<Array> {
    if inverse { scaled(half, axes) } else { Array::map(&CONJ, &[half]) }
}

/// The forward transform: its first half if `Axes::half_rows` allows, otherwise all of it.
fn of_real(array: &Array, axes: &Axes) -> Result<Array> {
    let (device, elem) = (array.device(), array.elem().complex());
    let Some(rows) = axes.half_rows() else { return of_complex(array.clone(), axes, false) };
    let shape = Shape::new(&[rows, array.len() / axes.dims[0]])?;
    let (real, across) = axes.real_passes(elem.is_double(), false);
    let half = plans::run(device, real, &*array.buffer()?, shape.len() * elem.bytes())?;
    across.map(|pass| plans::get(device, pass)?.run(device, &half, &half)).transpose()?;
    Ok(Array::from_buffer(device, shape, elem, half))
}

/// The unscaled inverse of the half spectrum that `of_real` gives.
fn to_real(half: Array, axes: &Axes, shape: &Shape) -> Result<Array> {
    let (device, elem) = (&half.device().clone(), half.elem().real());
    let ((real, across), buffer) = (axes.real_passes(elem.is_double(), true), half.into_buffer()?);
    across.map(|pass| plans::get(device, pass)?.run(device, &buffer, &buffer)).transpose()?;
    let values = plans::run(device, real, &buffer, shape.len() * elem.bytes())?;
    Ok(Array::from_buffer(device, shape.clone(), elem, values))
}

/// The general transform, which takes a real array too. It works in place on a buffer that nothing
/// else has.
fn of_complex(array: Array, axes: &Axes, inverse: bool) -> Result<Array> {
    let (device, shape) = (array.device().clone(), array.shape().clone());
    let elem = array.resolved_elem()?.complex();
    let mut values =
        if array.elem() == elem { array.buffer()? } else { array.copy_as(elem)?.into() };
    drop(array);
    for pass in axes.passes(elem.is_double(), inverse) {
        if Rc::get_mut(&mut values).is_some() {
            plans::get(&device, pass)?.run(&device, &values, &values)?;
        } else {
            values = plans::run(&device, pass, &values, shape.len() * elem.bytes())?.into();
        }
    }
    Ok(Array::from_buffer(&device, shape, elem, values))
}

/// Of two arrays of one size and precision.
pub fn circular_convolution(a: &Array, b: &Array) -> Result<Array> {
    let axes = Axes::all(a.shape());
    let real = !a.resolved_elem()?.is_complex() && !b.resolved_elem()?.is_complex();
    if real && axes.half_rows().is_some() {
        let product = Array::map(&MULTIPLY, &[&of_real(a, &axes)?, &of_real(b, &axes)?])?;
        return to_real(scaled(&product, &axes)?, &axes, a.shape());
    }
    let product = [of_complex(a.clone(), &axes, false)?, of_complex(b.clone(), &axes, false)?];
    let result = of_complex(Array::map(&MULTIPLY, &product.each_ref())?, &axes, true)?;
    if real { Array::map(&REAL, &[&result]) } else { Ok(result) }
}
