//! The limits that a batch system may put on the process's memory, as `ulimit -v` and `-d` do.
//!
//! Rust, PoCL and LLVM all end the process when an allocation fails. So under such a limit the room
//! is tried before anything large is asked of them. With no limit, every check passes.

use super::os::return_freed_memory;
use crate::error::{Error, Result};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What PoCL may take to finish a kernel at its launch. This also covers every small allocation.
pub(super) const LAUNCH_BYTES: usize = 32 << 20;
/// The compiler's stack, and the 115 MB that PoCL's first compile takes, with half as much to spare.
pub(super) const COMPILE_BYTES: usize = 240 << 20;
/// PoCL takes a block of this size to give a program's binary, however short.
pub(super) const BINARY_BYTES: usize = 256 << 20;
/// PoCL's libraries take 200 MB, and each of its threads 18 MB and a stack.
const DRIVER_BYTES: usize = 256 << 20;
const DRIVER_BYTES_PER_CORE: usize = 24 << 20;
/// A smaller allocation is not worth a check.
const LARGE_BYTES: usize = 1 << 20;

fn limit_of(resource: libc::__rlimit_resource_t) -> Option<usize> {
    let mut limits = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it writes to the struct alone.
    unsafe { libc::getrlimit(resource, &mut limits) };
    (limits.rlim_cur != libc::RLIM_INFINITY).then_some(limits.rlim_cur as usize)
}

/// The lower of the two limits, if there is one.
pub(super) fn limit_bytes() -> Option<usize> {
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().filter_map(limit_of).min()
}

/// Memory that cannot be written counts against the address space alone.
fn can_map(bytes: usize, is_writable: bool) -> bool {
    let access = if is_writable { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_NONE };
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the mapping is new, and goes again untouched.
    let try_once = || unsafe {
        let start = libc::mmap(null_mut(), bytes, access, flags, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes) == 0
    };
    limit_bytes().is_none() || try_once() || {
        return_freed_memory();
        try_once()
    }
}

pub(super) fn require(bytes: usize) -> Result<()> {
    if can_map(bytes, true) { Ok(()) } else { Err(Error::ProcessLimit { bytes }) }
}

/// To be called before vectors of so many bytes in all are made.
pub fn require_host_room(bytes: usize) -> Result<()> {
    if bytes < LARGE_BYTES { Ok(()) } else { require(bytes.saturating_add(LAUNCH_BYTES)) }
}

/// A large buffer must leave room to compile the kernels that will read it. One in a card's own memory
/// may still take addresses.
pub(super) fn allows_buffer(bytes: usize, is_on_host: bool) -> bool {
    let left = LAUNCH_BYTES + if bytes < LARGE_BYTES { 0 } else { COMPILE_BYTES };
    can_map(bytes.saturating_add(left), is_on_host)
}

/// To be called before the drivers are loaded.
pub(super) fn prepare_for_drivers() -> Result<()> {
    static ARE_LOADED: AtomicBool = AtomicBool::new(false);
    if !ARE_LOADED.load(Relaxed) && limit_bytes().is_some() {
        // SAFETY: neither touches memory of ours.
        let cores = unsafe {
            // Otherwise each thread takes 64 MB of addresses for a heap of its own.
            libc::mallopt(libc::M_ARENA_MAX, 1);
            libc::sysconf(libc::_SC_NPROCESSORS_ONLN).max(1) as usize
        };
        let chosen = ["POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT"]
            .iter()
            .find_map(|name| std::env::var(name).ok()?.parse().ok());
        // A thread's stack is as large as the limit on the first one's, if that has any.
        let per_core = DRIVER_BYTES_PER_CORE + limit_of(libc::RLIMIT_STACK).unwrap_or(0);
        require(per_core.saturating_mul(chosen.unwrap_or(cores)).saturating_add(DRIVER_BYTES))?;
    }
    ARE_LOADED.store(true, Relaxed);
    Ok(())
}
