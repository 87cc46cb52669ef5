//! The dependence test. With the numbers of one entry, it proves that no round of a nest writes an element that
//! another round reads or writes.

use super::nest::Nest;
use crate::loops::ir::{Access, Inst, NoteId, Program, Stmt, Val, flattened};
use crate::loops::prim::{Prim, Word};
use smallvec::{SmallVec, smallvec};

/// A larger number in a form is given up on, so that no sum or product here overflows.
const MAX_MAGNITUDE: i128 = 1 << 62;

/// An affine form is a sum of the nest's indices times factors, and a rest that lies between two bounds. The
/// outermost index counts from the first round of the launch.
#[derive(Clone, PartialEq)]
pub struct Affine {
    pub factors: SmallVec<[i128; 4]>,
    pub least: i128,
    pub greatest: i128,
}

/// A reference is an access, with the forms of those of its indices that have one.
pub struct Reference<'a> {
    pub access: &'a Access,
    pub note: NoteId,
    pub is_store: bool,
    pub subscripts: Vec<Option<Affine>>,
    pub offset: Option<Affine>,
}

/// A space is the rounds of one launch.
pub struct Space<'a> {
    pub program: &'a Program,
    pub nest: &'a Nest,
    pub words: &'a [Word],
    pub first: usize,
    /// Each level of the nest has so many rounds.
    pub counts: &'a [usize],
}

impl Affine {
    fn scaled(mut self, factor: i128) -> Self {
        self.factors.iter_mut().for_each(|each| *each *= factor);
        let (a, b) = (self.least * factor, self.greatest * factor);
        Self { least: a.min(b), greatest: a.max(b), ..self }
    }

    fn as_constant(&self) -> Option<i128> {
        (self.is_exact() && self.factors.iter().all(|&factor| factor == 0)).then_some(self.least)
    }

    /// Tells whether the form depends on the nest's indices alone.
    pub fn is_exact(&self) -> bool {
        self.least == self.greatest
    }

    /// Returns the least and the greatest value in any round.
    pub fn range(&self, counts: &[usize]) -> [i128; 2] {
        let spans =
            || self.factors.iter().zip(counts).map(|(factor, &count)| factor * (count as i128 - 1));
        [
            self.least + spans().map(|span| span.min(0)).sum::<i128>(),
            self.greatest + spans().map(|span| span.max(0)).sum::<i128>(),
        ]
    }
}

fn common_divisor(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { common_divisor(b, a % b) }
}

impl<'a> Space<'a> {
    /// Returns a reference for each access in the round, in the order of the text.
    pub fn references(&self) -> Vec<Reference<'a>> {
        let reference = |stmt: &'a Stmt| {
            let (access, note) = self.program.access(stmt)?;
            let subscripts =
                access.subscripts.iter().map(|subscript| self.affine(*subscript)).collect();
            let (is_store, offset) = (matches!(stmt, Stmt::Store(..)), self.affine(access.offset));
            Some(Reference { access, note, is_store, subscripts, offset })
        };
        flattened(&self.nest.round).into_iter().filter_map(reference).collect()
    }

    /// Returns whether each check in the round is sure to pass, in the order of the text.
    pub fn proven_checks(&self) -> Vec<bool> {
        let is_proven = |test: Val| {
            let range = |val| Some(self.affine(val)?.range(self.counts));
            match (test.word(self.words), self.program.applied(test)) {
                (Some(holds), _) => Some(holds != 0),
                (_, Some((Prim::IntBelow, sides))) => {
                    let ([least, greatest], [limit, _]) = (range(sides[0])?, range(sides[1])?);
                    Some(least >= 0 && greatest < limit)
                }
                _ => None,
            }
        };
        let check = |stmt: &Stmt| {
            if let Stmt::Check(test, _) = stmt {
                Some(is_proven(*test) == Some(true))
            } else {
                None
            }
        };
        flattened(&self.nest.round).into_iter().filter_map(check).collect()
    }

    fn affine(&self, val: Val) -> Option<Affine> {
        let between =
            |least, greatest| Affine { factors: smallvec![0; self.counts.len()], least, greatest };
        let form = match (val.word(self.words), self.program.inst(val)) {
            (Some(word), _) => between((word as i64).into(), (word as i64).into()),
            (_, Some(Inst::Index(count))) => {
                match self.nest.levels.iter().position(|level| Val::Varying(level.0) == val) {
                    Some(level) => {
                        let first = if level == 0 { self.first as i128 } else { 0 };
                        let mut form = between(first, first);
                        form.factors[level] = 1;
                        form
                    }
                    None => between(0, (self.affine(*count)?.range(self.counts)[1] - 1).max(0)),
                }
            }
            (_, Some(Inst::Apply(prim @ (Prim::IntAdd | Prim::IntMultiply), operands))) => {
                let (mut a, b) = (self.affine(operands[0])?, self.affine(operands[1])?);
                match (prim, a.as_constant()) {
                    (Prim::IntAdd, _) => {
                        a.factors.iter_mut().zip(&b.factors).for_each(|(own, other)| *own += other);
                        Affine { least: a.least + b.least, greatest: a.greatest + b.greatest, ..a }
                    }
                    (_, Some(factor)) => b.scaled(factor),
                    _ => a.scaled(b.as_constant()?),
                }
            }
            _ => return None,
        };
        let is_moderate = |number: &i128| number.abs() < MAX_MAGNITUDE;
        let is_moderate =
            form.factors.iter().all(is_moderate) && form.range(self.counts).iter().all(is_moderate);
        is_moderate.then_some(form)
    }

    /// Returns the reason why the rounds may depend on each other through an array, if they may.
    pub fn dependence(&self, references: &[&Reference]) -> Option<String> {
        let mut distinct: Vec<&Reference> = Vec::new();
        for reference in references {
            let is_same = |other: &&Reference| {
                other.is_store == reference.is_store && other.subscripts == reference.subscripts
            };
            if !distinct.iter().any(is_same) {
                distinct.push(reference);
            }
        }
        let mut pairs = distinct
            .iter()
            .filter(|each| each.is_store)
            .flat_map(|store| distinct.iter().map(move |other| (store, other)));
        let (store, other) = pairs.find(|(store, other)| !self.are_apart(store, other))?;
        let [written, met] = [store, other].map(|each| &self.program.notes[each.note].text);
        let store = self.program.describe(store.note);
        Some(match other.is_store {
            _ if written == met => format!("{store} may be the same element in two rounds"),
            true => format!("{store} may write what {met} writes in another round"),
            false => format!("{store} depends on {met}"),
        })
    }

    /// Tells whether two references can name one element only within one round.
    fn are_apart(&self, a: &Reference, b: &Reference) -> bool {
        let by_axis = a
            .subscripts
            .iter()
            .zip(&b.subscripts)
            .filter(|_| a.subscripts.len() == b.subscripts.len());
        let mut is_equal: SmallVec<[bool; 4]> =
            self.counts.iter().map(|&count| count == 1).collect();
        for forms in by_axis.chain([(&a.offset, &b.offset)]) {
            let (Some(a), Some(b)) = forms else { continue };
            let ([a_least, a_greatest], [b_least, b_greatest]) =
                (a.range(self.counts), b.range(self.counts));
            let divisor = a
                .factors
                .iter()
                .chain(&b.factors)
                .fold(0, |divisor, &factor| common_divisor(divisor, factor));
            let interleave =
                a.is_exact() && b.is_exact() && divisor > 1 && (a.least - b.least) % divisor != 0;
            if a_greatest < b_least || b_greatest < a_least || interleave {
                return true;
            } else if a.factors != b.factors {
                continue;
            }
            // A step of an index that moves further than the rests and all lesser steps can is never made up for.
            let mut levels: SmallVec<[usize; 4]> = (0..self.counts.len())
                .filter(|&level| !is_equal[level] && a.factors[level] != 0)
                .collect();
            levels.sort_by_key(|&level| a.factors[level].abs());
            let mut reach = (a.greatest - b.least).max(b.greatest - a.least);
            let dominates = |&level: &usize| {
                let (step, before) = (a.factors[level].abs(), reach);
                reach += step * (self.counts[level] as i128 - 1);
                step > before
            };
            if levels.iter().all(dominates) {
                levels.into_iter().for_each(|level| is_equal[level] = true);
            }
        }
        is_equal.into_iter().all(|is_equal| is_equal)
    }
}
