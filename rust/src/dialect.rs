//! Where Scilab's answer depends on its version or on its settings. `etc/habits.sce` asks the running
//! Scilab for its habits at load, and the gateway gives the settings with each call.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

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
    ClampsRanges,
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
            Self::ClampsRanges => holds("clamps ranges"),
        }
    }
}

pub fn learn(habit: &str, holds: bool) {
    HABITS.lock().insert(habit.into(), holds);
}

/// What the user's program can change at any time.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Settings {
    /// `ieee` is 0 or 1, so a division by zero or a singularity is an error or a warning.
    pub reports_singularities: bool,
    /// Warnings are on, or `oldEmptyBehaviour` is, so `[] + 1` is not just `[]`.
    pub notices_empty_terms: bool,
    /// `grand` draws from its default generator, the Mersenne Twister.
    pub grand_is_twister: bool,
}

static SETTINGS: AtomicU8 = AtomicU8::new(0);

impl Settings {
    pub fn apply(self) {
        let bits = u8::from(self.reports_singularities)
            | u8::from(self.notices_empty_terms) << 1
            | u8::from(self.grand_is_twister) << 2;
        SETTINGS.store(bits, Relaxed);
    }

    /// Those of the running call.
    pub fn current() -> Self {
        let bits = SETTINGS.load(Relaxed);
        Self {
            reports_singularities: bits & 1 != 0,
            notices_empty_terms: bits & 2 != 0,
            grand_is_twister: bits & 4 != 0,
        }
    }
}

static PREFERS_SINGLE: AtomicBool = AtomicBool::new(false);

/// Tells whether the user has asked for single precision. A device without doubles may then be chosen, and
/// holds in single precision a result that would be double.
pub fn prefers_single() -> bool {
    PREFERS_SINGLE.load(Relaxed)
}

pub fn prefer_single(is_preferred: bool) {
    PREFERS_SINGLE.store(is_preferred, Relaxed);
}
