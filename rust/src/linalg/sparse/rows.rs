//! A sparse matrix stored by rows, and its kernels.

use super::made_once;
use super::pattern::{Batches, Pattern};
use super::triplets::{Triplets, whole};
use crate::codegen::fixed::{Fixed, defines, fitting_group};
use crate::elem::Elem;
use crate::error::Result;
use crate::ops::operators::SUBTRACT;
use crate::order::runs::{FIRST_FROM, counts_below, runs_of_each, sort_keys};
use crate::order::sort::take;
use crate::run::{Array, Held, evaluate_all};
use crate::runtime::{Arg, Buffer, Device, Range};
use crate::shape::Shape;
use std::cell::OnceCell;
use std::rc::Rc;

const SOURCE: &[&str] = &[include_str!("multiply.cl")];
pub(super) const SEARCH: &[&str] = &[FIRST_FROM, include_str!("search.cl")];
/// The entries that each work-item loads at once.
const ENTRIES_PER_ITEM: usize = 4;
/// The columns of a dense factor for which a work-group reuses its entries.
const COLUMNS_PER_GROUP: usize = 8;
/// NVIDIA's limit on the second dimension of a launch.
const MAX_GROUPS_ACROSS: usize = 65535;

/// A matrix stored by rows.
pub(super) struct Rows {
    pub shape: Shape,
    pub starts: Rc<Buffer>,
    pub columns: Rc<Buffer>,
    /// A stored column. The hold keeps a variable that shares it from writing in place.
    pub values: Held,
    /// Made on the host, so not before a product needs it.
    sharing: OnceCell<Sharing>,
}

/// `Batches` on the device.
struct Sharing {
    batches: Buffer,
    long_rows: Buffer,
    pieces: usize,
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
    pub fn new(shape: Shape, pattern: &Pattern, values: Array) -> Result<Self> {
        let device = values.device().clone();
        values.buffer()?;
        Ok(Self {
            shape,
            starts: Rc::new(device.upload(&pattern.starts)?),
            columns: Rc::new(device.upload(&pattern.columns)?),
            values: Held::new(values),
            sharing: Sharing::new(&device, &pattern.starts)?.into(),
        })
    }

    pub fn from_ordered(triplets: Triplets) -> Result<Self> {
        let Triplets { shape, places: [rows, columns], values } = triplets;
        if values.len() == 0 {
            let pattern = Pattern::new(shape.rows(), [&[]; 2])?;
            return Self::new(shape, &pattern, values);
        }
        evaluate_all(&[rows.clone(), columns.clone(), values.clone()])?;
        let starts = counts_below(values.device(), &*rows.buffer()?, rows.len(), shape.rows() + 1)?;
        let (columns, values) = (columns.buffer()?, Held::new(values));
        Ok(Self { shape, starts: Rc::new(starts), columns, values, sharing: OnceCell::new() })
    }

    fn fetch(&self, table: &Buffer) -> Result<Vec<u32>> {
        self.values.device().download(table, 0..table.bytes() / size_of::<u32>())
    }

    pub fn pattern(&self) -> Result<Pattern> {
        Ok(Pattern { starts: self.fetch(&self.starts)?, columns: self.fetch(&self.columns)? })
    }

    /// The first entry of each row, from 0, and then the count of entries.
    pub fn starts(&self) -> Result<Array> {
        let shape = Shape::column(self.shape.rows() + 1)?;
        Ok(Array::from_buffer(self.values.device(), shape, Elem::U32, self.starts.clone()))
    }

    pub fn columns(&self) -> Array {
        let (device, shape) = (self.values.device(), self.values.shape().clone());
        Array::from_buffer(device, shape, Elem::U32, self.columns.clone())
    }

    /// Each entry's row and column, from 0.
    pub fn places(&self) -> Result<[Array; 2]> {
        if self.values.len() == 0 {
            return Ok([self.columns(), self.columns()]);
        }
        let rows = runs_of_each(&self.starts()?, self.values.len())?;
        Ok([Array::map(&SUBTRACT, &[&rows, &whole(&rows, 1)])?, self.columns()])
    }

    pub fn transposed(&self) -> Result<Self> {
        let shape = Shape::sparse(self.shape.columns(), self.shape.rows());
        let ([rows, columns], values) = (self.places()?, Array::clone(&self.values));
        if values.len() == 0 {
            return Self::from_ordered(Triplets { shape, places: [columns, rows], values });
        }
        let [columns, origins] = sort_keys(columns, shape.rows())?;
        let (places, values) = ([columns, take(&rows, &origins)?], take(&values, &origins)?);
        Self::from_ordered(Triplets { shape, places, values })
    }

    pub fn diagonal(&self) -> Result<Array> {
        let (device, elem) = (self.values.device(), self.values.elem());
        let len = self.shape.rows().min(self.shape.columns());
        let (values, found) = (self.values.buffer()?, device.alloc(len * elem.bytes())?);
        let [a, b, c, d] = [&*self.starts, &self.columns, &values, &found].map(Arg::Buffer);
        let (kernel, range) = (
            Fixed("diagonal", SEARCH).kernel(device, elem, &[])?,
            Range::covering(len, device.group_size()),
        );
        device.launch(&kernel, range, &[a, b, c, d, Arg::value(&(len as u32))])?;
        Ok(Array::from_buffer(device, Shape::column(len)?, elem, found))
    }

    /// What it takes from the budget.
    pub fn bytes(&self) -> usize {
        let sharing = self
            .sharing
            .get()
            .map_or(0, |made| made.batches.capacity() + made.long_rows.capacity());
        let values = self.values.buffer().map_or(0, |stored| stored.capacity());
        self.starts.capacity() + self.columns.capacity() + values + sharing
    }

    pub fn times(&self, x: &Array, conjugated: bool) -> Result<Array> {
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

/// Five complex doubles for each work-item must fit in local memory.
fn group_size(device: &Device) -> usize {
    fitting_group(device, device.group_size(), (ENTRIES_PER_ITEM + 1) * Elem::C64.bytes())
}
