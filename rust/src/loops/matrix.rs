//! A matrix in Scilab's own format that the core owns.

use super::ir::{Home, RANK};
use super::prim::Word;
use crate::array::host::{Host, HostSpace, download, host_bytes};
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::run::Array;
use crate::shape::{MAX_LEN, Shape};
use bytemuck::{cast_slice, cast_slice_mut};

pub type Extents = [usize; RANK];

pub fn extents_of(shape: &Shape) -> Extents {
    std::array::from_fn(|axis| shape.dim(axis))
}

pub struct Matrix {
    /// Their product is at most `MAX_LEN`.
    pub extents: Extents,
    /// It is never single.
    pub elem: Elem,
    /// These are the real and the imaginary parts. Words keep every type of element aligned.
    pub parts: [Vec<Word>; 2],
}

impl Matrix {
    pub fn empty(elem: Elem) -> Self {
        Self {
            extents: extents_of(&Shape::empty()),
            elem: elem.on_host(),
            parts: Default::default(),
        }
    }

    pub fn zeros(extents: Extents, elem: Elem) -> Result<Self> {
        let mut zeros = Self::empty(elem);
        zeros.set_extents(extents).map(|()| zeros)
    }

    pub fn from_host(host: &Host) -> Result<Self> {
        let mut copy = Self::zeros(extents_of(&host.shape), host.elem)?;
        let space = copy.space();
        space.real.copy_from_slice(host.real);
        space.imag.copy_from_slice(host.imag);
        Ok(copy)
    }

    /// Gathers a small matrix from the values of a program's variables.
    pub fn from_home(home: &Home, vars: &[Word]) -> Result<Self> {
        let is_complex = home.is_ever_complex && vars[home.is_complex] != 0;
        let elem = if is_complex { Elem::C64 } else { home.elem };
        let mut matrix = Self::zeros([home.rows, home.columns, 1, 1], elem)?;
        let HostSpace { real, imag } = matrix.space();
        for (bytes, var) in real.chunks_mut(host_bytes(elem)).zip(&home.real) {
            bytes.copy_from_slice(&vars[*var].to_le_bytes()[..bytes.len()]);
        }
        imag.iter_mut().zip(&home.imaginary).for_each(|(y, var)| *y = f64::from_bits(vars[*var]));
        Ok(matrix)
    }

    pub fn download(array: &Array) -> Result<Self> {
        let mut copy = Self::zeros(extents_of(array.shape()), array.resolved_elem()?)?;
        let space = copy.space();
        download(array, |_| Ok(space)).map(|()| copy)
    }

    pub fn len(&self) -> usize {
        self.extents.iter().product()
    }

    /// Returns the bytes in the real and in the imaginary part.
    fn bytes(&self) -> [usize; 2] {
        let real = self.len() * host_bytes(self.elem);
        [real, if self.elem.is_complex() { real } else { 0 }]
    }

    /// Keeps the first elements where they are in memory, and makes any new ones zero.
    pub fn set_extents(&mut self, extents: Extents) -> Result<()> {
        let (old_extents, old_bytes) = (self.extents, self.bytes());
        if extents
            .iter()
            .try_fold(1, |len, &extent| usize::checked_mul(len, extent))
            .is_none_or(|len| len > MAX_LEN)
        {
            return Err(Error::TooManyElements);
        }
        self.extents = extents;
        let new_bytes = self.bytes();
        for (part, bytes) in self.parts.iter_mut().zip(new_bytes) {
            if part
                .try_reserve(bytes.div_ceil(size_of::<Word>()).saturating_sub(part.len()))
                .is_err()
            {
                self.extents = old_extents;
                return Err(Error::OutOfHostMemory);
            }
        }
        for (part, (old, new)) in self.parts.iter_mut().zip(old_bytes.into_iter().zip(new_bytes)) {
            cast_slice_mut::<_, u8>(part)[old..].fill(0);
            part.resize(new.div_ceil(size_of::<Word>()), 0);
        }
        Ok(())
    }

    pub fn view(&self) -> Host<'_> {
        let [real, imag] = self.bytes();
        Host {
            shape: Shape::new(&self.extents).expect("the extents were checked"),
            elem: self.elem,
            real: &cast_slice(&self.parts[0])[..real],
            imag: &cast_slice(&self.parts[1])[..imag / size_of::<f64>()],
        }
    }

    pub fn space(&mut self) -> HostSpace<'_> {
        let [real_bytes, imag_bytes] = self.bytes();
        let [real, imag] = &mut self.parts;
        HostSpace {
            real: &mut cast_slice_mut(real)[..real_bytes],
            imag: &mut cast_slice_mut(imag)[..imag_bytes / size_of::<f64>()],
        }
    }
}
