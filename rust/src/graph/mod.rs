//! Lazy matrices. Operations build a graph of nodes; one generated kernel computes as much of it
//! as pays when a value is needed, and the result replaces the node's inputs.
//!
//! A node's value never changes. The graph knows nothing of Scilab's rules for shapes and
//! indices: its callers have checked those.

pub mod anticipation;
mod bounds;
mod build;
mod columns;
mod describe;
mod evaluate;
mod fingerprint;
mod fold;
mod forecast;
mod formula;
mod frames;
mod inspect;
mod job;
mod launch;
mod layout;
mod limits;
mod lower;
mod mask;
mod node;
mod overwrite;
mod pieces;
mod pinning;
mod plan;
mod policy;
mod scalar;
mod shortage;
mod siblings;
mod spare;
mod thin;
mod traits;
mod undecided;

pub use evaluate::{Strided, evaluate_all};
pub use forecast::Sites;
pub use formula::Formula;
pub use launch::{LaunchArg, launch};
pub use layout::{Axis, Layout, Pick, Piece, Span, Spans};
pub use node::{Array, Held, IndexFacts, WeakArray};
pub use pinning::Pinning;
pub use shortage::settle;
pub use spare::Spare;
pub use thin::{FEW_TERMS, is_thin};
pub use undecided::Wanted;
