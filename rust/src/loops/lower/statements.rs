//! Statements.

use super::control::Jump;
use super::indexing::Pick;
use super::value::{Number, Small, Value};
use super::variables::Frame;
use super::{Lowered, Lowering, unsupported};
use crate::loops::ir::{Block, Cause, Val};
use crate::loops::syntax::{Action, Expr, Name, Operator, Place, Statement, flattened, writes};
use crate::loops::workspace::Input;
use std::slice::from_ref;

/// Scilab keeps one value for a loop's counter and changes it in place, for as long as its count of references
/// is what it was. That goes wrong in a body that both assigns to the counter and gives it another name.
fn may_confuse_counter(counter: &Name, body: &[Statement]) -> bool {
    let may_alias = |statement: &&Statement| match &statement.action {
        Action::Assign { targets, value, .. } => {
            let is_new = match value {
                Expr::Operation(_, operands) => operands.len() == 2,
                Expr::Name(name) => name != counter,
                other => matches!(other, Expr::Number(_) | Expr::Boolean(_)),
            };
            !is_new && targets.iter().any(|target| !matches!(target, Expr::Call(..)))
        }
        _ => false,
    };
    writes(body).iter().any(|write| write.place.name == *counter)
        && flattened(body).iter().any(may_alias)
}

impl Lowering<'_> {
    /// Lowers a round of the loop that the interpreter has handed over.
    pub(super) fn outermost_round(&mut self, tree: &Statement) -> Lowered<Block> {
        self.frames.push(Frame { function: 0, first_variable: 0, first_target: 0, counts: [0; 2] });
        self.declare_outermost(&writes(from_ref(tree)));
        let index = self.b.index(self.input(Input::Count));
        self.b.program_mut().index = index;
        let index = Val::Varying(index);
        self.rounds(from_ref(tree), |own| match &tree.action {
            Action::While(test, body) => {
                let holds = own.test(test)?;
                own.b.check(holds, || own.b.note(own.line, "the loop ends", Cause::End));
                own.loop_body(body)
            }
            // The gateway gives the values as a matrix under a name of its own, unless they are a range.
            Action::For(counter, Expr::Name(matrix), body) => {
                let matrix = own.read(&matrix.into())?;
                let column = own.column(matrix, index)?;
                own.for_round(counter, column, body)
            }
            Action::For(counter, _, body) => {
                let (step, one) = (own.input(Input::Step), Val::float(1.0));
                let step =
                    if own.b.decide(own.b.equal(step, one)) == Some(true) { one } else { step };
                let value = own.range_element(own.input(Input::Start), step, index);
                own.for_round(counter, Value::real(value), body)
            }
            _ => unsupported("the statement is not a loop"),
        })
    }

    pub(super) fn statements(&mut self, body: &[Statement]) -> Lowered<()> {
        for statement in body {
            self.line = statement.line;
            self.statement(statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Lowered<()> {
        match &statement.action {
            Action::Assign { targets, value, is_verbose } => {
                // A function prints nothing unasked.
                if *is_verbose
                    && self.frames.len() == 1
                    && self.b.decide(self.input(Input::Prints)) != Some(false)
                {
                    return unsupported("a statement without a semicolon prints its result");
                }
                self.assignment(targets, value)
            }
            Action::Evaluate(Expr::Call(head, arguments)) => self.command(head, arguments),
            Action::Evaluate(Expr::Other) => unsupported("this kind of statement is not compiled"),
            Action::Evaluate(value) => {
                unsupported(format!("{value} is not compiled as a statement"))
            }
            Action::If(test, first, second) => {
                let holds = self.test(test)?;
                self.branch(holds, |own| own.statements(first), |own| own.statements(second))
            }
            Action::Select(value, cases, default) => {
                let value = self.expression(value)?;
                self.select(&value, cases, default)
            }
            Action::While(test, body) => self.repeated(from_ref(statement), |own| {
                let holds = own.test(test)?;
                own.branch(holds, |_| Ok(()), |own| own.jump(Jump::Break))?;
                own.loop_body(body)
            }),
            Action::For(counter, values, body) => self.for_loop(statement, counter, values, body),
            Action::Break => self.jump(Jump::Break),
            Action::Continue => self.jump(Jump::Continue),
            Action::Return => self.jump(Jump::Return),
        }
    }

    fn assignment(&mut self, targets: &[Expr], value: &Expr) -> Lowered<()> {
        // A matrix that grows at its end is not copied.
        if let ([target], Expr::Brackets(rows)) = (targets, value)
            && let Some(place) = target.place()
        {
            match &rows[..] {
                [row] if row.len() > 1 && row[0] == *target => {
                    let added = self.join_row(&row[1..])?;
                    return self.append(&place, added, 1);
                }
                [first, rest @ ..] if !rest.is_empty() && first[..] == *from_ref(target) => {
                    let added = self.brackets(rest)?;
                    return self.append(&place, added, 0);
                }
                _ => {}
            }
        }
        let mut values = self.several(value, targets.len())?;
        if targets.len() > 1 {
            // An array or a stream would be read after the first target has changed.
            let settled = values.into_iter().map(|value| self.small(value).map(Value::Small));
            values = settled.collect::<Lowered<_>>()?;
        }
        for (target, value) in targets.iter().zip(values) {
            let (head, indices) = match target {
                Expr::Call(head, indices) => (&**head, Some(indices)),
                whole => (whole, None),
            };
            // Versions of Scilab differ on whether `_` is a variable.
            let Some(place) = head.place().filter(|place| &*place.name.text != "_") else {
                return unsupported(format!("an assignment to {target} is not compiled"));
            };
            let variable = self.assigned_variable(&place)?;
            match indices {
                Some(indices) => self.insert(variable, target, indices, value)?,
                None => self.assign(variable, value)?,
            }
        }
        Ok(())
    }

    /// Lowers a call whose results are not used. It would set `ans`, unless it declares global variables.
    fn command(&mut self, head: &Expr, arguments: &[Expr]) -> Lowered<()> {
        let is_global =
            matches!(self.expression(head)?, Value::Builtin(name) if &*name == "global");
        if !is_global {
            return unsupported(format!("{head} is not compiled"));
        }
        // The declaration changes nothing if the name means the global variable already, and is only read.
        let (inner, first) =
            (self.frames.get(1).map(|frame| frame.first_variable), self.variables.len());
        for argument in arguments {
            let is_hidden = |name: &str| {
                self.variables[inner.unwrap_or(first)..]
                    .iter()
                    .any(|each| &*each.place.name.text == name)
            };
            let name = match argument {
                Expr::Text(name) if name.handle != 0 && !is_hidden(&name.text) => Some(name),
                _ => None,
            };
            let binding = name.map(|name| self.binding(&Place::from(name)));
            if !binding.is_some_and(|binding| self.is_global(binding)) {
                return unsupported(
                    "a global variable is not visible to the loop, or a function changes it",
                );
            }
        }
        Ok(())
    }

    fn select(
        &mut self,
        value: &Value,
        cases: &[(Expr, Vec<Statement>)],
        default: &[Statement],
    ) -> Lowered<()> {
        let Some(((case, body), rest)) = cases.split_first() else {
            return self.statements(default);
        };
        let case = self.expression(case)?;
        let is_comparable = match (value.as_scalar(), case.as_scalar()) {
            (Some(a), Some(b)) => a.elem().real() == b.elem().real(),
            _ => matches!((value, &case), (Value::Text(_), Value::Text(_))),
        };
        if !is_comparable {
            return unsupported("select compares matrices, or values of different types");
        }
        let is_equal = self.binary(Operator::Equal, value.clone(), case)?;
        let is_equal = self.truth(is_equal)?;
        self.branch(is_equal, |own| own.statements(body), |own| own.select(value, rest, default))
    }

    fn loop_body(&mut self, body: &[Statement]) -> Lowered<()> {
        self.scope(Jump::Continue, |own| own.statements(body))
    }

    fn for_round(&mut self, counter: &Name, value: Value, body: &[Statement]) -> Lowered<()> {
        if may_confuse_counter(counter, body) {
            return unsupported(format!("the loop assigns to its counter {}", counter.text));
        }
        self.assign(self.assigned_variable(&counter.into())?, value)?;
        self.loop_body(body)
    }

    fn for_loop(
        &mut self,
        whole: &Statement,
        counter: &Name,
        values: &Expr,
        body: &[Statement],
    ) -> Lowered<()> {
        let Expr::Range(parts) = values else {
            let matrix = self.expression(values)?;
            let [_, columns] = self.unchanging_size(&matrix)?;
            return self.scope(Jump::Break, |own| {
                own.counted(columns, from_ref(whole), |own, index| {
                    let column = own.column(matrix.clone(), index)?;
                    own.for_round(counter, column, body)
                })
            });
        };
        let [start, step, end] = self.range_parts(parts)?;
        let count = self.range_count(start, step, end)?;
        let has_rounds = self.b.int_less(Val::int(0), count);
        let has_rounds = self.b.decide(has_rounds).map_or(has_rounds, Val::boolean);
        let run = |own: &mut Self| {
            own.scope(Jump::Break, |own| {
                own.counted(count, from_ref(whole), |own, index| {
                    own.for_round(counter, Value::real(own.range_element(start, step, index)), body)
                })
            })
        };
        self.branch(has_rounds, run, |own| {
            // The first assignment shows that no later read can see the counter of an earlier round.
            let counter = own.assigned_variable(&counter.into())?;
            own.assign(counter, Value::real(Val::float(0.0)))?;
            own.assign(counter, Value::Small(Small::empty()))
        })
    }

    /// Returns the size of a matrix that a loop runs over, which must have elements and keep them.
    fn unchanging_size(&mut self, matrix: &Value) -> Lowered<[Val; 2]> {
        let is_written = |array: usize| {
            let info = &self.b.program().arrays[array];
            info.target.is_some() || info.is_resizable
        };
        let may_change = match matrix {
            Value::Array(array) => is_written(*array),
            Value::Stream(stream) => stream.slices().into_iter().any(|slice| is_written(slice.0)),
            _ => false,
        };
        if may_change {
            return unsupported("a loop runs over a matrix that the outer loop changes");
        }
        let [rows, columns, ..] = self.size(matrix)?;
        self.require(self.b.int_less(Val::int(0), columns), "a loop runs over an empty matrix")?;
        Ok([rows, columns])
    }

    fn column(&mut self, matrix: Value, index: Val) -> Lowered<Value> {
        let [rows, _, rest @ ..] = self.size(&matrix)?;
        self.require(
            self.b.int_is(self.b.int_product(&rest), 1),
            "a loop runs over a hypermatrix",
        )?;
        let is_complex = match &matrix {
            Value::Array(array) => self.b.program().arrays[*array].elem.is_complex(),
            Value::Small(small) => matches!(small.elements[..], [Number::Complex(_), ..]),
            _ => false,
        };
        if is_complex {
            return unsupported("a loop runs over a complex matrix");
        }
        let is_row = self.b.decide(self.b.int_is(rows, 1)) == Some(true);
        let down = if is_row { Pick::One(Val::int(0)) } else { Pick::all(rows) };
        self.extract(matrix, vec![down, Pick::One(index)], "a column")
    }
}
