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
use std::rc::Rc;

const SAMPLES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
struct Key {
    stamp: u64,
    /// A solver written in C may refill its callback's argument, whoever else holds it.
    sample: u64,
}

#[derive(Default)]
struct Made {
    /// In double and in single precision. The hold keeps each from being written in place.
    operands: [Kept<Rc<Held>>; 2],
    indices: Kept<Subscript>,
}

type Kept<T> = RefCell<Vec<(Key, T)>>;

impl Attachment for Made {
    fn trim(&self) {
        self.drop_if(|_| true);
    }

    fn cached_bytes(&self) -> usize {
        let (operands, indices) =
            (self.operands.each_ref().map(RefCell::borrow), self.indices.borrow());
        let lists = indices.iter().filter_map(|entry| match &entry.1.positions {
            Positions::Listed { list, .. } => Some(list),
            _ => None,
        });
        let operands = operands.iter().flat_map(|kept| kept.iter()).map(|entry| &**entry.1);
        operands.chain(lists).map(Array::bytes_held_alone).sum()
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
    let made = device.attachment::<Made>();
    let held = made
        .recall(&made.operands[usize::from(single)], host, || make().map(Held::new).map(Rc::new))?;
    Ok(Array::clone(&held))
}

pub fn index(
    host: &Host,
    device: &Device,
    make: impl FnOnce() -> Result<Subscript>,
) -> Result<Subscript> {
    if host.stamp == 0 {
        return make();
    }
    let made = device.attachment::<Made>();
    made.recall(&made.indices, host, make)
}

pub fn forget(device: &Device, stamp: u64) {
    device.attachment::<Made>().drop_if(|key| key.stamp == stamp);
}

impl Made {
    fn recall<T: Clone>(
        &self,
        kept: &Kept<T>,
        host: &Host,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let key = Key::of(host);
        if let Some(known) = kept.borrow().iter().find(|entry| entry.0 == key) {
            return Ok(known.1.clone());
        }
        self.drop_if(|old| old.stamp == host.stamp && old != key);
        make().inspect(|new| kept.borrow_mut().push((key, new.clone())))
    }

    fn drop_if(&self, is_over: impl Fn(Key) -> bool) {
        self.operands.iter().for_each(|kept| kept.borrow_mut().retain(|entry| !is_over(entry.0)));
        self.indices.borrow_mut().retain(|entry| !is_over(entry.0));
    }
}
