//! The text of a kernel, with one named value a line.
//!
//! A line is written from a template. `$0` to `$9` stand for its operands, `$#` for its own name, `$T` for
//! its working type, `$R` for that type's real part, `$U` for the unsigned type of its arithmetic, and `$L`
//! and `$H` for its least and greatest value.

use crate::elem::Elem;
use crate::schedule::{KernelSpec, Operand};
use std::fmt::{self, Display, Write};

pub const KERNEL_NAME: &str = "fused";

/// A name is what an operand is called in the text.
#[derive(Clone, Copy)]
pub enum Name {
    /// The line with this number declares the name.
    Line(usize),
    Argument(Operand),
}

pub fn literal(value: usize) -> Name {
    Name::Argument(Operand::Literal(value as u32))
}

impl Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(k) => write!(out, "v{k}"),
            Self::Argument(Operand::Word(k)) => write!(out, "p.word[{k}]"),
            Self::Argument(Operand::Wide(k)) => write!(out, "p.wide[{k}]"),
            Self::Argument(Operand::Buffer(k)) => write!(out, "b{k}"),
            Self::Argument(Operand::Literal(value)) => write!(out, "{value}u"),
            Self::Argument(Operand::Result(..)) => unreachable!("a result is named by its line"),
        }
    }
}

pub struct KernelText {
    source: String,
    lines: usize,
    depth: usize,
}

impl KernelText {
    /// Begins with the kernel's signature.
    pub fn new(kernel: &KernelSpec) -> Self {
        let (wides, words) = (kernel.wides + 1, kernel.words / 2 * 2 + 2);
        let mut source =
            format!("typedef struct {{ ulong wide[{wides}]; uint word[{words}]; }} Scalars;\n");
        if let Some(size) = kernel.required_group {
            writeln!(source, "__attribute__((reqd_work_group_size({size}, 1, 1)))").ok();
        }
        write!(source, "kernel void {KERNEL_NAME}(").ok();
        for (k, (elem, is_written)) in kernel.buffers.iter().enumerate() {
            let access = if *is_written { "" } else { "const " };
            write!(source, "global {access}{} *restrict b{k}, ", elem.cl_name()).ok();
        }
        Self { source: source + "const Scalars p) {\n", lines: 0, depth: 1 }
    }

    pub fn finish(self) -> String {
        self.source + "}\n"
    }

    /// Writes a statement. One that declares something calls it `$#`, which the result then names.
    pub fn declare(&mut self, template: &str, work: Elem, operands: &[Name]) -> Name {
        let name = Name::Line(self.lines);
        let line = expand(template, name, work, operands);
        self.depth -= usize::from(line == "}");
        writeln!(self.source, "{}{line}", "    ".repeat(self.depth)).ok();
        self.depth += usize::from(line.ends_with('{'));
        self.lines += 1;
        name
    }

    pub fn statement(&mut self, template: &str, operands: &[Name]) -> Name {
        self.declare(template, Elem::U32, operands)
    }

    pub fn close(&mut self) -> Name {
        self.statement("}", &[])
    }

    /// Writes a named value of type `result`.
    pub fn apply(&mut self, template: &str, work: Elem, result: Elem, operands: &[Name]) -> Name {
        self.declare(&format!("{} $# = {template};", result.cl_name()), work, operands)
    }

    pub fn value(&mut self, template: &str, elem: Elem, operands: &[Name]) -> Name {
        self.apply(template, elem, elem, operands)
    }

    pub fn uint(&mut self, template: &str, operands: &[Name]) -> Name {
        self.value(template, Elem::U32, operands)
    }
}

fn expand(template: &str, own: Name, work: Elem, operands: &[Name]) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    let limit = |end| match work {
        _ if work.is_unsigned() && end == "MIN" => "0".to_owned(),
        _ => format!("{}_{end}", work.cl_name().to_uppercase().replace("SHORT", "SHRT")),
    };
    for piece in pieces {
        let (placeholder, rest) = piece.split_at(1);
        text += &match placeholder {
            "#" => own.to_string(),
            "T" => work.cl_name().into(),
            "R" => work.real().cl_name().into(),
            "U" => (if work.bytes() == 8 { "ulong" } else { "uint" }).into(),
            "L" => limit("MIN"),
            "H" => limit("MAX"),
            digit => operands[usize::from(digit.as_bytes()[0] - b'0')].to_string(),
        };
        text += rest;
    }
    text
}
