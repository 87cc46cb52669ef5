//! Blocks of device memory that the solvers work on in place.

use super::kernels::{Launcher, group_size, source};
use crate::codegen::fixed::{Fixed, defines};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::linalg::gemm::{Block, Form, Gemm, Part};
use crate::run::Array;
use crate::runtime::{Buffer, Device};
use crate::shape::Shape;
use std::ops::Range;
use std::rc::Rc;

const PLACE: Fixed = source!("place", "place.cl");

// Which elements a copy takes; the others become zero.
pub const ABOVE: usize = 1;
pub const DIAGONAL: usize = 2;
pub const BELOW: usize = 4;
pub const WHOLE: usize = ABOVE | DIAGONAL | BELOW;
/// Ones on the diagonal.
pub const UNIT: usize = 8;
pub const CONJUGATE: usize = 16;
/// Pseudo-random numbers, the same each time.
pub const NOISE: usize = 32;
pub const TRANSPOSE: usize = 64;
/// Row `i` comes from row `order[i]`.
pub const GATHER: usize = 128;
/// Row `i` goes to row `order[i]`.
pub const SCATTER: usize = 256;
/// Adds to what is there.
pub const ADD: usize = 512;
pub const ADJOINT: usize = WHOLE | TRANSPOSE | CONJUGATE;

/// Element `(i, j)` is at `offset + i + j*ld`. A clone shares the elements.
#[derive(Clone)]
pub struct Matrix {
    pub device: Rc<Device>,
    pub elem: Elem,
    pub buffer: Rc<Buffer>,
    pub offset: usize,
    pub ld: usize,
    pub rows: usize,
    pub cols: usize,
}

impl Matrix {
    /// The elements of an array of floats, which must not be written to.
    pub fn of(array: &Array) -> Result<Self> {
        let (buffer, device) = (array.buffer()?, array.device().clone());
        let (rows, cols) = (array.shape().dim(0), array.shape().dim(1));
        Ok(Self { device, elem: array.elem(), buffer, offset: 0, ld: rows, rows, cols })
    }

    /// Both in their common type.
    pub fn pair(a: &Array, b: &Array) -> Result<[Self; 2]> {
        let [a, b] = in_common_type(a, b)?;
        Ok([Self::of(&a)?, Self::of(&b)?])
    }

    /// This must be the first columns of a matrix from `blank`.
    pub fn into_array(self) -> Result<Array> {
        let shape = Shape::new(&[self.rows, self.cols])?;
        Ok(Array::from_buffer(&self.device, shape, self.elem, self.buffer))
    }

    /// Its content is undefined.
    pub fn new(device: &Rc<Device>, elem: Elem, rows: usize, cols: usize) -> Result<Self> {
        let buffer = Rc::new(device.alloc(Shape::new(&[rows, cols])?.len() * elem.bytes())?);
        Ok(Self { device: device.clone(), elem, buffer, offset: 0, ld: rows, rows, cols })
    }

    /// A new matrix of the same type.
    pub fn blank(&self, rows: usize, cols: usize) -> Result<Self> {
        Self::new(&self.device, self.elem, rows, cols)
    }

    pub fn identity(&self, rows: usize, cols: usize) -> Result<Self> {
        let identity = self.blank(rows, cols)?;
        identity.fill(UNIT)?;
        Ok(identity)
    }

    pub fn part(&self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let offset = self.offset + rows.start + cols.start * self.ld;
        Self { offset, rows: rows.len(), cols: cols.len(), ..self.clone() }
    }

    pub fn row_range(&self, rows: Range<usize>) -> Self {
        self.part(rows, 0..self.cols)
    }

    pub fn columns(&self, cols: Range<usize>) -> Self {
        self.part(0..self.rows, cols)
    }

    /// The diagonal's length.
    pub fn order(&self) -> usize {
        self.rows.min(self.cols)
    }

    pub fn epsilon(&self) -> f64 {
        epsilon(self.elem)
    }

    /// Numbers below this come near enough to underflow for their sums to lose digits.
    pub fn least_safe(&self) -> f64 {
        let least =
            if self.elem.is_single() { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        least / self.epsilon().powi(2)
    }

    pub fn copy(&self, flags: usize) -> Result<Self> {
        let copy = match flags & TRANSPOSE {
            0 => self.blank(self.rows, self.cols)?,
            _ => self.blank(self.cols, self.rows)?,
        };
        copy.assign(self, flags, None)?;
        Ok(copy)
    }

    /// With flags that take no element.
    pub fn fill(&self, flags: usize) -> Result<()> {
        self.assign(self, flags, None)
    }

    /// `order` holds the `int`s that `GATHER` and `SCATTER` need.
    pub fn assign(&self, from: &Self, flags: usize, order: Option<&Buffer>) -> Result<()> {
        let group = group_size(&self.device, 256);
        // A square tile lets a transposition both read and write whole cache sectors.
        let (down, across, most_rows) =
            if flags & TRANSPOSE == 0 { (1, from.ld, group) } else { (from.ld, 1, 16) };
        let tile_rows = self.rows.next_power_of_two().min(most_rows);
        let groups = self.rows.div_ceil(tile_rows) * self.cols.div_ceil(group / tile_rows);
        let Self { offset, ld, rows, cols, .. } = *self;
        let shift = tile_rows.ilog2() as usize;
        let names = defines![
            ABOVE = ABOVE,
            DIAGONAL = DIAGONAL,
            BELOW = BELOW,
            UNIT = UNIT,
            CONJUGATE = CONJUGATE,
            NOISE = NOISE,
            GATHER = GATHER,
            SCATTER = SCATTER,
            ADD = ADD
        ];
        Launcher::new(&PLACE, self, group, &names)?.run(
            groups,
            &[&self.buffer, &from.buffer, order.unwrap_or(&from.buffer)],
            &[offset, ld, rows, cols, from.offset, down, across, flags, shift],
        )
    }

    /// Fetches the diagonal, as real and imaginary parts.
    pub fn diagonal(&self) -> Result<Vec<(f64, f64)>> {
        let row = Self { ld: self.ld + 1, rows: 1, cols: self.order(), ..self.clone() };
        let size = self.elem.bytes();
        let bytes = self.device.download::<u8>(&row.copy(WHOLE)?.buffer, 0..row.cols * size)?;
        Ok(bytes.chunks(size).map(|each| Scalar::from_bytes(self.elem, each).parts()).collect())
    }

    /// `self = a*b`.
    pub fn set_product(&self, a: (&Self, Form), b: (&Self, Form), part: Part) -> Result<()> {
        self.gemm([1.0, 0.0], a, b, part)
    }

    /// `self -= a*b`.
    pub fn subtract_product(&self, a: &Self, b: &Self) -> Result<()> {
        self.gemm([-1.0, 1.0], (a, Form::Plain), (b, Form::Plain), Part::All)
    }

    /// `self = alpha*a*b + beta*self`.
    pub fn gemm(
        &self,
        [alpha, beta]: [f64; 2],
        a: (&Self, Form),
        b: (&Self, Form),
        part: Part,
    ) -> Result<()> {
        let k = if a.1 == Form::Plain { a.0.cols } else { a.0.rows };
        let [a, b] = [a, b].map(|(matrix, form)| (matrix.block(), form));
        let (m, n) = (self.rows, self.cols);
        Gemm { elem: self.elem, m, n, k, alpha, a, b, beta, c: self.block(), part }
            .run(&self.device)
    }

    fn block(&self) -> Block<'_> {
        Block { buffer: &self.buffer, offset: self.offset, ld: self.ld }
    }
}

pub fn epsilon(elem: Elem) -> f64 {
    if elem.is_single() { f32::EPSILON.into() } else { f64::EPSILON }
}

pub fn in_common_type(a: &Array, b: &Array) -> Result<[Array; 2]> {
    let elem = a.resolved_elem()?.promote(b.resolved_elem()?);
    let convert = |array: &Array| match array.cast(elem) {
        cast if cast.elem() == elem => Ok(cast),
        real => real
            .copy_as(elem)
            .map(|buffer| Array::from_buffer(real.device(), real.shape().clone(), elem, buffer)),
    };
    Ok([convert(a)?, convert(b)?])
}

/// Where to cut `len` in two, at a multiple of `unit`.
pub fn halfway(len: usize, unit: usize) -> usize {
    len.div_ceil(unit).next_power_of_two() / 2 * unit
}
