//! Where the time goes, while `gpuProfile` is on.
//!
//! The device is waited for around each timed step, so a step's time is its own, and includes the
//! ten microseconds or so of a launch and a wait.

use parking_lot::Mutex;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    /// "kernel", "upload", "download", "compile", "wait", "host call" or "loop".
    pub kind: &'static str,
    pub name: String,
    /// This says why a kernel had to run then, why a call ran on the host, or why a loop ran where it did.
    pub reason: Cow<'static, str>,
    /// A host call or a loop has the file and the line of its statement. Other steps have no file, and the line 0.
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Total {
    pub count: usize,
    pub seconds: f64,
    pub bytes: usize,
}

struct Profile {
    totals: BTreeMap<Step, Total>,
    reason: &'static str,
    /// The time of the steps within the one being timed.
    nested_seconds: f64,
}

static RUNNING: AtomicBool = AtomicBool::new(false);
static PROFILE: Mutex<Profile> =
    Mutex::new(Profile { totals: BTreeMap::new(), reason: "", nested_seconds: 0.0 });

pub fn is_running() -> bool {
    RUNNING.load(Relaxed)
}

pub fn start() {
    PROFILE.lock().totals.clear();
    RUNNING.store(true, Relaxed);
}

pub fn stop() {
    RUNNING.store(false, Relaxed);
}

/// The longest first.
pub fn totals() -> Vec<(Step, Total)> {
    let mut totals: Vec<_> = PROFILE.lock().totals.clone().into_iter().collect();
    totals.sort_by(|a, b| b.1.seconds.total_cmp(&a.1.seconds));
    totals
}

/// Gives the reason for the kernels that `work` launches.
pub fn because<T>(reason: &'static str, work: impl FnOnce() -> T) -> T {
    if !is_running() {
        return work();
    }
    let outer = std::mem::replace(&mut PROFILE.lock().reason, reason);
    let result = work();
    PROFILE.lock().reason = outer;
    result
}

/// Times `work`, less the steps that are timed within it.
pub fn timed<T>(
    kind: &'static str,
    name: impl FnOnce() -> String,
    bytes: usize,
    work: impl FnOnce() -> T,
) -> T {
    if !is_running() {
        return work();
    }
    let (result, seconds) = own_seconds(work);
    record(kind, name(), Default::default(), bytes, seconds);
    result
}

/// Returns the result of `work` and its time, less the steps that are timed within it.
pub fn own_seconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let outer = std::mem::take(&mut PROFILE.lock().nested_seconds);
    let started = Instant::now();
    let result = work();
    let seconds = started.elapsed().as_secs_f64();
    let nested = std::mem::replace(&mut PROFILE.lock().nested_seconds, outer + seconds);
    (result, seconds - nested)
}

pub fn record(
    kind: &'static str,
    name: String,
    (file, line): (String, usize),
    bytes: usize,
    seconds: f64,
) {
    if is_running() {
        let reason = PROFILE.lock().reason.into();
        record_step(Step { kind, name, reason, file, line }, bytes, seconds);
    }
}

pub fn record_step(step: Step, bytes: usize, seconds: f64) {
    let mut profile = PROFILE.lock();
    let total = profile.totals.entry(step).or_default();
    total.count += 1;
    total.seconds += seconds;
    total.bytes += bytes;
}
