//! The table of everything that Scilab can call, and the argument rules of each entry.
//!
//! The gateway reads the table at load and registers names from it. A Scilab function that is
//! not in it gets its GPU arguments fetched, and runs on the host.

mod auto;
mod bits;
mod call;
mod composed;
mod convolution;
mod costs;
mod devices;
mod distributions;
mod elementwise;
mod floats;
mod grand;
mod grids;
mod handles;
mod histograms;
mod images;
mod indexing;
mod interpolation;
mod kernels;
#[cfg(test)]
mod manual;
mod memory;
mod operators;
mod order;
mod precision;
mod products;
mod profiling;
mod queries;
mod rand;
mod random;
mod reductions;
mod request;
mod search;
mod selections;
mod session;
mod shapes;
mod singularities;
mod solvers;
mod sparse;
mod statistics;
mod transforms;

pub use auto::Thresholds;
pub use call::{Call, Form, Output, Outputs, Resource, Value};
pub use request::{Choice, Occasion, Operand, Request};
pub use session::{Outcome, Session};

use crate::error::Result;
use crate::ops::Op;
use crate::placement::Cost;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// How the gateway attaches a function to Scilab.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// One of the toolbox's own functions.
    Own,
    /// Stands in for Scilab's function when an argument is a GPU matrix.
    Replaces,
    /// As `Replaces`, but GPU matrices inside a list or struct stay where they are.
    Query,
    /// Scilab's function only stores or passes on its arguments, so it is left alone.
    Transparent,
    UnaryOperator,
    BinaryOperator,
    /// Called by the gateway itself.
    Hook,
}

pub type Run = fn(&mut Call) -> Result<Outputs>;

#[derive(Clone)]
pub struct Function {
    pub name: &'static str,
    pub role: Role,
    /// An operator's letter in overload names.
    pub code: &'static str,
    pub inputs: RangeInclusive<usize>,
    pub max_outputs: usize,
    /// Whether a call that asks for no result still gives one, for `ans`.
    pub sets_ans: bool,
    pub run: Run,
    /// For `elementwise`'s rows, which share their `run`.
    pub op: Option<&'static Op>,
    /// `TABLE` fills this in.
    pub cost: Cost,
    /// For the manual: the calling forms that run on the host, if any.
    #[cfg_attr(not(test), expect(dead_code))]
    pub note: &'static str,
}

/// For an input count with no upper limit.
const MANY: usize = usize::MAX;

impl Function {
    const fn new(role: Role, name: &'static str, inputs: RangeInclusive<usize>, run: Run) -> Self {
        Self {
            name,
            role,
            code: "",
            inputs,
            max_outputs: 1,
            sets_ans: true,
            run,
            op: None,
            cost: Cost::None,
            note: "",
        }
    }

    const fn own(name: &'static str, inputs: RangeInclusive<usize>, run: Run) -> Self {
        Self::new(Role::Own, name, inputs, run)
    }

    const fn replaces(name: &'static str, inputs: RangeInclusive<usize>, run: Run) -> Self {
        Self::new(Role::Replaces, name, inputs, run)
    }

    const fn hook(name: &'static str, inputs: RangeInclusive<usize>, run: Run) -> Self {
        Self::new(Role::Hook, name, inputs, run)
    }

    const fn binary(symbol: &'static str, code: &'static str, run: Run) -> Self {
        Self { code, ..Self::new(Role::BinaryOperator, symbol, 2..=2, run) }
    }

    const fn unary(symbol: &'static str, code: &'static str, run: Run) -> Self {
        Self { code, ..Self::new(Role::UnaryOperator, symbol, 1..=1, run) }
    }

    /// Whether it is a function of one matrix, element by element.
    pub fn is_by_element(&self) -> bool {
        self.op.is_some_and(|op| op.arity == 1)
    }

    const fn outputs(self, max_outputs: usize) -> Self {
        Self { max_outputs, ..self }
    }

    const fn note(self, note: &'static str) -> Self {
        Self { note, ..self }
    }
}

/// The rows of each topic, under its heading in the manual.
fn topics() -> Vec<(&'static str, Vec<Function>)> {
    vec![
        ("Toolbox", memory::rows()),
        ("Toolbox", auto::rows()),
        ("Toolbox", profiling::rows()),
        ("Devices", devices::rows()),
        ("Kernels", kernels::rows()),
        ("Images", images::rows()),
        ("Operators", operators::rows()),
        ("Element-wise functions", elementwise::rows()),
        ("Bit operations", bits::rows()),
        ("Indexing", indexing::rows()),
        ("Shape", shapes::rows()),
        ("Grids", grids::rows()),
        ("Random numbers", random::rows()),
        ("Random numbers", [rand::rows(), grand::rows()].concat()),
        ("Reductions", reductions::rows()),
        ("Norms and statistics", statistics::rows()),
        ("Scans and order", order::rows()),
        ("Searching", search::rows()),
        ("Solvers", solvers::rows()),
        ("Fourier transforms", transforms::rows()),
        ("Products", products::rows()),
        ("Sparse matrices", sparse::rows()),
        ("Convolution", convolution::rows()),
        ("Interpolation", interpolation::rows()),
        ("Histograms", histograms::rows()),
        ("Distributions", distributions::rows()),
        ("Built from other functions", composed::rows()),
        ("Comparing whole matrices", queries::rows()),
    ]
}

pub static TABLE: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let rows = topics().into_iter().flat_map(|topic| topic.1);
    rows.map(|row| Function { cost: costs::cost_of(&row), ..row }).collect()
});
