//! Makes room on a full device, by moving to the host the storage that was used longest ago.

use crate::run::array::{Array, Materialised};
use crate::runtime::{Attachment, Device};
use std::rc::Rc;

impl Attachment for Materialised {
    fn evict(&self, device: &Device, wanted_bytes: usize) -> bool {
        let mut nodes: Vec<_> =
            self.nodes().into_iter().filter(|node| node.stored().is_some()).collect();
        let of = |node: &Array| {
            node.storage().map_or((0, 0), |storage| (storage.address(), storage.used_at()))
        };
        nodes.sort_by_key(of);
        nodes.dedup_by(|a, b| a.is(b));
        // Nodes that share a buffer leave together.
        let mut groups: Vec<_> = nodes.chunk_by(|a, b| of(a).0 == of(b).0).collect();
        groups.sort_by_key(|group| group.last().map(|latest| of(latest).1));
        let mut freed = 0;
        for group in groups {
            // Any reference beside the nodes' and this one is a use by the running call, or by a cache.
            let is_idle = |buffer: &Rc<_>| Rc::strong_count(buffer) == group.len() + 1;
            let Some(buffer) = group[0].stored().filter(is_idle) else { continue };
            let Ok(bytes) = device.download::<u8>(&buffer, 0..buffer.bytes()).map(Rc::new) else {
                break;
            };
            group
                .iter()
                .filter_map(Array::storage)
                .for_each(|storage| storage.evict_to(bytes.clone()));
            freed += buffer.capacity();
            if freed >= wanted_bytes {
                break;
            }
        }
        freed > 0
    }
}
