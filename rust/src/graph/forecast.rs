//! Which variables Scilab will read again.
//!
//! A loop's body leaves its intermediate values in variables, and storing those would waste most
//! of a kernel's writes. The values of one expression are mostly read equally often in each round,
//! so one that has been read that often is taken to be done with. If it is not, it is computed then.

use super::Array;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::rc::Rc;

const MAX_SITES: usize = 4096;
const REMEMBERED_VALUES: usize = 8;

/// An expression in the program, known by its operations and the rough sizes of its operands.
#[derive(Default)]
pub(super) struct Site {
    key: u64,
    /// How often each of its latest values was read, the latest first.
    reads: Cell<[Option<u32>; REMEMBERED_VALUES]>,
    forecast: Cell<Option<u32>>,
    /// One of its values had to be computed before a kernel that read it.
    ends_kernels: Cell<bool>,
}

#[derive(Default)]
pub struct Sites(FxHashMap<u64, Rc<Site>>);

impl Sites {
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Notes the expression that gave Scilab this array, unless an earlier one did.
    pub fn note_result(&mut self, array: &Array, key: u64) {
        if self.0.len() == MAX_SITES {
            self.forget();
        }
        let new = || Rc::new(Site { key, ..Site::default() });
        let mut own = array.site.borrow_mut();
        if own.is_none()
            && own.insert(self.0.entry(key).or_insert_with(new).clone()).ends_kernels.get()
        {
            array.stages.update(|stages| stages.saturating_add(1));
        }
    }
}

impl Array {
    /// Counts a read by Scilab. Of an intermediate result in a statement, gives its site's key.
    pub fn note_read(&self, temporary: bool) -> Option<u64> {
        let is_first = self.reads.replace(self.reads.get().saturating_add(1)) == 0;
        self.site.borrow_mut().take_if(|_| temporary && is_first).map(|site| site.key)
    }

    /// Runs `work` as if the running call had yet to read it, because its result will.
    pub fn before_reading<T>(&self, work: impl FnOnce() -> T) -> T {
        let reads = self.reads.replace(self.reads.get().saturating_sub(1));
        let result = work();
        self.reads.set(reads);
        result
    }

    /// To be called when Scilab has let go of it.
    pub fn note_release(&self) {
        let own = self.site.borrow();
        let Some(site) = own.as_ref().filter(|_| !self.is_held()) else { return };
        if site.reads.get() == [Some(self.reads.get()); REMEMBERED_VALUES] {
            return;
        }
        let mut reads = site.reads.get();
        reads.rotate_right(1);
        reads[0] = Some(self.reads.get());
        site.reads.set(reads);
        // The greatest count may be that of a loop's last round, which the code after it reads too.
        reads.sort_unstable_by(|a, b| b.cmp(a));
        site.forecast.set(reads[usize::from(reads[2].is_some())]);
    }

    pub(super) fn note_need(&self) {
        self.site.borrow().iter().for_each(|site| site.ends_kernels.set(true));
    }

    /// Whether Scilab holds it and is likely to read it again.
    pub(super) fn is_awaited(&self) -> bool {
        self.is_held() && self.forecast() != Some(self.reads.get())
    }

    /// Whether it is awaited, and likely to be read more than once in all.
    pub(super) fn is_read_often(&self) -> bool {
        self.is_awaited() && self.forecast().unwrap_or(self.reads.get() + 1) > 1
    }

    fn forecast(&self) -> Option<u32> {
        self.site.borrow().as_ref()?.forecast.get()
    }
}
