//! Small uploads that recur, such as the index vectors and coefficients in a loop's body. Each
//! copy costs the driver as much as a launch, and holds up the kernels around it.

use super::{Attachment, Buffer, Device};
use crate::error::Result;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

const MAX_BYTES: usize = 64 << 10;
const MAX_ENTRIES: usize = 32;

#[derive(Default)]
struct Recent {
    /// Contents and their buffers, the latest used first.
    entries: RefCell<VecDeque<(Vec<u8>, Rc<Buffer>)>>,
    is_bypassed: Cell<bool>,
}

impl Attachment for Recent {
    fn trim(&self) {
        self.entries.take();
    }

    fn cached_bytes(&self) -> usize {
        let entries = self.entries.borrow();
        let idle = entries.iter().filter(|entry| Rc::strong_count(&entry.1) == 1);
        idle.map(|entry| entry.1.capacity()).sum()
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
        let position = recent.entries.borrow().iter().position(|entry| entry.0 == content);
        let buffer =
            match position.and_then(|position| recent.entries.borrow_mut().remove(position)) {
                Some(entry) => entry.1,
                None => Rc::new(self.upload(&content)?),
            };
        let mut entries = recent.entries.borrow_mut();
        entries.truncate(MAX_ENTRIES - 1);
        entries.push_front((content, buffer.clone()));
        Ok(buffer)
    }
}
