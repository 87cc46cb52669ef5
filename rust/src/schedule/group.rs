//! Horizontal fusion: which other pending nodes a kernel computes beside the one that is needed, because
//! they read the same data.

use super::cost::{Graph, Live};
use super::snapshot::Observed;
use super::split::{Limits, Split};
use super::tuning::{
    MAX_SIBLING_FOLDS, MAX_SIBLING_MAPS, SIBLING_CANDIDATES, SIBLING_SEARCH_NODES, SMALL_LEN,
};
use crate::ir::{Backend, Edges, Expr, Node, Walk};

/// This is the kind of work that materialises a node. Nodes with equal work can share a kernel.
#[derive(PartialEq)]
pub enum Work {
    /// A kernel maps over so many elements.
    Map(usize),
    Reduce(Split),
    /// The node has no generated kernel of its own.
    Other,
}

impl Work {
    pub fn of<B: Backend>(node: &Node<B>, limits: &Limits) -> Self {
        match node.expr().as_deref() {
            Some(Expr::Fold(fold)) if fold.len == 1 && fold.is_second_stage => Self::Other,
            Some(Expr::Fold(fold)) => {
                limits.split_of(fold, fold.source.len()).map_or(Self::Map(node.len()), Self::Reduce)
            }
            Some(Expr::View(source, layout)) if layout.is_identity(source.len()) => Self::Other,
            Some(Expr::Masked(_) | Expr::Custom(..) | Expr::Transform(_)) | None => Self::Other,
            Some(_) if node.len() == 0 => Self::Other,
            Some(_) => Self::Map(node.len()),
        }
    }
}

/// Returns `first`, and then those of `others` and of the program's variables that can share its kernel.
/// `can_run` tells whether the device of `first` can compute a node.
pub fn with_siblings<B: Observed>(
    first: &Node<B>,
    others: &[Node<B>],
    limits: &Limits,
    can_run: impl Fn(&Node<B>) -> bool,
) -> Vec<Node<B>> {
    // A complex sum with a reserve takes the local memory of two folds.
    let is_bulky = |node: &Node<B>| {
        node.elem().is_complex() && node.as_fold().is_some_and(|fold| fold.reduction.has_reserve)
    };
    let (work, mut group) = (Work::of(first, limits), vec![first.clone()]);
    let most = match work {
        Work::Map(_) => MAX_SIBLING_MAPS,
        Work::Reduce(_) if !is_bulky(first) && !others.is_empty() => MAX_SIBLING_FOLDS,
        _ => return group,
    };
    let mut read = Walk::below(first);
    let variables =
        if let Work::Map(_) = work { variables_beside(first, &read) } else { Vec::new() };
    let is_small = matches!(work, Work::Map(..=SMALL_LEN));
    let is_alike = |other: &&Node<B>| {
        Work::of(other, limits) == work
            && can_run(other)
            && !is_bulky(other)
            && !other.ty().may_turn_real
    };
    for other in others.iter().take(SIBLING_CANDIDATES).chain(&variables).filter(is_alike) {
        if group.len() == most || read.contains(other) {
            continue;
        }
        let below = Walk::below(other);
        let must_wait = group.iter().any(|member| below.contains(member))
            || below.iter().any(|node| node.is_in_demand());
        let is_shared = |node: &Node<B>| read.contains(node) && node.as_constant().is_none();
        if !must_wait && (is_small || below.iter().any(is_shared)) {
            read.extend(other, Edges::Inputs);
            group.push(other.clone());
        }
    }
    group
}

/// Returns the live variables that read the large inputs of a root, and that take little memory or are
/// likely to be stored soon anyway, as the other fields of a simulation are.
fn variables_beside<B: Observed>(root: &Node<B>, read: &Walk<B>) -> Vec<Node<B>> {
    let is_large = |node: &Node<B>| 2 * node.len() > root.len();
    let (mut seen, mut found, mut open) = (Vec::<Node<B>>::new(), Vec::new(), Vec::new());
    let mut inputs =
        read.iter().rev().skip(1).filter(|node| is_large(node) && node.as_constant().is_none());
    while let Some(node) = open.pop().or_else(|| inputs.next().cloned()) {
        if seen.len() >= SIBLING_SEARCH_NODES {
            break;
        }
        node.for_each_user(|user| {
            if read.contains(user)
                || user.is_in_demand()
                || seen.len() >= SIBLING_SEARCH_NODES
                || seen.iter().any(|other| other.is(user))
            {
                return;
            }
            seen.push(user.clone());
            if user.len() == root.len() && user.usage().is_live && !Live::GRAPH.is_cheap(user) {
                found.push(user.clone());
            } else if is_large(user) {
                open.push(user.clone());
            }
        });
    }
    found.retain(|variable| 4 * variable.bytes() <= root.bytes() || B::is_stored_soon(variable));
    found
}
