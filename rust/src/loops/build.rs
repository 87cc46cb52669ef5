//! Builds a program statement by statement. The builder folds constants, shares equal values, and sets
//! apart the invariants, whose values it knows for the entry at which the program is made.

use super::ir::{
    Access, ArrayId, Block, Cause, Definition, Inst, Label, Note, NoteId, Program, Stmt, Val, Var,
};
use super::prim::{Kind, Prim, Word};
use super::workspace::Input;
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cell::{Ref, RefCell, RefMut};

/// The methods take `&self`, so that their calls can be nested as the operations are.
#[derive(Default)]
pub struct Builder(RefCell<State>);

#[derive(Default)]
struct State {
    program: Program,
    samples: Vec<Word>,
    invariants: FxHashMap<Inst, Val>,
    block: Block,
    visible: FxHashMap<Key, Val>,
    /// These are the keys of `visible`, oldest first.
    trail: Vec<Key>,
    /// An array has this version unless it was written after the latest loop began.
    epoch: usize,
    versions: FxHashMap<ArrayId, usize>,
    serial: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// An instruction that reads an array comes with the array's version.
    Value(Inst, usize),
    Check(Val),
}

/// This is the block around the one that is being built.
pub struct Outer(Block, usize);

macro_rules! operations {
    ($($name:ident = $prim:ident($($operand:ident),*);)*) => {
        $(pub fn $name(&self, $($operand: Val),*) -> Val {
            self.apply(Prim::$prim, &[$($operand),*])
        })*
    };
}

impl Builder {
    operations! {
        add = Add(a, b);
        subtract = Subtract(a, b);
        multiply = Multiply(a, b);
        divide = Divide(a, b);
        negate = Negate(a);
        abs = Abs(a);
        sqrt = Sqrt(a);
        max = Max(a, b);
        equal = Equal(a, b);
        less = Less(a, b);
        less_equal = LessEqual(a, b);
        int_equal = IntEqual(a, b);
        int_less = IntLess(a, b);
        int_below = IntBelow(a, b);
        and = And(a, b);
        or = Or(a, b);
        not = Not(a);
        select = Select(test, a, b);
        to_float = ToFloat(a);
        to_int = ToInt(a);
    }

    pub fn not_equal(&self, a: Val, b: Val) -> Val {
        self.not(self.equal(a, b))
    }

    pub fn is_finite(&self, a: Val) -> Val {
        self.less(self.abs(a), Val::float(f64::INFINITY))
    }

    pub fn all(&self, tests: impl IntoIterator<Item = Val>) -> Val {
        tests.into_iter().fold(Val::TRUE, |all, test| self.and(all, test))
    }

    pub fn program(&self) -> Ref<'_, Program> {
        Ref::map(self.0.borrow(), |state| &state.program)
    }

    pub fn program_mut(&self) -> RefMut<'_, Program> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.program)
    }

    pub fn kind(&self, val: Val) -> Kind {
        self.program().kind(val)
    }

    pub fn applied(&self, val: Val) -> Option<(Prim, ArrayVec<Val, 3>)> {
        self.program().applied(val)
    }

    /// Returns what a constant or an invariant is at this entry.
    pub fn sample(&self, val: Val) -> Option<Word> {
        val.word(&self.0.borrow().samples)
    }

    /// Returns whether an invariant test holds, and limits the program to entries that give the same answer.
    pub fn decide(&self, test: Val) -> Option<bool> {
        let holds = self.sample(test)? != 0;
        let assumption = if holds { test } else { self.not(test) };
        let mut program = self.program_mut();
        if assumption != Val::TRUE && !program.assumptions.contains(&assumption) {
            program.assumptions.push(assumption);
        }
        Some(holds)
    }

    /// Returns an invariant integer, and limits the program to entries at which it has that value.
    pub fn pin(&self, val: Val) -> Option<i64> {
        let value = self.sample(val)? as i64;
        self.decide(self.int_equal(val, Val::int(value))).map(|_| value)
    }

    pub fn input(&self, input: Input, kind: Kind, sample: Word) -> Val {
        self.invariant(Inst::Input(input), kind, sample)
    }

    pub fn apply(&self, prim: Prim, operands: &[Val]) -> Val {
        if let Some(simpler) = self.simplify(prim, operands) {
            return simpler;
        }
        let kind = prim.result(self.kind(operands[operands.len() - 1]));
        let inst = Inst::Apply(prim, operands.iter().copied().collect());
        let samples: Option<ArrayVec<_, 3>> =
            operands.iter().map(|&val| self.sample(val)).collect();
        match samples.map(|samples| prim.evaluate(&samples)) {
            Some(word) if operands.iter().all(|val| matches!(val, Val::Constant(..))) => {
                Val::Constant(kind, word)
            }
            Some(word) => self.invariant(inst, kind, word),
            None => self.shared(inst, kind, 0, 0),
        }
    }

    /// Each rule gives the same bits as the operation would.
    fn simplify(&self, prim: Prim, operands: &[Val]) -> Option<Val> {
        const ONE: Val = Val::float(1.0);
        const ZERO: Val = Val::float(0.0);
        let is_power_of_two =
            |x: f64| x.is_normal() && x.recip().is_normal() && x.to_bits() << 12 == 0;
        Some(match (prim, operands) {
            (Prim::Multiply | Prim::Divide, &[x, ONE]) | (Prim::Multiply, &[ONE, x]) => x,
            (Prim::Subtract, &[x, ZERO]) => x,
            (Prim::Divide, &[x, divisor]) if divisor.as_float().is_some_and(is_power_of_two) => {
                self.multiply(x, Val::float(divisor.as_float()?.recip()))
            }
            (Prim::And, &[x, Val::TRUE] | &[Val::TRUE, x]) => x,
            (Prim::Or, &[x, Val::FALSE] | &[Val::FALSE, x]) => x,
            (Prim::And, &[_, Val::FALSE] | &[Val::FALSE, _]) => Val::FALSE,
            (Prim::Or, &[_, Val::TRUE] | &[Val::TRUE, _]) => Val::TRUE,
            (Prim::And | Prim::Or, &[x, y]) | (Prim::Select, &[_, x, y]) if x == y => x,
            (Prim::Select, &[Val::TRUE, x, _] | &[Val::FALSE, _, x]) => x,
            (Prim::IntEqual, &[x, y]) if x == y => Val::TRUE,
            (Prim::Not, &[x]) => self.applied(x).filter(|inner| inner.0 == Prim::Not)?.1[0],
            _ => return None,
        })
    }

    fn invariant(&self, inst: Inst, kind: Kind, sample: Word) -> Val {
        let state = &mut *self.0.borrow_mut();
        *state.invariants.entry(inst).or_insert_with_key(|inst| {
            state.program.invariants.push(Definition { inst: inst.clone(), kind, note: 0 });
            state.samples.push(sample);
            Val::Invariant(state.samples.len() - 1)
        })
    }

    fn define(&self, inst: Inst, kind: Kind, note: NoteId) -> usize {
        let values = &mut self.program_mut().values;
        values.push(Definition { inst, kind, note });
        values.len() - 1
    }

    fn shared(&self, inst: Inst, kind: Kind, version: usize, note: NoteId) -> Val {
        let key = Key::Value(inst.clone(), version);
        if let Some(known) = self.0.borrow().visible.get(&key) {
            return *known;
        }
        let k = self.define(inst, kind, note);
        self.push(Stmt::Let(k));
        self.remember(key, Val::Varying(k));
        Val::Varying(k)
    }

    fn remember(&self, key: Key, val: Val) {
        let mut state = self.0.borrow_mut();
        state.visible.insert(key.clone(), val);
        state.trail.push(key);
    }

    /// Returns the number of a new value for the index of a loop that has this count.
    pub fn index(&self, count: Val) -> usize {
        self.define(Inst::Index(count), Kind::Int, 0)
    }

    pub fn var(&self, kind: Kind) -> Var {
        let vars = &mut self.program_mut().vars;
        vars.push(kind);
        vars.len() - 1
    }

    pub fn get(&self, var: Var) -> Val {
        let kind = self.program().vars[var];
        let k = self.define(Inst::Get(var), kind, 0);
        self.push(Stmt::Let(k));
        Val::Varying(k)
    }

    pub fn set(&self, var: Var, val: Val) {
        debug_assert_eq!(self.program().vars[var], self.kind(val));
        self.push(Stmt::Set(var, val));
    }

    fn version(&self, array: ArrayId) -> usize {
        let state = self.0.borrow();
        state.versions.get(&array).copied().unwrap_or(state.epoch)
    }

    pub fn load(&self, access: Access, kind: Kind, note: NoteId) -> Val {
        let version = self.version(access.array);
        self.shared(Inst::Load(access), kind, version, note)
    }

    pub fn extent(&self, array: ArrayId, axis: usize) -> Val {
        self.shared(Inst::Extent(array, axis), Kind::Int, self.version(array), 0)
    }

    pub fn check(&self, test: Val, note: impl FnOnce() -> NoteId) {
        if test != Val::TRUE && !self.0.borrow().visible.contains_key(&Key::Check(test)) {
            self.push(Stmt::Check(test, note()));
            self.remember(Key::Check(test), test);
        }
    }

    pub fn note(&self, line: u32, text: impl Into<Cow<'static, str>>, cause: Cause) -> NoteId {
        let notes = &mut self.program_mut().notes;
        notes.push(Note { line, text: text.into(), cause });
        notes.len() - 1
    }

    pub fn label(&self) -> Label {
        let mut state = self.0.borrow_mut();
        state.serial += 1;
        state.serial
    }

    pub fn push(&self, stmt: Stmt) {
        if let Stmt::Store(Access { array, .. }, ..) | Stmt::Resize { array, .. } = stmt {
            let version = self.label();
            self.0.borrow_mut().versions.insert(array, version);
        }
        self.0.borrow_mut().block.push(stmt);
    }

    /// A loop's body must begin with this, because a later statement of it may write any array.
    pub fn forget_loads(&self) {
        let epoch = self.label();
        let mut state = self.0.borrow_mut();
        state.epoch = epoch;
        state.versions.clear();
    }

    /// Begins an inner block.
    pub fn open(&self) -> Outer {
        let mut state = self.0.borrow_mut();
        Outer(std::mem::take(&mut state.block), state.trail.len())
    }

    /// Returns the inner block, whose values are no longer visible.
    pub fn close(&self, outer: Outer) -> Block {
        let state = &mut *self.0.borrow_mut();
        for key in state.trail.drain(outer.1..) {
            state.visible.remove(&key);
        }
        std::mem::replace(&mut state.block, outer.0)
    }
}
