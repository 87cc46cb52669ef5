//! Constructors of pending nodes. None launches a kernel, except to settle a doubtful type.

use super::fold::Fold;
use super::node::{Array, Expr, IndexFacts, Inputs, WeakArray};
use super::{Layout, Piece};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::ops::operators::SELECT;
use crate::ops::reductions::Reduction;
use crate::ops::{Few, Op, TurnsComplex};
use crate::runtime::{Attachment, Device};
use crate::shape::{Dims, Shape};
use std::cell::RefCell;
use std::rc::Rc;

const SHARED_SCALARS: usize = 32;

/// A loop's body repeats a few numbers, and a node for each use would be a third of its graph.
#[derive(Default)]
struct Scalars([RefCell<Option<WeakArray>>; SHARED_SCALARS]);

impl Attachment for Scalars {}

impl Array {
    /// `value` must be within the range of `elem`.
    pub fn constant(device: &Rc<Device>, shape: Shape, value: Scalar, elem: Elem) -> Self {
        let expr = Expr::Const(value.convert(elem).unwrap_or(value), elem);
        if shape.len() != 1 {
            return Self::pending(device, shape, expr);
        }
        let (scalars, fingerprint) = (device.attachment::<Scalars>(), expr.fingerprint(&[]));
        let mut slot = scalars.0[fingerprint.slot(SHARED_SCALARS)].borrow_mut();
        let is_same = |known: &Self| known.fingerprint == fingerprint && known.is_pending();
        slot.as_ref().and_then(WeakArray::upgrade).filter(is_same).unwrap_or_else(|| {
            let made = Self::pending(device, shape, expr);
            *slot = Some(made.downgrade());
            made
        })
    }

    /// A 1x1 constant on the same device and of the same type, real if this is complex.
    pub fn scalar_like(&self, value: Scalar) -> Self {
        let elem = if self.elem().is_float() { self.elem().real() } else { self.elem() };
        Self::constant(&self.device, Shape::scalar(), value, elem)
    }

    /// `0, 1, 2, ...` as `U32`. A view of it gives any linear function of the coordinates.
    pub fn iota(device: &Rc<Device>, shape: Shape) -> Self {
        Self::pending(device, shape, Expr::Iota)
    }

    /// Applies an operation to operands that have equally many elements, or one. The result has
    /// the shape of the first that is no scalar. `Error::Host` if it does not take their types.
    pub fn map(op: &'static Op, operands: &[&Self]) -> Result<Self> {
        // Such an operation tells real from complex even where the imaginary part is zero.
        for operand in operands {
            if op.complex.is_empty() && !operands.iter().all(|each| each.elem().is_int()) {
                operand.settled_elem()?;
            } else if op.turns_complex != TurnsComplex::Never {
                operand.settle_narrowing()?;
            } else if operand.elem().is_float() && operands.iter().any(|each| each.elem().is_int())
            {
                operand.settled_elem()?;
            }
        }
        let elems: Few<_> = operands.iter().map(|operand| operand.elem()).collect();
        op.form(&elems, false).ok_or(Error::Host)?;
        let model = operands.iter().find(|operand| operand.len() != 1).unwrap_or(&operands[0]);
        let mut inputs: Inputs = operands.iter().copied().cloned().collect();
        let Some(mask) = Self::common_mask(operands) else {
            return Ok(model.derive(Expr::Map(op, inputs)));
        };
        // Operands taken under one mask stay whole, so that assigning the result under that mask
        // needs no compaction. Elements outside it must not make the result complex.
        for input in &mut inputs {
            if let Some((full, _)) = input.as_compact() {
                *input = match op.turns_complex {
                    TurnsComplex::Never => full,
                    _ => Self::map(&SELECT, &[&mask, &full, &full.scalar_like(Scalar::ONE)])?,
                };
            }
        }
        let full = mask.derive(Expr::Map(op, inputs));
        Ok(model.derive(Expr::Compact { full, mask }))
    }

    /// Converts the elements. A float type sets only the precision: complex stays complex.
    pub fn cast(&self, elem: Elem) -> Self {
        let elem = if elem.is_float() { elem.complex_like(self.elem()) } else { elem };
        if elem == self.elem() {
            return self.clone();
        } else if let Some(value) = self.as_constant().and_then(|value| value.convert(elem)) {
            return self.derive(Expr::Const(value, elem));
        } else if let Some((full, mask)) = self.as_compact() {
            return self.derive(Expr::Compact { full: full.cast(elem), mask });
        }
        self.derive(Expr::Cast(self.clone(), elem))
    }

    /// The integers that this was converted from, if any; otherwise itself.
    pub fn uncast(&self) -> Self {
        match self.expr().as_deref() {
            Some(Expr::Cast(source, Elem::F64)) if source.elem() == Elem::U32 => source.clone(),
            _ => self.clone(),
        }
    }

    /// On a device without doubles, counts and positions are never stored as doubles. These
    /// integers stand in for them.
    pub fn stand_in(&self) -> Option<Self> {
        (!self.device.info.fp64).then(|| self.uncast()).filter(|whole| !whole.is(self))
    }

    /// Drops the imaginary part if it proves to be all zero, as Scilab's extraction does.
    pub fn narrow(&self) -> Self {
        match self.as_constant() {
            _ if !self.elem().is_complex() || self.is_surely_imaginary() => self.clone(),
            Some(value) if value.parts().1 == 0.0 => {
                self.derive(Expr::Const(value, self.elem().real()))
            }
            Some(_) => self.clone(),
            None => self.derive(Expr::Narrow(self.clone())),
        }
    }

    /// What `narrow` was applied to, if it was; otherwise itself.
    pub fn unnarrowed(&self) -> Self {
        match self.expr().as_deref() {
            Some(Expr::Narrow(source)) => source.clone(),
            _ => self.clone(),
        }
    }

    /// `layout` must have `shape.len()` elements and stay within this array.
    pub fn view(&self, shape: Shape, layout: Layout) -> Result<Self> {
        if shape.len() == 0 {
            return Ok(Self::constant(&self.device, shape, Scalar::ZERO, Elem::F64));
        } else if let Some(whole) = self.stand_in() {
            return Ok(whole.view(shape, layout)?.cast(Elem::F64));
        } else if layout.is_identity(self.len()) {
            return Ok(self.reshape(shape));
        } else if !layout.covers(self.len()) {
            self.settle_guesses()?;
        }
        let facts = self.index_facts.get().map(|facts| {
            let distinct_run =
                if layout.stays_within(facts.distinct_run) { shape.len() } else { 1 };
            IndexFacts { tight: false, distinct_run, ..facts }
        });
        let view = match self.as_constant() {
            Some(value) => Self::constant(&self.device, shape, value, self.elem()),
            None => Self::pending(&self.device, shape, Expr::View(self.clone(), layout)),
        };
        view.index_facts.set(facts);
        Ok(view)
    }

    /// The same elements in the same order; `shape` must have as many.
    pub fn reshape(&self, shape: Shape) -> Self {
        let expr = if shape == self.shape {
            return self.clone();
        } else if let Some(whole) = self.stand_in() {
            Expr::Cast(whole.reshape(shape.clone()), Elem::F64)
        } else if let Some(value) = self.as_constant() {
            Expr::Const(value, self.elem())
        } else if let Some((full, mask)) = self.as_compact() {
            Expr::Compact { full, mask }
        } else {
            Expr::View(self.clone(), Layout::strided(0, [(self.len(), 1)]))
        };
        let reshaped = Self::pending(&self.device, shape, expr);
        reshaped.index_facts.set(self.index_facts.get());
        reshaped
    }

    /// Assembles pieces that together fill an array of `extents`, and differ in type at most as
    /// real from complex.
    pub fn assemble(shape: Shape, extents: Dims, mut pieces: Vec<Piece>) -> Result<Self> {
        for piece in pieces.iter().filter(|piece| piece.partly_hidden) {
            piece.value.settle_guesses()?;
        }
        // Columns that are set one after the other make one list.
        if let [first, Piece { value: rest, partly_hidden: true, .. }] = &pieces[..]
            && rest.awaits_columns(&extents, &first.spans)
            && let Some(Expr::Pieces(_, earlier)) = rest.clone().expr().as_deref()
        {
            pieces.splice(1.., earlier.iter().cloned());
        }
        let device = pieces[0].value.device.clone();
        Ok(Self::pending(&device, shape, Expr::Pieces(extents, pieces)))
    }

    /// Reduces the middle dimension of this array seen as `inner` x `len` x the rest. The
    /// reduction's operation must keep the element type.
    pub fn fold(
        &self,
        reduction: &'static Reduction,
        inner: usize,
        len: usize,
        shape: Shape,
    ) -> Self {
        self.folded(Fold::new(reduction, self, inner, len), shape)
    }

    /// As many neighbouring elements as the shape has, from this one on.
    pub fn run_from(&self, first: usize, shape: Shape) -> Result<Self> {
        let layout = Layout::strided(first as i64, [(shape.len(), 1)]);
        self.view(shape, layout)
    }

    /// The second stage of a fold whose chunks a kernel has written as the columns of this matrix.
    pub fn join_chunks(&self, reduction: &'static Reduction, shape: Shape) -> Self {
        let fold = Fold::new(reduction, self, shape.len(), self.len() / shape.len());
        self.folded(Fold { is_second_stage: true, ..fold }, shape)
    }

    /// As `fold`, of all the elements.
    pub fn fold_all(&self, reduction: &'static Reduction) -> Self {
        self.fold(reduction, 1, self.len(), Shape::scalar())
    }

    /// As `fold`, but gives the one-based position of the first element that wins, as `U32`.
    pub fn fold_position(
        &self,
        reduction: &'static Reduction,
        inner: usize,
        len: usize,
        shape: Shape,
    ) -> Self {
        self.folded(Fold { yields_position: true, ..Fold::new(reduction, self, inner, len) }, shape)
    }

    fn folded(&self, fold: Fold, shape: Shape) -> Self {
        Self::pending(&self.device, shape, Expr::Fold(fold))
    }

    /// A node of the same shape.
    fn derive(&self, expr: Expr) -> Self {
        Self::pending(&self.device, self.shape.clone(), expr)
    }
}
