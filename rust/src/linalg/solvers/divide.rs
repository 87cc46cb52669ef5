//! Linear systems, least squares and inverses, with the checks on their conditioning.

use super::basis::basis;
use super::cholesky::lower_factor;
use super::factored::Factored;
use super::householder::Reflectors;
use super::matrix::{ADD, ADJOINT, Matrix, SCATTER, WHOLE, epsilon, in_common_type};
use super::small;
use super::survey::{Survey, finite_sum};
use super::triangular::Triangle;
use crate::elem::Elem;
use crate::error::{Error, Result, require};
use crate::fallback::{Fallback, Reason};
use crate::linalg::gemm::{Form, Part};
use crate::run::Array;

/// Scilab takes a matrix for singular below a reciprocal condition number of `10*%eps`, which is
/// cleared tenfold here. In single precision the bound is where no digit is left.
fn least_rcond(elem: Elem) -> f64 {
    epsilon(elem).max(100.0 * f64::EPSILON)
}

/// `a \ b`.
pub fn divide(array: &Array, b: &Array) -> Result<Array> {
    require(array.shape().dim(0) == b.shape().dim(0), Reason::Size)?;
    let [array, b] = in_common_type(array, b)?;
    let least = least_rcond(array.elem());
    if small::takes(&array)? {
        return small::solve(&array, Some(&b), least);
    }
    let (a, b) = (Matrix::of(&array)?, Matrix::of(&b)?);
    if a.rows > a.cols {
        return overdetermined(&a, &b, least)?.into_array();
    } else if a.rows < a.cols {
        return basic_solution(&a, &b)?.into_array();
    }
    let (factored, survey) = Factored::recall(&array)?;
    factored.solve(&b, Survey::one_norm, 1.0 / (least * survey.one_norm()))?.into_array()
}

pub fn inverse(array: &Array) -> Result<Array> {
    // Scilab warns below this, by an estimate that is never less than the true value.
    let least = least_rcond(array.elem()).max(f64::EPSILON.sqrt());
    if small::takes(array)? {
        return small::solve(array, None, least);
    }
    let (factored, survey) = Factored::recall(array)?;
    let inverse = factored.inverse()?;
    require(
        survey.one_norm() * Survey::of(&inverse)?.one_norm() * least < 1.0,
        Reason::IllConditioned,
    )?;
    inverse.into_array()
}

/// The least-squares solution of least norm, if `a` has full rank to the relative tolerance.
pub fn least_squares(a: &Array, b: &Array, tolerance: f64) -> Result<Array> {
    require(a.shape().dim(0) == b.shape().dim(0), Reason::Size)?;
    let [a, b] = Matrix::pair(a, b)?;
    let rcond = least_rcond(a.elem).max(tolerance);
    if a.rows >= a.cols {
        return overdetermined(&a, &b, rcond)?.into_array();
    }
    let (m, limit) = (a.rows, frobenius_limit(&a, rcond)?);
    let (reflectors, work) = Reflectors::reduce(|| a.copy(ADJOINT), m)?;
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
    require(norm.is_finite(), Reason::NotFinite).map(|()| 1.0 / (rcond * norm))
}

/// The solution that uses only as many columns as there are equations.
fn basic_solution(a: &Matrix, b: &Matrix) -> Result<Matrix> {
    let limit = frobenius_limit(a, least_rcond(a.elem))?;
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
        Err(Error::Declined(Fallback::Host(_))) => {}
        other => return other,
    }
    let (n, limit) = (a.cols, frobenius_limit(a, rcond)?);
    let joined = || {
        let work = a.blank(a.rows, n + b.cols)?;
        work.columns(0..n).assign(a, WHOLE, None)?;
        work.columns(n..work.cols).assign(b, WHOLE, None).map(|()| work)
    };
    let (_, work) = Reflectors::reduce(joined, n)?;
    let upper = Factored::triangle(Triangle::Upper, work.part(0..n, 0..n));
    upper.solve(&work.part(0..n, n..work.cols), Survey::frobenius_norm, limit)
}

/// Several times faster than QR. With one correction from the true residual, the error that
/// squaring the condition number `k` adds is `(k^2*eps)^2`. That is less than QR's own `k*eps`
/// while `k^2 < eps^(-2/3)`; The call falls back unless the probes show `k^2 < eps^(-1/2)`.
fn by_normal_equations(a: &Matrix, b: &Matrix, rcond: f64) -> Result<Matrix> {
    let project = |b: &Matrix, part| {
        let product = a.blank(a.cols, b.cols)?;
        product.set_product((a, Form::Adjoint), (b, Form::Plain), part).map(|()| product)
    };
    let lower = lower_factor(&project(a, Part::Hermitian)?)?;
    let upper = lower.copy(ADJOINT)?;
    let gram = Factored::cholesky(lower, upper);
    let (x, probes) = gram.solve_with_probes(&project(b, Part::All)?)?;
    // The trace of a'*a bounds its greatest eigenvalue.
    let trace = Survey::of(a)?.frobenius_norm().powi(2);
    let squared_condition = trace * probes.frobenius_norm();
    require(
        squared_condition * a.epsilon().sqrt().max(1e3 * rcond * rcond) < 1.0,
        Reason::IllConditioned,
    )?;
    require(
        probes.frobenius_norm() > a.least_safe().sqrt() && trace > a.least_safe(),
        Reason::IllConditioned,
    )?;

    let residual = b.copy(WHOLE)?;
    residual.subtract_product(a, &x)?;
    let correction = gram.substitute(project(&residual, Part::All)?)?;
    x.assign(&correction, WHOLE | ADD, None)?;
    require(finite_sum(&x)? * trace > a.least_safe(), Reason::IllConditioned)?;
    Ok(x)
}
