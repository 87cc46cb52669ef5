//! Scilab's variables: what a name means, where a value is held, and what is known of it at each point.
//!
//! A variable that the code assigns to has a home for each size and type that it takes, and a tag that says
//! which of them holds its value. Where several may, a read checks the tag. One that is large, grows or is
//! written under a computed index has an array instead.

use super::value::{Complex, MAX_SMALL_EXTENT, Number, Small, Value};
use super::{Lowered, Lowering, Stop, unsupported};
use crate::elem::Elem;
use crate::loops::ir::{ArrayId, ArrayInfo, Home, RANK, Scalarised, Val, Var, kind_of};
use crate::loops::prim::Kind;
use crate::loops::syntax::{Place, Write};
use crate::loops::workspace::{Binding, Class, Input, find};
use smallvec::SmallVec;

/// A variable that takes more sizes and types than this gets an array.
const MAX_HOMES: usize = 5;

pub struct Variable {
    pub place: Place,
    pub storage: Storage,
    /// A variable of the loop's own scope has a binding.
    binding: Option<usize>,
    /// It is 0 for as long as nothing was assigned.
    tag: Var,
    homes: Vec<Home>,
    /// This home is given the value that the variable has before the loop.
    entry_home: Option<usize>,
}

#[derive(Clone)]
pub enum Storage {
    Homes,
    Array(ArrayId),
    /// This is an argument that its function never assigns to.
    Bound(Value),
    Refused(&'static str),
}

/// A frame is the loop's own scope, or that of an inlined call.
pub struct Frame {
    /// This is the function's address, or 0.
    pub function: usize,
    pub first_variable: usize,
    pub first_target: usize,
    /// The call has so many outputs, and so many inputs.
    pub counts: [usize; 2],
}

/// A slot is what is known of a variable at one point.
#[derive(Clone, PartialEq)]
pub struct Slot {
    may_be_unassigned: bool,
    /// The bits stand for the homes that may have been assigned last. The lowest also serves an array.
    homes: u32,
    may_be_complex: bool,
    /// These values are what the variable holds, and they are visible here.
    pub known: Option<Small>,
}

pub type Flow = Vec<Slot>;

/// Returns what is known where control arrives from either of two points.
pub fn join(first: Option<Flow>, second: Option<Flow>) -> Option<Flow> {
    let (mut first, second) = match (first, second) {
        (Some(first), Some(second)) => (first, second),
        (first, second) => return first.or(second),
    };
    for (slot, other) in first.iter_mut().zip(second) {
        slot.may_be_unassigned |= other.may_be_unassigned;
        slot.homes |= other.homes;
        slot.may_be_complex |= other.may_be_complex;
        slot.known.take_if(|known| other.known.as_ref() != Some(known));
    }
    Some(first)
}

impl Lowering<'_> {
    fn slot(&mut self, variable: usize) -> &mut Slot {
        &mut self.flow.as_mut().expect("only code that can be reached is lowered")[variable]
    }

    pub(super) fn frame(&self) -> &Frame {
        self.frames.last().expect("the loop's own scope is a frame")
    }

    pub(super) fn binding(&mut self, place: &Place) -> usize {
        let bindings = &mut self.b.program_mut().bindings;
        bindings.iter().position(|binding| binding.place == *place).unwrap_or_else(|| {
            self.found.push(find(self.workspace, place));
            let place = place.clone();
            bindings.push(Binding {
                place,
                class: None,
                is_local: None,
                is_global: None,
                is_protected: None,
                may_be_function: None,
            });
            bindings.len() - 1
        })
    }

    /// Each of these three returns a fact, and limits the program to entries at which it is the same.
    fn class(&self, binding: usize) -> Class {
        self.b.program_mut().bindings[binding]
            .class
            .insert(self.found[binding].content.class())
            .clone()
    }

    fn is_local(&self, binding: usize) -> bool {
        *self.b.program_mut().bindings[binding].is_local.insert(self.found[binding].is_local)
    }

    pub(super) fn is_global(&self, binding: usize) -> bool {
        *self.b.program_mut().bindings[binding].is_global.insert(self.found[binding].is_global)
    }

    /// Adds a variable to the innermost frame.
    pub(super) fn add_variable(
        &mut self,
        place: Place,
        storage: Storage,
        binding: Option<usize>,
    ) -> usize {
        let tag = self.b.var(Kind::Int);
        self.variables.push(Variable {
            place,
            storage,
            binding,
            tag,
            homes: Vec::new(),
            entry_home: None,
        });
        let slot = Slot { may_be_unassigned: true, homes: 0, may_be_complex: false, known: None };
        self.flow.iter_mut().for_each(|flow| flow.push(slot.clone()));
        self.variables.len() - 1
    }

    /// Declares the variables of the loop's own scope that it assigns to.
    pub(super) fn declare_outermost(&mut self, writes: &[Write]) {
        for write in writes {
            let binding = self.binding(&write.place);
            let is_protected = self.found[binding].is_protected;
            self.b.program_mut().bindings[binding].is_protected = Some(is_protected);
            let is_field = !write.place.fields.is_empty();
            let wish = self.in_memory.get(&(0, write.place.clone())).copied();
            let storage = if is_protected {
                Storage::Refused("is protected")
            } else if writes.iter().any(|other| other.place.overlaps(&write.place)) {
                Storage::Refused("is assigned both as a whole and by its fields")
            } else if is_field
                && !(matches!(self.class(binding), Class::Matrix { .. }) && self.is_local(binding))
            {
                Storage::Refused("is not a matrix in a struct of this scope")
            } else if wish.is_some() || (write.has_computed_index && !write.is_replaced) {
                Storage::Array(self.written_array(write, binding, wish.flatten()))
            } else {
                Storage::Homes
            };
            let variable = self.add_variable(write.place.clone(), storage.clone(), Some(binding));
            if let Storage::Array(array) = storage {
                let info = &mut self.b.program_mut().arrays[array];
                info.tag = info.is_resizable.then_some(self.variables[variable].tag);
            }
        }
    }

    fn written_array(&mut self, write: &Write, binding: usize, wish: Option<Elem>) -> ArrayId {
        let is_empty = self.found[binding].content.len() == 0;
        let entry = match self.class(binding) {
            // A new value would be neither on the device nor single.
            Class::Matrix { elem, is_explicit }
                if write.is_replaced && (is_explicit || elem.is_single()) =>
            {
                None
            }
            Class::Matrix { elem, .. } if wish.is_none_or(|wish| wish == elem) => Some(elem),
            // An empty matrix takes any type.
            Class::Matrix { .. } if is_empty && self.is_empty(binding) => wish,
            _ => None,
        };
        // A matrix that grows on the host would be neither on the device nor single afterwards.
        let may_grow =
            !self.found[binding].content.is_explicit() && !entry.is_some_and(Elem::is_single);
        let is_resizable =
            write.is_replaced || (may_grow && self.hints.growing.contains(&write.place));
        let elem = entry.or(wish).unwrap_or(Elem::F64);
        self.add_array(ArrayInfo::new(elem, entry.map(|_| binding), Some(binding), is_resizable))
    }

    fn is_empty(&self, binding: usize) -> bool {
        self.b.decide(self.b.int_is(self.input(Input::Extent(binding, 0)), 0)) == Some(true)
    }

    /// Declares a variable of an inlined function that the function assigns to.
    pub(super) fn declare_local(&mut self, place: &Place) -> usize {
        let storage = match self.in_memory.get(&(self.frame().function, place.clone())).copied() {
            _ if !place.fields.is_empty() => {
                Storage::Refused("is a struct that a function changes")
            }
            Some(elem) => Storage::Array(self.scratch_array(elem.unwrap_or(Elem::F64))),
            None => Storage::Homes,
        };
        let variable = self.add_variable(Place::from(&place.name), storage, None);
        self.b.set(self.variables[variable].tag, Val::int(0));
        variable
    }

    /// Returns a new array that belongs to no variable of the loop's scope.
    pub(super) fn scratch_array(&self, elem: Elem) -> ArrayId {
        self.add_array(ArrayInfo::new(elem, None, None, true))
    }

    fn add_array(&self, info: ArrayInfo) -> ArrayId {
        let arrays = &mut self.b.program_mut().arrays;
        arrays.push(info);
        arrays.len() - 1
    }

    /// Tells the program which of its variables make up those of the loop's scope.
    pub(super) fn publish_variables(&mut self) {
        let mut program = self.b.program_mut();
        for variable in self.variables.drain(..) {
            let Some(binding) = variable.binding else { continue };
            let mut vars = vec![variable.tag];
            for home in &variable.homes {
                vars.extend(&home.real);
                if home.is_ever_complex {
                    vars.extend(home.imaginary.iter().chain([&home.is_complex]));
                }
            }
            vars.retain(|var| program.state.iter().all(|known| known.0 != *var));
            let zeros: Vec<_> =
                vars.into_iter().map(|var| (var, Val::Constant(program.vars[var], 0))).collect();
            program.state.extend(zeros);
            if let Storage::Homes = variable.storage {
                program.scalarised.push(Scalarised {
                    binding,
                    tag: variable.tag,
                    homes: variable.homes,
                });
            }
        }
    }

    /// Returns the variable of the innermost frame that the code assigns to in this place.
    pub(super) fn assigned_variable(&self, place: &Place) -> Lowered<usize> {
        let is_root = self.frames.len() == 1;
        let is_it = |&k: &usize| match is_root {
            true => self.variables[k].place == *place,
            false => self.variables[k].place.name == place.name,
        };
        match (self.frame().first_variable..self.variables.len()).find(is_it) {
            Some(k) => match self.variables[k].storage {
                Storage::Refused(reason) => unsupported(format!("{place} {reason}")),
                _ => Ok(k),
            },
            None => unsupported(format!("{place} is assigned in a way that is not compiled")),
        }
    }

    pub(super) fn memory_key(&self, variable: usize) -> (usize, Place) {
        let Variable { place, binding, .. } = &self.variables[variable];
        let owner =
            self.frames.iter().rfind(|frame| frame.first_variable <= variable && binding.is_none());
        (owner.map_or(0, |frame| frame.function), place.clone())
    }

    /// Tells whether the variable's size or type here depends on the way that control has taken.
    pub(super) fn is_ambiguous(&mut self, variable: usize) -> bool {
        let slot = self.slot(variable);
        slot.homes.count_ones() + u32::from(slot.may_be_unassigned) > 1
    }

    /// Makes the variable an array from the next attempt on, whose elements have this type if it is given.
    pub(super) fn move_to_memory<T>(&mut self, variable: usize, elem: Option<Elem>) -> Lowered<T> {
        let key = self.memory_key(variable);
        match self.in_memory.get(&key) {
            Some(known) if known.is_some() || elem.is_none() => {
                unsupported(format!("{} is too large, or changes its type", key.1))
            }
            _ => {
                self.in_memory.insert(key, elem);
                Err(Stop::Restart)
            }
        }
    }

    /// Returns the value of a name, as the innermost frame sees it, or that of a field in the loop's scope.
    pub(super) fn read(&mut self, place: &Place) -> Lowered<Value> {
        let is_special =
            ["nargin", "nargout", "varargin", "varargout"].contains(&&*place.name.text);
        if is_special && self.frames.len() > 1 {
            return unsupported(format!("{place} is not compiled"));
        }
        for variable in (0..self.variables.len()).rev() {
            if self.variables[variable].place != *place {
                continue;
            }
            let is_outermost = self.variables[variable].binding.is_some();
            match self.variables[variable].storage.clone() {
                Storage::Bound(value) => return Ok(value),
                // Each assignment to it is a trap, so it keeps its value.
                Storage::Refused(_) => {}
                _ if !is_outermost && self.slot(variable).homes == 0 => {}
                Storage::Array(array) => return self.read_array(variable, array),
                Storage::Homes => return self.read_homes(variable).map(Value::Small),
            }
        }
        self.read_unchanged(place)
    }

    fn read_unchanged(&mut self, place: &Place) -> Lowered<Value> {
        let binding = self.binding(place);
        Ok(match self.class(binding) {
            Class::Matrix { elem, is_explicit } => {
                let extents = self.entry_extents(binding);
                let is_scalar = self.b.int_is(self.b.int_product(&extents), 1);
                if !is_explicit && self.b.decide(is_scalar) == Some(true) {
                    return self.entry_matrix(binding, elem, 1, 1).map(Value::Small);
                }
                let is_it = |info: &ArrayInfo| info.source == Some(binding);
                let known = self.b.program().arrays.iter().position(is_it);
                let info = ArrayInfo::new(elem, Some(binding), None, false);
                Value::Array(known.unwrap_or_else(|| self.add_array(info)))
            }
            Class::Text(text) => Value::Text(text),
            Class::Struct => Value::Struct(place.clone()),
            Class::Builtin(name) => Value::Builtin(name),
            Class::Function(function) => Value::Function(function),
            Class::Undefined => return unsupported(format!("{place} is not defined")),
            Class::Other => return unsupported(format!("{place} has a type that is not compiled")),
        })
    }

    pub(super) fn entry_extents(&self, binding: usize) -> [Val; RANK] {
        std::array::from_fn(|axis| self.input(Input::Extent(binding, axis)))
    }

    /// Returns a matrix as it is before the loop. The program has assumed that it has this size.
    pub(super) fn entry_matrix(
        &self,
        binding: usize,
        elem: Elem,
        rows: usize,
        columns: usize,
    ) -> Lowered<Small> {
        let part = |index, is_imaginary| {
            let input = Input::Element { binding, index, is_imaginary };
            match input.read(&self.found, &self.given) {
                Some(sample) => Ok(self.b.input(input, kind_of(elem), sample)),
                None => unsupported("a matrix could not be read from the device"),
            }
        };
        let number = |index| match elem.is_complex() {
            true => Ok(Complex {
                re: part(index, false)?,
                im: part(index, true)?,
                is_complex: Val::TRUE,
            }
            .into()),
            false => Ok(Number::of(elem, part(index, false)?)),
        };
        let numbers = (0..rows * columns).map(number).collect::<Lowered<Vec<_>>>()?;
        self.matrix_of(rows, columns, numbers)
    }

    /// Traps unless the code has assigned to the variable by now.
    fn require_assigned(&mut self, variable: usize, fault: &str) -> Lowered<()> {
        let reason = format!("{} {fault}", self.variables[variable].place);
        if self.slot(variable).homes == 0 {
            return unsupported(reason);
        } else if std::mem::take(&mut self.slot(variable).may_be_unassigned) {
            let is_assigned =
                self.b.not(self.b.int_is(self.b.get(self.variables[variable].tag), 0));
            self.b.check(is_assigned, || self.note(reason));
        }
        Ok(())
    }

    fn read_array(&mut self, variable: usize, array: ArrayId) -> Lowered<Value> {
        if self.b.program().arrays[array].source.is_none() {
            self.require_assigned(variable, "is not defined, or has another type")?;
        }
        Ok(Value::Array(array))
    }

    /// Returns the home that has the variable's value from before the loop, if that is a small matrix.
    fn entry_home(&mut self, variable: usize) -> Lowered<Option<usize>> {
        let Variable { binding: Some(binding), entry_home: None, .. } = self.variables[variable]
        else {
            return Ok(self.variables[variable].entry_home);
        };
        let Class::Matrix { elem, is_explicit } = self.class(binding) else { return Ok(None) };
        let [rows, columns, rest @ ..] = self.entry_extents(binding);
        let is_flat = self.b.int_is(self.b.int_product(&rest), 1);
        let is_small = self.b.and(is_flat, self.is_small(rows, columns));
        if is_explicit || elem.is_single() || self.b.decide(is_small) != Some(true) {
            return self.move_to_memory(variable, None);
        }
        let [rows, columns] =
            [rows, columns].map(|extent| self.b.pin(extent).unwrap_or(0) as usize);
        let value = self.entry_matrix(binding, elem, rows, columns)?;
        let home = self.home_for(variable, &value)?;
        let fields = self.fields(variable, home, &value);
        let is_used = |field: &(Var, Val)| {
            elem.is_complex() || self.variables[variable].homes[home].real.contains(&field.0)
        };
        self.b.program_mut().state.extend(fields.into_iter().filter(is_used));
        self.variables[variable].entry_home = Some(home);
        Ok(Some(home))
    }

    fn read_homes(&mut self, variable: usize) -> Lowered<Small> {
        let slot = self.slot(variable).clone();
        if let Some(known) = slot.known {
            return Ok(known);
        }
        let entry = if slot.may_be_unassigned { self.entry_home(variable)? } else { None };
        let Variable { place, homes, tag, binding, .. } = &self.variables[variable];
        let assigned = (0..homes.len()).filter(|home| slot.homes >> home & 1 != 0);
        // After a loop with no rounds its counter is empty, and that is the less likely case.
        let Some(chosen) =
            entry.into_iter().chain(assigned).max_by_key(|&home| homes[home].rows > 0)
        else {
            return unsupported(format!(
                "{place} is not defined, or has a type that is not compiled"
            ));
        };
        let is_entry = entry == Some(chosen);
        if slot.homes & !(1 << chosen) != 0 || (slot.may_be_unassigned && !is_entry) {
            let tag = self.b.get(*tag);
            let is_unchanged = self.b.and(Val::boolean(is_entry), self.b.int_is(tag, 0));
            let is_chosen = self.b.or(self.b.int_is(tag, chosen as i64 + 1), is_unchanged);
            self.b.check(is_chosen, || {
                self.note(format!("{place} is not defined, or changes its size or type"))
            });
        }
        let was_complex =
            |binding| matches!(self.class(binding), Class::Matrix { elem: Elem::C64, .. });
        let may_be_complex = slot.may_be_complex || (is_entry && binding.is_some_and(was_complex));
        let home = &homes[chosen];
        let is_complex =
            (may_be_complex && home.is_ever_complex).then(|| self.b.get(home.is_complex));
        let number = |k: usize| match is_complex {
            Some(is_complex) => Complex {
                re: self.b.get(home.real[k]),
                im: self.b.get(home.imaginary[k]),
                is_complex,
            }
            .into(),
            None => Number::of(home.elem, self.b.get(home.real[k])),
        };
        let value =
            Small::from_fn(home.rows, home.columns, |row, column| number(row + column * home.rows));
        *self.slot(variable) = Slot {
            may_be_unassigned: is_entry,
            homes: slot.homes & 1 << chosen,
            known: Some(value.clone()),
            ..slot
        };
        Ok(value)
    }

    fn home_for(&mut self, variable: usize, value: &Small) -> Lowered<usize> {
        let (rows, columns, elem) = (value.rows, value.columns, value.elem().real());
        let homes = &mut self.variables[variable].homes;
        let fits = |home: &Home| (home.rows, home.columns, home.elem) == (rows, columns, elem);
        let home = homes.iter().position(fits).unwrap_or_else(|| {
            let vars = |len, kind| (0..len).map(|_| self.b.var(kind)).collect();
            let real = vars(value.len(), kind_of(elem));
            let imaginary = vars(if elem == Elem::F64 { value.len() } else { 0 }, Kind::Float);
            let is_complex = self.b.var(Kind::Bool);
            homes.push(Home {
                rows,
                columns,
                elem,
                real,
                imaginary,
                is_complex,
                is_ever_complex: false,
            });
            homes.len() - 1
        });
        homes[home].is_ever_complex |= value.elem().is_complex();
        // A vector that is filled in the order of its elements takes each size on the way.
        let filled = homes.iter().filter(|each| each.real.len() > MAX_SMALL_EXTENT).count();
        if filled > MAX_HOMES || homes.len() > MAX_SMALL_EXTENT + MAX_HOMES {
            return self.move_to_memory(variable, None);
        }
        Ok(home)
    }

    /// Pairs each of a home's variables with what it holds of a value.
    fn fields(&self, variable: usize, home: usize, value: &Small) -> SmallVec<[(Var, Val); 3]> {
        let home = &self.variables[variable].homes[home];
        let parts = || value.elements.iter().map(|number| number.parts());
        let real = home.real.iter().copied().zip(parts().map(|parts| parts.re));
        let imaginary = home.imaginary.iter().copied().zip(parts().map(|parts| parts.im));
        let is_complex = parts().next().map(|parts| (home.is_complex, parts.is_complex));
        real.chain(imaginary).chain(is_complex).collect()
    }

    pub(super) fn assign(&mut self, variable: usize, value: Value) -> Lowered<()> {
        let value = self.settle(value)?;
        let (home, known) = match (self.variables[variable].storage.clone(), value) {
            (Storage::Array(array), value) => {
                (self.replace(variable, array, value).map(|()| 0)?, None)
            }
            (_, Value::Small(value)) => {
                let home = self.home_for(variable, &value)?;
                // An element that keeps its value is not set, so a round that changes another does not depend on it.
                let before = self.slot(variable).known.clone();
                let before = before.filter(|old| {
                    (old.rows, old.columns, old.elem()) == (value.rows, value.columns, value.elem())
                });
                let unchanged =
                    before.map(|old| self.fields(variable, home, &old)).unwrap_or_default();
                for (k, (var, val)) in self.fields(variable, home, &value).into_iter().enumerate() {
                    if unchanged.get(k) != Some(&(var, val)) || value.len() == 1 {
                        self.b.set(var, val);
                    }
                }
                (home, Some(value))
            }
            _ => return self.move_to_memory(variable, None),
        };
        self.mark_assigned(variable, home);
        let slot = self.slot(variable);
        slot.may_be_complex = known.as_ref().is_some_and(|value| value.elem().is_complex());
        slot.known = known;
        Ok(())
    }

    pub(super) fn mark_assigned(&mut self, variable: usize, home: usize) {
        self.b.set(self.variables[variable].tag, Val::count(home + 1));
        let slot = self.slot(variable);
        (slot.may_be_unassigned, slot.homes) = (false, 1 << home);
    }

    /// Tells whether an assignment to elements begins with an empty matrix. Scilab does so for a variable that
    /// the present scope lacks, even if an outer scope has one of that name.
    fn is_new_to_scope(&mut self, variable: usize) -> bool {
        match self.variables[variable].binding {
            Some(binding) => self.class(binding) == Class::Undefined || !self.is_local(binding),
            None => true,
        }
    }

    /// Scilab refuses to make a new matrix by its elements under a name that means a function.
    fn require_free_name(&mut self, variable: usize) -> Lowered<()> {
        let place = self.variables[variable].place.clone();
        let is_function = |outer: &Variable| {
            outer.place == place
                && matches!(outer.storage, Storage::Bound(Value::Builtin(_) | Value::Function(_)))
        };
        let binding = self.binding(&place);
        let may_be_function = self.found[binding].content.may_be_function();
        self.b.program_mut().bindings[binding].may_be_function = Some(may_be_function);
        match may_be_function || self.variables.iter().any(is_function) {
            true => unsupported(format!("{place} may be the name of a function")),
            false => Ok(()),
        }
    }

    /// Returns the small matrix whose elements an assignment is about to change.
    pub(super) fn matrix_to_change(&mut self, variable: usize) -> Lowered<Small> {
        if self.slot(variable).may_be_unassigned && self.is_new_to_scope(variable) {
            if self.slot(variable).homes == 0 && self.variables[variable].binding.is_none() {
                return self.require_free_name(variable).map(|()| Small::empty());
            }
            self.require_assigned(variable, "is not yet defined in this scope")?;
        }
        self.read_homes(variable)
    }

    /// Prepares the array of a variable whose elements an assignment is about to change.
    pub(super) fn array_to_change(&mut self, variable: usize, array: ArrayId) -> Lowered<()> {
        if !self.slot(variable).may_be_unassigned {
            return Ok(());
        }
        let has_source = self.b.program().arrays[array].source.is_some();
        match self.variables[variable].binding {
            Some(binding) if self.class(binding) == Class::Undefined => Ok(()),
            Some(binding) if has_source && self.is_local(binding) => Ok(()),
            Some(_) if self.b.program().arrays[array].is_resizable => {
                self.require_assigned(variable, "is not a numeric matrix of this scope")
            }
            Some(_) => unsupported(format!(
                "{} is not a numeric matrix of this scope",
                self.variables[variable].place
            )),
            None => {
                self.require_free_name(variable)?;
                // The array still has its elements from an earlier call.
                let is_new = self.b.int_is(self.b.get(self.variables[variable].tag), 0);
                let zero = Val::int(0);
                self.branch(is_new, |own| own.reshape(array, zero, zero), |_| Ok(()))
            }
        }
    }
}
