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
}

const fn folding(combine: &'static Op, neutral: fn(Elem) -> Scalar) -> Reduction {
    Reduction { combine, neutral, beats: "", on_host: None }
}

pub static SUM: Reduction =
    Reduction { on_host: Some(|a, b| a + b), ..folding(&ADD, |_| Scalar::ZERO) };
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
    beats: "$0 > $1 || ($1 != $1 && $0 == $0)",
};
pub static LEAST: Reduction = Reduction {
    combine: &MIN,
    neutral: |elem| {
        if elem.is_float() { Scalar::real(f64::NAN) } else { Scalar::Whole(elem.range().1) }
    },
    on_host: Some(f64::min),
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
