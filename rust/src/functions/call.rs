//! The arguments and results of one call.

use super::{Function, Session};
use crate::array::host::{self, Host};
use crate::array::reduce::Along;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::linalg::sparse::HostSparse;
use crate::run::Array;
use crate::runtime::{Device, require_host_room};
use crate::shape::{Dims, Shape};
use smallvec::{SmallVec, smallvec};
use std::any::Any;
use std::rc::Rc;

/// What a Scilab variable can hold on the device.
#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Form {
    Dense,
    Sparse,
    Image,
    Kernel,
}

/// Something other than a dense matrix that a Scilab variable holds on the device.
pub trait Resource: Any {
    /// What it is, and the type of its elements.
    fn form(&self) -> (Form, Elem);
    fn shape(&self) -> Shape;
    fn bytes(&self) -> usize;
    /// Its line in a display.
    fn describe(&self) -> Result<String>;
    /// What `gpuGet` gives.
    fn fetch(&self) -> Result<Output>;
}

#[derive(Clone)]
pub enum Value<'a> {
    Gpu {
        array: Array,
        /// Scilab drops it after this call.
        temporary: bool,
    },
    Resource(Rc<dyn Resource>),
    Host(Host<'a>),
    Sparse(Box<HostSparse<'a>>),
    /// A single string.
    Text(&'a str),
    /// A multiple of `eye()`, which takes its size from the other operand. As an index, `:`.
    Identity(Scalar, Elem),
    /// An index `a:s:b`, with any `$` filled in.
    Range {
        start: f64,
        step: f64,
        end: f64,
    },
    Other,
}

impl Value<'_> {
    pub fn as_gpu(&self) -> Option<&Array> {
        match self {
            Self::Gpu { array, .. } => Some(array),
            _ => None,
        }
    }

    pub fn as_resource<T: Resource>(&self) -> Option<Rc<T>> {
        match self {
            Self::Resource(resource) => (resource.clone() as Rc<dyn Any>).downcast().ok(),
            _ => None,
        }
    }

    /// Returns the size of any kind of matrix.
    pub fn shape(&self) -> Option<Shape> {
        match self {
            Self::Gpu { array, .. } => Some(array.shape().clone()),
            Self::Host(host) => Some(host.shape.clone()),
            Self::Sparse(host) => Some(host.shape.clone()),
            Self::Resource(resource) => Some(resource.shape()),
            _ => None,
        }
    }

    /// Returns the bytes that a transfer of the value would move.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Gpu { array, .. } => array.bytes(),
            Self::Host(host) => host.len() * host.elem.bytes(),
            Self::Resource(resource) if resource.bytes() == 0 => {
                resource.shape().len() * size_of::<f64>()
            }
            Self::Resource(resource) => resource.bytes(),
            _ => 0,
        }
    }

    /// Returns the value, if it is one regular real double.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Host(host) if host.len() == 1 && host.elem == Elem::F64 => {
                Some(host.get(0).parts().0)
            }
            _ => None,
        }
    }
}

pub enum Output {
    Gpu(Array),
    Resource(Rc<dyn Resource>),
    /// An array that becomes a regular matrix.
    Fetch(Array),
    Scalar(Scalar, Elem),
    Numbers(Shape, Vec<f64>),
    /// A regular sparse matrix, from the `[row, column]` of each entry and a column of their values.
    Sparse(Shape, Box<[Output; 2]>),
    /// A column of strings.
    Text(Vec<String>),
    /// Shown on the console; it gives no value.
    Print(String),
    /// A column of structs: the field names, then each struct's values.
    Records(Vec<&'static str>, Vec<Vec<Output>>),
}

pub type Outputs = SmallVec<[Output; 1]>;

impl Output {
    /// For a reduction, product, extraction or `find`: a 1x1 or empty result is regular.
    pub fn collapsed(array: Array) -> Self {
        if array.len() <= 1 { Self::Fetch(array) } else { Self::Gpu(array) }
    }

    pub fn number(value: f64) -> Self {
        Self::Scalar(Scalar::real(value), Elem::F64)
    }

    pub fn count(value: impl TryInto<u64>) -> Self {
        Self::number(value.try_into().map_or(f64::NAN, |value| value as f64))
    }

    pub fn boolean(value: bool) -> Self {
        Self::Scalar(Scalar::Whole(value.into()), Elem::Bool)
    }

    pub fn text(value: impl Into<String>) -> Self {
        Self::Text(vec![value.into()])
    }

    pub fn empty() -> Self {
        Self::Numbers(Shape::empty(), Vec::new())
    }

    pub fn record(fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        let (names, values) = fields.into_iter().unzip();
        Self::Records(names, vec![values])
    }

    /// As a call's only result.
    pub fn only(self) -> Result<Outputs> {
        Ok(smallvec![self])
    }
}

/// A call's only result, left on the device.
pub fn gpu(array: Array) -> Result<Outputs> {
    Output::Gpu(array).only()
}

/// Leaves a complex operand to Scilab.
pub fn real(array: Array) -> Result<Array> {
    if array.resolved_elem()?.is_complex() {
        Err(Error::fallback(Reason::Complex))
    } else {
        Ok(array)
    }
}

/// The accessors count arguments from 0. One that finds another kind of value than it asks for
/// falls back, so that Scilab words the refusal.
pub struct Call<'a> {
    pub function: &'static Function,
    pub args: &'a [Value<'a>],
    /// How many results are asked for; at least 1.
    pub outputs: usize,
    pub session: &'a mut Session,
}

impl Call<'_> {
    fn gpu_arrays(&self) -> impl Iterator<Item = &Array> {
        self.args.iter().filter_map(Value::as_gpu)
    }

    /// The device of the GPU arguments, or else the current one, started if need be.
    pub fn device(&mut self) -> Result<Rc<Device>> {
        let Some(first) = self.gpu_arrays().next() else { return self.session.device() };
        self.check_beside(first).map(|()| first.device().clone())
    }

    fn check_beside(&self, array: &Array) -> Result<()> {
        let same = self.gpu_arrays().all(|other| Rc::ptr_eq(other.device(), array.device()));
        if same { Ok(()) } else { Err(Error::MixedDevices) }
    }

    /// A matrix argument on the device. Beside a single-precision one, regular doubles are
    /// uploaded as singles.
    pub fn array(&mut self, k: usize) -> Result<Array> {
        self.array_in(k, matches!(self.args.get(k), Some(Value::Host(_))) && self.has_single())
    }

    pub fn has_single(&self) -> bool {
        self.session.makes_singles || self.gpu_arrays().any(|array| array.elem().is_single())
    }

    /// Returns the type of a real matrix that the call makes from nothing.
    pub fn precision(&self) -> Elem {
        if self.has_single() { Elem::F32 } else { Elem::F64 }
    }

    pub fn array_in(&mut self, k: usize, single: bool) -> Result<Array> {
        match self.args.get(k) {
            Some(Value::Gpu { array, .. }) => self.check_beside(array).map(|()| array.clone()),
            Some(Value::Host(host)) => host.operand(&self.device()?, single),
            _ => Err(Error::fallback(Reason::Type)),
        }
    }

    /// The size of a matrix argument, without uploading it.
    pub fn shape(&self, k: usize) -> Option<&Shape> {
        match self.args.get(k)? {
            Value::Gpu { array, .. } => Some(array.shape()),
            Value::Host(host) => Some(&host.shape),
            _ => None,
        }
    }

    pub fn resource<T: Resource>(&self, k: usize) -> Option<Rc<T>> {
        self.args.get(k)?.as_resource()
    }

    pub fn text(&self, k: usize) -> Option<&str> {
        match self.args.get(k)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A real matrix given as a size or an option, fetched if it is on the device.
    pub fn numbers(&self, k: usize) -> Result<Vec<f64>> {
        let is_number = |elem: Elem| elem != Elem::Bool && !elem.is_complex();
        match self.args.get(k) {
            Some(Value::Gpu { array, .. }) if is_number(array.resolved_elem()?) => {
                host::numbers(array)
            }
            Some(Value::Host(host)) if is_number(host.elem) => {
                // The callers go on to make lists of their own.
                require_host_room(4 * host.len() * size_of::<f64>())?;
                Ok(host.numbers().collect())
            }
            _ => Err(Error::fallback(Reason::Type)),
        }
    }

    pub fn number(&self, k: usize) -> Result<f64> {
        match self.shape(k).map(Shape::len) {
            Some(1) => Ok(self.numbers(k)?[0]),
            _ => Err(Error::fallback(Reason::Size)),
        }
    }

    /// Sizes given as one vector, or as one scalar in each of these arguments. Each is whole and
    /// not negative.
    pub fn sizes(&self, positions: std::ops::Range<usize>) -> Result<Dims> {
        let numbers = match positions.len() {
            1 => self.numbers(positions.start)?,
            _ => positions.map(|k| self.number(k)).collect::<Result<_>>()?,
        };
        let size = |x: f64| {
            (x >= 0.0 && x.fract() == 0.0)
                .then_some(x as usize)
                .ok_or(Error::fallback(Reason::Value))
        };
        numbers.into_iter().map(size).collect()
    }

    /// The usual orientation argument, if it is there: "*", "r", "c", "m" or a dimension.
    pub fn along(&self, k: usize, shape: &Shape) -> Result<Along> {
        match self.text(k) {
            _ if k >= self.args.len() => Ok(Along::All),
            Some("*") => Ok(Along::All),
            Some("r") => Ok(Along::Axis(0)),
            Some("c") => Ok(Along::Axis(1)),
            Some("m") => {
                Ok(shape.dims().iter().position(|&dim| dim > 1).map_or(Along::All, Along::Axis))
            }
            Some(_) => Err(Error::fallback(Reason::Form)),
            None => match self.sizes(k..k + 1)?[..] {
                [dimension] if dimension > 0 => Ok(Along::Axis(dimension - 1)),
                _ => Err(Error::fallback(Reason::Value)),
            },
        }
    }
}
