//! The typed IR of one round of a loop. It has scalar values, variables, arrays and structured control flow.
//!
//! A round either completes or traps. One that traps must leave no trace, because the interpreter then runs
//! it. So a trap stands for every error, and for every case that the compiler does not handle.

use super::prim::{Kind, Prim, Word};
use super::syntax::Place;
use super::workspace::{Binding, Input};
use crate::elem::Elem;
use arrayvec::ArrayVec;
use std::borrow::Cow;

/// An array has this many extents, of which the last are 1 if it has fewer dimensions.
pub const RANK: usize = 4;

/// A value is defined once, and is visible in the rest of its block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Val {
    Constant(Kind, Word),
    /// It is the same in every round, and is computed when the loop is entered.
    Invariant(usize),
    Varying(usize),
}

impl Val {
    pub const TRUE: Self = Self::boolean(true);
    pub const FALSE: Self = Self::boolean(false);

    pub const fn float(value: f64) -> Self {
        Self::Constant(Kind::Float, value.to_bits())
    }

    pub const fn int(value: i64) -> Self {
        Self::Constant(Kind::Int, value as Word)
    }

    pub const fn count(value: usize) -> Self {
        Self::int(value as i64)
    }

    pub const fn boolean(holds: bool) -> Self {
        Self::Constant(Kind::Bool, holds as Word)
    }

    pub fn as_float(self) -> Option<f64> {
        if let Self::Constant(Kind::Float, word) = self { Some(f64::from_bits(word)) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        if let Self::Constant(Kind::Int, word) = self { Some(word as i64) } else { None }
    }

    /// Returns the value, given those of the invariants, unless it varies.
    pub fn word(self, invariants: &[Word]) -> Option<Word> {
        match self {
            Self::Constant(_, word) => Some(word),
            Self::Invariant(k) => Some(invariants[k]),
            Self::Varying(_) => None,
        }
    }

    pub fn varies(self) -> bool {
        matches!(self, Self::Varying(_))
    }
}

/// Each of these is a position in one of a program's tables.
pub type Var = usize;
pub type ArrayId = usize;
pub type NoteId = usize;
pub type Label = usize;

/// An access names one element, which is known to lie within the array.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub array: ArrayId,
    pub is_imaginary: bool,
    /// These count from 0, and serve the dependence test alone.
    pub subscripts: ArrayVec<Val, RANK>,
    pub offset: Val,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Inst {
    Input(Input),
    Apply(Prim, ArrayVec<Val, 3>),
    Get(Var),
    /// A loop counts its rounds in this value, from 0 to below this count.
    Index(Val),
    Load(Access),
    /// This is the present extent of a resizable array along an axis.
    Extent(ArrayId, usize),
}

pub struct Definition {
    pub inst: Inst,
    pub kind: Kind,
    /// For a load, the note has its source text.
    pub note: NoteId,
}

pub type Block = Vec<Stmt>;

#[derive(Clone)]
pub enum Stmt {
    /// It computes the varying value that has this number.
    Let(usize),
    Set(Var, Val),
    Store(Access, Val, NoteId),
    /// If the array `keeps` its elements, it grows and is padded with zeros. It traps if memory is short.
    Resize {
        array: ArrayId,
        extents: [Val; RANK],
        keeps: bool,
        note: NoteId,
    },
    /// It traps unless the value is true.
    Check(Val, NoteId),
    Trap(NoteId),
    If(Val, Block, Block),
    /// The count is at least 1. A vectorised loop stands for one of Scilab's operations on a matrix.
    For {
        index: usize,
        count: Val,
        is_vectorised: bool,
        body: Block,
    },
    Repeat(Block),
    Scope(Label, Block),
    /// It goes to the end of the enclosing scope that has this label.
    Exit(Label),
}

/// A note tells the user why a trap was taken, or what the source text of an access is.
pub struct Note {
    pub line: u32,
    pub text: Cow<'static, str>,
    pub cause: Cause,
}

#[derive(Clone, PartialEq)]
pub enum Cause {
    Irregular,
    /// The loop ends in this round, or before it.
    End,
    /// The trap would not be taken if the matrix in this place could grow.
    Growth(Place),
}

pub struct ArrayInfo {
    pub elem: Elem,
    /// The array begins as the matrix in this binding, or else as an empty one.
    pub source: Option<usize>,
    /// Its elements are written, and belong in this binding afterwards.
    pub target: Option<usize>,
    pub is_resizable: bool,
    /// A resizable array in a binding has been assigned to if this variable is not 0.
    pub tag: Option<Var>,
    /// The program reads these extents for more than the checking of indices.
    pub is_measured: [bool; RANK],
    /// A statement of the finished program refers to it.
    pub is_used: bool,
}

impl ArrayInfo {
    pub fn new(
        elem: Elem,
        source: Option<usize>,
        target: Option<usize>,
        is_resizable: bool,
    ) -> Self {
        Self {
            elem,
            source,
            target,
            is_resizable,
            tag: None,
            is_measured: [false; RANK],
            is_used: false,
        }
    }
}

/// A home holds the elements of a small matrix of one size and type.
#[derive(Clone)]
pub struct Home {
    pub rows: usize,
    pub columns: usize,
    /// It is never complex.
    pub elem: Elem,
    pub real: Vec<Var>,
    /// These, and `is_complex`, count only if the home `is_ever_complex`.
    pub imaginary: Vec<Var>,
    pub is_complex: Var,
    pub is_ever_complex: bool,
}

/// This is one of Scilab's variables whose elements are the program's variables.
pub struct Scalarised {
    pub binding: usize,
    /// It is 0 until a round assigns to the variable, and then numbers the home from 1.
    pub tag: Var,
    pub homes: Vec<Home>,
}

/// These variables hold the fields of `Generator` that a round can change.
#[derive(Clone, Copy)]
pub struct GeneratorVars {
    pub seed: Var,
    pub has_held: Var,
    pub held: Var,
    pub pair: Var,
    pub is_reseeded: Var,
    /// A matrix of numbers was drawn since `has_held` and `is_reseeded` were brought up to date.
    pub drew_matrix: Var,
}

#[derive(Default)]
pub struct Program {
    /// The program is valid for as long as these hold what they did, and the assumptions are true.
    pub bindings: Vec<Binding>,
    pub assumptions: Vec<Val>,
    pub invariants: Vec<Definition>,
    pub values: Vec<Definition>,
    pub vars: Vec<Kind>,
    /// These variables outlast a round. Each comes with its value before the first one.
    pub state: Vec<(Var, Val)>,
    pub arrays: Vec<ArrayInfo>,
    pub scalarised: Vec<Scalarised>,
    pub generator: Option<GeneratorVars>,
    pub notes: Vec<Note>,
    /// This varying value counts the rounds of the whole loop.
    pub index: usize,
    pub body: Block,
    /// No round can complete, for this reason.
    pub refusal: Option<NoteId>,
}

impl Inst {
    pub fn operands(&self) -> &[Val] {
        match self {
            Self::Apply(_, operands) => operands,
            Self::Load(access) => std::slice::from_ref(&access.offset),
            Self::Input(_) | Self::Get(_) | Self::Index(_) | Self::Extent(..) => &[],
        }
    }
}

impl Stmt {
    pub fn blocks(&self) -> ArrayVec<&Block, 2> {
        match self {
            Self::If(_, first, second) => [first, second].into(),
            Self::For { body, .. } | Self::Repeat(body) | Self::Scope(_, body) => {
                [body].into_iter().collect()
            }
            _ => ArrayVec::new(),
        }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self, Self::For { .. } | Self::Repeat(_))
    }
}

/// Returns the statements and all those inside them, in the order of the text.
pub fn flattened(block: &[Stmt]) -> Vec<&Stmt> {
    fn gather<'a>(block: &'a [Stmt], all: &mut Vec<&'a Stmt>) {
        for stmt in block {
            all.push(stmt);
            stmt.blocks().into_iter().for_each(|inner| gather(inner, all));
        }
    }
    let mut all = Vec::new();
    gather(block, &mut all);
    all
}

/// Returns the kind of the values that such an array holds.
pub fn kind_of(elem: Elem) -> Kind {
    match elem {
        Elem::Bool => Kind::Bool,
        _ if elem.is_int() => Kind::Int,
        _ => Kind::Float,
    }
}

impl Program {
    pub fn kind(&self, val: Val) -> Kind {
        match val {
            Val::Constant(kind, _) => kind,
            Val::Invariant(k) => self.invariants[k].kind,
            Val::Varying(k) => self.values[k].kind,
        }
    }

    pub fn inst(&self, val: Val) -> Option<&Inst> {
        match val {
            Val::Constant(..) => None,
            Val::Invariant(k) => Some(&self.invariants[k].inst),
            Val::Varying(k) => Some(&self.values[k].inst),
        }
    }

    /// Returns the operation that gives a value, and its operands.
    pub fn applied(&self, val: Val) -> Option<(Prim, ArrayVec<Val, 3>)> {
        match self.inst(val)? {
            Inst::Apply(prim, operands) => Some((*prim, operands.clone())),
            _ => None,
        }
    }

    /// Returns the values that a statement reads, apart from those that its blocks read.
    pub fn operands(&self, stmt: &Stmt) -> ArrayVec<Val, RANK> {
        let operands: &[Val] = match stmt {
            Stmt::Let(k) => self.values[*k].inst.operands(),
            Stmt::Set(_, val) | Stmt::Check(val, _) | Stmt::If(val, ..) => &[*val],
            Stmt::Store(access, val, _) => &[access.offset, *val],
            Stmt::Resize { extents, .. } => extents,
            Stmt::For { count, .. } => &[*count],
            Stmt::Trap(_) | Stmt::Repeat(_) | Stmt::Scope(..) | Stmt::Exit(_) => &[],
        };
        operands.iter().copied().collect()
    }

    /// Returns the element that a statement loads or stores, with its note.
    pub fn access<'a>(&'a self, stmt: &'a Stmt) -> Option<(&'a Access, NoteId)> {
        match stmt {
            Stmt::Store(access, _, note) => Some((access, *note)),
            Stmt::Let(k) => match &self.values[*k] {
                Definition { inst: Inst::Load(access), note, .. } => Some((access, *note)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Returns the variable that a statement reads.
    pub fn var_read(&self, stmt: &Stmt) -> Option<Var> {
        let Stmt::Let(k) = stmt else { return None };
        if let Inst::Get(var) = self.values[*k].inst { Some(var) } else { None }
    }

    /// Returns the cost of a block in additions, with both sides of a branch and none of the loops in it.
    pub fn cost(&self, block: &[Stmt]) -> usize {
        let own = |stmt: &Stmt| match stmt {
            Stmt::Let(k) => match self.values[*k].inst {
                Inst::Apply(prim, _) => prim.cost(),
                Inst::Load(_) => 2,
                _ => 0,
            },
            Stmt::Set(..) => 0,
            Stmt::Store(..) => 3,
            Stmt::Resize { .. } => 50,
            _ if stmt.is_loop() => 1,
            _ => 1 + stmt.blocks().into_iter().map(|inner| self.cost(inner)).sum::<usize>(),
        };
        block.iter().map(own).sum()
    }

    pub fn ends_at(&self, note: NoteId) -> bool {
        self.notes[note].cause == Cause::End
    }

    pub fn describe(&self, note: NoteId) -> String {
        format!("line {}: {}", self.notes[note].line, self.notes[note].text)
    }
}
