//! The cost model: what it takes to compute an element where it is read, rather than to store it.

use super::snapshot::{Id, Observed, Snapshot};
use super::split::Limits;
use super::tuning::{
    BROADCAST_TIMES, CACHED_LOAD_COST, CHEAP_COST, KERNEL_COST, LEAN_NODES, LIGHT_COST, LOAD_COST,
    MAX_SELECTED_PIECES, NEARBY_LOAD_COST, PATCHED_LEN, SHARED_LOAD_COST,
};
use crate::elem::Elem;
use crate::ir::{Expr, Formula, Node, Piece};
use std::borrow::Borrow;
use std::marker::PhantomData;
use std::ops::Deref;

/// The cost model reads a graph through this trait, so one model serves a snapshot and the live graph.
pub trait Graph: Sized {
    type Node: Clone + PartialEq;

    fn expr<'a>(&'a self, node: &'a Self::Node) -> Option<impl Deref<Target = Expr<Self::Node>>>;
    fn len(&self, node: &Self::Node) -> usize;
    fn elem(&self, node: &Self::Node) -> Elem;
    fn is_live(&self, node: &Self::Node) -> bool;

    /// Returns a node's own share of a kernel's length. The compiler inlines each elementary function,
    /// and its time grows faster than the kernel.
    fn weight(&self, node: &Self::Node) -> usize {
        match self.expr(node).as_deref() {
            Some(Expr::Map(op, _)) if self.elem(node).is_complex() => 1 + op.cost,
            Some(Expr::Const(..)) => 0,
            expr => 1 + expr.map_or(0, own_cost) / 3,
        }
    }

    /// Tells whether computing a node again is no worse than keeping it.
    fn is_cheap(&self, node: &Self::Node) -> bool {
        Prices::flat(self, LOAD_COST, &[]).spend(node, CHEAP_COST).is_some()
    }

    /// Tells whether a kernel had better compute a node so many more `times`, at neighbouring places
    /// where its loads are cached, than have another kernel store it.
    fn is_cheap_nearby(&self, node: &Self::Node, times: usize) -> bool {
        let budget = || (KERNEL_COST / times).max(NEARBY_LOAD_COST + 2);
        times == 0 || Prices::flat(self, NEARBY_LOAD_COST, &[]).spend(node, budget()).is_some()
    }

    /// Tells whether a kernel that computes a node, and stores `stored`, had better store the node too.
    /// Until a node `is_recomputed` again and again, its readers may read the same variables anyway.
    fn is_worth_storing(
        &self,
        node: &Self::Node,
        stored: &[Self::Node],
        is_recomputed: bool,
    ) -> bool {
        let live_load = if is_recomputed { LOAD_COST } else { SHARED_LOAD_COST };
        Prices { live_load, ..Prices::flat(self, LOAD_COST, stored) }
            .spend_on(node, CHEAP_COST)
            .is_none()
    }

    /// Tells whether a node is a short formula of light operations, over much less data than its own.
    fn is_lean(&self, node: &Self::Node) -> bool {
        fn is_light<G: Graph>(
            graph: &G,
            node: &G::Node,
            most_bytes: usize,
            budget: &mut usize,
        ) -> bool {
            *budget = budget.saturating_sub(1);
            match graph.expr(node).as_deref() {
                _ if *budget == 0 => false,
                None => graph.len(node) * graph.elem(node).bytes() <= most_bytes,
                Some(Expr::Fold(_)) => graph.len(node) == 1,
                Some(expr) => {
                    own_cost(expr) <= LIGHT_COST
                        && expr
                            .inputs()
                            .iter()
                            .all(|input| is_light(graph, input, most_bytes, budget))
                }
            }
        }
        is_light(self, node, 2 * self.len(node) * self.elem(node).bytes() / 3, &mut { LEAN_NODES })
    }

    /// Tells whether a small insertion into a node had better stay pending than have all of the node
    /// stored. A second insertion had not.
    fn takes_patch(&self, node: &Self::Node, limits: &Limits) -> bool {
        let is_plain = match self.expr(node).as_deref() {
            None | Some(Expr::Const(..)) => false,
            Some(Expr::Pieces(_, pieces)) => !pieces.iter().any(|piece| piece.partly_hidden),
            Some(expr) => !self.needs_own_kernel(expr, limits),
        };
        is_plain && self.len(node) >= PATCHED_LEN && self.is_lean(node)
    }

    /// Tells whether an expression cannot be computed inside a kernel that reads it.
    fn needs_own_kernel(&self, expr: &Expr<Self::Node>, limits: &Limits) -> bool {
        match expr {
            Expr::Fold(fold) => limits.split_of(fold, self.len(&fold.source)).is_some(),
            Expr::Masked(_) | Expr::Custom(..) | Expr::Transform(_) => true,
            _ => false,
        }
    }

    /// Tells whether computing every piece for every one of `len` elements would waste much.
    fn needs_branches(&self, pieces: &[impl Borrow<Piece<Self::Node>>], len: usize) -> bool {
        let mut left = len;
        pieces.len() > MAX_SELECTED_PIECES
            || pieces.iter().map(Borrow::borrow).any(|piece: &Piece<_>| {
                let visible = if piece.partly_hidden { left } else { piece.len() };
                left = left.saturating_sub(visible);
                8 * visible < 7 * len && !self.is_cheap(&piece.value)
            })
    }

    /// Returns the source of a view that has each element many times over.
    fn broadcast_source(&self, node: &Self::Node) -> Option<Self::Node> {
        match &*self.expr(node)? {
            Expr::View(source, _) if self.len(node) >= BROADCAST_TIMES * self.len(source) => {
                Some(source.clone())
            }
            _ => None,
        }
    }
}

/// Returns what an element costs beyond reading its inputs.
fn own_cost<N>(expr: &Expr<N>) -> usize {
    match expr {
        Expr::Map(op, _) => op.cost,
        Expr::Formula(Formula::Curve { .. }, _) => 72,
        Expr::Formula(Formula::Reflection { .. } | Formula::Hermitian { .. }, _) => 3,
        _ => 0,
    }
}

struct Prices<'a, G: Graph> {
    graph: &'a G,
    /// These pending nodes count as stored.
    stored: &'a [G::Node],
    load: usize,
    /// This is the price of a load on behalf of a live variable.
    live_load: usize,
}

impl<'a, G: Graph> Prices<'a, G> {
    fn flat(graph: &'a G, load: usize, stored: &'a [G::Node]) -> Self {
        Self { graph, stored, load, live_load: load }
    }

    /// Returns what is left of `budget` after computing one element of a node.
    fn spend(&self, node: &G::Node, budget: usize) -> Option<usize> {
        let is_shared = self.live_load != self.load && self.graph.is_live(node);
        Self { load: if is_shared { self.live_load } else { self.load }, ..*self }
            .spend_on(node, budget)
    }

    /// Does as `spend`, whether or not the node itself is live.
    fn spend_on(&self, node: &G::Node, budget: usize) -> Option<usize> {
        let cached = Self::flat(self.graph, CACHED_LOAD_COST, self.stored);
        let prices = if self.graph.len(node) == 1 { &cached } else { self };
        let Some(expr) = self.graph.expr(node).filter(|_| !self.stored.contains(node)) else {
            return budget.checked_sub(prices.load);
        };
        let inputs = |prices: &Self, budget| {
            let mut left = Some(budget);
            expr.for_each_input(|input| left = left.and_then(|left| prices.spend(input, left)));
            left
        };
        let budget = budget.checked_sub(own_cost(&expr))?;
        match &*expr {
            Expr::View(..) if self.graph.broadcast_source(node).is_some() => {
                // A source that costs more is stored first.
                inputs(&cached, budget).or_else(|| budget.checked_sub(LOAD_COST))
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
            Expr::Formula(_, inputs) => prices.spend(&inputs[0], budget),
            Expr::Fold(fold) => {
                let once = budget - prices.spend(&fold.source, budget)?;
                budget.checked_sub((once + 1) * fold.len)
            }
            _ => inputs(prices, budget),
        }
    }
}

impl Graph for Snapshot {
    type Node = Id;

    fn expr<'a>(&'a self, id: &'a Id) -> Option<impl Deref<Target = Expr<Id>>> {
        self.pending(*id)
    }

    fn len(&self, id: &Id) -> usize {
        self[*id].len
    }

    fn elem(&self, id: &Id) -> Elem {
        self[*id].ty.elem
    }

    fn is_live(&self, id: &Id) -> bool {
        self[*id].usage.is_live
    }
}

/// This stands for the graph as it is now.
pub struct Live<B>(PhantomData<B>);

impl<B: Observed> Live<B> {
    pub const GRAPH: Self = Self(PhantomData);
}

impl<B: Observed> Graph for Live<B> {
    type Node = Node<B>;

    fn expr<'a>(&'a self, node: &'a Node<B>) -> Option<impl Deref<Target = Expr<Node<B>>>> {
        node.expr()
    }

    fn len(&self, node: &Node<B>) -> usize {
        node.len()
    }

    fn elem(&self, node: &Node<B>) -> Elem {
        node.elem()
    }

    fn is_live(&self, node: &Node<B>) -> bool {
        node.usage().is_live
    }
}
