//! Copies between host and device.
//!
//! Callers see a transfer as a series of pieces of memory to fill or to read, and convert their
//! data as they go. A device that shares the host's memory maps the buffer itself. Any other goes
//! through pinned memory, which is several times faster than pageable memory, and one piece
//! travels while the caller works on the next.

use super::cl::{Event, Mem, Raw, call, create};
use super::queue::Queue;
use super::relay::Command;
use super::{Buffer, Device, require_host_room};
use crate::error::{Error, Result};
use crate::{profile, stats};
use opencl3::memory::{
    CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, CL_MEM_ALLOC_HOST_PTR,
    CL_MEM_READ_WRITE,
};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};
use std::collections::VecDeque;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::rc::Rc;

const STAGING_BYTES: usize = 32 << 20;
/// Pinning takes half a millisecond a megabyte, so the ring starts at this size.
const SMALL_STAGING_BYTES: usize = 64 << 10;
const PIECE_BYTES: Range<usize> = 1 << 20..STAGING_BYTES / 8;
/// Pieces begin on a multiple of this, so none splits an element.
const ALIGN_BYTES: usize = 256;
const MAX_UPLOADS_IN_FLIGHT: usize = 256;

/// Device memory that the host can address until this is dropped.
pub(super) struct Mapping {
    pub start: *mut u8,
    mem: Raw,
    queue: Rc<Queue>,
}

impl Mapping {
    pub fn new(queue: &Rc<Queue>, mem: Raw, flags: u64, bytes: Range<usize>) -> Result<Self> {
        queue.prepare_to_block()?;
        let start = create!(clEnqueueMapBuffer(
            queue.raw(),
            mem,
            CL_BLOCKING,
            flags,
            bytes.start,
            bytes.len(),
            0,
            null(),
            null_mut(),
        ))?;
        let (start, queue) = (start.cast(), queue.clone());
        Ok(Self { start, mem, queue })
    }

    /// # Safety
    /// The range must lie within the mapping, and no queued command may still use it.
    unsafe fn bytes(&mut self, range: Range<usize>) -> &mut [u8] {
        // SAFETY: as the caller promises.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let (queue, start) = (self.queue.raw(), self.start.cast());
        if let Err(error) =
            call!(clEnqueueUnmapMemObject(queue, self.mem, start, 0, null(), null_mut()))
        {
            log::warn!("{error}");
        }
    }
}

/// A ring of pinned host memory.
pub(super) struct Staging {
    /// The parts of the ring that queued commands use, oldest first.
    in_flight: VecDeque<(Range<usize>, Event)>,
    bytes: usize,
    mapping: Mapping,
    _mem: Mem,
}

impl Staging {
    fn new(device: &Device, bytes: usize) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
        let mem = Mem(create!(clCreateBuffer(device.context.0, flags, bytes, null_mut()))?);
        let mapping = Mapping::new(&device.queue, mem.0, CL_MAP_READ | CL_MAP_WRITE, 0..bytes)?;
        Ok(Self { in_flight: VecDeque::new(), bytes, mapping, _mem: mem })
    }

    /// The next part of the ring, once no command uses it.
    fn reserve(&mut self, bytes: usize) -> Result<Range<usize>> {
        let next =
            self.in_flight.back().map_or(0, |(last, _)| last.end.next_multiple_of(ALIGN_BYTES));
        let start = if next + bytes > self.bytes { 0 } else { next };
        let overlaps =
            |(used, _): &(Range<usize>, Event)| used.start < start + bytes && start < used.end;
        let crowded =
            (self.in_flight.len() >= MAX_UPLOADS_IN_FLIGHT).then_some(MAX_UPLOADS_IN_FLIGHT / 2);
        if let Some(newest) = self.in_flight.iter().rposition(overlaps).max(crowded) {
            self.mapping.queue.wait_for_older(&self.in_flight[newest].1)?;
            self.in_flight.drain(..=newest);
        }
        Ok(start..start + bytes)
    }

    fn upload(&mut self, buffer: &Buffer, fill: &mut dyn FnMut(usize, &mut [u8])) -> Result<()> {
        let queue = self.mapping.queue.clone();
        for piece in pieces(0..buffer.bytes()) {
            let slot = self.reserve(piece.len())?;
            // SAFETY: `reserve` gives a part of the ring that is free.
            let staged = unsafe { self.mapping.bytes(slot.clone()) };
            keep_awake_for(&piece);
            fill(piece.start, staged);
            let mut event = null_mut();
            call!(clEnqueueWriteBuffer(
                queue.raw(),
                buffer.raw(),
                CL_NON_BLOCKING,
                piece.start,
                piece.len(),
                staged.as_ptr().cast(),
                0,
                null(),
                &mut event,
            ))?;
            self.in_flight.push_back((slot, Event(event)));
            queue.flush()?;
        }
        Ok(())
    }

    /// The queue is in order, so earlier uploads leave the ring before a read writes to it.
    fn download(
        &mut self,
        buffer: &Buffer,
        bytes: Range<usize>,
        drain: &mut dyn FnMut(usize, &[u8]),
    ) -> Result<()> {
        let queue = self.mapping.queue.clone();
        let target = self.mapping.start;
        let command = || Command::Read { buffer: buffer.raw(), bytes: bytes.clone(), target };
        if bytes.len() <= SMALL_STAGING_BYTES && queue.relay_brief(command) {
            queue.finish()?;
            // SAFETY: the ring is this long, and every command has ended.
            drain(0, unsafe { self.mapping.bytes(0..bytes.len()) });
            return Ok(());
        }
        let pieces: Vec<_> = pieces(bytes.clone()).collect();
        let slots = STAGING_BYTES / PIECE_BYTES.end;
        let slot =
            |k: usize| k % slots * PIECE_BYTES.end..k % slots * PIECE_BYTES.end + pieces[k].len();
        let mut requested = 0;
        for (k, piece) in pieces.iter().enumerate() {
            while requested < pieces.len().min(k + slots) {
                let mut event = null_mut();
                let target = self.mapping.start.wrapping_add(slot(requested).start);
                read(queue.raw(), buffer.raw(), &pieces[requested], target, &raw mut event)?;
                self.in_flight.push_back((slot(requested), Event(event)));
                requested += 1;
            }
            keep_awake_for(piece);
            let arrived = self.in_flight.len() - (requested - k);
            queue.wait(&self.in_flight[arrived].1)?;
            self.in_flight.drain(..=arrived);
            // SAFETY: the slot lies in the ring and its read has ended.
            drain(piece.start - bytes.start, unsafe { self.mapping.bytes(slot(k)) });
        }
        Ok(())
    }
}

/// Queues a copy to pinned memory.
pub(super) fn read(
    queue: Raw,
    buffer: Raw,
    bytes: &Range<usize>,
    target: *mut u8,
    event: *mut Raw,
) -> Result<()> {
    let (start, len, target) = (bytes.start, bytes.len(), target.cast());
    call!(clEnqueueReadBuffer(queue, buffer, CL_NON_BLOCKING, start, len, target, 0, null(), event))
}

fn keep_awake_for(piece: &Range<usize>) {
    if piece.len() >= PIECE_BYTES.start / 2 {
        super::threads::keep_awake();
    }
}

/// Enough pieces for copying and travelling to overlap, and few enough to cost little each.
fn pieces(bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let step =
        (bytes.len() / 8).clamp(PIECE_BYTES.start, PIECE_BYTES.end).next_multiple_of(ALIGN_BYTES);
    let end = bytes.end;
    bytes.step_by(step).map(move |start| start..end.min(start + step))
}

/// Fills the pieces of an upload from these bytes.
pub fn copying(bytes: &[u8]) -> impl Fn(usize, &mut [u8]) {
    |at, piece| piece.copy_from_slice(&bytes[at..][..piece.len()])
}

impl Device {
    /// A new buffer whose content `fill` writes, given each piece with its byte offset.
    pub fn upload_with(
        &self,
        bytes: usize,
        mut fill: impl FnMut(usize, &mut [u8]),
    ) -> Result<Buffer> {
        let buffer = self.alloc(bytes)?;
        self.profiled("upload", String::new, bytes, || {
            if bytes == 0 {
                return Ok(());
            } else if !self.info.unified_memory {
                return self.with_staging(bytes, |staging| staging.upload(&buffer, &mut fill));
            }
            let flags = CL_MAP_WRITE_INVALIDATE_REGION;
            let mut mapping = Mapping::new(&self.queue, buffer.raw(), flags, 0..bytes)?;
            // SAFETY: the blocking map of this range has waited for every earlier command.
            fill(0, unsafe { mapping.bytes(0..bytes) });
            Ok(())
        })?;
        stats::UPLOADED_BYTES.add(bytes);
        Ok(buffer)
    }

    /// Gives `drain` each piece of a byte range in order, with its offset within that range.
    pub fn download_with(
        &self,
        buffer: &Buffer,
        bytes: Range<usize>,
        mut drain: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        assert!(bytes.end <= buffer.bytes());
        let len = bytes.len();
        profile::timed("download", String::new, len, || {
            if len == 0 {
                return Ok(());
            } else if !self.info.unified_memory {
                return self
                    .with_staging(len, |staging| staging.download(buffer, bytes, &mut drain));
            }
            let mut mapping = Mapping::new(&self.queue, buffer.raw(), CL_MAP_READ, bytes)?;
            // SAFETY: the blocking map of this range has waited for every earlier command.
            drain(0, unsafe { mapping.bytes(0..len) });
            Ok(())
        })?;
        stats::DOWNLOADED_BYTES.add(len);
        Ok(())
    }

    pub fn upload<T: bytemuck::NoUninit>(&self, values: &[T]) -> Result<Buffer> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.upload_with(bytes.len(), copying(bytes))
    }

    /// The elements in a range of a buffer that holds values of type `T`.
    pub fn download<T: bytemuck::Pod>(
        &self,
        buffer: &Buffer,
        elements: Range<usize>,
    ) -> Result<Vec<T>> {
        require_host_room(elements.len() * size_of::<T>())?;
        let mut values = Vec::new();
        values.try_reserve_exact(elements.len()).map_err(|_| Error::OutOfHostMemory)?;
        values.resize(elements.len(), T::zeroed());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        let range = elements.start * size_of::<T>()..elements.end * size_of::<T>();
        self.download_with(buffer, range, |at, piece| {
            bytes[at..][..piece.len()].copy_from_slice(piece)
        })?;
        Ok(values)
    }

    /// Runs `work`, which queues commands. While `gpuProfile` is on, also waits for them and times it all.
    pub fn profiled(
        &self,
        kind: &'static str,
        name: impl FnOnce() -> String,
        bytes: usize,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if !profile::is_running() {
            return work();
        }
        // The work may have changed a matrix in place, so an interrupted wait must not fail it.
        let finish = |()| self.finish().or_else(|_| self.check_alive());
        profile::timed(kind, name, bytes, || work().and_then(finish))
    }

    fn with_staging(
        &self,
        bytes: usize,
        transfer: impl FnOnce(&mut Staging) -> Result<()>,
    ) -> Result<()> {
        let ring_bytes =
            if bytes <= SMALL_STAGING_BYTES / 4 { SMALL_STAGING_BYTES } else { STAGING_BYTES };
        let mut staging = self.staging.borrow_mut();
        match &mut *staging {
            Some(staging) if staging.bytes >= ring_bytes => transfer(staging),
            // Mapping the new ring waits for the commands that use the old one.
            _ => transfer(staging.insert(Staging::new(self, ring_bytes)?)),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runtime::{Device, open_best};

    #[test]
    fn staged_transfers_wrap_around_the_ring() {
        let mut info = open_best().unwrap().info.clone();
        info.unified_memory = false;
        let device = Device::open(info).unwrap();
        let lens = [1, 1000, 300_001, 20_000_003].into_iter().chain([5; 600]);
        let data = |(seed, len): (u32, u32)| {
            (0..len).map(|k| k.wrapping_mul(2_654_435_761) ^ seed).collect()
        };
        let sent: Vec<Vec<u32>> = (0..).zip(lens).map(data).collect();
        let buffers: Vec<_> = sent.iter().map(|values| device.upload(values).unwrap()).collect();
        for (values, buffer) in sent.iter().zip(&buffers) {
            let skipped = values.len() / 3;
            assert!(
                device.download::<u32>(buffer, skipped..values.len()).unwrap() == values[skipped..]
            );
        }
    }
}
