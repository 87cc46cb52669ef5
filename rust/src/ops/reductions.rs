//! Reductions: a neutral value and the element-wise operation that combines two values.

use super::Op;
use super::operators::{ADD, AND, MAX, MIN, MULTIPLY, OR};
use crate::elem::{Elem, Scalar};

pub struct Reduction {
    pub combine: &'static Op,
    pub neutral: fn(Elem) -> Scalar,
    /// For one that picks an element: the condition under which `$0` beats `$1`.
    pub beats: &'static str,
    /// Combines two partial results of a whole-matrix reduction, which spares a launch.
    pub on_host: Option<fn(f64, f64) -> f64>,
    /// It also sums the terms scaled down, and falls back on that if the plain sum is not finite.
    pub has_reserve: bool,
}

const fn folding(combine: &'static Op, neutral: fn(Elem) -> Scalar) -> Reduction {
    Reduction { combine, neutral, beats: "", on_host: None, has_reserve: false }
}

pub static SUM: Reduction =
    Reduction { on_host: Some(|a, b| a + b), ..folding(&ADD, |_| Scalar::ZERO) };
/// No order of adding makes it overflow on the way.
pub static SUM_WITH_RESERVE: Reduction =
    Reduction { has_reserve: true, ..folding(&ADD, |_| Scalar::ZERO) };
/// As `SUM`, but not finite if a term is so large that 2^31 like it could overflow.
pub static WARY_SUM: Reduction = Reduction { combine: &WARY_ADD, ..SUM };
static WARY_ADD: Op = {
    let text = "mad($1 * 0x1p32f, ($T)(0x1p-32f), $0)";
    Op { real: text, complex: text, ..ADD }
};
pub static PRODUCT: Reduction = folding(&MULTIPLY, |_| Scalar::ONE);
pub static ALL: Reduction = Reduction { on_host: Some(f64::min), ..folding(&AND, |_| Scalar::ONE) };
pub static ANY: Reduction = Reduction { on_host: Some(f64::max), ..folding(&OR, |_| Scalar::ZERO) };

// A NaN loses to any number, so it is the neutral value of floats.
pub static GREATEST: Reduction = Reduction {
    combine: &MAX,
    neutral: |elem| {
        if elem.is_float() { Scalar::real(f64::NAN) } else { Scalar::Whole(elem.range().0) }
    },
    on_host: Some(f64::max),
    has_reserve: false,
    beats: "$0 > $1 || ($1 != $1 && $0 == $0)",
};
pub static LEAST: Reduction = Reduction {
    combine: &MIN,
    neutral: |elem| {
        if elem.is_float() { Scalar::real(f64::NAN) } else { Scalar::Whole(elem.range().1) }
    },
    on_host: Some(f64::min),
    has_reserve: false,
    beats: "$0 < $1 || ($1 != $1 && $0 == $0)",
};

// Norms keep a NaN, where `max` and `min` skip it.
static GREATER_OR_NAN: Op = Op { real: "$0 > $1 || $0 != $0 ? $0 : $1", ..MAX };
static LESSER_OR_NAN: Op = Op { real: "$0 < $1 || $0 != $0 ? $0 : $1", ..MAX };
pub static PEAK: Reduction = Reduction {
    on_host: Some(|a, b| if a > b || a.is_nan() { a } else { b }),
    ..folding(&GREATER_OR_NAN, |_| Scalar::real(f64::NEG_INFINITY))
};
pub static TROUGH: Reduction = Reduction {
    on_host: Some(|a, b| if a < b || a.is_nan() { a } else { b }),
    ..folding(&LESSER_OR_NAN, |_| Scalar::real(f64::INFINITY))
};
