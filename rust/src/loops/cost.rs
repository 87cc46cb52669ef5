//! Estimates of the work in a round. They come from counts and never from a clock, so a program makes the same
//! choices in every run.

use super::ir::{ArrayId, Inst, Program, Stmt, Val};
use super::prim::Word;
use arrayvec::ArrayVec;

/// A loop whose count depends on the data is taken to run so many rounds.
pub const GUESSED_ROUNDS: f64 = 16.0;
/// The search for a count's likely value visits at most so many values.
const MAX_VISITS: usize = 200;

/// This is the work of a block, as far as it is known before the loop is entered.
pub struct Work {
    operations: f64,
    /// An array is listed once for each access to it.
    accesses: Vec<ArrayId>,
    loops: Vec<Inner>,
}

struct Inner {
    count: Option<Val>,
    is_vectorised: bool,
    work: Work,
}

#[derive(Default, Clone, Copy)]
pub struct Estimate {
    /// The unit is one addition.
    pub operations: f64,
    /// The interpreter would do so many of those on whole matrices.
    pub vectorised: f64,
    /// So many statements of the interpreter's would touch one of the marked arrays.
    pub touches: f64,
    /// The largest operation on a whole matrix has so many elements.
    pub longest_stream: f64,
    pub has_loops: bool,
    /// The count of some loop is a guess.
    pub is_unbounded: bool,
}

impl Work {
    pub fn of(program: &Program, block: &[Stmt]) -> Self {
        let mut work = Self {
            operations: 1.0 + program.cost(block) as f64,
            accesses: Vec::new(),
            loops: Vec::new(),
        };
        work.gather(program, block);
        work
    }

    fn gather(&mut self, program: &Program, block: &[Stmt]) {
        for stmt in block {
            self.accesses.extend(program.access(stmt).map(|access| access.0.array));
            let (count, is_vectorised, body) = match stmt {
                Stmt::For { count, is_vectorised, body, .. } => {
                    (Some(*count), *is_vectorised, body)
                }
                Stmt::Repeat(body) => (None, false, body),
                _ => {
                    stmt.blocks().into_iter().for_each(|inner| self.gather(program, inner));
                    continue;
                }
            };
            self.loops.push(Inner { count, is_vectorised, work: Self::of(program, body) });
        }
    }

    /// Returns the work of one run of the block, for these invariants.
    pub fn estimate(
        &self,
        program: &Program,
        words: &[Word],
        is_marked: &dyn Fn(ArrayId) -> bool,
    ) -> Estimate {
        let touches = self.accesses.iter().filter(|&&array| is_marked(array)).count() as f64;
        let mut all = Estimate { operations: self.operations, touches, ..Estimate::default() };
        for inner in &self.loops {
            let likely =
                inner.count.and_then(|count| likely(program, words, count, &mut { MAX_VISITS }));
            let rounds = likely.map_or(GUESSED_ROUNDS, |count| (count as i64).max(0) as f64);
            let each = inner.work.estimate(program, words, is_marked);
            all.operations += rounds * each.operations;
            all.vectorised +=
                rounds * if inner.is_vectorised { each.operations } else { each.vectorised };
            all.touches += each.touches * if inner.is_vectorised { 1.0 } else { rounds };
            let stream = if inner.is_vectorised {
                rounds * each.longest_stream.max(1.0)
            } else {
                each.longest_stream
            };
            all.longest_stream = all.longest_stream.max(stream);
            all.has_loops |= !inner.is_vectorised;
            all.is_unbounded |= each.is_unbounded || inner.count.is_none_or(Val::varies);
        }
        all
    }
}

/// Returns what a value is halfway through the loops around it, if it depends on nothing else.
fn likely(program: &Program, words: &[Word], val: Val, visits: &mut usize) -> Option<Word> {
    *visits = visits.checked_sub(1)?;
    if let Some(word) = val.word(words) {
        return Some(word);
    }
    match program.inst(val)? {
        Inst::Index(count) => Some((likely(program, words, *count, visits)? as i64 / 2) as Word),
        Inst::Apply(prim, operands) => {
            let operands = operands.iter().map(|operand| likely(program, words, *operand, visits));
            Some(prim.evaluate(&operands.collect::<Option<ArrayVec<_, 3>>>()?))
        }
        _ => None,
    }
}
