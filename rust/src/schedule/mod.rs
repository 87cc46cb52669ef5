//! The scheduler decides where kernels begin and end, what each stores, and which work-item takes which
//! element. `schedule` is a function from plain data to plain data, so its tests need no device.
//!
//! No decision here changes a value, except for `Split`, which depends on shapes and limits alone.

mod body;
mod cost;
mod describe;
mod elements;
mod formula;
mod fuse;
mod group;
mod kernel;
mod loops;
mod pieces;
mod reduce;
mod snapshot;
mod split;
#[cfg(test)]
mod tests;
pub mod tuning;
mod unroll;

pub use cost::{Graph, Live};
pub use describe::describe;
pub use group::{Work, with_siblings};
pub use kernel::{
    Action, Binding, Boundary, Combiner, Dispatch, Filling, IndexOp, Instruction, KernelSpec,
    MapLoop, Operand, Schedule,
};
pub use snapshot::{Goal, Mode, Observed, Snapshot, Usage};
pub use split::{Limits, Split};
pub use unroll::column_choice;

use fuse::Fuser;
use snapshot::{Id, Origin};

/// Returns the next step towards a snapshot's goal: one kernel, or the nodes to materialise first. A
/// kernel may prove a speculation wrong, so the step after it is made from a new snapshot.
pub fn schedule(graph: &Snapshot, limits: &Limits) -> Schedule {
    if graph.ids().any(|id| matches!(graph[id].source, Origin::Donated)) {
        return Schedule::ReadsDonated;
    }
    let mut fuser = Fuser::new(graph, limits);
    let groups = fuser.meet_goal();
    if fuser.boundaries.is_empty() {
        if matches!(graph.goal, Goal::Prepare) {
            return Schedule::Nothing;
        }
        fuser.end_at_unstored_variables();
    }
    if fuser.boundaries.is_empty() && fuser.body.exceeds(limits) {
        let Some(middle) = halfway(graph) else { return Schedule::TooManyArguments };
        fuser.end_at(middle, Boundary::TooLarge);
    }
    let Some(&(_, reason)) = fuser.boundaries.last() else {
        return Schedule::Launch(Box::new(fuser.finish(groups)));
    };
    // A node below another may have seemed costly only for the sake of a reader that is now to be stored.
    let order = |id: Id| fuser.boundaries.iter().position(|each| each.0 == id);
    let mut nodes = topmost(graph, |id| order(id).is_some());
    nodes.sort_by_key(|&id| order(id));
    Schedule::Materialise(nodes, reason)
}

/// Returns the chosen nodes that lie below no other chosen node.
fn topmost(graph: &Snapshot, is_chosen: impl Fn(Id) -> bool) -> Vec<Id> {
    let (mut is_below, mut found) = (vec![false; graph.ids().len()], Vec::new());
    for id in graph.ids().rev() {
        found.extend((!is_below[id] && is_chosen(id)).then_some(id));
        if is_below[id] || found.last() == Some(&id) {
            graph.inputs(id).into_iter().for_each(|input| is_below[input] = true);
        }
    }
    found
}

/// Returns a node whose materialisation makes an oversized kernel about half as large.
fn halfway(graph: &Snapshot) -> Option<Id> {
    let is_step = |&id: &Id| !graph.inputs(id).is_empty() && graph.roots[..] != [id];
    let steps: Vec<_> = graph.ids().filter(is_step).collect();
    steps.get(steps.len() / 2).copied()
}
