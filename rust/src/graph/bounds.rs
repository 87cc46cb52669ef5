//! Bounds on a pending array's values that follow from its operations. An index that is clamped, or
//! made from other indices, then needs no kernel and no wait to check it.
//!
//! Where a loop keeps making indices from the same stored arrays, those are measured once.
//!
//! Rounding keeps the order of numbers, so the same operations on the bounds give bounds.

use super::node::{Array, Edges, Expr, walk};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ops::Op;
use crate::ops::functions::{ABS, ISNAN, SQRT};
use crate::ops::operators::{
    ADD, DIVIDE, MAX, MIN, MULTIPLY, NEGATE, SELECT, SQUARE, SUBTRACT, UNDER_MASK,
};
use crate::ops::reductions::{GREATEST, LEAST};
use std::cell::Cell;
use std::slice::from_ref;

/// Measuring an array costs what checking an index does. A loop's round may well check a few that
/// come from its own new values.
const CHECKS_BEFORE_MEASURING: u32 = 6;

#[derive(Default)]
struct Known {
    /// Kept, they outlast the node's inputs.
    bounds: Cell<Option<Bounds>>,
    /// How many indices were checked for want of them.
    checks: Cell<u32>,
}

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
            [a] if is(&NEGATE) => a.negated(),
            [a] if is(&ABS) => a.magnitude(),
            [a] if is(&SQUARE) => a.magnitude().of_corners(a, |a, _| a * a),
            [a] if is(&SQRT) => a.of_corners(a, |a, _| a.sqrt()),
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
    pub fn lies_within(&self, extent: usize) -> Result<bool> {
        let is_within = |bounds: Bounds| {
            !bounds.may_be_nan && bounds.least >= 1.0 && bounds.greatest.trunc() <= extent as f64
        };
        Ok(is_within(self.bounds()) || (self.measure_sources()? && is_within(self.bounds())))
    }

    /// The least and the greatest of its real values, with `nan` for each NaN. This waits for the device.
    pub fn extremes(&self, nan: Scalar) -> Result<[f64; 2]> {
        let values =
            Self::map(&SELECT, &[&Self::map(&ISNAN, &[self])?, &self.scalar_like(nan), self])?;
        let [least, greatest] = [&LEAST, &GREATEST].map(|reduction| values.fold_all(reduction));
        Ok([least.scalar_beside(from_ref(&greatest))?, greatest.scalar()?].map(|end| end.parts().0))
    }

    /// Returns whether its bounds are worth working out again.
    fn measure_sources(&self) -> Result<bool> {
        let (pending, mut sources): (Vec<_>, Vec<_>) =
            walk(from_ref(self), Edges::Inputs).into_iter().partition(Self::is_pending);
        sources.retain(|source| source.bounds().may_be_nan);
        let count_check = |source: &Self| {
            let known = source.memo::<Known>();
            known.checks.update(|checks| checks.saturating_add(1));
            if source.elem() == Elem::F64 { known.checks.get() } else { 0 }
        };
        if sources
            .iter()
            .map(count_check)
            .min()
            .is_some_and(|checks| checks != CHECKS_BEFORE_MEASURING)
        {
            return Ok(false);
        }
        for source in sources {
            let bounds = Bounds::around(&source.extremes(Scalar::real(f64::INFINITY))?);
            source.memo::<Known>().bounds.set(Some(bounds));
        }
        pending
            .iter()
            .filter(|node| node.is_pending())
            .for_each(|node| node.memo::<Known>().bounds.set(None));
        Ok(true)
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
        let known = self.memo::<Known>();
        let bounds = known.bounds.get().unwrap_or_else(|| match self.expr().as_deref() {
            Some(Expr::Iota) => Bounds::around(&[0.0, self.len() as f64 - 1.0]),
            Some(Expr::View(source, _) | Expr::Compact { full: source, .. }) => source.bounds(),
            Some(Expr::Cast(source, Elem::F64)) => source.bounds(),
            Some(Expr::Map(op, inputs)) if self.elem() == Elem::F64 => {
                Bounds::of_map(op, &inputs.iter().map(Self::bounds).collect::<Vec<_>>())
            }
            _ => UNKNOWN,
        });
        known.bounds.set(Some(bounds));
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
