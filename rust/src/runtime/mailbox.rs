//! A few results that a kernel writes for the host alone.
//!
//! With NVIDIA's `cl_nv_create_buffer` they go straight to the host's memory, which spares a copy
//! that takes as long as a small kernel. On other devices they go to an ordinary buffer.

use super::cl::{Mem, Raw, check, entry};
use super::transfer::Mapping;
use super::{Attachment, Buffer, Device};
use crate::error::Result;
use crate::{profile, stats};
use opencl3::memory::{CL_MAP_READ, CL_MEM_WRITE_ONLY};
use std::cell::{OnceCell, RefCell};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const SLOT_BYTES: usize = 32 << 10;
const CL_MEM_LOCATION_HOST_NV: u64 = 1;

type CreateBuffer = unsafe extern "C" fn(Raw, u64, u64, usize, *mut c_void, *mut i32) -> Raw;

pub struct Mailbox(Place);

enum Place {
    Device(Buffer),
    Host(Option<Slot>, Rc<Slots>),
}

struct Slot {
    mapping: Mapping,
    mem: Mem,
}

#[derive(Default)]
struct Slots {
    create: OnceCell<Option<CreateBuffer>>,
    idle: RefCell<Vec<Slot>>,
}

impl Attachment for Slots {}

impl Drop for Mailbox {
    fn drop(&mut self) {
        if let Place::Host(slot, slots) = &mut self.0 {
            slots.idle.borrow_mut().extend(slot.take());
        }
    }
}

impl Mailbox {
    /// What a kernel writes to raise a flag. No two are equal, so a mailbox needs no clearing; as a
    /// double it is a NaN that no arithmetic gives.
    pub fn new_token() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(0x7ff5_c16b_d3a9_0e47);
        NEXT.fetch_add(1, Relaxed)
    }

    pub(super) fn raw(&self) -> Raw {
        match &self.0 {
            Place::Device(buffer) => buffer.raw(),
            Place::Host(slot, _) => slot.as_ref().map_or(null_mut(), |slot| slot.mem.0),
        }
    }

    pub(super) fn buffer(&self) -> Option<&Buffer> {
        if let Place::Device(buffer) = &self.0 { Some(buffer) } else { None }
    }
}

/// `wait` must outlast the kernel that writes to the slot.
fn read<T: bytemuck::Pod>(
    slot: &Option<Slot>,
    len: usize,
    wait: impl FnOnce() -> Result<()>,
) -> Result<Vec<T>> {
    let (slot, bytes) = (slot.as_ref().expect("only a drop takes it"), len * size_of::<T>());
    assert!(bytes <= SLOT_BYTES);
    profile::timed("download", String::new, bytes, wait)?;
    stats::DOWNLOADED_BYTES.add(bytes);
    // SAFETY: the mapping is this long and aligned to a page, and no queued command uses it.
    Ok(unsafe { std::slice::from_raw_parts(slot.mapping.start.cast(), len) }.to_vec())
}

impl Device {
    /// Its content is undefined, and no kernel may read it.
    pub fn mailbox(&self, bytes: usize) -> Result<Mailbox> {
        let slots = self.attachment::<Slots>();
        let create = *slots.create.get_or_init(|| self.host_allocator());
        let Some(create) = create.filter(|_| bytes <= SLOT_BYTES) else {
            return Ok(Mailbox(Place::Device(self.alloc(bytes)?)));
        };
        let idle = slots.idle.borrow_mut().pop();
        let slot = idle.map_or_else(|| self.new_slot(create), Ok)?;
        Ok(Mailbox(Place::Host(Some(slot), slots)))
    }

    /// Its first `len` values, once the kernel has written them.
    pub fn collect<T: bytemuck::Pod>(&self, mailbox: &Mailbox, len: usize) -> Result<Vec<T>> {
        match &mailbox.0 {
            Place::Device(buffer) => self.download(buffer, 0..len),
            Place::Host(slot, _) => read(slot, len, || self.queue.catch_up()),
        }
    }

    /// As `collect`, with the outcome of `work`. Where the values need no copy, they do not wait for
    /// the commands that `work` queues, and those keep the device busy meanwhile.
    pub fn collect_during<T: bytemuck::Pod, U>(
        &self,
        mailbox: &Mailbox,
        len: usize,
        work: impl FnOnce() -> U,
    ) -> Result<(Vec<T>, U)> {
        let Place::Host(slot, _) = &mailbox.0 else {
            return Ok((self.collect(mailbox, len)?, work()));
        };
        let (written, outcome) = (self.queue.mark()?, work());
        Ok((read(slot, len, || self.queue.wait_for_older(&written))?, outcome))
    }

    fn host_allocator(&self) -> Option<CreateBuffer> {
        let platform = self.info.creates_host_buffers?;
        let name = c"clCreateBufferNV".as_ptr();
        let address = entry!(clGetExtensionFunctionAddressForPlatform(platform, name))?;
        // SAFETY: the extension gives the function this signature; a null pointer becomes `None`.
        unsafe { std::mem::transmute::<*mut c_void, Option<CreateBuffer>>(address) }
    }

    fn new_slot(&self, create: CreateBuffer) -> Result<Slot> {
        let (flags, mut status) = ([CL_MEM_WRITE_ONLY, CL_MEM_LOCATION_HOST_NV], 0);
        // SAFETY: the context is alive, and no host pointer is given.
        let raw = unsafe {
            create(self.context.0, flags[0], flags[1], SLOT_BYTES, null_mut(), &raw mut status)
        };
        check("clCreateBufferNV", Some(status))?;
        let mem = Mem(raw);
        Ok(Slot { mapping: Mapping::new(&self.queue, raw, CL_MAP_READ, 0..SLOT_BYTES)?, mem })
    }
}
