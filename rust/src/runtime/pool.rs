//! Device buffers, recycled under a budget.
//!
//! A buffer returns to the pool while commands that use it may still be queued. Handing it out
//! again at once is safe because the device has one in-order queue.

use super::cl::{Context, Mem, Raw, call, create};
use super::queue::Queue;
use super::{DeviceInfo, ulimit};
use crate::error::{Error, Result};
use opencl3::error_codes::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
};
use opencl3::memory::{CL_MEM_READ_WRITE, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::{null, null_mut};
use std::rc::Rc;

/// The pool may always keep this much; beyond it, no more than was ever in use at once.
const CACHE_FLOOR_BYTES: usize = 256 << 20;
/// Buffers in use may together be larger than was asked by this fraction of the budget.
const SLACK_SHARE: usize = 64;
/// Scilab cannot have the pool emptied, so under a limit on the process the pool keeps this fraction of it.
const IDLE_SHARE: usize = 16;
const GRAIN_BYTES: usize = 256;

/// Device memory. An empty buffer has no OpenCL object, since OpenCL allows none of size 0.
pub struct Buffer {
    mem: Option<Mem>,
    bytes: usize,
    capacity: usize,
    /// By a kernel, here or before it last went back to the pool.
    pub(super) was_used: Cell<bool>,
    pool: Rc<Pool>,
}

impl Buffer {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// What it takes from the budget.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn raw(&self) -> Raw {
        self.mem.as_ref().map_or(null_mut(), |mem| mem.0)
    }
}

/// Bytes of the budget that device memory other than a buffer takes.
pub(super) struct Reservation {
    bytes: usize,
    pool: Rc<Pool>,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.pool.used.set(self.pool.used.get() - self.bytes);
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(mem) = self.mem.take() {
            self.pool.slack.update(|slack| slack - (self.capacity - self.bytes));
            self.pool.put_back((mem, self.was_used.get()), self.capacity);
        }
    }
}

/// With whether a kernel has used it.
type Idle = (Mem, bool);

pub(super) struct Pool {
    pub budget_bytes: usize,
    max_buffer_bytes: usize,
    is_on_host: bool,
    /// As it stood when the device started.
    process_limit_bytes: Option<usize>,
    /// Keyed by capacity, then by age: the newest comes first, as it may still be in the cache.
    idle: RefCell<BTreeMap<(usize, u64), Idle>>,
    countdown: Cell<u64>,
    used: Cell<usize>,
    /// The part of `used` that nobody asked for.
    slack: Cell<usize>,
    cached: Cell<usize>,
    peak: Cell<usize>,
    pub allocated: Cell<usize>,
    last_asked: Cell<usize>,
}

impl Pool {
    pub fn new(budget_bytes: usize, info: &DeviceInfo) -> Self {
        Self {
            budget_bytes,
            max_buffer_bytes: info.max_buffer_bytes,
            is_on_host: info.unified_memory,
            process_limit_bytes: ulimit::limit_bytes(),
            idle: RefCell::default(),
            countdown: Cell::new(u64::MAX),
            used: Cell::new(0),
            slack: Cell::new(0),
            cached: Cell::new(0),
            peak: Cell::new(0),
            allocated: Cell::new(0),
            last_asked: Cell::new(0),
        }
    }

    pub fn used_bytes(&self) -> usize {
        self.used.get()
    }

    pub fn cached_bytes(&self) -> usize {
        self.cached.get()
    }

    pub fn has_room(&self, bytes: usize) -> bool {
        let beyond_idle = || bytes.saturating_sub(self.cached.get());
        bytes <= self.budget_bytes - self.used.get()
            && (self.process_limit_bytes.is_none()
                || ulimit::allows_buffer(beyond_idle(), self.is_on_host))
    }

    /// Some drivers create a buffer above their own limit and then hang on it.
    pub fn check_fits(&self, bytes: usize) -> Result<()> {
        let limit = self.max_buffer_bytes;
        if bytes > limit {
            Err(Error::TooLarge { bytes, limit })
        } else if bytes > self.budget_bytes {
            Err(self.exhausted(bytes))
        } else {
            Ok(())
        }
    }

    pub fn take(self: &Rc<Self>, bytes: usize, context: &Context, queue: &Queue) -> Result<Buffer> {
        self.check_fits(bytes)?;
        let (mem, was_used, capacity) = if bytes == 0 {
            (None, true, 0)
        } else if let Some(((mem, was_used), capacity)) = self.take_idle(bytes) {
            (Some(mem), was_used, capacity)
        } else {
            let capacity = self.make_room(bytes)?;
            (Some(self.create(capacity, context, queue)?), false, capacity)
        };
        self.used.set(self.used.get() + capacity);
        self.slack.update(|slack| slack + (capacity - bytes));
        self.allocated.update(|total| total + capacity);
        self.peak.set(self.peak.get().max(self.used.get()));
        let pool = self.clone();
        Ok(Buffer { mem, bytes, capacity, was_used: Cell::new(was_used), pool })
    }

    pub fn reserve(self: &Rc<Self>, bytes: usize) -> Result<Reservation> {
        self.check_fits(bytes)?;
        self.make_room(bytes)?;
        self.used.set(self.used.get() + bytes);
        Ok(Reservation { bytes, pool: self.clone() })
    }

    /// For a shortage that the driver reports at a first use, which is that of the newest buffer.
    pub fn refused_late(&self) -> Error {
        self.exhausted(self.last_asked.get())
    }

    pub fn trim(&self) {
        self.shrink_to(0);
    }

    fn take_idle(&self, bytes: usize) -> Option<(Idle, usize)> {
        let mut idle = self.idle.borrow_mut();
        // A matrix of half the size gets its own, as the whole is usually soon wanted again.
        let largest = size_class(bytes + bytes / 8 * 7).min(self.loosest_fit(bytes));
        let key = *idle.range((bytes, 0)..=(largest, u64::MAX)).next()?.0;
        self.cached.set(self.cached.get() - key.0);
        Some((idle.remove(&key)?, key.0))
    }

    /// A looser fit keeps the pool smaller, but a matrix then takes more of the budget.
    fn loosest_fit(&self, bytes: usize) -> usize {
        let spare = (self.budget_bytes / SLACK_SHARE).saturating_sub(self.slack.get());
        (bytes + spare).next_multiple_of(GRAIN_BYTES)
    }

    /// Evicts what a new buffer has no room beside, and returns that buffer's capacity.
    fn make_room(&self, bytes: usize) -> Result<usize> {
        let available = self.budget_bytes - self.used.get();
        if bytes > available {
            return Err(self.exhausted(bytes));
        }
        self.last_asked.set(bytes);
        let rounded = Some(size_class(bytes)).filter(|&class| class <= self.loosest_fit(bytes));
        let capacity = rounded.unwrap_or(bytes).min(self.max_buffer_bytes).min(available);
        self.shrink_to((available - capacity).min(self.peak.get().max(CACHE_FLOOR_BYTES)));
        if !ulimit::allows_buffer(capacity, self.is_on_host) {
            return Err(self.exhausted(bytes));
        }
        Ok(capacity)
    }

    /// NVIDIA reserves nothing until first use; the migration makes a shortage show here.
    fn create(&self, capacity: usize, context: &Context, queue: &Queue) -> Result<Mem> {
        let made = create!(clCreateBuffer(context.0, CL_MEM_READ_WRITE, capacity, null_mut()));
        let placed = made.map(Mem).and_then(|mem| {
            let flags = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
            call!(clEnqueueMigrateMemObjects(
                queue.raw(),
                1,
                &mem.0,
                flags,
                0,
                null(),
                null_mut()
            ))?;
            Ok(mem)
        });
        placed.map_err(|error| match error {
            Error::OpenCl {
                code: CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY,
                ..
            } => self.exhausted(capacity),
            other => other,
        })
    }

    fn put_back(&self, mem: Idle, capacity: usize) {
        self.used.set(self.used.get() - capacity);
        self.cached.set(self.cached.get() + capacity);
        self.countdown.set(self.countdown.get() - 1);
        self.idle.borrow_mut().insert((capacity, self.countdown.get()), mem);
        if let Some(limit) = self.process_limit_bytes.filter(|_| self.is_on_host) {
            self.shrink_to(limit / IDLE_SHARE);
        }
    }

    /// Releases the oldest idle buffers until no more than `bytes` are cached.
    fn shrink_to(&self, bytes: usize) {
        if self.cached.get() <= bytes {
            return;
        }
        let mut idle = self.idle.borrow_mut();
        let mut keys: Vec<_> = idle.keys().copied().collect();
        keys.sort_unstable_by_key(|key| key.1);
        while self.cached.get() > bytes
            && let Some(oldest) = keys.pop()
        {
            idle.remove(&oldest);
            self.cached.set(self.cached.get() - oldest.0);
        }
    }

    pub fn exhausted(&self, asked: usize) -> Error {
        let used = self.used.get();
        let available = self.budget_bytes - used;
        Error::OutOfMemory { asked, used, available, is_limited: ulimit::limit_bytes().is_some() }
    }
}

/// Rounds up by at most a thirty-second, so that nearly equal sizes share buffers.
fn size_class(bytes: usize) -> usize {
    bytes.next_multiple_of((1 << bytes.ilog2() >> 5).max(GRAIN_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_classes_waste_little() {
        assert_eq!(size_class(1), 256);
        assert_eq!(size_class(1 << 21), 1 << 21);
        for bytes in [10_000, 123_457, 8_000_001, (1 << 33) + 1] {
            assert!((bytes..=bytes + bytes / 32).contains(&size_class(bytes)));
        }
    }
}
