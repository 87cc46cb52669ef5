//! One open device: a context, its single in-order queue, and what is cached for it.

use super::DeviceInfo;
use super::cl::{Context, call, create};
use super::kernel::Kernel;
use super::pool::{Buffer, Pool};
use super::promises::Promises;
use super::queue::Queue;
use super::transfer::Staging;
use crate::elem::Elem;
use crate::error::{Error, Result};
use opencl3::error_codes::CL_MEM_OBJECT_ALLOCATION_FAILURE;
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::ptr::{null, null_mut};
use std::rc::Rc;

/// State that an upper layer keeps for each device, such as transform plans.
pub trait Attachment: Any {
    /// Lets go of the device memory that can be made again.
    fn trim(&self) {}

    /// The capacity of the buffers that `trim` would drop.
    fn cached_bytes(&self) -> usize {
        0
    }

    /// Moves about so much to the host. Returns whether it moved anything.
    fn evict(&self, _device: &Device, _bytes: usize) -> bool {
        false
    }
}

// Fields drop in order: what uses the queue and the context comes before them.
pub struct Device {
    pub info: DeviceInfo,
    attachments: RefCell<Vec<(TypeId, Rc<dyn Attachment>)>>,
    /// Keyed by kernel name and source.
    pub(super) kernels: RefCell<FxHashMap<(String, String), Rc<Kernel>>>,
    pub(super) staging: RefCell<Option<Staging>>,
    pub(super) pool: Rc<Pool>,
    pub(super) promises: Promises,
    may_evict: Cell<bool>,
    pub(super) queue: Rc<Queue>,
    pub(super) context: Context,
}

impl Device {
    pub(super) fn open(info: DeviceInfo) -> Result<Rc<Self>> {
        info.avoid_compiler_faults();
        let budget = budget_bytes(&info)?;
        let context = Context(create!(clCreateContext(null(), 1, &info.id, None, null_mut()))?);
        let queue = Rc::new(Queue::new(&context, &info)?);
        log::info!("opened {} ({}), budget {budget} bytes", info.name, info.driver);
        Ok(Rc::new(Self {
            pool: Rc::new(Pool::new(budget, &info)),
            info,
            attachments: RefCell::default(),
            kernels: RefCell::default(),
            staging: RefCell::default(),
            promises: Promises::default(),
            may_evict: Cell::new(true),
            queue,
            context,
        }))
    }

    /// The work-group size of ordinary kernels, a power of two. It is always given, because
    /// PoCL otherwise compiles again for each global size.
    pub fn group_size(&self) -> usize {
        1 << self.info.max_group.min(256).ilog2()
    }

    /// Refuses a matrix that could never exist here.
    pub fn check_fits(&self, len: usize, elem: Elem) -> Result<()> {
        self.check_supports(elem)?;
        self.pool.check_fits(len * elem.bytes())
    }

    pub fn check_supports(&self, elem: Elem) -> Result<()> {
        if elem.is_double() && !self.info.fp64 {
            return Err(Error::NoDoubles(self.info.name.clone()));
        }
        Ok(())
    }

    /// Returns a buffer of undefined content. If memory is short, this empties the caches, and then evicts.
    pub fn alloc(&self, bytes: usize) -> Result<Buffer> {
        self.check_promises(bytes)?;
        let take = || self.pool.take(bytes, &self.context, &self.queue);
        let mut outcome = take();
        if let Err(Error::OutOfMemory { .. }) = outcome {
            outcome = self.trim().and_then(|()| take());
        }
        while let Err(Error::OutOfMemory { available, is_limited, .. }) = outcome {
            // Under a limit on the process, the host has no more room than the device.
            let helps = bytes <= self.budget_bytes() && !(is_limited && available >= bytes);
            let wanted = if available < bytes { bytes - available } else { bytes };
            let attachments = self.attachments.borrow().clone();
            if !(helps
                && self.may_evict()
                && attachments.iter().any(|entry| entry.1.evict(self, wanted)))
            {
                break;
            }
            outcome = take().or_else(|_| self.trim().and_then(|()| take()));
        }
        outcome
    }

    /// While promises are kept, the caller can still make room by computing what is pending.
    pub fn may_evict(&self) -> bool {
        self.may_evict.get() && !self.keeps_promises()
    }

    /// A caller that has cheaper ways to make room forbids eviction until it has tried them.
    pub fn allow_eviction(&self, is_allowed: bool) {
        self.may_evict.set(is_allowed);
    }

    /// Whether so much more would fit, even with every cache kept.
    pub fn has_room(&self, bytes: usize) -> bool {
        self.pool.has_room(bytes)
    }

    /// A new buffer with the same content.
    pub fn duplicate(&self, source: &Buffer) -> Result<Buffer> {
        let (bytes, copy) = (source.bytes(), self.alloc(source.bytes())?);
        if bytes > 0 {
            self.queue.admit(2 * bytes)?;
            let (queue, from, to) = (self.queue.raw(), source.raw(), copy.raw());
            call!(clEnqueueCopyBuffer(queue, from, to, 0, 0, bytes, 0, null(), null_mut()))?;
        }
        Ok(copy)
    }

    /// Notes that the next launch may take long however little data it has, so the wait for it heeds Ctrl-C.
    pub fn expect_long_launch(&self) -> Result<()> {
        self.queue.submitted()
    }

    pub fn check_alive(&self) -> Result<()> {
        self.queue.check_alive()
    }

    /// What a failed OpenCL call means: that memory is short, that the device is lost, or no more
    /// than it says.
    pub fn explain(&self, error: Error) -> Error {
        match error {
            Error::OpenCl { code: CL_MEM_OBJECT_ALLOCATION_FAILURE, .. } => {
                self.pool.refused_late()
            }
            // The buffer that the driver refused has gone back by now, so it no longer counts.
            Error::OutOfMemory { asked, available, .. } if available >= asked => {
                self.pool.exhausted(asked)
            }
            Error::OpenCl { .. } => self.queue.probe().err().unwrap_or(error),
            other => other,
        }
    }

    /// Lets go of the attachments, whose matrices would otherwise keep the device open.
    pub fn close(&self) {
        drop(self.attachments.take());
    }

    /// Gives cached memory back to the driver.
    pub fn trim(&self) -> Result<()> {
        let attachments = self.attachments.borrow().clone();
        attachments.iter().for_each(|entry| entry.1.trim());
        self.pool.trim();
        // The driver frees a buffer only once the commands that use it have ended.
        self.finish()
    }

    pub fn finish(&self) -> Result<()> {
        self.queue.catch_up()
    }

    pub fn used_bytes(&self) -> usize {
        self.pool.used_bytes() - self.attached_bytes()
    }

    /// The running total of bytes handed out.
    pub fn allocated_bytes(&self) -> usize {
        self.pool.allocated.get()
    }

    pub fn cached_bytes(&self) -> usize {
        self.pool.cached_bytes() + self.attached_bytes()
    }

    fn attached_bytes(&self) -> usize {
        self.attachments.borrow().iter().map(|entry| entry.1.cached_bytes()).sum()
    }

    pub fn budget_bytes(&self) -> usize {
        self.pool.budget_bytes
    }

    /// This device's instance of `T`, made on first use.
    pub fn attachment<T: Attachment + Default>(&self) -> Rc<T> {
        let mut attachments = self.attachments.borrow_mut();
        let entry = attachments.iter().find(|entry| entry.0 == TypeId::of::<T>());
        let found = entry.and_then(|entry| (entry.1.clone() as Rc<dyn Any>).downcast().ok());
        found.unwrap_or_else(|| {
            let made = Rc::new(T::default());
            attachments.push((TypeId::of::<T>(), made.clone()));
            made
        })
    }
}

/// Leaves a tenth of the memory to the driver and the display, unless the user sets a limit.
fn budget_bytes(info: &DeviceInfo) -> Result<usize> {
    let limit = std::env::var("SCIGPU_MEMORY_LIMIT").unwrap_or_default();
    if limit.is_empty() {
        return Ok(info.memory_bytes / 10 * 9);
    }
    match limit.trim().parse::<f64>() {
        Ok(bytes) if bytes >= 1.0 => Ok((bytes as usize).min(info.memory_bytes)),
        _ => Err(Error::Invalid(format!(
            "SCIGPU_MEMORY_LIMIT must be a number of bytes, not \"{limit}\"."
        ))),
    }
}
