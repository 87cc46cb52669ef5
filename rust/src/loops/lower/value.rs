//! What an expression's value is while it is being lowered.

use super::streams::Stream;
use super::{Lowered, Lowering, unsupported};
use crate::elem::Elem;
use crate::loops::ir::{ArrayId, Val};
use crate::loops::syntax::{Function, Place};
use crate::loops::workspace::MAX_SMALL_LEN;
use smallvec::SmallVec;
use std::rc::Rc;

/// A small matrix has at most so many rows, and as many columns.
pub const MAX_SMALL_EXTENT: usize = 16;

#[derive(Clone)]
pub enum Value {
    Small(Small),
    /// This is the whole of an array, which may be empty or have any size.
    Array(ArrayId),
    Stream(Rc<Stream>),
    Text(Rc<str>),
    Struct(Place),
    Builtin(Rc<str>),
    Function(Rc<Function>),
}

/// A number is one element of a matrix.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Real(Val),
    Boolean(Val),
    Integer(Val, Elem),
    Complex(Complex),
}

/// Scilab makes a real matrix of extracted elements whose imaginary parts are zero. So whether a number is
/// complex is a value too. If it is not, the imaginary part has no meaning.
#[derive(Clone, Copy, PartialEq)]
pub struct Complex {
    pub re: Val,
    pub im: Val,
    pub is_complex: Val,
}

/// A small matrix has a size that is known, and a value for each element. They are all of one type.
#[derive(Clone, PartialEq)]
pub struct Small {
    pub rows: usize,
    pub columns: usize,
    pub elements: SmallVec<[Number; 1]>,
}

impl Number {
    /// Returns a real element of a matrix of this type.
    pub fn of(elem: Elem, val: Val) -> Self {
        match elem {
            Elem::Bool => Self::Boolean(val),
            _ if elem.is_int() => Self::Integer(val, elem),
            _ => Self::Real(val),
        }
    }

    pub fn elem(self) -> Elem {
        match self {
            Self::Real(_) => Elem::F64,
            Self::Boolean(_) => Elem::Bool,
            Self::Integer(_, elem) => elem,
            Self::Complex(_) => Elem::C64,
        }
    }

    /// Returns the number as one that may be complex. The real part of a boolean or an integer keeps its kind.
    pub fn parts(self) -> Complex {
        match self {
            Self::Real(re) | Self::Boolean(re) | Self::Integer(re, _) => {
                Complex { re, im: Val::float(0.0), is_complex: Val::FALSE }
            }
            Self::Complex(parts) => parts,
        }
    }
}

impl From<Complex> for Number {
    fn from(parts: Complex) -> Self {
        if parts.is_complex == Val::FALSE { Self::Real(parts.re) } else { Self::Complex(parts) }
    }
}

impl Small {
    pub fn empty() -> Self {
        Self { rows: 0, columns: 0, elements: SmallVec::new() }
    }

    pub fn from_fn(rows: usize, columns: usize, at: impl Fn(usize, usize) -> Number) -> Self {
        let elements = (0..rows * columns).map(|k| at(k % rows, k / rows)).collect();
        if rows * columns == 0 { Self::empty() } else { Self { rows, columns, elements } }
    }

    pub fn len(&self) -> usize {
        self.elements.len()
    }

    pub fn at(&self, row: usize, column: usize) -> Number {
        self.elements[row + column * self.rows]
    }

    pub fn elem(&self) -> Elem {
        self.elements.first().map_or(Elem::F64, |first| first.elem())
    }

    pub fn is_vector(&self) -> bool {
        self.rows == 1 || self.columns == 1
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self.at(column, row))
    }
}

impl From<Number> for Small {
    fn from(number: Number) -> Self {
        Self { rows: 1, columns: 1, elements: [number].into() }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Small(number.into())
    }
}

impl Value {
    pub fn real(val: Val) -> Self {
        Number::Real(val).into()
    }

    pub fn boolean(val: Val) -> Self {
        Number::Boolean(val).into()
    }

    pub fn as_scalar(&self) -> Option<Number> {
        match self {
            Self::Small(small) if small.len() == 1 => Some(small.elements[0]),
            _ => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Small(small) if small.len() == 0)
    }
}

impl Lowering<'_> {
    /// Makes a matrix of numbers in column-major order, which take a common type as they do in brackets.
    pub(super) fn matrix_of(
        &self,
        rows: usize,
        columns: usize,
        numbers: impl IntoIterator<Item = Number>,
    ) -> Lowered<Small> {
        let mut elements: SmallVec<[Number; 1]> = numbers.into_iter().collect();
        let Some(first) = elements.first().map(|first| first.elem()) else {
            return Ok(Small::empty());
        };
        let is_mixed = elements.iter().any(|each| each.elem() != first);
        if elements.len() > MAX_SMALL_LEN {
            return unsupported("a matrix is too large to be built in a compiled loop");
        } else if is_mixed && elements.iter().any(|each| each.elem().is_int()) {
            return unsupported("integers are mixed with another type");
        } else if is_mixed || first == Elem::C64 {
            let flags = elements.iter().map(|each| each.parts().is_complex);
            let is_complex = flags.fold(Val::FALSE, |any, flag| self.b.or(any, flag));
            for each in &mut elements {
                let parts = self.as_complex(*each)?;
                let im =
                    if parts.is_complex == is_complex { parts.im } else { self.imaginary(parts) };
                *each = Complex { re: parts.re, im, is_complex }.into();
            }
        }
        Ok(Small { rows, columns, elements })
    }

    /// Returns the test of whether a matrix of this size counts as small.
    pub(super) fn is_small(&self, rows: Val, columns: Val) -> Val {
        let at_most = |val, most: usize| self.b.int_less(val, Val::count(most + 1));
        let len = self.b.int_multiply(rows, columns);
        let extents = [rows, columns].map(|extent| at_most(extent, MAX_SMALL_EXTENT));
        self.b.all(extents.into_iter().chain([at_most(len, MAX_SMALL_LEN)]))
    }

    /// Returns a value as a small matrix or a stream.
    pub(super) fn settle(&mut self, value: Value) -> Lowered<Value> {
        match value {
            Value::Small(_) | Value::Stream(_) => Ok(value),
            Value::Array(array) => self.whole_array(array),
            Value::Text(_) => unsupported("a string is used"),
            Value::Struct(place) => unsupported(format!("the struct {place} is used as a whole")),
            Value::Builtin(_) | Value::Function(_) => unsupported("a function is used as a value"),
        }
    }

    pub(super) fn small(&mut self, value: Value) -> Lowered<Small> {
        let small = match self.settle(value)? {
            Value::Small(small) => Some(small),
            Value::Stream(stream) => self.pinned(&stream)?,
            _ => None,
        };
        small.map_or_else(|| unsupported("an operation needs a small matrix of a fixed size"), Ok)
    }

    /// Returns a value that must have this size, and traps if it has another.
    pub(super) fn small_sized(
        &mut self,
        value: Value,
        rows: usize,
        columns: usize,
    ) -> Lowered<Small> {
        const REASON: &str = "a matrix has an unexpected size";
        match self.settle(value)? {
            Value::Small(small) if (small.rows, small.columns) == (rows, columns) => Ok(small),
            Value::Stream(stream) => {
                self.require(self.b.int_is(stream.rows, rows as i64), REASON)?;
                self.require(self.b.int_is(stream.columns, columns as i64), REASON)?;
                self.unroll(&stream, rows, columns)
            }
            _ => unsupported(REASON),
        }
    }

    pub(super) fn scalar(&mut self, value: Value) -> Lowered<Number> {
        Ok(self.small_sized(value, 1, 1)?.elements[0])
    }

    /// Returns a value that must be one real double.
    pub(super) fn real_scalar(&mut self, value: Value) -> Lowered<Val> {
        let number = self.scalar(value)?;
        self.real(number)
    }
}
