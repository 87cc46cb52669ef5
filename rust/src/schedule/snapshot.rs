//! A snapshot is all that the scheduler knows of a graph. It is also the key under which the schedule is
//! cached, so the two cannot drift apart. It leaves out the values of constants, which are arguments.

use super::split::Split;
use super::tuning::USE_SEARCH_NODES;
use crate::elem::{Elem, Scalar};
use crate::ir::{Backend, Expr, Fold, Inputs, Layout, Node, Type, Walk};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

/// A node is known by its place in the snapshot, which is after those of its inputs.
pub type Id = usize;

/// This is what the program around a graph does with a node.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub struct Usage {
    /// A variable holds the node.
    pub is_held: bool,
    /// A variable holds the node, and is likely to be read again.
    pub is_live: bool,
    /// So many kernels, up to 2, have computed the node on the way to something else.
    pub times_computed: u8,
    /// The program has written the expression out several times, and never put it in a variable. Storing
    /// it for its other readers mostly costs more than it saves, as they read its inputs anyway.
    pub is_repeated_temporary: bool,
}

/// A backend tells the scheduler how the nodes are used.
pub trait Observed: Backend {
    fn usage(&self) -> Usage;

    /// Tells whether the node waits for the kernels that are being scheduled.
    fn is_in_demand(&self) -> bool;

    /// Tells whether a live node is likely to be read several times, or keeps much memory alive.
    fn is_stored_soon(node: &Node<Self>) -> bool;

    /// Returns a number that is equal for nodes that share their storage.
    fn address(storage: &Self::Storage) -> usize;
}

/// A goal is what a kernel is to do with the roots of a graph.
#[derive(Clone, PartialEq, Hash)]
pub enum Goal<N> {
    Store,
    /// Store one element of something that is about to be stored too, and nothing else.
    Peek,
    /// Launch nothing, but materialise what `Store` would need first.
    Prepare,
    /// Reduce the chunks of these folds, and store this node on the way.
    Reduce(Split, Option<N>),
    /// Write the first root, as this type, at these places of a target. The other roots are their lists.
    Write(Elem, Layout<N>),
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Mode {
    /// Without fusion, each operation has a kernel of its own.
    pub fuses: bool,
    /// A kernel may store variables beside what its goal asks for. That is off when memory is short.
    pub stores_variables: bool,
    /// A kernel may depend on where pieces lie, and unroll columns.
    pub specialises: bool,
}

impl Mode {
    pub const USUAL: Self = Self { fuses: true, stores_variables: true, specialises: true };
}

#[derive(Clone, PartialEq, Hash)]
pub enum Origin {
    Pending(Expr<Id>),
    /// Nodes that share a buffer have the same number. The target of a write has the number 0.
    Buffer(usize),
    Donated,
}

#[derive(Clone, PartialEq)]
pub struct Vertex {
    pub source: Origin,
    pub len: usize,
    pub rows: usize,
    pub ty: Type,
    pub usage: Usage,
    /// Something outside the snapshot is likely to ask for the value.
    pub is_live_out: bool,
    /// A constant has a bit for each integer type of the graph that its value fits.
    fits: u16,
}

/// Vertices that differ only in the rest are rare, and the comparison tells them apart.
impl Hash for Vertex {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.source, self.len, self.is_live_out).hash(state);
    }
}

#[derive(Clone, PartialEq, Hash)]
pub struct Snapshot {
    pub goal: Goal<Id>,
    pub mode: Mode,
    pub roots: SmallVec<[Id; 4]>,
    vertices: Vec<Vertex>,
}

// Every constant in a snapshot is zero, so none is NaN.
impl Eq for Snapshot {}

struct Recorder<B: Observed> {
    nodes: Walk<B>,
    vertices: Vec<Vertex>,
    /// Each node has the count of its uses within the snapshot.
    uses: Vec<usize>,
    buffers: SmallVec<[usize; 16]>,
    integers: u16,
}

impl<B: Observed> Recorder<B> {
    #[inline(always)]
    fn record(&mut self, node: &Node<B>) -> Id {
        self.nodes.place_of(node).unwrap_or_else(|| self.record_new(node))
    }

    fn record_new(&mut self, node: &Node<B>) -> Id {
        let source = match node.expr().as_deref() {
            Some(&Expr::Const(_, elem)) => Origin::Pending(Expr::Const(Scalar::ZERO, elem)),
            Some(expr) => Origin::Pending(expr.renamed(|input| {
                let id = self.record(input);
                self.uses[id] += 1;
                id
            })),
            None => {
                node.storage().map_or(Origin::Donated, |storage| self.number(B::address(&storage)))
            }
        };
        let (len, rows, ty) = (node.len(), node.shape().rows(), node.ty());
        let usage = node.usage();
        let usage = if node.is_pending() && !usage.is_repeated_temporary {
            usage
        } else {
            Usage { times_computed: 0, ..usage }
        };
        self.integers |= u16::from(ty.elem.is_int()) << ty.elem as u8;
        self.vertices.push(Vertex { source, len, rows, ty, usage, is_live_out: false, fits: 0 });
        self.uses.push(0);
        self.nodes.push(node)
    }

    fn number(&mut self, address: usize) -> Origin {
        Origin::Buffer(self.buffers.iter().position(|&known| known == address).unwrap_or_else(
            || {
                self.buffers.push(address);
                self.buffers.len() - 1
            },
        ))
    }

    /// Fills in what depends on the whole of the snapshot.
    fn complete(&mut self) {
        for ((vertex, node), &uses) in
            self.vertices.iter_mut().zip(self.nodes.iter()).zip(&self.uses)
        {
            let Origin::Pending(expr) = &vertex.source else { continue };
            vertex.is_live_out = vertex.usage.is_live;
            if !matches!(expr, Expr::Const(..)) {
                let mut budget = USE_SEARCH_NODES;
                let is_outside =
                    |user: &_| !self.nodes.contains(user) && is_wanted(user, &mut budget);
                vertex.is_live_out = vertex.is_live_out
                    || (node.most_uses() > uses
                        && !vertex.usage.is_repeated_temporary
                        && node.any_user(is_outside));
            } else if let Some(value) = node.as_constant().filter(|_| self.integers != 0) {
                let present =
                    Elem::INTEGERS.into_iter().filter(|&elem| self.integers >> elem as u8 & 1 == 1);
                let fitting = present.filter(|&elem| value.convert(elem).is_some());
                vertex.fits = fitting.fold(0, |bits, elem| bits | 1 << elem as u8);
            }
        }
    }
}

/// Tells whether the program is likely to ask for a node, or for something that reads it.
fn is_wanted<B: Observed>(node: &Node<B>, budget: &mut usize) -> bool {
    *budget = budget.saturating_sub(1);
    let usage = node.usage();
    if *budget == 0 || usage.is_live || node.is_in_demand() {
        return true;
    }
    let mut has_users = false;
    let is_read = node.any_user(|user| {
        has_users = true;
        is_wanted(user, budget)
    });
    // If no user and no variable holds the node, the running call does.
    is_read || !(has_users || usage.is_held)
}

impl Snapshot {
    /// Takes a snapshot of the graph below the roots, and returns its nodes too, at their `Id`s.
    /// A write needs its `target`. A `spent` snapshot lends its memory, which spares a slow allocation.
    pub fn take<B: Observed>(
        roots: &[Node<B>],
        goal: &Goal<Node<B>>,
        target: Option<&B::Storage>,
        mode: Mode,
        spent: Option<Self>,
    ) -> (Self, Walk<B>) {
        let mut vertices = spent.map(|spent| spent.vertices).unwrap_or_default();
        vertices.clear();
        let mut recorder = Recorder {
            nodes: Walk::default(),
            vertices,
            uses: Vec::with_capacity(64),
            buffers: target.map(B::address).into_iter().collect(),
            integers: 0,
        };
        let roots = roots.iter().map(|root| recorder.record(root)).collect();
        let goal = match goal {
            Goal::Store => Goal::Store,
            Goal::Peek => Goal::Peek,
            Goal::Prepare => Goal::Prepare,
            Goal::Reduce(split, stored) => {
                Goal::Reduce(*split, stored.as_ref().and_then(|node| recorder.nodes.place_of(node)))
            }
            Goal::Write(elem, places) => {
                recorder.integers |= u16::from(elem.is_int()) << *elem as u8;
                Goal::Write(*elem, places.renamed(|list| recorder.record(list)))
            }
        };
        recorder.complete();
        (Self { goal, mode, roots, vertices: recorder.vertices }, recorder.nodes)
    }

    pub fn ids(&self) -> std::ops::Range<Id> {
        0..self.vertices.len()
    }

    pub fn pending(&self, id: Id) -> Option<&Expr<Id>> {
        match &self[id].source {
            Origin::Pending(expr) => Some(expr),
            _ => None,
        }
    }

    pub fn inputs(&self, id: Id) -> Inputs<Id> {
        self.pending(id).map(Expr::inputs).unwrap_or_default()
    }

    pub fn fold(&self, id: Id) -> Option<&Fold<Id>> {
        match self.pending(id)? {
            Expr::Fold(fold) => Some(fold),
            _ => None,
        }
    }

    /// Tells whether a node is a constant that the host can convert to this type. Only a kernel wraps an
    /// integer around.
    pub fn is_constant_as(&self, id: Id, elem: Elem) -> bool {
        matches!(self.pending(id), Some(&Expr::Const(_, own))
            if own == elem || !elem.is_int() || self[id].fits >> elem as u8 & 1 == 1)
    }
}

impl std::ops::Index<Id> for Snapshot {
    type Output = Vertex;

    fn index(&self, id: Id) -> &Vertex {
        &self.vertices[id]
    }
}
