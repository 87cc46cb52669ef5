//! Hands results to the gateway, which makes Scilab values of them.

use super::Text;
use crate::array::host::{HostSpace, download, host_bytes};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::functions::{Form, Output, Session};
use crate::shape::Shape;
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ptr::null_mut;

/// The gateway's side of a call. Each function but the last four pushes one value on the
/// gateway's stack of results, or returns false if memory is short. None may unwind, or call back.
#[repr(C)]
pub struct Sink {
    pub context: *mut c_void,
    /// Takes over an ID.
    pub gpu: extern "C" fn(
        context: *mut c_void,
        id: u64,
        form: Form,
        elem: Elem,
        rank: usize,
        dims: *const i32,
        bytes: usize,
    ) -> bool,
    /// A new regular matrix, whose memory it names in `real` and, if it is complex, `imag`.
    pub matrix: extern "C" fn(
        context: *mut c_void,
        elem: Elem,
        rank: usize,
        dims: *const i32,
        real: &mut *mut c_void,
        imag: &mut *mut f64,
    ) -> bool,
    /// A sparse matrix, whose entries' places and values are the last two on the stack.
    pub sparse: extern "C" fn(context: *mut c_void, rows: i32, columns: i32, complex: bool) -> bool,
    /// A column of strings.
    pub texts: extern "C" fn(context: *mut c_void, texts: *const Text, count: usize) -> bool,
    /// A column of `rows` structs, whose values are the last `rows * count` on the stack.
    pub records:
        extern "C" fn(context: *mut c_void, names: *const Text, count: usize, rows: usize) -> bool,
    /// Takes the last value off the stack, as the copy of the argument with this number.
    pub keep: extern "C" fn(context: *mut c_void, argument: usize),
    pub print: extern "C" fn(context: *mut c_void, text: Text),
    pub warn: extern "C" fn(context: *mut c_void, text: Text),
    /// If `named`, the function's name belongs in front of the message.
    pub fail: extern "C" fn(context: *mut c_void, text: Text, named: bool),
}

fn pushed(succeeded: bool) -> Result<()> {
    succeeded.then_some(()).ok_or(Error::OutOfHostMemory)
}

pub(super) fn dims_of(shape: &Shape) -> SmallVec<[i32; 4]> {
    match *shape.dims() {
        [rows, columns] => smallvec::smallvec![rows as i32, columns as i32],
        _ => shape.dims().iter().map(|&dim| dim as i32).collect(),
    }
}

impl Sink {
    pub(super) fn deliver(&self, session: &mut Session, output: &Output) -> Result<()> {
        match output {
            Output::Gpu(array) => {
                let id = session.hold_matrix(array)?;
                self.hand_over(
                    session,
                    id,
                    (Form::Dense, array.elem()),
                    array.shape(),
                    array.bytes(),
                )
            }
            Output::Resource(resource) => {
                let id = session.hold_resource(resource)?;
                self.hand_over(session, id, resource.form(), &resource.shape(), resource.bytes())
            }
            Output::Fetch(array) if array.len() == 0 => self.deliver(session, &Output::empty()),
            Output::Fetch(array) => download(array, |elem| {
                // The device's caches may lie in the host's memory.
                let allocate = || self.allocate(array.shape(), elem);
                allocate().or_else(|_| session.trim().and_then(|()| allocate()))
            }),
            Output::Scalar(value, elem) => {
                let HostSpace { real, imag } = self.allocate(&Shape::scalar(), *elem)?;
                match *value {
                    Scalar::Whole(whole) if !elem.is_float() => {
                        real.copy_from_slice(&whole.to_le_bytes()[..real.len()])
                    }
                    _ => real.copy_from_slice(&value.parts().0.to_le_bytes()),
                }
                imag.fill(value.parts().1);
                Ok(())
            }
            Output::Numbers(shape, numbers) => {
                self.allocate(shape, Elem::F64)?
                    .real
                    .copy_from_slice(bytemuck::cast_slice(numbers));
                Ok(())
            }
            Output::Print(text) => {
                (self.print)(self.context, text.as_str().into());
                Ok(())
            }
            Output::Sparse(shape, parts) => {
                parts.iter().try_for_each(|part| self.deliver(session, part))?;
                let is_complex =
                    matches!(&parts[1], Output::Fetch(values) if values.elem().is_complex());
                pushed((self.sparse)(
                    self.context,
                    shape.rows() as i32,
                    shape.columns() as i32,
                    is_complex,
                ))
            }
            Output::Text(lines) => {
                let texts: Vec<Text> = lines.iter().map(|line| line.as_str().into()).collect();
                pushed((self.texts)(self.context, texts.as_ptr(), texts.len()))
            }
            Output::Records(names, rows) => {
                rows.iter().flatten().try_for_each(|value| self.deliver(session, value))?;
                let names: Vec<Text> = names.iter().map(|&name| name.into()).collect();
                pushed((self.records)(self.context, names.as_ptr(), names.len(), rows.len()))
            }
        }
    }

    /// Hands over the copies that the running call has made. If there is no memory for one, it is dropped.
    pub(super) fn deliver_copies(&self, session: &mut Session) {
        for (argument, copy) in std::mem::take(&mut session.copies) {
            if self.deliver(session, &copy).is_ok() {
                (self.keep)(self.context, argument);
            }
        }
    }

    fn hand_over(
        &self,
        session: &mut Session,
        id: u64,
        (form, elem): (Form, Elem),
        shape: &Shape,
        bytes: usize,
    ) -> Result<()> {
        let dims = dims_of(shape);
        pushed((self.gpu)(self.context, id, form, elem, dims.len(), dims.as_ptr(), bytes))
            .inspect_err(|_| session.release(id))
    }

    fn allocate(&self, shape: &Shape, elem: Elem) -> Result<HostSpace<'_>> {
        let (dims, mut real, mut imag) = (dims_of(shape), null_mut(), null_mut());
        pushed((self.matrix)(self.context, elem, dims.len(), dims.as_ptr(), &mut real, &mut imag))?;
        let mut space = HostSpace { real: &mut [], imag: &mut [] };
        // SAFETY: the gateway has made a matrix of this size and type, which nothing else sees
        // before the call ends.
        unsafe {
            if shape.len() > 0 {
                space.real =
                    std::slice::from_raw_parts_mut(real.cast(), shape.len() * host_bytes(elem));
            }
            if shape.len() > 0 && elem.is_complex() {
                space.imag = std::slice::from_raw_parts_mut(imag, shape.len());
            }
        }
        Ok(space)
    }
}
