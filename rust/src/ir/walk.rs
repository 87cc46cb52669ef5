//! Walks over the graph. A walk leaves no mark on the nodes, so several may be in use at once.

use super::expr::Expr;
use super::node::{Backend, Node};

/// Most graphs have fewer nodes than this. A walk of more would ask `malloc` for 1 KB, which is much slower.
const USUAL_NODES: usize = 64;
const VACANT: u32 = u32::MAX;

/// These are the edges that a walk follows.
#[derive(Clone, Copy)]
pub enum Edges {
    Inputs,
    Users,
    /// The walk goes to the inputs that may turn out to be real.
    Demotable,
}

/// A walk lists nodes once each, and knows the place of each in that list.
pub struct Walk<B: Backend> {
    nodes: Vec<Node<B>>,
    /// This table of places is open-addressed by a node's address. Every launch makes a few walks, and
    /// a general hash map would double their cost.
    slots: Vec<u32>,
}

impl<B: Backend> Default for Walk<B> {
    fn default() -> Self {
        let slots = vec![VACANT; (2 * USUAL_NODES).next_power_of_two()];
        Self { nodes: Vec::with_capacity(USUAL_NODES), slots }
    }
}

impl<B: Backend> Walk<B> {
    /// Lists the roots and every node that the edges lead to. A node comes after those that it leads to.
    pub fn new(roots: &[Node<B>], edges: Edges) -> Self {
        let mut walk = Self::default();
        roots.iter().for_each(|root| walk.extend(root, edges));
        walk
    }

    /// Lists a node and all that it reads, each after its inputs.
    pub fn below(root: &Node<B>) -> Self {
        Self::new(std::slice::from_ref(root), Edges::Inputs)
    }

    /// Adds a node and those that it leads to. The limit on pending work bounds this recursion.
    #[inline(always)]
    pub fn extend(&mut self, node: &Node<B>, edges: Edges) {
        if !self.contains(node) {
            self.extend_from_new(node, edges);
        }
    }

    fn extend_from_new(&mut self, node: &Node<B>, edges: Edges) {
        let mut next = |other: &Node<B>| self.extend(other, edges);
        match edges {
            Edges::Inputs => node.for_each_input(next),
            Edges::Users => node.for_each_user(next),
            Edges::Demotable => node.for_each_input(|input| {
                if input.ty().may_turn_real {
                    next(input);
                }
            }),
        }
        self.push(node);
    }

    /// Adds a node that the walk lacks, and returns its place.
    #[inline(always)]
    pub fn push(&mut self, node: &Node<B>) -> usize {
        if 2 * self.nodes.len() >= self.slots.len() {
            self.grow();
        }
        let (slot, place) = (self.slot_of(node), self.nodes.len());
        self.slots[slot] = place as u32;
        self.nodes.push(node.clone());
        place
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![VACANT; 4 * self.slots.len()];
        for place in 0..self.nodes.len() {
            let slot = self.slot_of(&self.nodes[place]);
            self.slots[slot] = place as u32;
        }
    }

    /// Returns the slot that has the node's place, or else the vacant one that would have it.
    #[inline]
    fn slot_of(&self, node: &Node<B>) -> usize {
        let mut slot = ((node.address() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
        loop {
            slot &= self.slots.len() - 1;
            match self.nodes.get(self.slots[slot] as usize) {
                Some(other) if !other.is(node) => slot += 1,
                _ => return slot,
            }
        }
    }

    #[inline]
    pub fn place_of(&self, node: &Node<B>) -> Option<usize> {
        Some(self.slots[self.slot_of(node)])
            .filter(|&place| place != VACANT)
            .map(|place| place as usize)
    }

    pub fn contains(&self, node: &Node<B>) -> bool {
        self.place_of(node).is_some()
    }

    /// In a walk below one root, returns the nodes that nothing refers to but through the root. Any
    /// other reference, even a passing one, counts as a reader, so the answer errs on the safe side.
    pub fn owned_by_root(&self) -> Vec<&Node<B>> {
        let own_references = 1;
        let (mut references, mut owned) = (vec![own_references; self.nodes.len()], Vec::new());
        for (place, node) in self.nodes.iter().enumerate().rev() {
            let is_owned =
                place + 1 == self.nodes.len() || node.reference_count() == references[place];
            // The results of a user's kernel share their references to its arguments.
            if is_owned && !matches!(node.expr().as_deref(), Some(Expr::Custom(..))) {
                node.for_each_input(|input| {
                    self.place_of(input).into_iter().for_each(|k| references[k] += 1)
                });
                owned.push(node);
            }
        }
        owned
    }
}

impl<B: Backend> IntoIterator for Walk<B> {
    type Item = Node<B>;
    type IntoIter = std::vec::IntoIter<Node<B>>;

    fn into_iter(self) -> Self::IntoIter {
        self.nodes.into_iter()
    }
}

impl<B: Backend> std::ops::Deref for Walk<B> {
    type Target = [Node<B>];

    fn deref(&self) -> &[Node<B>] {
        &self.nodes
    }
}
