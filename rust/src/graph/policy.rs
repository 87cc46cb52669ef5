//! When a pending node inside a kernel is better stored than computed where it is read.

use super::Piece;
use super::node::{Array, Edges, Expr, walk};
use std::borrow::Borrow;

/// Costs are in additions; see `Op::cost`.
const LOAD_COST: usize = 16;
/// A small source that is read many times over comes from the cache.
const CACHED_LOAD_COST: usize = 2;
const NEARBY_LOAD_COST: usize = 4;
const SHARED_LOAD_COST: usize = 9;
/// Computing this much again costs about what storing it and reading it back would.
const CHEAP_COST: usize = 26;
/// A kernel of its own also reads the inputs again.
const KERNEL_COST: usize = 4 * LOAD_COST;
const LIGHT_COST: usize = 8;
const LEAN_NODES: usize = 40;
/// Storing a shorter matrix takes no longer than launching a kernel does.
const PATCHED_LEN: usize = 1 << 16;

/// Whether computing it again is no worse than keeping it.
pub(super) fn is_cheap(node: &Array) -> bool {
    Prices { stored: &[], load: LOAD_COST, awaited_load: LOAD_COST }
        .spend(node, CHEAP_COST)
        .is_some()
}

/// As `is_cheap`, once what it repeats many times has been stored, as it will be if it is costly.
pub(super) fn is_cheap_but_for_repeats(node: &Array) -> bool {
    is_cheap(node) || {
        let stored: Vec<_> = walk(std::slice::from_ref(node), Edges::Inputs)
            .iter()
            .filter_map(repeated_source)
            .collect();
        Prices { stored: &stored, load: LOAD_COST, awaited_load: LOAD_COST }
            .spend(node, CHEAP_COST)
            .is_some()
    }
}

/// Of a view that has each element many times over.
fn repeated_source(node: &Array) -> Option<Array> {
    match &*node.expr()? {
        Expr::View(source, _) if node.len() >= 8 * source.len() => Some(source.clone()),
        _ => None,
    }
}

/// Whether a kernel that computes it, and stores `stored`, had better store it too.
pub(super) fn is_worth_storing(node: &Array, stored: &[Array]) -> bool {
    // Until it proves to be needed again and again, its readers may read the same variables anyway.
    let awaited_load = if node.computed.get() > 1 { LOAD_COST } else { SHARED_LOAD_COST };
    Prices { stored, load: LOAD_COST, awaited_load }.spend_on(node, CHEAP_COST).is_none()
}

/// Whether a kernel had better compute it so many more `times`, at neighbouring places where its
/// loads are cached, than have another kernel store it.
pub(super) fn is_cheap_nearby(node: &Array, times: usize) -> bool {
    let prices = Prices { stored: &[], load: NEARBY_LOAD_COST, awaited_load: NEARBY_LOAD_COST };
    times == 0 || prices.spend(node, (KERNEL_COST / times).max(NEARBY_LOAD_COST + 2)).is_some()
}

impl Array {
    /// Whether it is a short formula of light operations, over much less data than it would take itself.
    pub(super) fn is_lean(&self) -> bool {
        fn is_light(node: &Array, patience: &mut usize) -> bool {
            let cost = match node.expr().as_deref() {
                Some(Expr::Map(op, _)) => op.cost,
                Some(Expr::Formula(formula, _)) => formula.cost(),
                Some(Expr::Fold(_)) => return node.len() == 1,
                _ => 0,
            };
            *patience = patience.saturating_sub(1);
            cost <= LIGHT_COST
                && *patience > 0
                && node.inputs().iter().all(|input| is_light(input, patience))
        }
        3 * self.largest_source_bytes.get() <= 2 * self.bytes()
            && is_light(self, &mut { LEAN_NODES })
    }

    /// Whether a small insertion had better stay pending than have all of this stored. A second does not.
    pub fn takes_patch(&self) -> bool {
        let is_plain = match self.expr().as_deref() {
            None | Some(Expr::Const(..)) => false,
            Some(Expr::Pieces(_, pieces)) => !pieces.iter().any(|piece| piece.partly_hidden),
            Some(expr) => !stands_alone(expr),
        };
        is_plain && self.len() >= PATCHED_LEN && self.is_lean()
    }
}

#[derive(Clone, Copy)]
struct Prices<'a> {
    /// Pending nodes that count as stored.
    stored: &'a [Array],
    load: usize,
    /// Of a load for a variable that Scilab will read again.
    awaited_load: usize,
}

impl Prices<'_> {
    /// What is left of `budget` after computing one element.
    fn spend(&self, node: &Array, budget: usize) -> Option<usize> {
        let load = if node.is_awaited() { self.awaited_load } else { self.load };
        Self { load, ..*self }.spend_on(node, budget)
    }

    /// As `spend`, whether or not the node itself is awaited.
    fn spend_on(&self, node: &Array, budget: usize) -> Option<usize> {
        let cached = Self { load: CACHED_LOAD_COST, awaited_load: CACHED_LOAD_COST, ..*self };
        let prices = if node.len() == 1 { &cached } else { self };
        let Some(expr) = node.expr().filter(|_| !node.is_among(self.stored)) else {
            return budget.checked_sub(prices.load);
        };
        let all = |inputs: &[Array], prices: &Self, budget| {
            inputs.iter().try_fold(budget, |left, input| prices.spend(input, left))
        };
        match &*expr {
            Expr::Const(..) => Some(budget),
            Expr::Map(op, inputs) => all(inputs, prices, budget.checked_sub(op.cost)?),
            Expr::View(..) if repeated_source(node).is_some() => {
                // Where its source costs more, that is stored first.
                all(&expr.inputs(), &cached, budget).or_else(|| budget.checked_sub(LOAD_COST))
            }
            Expr::Pieces(_, pieces) => {
                // Paying first, and granting each piece only so much, also bounds this recursion, which
                // would otherwise double at each level.
                let left = budget.checked_sub(2 * pieces.len())?;
                let granted = left.min(CHEAP_COST);
                let dearest = pieces.iter().try_fold(0, |most, piece| {
                    Some(most.max(granted - prices.spend(&piece.value, granted)?))
                });
                Some(left - dearest?)
            }
            Expr::Formula(formula, inputs) => {
                prices.spend(&inputs[0], budget.checked_sub(formula.cost())?)
            }
            Expr::Fold(fold) => {
                let once = budget - prices.spend(&fold.source, budget)?;
                budget.checked_sub((once + 1) * fold.len)
            }
            _ => all(&expr.inputs(), prices, budget),
        }
    }
}

/// For each node of a walk, whether it was built on a value that an earlier kernel computed and that
/// no variable holds any more. That is a loop's state: left pending, each round would need a longer kernel.
pub(super) fn have_grown(nodes: &[Array]) -> Vec<bool> {
    let mut on_dropped = vec![false; nodes.len()];
    for (place, node) in nodes.iter().enumerate() {
        node.for_each_input(|input| {
            let was_computed = input.computed.get() > 0 && input.is_pending();
            on_dropped[place] |= !input.is_held() && (was_computed || on_dropped[input.place()]);
        });
    }
    nodes
        .iter()
        .zip(on_dropped)
        .map(|(node, on_dropped)| on_dropped && node.computed.get() == 0)
        .collect()
}

/// Whether something outside the kernel is likely to ask for it. Its nodes bear the same mark.
pub(super) fn is_wanted_elsewhere(node: &Array) -> bool {
    fn is_wanted(node: &Array, patience: &mut usize) -> bool {
        *patience = patience.saturating_sub(1);
        if *patience == 0 || node.is_awaited() || node.in_demand.get() {
            return true;
        }
        match &node.users()[..] {
            // Then it is the running call that holds it.
            [] => !node.is_held(),
            users => users.iter().any(|user| is_wanted(user, patience)),
        }
    }
    let (mark, mut patience) = (node.mark.get(), 64);
    let is_outside = |user: &Array| user.mark.get() != mark && is_wanted(user, &mut patience);
    node.is_awaited()
        || (!node.has_one_reader() && node.as_constant().is_none() && node.any_user(is_outside))
}

/// Whether it needs kernels of its own before anything can read it.
pub(super) fn stands_alone(expr: &Expr) -> bool {
    match expr {
        Expr::Fold(fold) => fold.sharing().is_some(),
        Expr::Compact { .. } | Expr::Launched(..) | Expr::Undecided(..) => true,
        _ => false,
    }
}

/// Whether computing every piece for every one of `len` elements would waste much.
pub(super) fn needs_branches(pieces: &[impl Borrow<Piece>], len: usize) -> bool {
    let mut left = len;
    pieces.len() > 4
        || pieces.iter().map(Borrow::borrow).any(|piece: &Piece| {
            let visible = if piece.partly_hidden { left } else { piece.len() };
            left = left.saturating_sub(visible);
            8 * visible < 7 * len && !is_cheap(&piece.value)
        })
}
