//! Stable sorting along a dimension. NaN is the greatest value, and the two zeros tie.

use super::{merge, radix};
use crate::array::reduce::Along;
use crate::codegen::fixed::{Define, defines};
use crate::elem::Elem;
use crate::error::Result;
use crate::run::{Array, Axis, IndexFacts, Layout, Pick};
use crate::runtime::{Buffer, Device};
use crate::shape::Shape;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Rising,
    Falling,
}

pub struct Sorted {
    pub values: Array,
    /// The one-based place along the dimension that each value came from, as `U32`.
    pub places: Option<Array>,
}

/// Sorts a real array that is not empty.
pub fn sort(array: &Array, along: Along, direction: Direction, indexed: bool) -> Result<Sorted> {
    let [inner, len, outer] = along.extents(array.shape());
    let lines = exchange(array, [inner, len, outer], array.shape())?;
    let Sorted { values, places } = sort_lines(&lines, len, direction, indexed)?;
    let restore = |lines: &Array| exchange(lines, [len, inner, outer], array.shape());
    let places = places.as_ref().map(restore).transpose()?;
    if let Some(places) = &places {
        places.facts().as_index.set(Some(IndexFacts {
            bound: len,
            tight: true,
            distinct_run: if inner == 1 { len } else { 1 },
        }));
    }
    Ok(Sorted { values: restore(&values)?, places })
}

/// Exchanges the first two of these extents.
fn exchange(array: &Array, [rows, columns, pages]: [usize; 3], shape: &Shape) -> Result<Array> {
    let axes = [(columns, rows as i64), (rows, 1), (pages, (rows * columns) as i64)];
    array.view(shape.clone(), Layout::strided(0, axes))
}

/// The elements at these one-based `U32` linear positions.
pub fn take(array: &Array, positions: &Array) -> Result<Array> {
    let pick = Pick::Gathered { list: positions.clone(), bound: array.len() };
    array.view(
        positions.shape().clone(),
        Layout::new(0, [Axis { len: positions.len(), stride: 1, pick }]),
    )
}

/// `count` lines of `len` neighbouring elements, each to be sorted.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    pub device: &'a Rc<Device>,
    pub elem: Elem,
    pub len: usize,
    pub count: usize,
    pub direction: Direction,
    pub indexed: bool,
}

/// The values, and their places if they are `indexed`.
pub(super) type Buffers = [Buffer; 2];

impl Lines<'_> {
    pub fn defines(&self) -> [Define; 2] {
        defines![FALLING = self.direction == Direction::Falling, INDEXED = self.indexed]
    }

    pub fn allocate(&self) -> Result<Buffers> {
        let (device, total) = (self.device, self.len * self.count);
        let places = if self.indexed { total } else { 1 };
        Ok([device.alloc(total * self.elem.bytes())?, device.alloc(places * Elem::U32.bytes())?])
    }
}

fn sort_lines(array: &Array, len: usize, direction: Direction, indexed: bool) -> Result<Sorted> {
    let (device, input) = (array.device(), array.buffer()?);
    let elem = array.elem();
    let lines = Lines { device, elem, len, count: array.len() / len, direction, indexed };
    let by_digits = radix::pays(&lines, merge::levels(&lines));
    let [values, places] = if by_digits { radix::sort } else { merge::sort }(&lines, &input)?;
    let wrap = |elem, buffer| Array::from_buffer(device, array.shape().clone(), elem, buffer);
    Ok(Sorted { values: wrap(elem, values), places: indexed.then(|| wrap(Elem::U32, places)) })
}
