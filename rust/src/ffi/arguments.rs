//! Scilab's values as the gateway hands them over. Pointers become slices here.

use super::Text;
use crate::array::host::{Host, host_bytes};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::functions::{Function, Operand, Session, Value};
use crate::linalg::sparse::HostSparse;
use crate::shape::{Dims, Shape};
use std::ffi::c_void;

#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Kind {
    /// Anything that the toolbox has no use for.
    Other,
    /// Uses `id` and `temporary`.
    Gpu,
    /// Uses `elem`, `rank`, `dims`, `real` and, if it is complex, `imag`. The `id` of a copy may be given too.
    Matrix,
    /// As `Matrix`, but with only `entries` values, and their `places`.
    Sparse,
    /// A multiple of `eye()`, or `:`. Uses `elem`, and `numbers` for the real and imaginary part.
    Identity,
    /// Uses `numbers` for the start, step and end.
    Range,
    /// Uses `text`.
    Text,
}

#[repr(C)]
pub struct Argument {
    pub kind: Kind,
    pub elem: Elem,
    /// Nothing uses the ID after a successful call, except to release it.
    pub temporary: bool,
    pub id: u64,
    /// The user takes it for a regular matrix, though it has an ID.
    pub is_placed: bool,
    /// The host has the elements of this GPU value too.
    pub has_host_copy: bool,
    /// If this regular matrix is uploaded, the sink is to be given that copy.
    pub wants_copy: bool,
    pub rank: usize,
    pub dims: *const i32,
    /// In Scilab's own format.
    pub real: *const c_void,
    pub imag: *const f64,
    pub entries: usize,
    /// The row of each entry, then the column of each, from 1 and in the order of the rows.
    pub places: *const u32,
    pub numbers: [f64; 3],
    pub text: Text,
}

/// # Safety
/// Unless `len` is 0, `start` must point to that many values, unchanged for as long as they are used.
pub(super) unsafe fn borrow<'a, T>(start: *const T, len: usize) -> &'a [T] {
    // SAFETY: as the caller promises. For no elements Scilab's pointer may be null.
    if len == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, len) } }
}

impl Argument {
    pub(super) fn operand(&self) -> Operand {
        let Self { id, is_placed, temporary, wants_copy, .. } = *self;
        let is_on_device_alone = matches!(self.kind, Kind::Gpu) && !self.has_host_copy;
        Operand { id, is_placed, is_on_device_alone, temporary, wants_copy }
    }

    /// # Safety
    /// The pointers that its kind uses must be valid for as long as the value lives.
    #[inline(always)]
    pub(super) unsafe fn write_value<'a>(
        &'a self,
        session: &mut Session,
        function: &Function,
        slot: &mut Value<'a>,
    ) -> Result<()> {
        // A value is large, and moving one that was just written stalls the processor. So the two usual kinds are
        // written in their place.
        if matches!(self.kind, Kind::Gpu)
            && let Some(array) = session.matrix_argument(self.id, self.temporary)
        {
            *slot = Value::Gpu { array, temporary: self.temporary };
            return Ok(());
        }
        // SAFETY: as the caller promises.
        unsafe {
            if matches!(self.kind, Kind::Matrix) && borrow(self.dims, self.rank) == [1, 1] {
                *slot = Value::Host(self.host(Shape::scalar()));
            } else {
                *slot = self.value(session, function)?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for `write_value`.
    #[inline(never)]
    unsafe fn value(&self, session: &mut Session, function: &Function) -> Result<Value<'_>> {
        let [first, second, third] = self.numbers;
        Ok(match self.kind {
            Kind::Other => Value::Other,
            Kind::Gpu => session.argument(function, self.id, self.temporary)?,
            Kind::Identity => Value::Identity(Scalar::Float(first, second), self.elem),
            Kind::Range => Value::Range { start: first, step: second, end: third },
            // SAFETY: as the caller promises.
            Kind::Text => str::from_utf8(unsafe { borrow(self.text.bytes, self.text.len) })
                .map_or(Value::Other, Value::Text),
            // SAFETY: as the caller promises.
            Kind::Matrix => unsafe {
                let dims: Dims =
                    borrow(self.dims, self.rank).iter().map(|&dim| dim as usize).collect();
                Value::Host(self.host(Shape::new(&dims)?))
            },
            // SAFETY: as the caller promises.
            Kind::Sparse => unsafe {
                let dims = borrow(self.dims, 2);
                Value::Sparse(Box::new(HostSparse {
                    shape: Shape::sparse(dims[0] as usize, dims[1] as usize),
                    places: borrow(self.places, 2 * self.entries).split_at(self.entries).into(),
                    values: self.host(Shape::column(self.entries)?),
                }))
            },
        })
    }

    /// # Safety
    /// `real` and, if it is complex, `imag` must point to the elements of such a matrix, for as long as
    /// the result is used.
    pub(super) unsafe fn host<'a>(&self, shape: Shape) -> Host<'a> {
        // SAFETY: as the caller promises.
        unsafe {
            let real = borrow(self.real.cast(), shape.len() * host_bytes(self.elem));
            let imag = borrow(self.imag, if self.elem.is_complex() { shape.len() } else { 0 });
            Host { shape, elem: self.elem, real, imag }
        }
    }
}
