//! Rules that move work on a selection, `x(mask)`, to the full matrix. The selection then fuses with
//! an assignment under the same mask, or with a reduction, and its elements are never gathered.

use crate::elem::Scalar;
use crate::ir::{Backend, Expr, Inputs, Masked, Node};
use crate::ops::operators::SELECT;
use crate::ops::reductions::Reduction;
use crate::ops::{Op, TurnsComplex};

impl<B: Backend> Masked<Node<B>> {
    /// Returns the selection of another full matrix under the same mask.
    pub fn with_full(&self, full: Node<B>) -> Self {
        Self { full, mask: self.mask.clone(), is_named: self.is_named }
    }

    /// Returns the full matrix with a real number outside the mask.
    pub fn padded(&self, number: Scalar) -> Node<B> {
        let Self { full, mask, .. } = self;
        let elem = if full.elem().is_float() { full.elem().real() } else { full.elem() };
        let number = B::scalar(full, number.convert(elem).unwrap_or(number), elem);
        let inputs = Inputs::from_buf([mask.clone(), full.clone(), number]);
        full.beside(full.shape().clone(), Expr::Map(&SELECT, inputs))
    }

    /// Returns the full matrix as the operand of an element-wise function. If the function `is_partial`,
    /// the elements outside the mask must not make its result complex, or be refused.
    pub fn as_operand(&self, is_partial: bool) -> Node<B> {
        if is_partial { self.padded(Scalar::ONE) } else { self.full.clone() }
    }
}

/// Returns the full matrix and the mask, if a node is a pending selection.
pub fn selection<B: Backend>(node: &Node<B>) -> Option<Masked<Node<B>>> {
    match &*node.expr()? {
        Expr::Masked(masked) => Some(masked.clone()),
        _ => None,
    }
}

/// Returns a node's `selection`, if work on it may move to the full matrix.
pub fn fusible<B: Backend>(node: &Node<B>) -> Option<Masked<Node<B>>> {
    B::admit_selection(node, selection(node)?)
}

/// Applies an operation to operands that have equally many elements, or one. The result has the shape
/// of the first that is no scalar. If all but the scalars are selections under one mask, so is the result.
pub fn map<B: Backend>(op: &'static Op, operands: &[&Node<B>]) -> Node<B> {
    let model = operands.iter().find(|operand| operand.len() != 1).unwrap_or(&operands[0]);
    let mut inputs = Inputs::new();
    operands.iter().for_each(|&operand| inputs.push(operand.clone()));
    let under_mask = |first: &Masked<_>| {
        let is_alike = |other: Masked<Node<B>>| other.mask.is_same_value(&first.mask);
        operands.iter().all(|each| each.len() == 1 || fusible(each).is_some_and(is_alike))
    };
    let Some(first) = fusible(model).filter(|first| model.len() != 1 && under_mask(first)) else {
        return model.beside(model.shape().clone(), Expr::Map(op, inputs));
    };
    let mut is_named = false;
    for input in &mut inputs {
        if let Some(masked) = fusible(input).filter(|_| input.len() != 1) {
            is_named |= masked.is_named;
            *input = masked.as_operand(op.turns_complex != TurnsComplex::Never);
        }
    }
    let full = model.beside(first.mask.shape().clone(), Expr::Map(op, inputs));
    model.beside(model.shape().clone(), Expr::Masked(Masked { full, mask: first.mask, is_named }))
}

/// Returns a full matrix whose reduction is that of a selection, if the selection may be reduced where
/// it lies. That changes the order of a sum of floats. A variable may be materialised at any time, so
/// its terms are always gathered, and the sum does not depend on what ran before.
pub fn for_reduction<B: Backend>(node: &Node<B>, reduction: &Reduction) -> Option<Node<B>> {
    let rounds = node.elem().is_float() && reduction.beats.is_empty();
    let masked = fusible(node).filter(|masked| !(rounds && masked.is_named))?;
    Some(masked.padded((reduction.neutral)(masked.full.elem())))
}
