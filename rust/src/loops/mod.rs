//! Compiles the user's `for` and `while` loops.
//!
//! The compiled code only ever completes whole rounds. Any round that it cannot complete leaves no trace, and the
//! interpreter runs that round. So errors, printing, `break` and Ctrl-C are all the interpreter's own.
//!
//! `lower` turns the `syntax` tree into the `ir`, under guards on the `workspace`. `host` and `kernel` run the
//! IR. `sites` decides when a loop is compiled, and `choice` where its rounds run.

mod build;
mod choice;
mod cost;
#[allow(unsafe_code)]
mod host;
/// cbindgen:ignore
mod ir;
mod kernel;
/// cbindgen:ignore
mod lower;
mod matrix;
/// cbindgen:ignore
mod prim;
mod prune;
mod sites;
mod syntax;
mod whole;
mod workspace;

pub use sites::{Loops, Policy, Progress, Request};
pub use syntax::{Function, Place, Statement, SyntaxKind, Token};
pub use workspace::{Content, Found, Given, Resident, Workspace};

use crate::run::Array;

/// A run is the rounds that compiled code has completed in one go.
struct Run {
    rounds: usize,
    /// These are the values of the program's variables after those rounds, if there are any.
    vars: Vec<prim::Word>,
    /// Each of these bindings has a new matrix.
    arrays: Vec<(usize, Written)>,
    /// The next round took the trap that has this note.
    trap: Option<ir::NoteId>,
    /// The next round was given up, because Ctrl-C would have had to wait for it.
    is_too_long: bool,
    operations: f64,
}

enum Written {
    Regular(matrix::Matrix),
    /// It comes with whether it takes the place of a matrix that the user made with `gpuArray`.
    Device(Array, bool),
}
