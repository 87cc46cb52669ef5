//! Collects a kernel's instructions and arguments, and turns indices into instructions once each.

use super::kernel::{Action, Arguments, IndexOp, Instruction, KernelSpec, Operand, ScalarSlot};
use super::split::Limits;
use super::tuning::{MAX_BUFFERS, MAX_INSTRUCTIONS};
use crate::elem::{Elem, Scalar};
use crate::ir::{Definition, Index, Indices};
use smallvec::SmallVec;

/// A scope is a block of the kernel. Values that are made inside it are out of reach once it ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scope(usize);

#[derive(Default)]
pub struct Body {
    pub indices: Indices<Operand>,
    kernel: KernelSpec,
    arguments: Arguments,
    open_scopes: SmallVec<[Scope; 8]>,
    computed_indices: SmallVec<[(Index, Operand, Scope); 4]>,
    computed_variables: SmallVec<[(usize, Operand, Scope); 4]>,
}

impl Body {
    pub fn finish(mut self) -> (KernelSpec, Arguments) {
        (self.kernel.words, self.kernel.wides) =
            (self.arguments.words.len(), self.arguments.wides.len());
        (self.kernel, self.arguments)
    }

    pub fn require_group(&mut self, size: usize) {
        self.kernel.required_group = Some(size);
    }

    pub fn is_too_long(&self) -> bool {
        self.kernel.instructions.len() > MAX_INSTRUCTIONS
    }

    pub fn exceeds(&self, limits: &Limits) -> bool {
        let (Arguments { words, wides }, buffers) = (&self.arguments, self.kernel.buffers.len());
        let argument_bytes = 8 * (buffers + wides.len() + 2) + 4 * words.len();
        self.is_too_long() || buffers > MAX_BUFFERS || argument_bytes > limits.argument_bytes
    }

    pub fn buffer(&mut self, elem: Elem, is_written: bool) -> Operand {
        self.kernel.buffers.push((elem, is_written));
        Operand::Buffer(self.kernel.buffers.len() as u32 - 1)
    }

    /// Adds a 32-bit argument. Indices are computed modulo 2^32, so it may stand for a negative number.
    pub fn word(&mut self, value: impl TryInto<i64>) -> Operand {
        self.arguments.words.push(value.try_into().unwrap_or(0) as u32);
        Operand::Word(self.arguments.words.len() as u32 - 1)
    }

    /// Adds an argument that is yet to be set, and returns its value.
    pub fn scalar(&mut self, elem: Elem) -> (Operand, ScalarSlot) {
        let Arguments { words, wides } = &mut self.arguments;
        let is_wide = elem.real().bytes() == 8;
        let (first, count) =
            (if is_wide { wides.len() } else { words.len() }, 1 + usize::from(elem.is_complex()));
        if is_wide {
            wides.resize(first + count, 0)
        } else {
            words.resize(first + count, 0)
        }
        let part = |k| {
            if is_wide {
                Operand::Wide((first + k) as u32)
            } else {
                Operand::Word((first + k) as u32)
            }
        };
        (self.push(Action::Scalar, elem, &[part(0), part(1)][..count]), ScalarSlot(first))
    }

    /// Adds an argument of this value, which must be within the range of `elem`.
    pub fn constant(&mut self, value: Scalar, elem: Elem) -> Operand {
        let (operand, slot) = self.scalar(elem);
        self.arguments.set(slot, value, elem);
        operand
    }

    /// Adds an instruction, and returns its first result.
    pub fn push(&mut self, action: Action, elem: Elem, operands: &[Operand]) -> Operand {
        self.push_for::<1>(action, elem, operands)[0]
    }

    /// Adds an instruction that has several results.
    pub fn push_for<const RESULTS: usize>(
        &mut self,
        action: Action,
        elem: Elem,
        operands: &[Operand],
    ) -> [Operand; RESULTS] {
        let number = self.kernel.instructions.len();
        match action {
            Action::If
            | Action::Else
            | Action::Repeat
            | Action::Map(_)
            | Action::ChunkLoop(_)
            | Action::FirstLane => self.open_scopes.push(Scope(number + 1)),
            Action::End => drop(self.open_scopes.pop()),
            _ => {}
        }
        self.kernel.instructions.push(Instruction {
            action,
            elem,
            operands: SmallVec::from_slice(operands),
        });
        std::array::from_fn(|k| Operand::Result(number as u32, k as u8))
    }

    /// Adds an instruction that gives an index, or nothing.
    pub fn act(&mut self, action: Action, operands: &[Operand]) -> Operand {
        self.push(action, Elem::U32, operands)
    }

    pub fn end(&mut self) {
        self.act(Action::End, &[]);
    }

    pub fn cast(&mut self, value: Operand, from: Elem, to: Elem) -> Operand {
        if from == to { value } else { self.push(Action::Cast(from), to, &[value]) }
    }

    pub fn scope(&self) -> Scope {
        self.open_scopes.last().copied().unwrap_or(Scope(0))
    }

    pub fn is_open(&self, scope: Scope) -> bool {
        scope == Scope(0) || self.open_scopes.contains(&scope)
    }

    /// Computes a position that lies in `0..count`, and returns it as an index.
    pub fn position(&mut self, op: IndexOp, operands: &[Operand], count: usize) -> Index {
        let value = self.act(Action::Index(op), operands);
        self.indices.given(value, count)
    }

    /// Returns an index as a value of the kernel.
    pub fn value_of(&mut self, index: &Index) -> Operand {
        let index = self.indices.simplest(index);
        let mut known = self.computed_indices.iter();
        if let Some(found) = known.find(|each| each.0 == index && self.is_open(each.2)) {
            return found.1;
        }
        let mut sum = (index.movable || index.offset != 0).then(|| self.word(index.offset));
        for &(var, weight) in &index.terms {
            let value = self.value_of_variable(var);
            let weight = (weight != 1).then(|| self.word(weight));
            sum = Some(match (sum, weight) {
                (None, None) => value,
                (None, Some(weight)) => self.act(Action::Index(IndexOp::Scale), &[value, weight]),
                (Some(sum), None) => self.act(Action::Index(IndexOp::Add), &[sum, value]),
                (Some(sum), Some(weight)) => {
                    self.act(Action::Index(IndexOp::AddScaled), &[sum, value, weight])
                }
            });
        }
        let (sum, scope) = (sum.unwrap_or(Operand::Literal(0)), self.scope());
        self.computed_indices.push((index, sum, scope));
        sum
    }

    fn value_of_variable(&mut self, var: usize) -> Operand {
        let mut known = self.computed_variables.iter();
        if let Some(found) = known.find(|each| each.0 == var && self.is_open(each.2)) {
            return found.1;
        }
        let value = match self.indices.definition(var).clone() {
            Definition::Given(value) => return value,
            Definition::Guarded(index) => self.value_of(&index),
            Definition::Quotient(of, divisor) => {
                let (multiplier, shift) = reciprocal(divisor);
                let operands = [self.value_of(&of), self.word(multiplier), self.word(shift)];
                self.act(Action::Index(IndexOp::Quotient), &operands)
            }
            Definition::Remainder { of, divisor, quotient } => {
                let operands =
                    [self.value_of(&of), self.value_of_variable(quotient), self.word(divisor)];
                self.act(Action::Index(IndexOp::Remainder), &operands)
            }
        };
        self.computed_variables.push((var, value, self.scope()));
        value
    }
}

/// For a divisor of at least 2 and any `x` below 2^31, `x / divisor` is
/// `mul_hi(x, multiplier) >> shift` (Granlund and Montgomery, 1994).
fn reciprocal(divisor: usize) -> (u64, u32) {
    let bits = divisor.next_power_of_two().ilog2();
    ((1u64 << (31 + bits)).div_ceil(divisor as u64), bits - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reciprocals_divide_exactly() {
        let top = i32::MAX as u64;
        for divisor in (2..2000).chain([65_535, 65_537, 1 << 30, (1 << 30) + 1, top]) {
            let (multiplier, shift) = reciprocal(divisor as usize);
            assert!(multiplier <= u32::MAX.into());
            let last_multiple = top / divisor * divisor;
            for x in [0, divisor - 1, divisor, last_multiple - 1, last_multiple, top] {
                assert_eq!((x * multiplier) >> 32 >> shift, x / divisor);
            }
        }
    }
}
