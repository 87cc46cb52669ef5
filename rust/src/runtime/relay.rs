//! A thread that hands launches to the driver while Scilab prepares the next ones.
//!
//! The driver takes longer over a launch than Scilab does over a statement. Every other OpenCL call
//! first waits until the relay is idle. That keeps the commands in order, and a job's handles alive.

use super::Arg;
use super::cl::{Raw, call};
use super::kernel::enqueue;
use super::queue::Fate;
use super::transfer::read;
use crate::error::{Error, Result};
use arrayvec::ArrayVec;
use opencl3::error_codes::CL_OUT_OF_HOST_MEMORY;
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Waking the thread takes as long as ten launches. So it is woken only by launches that follow
/// each other this closely, and stays up this long after one.
const LINGER: Duration = Duration::from_millis(1);
const MAX_JOBS: usize = 256;

static UNFINISHED: AtomicUsize = AtomicUsize::new(0);
static IS_AWAKE: AtomicBool = AtomicBool::new(false);
static IS_WAKING: AtomicBool = AtomicBool::new(false);
/// `None` if the thread cannot be had, or would have no core of its own.
static RELAY: LazyLock<Option<Relay>> = LazyLock::new(|| {
    std::thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
    let (jobs, receiver) = sync_channel(MAX_JOBS);
    let thread = std::thread::Builder::new().name("scigpu relay".into());
    thread.spawn(move || serve(&receiver)).ok().map(|thread| Relay { jobs, thread })
});

struct Relay {
    /// `None` wakes it.
    jobs: SyncSender<Option<Job>>,
    thread: JoinHandle<()>,
}

thread_local! {
    static IS_RELAY: Cell<bool> = const { Cell::new(false) };
    static LAST_OFFER: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// A command that borrows nothing.
pub(super) struct Job {
    pub queue: Raw,
    pub fate: Arc<Fate>,
    pub command: Command,
}

// SAFETY: OpenCL handles may cross threads, and no other call uses or releases them meanwhile.
unsafe impl Send for Job {}

#[expect(clippy::large_enum_variant, reason = "most are launches, and a box would cost each")]
pub(super) enum Command {
    Launch(Launch),
    /// Into pinned memory.
    Read {
        buffer: Raw,
        bytes: Range<usize>,
        target: *mut u8,
    },
    Finish,
}

pub(super) struct Launch {
    kernel: Raw,
    global: ArrayVec<usize, 3>,
    group: ArrayVec<usize, 3>,
    /// Each argument's size, and whether it is local memory and so has no value.
    sizes: SmallVec<[(u32, bool); 12]>,
    values: SmallVec<[u8; 256]>,
}

impl Launch {
    pub fn new(kernel: Raw, global: &[usize], group: &[usize], args: &[Arg]) -> Self {
        let mut values = SmallVec::new();
        let copy = |arg: &Arg| {
            arg.with_value(|size, value| {
                values.extend_from_slice(value.unwrap_or_default());
                (size as u32, value.is_none())
            })
        };
        let sizes = args.iter().map(copy).collect();
        let [global, group] = [global, group].map(|range| range.iter().copied().collect());
        Self { kernel, global, group, sizes, values }
    }

    fn enqueue(&self, queue: Raw) -> Result<()> {
        let mut rest = &self.values[..];
        let arg = |&(size, is_local): &(u32, bool)| match is_local {
            true => Arg::Local(size as usize),
            false => Arg::Bytes(rest.split_off(..size as usize).unwrap_or_default()),
        };
        let args: SmallVec<[_; 12]> = self.sizes.iter().map(arg).collect();
        enqueue(queue, self.kernel, &self.global, &self.group, &args)
    }
}

impl Job {
    fn run(&self) -> Result<()> {
        self.fate.check()?;
        let queue = self.queue;
        let finish = || call!(clFinish(queue));
        let attempt = || match &self.command {
            Command::Launch(launch) => launch.enqueue(queue),
            Command::Read { buffer, bytes, target } => {
                read(queue, *buffer, bytes, *target, null_mut())
            }
            Command::Finish => finish(),
        };
        let is_wait = matches!(self.command, Command::Finish);
        // The caller has gone on, so this is the last chance. A shortage may pass with the queue.
        attempt().or_else(|error| match error {
            Error::OpenCl { code, .. } if is_wait && code != CL_OUT_OF_HOST_MEMORY => Err(error),
            _ => finish().and_then(|()| attempt()),
        })?;
        // If this fails, so will the next wait.
        if !is_wait && UNFINISHED.load(Ordering::Relaxed) == 1 {
            call!(clFlush(queue)).ok();
        }
        Ok(())
    }
}

/// Returns whether the relay takes the job. If it does and the job fails, the device is lost.
pub(super) fn offer(job: impl FnOnce() -> Job) -> bool {
    let Some(Relay { jobs, thread }) = RELAY.as_ref() else { return false };
    if IS_AWAKE.load(Ordering::Relaxed) {
        UNFINISHED.fetch_add(1, Ordering::Relaxed);
        jobs.send(Some(job())).expect("the relay never ends");
        return true;
    }
    let is_busy =
        LAST_OFFER.replace(Some(Instant::now())).is_some_and(|last| last.elapsed() < LINGER);
    if is_busy && !IS_WAKING.swap(true, Ordering::Relaxed) {
        super::os::keep_apart(thread);
        jobs.try_send(None).ok();
    }
    false
}

pub(super) fn wait_until_idle() {
    for round in 0.. {
        if UNFINISHED.load(Ordering::Acquire) == 0 || IS_RELAY.get() {
            break;
        }
        pause(round);
    }
}

/// Lets other threads run now and then, in case the one that is awaited has no core.
fn pause(round: u64) {
    if round % 256 == 255 { std::thread::yield_now() } else { std::hint::spin_loop() }
}

fn serve(jobs: &Receiver<Option<Job>>) {
    IS_RELAY.set(true);
    for job in std::iter::from_fn(|| next(jobs)).flatten() {
        if let Err(error) = job.run() {
            job.fate.lose(error);
        }
        UNFINISHED.fetch_sub(1, Ordering::Release);
    }
}

fn next(jobs: &Receiver<Option<Job>>) -> Option<Option<Job>> {
    IS_AWAKE.store(true, Ordering::Relaxed);
    let start = Instant::now();
    for round in (0..).take_while(|_| start.elapsed() < LINGER) {
        if let Ok(job) = jobs.try_recv() {
            return Some(job);
        }
        pause(round);
    }
    IS_WAKING.store(false, Ordering::Relaxed);
    IS_AWAKE.store(false, Ordering::Relaxed);
    jobs.recv().ok()
}
