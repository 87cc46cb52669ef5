//! The nodes of the graph, and walks over it.

use super::fingerprint::{Fingerprint, Fingerprinter};
use super::fold::Fold;
use super::forecast::Site;
use super::formula::Formula;
use super::launch::Launch;
use super::layout::{Layout, Piece};
use super::traits::{Guess, Traits};
use super::undecided::Work;
use crate::elem::{Elem, Scalar};
use crate::ops::Op;
use crate::runtime::{Buffer, Device};
use crate::shape::{Dims, Shape};
use smallvec::SmallVec;
use std::any::Any;
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::hash::Hash;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A matrix on a device, pending or computed. Cloning shares it.
#[derive(Clone)]
pub struct Array(Rc<Node>);

pub struct WeakArray(Weak<Node>);

pub(super) type Inputs = SmallVec<[Array; 3]>;

/// How a pending node's element follows from its column-major index. Inputs are read by that
/// index too, so their shapes do not matter; an input of one element is read everywhere.
pub(super) enum Expr {
    Const(Scalar, Elem),
    /// The index itself, from 0.
    Iota,
    Map(&'static Op, Inputs),
    /// To a float type, this sets the precision and keeps any imaginary part.
    Cast(Array, Elem),
    /// A complex value that is real if its imaginary part is all zero.
    Narrow(Array),
    View(Array, Layout),
    /// The first piece whose region of these extents holds the element; else the last piece.
    Pieces(Dims, Vec<Piece>),
    Fold(Fold),
    Formula(Formula, Inputs),
    Undecided(Array, Work),
    /// The elements of `full` where `mask` holds.
    Compact {
        full: Array,
        mask: Array,
    },
    /// A result, of this type, of a user's kernel.
    Launched(Rc<Launch>, Elem),
}

pub(super) enum State {
    Pending(Expr),
    /// Dense and column-major.
    Stored(Rc<Buffer>),
    /// Its buffer was overwritten in place, when nothing could read the node any more.
    Spent,
}

/// What is known of an array's values as one-based indices.
#[derive(Clone, Copy)]
pub struct IndexFacts {
    /// No value is below 1 or, truncated, above this.
    pub bound: usize,
    /// Some value equals the bound.
    pub tight: bool,
    /// No two values are equal within any of the runs of this length that it divides into.
    pub distinct_run: usize,
}

pub struct Node {
    pub(super) device: Rc<Device>,
    pub(super) shape: Shape,
    pub(super) state: RefCell<State>,
    pub(super) traits: Cell<Traits>,
    pub(super) guess: Cell<Guess>,
    /// Nodes built by the same operations from the same data have the same fingerprint.
    pub(super) fingerprint: Fingerprint,
    users: RefCell<SmallVec<[Weak<Node>; 2]>>,
    /// The Scilab variables and temporaries that hold it.
    pub(super) holders: Cell<u32>,
    /// Where Scilab got it, and how often it has read it since.
    pub(super) site: RefCell<Option<Rc<Site>>>,
    pub(super) reads: Cell<u32>,
    /// It waits for the kernels that are being run.
    pub(super) in_demand: Cell<bool>,
    /// How many kernels, up to 2, have computed it on the way to something else without storing it.
    pub(super) computed: Cell<u8>,
    /// The last census that weighed it.
    pub(super) census: Cell<u64>,
    /// An upper bound on the bytes of the buffers below it.
    pub(super) source_bytes: Cell<usize>,
    /// Those of the largest of them, when it was built.
    pub(super) largest_source_bytes: Cell<usize>,
    /// `allocated_bytes` of the device when the memory that it keeps alive was last measured.
    pub(super) measured_at: Cell<usize>,
    /// The room that the device keeps for computing it, and the number of that promise.
    pub(super) promised_bytes: Cell<usize>,
    pub(super) promised_at: Cell<u64>,
    /// How often in a row cutting the chain that it continues has called for a new kernel.
    pub(super) novelties: Cell<u8>,
    /// How many kernels, each waiting for the last, it is likely to need.
    pub(super) stages: Cell<u8>,
    /// It has known bounds or, until it is asked for them, is made from something that has.
    pub(super) is_bounded: Cell<bool>,
    pub(super) mark: Cell<u64>,
    place: Cell<u32>,
    /// Of a small stored node whose elements are read one by one.
    pub(super) host_copy: OnceCell<Box<[u8]>>,
    memos: RefCell<Vec<Rc<dyn Any>>>,
    pub index_facts: Cell<Option<IndexFacts>>,
}

impl Node {
    pub fn end_promise(&self) {
        if self.promised_bytes.get() > 0 {
            self.device.end_promise(self.promised_bytes.take());
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.end_promise();
    }
}

pub(super) fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    SERIAL.fetch_add(1, Relaxed)
}

impl Expr {
    pub fn for_each_input(&self, mut visit: impl FnMut(&Array)) {
        match self {
            Self::Const(..) | Self::Iota => {}
            Self::Map(_, inputs) | Self::Formula(_, inputs) => inputs.iter().for_each(visit),
            Self::Cast(source, _) | Self::Narrow(source) | Self::Undecided(source, _) => {
                visit(source)
            }
            Self::View(source, layout) => {
                [source].into_iter().chain(layout.lists()).for_each(visit)
            }
            Self::Pieces(_, pieces) => pieces.iter().for_each(|piece| visit(&piece.value)),
            Self::Fold(fold) => [&fold.source].into_iter().chain(&fold.companions).for_each(visit),
            Self::Compact { full, mask } => [full, mask].into_iter().for_each(visit),
            Self::Launched(launch, _) => launch.inputs().iter().for_each(visit),
        }
    }

    pub fn inputs(&self) -> Inputs {
        let mut inputs = Inputs::new();
        self.for_each_input(|input| inputs.push(input.clone()));
        inputs
    }

    /// As `inputs`, without a copy where they lie together.
    fn with_inputs<T>(&self, work: impl FnOnce(&[Array]) -> T) -> T {
        match self {
            Self::Map(_, inputs) => work(inputs),
            Self::View(source, layout) if layout.lists().next().is_none() => {
                work(std::slice::from_ref(source))
            }
            _ => work(&self.inputs()),
        }
    }

    pub(super) fn fingerprint(&self, inputs: &[Array]) -> Fingerprint {
        let mut hash = Fingerprinter::new();
        std::mem::discriminant(self).hash(&mut hash);
        match self {
            Self::Const(value, elem) => (value, elem).hash(&mut hash),
            Self::Map(op, _) => std::ptr::hash(*op, &mut hash),
            Self::Cast(_, elem) => elem.hash(&mut hash),
            Self::View(_, layout) => layout.hash(&mut hash),
            Self::Formula(formula, _) => formula.hash(&mut hash),
            Self::Iota | Self::Narrow(_) | Self::Compact { .. } => {}
            Self::Pieces(..) | Self::Fold(_) | Self::Launched(..) | Self::Undecided(..) => {
                next_serial().hash(&mut hash)
            }
        }
        for input in inputs {
            hash.add(input.fingerprint);
            input.len().hash(&mut hash);
        }
        hash.fingerprint()
    }
}

impl std::ops::Deref for Array {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Array {
    #[inline(always)]
    fn new(
        device: &Rc<Device>,
        shape: Shape,
        state: State,
        traits: Traits,
        fingerprint: Fingerprint,
    ) -> Self {
        Self(Rc::new(Node {
            device: device.clone(),
            shape,
            state: RefCell::new(state),
            traits: Cell::new(traits),
            guess: Cell::new(Guess::Open),
            fingerprint,
            users: RefCell::default(),
            holders: Cell::new(0),
            site: RefCell::default(),
            reads: Cell::new(0),
            in_demand: Cell::new(false),
            computed: Cell::new(0),
            census: Cell::new(0),
            source_bytes: Cell::new(0),
            largest_source_bytes: Cell::new(0),
            measured_at: Cell::new(device.allocated_bytes()),
            promised_bytes: Cell::new(0),
            promised_at: Cell::new(0),
            novelties: Cell::new(0),
            stages: Cell::new(0),
            is_bounded: Cell::new(false),
            mark: Cell::new(0),
            place: Cell::new(0),
            host_copy: OnceCell::new(),
            memos: RefCell::default(),
            index_facts: Cell::new(None),
        }))
    }

    /// Takes over a buffer that holds `shape.len()` elements in column-major order.
    pub fn from_buffer(
        device: &Rc<Device>,
        shape: Shape,
        elem: Elem,
        buffer: impl Into<Rc<Buffer>>,
    ) -> Self {
        let fingerprint = Fingerprint::unique();
        let array = Self::new(device, shape, State::Spent, Traits::certain(elem), fingerprint);
        array.store(buffer.into());
        array
    }

    pub(super) fn pending(device: &Rc<Device>, shape: Shape, expr: Expr) -> Self {
        let (traits, fingerprint) = expr.with_inputs(|inputs| {
            (Traits::infer(&expr, inputs, Guess::Open), expr.fingerprint(inputs))
        });
        let array = Self::new(device, shape, State::Pending(expr), traits, fingerprint);
        array.link();
        array
    }

    /// Gives a pending node another expression of the same value.
    pub(super) fn redefine(&self, expr: Expr) {
        self.state.replace(State::Pending(expr));
        self.link();
        self.refresh_traits();
    }

    /// Keeps the computed value and lets go of the inputs.
    pub(super) fn store(&self, buffer: Rc<Buffer>) {
        self.keep_bounds();
        self.end_promise();
        self.source_bytes.set(buffer.bytes());
        self.largest_source_bytes.set(buffer.bytes());
        self.state.replace(State::Stored(buffer));
        self.refresh_traits();
    }

    /// Its share of a kernel's length. The compiler spells out each elementary function, and its
    /// time grows faster than the kernel.
    pub(super) fn own_weight(&self) -> usize {
        match self.expr().as_deref() {
            Some(Expr::Map(op, _)) => 1 + op.cost / if self.elem().is_complex() { 1 } else { 3 },
            Some(Expr::Formula(formula, _)) => 1 + formula.cost() / 3,
            Some(Expr::Const(..)) => 0,
            _ => 1,
        }
    }

    fn link(&self) {
        self.source_bytes.set(0);
        self.largest_source_bytes.set(0);
        self.for_each_input(|input| {
            self.source_bytes.update(|own| own.saturating_add(input.source_bytes.get()));
            self.largest_source_bytes.update(|own| own.max(input.largest_source_bytes.get()));
            // A scalar constant never changes type and is never written in place, so it needs no users.
            if input.len() <= 1 && input.as_constant().is_some() {
                return;
            }
            if input.is_pending() {
                self.measured_at.update(|own| own.min(input.measured_at.get()));
                self.stages.update(|own| own.max(input.stages.get()));
            }
            self.novelties.update(|own| own.max(input.novelties.get()));
            self.is_bounded.update(|own| own | input.is_bounded.get());
            let mut users = input.users.borrow_mut();
            if users.len() == users.capacity() {
                users.retain(|user| user.upgrade().is_some_and(|user| Self(user).is_pending()));
                // Room for as many again, or one user leaving and one joining would scan each time.
                let survivors = users.len();
                users.reserve(survivors);
            }
            users.push(Rc::downgrade(&self.0));
        });
    }

    pub fn device(&self) -> &Rc<Device> {
        &self.device
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn len(&self) -> usize {
        self.shape.len()
    }

    /// Whether it is real or complex may be a guess until `settled_elem` or evaluation.
    pub fn elem(&self) -> Elem {
        self.traits.get().elem
    }

    pub fn bytes(&self) -> usize {
        self.len() * self.elem().bytes()
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn is_among(&self, nodes: &[Self]) -> bool {
        nodes.iter().any(|node| node.is(self))
    }

    /// Nothing else refers to the node, so nothing else can read it.
    pub(super) fn is_unshared(&self) -> bool {
        Rc::strong_count(&self.0) == 1
    }

    pub(super) fn reference_count(&self) -> usize {
        Rc::strong_count(&self.0)
    }

    /// Its place in the latest walk that met it.
    pub(super) fn place(&self) -> usize {
        self.place.get() as usize
    }

    /// What has been found out about its values, by type. It must not refer to the node.
    pub fn memo<T: Any + Default>(&self) -> Rc<T> {
        let mut memos = self.memos.borrow_mut();
        memos.iter().find_map(|memo| memo.clone().downcast().ok()).unwrap_or_else(|| {
            let made = Rc::new(T::default());
            memos.push(made.clone());
            made
        })
    }

    pub(super) fn forget_memo(&self, address: *const ()) {
        self.memos.borrow_mut().retain(|memo| Rc::as_ptr(memo).cast() != address);
    }

    pub fn downgrade(&self) -> WeakArray {
        WeakArray(Rc::downgrade(&self.0))
    }

    pub fn is_pending(&self) -> bool {
        matches!(*self.state.borrow(), State::Pending(_))
    }

    pub fn is_held(&self) -> bool {
        self.holders.get() > 0
    }

    pub(super) fn expr(&self) -> Option<Ref<'_, Expr>> {
        let expr = Ref::filter_map(self.state.borrow(), |state| match state {
            State::Pending(expr) => Some(expr),
            _ => None,
        });
        expr.ok()
    }

    pub(super) fn stored(&self) -> Option<Rc<Buffer>> {
        match &*self.state.borrow() {
            State::Stored(buffer) => Some(buffer.clone()),
            _ => None,
        }
    }

    /// The value of every element, if that is known without computing.
    pub fn as_constant(&self) -> Option<Scalar> {
        match *self.expr()? {
            Expr::Const(value, _) => Some(value),
            _ => None,
        }
    }

    /// As `as_constant`, converted by the host.
    pub(super) fn constant_as(&self, elem: Elem) -> Option<Scalar> {
        self.as_constant()
            .and_then(|value| if elem == self.elem() { Some(value) } else { value.convert(elem) })
    }

    pub(super) fn as_fold(&self) -> Option<Fold> {
        match &*self.expr()? {
            Expr::Fold(fold) => Some(fold.clone()),
            _ => None,
        }
    }

    pub(super) fn inputs(&self) -> Inputs {
        self.expr().map(|expr| expr.inputs()).unwrap_or_default()
    }

    pub(super) fn for_each_input(&self, visit: impl FnMut(&Self)) {
        if let Some(expr) = self.expr() {
            expr.for_each_input(visit);
        }
    }

    /// Whether a pending node that reads this one directly passes a test.
    pub(super) fn any_user(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        let users = self.users.borrow();
        users
            .iter()
            .filter_map(Weak::upgrade)
            .map(Self)
            .any(|user| user.is_pending() && test(&user))
    }

    pub(super) fn for_each_user(&self, mut visit: impl FnMut(&Self)) {
        self.any_user(|user| {
            visit(user);
            false
        });
    }

    /// Whether only the latest walk and one other reference hold it.
    pub(super) fn has_one_reader(&self) -> bool {
        Rc::strong_count(&self.0) == 2
    }

    /// The pending nodes that read this one directly.
    pub(super) fn users(&self) -> Inputs {
        let users = self.users.borrow();
        users.iter().filter_map(Weak::upgrade).map(Self).filter(Self::is_pending).collect()
    }
}

impl WeakArray {
    pub fn is(&self, array: &Array) -> bool {
        self.0.as_ptr() == Rc::as_ptr(&array.0)
    }

    pub fn upgrade(&self) -> Option<Array> {
        self.0.upgrade().map(Array)
    }
}

/// The edges that a walk follows.
#[derive(Clone, Copy)]
pub(super) enum Edges {
    Inputs,
    Users,
    /// To the inputs that may turn out to be real.
    Doubtful,
}

/// The roots and every node that `edges` lead to from them, once each, the roots' ends first.
/// Marks each with a fresh serial number. `limits` bounds the depth of this recursion.
pub(super) fn walk(roots: &[Array], edges: Edges) -> Vec<Array> {
    fn visit(node: &Array, edges: Edges, mark: u64, found: &mut Vec<Array>) {
        node.mark.set(mark);
        let mut next = |other: &Array| {
            if other.mark.get() != mark {
                visit(other, edges, mark, found);
            }
        };
        match edges {
            Edges::Inputs => node.for_each_input(next),
            Edges::Users => node.for_each_user(next),
            Edges::Doubtful => node.for_each_input(|input| {
                if input.traits.get().may_turn_real {
                    next(input);
                }
            }),
        }
        node.place.set(found.len() as u32);
        found.push(node.clone());
    }
    let (mark, mut found) = (next_serial(), Vec::with_capacity(120));
    for root in roots {
        if root.mark.get() != mark {
            visit(root, edges, mark, &mut found);
        }
    }
    found
}

/// Those of these nodes and of their readers that Scilab holds, each before what reads it.
pub(super) fn held_above(nodes: &[Array]) -> Vec<Array> {
    walk(nodes, Edges::Users).into_iter().rev().filter(|node| node.is_held()).collect()
}

/// The places of the chosen nodes that lie below no other, in the latest walk to the inputs.
pub(super) fn topmost(nodes: &[Array], is_chosen: impl Fn(&Array) -> bool) -> Vec<usize> {
    let (mut is_below, mut found) = (vec![false; nodes.len()], Vec::new());
    for (place, node) in nodes.iter().enumerate().rev() {
        found.extend((!is_below[place] && is_chosen(node)).then_some(place));
        if is_below[place] || found.last() == Some(&place) {
            node.for_each_input(|input| is_below[input.place()] = true);
        }
    }
    found.reverse();
    found
}

/// An array that Scilab can name, and so may ask for later.
pub struct Held(Array);

impl Held {
    pub fn new(array: Array) -> Self {
        array.holders.set(array.holders.get() + 1);
        Self(array)
    }
}

impl Clone for Held {
    fn clone(&self) -> Self {
        Self::new(self.0.clone())
    }
}

impl std::ops::Deref for Held {
    type Target = Array;

    fn deref(&self) -> &Array {
        &self.0
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.holders.set(self.0.holders.get() - 1);
    }
}
