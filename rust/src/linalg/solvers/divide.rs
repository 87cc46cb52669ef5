//! Linear systems, least squares and inverses, with the checks on their conditioning.

use super::basis::basis;
use super::cholesky::lower_factor;
use super::householder::Reflectors;
use super::lu::Lu;
use super::matrix::{ADD, ADJOINT, GATHER, Matrix, NOISE, SCATTER, UNIT, WHOLE};
use super::survey::{Survey, finite_sum};
use super::triangular::Triangle;
use crate::error::{Error, Result, require};
use crate::graph::Array;
use crate::linalg::gemm::{Form, Part};
use crate::runtime::Buffer;

/// Random right-hand sides that are solved along with the user's. The size of their solutions is
/// about that of the inverse: each falls short by a factor `f` with a chance of about `1/f`.
const PROBES: usize = 2;
const SURVEYED_SIDES: usize = 512;

type Norm = fn(&Survey) -> f64;

/// A square matrix as a product of triangles, after its rows are put in `order`.
struct Factored {
    order: Option<Buffer>,
    triangles: Vec<(Triangle, Matrix)>,
}

impl Factored {
    fn triangle(triangle: Triangle, a: Matrix) -> Self {
        Self { order: None, triangles: vec![(triangle, a)] }
    }

    fn of(a: &Matrix, survey: &Survey) -> Result<Self> {
        require(survey.one_norm().is_finite())?;
        if survey.is_upper() || survey.is_lower() {
            let triangle = if survey.is_upper() { Triangle::Upper } else { Triangle::Lower };
            return Ok(Self::triangle(triangle, a.clone()));
        }
        let Lu { factors, order } = Lu::of(a)?;
        let triangles = vec![(Triangle::UnitLower, factors.clone()), (Triangle::Upper, factors)];
        Ok(Self { order: Some(order), triangles })
    }

    /// Destroys `b`, whose rows must be in `order` already.
    fn substitute(&self, mut b: Matrix) -> Result<Matrix> {
        let mut x = b.blank(b.rows, b.cols)?;
        for (triangle, a) in &self.triangles {
            triangle.solve(a, &b, &x)?;
            std::mem::swap(&mut b, &mut x);
        }
        Ok(b)
    }

    fn put_in_order(&self, to: &Matrix, from: &Matrix, flags: usize) -> Result<()> {
        let gather = if self.order.is_some() { GATHER } else { 0 };
        to.assign(from, flags | gather, self.order.as_ref())
    }

    fn inverse(&self) -> Result<Matrix> {
        let a = &self.triangles[0].1;
        let identity = a.blank(a.rows, a.rows)?;
        self.put_in_order(&identity, &identity, UNIT)?;
        self.substitute(identity)
    }

    /// The solution, which must be finite, and a survey of the probes' solutions.
    fn solve_with_probes(&self, b: &Matrix) -> Result<(Matrix, Survey)> {
        let (sides, probes) = (0..b.cols, b.cols..b.cols + PROBES);
        let work = b.blank(b.rows, probes.end)?;
        self.put_in_order(&work.columns(sides.clone()), b, WHOLE)?;
        work.columns(probes.clone()).fill(NOISE)?;
        let x = self.substitute(work)?;
        // One wait serves both checks, unless the sums of so many columns would take longer to fetch.
        let apart = if b.cols > SURVEYED_SIDES { b.cols } else { 0 };
        finite_sum(&x.columns(0..apart))?;
        let mut survey = Survey::of(&x.columns(apart..probes.end))?;
        let probes = survey.take_last(PROBES);
        require(survey.one_norm().is_finite())?;
        Ok((x.columns(sides), probes))
    }

    /// The solution, if the inverse's norm is below `limit`. Where the probes leave a doubt, the
    /// inverse itself decides.
    fn solve(&self, b: &Matrix, norm: Norm, limit: f64) -> Result<Matrix> {
        let (x, probes) = self.solve_with_probes(b)?;
        // Single precision has too few digits to spare for a wide margin.
        let margin = if b.elem.is_single() { 10.0 } else { 100.0 };
        require(margin * norm(&probes) < limit || norm(&Survey::of(&self.inverse()?)?) < limit)?;
        Ok(x)
    }
}

/// Scilab takes a matrix for singular below a reciprocal condition number of `10*%eps`, which is
/// cleared tenfold here. In single precision the bound is where no digit is left.
fn least_rcond(a: &Matrix) -> f64 {
    a.epsilon().max(100.0 * f64::EPSILON)
}

/// `a \ b`.
pub fn divide(array: &Array, b: &Array) -> Result<Array> {
    require(array.shape().dim(0) == b.shape().dim(0))?;
    let [a, b] = Matrix::pair(array, b)?;
    if a.rows > a.cols {
        return overdetermined(&a, &b, least_rcond(&a))?.into_array();
    } else if a.rows < a.cols {
        return basic_solution(&a, &b)?.into_array();
    }
    let survey = Survey::recall(array, &a)?;
    let limit = 1.0 / (least_rcond(&a) * survey.one_norm());
    Factored::of(&a, &survey)?.solve(&b, Survey::one_norm, limit)?.into_array()
}

pub fn inverse(array: &Array) -> Result<Array> {
    let a = Matrix::of(array)?;
    let survey = Survey::recall(array, &a)?;
    let inverse = Factored::of(&a, &survey)?.inverse()?;
    // Scilab warns below this, by an estimate that is never less than the true value.
    let least = least_rcond(&a).max(f64::EPSILON.sqrt());
    require(survey.one_norm() * Survey::of(&inverse)?.one_norm() * least < 1.0)?;
    inverse.into_array()
}

/// The least-squares solution of least norm, if `a` has full rank to the relative tolerance.
pub fn least_squares(a: &Array, b: &Array, tolerance: f64) -> Result<Array> {
    require(a.shape().dim(0) == b.shape().dim(0))?;
    let [a, b] = Matrix::pair(a, b)?;
    let rcond = least_rcond(&a).max(tolerance);
    if a.rows >= a.cols {
        return overdetermined(&a, &b, rcond)?.into_array();
    }
    let (work, m) = (a.copy(ADJOINT)?, a.rows);
    let limit = frobenius_limit(&work, rcond)?;
    let reflectors = Reflectors::reduce(&work, m)?;
    let lower = Factored::triangle(Triangle::Lower, work.row_range(0..m).copy(ADJOINT)?);
    let x = a.blank(a.cols, b.cols)?;
    x.row_range(0..m).assign(&lower.solve(&b, Survey::frobenius_norm, limit)?, WHOLE, None)?;
    x.row_range(m..a.cols).fill(0)?;
    reflectors.apply(&x, false)?;
    x.into_array()
}

/// Scilab judges rank by the ratio of singular values, which Frobenius norms bound.
fn frobenius_limit(a: &Matrix, rcond: f64) -> Result<f64> {
    let norm = Survey::of(a)?.frobenius_norm();
    require(norm.is_finite()).map(|()| 1.0 / (rcond * norm))
}

/// The solution that uses only as many columns as there are equations.
fn basic_solution(a: &Matrix, b: &Matrix) -> Result<Matrix> {
    let limit = frobenius_limit(a, least_rcond(a))?;
    let (basis, order) = basis(a)?;
    let factored = Factored::of(&basis, &Survey::of(&basis)?)?;
    let used = factored.solve(b, Survey::frobenius_norm, limit)?;
    let x = a.blank(a.cols, b.cols)?;
    x.fill(0)?;
    x.row_range(0..a.rows).assign(&used, WHOLE | SCATTER, Some(&order))?;
    Ok(x)
}

fn overdetermined(a: &Matrix, b: &Matrix, rcond: f64) -> Result<Matrix> {
    match by_normal_equations(a, b, rcond) {
        Err(Error::Host) => {}
        other => return other,
    }
    let (n, limit) = (a.cols, frobenius_limit(a, rcond)?);
    let work = a.blank(a.rows, n + b.cols)?;
    work.columns(0..n).assign(a, WHOLE, None)?;
    work.columns(n..work.cols).assign(b, WHOLE, None)?;
    Reflectors::reduce(&work, n)?;
    let upper = Factored::triangle(Triangle::Upper, work.part(0..n, 0..n));
    upper.solve(&work.part(0..n, n..work.cols), Survey::frobenius_norm, limit)
}

/// Several times faster than QR. With one correction from the true residual, the error that
/// squaring the condition number `k` adds is `(k^2*eps)^2`. That is less than QR's own `k*eps`
/// while `k^2 < eps^(-2/3)`; `Error::Host` unless the probes show `k^2 < eps^(-1/2)`.
fn by_normal_equations(a: &Matrix, b: &Matrix, rcond: f64) -> Result<Matrix> {
    let project = |b: &Matrix, part| {
        let product = a.blank(a.cols, b.cols)?;
        product.set_product((a, Form::Adjoint), (b, Form::Plain), part).map(|()| product)
    };
    let lower = lower_factor(&project(a, Part::Hermitian)?)?;
    let upper = lower.copy(ADJOINT)?;
    let triangles = vec![(Triangle::Lower, lower), (Triangle::Upper, upper)];
    let gram = Factored { order: None, triangles };
    let (x, probes) = gram.solve_with_probes(&project(b, Part::All)?)?;
    // The trace of a'*a bounds its greatest eigenvalue.
    let trace = Survey::of(a)?.frobenius_norm().powi(2);
    let squared_condition = trace * probes.frobenius_norm();
    require(squared_condition * a.epsilon().sqrt().max(1e3 * rcond * rcond) < 1.0)?;
    require(probes.frobenius_norm() > a.least_safe().sqrt() && trace > a.least_safe())?;

    let residual = b.copy(WHOLE)?;
    residual.subtract_product(a, &x)?;
    let correction = gram.substitute(project(&residual, Part::All)?)?;
    x.assign(&correction, WHOLE | ADD, None)?;
    require(finite_sum(&x)? * trace > a.least_safe())?;
    Ok(x)
}
