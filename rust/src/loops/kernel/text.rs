//! Writes the OpenCL C of a nest's kernel. It decides nothing, and every number is a parameter.
//!
//! The kernel reports in one buffer of words: the status, the variables of the last round, and then the partial
//! results of each work-group.

use super::nest::Nest;
use super::plan::{Layout, Mode};
use crate::codegen::with_libraries;
use crate::elem::Elem;
use crate::loops::ir::{Access, Inst, Program, Stmt, Val, Var, flattened, kind_of};
use crate::loops::prim::{Kind, Prim};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub const KERNEL_NAME: &str = "rounds";
/// The status is three `uint`: the first round that trapped, the first that ran out of fuel, and a trap's note.
pub const STATUS_WORDS: usize = 2;
/// A round this short waits for memory, so a GPU's work-item loads for several rounds at once.
const MAX_UNROLLED_COST: usize = 100;
const UNROLLED_ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    Invariant(usize),
    /// This is the count of a level of the nest.
    Count(usize),
    First,
    Total,
    /// Work-item k takes the rounds from k times the spacing, by the stride, within the span.
    Spacing,
    Stride,
    Span,
    /// A round may take so many operations.
    Fuel,
    /// It has a cell, and a position in that cell's offsets.
    Offset(usize, usize),
}

pub struct Text {
    pub source: String,
    pub parameters: Vec<Parameter>,
    /// The parameters do not fit a kernel's arguments.
    pub has_parameter_buffer: bool,
}

struct Writer<'a> {
    program: &'a Program,
    nest: &'a Nest,
    layout: &'a Layout,
    burns_fuel: bool,
    text: String,
    depth: usize,
    parameters: Vec<Parameter>,
    /// So many accesses and checks have been written.
    accesses: usize,
    checks: usize,
}

macro_rules! put {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $writer.line(&line)
    }};
}

fn type_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Float => "double",
        Kind::Int => "long",
        Kind::Bool => "bool",
    }
}

/// Returns the words that each work-group reports.
pub fn group_words(nest: &Nest) -> usize {
    nest.folds.len() + nest.choices.iter().map(|choice| 1 + choice.vars.len()).sum::<usize>()
}

/// Returns the value that a fold begins with.
pub fn neutral(prim: Prim) -> f64 {
    match prim {
        Prim::Add => -0.0,
        Prim::Multiply => 1.0,
        _ => f64::NAN,
    }
}

pub fn write(
    program: &Program,
    nest: &Nest,
    layout: &Layout,
    burns_fuel: bool,
    group: usize,
    argument_bytes: usize,
) -> Text {
    let mut writer = Writer {
        program,
        nest,
        layout,
        burns_fuel,
        text: String::new(),
        depth: 1,
        parameters: Vec::new(),
        accesses: 0,
        checks: 0,
    };
    writer.kernel_body(group);
    let mut arguments = Vec::new();
    for (array, (mode, info)) in layout.modes.iter().zip(&program.arrays).enumerate() {
        let elem = if *mode == Mode::Counted { Elem::U32 } else { info.elem }.cl_name();
        if let Mode::Read | Mode::Cells { reads_old: true } = mode {
            arguments.push(format!("global const {elem} *restrict old{array}"));
        }
        if !matches!(mode, Mode::Unused | Mode::Read) {
            arguments.push(format!("global {elem} *restrict new{array}"));
        }
    }
    let words = writer.parameters.len();
    let has_parameter_buffer = 8 * (words + arguments.len() + 8) > argument_bytes;
    let (parameters, access) = match has_parameter_buffer {
        true => ("global const Parameters *restrict p", "p->word[k]"),
        false => ("const Parameters p", "p.word[k]"),
    };
    arguments.extend(["global ulong *restrict report".into(), parameters.into()]);
    let source = format!(
        "#define GROUP {group}\n{}\ntypedef struct {{ ulong word[{words}]; }} Parameters;\n#define P(k) {access}\n\n\
         __attribute__((reqd_work_group_size(GROUP, 1, 1)))\nkernel void {KERNEL_NAME}({}) {{\n{}}}\n",
        include_str!("combine.cl"),
        arguments.join(", "),
        writer.text,
    );
    Text { source: with_libraries(&source), parameters: writer.parameters, has_parameter_buffer }
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.depth -= usize::from(line.starts_with('}'));
        self.text.extend(std::iter::repeat_n("    ", self.depth).chain([line, "\n"]));
        self.depth += usize::from(line.ends_with('{'));
    }

    fn parameter(&mut self, parameter: Parameter) -> String {
        let known = self.parameters.iter().position(|each| *each == parameter);
        self.parameters.extend(known.is_none().then_some(parameter));
        format!("P({})", known.unwrap_or(self.parameters.len() - 1))
    }

    fn uint(&mut self, parameter: Parameter) -> String {
        format!("(uint){}", self.parameter(parameter))
    }

    fn value(&mut self, val: Val) -> String {
        match (val, self.program.kind(val)) {
            (Val::Constant(_, word), Kind::Float) if f64::from_bits(word).is_finite() => {
                format!("({:e})", f64::from_bits(word))
            }
            (Val::Constant(_, word), Kind::Float) => format!("as_double({word:#x}ul)"),
            (Val::Constant(_, word), _) => format!("({}l)", word as i64),
            (Val::Invariant(k), Kind::Float) => {
                format!("as_double({})", self.parameter(Parameter::Invariant(k)))
            }
            (Val::Invariant(k), kind) => {
                format!("(({}){})", type_name(kind), self.parameter(Parameter::Invariant(k)))
            }
            (Val::Varying(k), _) => format!("v{k}"),
        }
    }

    fn as_word(&self, var: Var, name: &str) -> String {
        match self.program.vars[var] {
            Kind::Float => format!("as_ulong({name})"),
            _ => format!("(ulong){name}"),
        }
    }

    fn kernel_body(&mut self, group: usize) {
        let nest = self.nest;
        let [total, spacing, stride, span] =
            [Parameter::Total, Parameter::Spacing, Parameter::Stride, Parameter::Span]
                .map(|each| self.uint(each));
        if group_words(nest) > 0 {
            self.line("local double keys[GROUP];");
            self.line("local uint ranks[GROUP];");
        }
        for &(var, prim) in &nest.folds {
            put!(self, "double x{var} = {};", self.value(Val::float(neutral(prim))));
        }
        for (k, choice) in nest.choices.iter().enumerate() {
            put!(self, "double key{k} = 0;");
            put!(self, "uint rank{k} = 0;");
            choice.vars.iter().for_each(|&var| {
                put!(self, "{} chosen{var} = 0;", type_name(self.program.vars[var]))
            });
        }
        if nest.is_serial {
            self.declare_vars();
        }
        put!(
            self,
            "const uint begin = get_global_id(0) * {spacing}, end = min({total}, begin + {span});"
        );
        let statements = flattened(&nest.round);
        let may_fail = self.burns_fuel
            || self.layout.is_proven.contains(&false)
            || statements.iter().any(|stmt| matches!(stmt, Stmt::Trap(_)));
        let is_short = !statements.iter().any(|stmt| stmt.is_loop())
            && self.program.cost(&nest.round) <= MAX_UNROLLED_COST;
        self.line("uint limit = UINT_MAX;");
        if is_short && !may_fail && group > 1 {
            put!(self, "#pragma unroll {UNROLLED_ROUNDS}");
        }
        put!(self, "for (uint item = begin; item < end; item += {stride}) {{");
        self.line("uint note = UINT_MAX;");
        self.indices();
        if may_fail {
            self.line("if (k0 >= limit) continue;");
        }
        self.line("{");
        self.round(&total);
        self.line("continue;");
        self.line("}");
        self.line("failed:");
        self.line("limit = k0;");
        self.line("atomic_min((volatile global uint *)report + (note == UINT_MAX), k0);");
        self.line("atomic_min((volatile global uint *)report + 2, note);");
        self.line("}");
        if group_words(nest) > 0 {
            self.partial_results();
        }
    }

    fn indices(&mut self) {
        self.line("uint rest = item;");
        let (slowest, faster) = self.layout.order.split_last().expect("a nest has a level");
        for &level in faster {
            let count = self.uint(Parameter::Count(level));
            put!(self, "const uint k{level} = rest % {count};");
            put!(self, "rest /= {count};");
        }
        put!(self, "const uint k{slowest} = rest;");
        let mut rank = "k0".to_owned();
        put!(self, "const long v{} = k0 + {};", self.nest.levels[0].0, self.uint(Parameter::First));
        for (level, (index, _)) in self.nest.levels.iter().enumerate().skip(1) {
            rank = format!("({rank} * {} + k{level})", self.uint(Parameter::Count(level)));
            put!(self, "const long v{index} = k{level};");
        }
        put!(self, "const uint rank = {rank} + 1;");
    }

    fn declare_vars(&mut self) {
        let (program, nest) = (self.program, self.nest);
        let var_of = |stmt: &Stmt| {
            if let Stmt::Set(var, _) = stmt { Some(*var) } else { program.var_read(stmt) }
        };
        let vars: BTreeSet<_> = flattened(&nest.round).into_iter().filter_map(var_of).collect();
        let initial: FxHashMap<_, _> = program.state.iter().copied().collect();
        for var in vars.into_iter().filter(|var| nest.folds.iter().all(|fold| fold.0 != *var)) {
            let mut value = initial.get(&var).map_or("0".into(), |initial| self.value(*initial));
            if nest.draws > 0 && program.generator.is_some_and(|generator| generator.seed == var) {
                value = format!("lcg_leap((uint){value}, (rank - 1) * {}u)", nest.draws);
            }
            put!(self, "{} x{var} = {value};", type_name(program.vars[var]));
        }
    }

    fn round(&mut self, total: &str) {
        let (program, nest, layout) = (self.program, self.nest, self.layout);
        if !nest.is_serial {
            self.declare_vars();
        }
        if self.burns_fuel {
            put!(self, "int fuel = {};", self.uint(Parameter::Fuel));
        }
        (0..nest.choices.len()).for_each(|k| put!(self, "bool is_set{k} = false;"));
        for (k, cell) in layout.cells.iter().enumerate() {
            let mut offset = self.uint(Parameter::Offset(k, 0));
            // The cells of an array have the same steps.
            let first = layout.cells.iter().position(|each| each.array == cell.array).unwrap_or(k);
            for level in 0..nest.levels.len() {
                offset +=
                    &format!(" + k{level} * {}", self.uint(Parameter::Offset(first, level + 1)));
            }
            put!(self, "const uint at{k} = {offset};");
            let old = match layout.modes[cell.array] {
                Mode::Cells { reads_old: true } => {
                    self.element("old", cell.array, &format!("at{k}"), cell.is_imaginary)
                }
                _ => "0".into(),
            };
            put!(self, "{} cell{k} = {old};", type_name(kind_of(program.arrays[cell.array].elem)));
        }
        // A variable is reported as soon as it has its last value, so that it need not stay in a register.
        let mut settled_by = FxHashMap::default();
        for (position, stmt) in nest.round.iter().enumerate() {
            for inner in flattened(std::slice::from_ref(stmt)) {
                if let Stmt::Set(var, _) = inner {
                    settled_by.insert(*var, position);
                }
            }
        }
        for (position, stmt) in nest.round.iter().enumerate() {
            self.statement(stmt);
            for (k, &var) in
                nest.last.iter().enumerate().filter(|(_, var)| settled_by[*var] == position)
            {
                put!(
                    self,
                    "if (rank == {total}) report[{}] = {};",
                    STATUS_WORDS + k,
                    self.as_word(var, &format!("x{var}"))
                );
            }
        }
        for (k, cell) in layout.cells.iter().enumerate() {
            put!(
                self,
                "{} = cell{k};",
                self.element("new", cell.array, &format!("at{k}"), cell.is_imaginary)
            );
        }
        for (k, choice) in nest.choices.iter().enumerate() {
            let key = choice.key.map_or("0".into(), |(var, sign)| format!("{sign} * x{var}"));
            put!(
                self,
                "if (is_set{k} && wins({key}, rank, key{k}, rank{k}, {})) {{",
                choice.prefers_later
            );
            put!(self, "key{k} = {key}, rank{k} = rank;");
            choice.vars.iter().for_each(|var| put!(self, "chosen{var} = x{var};"));
            self.line("}");
        }
    }

    fn partial_results(&mut self) {
        let nest = self.nest;
        self.line("const uint lane = get_local_id(0);");
        put!(
            self,
            "global ulong *partial = report + {} + get_group_id(0) * {};",
            STATUS_WORDS + nest.last.len(),
            group_words(nest)
        );
        for (k, (var, prim)) in nest.folds.iter().enumerate() {
            put!(self, "FOLD(x{var}, ({}));", prim.text(&["a".into(), "b".into()]));
            put!(self, "if (lane == 0) partial[{k}] = as_ulong(x{var});");
        }
        self.line("bool has_won;");
        let mut next = nest.folds.len();
        for (k, choice) in nest.choices.iter().enumerate() {
            put!(self, "CHOOSE(key{k}, rank{k}, {});", choice.prefers_later);
            self.line("if (has_won) {");
            put!(self, "partial[{next}] = rank{k};");
            for (position, &var) in (next + 1..).zip(&choice.vars) {
                put!(self, "partial[{position}] = {};", self.as_word(var, &format!("chosen{var}")));
            }
            self.line("}");
            next += 1 + choice.vars.len();
        }
    }

    fn element(&self, buffer: &str, array: usize, offset: &str, is_imaginary: bool) -> String {
        let part = if !self.program.arrays[array].elem.is_complex() {
            ""
        } else if is_imaginary {
            ".y"
        } else {
            ".x"
        };
        format!("{buffer}{array}[{offset}]{part}")
    }

    /// Returns where the next access of the round reads or writes.
    fn place(&mut self, access: &Access) -> String {
        self.accesses += 1;
        if let Some(cell) = self.layout.cell_of[self.accesses - 1] {
            return format!("cell{cell}");
        }
        let offset = format!("(uint){}", self.value(access.offset));
        let buffer = if self.layout.modes[access.array] == Mode::Read { "old" } else { "new" };
        self.element(buffer, access.array, &offset, access.is_imaginary)
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn loop_body(&mut self, body: &[Stmt]) {
        if self.burns_fuel {
            put!(self, "if ((fuel -= {}) < 0) goto failed;", 1 + self.program.cost(body));
        }
        self.block(body);
        self.line("}");
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(k) => {
                let definition = &self.program.values[*k];
                let value = match &definition.inst {
                    Inst::Apply(prim, operands) => {
                        prim.text(&operands.iter().map(|val| self.value(*val)).collect::<Vec<_>>())
                    }
                    Inst::Get(var) => format!("x{var}"),
                    Inst::Load(access) => {
                        match (self.place(access), self.layout.modes[access.array]) {
                            (_, Mode::Counted) => "0".into(),
                            (place, _) => place,
                        }
                    }
                    _ => unreachable!("a program with a kernel has no resizable array"),
                };
                put!(self, "const {} v{k} = {value};", type_name(definition.kind));
            }
            Stmt::Set(var, val) => {
                put!(self, "x{var} = {};", self.value(*val));
                if let Some(k) = self.nest.choices.iter().position(|choice| choice.vars[0] == *var)
                {
                    put!(self, "is_set{k} = true;");
                }
            }
            Stmt::Store(access, val, _) => {
                match (self.place(access), self.layout.modes[access.array]) {
                    (place, Mode::Counted) => put!(self, "atomic_inc(&{place});"),
                    (place, _) => put!(self, "{place} = {};", self.value(*val)),
                }
            }
            Stmt::Check(..) if self.layout.is_proven[self.checks] => self.checks += 1,
            Stmt::Check(test, note) => {
                self.checks += 1;
                put!(self, "if (!{}) {{ note = {note}; goto failed; }}", self.value(*test))
            }
            Stmt::Trap(note) => put!(self, "note = {note}; goto failed;"),
            Stmt::If(test, first, second) => {
                put!(self, "if ({}) {{", self.value(*test));
                self.block(first);
                if !second.is_empty() {
                    self.line("} else {");
                    self.block(second);
                }
                self.line("}");
            }
            Stmt::For { index, count, body, .. } => {
                put!(
                    self,
                    "for (int i{index} = 0; i{index} < (int){}; i{index}++) {{",
                    self.value(*count)
                );
                put!(self, "const long v{index} = i{index};");
                self.loop_body(body);
            }
            Stmt::Repeat(body) => {
                self.line("for (;;) {");
                self.loop_body(body);
            }
            Stmt::Scope(label, body) => {
                self.line("{");
                self.block(body);
                self.line("}");
                put!(self, "after{label}:;");
            }
            Stmt::Exit(label) => put!(self, "goto after{label};"),
            Stmt::Resize { .. } => unreachable!("a program with a kernel has no resizable array"),
        }
    }
}
