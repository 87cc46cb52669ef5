//! Removes the statements whose results nothing uses. A loop stays, since it may never end.

use super::ir::{Access, Block, Inst, Label, Program, Stmt, Val, flattened};
use rustc_hash::{FxHashMap, FxHashSet};

struct Liveness {
    values: Vec<bool>,
    vars: Vec<bool>,
    labels: FxHashSet<Label>,
}

pub fn prune(program: &mut Program) {
    loop {
        let (live, len) = (Liveness::of(program), flattened(&program.body).len());
        program.body = live.sweep(std::mem::take(&mut program.body));
        // Removing a branch may have made its test unused.
        if flattened(&program.body).len() == len {
            break;
        }
    }
    let (mut is_used, mut is_written) = (FxHashSet::default(), FxHashSet::default());
    for stmt in flattened(&program.body) {
        match stmt {
            Stmt::Store(Access { array, .. }, ..) | Stmt::Resize { array, .. } => {
                is_written.extend([*array])
            }
            Stmt::Let(k) => match program.values[*k].inst {
                Inst::Load(Access { array, .. }) | Inst::Extent(array, _) => {
                    is_used.extend([array])
                }
                _ => {}
            },
            _ => {}
        }
    }
    for (array, info) in program.arrays.iter_mut().enumerate() {
        info.is_used = is_used.contains(&array) || is_written.contains(&array);
        info.target = info.target.filter(|_| is_written.contains(&array));
    }
}

impl Liveness {
    fn of(program: &Program) -> Self {
        let mut live = Self {
            values: vec![false; program.values.len()],
            vars: vec![false; program.vars.len()],
            labels: FxHashSet::default(),
        };
        let (mut open, mut assigned) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for stmt in flattened(&program.body) {
            match stmt {
                Stmt::Let(_) => {}
                Stmt::Set(var, val) => assigned.entry(*var).or_default().push(*val),
                Stmt::Exit(label) => live.labels.extend([*label]),
                _ => open.extend(program.operands(stmt)),
            }
        }
        for (var, _) in &program.state {
            live.vars[*var] = true;
            open.extend(assigned.remove(var).unwrap_or_default());
        }
        while let Some(val) = open.pop() {
            let Val::Varying(k) = val else { continue };
            if std::mem::replace(&mut live.values[k], true) {
                continue;
            }
            open.extend(program.values[k].inst.operands());
            if let Inst::Get(var) = program.values[k].inst {
                live.vars[var] = true;
                open.extend(assigned.remove(&var).unwrap_or_default());
            }
        }
        live
    }

    fn sweep(&self, block: Block) -> Block {
        let mut kept = Block::new();
        for stmt in block {
            match stmt {
                Stmt::Let(k) if !self.values[k] => {}
                Stmt::Set(var, _) if !self.vars[var] => {}
                Stmt::If(test, first, second) => {
                    let (first, second) = (self.sweep(first), self.sweep(second));
                    if !first.is_empty() || !second.is_empty() {
                        kept.push(Stmt::If(test, first, second));
                    }
                }
                Stmt::For { index, count, is_vectorised, body } => {
                    kept.push(Stmt::For { index, count, is_vectorised, body: self.sweep(body) })
                }
                Stmt::Repeat(body) => kept.push(Stmt::Repeat(self.sweep(body))),
                Stmt::Scope(label, body) if self.labels.contains(&label) => {
                    kept.push(Stmt::Scope(label, self.sweep(body)))
                }
                Stmt::Scope(_, body) => kept.extend(self.sweep(body)),
                other => kept.push(other),
            }
        }
        kept
    }
}
