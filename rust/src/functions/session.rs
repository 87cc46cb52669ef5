//! What Scilab holds, the current device, and the life of one call.

use super::handles::Handles;
use super::{Call, Function, Output, Outputs, Resource, Role, Value, selections};
use crate::error::{Error, Result};
use crate::fallback::{Fallback, Reason};
use crate::profile;
use crate::run::{Array, Held, Retention, Sites, evaluate_all, relieve};
use crate::runtime::{Device, DeviceInfo, Inventory};
use rustc_hash::FxHasher;
use std::hash::Hasher;
use std::rc::Rc;

enum Entry {
    /// The hold is lifted while the matrix is a temporary of the running call, so that no kernel
    /// stores it for later.
    Matrix(Array, Option<Held>),
    Resource(Rc<dyn Resource>),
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
    pub(super) sites: Sites,
    /// The latest call fell back to the host for this reason.
    latest_reason: Option<Reason>,
    /// Each host call that is running has its reason. The innermost comes last.
    host_calls: Vec<Reason>,
    /// The IDs among the running call's arguments.
    pub(super) arguments: Vec<u64>,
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
        Ok(self.adopt(device))
    }

    fn adopt(&mut self, device: Rc<Device>) -> Rc<Device> {
        if !self.started.iter().any(|other| Rc::ptr_eq(other, &device)) {
            self.started.push(device.clone());
        }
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
        self.started.drain(..).for_each(|device| device.close());
    }

    /// See `Device::explain`. The device is that of the call with these arguments.
    pub fn explain(&self, error: Error, args: &[Value]) -> Error {
        let of_argument = args.iter().find_map(|arg| match arg {
            Value::Gpu { array, .. } => Some(array.device()),
            _ => None,
        });
        match of_argument.or(self.current.as_ref()) {
            Some(device) => device.explain(error),
            None => error,
        }
    }

    pub fn started_devices(&self) -> impl Iterator<Item = &Rc<Device>> {
        self.started.iter()
    }

    pub fn matrices(&self) -> impl Iterator<Item = &Array> {
        self.handles.values().filter_map(|entry| match entry {
            Entry::Matrix(array, _) => Some(array),
            Entry::Resource(_) => None,
        })
    }

    /// Matrices and whatever else holds device memory.
    pub fn live_count(&self) -> usize {
        self.handles
            .values()
            .filter(|entry| !matches!(entry, Entry::Resource(held) if held.bytes() == 0))
            .count()
    }

    /// The value behind an ID, as an argument of the call about to run. `gpuFree` alone takes a
    /// stale one, or one on a lost device.
    pub fn argument(
        &mut self,
        function: &Function,
        id: u64,
        temporary: bool,
    ) -> Result<Value<'static>> {
        self.arguments.push(id);
        let frees = || function.name == "gpuFree";
        match self.handles.get_mut(id) {
            Some(Entry::Matrix(array, held)) => {
                array.device().check_alive().or_else(|lost| frees().then_some(()).ok_or(lost))?;
                held.take_if(|_| temporary);
                Ok(Value::Gpu { array: array.clone(), temporary })
            }
            Some(Entry::Resource(resource)) => Ok(Value::Resource(resource.clone())),
            None if frees() => Ok(Value::Other),
            None => Err(Error::Freed),
        }
    }

    /// Follows every call, however it ended.
    pub fn end_call(&mut self) {
        for id in self.arguments.drain(..) {
            if let Some(Entry::Matrix(array, held)) = self.handles.get_mut(id) {
                held.get_or_insert_with(|| Held::new(array.clone()));
            }
        }
    }

    pub fn run(
        &mut self,
        function: &'static Function,
        args: &[Value],
        outputs: usize,
    ) -> Result<Outcome> {
        let fallback = match self.run_with_retries(function, args, outputs) {
            Ok(results) => return Ok(Outcome::Done(results)),
            Err(Error::Declined(fallback)) if function.role != Role::Own => fallback,
            // The host's answer to arithmetic on counts, say, is exact where singles would round.
            Err(Error::NoDoubles(_)) if has_host_version(function) => {
                Fallback::Host(Reason::NoDoubles)
            }
            Err(error) => return Err(error),
        };
        if let (Fallback::Host(reason), true) = (fallback, has_host_version(function)) {
            self.latest_reason = Some(reason);
        }
        Ok(Outcome::Fallback(fallback))
    }

    /// Notes that the gateway runs a call on the host. A function with no row has never reached the core.
    pub(super) fn begin_host_call(&mut self) {
        self.host_calls.push(self.latest_reason.take().unwrap_or(Reason::NoDeviceVersion));
    }

    pub(super) fn end_host_call(&mut self) -> Reason {
        self.host_calls.pop().unwrap_or(Reason::NoDeviceVersion)
    }

    fn run_with_retries(
        &mut self,
        function: &'static Function,
        args: &[Value],
        outputs: usize,
    ) -> Result<Outputs> {
        check_counts(function, args.len(), outputs)?;
        // These two tell or change how much memory is held.
        self.retention.review(["gpuStats", "gpuTrim"].contains(&function.name));
        let site = note_reads(function, args);
        let attempt = |session: &mut Self| {
            profile::because(function.name, || session.attempt(function, args, outputs, site))
                .map_err(|error| session.explain(error, args))
        };
        self.keep_promises(true);
        let mut outcome = attempt(self);
        self.keep_promises(false);
        if let Err(error) = outcome {
            outcome = self.recover(error, attempt);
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
        outcome
    }

    fn keep_promises(&self, are_kept: bool) {
        self.started.iter().for_each(|device| device.keep_promises(are_kept));
    }

    fn relieve(&self) -> bool {
        relieve(&self.matrices().cloned().collect::<Vec<_>>())
    }

    /// Empties the caches of all devices.
    pub fn trim(&self) -> Result<()> {
        self.started.iter().try_for_each(|device| device.trim())
    }

    fn attempt(
        &mut self,
        function: &'static Function,
        args: &[Value],
        outputs: usize,
        site: u64,
    ) -> Result<Outputs> {
        let mut results = selections::run(&mut Call { function, args, outputs, session: self })?;
        results.truncate(outputs);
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
        self.hold(Entry::Matrix(array.clone(), Some(Held::new(array.clone()))))
    }

    pub fn hold_resource(&mut self, resource: &Rc<dyn Resource>) -> Result<u64> {
        self.hold(Entry::Resource(resource.clone()))
    }

    fn hold(&mut self, entry: Entry) -> Result<u64> {
        self.handles.insert(entry).ok_or_else(|| Error::Invalid("Too many GPU matrices.".into()))
    }

    /// Does nothing for a stale ID.
    pub fn release(&mut self, id: u64) {
        if let Some(Entry::Matrix(array, held)) = self.handles.remove(id) {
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
