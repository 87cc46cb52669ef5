//! What is known of each loop in the user's program, and when it is worth compiling.
//!
//! The gateway asks here before a round. The answer is how many rounds have been run, and how many the
//! interpreter is to run before it asks again. That patience grows for as long as asking does not pay.

use super::choice::{INTERPRETED, Occasion, Variant, Verdict};
use super::cost::GUESSED_ROUNDS;
use super::host::Log;
use super::ir::{Cause, Program};
use super::lower::{Hints, lower};
use super::matrix::Matrix;
use super::syntax::{Action, Statement};
use super::workspace::{Entry, Given, Workspace};
use super::{Run, Written};
use crate::cache::Cache;
use crate::congruential::Generator;
use crate::error::{Error, Result};
use crate::profile::{self, Step};
use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

const KEPT_SITES: usize = 4096;
const KEPT_LOOPS: usize = 512;
const KEPT_VARIANTS: usize = 8;
/// A compile takes as long as the interpreter does for so many nodes, and for each node of the loop so many times.
const COMPILE_NODES: f64 = 5000.0;
const COMPILE_ROUNDS: f64 = 200.0;
/// After so many programs for one loop, each further one must wait twice as long as the one before.
const FREE_LOWERINGS: i32 = 4;
/// Entering compiled code takes so many nanoseconds, and so many more for each variable.
const ENTRY_TIME: f64 = 1500.0;
const BINDING_TIME: f64 = 200.0;
const GENERATOR_TIME: f64 = 10e3;
/// Scilab draws a number in about this time.
const DRAW_TIME: f64 = 30.0;
const MAX_PATIENCE: usize = 1 << 40;
const TESTED_SHARE: usize = 16;

/// This says which loops are compiled.
#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    /// Those that work on a matrix that the user made with `gpuArray`, if they repay it.
    Explicit,
    Hot,
    All,
}

pub struct Request<'a> {
    /// No other loop of the program has had this number.
    pub site: u64,
    pub tree: &'a dyn Fn() -> Option<Statement>,
    pub file: &'a str,
    /// This round is the next, counted from 0.
    pub first: usize,
    /// The interpreter has run so many rounds since it last asked.
    pub interpreted: usize,
    pub given: Given,
    pub policy: Policy,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Progress {
    /// So many rounds have been run, and the variables are as they are after them.
    pub rounds: usize,
    /// The interpreter is to run so many rounds, in this entry or in later ones. It is 0 only after progress.
    pub patience: usize,
}

#[derive(Default)]
pub struct Loops {
    sites: Cache<u64, Option<Rc<RefCell<Loop>>>, KEPT_SITES>,
    /// A script that is run again has new sites, with the same trees.
    by_tree: Cache<Rc<Statement>, Rc<RefCell<Loop>>, KEPT_LOOPS>,
    log: Log,
}

struct Loop {
    tree: Rc<Statement>,
    /// So many rounds repay a compile.
    repaying_rounds: f64,
    /// The loop has run so many rounds since it was last lowered.
    rounds: f64,
    lowerings: i32,
    hints: Hints,
    /// The one that ran last comes first.
    variants: Vec<Variant>,
    draws: bool,
    patience: usize,
    /// The interpreter has the rounds for this reason, unless the loop is not hot.
    reason: Option<Cow<'static, str>>,
}

impl Loops {
    /// Runs what rounds it can. It fails only if the variables could not be given their new values.
    pub fn enter(&mut self, request: &Request, workspace: &dyn Workspace) -> Result<Progress> {
        let known = self.sites.get_or_insert_with(request.site, || {
            let tree = Rc::new((request.tree)()?);
            Some(
                self.by_tree
                    .get_or_insert_with(tree.clone(), || RefCell::new(Loop::new(tree)).into()),
            )
        });
        match known {
            Some(known) => {
                let progress = known.borrow_mut().enter(request, workspace, &mut self.log)?;
                // Tests want every entry compiled, so their patience lasts only for a share of the rounds so far.
                let most = match request.policy {
                    Policy::All if request.first + progress.rounds == request.given.count => 0,
                    Policy::All => 1 + request.first / TESTED_SHARE,
                    _ => MAX_PATIENCE,
                };
                Ok(Progress { patience: progress.patience.min(most), ..progress })
            }
            None => Ok(Progress { rounds: 0, patience: MAX_PATIENCE }),
        }
    }

    /// Gives the profile the time of rounds that the interpreter has run, if the loop is hot.
    pub fn note_interpreted(&mut self, site: u64, file: &str, seconds: f64) {
        if let Some(Some(known)) = self.sites.get(&site)
            && let Loop { reason: Some(reason), tree, .. } = &*known.borrow()
        {
            record(tree, file, &Verdict::interpreted(reason.clone()), seconds);
        }
    }
}

fn record(tree: &Statement, file: &str, verdict: &Verdict, seconds: f64) {
    let (name, reason) = (verdict.place.into(), verdict.reason.clone());
    profile::record_step(
        Step { kind: "loop", name, reason, file: file.into(), line: tree.line as usize },
        0,
        seconds,
    );
}

impl Loop {
    fn new(tree: Rc<Statement>) -> Self {
        let repaying_rounds =
            (COMPILE_NODES + COMPILE_ROUNDS * tree.weight(1.0)) / tree.weight(GUESSED_ROUNDS);
        let (hints, variants) = Default::default();
        Self {
            tree,
            repaying_rounds,
            rounds: 0.0,
            lowerings: 0,
            hints,
            variants,
            draws: false,
            patience: 0,
            reason: None,
        }
    }

    fn enter(
        &mut self,
        request: &Request,
        workspace: &dyn Workspace,
        log: &mut Log,
    ) -> Result<Progress> {
        self.rounds += request.interpreted as f64;
        if workspace.must_yield() {
            return Ok(Progress { rounds: 0, patience: 1 });
        }
        let remaining = matches!(self.tree.action, Action::For(..))
            .then(|| request.given.count - request.first);
        let entry = match self.select_variant(request, workspace, remaining) {
            Ok(entry) => entry,
            Err(patience) => return Ok(Progress { rounds: 0, patience }),
        };
        let (program, generator) = (&self.variants[0].program, entry.given.generator);
        if let Some(note) = program.refusal {
            return Ok(self.leave(
                (request.policy != Policy::Explicit).then(|| program.describe(note).into()),
            ));
        } else if request.policy == Policy::Explicit
            && !entry.sources(program).any(|source| source.2.is_explicit)
        {
            return Ok(self.leave(None));
        }
        let occasion = Occasion {
            workspace,
            first: request.first,
            remaining,
            compiles_all: request.policy == Policy::All,
        };
        let run = || self.variants[0].run(entry, &occasion, log);
        let (verdict, seconds) =
            if profile::is_running() { profile::own_seconds(run) } else { ({ run }(), 0.0) };
        let verdict = match verdict {
            Ok(verdict) => verdict,
            Err(Error::Interrupted) => return Ok(Progress { rounds: 0, patience: 1 }),
            Err(error) => Verdict::interpreted(error.to_string()),
        };
        let Some(run) = &verdict.run else { return Ok(self.leave(Some(verdict.reason))) };
        if run.rounds > 0 {
            commit(&self.variants[0].program, run, workspace, generator)?;
            if profile::is_running() {
                record(&self.tree, request.file, &verdict, seconds);
            }
        }
        Ok(self.learn(run, verdict.place == "host", remaining, generator))
    }

    /// Leaves the loop to the interpreter for longer than the last time.
    fn leave(&mut self, reason: Option<Cow<'static, str>>) -> Progress {
        self.reason = reason;
        self.patience = (4 * self.patience).clamp(1, MAX_PATIENCE);
        Progress { rounds: 0, patience: self.patience }
    }

    /// Puts first a variant that is valid now, and returns its entry. It returns a patience if the loop has not
    /// earned a new variant.
    fn select_variant<'a>(
        &mut self,
        request: &Request,
        workspace: &'a dyn Workspace,
        remaining: Option<usize>,
    ) -> std::result::Result<Entry<'a>, usize> {
        let mut given = request.given;
        if self.draws {
            given.generator = Some(workspace.generator().ok_or(MAX_PATIENCE)?);
        }
        let valid =
            self.variants.iter().enumerate().find_map(|(k, variant)| {
                Some((k, Entry::new(&variant.program, workspace, given)?))
            });
        if let Some((k, entry)) = valid {
            self.variants[..=k].rotate_right(1);
            return Ok(entry);
        }
        let needed = match request.policy {
            Policy::All if self.lowerings < 4 * FREE_LOWERINGS => 0.0,
            _ => self.repaying_rounds * 2f64.powi((self.lowerings - FREE_LOWERINGS).clamp(0, 30)),
        };
        if self.rounds + (remaining.unwrap_or(0) as f64) < needed {
            return Err((needed - self.rounds).ceil() as usize);
        }
        self.hints.has_changing_sizes = self.lowerings >= FREE_LOWERINGS;
        self.lowerings += 1;
        // A `while` loop has only its past to show, and keeps that for a few programs.
        self.rounds *= if self.lowerings < FREE_LOWERINGS { 1.0 } else { 0.0 };
        let program = profile::timed(
            "compile",
            || "loop analysis".into(),
            0,
            || lower(&self.tree, workspace, given, &self.hints),
        );
        if program.generator.is_some() && program.refusal.is_none() && !self.draws {
            // The program was made for a guess at the state of `rand`.
            self.draws = true;
            return self.select_variant(request, workspace, remaining);
        }
        let entry = Entry::new(&program, workspace, given);
        self.variants.truncate(KEPT_VARIANTS - 1);
        self.variants.insert(0, Variant::new(program));
        entry.ok_or_else(|| self.leave(Some("a matrix could not be read".into())).patience)
    }

    /// Returns the progress of a run, and notes what it has shown.
    fn learn(
        &mut self,
        run: &Run,
        is_on_host: bool,
        remaining: Option<usize>,
        generator: Option<Generator>,
    ) -> Progress {
        let program = &self.variants[0].program;
        self.rounds += run.rounds as f64;
        self.reason = match run.trap {
            Some(note) if !program.ends_at(note) => Some(program.describe(note).into()),
            _ => {
                run.is_too_long.then_some("a round is long, and its own loops are compiled".into())
            }
        };
        // Scilab holds a normal number again only after drawing all the numbers since its pair.
        let redrawn = |generator: Generator| {
            GENERATOR_TIME + DRAW_TIME * f64::from(generator.draws_since_pair())
        };
        let overhead = ENTRY_TIME
            + BINDING_TIME * program.bindings.len() as f64
            + generator.map_or(0.0, redrawn);
        let has_paid =
            run.rounds > 0 && !run.is_too_long && run.operations * INTERPRETED > overhead;
        // In a kernel, a round beyond a `break` may take a trap that the loop never meets.
        if let Some(Cause::Growth(place)) =
            run.trap.filter(|_| is_on_host).map(|note| &program.notes[note].cause)
            && self.hints.growing.insert(place.clone())
        {
            self.variants.clear();
            return Progress { rounds: run.rounds, patience: 1 };
        }
        self.patience = if has_paid { 0 } else { (2 * self.patience).clamp(1, MAX_PATIENCE) };
        let is_stopped =
            remaining != Some(run.rounds) && (run.trap.is_some() || run.is_too_long || is_on_host);
        Progress { rounds: run.rounds, patience: self.patience.max(is_stopped.into()) }
    }
}

/// Gives Scilab's variables the values that a run has left.
fn commit(
    program: &Program,
    run: &Run,
    workspace: &dyn Workspace,
    generator: Option<Generator>,
) -> Result<()> {
    let place = |binding: usize| &program.bindings[binding].place;
    for variable in &program.scalarised {
        if let Some(home) = (run.vars[variable.tag] as usize).checked_sub(1) {
            workspace.assign_regular(
                place(variable.binding),
                &Matrix::from_home(&variable.homes[home], &run.vars)?.view(),
            )?;
        }
    }
    for (binding, written) in &run.arrays {
        match written {
            Written::Regular(matrix) => {
                workspace.assign_regular(place(*binding), &matrix.view())?
            }
            Written::Device(array, is_explicit) => {
                workspace.assign_array(place(*binding), array, *is_explicit)?
            }
        }
    }
    if let Some((vars, before)) = program.generator.zip(generator) {
        let holds = |var: usize| run.vars[var] != 0;
        workspace.set_generator(Generator {
            seed: run.vars[vars.seed] as u32,
            has_held: holds(vars.has_held) && !(holds(vars.is_reseeded) && holds(vars.drew_matrix)),
            held: f64::from_bits(run.vars[vars.held]),
            pair: run.vars[vars.pair] as u32,
            is_reseeded: holds(vars.is_reseeded) && !holds(vars.drew_matrix),
            ..before
        });
    }
    Ok(())
}
