//! Lowers one round of a loop from the syntax tree to the IR, for the types and small sizes that its variables
//! have at one entry. The user's functions are inlined, and small matrices become their elements.
//!
//! This module holds all that the compiler knows of Scilab's meaning. A statement that it does not understand
//! becomes a trap, and so does each case in which Scilab would fail, warn, or change a type.

mod builtins;
mod calls;
mod control;
mod expressions;
mod formula;
mod indexing;
mod insertion;
mod linear;
mod numbers;
mod random;
mod ranges;
mod reductions;
mod statements;
mod streams;
mod value;
mod variables;

use super::build::Builder;
use super::ir::{Cause, NoteId, Program, Stmt, Val};
use super::prune::prune;
use super::syntax::{Place, Statement};
use super::workspace::{Found, Given, Input, Workspace};
use crate::elem::Elem;
use control::Target;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use variables::{Flow, Frame, Variable};

/// The lowering gives up after making so many values, counting those of discarded passes.
const MAX_VALUES: usize = 200_000;
const MAX_STATEMENTS: usize = 30_000;

/// Hints are what earlier runs of a loop have taught. They change no result.
#[derive(Default)]
pub struct Hints {
    /// The matrices in these places have grown.
    pub growing: FxHashSet<Place>,
    /// The sizes change from entry to entry, so a slice is not specialised on its size unless it has to be.
    pub has_changing_sizes: bool,
}

/// This is why the lowering of a statement did not reach its end.
enum Stop {
    /// The statement becomes a trap, for this reason.
    Unsupported(Cow<'static, str>),
    /// Control does not pass this point, and the IR says so already.
    Unreachable,
    /// A variable has turned out to need an array, so the lowering begins again.
    Restart,
    TooLarge,
}

type Lowered<T> = Result<T, Stop>;

fn unsupported<T>(reason: impl Into<Cow<'static, str>>) -> Lowered<T> {
    Err(Stop::Unsupported(reason.into()))
}

/// Each variable that needs an array is known by its function's address, or 0, and its place. It has the
/// type of its elements once that is known.
type InMemory = FxHashMap<(usize, Place), Option<Elem>>;

struct Lowering<'a> {
    b: Builder,
    workspace: &'a dyn Workspace,
    given: Given,
    hints: &'a Hints,
    in_memory: InMemory,
    /// Each of the program's bindings holds this.
    found: Vec<Found<'a>>,
    variables: Vec<Variable>,
    frames: Vec<Frame>,
    /// This is what is known of the variables at the present point, or nothing if it cannot be reached.
    flow: Option<Flow>,
    targets: Vec<Target>,
    line: u32,
    depth: usize,
    latest_trap: Option<NoteId>,
}

/// Returns the program for one round of a `for` or `while` statement.
pub fn lower(tree: &Statement, workspace: &dyn Workspace, given: Given, hints: &Hints) -> Program {
    let mut in_memory = InMemory::default();
    loop {
        let mut lowering = Lowering {
            b: Builder::default(),
            workspace,
            given,
            hints,
            in_memory,
            found: Vec::new(),
            variables: Vec::new(),
            frames: Vec::new(),
            flow: Some(Flow::new()),
            targets: Vec::new(),
            line: tree.line,
            depth: 0,
            latest_trap: None,
        };
        match lowering.outermost_round(tree) {
            Err(Stop::Restart) => in_memory = lowering.in_memory,
            outcome => return lowering.finish(tree, outcome),
        }
    }
}

impl Lowering<'_> {
    fn finish(mut self, tree: &Statement, outcome: Lowered<Vec<Stmt>>) -> Program {
        self.publish_variables();
        self.line = tree.line;
        let too_large = self.note("the loop is too large, with its functions inlined");
        let never_completes = self.latest_trap.unwrap_or(too_large);
        let mut program = std::mem::take(&mut *self.b.program_mut());
        match outcome {
            Ok(body) if self.flow.is_some() => {
                program.body = body;
                prune(&mut program);
                let is_too_large = super::ir::flattened(&program.body).len() > MAX_STATEMENTS;
                program.refusal = is_too_large.then_some(too_large);
            }
            Ok(_) => program.refusal = Some(never_completes),
            Err(_) => program.refusal = Some(too_large),
        }
        if program.refusal.is_some() {
            (program.body, program.values) = (Vec::new(), Vec::new());
        }
        program
    }

    fn note(&self, text: impl Into<Cow<'static, str>>) -> NoteId {
        self.b.note(self.line, text, Cause::Irregular)
    }

    /// Traps, for this reason, unless the test holds.
    fn require(&self, test: Val, reason: &'static str) -> Lowered<()> {
        if test == Val::FALSE {
            return unsupported(reason);
        }
        self.b.check(test, || self.note(reason));
        Ok(())
    }

    /// Returns an input that is not an element.
    fn input(&self, input: Input) -> Val {
        self.b.input(input, input.kind(), input.read(&self.found, &self.given).unwrap_or(0))
    }

    /// Bounds the recursion, which inlining continues from one tree into the next.
    fn deeper<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.b.program().values.len() > MAX_VALUES {
            return Err(Stop::TooLarge);
        } else if self.depth >= super::syntax::MAX_DEPTH {
            return unsupported("the code is nested too deeply");
        }
        self.depth += 1;
        let outcome = lower(self);
        self.depth -= 1;
        outcome
    }
}
