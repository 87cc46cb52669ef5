//! Scilab's variables as a loop finds them, and the guards under which a program is valid for them.

use super::ir::{ArrayInfo, Inst, Program, RANK};
use super::matrix::{Extents, extents_of};
use super::prim::{Kind, Word};
use super::syntax::{Function, Place};
use crate::array::host::Host;
use crate::congruential::Generator;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::placement::Prices;
use crate::run::Array;
use crate::runtime::Device;
use crate::shape::Shape;
use std::rc::Rc;

/// A matrix of at most so many elements may be held in variables.
pub const MAX_SMALL_LEN: usize = 128;

/// After a call that moves or changes a matrix, the host's elements that `find` gave for it must not be read.
pub trait Workspace {
    fn find(&self, place: &Place) -> Found<'_>;
    /// Gives the matrix in a place a copy on the host, if that can be done.
    fn fetch(&self, place: &Place);
    /// Gives the matrix in a place a lasting copy on the device, if it is worth one.
    fn send(&self, place: &Place);
    /// Moves the matrix in a place of the current scope to the host, makes it unshared, and returns its real
    /// and imaginary parts for writing.
    fn own(&self, place: &Place) -> Option<[*mut u8; 2]>;
    fn assign_regular(&self, place: &Place, matrix: &Host) -> Result<()>;
    fn assign_array(&self, place: &Place, array: &Array, is_explicit: bool) -> Result<()>;
    /// Returns the state of `rand`, unless the loop may not draw. Scilab gets it back when the loop stops.
    fn generator(&self) -> Option<Generator>;
    fn set_generator(&self, generator: Generator);
    /// Returns the device for work that would take the host so many nanoseconds, as `Session::device_for` does.
    fn device_for(&self, host_time: f64) -> Option<Rc<Device>>;
    fn prices(&self) -> Prices;
    /// Tells whether the interpreter has something to attend to, such as Ctrl-C.
    fn must_yield(&self) -> bool;
}

/// A resident is a matrix whose elements are on the host, on the device, or both.
#[derive(Clone)]
pub struct Resident<'a> {
    pub shape: Shape,
    /// Whether a pending matrix is complex may be a guess, which is checked before a program runs.
    pub elem: Elem,
    pub host: Option<Host<'a>>,
    pub device: Option<Array>,
    /// The user made it with `gpuArray`.
    pub is_explicit: bool,
}

#[derive(Clone)]
pub enum Content<'a> {
    Undefined,
    Matrix(Resident<'a>),
    Text(Rc<str>),
    Struct,
    /// This is a function that comes with Scilab, under its own name.
    Builtin(Rc<str>),
    Function(Rc<Function>),
    Other,
}

#[derive(Clone)]
pub struct Found<'a> {
    pub content: Content<'a>,
    /// The variable belongs to the current scope, or is a global one that is visible there.
    pub is_local: bool,
    pub is_global: bool,
    pub is_protected: bool,
}

/// A class is what a program needs to know of a content, apart from numbers.
#[derive(Clone, PartialEq)]
pub enum Class {
    Undefined,
    Matrix { elem: Elem, is_explicit: bool },
    Text(Rc<str>),
    Struct,
    Builtin(Rc<str>),
    Function(Rc<Function>),
    Other,
}

/// A binding is a place that the program uses. Each fact that is given must hold at entry.
pub struct Binding {
    pub place: Place,
    pub class: Option<Class>,
    pub is_local: Option<bool>,
    pub is_global: Option<bool>,
    pub is_protected: Option<bool>,
    pub may_be_function: Option<bool>,
}

/// These are the facts of one entry into a loop that are in no variable.
#[derive(Clone, Copy)]
pub struct Given {
    /// In round k, from 0, the counter of a loop over a range is `start + k * step`.
    pub start: f64,
    pub step: f64,
    /// The loop ends before this round, if not earlier.
    pub count: usize,
    /// A statement that has no semicolon prints its result.
    pub prints: bool,
    pub generator: Option<Generator>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    /// It has a binding and an axis.
    Extent(usize, usize),
    Element {
        binding: usize,
        index: usize,
        is_imaginary: bool,
    },
    Start,
    Step,
    Count,
    Prints,
    Seed,
    IsNormal,
    HasHeld,
    Held,
    Pair,
    IsReseeded,
}

/// An entry has what the bindings of a program hold, and the values of its invariants.
#[derive(Clone)]
pub struct Entry<'a> {
    pub found: Vec<Found<'a>>,
    pub given: Given,
    pub words: Vec<Word>,
}

impl<'a> Content<'a> {
    pub fn matrix(&self) -> Option<&Resident<'a>> {
        if let Self::Matrix(matrix) = self { Some(matrix) } else { None }
    }

    fn shape(&self) -> Option<&Shape> {
        self.matrix().map(|matrix| &matrix.shape)
    }

    pub fn may_be_function(&self) -> bool {
        matches!(self, Self::Builtin(_) | Self::Function(_) | Self::Other)
    }

    pub fn is_explicit(&self) -> bool {
        self.matrix().is_some_and(|matrix| matrix.is_explicit)
    }

    pub fn len(&self) -> usize {
        self.shape().map_or(0, Shape::len)
    }

    pub fn extents(&self) -> Extents {
        extents_of(self.shape().unwrap_or(&Shape::empty()))
    }

    pub fn class(&self) -> Class {
        match self {
            Self::Matrix(Resident { shape, elem, is_explicit, .. })
                if shape.rank() <= RANK && !matches!(elem, Elem::I64 | Elem::U64) =>
            {
                Class::Matrix { elem: *elem, is_explicit: *is_explicit }
            }
            Self::Undefined => Class::Undefined,
            Self::Text(text) => Class::Text(text.clone()),
            Self::Struct => Class::Struct,
            Self::Builtin(name) => Class::Builtin(name.clone()),
            Self::Function(function) => Class::Function(function.clone()),
            Self::Matrix(_) | Self::Other => Class::Other,
        }
    }

    /// Returns nothing unless the host has the element.
    fn element(&self, index: usize, is_imaginary: bool) -> Option<Word> {
        let value = self.matrix()?.host.as_ref().filter(|host| index < host.len())?.get(index);
        Some(match value {
            Scalar::Whole(whole) => whole as Word,
            Scalar::Float(re, im) => (if is_imaginary { im } else { re }).to_bits(),
        })
    }
}

/// Returns what a place holds. A small matrix that the toolbox has placed is fetched first.
pub fn find<'a>(workspace: &'a dyn Workspace, place: &Place) -> Found<'a> {
    let found = workspace.find(place);
    let is_placed_alone = |matrix: &Resident| matrix.host.is_none() && !matrix.is_explicit;
    if found.content.len() > MAX_SMALL_LEN || !found.content.matrix().is_some_and(is_placed_alone) {
        return found;
    }
    workspace.fetch(place);
    workspace.find(place)
}

impl Binding {
    fn admits(&self, found: &Found) -> bool {
        let holds = |wanted: Option<bool>, fact| wanted.is_none_or(|wanted| wanted == fact);
        self.class.as_ref().is_none_or(|class| *class == found.content.class())
            && holds(self.is_local, found.is_local)
            && holds(self.is_global, found.is_global)
            && holds(self.is_protected, found.is_protected)
            && holds(self.may_be_function, found.content.may_be_function())
    }
}

impl Input {
    /// Returns the kind of any input but an element.
    pub fn kind(self) -> Kind {
        match self {
            Self::Start | Self::Step | Self::Held | Self::Element { .. } => Kind::Float,
            Self::Extent(..) | Self::Count | Self::Seed | Self::Pair => Kind::Int,
            Self::Prints | Self::IsNormal | Self::HasHeld | Self::IsReseeded => Kind::Bool,
        }
    }

    pub fn read(self, found: &[Found], given: &Given) -> Option<Word> {
        let generator = given.generator.unwrap_or_default();
        Some(match self {
            Self::Extent(binding, axis) => found[binding].content.extents()[axis] as Word,
            Self::Element { binding, index, is_imaginary } => {
                found[binding].content.element(index, is_imaginary)?
            }
            Self::Start => given.start.to_bits(),
            Self::Step => given.step.to_bits(),
            Self::Count => given.count as Word,
            Self::Prints => given.prints.into(),
            Self::Seed => generator.seed.into(),
            Self::IsNormal => generator.is_normal.into(),
            Self::HasHeld => generator.has_held.into(),
            Self::Held => generator.held.to_bits(),
            Self::Pair => generator.pair.into(),
            Self::IsReseeded => generator.is_reseeded.into(),
        })
    }
}

impl<'a> Entry<'a> {
    /// Returns nothing unless the program is valid for what the workspace holds now.
    pub fn new(program: &Program, workspace: &'a dyn Workspace, given: Given) -> Option<Self> {
        let admitted = |binding: &Binding| {
            Some(find(workspace, &binding.place)).filter(|found| binding.admits(found))
        };
        let found = program.bindings.iter().map(admitted).collect::<Option<_>>()?;
        Self::evaluate(program, found, given)
    }

    /// Computes the invariants, and returns nothing if an assumption fails.
    pub fn evaluate(program: &Program, found: Vec<Found<'a>>, given: Given) -> Option<Self> {
        let mut words = Vec::with_capacity(program.invariants.len());
        for definition in &program.invariants {
            let word = match &definition.inst {
                Inst::Input(input) => input.read(&found, &given)?,
                Inst::Apply(prim, operands) => {
                    let mut values = [0; 3];
                    for (value, operand) in values.iter_mut().zip(operands) {
                        *value = operand.word(&words)?;
                    }
                    prim.evaluate(&values)
                }
                _ => return None,
            };
            words.push(word);
        }
        let holds = program.assumptions.iter().all(|test| test.word(&words) == Some(1));
        holds.then_some(Self { found, given, words })
    }

    /// Returns each array that the program reads or writes, with the matrix that it begins as.
    pub fn sources<'b>(
        &'b self,
        program: &'b Program,
    ) -> impl Iterator<Item = (&'b ArrayInfo, &'b Place, &'b Resident<'a>)> {
        program.arrays.iter().filter(|info| info.is_used).filter_map(|info| {
            let binding = info.source?;
            Some((info, &program.bindings[binding].place, self.found[binding].content.matrix()?))
        })
    }

    /// Returns each variable's value before the first round. Only those of the state have a meaning.
    pub fn initial_vars(&self, program: &Program) -> Vec<Word> {
        let mut vars = vec![0; program.vars.len()];
        for (var, initial) in &program.state {
            vars[*var] = initial.word(&self.words).unwrap_or(0);
        }
        vars
    }
}
