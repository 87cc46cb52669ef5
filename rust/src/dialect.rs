//! Where Scilab's answer depends on its version or on its settings. `etc/habits.sce` asks the running
//! Scilab for its habits at load, and the gateway gives the settings with each call.

use parking_lot::Mutex;
use std::collections::BTreeMap;

/// `etc/habits.sce` describes each.
#[derive(Clone, Copy)]
pub enum Habit<'a> {
    /// Of the operator with this name in the table, on doubles.
    Expands(&'a str),
    /// Likewise, on booleans and integers.
    ExpandsAnyType(&'a str),
    CollapsesVoidSums,
    RaisesVectors,
    WrapsIntegerProducts,
    DiffersBooleans,
    ToleratesImaginaryNan,
}

static HABITS: Mutex<BTreeMap<String, bool>> = Mutex::new(BTreeMap::new());

impl Habit<'_> {
    pub fn holds(self) -> bool {
        let holds = |name: &str| HABITS.lock()[name];
        match self {
            Self::Expands(operator) => holds(&format!("expands {operator}")),
            Self::ExpandsAnyType(operator) => holds(&format!("expands any type in {operator}")),
            Self::CollapsesVoidSums => holds("collapses void sums"),
            Self::RaisesVectors => holds("raises vectors"),
            Self::WrapsIntegerProducts => holds("wraps integer products"),
            Self::DiffersBooleans => holds("differs booleans"),
            Self::ToleratesImaginaryNan => holds("tolerates imaginary NaN"),
        }
    }
}

pub fn learn(habit: &str, holds: bool) {
    HABITS.lock().insert(habit.into(), holds);
}
