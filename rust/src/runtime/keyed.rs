//! Kernels found by a small key, so that a hot path neither writes nor hashes their source.

use super::{Attachment, Device, Kernel};
use crate::error::Result;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

struct Keyed<K>(RefCell<FxHashMap<K, Rc<Kernel>>>);

impl<K> Default for Keyed<K> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: 'static> Attachment for Keyed<K> {}

impl Device {
    /// As `kernel`. The key must be of a type of the caller's own, and determine name and source.
    pub fn keyed_kernel<K: Hash + Eq + 'static>(
        &self,
        key: K,
        name: &str,
        source: impl FnOnce(&K) -> String,
    ) -> Result<Rc<Kernel>> {
        let known = self.attachment::<Keyed<K>>();
        if let Some(kernel) = known.0.borrow().get(&key) {
            return Ok(kernel.clone());
        }
        let kernel = self.kernel(name, &source(&key))?;
        known.0.borrow_mut().insert(key, kernel.clone());
        Ok(kernel)
    }
}
