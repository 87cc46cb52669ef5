//! The elements of a materialised node lie in a buffer, or on the host if they were evicted from a full device.

use crate::error::Result;
use crate::ir::next_serial;
use crate::runtime::{Buffer, Device, copying};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Clone)]
pub enum Place {
    Device(Rc<Buffer>),
    Host(Rc<Vec<u8>>),
}

pub struct Storage {
    place: RefCell<Place>,
    /// A storage that was used later has a greater number.
    used_at: Cell<u64>,
}

impl Storage {
    pub fn new(buffer: Rc<Buffer>) -> Self {
        Self { place: RefCell::new(Place::Device(buffer)), used_at: Cell::new(next_serial()) }
    }

    pub fn place(&self) -> Place {
        self.place.borrow().clone()
    }

    pub fn used_at(&self) -> u64 {
        self.used_at.get()
    }

    /// Returns the buffer, unless the elements are on the host.
    pub fn on_device(&self) -> Option<Rc<Buffer>> {
        match &*self.place.borrow() {
            Place::Device(buffer) => Some(buffer.clone()),
            Place::Host(_) => None,
        }
    }

    /// Returns the buffer, which is uploaded if need be. It is not evicted while the caller has it.
    pub fn buffer(&self, device: &Device) -> Result<Rc<Buffer>> {
        self.used_at.set(next_serial());
        match self.place() {
            Place::Device(buffer) => Ok(buffer),
            Place::Host(bytes) => {
                let buffer = Rc::new(device.upload_with(bytes.len(), copying(&bytes))?);
                self.place.replace(Place::Device(buffer.clone()));
                Ok(buffer)
            }
        }
    }

    pub fn evict_to(&self, bytes: Rc<Vec<u8>>) {
        self.place.replace(Place::Host(bytes));
    }

    /// Tells whether the elements are in a buffer that nothing else has.
    pub fn is_sole_owner(&self) -> bool {
        matches!(&*self.place.borrow(), Place::Device(buffer) if Rc::strong_count(buffer) == 1)
    }

    pub fn bytes(&self) -> usize {
        match &*self.place.borrow() {
            Place::Device(buffer) => buffer.bytes(),
            Place::Host(bytes) => bytes.len(),
        }
    }

    /// Returns a number that is equal for storages that share their elements.
    pub fn address(&self) -> usize {
        match &*self.place.borrow() {
            Place::Device(buffer) => Rc::as_ptr(buffer).addr(),
            Place::Host(bytes) => Rc::as_ptr(bytes).addr(),
        }
    }
}
