//! The record from which a variable's liveness is predicted.
//!
//! A loop's body leaves its intermediate values in variables, and storing those would waste most of a
//! kernel's writes. The values of one expression are mostly read equally often in each round, so one that
//! has been read that often is taken to be dead. If it is read after all, it is computed then.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

const REMEMBERED_VALUES: usize = 8;

/// A site is an expression in the program, known by its operations and the rough sizes of its operands.
#[derive(Default)]
pub struct Site {
    pub key: u64,
    /// Each of the site's latest values was read so often. The latest comes first.
    counts: Cell<[Option<u32>; REMEMBERED_VALUES]>,
    expected: Cell<Option<u32>>,
    /// One of the site's values had to be materialised before a kernel that read it.
    pub ends_kernels: Cell<bool>,
}

impl Site {
    pub fn new(key: u64) -> Self {
        Self { key, ..Self::default() }
    }

    /// Learns that one of the site's values was read so often in all.
    pub fn learn(&self, count: u32) {
        let mut counts = self.counts.get();
        if counts == [Some(count); REMEMBERED_VALUES] {
            return;
        }
        counts.rotate_right(1);
        counts[0] = Some(count);
        self.counts.set(counts);
        // The greatest count may be that of a loop's last round, which the code after it reads too.
        counts.sort_unstable_by(|a, b| b.cmp(a));
        self.expected.set(counts[usize::from(counts[2].is_some())]);
    }
}

/// This says where Scilab got a value, and how often it has read the value since.
#[derive(Default)]
pub struct Reads {
    pub site: RefCell<Option<Rc<Site>>>,
    pub count: Cell<u32>,
    /// Scilab has read the value from a variable.
    pub is_named: Cell<bool>,
}

impl Reads {
    /// Returns how often the value is likely to be read in all.
    pub fn expected(&self) -> Option<u32> {
        self.site.borrow().as_ref()?.expected.get()
    }
}
