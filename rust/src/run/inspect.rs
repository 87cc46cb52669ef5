//! What an algorithm in a layer above can learn of a pending operand, to spare computing it.

use super::array::Array;
use crate::ir::{Arrangement, Expr, Fold};
use crate::ops::reductions::SUM;
use crate::ops::{Op, Sign};
use crate::schedule::{Graph, Live};

impl Array {
    /// Returns the operands, if the array is a pending result of this operation.
    pub fn operands_of(&self, op: &Op) -> Option<Vec<Self>> {
        match &*self.expr()? {
            Expr::Map(own, inputs) if *own == op => Some(inputs.to_vec()),
            _ => None,
        }
    }

    /// Tells whether the array is part of a matrix that is materialised, or had better be: one that a
    /// variable holds and that a kernel has had to compute before. The answer depends on what ran
    /// before, so it may only choose between ways that give the same bits.
    pub fn is_at_hand(&self) -> bool {
        match self.expr().as_deref() {
            None => true,
            Some(Expr::View(source, layout)) => {
                self.len() <= source.len() && !layout.gathers() && source.is_at_hand()
            }
            Some(_) => self.is_held() && self.times_computed.get() > 0,
        }
    }

    /// Tells whether the array was written as a transpose, or made from one element by element.
    pub fn is_transpose(&self) -> bool {
        self.facts().arrangement == Arrangement::ByRows
    }

    /// Tells whether the array was written as the real constant 1.
    pub fn is_ones(&self) -> bool {
        self.facts().arrangement == Arrangement::Ones
    }

    pub fn may_be_negative(&self) -> bool {
        self.ty().sign == Sign::Any || self.may_turn_complex()
    }

    /// Tells whether `fold` takes the elements one by one, as Scilab does.
    pub fn folds_in_order(&self, inner: usize, len: usize) -> bool {
        self.limits().split_of(&Fold::new(&SUM, (), inner, len), self.len()).is_none()
    }

    /// Tells whether a small insertion had better stay pending than have all of this array stored.
    pub fn takes_patch(&self) -> bool {
        Live::GRAPH.takes_patch(self, &self.limits())
    }
}
