//! What an algorithm outside the graph can learn of a pending operand, to spare computing it.

use super::node::{Array, Expr};
use crate::ops::Op;

impl Array {
    /// The operands, if this is pending and that operation's result.
    pub fn operands_of(&self, op: &Op) -> Option<Vec<Self>> {
        match &*self.expr()? {
            Expr::Map(own, inputs) if std::ptr::eq(*own, op) => Some(inputs.to_vec()),
            _ => None,
        }
    }

    /// Whether it is part of a matrix that is stored, or had better be: one that a variable holds
    /// and that a kernel has had to compute before.
    pub fn is_at_hand(&self) -> bool {
        match self.expr().as_deref() {
            None => true,
            Some(Expr::View(source, layout)) => {
                self.len() <= source.len() && layout.lists().next().is_none() && source.is_at_hand()
            }
            Some(_) => self.is_held() && self.computed.get() > 0,
        }
    }

    /// Whether its neighbours in memory lie along its rows, as those of a pending transpose do.
    pub fn lies_transposed(&self) -> bool {
        match self.expr().as_deref() {
            Some(Expr::View(source, layout)) if layout.transposed_rows().is_some() => {
                !source.lies_transposed()
            }
            Some(Expr::Map(..) | Expr::Cast(..) | Expr::Narrow(_)) => self
                .inputs()
                .iter()
                .find(|input| input.len() == self.len() && input.as_constant().is_none())
                .is_some_and(Self::lies_transposed),
            _ => false,
        }
    }
}
