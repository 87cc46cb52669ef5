//! The nodes of the graph. Equal pending expressions share a node.

use super::bounds::Bounds;
use super::expr::{Expr, Fold, Inputs, Masked};
use super::facts::{Arrangement, Facts};
use super::fingerprint::Fingerprint;
use super::types::{Speculation, Type};
use crate::elem::{Elem, Scalar};
use crate::ops::{Sign, TurnsComplex};
use crate::shape::Shape;
use smallvec::SmallVec;
use std::cell::{Ref, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::{Rc, Weak};

/// An equal expression is sought among this many of an input's latest users, so that building a node
/// takes constant time.
const SEARCHED_USERS: usize = 32;

/// A backend is the state that the layer which runs a graph keeps on each node. The IR never reads it.
pub trait Backend: Sized {
    /// This holds the elements of a materialised node.
    type Storage;

    /// Returns the state for a new node in the same graph.
    fn fresh(&self) -> Self;

    /// Learns that a node has been given an expression.
    fn defined(_node: &Node<Self>, _expr: &Expr<Node<Self>>) {}

    /// Learns that the node has been handed out for an equal expression.
    fn found_again(&self) {}

    /// Returns a 1x1 constant in the same graph. A backend may hand out the same node again.
    fn scalar(&self, value: Scalar, elem: Elem) -> Node<Self> {
        Node::new(|| self.fresh(), Shape::scalar(), Expr::Const(value, elem))
    }

    /// Is asked before work on a selection moves to its full matrix. A backend that knows the program's
    /// variables may refuse, or mark the selection as named.
    fn admit_selection(
        _node: &Node<Self>,
        masked: Masked<Node<Self>>,
    ) -> Option<Masked<Node<Self>>> {
        Some(masked)
    }
}

/// A node is a matrix, pending or materialised. A clone refers to the same node.
pub struct Node<B: Backend>(Rc<NodeData<B>>);

pub struct WeakNode<B: Backend>(Weak<NodeData<B>>);

type User<B> = (WeakNode<B>, usize);

struct NodeData<B: Backend> {
    shape: Shape,
    state: RefCell<State<B>>,
    facts: Facts,
    fingerprint: Fingerprint,
    /// Each use by a pending node has an entry, and entries of past uses linger. An entry has part of
    /// the user's fingerprint, so that a search need not visit the user.
    users: RefCell<SmallVec<[User<B>; 2]>>,
    backend: B,
}

enum State<B: Backend> {
    Pending(Expr<Node<B>>),
    /// The elements are dense and column-major.
    Materialised(B::Storage),
    /// Another node took the storage and overwrote it, when nothing could read this one any more.
    Donated,
}

impl<B: Backend> Node<B> {
    #[inline(always)]
    fn allocate(
        backend: B,
        shape: Shape,
        state: State<B>,
        facts: Facts,
        fingerprint: Fingerprint,
    ) -> Self {
        let (state, users) = (RefCell::new(state), RefCell::default());
        Self(Rc::new(NodeData { shape, state, facts, fingerprint, users, backend }))
    }

    pub fn materialised(backend: B, shape: Shape, elem: Elem, storage: B::Storage) -> Self {
        let facts = Facts::new(Type::certain(elem), Arrangement::ByColumns);
        Self::allocate(backend, shape, State::Materialised(storage), facts, Fingerprint::unique())
    }

    /// Returns a node of this expression: a pending one that has it already, or else a new one.
    #[inline(always)]
    pub fn new(backend: impl FnOnce() -> B, shape: Shape, expr: Expr<Self>) -> Self {
        // The work of these two is not in the expression.
        let is_opaque = matches!(expr, Expr::Transform(_) | Expr::Custom(..));
        let fingerprint = if is_opaque { Fingerprint::unique() } else { Fingerprint::of(&expr) };
        if let Some(equal) = Self::find_equal(&shape, &expr, fingerprint) {
            equal.found_again();
            return equal;
        }
        let facts = Facts::new(infer(&expr, Speculation::Open), arrangement(&expr, shape.len()));
        let node = Self::allocate(backend(), shape, State::Pending(expr), facts, fingerprint);
        node.link();
        node
    }

    /// Returns a node of this expression in the same graph.
    pub fn beside(&self, shape: Shape, expr: Expr<Self>) -> Self {
        Self::new(|| self.fresh(), shape, expr)
    }

    /// Eliminates a common subexpression. An equal node is a user of every input, so the search goes
    /// through the shortest list of users. A selection is not shared, because a sum takes its terms in
    /// another order once a variable has held it.
    fn find_equal(shape: &Shape, expr: &Expr<Self>, fingerprint: Fingerprint) -> Option<Self> {
        let (mut fewest, mut found) = (usize::MAX, None);
        expr.for_each_input(|input| {
            let users = input.0.users.borrow();
            if users.len() >= fewest || input.as_constant().is_some() {
                return;
            }
            fewest = users.len();
            let latest = users.iter().rev().take(SEARCHED_USERS);
            found = latest
                .filter(|user| user.1 == fingerprint.tag())
                .filter_map(|user| user.0.upgrade())
                .find(|user| {
                    user.0.fingerprint == fingerprint
                        && user.shape() == shape
                        && user.expr().is_some_and(|own| *own == *expr)
                });
        });
        found.filter(|_| !matches!(expr, Expr::Masked(_)))
    }

    fn link(&self) {
        let Some(expr) = self.expr() else { return };
        expr.for_each_input(|input| {
            // A scalar constant never changes type and is never written in place, so it needs no users.
            if input.len() <= 1 && input.as_constant().is_some() {
                return;
            }
            self.facts().is_bounded.update(|own| own | input.facts().is_bounded.get());
            let mut users = input.0.users.borrow_mut();
            if users.len() == users.capacity() {
                users.retain(|user| user.0.upgrade().is_some_and(|user| user.is_pending()));
                // Without room for as many again, one user leaving and one joining would scan each time.
                let survivors = users.len();
                users.reserve(survivors);
            }
            users.push((self.downgrade(), self.fingerprint().tag()));
        });
        B::defined(self, &expr);
    }

    /// Gives a pending node another expression of the same value.
    pub fn redefine(&self, expr: Expr<Self>) {
        self.0.state.replace(State::Pending(expr));
        self.link();
        self.infer_again(self.ty().speculation);
    }

    /// Keeps the computed elements, which are of type `elem`, and lets go of the inputs.
    pub fn materialise(&self, storage: B::Storage, elem: Elem) {
        // A loop's next index may be made from this value.
        if self.facts().is_bounded.replace(false) {
            self.bounds();
        }
        self.0.state.replace(State::Materialised(storage));
        self.set_type(Type { sign: self.ty().sign, ..Type::certain(elem) });
    }

    /// Gives up the storage, which another node has overwritten.
    pub fn donate(&self) {
        self.0.state.replace(State::Donated);
    }

    /// Records whether the node has proved real or complex.
    pub fn resolve_speculation(&self, outcome: Speculation) {
        // A passed check also spares the next function of the same operand its own.
        if outcome == Speculation::Real
            && let Some(Expr::Map(op, inputs)) = self.expr().as_deref()
            && let (TurnsComplex::BelowZero(_), [operand]) = (op.turns_complex, &inputs[..])
        {
            operand.facts().ty.update(|ty| Type { sign: ty.sign.max(Sign::NotBelowZero), ..ty });
        }
        self.infer_again(outcome);
    }

    fn infer_again(&self, speculation: Speculation) {
        if let Some(ty) = self.expr().map(|expr| infer(&expr, speculation)) {
            self.set_type(ty);
        }
    }

    fn set_type(&self, ty: Type) {
        if self.facts().ty.replace(ty) != ty {
            self.users().iter().for_each(|user| user.infer_again(user.ty().speculation));
        }
    }

    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    pub fn len(&self) -> usize {
        self.0.shape.len()
    }

    pub fn facts(&self) -> &Facts {
        &self.0.facts
    }

    pub fn ty(&self) -> Type {
        self.0.facts.ty.get()
    }

    /// Returns the element type, in which real or complex may still be a speculation.
    pub fn elem(&self) -> Elem {
        self.ty().elem
    }

    pub fn bytes(&self) -> usize {
        self.len() * self.elem().bytes()
    }

    /// Nodes that were built by the same operations from the same data have the same fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        self.0.fingerprint
    }

    /// Tells whether the two are known to have the same elements.
    pub fn is_same_value(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint() && self.len() == other.len()
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// No two nodes that are alive, or weakly referred to, have the same address.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    /// Tells whether this reference is the only one to the node.
    pub fn is_unique(&self) -> bool {
        self.reference_count() == 1
    }

    pub(super) fn reference_count(&self) -> usize {
        Rc::strong_count(&self.0)
    }

    pub fn downgrade(&self) -> WeakNode<B> {
        WeakNode(Rc::downgrade(&self.0))
    }

    pub fn is_pending(&self) -> bool {
        matches!(*self.0.state.borrow(), State::Pending(_))
    }

    pub fn expr(&self) -> Option<Ref<'_, Expr<Self>>> {
        let expr = Ref::filter_map(self.0.state.borrow(), |state| match state {
            State::Pending(expr) => Some(expr),
            _ => None,
        });
        expr.ok()
    }

    pub fn storage(&self) -> Option<Ref<'_, B::Storage>> {
        let storage = Ref::filter_map(self.0.state.borrow(), |state| match state {
            State::Materialised(storage) => Some(storage),
            _ => None,
        });
        storage.ok()
    }

    /// Returns the value of every element, if the node is a pending constant.
    pub fn as_constant(&self) -> Option<Scalar> {
        match *self.0.state.borrow() {
            State::Pending(Expr::Const(value, _)) => Some(value),
            _ => None,
        }
    }

    pub fn as_fold(&self) -> Option<Fold<Self>> {
        match &*self.expr()? {
            Expr::Fold(fold) => Some(fold.clone()),
            _ => None,
        }
    }

    /// Returns the integers that the node was converted from, if any, and otherwise the node.
    pub fn uncast(&self) -> Self {
        match self.expr().as_deref() {
            Some(Expr::Cast(source, Elem::F64)) if source.elem() == Elem::U32 => source.clone(),
            _ => self.clone(),
        }
    }

    pub fn inputs(&self) -> Inputs<Self> {
        self.expr().map(|expr| expr.inputs()).unwrap_or_default()
    }

    pub fn for_each_input(&self, visit: impl FnMut(&Self)) {
        if let Some(expr) = self.expr() {
            expr.for_each_input(visit);
        }
    }

    /// Tells whether a pending node that reads this one directly passes a test.
    pub fn any_user(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        let users = self.0.users.borrow();
        users
            .iter()
            .filter_map(|user| user.0.upgrade())
            .any(|user| user.is_pending() && test(&user))
    }

    pub fn for_each_user(&self, mut visit: impl FnMut(&Self)) {
        self.any_user(|user| {
            visit(user);
            false
        });
    }

    /// Returns the pending nodes that read this one directly.
    pub fn users(&self) -> Inputs<Self> {
        let mut users = Inputs::new();
        self.for_each_user(|user| users.push(user.clone()));
        users
    }

    /// Returns an upper bound on the uses of the node by pending nodes.
    pub fn most_uses(&self) -> usize {
        self.0.users.borrow().len()
    }

    /// Returns bounds on the values, from the operations that make them.
    pub fn bounds(&self) -> Bounds {
        let (ty, facts) = (self.ty(), self.facts());
        if ty.elem == Elem::Bool {
            return Bounds::around(&[0.0, 1.0]);
        } else if ty.elem.is_complex() || ty.may_turn_complex {
            return Bounds::ANY;
        } else if let Some(value) = self.as_constant() {
            return Bounds::around(&[value.parts().0]);
        }
        let own = facts.bounds.get().unwrap_or_else(|| match self.expr().as_deref() {
            Some(Expr::Iota) => Bounds::around(&[0.0, self.len() as f64 - 1.0]),
            Some(Expr::View(source, _) | Expr::Cast(source, Elem::F64)) => source.bounds(),
            Some(Expr::Masked(masked)) => masked.full.bounds(),
            Some(Expr::Map(op, inputs)) if ty.elem == Elem::F64 => {
                Bounds::of_map(op, &inputs.iter().map(Self::bounds).collect::<Inputs<_>>())
            }
            _ => Bounds::ANY,
        });
        facts.bounds.set(Some(own));
        facts.is_bounded.set(!own.may_be_nan);
        let Some(index) = facts.as_index.get().filter(|_| own.may_be_nan) else { return own };
        let (bound, is_whole) = (index.bound as f64, self.uncast().elem().is_int());
        Bounds::around(&[1.0, if is_whole { bound } else { (bound + 1.0).next_down() }])
    }
}

fn infer<B: Backend>(expr: &Expr<Node<B>>, speculation: Speculation) -> Type {
    if let Expr::Map(op, inputs) = expr {
        return Type::of_map(op, inputs.iter().map(Node::ty), speculation);
    }
    let mut inputs = SmallVec::<[Type; 6]>::new();
    expr.for_each_input(|input| inputs.push(input.ty()));
    Type::infer(expr, &inputs, speculation)
}

fn arrangement<B: Backend>(expr: &Expr<Node<B>>, len: usize) -> Arrangement {
    let of = |node: &Node<B>| node.facts().arrangement;
    match expr {
        Expr::Const(value, elem) if !elem.is_complex() && value.parts().0 == 1.0 => {
            Arrangement::Ones
        }
        Expr::Const(..) => Arrangement::Uniform,
        Expr::Cast(source, _) | Expr::Demote(source) => of(source),
        Expr::View(source, layout) => match of(source) {
            Arrangement::ByColumns if layout.transposed_rows().is_some() => Arrangement::ByRows,
            Arrangement::ByColumns | Arrangement::ByRows => Arrangement::ByColumns,
            uniform => uniform,
        },
        Expr::Map(_, inputs) => {
            let mut whole = inputs.iter().filter(|input| input.len() == len).map(of);
            whole.find(|each| !each.is_uniform()).unwrap_or(Arrangement::ByColumns)
        }
        _ => Arrangement::ByColumns,
    }
}

impl<B: Backend> Clone for Node<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: Backend> std::ops::Deref for Node<B> {
    type Target = B;

    fn deref(&self) -> &B {
        &self.0.backend
    }
}

/// Two nodes are equal as inputs if they are one node, or the same constant.
impl<B: Backend> PartialEq for Node<B> {
    fn eq(&self, other: &Self) -> bool {
        let are_constant = || self.as_constant().and(other.as_constant()).is_some();
        self.is(other) || (self.is_same_value(other) && are_constant())
    }
}

impl<B: Backend> Hash for Node<B> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.fingerprint(), self.len()).hash(state);
    }
}

impl<B: Backend> WeakNode<B> {
    pub fn is(&self, node: &Node<B>) -> bool {
        self.0.as_ptr() == Rc::as_ptr(&node.0)
    }

    pub fn upgrade(&self) -> Option<Node<B>> {
        self.0.upgrade().map(Node)
    }
}

impl<B: Backend> Clone for WeakNode<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
