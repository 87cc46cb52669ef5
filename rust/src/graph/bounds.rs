//! Bounds on a pending array's values that follow from its operations. An index that is clamped, or
//! made from other indices, then needs no kernel and no wait to check it.
//!
//! Rounding keeps the order of numbers, so the same operations on the bounds give bounds.

use super::node::{Array, Expr};
use crate::elem::Elem;
use crate::ops::Op;
use crate::ops::operators::{ADD, DIVIDE, MAX, MIN, MULTIPLY, SELECT, SUBTRACT, UNDER_MASK};
use std::cell::OnceCell;

#[derive(Clone, Copy)]
struct Bounds {
    least: f64,
    greatest: f64,
    may_be_nan: bool,
}

const UNKNOWN: Bounds =
    Bounds { least: f64::NEG_INFINITY, greatest: f64::INFINITY, may_be_nan: true };

impl Bounds {
    fn around(values: &[f64]) -> Self {
        let [least, greatest] =
            [f64::min, f64::max].map(|pick| values.iter().copied().fold(values[0], pick));
        let is_finite = values.iter().all(|value| value.is_finite());
        if is_finite { Self { least, greatest, may_be_nan: false } } else { UNKNOWN }
    }

    fn of_corners(self, other: Self, op: fn(f64, f64) -> f64) -> Self {
        let corner =
            |k: usize| op([self.least, self.greatest][k / 2], [other.least, other.greatest][k % 2]);
        if self.may_be_nan || other.may_be_nan {
            UNKNOWN
        } else {
            Self::around(&[0, 1, 2, 3].map(corner))
        }
    }

    fn negated(self) -> Self {
        Self { least: -self.greatest, greatest: -self.least, ..self }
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

    fn of_map(op: &'static Op, operands: &[Self]) -> Self {
        let is = |other: &Op| std::ptr::eq(op, other);
        match *operands {
            [a, b] if is(&ADD) => a.of_corners(b, |a, b| a + b),
            [a, b] if is(&SUBTRACT) => a.of_corners(b, |a, b| a - b),
            [a, b] if is(&MULTIPLY) => a.of_corners(b, |a, b| a * b),
            [a, b] if is(&DIVIDE) && b.least > 0.0 => a.of_corners(b, |a, b| a / b),
            [a, b] if is(&MAX) => a.greater(b),
            [a, b] if is(&MIN) => a.negated().greater(b.negated()).negated(),
            [_, a, b] if (is(&SELECT) || is(&UNDER_MASK)) && !a.may_be_nan && !b.may_be_nan => {
                Self::around(&[a.least, a.greatest, b.least, b.greatest])
            }
            [a] if op.name == "floor" => a.of_corners(a, |a, _| a.floor()),
            [a] if op.name == "ceil" => a.of_corners(a, |a, _| a.ceil()),
            [a] if op.name == "round" => a.of_corners(a, |a, _| a.round()),
            [a] if op.name == "int" || op.name == "fix" => a.of_corners(a, |a, _| a.trunc()),
            _ => UNKNOWN,
        }
    }
}

impl Array {
    /// Whether its values are surely numbers from 1 up to this, once truncated.
    pub fn lies_within(&self, extent: usize) -> bool {
        let bounds = self.bounds();
        !bounds.may_be_nan && bounds.least >= 1.0 && bounds.greatest.trunc() <= extent as f64
    }

    fn bounds(&self) -> Bounds {
        if self.elem() == Elem::Bool {
            return Bounds::around(&[0.0, 1.0]);
        } else if self.elem().is_complex() || self.may_turn_complex() {
            return UNKNOWN;
        } else if let Some(value) = self.as_constant() {
            return Bounds::around(&[value.parts().0]);
        }
        let own = self.bounds_by_operations();
        let Some(facts) = self.index_facts.get().filter(|_| own.may_be_nan) else { return own };
        let is_whole = self.uncast().elem().is_int();
        Bounds::around(&[
            1.0,
            if is_whole { facts.bound as f64 } else { (facts.bound as f64 + 1.0).next_down() },
        ])
    }

    fn bounds_by_operations(&self) -> Bounds {
        // Kept, they outlast the node's inputs.
        let bounds =
            *self.memo::<OnceCell<Bounds>>().get_or_init(|| match self.expr().as_deref() {
                Some(Expr::Iota) => Bounds::around(&[0.0, self.len() as f64 - 1.0]),
                Some(Expr::View(source, _) | Expr::Compact { full: source, .. }) => source.bounds(),
                Some(Expr::Cast(source, Elem::F64)) => source.bounds(),
                Some(Expr::Map(op, inputs)) if self.elem() == Elem::F64 => {
                    Bounds::of_map(op, &inputs.iter().map(Self::bounds).collect::<Vec<_>>())
                }
                _ => UNKNOWN,
            });
        self.is_bounded.set(!bounds.may_be_nan);
        bounds
    }

    /// To be called before it lets go of its inputs. A loop's next index may be made from it.
    pub(super) fn keep_bounds(&self) {
        if self.is_bounded.replace(false) {
            self.bounds();
        }
    }
}
