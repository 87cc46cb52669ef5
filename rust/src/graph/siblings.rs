//! Which other pending arrays a kernel computes beside the one that is needed, since they read the
//! same data.

use super::evaluate::Kind;
use super::node::{Array, Edges, walk};
use super::policy::is_cheap;
use std::rc::Rc;
use std::slice::from_ref;

/// Each fold of a kernel takes local memory, of which a device may have only 16 KB.
const MAX_FOLDS: usize = 3;
const MAX_MAPS: usize = 5;
/// Siblings are sought among this many of the next arrays, so that a long list takes linear time.
const MAX_CANDIDATES: usize = 6;
/// Up to this length a launch takes longer than its kernel, so arrays share one that share no data.
const SMALL_LEN: usize = 1 << 14;
/// The search for variables gives up after this many nodes.
const PATIENCE: usize = 96;

/// `first`, then those of `others` and of Scilab's variables that can share its kernel.
pub(super) fn with_siblings(first: &Array, others: &[Array]) -> Vec<Array> {
    let kind = first.kind();
    // A complex sum with a reserve takes the local memory of two folds.
    let is_bulky = |node: &Array| {
        node.elem().is_complex() && node.as_fold().is_some_and(|fold| fold.reduction.has_reserve)
    };
    let (most, variables) = match kind {
        Kind::Map(_) => (MAX_MAPS, variables_beside(first)),
        Kind::Fold(sharing) if sharing.is_thin || is_bulky(first) => (1, Vec::new()),
        _ => (MAX_FOLDS, Vec::new()),
    };
    let is_small = matches!(kind, Kind::Map(..=SMALL_LEN));
    let mut group = vec![first.clone()];
    let alike = |other: &&Array| {
        let is_at_home = Rc::ptr_eq(other.device(), first.device())
            && other.device.check_supports(other.elem()).is_ok();
        other.kind() == kind && is_at_home && !is_bulky(other) && !other.traits.get().may_turn_real
    };
    for other in others.iter().take(MAX_CANDIDATES).chain(&variables).filter(alike) {
        if group.len() == most {
            break;
        }
        let below = walk(from_ref(other), Edges::Inputs);
        let own_mark = other.mark.get();
        let nested = group.iter().any(|member| member.mark.get() == own_mark)
            || below.iter().any(|node| node.in_demand.get());
        walk(&group, Edges::Inputs);
        let shared = |node: &Array| node.mark.get() != own_mark && node.as_constant().is_none();
        if !nested && !shared(other) && (is_small || below.iter().any(shared)) {
            group.push(other.clone());
        }
    }
    group
}

/// The variables that read the large inputs of a node and are likely to be stored soon anyway, as
/// the other fields of a simulation are, that keep alive twice what storing them takes, or that take little.
fn variables_beside(root: &Array) -> Vec<Array> {
    let mut open = walk(from_ref(root), Edges::Inputs);
    let mark = root.mark.get();
    open.pop();
    open.retain(|node| 2 * node.len() > root.len() && node.as_constant().is_none());
    let (mut found, mut patience) = (Vec::new(), PATIENCE);
    while let Some(node) = open.pop().filter(|_| patience > 0) {
        for user in node.users() {
            if user.mark.replace(mark) == mark || user.in_demand.get() {
                continue;
            }
            patience = patience.saturating_sub(1);
            if user.len() == root.len() && user.is_awaited() && !is_cheap(&user) {
                found.push(user);
            } else if 2 * user.len() > root.len() {
                open.push(user);
            }
        }
    }
    found.retain(|variable| {
        let is_small = 4 * variable.bytes() <= root.bytes();
        is_small || variable.is_read_often() || variable.pinned_bytes() >= 2 * variable.bytes()
    });
    found
}
