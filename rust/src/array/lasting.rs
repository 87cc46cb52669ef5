//! What was made of the regular matrices that recur as operands or indices, by the stamps that the
//! gateway gives them. A stamp of 0 marks a matrix that may never come again.

use super::host::Host;
use super::subscript::{Positions, Subscript};
use crate::error::Result;
use crate::graph::{Array, Held};
use crate::runtime::{Attachment, Device};
use rustc_hash::FxHasher;
use std::cell::RefCell;
use std::hash::Hasher;

const SAMPLES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
struct Key {
    stamp: u64,
    /// A solver written in C may refill its callback's argument, whoever else holds it.
    sample: u64,
}

#[derive(Default)]
struct Made {
    /// With whether it is in single precision. The hold keeps it from being written in place.
    operands: RefCell<Vec<((Key, bool), Held)>>,
    indices: RefCell<Vec<(Key, Subscript)>>,
}

impl Attachment for Made {
    fn trim(&self) {
        self.operands.take();
        self.indices.take();
    }

    fn cached_bytes(&self) -> usize {
        let (operands, indices) = (self.operands.borrow(), self.indices.borrow());
        let lists = indices.iter().filter_map(|entry| match &entry.1.positions {
            Positions::Listed { list, .. } => Some(list),
            _ => None,
        });
        operands.iter().map(|entry| &*entry.1).chain(lists).map(Array::bytes_held_alone).sum()
    }
}

impl Key {
    fn of(host: &Host) -> Self {
        let mut sample = FxHasher::default();
        for run in host.real.chunks(host.real.len().div_ceil(SAMPLES)) {
            sample.write(&run[..run.len().min(16)]);
        }
        Self { stamp: host.stamp, sample: sample.finish() }
    }
}

pub fn operand(
    host: &Host,
    device: &Device,
    single: bool,
    make: impl FnOnce() -> Result<Array>,
) -> Result<Array> {
    if host.stamp == 0 {
        return make();
    }
    let (made, key) = (device.attachment::<Made>(), (Key::of(host), single));
    if let Some(known) = made.operands.borrow().iter().find(|entry| entry.0 == key) {
        return Ok(Array::clone(&known.1));
    }
    made.drop_if(|old| old.stamp == host.stamp && old != key.0);
    make().inspect(|array| made.operands.borrow_mut().push((key, Held::new(array.clone()))))
}

pub fn index(
    host: &Host,
    device: &Device,
    make: impl FnOnce() -> Result<Subscript>,
) -> Result<Subscript> {
    if host.stamp == 0 {
        return make();
    }
    let (made, key) = (device.attachment::<Made>(), Key::of(host));
    if let Some(known) = made.indices.borrow().iter().find(|entry| entry.0 == key) {
        return Ok(known.1.clone());
    }
    made.drop_if(|old| old.stamp == host.stamp && old != key);
    make().inspect(|subscript| made.indices.borrow_mut().push((key, subscript.clone())))
}

pub fn forget(device: &Device, stamp: u64) {
    device.attachment::<Made>().drop_if(|key| key.stamp == stamp);
}

impl Made {
    fn drop_if(&self, is_over: impl Fn(Key) -> bool) {
        self.operands.borrow_mut().retain(|entry| !is_over(entry.0.0));
        self.indices.borrow_mut().retain(|entry| !is_over(entry.0));
    }
}
