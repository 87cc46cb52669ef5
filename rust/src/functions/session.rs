//! What Scilab holds, the current device, and the life of one call.

use super::auto::Placement;
use super::handles::Handles;
use super::request::Request;
use super::{Call, Function, Output, Outputs, Resource, Role, Value, selections};
use crate::dialect::prefers_single;
use crate::error::{Error, Result};
use crate::fallback::{Fallback, Reason};
use crate::placement::Cost;
use crate::profile;
use crate::run::{Array, Held, Retention, Sites, evaluate_all, forget_reductions, relieve};
use crate::runtime::{Device, DeviceInfo, Inventory};
use rustc_hash::FxHasher;
use std::hash::Hasher;
use std::rc::Rc;

/// This is what placement remembers of a value.
#[derive(Clone, Copy, Default)]
pub struct History {
    /// The value, or one that it was computed from, went to the device at this site.
    pub origin: u64,
    /// Scalar code has spent so long on its elements, since it was last used as a whole.
    pub access_time: f64,
}

struct Entry {
    content: Content,
    history: History,
    /// The value is the copy of a regular matrix, and goes when memory is short.
    is_copy: bool,
}

enum Content {
    /// The hold is lifted while the matrix is a temporary of the running call, so that no kernel
    /// stores it for later.
    Matrix(Array, Option<Held>),
    Resource(Rc<dyn Resource>),
}

impl Entry {
    fn matrix(&self) -> Option<&Array> {
        match &self.content {
            Content::Matrix(array, _) => Some(array),
            Content::Resource(_) => None,
        }
    }
}

/// This is how a call ended, unless it failed.
pub enum Outcome {
    Done(Outputs),
    Fallback(Fallback),
}

pub struct Session {
    handles: Handles<Entry>,
    started: Vec<Rc<Device>>,
    current: Option<Rc<Device>>,
    /// The number of the device that `gpuDevice` named. It outlasts a reset.
    chosen: Option<usize>,
    retention: Retention,
    sites: Sites,
    /// The latest call to fall back to the host had this name and reason.
    latest_reason: Option<(&'static str, Reason)>,
    /// Each host call that is running has its reason. The innermost comes last.
    host_calls: Vec<Reason>,
    /// The IDs among the running call's arguments.
    pub(super) arguments: Vec<u64>,
    pub placement: Placement,
    /// The running call's results get this history.
    pub(super) history: History,
    /// The running call places its doubles in single precision.
    pub(super) makes_singles: bool,
    /// The running call has uploaded the arguments with these numbers, for the gateway to keep.
    pub copies: Vec<(usize, Output)>,
}

impl Session {
    pub fn new() -> Self {
        Self {
            handles: Handles::new(),
            started: Vec::new(),
            current: None,
            chosen: None,
            retention: Retention::default(),
            sites: Sites::default(),
            latest_reason: None,
            host_calls: Vec::new(),
            arguments: Vec::new(),
            placement: Placement::default(),
            history: History::default(),
            makes_singles: false,
            copies: Vec::new(),
        }
    }

    /// The current device. The first use starts the driver.
    pub fn device(&mut self) -> Result<Rc<Device>> {
        match (&self.current, self.chosen) {
            (Some(device), _) => device.check_alive().map(|()| device.clone()),
            (None, Some(number)) => self.choose(&number.to_string()),
            (None, None) => Ok(self.adopt(Inventory::take()?.open_default()?)),
        }
    }

    /// Makes current the device that a number or part of a name means.
    pub fn choose(&mut self, wanted: &str) -> Result<Rc<Device>> {
        let survey = Inventory::take()?;
        let info = survey.find(wanted)?;
        let started = self.started.iter().find(|device| device.info.number == info.number);
        let device = started.cloned().map_or_else(|| info.open(), Ok)?;
        self.chosen = Some(info.number);
        self.drop_copies();
        Ok(self.adopt(device))
    }

    fn adopt(&mut self, device: Rc<Device>) -> Rc<Device> {
        if !self.started.iter().any(|other| Rc::ptr_eq(other, &device)) {
            self.started.push(device.clone());
        }
        self.placement.is_unavailable = false;
        self.current.insert(device).clone()
    }

    /// The current device, without starting one.
    pub fn current(&self) -> Option<&DeviceInfo> {
        self.current.as_ref().map(|device| &device.info)
    }

    /// Drops everything that Scilab holds, and closes the devices.
    pub fn reset(&mut self) {
        self.handles.clear();
        self.retention = Retention::default();
        self.sites.forget();
        self.current = None;
        self.placement.is_unavailable = false;
        self.started.drain(..).for_each(|device| device.close());
    }

    /// See `Device::explain`. The device is that of the call with these arguments.
    pub fn explain(&self, error: Error, args: &[Value]) -> Error {
        let of_argument = args.iter().find_map(Value::as_gpu).map(|array| array.device());
        match of_argument.or(self.current.as_ref()) {
            Some(device) => device.explain(error),
            None => error,
        }
    }

    /// Forgets what was predicted of earlier loops, so that a program's second run needs the same kernels as its first.
    pub(super) fn begin_program(&self) {
        self.sites.forget();
        self.started.iter().for_each(|device| forget_reductions(device));
    }

    /// Tells whether any value is on a device alone.
    pub(super) fn has_resident_values(&self) -> bool {
        self.handles.values().any(|entry| !entry.is_copy)
    }

    pub fn started_devices(&self) -> impl Iterator<Item = &Rc<Device>> {
        self.started.iter()
    }

    pub fn matrices(&self) -> impl Iterator<Item = &Array> {
        self.handles.values().filter_map(Entry::matrix)
    }

    pub fn matrix(&self, id: u64) -> Option<&Array> {
        self.handles.get(id)?.matrix()
    }

    pub fn history_of(&self, id: u64) -> Option<History> {
        self.handles.get(id).map(|entry| entry.history)
    }

    pub(super) fn history_of_mut(&mut self, id: u64) -> Option<&mut History> {
        self.handles.get_mut(id).map(|entry| &mut entry.history)
    }

    /// Debits the download of the running call's argument to its origin.
    pub(super) fn note_download(&self, bytes: usize) {
        let origin = self
            .arguments
            .first()
            .and_then(|&id| self.history_of(id))
            .map_or(0, |history| history.origin);
        if origin != 0 {
            self.placement.ledgers.debit(origin, self.prices().download(bytes));
        }
    }

    /// Notes that the host has the elements of a value that the user takes for a regular matrix.
    pub fn note_copy(&mut self, id: u64) {
        self.handles.get_mut(id).into_iter().for_each(|entry| entry.is_copy = true);
    }

    fn drop_copies(&mut self) {
        let in_use = &self.arguments;
        self.handles.retain(|id, entry| !entry.is_copy || in_use.contains(&id));
    }

    pub(super) fn bytes_of_copies(&self) -> usize {
        let bytes = |entry: &Entry| match &entry.content {
            Content::Matrix(array, _) => array.bytes_below_alone(),
            Content::Resource(resource) => resource.bytes(),
        };
        self.handles.values().filter(|entry| entry.is_copy).map(bytes).sum()
    }

    /// Counts the matrices and whatever else holds device memory, but not the copies of regular matrices.
    pub fn live_count(&self) -> usize {
        let takes_memory =
            |entry: &Entry| !matches!(&entry.content, Content::Resource(held) if held.bytes() == 0);
        self.handles.values().filter(|entry| !entry.is_copy && takes_memory(entry)).count()
    }

    /// Returns the dense matrix behind an ID, as an argument of the call about to run, if its device is alive.
    #[inline(always)]
    pub fn matrix_argument(&mut self, id: u64, temporary: bool) -> Option<Array> {
        let Content::Matrix(array, held) = &mut self.handles.get_mut(id)?.content else {
            return None;
        };
        array.device().check_alive().ok()?;
        self.arguments.push(id);
        held.take_if(|_| temporary);
        Some(array.clone())
    }

    /// Does likewise for any value. `gpuFree` alone takes a stale ID, or one on a lost device.
    pub fn argument(
        &mut self,
        function: &Function,
        id: u64,
        temporary: bool,
    ) -> Result<Value<'static>> {
        if let Some(array) = self.matrix_argument(id, temporary) {
            return Ok(Value::Gpu { array, temporary });
        }
        self.arguments.push(id);
        match self.handles.get(id).map(|entry| &entry.content) {
            Some(Content::Resource(resource)) => Ok(Value::Resource(resource.clone())),
            _ if function.name == "gpuFree" => Ok(Value::Other),
            Some(Content::Matrix(array, _)) => array.device().check_alive().and(Err(Error::Freed)),
            None => Err(Error::Freed),
        }
    }

    /// Follows every call, however it ended.
    pub fn end_call(&mut self, function: &Function) {
        let is_whole_use =
            !matches!(function.cost, Cost::None | Cost::Extraction | Cost::Insertion);
        for id in self.arguments.drain(..) {
            if let Some(Entry { content: Content::Matrix(array, held), history, .. }) =
                self.handles.get_mut(id)
            {
                held.get_or_insert_with(|| Held::new(array.clone()));
                if is_whole_use {
                    history.access_time = 0.0;
                }
            }
        }
        self.copies.clear();
    }

    pub fn run(&mut self, request: &Request) -> Result<Outcome> {
        let function = request.function;
        self.makes_singles = request.is_open() && prefers_single();
        // The steps of a macro that stands in for a function inherit the origin of its call.
        let inherits = request.operands.iter().any(|operand| operand.is_placed);
        self.history =
            History { origin: if inherits { self.history.origin } else { 0 }, access_time: 0.0 };
        let admitted = check_counts(function, request.args.len(), request.outputs)
            .and_then(|()| self.place(request));
        let error = match admitted {
            Ok(()) => match self.run_with_retries(request) {
                Ok(results) => return Ok(Outcome::Done(results)),
                Err(error) => error,
            },
            Err(error) => error,
        };
        self.fall_back(request, error).map(Outcome::Fallback)
    }

    /// Returns how a call that the core has not run goes on, unless it fails.
    #[inline(never)]
    fn fall_back(&mut self, request: &Request, error: Error) -> Result<Fallback> {
        let function = request.function;
        let fallback = match error {
            Error::Declined(fallback) if function.role != Role::Own => fallback,
            // The host's answer to arithmetic on counts, say, is exact where singles would round.
            Error::NoDoubles(_) if request.is_open() || has_host_version(function) => {
                Fallback::Host(Reason::NoDoubles)
            }
            error if !request.is_open() || matches!(error, Error::Interrupted) => {
                return Err(error);
            }
            Error::OutOfMemory { .. } | Error::TooLarge { .. } | Error::ProcessLimit { .. } => {
                self.placement.warn_of_size();
                Fallback::Host(Reason::TooLarge)
            }
            // If the program is at fault, Scilab says so in its own words.
            error => {
                log::debug!("{} runs on the host: {error}", function.name);
                Fallback::Host(Reason::DeviceFailed)
            }
        };
        if let Fallback::Host(reason) = fallback {
            self.latest_reason = Some((function.name, reason));
        }
        Ok(fallback)
    }

    /// Notes that the gateway runs a call on the host, and returns why. A function with no row has never
    /// reached the core.
    pub(super) fn begin_host_call(&mut self, name: &str) -> Reason {
        let latest = self.latest_reason.take().filter(|latest| name.ends_with(latest.0));
        let reason = latest.map_or(Reason::NoDeviceVersion, |latest| latest.1);
        self.host_calls.push(reason);
        reason
    }

    pub(super) fn end_host_call(&mut self) -> Reason {
        self.host_calls.pop().unwrap_or(Reason::NoDeviceVersion)
    }

    fn run_with_retries(&mut self, request: &Request) -> Result<Outputs> {
        let Request { function, args, .. } = *request;
        // These two tell or change how much memory is held.
        self.retention
            .review(function.role == Role::Own && ["gpuStats", "gpuTrim"].contains(&function.name));
        let site = note_reads(function, args);
        let attempt = |session: &mut Self| {
            profile::because(function.name, || session.attempt(request, site))
                .map_err(|error| session.explain(error, args))
        };
        self.keep_promises(true);
        let mut outcome = attempt(self);
        self.keep_promises(false);
        if let Err(error) = outcome {
            self.allow_eviction(false);
            outcome = self.recover(error, attempt);
            self.allow_eviction(true);
        }
        outcome
    }

    /// Makes room and tries a call again, if it was memory that it lacked.
    #[cold]
    fn recover(
        &mut self,
        error: Error,
        attempt: impl Fn(&mut Self) -> Result<Outputs>,
    ) -> Result<Outputs> {
        let mut outcome = Err(error);
        if let Err(Error::Crowded) = outcome {
            self.relieve();
            outcome = attempt(self);
        }
        // A driver may report a shortage late, and then emptying the caches may be all that it takes.
        let mut is_first = true;
        while let Err(Error::OutOfMemory { .. } | Error::ProcessLimit { .. }) = outcome {
            self.trim()?;
            if !(self.relieve() | std::mem::take(&mut is_first)) {
                break;
            }
            self.trim()?;
            outcome = attempt(self);
        }
        if let Err(Error::OutOfMemory { .. }) = outcome {
            self.allow_eviction(true);
            outcome = attempt(self);
        }
        outcome
    }

    fn allow_eviction(&self, is_allowed: bool) {
        self.started.iter().for_each(|device| device.allow_eviction(is_allowed));
    }

    fn keep_promises(&self, are_kept: bool) {
        self.started.iter().for_each(|device| device.keep_promises(are_kept));
    }

    fn relieve(&self) -> bool {
        relieve(&self.matrices().cloned().collect::<Vec<_>>())
    }

    /// Empties the caches of all devices.
    pub fn trim(&mut self) -> Result<()> {
        self.drop_copies();
        self.started.iter().try_for_each(|device| device.trim())
    }

    fn attempt(&mut self, request: &Request, site: u64) -> Result<Outputs> {
        let Request { function, mut args, outputs, .. } = *request;
        let moved;
        if request.has_moves(self.started.len() > 1) {
            self.copies.clear();
            moved = self.move_operands(request)?;
            args = &moved;
        }
        let mut results = selections::run(&mut Call { function, args, outputs, session: self })?;
        results.truncate(outputs);
        for result in results.iter_mut().filter(|_| request.is_open()) {
            if let Output::Gpu(array) = result {
                self.placement.require_room(array.device(), array.bytes())?;
                *result = Output::collapsed(array.clone());
            }
        }
        let mut fetched = Vec::new();
        for (key, result) in (site..).zip(&results) {
            match result {
                Output::Gpu(array) => {
                    self.sites.note_result(array, key);
                    array.device().check_fits(array.len(), array.uncast().elem())?;
                    array.keep_within_limits()?;
                }
                Output::Fetch(array) if array.len() > 1 || results.len() > 1 => {
                    fetched.push(array.clone())
                }
                _ => {}
            }
        }
        if !fetched.is_empty() {
            evaluate_all(&fetched)?;
        }
        for result in &mut results {
            if let Output::Fetch(array) = result
                && array.len() == 1
            {
                *result = super::memory::fetch_scalar(array)?;
            }
        }
        Ok(results)
    }

    pub fn hold_matrix(&mut self, array: &Array) -> Result<u64> {
        array.promise_room();
        self.hold(Content::Matrix(array.clone(), Some(Held::new(array.clone()))))
    }

    /// Holds a matrix that no call has made, and that so has no history.
    pub fn hold_new_matrix(&mut self, array: &Array) -> Result<u64> {
        self.history = History::default();
        self.hold_matrix(array)
    }

    pub fn hold_resource(&mut self, resource: &Rc<dyn Resource>) -> Result<u64> {
        self.hold(Content::Resource(resource.clone()))
    }

    fn hold(&mut self, content: Content) -> Result<u64> {
        let entry = Entry { content, history: self.history, is_copy: false };
        self.handles.insert(entry).ok_or_else(|| Error::Invalid("Too many GPU matrices.".into()))
    }

    /// Does nothing for a stale ID.
    pub fn release(&mut self, id: u64) {
        if let Some(Content::Matrix(array, held)) =
            self.handles.remove(id).map(|entry| entry.content)
        {
            drop(held);
            if !array.is_held() {
                array.end_promise();
            }
            array.note_release();
            self.retention.note_release(&array);
        }
    }
}

/// Gives the key of the expression that this call ends.
fn note_reads(function: &Function, args: &[Value]) -> u64 {
    let mut key = FxHasher::default();
    std::ptr::hash(function, &mut key);
    let size = |len: usize| u64::from(len.leading_zeros());
    for arg in args.iter().filter(|_| function.role != Role::Query) {
        key.write_u64(match arg {
            Value::Gpu { array, temporary } => {
                array.note_read(*temporary).unwrap_or_else(|| size(array.len()))
            }
            Value::Host(host) => !size(host.len()),
            Value::Identity(..) => 1,
            _ => 0,
        });
    }
    // Leaves room to number the results.
    key.finish() >> 1
}

fn has_host_version(function: &Function) -> bool {
    !matches!(function.role, Role::Own | Role::Hook)
        || ["extraction", "selection", "insertion"].contains(&function.name)
}

fn check_counts(function: &Function, inputs: usize, outputs: usize) -> Result<()> {
    let (least, most) = (*function.inputs.start(), *function.inputs.end());
    match function.role {
        _ if function.inputs.contains(&inputs) && outputs <= function.max_outputs => Ok(()),
        Role::Own if outputs > function.max_outputs => {
            Err(Error::OutputCount(function.max_outputs))
        }
        Role::Own if least == most => Err(Error::InputCount(least.to_string())),
        Role::Own if most == super::MANY => Err(Error::InputCount(format!("at least {least}"))),
        Role::Own => Err(Error::InputCount(format!("{least} to {most}"))),
        _ => Err(Error::fallback(Reason::Form)),
    }
}
