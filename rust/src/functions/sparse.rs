//! Sparse GPU matrices as Scilab sees them. They exist for products, for building the matrices of
//! those, and for sums by index: most other functions find no dense matrix in them, and so run on the host.

use super::call::{gpu, real};
use super::floats::expect_floats;
use super::{Call, Form, Function, Output, Outputs, Resource, Role, Value};
use crate::array::concat::concatenate;
use crate::array::reduce::Along;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::linalg::sparse::Sparse;
use crate::linalg::sparse::triplets::{Triplets, whole};
use crate::ops::operators::ADD;
use crate::ops::reductions::GREATEST;
use crate::ops::{Op, Yields};
use crate::order::scan::Running;
use crate::order::totals::total;
use crate::run::Array;
use crate::shape::{MAX_LEN, Shape};
use std::rc::Rc;

/// What `type` gives for a sparse matrix.
pub(super) const TYPE_CODE: f64 = 5.0;

impl Resource for Sparse {
    fn form(&self) -> (Form, Elem) {
        (Form::Sparse, self.elem())
    }

    fn shape(&self) -> Shape {
        let [rows, columns] = self.dims();
        Shape::sparse(rows, columns)
    }

    fn bytes(&self) -> usize {
        self.stored_bytes()
    }

    fn describe(&self) -> Result<String> {
        let (shape, elem, count) = (self.shape(), self.elem().name(), self.entry_count()?);
        Ok(format!("{shape} {elem} sparse GPU matrix, nnz = {count}"))
    }

    fn fetch(&self) -> Result<Output> {
        let (places, values) = self.entries()?;
        let places = Output::Numbers(Shape::new(&[values.len(), 2])?, places);
        Ok(Output::Sparse(self.shape(), Box::new([places, Output::Fetch(values)])))
    }
}

pub fn rows() -> Vec<Function> {
    // The gateway's value counts its elements in an int, which a sparse matrix may overflow.
    let query = |name, inputs, run| Function::new(Role::Query, name, inputs, run);
    vec![
        query("size", 0..=super::MANY, size).outputs(super::MANY),
        Function::replaces("sparse", 1..=3, sparse).note("boolean values"),
        Function::replaces("full", 1..=1, full),
        Function::replaces("spget", 1..=1, spget).outputs(3),
    ]
}

fn sparse(call: &mut Call) -> Result<Outputs> {
    let k = call.args.len().min(2) - 1;
    if k == 0 && is_sparse(call, 0) {
        return output(operand(call, 0, false)?);
    }
    let values = call.array(k)?;
    if values.len() == 0 || values.shape().rank() > 2 || !values.elem().is_float() {
        return Err(Error::fallback(Reason::TypeOrSize));
    }
    let entries = if k == 0 { Triplets::of_dense(&values) } else { given(call, &values)?.summed() };
    output(Sparse::from_ordered(entries?)?)
}

/// The triplets of `sparse(ij, values, mn)`, checked.
fn given(call: &mut Call, values: &Array) -> Result<Triplets> {
    // An index below 1, or NaN, is given a place beyond any matrix.
    static PLACE: Op = Op {
        yields: Yields::Exactly(Elem::U32),
        real: "$0 >= 1 ? convert_uint_sat($0) - 1 : UINT_MAX",
        ..Op::UNARY
    };
    let (indices, len) = (real(call.array_in(0, false)?)?, values.len());
    if indices.shape().dims() != [len, 2] {
        return Err(Error::fallback(Reason::Size));
    }
    let column = Shape::column(len)?;
    let place = |first: usize| Array::map(&PLACE, &[&indices.run_from(first, column.clone())?]);
    let places = [place(0)?, place(len)?];
    let last = places.each_ref().map(|place| place.fold_all(&GREATEST));
    let needed = [last[0].scalar_beside(&last[1..])?, last[1].scalar()?]
        .map(|last| last.parts().0 as usize + 1);
    let dims = match call.args.get(2) {
        None => needed,
        Some(_) => expect_floats(call, 2).and_then(|()| call.sizes(2..3))?[..]
            .try_into()
            .map_err(|_| Error::fallback(Reason::Value))?,
    };
    if (0..2).any(|axis| !(needed[axis]..=MAX_LEN).contains(&dims[axis])) {
        return Err(Error::fallback(Reason::Size));
    }
    Ok(Triplets { shape: Shape::sparse(dims[0], dims[1]), places, values: values.reshape(column) })
}

/// The first argument, if it is a sparse GPU matrix of a size other than zero.
fn sized(call: &Call) -> Result<Rc<Sparse>> {
    call.resource::<Sparse>(0)
        .filter(|sparse| sparse.shape().len() > 0)
        .ok_or(Error::fallback(Reason::TypeOrSize))
}

fn filled(call: &Call) -> Result<Rc<Sparse>> {
    let sparse = sized(call)?;
    require(sparse.entry_count()? > 0, Reason::Empty).map(|()| sparse)
}

fn full(call: &mut Call) -> Result<Outputs> {
    gpu(if is_sparse(call, 0) { sized(call)?.dense()? } else { call.array(0)? })
}

fn spget(call: &mut Call) -> Result<Outputs> {
    let Triplets { shape, places, values } = filled(call)?.ordered_triplets()?;
    let places = concatenate(&places, 1)?;
    let indices = Array::map(&ADD, &[&places, &whole(&places, 1)])?.cast(Elem::F64);
    let size = Output::Numbers(Shape::row(2)?, vec![shape.rows() as f64, shape.columns() as f64]);
    Ok([Output::Gpu(indices), Output::Gpu(values), size].into_iter().take(call.outputs).collect())
}

/// The sparse row or column of the sums along an axis, with the shape given.
fn sums_along(axis: usize, shape: Shape, mut triplets: Triplets) -> Result<Outputs> {
    let Triplets { places, values, .. } = &mut triplets;
    places[axis] =
        Array::constant(values.device(), values.shape().clone(), Scalar::ZERO, Elem::U32);
    output(Sparse::from_ordered(Triplets { shape, ..triplets }.summed()?)?)
}

pub(super) fn sum(call: &mut Call) -> Result<Outputs> {
    let sparse = filled(call)?;
    let [rows, columns] = sparse.dims();
    match call.along(1, &sparse.shape())? {
        _ if call.args.len() > 2 => Err(Error::fallback(Reason::Form)),
        Along::All => Output::Fetch(total(Running::Sum, &sparse.values()?, Along::All)?).only(),
        Along::Axis(0) => sums_along(0, Shape::sparse(1, columns), sparse.triplets()?),
        Along::Axis(1) => match sparse.row_sums()? {
            Some(sums) => output(sums),
            None => sums_along(1, Shape::sparse(rows, 1), sparse.triplets()?),
        },
        Along::Axis(_) => Err(Error::fallback(Reason::Form)),
    }
}

pub(super) fn diag(call: &mut Call) -> Result<Outputs> {
    let sparse = filled(call)?;
    require(call.args.len() == 1 && sparse.shape().len() > 1, Reason::Form)?;
    output(if sparse.dims().contains(&1) { sparse.on_diagonal()? } else { sparse.diagonal()? })
}

fn size(call: &mut Call) -> Result<Outputs> {
    match call.resource::<Sparse>(0).filter(|_| call.args.len() == 2 && call.outputs == 1) {
        Some(sparse) if call.text(1) == Some("*") => Output::count(sparse.shape().len()).only(),
        _ => super::queries::size_only(call),
    }
}

pub(super) fn is_sparse(call: &Call, k: usize) -> bool {
    matches!(call.args[k], Value::Sparse(_)) || call.resource::<Sparse>(k).is_some()
}

fn output(sparse: Sparse) -> Result<Outputs> {
    Output::Resource(Rc::new(sparse)).only()
}

fn operand(call: &mut Call, k: usize, single: bool) -> Result<Sparse> {
    match &call.args[k] {
        Value::Sparse(host) => Sparse::upload(host, &call.device()?, single),
        _ => {
            call.resource::<Sparse>(k).map(Rc::unwrap_or_clone).ok_or(Error::fallback(Reason::Type))
        }
    }
}

pub(super) fn gpu_array(call: &mut Call, precision: Option<Elem>) -> Result<Outputs> {
    let sparse = operand(call, 0, precision == Some(Elem::F32))?;
    output(sparse.in_precision(precision.unwrap_or(sparse.elem().real()))?)
}

/// An operation on two sparse matrices, neither a scalar nor without entries, for which Scilab has rules of its own.
fn combine(
    call: &mut Call,
    operation: impl FnOnce(Sparse, Sparse) -> Result<Sparse>,
) -> Result<Outputs> {
    let resident =
        (0..2).find_map(|k| call.resource::<Sparse>(k)).ok_or(Error::fallback(Reason::Type))?;
    let mut beside = |k: usize| {
        let (device, single) = (resident.device(), resident.elem().is_single());
        let sparse = match &call.args[k] {
            Value::Sparse(host) => Sparse::upload(host, device, single)?,
            _ => operand(call, k, single)?,
        };
        if !Rc::ptr_eq(sparse.device(), device) {
            return Err(Error::MixedDevices);
        }
        require(sparse.shape().len() > 1 && sparse.entry_count()? > 0, Reason::Empty)
            .map(|()| sparse)
    };
    let result = beside(0).and_then(|a| operation(a, beside(1)?));
    // Listing the terms takes more memory than the result does, and than Scilab needs.
    output(result.map_err(|error| match error {
        Error::OutOfMemory { .. } | Error::TooLarge { .. } => Error::fallback(Reason::Limit),
        other => other,
    })?)
}

/// The first operand plus `sign` times the second.
pub(super) fn addition(call: &mut Call, sign: f64) -> Result<Outputs> {
    combine(call, |a, b| {
        require(a.dims() == b.dims(), Reason::Size)?;
        a.plus(&b.scaled([sign, 1.0]).ok_or(Error::fallback(Reason::Value))?)
    })
}

pub(super) fn transpose(call: &mut Call, conjugate: bool) -> Result<Outputs> {
    output(operand(call, 0, false)?.transposed(conjugate))
}

pub(super) fn scaled(call: &Call, k: usize, by: [f64; 2]) -> Result<Outputs> {
    output(
        call.resource::<Sparse>(k)
            .and_then(|sparse| sparse.scaled(by))
            .ok_or(Error::fallback(Reason::Value))?,
    )
}

/// A product whose factor number `k` is sparse. Scilab has rules of its own for a scalar, and
/// gives a sparse result unless the other factor is a dense matrix of doubles.
pub(super) fn multiplication(call: &mut Call, k: usize) -> Result<Outputs> {
    let (shape, elem) = match &call.args[1 - k] {
        Value::Gpu { array, .. } => (array.shape(), array.elem()),
        Value::Host(host) => (&host.shape, host.elem),
        _ => {
            return combine(call, |a, b| {
                require(a.dims()[1] == b.dims()[0], Reason::Size).and_then(|()| a.times_sparse(&b))
            });
        }
    };
    if shape.len() == 1 && elem == Elem::F64 {
        return scaled(call, k, [call.number(1 - k)?, 1.0]);
    } else if shape.len() <= 1 || shape.rank() > 2 || !elem.is_float() {
        return Err(Error::fallback(Reason::TypeOrSize));
    }
    let sparse = operand(call, k, elem.is_single())?;
    if sparse.shape().len() <= 1 || sparse.entry_count()? == 0 {
        return Err(Error::fallback(Reason::Empty));
    }
    let dense = match &call.args[1 - k] {
        Value::Host(host) => host.operand(sparse.device(), sparse.elem().is_single())?,
        _ => call.array(1 - k)?,
    };
    Output::collapsed(if k == 0 { sparse.times(&dense)? } else { sparse.after(&dense)? }).only()
}
