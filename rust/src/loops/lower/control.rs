//! Branches, loops and jumps, and what is known of the variables where control flows together.

use super::variables::{Flow, join};
use super::{Lowered, Lowering, Stop, unsupported};
use crate::loops::ir::{Block, Cause, Label, Stmt, Val};
use crate::loops::syntax::{Statement, writes};

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// A target is the end of a scope that is being lowered.
pub struct Target {
    jump: Jump,
    label: Label,
    /// This is what is known at all the jumps to it so far.
    flow: Option<Flow>,
}

impl Lowering<'_> {
    /// Lowers code into a block of its own. The block ends with a trap if the code is not supported.
    pub(super) fn block(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<Block> {
        let (before, line, outer) = (self.flow.clone(), self.line, self.b.open());
        match self.deeper(lower) {
            Ok(()) => {}
            Err(Stop::Unsupported(reason)) => self.trap(reason, Cause::Irregular),
            Err(Stop::Unreachable) => self.flow = None,
            Err(other) => return Err(other),
        }
        self.line = line;
        self.forget_since(&before);
        Ok(self.b.close(outer))
    }

    pub(super) fn trap(&mut self, reason: impl Into<std::borrow::Cow<'static, str>>, cause: Cause) {
        let note = self.b.note(self.line, reason, cause);
        self.b.push(Stmt::Trap(note));
        (self.latest_trap, self.flow) = (Some(note), None);
    }

    /// Forgets the values that were made in a block that has ended.
    fn forget_since(&mut self, before: &Option<Flow>) {
        for (slot, old) in self.flow.iter_mut().flatten().zip(before.iter().flatten()) {
            slot.known.take_if(|known| old.known.as_ref() != Some(known));
        }
    }

    fn reached(&self) -> Lowered<()> {
        if self.flow.is_some() { Ok(()) } else { Err(Stop::Unreachable) }
    }

    pub(super) fn branch(
        &mut self,
        test: Val,
        first: impl FnOnce(&mut Self) -> Lowered<()>,
        second: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        match test {
            Val::TRUE => return first(self),
            Val::FALSE => return second(self),
            _ => {}
        }
        let before = self.flow.clone();
        let first = self.block(first)?;
        let after_first = std::mem::replace(&mut self.flow, before);
        let second = self.block(second)?;
        self.flow = join(after_first, self.flow.take());
        self.b.push(Stmt::If(test, first, second));
        self.reached()
    }

    /// Lowers code within which a jump of this kind goes to its end.
    pub(super) fn scope(
        &mut self,
        jump: Jump,
        lower: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let (before, label) = (self.flow.clone(), self.b.label());
        self.targets.push(Target { jump, label, flow: None });
        let body = self.block(lower)?;
        let jumped = self.targets.pop().and_then(|target| target.flow);
        self.flow = join(self.flow.take(), jumped);
        self.forget_since(&before);
        self.b.push(Stmt::Scope(label, body));
        self.reached()
    }

    pub(super) fn jump(&mut self, jump: Jump) -> Lowered<()> {
        let first = self.frame().first_target;
        let Some(target) = self.targets[first..].iter_mut().rfind(|target| target.jump == jump)
        else {
            if self.frames.len() > 1 {
                return unsupported("a function breaks out of its caller's loop");
            }
            // The interpreter runs the round that ends the loop.
            self.trap("the loop ends in its first round", Cause::End);
            return Err(Stop::Unreachable);
        };
        target.flow = join(target.flow.take(), self.flow.take());
        self.b.push(Stmt::Exit(target.label));
        Err(Stop::Unreachable)
    }

    /// Returns the body of a loop, whose rounds run these statements. It lowers a round again for as long as
    /// the end of one adds to what may hold at the beginning of the next.
    pub(super) fn rounds(
        &mut self,
        statements: &[Statement],
        round: impl Fn(&mut Self) -> Lowered<()>,
    ) -> Lowered<Block> {
        let first = self.frame().first_variable;
        for write in writes(statements) {
            let is_it = |&k: &usize| self.variables[k].place == write.place;
            if let (Some(k), Some(flow)) =
                ((first..self.variables.len()).find(is_it), &mut self.flow)
            {
                flow[k].known = None;
            }
        }
        loop {
            let head = self.flow.clone();
            self.b.forget_loads();
            let body = self.block(&round)?;
            let next = join(head.clone(), self.flow.clone());
            if next == head {
                return Ok(body);
            }
            self.flow = next;
        }
    }

    /// Lowers a loop of at least one round, which is given the round's number from 0.
    pub(super) fn counted(
        &mut self,
        count: Val,
        statements: &[Statement],
        round: impl Fn(&mut Self, Val) -> Lowered<()>,
    ) -> Lowered<()> {
        let index = self.b.index(count);
        let body = self.rounds(statements, |own| round(own, Val::Varying(index)))?;
        self.b.push(Stmt::For { index, count, is_vectorised: statements.is_empty(), body });
        self.reached()
    }

    /// Lowers a loop that only a `break` ends.
    pub(super) fn repeated(
        &mut self,
        statements: &[Statement],
        round: impl Fn(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        self.scope(Jump::Break, |own| {
            let body = own.rounds(statements, round)?;
            own.b.push(Stmt::Repeat(body));
            Err(Stop::Unreachable)
        })
    }
}
