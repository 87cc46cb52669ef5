//! What is known of the matrices that were factored last, for a program that solves with them again.

use super::factored::Factored;
use super::matrix::Matrix;
use super::survey::Survey;
use crate::cache::Cache;
use crate::run::{Array, WeakArray};
use crate::runtime::Attachment;
use std::cell::RefCell;
use std::rc::Rc;

const REMEMBERED: usize = 4;

#[derive(Default)]
pub struct Factorings {
    pub survey: Option<Survey>,
    /// What `chol` gave, for as long as the program keeps it.
    pub cholesky: Option<WeakArray>,
    /// Factors take as much memory as the matrix, so they are kept only once it has come back.
    pub was_factored: bool,
    pub factors: Option<Factored>,
    /// With the condition number, until it is asked for.
    pub inverse: Option<(Matrix, f64)>,
}

/// An array is known by its address, which its weak reference keeps from being used again.
#[derive(Default)]
struct LatestFactored(Cache<usize, (WeakArray, Rc<RefCell<Factorings>>), REMEMBERED>);

impl Attachment for LatestFactored {
    fn trim(&self) {
        self.0.clear();
    }

    fn cached_bytes(&self) -> usize {
        let bytes = |facts: &Factorings| {
            facts.factors.as_ref().map_or(0, Factored::capacity)
                + facts.inverse.as_ref().map_or(0, |(inverse, _)| inverse.buffer.capacity())
        };
        self.0.sum(|(_, facts)| bytes(&facts.borrow()))
    }
}

/// An array's value never changes, so these hold while it lives. They must not be borrowed for writing
/// while memory is allocated.
pub fn facts_of(array: &Array) -> Rc<RefCell<Factorings>> {
    let known = array.device().attachment::<LatestFactored>();
    known.0.retain(|(other, _)| other.upgrade().is_some());
    known.0.get_or_insert_with(array.address(), || (array.downgrade(), Rc::default())).1
}
