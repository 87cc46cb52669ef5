//! What is known of the matrices that were factored last, for a program that solves with them again.

use super::factored::Factored;
use super::matrix::Matrix;
use super::survey::Survey;
use crate::graph::{Array, WeakArray};
use crate::runtime::Attachment;
use std::cell::RefCell;
use std::rc::Rc;

const REMEMBERED: usize = 4;

#[derive(Default)]
pub struct Facts {
    pub survey: Option<Survey>,
    /// What `chol` gave, for as long as the program keeps it.
    pub cholesky: Option<WeakArray>,
    /// Factors take as much memory as the matrix, so they are kept only once it has come back.
    pub was_factored: bool,
    pub factors: Option<Factored>,
    /// With the condition number, until it is asked for.
    pub inverse: Option<(Matrix, f64)>,
}

/// The latest last.
#[derive(Default)]
struct Known(RefCell<Vec<(WeakArray, Rc<RefCell<Facts>>)>>);

impl Attachment for Known {
    fn trim(&self) {
        self.0.take();
    }

    fn cached_bytes(&self) -> usize {
        let bytes = |facts: &Facts| {
            facts.factors.as_ref().map_or(0, Factored::capacity)
                + facts.inverse.as_ref().map_or(0, |(inverse, _)| inverse.buffer.capacity())
        };
        self.0.borrow().iter().map(|(_, facts)| bytes(&facts.borrow())).sum()
    }
}

/// An array's value never changes, so these hold while it lives. They must not be borrowed for writing
/// while memory is allocated.
pub fn facts_of(array: &Array) -> Rc<RefCell<Facts>> {
    let known = array.device().attachment::<Known>();
    let mut known = known.0.borrow_mut();
    known.retain(|(other, _)| other.upgrade().is_some());
    let place = known.iter().position(|(other, _)| other.is(array));
    let entry = place.map_or_else(|| (array.downgrade(), Rc::default()), |at| known.remove(at));
    if known.len() == REMEMBERED {
        known.remove(0);
    }
    let facts = entry.1.clone();
    known.push(entry);
    facts
}
