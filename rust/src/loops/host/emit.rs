//! Translates a program into Cranelift's IR. It decides nothing.

use super::arrays::{KEY_BITS, LogEntry};
use super::{PAUSED, SLICE_OPERATIONS, TOO_LONG, first_invariant, first_var, resize, slot};
use crate::array::host::host_bytes;
use crate::elem::Elem;
use crate::loops::ir::{Access, Inst, Label, Program, Stmt, Val, flattened};
use crate::loops::prim::{Kind, MATH, Native, Prim, Word};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, MemFlags, Signature, Type, Value,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

const TRUSTED: MemFlags = MemFlags::trusted();

struct Emitter<'a> {
    program: &'a Program,
    f: FunctionBuilder<'a>,
    words: Value,
    values: FxHashMap<usize, Value>,
    vars: FxHashMap<usize, Variable>,
    fuel: Variable,
    labels: FxHashMap<Label, Block>,
    /// Each of these blocks returns this outcome.
    exits: FxHashMap<Word, Block>,
    /// A trap can still follow in this round, so what a store overwrites is logged.
    may_trap: bool,
}

fn type_of(kind: Kind) -> Type {
    match kind {
        Kind::Float => F64,
        Kind::Int => I64,
        Kind::Bool => I8,
    }
}

/// Returns the integer type that is as wide as an element of a matrix of Scilab's.
fn bits_of(elem: Elem) -> Type {
    Type::int_with_byte_size(host_bytes(elem) as u16).expect("an element has 1, 2, 4 or 8 bytes")
}

/// Fills in a function that takes the block of words, and returns its outcome.
pub fn function(program: &Program, function: &mut Function) {
    function.signature.params.push(AbiParam::new(I64));
    function.signature.returns.push(AbiParam::new(I64));
    let mut context = FunctionBuilderContext::new();
    let mut f = FunctionBuilder::new(function, &mut context);
    let entry = f.create_block();
    f.append_block_params_for_function_params(entry);
    f.switch_to_block(entry);
    let (words, fuel) = (f.block_params(entry)[0], f.declare_var(I64));
    let (values, vars, labels, exits) = Default::default();
    let mut emitter =
        Emitter { program, f, words, values, vars, fuel, labels, exits, may_trap: true };
    emitter.rounds();
    for (outcome, block) in std::mem::take(&mut emitter.exits) {
        emitter.f.switch_to_block(block);
        let outcome = emitter.int(outcome as i64);
        emitter.f.ins().return_(&[outcome]);
    }
    emitter.f.seal_all_blocks();
    emitter.f.finalize();
}

impl Emitter<'_> {
    fn rounds(&mut self) {
        let program = self.program;
        let assigned: FxHashSet<_> = flattened(&program.body)
            .into_iter()
            .filter_map(|stmt| if let Stmt::Set(var, _) = stmt { Some(*var) } else { None })
            .collect();
        for (var, _) in &program.state {
            let (variable, value) = (
                self.variable(*var),
                self.word(first_var(program) + var, type_of(program.vars[*var])),
            );
            self.f.def_var(variable, value);
        }
        let (round, first, fuel) =
            (self.f.declare_var(I64), self.word(slot::ROUND, I64), self.word(slot::FUEL, I64));
        self.f.def_var(round, first);
        self.f.def_var(self.fuel, fuel);
        let head = self.begin_block();

        for (var, _) in program.state.iter().filter(|(var, _)| assigned.contains(var)) {
            let variable = self.variable(*var);
            let value = self.f.use_var(variable);
            self.set_word(first_var(program) + var, value);
        }
        let (index, fuel, end) =
            (self.f.use_var(round), self.f.use_var(self.fuel), self.word(slot::END, I64));
        self.set_word(slot::ROUND, index);
        self.set_word(slot::FUEL, fuel);
        let has_rounds = self.f.ins().icmp(IntCC::NotEqual, index, end);
        self.exit_unless(has_rounds, PAUSED);
        let has_fuel = self.f.ins().icmp_imm(IntCC::SignedGreaterThan, fuel, SLICE_OPERATIONS);
        self.exit_unless(has_fuel, PAUSED);
        let log_start = self.word(slot::LOG_START, I64);
        self.set_word(slot::LOG_NEXT, log_start);
        let fuel = self.f.ins().iadd_imm(fuel, -1 - program.cost(&program.body) as i64);
        self.f.def_var(self.fuel, fuel);

        self.values.insert(program.index, index);
        let is_safe = |stmt: &&Stmt| matches!(stmt, Stmt::Let(_) | Stmt::Set(..) | Stmt::Store(..));
        let (risky, safe) = program
            .body
            .split_at(program.body.len() - program.body.iter().rev().take_while(is_safe).count());
        self.block(risky);
        self.may_trap = false;
        self.block(safe);
        let next = self.f.ins().iadd_imm(index, 1);
        self.f.def_var(round, next);
        self.f.ins().jump(head, &[]);
    }

    fn int(&mut self, value: i64) -> Value {
        self.f.ins().iconst(I64, value)
    }

    fn word(&mut self, slot: usize, ty: Type) -> Value {
        self.f.ins().load(ty, TRUSTED, self.words, (slot * size_of::<Word>()) as i32)
    }

    /// A boolean takes the first byte of its word, whose others are zero.
    fn set_word(&mut self, slot: usize, value: Value) {
        self.f.ins().store(TRUSTED, value, self.words, (slot * size_of::<Word>()) as i32);
    }

    fn variable(&mut self, var: usize) -> Variable {
        *self.vars.entry(var).or_insert_with(|| self.f.declare_var(type_of(self.program.vars[var])))
    }

    fn value(&mut self, val: Val) -> Value {
        match val {
            Val::Constant(Kind::Float, word) => self.f.ins().f64const(f64::from_bits(word)),
            Val::Constant(kind, word) => self.f.ins().iconst(type_of(kind), word as i64),
            Val::Invariant(k) => {
                self.word(first_invariant(self.program) + k, type_of(self.program.kind(val)))
            }
            Val::Varying(k) => self.values[&k],
        }
    }

    /// Goes on in a new block, and returns it.
    fn begin_block(&mut self) -> Block {
        let block = self.f.create_block();
        self.go_on_in(block);
        block
    }

    fn go_on_in(&mut self, block: Block) {
        self.f.ins().jump(block, &[]);
        self.f.switch_to_block(block);
    }

    /// Jumps. What follows goes into a block that nothing reaches.
    fn leave_for(&mut self, block: Block) {
        self.f.ins().jump(block, &[]);
        let unreachable = self.f.create_block();
        self.f.switch_to_block(unreachable);
        self.f.seal_block(unreachable);
    }

    fn exit(&mut self, outcome: Word) -> Block {
        *self.exits.entry(outcome).or_insert_with(|| {
            let block = self.f.create_block();
            self.f.set_cold_block(block);
            block
        })
    }

    fn exit_unless(&mut self, test: Value, outcome: Word) {
        let (next, exit) = (self.f.create_block(), self.exit(outcome));
        self.f.ins().brif(test, next, &[], exit, &[]);
        self.f.switch_to_block(next);
        self.f.seal_block(next);
    }

    fn burn_fuel(&mut self, body: &[Stmt]) {
        let fuel = self.f.use_var(self.fuel);
        let fuel = self.f.ins().iadd_imm(fuel, -1 - self.program.cost(body) as i64);
        self.f.def_var(self.fuel, fuel);
        let has_fuel = self.f.ins().icmp_imm(IntCC::SignedGreaterThan, fuel, 0);
        self.exit_unless(has_fuel, TOO_LONG);
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(k) => {
                let value = self.instruction(&self.program.values[*k].inst);
                self.values.insert(*k, value);
            }
            Stmt::Set(var, val) => {
                let (variable, value) = (self.variable(*var), self.value(*val));
                self.f.def_var(variable, value);
            }
            Stmt::Store(access, val, _) => self.store(access, *val),
            Stmt::Resize { array, extents, keeps, note } => {
                for (axis, extent) in extents.iter().enumerate() {
                    let extent = self.value(*extent);
                    self.set_word(slot::NEW_EXTENTS + axis, extent);
                }
                let arguments = [self.words, self.int(*array as i64), self.int((*keeps).into())];
                let is_done = self.call(resize as *const (), &arguments, I64);
                self.exit_unless(is_done, *note as Word);
            }
            Stmt::Check(test, note) => {
                let test = self.value(*test);
                self.exit_unless(test, *note as Word);
            }
            Stmt::Trap(note) => {
                let exit = self.exit(*note as Word);
                self.leave_for(exit);
            }
            Stmt::If(test, first, second) => {
                let (test, [on_true, on_false, after]) =
                    (self.value(*test), [(); 3].map(|()| self.f.create_block()));
                self.f.ins().brif(test, on_true, &[], on_false, &[]);
                for (block, body) in [(on_true, first), (on_false, second)] {
                    self.f.switch_to_block(block);
                    self.f.seal_block(block);
                    self.block(body);
                    self.f.ins().jump(after, &[]);
                }
                self.f.switch_to_block(after);
                self.f.seal_block(after);
            }
            Stmt::For { index, count, body, .. } => {
                let (counter, zero) = (self.f.declare_var(I64), self.int(0));
                self.f.def_var(counter, zero);
                let (head, after) = (self.begin_block(), self.f.create_block());
                let current = self.f.use_var(counter);
                self.values.insert(*index, current);
                self.burn_fuel(body);
                self.block(body);
                let (next, count) = (self.f.ins().iadd_imm(current, 1), self.value(*count));
                self.f.def_var(counter, next);
                let goes_on = self.f.ins().icmp(IntCC::SignedLessThan, next, count);
                self.f.ins().brif(goes_on, head, &[], after, &[]);
                self.f.seal_block(head);
                self.f.switch_to_block(after);
                self.f.seal_block(after);
            }
            Stmt::Repeat(body) => {
                let head = self.begin_block();
                self.burn_fuel(body);
                self.block(body);
                self.leave_for(head);
                self.f.seal_block(head);
            }
            Stmt::Scope(label, body) => {
                let after = self.f.create_block();
                self.labels.insert(*label, after);
                self.block(body);
                self.go_on_in(after);
                self.f.seal_block(after);
            }
            Stmt::Exit(label) => self.leave_for(self.labels[label]),
        }
    }

    fn call(&mut self, function: *const (), arguments: &[Value], ty: Type) -> Value {
        let mut signature = Signature::new(self.f.func.signature.call_conv);
        signature.params.extend(arguments.iter().map(|_| AbiParam::new(ty)));
        signature.returns.push(AbiParam::new(ty));
        let (signature, address) =
            (self.f.import_signature(signature), self.int(function.expose_provenance() as i64));
        let call = self.f.ins().call_indirect(signature, address, arguments);
        self.f.inst_results(call)[0]
    }

    fn address(&mut self, access: &Access) -> Value {
        let bytes = host_bytes(self.program.arrays[access.array].elem);
        let start = self.word(slot::array(access.array) + usize::from(access.is_imaginary), I64);
        let offset = self.value(access.offset);
        let offset = self.f.ins().ishl_imm(offset, i64::from(bytes.ilog2()));
        self.f.ins().iadd(start, offset)
    }

    fn store(&mut self, access: &Access, val: Val) {
        let info = &self.program.arrays[access.array];
        let (address, value) = (self.address(access), self.value(val));
        if self.may_trap && info.target.is_some() {
            let (entry, end, offset) = (
                self.word(slot::LOG_NEXT, I64),
                self.word(slot::LOG_END, I64),
                self.value(access.offset),
            );
            let has_room = self.f.ins().icmp(IntCC::NotEqual, entry, end);
            self.exit_unless(has_room, TOO_LONG);
            let key = self.f.ins().ishl_imm(offset, KEY_BITS);
            let key = self
                .f
                .ins()
                .iadd_imm(key, 2 * access.array as i64 + i64::from(access.is_imaginary));
            let old = self.f.ins().load(bits_of(info.elem), TRUSTED, address, 0);
            let old = if bits_of(info.elem) == I64 { old } else { self.f.ins().uextend(I64, old) };
            self.f.ins().store(TRUSTED, key, entry, 0);
            self.f.ins().store(TRUSTED, old, entry, size_of::<Word>() as i32);
            let next = self.f.ins().iadd_imm(entry, size_of::<LogEntry>() as i64);
            self.set_word(slot::LOG_NEXT, next);
        }
        let value = match info.elem {
            Elem::Bool => self.f.ins().uextend(I32, value),
            elem if elem.is_int() => self.f.ins().ireduce(bits_of(elem), value),
            _ => value,
        };
        self.f.ins().store(TRUSTED, value, address, 0);
    }

    fn widen(&mut self, value: Value, elem: Elem) -> Value {
        if elem.is_unsigned() {
            self.f.ins().uextend(I64, value)
        } else {
            self.f.ins().sextend(I64, value)
        }
    }

    fn instruction(&mut self, inst: &Inst) -> Value {
        match inst {
            Inst::Get(var) => {
                let variable = self.variable(*var);
                self.f.use_var(variable)
            }
            Inst::Extent(array, axis) => self.word(slot::array(*array) + 2 + axis, I64),
            Inst::Load(access) => {
                let (elem, address) =
                    (self.program.arrays[access.array].elem, self.address(access));
                let value = self.f.ins().load(
                    if elem.is_float() { F64 } else { bits_of(elem) },
                    TRUSTED,
                    address,
                    0,
                );
                match elem {
                    Elem::Bool => self.f.ins().icmp_imm(IntCC::NotEqual, value, 0),
                    _ if elem.is_int() => self.widen(value, elem),
                    _ => value,
                }
            }
            Inst::Apply(prim, operands) => {
                let operands: Vec<_> = operands.iter().map(|val| self.value(*val)).collect();
                self.apply(*prim, &operands)
            }
            Inst::Input(_) | Inst::Index(_) => {
                unreachable!("no statement computes an input or an index")
            }
        }
    }

    /// A plain select of doubles would become a branch.
    fn select(&mut self, test: Value, first: Value, second: Value) -> Value {
        if self.f.func.dfg.value_type(first) != F64 {
            return self.f.ins().select(test, first, second);
        }
        let mask = self.f.ins().bmask(I64, test);
        let mask = self.f.ins().bitcast(F64, MemFlags::new(), mask);
        self.f.ins().bitselect(mask, first, second)
    }

    fn apply(&mut self, prim: Prim, operands: &[Value]) -> Value {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let ins = self.f.ins();
        match prim {
            Prim::Add => ins.fadd(a, b),
            Prim::Subtract => ins.fsub(a, b),
            Prim::Multiply => ins.fmul(a, b),
            Prim::Divide => ins.fdiv(a, b),
            Prim::Negate => ins.fneg(a),
            Prim::Abs => ins.fabs(a),
            Prim::Sqrt => ins.sqrt(a),
            Prim::Floor => ins.floor(a),
            Prim::Ceil => ins.ceil(a),
            Prim::Trunc => ins.trunc(a),
            Prim::Max | Prim::Min => {
                let order =
                    if prim == Prim::Max { FloatCC::GreaterThan } else { FloatCC::LessThan };
                let (is_beaten, is_nan) =
                    (ins.fcmp(order, b, a), self.f.ins().fcmp(FloatCC::Unordered, a, a));
                let takes_second = self.f.ins().bor(is_beaten, is_nan);
                self.select(takes_second, b, a)
            }
            Prim::RoundToSingle => {
                let single = ins.fdemote(F32, a);
                self.f.ins().fpromote(F64, single)
            }
            Prim::Equal => ins.fcmp(FloatCC::Equal, a, b),
            Prim::Less => ins.fcmp(FloatCC::LessThan, a, b),
            Prim::LessEqual => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Prim::IntAdd => ins.iadd(a, b),
            Prim::IntMultiply => ins.imul(a, b),
            Prim::IntDivide => ins.sdiv(a, b),
            Prim::IntAnd | Prim::And => ins.band(a, b),
            Prim::IntEqual => ins.icmp(IntCC::Equal, a, b),
            Prim::IntLess => ins.icmp(IntCC::SignedLessThan, a, b),
            Prim::IntBelow => ins.icmp(IntCC::UnsignedLessThan, a, b),
            Prim::Wrap(elem) => {
                let narrow = ins.ireduce(bits_of(elem), a);
                self.widen(narrow, elem)
            }
            Prim::Or => ins.bor(a, b),
            Prim::Not => ins.icmp_imm(IntCC::Equal, a, 0),
            Prim::Select => self.select(a, operands[1], b),
            Prim::ToFloat => ins.fcvt_from_sint(F64, a),
            Prim::ToInt => {
                let narrow = ins.fcvt_to_sint_sat(I32, a);
                self.widen(narrow, Elem::I32)
            }
            Prim::Math(k) => {
                let function = match MATH[k].1 {
                    Native::Unary(function) => function as *const (),
                    Native::Binary(function) => function as *const (),
                };
                self.call(function, operands, F64)
            }
        }
    }
}
