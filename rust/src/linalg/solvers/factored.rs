//! Square matrices as products of triangles, and solutions whose conditioning is checked.

use super::cholesky::factors_in;
use super::known::facts_of;
use super::lu::Lu;
use super::matrix::{ADJOINT, GATHER, Matrix, NOISE, UNIT, WHOLE};
use super::survey::{Survey, finite_sum};
use super::triangular::Triangle;
use crate::error::{Error, Result, require};
use crate::fallback::{Fallback, Reason};
use crate::linalg::gemm::{Form, Part};
use crate::run::{Array, WeakArray};
use crate::runtime::Buffer;
use std::rc::Rc;

/// Random right-hand sides that are solved along with the user's. The size of their solutions is
/// about that of the inverse: each falls short by a factor `f` with a chance of about `1/f`.
const PROBES: usize = 2;
const SURVEYED_SIDES: usize = 512;

type Norm = fn(&Survey) -> f64;

/// A square matrix as a product of triangles, after its rows are put in `order`.
#[derive(Clone)]
pub struct Factored {
    order: Option<Rc<Buffer>>,
    triangles: Vec<(Triangle, Matrix)>,
}

impl Factored {
    pub fn triangle(triangle: Triangle, a: Matrix) -> Self {
        Self { order: None, triangles: vec![(triangle, a)] }
    }

    pub fn cholesky(lower: Matrix, upper: Matrix) -> Self {
        Self { order: None, triangles: vec![(Triangle::Lower, lower), (Triangle::Upper, upper)] }
    }

    /// As `of`, with the survey, and with no work that was done for this array before.
    pub fn recall(array: &Array) -> Result<(Self, Survey)> {
        let (a, facts) = (Matrix::of(array)?, facts_of(array));
        let survey = facts.borrow().survey.clone().map_or_else(|| Survey::of(&a), Ok)?;
        let upper = facts.borrow().cholesky.as_ref().and_then(WeakArray::upgrade);
        // An insertion may have taken over its buffer.
        let upper = upper.and_then(|upper| Matrix::of(&upper).ok());
        let kept = facts.borrow().factors.clone();
        let factored = match (kept, upper) {
            (Some(kept), _) => kept,
            (_, Some(upper)) if survey.may_be_definite() => {
                Self::cholesky(upper.copy(ADJOINT)?, upper)
            }
            _ => {
                let (factored, mut facts) = (Self::of(&a, &survey)?, facts.borrow_mut());
                if factored.triangles.len() > 1 {
                    facts.factors = facts.was_factored.then(|| factored.clone());
                    (facts.was_factored, facts.survey) = (true, Some(survey.clone()));
                }
                factored
            }
        };
        Ok((factored, survey))
    }

    /// Of its buffers, in bytes.
    pub fn capacity(&self) -> usize {
        let mut buffers: Vec<_> = self.triangles.iter().map(|each| &each.1.buffer).collect();
        buffers.dedup_by(|a, b| Rc::ptr_eq(a, b));
        buffers.into_iter().chain(&self.order).map(|buffer| buffer.capacity()).sum()
    }

    pub fn of(a: &Matrix, survey: &Survey) -> Result<Self> {
        require(survey.one_norm().is_finite(), Reason::NotFinite)?;
        if survey.is_upper() || survey.is_lower() {
            let triangle = if survey.is_upper() { Triangle::Upper } else { Triangle::Lower };
            return Ok(Self::triangle(triangle, a.clone()));
        } else if survey.may_be_definite() {
            match factors_in(a.copy(WHOLE)?) {
                Err(Error::Declined(Fallback::Host(_))) => {}
                found => return found.map(|(lower, upper, _)| Self::cholesky(lower, upper)),
            }
        }
        let Lu { factors, order } = Lu::of(a)?;
        let triangles = vec![(Triangle::UnitLower, factors.clone()), (Triangle::Upper, factors)];
        Ok(Self { order: Some(Rc::new(order)), triangles })
    }

    /// Destroys `b`, whose rows must be in `order` already.
    pub fn substitute(&self, mut b: Matrix) -> Result<Matrix> {
        let mut x = b.blank(b.rows, b.cols)?;
        for (triangle, a) in &self.triangles {
            triangle.solve(a, &b, &x)?;
            std::mem::swap(&mut b, &mut x);
        }
        Ok(b)
    }

    fn put_in_order(&self, to: &Matrix, from: &Matrix, flags: usize) -> Result<()> {
        let gather = if self.order.is_some() { GATHER } else { 0 };
        to.assign(from, flags | gather, self.order.as_deref())
    }

    pub fn inverse(&self) -> Result<Matrix> {
        let a = &self.triangles[0].1;
        let identity = a.blank(a.rows, a.rows)?;
        self.put_in_order(&identity, &identity, UNIT)?;
        let [(Triangle::Lower, lower), _] = &self.triangles[..] else {
            return self.substitute(identity);
        };
        // The second triangle is the adjoint of the first, and so is its inverse.
        let half = a.blank(a.rows, a.rows)?;
        Triangle::Lower.solve(lower, &identity, &half)?;
        identity.set_product((&half, Form::Adjoint), (&half, Form::Plain), Part::Hermitian)?;
        Ok(identity)
    }

    /// The solution, which must be finite, and a survey of the probes' solutions.
    pub fn solve_with_probes(&self, b: &Matrix) -> Result<(Matrix, Survey)> {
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
        require(survey.one_norm().is_finite(), Reason::NotFinite)?;
        Ok((x.columns(sides), probes))
    }

    /// The solution, if the inverse's norm is below `limit`. Where the probes leave a doubt, the
    /// inverse itself decides.
    pub fn solve(&self, b: &Matrix, norm: Norm, limit: f64) -> Result<Matrix> {
        let (x, probes) = self.solve_with_probes(b)?;
        // Single precision has too few digits to spare for a wide margin.
        let margin = if b.elem.is_single() { 10.0 } else { 100.0 };
        require(
            margin * norm(&probes) < limit || norm(&Survey::of(&self.inverse()?)?) < limit,
            Reason::IllConditioned,
        )?;
        Ok(x)
    }
}
