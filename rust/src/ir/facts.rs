//! The one record of what is known about a value without reading it. A fact stays true when the node
//! is materialised, so a choice that rests on facts does not depend on what has been computed.

use super::bounds::Bounds;
use super::types::Type;
use std::cell::Cell;

pub struct Facts {
    pub ty: Cell<Type>,
    pub arrangement: Arrangement,
    /// The bounds are worked out on demand, and then outlast the node's inputs.
    pub bounds: Cell<Option<Bounds>>,
    /// The value has bounds or, until it is asked for them, is made from one that has.
    pub is_bounded: Cell<bool>,
    pub as_index: Cell<Option<IndexFacts>>,
    /// Every element has an imaginary part.
    pub is_all_imaginary: Cell<bool>,
    /// Each element is greater than the one before it.
    pub is_rising: Cell<bool>,
}

/// This is what is known of an array's values as indices that count from 1.
#[derive(Clone, Copy)]
pub struct IndexFacts {
    /// No value is below 1 or, truncated, above this.
    pub bound: usize,
    /// Some value equals the bound.
    pub tight: bool,
    /// No two values are equal within any of the runs of this length that the array divides into.
    pub distinct_run: usize,
}

/// An arrangement says how the data lay in memory that a value was written in terms of. It decides the
/// order in which a matrix product adds its terms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrangement {
    ByColumns,
    /// The value is a transpose, or is made from one element by element.
    ByRows,
    /// The value is a constant.
    Uniform,
    /// The value is the real constant 1.
    Ones,
}

impl Arrangement {
    pub fn is_uniform(self) -> bool {
        matches!(self, Self::Uniform | Self::Ones)
    }
}

impl Facts {
    pub fn new(ty: Type, arrangement: Arrangement) -> Self {
        Self {
            ty: Cell::new(ty),
            arrangement,
            bounds: Cell::new(None),
            is_bounded: Cell::new(false),
            as_index: Cell::new(None),
            is_all_imaginary: Cell::new(false),
            is_rising: Cell::new(false),
        }
    }
}
