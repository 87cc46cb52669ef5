//! Products, solutions, inverses and determinants of small matrices, written out element by element.

use super::value::{Number, Small, Value};
use super::{Lowered, Lowering, unsupported};
use crate::loops::ir::Val;
use crate::loops::syntax::Operator;

const MAX_TERMS: usize = 2048;
const MAX_ORDER: usize = 8;
/// Scilab warns from a condition number of 9.5e7 on, by an estimate that is never above the true one.
const MAX_CONDITION: f64 = 1e7;
const SINGULAR: &str = "a matrix is singular, badly conditioned or not finite";
const ZERO: Val = Val::float(0.0);

/// A square matrix and some columns beside it, as rows.
type Rows = Vec<Vec<Val>>;

impl Lowering<'_> {
    /// Multiplies two matrices, of which neither is a scalar.
    pub(super) fn product(&mut self, a: Value, b: Value) -> Lowered<Value> {
        if !(self.elem(&a)?.is_float() && self.elem(&b)?.is_float()) {
            return unsupported("a matrix product of booleans or integers is not compiled");
        }
        let ([rows, terms], [other_terms, columns]) = (self.value_size(&a), self.value_size(&b));
        let is_dot = self.b.and(self.b.int_is(rows, 1), self.b.int_is(columns, 1));
        if self.b.decide(is_dot) != Some(false)
            && [&a, &b].iter().any(|each| matches!(each, Value::Stream(_)))
        {
            let agrees = self.b.and(is_dot, self.b.int_equal(terms, other_terms));
            self.require(agrees, "a product of large matrices is not compiled")?;
            let [sum] = self.fold(&b, [ZERO], &|own, [sum], factor, position| {
                let term = own.b.multiply(own.real(own.along(&a, position)?)?, own.real(factor)?);
                Ok([own.b.add(sum, term)])
            })?;
            return Ok(Value::real(sum));
        }
        let (a, b) = (self.small(a)?, self.small(b)?);
        if a.columns != b.rows || a.len() == 0 || a.len() * b.columns > MAX_TERMS {
            return unsupported(
                "the factors of a product are empty, too large, or of sizes that disagree",
            );
        }
        // A term with a factor that is known to be zero, as off a diagonal, is left out. That is right
        // as long as its other factor is finite.
        let (mut skipped, mut numbers) = (Vec::new(), Vec::new());
        for k in 0..a.rows * b.columns {
            let mut sum = None;
            for n in 0..a.columns {
                let term = match (a.at(k % a.rows, n), b.at(n, k / a.rows)) {
                    (Number::Real(ZERO), Number::Real(other))
                    | (Number::Real(other), Number::Real(ZERO)) => {
                        skipped.push(other);
                        continue;
                    }
                    (x, y) => self.arithmetic(Operator::Times, x, y)?,
                };
                sum = Some(sum.map_or(Ok(term), |sum| self.arithmetic(Operator::Plus, sum, term))?);
            }
            numbers.push(sum.unwrap_or(Number::Real(ZERO)));
        }
        skipped.sort();
        skipped.dedup();
        self.require(
            self.b.is_finite(self.sum_of(skipped)),
            "a factor of a product is not finite",
        )?;
        self.matrix_of(a.rows, b.columns, numbers).map(Value::Small)
    }

    fn sum_of(&self, terms: impl IntoIterator<Item = Val>) -> Val {
        terms.into_iter().reduce(|sum, term| self.b.add(sum, term)).unwrap_or(ZERO)
    }

    fn rows_of(&self, matrix: &Small) -> Lowered<Rows> {
        let row =
            |row| (0..matrix.columns).map(|column| self.real(matrix.at(row, column))).collect();
        (0..matrix.rows).map(row).collect()
    }

    fn square_rows(&self, matrix: &Small) -> Lowered<Rows> {
        if matrix.rows != matrix.columns || !(1..=MAX_ORDER).contains(&matrix.rows) {
            return unsupported("a matrix to be factored is not square, or has more than 8 rows");
        }
        self.rows_of(matrix)
    }

    /// Makes the square part upper triangular by Gaussian elimination with partial pivoting. It returns
    /// whether an odd number of rows were exchanged.
    fn eliminate(&self, rows: &mut Rows) -> Val {
        let (b, mut is_odd) = (&self.b, Val::FALSE);
        for k in 0..rows.len() {
            let (pivot, below) = rows[k..].split_first_mut().expect("the row exists");
            for row in below.iter_mut() {
                let is_larger = b.less(b.abs(pivot[k]), b.abs(row[k]));
                is_odd = b.select(is_larger, b.not(is_odd), is_odd);
                for (upper, lower) in pivot[k..].iter_mut().zip(&mut row[k..]) {
                    (*upper, *lower) =
                        (b.select(is_larger, *lower, *upper), b.select(is_larger, *upper, *lower));
                }
            }
            for row in below {
                let factor = b.multiply(row[k], b.divide(Val::float(1.0), pivot[k]));
                for (upper, lower) in pivot[k + 1..].iter().zip(&mut row[k + 1..]) {
                    *lower = b.subtract(*lower, b.multiply(factor, *upper));
                }
            }
        }
        is_odd
    }

    /// Returns the sum of the magnitudes in some columns, which is at least their 1-norm.
    fn magnitude(&self, rows: &Rows, columns: std::ops::Range<usize>) -> Val {
        self.sum_of(rows.iter().flat_map(|row| &row[columns.clone()]).map(|val| self.b.abs(*val)))
    }

    /// Returns the inverse of a matrix, and beside it the solution for each of some right-hand sides.
    fn inverse_and_solutions(&self, matrix: &Small, sides: Rows) -> Lowered<Rows> {
        let (b, mut rows) = (&self.b, self.square_rows(matrix)?);
        let (order, norm) = (rows.len(), self.magnitude(&rows, 0..rows.len()));
        for (k, (row, side)) in rows.iter_mut().zip(sides).enumerate() {
            row.extend((0..order).map(|column| Val::float(f64::from(column == k))).chain(side));
        }
        self.eliminate(&mut rows);
        for k in (0..order).rev() {
            let reciprocal = b.divide(Val::float(1.0), rows[k][k]);
            for column in order..rows[k].len() {
                let known = (k + 1..order).map(|n| b.multiply(rows[k][n], rows[n][column]));
                let rest = known.fold(rows[k][column], |rest, term| b.subtract(rest, term));
                rows[k][column] = if column < 2 * order {
                    b.multiply(rest, reciprocal)
                } else {
                    b.divide(rest, rows[k][k])
                };
            }
        }
        let condition = b.multiply(norm, self.magnitude(&rows, order..2 * order));
        let is_finite = b.is_finite(self.magnitude(&rows, 2 * order..rows[0].len()));
        self.require(b.and(b.less(condition, Val::float(MAX_CONDITION)), is_finite), SINGULAR)?;
        Ok(rows.into_iter().map(|row| row[order..].to_vec()).collect())
    }

    pub(super) fn solve(&self, matrix: &Small, sides: &Small) -> Lowered<Small> {
        if sides.rows != matrix.rows {
            return unsupported("the sizes in a division disagree");
        }
        let rows = self.inverse_and_solutions(matrix, self.rows_of(sides)?)?;
        Ok(Small::from_fn(sides.rows, sides.columns, |row, column| {
            Number::Real(rows[row][matrix.rows + column])
        }))
    }

    pub(super) fn inverse(&self, matrix: &Small) -> Lowered<Small> {
        let rows = self.inverse_and_solutions(matrix, vec![Vec::new(); matrix.rows])?;
        Ok(Small::from_fn(matrix.rows, matrix.rows, |row, column| Number::Real(rows[row][column])))
    }

    pub(super) fn determinant(&self, matrix: &Small) -> Lowered<Val> {
        let (b, mut rows) = (&self.b, self.square_rows(matrix)?);
        let product = |factors: Vec<Val>| {
            factors.into_iter().fold(Val::float(1.0), |product, x| b.multiply(product, x))
        };
        let bound = product((0..rows.len()).map(|k| self.magnitude(&rows, k..k + 1)).collect());
        let is_odd = self.eliminate(&mut rows);
        let value = product((0..rows.len()).map(|k| rows[k][k]).collect());
        // Where rounding decides whether it is zero, the interpreter's rounding must.
        self.require(b.less(b.multiply(bound, Val::float(1e-10)), b.abs(value)), SINGULAR)?;
        Ok(b.select(is_odd, b.negate(value), value))
    }
}
