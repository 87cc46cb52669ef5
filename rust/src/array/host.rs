//! Moving matrices between Scilab's memory and the device.
//!
//! Scilab keeps a boolean in an `int`, and real and imaginary parts apart. Each transfer converts
//! as it copies, on several threads.

use super::progression::progression;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::run::{Array, Place};
use crate::runtime::{
    Buffer, Device, copy_past_cache, holds_in_shares, in_shares, prefault, require_host_room,
};
use crate::shape::Shape;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use std::rc::Rc;

/// One thread's share of a copy. Handing out less costs more than it saves.
const SHARE_BYTES: usize = 64 << 10;
/// Elements that are converted at a time, within the fastest cache.
const BLOCK_LEN: usize = 1024;
/// A result up to this size is worth leaving in the cache for Scilab.
const CACHED_BYTES: usize = 8 << 20;

/// A range this long is computed where it is read, rather than sent.
const PROGRESSION_LEN: usize = 4096;
/// One thread checks this much of it.
const PROGRESSION_SHARE: usize = 1 << 15;

/// A regular matrix, borrowed from Scilab for one call.
#[derive(Clone)]
pub struct Host<'a> {
    pub shape: Shape,
    /// Never single.
    pub elem: Elem,
    pub real: &'a [u8],
    /// Empty unless it is complex.
    pub imag: &'a [f64],
}

/// The memory of a new regular matrix.
pub struct HostSpace<'a> {
    pub real: &'a mut [u8],
    pub imag: &'a mut [f64],
}

/// The bytes that Scilab gives each real part.
pub fn host_bytes(elem: Elem) -> usize {
    if elem == Elem::Bool { size_of::<i32>() } else { elem.on_host().real().bytes() }
}

impl Host<'_> {
    pub fn len(&self) -> usize {
        self.shape.len()
    }

    pub fn get(&self, k: usize) -> Scalar {
        let size = host_bytes(self.elem);
        let bytes = &self.real[k * size..][..size];
        match self.elem {
            Elem::Bool => Scalar::Whole(i128::from(bytes != [0; 4])),
            Elem::C64 => Scalar::Float(bytemuck::pod_read_unaligned(bytes), self.imag[k]),
            elem => Scalar::from_bytes(elem, bytes),
        }
    }

    /// The real parts, if they are doubles.
    pub fn doubles(&self) -> Option<&[f64]> {
        bytemuck::try_cast_slice(self.real).ok().filter(|_| self.elem.is_double())
    }

    /// The real parts.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        let doubles = self.doubles();
        (0..self.len())
            .map(move |k| doubles.map_or_else(|| self.get(k).parts().0, |doubles| doubles[k]))
    }

    /// The first element and the step, if these are at least two doubles at equal steps.
    pub fn as_progression(&self) -> Option<(f64, f64)> {
        let values = self.doubles().filter(|_| self.elem == Elem::F64)?;
        let (first, step) = (*values.first()?, values.get(1)? - values[0]);
        if values[values.len() - 1] != first + step * (values.len() - 1) as f64 {
            return None;
        }
        let is_even = |share: usize| {
            let run = &values[share * PROGRESSION_SHARE..];
            let pairs = run.iter().zip(&run[1..]).take(PROGRESSION_SHARE);
            // Without an early exit this compiles to vector instructions. The bits tell a negative zero.
            pairs.fold(true, |even, (a, b)| even & ((a + step).to_bits() == b.to_bits()))
        };
        holds_in_shares(values.len().div_ceil(PROGRESSION_SHARE), is_even).then_some((first, step))
    }

    /// Copies it to the device. `single` applies to doubles only.
    pub fn upload(&self, device: &Rc<Device>, single: bool) -> Result<Array> {
        self.send(device, single, |bytes, fill| device.upload_with(bytes, fill).map(Rc::new))
    }

    fn send(
        &self,
        device: &Rc<Device>,
        single: bool,
        transfer: impl FnOnce(usize, &dyn Fn(usize, &mut [u8])) -> Result<Rc<Buffer>>,
    ) -> Result<Array> {
        let elem = self.device_elem(single);
        if self.len() == 0 {
            return Ok(Array::constant(device, Shape::empty(), Scalar::ZERO, elem));
        }
        device.check_fits(self.len(), elem)?;
        let (real, imag) = (self.real, self.imag);
        let doubles = || cast_slice::<u8, f64>(real);
        let pairs = |first: usize| doubles()[first..].iter().zip(&imag[first..]);
        let buffer = transfer(self.len() * elem.bytes(), &|at, piece| {
            let start = at / elem.bytes();
            match elem {
                Elem::Bool => convert(piece, start, |first| {
                    cast_slice::<u8, i32>(real)[first..].iter().map(|&x| u8::from(x != 0))
                }),
                Elem::F32 => {
                    convert(piece, start, |first| doubles()[first..].iter().map(|&x| x as f32))
                }
                Elem::C32 => convert(piece, start, |first| {
                    pairs(first).map(|(&re, &im)| [re as f32, im as f32])
                }),
                Elem::C64 => convert(piece, start, |first| pairs(first).map(|(&re, &im)| [re, im])),
                _ => copy(piece, &real[at..], real.len() >= SHARE_BYTES),
            }
        })?;
        Ok(Array::from_buffer(device, self.shape.clone(), elem, buffer))
    }

    /// Does as `upload`, but a constant matrix or a long range becomes part of the kernel, and a small matrix may
    /// share the buffer of an equal one.
    pub fn operand(&self, device: &Rc<Device>, single: bool) -> Result<Array> {
        let is_constant =
            |(first, step): (f64, f64)| step == 0.0 && first.to_bits() != (-0f64).to_bits();
        if self.len() == 1 || self.as_progression().is_some_and(is_constant) {
            return Ok(Array::constant(
                device,
                self.shape.clone(),
                self.get(0),
                self.device_elem(single),
            ));
        }
        // Whole numbers are the same however they are added up.
        let is_exact = |x: f64| {
            x.fract() == 0.0 && x.abs() <= f64::from(u32::MAX) && x.to_bits() != (-0f64).to_bits()
        };
        let is_long = self.len() >= PROGRESSION_LEN && device.info.fp64;
        if let Some((first, step)) = is_long.then(|| self.as_progression()).flatten()
            && [first, step, step * self.len() as f64].into_iter().all(is_exact)
        {
            return progression(device, self.shape.clone(), first, step, self.device_elem(single));
        }
        self.send(device, single, |bytes, fill| device.upload_shared(bytes, fill))
    }

    fn device_elem(&self, single: bool) -> Elem {
        if single && self.elem.is_float() { Elem::F32.complex_like(self.elem) } else { self.elem }
    }
}

/// Fills the matrix that `allocate` makes for the array's type on the host.
pub fn download<'a>(
    array: &Array,
    allocate: impl FnOnce(Elem) -> Result<HostSpace<'a>>,
) -> Result<()> {
    if let Some(whole) = array.integer_backing() {
        let counts = array.device().download::<u32>(&*whole.buffer()?, 0..whole.len())?;
        convert(allocate(Elem::F64)?.real, 0, |first| {
            counts[first..].iter().map(|&x| f64::from(x))
        });
        return Ok(());
    }
    let place = array.place()?;
    let elem = array.elem();
    let HostSpace { real, imag } = allocate(elem.on_host())?;
    // The device is still computing meanwhile.
    prefault(real);
    prefault(cast_slice_mut(imag));
    let mut drain = |at: usize, piece: &[u8]| {
        let elements = at / elem.bytes()..(at + piece.len()) / elem.bytes();
        let real = &mut real[elements.start * host_bytes(elem)..elements.end * host_bytes(elem)];
        let imag = cast_slice_mut(imag.get_mut(elements).unwrap_or_default());
        for (part, target) in [real, imag].into_iter().enumerate() {
            match elem {
                _ if target.is_empty() => {}
                Elem::Bool => {
                    convert(target, 0, |first| piece[first..].iter().map(|&x| i32::from(x)))
                }
                Elem::F32 => convert(target, 0, |first| {
                    cast_slice::<u8, f32>(piece)[first..].iter().map(|&x| f64::from(x))
                }),
                Elem::C32 => convert(target, 0, |first| {
                    cast_slice::<u8, [f32; 2]>(piece)[first..]
                        .iter()
                        .map(move |z| f64::from(z[part]))
                }),
                Elem::C64 => convert(target, 0, |first| {
                    cast_slice::<u8, [f64; 2]>(piece)[first..].iter().map(move |z| z[part])
                }),
                _ => copy(target, piece, array.bytes() > CACHED_BYTES),
            }
        }
    };
    match place {
        Place::Device(buffer) => array.device().download_with(&buffer, 0..array.bytes(), drain),
        Place::Host(bytes) => {
            drain(0, &bytes[..array.bytes()]);
            Ok(())
        }
    }
}

/// The real parts of a small array, such as a size or an option.
pub fn numbers(array: &Array) -> Result<Vec<f64>> {
    Ok(scalars(array)?.iter().map(|value| value.parts().0).collect())
}

/// The elements of a small array.
pub fn scalars(array: &Array) -> Result<Vec<Scalar>> {
    let array = array.uncast();
    let buffer = array.buffer()?;
    // The callers go on to make numbers of them.
    require_host_room(2 * array.len() * size_of::<Scalar>())?;
    let bytes = array.device().download::<u8>(&buffer, 0..array.bytes())?;
    let elem = array.elem();
    Ok(bytes.chunks(elem.bytes()).map(|bytes| Scalar::from_bytes(elem, bytes)).collect())
}

fn copy(target: &mut [u8], source: &[u8], past_cache: bool) {
    let copy = if past_cache { copy_past_cache } else { <[u8]>::copy_from_slice };
    in_shares(target, SHARE_BYTES, |at, share| copy(share, &source[at..][..share.len()]));
}

/// Fills `target` with elements numbered from `start`; `from(k)` yields them from number `k` on.
fn convert<T: Pod, I: Iterator<Item = T>>(
    target: &mut [u8],
    start: usize,
    from: impl Fn(usize) -> I + Sync,
) {
    in_shares(target, SHARE_BYTES, |at, share| {
        let mut block = [T::zeroed(); BLOCK_LEN];
        for (k, part) in share.chunks_mut(size_of_val(&block)).enumerate() {
            let values = from(start + at / size_of::<T>() + k * BLOCK_LEN);
            block.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
            copy_past_cache(part, &cast_slice(&block)[..part.len()]);
        }
    });
}
