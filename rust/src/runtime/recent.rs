//! Small uploads that recur, such as the index vectors and coefficients in a loop's body. Each
//! copy costs the driver as much as a launch, and holds up the kernels around it.

use super::{Attachment, Buffer, Device};
use crate::cache::Cache;
use crate::error::Result;
use std::cell::Cell;
use std::rc::Rc;

const MAX_BYTES: usize = 64 << 10;
const MAX_ENTRIES: usize = 32;

#[derive(Default)]
struct Recent {
    /// Each buffer is known by its content.
    entries: Cache<Vec<u8>, Rc<Buffer>, MAX_ENTRIES>,
    is_bypassed: Cell<bool>,
}

impl Attachment for Recent {
    fn trim(&self) {
        self.entries.clear();
    }

    fn cached_bytes(&self) -> usize {
        self.entries.sum(|buffer| if Rc::strong_count(buffer) == 1 { buffer.capacity() } else { 0 })
    }
}

impl Device {
    /// Runs work whose uploads another cache keeps. A buffer in both would seem in use to each.
    pub fn without_sharing<T>(&self, work: impl FnOnce() -> T) -> T {
        let recent = self.attachment::<Recent>();
        let before = recent.is_bypassed.replace(true);
        let result = work();
        recent.is_bypassed.set(before);
        result
    }

    /// As `upload_with`, but the buffer may be one that already has this content.
    pub fn upload_shared(
        &self,
        bytes: usize,
        mut fill: impl FnMut(usize, &mut [u8]),
    ) -> Result<Rc<Buffer>> {
        let recent = self.attachment::<Recent>();
        if bytes > MAX_BYTES || recent.is_bypassed.get() {
            return self.upload_with(bytes, fill).map(Rc::new);
        }
        let mut content = vec![0; bytes];
        fill(0, &mut content);
        if let Some(known) = recent.entries.get(&content) {
            return Ok(known);
        }
        let buffer = Rc::new(self.upload(&content)?);
        recent.entries.insert(content, buffer.clone());
        Ok(buffer)
    }
}
