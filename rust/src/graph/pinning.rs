//! Small pending values whose large sources Scilab has let go.
//!
//! Such a value is often dropped, or needed, before that memory would be of use. So it is computed
//! only once the device has handed out as much again, and always in a later call: a destructor can
//! report no error, and may run as Scilab exits.

use super::limits::PINNED_SLACK_BYTES;
use super::node::{Array, Edges, WeakArray, walk};
use crate::runtime::Device;
use std::rc::Rc;

/// Each call looks at all the readers, so they are kept few.
const MAX_READERS: usize = 16;
const MAX_RELEASED: usize = 1024;

struct Reader {
    array: WeakArray,
    /// The device's `allocated_bytes` when Scilab let go of a source, and that source's bytes.
    since: usize,
    bytes: usize,
}

#[derive(Default)]
pub struct Pinning {
    /// The arrays let go since this device had allocated so much. Most are gone with the next kernel.
    released: Option<(Rc<Device>, usize, Vec<WeakArray>)>,
    readers: Vec<Reader>,
}

impl Pinning {
    pub fn note_release(&mut self, array: &Array) {
        if array.is_held()
            || array.is_unshared()
            || array.largest_source_bytes.get() <= PINNED_SLACK_BYTES
        {
            return;
        }
        let device = array.device();
        if self.released.as_ref().is_some_and(|known| !Rc::ptr_eq(&known.0, device)) {
            self.find_readers();
        }
        let first = || (device.clone(), device.allocated_bytes(), Vec::new());
        self.released.get_or_insert_with(first).2.push(array.downgrade());
    }

    /// Computes those whose memory is wanted by now, or all `at_once`.
    pub fn review(&mut self, at_once: bool) {
        if let Some((device, since, released)) = &self.released
            && (at_once
                || released.len() > MAX_RELEASED
                || device.allocated_bytes() - since > PINNED_SLACK_BYTES / 2)
        {
            self.find_readers();
        }
        let at_once = at_once || self.readers.len() > MAX_READERS;
        self.readers.retain(|reader| reader.review(at_once));
    }

    fn find_readers(&mut self) {
        let Some((_, since, released)) = self.released.take() else { return };
        let sources: Vec<_> = released.iter().filter_map(WeakArray::upgrade).collect();
        let nodes = walk(&sources, Edges::Users);
        // The largest source below each node. A walk has every user before what it reads.
        let mut bytes = vec![0; nodes.len()];
        sources.iter().for_each(|source| bytes[source.place()] = source.largest_source_bytes.get());
        for node in nodes.iter().rev() {
            let own = bytes[node.place()];
            node.for_each_user(|user| bytes[user.place()] = bytes[user.place()].max(own));
            if node.is_held() && node.is_pending() && node.pinned_allowance() < own {
                self.readers.push(Reader { array: node.downgrade(), since, bytes: own });
            }
        }
    }
}

impl Reader {
    /// Returns whether it is still waiting. If computing fails it stays pending, and the error comes
    /// when it is needed.
    fn review(&self, at_once: bool) -> bool {
        // Once Scilab has let go of it too, its own readers are under review.
        let array = self.array.upgrade().filter(|array| array.is_pending() && array.is_held());
        let Some(array) = array else { return false };
        // A variable that is done with goes in the loop's next round.
        let patience = if array.is_awaited() { self.bytes / 2 } else { 6 * self.bytes };
        let waits = !at_once && array.device.allocated_bytes() - self.since < patience;
        if !waits {
            array.unpin().ok();
        }
        waits
    }
}
