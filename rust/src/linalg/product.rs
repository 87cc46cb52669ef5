//! Scilab's `a * b` and `a ^ n` of dense matrices.
//!
//! A product that is bound by memory is a reduction over the graph, and fuses with what comes
//! before and after it. The others are computed at once, from factors left where they lie.

use super::gemm::{Block, Form, Gemm, Part};
use crate::array::arrange::{identity, precision_of};
use crate::array::elementwise::{multiply, unary};
use crate::array::integers::product_of_any;
use crate::array::reduce::{Along, reduce, rounded_like, widened};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::ops::functions::{COMPLEX, CONJ, IMAG, REAL};
use crate::ops::reductions::SUM;
use crate::run::{Array, Layout, Strided};
use crate::runtime::Buffer;
use crate::schedule::tuning::FEW_TERMS;
use crate::shape::{MAX_LEN, Shape};
use std::rc::Rc;

/// With no more terms than these, in an element and in all, a product takes less time than a launch.
const SMALL_TERMS: [usize; 2] = [16, 1 << 20];

pub fn product(a: &Array, b: &Array) -> Result<Array> {
    product_of_any(a, b, product_of_floats)
}

fn product_of_floats(a: &Array, b: &Array) -> Result<Array> {
    if a.len() <= 1 || b.len() <= 1 {
        return multiply(a, b);
    } else if a.shape().rank() > 2 || b.shape().rank() > 2 {
        return Err(Error::fallback(Reason::Hypermatrix));
    } else if a.shape().columns() != b.shape().rows() {
        return Err(Error::DIMENSIONS);
    }
    let (m, k, n) = (a.shape().rows(), a.shape().columns(), b.shape().columns());
    let shape = Shape::new(&[m, n])?;
    let elem = a.elem().promote(b.elem());
    let elem = if elem == Elem::Bool { precision_of(a) } else { elem };
    let (a, b) = (a.cast(elem), b.cast(elem));
    let is_small = k <= SMALL_TERMS[0] && m * n * k <= SMALL_TERMS[1];
    if m * n * k > MAX_LEN {
        blocked(&a, &b)
    } else if m == 1 || n == 1 || k <= FEW_TERMS || is_small {
        Ok(fused(&a, &b)?.reshape(shape))
    } else {
        blocked(&a, &b)
    }
}

/// The sums of all `m*n*k` terms, ordered so that neighbouring terms read neighbours in memory.
fn fused(a: &Array, b: &Array) -> Result<Array> {
    let (m, k, n) = (a.shape().rows(), a.shape().columns(), b.shape().columns());
    // This decides the order of the sums, so it rests on how the factors were written, and not on what
    // has been computed.
    let k_first = if n == 1 { m == 1 || a.is_transpose() } else { m == 1 && !b.is_transpose() };
    let terms = terms(a, b, k_first)?;
    if k == 1 {
        Ok(terms)
    } else {
        let along = Along::Axis(if k_first { 0 } else { 2 });
        Ok(rounded_like(reduce(&SUM, &widened(&terms), along)?, &terms))
    }
}

/// As an array of `k` x `m` x `n` if `k_first`, and otherwise of `m` x `n` x `k`.
fn terms(a: &Array, b: &Array, k_first: bool) -> Result<Array> {
    let (m, k, n) = (a.shape().rows(), a.shape().columns(), b.shape().columns());
    let order = if k_first { [2, 0, 1] } else { [0, 1, 2] };
    let dims = order.map(|axis| [m, n, k][axis]);
    let spread = |factor: &Array, strides: [usize; 3]| {
        let axes = dims.into_iter().zip(order.map(|axis| strides[axis] as i64));
        factor.view(Shape::new(&dims)?, Layout::strided(0, axes))
    };
    let (left, right) = (|| spread(a, [1, 0, m]), || spread(b, [0, k, 1]));
    match (a.is_ones(), b.is_ones()) {
        (true, _) => right(),
        (_, true) => left(),
        _ => multiply(&left()?, &right()?),
    }
}

fn blocked(a: &Array, b: &Array) -> Result<Array> {
    let (elem, other) = (a.resolved_elem()?, b.resolved_elem()?);
    if elem != other {
        // Widening the real factor would double the work, and make a NaN of each 0*Inf.
        let part = |op| match elem.is_complex() {
            true => blocked(&unary(op, a)?, b),
            false => blocked(a, &unary(op, b)?),
        };
        return Array::map(&COMPLEX, &[&part(&REAL)?, &part(&IMAG)?]);
    }
    let (device, (m, k, n)) =
        (a.device(), (a.shape().rows(), a.shape().columns(), b.shape().columns()));
    let (a, b) = (Factor::new(a)?, Factor::new(b)?);
    let result = device.alloc(m * n * elem.bytes())?;
    Gemm {
        elem,
        m,
        n,
        k,
        alpha: 1.0,
        a: a.operand(),
        b: b.operand(),
        beta: 0.0,
        c: Block { buffer: &result, offset: 0, ld: m },
        part: if m == n { a.symmetry_with(&b) } else { Part::All },
    }
    .run(device)?;
    Ok(Array::from_buffer(device, Shape::new(&[m, n])?, elem, result))
}

/// A factor is a stored matrix, or its transpose or adjoint.
struct Factor {
    buffer: Rc<Buffer>,
    offset: usize,
    ld: usize,
    form: Form,
}

impl Factor {
    fn new(array: &Array) -> Result<Self> {
        let conjugated = array.operands_of(&CONJ).filter(|_| array.elem().is_complex());
        let (rows, columns) = (array.shape().rows() as i64, array.shape().columns() as i64);
        let source = conjugated.map(|operands| operands[0].clone()).filter(Array::is_transpose);
        let Strided { buffer, offset, strides } = source.as_ref().unwrap_or(array).strided()?;
        let (buffer, offset, ld, form) = match strides[..] {
            [1, ld] if ld >= rows && source.is_none() => (buffer, offset, ld, Form::Plain),
            [ld, 1] if ld >= columns => (
                buffer,
                offset,
                ld,
                if source.is_some() { Form::Adjoint } else { Form::Transposed },
            ),
            _ => (array.buffer()?, 0, rows, Form::Plain),
        };
        Ok(Self { buffer, offset, ld: ld as usize, form })
    }

    fn operand(&self) -> (Block<'_>, Form) {
        (Block { buffer: &self.buffer, offset: self.offset, ld: self.ld }, self.form)
    }

    fn symmetry_with(&self, other: &Self) -> Part {
        let same = Rc::ptr_eq(&self.buffer, &other.buffer)
            && (self.offset, self.ld) == (other.offset, other.ld);
        match [self.form, other.form] {
            [Form::Plain, Form::Transposed] | [Form::Transposed, Form::Plain] if same => {
                Part::Symmetric
            }
            [Form::Plain, Form::Adjoint] | [Form::Adjoint, Form::Plain] if same => Part::Hermitian,
            _ => Part::All,
        }
    }
}

/// A square matrix to a whole power, by squaring.
pub fn power(base: &Array, exponent: u32) -> Result<Array> {
    let Some(top) = exponent.checked_ilog2() else {
        let one =
            Array::constant(base.device(), Shape::scalar(), Scalar::ONE, base.resolved_elem()?);
        return identity(&one, base.shape());
    };
    if base.elem().is_int() {
        // Each step wraps and may round, so the order must be Scilab's.
        return (1..exponent).try_fold(base.clone(), |so_far, _| {
            so_far.buffer()?;
            product(&so_far, base)
        });
    }
    (0..top).rev().try_fold(base.clone(), |so_far, bit| {
        let square = blocked(&so_far, &so_far)?;
        if exponent >> bit & 1 == 1 { blocked(&square, base) } else { Ok(square) }
    })
}
