//! A result that may prove real or complex, and whose real part alone costs much less. It waits to
//! see which is wanted.

use super::node::{Array, Expr};
use super::traits::Traits;
use crate::error::Result;
use crate::ops::functions::REAL;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Whole,
    RealPart,
}

pub(super) type Work = Rc<dyn Fn(Array, Wanted) -> Result<Array>>;

impl Array {
    /// What `work` will make of this complex array: one of the same size and precision.
    pub fn undecided(&self, work: impl Fn(Self, Wanted) -> Result<Self> + 'static) -> Self {
        Self::pending(
            &self.device,
            self.shape.clone(),
            Expr::Undecided(self.clone(), Rc::new(work)),
        )
    }

    fn as_undecided(&self) -> Option<(Self, Work)> {
        match &*self.expr()? {
            Expr::Undecided(input, work) => Some((input.clone(), work.clone())),
            _ => None,
        }
    }

    pub fn real_part(&self) -> Result<Self> {
        // The two ways round differently, which nothing may be able to see.
        let is_unseen = |_: &_| !self.is_held() && !self.any_user(|_| true);
        match self.as_undecided().filter(is_unseen) {
            Some((input, work)) => work(input, Wanted::RealPart),
            None if self.elem().is_float()
                && !self.elem().is_complex()
                && !self.may_turn_complex() =>
            {
                Ok(self.clone())
            }
            None => Self::map(&REAL, &[self]),
        }
    }

    /// Does the work, if it is undecided.
    pub(super) fn resolve(&self) -> Result<()> {
        let Some((input, work)) = self.as_undecided() else { return Ok(()) };
        let result = work(input, Wanted::Whole)?;
        let buffer = result.buffer()?;
        self.traits.set(Traits::certain(result.elem()));
        self.store(buffer);
        self.users().iter().for_each(Self::refresh_traits);
        Ok(())
    }
}
