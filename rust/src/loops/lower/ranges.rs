//! Ranges, with the count that Scilab's `ImplicitList::compute` gives them.

use super::streams::Source;
use super::value::{Small, Value};
use super::{Lowered, Lowering};
use crate::loops::ir::Val;
use crate::loops::prim::Prim;
use crate::loops::syntax::Expr;
use crate::shape::MAX_LEN;

const IRREGULAR: &str = "a range is not finite, is too long, or has no step";

impl Lowering<'_> {
    pub(super) fn range_parts(&mut self, parts: &[Expr; 3]) -> Lowered<[Val; 3]> {
        let mut part = |expr| self.expression(expr).and_then(|value| self.real_scalar(value));
        Ok([part(&parts[0])?, part(&parts[1])?, part(&parts[2])?])
    }

    /// Returns the element that has this position from 0.
    pub(super) fn range_element(&self, start: Val, step: Val, position: Val) -> Val {
        self.b.add(start, self.b.multiply(self.b.to_float(position), step))
    }

    /// Returns the count of a range's elements, or a number below 1 if it is empty.
    pub(super) fn range_count(&self, start: Val, step: Val, end: Val) -> Lowered<Val> {
        let b = &self.b;
        if let [Some(start), Some(step), Some(end)] = [start, step, end].map(|val| b.as_whole(val))
        {
            return self.whole_count(start, step, end);
        }
        let (zero, one) = (Val::float(0.0), Val::float(1.0));
        let excess = |n| b.subtract(b.add(start, b.multiply(n, step)), end);
        let is_within = |n| b.less_equal(b.multiply(step, excess(n)), zero);
        let follows_within = |n| b.or(b.equal(n, zero), is_within(b.subtract(n, one)));
        // Scilab counts up to the first element beyond the end. The quotient finds that or a neighbour.
        let guess = b
            .max(b.add(b.apply(Prim::Floor, &[b.divide(b.subtract(end, start), step)]), one), zero);
        let lowered = b.select(follows_within(guess), guess, b.subtract(guess, one));
        let count = b.select(is_within(guess), b.add(guess, one), lowered);
        let is_finite = b.is_finite(b.add(b.add(b.abs(start), b.abs(step)), b.abs(end)));
        let is_short = b.less(count, Val::float((MAX_LEN - 1) as f64));
        self.require(
            b.all([is_finite, is_short, b.not(is_within(count)), follows_within(count)]),
            IRREGULAR,
        )?;
        // It adds that element too if rounding alone took it beyond the end.
        let tolerance = b.multiply(b.max(b.abs(start), b.abs(end)), Val::float(f64::EPSILON));
        let is_near = b.less(b.abs(excess(count)), tolerance);
        Ok(b.to_int(b.select(is_near, b.add(count, one), count)))
    }

    /// Does as `range_count`, for integers.
    pub(super) fn whole_count(&self, start: Val, step: Val, end: Val) -> Lowered<Val> {
        let b = &self.b;
        self.require(b.not(b.int_is(step, 0)), IRREGULAR)?;
        let span = b.int_add(b.int_subtract(end, start), step);
        let count = match step.as_int() {
            Some(1 | -1) => b.int_multiply(span, step),
            _ => b.apply(Prim::IntDivide, &[span, step]),
        };
        self.require(b.int_less(count, Val::count(MAX_LEN)), IRREGULAR).map(|()| count)
    }

    /// Returns a range as a row.
    pub(super) fn range(&mut self, parts: &[Expr; 3]) -> Lowered<Value> {
        let [start, step, end] = self.range_parts(parts)?;
        let count = self.range_count(start, step, end)?;
        let has_elements = self.b.int_less(Val::int(0), count);
        if self.b.decide(has_elements) == Some(false) {
            return Ok(Value::Small(Small::empty()));
        }
        self.require(has_elements, "a range is empty")?;
        // Some versions of Scilab move a last element that is beyond the end.
        let last = self.range_element(start, step, self.b.int_subtract(count, Val::int(1)));
        let overshoot = self.b.multiply(self.b.subtract(last, end), step);
        self.require(
            self.b.less_equal(overshoot, Val::float(0.0)),
            "rounding takes a range beyond its end",
        )?;
        self.stream(Val::int(1), count, Source::Range { start, step })
    }
}
