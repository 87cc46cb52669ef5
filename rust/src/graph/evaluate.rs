//! Turns pending nodes into stored ones, and reads results.

use super::anticipation::{self, Lead};
use super::fold::{Fold, Sharing};
use super::job;
use super::lower::{Lowering, Visits};
use super::node::{Array, Expr};
use super::plan::Task;
use super::policy::{is_cheap, is_cheap_but_for_repeats};
use super::siblings::with_siblings;
use crate::codegen::Operand;
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::runtime::Buffer;
use crate::shape::{Dims, Shape};
use std::rc::Rc;

/// Reducing this many elements takes longer than a launch does.
const EARLY_LEN: usize = 1 << 19;

/// A matrix as it lies in a buffer: element `(i, j, ...)` is at `offset + i*strides[0] + ...`.
pub struct Strided {
    pub buffer: Rc<Buffer>,
    pub offset: usize,
    /// In elements; 0 for a dimension of one element.
    pub strides: Vec<i64>,
}

/// Nodes of equal kind can share a kernel.
#[derive(PartialEq)]
pub(super) enum Kind {
    Map(usize),
    Fold(Sharing),
    Other,
}

impl Array {
    /// Computes it if need be. Its element type is certain afterwards.
    pub fn buffer(&self) -> Result<Rc<Buffer>> {
        self.device.check_supports(self.elem())?;
        evaluate_all(std::slice::from_ref(self))?;
        self.stored()
            .ok_or_else(|| Error::Internal("a matrix was read after it was overwritten".into()))
    }

    /// As `buffer`, but a slice, transpose or repetition of something else is not copied.
    pub fn strided(&self) -> Result<Strided> {
        let (whole, offset, strides) = self.within_whole()?;
        Ok(Strided { buffer: whole.buffer()?, offset, strides })
    }

    /// The array of which it is a part, and its offset and strides there.
    pub(super) fn within_whole(&self) -> Result<(Self, usize, Vec<i64>)> {
        self.settle_narrowing()?;
        let mut lowering = Lowering::new(&[]);
        let mut index = crate::codegen::Index::default();
        let mut coordinates = Vec::new();
        let dims: Dims = self.shape.dims().into();
        for (axis, stride) in crate::shape::strides(&dims).enumerate() {
            let coordinate = lowering.code.index(Operand::Literal(axis as u32), dims[axis]);
            index.add(&coordinate, if dims[axis] > 1 { stride } else { 0 });
            coordinates.push(coordinate);
        }
        let mut node = self.clone();
        loop {
            let (source, found) = match node.expr().as_deref() {
                Some(Expr::Narrow(source)) if source.elem() == node.elem() => {
                    (source.clone(), index.clone())
                }
                // Computing a large source for the sake of a small part pays only if it is kept.
                Some(Expr::View(source, layout))
                    if layout.lists().next().is_none()
                        && (source.len() <= node.len()
                            || source.is_held()
                            || source.is_view_of_stored()) =>
                {
                    let at = lowering.at(index.clone(), Visits::Once);
                    let found = lowering.locate(layout, &at);
                    (source.clone(), lowering.code.simplest(&found))
                }
                _ => break,
            };
            if coordinates.iter().filter(|each| found.weight_of(each) != 0).count()
                != found.term_count()
            {
                break;
            }
            (node, index) = (source, found);
        }
        let strides = coordinates.iter().map(|each| index.weight_of(each)).collect();
        Ok((node, index.offset as usize, strides))
    }

    /// Starts a large reduction that has nothing costly to share with later ones, so that it runs
    /// while Scilab goes on.
    pub fn start_early(&self) -> Result<()> {
        let is_due =
            |fold: Fold| fold.source.len() >= EARLY_LEN && is_cheap_but_for_repeats(&fold.source);
        if self.as_fold().is_some_and(is_due) {
            prepare(std::slice::from_ref(self))
        } else {
            Ok(())
        }
    }

    /// Computes now what a kernel that reads each element several times would have computed first.
    /// Left pending, a loop of such readers is a chain whose every kernel walks all the rest.
    pub fn prepare_to_repeat(&self) -> Result<()> {
        let source = match self.expr().as_deref() {
            Some(Expr::View(source, _)) => Some(source.clone()),
            _ => None,
        };
        match source {
            Some(source) => source.prepare_to_repeat(),
            None if is_cheap(self) => Ok(()),
            None => prepare(std::slice::from_ref(self)),
        }
    }

    fn is_view_of_stored(&self) -> bool {
        match self.expr().as_deref() {
            Some(Expr::View(source, _)) => source.is_view_of_stored(),
            other => other.is_none(),
        }
    }

    pub(super) fn kind(&self) -> Kind {
        match self.expr().as_deref() {
            Some(Expr::Fold(fold)) if fold.len == 1 && fold.is_second_stage => Kind::Other,
            Some(Expr::Fold(fold)) => fold.sharing().map_or(Kind::Map(self.len()), Kind::Fold),
            Some(Expr::View(source, layout)) if layout.is_identity(source.len()) => Kind::Other,
            Some(Expr::Compact { .. } | Expr::Launched(..) | Expr::Undecided(..)) | None => {
                Kind::Other
            }
            Some(_) if self.len() == 0 => Kind::Other,
            Some(_) => Kind::Map(self.len()),
        }
    }
}

/// Computes the arrays; those that read the same data do so in one kernel where they can.
pub fn evaluate_all(arrays: &[Array]) -> Result<()> {
    for (k, first) in arrays.iter().enumerate() {
        if let Some(whole) = first.stand_in() {
            whole.buffer()?;
            continue;
        }
        while first.is_pending() {
            take_step(first, &arrays[k + 1..])?;
        }
    }
    Ok(())
}

/// As `evaluate_all`, for what a kernel is about to read. That kernel may take the second stage
/// of a long fold itself.
pub(super) fn prepare(needs: &[Array]) -> Result<()> {
    let is_long_fold = |node: &Array| matches!(node.kind(), Kind::Fold(_));
    let (folds, others): (Vec<_>, Vec<_>) = needs.iter().cloned().partition(is_long_fold);
    for (k, fold) in folds.iter().enumerate() {
        while is_long_fold(fold) {
            take_step(fold, &folds[k + 1..])?;
        }
    }
    evaluate_all(&others)
}

/// Computes what a kernel that reads all of a node would have computed first, if there is any such.
pub(super) fn prepare_below(node: &Array) -> Result<bool> {
    let root = match node.kind() {
        Kind::Map(_) => Some(node.clone()),
        _ => node.inputs().into_iter().find(|input| input.is_pending() && input.len() > 0),
    };
    let Some(root) = root else { return Ok(false) };
    Ok(job::run(&[root], Task::Prepare)?.is_none())
}

/// Computes a pending node, or something that it needs. Any of `others` may be computed with it.
pub(super) fn take_step(node: &Array, others: &[Array]) -> Result<()> {
    node.settle_narrowing()?;
    match node.kind() {
        Kind::Map(_) => store(&with_siblings(node, others)),
        Kind::Fold(sharing) => compute_folds(with_siblings(node, others), sharing, None).map(drop),
        Kind::Other => rewrite(node),
    }
}

/// Takes a step on nodes that share a kernel or, if memory is short, on the first alone.
fn store(group: &[Array]) -> Result<()> {
    match job::run(group, Task::Store) {
        Err(Error::OutOfMemory { .. }) if !group[0].is_pending() => Ok(()),
        Err(Error::OutOfMemory { .. }) if group.len() > 1 => store(&group[..1]),
        Err(shortage @ Error::OutOfMemory { .. }) => group[0].store_over_source(shortage),
        other => other.map(drop),
    }
}

/// Takes a step on a node that has no generated kernel of its own.
fn rewrite(node: &Array) -> Result<()> {
    if let Some(launch) = node.as_launch() {
        launch.run(node.device())?;
    } else if node.len() == 0 {
        node.store(Rc::new(node.device.alloc(0)?));
    } else if let Some((full, mask)) = node.selection() {
        node.redefine(Expr::View(full, mask.selected()?));
    } else if let [source] = &node.inputs()[..] {
        node.store(source.buffer()?);
    }
    Ok(())
}

/// Reduces the chunks. A fold of several chunks becomes a small fold of their results, which can
/// fuse with whatever reads it.
/// Returns whether it has, rather than changing the graph below them. `stored` is stored on the way,
/// unless it is a mask that has been counted ahead.
pub(super) fn compute_folds(
    mut roots: Vec<Array>,
    sharing: Sharing,
    stored: Option<&Array>,
) -> Result<bool> {
    let is_scalar =
        |fold: &Fold| fold.is_posted(sharing) && !fold.is_second_stage && !sharing.is_thin;
    let is_plain = roots.len() == 1 && stored.is_none_or(|node| node.elem() == Elem::Bool);
    let lead = match roots[0].as_fold().filter(|fold| is_plain && is_scalar(fold)) {
        Some(fold) if anticipation::claim(&roots[0], &fold) => return Ok(true),
        fold => fold.map(|fold| Lead::new(&fold)),
    };
    roots.extend(lead.iter().flat_map(Lead::followers));
    let Some(loose) = job::run(&roots, Task::Reduce(sharing, stored))? else { return Ok(false) };
    let (mut buffers, mut mailboxes) = (loose.buffers.into_iter(), loose.mailboxes.into_iter());
    let shape = Shape::new(&[sharing.chunks, sharing.outputs])?;
    for root in &roots {
        let Some(fold) = root.as_fold() else { continue };
        let (is_posted, companion_elem) = (fold.is_posted(sharing), fold.companion_elem());
        let mailbox = is_posted.then(|| mailboxes.next().map(Rc::new)).flatten();
        let Fold { reduction, source, yields_position, .. } = fold;
        let mut next = |elem| {
            buffers
                .next()
                .map(|buffer| Array::from_buffer(root.device(), shape.clone(), elem, buffer))
        };
        let values = next(source.elem()).expect("each fold has a buffer");
        let companions = companion_elem.and_then(next);
        if sharing.chunks == 1 && !is_posted {
            root.store(companions.filter(|_| yields_position).unwrap_or(values).buffer()?);
        } else {
            root.redefine(Expr::Fold(Fold {
                yields_position,
                companions,
                mailbox,
                is_second_stage: true,
                ..Fold::new(reduction, &values, 1, sharing.chunks)
            }));
        }
    }
    lead.into_iter().for_each(|lead| lead.succeed(roots[0].device()));
    Ok(true)
}
