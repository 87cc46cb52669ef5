//! Expressions, and the rules by which operators treat the sizes of their operands.

use super::numbers::Operation;
use super::value::{Number, Small, Value};
use super::{Lowered, Lowering, unsupported};
use crate::dialect::Habit;
use crate::elem::Elem;
use crate::loops::ir::Val;
use crate::loops::prim::Kind;
use crate::loops::syntax::{Expr, Operator};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Lowered<Value> {
        self.deeper(|own| match expr {
            Expr::Number(bits) => Ok(Value::real(Val::Constant(Kind::Float, *bits))),
            Expr::Boolean(holds) => Ok(Value::boolean(Val::boolean(*holds))),
            Expr::Text(string) => Ok(Value::Text(string.text.clone())),
            Expr::Name(name) => own.read(&name.into()),
            Expr::Field(head, field) => match own.expression(head)? {
                Value::Struct(place) => own.read(&place.with_field(field)),
                _ => unsupported(format!("{head} is not a struct")),
            },
            Expr::Call(..) => Ok(own.several(expr, 1)?.swap_remove(0)),
            Expr::Operation(operator, operands) => own.operation(*operator, operands),
            Expr::Range(parts) => own.range(parts),
            Expr::Brackets(rows) => own.brackets(rows),
            Expr::List(items) if items.len() == 1 => own.expression(&items[0]),
            Expr::Other => unsupported("this kind of expression is not compiled"),
            Expr::Dollar | Expr::Colon | Expr::List(_) => {
                unsupported(format!("{expr} is not compiled here"))
            }
        })
    }

    pub(super) fn expressions(&mut self, exprs: &[Expr]) -> Lowered<Vec<Value>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    /// Returns exactly so many results of an expression.
    pub(super) fn several(&mut self, expr: &Expr, count: usize) -> Lowered<Vec<Value>> {
        let values = match expr {
            Expr::Call(head, arguments) => match self.expression(head)? {
                Value::Builtin(name) => {
                    let arguments = self.expressions(arguments)?;
                    self.builtin(&name, arguments, count)?
                }
                Value::Function(function) => {
                    let arguments = self.expressions(arguments)?;
                    self.inline(&function, head, arguments, count)?
                }
                matrix => vec![self.index(matrix, expr, arguments)?],
            },
            Expr::List(items) => self.expressions(items)?,
            _ => vec![self.expression(expr)?],
        };
        if values.len() == count {
            Ok(values)
        } else {
            unsupported(format!("{expr} has another number of results"))
        }
    }

    /// Returns whether `if` would take its first branch.
    pub(super) fn test(&mut self, expr: &Expr) -> Lowered<Val> {
        let value = self.expression(expr)?;
        self.truth(value)
    }

    pub(super) fn truth(&mut self, value: Value) -> Lowered<Val> {
        let small = self.small(value)?;
        let truths = small.elements.iter().map(|number| self.is_true(*number));
        let all = self.b.all(truths.collect::<Lowered<Vec<_>>>()?);
        Ok(self.b.and(Val::boolean(small.len() > 0), all))
    }

    fn operation(&mut self, operator: Operator, operands: &[Expr]) -> Lowered<Value> {
        let first = self.expression(&operands[0])?;
        match operator {
            Operator::AndThen | Operator::OrElse => {
                self.short_circuit(operator, first, &operands[1])
            }
            Operator::Negation | Operator::Not => {
                self.map(Operation::Operator(operator), vec![first])
            }
            Operator::Transpose => self.transpose(first),
            Operator::Adjoint => match self.transpose(first)? {
                Value::Small(small) if small.elem().is_complex() => {
                    self.map(Operation::Function("conj".into()), vec![Value::Small(small)])
                }
                real => Ok(real),
            },
            _ => {
                let second = self.expression(&operands[1])?;
                self.binary(operator, first, second)
            }
        }
    }

    fn short_circuit(&mut self, operator: Operator, left: Value, right: &Expr) -> Lowered<Value> {
        // Two integers would be combined bit by bit.
        let operand = |own: &mut Self, value: Value| match own.small(value)? {
            small if small.len() > 0 && !small.elem().is_int() => own.truth(Value::Small(small)),
            _ => unsupported(format!("{operator} is given an integer or an empty matrix")),
        };
        let left = self.scalar(left)?;
        let left = operand(self, left.into())?;
        let is_decided = if operator == Operator::OrElse { left } else { self.b.not(left) };
        if is_decided == Val::TRUE {
            return Ok(Value::boolean(left));
        }
        let result = self.b.var(Kind::Bool);
        self.b.set(result, left);
        self.branch(
            is_decided,
            |_| Ok(()),
            |own| {
                let right = own.expression(right)?;
                let right = operand(own, right)?;
                own.b.set(result, right);
                Ok(())
            },
        )?;
        Ok(Value::boolean(self.b.get(result)))
    }

    pub(super) fn binary(&mut self, operator: Operator, a: Value, b: Value) -> Lowered<Value> {
        if let Operator::Equal | Operator::NotEqual = operator
            && let Some(is_equal) = self.equal_as_a_whole(&a, &b)?
        {
            return Ok(Value::boolean(if operator == Operator::Equal {
                is_equal
            } else {
                self.b.not(is_equal)
            }));
        }
        let (a, b) = (self.settle(a)?, self.settle(b)?);
        let (is_left_scalar, is_right_scalar) = (a.as_scalar().is_some(), b.as_scalar().is_some());
        match operator {
            Operator::Times if !is_left_scalar && !is_right_scalar => self.product(a, b),
            Operator::Under if !is_left_scalar => {
                let (a, b) = (self.small(a)?, self.small(b)?);
                self.solve(&a, &b).map(Value::Small)
            }
            Operator::Over if !is_right_scalar => {
                let (a, b) = (self.small(a)?, self.small(b)?);
                Ok(Value::Small(self.solve(&b.transposed(), &a.transposed())?.transposed()))
            }
            Operator::Power
                if !is_right_scalar || !(is_left_scalar || self.is_raised_by_element(&a)) =>
            {
                unsupported("a power of a matrix is not compiled")
            }
            _ => self.map(Operation::Operator(operator), vec![a, b]),
        }
    }

    fn is_raised_by_element(&self, base: &Value) -> bool {
        matches!(base, Value::Small(small) if small.is_vector()) && Habit::RaisesVectors.holds()
    }

    /// Compares two strings, or a matrix of doubles with `[]`.
    fn equal_as_a_whole(&mut self, a: &Value, b: &Value) -> Lowered<Option<Val>> {
        let other = match (a, b) {
            (Value::Text(a), Value::Text(b)) => return Ok(Some(Val::boolean(a == b))),
            _ if a.is_empty() => b,
            _ if b.is_empty() => a,
            _ => return Ok(None),
        };
        if self.elem(other)? != Elem::F64 {
            return Ok(None);
        }
        let rows = self.size(other)?[0];
        Ok(Some(self.b.int_is(rows, 0)))
    }

    pub(super) fn brackets(&mut self, rows: &[Vec<Expr>]) -> Lowered<Value> {
        let rows = rows.iter().map(|row| self.join_row(row)).collect::<Lowered<_>>()?;
        self.concatenate(rows, 0)
    }

    pub(super) fn join_row(&mut self, items: &[Expr]) -> Lowered<Value> {
        let items = self.expressions(items)?;
        self.concatenate(items, 1)
    }

    pub(super) fn concatenate(&mut self, mut items: Vec<Value>, axis: usize) -> Lowered<Value> {
        items.retain(|item| !item.is_empty());
        if items.len() == 1 {
            return self.settle(items.swap_remove(0));
        }
        // Matrices that lie side by side follow each other in column-major order.
        let turned = |small: Small| if axis == 0 { small.transposed() } else { small };
        let (mut rows, mut numbers) = (0, Vec::<Number>::new());
        for item in items {
            let small = turned(self.small(item)?);
            if rows > 0 && small.len() > 0 && small.rows != rows {
                return unsupported("the sizes in brackets disagree");
            }
            rows = rows.max(small.rows);
            numbers.extend(small.elements);
        }
        Ok(Value::Small(turned(self.matrix_of(rows, numbers.len() / rows.max(1), numbers)?)))
    }
}
