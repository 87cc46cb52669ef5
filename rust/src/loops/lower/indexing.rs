//! Indices, and the extraction of elements and slices.

use super::streams::Source;
use super::value::{Complex, Number, Small, Value};
use super::{Lowered, Lowering, unsupported};
use crate::loops::ir::{Access, ArrayId, Cause, NoteId, RANK, Val, kind_of};
use crate::loops::prim::Prim;
use crate::loops::syntax::{Expr, Operator};

pub const OUT_OF_RANGE: &str = "an index is out of range";
const ONE: Val = Val::int(1);

/// A pick is the positions, from 0, that one index takes. It has at least one.
#[derive(Clone, PartialEq)]
pub enum Pick {
    One(Val),
    Run { first: Val, step: Val, count: Val, is_colon: bool },
    List(Vec<Val>),
}

/// The picks of a slice lie within its extents. Those beyond the second take one position.
pub struct Slice {
    pub base: Value,
    /// There is one for each pick.
    pub extents: Vec<Val>,
    pub picks: Vec<Pick>,
    /// The result is real if no element has an imaginary part.
    pub demotes: bool,
    pub note: NoteId,
}

impl Pick {
    pub fn all(extent: Val) -> Self {
        Self::Run { first: Val::int(0), step: ONE, count: extent, is_colon: true }
    }

    pub fn count(&self) -> Val {
        match self {
            Self::One(_) => ONE,
            Self::Run { count, .. } => *count,
            Self::List(positions) => Val::count(positions.len()),
        }
    }
}

fn has_dollar(expr: &Expr) -> bool {
    match expr {
        Expr::Operation(_, operands) => operands.iter().any(has_dollar),
        other => *other == Expr::Dollar,
    }
}

impl Lowering<'_> {
    /// Returns the extents of a matrix, for the checking of indices alone.
    pub(super) fn extents(&self, matrix: &Value) -> Lowered<[Val; RANK]> {
        Ok(match matrix {
            Value::Small(small) => [Val::count(small.rows), Val::count(small.columns), ONE, ONE],
            Value::Stream(stream) if stream.is_plain() => [stream.rows, stream.columns, ONE, ONE],
            Value::Array(array) => {
                let (binding, is_resizable) = {
                    let info = &self.b.program().arrays[*array];
                    (info.source.or(info.target), info.is_resizable)
                };
                match binding {
                    Some(binding) if !is_resizable => self.entry_extents(binding),
                    _ => std::array::from_fn(|axis| self.b.extent(*array, axis)),
                }
            }
            _ => {
                return unsupported(
                    "the size or a part of a value that is not a stored matrix is taken",
                );
            }
        })
    }

    /// Returns the extents of a matrix, for any use.
    pub(super) fn size(&self, matrix: &Value) -> Lowered<[Val; RANK]> {
        self.measure(matrix, 0..RANK);
        self.extents(matrix)
    }

    pub(super) fn measure(&self, matrix: &Value, axes: std::ops::Range<usize>) {
        if let Value::Array(array) = matrix {
            self.b.program_mut().arrays[*array].is_measured[axes].fill(true);
        }
    }

    /// Returns the extents that so many indices address. The last index spans all the remaining dimensions.
    pub(super) fn seen_through(&self, extents: &[Val; RANK], count: usize) -> Vec<Val> {
        [&extents[..count - 1], &[self.b.int_product(&extents[count - 1..])]].concat()
    }

    pub(super) fn picks(&mut self, matrix: &Value, indices: &[Expr]) -> Lowered<Vec<Pick>> {
        if !(1..=RANK).contains(&indices.len()) {
            return unsupported("a matrix has no index, or more than four");
        }
        let extents = self.seen_through(&self.extents(matrix)?, indices.len());
        let mut picks = Vec::new();
        for (axis, (index, extent)) in indices.iter().zip(extents).enumerate() {
            let parts = if let Expr::Range(parts) = index {
                &parts[..]
            } else {
                std::slice::from_ref(index)
            };
            if *index == Expr::Colon || parts.iter().any(has_dollar) {
                self.measure(matrix, axis..if axis + 1 == indices.len() { RANK } else { axis + 1 });
            }
            let pick = self.pick(index, extent)?;
            self.require(self.b.int_less(Val::int(0), pick.count()), "an index is empty")?;
            picks.push(pick);
        }
        Ok(picks)
    }

    fn pick(&mut self, index: &Expr, extent: Val) -> Lowered<Pick> {
        match index {
            Expr::Colon => return Ok(Pick::all(extent)),
            Expr::Range(parts) => return self.run(parts, extent),
            _ if has_dollar(index) => {
                let position = self.whole_index(index, extent)?;
                return Ok(Pick::One(self.b.int_subtract(position, ONE)));
            }
            _ => {}
        }
        let list = self.expression(index)?;
        let list = self.small(list)?;
        // Scilab drops the fraction of an index.
        let position = |number: &Number| match *number {
            Number::Integer(val, _) => Ok(self.b.int_subtract(val, ONE)),
            Number::Boolean(_) => unsupported("an index is a boolean"),
            other => {
                let val = self.real(other)?;
                Ok(self
                    .b
                    .int_subtract(self.b.as_whole(val).unwrap_or_else(|| self.b.to_int(val)), ONE))
            }
        };
        match list.elements.iter().map(position).collect::<Lowered<Vec<_>>>()? {
            positions if positions.len() == 1 => Ok(Pick::One(positions[0])),
            positions if list.is_vector() => Ok(Pick::List(positions)),
            _ => unsupported("an index is empty, or is not a vector"),
        }
    }

    fn run(&mut self, [start, step, end]: &[Expr; 3], extent: Val) -> Lowered<Pick> {
        let (start, step) = (self.whole_index(start, extent)?, self.whole_index(step, extent)?);
        let end = self.whole_index(end, extent)?;
        let count = self.whole_count(start, step, end)?;
        Ok(Pick::Run { first: self.b.int_subtract(start, ONE), step, count, is_colon: false })
    }

    /// Returns an index that must be whole, in which `$` may be a term.
    fn whole_index(&mut self, index: &Expr, extent: Val) -> Lowered<Val> {
        match index {
            Expr::Dollar => Ok(extent),
            Expr::Operation(operator @ (Operator::Plus | Operator::Minus), terms)
                if has_dollar(index) =>
            {
                let (a, b) =
                    (self.whole_index(&terms[0], extent)?, self.whole_index(&terms[1], extent)?);
                Ok(if *operator == Operator::Plus {
                    self.b.int_add(a, b)
                } else {
                    self.b.int_subtract(a, b)
                })
            }
            _ => {
                let value = self.expression(index)?;
                let val = self.real_scalar(value)?;
                self.checked_whole(val)
            }
        }
    }

    /// A constant term is kept apart, so that the range `k:k+2` is seen to have three elements.
    fn checked_whole(&self, val: Val) -> Lowered<Val> {
        if let Some(whole) = self.b.as_whole(val) {
            return Ok(whole);
        } else if let Some((prim @ (Prim::Add | Prim::Subtract), terms)) = self.b.applied(val)
            && self.b.fits_int(terms[1]) == Val::TRUE
        {
            let (a, b) = (self.checked_whole(terms[0])?, self.b.to_int(terms[1]));
            return Ok(if prim == Prim::Add {
                self.b.int_add(a, b)
            } else {
                self.b.int_subtract(a, b)
            });
        }
        self.require(self.b.fits_int(val), "a range of indices has a fraction")?;
        Ok(self.b.to_int(val))
    }

    /// Returns the position of a pick that has this number from 0.
    pub(super) fn position(&self, pick: &Pick, k: Val) -> Val {
        match pick {
            Pick::One(position) => *position,
            Pick::Run { first, step, .. } => self.b.int_add(*first, self.b.int_multiply(k, *step)),
            Pick::List(positions) => {
                (0..).zip(positions).fold(positions[0], |chosen, (n, position)| {
                    self.b.select(self.b.int_is(k, n), *position, chosen)
                })
            }
        }
    }

    /// Returns positions among which are a pick's least and its greatest.
    pub(super) fn extremes(&self, pick: &Pick) -> Vec<Val> {
        match pick {
            Pick::One(position) => vec![*position],
            Pick::Run { first, count, .. } => {
                vec![*first, self.position(pick, self.b.int_subtract(*count, ONE))]
            }
            Pick::List(positions) => positions.clone(),
        }
    }

    pub(super) fn check_bounds(
        &self,
        picks: &[Pick],
        extents: &[Val],
        cause: &Cause,
    ) -> Lowered<()> {
        for (pick, extent) in picks.iter().zip(extents) {
            for position in self.extremes(pick) {
                match self.b.int_below(position, *extent) {
                    Val::FALSE => return unsupported(OUT_OF_RANGE),
                    test => {
                        self.b.check(test, || self.b.note(self.line, OUT_OF_RANGE, cause.clone()))
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn offset(&self, subscripts: &[Val], extents: &[Val]) -> Val {
        let terms = subscripts.iter().enumerate().map(|(axis, subscript)| {
            self.b.int_multiply(*subscript, self.b.int_product(&extents[..axis]))
        });
        terms.fold(Val::int(0), |sum, term| self.b.int_add(sum, term))
    }

    pub(super) fn access(&self, array: ArrayId, subscripts: &[Val], extents: &[Val]) -> Access {
        let offset = self.offset(subscripts, extents);
        Access {
            array,
            is_imaginary: false,
            subscripts: subscripts.iter().copied().collect(),
            offset,
        }
    }

    /// Lowers `matrix(indices)`, whose source is the call.
    pub(super) fn index(&mut self, matrix: Value, call: &Expr, indices: &[Expr]) -> Lowered<Value> {
        let picks = self.picks(&matrix, indices)?;
        self.extract(matrix, picks, call.to_string())
    }

    pub(super) fn extract(
        &mut self,
        base: Value,
        picks: Vec<Pick>,
        source: impl Into<String>,
    ) -> Lowered<Value> {
        let all = self.extents(&base)?;
        let extents = self.seen_through(&all, picks.len());
        self.check_bounds(&picks, &extents, &Cause::Irregular)?;
        let (rows, columns) = match &picks[..] {
            [only @ (Pick::One(_) | Pick::Run { is_colon: true, .. })] => (only.count(), ONE),
            [only] => {
                // A part of a vector lies as the vector does. Versions differ on other matrices.
                self.measure(&base, 0..RANK);
                let [is_row, is_column] =
                    [all[1], all[0]].map(|extent| self.b.int_equal(extent, extents[0]));
                let is_vector = self.b.select(is_row, self.b.not(is_column), is_column);
                self.require(is_vector, "a matrix that is no vector has one range for an index")?;
                let is_row = self.b.decide(is_row).map_or(is_row, Val::boolean);
                (self.b.select(is_row, ONE, only.count()), self.b.select(is_row, only.count(), ONE))
            }
            [down, across, rest @ ..] if rest.iter().all(|pick| pick.count() == ONE) => {
                (down.count(), across.count())
            }
            _ => return unsupported("a slice is a hypermatrix"),
        };
        let note = self.note(source.into());
        self.stream(
            rows,
            columns,
            Source::Slice(Slice { base, extents, picks, demotes: true, note }),
        )
    }

    pub(super) fn slice_element(&self, slice: &Slice, row: Val, column: Val) -> Lowered<Number> {
        let numbers =
            if slice.picks.len() == 1 { [self.b.int_add(row, column); 2] } else { [row, column] };
        let numbers = numbers.into_iter().chain([Val::int(0); RANK]);
        let subscripts: Vec<_> =
            slice.picks.iter().zip(numbers).map(|(pick, k)| self.position(pick, k)).collect();
        let number = match (&slice.base, &subscripts[..]) {
            (Value::Array(array), _) => {
                self.load(self.access(*array, &subscripts, &slice.extents), slice.note)
            }
            (Value::Small(small), _) => {
                self.small_element(small, self.offset(&subscripts, &slice.extents))
            }
            (Value::Stream(stream), &[position]) => {
                let column = self.b.apply(Prim::IntDivide, &[position, stream.rows]);
                match self.b.decide(
                    self.b.or(self.b.int_is(stream.rows, 1), self.b.int_is(stream.columns, 1)),
                ) {
                    Some(true) => self.along(&slice.base, position)?,
                    _ => self.at(
                        stream,
                        self.b.int_subtract(position, self.b.int_multiply(column, stream.rows)),
                        column,
                    )?,
                }
            }
            (other, _) => self.element(other, subscripts[0], subscripts[1])?,
        };
        Ok(match number {
            Number::Complex(parts) if slice.demotes => {
                let has_imaginary_part = self.b.not_equal(parts.im, Val::float(0.0));
                Complex { is_complex: self.b.and(parts.is_complex, has_imaginary_part), ..parts }
                    .into()
            }
            other => other,
        })
    }

    fn load(&self, access: Access, note: NoteId) -> Number {
        let elem = self.b.program().arrays[access.array].elem;
        let part = |is_imaginary| {
            self.b.load(Access { is_imaginary, ..access.clone() }, kind_of(elem), note)
        };
        match elem.is_complex() {
            true => Complex { re: part(false), im: part(true), is_complex: Val::TRUE }.into(),
            false => Number::of(elem, part(false)),
        }
    }

    /// Returns the element at an offset that lies within a small matrix. A scalar stands for any.
    pub(super) fn small_element(&self, small: &Small, offset: Val) -> Number {
        if let Some(number) = offset.as_int().and_then(|k| small.elements.get(k as usize)) {
            return *number;
        }
        (0..).zip(&small.elements).skip(1).fold(small.elements[0], |chosen, (k, number)| {
            self.choose(self.b.int_is(offset, k), *number, chosen)
        })
    }
}
