//! Assignments to elements and slices, and to variables that have arrays.

use super::indexing::{OUT_OF_RANGE, Pick};
use super::streams::Stream;
use super::value::{Complex, MAX_SMALL_EXTENT, Number, Value};
use super::variables::Storage;
use super::{Lowered, Lowering, unsupported};
use crate::elem::Elem;
use crate::loops::ir::{Access, ArrayId, Cause, NoteId, RANK, Stmt, Val, kind_of};
use crate::loops::prim::Prim;
use crate::loops::syntax::{Expr, Place};
use crate::shape::MAX_LEN;
use std::rc::Rc;

/// A variable that is assigned more elements at once is better left to the interpreter.
const MAX_REPLACED_LEN: usize = 4096;
const ZERO: Val = Val::int(0);
const ONE: Val = Val::int(1);

/// A visit is given the subscripts of an element that is assigned, and its new value.
type Visit<'a, L> = &'a dyn Fn(&mut L, &[Val], Number) -> Lowered<()>;

/// Under more than two indices, Scilab leaves a boolean or an integer in a matrix of doubles to a macro, which
/// has rules of its own.
fn check_conversion(matrix: Elem, value: Elem, indices: &[Expr]) -> Lowered<()> {
    match indices.len() > 2 && matrix.is_float() && !value.is_float() {
        true => unsupported("a hypermatrix of doubles is given a boolean or an integer"),
        false => Ok(()),
    }
}

impl Lowering<'_> {
    /// Lowers `variable(indices) = value`, whose source is the target.
    pub(super) fn insert(
        &mut self,
        variable: usize,
        target: &Expr,
        indices: &[Expr],
        value: Value,
    ) -> Lowered<()> {
        let value = self.settle(value)?;
        if value.is_empty() {
            return unsupported("elements are deleted");
        }
        let Storage::Array(array) = self.variables[variable].storage else {
            return self.insert_into_small(variable, indices, value);
        };
        self.array_to_change(variable, array)?;
        let (matrix, elem) = (Value::Array(array), self.elem(&value)?);
        let source = self.b.program().arrays[array].source;
        if source.is_none_or(|binding| self.found[binding].content.len() == 0) {
            self.suggest_type(variable, array, elem)?;
        }
        check_conversion(self.elem(&matrix)?, elem, indices)?;
        let picks = self.picks(&matrix, indices)?;
        let is_resizable = self.b.program().arrays[array].is_resizable;
        let is_same_place = |(written, read): (&Pick, &Pick)| match (written, read) {
            (Pick::One(_), Pick::One(_)) => true,
            _ => matches!(written, Pick::Run { .. }) && written == read,
        };
        // An element may be read where it is written, unless the array is laid out anew before that.
        let value = self.unless_overwritten(value, array, |read| {
            !is_resizable && read.len() == picks.len() && picks.iter().zip(read).all(is_same_place)
        })?;

        let extents = self.extents(&matrix)?;
        // An empty matrix would take the type of the value.
        if elem != self.elem(&matrix)? || elem.is_complex() {
            self.measure(&matrix, 0..RANK);
            let is_own_type =
                value.as_scalar().map_or(Val::FALSE, |number| number.parts().is_complex);
            let is_own_type = self.b.and(Val::boolean(elem == self.elem(&matrix)?), is_own_type);
            self.require(
                self.b.or(is_own_type, self.b.int_less(ZERO, extents[0])),
                "a matrix changes its type",
            )?;
        }
        if is_resizable {
            let grow = |own: &mut Self| {
                let extents = own.grown(&extents, &picks, &value)?;
                own.resize(array, extents, true);
                Ok(())
            };
            self.branch(self.fits(&extents, &picks), |_| Ok(()), grow)?;
            self.mark_assigned(variable, 0);
        } else {
            let cause = Cause::Growth(self.variables[variable].place.clone());
            self.check_bounds(&picks, &self.seen_through(&extents, picks.len()), &cause)?;
        }
        self.store_all(array, &picks, &value, self.note(target.to_string()))
    }

    fn insert_into_small(
        &mut self,
        variable: usize,
        indices: &[Expr],
        value: Value,
    ) -> Lowered<()> {
        let old = self.matrix_to_change(variable)?;
        let matrix = Value::Small(old.clone());
        let (picks, extents) = (self.picks(&matrix, indices)?, self.extents(&matrix)?);
        let is_constant = |val: &Val| val.as_int().is_some();
        let is_fixed = picks
            .iter()
            .all(|pick| self.extremes(pick).iter().chain([&pick.count()]).all(is_constant));
        let has_fixed_counts = picks.iter().all(|pick| is_constant(&pick.count()));
        // A scalar or an empty matrix under a computed index is about to grow.
        if !(is_fixed || (has_fixed_counts && (2..=MAX_SMALL_EXTENT).contains(&old.len()))) {
            return self.move_to_memory(variable, None);
        }
        let value = Value::Small(self.small(value)?);
        let extents = match self.fits(&extents, &picks) {
            Val::FALSE if is_fixed => self.grown(&extents, &picks, &value)?,
            fits => self.require(fits, OUT_OF_RANGE).map(|()| extents)?,
        };
        let (Val::TRUE, [Some(rows), Some(columns), Some(1), Some(1)]) =
            (self.is_small(extents[0], extents[1]), extents.map(Val::as_int))
        else {
            return self.move_to_memory(variable, None);
        };
        let (rows, columns) = (rows as usize, columns as usize);
        let elem = if old.len() > 0 { old.elem() } else { self.elem(&value)? };
        check_conversion(elem, self.elem(&value)?, indices)?;
        let was_complex =
            old.elements.first().map_or(Val::FALSE, |number| number.parts().is_complex);
        let padding = Number::of(elem, Val::Constant(kind_of(elem), 0));
        let kept = |k: usize| {
            (k % rows < old.rows && k / rows < old.columns).then(|| old.at(k % rows, k / rows))
        };
        let numbers = std::cell::RefCell::new(
            (0..rows * columns).map(|k| kept(k).unwrap_or(padding)).collect::<Vec<_>>(),
        );
        let seen = self.seen_through(&extents, picks.len());
        self.for_each_assigned(&picks, &value, true, &|own, subscripts, number| {
            let number =
                match own.converted(number, if elem.is_float() { Elem::C64 } else { elem })? {
                    parts if elem.is_float() => {
                        let is_complex = own.b.or(was_complex, parts.is_complex);
                        Complex { re: parts.re, im: own.imaginary(parts), is_complex }.into()
                    }
                    parts => Number::of(elem, parts.re),
                };
            let offset = own.offset(subscripts, &seen);
            for (k, each) in (0..).zip(numbers.borrow_mut().iter_mut()) {
                *each = own.choose(own.b.int_is(offset, k), number, *each);
            }
            Ok(())
        })?;
        let changed = self.matrix_of(rows, columns, numbers.into_inner())?;
        self.assign(variable, Value::Small(changed))
    }

    /// Returns the test of whether all the picks lie within a matrix.
    fn fits(&self, extents: &[Val; RANK], picks: &[Pick]) -> Val {
        let within = |(pick, extent): (&Pick, Val)| {
            self.b.all(
                self.extremes(pick).into_iter().map(|position| self.b.int_below(position, extent)),
            )
        };
        self.b.all(picks.iter().zip(self.seen_through(extents, picks.len())).map(within))
    }

    /// Returns the extents that a matrix grows to, for picks that do not fit it.
    fn grown(&self, old: &[Val; RANK], picks: &[Pick], value: &Value) -> Lowered<[Val; RANK]> {
        const REASON: &str = "a matrix cannot grow under these indices";
        let b = &self.b;
        self.check_bounds(picks, &[Val::count(MAX_LEN); RANK], &Cause::Irregular)?;
        let needed = |pick| {
            self.extremes(pick)
                .into_iter()
                .fold(ZERO, |most, at| b.int_max(most, b.int_add(at, ONE)))
        };
        self.require(b.int_is(b.int_product(&old[picks.len().max(2)..]), 1), REASON)?;
        let [only] = picks else {
            return Ok(std::array::from_fn(|axis| {
                picks.get(axis).map_or(ONE, |pick| b.int_max(old[axis], needed(pick)))
            }));
        };
        let is_several = |extent| b.int_less(ONE, extent);
        self.require(b.not(b.and(is_several(old[0]), is_several(old[1]))), REASON)?;
        // A scalar or an empty matrix grows as the value lies, and otherwise into a column.
        let is_row = b.or(
            is_several(old[1]),
            b.and(b.not(is_several(old[0])), is_several(self.value_size(value)[1])),
        );
        Ok([b.select(is_row, ONE, needed(only)), b.select(is_row, needed(only), ONE), ONE, ONE])
    }

    /// Returns the rows and columns of a small matrix or a stream.
    pub(super) fn value_size(&self, value: &Value) -> [Val; 2] {
        match value {
            Value::Stream(stream) => [stream.rows, stream.columns],
            Value::Small(small) => [small.rows, small.columns].map(Val::count),
            _ => [ZERO; 2],
        }
    }

    /// Checks that a value fits the picks, and visits each element that is assigned.
    fn for_each_assigned(
        &mut self,
        picks: &[Pick],
        value: &Value,
        must_unroll: bool,
        visit: Visit<Self>,
    ) -> Lowered<()> {
        const REASON: &str = "a value does not have the size of its target";
        let axes: Vec<_> = (0..picks.len()).filter(|&axis| picks[axis].count() != ONE).collect();
        let ([rows, columns], b) = (self.value_size(value), &self.b);
        let len = b.int_multiply(rows, columns);
        let counts = [0, 1].map(|k| axes.get(k).map_or(ONE, |&axis| picks[axis].count()));
        let size = match axes.len() {
            3.. => return unsupported("a slice is a hypermatrix"),
            _ if value.as_scalar().is_some() => counts,
            2 => [rows, columns],
            _ => self
                .require(b.or(b.int_is(rows, 1), b.int_is(columns, 1)), REASON)
                .map(|()| [len, ONE])?,
        };
        self.require(
            b.and(b.int_equal(size[0], counts[0]), b.int_equal(size[1], counts[1])),
            REASON,
        )?;
        if must_unroll && self.is_small(size[0], size[1]) != Val::TRUE {
            return unsupported(REASON);
        }
        self.require_at_most(size, super::streams::MAX_STREAM_LEN)?;
        self.for_each(size[0], size[1], &|own, row, column| {
            let number = if axes.len() == 2 {
                own.element(value, row, column)?
            } else {
                own.along(value, row)?
            };
            let k = |axis| {
                axes.iter().position(|&each| each == axis).map_or(ZERO, |n| [row, column][n])
            };
            let subscripts: Vec<_> =
                picks.iter().enumerate().map(|(axis, pick)| own.position(pick, k(axis))).collect();
            visit(own, &subscripts, number)
        })
    }

    /// Converts a number for a matrix of this type that has elements, and so keeps its type.
    fn converted(&self, number: Number, elem: Elem) -> Lowered<Complex> {
        let real = match number {
            Number::Complex(parts) if elem.is_complex() => return Ok(parts),
            _ if elem.is_float() => self.as_double(number)?,
            Number::Boolean(holds) if elem == Elem::Bool => holds,
            Number::Integer(val, own) if own == elem => val,
            Number::Real(_) if elem.is_int() => self.as_integer(number, elem)?,
            _ => return unsupported("a matrix changes its type"),
        };
        Ok(Number::Real(real).parts())
    }

    /// Stores a value under picks that lie within an array.
    fn store_all(
        &mut self,
        array: ArrayId,
        picks: &[Pick],
        value: &Value,
        note: NoteId,
    ) -> Lowered<()> {
        let extents = self.seen_through(&self.extents(&Value::Array(array))?, picks.len());
        let elem = self.b.program().arrays[array].elem;
        self.for_each_assigned(picks, value, false, &|own, subscripts, number| {
            let (access, parts) =
                (own.access(array, subscripts, &extents), own.converted(number, elem)?);
            let imaginary = elem.is_complex().then(|| (true, own.imaginary(parts)));
            for (is_imaginary, val) in [(false, parts.re)].into_iter().chain(imaginary) {
                let val =
                    if elem.is_single() { own.b.apply(Prim::RoundToSingle, &[val]) } else { val };
                own.b.push(Stmt::Store(Access { is_imaginary, ..access.clone() }, val, note));
            }
            Ok(())
        })
    }

    fn resize(&self, array: ArrayId, extents: [Val; RANK], keeps: bool) {
        let note = self.note("a matrix does not fit in memory");
        self.b.push(Stmt::Resize { array, extents, keeps, note });
    }

    /// Gives an array a size, and leaves its elements to be written.
    pub(super) fn reshape(&mut self, array: ArrayId, rows: Val, columns: Val) -> Lowered<()> {
        let (old, new) = (self.extents(&Value::Array(array))?, [rows, columns, ONE, ONE]);
        let is_same =
            self.b.all(old.into_iter().zip(new).map(|(old, new)| self.b.int_equal(old, new)));
        self.branch(
            is_same,
            |_| Ok(()),
            |own| {
                own.resize(array, new, false);
                Ok(())
            },
        )
    }

    /// Makes an array a copy of a value that does not read it elsewhere than it is written.
    fn fill(&mut self, array: ArrayId, value: &Value) -> Lowered<()> {
        let [rows, columns] = self.value_size(value);
        self.reshape(array, rows, columns)?;
        match value.is_empty() {
            true => Ok(()),
            false => self.store_all(
                array,
                &[Pick::all(rows), Pick::all(columns)],
                value,
                self.whole_note(array),
            ),
        }
    }

    /// Computes a stream into a new array.
    pub(super) fn store_aside(&mut self, stream: &Rc<Stream>) -> Lowered<ArrayId> {
        let value = Value::Stream(stream.clone());
        let array = self.scratch_array(self.elem(&value)?);
        self.fill(array, &value).map(|()| array)
    }

    /// Returns a value that can be read while an array is written, given which slices of that array can.
    fn unless_overwritten(
        &mut self,
        value: Value,
        array: ArrayId,
        is_safe: impl Fn(&[Pick]) -> bool,
    ) -> Lowered<Value> {
        match &value {
            Value::Stream(stream)
                if stream
                    .slices()
                    .into_iter()
                    .any(|(read, picks)| read == array && !picks.is_some_and(&is_safe)) =>
            {
                let aside = self.store_aside(stream)?;
                self.whole_array(aside)
            }
            _ => Ok(value),
        }
    }

    /// The first value that an array is given decides the type of its elements.
    fn suggest_type(&mut self, variable: usize, array: ArrayId, elem: Elem) -> Lowered<()> {
        let (key, own) = (self.memory_key(variable), self.b.program().arrays[array].elem);
        match self.in_memory.entry(key).or_default() {
            Some(_) => Ok(()),
            unknown if own.on_host() == elem => {
                *unknown = Some(own);
                Ok(())
            }
            _ => self.move_to_memory(variable, Some(elem)),
        }
    }

    /// Traps unless a value that is not empty has the very type of a variable's array.
    fn require_type(&mut self, variable: usize, array: ArrayId, value: &Value) -> Lowered<()> {
        let elem = self.elem(value)?;
        self.suggest_type(variable, array, elem)?;
        let is_complex = match value {
            Value::Small(small) if elem.is_complex() => small.elements[0].parts().is_complex,
            _ => Val::TRUE,
        };
        let is_same = elem == self.b.program().arrays[array].elem;
        self.require(self.b.and(Val::boolean(is_same), is_complex), "a matrix changes its type")
    }

    /// Lowers `variable = value`, for a variable that has an array.
    pub(super) fn replace(&mut self, variable: usize, array: ArrayId, value: Value) -> Lowered<()> {
        if !value.is_empty() {
            self.require_type(variable, array, &value)?;
        }
        self.require_at_most(self.value_size(&value), MAX_REPLACED_LEN)?;
        let extents = self.extents(&Value::Array(array))?;
        let whole = [Pick::all(extents[0]), Pick::all(extents[1])];
        // A value that reads the array under these picks has the array's size.
        let value = self.unless_overwritten(value, array, |read| read == whole)?;
        self.fill(array, &value)
    }

    /// Lowers `place = [place, added]` if the axis is 1, and `place = [place; added]` if it is 0.
    pub(super) fn append(&mut self, place: &Place, added: Value, axis: usize) -> Lowered<()> {
        let variable = self.assigned_variable(place)?;
        if matches!(self.variables[variable].storage, Storage::Homes) && self.is_ambiguous(variable)
        {
            return self.move_to_memory(variable, None);
        }
        let array = match (self.read(place)?, &self.variables[variable].storage) {
            (Value::Array(read), &Storage::Array(array)) if read == array && !added.is_empty() => {
                array
            }
            (old, _) => {
                let joined = self.concatenate(vec![old, added], axis)?;
                return self.assign(variable, joined);
            }
        };
        self.require_type(variable, array, &added)?;
        let added = self.unless_overwritten(added, array, |_| false)?;
        let (old, size, b) =
            (self.extents(&Value::Array(array))?, self.value_size(&added), &self.b);
        let agrees = b.or(b.int_is(old[0], 0), b.int_equal(old[1 - axis], size[1 - axis]));
        self.require(
            b.and(agrees, b.int_is(b.int_product(&old[2..]), 1)),
            "the sizes in brackets disagree",
        )?;
        let (mut extents, mut picks) = ([size[0], size[1], ONE, ONE], size.map(Pick::all));
        extents[axis] = b.int_add(old[axis], size[axis]);
        picks[axis] = Pick::Run { first: old[axis], step: ONE, count: size[axis], is_colon: false };
        self.resize(array, extents, true);
        self.mark_assigned(variable, 0);
        self.store_all(array, &picks, &added, self.whole_note(array))
    }
}
