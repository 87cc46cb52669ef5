//! Operators and functions of single numbers.

use super::formula;
use super::value::{Complex, Number};
use super::{Lowered, Lowering, unsupported};
use crate::elem::Elem;
use crate::loops::ir::Val;
use crate::loops::prim::Prim;
use crate::loops::syntax::Operator;
use crate::ops::functions::{
    ANGLE, ATAN, FLOORED_MODULO, FUNCTIONS, LIFTED, LOG2, MODULO, OF_MATRICES, SINC,
};
use crate::ops::{Op, TurnsComplex};
use std::rc::Rc;

const ZERO: Val = Val::float(0.0);
const ONE: Val = Val::float(1.0);
const INT_LIMIT: Val = Val::float((1u64 << 31) as f64);
/// As in `power.cl`, a power up to this one is multiplied out.
const MAX_MULTIPLIED: f64 = 16.0;
const TURNS_COMPLEX: &str = "a result turns complex";
const NOT_FINITE: &str = "a complex number is zero, huge or not finite";

/// An operation works element by element.
#[derive(Clone)]
pub enum Operation {
    Operator(Operator),
    Function(Rc<str>),
}

/// Returns the row of a function of one real number that needs no rule beyond its row.
fn row(name: &str) -> Option<&'static Op> {
    let mut rows = FUNCTIONS.iter().chain(OF_MATRICES).copied().chain([&ATAN, &SINC, &LOG2]);
    rows.find(|row| row.name == name)
}

/// Tells whether a function works element by element when it has so many arguments.
pub fn is_by_element(name: &str, arguments: usize) -> bool {
    match arguments {
        1 => {
            row(name).is_some()
                || integer_named(name).is_some()
                || ["double", "bool2s"].contains(&name)
        }
        2 => ["modulo", "pmodulo", "atan", "complex", "max", "min"].contains(&name),
        _ => arguments > 2 && ["max", "min"].contains(&name),
    }
}

fn integer_named(name: &str) -> Option<Elem> {
    Elem::INTEGERS.into_iter().find(|elem| elem.name() == name && elem.bytes() < 8)
}

impl Lowering<'_> {
    /// Returns a number that must be a real double.
    pub(super) fn real(&self, number: Number) -> Lowered<Val> {
        match number {
            Number::Real(val) => Ok(val),
            Number::Complex(parts) => {
                self.require(
                    self.b.not(parts.is_complex),
                    "a number is complex where a real one is needed",
                )?;
                Ok(parts.re)
            }
            other => unsupported(format!(
                "an operation is not compiled for the type {}",
                other.elem().name()
            )),
        }
    }

    /// Converts a boolean or an integer to a double. Any other number must be real.
    pub(super) fn as_double(&self, number: Number) -> Lowered<Val> {
        match number {
            Number::Boolean(holds) => Ok(self.b.select(holds, ONE, ZERO)),
            Number::Integer(val, _) => Ok(self.b.to_float(val)),
            other => self.real(other),
        }
    }

    /// Returns an operand of arithmetic on doubles, for which a boolean is 0 or 1.
    pub(super) fn as_complex(&self, number: Number) -> Lowered<Complex> {
        match number {
            Number::Boolean(_) => Ok(Number::Real(self.as_double(number)?).parts()),
            Number::Complex(parts) => Ok(parts),
            other => Ok(Number::Real(self.real(other)?).parts()),
        }
    }

    /// Converts a number as `int8` and its kin do.
    pub(super) fn as_integer(&self, number: Number, elem: Elem) -> Lowered<Val> {
        let whole = match number {
            Number::Integer(val, _) => val,
            other => {
                let val = self.as_double(other)?;
                self.require(
                    self.b.less(self.b.abs(val), INT_LIMIT),
                    "a double is too large for an integer",
                )?;
                self.b.to_int(val)
            }
        };
        Ok(self.b.apply(Prim::Wrap(elem), &[whole]))
    }

    pub(super) fn imaginary(&self, parts: Complex) -> Val {
        self.b.select(parts.is_complex, parts.im, ZERO)
    }

    pub(super) fn is_true(&self, number: Number) -> Lowered<Val> {
        match number {
            Number::Boolean(holds) => Ok(holds),
            other => Ok(self.b.not_equal(self.as_double(other)?, ZERO)),
        }
    }

    /// Returns one of two numbers, which differ in type at most as real does from complex.
    pub(super) fn choose(&self, test: Val, first: Number, second: Number) -> Number {
        let (a, b) = (first.parts(), second.parts());
        let re = self.b.select(test, a.re, b.re);
        if first.elem().is_complex() || second.elem().is_complex() {
            let is_complex = self.b.select(test, a.is_complex, b.is_complex);
            return Complex { re, im: self.b.select(test, a.im, b.im), is_complex }.into();
        }
        Number::of(first.elem(), re)
    }

    pub(super) fn operate(&self, operation: &Operation, operands: &[Number]) -> Lowered<Number> {
        match (operation, operands) {
            (Operation::Function(name), _) => self.function(name, operands),
            (Operation::Operator(operator), &[a, b]) => self.arithmetic(*operator, a, b),
            (Operation::Operator(Operator::Not), &[a]) if !a.elem().is_int() => {
                Ok(Number::Boolean(self.b.not(self.is_true(a)?)))
            }
            (Operation::Operator(Operator::Negation), &[a @ Number::Integer(_, elem)]) => {
                self.arithmetic(Operator::Minus, Number::Integer(Val::int(0), elem), a)
            }
            // A false boolean would give a zero whose sign depends on the version of Scilab.
            (
                Operation::Operator(Operator::Negation),
                &[a @ (Number::Real(_) | Number::Complex(_))],
            ) => {
                let parts = a.parts();
                Ok(Complex { re: self.b.negate(parts.re), im: self.b.negate(parts.im), ..parts }
                    .into())
            }
            _ => unsupported("an operator is not compiled for this type"),
        }
    }

    pub(super) fn arithmetic(&self, operator: Operator, a: Number, b: Number) -> Lowered<Number> {
        use Operator::*;
        match (operator, a, b) {
            (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, ..) => {
                self.compare(operator, a, b).map(Number::Boolean)
            }
            // Scilab 6 makes a row of two of their sum.
            (_, Number::Boolean(_), Number::Complex(_))
            | (_, Number::Complex(_), Number::Boolean(_)) => {
                unsupported("a boolean meets a complex number")
            }
            (Under, ..) => self.arithmetic(Over, b, a),
            (DotUnder, Number::Real(_), Number::Real(_)) => self.arithmetic(DotOver, b, a),
            (_, Number::Integer(_, elem), _) | (_, _, Number::Integer(_, elem)) => {
                self.on_integers(operator, a, b, elem).map(|val| Number::Integer(val, elem))
            }
            (And | Or, ..) => {
                let prim = if operator == And { Prim::And } else { Prim::Or };
                Ok(Number::Boolean(self.b.apply(prim, &[self.is_true(a)?, self.is_true(b)?])))
            }
            (Power | DotPower, ..) => self.power(a, self.real(b)?),
            (Plus | Minus, ..) => {
                Ok(self.add(self.as_complex(a)?, self.as_complex(b)?, operator == Minus).into())
            }
            (Times | DotTimes, ..) => {
                Ok(self.multiply(self.as_complex(a)?, self.as_complex(b)?).into())
            }
            (Over | DotOver, ..) => {
                Ok(self.divide(self.as_complex(a)?, self.as_complex(b)?)?.into())
            }
            _ => unsupported(format!("{operator} is not compiled for this type")),
        }
    }

    fn compare(&self, operator: Operator, a: Number, b: Number) -> Lowered<Val> {
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let as_asked =
            |is_equal| if operator == Operator::Equal { is_equal } else { self.b.not(is_equal) };
        let (a, b) = match (a, b) {
            (Number::Boolean(a), Number::Boolean(b)) if is_equality => {
                return Ok(as_asked(self.b.select(a, b, self.b.not(b))));
            }
            (Number::Real(_) | Number::Complex(_), Number::Real(_) | Number::Complex(_))
                if is_equality =>
            {
                let (a, b) = (a.parts(), b.parts());
                let is_im_equal = self.b.equal(self.imaginary(a), self.imaginary(b));
                return Ok(as_asked(self.b.and(self.b.equal(a.re, b.re), is_im_equal)));
            }
            (Number::Boolean(_), _) | (_, Number::Boolean(_)) => {
                return unsupported("a boolean is compared");
            }
            (Number::Integer(_, first), Number::Integer(_, second)) if first != second => {
                return unsupported("integers of different types are compared");
            }
            _ => (self.as_double(a)?, self.as_double(b)?),
        };
        Ok(match operator {
            Operator::Less => self.b.less(a, b),
            Operator::LessEqual => self.b.less_equal(a, b),
            Operator::Greater => self.b.less(b, a),
            Operator::GreaterEqual => self.b.less_equal(b, a),
            _ => as_asked(self.b.equal(a, b)),
        })
    }

    /// Scilab reaches a product or a quotient by routes that vary with its version. They agree if the
    /// operands are values of the type, and the result fits 32 bits.
    fn on_integers(&self, operator: Operator, a: Number, b: Number, elem: Elem) -> Lowered<Val> {
        const REASON: &str =
            "arithmetic on integers overflows, divides by zero or meets a fraction";
        let wraps = matches!(operator, Operator::Plus | Operator::Minus | Operator::DotTimes);
        let operand = |number: Number| match number {
            Number::Integer(val, own) if own == elem => Ok(val),
            Number::Real(val) if !matches!(operator, Operator::And | Operator::Or) => {
                let whole = self.as_integer(number, elem)?;
                let is_exact = self.b.equal(self.b.to_float(whole), val);
                self.require(self.b.or(Val::boolean(wraps), is_exact), REASON).map(|()| whole)
            }
            _ => unsupported("an integer meets another type"),
        };
        let (a, b) = (operand(a)?, operand(b)?);
        let result = match operator {
            Operator::Plus => self.b.int_add(a, b),
            Operator::Minus => self.b.int_subtract(a, b),
            Operator::Times | Operator::DotTimes => self.b.int_multiply(a, b),
            Operator::Over | Operator::DotOver => {
                self.require(self.b.not(self.b.int_is(b, 0)), REASON)?;
                self.b.apply(Prim::IntDivide, &[a, b])
            }
            Operator::And => self.b.apply(Prim::IntAnd, &[a, b]),
            Operator::Or => {
                self.b.int_subtract(self.b.int_add(a, b), self.b.apply(Prim::IntAnd, &[a, b]))
            }
            _ => return unsupported(format!("{operator} is not compiled for integers")),
        };
        if !wraps && !matches!(operator, Operator::And | Operator::Or) {
            self.require(
                self.b.int_equal(self.b.apply(Prim::Wrap(Elem::I32), &[result]), result),
                REASON,
            )?;
        }
        Ok(self.b.apply(Prim::Wrap(elem), &[result]))
    }

    /// Returns the part of a result for each way in which the operands can be complex: both, the first
    /// alone, or the second alone. Widening a real operand would spoil zeros and infinities.
    fn by_kind(&self, a: Complex, b: Complex, [both, first, second]: [Val; 3]) -> Val {
        self.b.select(a.is_complex, self.b.select(b.is_complex, both, first), second)
    }

    fn add(&self, a: Complex, b: Complex, subtracts: bool) -> Complex {
        let prim = if subtracts { Prim::Subtract } else { Prim::Add };
        let (re, is_complex) =
            (self.b.apply(prim, &[a.re, b.re]), self.b.or(a.is_complex, b.is_complex));
        let second = if subtracts { self.b.negate(b.im) } else { b.im };
        Complex {
            re,
            im: self.by_kind(a, b, [self.b.apply(prim, &[a.im, b.im]), a.im, second]),
            is_complex,
        }
    }

    fn multiply(&self, a: Complex, b: Complex) -> Complex {
        let (plain, is_complex) =
            (self.b.multiply(a.re, b.re), self.b.or(a.is_complex, b.is_complex));
        if is_complex == Val::FALSE {
            return Number::Real(plain).parts();
        }
        let re =
            self.by_kind(a, b, [self.b.subtract(plain, self.b.multiply(a.im, b.im)), plain, plain]);
        let (first, second) = (self.b.multiply(a.im, b.re), self.b.multiply(a.re, b.im));
        Complex {
            re,
            im: self.by_kind(a, b, [self.b.add(second, first), first, second]),
            is_complex,
        }
    }

    fn divide(&self, a: Complex, divisor: Complex) -> Lowered<Complex> {
        let (b, is_complex) = (&self.b, self.b.or(a.is_complex, divisor.is_complex));
        if divisor.is_complex == Val::FALSE {
            let im = if is_complex == Val::FALSE { ZERO } else { b.divide(a.im, divisor.re) };
            return Ok(Complex { re: b.divide(a.re, divisor.re), im, is_complex });
        }
        // This is Smith's method, as in `complex.cl`.
        let (x, y, c, d) = (a.re, self.imaginary(a), divisor.re, self.imaginary(divisor));
        let is_steep = b.less(b.abs(c), b.abs(d));
        let turned =
            |first, second| (b.select(is_steep, second, first), b.select(is_steep, first, second));
        let ((large, small), (along, across)) = (turned(c, d), turned(x, y));
        let ratio = b.divide(small, large);
        let scale = b.add(large, b.multiply(ratio, small));
        let re = b.divide(b.add(along, b.multiply(across, ratio)), scale);
        let im = b.divide(b.subtract(across, b.multiply(along, ratio)), scale);
        self.require(b.all([scale, re, im].map(|val| b.is_finite(val))), NOT_FINITE)?;
        Ok(Complex { re, im: b.select(is_steep, b.negate(im), im), is_complex })
    }

    fn power(&self, base: Number, exponent: Val) -> Lowered<Number> {
        let whole =
            exponent.as_float().filter(|n| n.fract() == 0.0 && (1.0..=MAX_MULTIPLIED).contains(n));
        match (base, whole.map(|n| n as u32)) {
            (Number::Complex(parts), None)
                if exponent
                    .as_float()
                    .is_some_and(|n| n.fract() == 0.0 && (-MAX_MULTIPLIED..0.0).contains(&n)) =>
            {
                self.power(
                    self.divide(Number::Real(ONE).parts(), parts)?.into(),
                    self.b.negate(exponent),
                )
            }
            (Number::Complex(parts), Some(n)) => {
                let power = (1..n).fold(parts, |power, _| self.multiply(power, parts));
                let size = self.b.add(self.b.abs(power.re), self.b.abs(self.imaginary(power)));
                self.require(self.b.is_finite(size), NOT_FINITE).map(|()| power.into())
            }
            (Number::Real(base), Some(n)) if base.varies() => {
                let squares = std::iter::successors(Some(base), |&x| Some(self.b.multiply(x, x)));
                let factors = (0..=n.ilog2()).zip(squares).filter(|(bit, _)| n >> bit & 1 != 0);
                Ok(Number::Real(
                    factors.fold(ONE, |power, (_, factor)| self.b.multiply(power, factor)),
                ))
            }
            _ => {
                // Scilab takes an exponent as whole only if it fits 32 bits.
                let (base, fits) = (self.real(base)?, self.b.fits_int(exponent));
                self.require(self.b.or(fits, self.b.not(self.b.less(base, ZERO))), TURNS_COMPLEX)?;
                Ok(Number::Real(self.b.apply(Prim::POWER, &[base, exponent])))
            }
        }
    }

    /// Applies a row of the table of operations to real doubles.
    fn by_row(&self, row: &Op, operands: &[Val]) -> Lowered<Number> {
        let evaluate = |text| match formula::evaluate(&self.b, text, operands) {
            Some(val) => Ok(val),
            None => unsupported(format!("{} is not compiled", row.name)),
        };
        if let TurnsComplex::BelowZero(condition) | TurnsComplex::Where(condition) =
            row.turns_complex
        {
            self.require(
                self.b.not(formula::as_bool(&self.b, evaluate(condition)?)),
                TURNS_COMPLEX,
            )?;
        }
        let val = evaluate(row.real)?;
        Ok(match row.form(&[Elem::F64; 2][..row.arity], false).map(|form| form.result) {
            Some(Elem::Bool) => Number::Boolean(formula::as_bool(&self.b, val)),
            _ => Number::Real(formula::as_float(&self.b, val)),
        })
    }

    fn function(&self, name: &str, operands: &[Number]) -> Lowered<Number> {
        let reals =
            || operands.iter().map(|number| self.real(*number)).collect::<Lowered<Vec<_>>>();
        match (name, operands) {
            ("double", &[number @ Number::Complex(_)]) => Ok(number),
            ("double", &[number]) => self.as_double(number).map(Number::Real),
            ("bool2s", &[number]) if !number.elem().is_int() => {
                self.as_double(Number::Boolean(self.is_true(number)?)).map(Number::Real)
            }
            ("real" | "imag" | "conj" | "abs" | "exp", &[Number::Complex(parts)]) => {
                self.of_complex(name, parts)
            }
            ("max" | "min", &[first, ref rest @ ..]) => {
                rest.iter().try_fold(first, |best, other| self.extreme(name == "max", best, *other))
            }
            ("modulo", &[Number::Integer(n, elem), Number::Integer(m, other)]) if elem == other => {
                self.require(
                    self.b.int_less(Val::int(0), m),
                    "an integer modulus is not positive",
                )?;
                let multiple = self.b.int_multiply(self.b.apply(Prim::IntDivide, &[n, m]), m);
                Ok(Number::Integer(self.b.int_subtract(n, multiple), elem))
            }
            ("modulo", _) => self.by_row(&MODULO, &reals()?),
            ("pmodulo", &[n, m]) => {
                let (n, m) = (self.real(n)?, self.b.abs(self.real(m)?));
                self.by_row(&LIFTED, &[self.real(self.by_row(&FLOORED_MODULO, &[n, m])?)?, m])
            }
            ("atan", [_, _]) => self.by_row(&ANGLE, &reals()?),
            ("complex", &[re, im]) => {
                let re = self.b.add(self.real(re)?, ZERO);
                Ok(Complex { re, im: self.real(im)?, is_complex: Val::TRUE }.into())
            }
            (_, &[number]) => match (integer_named(name), row(name)) {
                (Some(elem), _) => Ok(Number::Integer(self.as_integer(number, elem)?, elem)),
                (_, Some(row)) => self.by_row(row, &reals()?),
                _ => unsupported(format!("{name} is not compiled for this type")),
            },
            _ => unsupported(format!("{name} is not compiled")),
        }
    }

    /// Returns the greater or the lesser of two numbers.
    pub(super) fn extreme(&self, is_greatest: bool, a: Number, b: Number) -> Lowered<Number> {
        match (a, b) {
            (Number::Integer(x, first), Number::Integer(y, second)) if first == second => {
                let is_beaten =
                    if is_greatest { self.b.int_less(x, y) } else { self.b.int_less(y, x) };
                Ok(self.choose(is_beaten, b, a))
            }
            _ => {
                let prim = if is_greatest { Prim::Max } else { Prim::Min };
                Ok(Number::Real(self.b.apply(prim, &[self.real(a)?, self.real(b)?])))
            }
        }
    }

    fn of_complex(&self, name: &str, z: Complex) -> Lowered<Number> {
        let (b, im) = (&self.b, self.imaginary(z));
        let call = |name, operands: &[Val]| {
            b.apply(Prim::named(name).expect("the C library has it"), operands)
        };
        let (result, size) = match name {
            "real" => return Ok(Number::Real(z.re)),
            "imag" => return Ok(Number::Real(im)),
            "conj" => return Ok(Complex { im: b.negate(z.im), ..z }.into()),
            "abs" => {
                // As in `complex.cl`, the plain formula serves where no square overflows or vanishes.
                let squares = b.add(b.multiply(z.re, z.re), b.multiply(im, im));
                let is_zero = b.and(b.equal(z.re, ZERO), b.equal(im, ZERO));
                self.require(b.or(b.less(Val::float(1e-290), squares), is_zero), NOT_FINITE)?;
                (Number::Real(b.sqrt(squares)), squares)
            }
            _ => {
                let size = call("exp", &[z.re]);
                let [re, im] = ["cos", "sin"].map(|name| b.multiply(size, call(name, &[im])));
                (Complex { re, im, ..z }.into(), re)
            }
        };
        self.require(b.is_finite(size), NOT_FINITE).map(|()| result)
    }
}
