//! Writes part of a matrix in place. The old matrix donates its buffer where nothing can see its value.

use super::array::Array;
use super::evaluate::{advance, evaluate_all};
use crate::elem::Elem;
use crate::error::Result;
use crate::ir::{Edges, Expr, Layout, Walk};
use crate::runtime::Buffer;
use crate::schedule::Goal;
use std::rc::Rc;

/// Each insertion looks at all the slices that it keeps pending.
const MAX_SLICES: usize = 16;

impl Array {
    /// Returns this array with `value` written at `places`. Equal places must get equal values, and
    /// `value` must have this array's precision.
    ///
    /// With `last_use`, the caller promises not to read this array again, so its buffer may be
    /// donated. Everything that can fail for lack of memory happens before the write.
    pub fn overwritten(&self, places: &Layout<Self>, value: &Self, last_use: bool) -> Result<Self> {
        self.buffer()?;
        value.resolve_speculations()?;
        let elem = match self.elem().is_complex() {
            true => self.elem(),
            false => self.elem().promote(value.resolved_elem()?),
        };
        // An operand as large as the target may be the target itself, under another shape.
        let is_other =
            |operand: &Self| operand.len() < self.len() || !Walk::below(operand).contains(self);
        let is_free = last_use
            && elem == self.elem()
            && [value].into_iter().chain(places.lists()).all(is_other);
        let Some(recipient) = (if is_free { self.find_recipient(places)? } else { None }) else {
            let buffer = Rc::new(self.copy_as(elem)?);
            write(&buffer, elem, places, value)?;
            return Ok(Self::from_buffer(&self.device, self.shape().clone(), elem, buffer));
        };
        write(&recipient.buffer()?, elem, places, value)?;
        self.donate();
        Ok(recipient)
    }

    /// Returns a node that has this one's buffer, and its pending slices that lie apart from `places`. The
    /// other readers that variables hold are materialised. There is no such node if a copy is cheaper, or
    /// the buffer is shared.
    fn find_recipient(&self, places: &Layout<Self>) -> Result<Option<Self>> {
        let (mut users, mut slices) = (self.users(), Vec::new());
        if users.len() <= MAX_SLICES {
            users.retain(|user| match user.expr().as_deref() {
                Some(Expr::View(source, layout))
                    if source.is(self) && !layout.gathers() && layout.is_apart_from(places) =>
                {
                    slices.push((user.clone(), layout.clone()));
                    false
                }
                _ => true,
            });
        }
        let readers = Self::held_above(&users);
        drop(users);
        let is_copy_cheaper = readers.iter().map(Self::len).sum::<usize>() >= self.len();
        if self.is_held() || (is_copy_cheaper && self.has_room_for_copy()) {
            return Ok(None);
        }
        evaluate_all(&readers)?;
        if !self.owns_buffer() {
            return Ok(None);
        }
        let recipient =
            Self::from_buffer(&self.device, self.shape().clone(), self.elem(), self.buffer()?);
        for (slice, layout) in slices.into_iter().filter(|slice| slice.0.is_pending()) {
            slice.redefine(Expr::View(recipient.clone(), layout));
        }
        Ok(Some(recipient))
    }

    /// Returns the pending values that Scilab holds and that read this array, however indirectly.
    pub fn held_readers(&self) -> Vec<Self> {
        Self::held_above(&self.users())
    }

    /// Returns those of these nodes and of their readers that Scilab holds, each before what reads it.
    fn held_above(nodes: &[Self]) -> Vec<Self> {
        if nodes.is_empty() {
            return Vec::new();
        }
        Walk::new(nodes, Edges::Users).iter().rev().filter(|node| node.is_held()).cloned().collect()
    }

    pub fn has_room_for_copy(&self) -> bool {
        self.device.has_room(self.bytes())
    }

    /// Returns the elements in a new buffer, dense and column-major, that the caller may write to.
    pub fn copy_as(&self, elem: Elem) -> Result<Buffer> {
        let buffer = Rc::new(self.device.alloc(self.len() * elem.bytes())?);
        if self.len() > 0 {
            write(&buffer, elem, &Layout::dense(self.len()), self)?;
        }
        Ok(Rc::into_inner(buffer).expect("the launch has let go of the buffer"))
    }
}

fn write(target: &Rc<Buffer>, elem: Elem, places: &Layout<Array>, value: &Array) -> Result<()> {
    let roots: Vec<_> = [value].into_iter().chain(places.lists()).cloned().collect();
    let goal = Goal::Write(elem, places.clone());
    while advance(&roots, &goal, Some(target))?.is_none() {}
    Ok(())
}
