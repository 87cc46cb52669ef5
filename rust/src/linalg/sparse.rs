//! Sparse matrices on the device, and their products with dense ones.

use super::pattern::{Batches, Pattern};
use super::triplets::{Triplets, whole};
use crate::array::arrange::transpose;
use crate::array::elementwise::{unary, with_number};
use crate::array::host::Host;
use crate::codegen::fixed::{Fixed, defines, fitting_group};
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::graph::{Array, Axis, Held, Layout, Pick, evaluate_all};
use crate::ops::functions::CONJ;
use crate::ops::operators::{MULTIPLY, SUBTRACT};
use crate::order::runs::counts_below;
use crate::runtime::{Arg, Buffer, Device, Range};
use crate::shape::Shape;
use std::cell::OnceCell;
use std::rc::Rc;

const SOURCE: &[&str] = &[include_str!("sparse.cl")];
const DIAGONAL: Fixed = Fixed("diagonal", &[include_str!("diagonal.cl")]);
/// The entries that each work-item loads at once.
const ENTRIES_PER_ITEM: usize = 4;
/// The columns of a dense factor for which a work-group reuses its entries.
const COLUMNS_PER_GROUP: usize = 8;
/// NVIDIA's limit on the second dimension of a launch.
const MAX_GROUPS_ACROSS: usize = 65535;

/// A regular sparse matrix, borrowed from Scilab for one call.
#[derive(Clone)]
pub struct HostSparse<'a> {
    pub shape: Shape,
    /// Each entry's row and column, from 1, in the order of the rows.
    pub places: [&'a [u32]; 2],
    /// A column.
    pub values: Host<'a>,
}

/// A matrix stored by rows.
struct Rows {
    shape: Shape,
    starts: Buffer,
    columns: Rc<Buffer>,
    /// A stored column. The hold keeps a variable that shares it from writing in place.
    values: Held,
    /// Made on the host, so not before a product needs it.
    sharing: OnceCell<Sharing>,
}

/// `Batches` on the device.
struct Sharing {
    batches: Buffer,
    long_rows: Buffer,
    pieces: usize,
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
    /// Multiplies every stored value.
    factor: f64,
}

impl Sharing {
    fn new(device: &Device, starts: &[u32]) -> Result<Self> {
        let group = group_size(device);
        let Batches { batches, long_rows, pieces } =
            Batches::new(starts, group, group * ENTRIES_PER_ITEM);
        Ok(Self {
            batches: device.upload(&batches)?,
            long_rows: device.upload(&long_rows)?,
            pieces,
        })
    }
}

impl Rows {
    fn new(shape: Shape, pattern: &Pattern, values: Array) -> Result<Self> {
        let device = values.device().clone();
        values.buffer()?;
        Ok(Self {
            shape,
            starts: device.upload(&pattern.starts)?,
            columns: Rc::new(device.upload(&pattern.columns)?),
            values: Held::new(values),
            sharing: Sharing::new(&device, &pattern.starts)?.into(),
        })
    }

    fn from_ordered(triplets: Triplets) -> Result<Self> {
        let Triplets { shape, places: [rows, columns], values } = triplets;
        if values.len() == 0 {
            let pattern = Pattern::new(shape.rows(), [&[]; 2]);
            return Self::new(shape, &pattern, values);
        }
        evaluate_all(&[rows.clone(), columns.clone(), values.clone()])?;
        let starts = counts_below(values.device(), &*rows.buffer()?, rows.len(), shape.rows() + 1)?;
        let (columns, values) = (columns.buffer()?, Held::new(values));
        Ok(Self { shape, starts, columns, values, sharing: OnceCell::new() })
    }

    fn fetch(&self, table: &Buffer) -> Result<Vec<u32>> {
        self.values.device().download(table, 0..table.bytes() / size_of::<u32>())
    }

    fn pattern(&self) -> Result<Pattern> {
        Ok(Pattern { starts: self.fetch(&self.starts)?, columns: self.fetch(&self.columns)? })
    }

    /// Each entry's row and column, from 0.
    fn places(&self) -> Result<[Array; 2]> {
        let (device, len, shape) = (self.values.device(), self.values.len(), self.values.shape());
        let columns = Array::from_buffer(device, shape.clone(), Elem::U32, self.columns.clone());
        if len == 0 {
            return Ok([columns.clone(), columns]);
        }
        // An entry's one-based row is the count of the rows that start before the next entry.
        let counts = counts_below(device, &self.starts, self.shape.rows(), len + 1)?;
        let counts = Array::from_buffer(device, Shape::column(len + 1)?, Elem::U32, counts);
        let rows = counts.run_from(1, shape.clone())?;
        Ok([Array::map(&SUBTRACT, &[&rows, &whole(&rows, 1)])?, columns])
    }

    fn transposed(&self) -> Result<Self> {
        let (pattern, origins) = self.pattern()?.transposed(self.shape.columns());
        let (device, len, column) = (self.values.device(), origins.len(), self.values.shape());
        let mut values = self.values.clone();
        if len > 1 {
            let list =
                Array::from_buffer(device, column.clone(), Elem::U32, device.upload(&origins)?);
            let axis = Axis { len, stride: 1, pick: Pick::Listed { list, bound: len } };
            values = values.view(column.clone(), Layout::new(0, [axis]))?;
        }
        Self::new(Shape::sparse(self.shape.columns(), self.shape.rows()), &pattern, values)
    }

    fn diagonal(&self) -> Result<Array> {
        let (device, elem) = (self.values.device(), self.values.elem());
        let len = self.shape.rows().min(self.shape.columns());
        let (values, found) = (self.values.buffer()?, device.alloc(len * elem.bytes())?);
        let [a, b, c, d] = [&self.starts, &self.columns, &values, &found].map(Arg::Buffer);
        let (kernel, range) =
            (DIAGONAL.kernel(device, elem, &[])?, Range::covering(len, device.group_size()));
        device.launch(&kernel, range, &[a, b, c, d, Arg::value(&(len as u32))])?;
        Ok(Array::from_buffer(device, Shape::column(len)?, elem, found))
    }

    fn bytes(&self) -> usize {
        let sharing =
            self.sharing.get().map_or(0, |made| made.batches.bytes() + made.long_rows.bytes());
        self.starts.bytes() + self.columns.bytes() + self.values.bytes() + sharing
    }

    fn times(&self, x: &Array, conjugated: bool) -> Result<Array> {
        let device = self.values.device();
        let Sharing { batches, long_rows, pieces } =
            made_once(&self.sharing, || Sharing::new(device, &self.fetch(&self.starts)?))?;
        let x = x.cast(self.values.elem().promote(x.elem()));
        let (input, values) = (x.buffer()?, self.values.buffer()?);
        let (elem, group) = (self.values.elem().promote(x.elem()), group_size(device));
        let defines = defines![
            V = self.values.elem(),
            X = x.elem(),
            V_COMPLEX = self.values.elem().is_complex(),
            X_COMPLEX = x.elem().is_complex(),
            CONJUGATED = conjugated,
            GROUP = group,
            HELD = ENTRIES_PER_ITEM,
        ];
        let (rows, columns) = (self.shape.rows(), x.shape().columns());
        let shape = Shape::new(&[rows, columns])?;
        let y = device.alloc(shape.len() * elem.bytes())?;
        let partials = device.alloc(Shape::new(&[*pieces, columns])?.len() * elem.bytes())?;
        let sizes = [self.shape.columns(), rows, *pieces, columns].map(|size| size as u32);
        let launch = |name: &'static str, table: &Buffer, buffers: &[&Buffer]| {
            let across = columns.div_ceil(COLUMNS_PER_GROUP).min(MAX_GROUPS_ACROSS);
            let groups = [table.bytes() / size_of::<[u32; 4]>(), across, 1];
            let buffers = [table].into_iter().chain(buffers.iter().copied());
            let args: Vec<_> = buffers.map(Arg::Buffer).chain([Arg::value(&sizes)]).collect();
            let range = Range { groups, group_size: [group, 1, 1] };
            let kernel = Fixed(name, SOURCE).kernel(device, elem, &defines)?;
            device.launch(&kernel, range, &args)
        };
        launch(
            "multiply_rows",
            batches,
            &[&self.starts, &self.columns, &values, &input, &y, &partials],
        )?;
        if *pieces > 0 {
            launch("join_rows", long_rows, &[&partials, &y])?;
        }
        Ok(Array::from_buffer(device, shape, elem, y))
    }
}

impl Sparse {
    pub fn upload(host: &HostSparse, device: &Rc<Device>, single: bool) -> Result<Self> {
        let pattern = Pattern::new(host.shape.rows(), host.places);
        Ok(Self::new(Rows::new(host.shape.clone(), &pattern, host.values.upload(device, single)?)?))
    }

    /// The places must all differ, and be in the order of the rows.
    pub fn from_ordered(triplets: Triplets) -> Result<Self> {
        Rows::from_ordered(triplets).map(Self::new)
    }

    fn new(rows: Rows) -> Self {
        let shape = rows.shape.clone();
        let forms = Rc::new(Forms { rows: rows.into(), ..Forms::default() });
        Self { shape, forms, transposed: false, conjugated: false, factor: 1.0 }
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
        let values = self.with_factor(rows.values.clone())?.cast(precision);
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

    /// `None` for a factor so extreme that it matters whether it comes before or after a sum.
    pub fn scaled(&self, by: f64) -> Option<Self> {
        let (factor, most) = (self.factor * by, if self.elem().is_single() { 1e12 } else { 1e50 });
        (1.0 / most..=most).contains(&factor.abs()).then(|| Self { factor, ..self.clone() })
    }

    fn with_factor(&self, array: Array) -> Result<Array> {
        if self.factor == 1.0 { Ok(array) } else { with_number(&MULTIPLY, &array, self.factor) }
    }

    /// The one-based rows of the entries followed by their columns, and their values.
    pub fn entries(&self) -> Result<(Vec<f64>, Array)> {
        let pattern = self.rows()?.pattern()?;
        let places = pattern.row_of_each().chain(pattern.columns.iter().copied());
        let mut places: Vec<_> = places.map(|place| f64::from(place + 1)).collect();
        if self.transposed {
            places.rotate_left(pattern.columns.len());
        }
        Ok((places, self.values()?))
    }

    pub fn values(&self) -> Result<Array> {
        let values = self.with_factor(self.rows()?.values.clone())?;
        if self.conjugated { unary(&CONJ, &values) } else { Ok(values) }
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
        match self.forms.dense.as_ref().filter(|_| self.factor == 1.0 && !self.conjugated) {
            Some(column) => Ok(column.reshape(Shape::new(&self.dims())?)),
            None => self.triplets()?.dense(),
        }
    }

    /// The main diagonal, as a column.
    pub fn diagonal(&self) -> Result<Self> {
        self.with_column(self.rows()?.diagonal()?.narrow())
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
        let rows = match self.transposed {
            true => made_once(&self.forms.transpose, || self.rows()?.transposed())?,
            false => self.rows()?,
        };
        self.with_factor(rows.times(x, self.conjugated)?)
    }

    /// `x * self`.
    pub fn after(&self, x: &Array) -> Result<Array> {
        transpose(&self.transposed(false).times(&transpose(x)?)?)
    }
}

fn made_once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

/// Five complex doubles for each work-item must fit in local memory.
fn group_size(device: &Device) -> usize {
    fitting_group(device, device.group_size(), (ENTRIES_PER_ITEM + 1) * Elem::C64.bytes())
}
