//! Predicts a loop's next round from its earlier ones. A wrong prediction costs time, and changes no value.

mod liveness;
mod reductions;

pub use liveness::Sites;
pub use reductions::{Lead, claim, forget_reductions};
