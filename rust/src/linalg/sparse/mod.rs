//! Sparse matrices on the device.

mod algebra;
mod pattern;
mod rows;
pub mod triplets;

use crate::array::arrange::transpose;
use crate::array::elementwise::{unary, with_number};
use crate::array::host::Host;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::ops::functions::CONJ;
use crate::ops::operators::{DIVIDE, MULTIPLY};
use crate::run::{Array, Held};
use crate::runtime::{Device, require_host_room};
use crate::shape::Shape;
use pattern::Pattern;
use rows::Rows;
use std::cell::OnceCell;
use std::rc::Rc;
use triplets::Triplets;

/// A regular sparse matrix, borrowed from Scilab for one call.
#[derive(Clone)]
pub struct HostSparse<'a> {
    pub shape: Shape,
    /// Each entry's row and column, from 1, in the order of the rows.
    pub places: [&'a [u32]; 2],
    /// A column.
    pub values: Host<'a>,
}

/// The forms of one matrix. Each but the first that it has is made when it is needed.
#[derive(Default)]
struct Forms {
    /// A stored column with its zeros, as sums and diagonals come. Most go straight to `full`.
    dense: Option<Held>,
    rows: OnceCell<Rows>,
    /// For products, because scattering sums would not repeat exactly.
    transpose: OnceCell<Rows>,
}

/// A sparse matrix, or its transpose or adjoint. Cloning shares the storage.
#[derive(Clone)]
pub struct Sparse {
    shape: Shape,
    forms: Rc<Forms>,
    transposed: bool,
    conjugated: bool,
    /// Every stored value is multiplied by the first and divided by the second.
    factor: [f64; 2],
}

impl Sparse {
    pub fn upload(host: &HostSparse, device: &Rc<Device>, single: bool) -> Result<Self> {
        let pattern = Pattern::new(host.shape.rows(), host.places)?;
        Ok(Self::new(Rows::new(host.shape.clone(), &pattern, host.values.upload(device, single)?)?))
    }

    /// The places must all differ, and be in the order of the rows.
    pub fn from_ordered(triplets: Triplets) -> Result<Self> {
        Rows::from_ordered(triplets).map(Self::new)
    }

    fn new(rows: Rows) -> Self {
        let shape = rows.shape.clone();
        let forms = Rc::new(Forms { rows: rows.into(), ..Forms::default() });
        Self { shape, forms, transposed: false, conjugated: false, factor: [1.0; 2] }
    }

    /// A column made from its stored values, with their factor and conjugation.
    fn with_column(&self, column: Array) -> Result<Self> {
        column.buffer()?;
        let (shape, conjugated) =
            (Shape::sparse(column.len(), 1), self.conjugated && column.elem().is_complex());
        let forms = Rc::new(Forms { dense: Some(Held::new(column)), ..Forms::default() });
        Ok(Self { shape, forms, transposed: false, conjugated, factor: self.factor })
    }

    fn stored_values(&self) -> &Array {
        let listed = self.forms.rows.get().map(|rows| &rows.values);
        self.forms.dense.as_ref().or(listed).expect("it has some form")
    }

    fn rows(&self) -> Result<&Rows> {
        made_once(&self.forms.rows, || {
            Rows::from_ordered(Triplets::of_dense(self.stored_values())?)
        })
    }

    pub fn in_precision(&self, precision: Elem) -> Result<Self> {
        if precision == self.elem().real() {
            return Ok(self.clone());
        }
        let rows = self.rows()?;
        let values = self.with_factor(Array::clone(&rows.values))?.cast(precision);
        let rows = Rows::new(self.shape.clone(), &rows.pattern()?, values)?;
        Ok(Self { transposed: self.transposed, conjugated: self.conjugated, ..Self::new(rows) })
    }

    pub fn device(&self) -> &Rc<Device> {
        self.stored_values().device()
    }

    pub fn elem(&self) -> Elem {
        self.stored_values().elem()
    }

    pub fn dims(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.shape.dim(axis ^ usize::from(self.transposed)))
    }

    pub fn entry_count(&self) -> Result<usize> {
        Ok(self.rows()?.values.len())
    }

    pub fn stored_bytes(&self) -> usize {
        let Forms { dense, rows, transpose } = &*self.forms;
        let listed = [rows, transpose].map(|form| form.get().map_or(0, Rows::bytes));
        dense.as_deref().map_or(0, Array::bytes) + listed[0] + listed[1]
    }

    pub fn transposed(&self, conjugate: bool) -> Self {
        let conjugated = self.elem().is_complex() && self.conjugated != conjugate;
        Self { transposed: !self.transposed, conjugated, ..self.clone() }
    }

    /// `None` for a fraction so extreme that it matters whether it comes before or after a sum.
    pub fn scaled(&self, [times, over]: [f64; 2]) -> Option<Self> {
        let factor = [self.factor[0] * times, self.factor[1] * over];
        let most = if self.elem().is_single() { 1e12 } else { 1e50 };
        let sizes = [factor[0], factor[1], factor[0] / factor[1]].map(f64::abs);
        let is_modest = sizes.iter().all(|size| (1.0 / most..=most).contains(size));
        is_modest.then(|| Self { factor, ..self.clone() })
    }

    fn with_factor(&self, array: Array) -> Result<Array> {
        let mut steps =
            [&MULTIPLY, &DIVIDE].into_iter().zip(self.factor).filter(|step| step.1 != 1.0);
        steps.try_fold(array, |array, (op, number)| with_number(op, &array, number))
    }

    /// The one-based rows of the entries followed by their columns, and their values.
    pub fn entries(&self) -> Result<(Vec<f64>, Array)> {
        let pattern = self.rows()?.pattern()?;
        // Two numbers for each entry, in a list that grows.
        require_host_room(4 * pattern.columns.len() * size_of::<f64>())?;
        let places = pattern.row_of_each().chain(pattern.columns.iter().copied());
        let mut places: Vec<_> = places.map(|place| f64::from(place + 1)).collect();
        if self.transposed {
            places.rotate_left(pattern.columns.len());
        }
        Ok((places, self.values()?))
    }

    pub fn values(&self) -> Result<Array> {
        self.values_of(self.rows()?)
    }

    fn values_of(&self, rows: &Rows) -> Result<Array> {
        if rows.values.len() == 0 {
            return Ok(Array::clone(&rows.values));
        }
        let values = self.with_factor(Array::clone(&rows.values))?;
        if self.conjugated { unary(&CONJ, &values) } else { Ok(values) }
    }

    /// Its own rows, rather than those of the matrix of which it is the transpose.
    fn own_rows(&self) -> Result<&Rows> {
        match self.transposed {
            true => made_once(&self.forms.transpose, || self.rows()?.transposed()),
            false => self.rows(),
        }
    }

    /// The entries, in no particular order.
    pub fn triplets(&self) -> Result<Triplets> {
        let ([rows, columns], mut places) = (self.dims(), self.rows()?.places()?);
        places.rotate_left(self.transposed.into());
        Ok(Triplets { shape: Shape::sparse(rows, columns), places, values: self.values()? })
    }

    /// The entries in the order of the rows.
    pub fn ordered_triplets(&self) -> Result<Triplets> {
        if self.transposed { self.triplets()?.summed() } else { self.triplets() }
    }

    pub fn dense(&self) -> Result<Array> {
        match self.forms.dense.as_ref().filter(|_| self.factor == [1.0; 2] && !self.conjugated) {
            Some(column) => Ok(column.reshape(Shape::new(&self.dims())?)),
            None => self.triplets()?.dense(),
        }
    }

    /// The main diagonal, as a column.
    pub fn diagonal(&self) -> Result<Self> {
        self.with_column(self.rows()?.diagonal()?.demote())
    }

    /// The sum of each row, where a product gives that for less than sorting the entries would.
    pub fn row_sums(&self) -> Result<Option<Self>> {
        let (rows, columns) = (self.rows()?, self.shape.columns());
        if self.transposed || columns > rows.values.len() {
            return Ok(None);
        }
        let ones = Array::constant(
            self.device(),
            Shape::column(columns)?,
            Scalar::ONE,
            self.elem().real(),
        );
        self.with_column(rows.times(&ones, false)?).map(Some)
    }

    /// `self * x`.
    pub fn times(&self, x: &Array) -> Result<Array> {
        if !Rc::ptr_eq(self.device(), x.device()) {
            return Err(Error::MixedDevices);
        } else if self.dims()[1] != x.shape().rows() {
            return Err(Error::DIMENSIONS);
        }
        self.with_factor(self.own_rows()?.times(x, self.conjugated)?)
    }

    /// `x * self`.
    pub fn after(&self, x: &Array) -> Result<Array> {
        transpose(&self.transposed(false).times(&transpose(x)?)?)
    }
}

fn made_once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}
