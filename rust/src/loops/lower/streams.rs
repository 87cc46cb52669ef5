//! A stream is a matrix that is not small, as a recipe for its elements. It lasts for one statement, whose
//! reduction or assignment loops over it.

use super::indexing::{Pick, Slice};
use super::numbers::Operation;
use super::value::{Number, Small, Value};
use super::{Lowered, Lowering, unsupported};
use crate::elem::Elem;
use crate::loops::ir::{ArrayId, Val};
use std::rc::Rc;

/// An operation on more elements is better left to the interpreter, which can give it to the device.
pub const MAX_STREAM_LEN: usize = 1 << 16;

/// A stream has at least one element.
pub struct Stream {
    pub rows: Val,
    pub columns: Val,
    pub source: Source,
}

pub enum Source {
    Slice(Slice),
    Transposed(Rc<Stream>),
    Range {
        start: Val,
        step: Val,
    },
    Filled(Number),
    Identity,
    /// Each operand is a scalar or a stream of the same size.
    Map(Operation, Vec<Value>),
}

impl Stream {
    /// Tells whether no element can trap, so that leaving some out changes nothing.
    pub fn is_plain(&self) -> bool {
        match &self.source {
            Source::Transposed(inner) => inner.is_plain(),
            other => !matches!(other, Source::Map(..)),
        }
    }

    /// Returns each array that it reads. The picks are given if they take each element straight to its place.
    pub fn slices(&self) -> Vec<(ArrayId, Option<&[Pick]>)> {
        fn moved(stream: &Stream) -> Vec<(ArrayId, Option<&[Pick]>)> {
            stream.slices().into_iter().map(|slice| (slice.0, None)).collect()
        }
        match &self.source {
            Source::Slice(Slice { base: Value::Array(array), picks, .. }) => {
                vec![(*array, Some(picks))]
            }
            Source::Slice(Slice { base: Value::Stream(inner), .. }) | Source::Transposed(inner) => {
                moved(inner)
            }
            Source::Map(_, operands) => operands
                .iter()
                .flat_map(|operand| {
                    if let Value::Stream(inner) = operand { inner.slices() } else { Vec::new() }
                })
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl Lowering<'_> {
    /// Returns a matrix of at least one element, as a small one if it is that at every entry like this one.
    pub(super) fn stream(&mut self, rows: Val, columns: Val, source: Source) -> Lowered<Value> {
        let stream = Stream { rows, columns, source };
        let is_constant = rows.as_int().is_some() && columns.as_int().is_some();
        if (is_constant || !self.hints.has_changing_sizes)
            && let Some(small) = self.pinned(&stream)?
        {
            return Ok(Value::Small(small));
        }
        self.require_at_most([rows, columns], MAX_STREAM_LEN)?;
        // Whether a part of a complex matrix is complex depends on all its elements.
        let value = Value::Stream(stream.into());
        match self.elem(&value)?.is_complex() {
            true => unsupported("an operation works on a complex matrix that is not small"),
            false => Ok(value),
        }
    }

    pub(super) fn require_at_most(&self, size: [Val; 2], len: usize) -> Lowered<()> {
        let fits = self.b.int_less(self.b.int_product(&size), Val::count(len + 1));
        self.require(
            self.b.decide(fits).map_or(fits, Val::boolean),
            "an operation works on a large matrix",
        )
    }

    /// Returns a stream as a small matrix if it is one at this entry, and assumes that size from now on.
    pub(super) fn pinned(&mut self, stream: &Stream) -> Lowered<Option<Small>> {
        if self.b.decide(self.is_small(stream.rows, stream.columns)) != Some(true) {
            return Ok(None);
        }
        match (self.b.pin(stream.rows), self.b.pin(stream.columns)) {
            (Some(rows @ 1..), Some(columns @ 1..)) => {
                self.unroll(stream, rows as usize, columns as usize).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn unroll(&self, stream: &Stream, rows: usize, columns: usize) -> Lowered<Small> {
        let numbers = (0..rows * columns)
            .map(|k| self.at(stream, Val::count(k % rows), Val::count(k / rows)));
        self.matrix_of(rows, columns, numbers.collect::<Lowered<Vec<_>>>()?)
    }

    /// Returns an element of a stream, by its row and column from 0.
    pub(super) fn at(&self, stream: &Stream, row: Val, column: Val) -> Lowered<Number> {
        match &stream.source {
            Source::Slice(slice) => self.slice_element(slice, row, column),
            Source::Transposed(inner) => self.at(inner, column, row),
            Source::Range { start, step } => {
                Ok(Number::Real(self.range_element(*start, *step, column)))
            }
            Source::Filled(number) => Ok(*number),
            Source::Identity => {
                self.as_double(Number::Boolean(self.b.int_equal(row, column))).map(Number::Real)
            }
            Source::Map(operation, operands) => {
                let operands = operands.iter().map(|operand| self.element(operand, row, column));
                self.operate(operation, &operands.collect::<Lowered<Vec<_>>>()?)
            }
        }
    }

    /// Returns an element of a small matrix or a stream. A scalar stands for any.
    pub(super) fn element(&self, value: &Value, row: Val, column: Val) -> Lowered<Number> {
        match value {
            Value::Stream(stream) => self.at(stream, row, column),
            Value::Small(small) => {
                let offset =
                    self.b.int_add(row, self.b.int_multiply(column, Val::count(small.rows)));
                Ok(self.small_element(small, offset))
            }
            _ => unsupported("a value is not a matrix"),
        }
    }

    /// Returns the element of a vector that has this position from 0.
    pub(super) fn along(&self, vector: &Value, position: Val) -> Lowered<Number> {
        let is_row = match vector {
            Value::Stream(stream) => self.b.int_is(stream.rows, 1),
            _ => Val::FALSE,
        };
        let (is_row, zero) = (self.b.decide(is_row).map_or(is_row, Val::boolean), Val::int(0));
        self.element(
            vector,
            self.b.select(is_row, zero, position),
            self.b.select(is_row, position, zero),
        )
    }

    /// Returns the type of a matrix's elements.
    pub(super) fn elem(&self, value: &Value) -> Lowered<Elem> {
        match value {
            Value::Small(small) => Ok(small.elem()),
            Value::Array(array) => Ok(self.b.program().arrays[*array].elem.on_host()),
            _ => {
                // The code for this element is thrown away.
                let (outer, index) = (self.b.open(), Val::Varying(self.b.index(Val::int(1))));
                let number = self.element(value, index, index);
                self.b.close(outer);
                number.map(Number::elem)
            }
        }
    }

    /// Lowers code for each row and column of a matrix that has elements, in column-major order.
    pub(super) fn for_each(
        &mut self,
        rows: Val,
        columns: Val,
        lower: &dyn Fn(&mut Self, Val, Val) -> Lowered<()>,
    ) -> Lowered<()> {
        let is_unrolled = self.is_small(rows, columns) == Val::TRUE;
        self.for_each_position(columns, is_unrolled, &|own, column| {
            own.for_each_position(rows, is_unrolled, &|own, row| lower(own, row, column))
        })
    }

    fn for_each_position(
        &mut self,
        count: Val,
        is_unrolled: bool,
        lower: &dyn Fn(&mut Self, Val) -> Lowered<()>,
    ) -> Lowered<()> {
        match count.as_int() {
            Some(count) if is_unrolled => (0..count).try_for_each(|k| lower(self, Val::int(k))),
            _ if self.b.decide(self.b.int_is(count, 1)) == Some(true) => lower(self, Val::int(0)),
            _ => self.counted(count, &[], lower),
        }
    }

    /// Returns an array as a small matrix or a stream.
    pub(super) fn whole_array(&mut self, array: ArrayId) -> Lowered<Value> {
        let (elem, source, is_unchanged) = {
            let info = &self.b.program().arrays[array];
            (info.elem, info.source, info.target.is_none() && !info.is_resizable)
        };
        if source.is_some_and(|binding| self.found[binding].content.is_explicit()) {
            return unsupported("an operation works on a whole GPU matrix");
        }
        let [rows, columns, rest @ ..] = self.size(&Value::Array(array))?;
        let is_flat = self.b.int_is(self.b.int_product(&rest), 1);
        self.require(
            self.b.decide(is_flat).map_or(is_flat, Val::boolean),
            "an operation works on a hypermatrix",
        )?;
        if self.b.decide(self.b.int_is(rows, 0)) == Some(true) {
            return Ok(Value::Small(Small::empty()));
        } else if let Some(binding) = source
            && is_unchanged
            && !self.hints.has_changing_sizes
            && self.b.decide(self.is_small(rows, columns)) == Some(true)
            && let (Some(rows), Some(columns)) = (self.b.pin(rows), self.b.pin(columns))
        {
            return self
                .entry_matrix(binding, elem, rows as usize, columns as usize)
                .map(Value::Small);
        }
        self.require(self.b.int_less(Val::int(0), rows), "an operation is given an empty matrix")?;
        let (picks, note) = (vec![Pick::all(rows), Pick::all(columns)], self.whole_note(array));
        let slice = Slice {
            base: Value::Array(array),
            extents: vec![rows, columns],
            picks,
            demotes: false,
            note,
        };
        self.stream(rows, columns, Source::Slice(slice))
    }

    /// Returns the note for an access to the whole of an array.
    pub(super) fn whole_note(&self, array: ArrayId) -> usize {
        let name = {
            let program = self.b.program();
            let binding = program.arrays[array].source.or(program.arrays[array].target);
            binding.map_or("a local matrix".into(), |binding| {
                program.bindings[binding].place.to_string()
            })
        };
        self.note(name)
    }

    pub(super) fn transpose(&mut self, value: Value) -> Lowered<Value> {
        match self.settle(value)? {
            Value::Stream(stream) => {
                self.stream(stream.columns, stream.rows, Source::Transposed(stream))
            }
            other => Ok(Value::Small(self.small(other)?.transposed())),
        }
    }

    /// Applies an operation to matrices of one size, and to scalars.
    pub(super) fn map(&mut self, operation: Operation, operands: Vec<Value>) -> Lowered<Value> {
        let mut operands = operands
            .into_iter()
            .map(|operand| self.settle(operand))
            .collect::<Lowered<Vec<_>>>()?;
        let (mut fixed, mut varying) = (None, None);
        for operand in &operands {
            match operand {
                _ if operand.is_empty() => {
                    return unsupported("an operation is given an empty matrix");
                }
                Value::Small(small) if small.len() > 1 => fixed = Some((small.rows, small.columns)),
                Value::Stream(stream) => {
                    let (rows, columns) = *varying.get_or_insert((stream.rows, stream.columns));
                    let agrees = self.b.and(
                        self.b.int_equal(stream.rows, rows),
                        self.b.int_equal(stream.columns, columns),
                    );
                    self.require(agrees, "the sizes of two operands disagree")?;
                }
                _ => {}
            }
        }
        let (rows, columns) = match (fixed, varying) {
            (None, Some((rows, columns))) => {
                return self.stream(rows, columns, Source::Map(operation, operands));
            }
            _ => fixed.unwrap_or((1, 1)),
        };
        for operand in operands.iter_mut().filter(|operand| operand.as_scalar().is_none()) {
            *operand = Value::Small(self.small_sized(operand.clone(), rows, columns)?);
        }
        let (source, size) = (Source::Map(operation, operands), [rows, columns].map(Val::count));
        self.unroll(&Stream { rows: size[0], columns: size[1], source }, rows, columns)
            .map(Value::Small)
    }
}
