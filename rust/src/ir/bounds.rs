//! Interval arithmetic. An index that is clamped, or made from other indices, has bounds that follow
//! from its operations, and so needs no kernel and no wait to check it.
//!
//! Rounding keeps the order of numbers, so the same operations on the bounds give bounds.

use crate::ops::Op;
use crate::ops::functions::{ABS, SQRT};
use crate::ops::operators::{ADD, DIVIDE, MAX, MIN, MULTIPLY, NEGATE, SELECT, SQUARE, SUBTRACT};

#[derive(Clone, Copy)]
pub struct Bounds {
    least: f64,
    greatest: f64,
    pub may_be_nan: bool,
}

impl Bounds {
    pub const ANY: Self =
        Self { least: f64::NEG_INFINITY, greatest: f64::INFINITY, may_be_nan: true };

    /// Tells whether every value, once truncated, is surely a number from 1 up to `extent`.
    pub fn lie_within(self, extent: usize) -> bool {
        !self.may_be_nan && self.least >= 1.0 && self.greatest.trunc() <= extent as f64
    }

    pub fn lie_between(self, least: f64, greatest: f64) -> bool {
        !self.may_be_nan && self.least >= least && self.greatest <= greatest
    }

    pub fn around(values: &[f64]) -> Self {
        let [least, greatest] =
            [f64::min, f64::max].map(|pick| values.iter().copied().fold(values[0], pick));
        let is_finite = values.iter().all(|value| value.is_finite());
        if is_finite { Self { least, greatest, may_be_nan: false } } else { Self::ANY }
    }

    fn of_corners(self, other: Self, op: fn(f64, f64) -> f64) -> Self {
        let corner =
            |k: usize| op([self.least, self.greatest][k / 2], [other.least, other.greatest][k % 2]);
        if self.may_be_nan || other.may_be_nan {
            Self::ANY
        } else {
            Self::around(&[0, 1, 2, 3].map(corner))
        }
    }

    fn negated(self) -> Self {
        Self { least: -self.greatest, greatest: -self.least, ..self }
    }

    fn magnitude(self) -> Self {
        let least = self.least.max(-self.greatest).max(0.0);
        Self { least, greatest: self.greatest.max(-self.least), ..self }
    }

    /// Where one operand is NaN, `max` gives the other.
    fn greater(self, other: Self) -> Self {
        let unless_nan = |a: Self, b: Self| if a.may_be_nan { b.least } else { f64::INFINITY };
        Self {
            least: self
                .least
                .max(other.least)
                .min(unless_nan(self, other))
                .min(unless_nan(other, self)),
            greatest: self.greatest.max(other.greatest),
            may_be_nan: self.may_be_nan && other.may_be_nan,
        }
    }

    pub fn of_map(op: &'static Op, operands: &[Self]) -> Self {
        let is = |other: &Op| op == other;
        match *operands {
            [a, b] if is(&ADD) => a.of_corners(b, |a, b| a + b),
            [a, b] if is(&SUBTRACT) => a.of_corners(b, |a, b| a - b),
            [a, b] if is(&MULTIPLY) => a.of_corners(b, |a, b| a * b),
            [a, b] if is(&DIVIDE) && b.least > 0.0 => a.of_corners(b, |a, b| a / b),
            [a, b] if is(&MAX) => a.greater(b),
            [a, b] if is(&MIN) => a.negated().greater(b.negated()).negated(),
            [_, a, b] if is(&SELECT) && !a.may_be_nan && !b.may_be_nan => {
                Self::around(&[a.least, a.greatest, b.least, b.greatest])
            }
            [a] if is(&NEGATE) => a.negated(),
            [a] if is(&ABS) => a.magnitude(),
            [a] if is(&SQUARE) => a.magnitude().of_corners(a, |a, _| a * a),
            [a] if is(&SQRT) => a.of_corners(a, |a, _| a.sqrt()),
            [a] if op.name == "floor" => a.of_corners(a, |a, _| a.floor()),
            [a] if op.name == "ceil" => a.of_corners(a, |a, _| a.ceil()),
            [a] if op.name == "round" => a.of_corners(a, |a, _| a.round()),
            [a] if op.name == "int" || op.name == "fix" => a.of_corners(a, |a, _| a.trunc()),
            _ => Self::ANY,
        }
    }
}
