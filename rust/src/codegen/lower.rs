//! The OpenCL C of each instruction.

use super::libraries::with_libraries;
use super::text::{KernelText, Name};
use crate::elem::Elem;
use crate::ops::TurnsComplex;
use crate::schedule::{Action, IndexOp, Instruction, KernelSpec, Operand};

/// Returns a kernel's whole source.
pub fn lower(kernel: &KernelSpec) -> String {
    let (mut text, mut results) = (KernelText::new(kernel), Vec::<Vec<Name>>::new());
    for Instruction { action, elem, operands } in &kernel.instructions {
        let name = |&operand: &Operand| match operand {
            Operand::Result(instruction, k) => results[instruction as usize][usize::from(k)],
            argument => Name::Argument(argument),
        };
        let operands: Vec<_> = operands.iter().map(name).collect();
        results.push(text.instruction(action, *elem, &operands));
    }
    with_libraries(&text.finish())
}

impl KernelText {
    /// Writes an instruction, and returns the names of its results.
    fn instruction(&mut self, action: &Action, elem: Elem, operands: &[Name]) -> Vec<Name> {
        vec![match *action {
            Action::Scalar => self.scalar(elem, operands),
            Action::Cast(from) => self.cast(operands[0], from, elem),
            Action::Apply(op, ref elems, is_complex) => {
                let form = op.form(elems, is_complex).expect("the scheduler has found this form");
                self.apply(form.text, form.work, elem, operands)
            }
            Action::TurnsComplex(op, work) => match op.turns_complex {
                TurnsComplex::BelowZero(test) | TurnsComplex::Where(test) => {
                    self.apply(test, work, elem, operands)
                }
                TurnsComplex::Never => self.value("0", elem, &[]),
            },
            Action::Raise => self.statement("if ($0) $1[$2] = $3;", operands),
            Action::Index(op) => self.uint(index_template(op), operands),
            Action::Load => self.value("$0[$1]", elem, operands),
            Action::Store => self.statement("$0[$1] = $2;", operands),

            Action::Declare => self.declare("$T $#;", elem, &[]),
            Action::Assign => self.statement("$0 = $1;", operands),
            Action::AssignIf => self.statement("$0 = $1 ? $2 : $0;", operands),
            Action::If => self.statement("if ($0) {", operands),
            Action::Else => self.statement("else {", &[]),
            Action::Repeat => self.counted_loop(Some("#pragma unroll 4"), operands[0]),
            Action::End => self.close(),

            Action::Map(shape) => return self.map_loop(shape, operands),
            Action::Chunk => return self.chunk(operands),
            Action::ChunkLoop(unroll) => self.chunk_loop(unroll, operands),
            Action::Combine(combiner) => self.combine(combiner, operands),
            Action::AddWithReserve => {
                let added = self.value("mad($2, ($T)(0x1p-32f), $1)", elem, operands);
                self.statement("$0 += $2; $1 = $3;", &[operands, &[added]].concat())
            }
            Action::DrawOnReserve => self.value("isfinite($0) ? $0 : $1 * 0x1p32f", elem, operands),
            Action::JoinLanes(group, ref combiners) => self.join_lanes(group, combiners, operands),
            Action::FirstLane => {
                self.statement("if ($0 == 0 && $1 < $2) {", operands);
                self.uint("$1 * $3 + $4", operands)
            }

            Action::IsInSpan => self.value("$0 & ($1 <= $2) & ($3 == 0)", elem, operands),
            Action::FindKnot => {
                let place = self.declare(
                    "const kn_place_$R $# = kn_locate_$R($0, $1, $2, $3);",
                    elem,
                    operands,
                );
                return vec![place, self.uint("$0.k", &[place])];
            }
            Action::Interpolate => {
                self.value("kn_linear_$R($0, $1, $2, $3, $4, $5)", elem, operands)
            }
            Action::FirstOfPair => {
                let is_reflected = self.value("$0 == $1 ? $2 > $3 : $0 > $1", Elem::Bool, operands);
                let is_own = self.value("$0 == $1 && $2 == $3", Elem::Bool, operands);
                let first = self.uint("$0 ? $2 : $1", &[is_reflected, operands[2], operands[3]]);
                return vec![is_reflected, is_own, first];
            }
            Action::Conjugate => {
                self.value("($T)($0.x, $2 ? 0 : $1 ? -$0.y : $0.y)", elem, operands)
            }
        }]
    }

    fn scalar(&mut self, elem: Elem, parts: &[Name]) -> Name {
        if elem.is_complex() {
            let parts = [0, 1].map(|k| self.scalar(elem.real(), &parts[k..]));
            return self.value("($T)($0, $1)", elem, &parts);
        }
        self.value(if elem.is_float() { "as_$T($0)" } else { "$0" }, elem, parts)
    }

    /// Converts as Scilab does on x86-64. NaN gives 0, an infinity gives the nearest limit, and a finite
    /// value wraps if it fits the machine integer through which it passes.
    fn cast(&mut self, value: Name, from: Elem, to: Elem) -> Name {
        let template = match to {
            _ if from == to => return value,
            Elem::Bool if from.is_complex() => "$0.x != 0 || $0.y != 0",
            Elem::Bool => "$0 != 0",
            Elem::C32 | Elem::C64 if from.is_complex() => "convert_$T($0)",
            Elem::C32 | Elem::C64 => "($T)(($R)$0, ($R)0)",
            _ if from.is_complex() => {
                let real = self.value("$0.x", from.real(), &[value]);
                return self.cast(real, from.real(), to);
            }
            _ if to.is_float() || !from.is_float() => "($T)$0",
            _ => {
                let template = match to {
                    Elem::U64 => {
                        "$0 >= 0x1p64f ? 0 : $0 >= 0 ? (ulong)$0 : $0 > -0x1p63f ? (long)$0 : LONG_MIN"
                    }
                    Elem::U32 | Elem::I64 => "fabs($0) < 0x1p63f ? (long)$0 : LONG_MIN",
                    _ => "fabs($0) < 0x1p31f ? (int)$0 : INT_MIN",
                };
                let wrapped = self.value(template, to, &[value]);
                return self.value(
                    "isfinite($0) ? $1 : $0 > 0 ? $H : $0 < 0 ? $L : 0",
                    to,
                    &[value, wrapped],
                );
            }
        };
        self.value(template, to, &[value])
    }
}

fn index_template(op: IndexOp) -> &'static str {
    match op {
        IndexOp::Copy => "$0",
        IndexOp::Scale => "$0 * $1",
        IndexOp::Add => "$0 + $1",
        IndexOp::AddScaled => "$0 + $1 * $2",
        IndexOp::Quotient => "mul_hi((uint)$0, $1) >> $2",
        IndexOp::Remainder => "$0 - $1 * $2",
        IndexOp::Clamp => "min($0, $1)",
        IndexOp::Roll => "min($0 + $1, $0 + $1 - $2)",
        IndexOp::Reflect => "$0 ? $1 - $0 : 0",
        IndexOp::FromOneBased => "(uint)$0 - 1",
        IndexOp::ToOneBased => "$0 + 1",
    }
}
