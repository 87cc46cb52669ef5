//! Reductions to a scalar that a loop is about to ask for.
//!
//! Each costs a pass over memory and a wait. Where one has twice followed another and been made from
//! that one's operands in the same way, the first one's kernel computes both. A result is known again
//! by its operand's fingerprint, so one that is not asked for after all costs only its time.

use super::fingerprint::Fingerprint;
use super::fold::Fold;
use super::layout::Layout;
use super::node::{Array, Edges, Expr, Inputs, WeakArray, walk};
use crate::elem::{Elem, Scalar};
use crate::ops::reductions::Reduction;
use crate::ops::{Few, Op};
use crate::runtime::{Attachment, Device};
use crate::shape::Shape;
use rustc_hash::{FxHashMap, FxHasher};
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;
use std::slice::from_ref;

/// Each takes local memory.
const MAX_FOLLOWERS: usize = 4;
const MAX_RECIPES: usize = 12;
const MAX_STEPS: usize = 32;
const MAX_SIGNATURES: usize = 256;

/// How a node is made. Inputs are numbers of earlier steps.
enum Step {
    /// The node at this place in the walk of the leading reduction.
    Shared(usize),
    Const(Shape, Scalar, Elem),
    Map(Shape, &'static Op, Vec<usize>),
    Cast(Shape, Elem, usize),
    View(Shape, Layout, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Seen,
    Confirmed,
    /// Computed, and not yet asked for.
    Out,
    Refuted,
}

struct Recipe {
    steps: Vec<Step>,
    reduction: &'static Reduction,
    /// Hashes of the steps, without their numbers and with them.
    hashes: [u64; 2],
    standing: Cell<Standing>,
}

/// A recent reduction: a hash of its graph's structure, and the nodes that later ones could share.
struct Leader {
    signature: u64,
    len: usize,
    nodes: Vec<(usize, WeakArray)>,
}

struct Follower {
    recipe: Rc<Recipe>,
    /// Its fingerprint and length.
    operand: (Fingerprint, usize),
    fold: Array,
}

#[derive(Default)]
struct Anticipation {
    /// The oldest first.
    leaders: RefCell<Vec<Leader>>,
    recipes: RefCell<FxHashMap<u64, Vec<Rc<Recipe>>>>,
    ready: RefCell<Vec<Follower>>,
}

impl Attachment for Anticipation {
    fn trim(&self) {
        self.ready.take();
    }

    fn cached_bytes(&self) -> usize {
        let partials = |follower: &Follower| match follower.fold.expr().as_deref() {
            Some(Expr::Fold(fold)) => fold.source.bytes_held_alone(),
            _ => 0,
        };
        self.ready.borrow().iter().map(partials).sum()
    }
}

pub fn forget(device: &Device) {
    let known = device.attachment::<Anticipation>();
    known.leaders.take();
    known.recipes.take();
    known.ready.take();
}

/// Gives a fold its partial results, if an earlier kernel has computed them.
pub(super) fn claim(root: &Array, fold: &Fold) -> bool {
    let known = root.device().attachment::<Anticipation>();
    let mut ready = known.ready.borrow_mut();
    let is_it = |follower: &Follower| {
        follower.operand == (fold.source.fingerprint, fold.len)
            && std::ptr::eq(follower.recipe.reduction, fold.reduction)
    };
    let Some(follower) = ready.iter().position(is_it).map(|place| ready.swap_remove(place)) else {
        return false;
    };
    follower.recipe.standing.set(Standing::Confirmed);
    follower.fold.as_fold().map(|partials| root.redefine(Expr::Fold(partials))).is_some()
}

/// A reduction whose kernel is about to run.
pub(super) struct Lead {
    leader: Leader,
    followers: Vec<Follower>,
    /// How it follows from a leader with this signature, and the nodes that the recipe would make.
    lesson: Option<(u64, Recipe, Vec<WeakArray>)>,
}

impl Lead {
    pub fn new(fold: &Fold) -> Self {
        let known = fold.source.device().attachment::<Anticipation>();
        let nodes = walk(from_ref(&fold.source), Edges::Inputs);
        let is_reachable = |node: &&Array| node.is_held() || !node.is_pending();
        let leader = Leader {
            signature: signature(fold, &nodes),
            len: fold.len,
            nodes: nodes
                .iter()
                .filter(is_reachable)
                .map(|node| (node.place(), node.downgrade()))
                .collect(),
        };
        let leaders = known.leaders.borrow();
        let lesson = leaders
            .iter()
            .filter(|each| each.len == fold.len && each.signature != leader.signature)
            .find_map(|each| {
                let mut writer = Writer {
                    leader: each,
                    steps: Vec::new(),
                    nodes: Vec::new(),
                    hashers: Default::default(),
                };
                writer.describe(&fold.source)?;
                Some(writer.finish(fold.reduction))
            });
        let recipes = known.recipes.borrow();
        let followers = recipes.get(&leader.signature).into_iter().flatten();
        let followers =
            followers.filter_map(|recipe| follow(recipe, &nodes)).take(MAX_FOLLOWERS).collect();
        Self { leader, followers, lesson }
    }

    pub fn followers(&self) -> impl Iterator<Item = Array> {
        self.followers.iter().map(|follower| follower.fold.clone())
    }

    /// To be called once the kernel has run, and each fold has its partial results.
    pub fn succeed(self, device: &Device) {
        let known = device.attachment::<Anticipation>();
        if !self.followers.is_empty() {
            known.ready.replace(self.followers);
        }
        // A reduction that stores something does more than a follower would.
        let is_stored = |node: Array| !node.is_pending() && node.elem() != Elem::Bool;
        if let Some((signature, recipe, made)) = self.lesson
            && !made.iter().filter_map(WeakArray::upgrade).any(is_stored)
        {
            known.learn(signature, recipe);
        }
        let mut leaders = known.leaders.borrow_mut();
        leaders.retain(|earlier| earlier.signature != self.leader.signature);
        if leaders.len() > MAX_FOLLOWERS {
            leaders.remove(0);
        }
        leaders.push(self.leader);
    }
}

impl Anticipation {
    fn learn(&self, signature: u64, recipe: Recipe) {
        let mut all = self.recipes.borrow_mut();
        if all.len() == MAX_SIGNATURES {
            all.clear();
        }
        let recipes = all.entry(signature).or_default();
        match recipes.iter().find(|known| known.hashes[0] == recipe.hashes[0]) {
            Some(known) if known.hashes != recipe.hashes => known.standing.set(Standing::Refuted),
            Some(known) if known.standing.get() == Standing::Seen => {
                known.standing.set(Standing::Confirmed)
            }
            None if recipes.len() < MAX_RECIPES => recipes.push(Rc::new(recipe)),
            _ => {}
        }
    }
}

fn signature(fold: &Fold, nodes: &[Array]) -> u64 {
    let mut hash = foldhash::quality::FixedState::default().build_hasher();
    std::ptr::hash(fold.reduction, &mut hash);
    for node in nodes {
        (node.len(), node.elem()).hash(&mut hash);
        if let Some(Expr::Map(op, _)) = node.expr().as_deref() {
            std::ptr::hash(*op, &mut hash);
        }
        node.for_each_input(|input| input.place().hash(&mut hash));
    }
    hash.finish()
}

/// The fold that a confirmed recipe makes of these nodes.
fn follow(recipe: &Rc<Recipe>, nodes: &[Array]) -> Option<Follower> {
    let standing = recipe.standing.get();
    if standing != Standing::Confirmed {
        recipe.standing.set(if standing == Standing::Out { Standing::Refuted } else { standing });
        return None;
    }
    let (device, mut made) = (nodes[0].device(), Vec::<Array>::with_capacity(recipe.steps.len()));
    for step in &recipe.steps {
        let pending = |shape: &Shape, expr| Array::pending(device, shape.clone(), expr);
        made.push(match step {
            Step::Shared(place) => nodes.get(*place)?.clone(),
            Step::Const(shape, value, elem) => pending(shape, Expr::Const(*value, *elem)),
            Step::Map(shape, op, inputs) => {
                let inputs: Inputs = inputs.iter().map(|&k| made[k].clone()).collect();
                let widest = |input: &Array| {
                    if input.may_turn_complex() { input.elem().complex() } else { input.elem() }
                };
                op.form(&inputs.iter().map(widest).collect::<Few<_>>(), false)?;
                pending(shape, Expr::Map(op, inputs))
            }
            Step::Cast(shape, elem, k) => pending(shape, Expr::Cast(made[*k].clone(), *elem)),
            // A guess is checked only by a kernel that sees every element.
            Step::View(_, layout, k)
                if made[*k].traits.get().guessed && !layout.covers(made[*k].len()) =>
            {
                return None;
            }
            Step::View(shape, layout, k) => {
                pending(shape, Expr::View(made[*k].clone(), layout.clone()))
            }
        });
    }
    let source = made.pop().filter(|source| !source.elem().is_complex())?;
    recipe.standing.set(Standing::Out);
    let (operand, fold) = ((source.fingerprint, source.len()), source.fold_all(recipe.reduction));
    Some(Follower { recipe: recipe.clone(), operand, fold })
}

struct Writer<'a> {
    leader: &'a Leader,
    steps: Vec<Step>,
    nodes: Vec<Array>,
    hashers: [FxHasher; 2],
}

impl Writer<'_> {
    /// The number of the step that makes a node, if it follows from the leader's.
    fn describe(&mut self, node: &Array) -> Option<usize> {
        if let Some(known) = self.nodes.iter().position(|known| known.is(node)) {
            return Some(known);
        }
        let (shared, shape) =
            (self.leader.nodes.iter().find(|each| each.1.is(node)), node.shape().clone());
        let step = match (shared, node.expr().as_deref()) {
            (_, Some(&Expr::Const(value, elem))) => Step::Const(shape, value, elem),
            (Some(&(place, _)), _) => Step::Shared(place),
            (_, Some(Expr::Map(op, inputs))) => Step::Map(
                shape,
                op,
                inputs.iter().map(|input| self.describe(input)).collect::<Option<_>>()?,
            ),
            (_, Some(Expr::Cast(source, elem))) => Step::Cast(shape, *elem, self.describe(source)?),
            (_, Some(Expr::View(source, layout))) if layout.lists().next().is_none() => {
                Step::View(shape, layout.clone(), self.describe(source)?)
            }
            _ => return None,
        };
        let [structure, numbers] = &mut self.hashers;
        match &step {
            Step::Shared(place) => place.hash(structure),
            Step::Const(_, value, elem) => (value, elem).hash(numbers),
            Step::Map(_, op, inputs) => (std::ptr::from_ref(*op), inputs.len()).hash(structure),
            Step::Cast(_, elem, _) => elem.hash(structure),
            Step::View(_, layout, _) => layout.hash(numbers),
        }
        self.steps.push(step);
        self.nodes.push(node.clone());
        (self.steps.len() <= MAX_STEPS).then_some(self.steps.len() - 1)
    }

    fn finish(mut self, reduction: &'static Reduction) -> (u64, Recipe, Vec<WeakArray>) {
        std::ptr::hash(reduction, &mut self.hashers[0]);
        let made =
            self.nodes.iter().zip(&self.steps).filter(|each| !matches!(each.1, Step::Shared(_)));
        let made = made.map(|each| each.0.downgrade()).collect();
        let (hashes, standing) =
            (self.hashers.map(|hasher| hasher.finish()), Cell::new(Standing::Seen));
        (self.leader.signature, Recipe { steps: self.steps, reduction, hashes, standing }, made)
    }
}
