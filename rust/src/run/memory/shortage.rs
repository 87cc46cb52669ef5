//! Keeps pending work from running the device out of memory.
//!
//! A pending value may keep alive sources that Scilab has let go, and computing it takes room before
//! it frees them. So each value that Scilab holds is promised that room. An allocation that would
//! break a promise fails with `Error::Crowded`, and the call is tried again after `relieve`.
//! A value that still finds no room is written over a source that only it reads.

use crate::error::{Error, Result};
use crate::ir::{Layout, Walk};
use crate::ops::reductions::SUM;
use crate::profile;
use crate::run::array::{Array, WeakArray};
use crate::run::evaluate::{advance, prepare_below};
use crate::runtime::Buffer;
use crate::schedule::Goal;
use rustc_hash::FxHashSet;
use std::rc::Rc;
use std::slice::from_ref;

/// A value that takes this many times what it keeps alive, such as a grid, is better left pending.
const LEAN_RATIO: usize = 16;

/// Computes those of the matrices that keep alive memory that none of them stands for. Returns
/// whether it computed anything. What fails stays pending, and the error comes when it is needed.
pub fn relieve(matrices: &[Array]) -> bool {
    let mut open: Vec<_> = matrices.iter().filter(|array| array.is_pending()).collect();
    // In the program's own order they need no more room than if each had been computed at once.
    open.sort_by_key(|array| array.footprint.promised_at.get());
    let mut live: FxHashSet<_> = matrices.iter().filter_map(address_of_buffer).collect();
    let mut progress = false;
    for array in open {
        let outcome = profile::because("memory was short", || array.relieve(&live));
        progress |= match outcome {
            Ok(computed) => computed,
            Err(Error::OutOfMemory { .. }) => array.free_sources(),
            Err(_) => false,
        };
        live.extend(address_of_buffer(array));
    }
    matrices.iter().for_each(|array| array.device.forget_intermediates());
    progress
}

fn address_of_buffer(array: &Array) -> Option<*const Buffer> {
    array.stored().as_ref().map(Rc::as_ptr)
}

impl Array {
    /// Promises room to an array that Scilab gets. The promise ends when the array is computed or let go.
    pub fn promise_room(&self) {
        let bytes = self.bytes();
        if self.footprint.source_bytes.get() > bytes / LEAN_RATIO
            && self.is_pending()
            && self.footprint.promised_bytes.get() == 0
        {
            self.footprint.promised_bytes.set(bytes);
            self.footprint
                .promised_at
                .set(self.device.promise(bytes, self.footprint.largest_source_bytes.get()));
        }
    }

    fn relieve(&self, live: &FxHashSet<*const Buffer>) -> Result<bool> {
        let mut computed = false;
        while self.is_pending() && prepare_below(self)? {
            computed = true;
        }
        let retained = Walk::below(self)
            .iter()
            .filter_map(|node| node.stored())
            .filter(|buffer| !live.contains(&Rc::as_ptr(buffer)))
            .map(|buffer| buffer.bytes())
            .sum::<usize>();
        if self.is_pending() && retained > self.bytes() / LEAN_RATIO {
            return self.buffer().map(|_| true);
        }
        Ok(computed)
    }

    /// Computes, step by step, whatever below the array frees more than it takes. Returns whether there was any.
    fn free_sources(&self) -> bool {
        let steps: Vec<_> = Walk::below(self).iter().map(Self::downgrade).collect();
        let frees = |step: &Self| step.is_pending() && step.bytes_below_alone() > 0;
        let pays = |step: &Self| step.bytes_below_alone() >= step.bytes();
        let chosen = steps.iter().filter_map(WeakArray::upgrade).filter(frees).filter(pays);
        chosen.filter(|step| step.buffer().is_ok()).count() > 0
    }

    /// Returns the materialised nodes whose buffers nothing reaches but through this pending one.
    fn own_sources(&self) -> Vec<Self> {
        Walk::below(self)
            .owned_by_root()
            .into_iter()
            .filter(|node| node.owns_buffer())
            .cloned()
            .collect()
    }

    /// Returns the capacity of the buffers that nothing reaches but through this array.
    pub fn bytes_below_alone(&self) -> usize {
        self.own_sources().iter().filter_map(|node| node.stored()).map(|own| own.capacity()).sum()
    }

    /// Returns the memory that goes back if this, its only reference, is dropped.
    pub fn bytes_held_alone(&self) -> usize {
        if self.is_unique() { self.bytes_below_alone() } else { 0 }
    }

    /// Takes a step towards storing the array in the buffer of one of its own sources, as `X = X + 1` allows.
    /// Gives `shortage` back if no source will do.
    pub fn store_over_source(&self, shortage: Error) -> Result<()> {
        let is_alike = |source: &Self| source.len() == self.len() && source.elem() == self.elem();
        let targets: Vec<_> = self
            .own_sources()
            .into_iter()
            .filter(is_alike)
            .filter_map(|own| own.stored())
            .collect();
        // A write that would read what it overwrites asks for this node, which is then in demand.
        if targets.is_empty() || self.is_in_demand.get() {
            return Err(shortage);
        } else if self.ty().is_speculative {
            return if self.elem().is_float() { self.check_speculations() } else { Err(shortage) };
        }
        let goal = Goal::Write(self.elem(), Layout::dense(self.len()));
        for target in &targets {
            match advance(from_ref(self), &goal, Some(target)) {
                Err(Error::OutOfMemory { .. }) => continue,
                Ok(Some(_)) => self.store(target.clone()),
                other => drop(other?),
            }
            return Ok(());
        }
        Err(shortage)
    }

    /// A wrong speculation would cost the source. A sum sees every element, and takes no room.
    fn check_speculations(&self) -> Result<()> {
        self.is_in_demand.set(true);
        let outcome = self.fold_all(&SUM).buffer();
        self.is_in_demand.set(false);
        outcome.map(drop)
    }
}
