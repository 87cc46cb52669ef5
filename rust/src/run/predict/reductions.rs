//! Computes ahead the reductions to a scalar that a loop is about to ask for.
//!
//! Each reduction costs a pass over memory and a wait. Where one has twice followed another and been made from
//! that one's operands in the same way, the first one's kernel computes both. A result is known again
//! by its operand's fingerprint, so one that is not asked for after all costs only its time.

use crate::cache::Cache;
use crate::elem::{Elem, Scalar};
use crate::ir::{Expr, Fingerprint, Fold, Inputs, Layout, Walk};
use crate::ops::reductions::Reduction;
use crate::ops::{Few, Op};
use crate::run::array::{Array, OnDevice, WeakArray};
use crate::runtime::{Attachment, Device};
use crate::shape::Shape;
use rustc_hash::FxHasher;
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

/// Each follower takes local memory.
const MAX_FOLLOWERS: usize = 4;
const MAX_RECIPES: usize = 12;
const MAX_STEPS: usize = 32;
const MAX_SIGNATURES: usize = 256;

/// This says how a node is made. Its inputs are numbers of earlier steps.
enum Making {
    /// The node is the one at this place in the walk of the leading reduction.
    Shared(usize),
    Const(Shape, Scalar, Elem),
    Map(Shape, &'static Op, Vec<usize>),
    Cast(Shape, Elem, usize),
    View(Shape, Layout<Array>, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Confidence {
    Seen,
    Confirmed,
    /// The result has been computed, and not yet asked for.
    Unclaimed,
    Refuted,
}

struct Recipe {
    steps: Vec<Making>,
    reduction: &'static Reduction,
    /// These are hashes of the steps, without their numbers and with them.
    hashes: [u64; 2],
    confidence: Cell<Confidence>,
}

/// A leader is a recent reduction. It keeps a hash of its graph's structure, and the nodes that later ones could share.
struct Leader {
    signature: u64,
    len: usize,
    nodes: Vec<(usize, WeakArray)>,
}

struct Follower {
    recipe: Rc<Recipe>,
    /// The operand is known by its fingerprint and length.
    operand: (Fingerprint, usize),
    fold: Array,
}

#[derive(Default)]
struct Predictor {
    /// The oldest leader comes first.
    leaders: RefCell<Vec<Leader>>,
    recipes: Cache<u64, Rc<RefCell<Vec<Rc<Recipe>>>>, MAX_SIGNATURES>,
    ready: RefCell<Vec<Follower>>,
}

impl Attachment for Predictor {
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

pub fn forget_reductions(device: &Device) {
    let known = device.attachment::<Predictor>();
    known.leaders.take();
    known.recipes.clear();
    known.ready.take();
}

/// Gives a fold its partial results, if an earlier kernel has computed them.
pub fn claim(root: &Array, fold: &Fold<Array>) -> bool {
    let known = root.device().attachment::<Predictor>();
    let mut ready = known.ready.borrow_mut();
    let is_it = |follower: &Follower| {
        follower.operand == (fold.source.fingerprint(), fold.len)
            && std::ptr::eq(follower.recipe.reduction, fold.reduction)
    };
    let Some(follower) = ready.iter().position(is_it).map(|place| ready.swap_remove(place)) else {
        return false;
    };
    follower.recipe.confidence.set(Confidence::Confirmed);
    root.task.replace(follower.fold.task.take());
    follower.fold.as_fold().map(|partials| root.redefine(Expr::Fold(partials))).is_some()
}

/// A lead is a reduction whose kernel is about to run.
pub struct Lead {
    leader: Leader,
    followers: Vec<Follower>,
    /// The reduction follows by this recipe from a leader with this signature, and made these nodes.
    lesson: Option<(u64, Recipe, Vec<WeakArray>)>,
}

impl Lead {
    pub fn new(fold: &Fold<Array>) -> Self {
        let known = fold.source.device().attachment::<Predictor>();
        let nodes = Walk::below(&fold.source);
        let is_reachable = |(_, node): &(_, &Array)| node.is_held() || !node.is_pending();
        let leader = Leader {
            signature: signature(fold, &nodes),
            len: fold.len,
            nodes: nodes
                .iter()
                .enumerate()
                .filter(is_reachable)
                .map(|(place, node)| (place, node.downgrade()))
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
        let followers = known.recipes.get(&leader.signature).map_or_else(Vec::new, |recipes| {
            recipes
                .borrow()
                .iter()
                .filter_map(|recipe| follow(recipe, &nodes))
                .take(MAX_FOLLOWERS)
                .collect()
        });
        Self { leader, followers, lesson }
    }

    pub fn followers(&self) -> impl Iterator<Item = Array> {
        self.followers.iter().map(|follower| follower.fold.clone())
    }

    /// Learns from the reduction, once the kernel has run and each fold has its partial results.
    pub fn succeed(self, device: &Device) {
        let known = device.attachment::<Predictor>();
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

impl Predictor {
    fn learn(&self, signature: u64, recipe: Recipe) {
        let recipes = self.recipes.get_or_insert_with(signature, Rc::default);
        let mut recipes = recipes.borrow_mut();
        match recipes.iter().find(|known| known.hashes[0] == recipe.hashes[0]) {
            Some(known) if known.hashes != recipe.hashes => {
                known.confidence.set(Confidence::Refuted)
            }
            Some(known) if known.confidence.get() == Confidence::Seen => {
                known.confidence.set(Confidence::Confirmed)
            }
            None if recipes.len() < MAX_RECIPES => recipes.push(Rc::new(recipe)),
            _ => {}
        }
    }
}

fn signature(fold: &Fold<Array>, nodes: &Walk<OnDevice>) -> u64 {
    let mut hash = foldhash::quality::FixedState::default().build_hasher();
    std::ptr::hash(fold.reduction, &mut hash);
    for node in nodes.iter() {
        (node.len(), node.elem()).hash(&mut hash);
        if let Some(Expr::Map(op, _)) = node.expr().as_deref() {
            std::ptr::hash(*op, &mut hash);
        }
        node.for_each_input(|input| nodes.place_of(input).hash(&mut hash));
    }
    hash.finish()
}

/// Returns the fold that a confirmed recipe makes of these nodes.
fn follow(recipe: &Rc<Recipe>, nodes: &[Array]) -> Option<Follower> {
    let confidence = recipe.confidence.get();
    if confidence != Confidence::Confirmed {
        recipe.confidence.set(if confidence == Confidence::Unclaimed {
            Confidence::Refuted
        } else {
            confidence
        });
        return None;
    }
    let mut made = Vec::<Array>::with_capacity(recipe.steps.len());
    for step in &recipe.steps {
        let pending = |shape: &Shape, expr| nodes[0].beside(shape.clone(), expr);
        made.push(match step {
            Making::Shared(place) => nodes.get(*place)?.clone(),
            Making::Const(shape, value, elem) => pending(shape, Expr::Const(*value, *elem)),
            Making::Map(shape, op, inputs) => {
                let inputs: Inputs<_> = inputs.iter().map(|&k| made[k].clone()).collect();
                let widest = |input: &Array| {
                    if input.may_turn_complex() { input.elem().complex() } else { input.elem() }
                };
                op.form(&inputs.iter().map(widest).collect::<Few<_>>(), false)?;
                pending(shape, Expr::Map(op, inputs))
            }
            Making::Cast(shape, elem, k) => pending(shape, Expr::Cast(made[*k].clone(), *elem)),
            // A speculation is checked only by a kernel that sees every element.
            Making::View(_, layout, k)
                if made[*k].ty().is_speculative && !layout.covers(made[*k].len()) =>
            {
                return None;
            }
            Making::View(shape, layout, k) => {
                pending(shape, Expr::View(made[*k].clone(), layout.clone()))
            }
        });
    }
    let source = made.pop().filter(|source| !source.elem().is_complex())?;
    // The fold may be a common subexpression of the leader, or of another follower.
    let fold = Some(source.fold_all(recipe.reduction)).filter(Array::is_unique)?;
    recipe.confidence.set(Confidence::Unclaimed);
    Some(Follower { recipe: recipe.clone(), operand: (source.fingerprint(), source.len()), fold })
}

struct Writer<'a> {
    leader: &'a Leader,
    steps: Vec<Making>,
    nodes: Vec<Array>,
    hashers: [FxHasher; 2],
}

impl Writer<'_> {
    /// Returns the number of the step that makes a node, if it follows from the leader's.
    fn describe(&mut self, node: &Array) -> Option<usize> {
        if let Some(known) = self.nodes.iter().position(|known| known.is(node)) {
            return Some(known);
        }
        let (shared, shape) =
            (self.leader.nodes.iter().find(|each| each.1.is(node)), node.shape().clone());
        let step = match (shared, node.expr().as_deref()) {
            (_, Some(&Expr::Const(value, elem))) => Making::Const(shape, value, elem),
            (Some(&(place, _)), _) => Making::Shared(place),
            (_, Some(Expr::Map(op, inputs))) => Making::Map(
                shape,
                op,
                inputs.iter().map(|input| self.describe(input)).collect::<Option<_>>()?,
            ),
            (_, Some(Expr::Cast(source, elem))) => {
                Making::Cast(shape, *elem, self.describe(source)?)
            }
            (_, Some(Expr::View(source, layout))) if !layout.gathers() => {
                Making::View(shape, layout.clone(), self.describe(source)?)
            }
            _ => return None,
        };
        let [structure, numbers] = &mut self.hashers;
        match &step {
            Making::Shared(place) => place.hash(structure),
            Making::Const(_, value, elem) => (value, elem).hash(numbers),
            Making::Map(_, op, inputs) => (std::ptr::from_ref(*op), inputs.len()).hash(structure),
            Making::Cast(_, elem, _) => elem.hash(structure),
            Making::View(_, layout, _) => layout.hash(numbers),
        }
        self.steps.push(step);
        self.nodes.push(node.clone());
        (self.steps.len() <= MAX_STEPS).then_some(self.steps.len() - 1)
    }

    fn finish(mut self, reduction: &'static Reduction) -> (u64, Recipe, Vec<WeakArray>) {
        std::ptr::hash(reduction, &mut self.hashers[0]);
        let made =
            self.nodes.iter().zip(&self.steps).filter(|each| !matches!(each.1, Making::Shared(_)));
        let made = made.map(|each| each.0.downgrade()).collect();
        let (hashes, confidence) =
            (self.hashers.map(|hasher| hasher.finish()), Cell::new(Confidence::Seen));
        (self.leader.signature, Recipe { steps: self.steps, reduction, hashes, confidence }, made)
    }
}
