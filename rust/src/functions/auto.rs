//! `gpuAuto`, and the choice of the device or the host for a call that the user has left open.

use super::costs::{indexed_len, priced_bytes, work_of};
use super::request::{Choice, Request};
use super::{Call, Function, Output, Outputs, Session, Value};
use crate::dialect::{prefer_single, prefers_single};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::notice;
use crate::placement::{
    Access, Cost, LARGEST_SHARE, LEAST_KEPT_LEN, LEAST_MADE_LEN, LEAST_PLACED_LEN,
    LEAST_TESTED_LEN, Ledgers, NANOSECONDS_BEFORE_START, Operands, Prices, Work,
};
use crate::runtime::Device;
use std::rc::Rc;

#[derive(Default)]
pub struct Placement {
    pub is_on: bool,
    /// Every matrix is placed, whatever that costs. Tests ask for this.
    pub places_all: bool,
    /// No device could be started, and the user has been told.
    pub(super) is_unavailable: bool,
    /// The host has spent so long, while no device was started, on work that one would do faster.
    host_time: f64,
    pub(super) ledgers: Ledgers,
}

/// These lengths spare the gateway a call to the core for small matrices.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Thresholds {
    /// `gpuAuto` is on.
    pub is_on: bool,
    /// It holds matrices in single precision.
    pub is_single: bool,
    pub is_profiling: bool,
    /// A call on shorter regular matrices stays on the host.
    pub least_placed: usize,
    /// So does a shorter one whose result will meet a GPU matrix. A shorter operand gets no copy on the device.
    pub least_kept: usize,
    /// So does a constructor with a shorter result, though that will meet a GPU matrix.
    pub least_made: usize,
}

pub fn rows() -> Vec<Function> {
    vec![Function::own("gpuAuto", 0..=2, gpu_auto)]
}

fn gpu_auto(call: &mut Call) -> Result<Outputs> {
    let (is_on, is_single) = match (call.args.len(), call.text(0), call.text(1)) {
        (0, ..) => {
            return Output::text(if call.session.placement.is_on { "on" } else { "off" }).only();
        }
        (1, Some("off"), _) => (false, false),
        (1, Some("on"), _) | (_, Some("on"), Some("double")) => (true, false),
        (_, Some("on"), Some("single")) => (true, true),
        (_, Some("on"), _) => return Err(Error::wrong_value(1, "\"single\" or \"double\"")),
        (_, Some("off"), _) => return Err(Error::InputCount("1".into())),
        _ => return Err(Error::wrong_value(0, "\"on\" or \"off\"")),
    };
    prefer_single(is_single);
    let placement = &mut call.session.placement;
    (placement.is_on, placement.is_unavailable) = (is_on, false);
    placement.places_all =
        is_on && std::env::var_os("SCIGPU_AUTO_ALL").is_some_and(|all| all == "1");
    Ok(Outputs::new())
}

impl Placement {
    pub fn thresholds(&self) -> Thresholds {
        let [least_placed, least_kept, least_made] = match self.places_all {
            true => [LEAST_TESTED_LEN; 3],
            false => [LEAST_PLACED_LEN, LEAST_KEPT_LEN, LEAST_MADE_LEN],
        };
        let is_profiling = crate::profile::is_running();
        let (is_on, is_single) = (self.is_on, prefers_single());
        Thresholds { is_on, is_single, is_profiling, least_placed, least_kept, least_made }
    }

    /// Leaves a matrix to the host unless the device has ample room for it.
    pub fn require_room(&self, device: &Device, bytes: usize) -> Result<()> {
        if bytes <= device.budget_bytes() / LARGEST_SHARE
            && bytes <= device.info.max_buffer_bytes / 2
        {
            return Ok(());
        }
        self.warn_of_size();
        Err(Error::fallback(Reason::TooLarge))
    }

    pub(super) fn warn_of_size(&self) {
        if self.is_on {
            notice::warn_once(
                "scigpu: gpuAuto leaves to the host the work that is too large for the device."
                    .into(),
            );
        }
    }
}

impl Session {
    /// Returns the prices of the current device, or those of a GPU while none is started.
    pub fn prices(&self) -> Prices {
        let cpu = self.current().filter(|info| info.is_cpu);
        cpu.map_or(Prices::GPU, |info| Prices::of_cpu(info.compute_units))
    }

    /// Returns the device for work that would take the host so many nanoseconds. There is none while the
    /// work so far would not repay starting a driver, or if no driver starts.
    pub fn device_for(&mut self, host_time: f64) -> Option<Rc<Device>> {
        let placement = &mut self.placement;
        let earlier = placement.host_time;
        placement.host_time += host_time;
        let is_due =
            placement.places_all || earlier.max(host_time / 10.0) >= NANOSECONDS_BEFORE_START;
        if placement.is_unavailable || !(is_due || self.current().is_some()) {
            return None;
        }
        let warn = |error: &Error| {
            notice::warn_once(format!("scigpu: gpuAuto runs everything on the host. {error}"))
        };
        let device = self.device().inspect_err(warn).ok();
        self.placement.is_unavailable = device.is_none();
        device
    }

    /// Falls back unless a call should run on the device. Notes where its results come from.
    #[inline]
    pub(super) fn place(&mut self, request: &Request) -> Result<()> {
        match element_access(request) {
            Some(access) => self.place_access(request, access),
            None if request.is_open() => self.place_work(request),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn place_work(&mut self, request: &Request) -> Result<()> {
        let stays = Error::fallback(Reason::NotWorthMoving);
        let work = work_of(request.function, request.args).ok_or(Error::fallback(Reason::Type))?;
        let (lens, is_expected) =
            (self.placement.thresholds(), request.occasion.choice == Choice::Expected);
        let is_resident = request.operands.iter().any(|operand| operand.is_on_device_alone);
        let least = if is_expected { lens.least_made } else { lens.least_placed };
        if !is_resident {
            let pays = self.placement.places_all || is_expected || Prices::GPU.gain(&work) > 0.0;
            if work.len < least as f64 || !pays {
                return Err(stays);
            } else if self.device_for(work.host_time).is_none() {
                let is_unavailable = self.placement.is_unavailable;
                return Err(if is_unavailable { Error::fallback(Reason::NoDevice) } else { stays });
            }
        }
        let site = request.site(&work);
        if !self.placement.places_all {
            let operands = self.locate_operands(request, &work);
            let origin = self.placement.ledgers.choose(site, &work, operands, &self.prices());
            // What will be sent anyway is never built on the host for the sake of an earlier loss.
            let is_free = is_expected && work.host_time >= operands.upload;
            self.history.origin = origin.or(is_free.then_some(site)).ok_or(stays)?;
        }
        if !is_resident && !self.has_resident_values() {
            self.begin_program();
        }
        Ok(())
    }

    fn locate_operands(&self, request: &Request, work: &Work) -> Operands {
        let (prices, mut found, mut largest) = (self.prices(), Operands::default(), 0);
        let least_kept = self.placement.thresholds().least_kept;
        for (value, operand) in request.args.iter().zip(request.operands) {
            let (bytes, history) = (priced_bytes(value), self.history_of(operand.id));
            if matches!(request.function.cost, Cost::Filled(_)) && !operand.is_on_device_alone {
                continue;
            } else if operand.is_on_device_alone {
                found.download += prices.download(bytes);
                if bytes >= largest {
                    (largest, found.origin) = (bytes, history.map(|history| history.origin));
                }
            } else if history.is_none() && bytes >= least_kept * size_of::<f64>() {
                found.upload += prices.upload(bytes);
            }
        }
        // The host's result would have to be sent.
        if request.occasion.choice == Choice::Expected {
            found.download += prices.upload(work.len as usize * size_of::<f64>());
        }
        found
    }

    /// A matrix goes to the host once scalar code has spent enough on its elements, whoever put it on the device.
    fn place_access(&mut self, request: &Request, access: Access) -> Result<()> {
        let moves = Error::fallback(Reason::ScalarCode);
        let last = request.args.len() - 1;
        let (matrix, operand, prices) =
            (&request.args[last], &request.operands[last], self.prices());
        let is_open = request.occasion.choice != Choice::Device;
        let Some(history) = self.history_of_mut(operand.id) else { return Err(moves) };
        history.access_time += prices.access(access);
        let history = *history;
        self.history = history;
        let is_worth = prices.moves_to_host(
            access,
            history.access_time,
            matrix.bytes(),
            !operand.is_on_device_alone,
        );
        let goes = match (access, matrix, &request.args[last - 1]) {
            (Access::Read, Value::Gpu { temporary, .. }, _) if operand.is_on_device_alone => {
                is_worth && !temporary
            }
            (Access::Read, ..) => true,
            (Access::Write, ..) if is_open => is_worth,
            // The gateway writes only values of the matrix's own type into a matrix of the user's.
            (_, Value::Gpu { array, .. }, Value::Host(value)) => {
                is_worth && value.elem == array.elem().on_host().real()
            }
            _ => false,
        };
        if goes { Err(moves) } else { Ok(()) }
    }
}

/// Tells whether a call reads or writes one element of a dense matrix, at regular indices.
fn element_access(request: &Request) -> Option<Access> {
    let (access, indices, matrix) = match (request.function.cost, request.args) {
        (Cost::Extraction, [indices @ .., matrix]) => (Access::Read, indices, matrix),
        (Cost::Insertion, [indices @ .., Value::Host(value), matrix]) if value.len() == 1 => {
            (Access::Write, indices, matrix)
        }
        _ => return None,
    };
    let is_regular = |index: &Value| match index {
        Value::Host(host) => host.len() == 1,
        other => matches!(other, Value::Identity(..) | Value::Range { .. }),
    };
    let shape = match matrix {
        Value::Gpu { array, .. } => array.shape(),
        Value::Host(host) => &host.shape,
        _ => return None,
    };
    (!indices.is_empty() && indices.iter().all(is_regular) && indexed_len(indices, shape)? == 1.0)
        .then_some(access)
}
