//! Writing part of a matrix in place, where nothing else can see its old value.

use super::Layout;
use super::evaluate::evaluate_all;
use super::job;
use super::node::{Array, State};
use super::plan::Task;
use crate::elem::Elem;
use crate::error::Result;
use crate::runtime::Buffer;
use std::rc::Rc;

impl Array {
    /// This array with `value` written at `places`. Equal places must get equal values, and
    /// `value` must have this array's precision.
    ///
    /// With `last_use`, the caller promises not to read this array again, so its buffer may be
    /// reused. Everything that can fail for lack of memory happens before the write.
    pub fn overwritten(&self, places: &Layout, value: &Self, last_use: bool) -> Result<Self> {
        self.buffer()?;
        value.settle_guesses()?;
        let elem = match self.elem().is_complex() {
            true => self.elem(),
            false => self.elem().promote(value.settled_elem()?),
        };
        // An operand as large as the target may be the target itself, under another shape.
        let smaller =
            [value].into_iter().chain(places.lists()).all(|operand| operand.len() < self.len());
        let reusable = last_use && smaller && elem == self.elem() && self.detach_readers()?;
        let buffer = if reusable { self.buffer()? } else { Rc::new(self.copy_as(elem)?) };
        write(&buffer, elem, places, value)?;
        if reusable {
            self.state.replace(State::Spent);
        }
        Ok(Self::from_buffer(&self.device, self.shape.clone(), elem, buffer))
    }

    /// Computes the pending values that variables hold and that read this array, unless copying
    /// it is cheaper. Returns whether its buffer is then its own.
    fn detach_readers(&self) -> Result<bool> {
        let readers = self.held_readers();
        if self.is_held() || readers.iter().map(Self::len).sum::<usize>() >= self.len() {
            return Ok(false);
        }
        evaluate_all(&readers)?;
        Ok(self.stored().is_some_and(|buffer| Rc::strong_count(&buffer) == 2))
    }

    /// The elements in a new buffer, dense and column-major, that the caller may write to.
    pub fn copy_as(&self, elem: Elem) -> Result<Buffer> {
        let buffer = Rc::new(self.device.alloc(self.len() * elem.bytes())?);
        if self.len() > 0 {
            write(&buffer, elem, &Layout::strided(0, [(self.len(), 1)]), self)?;
        }
        Ok(Rc::into_inner(buffer).expect("the launch has let go of it"))
    }
}

fn write(target: &Rc<Buffer>, elem: Elem, places: &Layout, value: &Array) -> Result<()> {
    let roots: Vec<_> = [value].into_iter().chain(places.lists()).cloned().collect();
    while job::run(&roots, Task::Write { target, elem, places })?.is_none() {}
    Ok(())
}
