//! Sums, products, extremes and norms of a matrix within one round.

use super::value::{Number, Small, Value};
use super::{Lowered, Lowering, unsupported};
use crate::elem::Elem;
use crate::loops::ir::Val;
use crate::loops::syntax::Operator;

const ZERO: Val = Val::float(0.0);

/// A step is given the partial results, an element, and that element's position from 0.
type Step<'a, L, const N: usize> = &'a dyn Fn(&mut L, [Val; N], Number, Val) -> Lowered<[Val; N]>;

pub const REDUCTIONS: &[&str] = &["sum", "prod", "mean", "max", "min", "and", "or"];

impl Lowering<'_> {
    /// Folds the elements of a small matrix or a stream in column-major order.
    pub(super) fn fold<const N: usize>(
        &mut self,
        value: &Value,
        initial: [Val; N],
        step: Step<Self, N>,
    ) -> Lowered<[Val; N]> {
        if let Value::Small(small) = value {
            return (0..).zip(&small.elements).try_fold(initial, |partial, (k, number)| {
                step(self, partial, *number, Val::int(k))
            });
        }
        let [rows, columns] = self.value_size(value);
        let vars = initial.map(|val| self.b.var(self.b.kind(val)));
        vars.into_iter().zip(initial).for_each(|(var, val)| self.b.set(var, val));
        self.for_each(rows, columns, &|own, row, column| {
            let (number, position) =
                (own.element(value, row, column)?, own.offset(&[row, column], &[rows]));
            let partial = step(own, vars.map(|var| own.b.get(var)), number, position)?;
            vars.into_iter().zip(partial).for_each(|(var, val)| own.b.set(var, val));
            Ok(())
        })?;
        Ok(vars.map(|var| self.b.get(var)))
    }

    /// Applies one of `REDUCTIONS` to all the elements, or along the axis if one is given.
    pub(super) fn reduce(
        &mut self,
        name: &str,
        value: Value,
        axis: Option<usize>,
    ) -> Lowered<Value> {
        let value = self.settle(value)?;
        if value.is_empty() {
            return unsupported("an operation is given an empty matrix");
        }
        let Some(axis) = axis else { return self.reduce_all(name, &value).map(Value::from) };
        let turned = |small: Small| if axis == 1 { small.transposed() } else { small };
        let matrix = turned(self.small(value)?);
        let column = |k| Value::Small(Small::from_fn(matrix.rows, 1, |row, _| matrix.at(row, k)));
        let numbers = (0..matrix.columns)
            .map(|k| self.reduce_all(name, &column(k)))
            .collect::<Lowered<Vec<_>>>()?;
        Ok(Value::Small(turned(self.matrix_of(1, matrix.columns, numbers)?)))
    }

    fn reduce_all(&mut self, name: &str, value: &Value) -> Lowered<Number> {
        let elem = self.elem(value)?;
        let (initial, operator) = match (name, elem, value) {
            ("sum", Elem::C64, Value::Small(small)) => {
                return small.elements.iter().try_fold(Number::Real(ZERO), |sum, term| {
                    self.arithmetic(Operator::Plus, sum, *term)
                });
            }
            ("max" | "min", Elem::F64, _) => {
                return Ok(Number::Real(self.extreme_with_position(name, value)?[0]));
            }
            ("mean", Elem::F64, _) => {
                let len = self.b.to_float(self.b.int_product(&self.value_size(value)));
                let sum = self.reduce_all("sum", value)?;
                return self.arithmetic(Operator::Over, sum, Number::Real(len));
            }
            ("sum", Elem::F64 | Elem::Bool, _) => (Number::Real(ZERO), Operator::Plus),
            ("prod", Elem::F64, _) => (Number::Real(Val::float(1.0)), Operator::Times),
            ("and", Elem::F64 | Elem::Bool, _) => (Number::Boolean(Val::TRUE), Operator::And),
            ("or", Elem::F64 | Elem::Bool, _) => (Number::Boolean(Val::FALSE), Operator::Or),
            _ => {
                return unsupported(format!("{name} is not compiled for the type {}", elem.name()));
            }
        };
        let [result] = self.fold(value, [initial.parts().re], &|own, [partial], number, _| {
            Ok([own.arithmetic(operator, Number::of(initial.elem(), partial), number)?.parts().re])
        })?;
        Ok(Number::of(initial.elem(), result))
    }

    /// Returns the greatest or least element, and the position from 1 at which it first occurs, if it is no NaN.
    pub(super) fn extreme_with_position(&mut self, name: &str, value: &Value) -> Lowered<[Val; 2]> {
        self.fold(value, [Val::float(f64::NAN), ZERO], &|own, [best, at], number, position| {
            let better = own.real(own.extreme(name == "max", Number::Real(best), number)?)?;
            let position = own.b.to_float(own.b.int_add(position, Val::int(1)));
            Ok([better, own.b.select(own.b.equal(better, best), at, position)])
        })
    }

    /// Returns a norm of a real vector: that of this order, which is 1, 2 or infinity.
    pub(super) fn norm(&mut self, value: &Value, order: f64) -> Lowered<Val> {
        const REASON: &str = "a norm is huge, tiny or not finite";
        let [rows, columns] = self.value_size(value);
        let is_vector = self.b.or(self.b.int_is(rows, 1), self.b.int_is(columns, 1));
        self.require(is_vector, "a norm of a matrix that is no vector is not compiled")?;
        let [sum, squares, peak] =
            self.fold(value, [ZERO; 3], &|own, [sum, squares, peak], number, _| {
                let (b, size) = (&own.b, own.b.abs(own.real(number)?));
                Ok([b.add(sum, size), b.add(squares, b.multiply(size, size)), b.max(peak, size)])
            })?;
        let b = &self.b;
        if order != 2.0 {
            return self
                .require(b.is_finite(sum), REASON)
                .map(|()| if order == 1.0 { sum } else { peak });
        }
        let is_accurate = b.or(b.less(Val::float(1e-290), squares), b.equal(sum, ZERO));
        self.require(b.and(b.is_finite(squares), is_accurate), REASON).map(|()| b.sqrt(squares))
    }
}
