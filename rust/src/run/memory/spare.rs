//! A spare is device memory that can be made again, such as a mask's positions. What hangs on a node goes with
//! that node, or when the device's caches are emptied.

use crate::run::array::{Array, WeakArray};
use crate::runtime::Attachment;
use std::any::Any;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

pub trait Spare: Any {
    /// Returns the memory that goes back if the spare is dropped.
    fn bytes_alone(&self) -> usize;
}

#[derive(Default)]
struct Spares(RefCell<Vec<(WeakArray, Weak<dyn Spare>)>>);

impl Attachment for Spares {
    fn trim(&self) {
        for (array, spare) in self.0.take() {
            array.upgrade().inspect(|array| array.forget_memo(spare.as_ptr().cast()));
        }
    }

    fn cached_bytes(&self) -> usize {
        let spares = self.0.borrow();
        spares.iter().filter_map(|each| each.1.upgrade()).map(|spare| spare.bytes_alone()).sum()
    }
}

impl Array {
    /// Does as `memo`, for what holds device memory. Any allocation may make the spare start afresh.
    pub fn spare<T: Spare + Default>(&self) -> Rc<T> {
        let spare = self.memo::<T>();
        if Rc::weak_count(&spare) == 0 {
            let all = self.device.attachment::<Spares>();
            let mut all = all.0.borrow_mut();
            if all.len() == all.capacity() {
                all.retain(|each| each.1.strong_count() > 0);
                // Room for as many again, or one leaving and one joining would scan each time.
                let survivors = all.len();
                all.reserve(survivors);
            }
            all.push((self.downgrade(), Rc::downgrade(&spare) as Weak<dyn Spare>));
        }
        spare
    }
}
