//! Finding each element of an array among rising marks.

use crate::codegen::fixed::{Fixed, defines};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::run::{Array, Layout};
use crate::runtime::{Arg, Range};
use crate::shape::Shape;
use std::rc::Rc;

const FIND_BINS: Fixed = Fixed("find_bins", &[include_str!("bins.cl")]);
/// This many bins are counted in local memory first.
const LOCAL_BINS: usize = 2048;
const GROUPS_PER_UNIT: usize = 16;

pub struct Binning<'a> {
    /// Real floats that rise, as a row or a column. Unless `discrete` they are at least two and all differ;
    /// otherwise the first of equal marks takes their elements.
    pub marks: &'a Array,
    /// Each mark is a bin, rather than each interval between two.
    pub discrete: bool,
    pub wants_bins: bool,
    pub wants_counts: bool,
}

/// All are `U32`, and undefined unless they were asked for.
pub struct Binned {
    /// Each element's bin, from 1, or 0 if it has none.
    pub bins: Array,
    /// The elements in each bin, shaped like the marks.
    pub counts: Array,
    /// The elements in no bin.
    pub outside: Array,
}

impl Binning<'_> {
    /// The array is real and not empty.
    pub fn apply(&self, array: &Array) -> Result<Binned> {
        let device = array.device();
        let (input, marks) = (array.buffer()?, self.marks.buffer()?);
        let bin_count = self.marks.len() - usize::from(!self.discrete);
        let shape = if self.wants_bins { array.shape().clone() } else { Shape::scalar() };
        let bins = device.alloc(shape.len() * Elem::U32.bytes())?;
        let counts_shape = Shape::column(bin_count + 1)?;
        let counts = match self.wants_counts {
            true => Array::constant(device, counts_shape.clone(), Scalar::ZERO, Elem::U32)
                .into_buffer()?,
            false => Rc::new(device.alloc(counts_shape.len() * Elem::U32.bytes())?),
        };
        let defines = defines![MARK = self.marks.elem(), LOCAL_BINS = LOCAL_BINS];
        let group = if device.info.is_cpu { 1 } else { device.group_size() };
        let groups = array.len().div_ceil(1024).min(GROUPS_PER_UNIT * device.info.compute_units);
        let [discrete, wants_bins, wants_counts] =
            [self.discrete, self.wants_bins, self.wants_counts].map(u32::from);
        let sizes =
            [array.len() as u32, self.marks.len() as u32, discrete, wants_bins, wants_counts];
        let [a, b, c, d] = [&*input, &marks, &bins, &counts].map(Arg::Buffer);
        device.launch(
            &*FIND_BINS.kernel(device, array.elem(), &defines)?,
            Range::groups(groups, group),
            &[a, b, c, d, Arg::value(&sizes)],
        )?;

        let counts = Array::from_buffer(device, counts_shape, Elem::U32, counts);
        let like_marks =
            self.marks.shape().with_dim(usize::from(self.marks.shape().rows() == 1), bin_count)?;
        Ok(Binned {
            bins: Array::from_buffer(device, shape, Elem::U32, bins),
            counts: counts.run_from(1, like_marks)?,
            outside: counts.view(Shape::scalar(), Layout::strided(0, []))?,
        })
    }
}
