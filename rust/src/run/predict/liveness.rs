//! Follows Scilab's reads of each value, from which `reads` predicts whether a variable is live.

use crate::cache::Cache;
use crate::run::array::Array;
use crate::run::reads::Site;
use std::rc::Rc;

const CACHED_SITES: usize = 4096;

#[derive(Default)]
pub struct Sites(Cache<u64, Rc<Site>, CACHED_SITES>);

impl Sites {
    pub fn forget(&self) {
        self.0.clear();
    }

    /// Notes the expression that gave Scilab this array, unless an earlier one did.
    pub fn note_result(&self, array: &Array, key: u64) {
        let mut own = array.reads.site.borrow_mut();
        if own.is_some() {
            return;
        }
        let site = own.insert(self.0.get_or_insert_with(key, || Rc::new(Site::new(key))));
        // A common subexpression comes back as a new temporary, and has had its stage counted.
        let is_new = array.is_held() || array.reads.count.replace(0) == 0;
        if is_new && site.ends_kernels.get() {
            array.chain.stages.update(|stages| stages.saturating_add(1));
        }
    }
}

impl Array {
    /// Counts a read by Scilab. For an intermediate result in a statement, returns its site's key.
    pub fn note_read(&self, temporary: bool) -> Option<u64> {
        let count = &self.reads.count;
        self.reads.is_named.update(|is_named| is_named || !temporary);
        let is_first = count.replace(count.get().saturating_add(1)) == 0;
        self.reads.site.borrow_mut().take_if(|_| temporary && is_first).map(|site| site.key)
    }

    /// Runs `work` as if the running call had yet to read the array, because the call's result will.
    pub fn before_reading<T>(&self, work: impl FnOnce() -> T) -> T {
        let count = self.reads.count.replace(self.reads.count.get().saturating_sub(1));
        let result = work();
        self.reads.count.set(count);
        result
    }

    /// Notes that Scilab has let go of the array.
    pub fn note_release(&self) {
        if let Some(site) = self.reads.site.borrow().as_ref().filter(|_| !self.is_held()) {
            site.learn(self.reads.count.get());
        }
    }

    /// Notes that a kernel has ended at the array.
    pub fn note_boundary(&self) {
        self.reads.site.borrow().iter().for_each(|site| site.ends_kernels.set(true));
    }
}
