//! What was made of the regular matrices that recur as operands or indices, by the stamps that the
//! gateway gives them. A stamp of 0 marks a matrix that may never come again.

use super::host::Host;
use crate::error::Result;
use crate::graph::Held;
use crate::runtime::{Attachment, Device};
use rustc_hash::FxHasher;
use std::any::Any;
use std::cell::RefCell;
use std::hash::Hasher;

const SAMPLES: usize = 64;

/// A regular matrix in some form on the device.
pub trait Kept: Any {
    /// The memory that goes back if it is dropped.
    fn bytes_alone(&self) -> usize;
}

/// The hold keeps it from being written in place.
impl Kept for Held {
    fn bytes_alone(&self) -> usize {
        self.bytes_held_alone()
    }
}

struct Entry {
    stamp: u64,
    /// A solver written in C may refill its callback's argument, whoever else holds it.
    sample: u64,
    single: bool,
    kept: Box<dyn Kept>,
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

fn sample_of(host: &Host) -> u64 {
    let mut sample = FxHasher::default();
    for run in host.real.chunks(host.real.len().div_ceil(SAMPLES)) {
        sample.write(&run[..run.len().min(16)]);
    }
    sample.finish()
}

/// What `make` gives for this matrix and precision, or gave before.
pub fn recall<T: Kept + Clone>(
    host: &Host,
    device: &Device,
    single: bool,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if host.stamp == 0 {
        return make();
    }
    let (made, stamp, sample) = (device.attachment::<Made>(), host.stamp, sample_of(host));
    made.0.borrow_mut().retain(|entry| entry.stamp != stamp || entry.sample == sample);
    let of_entry = |entry: &Entry| {
        (&*entry.kept as &dyn Any)
            .downcast_ref::<T>()
            .filter(|_| (entry.stamp, entry.single) == (stamp, single))
            .cloned()
    };
    let known = made.0.borrow().iter().find_map(of_entry);
    let keep = |new: &T| {
        made.0.borrow_mut().push(Entry { stamp, sample, single, kept: Box::new(new.clone()) })
    };
    known.map_or_else(|| make().inspect(keep), Ok)
}

pub fn forget(device: &Device, stamp: u64) {
    device.attachment::<Made>().0.borrow_mut().retain(|entry| entry.stamp != stamp);
}
