//! An inverse transform may prove real or complex, and its real part alone costs much less. So it stays
//! pending until it is known which is wanted.

use super::array::Array;
use crate::error::Result;
use crate::ir::Expr;
use crate::ops::functions::REAL;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Whole,
    RealPart,
}

struct Transformer(Box<dyn Fn(Array, Wanted) -> Result<Array>>);

impl Array {
    /// Returns what `work` will make of this complex array: one of the same size and precision.
    pub fn lazy_transform(&self, work: impl Fn(Self, Wanted) -> Result<Self> + 'static) -> Self {
        let result = self.beside(self.shape().clone(), Expr::Transform(self.clone()));
        result.task.replace(Some(Rc::new(Transformer(Box::new(work)))));
        result
    }

    fn as_transform(&self) -> Option<(Self, Rc<Transformer>)> {
        match &*self.expr()? {
            Expr::Transform(input) => Some((input.clone(), self.task()?)),
            _ => None,
        }
    }

    pub fn real_part(&self) -> Result<Self> {
        // The two ways round differently, which nothing may be able to see.
        let is_unseen = |_: &_| !self.is_held() && !self.any_user(|_| true);
        let is_real =
            self.elem().is_float() && !self.elem().is_complex() && !self.may_turn_complex();
        match self.as_transform().filter(is_unseen) {
            Some((input, work)) => work.0(input, Wanted::RealPart),
            None if is_real => Ok(self.clone()),
            None => Self::map(&REAL, &[self]),
        }
    }

    /// Materialises the array, if it is a pending transform.
    pub(super) fn run_transform(&self) -> Result<()> {
        let Some((input, work)) = self.as_transform() else { return Ok(()) };
        let result = work.0(input, Wanted::Whole)?;
        self.store_as(result.buffer()?, result.elem());
        Ok(())
    }
}
