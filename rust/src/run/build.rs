//! The constructors of pending arrays. Each resolves the speculations that its meaning depends on, which
//! may take a kernel, and then builds its node through the rewrite rules.

use super::array::{Array, OnDevice, scalar_on};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::ir::{Expr, Fold, Formula, Layout, Piece};
use crate::ops::reductions::Reduction;
use crate::ops::{Few, Op, TurnsComplex};
use crate::rewrite::{masks, simplify};
use crate::runtime::Device;
use crate::shape::{Dims, Shape};
use std::rc::Rc;

impl Array {
    /// Returns an array of one value, which must be within the range of `elem`.
    pub fn constant(device: &Rc<Device>, shape: Shape, value: Scalar, elem: Elem) -> Self {
        let value = value.convert(elem).unwrap_or(value);
        match shape.len() {
            1 => scalar_on(device, value, elem),
            _ => Self::new(|| OnDevice::new(device), shape, Expr::Const(value, elem)),
        }
    }

    /// Returns a 1x1 constant on the same device and of the same type, but real if this is complex.
    pub fn scalar_like(&self, value: Scalar) -> Self {
        let elem = if self.elem().is_float() { self.elem().real() } else { self.elem() };
        Self::constant(&self.device, Shape::scalar(), value, elem)
    }

    /// Returns `0, 1, 2, ...` as `U32`. A view of it gives any linear function of the coordinates.
    pub fn iota(device: &Rc<Device>, shape: Shape) -> Self {
        Self::new(|| OnDevice::new(device), shape, Expr::Iota)
    }

    /// Applies an operation to operands that have equally many elements, or one. The result has the
    /// shape of the first that is no scalar. The call falls back if the operation does not take their types.
    pub fn map(op: &'static Op, operands: &[&Self]) -> Result<Self> {
        // Such an operation tells real from complex even where the imaginary part is zero.
        for operand in
            operands.iter().filter(|each| each.ty().may_turn_complex || each.ty().may_turn_real)
        {
            if op.complex.is_empty() && !operands.iter().all(|each| each.elem().is_int()) {
                operand.resolved_elem()?;
            } else if op.turns_complex != TurnsComplex::Never {
                operand.resolve_demotion()?;
            } else if operand.elem().is_float() && operands.iter().any(|each| each.elem().is_int())
            {
                operand.resolved_elem()?;
            }
        }
        let elems: Few<_> = operands.iter().map(|operand| operand.elem()).collect();
        let form = op.form(&elems, false).ok_or(Error::fallback(Reason::Type))?;
        match operands[0].device.info.fp64 {
            true => Ok(masks::map(op, operands)),
            false => Self::map_without_doubles(op, operands, &form),
        }
    }

    /// Converts the elements. A float type sets only the precision, so complex stays complex.
    pub fn cast(&self, elem: Elem) -> Self {
        let direct = (!self.device.info.fp64).then(|| self.cast_without_doubles(elem));
        direct.flatten().unwrap_or_else(|| simplify::cast(self, elem))
    }

    /// Drops the imaginary part if it proves to be all zero, as Scilab's extraction does.
    pub fn demote(&self) -> Self {
        simplify::demote(self)
    }

    /// Returns what `demote` was applied to, if it was, and otherwise the array.
    pub fn undemoted(&self) -> Self {
        match self.expr().as_deref() {
            Some(Expr::Demote(source)) => source.clone(),
            _ => self.clone(),
        }
    }

    /// Takes the elements that a layout picks. The layout has `shape.len()` elements, within this array.
    pub fn view(&self, shape: Shape, layout: Layout<Self>) -> Result<Self> {
        if shape.len() == 0 {
            return Ok(Self::constant(&self.device, shape, Scalar::ZERO, Elem::F64));
        } else if let Some(integers) = self.integer_backing() {
            return Ok(integers.view(shape, layout)?.cast(Elem::F64));
        } else if self.ty().is_speculative && !layout.covers(self.len()) {
            self.resolve_speculations()?;
        }
        Ok(simplify::view(self, shape, layout))
    }

    /// Takes as many neighbouring elements as the shape has, from this one on.
    pub fn run_from(&self, first: usize, shape: Shape) -> Result<Self> {
        let layout = Layout::strided(first as i64, [(shape.len(), 1)]);
        self.view(shape, layout)
    }

    /// Gives the same elements, in the same order, a shape that has as many.
    pub fn reshape(&self, shape: Shape) -> Self {
        let Some(integers) = self.integer_backing().filter(|_| shape != *self.shape()) else {
            return simplify::reshape(self, shape);
        };
        let reshaped = integers.reshape(shape).cast(Elem::F64);
        reshaped.facts().as_index.update(|known| known.or(self.facts().as_index.get()));
        reshaped
    }

    /// Assembles pieces that together fill an array of `extents`, and differ in type at most as real
    /// from complex.
    pub fn assemble(shape: Shape, extents: Dims, pieces: Vec<Piece<Self>>) -> Result<Self> {
        for piece in pieces.iter().filter(|piece| piece.partly_hidden) {
            piece.value.resolve_speculations()?;
        }
        Ok(pieces[0].value.clone().beside(shape, Expr::Pieces(extents, pieces)))
    }

    /// The inputs are floats of one precision, in the order that the formula lists them.
    pub fn by_formula(formula: Formula, inputs: &[&Self], shape: Shape) -> Result<Self> {
        for input in inputs {
            input.resolve_demotion()?;
            input.resolve_speculations()?;
        }
        Ok(inputs[0]
            .beside(shape, Expr::Formula(formula, inputs.iter().copied().cloned().collect())))
    }

    /// Reduces the middle dimension of this array, seen as `inner` x `len` x the rest. The reduction's
    /// operation must keep the element type.
    pub fn fold(
        &self,
        reduction: &'static Reduction,
        inner: usize,
        len: usize,
        shape: Shape,
    ) -> Self {
        self.beside(shape, Expr::Fold(Fold::new(reduction, self.clone(), inner, len)))
    }

    pub fn fold_all(&self, reduction: &'static Reduction) -> Self {
        self.fold(reduction, 1, self.len(), Shape::scalar())
    }

    /// Does as `fold`, but gives the position of the first element that wins, from 1 and as `U32`.
    pub fn fold_position(
        &self,
        reduction: &'static Reduction,
        inner: usize,
        len: usize,
        shape: Shape,
    ) -> Self {
        let fold = Fold::new(reduction, self.clone(), inner, len);
        self.beside(shape, Expr::Fold(Fold { yields_position: true, ..fold }))
    }
}
