//! What was made of the regular matrices that recur as operands or indices, by the stamps that the
//! gateway gives them. A stamp stands for one content, and 0 for a matrix that may never come again.

use super::host::Host;
use crate::error::Result;
use crate::run::{Held, Spare};
use crate::runtime::{Attachment, Device};
use std::any::Any;
use std::cell::RefCell;

/// The hold keeps it from being written in place.
impl Spare for Held {
    fn bytes_alone(&self) -> usize {
        self.bytes_held_alone()
    }
}

struct Entry {
    stamp: u64,
    single: bool,
    kept: Box<dyn Spare>,
}

#[derive(Default)]
struct Made(RefCell<Vec<Entry>>);

impl Attachment for Made {
    fn trim(&self) {
        self.0.take();
    }

    fn cached_bytes(&self) -> usize {
        self.0.borrow().iter().map(|entry| entry.kept.bytes_alone()).sum()
    }
}

/// What `make` gives for this matrix and precision, or gave before.
pub fn recall<T: Spare + Clone>(
    host: &Host,
    device: &Device,
    single: bool,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if host.stamp == 0 {
        return make();
    }
    let (made, stamp) = (device.attachment::<Made>(), host.stamp);
    let of_entry = |entry: &Entry| {
        (&*entry.kept as &dyn Any)
            .downcast_ref::<T>()
            .filter(|_| (entry.stamp, entry.single) == (stamp, single))
            .cloned()
    };
    let known = made.0.borrow().iter().find_map(of_entry);
    let keep =
        |new: &T| made.0.borrow_mut().push(Entry { stamp, single, kept: Box::new(new.clone()) });
    known.map_or_else(|| device.without_sharing(make).inspect(keep), Ok)
}

pub fn forget(device: &Device, stamp: u64) {
    device.attachment::<Made>().0.borrow_mut().retain(|entry| entry.stamp != stamp);
}
