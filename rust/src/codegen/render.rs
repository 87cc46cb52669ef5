//! Turns a `Program` into OpenCL C, one named value a line.
//!
//! Placeholders in a line's text: `$0` to `$9`, its operands; `$#`, its own name; `$T`, its
//! working type; `$R`, that type's real part; `$U`, the unsigned type for its arithmetic; `$L`
//! and `$H`, its least and greatest value.

use super::{Line, Operand, Program};
use crate::elem::Elem;
use std::fmt::Write;

pub const KERNEL_NAME: &str = "fused";

/// Helper functions, each file known by the prefix of its names. A file may use those before it.
/// In a file for floats, `R` is the real type, `C` the complex one, and `F(name)` appends `_float`
/// or `_double`.
struct Library {
    prefix: &'static str,
    source: &'static str,
    per_precision: bool,
}

const LIBRARIES: &[Library] = &[
    Library { prefix: "in_", source: include_str!("integer.cl"), per_precision: false },
    Library { prefix: "pw_", source: include_str!("power.cl"), per_precision: true },
    Library { prefix: "cx_", source: include_str!("complex.cl"), per_precision: true },
    Library { prefix: "ar_", source: include_str!("inverse.cl"), per_precision: true },
    Library { prefix: "dg_", source: include_str!("degrees.cl"), per_precision: true },
    Library { prefix: "ef_", source: include_str!("erf.cl"), per_precision: true },
    Library { prefix: "gm_", source: include_str!("gamma.cl"), per_precision: true },
    Library { prefix: "kn_", source: include_str!("knots.cl"), per_precision: true },
    Library { prefix: "rnd_", source: include_str!("random.cl"), per_precision: true },
    Library { prefix: "lcg_", source: include_str!("congruential.cl"), per_precision: false },
    Library { prefix: "rand_", source: include_str!("rand.cl"), per_precision: true },
];

/// Puts the pragmas, and the libraries that it calls, in front of a kernel's source.
pub fn with_libraries(kernel: &str) -> String {
    let precisions: Vec<_> =
        ["float", "double"].into_iter().filter(|real| kernel.contains(real)).collect();
    let mut source = kernel.to_owned();
    for library in LIBRARIES.iter().rev() {
        if !source.contains(library.prefix) {
            continue;
        } else if !library.per_precision {
            source.insert_str(0, library.source);
            continue;
        }
        for real in &precisions {
            let names =
                format!("#define R {real}\n#define C {real}2\n#define F(name) name##_{real}\n");
            source = [&names, library.source, "#undef R\n#undef C\n#undef F\n", &source].concat();
        }
    }
    let doubles = precisions.contains(&"double");
    let extension = if doubles { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" } else { "" };
    // A contracted multiply-add rounds once, so fusion would change results.
    [extension, "#pragma OPENCL FP_CONTRACT OFF\n", &source].concat()
}

impl Program {
    pub fn uses_doubles(&self) -> bool {
        self.lines
            .iter()
            .any(|line| line.work.is_double() || line.result.is_some_and(Elem::is_double))
    }

    pub fn render(&self) -> String {
        let (wides, words) = (self.wides + 1, self.words / 2 * 2 + 2);
        let mut text =
            format!("typedef struct {{ ulong wide[{wides}]; uint word[{words}]; }} Scalars;\n");
        if let Some(size) = self.required_group {
            writeln!(text, "__attribute__((reqd_work_group_size({size}, 1, 1)))").ok();
        }
        write!(text, "kernel void {KERNEL_NAME}(").ok();
        for (k, (elem, written)) in self.buffers.iter().enumerate() {
            let access = if *written { "" } else { "const " };
            write!(text, "global {access}{} *restrict b{k}, ", elem.cl_name()).ok();
        }
        text += "const Scalars p) {\n";
        let mut depth = 1;
        for (number, line) in self.lines.iter().enumerate() {
            let body = line.expand(number);
            depth -= usize::from(body == "}");
            text += &"    ".repeat(depth);
            depth += usize::from(body.ends_with('{'));
            match line.result {
                Some(elem) => writeln!(text, "{} v{number} = {body};", elem.cl_name()),
                None => writeln!(text, "{body}"),
            }
            .ok();
        }
        with_libraries(&(text + "}\n"))
    }
}

impl Line {
    fn expand(&self, number: usize) -> String {
        let mut pieces = self.text.0.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        let limit = |end| match self.work {
            work if work.is_unsigned() && end == "MIN" => "0".to_owned(),
            work => format!("{}_{end}", work.cl_name().to_uppercase().replace("SHORT", "SHRT")),
        };
        for piece in pieces {
            let (placeholder, rest) = piece.split_at(1);
            text += &match placeholder {
                "#" => format!("v{number}"),
                "T" => self.work.cl_name().into(),
                "R" => self.work.real().cl_name().into(),
                "U" => (if self.work.bytes() == 8 { "ulong" } else { "uint" }).into(),
                "L" => limit("MIN"),
                "H" => limit("MAX"),
                digit => match self.operands[usize::from(digit.as_bytes()[0] - b'0')] {
                    Operand::Line(k) => format!("v{k}"),
                    Operand::Word(k) => format!("p.word[{k}]"),
                    Operand::Wide(k) => format!("p.wide[{k}]"),
                    Operand::Buffer(k) => format!("b{k}"),
                    Operand::Literal(value) => format!("{value}u"),
                },
            };
            text += rest;
        }
        text
    }
}
