//! A nest is some of a program's outer loops, taken as one loop whose rounds are work-items. This file finds
//! what becomes of each variable then. It needs no numbers, so it is done once for a program.

use super::flow::{Flow, Touch};
use crate::elem::Elem;
use crate::loops::cost::Work;
use crate::loops::ir::{
    ArrayId, Block, Home, Inst, Program, Scalarised, Stmt, Val, Var, flattened,
};
use crate::loops::prim::Prim;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_LEVELS: usize = 4;

pub struct Nest {
    /// Each loop has its index and its count. The outermost comes first, and an entry gives its count.
    pub levels: Vec<(usize, Val)>,
    /// The statements before each inner loop of the nest are repeated in every round.
    pub round: Block,
    pub work: Work,
    /// One work-item runs all the rounds in order, and its variables are simply those of the program.
    pub is_serial: bool,
    /// These variables are what the last round leaves in them.
    pub last: Vec<Var>,
    /// Each round combines terms into these variables by this operation, and does nothing else with them.
    pub folds: Vec<(Var, Prim)>,
    pub choices: Vec<Choice>,
    /// Each round draws so many numbers from `rand`.
    pub draws: usize,
    /// The rounds do nothing with these arrays but add 1 to elements.
    pub counted: Vec<ArrayId>,
}

/// A choice is variables that are assigned together in some rounds. One of those rounds has the final values.
pub struct Choice {
    pub vars: Vec<Var>,
    /// The round with the greatest value of this variable wins, or with the least if the sign is -1.
    pub key: Option<(Var, f64)>,
    /// Among equal keys, the later round wins.
    pub prefers_later: bool,
}

fn flow_of_vars(program: &Program, block: &[Stmt]) -> Flow {
    Flow::of(block, &mut |stmt| match stmt {
        Stmt::Set(var, _) => Some(Touch::Write(*var)),
        _ => program.var_read(stmt).map(Touch::Read),
    })
}

impl Nest {
    fn new(program: &Program, levels: Vec<(usize, Val)>, round: Block, is_serial: bool) -> Self {
        let (work, last, folds) = (Work::of(program, &round), Vec::new(), Vec::new());
        Self {
            levels,
            round,
            work,
            is_serial,
            last,
            folds,
            choices: Vec::new(),
            draws: 0,
            counted: Vec::new(),
        }
    }

    pub fn serial(program: &Program) -> Self {
        let written = flow_of_vars(program, &program.body).written;
        let last =
            program.state.iter().map(|state| state.0).filter(|var| written.contains(var)).collect();
        Self {
            last,
            ..Self::new(program, vec![(program.index, Val::int(0))], program.body.clone(), true)
        }
    }

    /// Returns each nest whose variables allow its rounds to run in any order, or the reason why they do not.
    /// The deepest nest comes first.
    pub fn parallel(program: &Program) -> Vec<Result<Self, String>> {
        let (mut levels, mut before, mut body) =
            (vec![(program.index, Val::int(0))], Block::new(), &program.body);
        let mut nests = Vec::new();
        loop {
            let nest = Self::new(program, levels.clone(), [&before[..], body].concat(), false);
            nests.insert(0, nest.with_roles(program, before.len()));
            let Some((Stmt::For { index, count, body: inner, .. }, head)) = body.split_last()
            else {
                break;
            };
            let is_repeatable = |stmt: &&Stmt| !stmt.is_loop() && !matches!(stmt, Stmt::Store(..));
            before.extend_from_slice(head);
            let (outer, deeper) = (flow_of_vars(program, &before), flow_of_vars(program, inner));
            let is_apart = outer.written.is_disjoint(&deeper.written)
                && outer.exposed.is_disjoint(&deeper.written);
            if count.varies()
                || levels.len() == MAX_LEVELS
                || !is_apart
                || !flattened(head).iter().all(is_repeatable)
            {
                break;
            }
            levels.push((*index, *count));
            body = inner;
        }
        nests
    }

    /// The first statements of the round, so many of them, belong to the outer loops.
    fn with_roles(mut self, program: &Program, repeated: usize) -> Result<Self, String> {
        let round = std::mem::take(&mut self.round);
        let (flow, uses) = (flow_of_vars(program, &round), Uses::of(program, &round));
        let outer = flow_of_vars(program, &round[..repeated]).written;
        let mut settled = FxHashSet::default();
        let mut carried: Vec<_> = flow.exposed.intersection(&flow.written).copied().collect();
        carried.sort_unstable();
        for var in carried {
            let is_seed = program.generator.is_some_and(|generator| generator.seed == var);
            let top_level_sets = round
                .iter()
                .filter(|stmt| matches!(stmt, Stmt::Set(set, _) if *set == var))
                .count();
            if outer.contains(&var) {
                return Err(describe_carried(program, var));
            } else if is_seed && top_level_sets == uses.sets[&var].len() {
                self.draws = top_level_sets;
                continue;
            } else if let Some(prim) = uses.fold(var) {
                self.folds.push((var, prim));
                settled.insert(var);
            } else if let Some(choice) = uses.extreme(var) {
                settled.extend(choice.vars.iter().copied());
                self.choices.push(choice);
            } else {
                return Err(describe_carried(program, var));
            }
        }
        let mut groups: Vec<(&Vec<usize>, Vec<Var>)> = Vec::new();
        for &(var, _) in program
            .state
            .iter()
            .filter(|(var, _)| flow.written.contains(var) && !settled.contains(var))
        {
            match groups.iter_mut().find(|group| *group.0 == uses.sets[&var]) {
                _ if flow.definite.contains(&var) => self.last.push(var),
                Some(group) => group.1.push(var),
                None => groups.push((&uses.sets[&var], vec![var])),
            }
        }
        self.choices.extend(groups.into_iter().map(|(_, vars)| Choice {
            vars,
            key: None,
            prefers_later: true,
        }));
        self.counted = (0..program.arrays.len()).filter(|&array| uses.only_counts(array)).collect();
        Ok(Self { round, ..self })
    }
}

fn describe_carried(program: &Program, var: Var) -> String {
    let has_it = |variable: &&Scalarised| {
        let is_in = |home: &Home| {
            home.is_complex == var
                || home.real.iter().chain(&home.imaginary).any(|each| *each == var)
        };
        variable.tag == var || variable.homes.iter().any(is_in)
    };
    match program.scalarised.iter().find(has_it) {
        Some(variable) => {
            format!("{} depends on an earlier round", program.bindings[variable.binding].place)
        }
        None if program.generator.is_some() => {
            "the rounds draw varying counts of random numbers".into()
        }
        None => "a variable depends on an earlier round".into(),
    }
}

/// This is where a round uses its values and variables.
struct Uses<'a> {
    program: &'a Program,
    statements: Vec<&'a Stmt>,
    /// A run is statements of one block, with no branch, loop or jump between them. Each statement has its run.
    runs: Vec<usize>,
    readers: FxHashMap<Val, usize>,
    gets: FxHashMap<Var, usize>,
    /// Each variable has the run of each statement that sets it.
    sets: FxHashMap<Var, Vec<usize>>,
}

impl<'a> Uses<'a> {
    fn of(program: &'a Program, round: &'a [Stmt]) -> Self {
        let (readers, gets, sets) = Default::default();
        let mut uses =
            Self { program, statements: Vec::new(), runs: Vec::new(), readers, gets, sets };
        uses.gather(round);
        uses
    }

    fn gather(&mut self, block: &'a [Stmt]) {
        let mut run = self.statements.len();
        for stmt in block {
            self.statements.push(stmt);
            self.runs.push(run);
            self.program
                .operands(stmt)
                .into_iter()
                .for_each(|val| *self.readers.entry(val).or_default() += 1);
            self.program
                .var_read(stmt)
                .into_iter()
                .for_each(|var| *self.gets.entry(var).or_default() += 1);
            match stmt {
                Stmt::Set(var, _) => self.sets.entry(*var).or_default().push(run),
                Stmt::Let(_) | Stmt::Store(..) | Stmt::Check(..) => {}
                _ => {
                    stmt.blocks().into_iter().for_each(|inner| self.gather(inner));
                    run = self.statements.len();
                }
            }
        }
    }

    /// Returns the operation by which a variable gathers terms that do not depend on it, if it does nothing else.
    fn fold(&self, var: Var) -> Option<Prim> {
        let (mut partial, mut family) = (FxHashSet::default(), None);
        for stmt in &self.statements {
            let operands = self.program.operands(stmt);
            let positions: Vec<_> =
                (0..operands.len()).filter(|&k| partial.contains(&operands[k])).collect();
            match (stmt, &positions[..]) {
                (Stmt::Let(k), []) if self.program.var_read(stmt) == Some(var) => {
                    partial.extend([Val::Varying(*k)])
                }
                (Stmt::Set(set, _), _) if (*set == var) == positions.is_empty() => return None,
                (Stmt::Set(..), _) | (_, []) => {}
                (Stmt::Let(k), &[position]) => {
                    let prim = match (self.program.applied(Val::Varying(*k))?.0, position) {
                        (Prim::Subtract, 0) => Prim::Add,
                        (prim @ (Prim::Add | Prim::Multiply | Prim::Max | Prim::Min), _) => prim,
                        _ => return None,
                    };
                    (*family.get_or_insert(prim) == prim)
                        .then(|| partial.insert(Val::Varying(*k)))?;
                }
                _ => return None,
            }
        }
        family
    }

    /// Recognises `if x > best then best = x; position = k; end`. A round can begin from the value that `best`
    /// has before the loop, since the best round then still ends with the right values.
    fn extreme(&self, var: Var) -> Option<Choice> {
        let sets_it = |stmt: &Stmt| matches!(stmt, Stmt::Set(set, _) if *set == var);
        let (test, body) = self.statements.iter().find_map(|stmt| match stmt {
            Stmt::If(test, body, other) if other.is_empty() && body.iter().any(sets_it) => {
                Some((*test, body))
            }
            _ => None,
        })?;
        let (prim @ (Prim::Less | Prim::LessEqual), sides) = self.program.applied(test)? else {
            return None;
        };
        let best =
            sides.iter().position(|side| self.program.inst(*side) == Some(&Inst::Get(var)))?;
        let is_read_once =
            self.gets[&var] == 1 && self.readers[&sides[best]] == 1 && self.readers[&test] == 1;
        // The variable is read anew for each test, as long as both are in one run.
        let run_of = |is_it: &dyn Fn(&Stmt) -> bool| {
            self.statements.iter().position(|stmt| is_it(stmt)).map(|k| self.runs[k])
        };
        let is_fresh = run_of(&|stmt| self.program.var_read(stmt) == Some(var))
            == run_of(&|stmt| matches!(stmt, Stmt::If(own, ..) if *own == test));
        let mut vars = Vec::new();
        for stmt in body {
            match stmt {
                Stmt::Set(set, val) if *set == var && *val != sides[1 - best] => return None,
                Stmt::Set(set, _)
                    if self.sets[set].len() == 1
                        && (*set == var || !self.gets.contains_key(set)) =>
                {
                    vars.push(*set)
                }
                Stmt::Let(_) | Stmt::Check(..) => {}
                _ => return None,
            }
        }
        let key = Some((var, if best == 0 { 1.0 } else { -1.0 }));
        (is_read_once && is_fresh).then_some(Choice {
            vars,
            key,
            prefers_later: prim == Prim::LessEqual,
        })
    }

    /// Tells whether each access to an array is part of a statement such as `h(bin) = h(bin) + 1`.
    fn only_counts(&self, array: ArrayId) -> bool {
        let is_access = |k: &usize| {
            self.program.access(self.statements[*k]).is_some_and(|access| access.0.array == array)
        };
        let accesses: Vec<_> = (0..self.statements.len()).filter(is_access).collect();
        let is_increment = |pair: &[usize]| {
            let &[load, store] = pair else { return false };
            let (Stmt::Let(old), Stmt::Store(access, new, _)) =
                (self.statements[load], self.statements[store])
            else {
                return false;
            };
            let (old, one) = (Val::Varying(*old), Val::float(1.0));
            let adds_one = self.program.applied(*new).is_some_and(|(prim, terms)| {
                prim == Prim::Add && (terms[..] == [old, one] || terms[..] == [one, old])
            });
            let is_same_element = self.program.inst(old) == Some(&Inst::Load(access.clone()));
            adds_one
                && is_same_element
                && self.runs[load] == self.runs[store]
                && self.readers[&old] == 1
                && self.readers[new] == 1
        };
        self.program.arrays[array].elem == Elem::F64
            && !accesses.is_empty()
            && accesses.chunks(2).all(is_increment)
    }
}
