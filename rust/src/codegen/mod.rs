//! Builds a kernel as a list of lines, and renders that list as OpenCL C.
//!
//! A `Program` holds structure only and is the key of the compiled kernel. Sizes, offsets and
//! scalars go into `Arguments`, so other values compile nothing new. No device is involved.

pub mod fixed;
mod index;
mod render;

pub use index::Index;
pub use render::KERNEL_NAME;

use crate::elem::{Elem, Scalar};
use crate::ops::Few;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The value of the line with this number.
    Line(u32),
    Word(u32),
    Wide(u32),
    Buffer(u32),
    Literal(u32),
}

/// A template, compared by address: hashing the text of every line would slow each launch.
#[derive(Clone, Copy, Debug, Eq)]
struct Text(&'static str);

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl std::hash::Hash for Text {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0.as_ptr(), state);
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Line {
    text: Text,
    work: Elem,
    /// `None` for a statement.
    result: Option<Elem>,
    operands: Few<Operand>,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    /// The element type of each buffer, and whether the kernel writes to it.
    buffers: SmallVec<[(Elem, bool); 8]>,
    lines: Vec<Line>,
    words: u32,
    wides: u32,
    /// A work-group size that the compiler must leave enough registers for.
    required_group: Option<usize>,
}

/// The 32-bit and 64-bit scalars of one launch. They travel as one struct, in one driver call.
#[derive(Default)]
pub struct Arguments {
    words: SmallVec<[u32; 32]>,
    wides: SmallVec<[u64; 16]>,
}

// The derived clone copies element by element.
impl Clone for Arguments {
    fn clone(&self) -> Self {
        Self { words: self.words[..].into(), wides: self.wides[..].into() }
    }
}

/// Where a scalar, or the real part of one, lies among the words or the wides.
#[derive(Clone, Copy)]
pub struct Slot(usize);

impl Arguments {
    /// `value` must be within the range of `elem`.
    pub fn set(&mut self, Slot(at): Slot, value: Scalar, elem: Elem) {
        let (re, im) = value.parts();
        let whole = if let Scalar::Whole(whole) = value { whole as i64 } else { re as i64 };
        match elem {
            Elem::F64 => self.wides[at] = re.to_bits(),
            Elem::F32 => self.words[at] = (re as f32).to_bits(),
            Elem::C64 | Elem::C32 => {
                self.set(Slot(at), Scalar::real(re), elem.real());
                self.set(Slot(at + 1), Scalar::real(im), elem.real());
            }
            Elem::I64 | Elem::U64 => self.wides[at] = whole as u64,
            _ => self.words[at] = whole as u32,
        }
    }

    /// The struct that `render` declares: each array has an element to spare, as C has no empty ones.
    pub fn packed(&self) -> SmallVec<[u64; 32]> {
        let pairs = self
            .words
            .chunks(2)
            .map(|pair| u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32);
        let mut packed: SmallVec<_> = self.wides.iter().copied().chain([0]).chain(pairs).collect();
        packed.resize(self.wides.len() + 2 + self.words.len() / 2, 0);
        packed
    }
}

/// A pair of braces. Values made inside one are out of reach once it closes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scope(u32);

#[derive(Default)]
pub struct Builder {
    program: Program,
    arguments: Arguments,
    open_scopes: SmallVec<[Scope; 8]>,
    indices: index::Indices,
}

impl Builder {
    pub fn with_room_for(lines: usize) -> Self {
        let program = Program { lines: Vec::with_capacity(lines), ..Program::default() };
        Self { program, ..Self::default() }
    }

    pub fn finish(mut self) -> (Program, Arguments) {
        self.program.words = self.arguments.words.len() as u32;
        self.program.wides = self.arguments.wides.len() as u32;
        (self.program, self.arguments)
    }

    pub fn require_group(&mut self, size: usize) {
        self.program.required_group = Some(size);
    }

    pub fn line_count(&self) -> usize {
        self.program.lines.len()
    }

    pub fn argument_bytes(&self) -> usize {
        let Arguments { words, wides } = &self.arguments;
        8 * (self.program.buffers.len() + wides.len() + 2) + 4 * words.len()
    }

    pub fn buffer(&mut self, elem: Elem, written: bool) -> Operand {
        self.program.buffers.push((elem, written));
        Operand::Buffer(self.program.buffers.len() as u32 - 1)
    }

    /// A 32-bit argument. Indices are computed modulo 2^32, so it may stand for a negative number.
    pub fn word(&mut self, value: impl TryInto<i64>) -> Operand {
        self.arguments.words.push(value.try_into().unwrap_or(0) as u32);
        Operand::Word(self.arguments.words.len() as u32 - 1)
    }

    /// A named value of type `result`; `$T` in the text stands for `work`.
    pub fn apply(
        &mut self,
        text: &'static str,
        work: Elem,
        result: Elem,
        operands: &[Operand],
    ) -> Operand {
        self.push(text, work, Some(result), operands)
    }

    pub fn value(&mut self, text: &'static str, elem: Elem, operands: &[Operand]) -> Operand {
        self.apply(text, elem, elem, operands)
    }

    pub fn uint(&mut self, text: &'static str, operands: &[Operand]) -> Operand {
        self.value(text, Elem::U32, operands)
    }

    /// A statement. One that declares something calls it `$#`, which the result then names.
    pub fn declare(&mut self, text: &'static str, work: Elem, operands: &[Operand]) -> Operand {
        self.push(text, work, None, operands)
    }

    pub fn statement(&mut self, text: &'static str, operands: &[Operand]) {
        self.declare(text, Elem::U32, operands);
    }

    /// A statement that ends in an opening brace.
    pub fn open(&mut self, text: &'static str, operands: &[Operand]) -> Operand {
        let line = self.declare(text, Elem::U32, operands);
        self.open_scopes.push(Scope(self.program.lines.len() as u32));
        line
    }

    pub fn close(&mut self) {
        self.statement("}", &[]);
        self.open_scopes.pop();
    }

    pub fn scope(&self) -> Scope {
        self.open_scopes.last().copied().unwrap_or(Scope(0))
    }

    pub fn is_open(&self, scope: Scope) -> bool {
        scope == Scope(0) || self.open_scopes.contains(&scope)
    }

    /// `value`, which must be within the range of `elem`, as an argument.
    pub fn constant(&mut self, value: Scalar, elem: Elem) -> Operand {
        let (operand, slot) = self.scalar(elem);
        self.arguments.set(slot, value, elem);
        operand
    }

    /// An argument that is yet to be set.
    pub fn scalar(&mut self, elem: Elem) -> (Operand, Slot) {
        if elem.is_complex() {
            let [(re, slot), (im, _)] = [(); 2].map(|()| self.scalar(elem.real()));
            return (self.value("($T)($0, $1)", elem, &[re, im]), slot);
        }
        let Arguments { words, wides } = &mut self.arguments;
        let (at, operand): (_, fn(u32) -> Operand) = if elem.bytes() == 8 {
            wides.push(0);
            (wides.len() - 1, Operand::Wide)
        } else {
            words.push(0);
            (words.len() - 1, Operand::Word)
        };
        let text = if elem.is_float() { "as_$T($0)" } else { "$0" };
        (self.value(text, elem, &[operand(at as u32)]), Slot(at))
    }

    /// Converts as Scilab does on x86-64: NaN gives 0, an infinity the nearest limit, and a
    /// finite value wraps if it fits the machine integer through which it passes.
    pub fn cast(&mut self, value: Operand, from: Elem, to: Elem) -> Operand {
        let text = match to {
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
                let text = match to {
                    Elem::U64 => {
                        "$0 >= 0x1p64f ? 0 : $0 >= 0 ? (ulong)$0 : $0 > -0x1p63f ? (long)$0 : LONG_MIN"
                    }
                    Elem::U32 | Elem::I64 => "fabs($0) < 0x1p63f ? (long)$0 : LONG_MIN",
                    _ => "fabs($0) < 0x1p31f ? (int)$0 : INT_MIN",
                };
                let wrapped = self.value(text, to, &[value]);
                return self.value(
                    "isfinite($0) ? $1 : $0 > 0 ? $H : $0 < 0 ? $L : 0",
                    to,
                    &[value, wrapped],
                );
            }
        };
        self.value(text, to, &[value])
    }

    fn push(
        &mut self,
        text: &'static str,
        work: Elem,
        result: Option<Elem>,
        operands: &[Operand],
    ) -> Operand {
        let (text, operands) = (Text(text), operands.iter().copied().collect());
        self.program.lines.push(Line { text, work, result, operands });
        Operand::Line(self.program.lines.len() as u32 - 1)
    }
}
