//! Inlines the user's functions. As in Scilab, a function sees its callers' variables, and changes none.

use super::control::Jump;
use super::value::Value;
use super::variables::{Frame, Storage};
use super::{Lowered, Lowering, unsupported};
use crate::loops::syntax::{Action, Expr, Function, Place, flattened, writes};
use std::rc::Rc;

const MAX_CALL_DEPTH: usize = 8;

impl Lowering<'_> {
    pub(super) fn inline(
        &mut self,
        function: &Rc<Function>,
        name: &Expr,
        arguments: Vec<Value>,
        outputs: usize,
    ) -> Lowered<Vec<Value>> {
        let address = Rc::as_ptr(function).addr();
        let mut parameters = function.inputs.iter().chain(&function.outputs);
        if self.frames.iter().any(|frame| frame.function == address) {
            return unsupported(format!("{name} is recursive"));
        } else if self.frames.len() > MAX_CALL_DEPTH {
            return unsupported("the calls are nested too deeply");
        } else if parameters.any(|parameter| ["varargin", "varargout"].contains(&&*parameter.text))
        {
            return unsupported(format!("{name} has a varying number of arguments"));
        } else if arguments.len() > function.inputs.len() || outputs > function.outputs.len() {
            return unsupported(format!("{name} is given too many arguments"));
        }
        let (first_variable, line) = (self.variables.len(), self.line);
        let counts = [outputs, arguments.len()];
        self.frames.push(Frame {
            function: address,
            first_variable,
            first_target: self.targets.len(),
            counts,
        });
        let results = self.function_body(function, arguments, outputs);
        self.frames.pop();
        self.variables.truncate(first_variable);
        self.flow.iter_mut().for_each(|flow| flow.truncate(first_variable));
        results.inspect(|_| self.line = line)
    }

    fn function_body(
        &mut self,
        function: &Function,
        arguments: Vec<Value>,
        outputs: usize,
    ) -> Lowered<Vec<Value>> {
        // A name whose fields are assigned comes first, since that decides what it is.
        let mut written = writes(&function.body);
        written.sort_by_key(|write| write.place.fields.is_empty());
        for (k, write) in written.iter().enumerate() {
            if written[..k].iter().all(|earlier| earlier.place.name != write.place.name) {
                self.declare_local(&write.place);
            }
        }
        for (name, argument) in function.inputs.iter().zip(arguments) {
            let place = Place::from(name);
            if let Ok(variable) = self.assigned_variable(&place) {
                self.assign(variable, argument)?;
                continue;
            }
            // The function may read only a part of its argument, but Scilab has computed it all.
            let argument = match argument {
                Value::Stream(stream) if !stream.is_plain() => {
                    Value::Array(self.store_aside(&stream)?)
                }
                other => other,
            };
            self.add_variable(place, Storage::Bound(argument), None);
        }
        if flattened(&function.body).iter().any(|statement| statement.action == Action::Return) {
            self.scope(Jump::Return, |own| own.statements(&function.body))?;
        } else {
            self.statements(&function.body)?;
        }
        function.outputs[..outputs].iter().map(|name| self.read(&name.into())).collect()
    }
}
