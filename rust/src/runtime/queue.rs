//! The in-order command queue. OpenCL does not bound a queue, so this does.
//!
//! A wait inside the driver cannot be interrupted, so one that may be long polls instead. A wait
//! that fails leaves unknown which commands ran: the device is lost from then on.

use super::DeviceInfo;
use super::cl::{CommandQueue, Context, Event, Raw, call, create, failure};
use super::relay::{self, Command, Job};
use crate::error::{Error, Result};
use opencl3::error_codes::CL_OUT_OF_HOST_MEMORY;
use opencl3::event::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS};
use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ptr::{null, null_mut};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A marker follows every so many commands, and the host then waits for the one before it.
const COMMANDS_PER_MARKER: usize = 512;
/// A wait for more commands than this may be long, however little data they touch.
const BRIEF_COMMANDS: usize = 32;
/// The relay gains nothing on so few launches between two waits, and delays each wait.
const FEW_LAUNCHES: usize = 2;
/// After so many such waits in a row, more are expected.
const FEW_WAITS: usize = 4;
const LONGEST_NAP: Duration = Duration::from_millis(10);

/// Gives non-zero once the user has pressed Ctrl-C.
pub static IS_INTERRUPTED: OnceLock<extern "C" fn() -> c_int> = OnceLock::new();

/// Why the device was lost, if it was.
#[derive(Default)]
pub(super) struct Fate(OnceLock<Error>);

impl Fate {
    pub fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }

    /// The first cause stays.
    pub fn lose(&self, cause: Error) {
        self.0.get_or_init(|| match cause {
            Error::OpenCl { call, code, name } => Error::DeviceLost { call, code, name },
            other => other,
        });
    }
}

pub(super) struct Queue {
    marker: RefCell<Option<Event>>,
    since_marker: Cell<usize>,
    /// The bytes that the commands since the last wait touch, and how many take only a moment.
    backlog_bytes: Cell<usize>,
    brief_bytes: usize,
    /// How long to poll without sleeping. A CPU device needs the core itself.
    spin: Duration,
    /// No command was given since the last `finish`.
    is_finished: Cell<bool>,
    launches_since_wait: Cell<usize>,
    /// The latest waits in a row that followed few launches.
    prompt_waits: Cell<usize>,
    /// The relay gave the last command. The driver is slow to change threads, so it gives the wait too.
    is_relayed: Cell<bool>,
    fate: Arc<Fate>,
    handle: CommandQueue,
}

impl Queue {
    pub fn new(context: &Context, info: &DeviceInfo) -> Result<Self> {
        let apart = !info.is_cpu && !info.unified_memory;
        Ok(Self {
            marker: RefCell::default(),
            since_marker: Cell::new(0),
            backlog_bytes: Cell::new(0),
            brief_bytes: match (info.is_cpu, apart) {
                (true, _) => 32 << 20,
                (_, false) => 256 << 20,
                (_, true) => 1 << 30,
            },
            spin: Duration::from_micros(if apart { 50_000 } else { 200 }),
            is_finished: Cell::new(true),
            launches_since_wait: Cell::new(0),
            prompt_waits: Cell::new(FEW_WAITS),
            is_relayed: Cell::new(false),
            fate: Arc::default(),
            handle: CommandQueue(create!(clCreateCommandQueue(context.0, info.id, 0))?),
        })
    }

    pub fn raw(&self) -> Raw {
        // A library makes its OpenCL calls itself.
        relay::wait_until_idle();
        self.is_relayed.set(false);
        self.is_finished.set(false);
        self.handle.0
    }

    /// Counts a launch, and returns whether the relay has taken it. It takes only a `sure` one.
    pub fn relay_launch(&self, sure: bool, launch: impl FnOnce() -> Command) -> bool {
        self.is_finished.set(false);
        self.launches_since_wait.update(|launches| launches + 1);
        let pays =
            self.prompt_waits.get() < FEW_WAITS || self.launches_since_wait.get() > FEW_LAUNCHES;
        sure && pays && self.relay(launch)
    }

    /// Returns whether the relay has taken a command that is about to be waited for.
    pub fn relay_brief(&self, command: impl FnOnce() -> Command) -> bool {
        self.is_relayed.get() && !self.may_take_long() && self.relay(command)
    }

    fn relay(&self, command: impl FnOnce() -> Command) -> bool {
        let job = || Job { queue: self.handle.0, fate: self.fate.clone(), command: command() };
        self.is_relayed.set(relay::offer(job));
        self.is_relayed.get()
    }

    /// Every launch so far has ended, or will have before the caller goes on.
    fn note_wait(&self) {
        self.backlog_bytes.set(0);
        match self.launches_since_wait.take() {
            0 => {}
            1..=FEW_LAUNCHES => self.prompt_waits.update(|waits| waits + 1),
            _ => self.prompt_waits.set(0),
        }
    }

    pub fn check_alive(&self) -> Result<()> {
        self.fate.check()
    }

    /// To be called before each command that nothing waits for, with the bytes that it touches.
    /// Coming first, it cannot fail a command that has already changed a matrix.
    pub fn admit(&self, bytes: usize) -> Result<()> {
        self.check_alive()?;
        if self.since_marker.get() >= COMMANDS_PER_MARKER {
            self.since_marker.set(0);
            let older = self.marker.replace(Some(self.mark()?));
            older.map_or_else(|| self.flush(), |older| self.poll(&older))?;
        }
        self.since_marker.set(self.since_marker.get() + 1);
        let bytes = bytes.max(self.brief_bytes / BRIEF_COMMANDS);
        self.backlog_bytes.set(self.backlog_bytes.get().saturating_add(bytes));
        Ok(())
    }

    /// As `admit`, for a command whose data say nothing of how long it takes.
    pub fn submitted(&self) -> Result<()> {
        self.admit(usize::MAX)
    }

    pub fn flush(&self) -> Result<()> {
        self.vital(call!(clFlush(self.raw())))
    }

    /// Waits for a command behind which kernels may be queued.
    pub fn wait_for_older(&self, event: &Event) -> Result<()> {
        if self.may_take_long() {
            return self.poll(event);
        }
        self.vital(call!(clWaitForEvents(1, &event.0)))
    }

    /// Waits for a command behind which no kernel is queued.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.wait_for_older(event)?;
        self.note_wait();
        Ok(())
    }

    /// To be called before a command that blocks. Costs nothing unless the wait may be long.
    pub fn prepare_to_block(&self) -> Result<()> {
        self.check_alive()?;
        if self.may_take_long() {
            self.poll(&self.mark()?)?;
        }
        self.note_wait();
        self.since_marker.set(0);
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        self.check_alive()?;
        if self.relay_brief(|| Command::Finish) {
            relay::wait_until_idle();
        } else if !self.may_take_long() {
            self.vital(call!(clFinish(self.raw())))?;
        }
        self.prepare_to_block()?;
        self.is_finished.set(true);
        Ok(())
    }

    /// As `finish`, but free if no command was given since the last one.
    pub fn catch_up(&self) -> Result<()> {
        if self.is_finished.get() { self.check_alive() } else { self.finish() }
    }

    /// Finds out whether a failed call has taken the device with it.
    pub fn probe(&self) -> Result<()> {
        self.flush().and_then(|()| self.finish()).or_else(|_| self.check_alive())
    }

    fn may_take_long(&self) -> bool {
        self.backlog_bytes.get() > self.brief_bytes
    }

    pub fn mark(&self) -> Result<Event> {
        let mut marker = null_mut();
        call!(clEnqueueMarkerWithWaitList(self.raw(), 0, null(), &mut marker))?;
        Ok(Event(marker))
    }

    /// Sleeping for a small share of the time already spent keeps the delay to that share.
    fn poll(&self, event: &Event) -> Result<()> {
        self.flush()?;
        let start = Instant::now();
        while !self.vital(has_ended(event))? {
            let waited = start.elapsed();
            if waited < self.spin {
                std::hint::spin_loop();
            } else if IS_INTERRUPTED.get().is_some_and(|is_interrupted| is_interrupted() != 0) {
                return Err(Error::Interrupted);
            } else {
                std::thread::sleep((waited / 64).min(LONGEST_NAP));
                // NVIDIA reports a fault inside a kernel at a flush.
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Takes the outcome of a call on which the queued commands depend.
    fn vital<T>(&self, outcome: Result<T>) -> Result<T> {
        if let Err(error @ Error::OpenCl { code, .. }) = &outcome
            && *code != CL_OUT_OF_HOST_MEMORY
        {
            self.fate.lose(error.clone());
        }
        self.check_alive().and(outcome)
    }
}

fn has_ended(event: &Event) -> Result<bool> {
    let (what, mut status) = (CL_EVENT_COMMAND_EXECUTION_STATUS, CL_COMPLETE);
    call!(clGetEventInfo(event.0, what, size_of::<i32>(), (&raw mut status).cast(), null_mut()))?;
    if status < 0 { Err(failure("clGetEventInfo", status)) } else { Ok(status == CL_COMPLETE) }
}
