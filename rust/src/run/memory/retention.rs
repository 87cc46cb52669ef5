//! Watches small pending values whose large sources Scilab has let go.
//!
//! Such a value is often dropped, or needed, before that memory would be of use. So it is computed
//! only once the device has handed out as much again, and always in a later call: a destructor can
//! report no error, and may run as Scilab exits.

use super::limits::RETAINED_SLACK_BYTES;
use crate::ir::{Edges, Walk};
use crate::run::array::{Array, WeakArray};
use crate::runtime::Device;
use std::rc::Rc;

/// Each call looks at all the readers, so they are kept few.
const MAX_READERS: usize = 16;
const MAX_RELEASED: usize = 1024;

struct Reader {
    array: WeakArray,
    /// The device had allocated so much when Scilab let go of a source, which has so many bytes.
    since: usize,
    bytes: usize,
}

#[derive(Default)]
pub struct Retention {
    /// These arrays were let go since the device had allocated so much. Most are gone with the next kernel.
    released: Option<(Rc<Device>, usize, Vec<WeakArray>)>,
    readers: Vec<Reader>,
}

impl Retention {
    pub fn note_release(&mut self, array: &Array) {
        if array.is_held()
            || array.is_unique()
            || array.footprint.largest_source_bytes.get() <= RETAINED_SLACK_BYTES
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

    /// Materialises the readers whose memory is wanted by now, or all `at_once`.
    pub fn review(&mut self, at_once: bool) {
        if let Some((device, since, released)) = &self.released
            && (at_once
                || released.len() > MAX_RELEASED
                || device.allocated_bytes() - since > RETAINED_SLACK_BYTES / 2)
        {
            self.find_readers();
        }
        let at_once = at_once || self.readers.len() > MAX_READERS;
        self.readers.retain(|reader| reader.review(at_once));
    }

    fn find_readers(&mut self) {
        let Some((_, since, released)) = self.released.take() else { return };
        let sources: Vec<_> = released.iter().filter_map(WeakArray::upgrade).collect();
        let nodes = Walk::new(&sources, Edges::Users);
        // Each node gets the size of the largest source below it. The walk has every user before what it reads.
        let mut bytes = vec![0; nodes.len()];
        let place = |node: &Array| nodes.place_of(node).expect("the walk has every user");
        sources
            .iter()
            .for_each(|source| bytes[place(source)] = source.footprint.largest_source_bytes.get());
        for node in nodes.iter().rev() {
            let own = bytes[place(node)];
            node.for_each_user(|user| bytes[place(user)] = bytes[place(user)].max(own));
            if node.is_held() && node.is_pending() && node.retained_allowance() < own {
                self.readers.push(Reader { array: node.downgrade(), since, bytes: own });
            }
        }
    }
}

impl Reader {
    /// Returns whether the reader is still waiting. If computing fails, it stays pending, and the error comes
    /// when it is needed.
    fn review(&self, at_once: bool) -> bool {
        // Once Scilab has let go of the reader too, its own readers are under review.
        let array = self.array.upgrade().filter(|array| array.is_pending() && array.is_held());
        let Some(array) = array else { return false };
        // A dead variable goes in the loop's next round.
        let wait_bytes = if array.is_live() { self.bytes / 2 } else { 6 * self.bytes };
        let waits = !at_once && array.device.allocated_bytes() - self.since < wait_bytes;
        if !waits {
            array.release_sources().ok();
        }
        waits
    }
}
