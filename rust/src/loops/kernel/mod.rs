//! Runs rounds as the work-items of one kernel, or in order in a single work-item.
//!
//! A kernel writes new buffers. If a round traps, the rounds before it are launched again, and the interpreter
//! takes over there. A launch takes only as many rounds as are sure to end within a fraction of a second.

mod depend;
mod flow;
mod launch;
mod nest;
mod plan;
mod text;

use super::Run;
use super::cost::Estimate;
use super::ir::{ArrayInfo, Program};
use super::prim::Prim;
use super::workspace::Entry;
use crate::error::{Error, Result};
use crate::placement::Prices;
use crate::runtime::{Device, DeviceInfo};
use crate::shape::MAX_LEN;
use launch::{Launch, Launched, group_size};
use nest::Nest;
use plan::{Layout, Mode, Plan, inner_counts};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use text::Text;

/// A round whose loops depend on the data may first take so many operations, or so many times its estimate.
const LEAST_FUEL: f64 = 16384.0;
const FUEL_MARGIN: f64 = 8.0;
const FUEL_GROWTH: f64 = 16.0;
const MAX_FUEL: f64 = (1 << 30) as f64;
/// With no more operations than this, no count of increments passes 32 bits.
const MAX_COUNTING_OPERATIONS: f64 = 1.6e10;
const MAX_ARRAYS: usize = 48;

/// These are cautious figures for a kind of device, in nanoseconds.
pub struct Speed {
    /// The whole device does so many operations in that time, and one work-item takes so long for each.
    rate: f64,
    latency: f64,
    /// A copy on the device takes so long for each byte.
    copied_byte: f64,
    longest_launch: f64,
    /// A kernel should save this much before it is compiled. The cache on disk makes a compile rare.
    pub compile: f64,
}

impl Speed {
    /// Without a device, it returns the figures of a modest GPU.
    pub fn of(info: Option<&DeviceInfo>) -> Self {
        let units = info.map_or(32.0, |info| info.compute_units as f64);
        match info.is_some_and(|info| info.is_cpu) {
            true => Self {
                rate: 2.0 * units,
                latency: 0.5,
                copied_byte: 0.2,
                longest_launch: 1e9,
                compile: 300e6,
            },
            false => Self {
                rate: 4.0 * units,
                latency: 10.0,
                copied_byte: 0.004,
                longest_launch: 0.25e9,
                compile: 10e6,
            },
        }
    }
}

/// These are the kernels of one program.
pub struct Kernels {
    /// The deepest parallel nest comes first, and the serial one last.
    nests: Vec<std::result::Result<Nest, String>>,
    /// Each text is known by its nest, its layout and its device's number. The device keeps the kernel.
    texts: FxHashMap<(usize, Layout, usize), Rc<Text>>,
    /// The rounds of the present entry have needed so many times their first fuel.
    fuel_factor: f64,
}

/// A proposal is a launch that could be made.
pub struct Proposal<'a> {
    nest: usize,
    plan: Plan<'a>,
    estimate: Estimate,
    pub is_serial: bool,
    /// The result depends on the order in which the kernel adds or multiplies.
    pub rounds_differently: bool,
}

impl Kernels {
    pub fn new(program: &Program) -> Self {
        let used = || program.arrays.iter().filter(|info| info.is_used);
        let nests = match used().find(|info| info.is_resizable) {
            Some(info) => vec![Err(match info.source.or(info.target) {
                Some(binding) => format!(
                    "{} changes its size, or is assigned as a whole",
                    program.bindings[binding].place
                ),
                None => "a round needs a matrix of its own that is not small".into(),
            })],
            None if used().count() > MAX_ARRAYS => {
                vec![Err("the loop has too many matrices".into())]
            }
            None => {
                Nest::parallel(program).into_iter().chain([Ok(Nest::serial(program))]).collect()
            }
        };
        Self { nests, texts: FxHashMap::default(), fuel_factor: 1.0 }
    }

    /// An entry begins with the same fuel each time, so that its launches, and so its sums, are the same.
    pub fn begin_entry(&mut self) {
        self.fuel_factor = 1.0;
    }

    /// Returns a launch of at most so many rounds in parallel, or the reason why there is none.
    pub fn parallel<'a>(
        &self,
        program: &Program,
        entry: &Entry<'a>,
        first: usize,
        most: usize,
        speed: &Speed,
    ) -> std::result::Result<Proposal<'a>, String> {
        let mut reason = String::new();
        for k in 0..self.nests.len().max(2) - 1 {
            match self.propose(k, program, entry, first, most, speed) {
                Ok(proposal) => return Ok(proposal),
                Err(why) => reason = why,
            }
        }
        Err(reason)
    }

    pub fn serial<'a>(
        &self,
        program: &Program,
        entry: &Entry<'a>,
        first: usize,
        most: usize,
        speed: &Speed,
    ) -> Option<Proposal<'a>> {
        self.propose(self.nests.len() - 1, program, entry, first, most, speed).ok()
    }

    fn fuel(&self, estimate: &Estimate) -> f64 {
        (FUEL_MARGIN * estimate.operations).max(LEAST_FUEL) * self.fuel_factor
    }

    fn propose<'a>(
        &self,
        k: usize,
        program: &Program,
        entry: &Entry<'a>,
        first: usize,
        most: usize,
        speed: &Speed,
    ) -> std::result::Result<Proposal<'a>, String> {
        let nest = self.nests[k].as_ref().map_err(String::clone)?;
        let estimate = nest.work.estimate(program, &entry.words, &|_| false);
        let worst =
            estimate.operations + if estimate.is_unbounded { self.fuel(&estimate) } else { 0.0 };
        let items =
            inner_counts(nest, entry).into_iter().map(|count| count as f64).product::<f64>();
        let in_series = speed.longest_launch / speed.latency;
        let budget = match nest.is_serial {
            true => in_series,
            false if nest.counted.is_empty() => speed.longest_launch * speed.rate,
            false => (speed.longest_launch * speed.rate).min(MAX_COUNTING_OPERATIONS),
        };
        let rounds = ((budget / worst).min(MAX_LEN as f64) / items).min(most as f64) as usize;
        if rounds == 0 || items == 0.0 || worst > in_series.min(MAX_FUEL) {
            return Err("a round is too long for one launch".into());
        }
        let plan = Plan::new(program, nest, entry, first, rounds)?;
        let is_empty = |(info, mode): (&ArrayInfo, &Mode)| {
            *mode != Mode::Unused
                && info
                    .source
                    .or(info.target)
                    .is_none_or(|binding| plan.entry.found[binding].content.len() == 0)
        };
        if program.arrays.iter().zip(&plan.layout.modes).any(is_empty) {
            return Err("a matrix grows".into());
        }
        let rounds_differently =
            nest.folds.iter().any(|fold| matches!(fold.1, Prim::Add | Prim::Multiply));
        Ok(Proposal { nest: k, plan, estimate, is_serial: nest.is_serial, rounds_differently })
    }

    pub fn has_compiled(&self, proposal: &Proposal) -> bool {
        self.texts.keys().any(|key| key.0 == proposal.nest && key.1 == proposal.plan.layout)
    }

    /// Runs the rounds of a proposal, up to the first that traps. The entry is the one that it was made for,
    /// or that entry after its matrices were sent. Nothing has changed if this fails.
    pub fn run(
        &mut self,
        program: &Program,
        entry: &Entry,
        device: &Rc<Device>,
        first: usize,
        proposal: &Proposal,
    ) -> Result<Run> {
        let (k, speed) = (proposal.nest, Speed::of(Some(&device.info)));
        let stopped = |trap, is_too_long| Run {
            rounds: 0,
            vars: Vec::new(),
            arrays: Vec::new(),
            trap,
            is_too_long,
            operations: 0.0,
        };
        let (mut most, mut outcome) = (proposal.rounds(), stopped(None, false));
        while most > 0 {
            let Ok(attempt) = self.propose(k, program, entry, first, most, &speed) else {
                return Ok(Run { is_too_long: outcome.trap.is_none(), ..outcome });
            };
            let (text, fuel) =
                (self.text(program, device, &attempt)?, self.fuel(&attempt.estimate) as usize);
            let nest = self.nests[k].as_ref().map_err(|reason| Error::Internal(reason.clone()))?;
            match (Launch { device, program, nest, plan: &attempt.plan, first, fuel }).run(&text)? {
                Launched::Done(vars, arrays) => {
                    let outcome =
                        if attempt.rounds() == most { outcome } else { stopped(None, false) };
                    return Ok(Run {
                        rounds: attempt.rounds(),
                        vars,
                        arrays,
                        operations: attempt.operations(),
                        ..outcome
                    });
                }
                Launched::Trapped(round, note) => {
                    (most, outcome) = (round, stopped(Some(note), false))
                }
                Launched::OutOfFuel(round) => {
                    self.fuel_factor *= FUEL_GROWTH;
                    if self.propose(k, program, entry, first, most, &speed).is_err() {
                        self.fuel_factor /= FUEL_GROWTH;
                        (most, outcome) = (round, stopped(None, true));
                    }
                }
            }
        }
        Ok(outcome)
    }

    fn text(
        &mut self,
        program: &Program,
        device: &Device,
        proposal: &Proposal,
    ) -> Result<Rc<Text>> {
        let nest =
            self.nests[proposal.nest].as_ref().map_err(|reason| Error::Internal(reason.clone()))?;
        let (layout, burns_fuel) = (&proposal.plan.layout, proposal.estimate.is_unbounded);
        let write = || {
            text::write(
                program,
                nest,
                layout,
                burns_fuel,
                group_size(device, nest),
                device.info.argument_bytes,
            )
            .into()
        };
        Ok(self
            .texts
            .entry((proposal.nest, layout.clone(), device.info.number))
            .or_insert_with(write)
            .clone())
    }
}

impl Proposal<'_> {
    /// Returns how many rounds of the outermost loop it takes.
    pub fn rounds(&self) -> usize {
        self.plan.counts[0]
    }

    fn operations(&self) -> f64 {
        self.estimate.operations * self.plan.counts.iter().product::<usize>() as f64
    }

    /// Returns the nanoseconds that it would take, with its transfers.
    pub fn time(&self, program: &Program, speed: &Speed, prices: &Prices) -> f64 {
        let in_series = if self.is_serial { self.operations() } else { self.estimate.operations };
        let mut time =
            2.0 * prices.wait + (self.operations() / speed.rate).max(in_series * speed.latency);
        for (array, info) in program.arrays.iter().enumerate() {
            let binding = info.source.or(info.target);
            let Some(matrix) =
                binding.and_then(|binding| self.plan.entry.found[binding].content.matrix())
            else {
                continue;
            };
            let (mode, bytes) =
                (self.plan.layout.modes[array], matrix.shape.len() * info.elem.bytes());
            let is_overwritten =
                mode == Mode::Cells { reads_old: false } && self.plan.borders[array].is_none();
            if mode != Mode::Unused && !is_overwritten && matrix.device.is_none() {
                time += prices.upload(bytes);
            }
            if info.target.is_some() {
                // A matrix that was on the host is likely to be needed there again.
                time += speed.copied_byte * bytes as f64
                    + if matrix.device.is_none() { prices.download(bytes) } else { 0.0 };
            }
        }
        time
    }
}
