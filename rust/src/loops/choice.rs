//! Chooses where the rounds of one entry run, and runs them there. All times are estimates in nanoseconds.

use super::Run;
use super::cost::{GUESSED_ROUNDS, Work};
use super::host::{Code, Log};
use super::ir::{Cause, NoteId, Program, Stmt, Val, flattened};
use super::kernel::{Kernels, Proposal, Speed};
use super::workspace::{Entry, Resident, Workspace};
use crate::error::{Error, Result};
use crate::placement::LEAST_PLACED_LEN;
use crate::profile;
use crate::runtime::Device;
use std::borrow::Cow;
use std::rc::Rc;

/// An operation of the IR takes so long in the interpreter, in its operations on whole matrices, and compiled.
pub const INTERPRETED: f64 = 30.0;
const VECTORISED: f64 = 0.5;
const COMPILED: f64 = 0.5;
/// No launch is worth planning for less work than this.
const LEAST_KERNEL_TIME: f64 = 50e3;
/// A longer round is interpreted, so that each loop inside it can choose its own place.
const LONGEST_HOST_ROUND: f64 = 2e6;
/// A kernel whose sums round differently is chosen without regard to earlier entries, so that every entry gives
/// the same sums. It must save this share of its compile each time.
const REPEATABLE_SHARE: f64 = 0.2;

/// A variant is a program, with what has been made of it.
pub struct Variant {
    pub program: Program,
    work: Work,
    /// No round completes unless each of these holds, and none of them changes within an entry.
    conditions: Vec<(Val, NoteId)>,
    code: Option<Code>,
    kernels: Option<Kernels>,
    /// The device has failed on this program.
    avoids_kernels: bool,
    /// A kernel would have saved so much by now, had it been compiled.
    credit: f64,
    /// A launch takes at most so many rounds, since the rounds before a trap are launched twice.
    window: usize,
}

/// This is one entry, or what is left of it.
pub struct Occasion<'a> {
    pub workspace: &'a dyn Workspace,
    pub first: usize,
    /// So many rounds are left, unless it is a `while` loop.
    pub remaining: Option<usize>,
    /// Tests ask for a kernel wherever there can be one, and for the host otherwise.
    pub compiles_all: bool,
}

/// This says where rounds ran, in the words of the profile.
pub struct Verdict {
    pub place: &'static str,
    pub reason: Cow<'static, str>,
    /// There is no run if the rounds are left to the interpreter.
    pub run: Option<Run>,
}

impl Verdict {
    pub fn interpreted(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { place: "interpreter", reason: reason.into(), run: None }
    }
}

impl Variant {
    pub fn new(program: Program) -> Self {
        let work = Work::of(&program, &program.body);
        let mut conditions = Vec::new();
        add_conditions(&program, &program.body, &mut conditions);
        Self {
            program,
            work,
            conditions,
            code: None,
            kernels: None,
            avoids_kernels: false,
            credit: 0.0,
            window: usize::MAX,
        }
    }

    /// Runs as many rounds as it can in the best place. The variables have yet to be given the results.
    pub fn run(&mut self, entry: Entry, occasion: &Occasion, log: &mut Log) -> Result<Verdict> {
        let (program, prices) = (&self.program, occasion.workspace.prices());
        let fails = |condition: &&(Val, NoteId)| condition.0.word(&entry.words) == Some(0);
        if let Some(&(_, note)) = self.conditions.iter().find(fails) {
            return Ok(Verdict::interpreted(program.describe(note)));
        }
        let is_far = |matrix: &Resident| matrix.host.is_none();
        let mut downloads = 0.0;
        for (info, _, matrix) in entry.sources(program).filter(|source| is_far(source.2)) {
            if matrix.device.as_ref().map(|array| array.resolved_elem()).transpose()?
                != Some(matrix.elem)
            {
                return Ok(Verdict::interpreted("a matrix has turned complex"));
            }
            // A matrix that is changed on the host is likely to be needed on the device again.
            let bytes = matrix.shape.len() * matrix.elem.bytes();
            downloads += prices.download(bytes)
                + if info.target.is_some() { prices.upload(bytes) } else { 0.0 };
        }
        let is_marked = |array: usize| {
            program.arrays[array]
                .source
                .and_then(|k| entry.found[k].content.matrix())
                .is_some_and(is_far)
        };
        let round = self.work.estimate(program, &entry.words, &is_marked);
        let on_host = |rounds: f64| downloads + rounds * round.operations * COMPILED;
        let interpreted = |rounds: f64| {
            let own = (round.operations - round.vectorised) * INTERPRETED
                + round.vectorised * if downloads > 0.0 { 0.0 } else { VECTORISED };
            rounds * (own + round.touches * prices.wait)
        };
        let rounds = occasion
            .remaining
            .map_or((occasion.first as f64).max(GUESSED_ROUNDS), |rounds| rounds as f64);

        let mut reason = Cow::from("it is too short for a kernel");
        if occasion.remaining.is_none() {
            reason = "the rounds of a while loop run in order".into();
        } else if self.avoids_kernels {
            reason = "the device could not run its kernel".into();
        } else if occasion.compiles_all || on_host(rounds) > LEAST_KERNEL_TIME {
            let otherwise = |rounds: f64| on_host(rounds).min(interpreted(rounds));
            match self.try_kernel(&entry, occasion, downloads > 0.0, &otherwise) {
                Ok(verdict) if verdict.run.is_some() => return Ok(verdict),
                Ok(verdict) => reason = verdict.reason,
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => {
                    log::debug!("a loop has no kernel: {error}");
                    self.avoids_kernels = true;
                    return Ok(Verdict::interpreted("the device could not run its kernel"));
                }
            }
        }
        if !occasion.compiles_all {
            if round.has_loops && round.operations * COMPILED > LONGEST_HOST_ROUND {
                return Ok(Verdict::interpreted(
                    "each round is long, and its own loops are compiled",
                ));
            } else if round.longest_stream >= LEAST_PLACED_LEN as f64 {
                return Ok(Verdict::interpreted("an operation works on a large matrix"));
            } else if downloads > 0.0 && interpreted(rounds) < on_host(rounds) {
                return Ok(Verdict::interpreted("it is too short to repay moving its matrices"));
            }
        }
        let code = match &mut self.code {
            Some(code) => code,
            none => none.insert(profile::timed(
                "compile",
                || "loop".into(),
                0,
                || Code::compile(&self.program),
            )?),
        };
        let run = code.run(&self.program, entry, occasion.workspace, occasion.first, log)?;
        Ok(Verdict { place: "host", reason, run: Some(run) })
    }

    /// Runs a kernel if there is one that beats the time that so many rounds take `otherwise`.
    fn try_kernel(
        &mut self,
        entry: &Entry,
        occasion: &Occasion,
        has_far_matrix: bool,
        otherwise: &dyn Fn(f64) -> f64,
    ) -> Result<Verdict> {
        let (program, workspace, first) = (&self.program, occasion.workspace, occasion.first);
        let kernels = self.kernels.get_or_insert_with(|| Kernels::new(program));
        if first == 0 {
            kernels.begin_entry();
        }
        let most = occasion.remaining.unwrap_or(0).min(self.window);
        let is_explicit = entry.sources(program).any(|source| source.2.is_explicit);
        let propose = |kernels: &Kernels, speed: &Speed| {
            let serial = || {
                kernels
                    .serial(program, entry, first, most, speed)
                    .filter(|_| if occasion.compiles_all { is_explicit } else { has_far_matrix })
            };
            match kernels.parallel(program, entry, first, most, speed) {
                Ok(proposal) => Ok((proposal, String::new())),
                Err(reason) => serial().map(|proposal| (proposal, reason.clone())).ok_or(reason),
            }
        };
        let saving = |proposal: &Proposal, speed: &Speed| {
            otherwise(proposal.rounds() as f64) - proposal.time(program, speed, &workspace.prices())
        };

        // A driver is started only for a loop that a GPU would be good for.
        let mut device = leading_device(program, entry).or_else(|| workspace.device_for(0.0));
        if device.is_none() {
            match propose(kernels, &Speed::of(None)) {
                Ok((proposal, _)) => {
                    device = workspace.device_for(saving(&proposal, &Speed::of(None)).max(0.0))
                }
                Err(reason) => return Ok(Verdict::interpreted(reason)),
            }
        }
        let Some(device) = device.filter(|device| device.info.fp64) else {
            return Ok(Verdict::interpreted("no device with double precision is running"));
        };
        let speed = Speed::of(Some(&device.info));
        let (proposal, reason) = match propose(kernels, &speed) {
            Ok(found) => found,
            Err(reason) => return Ok(Verdict::interpreted(reason)),
        };
        let saving = saving(&proposal, &speed);
        let of_entry = saving * occasion.remaining.unwrap_or(0) as f64 / proposal.rounds() as f64;
        self.credit += of_entry.max(0.0);
        let repays = match proposal.rounds_differently {
            true => {
                of_entry > REPEATABLE_SHARE * speed.compile
                    || (first > 0 && kernels.has_compiled(&proposal))
            }
            false => self.credit > speed.compile || kernels.has_compiled(&proposal),
        };
        if !(occasion.compiles_all || (saving > 0.0 && repays)) {
            return Ok(Verdict::interpreted(if reason.is_empty() {
                "a kernel would not be faster".into()
            } else {
                reason
            }));
        }

        let unsent = entry
            .sources(program)
            .filter(|(info, _, matrix)| matrix.device.is_none() && info.target.is_none());
        unsent
            .map(|source| source.1)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|place| workspace.send(place));
        let sent = Entry::new(program, workspace, entry.given).ok_or(Error::MixedDevices)?;
        let run =
            profile::because("loop", || kernels.run(program, &sent, &device, first, &proposal))?;
        self.window = match run.rounds < proposal.rounds()
            && run.trap.is_some_and(|note| !program.ends_at(note))
        {
            true => 2 * run.rounds + 1,
            false => self.window.saturating_mul(2),
        };
        let place = if proposal.is_serial { "serial kernel" } else { "kernel" };
        Ok(Verdict { place, reason: reason.into(), run: Some(run) })
    }
}

/// Adds the invariant checks that every round must pass. It returns whether every round reaches the block's end.
fn add_conditions(program: &Program, block: &[Stmt], found: &mut Vec<(Val, NoteId)>) -> bool {
    block.iter().all(|stmt| match stmt {
        Stmt::Scope(_, body) => add_conditions(program, body, found),
        &Stmt::Check(test, note) => {
            let is_irregular = matches!(program.notes[note].cause, Cause::Irregular);
            found.extend((is_irregular && !test.varies()).then_some((test, note)));
            true
        }
        _ => !flattened(std::slice::from_ref(stmt))
            .iter()
            .any(|inner| matches!(inner, Stmt::Exit(_))),
    })
}

/// Returns the device of the user's own matrices, or else that of any placed one.
fn leading_device(program: &Program, entry: &Entry) -> Option<Rc<Device>> {
    let arrays = entry
        .sources(program)
        .filter_map(|(_, _, matrix)| Some((matrix.device.as_ref()?, matrix.is_explicit)));
    arrays.max_by_key(|each| each.1).map(|each| each.0.device().clone())
}
