//! What lowering a graph comes to, kept so that a loop's later rounds need not lower it again.
//!
//! A plan names nodes by their place in the walk of the graph, and is found by everything that
//! lowering looks at, except for the values of constants.

use super::fold::Sharing;
use super::layout::Layout;
use super::node::{Array, Expr};
use super::policy::is_wanted_elsewhere;
use crate::codegen::{Arguments, Slot};
use crate::elem::Elem;
use crate::runtime::{Attachment, Buffer, Kernel, Range};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// A loop over slices has a plan for each. Keys of this length in all take 8 MB, and their plans about as much.
const MAX_KEY_WORDS: usize = 1 << 20;
const MAX_CHOICES: usize = 3;

/// What a kernel is to do with the roots of a graph.
#[derive(Clone, Copy)]
pub(super) enum Task<'a> {
    Store,
    /// As `Store`, of one element of something that is about to be stored too.
    Peek,
    /// Nothing: only the needs of `Store` are met, and not those of variables.
    Prepare,
    /// Reduce the chunks of these folds, and store this node on the way.
    Reduce(Sharing, Option<&'a Array>),
    /// Write the first root into a buffer. The others are the lists of `places`.
    Write {
        target: &'a Rc<Buffer>,
        elem: Elem,
        places: &'a Layout,
    },
}

pub(super) enum Plan {
    /// These nodes come first, for this reason.
    Needs(Vec<usize>, &'static str),
    Run(Box<Run>),
    Nothing,
}

pub(super) struct Run {
    pub kernel: Rc<Kernel>,
    pub range: Range,
    pub bindings: SmallVec<[Binding; 8]>,
    pub arguments: Arguments,
    pub fillings: Vec<(Slot, Filling)>,
    /// The nodes whose guess the kernel checks, each after those that it reads.
    pub guesses: Vec<usize>,
}

/// A buffer argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Stored(usize),
    /// That of `Task::Write`.
    Target,
    /// Allocated at the launch. The node, if there is one, then keeps it.
    Fresh {
        bytes: usize,
        node: Option<usize>,
    },
    Flags,
    /// So many bytes for the host to collect.
    Mailbox(usize),
}

/// A scalar argument that differs from launch to launch.
#[derive(Clone, Copy)]
pub(super) enum Filling {
    Constant(usize, Elem),
    /// What a raised flag is set to.
    FlagToken,
}

/// Collects what is hashed, so that keys are compared in full.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Key(Vec<u64>);

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes.iter().map(|&byte| u64::from(byte)));
    }

    fn write_u64(&mut self, value: u64) {
        self.0.push(value);
    }

    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is not a hash")
    }
}

impl Key {
    /// `nodes` must be the latest walk from the roots.
    pub fn new(task: Task, frugal: bool, roots: &[Array], nodes: &[Array]) -> Self {
        let mut key = Self(Vec::with_capacity(8 * nodes.len() + 32));
        (std::mem::discriminant(&task), frugal, roots.len()).hash(&mut key);
        roots.iter().for_each(|root| key.refer_to(root));
        // Several nodes may have one buffer.
        let mut buffers = SmallVec::<[_; 16]>::new();
        match task {
            Task::Store | Task::Peek | Task::Prepare => {}
            Task::Reduce(sharing, required) => (sharing, required.map(Array::place)).hash(&mut key),
            Task::Write { target, elem, places } => {
                (elem, places).hash(&mut key);
                buffers.push(Rc::as_ptr(target));
            }
        }
        for node in nodes {
            let (traits, expr) = (node.traits.get(), node.expr());
            let is_wanted = expr.is_some() && is_wanted_elsewhere(node);
            let flags = [
                traits.may_turn_real,
                node.is_held(),
                node.is_awaited(),
                expr.is_some() && node.computed.get() > 0,
                expr.is_some() && node.computed.get() > 1,
                is_wanted,
                expr.is_some(),
            ];
            let flags = flags.iter().fold(0, |bits, &flag| bits << 1 | u8::from(flag));
            let kind = [flags, traits.elem as u8, traits.sign as u8, node.guess.get() as u8];
            key.0.push(u64::from(u32::from_le_bytes(kind)) << 32 | node.len() as u64);
            key.write_usize(node.shape.rows());
            if let Some(expr) = expr {
                key.describe(&expr);
            } else {
                let buffer = node.stored().map(|buffer| Rc::as_ptr(&buffer));
                buffers.extend(buffer);
                buffers.iter().position(|&known| Some(known) == buffer).hash(&mut key);
            }
        }
        key
    }

    fn refer_to(&mut self, node: &Array) {
        self.write_usize(node.place());
    }

    fn describe(&mut self, expr: &Expr) {
        std::mem::discriminant(expr).hash(self);
        match expr {
            Expr::Map(op, _) => std::ptr::hash(*op, self),
            Expr::View(_, layout) => layout.hash(self),
            Expr::Formula(formula, _) => formula.hash(self),
            Expr::Pieces(extents, pieces) => {
                self.write_usize(pieces.len());
                self.write_usize(extents.len());
                extents.iter().for_each(|&extent| self.write_usize(extent));
                pieces.iter().for_each(|piece| (&piece.spans, piece.partly_hidden).hash(self));
            }
            Expr::Fold(fold) => {
                std::ptr::hash(fold.reduction, self);
                (fold.inner, fold.len, fold.yields_position, fold.is_second_stage).hash(self);
                self.write_usize(fold.thin_rows.unwrap_or(0));
            }
            _ => {}
        }
        expr.for_each_input(|input| self.refer_to(input));
        self.0.push(u64::MAX);
    }
}

#[derive(Default)]
pub(super) struct Plans {
    known: RefCell<FxHashMap<Key, Rc<Plan>>>,
    key_words: Cell<usize>,
    /// For the operations of a graph, the choices of columns that have kernels of their own.
    choices: RefCell<FxHashMap<u64, Vec<u64>>>,
}

impl Attachment for Plans {}

impl Plans {
    pub fn get(&self, key: &Key) -> Option<Rc<Plan>> {
        self.known.borrow().get(key).cloned()
    }

    pub fn insert(&self, mut key: Key, plan: Rc<Plan>) {
        let mut known = self.known.borrow_mut();
        key.0.shrink_to_fit();
        self.key_words.update(|words| words + key.0.len());
        if self.key_words.get() > MAX_KEY_WORDS {
            known.clear();
            self.key_words.set(key.0.len());
        }
        known.insert(key, plan);
    }

    /// Notes that a kernel was specialised for this `columns::choice`.
    pub fn note_choice(&self, (operations, choice): (u64, u64)) {
        let mut choices = self.choices.borrow_mut();
        let known = choices.entry(operations).or_default();
        if !known.contains(&choice) {
            known.push(choice);
        }
    }

    /// A loop that picks its columns by its data would go on compiling for each choice.
    pub fn is_choice_too_many(&self, (operations, choice): (u64, u64)) -> bool {
        let is_full = |known: &Vec<u64>| known.len() >= MAX_CHOICES && !known.contains(&choice);
        self.choices.borrow().get(&operations).is_some_and(is_full)
    }
}
