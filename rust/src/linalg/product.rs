//! Scilab's `a * b` and `a ^ n` of dense matrices.
//!
//! A product that is bound by memory is a reduction over the graph, and fuses with what comes
//! before and after it. The others are computed at once, from factors left where they lie.

use super::gemm::{Block, Form, Gemm, Part};
use super::matvec;
use crate::array::arrange::{identity, precision_of, transpose};
use crate::array::elementwise::{binary, multiply, unary};
use crate::array::integers::product_of_any;
use crate::array::reduce::{Along, reduce, rounded_like, widened};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::graph::{Array, FEW_TERMS, Layout, Strided, is_thin};
use crate::ops::functions::{COMPLEX, CONJ, IMAG, REAL};
use crate::ops::operators::{ADD, MULTIPLY, NEGATE};
use crate::ops::reductions::SUM;
use crate::runtime::Buffer;
use crate::shape::{MAX_LEN, Shape};
use std::rc::Rc;

/// With no more terms than these, in an element and in all, a product takes less time than a launch.
const SMALL_TERMS: [usize; 2] = [16, 1 << 20];

/// From this many rows, columns and elements on, a matrix times a vector has a kernel of its own.
const STREAMED_FROM: [usize; 3] = [8, 1024, 1 << 20];

pub fn product(a: &Array, b: &Array) -> Result<Array> {
    product_of_any(a, b, product_of_floats)
}

fn product_of_floats(a: &Array, b: &Array) -> Result<Array> {
    if a.len() <= 1 || b.len() <= 1 {
        return multiply(a, b);
    } else if a.shape().rank() > 2 || b.shape().rank() > 2 {
        return Err(Error::Host);
    } else if a.shape().columns() != b.shape().rows() {
        return Err(Error::DIMENSIONS);
    }
    let (m, k, n) = (a.shape().rows(), a.shape().columns(), b.shape().columns());
    let shape = Shape::new(&[m, n])?;
    let elem = a.elem().promote(b.elem());
    let elem = if elem == Elem::Bool { precision_of(a) } else { elem };
    let (a, b) = (a.cast(elem), b.cast(elem));
    let is_small = k <= SMALL_TERMS[0] && m * n * k <= SMALL_TERMS[1];
    // Complex sums would take too many registers.
    let thin = |long, short| -> Result<bool> {
        Ok(is_thin(a.device(), long, short)
            && !is_ones(&a)
            && !is_ones(&b)
            && !a.settled_elem()?.promote(b.settled_elem()?).is_complex())
    };
    if let Some(column) = streamed(&a, &b)? {
        Ok(column.reshape(shape))
    } else if m * n * k > MAX_LEN {
        blocked(&a, &b)
    } else if thin(k, [m, n])? {
        Ok(terms(&a, &b, true)?.sum_thin(0, shape))
    } else if thin(m, [k, n])? {
        // Every row would compute all of it again.
        if !b.is_at_hand() {
            b.buffer()?;
        }
        Ok(terms(&a, &b, false)?.sum_thin(2, shape))
    } else if m == 1 || n == 1 || k <= FEW_TERMS || is_small {
        Ok(fused(&a, &b)?.reshape(shape))
    } else {
        blocked(&a, &b)
    }
}

/// The product as a column, if it is one for `matvec`.
fn streamed(a: &Array, b: &Array) -> Result<Option<Array>> {
    let (m, k, n) = (a.shape().rows(), a.shape().columns(), b.shape().columns());
    let large = [m * n, k, a.len().max(b.len())]
        .iter()
        .zip(STREAMED_FROM)
        .all(|(&size, least)| size >= least);
    if !large || m.min(n) > 1 || a.device().info.is_cpu {
        return Ok(None);
    }
    let (matrix, vector) = if n == 1 { (a.clone(), b) } else { (transpose(b)?, a) };
    if !matrix.is_at_hand()
        || matrix.settled_elem()?.is_complex()
        || vector.settled_elem()?.is_complex()
    {
        return Ok(None);
    }
    let factor = Factor::new(&matrix)?;
    let (block, form) = factor.operand();
    matvec::multiply(factor.scale, block, form != Form::Plain, m * n, vector).map(Some)
}

/// The sums of all `m*n*k` terms, ordered so that neighbouring terms read neighbours in memory.
fn fused(a: &Array, b: &Array) -> Result<Array> {
    let (m, k, n) = (a.shape().rows(), a.shape().columns(), b.shape().columns());
    for (factor, times) in [(a, n), (b, m)] {
        if k > 1 && times > 1 {
            factor.prepare_to_repeat()?;
        }
    }
    if !is_ones(a)
        && !is_ones(b)
        && m.min(n) > 1
        && (2..=FEW_TERMS).contains(&k)
        && m * n * k > SMALL_TERMS[1]
    {
        return outer_products(a, b);
    }
    let k_first =
        if n == 1 { m == 1 || a.lies_transposed() } else { m == 1 && !b.lies_transposed() };
    let terms = terms(a, b, k_first)?;
    if k == 1 {
        Ok(terms)
    } else {
        let along = Along::Axis(if k_first { 0 } else { 2 });
        Ok(rounded_like(reduce(&SUM, &widened(&terms), along)?, &terms))
    }
}

/// Their sum, spelt out, so that a work-item can have the loads of several elements in flight.
fn outer_products(a: &Array, b: &Array) -> Result<Array> {
    let (m, k, n) = (a.shape().rows(), a.shape().columns(), b.shape().columns());
    let shape = Shape::new(&[m, n])?;
    let outer = |l: usize| {
        let column = a.view(shape.clone(), Layout::strided((l * m) as i64, [(m, 1), (n, 0)]))?;
        let row = b.view(shape.clone(), Layout::strided(l as i64, [(m, 0), (n, k as i64)]))?;
        multiply(&column, &row)
    };
    (1..k).try_fold(outer(0)?, |sum, l| binary(&ADD, &sum, &outer(l)?))
}

fn is_ones(factor: &Array) -> bool {
    !factor.elem().is_complex() && factor.as_constant().is_some_and(|value| value.parts().0 == 1.0)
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
    match (is_ones(a), is_ones(b)) {
        (true, _) => right(),
        (_, true) => left(),
        _ => multiply(&left()?, &right()?),
    }
}

fn blocked(a: &Array, b: &Array) -> Result<Array> {
    let (elem, other) = (a.settled_elem()?, b.settled_elem()?);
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
        alpha: a.scale * b.scale,
        a: a.operand(),
        b: b.operand(),
        beta: 0.0,
        c: Block { buffer: &result, offset: 0, ld: m },
        part: if m == n { a.symmetry_with(&b) } else { Part::All },
    }
    .run(device)?;
    Ok(Array::from_buffer(device, Shape::new(&[m, n])?, elem, result))
}

/// A multiple of a stored matrix, or of its transpose or adjoint.
struct Factor {
    buffer: Rc<Buffer>,
    offset: usize,
    ld: usize,
    form: Form,
    scale: f64,
}

impl Factor {
    fn new(array: &Array) -> Result<Self> {
        let (scale, array) = without_scale(array);
        let conjugated = array.operands_of(&CONJ).filter(|_| array.elem().is_complex());
        let (rows, columns) = (array.shape().rows() as i64, array.shape().columns() as i64);
        let source = conjugated.map(|operands| operands[0].clone()).filter(Array::lies_transposed);
        let Strided { buffer, offset, strides } = source.as_ref().unwrap_or(&array).strided()?;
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
        Ok(Self { buffer, offset, ld: ld as usize, form, scale })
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

/// Takes off a pending sign or doubling, as in `-A*B` and `2*A*B`. Applied to the result instead,
/// these round no differently.
fn without_scale(array: &Array) -> (f64, Array) {
    let is_real = |factor: &Array| {
        factor.elem() == array.elem() && matches!(factor.elem(), Elem::F32 | Elem::F64)
    };
    let exact = |factor: &Array| {
        factor.as_constant().map(|value| value.parts().0).filter(|x| matches!(x.abs(), 1.0 | 2.0))
    };
    let scaled = |[scale, rest]: [&Array; 2]| {
        let whole = is_real(scale) && is_real(rest) && rest.shape() == array.shape();
        Some((exact(scale).filter(|_| whole)?, rest.clone()))
    };
    let found = match (array.operands_of(&NEGATE), array.operands_of(&MULTIPLY).as_deref()) {
        (Some(operands), _) if is_real(&operands[0]) => Some((-1.0, operands[0].clone())),
        (_, Some([x, y])) => scaled([x, y]).or_else(|| scaled([y, x])),
        _ => None,
    };
    found.unwrap_or_else(|| (1.0, array.clone()))
}

/// A square matrix to a whole power, by squaring.
pub fn power(base: &Array, exponent: u32) -> Result<Array> {
    let Some(top) = exponent.checked_ilog2() else {
        let one =
            Array::constant(base.device(), Shape::scalar(), Scalar::ONE, base.settled_elem()?);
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
