//! What depends on Linux, or on the processor.

use super::in_shares;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::thread::JoinHandleExt;
use std::path::Path;
use std::thread::JoinHandle;

const PAGE_BYTES: usize = 4096;
const HUGE_PAGE_BYTES: usize = 2 << 20;

pub fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub fn return_freed_memory() {
    // SAFETY: it touches only memory that is free.
    unsafe { libc::malloc_trim(0) };
}

/// Keeps a thread off the caller's core. A virtual machine tends to wake it there, though others are idle.
pub(super) fn keep_apart<T>(thread: &JoinHandle<T>) {
    const BYTES: usize = size_of::<libc::cpu_set_t>();
    // SAFETY: zeros are an empty set, each call is given the set's size, and the handle keeps the
    // thread's ID valid.
    unsafe {
        let (mut cores, own) = (std::mem::zeroed(), libc::sched_getcpu());
        if (0..libc::CPU_SETSIZE).contains(&own)
            && libc::sched_getaffinity(0, BYTES, &mut cores) == 0
        {
            libc::CPU_CLR(own as usize, &mut cores);
            libc::pthread_setaffinity_np(thread.as_pthread_t(), BYTES, &cores);
        }
    }
}

/// Has the system back a large, untouched allocation with memory, overwriting some of it.
/// Taking its page faults one by one during a download is several times slower than the copy.
pub fn prefault(memory: &mut [u8]) {
    if memory.len() < 2 * HUGE_PAGE_BYTES {
        return;
    }
    let (_, aligned) = memory.split_at_mut(memory.as_ptr().align_offset(HUGE_PAGE_BYTES));
    let whole_pages = aligned.len() / PAGE_BYTES * PAGE_BYTES;
    // SAFETY: the range lies in memory that we borrow, and this advice changes no content.
    unsafe { libc::madvise(aligned.as_mut_ptr().cast(), whole_pages, libc::MADV_HUGEPAGE) };
    in_shares(aligned, HUGE_PAGE_BYTES, |_, huge_page| {
        huge_page.iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = 0);
    });
}

/// Runs work that is compiled a second time for AVX2, if the processor has that. The work must be inlined.
#[inline(always)]
pub fn with_wide_vectors(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has these instructions.
        return unsafe { with_avx2(work) };
    }
    work();
}

/// Copies without reading the target into the cache first, or leaving it there. A GPU reads pinned
/// memory nearly twice as fast when no core holds its lines.
#[cfg(target_arch = "x86_64")]
pub fn copy_past_cache(target: &mut [u8], source: &[u8]) {
    use std::arch::x86_64::{
        __m128i, _MM_HINT_T0, _mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128,
    };
    // One sequential read leaves most of a core's bandwidth unused.
    const STREAMS: usize = 4;
    const LINE_BYTES: usize = 64;
    assert_eq!(target.len(), source.len());
    let head = target.as_ptr().align_offset(LINE_BYTES).min(target.len());
    let stream_bytes = (target.len() - head) / (STREAMS * LINE_BYTES) * LINE_BYTES;
    let tail = head + STREAMS * stream_bytes;
    target[..head].copy_from_slice(&source[..head]);
    target[tail..].copy_from_slice(&source[tail..]);
    // SAFETY: each line lies between `head` and `tail` in both slices, and is aligned in the target.
    // A prefetch past the end touches nothing. The fence comes before any other use of the target.
    unsafe {
        for line in (head..head + stream_bytes).step_by(LINE_BYTES) {
            for at in (0..STREAMS).map(|stream| line + stream * stream_bytes) {
                let (from, to) = (source.as_ptr().add(at), target.as_mut_ptr().add(at));
                _mm_prefetch(from.wrapping_add(8 * LINE_BYTES).cast(), _MM_HINT_T0);
                for k in 0..LINE_BYTES / size_of::<__m128i>() {
                    _mm_stream_si128(
                        to.cast::<__m128i>().add(k),
                        _mm_loadu_si128(from.cast::<__m128i>().add(k)),
                    );
                }
            }
        }
        _mm_sfence();
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn copy_past_cache(target: &mut [u8], source: &[u8]) {
    target.copy_from_slice(source);
}

#[cfg(test)]
mod tests {
    #[test]
    fn copying_past_the_cache_takes_any_alignment_and_length() {
        let source: Vec<u8> = (0..2000u32).map(|k| (k * 7 + k / 256 + 1) as u8).collect();
        for (start, len) in [(0, 0), (1, 63), (3, 256), (17, 1500), (64, 1024)] {
            let mut target = vec![0; 2000];
            super::copy_past_cache(&mut target[start..][..len], &source[5..][..len]);
            assert_eq!(target[start..][..len], source[5..][..len]);
            assert!(target[..start].iter().chain(&target[start + len..]).all(|&byte| byte == 0));
        }
    }
}
