//! Writing part of a matrix in place, where nothing else can see its old value.

use super::Layout;
use super::evaluate::evaluate_all;
use super::job;
use super::node::{Array, Edges, Expr, State, held_above, walk};
use super::plan::Task;
use crate::elem::Elem;
use crate::error::Result;
use crate::runtime::Buffer;
use std::rc::Rc;
use std::slice::from_ref;

/// Each insertion looks at them all.
const MAX_SLICES: usize = 16;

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
        let is_other = |operand: &Self| {
            operand.len() < self.len() || !self.is_among(&walk(from_ref(operand), Edges::Inputs))
        };
        let is_free = last_use
            && elem == self.elem()
            && [value].into_iter().chain(places.lists()).all(is_other);
        let heir = if is_free { self.hand_down(places)? } else { None };
        let Some(heir) = heir else {
            let buffer = Rc::new(self.copy_as(elem)?);
            write(&buffer, elem, places, value)?;
            return Ok(Self::from_buffer(&self.device, self.shape.clone(), elem, buffer));
        };
        write(&heir.buffer()?, elem, places, value)?;
        self.state.replace(State::Spent);
        Ok(heir)
    }

    /// A node that has this one's buffer, and its pending slices that lie apart from `places`. The other
    /// readers that variables hold are computed. `None` if copying is cheaper, or the buffer is shared.
    fn hand_down(&self, places: &Layout) -> Result<Option<Self>> {
        let mut users = self.users();
        let mut slices = Vec::new();
        if users.len() <= MAX_SLICES {
            users.retain(|user| match user.expr().as_deref() {
                Some(Expr::View(source, layout))
                    if source.is(self)
                        && layout.lists().next().is_none()
                        && layout.is_apart_from(places) =>
                {
                    slices.push((user.clone(), layout.clone()));
                    false
                }
                _ => true,
            });
        }
        let readers = held_above(&users);
        drop(users);
        let is_copy_cheaper = readers.iter().map(Self::len).sum::<usize>() >= self.len();
        if self.is_held() || (is_copy_cheaper && self.has_room_for_copy()) {
            return Ok(None);
        }
        evaluate_all(&readers)?;
        let Some(buffer) = self.stored().filter(|buffer| Rc::strong_count(buffer) == 2) else {
            return Ok(None);
        };
        let heir = Self::from_buffer(&self.device, self.shape.clone(), self.elem(), buffer);
        for (slice, layout) in slices.into_iter().filter(|slice| slice.0.is_pending()) {
            slice.redefine(Expr::View(heir.clone(), layout));
        }
        Ok(Some(heir))
    }

    pub fn has_room_for_copy(&self) -> bool {
        self.device.has_room(self.bytes())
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
