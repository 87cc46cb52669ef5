//! Integer arithmetic for indices. Scilab computes an index in doubles. Where those are provably whole and
//! exact, the builder computes it in integers, as a canonical sum that the dependence test can read.

use super::build::Builder;
use super::ir::{Inst, Val};
use super::prim::{Kind, Prim};
use super::workspace::Input;
use std::collections::BTreeMap;

/// Below this, doubles are exact, and Scilab's tolerance at the end of a range is less than 1.
const EXACT_LIMIT: f64 = (1u64 << 48) as f64;
const INT_LIMIT: f64 = (1u64 << 31) as f64;
/// The search for a whole value looks through so many operations.
const MAX_STEPS: usize = 10;

/// A sum maps each term to its factor. The constant is the factor of the term 1.
type Sum = BTreeMap<Val, i64>;
const UNIT: Val = Val::int(1);

impl Builder {
    pub fn int_add(&self, a: Val, b: Val) -> Val {
        self.combine(&[(a, 1), (b, 1)])
    }

    pub fn int_subtract(&self, a: Val, b: Val) -> Val {
        self.combine(&[(a, 1), (b, -1)])
    }

    pub fn int_multiply(&self, a: Val, b: Val) -> Val {
        match (a.as_int(), b.as_int()) {
            (_, Some(factor)) => self.combine(&[(a, factor)]),
            (Some(factor), _) => self.combine(&[(b, factor)]),
            _ => self.apply(Prim::IntMultiply, &[a.min(b), a.max(b)]),
        }
    }

    pub fn int_product(&self, factors: &[Val]) -> Val {
        factors.iter().fold(UNIT, |product, &factor| self.int_multiply(product, factor))
    }

    pub fn int_max(&self, a: Val, b: Val) -> Val {
        self.select(self.int_less(a, b), b, a)
    }

    pub fn int_is(&self, a: Val, value: i64) -> Val {
        self.int_equal(a, Val::int(value))
    }

    /// The invariant terms come first, so their sum is an invariant too.
    fn combine(&self, terms: &[(Val, i64)]) -> Val {
        let mut sum = Sum::new();
        terms.iter().for_each(|&(val, factor)| self.gather(val, factor, &mut sum));
        let scaled = |(term, factor): (Val, i64)| match factor {
            1 => term,
            _ => self.apply(Prim::IntMultiply, &[term, Val::int(factor)]),
        };
        let terms = sum.into_iter().filter(|term| term.1 != 0).map(scaled);
        terms.reduce(|a, b| self.apply(Prim::IntAdd, &[a, b])).unwrap_or(Val::int(0))
    }

    fn gather(&self, val: Val, factor: i64, sum: &mut Sum) {
        let (term, factor) = match (val.as_int(), self.applied(val)) {
            (Some(constant), _) => (UNIT, constant.wrapping_mul(factor)),
            (_, Some((Prim::IntAdd, terms))) => {
                return terms.into_iter().for_each(|term| self.gather(term, factor, sum));
            }
            (_, Some((Prim::IntMultiply, factors))) => match factors[1].as_int() {
                Some(inner) => return self.gather(factors[0], inner.wrapping_mul(factor), sum),
                None => (val, factor),
            },
            _ => (val, factor),
        };
        let known = sum.entry(term).or_default();
        *known = known.wrapping_add(factor);
    }

    /// Returns the test of whether a double is a whole number that fits 32 bits.
    pub fn fits_int(&self, val: Val) -> Val {
        self.equal(self.to_float(self.to_int(val)), val)
    }

    /// Returns a double as an integer, if it is provably whole.
    pub fn as_whole(&self, val: Val) -> Option<Val> {
        let is_exact = |is_tight| self.less(self.bound(val, is_tight), Val::float(EXACT_LIMIT));
        let is_whole = self.is_whole(val, MAX_STEPS)
            && (is_exact(false) == Val::TRUE || self.decide(is_exact(true))?);
        is_whole.then(|| self.in_integers(val))
    }

    fn is_whole(&self, val: Val, steps: usize) -> bool {
        if let Some(value) = self.sample(val).map(f64::from_bits) {
            return f64::from(value as i32) == value;
        }
        match self.applied(val) {
            Some((Prim::ToFloat, _)) => true,
            Some((Prim::Add | Prim::Subtract | Prim::Multiply | Prim::Negate, operands)) => {
                steps > 0 && operands.iter().all(|&operand| self.is_whole(operand, steps - 1))
            }
            _ => false,
        }
    }

    fn in_integers(&self, val: Val) -> Val {
        let Some((prim, operands)) = self.applied(val).filter(|_| val.varies()) else {
            self.decide(self.fits_int(val));
            return self.to_int(val);
        };
        let operand = |k: usize| self.in_integers(operands[k]);
        match prim {
            Prim::Add => self.int_add(operand(0), operand(1)),
            Prim::Subtract => self.int_subtract(operand(0), operand(1)),
            Prim::Multiply => self.int_multiply(operand(0), operand(1)),
            Prim::Negate => self.int_subtract(Val::int(0), operand(0)),
            _ => operands[0],
        }
    }

    /// Returns an invariant that bounds a whole value, and each step on the way to it. A loose bound is a constant.
    fn bound(&self, val: Val, is_tight: bool) -> Val {
        let at_least_one = |val: Val| self.max(self.abs(val), Val::float(1.0));
        let as_float = |val: Val| match self.kind(val) {
            Kind::Float => val,
            _ => self.to_float(val),
        };
        let inst = self.program().inst(val).cloned();
        match inst {
            None => at_least_one(as_float(val)),
            Some(_) if is_tight && !val.varies() => at_least_one(as_float(val)),
            // `in_integers` assumes that such a double fits 32 bits.
            Some(_) if !val.varies() && self.kind(val) == Kind::Float => Val::float(INT_LIMIT),
            Some(Inst::Index(count)) if is_tight && !count.varies() => self.bound(count, true),
            Some(Inst::Index(_) | Inst::Extent(..) | Inst::Input(Input::Extent(..))) => {
                Val::float(INT_LIMIT)
            }
            Some(Inst::Load(_)) => Val::float(2.0 * INT_LIMIT),
            Some(Inst::Apply(prim, operands)) => {
                let operand = |k: usize| self.bound(operands[k], is_tight);
                match prim {
                    Prim::Add | Prim::Subtract | Prim::IntAdd => self.add(operand(0), operand(1)),
                    Prim::Multiply | Prim::IntMultiply => self.multiply(operand(0), operand(1)),
                    Prim::Negate | Prim::ToFloat => operand(0),
                    Prim::ToInt | Prim::Wrap(_) => Val::float(2.0 * INT_LIMIT),
                    _ => Val::float(f64::INFINITY),
                }
            }
            Some(Inst::Get(_) | Inst::Input(_)) => Val::float(f64::INFINITY),
        }
    }
}
