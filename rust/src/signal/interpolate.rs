//! Evaluates piecewise linear, cubic and bicubic functions at given points.
//!
//! All operands of a call are real, of one precision and not empty. Grids have two knots or more.

use crate::codegen::fixed::{Define, Fixed, defines};
use crate::elem::Scalar;
use crate::error::Result;
use crate::run::{Array, Formula};
use crate::runtime::{Arg, Range};
use crate::shape::Shape;

const LOCATE: &str = include_str!("locate.cl");
const MULTILINEAR: Fixed = Fixed("multilinear", &[LOCATE, include_str!("multilinear.cl")]);
const CUBIC: Fixed = Fixed("cubic", &[LOCATE, include_str!("cubic.cl")]);
const BICUBIC: Fixed = Fixed("bicubic", &[LOCATE, include_str!("bicubic.cl")]);

/// The most dimensions that `multilinear` takes.
pub const MAX_RANK: usize = 6;

/// The bicubic kernel takes up to 108 bytes of local memory for each work-item.
const MAX_GROUP: usize = 128;

/// What a point beyond the grid gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Outside {
    Fill(f64),
    /// The value at the nearest point of the grid.
    Clamp,
    /// The nearest piece, continued.
    Extend,
    Wrap,
    /// The tangent at the nearest end.
    Tangent,
    /// As `Extend`, with every piece taken from its left end and its slope, as `interpln` does. That
    /// differs where a value or a point is infinite.
    Slope,
}

impl Outside {
    fn mode_and_fill(self) -> (usize, f64) {
        match self {
            Self::Fill(value) => (0, value),
            Self::Clamp => (1, 0.0),
            Self::Extend => (2, 0.0),
            Self::Wrap => (3, 0.0),
            Self::Tangent => (4, 0.0),
            Self::Slope => (5, 0.0),
        }
    }
}

/// Points on grids, one of each for each dimension.
pub struct Query<'a> {
    pub points: &'a [Array],
    pub grids: &'a [Array],
    pub outside: Outside,
    /// Of each result: one element for each point, for each column of values in turn.
    pub shape: Shape,
}

impl Query<'_> {
    pub fn multilinear(&self, values: &Array, nearest: bool) -> Result<Array> {
        if let ([points], [knots], false) = (self.points, self.grids, nearest)
            && values.len() == knots.len()
        {
            knots.buffer()?;
            let (mode, fill) = self.outside.mode_and_fill();
            let inputs = [points, knots, values, &points.scalar_like(Scalar::real(fill))];
            return Array::by_formula(Formula::Curve { mode }, &inputs, self.shape.clone());
        }
        let axes = self.points.iter().zip(self.grids).cycle().take(MAX_RANK);
        let inputs: Vec<_> =
            axes.flat_map(|(points, grid)| [points, grid]).chain([values]).collect();
        let defines = defines![RANK = self.grids.len(), NEAREST = nearest];
        Ok(self.run(&MULTILINEAR, &defines, &inputs, 1, 1)?.remove(0))
    }

    /// The value and, after it, its derivatives.
    pub fn cubic(&self, values: &Array, slopes: &Array, outputs: usize) -> Result<Vec<Array>> {
        let inputs = [&self.points[0], &self.grids[0], values, slopes];
        self.run(&CUBIC, &defines![OUTPUTS = outputs], &inputs, outputs, 4)
    }

    /// The value and, after it, its first and second partial derivatives.
    pub fn bicubic(&self, patches: &Array, outputs: usize) -> Result<Vec<Array>> {
        let inputs: Vec<_> = self.points.iter().chain(self.grids).chain([patches]).collect();
        self.run(&BICUBIC, &defines![OUTPUTS = outputs], &inputs, outputs, 6)
    }

    /// The kernel has `slots` pointers to results, of which it writes the first `outputs`.
    fn run(
        &self,
        source: &Fixed,
        defines: &[Define],
        inputs: &[&Array],
        outputs: usize,
        slots: usize,
    ) -> Result<Vec<Array>> {
        let (device, elem, len) = (inputs[0].device(), inputs[0].elem(), self.shape.len());
        let group = device.group_size().min(MAX_GROUP);
        let kernel = source.kernel(device, elem, &[defines, &defines![GROUP = group]].concat())?;
        let inputs = inputs.iter().map(|input| input.buffer()).collect::<Result<Vec<_>>>()?;
        let results =
            (0..outputs).map(|_| device.alloc(len * elem.bytes())).collect::<Result<Vec<_>>>()?;
        let (mode, fill) = self.outside.mode_and_fill();
        let (points, mut sizes) = (self.points[0].len(), [0; 10]);
        let given =
            [points, len / points, mode].into_iter().chain(self.grids.iter().map(Array::len));
        sizes.iter_mut().zip(given).for_each(|(word, size)| *word = size as u32);
        let single = fill as f32;
        let fill = if elem.is_single() { Arg::value(&single) } else { Arg::value(&fill) };
        let buffers = inputs.iter().map(|input| &**input).chain(results.iter().cycle().take(slots));
        let args: Vec<_> = buffers.map(Arg::Buffer).chain([Arg::value(&sizes), fill]).collect();
        device.launch(&kernel, Range::covering(len, group), &args)?;
        let array = |buffer| Array::from_buffer(device, self.shape.clone(), elem, buffer);
        Ok(results.into_iter().map(array).collect())
    }
}
