//! Materialises pending arrays, one step of their schedule after another.

use super::array::Array;
use super::job::{self, Partials, Progress};
use super::predict::{Lead, claim};
use super::storage::Place;
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::ir::{Expr, Fold};
use crate::profile;
use crate::rewrite::{folds, masks};
use crate::runtime::{Buffer, Device, copying};
use crate::schedule::{Goal, Mode, Split, Work, with_siblings};
use crate::shape::Shape;
use std::rc::Rc;
use std::slice::from_ref;

impl Array {
    /// Materialises the array if need be. Its element type is certain afterwards.
    pub fn buffer(&self) -> Result<Rc<Buffer>> {
        self.device.check_supports(self.elem())?;
        evaluate_all(from_ref(self))?;
        let donated = || Error::Internal("a matrix was read after it was overwritten".into());
        self.storage().ok_or_else(donated)?.buffer(&self.device)
    }

    /// Does as `buffer`, but leaves evicted elements on the host.
    pub fn place(&self) -> Result<Place> {
        let place = self.storage().map(|storage| storage.place());
        place.map_or_else(|| self.buffer().map(Place::Device), Ok)
    }

    /// Returns a copy on another device.
    pub fn copy_to(&self, device: &Rc<Device>) -> Result<Self> {
        let buffer = self.buffer()?;
        let bytes = self.device.download::<u8>(&buffer, 0..self.bytes())?;
        device.check_fits(self.len(), self.elem())?;
        let copy = device.upload_with(bytes.len(), copying(&bytes))?;
        Ok(Self::from_buffer(device, self.shape().clone(), self.elem(), copy))
    }

    /// Returns the elements in a buffer that the caller may overwrite. That is the array's own if nothing
    /// else can read it, and otherwise a copy. Even a new expression may share its node with a variable.
    pub fn into_buffer(self) -> Result<Rc<Buffer>> {
        self.writable_buffer()
    }

    /// Does as `into_buffer`, for an array that will not be read again through this reference.
    pub(super) fn writable_buffer(&self) -> Result<Rc<Buffer>> {
        self.buffer()?;
        match self.is_unique() && self.owns_buffer() {
            true => self.buffer(),
            false => self.device.duplicate(&*self.buffer()?).map(Rc::new),
        }
    }

    pub(super) fn work(&self) -> Work {
        Work::of(self, &self.limits())
    }
}

/// Materialises the arrays. Those that read the same data share a kernel where they can.
pub fn evaluate_all(arrays: &[Array]) -> Result<()> {
    for (k, first) in arrays.iter().enumerate() {
        if let Some(integers) = first.integer_backing() {
            integers.buffer()?;
            continue;
        }
        while first.is_pending() {
            take_step(first, &arrays[k + 1..])?;
        }
    }
    Ok(())
}

/// Takes a step towards a goal, and returns its partial results if the goal is met. If it is not, the
/// graph has changed, and the caller must look at it anew. A write needs its `target`.
pub(super) fn advance(
    roots: &[Array],
    goal: &Goal<Array>,
    target: Option<&Rc<Buffer>>,
) -> Result<Option<Partials>> {
    let attempt = |mode| match job::step(roots, goal, target, mode)? {
        Progress::Done(partials) => Ok(Some(partials)),
        Progress::Retyped => Ok(None),
        Progress::Blocked(nodes, reason) => {
            nodes.iter().for_each(Array::note_boundary);
            roots.iter().for_each(|root| root.is_in_demand.set(true));
            let outcome = profile::because(reason.words(), || prepare(&nodes));
            roots.iter().for_each(|root| root.is_in_demand.set(false));
            outcome.map(|()| None)
        }
    };
    let is_short = |outcome: &Result<_>| {
        matches!(outcome, Err(Error::OutOfMemory { .. })) && roots.iter().all(Array::is_pending)
    };
    let mut outcome = attempt(Mode::USUAL);
    if is_short(&outcome) {
        outcome = attempt(Mode { stores_variables: false, ..Mode::USUAL });
    }
    // The operands of a fused kernel may not fit together, where those of each operation do.
    if is_short(&outcome) && roots[0].device.may_evict() {
        outcome = attempt(Mode { fuses: false, stores_variables: false, specialises: true });
    }
    outcome
}

/// Does as `evaluate_all` for what a kernel is about to read. That kernel may take the second stage of
/// a long fold itself.
fn prepare(nodes: &[Array]) -> Result<()> {
    let is_long_fold = |node: &Array| matches!(node.work(), Work::Reduce(_));
    let (folds, others): (Vec<_>, Vec<_>) = nodes.iter().cloned().partition(is_long_fold);
    for (k, fold) in folds.iter().enumerate() {
        while is_long_fold(fold) {
            take_step(fold, &folds[k + 1..])?;
        }
    }
    evaluate_all(&others)
}

/// Materialises what a kernel that reads all of a node would need first. Returns whether there was any.
pub(super) fn prepare_below(node: &Array) -> Result<bool> {
    let root = match node.work() {
        Work::Map(_) => Some(node.clone()),
        _ => node.inputs().into_iter().find(|input| input.is_pending() && input.len() > 0),
    };
    let Some(root) = root else { return Ok(false) };
    Ok(advance(&[root], &Goal::Prepare, None)?.is_none())
}

/// Materialises a pending node, or something that it needs. Any of `others` may share the kernel.
pub(super) fn take_step(node: &Array, others: &[Array]) -> Result<()> {
    node.resolve_demotion()?;
    let can_run = |other: &Array| {
        Rc::ptr_eq(&other.device, &node.device)
            && node.device.check_supports(other.elem()).is_ok()
            && node.fuses()
    };
    let group = || with_siblings(node, others, &node.limits(), can_run);
    match node.work() {
        Work::Map(_) => store(&group()),
        Work::Reduce(split) => reduce(group(), split, None).map(drop),
        Work::Other => step_without_kernel(node),
    }
}

/// Takes a step on nodes that share a kernel or, if memory is short, on the first alone.
fn store(group: &[Array]) -> Result<()> {
    match advance(group, &Goal::Store, None) {
        Err(Error::OutOfMemory { .. }) if !group[0].is_pending() => Ok(()),
        Err(Error::OutOfMemory { .. }) if group.len() > 1 => store(&group[..1]),
        Err(shortage @ Error::OutOfMemory { .. }) => group[0].store_over_source(shortage),
        other => other.map(drop),
    }
}

/// Takes a step on a node that has no generated kernel of its own.
fn step_without_kernel(node: &Array) -> Result<()> {
    if node.is_custom() {
        node.run_custom()?;
    } else if node.len() == 0 {
        node.store(Rc::new(node.device.alloc(0)?));
    } else if let Some(masked) = masks::selection(node) {
        node.redefine(Expr::View(masked.full, masked.mask.gathering()?));
    } else if let [source] = &node.inputs()[..] {
        node.store(source.buffer()?);
    }
    Ok(())
}

/// Takes a step towards reducing the chunks of folds, and returns whether they are reduced. The kernel
/// stores `stored` on the way, unless that is a mask which has been counted ahead.
pub(super) fn reduce(mut roots: Vec<Array>, split: Split, stored: Option<&Array>) -> Result<bool> {
    let is_scalar = |fold: &Fold<Array>| split.posts(fold) && !fold.is_second_stage;
    let is_plain =
        roots.len() == 1 && stored.is_none_or(|node| node.elem() == Elem::Bool) && roots[0].fuses();
    let lead = match roots[0].as_fold().filter(|fold| is_plain && is_scalar(fold)) {
        Some(fold) if claim(&roots[0], &fold) => return Ok(true),
        fold => fold.map(|fold| Lead::new(&fold)),
    };
    roots.extend(lead.iter().flat_map(Lead::followers));
    let Some(partials) = advance(&roots, &Goal::Reduce(split, stored.cloned()), None)? else {
        return Ok(false);
    };
    let (mut buffers, mut mailboxes) =
        (partials.buffers.into_iter(), partials.mailboxes.into_iter());
    let shape = Shape::new(&[split.chunks, split.outputs])?;
    for root in &roots {
        let Some(fold) = root.as_fold() else { continue };
        let mut next =
            |elem| Some(Array::from_buffer(root.device(), shape.clone(), elem, buffers.next()?));
        let values = next(fold.source.elem()).expect("each fold has a buffer");
        let companions = fold.companion_elem(values.elem()).and_then(next);
        let mailbox = split.posts(&fold).then(|| mailboxes.next()).flatten();
        if split.chunks == 1 && mailbox.is_none() {
            root.store(companions.filter(|_| fold.yields_position).unwrap_or(values).buffer()?);
        } else {
            folds::to_second_stage(root, values, companions);
            root.task.replace(mailbox.map(|mailbox| Rc::new(mailbox) as _));
        }
    }
    lead.into_iter().for_each(|lead| lead.succeed(roots[0].device()));
    Ok(true)
}
