//! The room that a device keeps for values that are yet to be computed.

use super::Device;
use crate::error::{Error, Result};
use std::cell::Cell;

#[derive(Default)]
pub(super) struct Promises {
    bytes: Cell<usize>,
    /// For what has to be stored on the way. The values are computed in turn, so they share it.
    intermediate_bytes: Cell<usize>,
    are_kept: Cell<bool>,
    count: Cell<u64>,
}

impl Device {
    /// Gives the promise's number.
    pub fn promise(&self, bytes: usize, intermediate_bytes: usize) -> u64 {
        self.promises.bytes.update(|all| all + bytes);
        self.promises.intermediate_bytes.update(|most| most.max(intermediate_bytes));
        self.promises.count.replace(self.promises.count.get() + 1)
    }

    pub fn end_promise(&self, bytes: usize) {
        self.promises.bytes.update(|all| all - bytes);
        if self.promises.bytes.get() == 0 {
            self.forget_intermediates();
        }
    }

    /// To be called once no value needs another stored first.
    pub fn forget_intermediates(&self) {
        self.promises.intermediate_bytes.set(0);
    }

    /// Whether an allocation that would take the promised room fails, with `Error::Crowded`.
    pub fn keep_promises(&self, are_kept: bool) {
        self.promises.are_kept.set(are_kept);
    }

    pub(super) fn keeps_promises(&self) -> bool {
        self.promises.are_kept.get()
    }

    pub(super) fn check_promises(&self, asked: usize) -> Result<()> {
        let Promises { bytes, intermediate_bytes, are_kept, .. } = &self.promises;
        let promised = bytes.get() + intermediate_bytes.get();
        let is_crowded =
            are_kept.get() && promised > 0 && !self.has_room(asked.saturating_add(promised));
        if is_crowded { Err(Error::Crowded) } else { Ok(()) }
    }
}
