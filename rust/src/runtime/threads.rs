//! Copies on several threads. One core moves a fraction of what the link to a GPU carries.

use parking_lot::Mutex;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// More threads than this only contend for memory.
const MAX_THREADS: usize = 16;
/// Waking a thread takes longer than copying a megabyte, so they stay awake between transfers
/// that follow each other this closely.
const LINGER: Duration = Duration::from_micros(400);

static HELPERS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let helpers = std::thread::available_parallelism().ok()?.get().min(MAX_THREADS) - 1;
    (helpers > 0).then(|| rayon::ThreadPoolBuilder::new().num_threads(helpers).build().ok())?
});
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
static AWAKE_UNTIL_MICROS: AtomicU64 = AtomicU64::new(0);
static LINGERING: AtomicUsize = AtomicUsize::new(0);

/// Calls `fill` on each share of `target`, with its offset. The calling thread takes shares too.
pub fn in_shares(target: &mut [u8], share_bytes: usize, fill: impl Fn(usize, &mut [u8]) + Sync) {
    let wanted = target.len().div_ceil(share_bytes).saturating_sub(1);
    let Some(pool) = (wanted > 1).then(|| HELPERS.as_ref()).flatten() else {
        return fill(0, target);
    };
    let shares = Mutex::new(target.chunks_mut(share_bytes).enumerate());
    let next = || shares.lock().next();
    let work = || std::iter::from_fn(next).for_each(|(k, share)| fill(k * share_bytes, share));
    let helpers = wanted.min(pool.current_num_threads());
    let finished = AtomicUsize::new(0);
    pool.in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                work();
                finished.fetch_add(1, Ordering::Release);
            });
        }
        work();
        // The end of the scope would put this thread to sleep for the sake of a few microseconds.
        let deadline = Instant::now() + LINGER;
        while finished.load(Ordering::Acquire) < helpers && Instant::now() < deadline {
            std::hint::spin_loop();
        }
    });
}

/// Whether a test holds for each of so many shares. Most data fail in the first, and wake no thread.
pub fn holds_in_shares(count: usize, test: impl Fn(usize) -> bool + Sync) -> bool {
    let holds = AtomicBool::new(count == 0 || test(0));
    if count > 1 && holds.load(Ordering::Relaxed) {
        in_shares(&mut vec![0; count - 1], 1, |first, shares| {
            if !(first + 1..=first + shares.len())
                .all(|share| holds.load(Ordering::Relaxed) && test(share))
            {
                holds.store(false, Ordering::Relaxed);
            }
        });
    }
    holds.into_inner()
}

/// Keeps the helpers awake for a moment. Not for a device that runs on these same cores.
pub(super) fn keep_awake() {
    let Some(pool) = HELPERS.as_ref() else { return };
    let micros = |later| (EPOCH.elapsed() + later).as_micros() as u64;
    AWAKE_UNTIL_MICROS.store(micros(LINGER), Ordering::Relaxed);
    if LINGERING.load(Ordering::Relaxed) > 0 {
        return;
    }
    LINGERING.store(pool.current_num_threads(), Ordering::Relaxed);
    pool.spawn_broadcast(move |_| {
        while micros(Duration::ZERO) < AWAKE_UNTIL_MICROS.load(Ordering::Relaxed) {
            rayon::yield_now();
            (0..16).for_each(|_| std::hint::spin_loop());
        }
        LINGERING.fetch_sub(1, Ordering::Relaxed);
    });
}
