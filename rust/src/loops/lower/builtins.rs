//! The calling forms of Scilab's functions that a compiled loop takes.

use super::numbers::{Operation, is_by_element};
use super::reductions::REDUCTIONS;
use super::streams::Source;
use super::value::{Number, Small, Value};
use super::{Lowered, Lowering, unsupported};
use crate::elem::Elem;
use crate::loops::ir::Val;
use crate::loops::syntax::Operator;
use std::rc::Rc;

const ZERO: Number = Number::Real(Val::float(0.0));

impl Lowering<'_> {
    /// Returns the results of one of Scilab's functions, of which so many are asked for.
    pub(super) fn builtin(
        &mut self,
        name: &Rc<str>,
        arguments: Vec<Value>,
        outputs: usize,
    ) -> Lowered<Vec<Value>> {
        let count = |own: &Self, count: Val| Value::real(own.b.to_float(count));
        match (&**name, &arguments[..], outputs) {
            ("size", [matrix], 2) => {
                let extents = self.seen_through(&self.size(matrix)?, 2);
                Ok(extents.into_iter().map(|extent| count(self, extent)).collect())
            }
            ("max" | "min", [vector], 2) => {
                let vector = self.settle(vector.clone())?;
                let [rows, columns] = self.value_size(&vector);
                let is_vector = self.b.or(self.b.int_is(rows, 1), self.b.int_is(columns, 1));
                self.require(
                    is_vector,
                    "a position in a matrix that is no vector is not compiled",
                )?;
                let [best, position] = self.extreme_with_position(name, &vector)?;
                self.require(self.b.equal(best, best), "a vector has nothing but NaN")?;
                Ok(vec![Value::real(best), Value::real(position)])
            }
            ("argn", [] | [_], _) if self.frames.len() > 1 => {
                let counts = self.frame().counts.map(|each| count(self, Val::count(each)));
                match (arguments.first().map_or(Some(0.0), constant), outputs) {
                    (Some(0.0), 2) => Ok(counts.into()),
                    (Some(which @ (1.0 | 2.0)), 1) => Ok(vec![counts[which as usize - 1].clone()]),
                    _ => unsupported("this form of argn is not compiled"),
                }
            }
            (_, _, 1) => self.with_one_result(name, arguments).map(|result| vec![result]),
            _ => unsupported(format!("{name} is not compiled with {outputs} results")),
        }
    }

    fn with_one_result(&mut self, name: &Rc<str>, arguments: Vec<Value>) -> Lowered<Value> {
        let count = |own: &Self, count: Val| Ok(Value::real(own.b.to_float(count)));
        let is_extreme = matches!(&**name, "max" | "min");
        match (&**name, &arguments[..]) {
            ("rand", _) => self.rand(arguments),
            ("length", [matrix]) => count(self, self.b.int_product(&self.size(matrix)?)),
            ("size", [matrix, Value::Text(all)]) if &**all == "*" => {
                count(self, self.b.int_product(&self.size(matrix)?))
            }
            ("size", [matrix, axis]) if axis_of(axis).is_some() => {
                count(self, self.size(matrix)?[axis_of(axis).unwrap_or(0)])
            }
            ("size", [matrix, axis]) if constant(axis) == Some(3.0) => {
                count(self, self.size(matrix)?[2])
            }
            ("size", [matrix]) => {
                let extents =
                    self.flat_size(matrix)?.map(|extent| Number::Real(self.b.to_float(extent)));
                self.matrix_of(1, 2, extents).map(Value::Small)
            }
            ("isempty", [matrix]) => Ok(Value::boolean(self.b.int_is(self.size(matrix)?[0], 0))),
            ("isreal", [Value::Small(small)]) if small.elem().is_float() && small.len() > 0 => {
                Ok(Value::boolean(self.b.not(small.elements[0].parts().is_complex)))
            }
            ("zeros" | "ones" | "eye", [_] | [_, _]) => {
                let [rows, columns] = self.requested_size(&arguments)?;
                let has_elements =
                    self.b.all([rows, columns].map(|extent| self.b.int_less(Val::int(0), extent)));
                self.require(has_elements, "a new matrix is empty")?;
                let source = match &**name {
                    "eye" => Source::Identity,
                    _ => Source::Filled(Number::Real(Val::float(f64::from(&**name == "ones")))),
                };
                self.stream(rows, columns, source)
            }
            (_, [matrix]) if REDUCTIONS.contains(&&**name) => {
                self.reduce(name, matrix.clone(), None)
            }
            (_, [matrix, axis])
                if REDUCTIONS.contains(&&**name)
                    && axis_of(axis).is_some()
                    && (!is_extreme || matches!(axis, Value::Text(_))) =>
            {
                self.reduce(name, matrix.clone(), axis_of(axis))
            }
            ("norm", [vector, rest @ ..]) => {
                let order = match rest {
                    [] => 2.0,
                    [Value::Text(order)] if &**order == "inf" => f64::INFINITY,
                    [order] => self.pinned_order(order)?,
                    _ => return unsupported("this form of norm is not compiled"),
                };
                let vector = self.settle(vector.clone())?;
                self.norm(&vector, order).map(Value::real)
            }
            ("inv" | "det" | "diag" | "trace", [matrix]) => {
                let matrix = self.small(matrix.clone())?;
                self.of_small_matrix(name, &matrix)
            }
            ("cross", [a, b]) => {
                let a = self.small(a.clone())?;
                let b = self.small_sized(b.clone(), a.rows, a.columns)?;
                self.cross(&a, &b).map(Value::Small)
            }
            ("matrix", [matrix, _, _]) => {
                let matrix = self.small(matrix.clone())?;
                match self.requested_size(&arguments[1..])?.map(|extent| self.b.pin(extent)) {
                    [Some(rows @ 1..), Some(columns @ 1..)]
                        if (rows * columns) as usize == matrix.len() =>
                    {
                        Ok(Value::Small(Small {
                            rows: rows as usize,
                            columns: columns as usize,
                            ..matrix
                        }))
                    }
                    _ => unsupported("this form of matrix is not compiled"),
                }
            }
            // It takes no scalar beside a matrix.
            ("atan", [y, x]) if y.as_scalar().is_some() != x.as_scalar().is_some() => {
                unsupported("the arguments of atan differ in size")
            }
            _ if is_by_element(name, arguments.len()) => {
                self.map(Operation::Function(name.clone()), arguments)
            }
            _ => unsupported(format!("{name} is not compiled")),
        }
    }

    fn flat_size(&self, matrix: &Value) -> Lowered<[Val; 2]> {
        let [rows, columns, rest @ ..] = self.size(matrix)?;
        self.require(
            self.b.int_is(self.b.int_product(&rest), 1),
            "an operation works on a hypermatrix",
        )?;
        Ok([rows, columns])
    }

    /// Returns the size that `zeros` and its kin take from a model, or from two numbers.
    pub(super) fn requested_size(&mut self, arguments: &[Value]) -> Lowered<[Val; 2]> {
        let mut extent = |value: &Value| {
            let val = self.real_scalar(value.clone())?;
            self.require(self.b.fits_int(val), "a size is not a whole number")?;
            Ok(self.b.to_int(val))
        };
        match arguments {
            [rows, columns] => Ok([extent(rows)?, extent(columns)?]),
            [model] if self.elem(model)?.is_float() => self.flat_size(model),
            _ => unsupported("a size is given in a form that is not compiled"),
        }
    }

    fn pinned_order(&mut self, order: &Value) -> Lowered<f64> {
        let order = self.real_scalar(order.clone())?;
        let is_it =
            |known: &f64| self.b.decide(self.b.equal(order, Val::float(*known))) == Some(true);
        [2.0, 1.0, f64::INFINITY]
            .into_iter()
            .find(is_it)
            .map_or_else(|| unsupported("this norm is not compiled"), Ok)
    }

    fn of_small_matrix(&mut self, name: &str, matrix: &Small) -> Lowered<Value> {
        let (len, order) = (matrix.len(), matrix.rows.min(matrix.columns));
        let diagonal = Small::from_fn(order, 1, |k, _| matrix.at(k, k));
        match name {
            _ if matrix.elem() != Elem::F64 || len == 0 => {
                unsupported(format!("{name} is not compiled for this matrix"))
            }
            "inv" => self.inverse(matrix).map(Value::Small),
            "det" => self.determinant(matrix).map(Value::real),
            "diag" if matrix.is_vector() => {
                let numbers = (0..len * len)
                    .map(|k| if k % len == k / len { matrix.elements[k % len] } else { ZERO });
                self.matrix_of(len, len, numbers).map(Value::Small)
            }
            "diag" => Ok(Value::Small(diagonal)),
            _ if matrix.rows == matrix.columns => self.reduce("sum", Value::Small(diagonal), None),
            _ => unsupported("trace is given a matrix that is not square"),
        }
    }

    fn cross(&self, a: &Small, b: &Small) -> Lowered<Small> {
        if a.len() != 3 || a.elem() != Elem::F64 || b.elem() != Elem::F64 {
            return unsupported("cross is compiled for two real vectors alone");
        }
        let term = |i: usize, j: usize| {
            self.arithmetic(Operator::Times, a.elements[i % 3], b.elements[j % 3])
        };
        let numbers = (0..3)
            .map(|k| self.arithmetic(Operator::Minus, term(k + 1, k + 2)?, term(k + 2, k + 1)?));
        self.matrix_of(a.rows, a.columns, numbers.collect::<Lowered<Vec<_>>>()?)
    }
}

fn constant(value: &Value) -> Option<f64> {
    if let Some(Number::Real(val)) = value.as_scalar() { val.as_float() } else { None }
}

/// Returns the axis, from 0, that an orientation such as "r" or 2 names.
fn axis_of(orientation: &Value) -> Option<usize> {
    match orientation {
        Value::Text(text) => ["r", "c"].iter().position(|name| *name == &**text),
        other => [1.0, 2.0].iter().position(|axis| constant(other) == Some(*axis)),
    }
}
