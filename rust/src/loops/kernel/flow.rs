//! Finds which things a block may read before it writes them, and which it always writes.

use crate::loops::ir::{Label, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

type Set = FxHashSet<usize>;

pub enum Touch {
    Read(usize),
    Write(usize),
}

#[derive(Default)]
pub struct Flow {
    /// The block may read what these held before it began.
    pub exposed: Set,
    /// The block writes these on every way to its end.
    pub definite: Set,
    pub written: Set,
}

impl Flow {
    /// `touch` is called for each statement, in the order of the text.
    pub fn of(block: &[Stmt], touch: &mut dyn FnMut(&Stmt) -> Option<Touch>) -> Self {
        let mut flow = Self::default();
        flow.definite = flow
            .follow(block, Some(Set::default()), touch, &mut FxHashMap::default())
            .unwrap_or_default();
        flow
    }

    /// Takes and returns what has been written for certain, or nothing where control cannot be.
    fn follow(
        &mut self,
        block: &[Stmt],
        mut definite: Option<Set>,
        touch: &mut dyn FnMut(&Stmt) -> Option<Touch>,
        exits: &mut FxHashMap<Label, Option<Set>>,
    ) -> Option<Set> {
        for stmt in block {
            match (touch(stmt), &mut definite) {
                (Some(Touch::Read(key)), Some(known)) if !known.contains(&key) => {
                    self.exposed.extend([key])
                }
                (Some(Touch::Write(key)), known) => {
                    self.written.insert(key);
                    known.iter_mut().for_each(|known| known.extend([key]));
                }
                _ => {}
            }
            definite = match stmt {
                Stmt::If(_, first, second) => {
                    let after_first = self.follow(first, definite.clone(), touch, exits);
                    meet(after_first, self.follow(second, definite, touch, exits))
                }
                // A later round of a loop has written all that its first had.
                Stmt::For { body, .. } => self.follow(body, definite, touch, exits),
                Stmt::Repeat(body) => self.follow(body, definite, touch, exits).and(None),
                Stmt::Scope(label, body) => {
                    let at_end = self.follow(body, definite, touch, exits);
                    meet(at_end, exits.remove(label).flatten())
                }
                Stmt::Exit(label) => {
                    let earlier = exits.remove(label).flatten();
                    exits.insert(*label, meet(earlier, definite));
                    None
                }
                Stmt::Trap(_) => None,
                _ => definite,
            };
        }
        definite
    }
}

fn meet(first: Option<Set>, second: Option<Set>) -> Option<Set> {
    match (first, second) {
        (Some(mut first), Some(second)) => {
            first.retain(|key| second.contains(key));
            Some(first)
        }
        (first, second) => first.or(second),
    }
}
