//! Evenly spaced numbers. They are computed where they are read, and as an index they are a slice.

use super::elementwise::with_number;
use crate::elem::Elem;
use crate::error::Result;
use crate::ir::Expr;
use crate::ops::operators::{ADD, MULTIPLY, NEGATE, SUBTRACT};
use crate::run::Array;
use crate::runtime::Device;
use crate::shape::Shape;
use std::rc::Rc;

/// An index is followed through no more operations than this.
const MAX_DEPTH: usize = 12;

/// Returns `first + k * step` for each `k` from 0, rounded as Scilab's ranges are.
pub fn progression(
    device: &Rc<Device>,
    shape: Shape,
    first: f64,
    step: f64,
    elem: Elem,
) -> Result<Array> {
    let counts = Array::iota(device, shape).cast(if device.info.fp64 { Elem::F64 } else { elem });
    Ok(with_number(&ADD, &with_number(&MULTIPLY, &counts, step)?, first)?.cast(elem))
}

/// Returns the first element and the step, if an array is known to be whole numbers at equal steps.
pub fn as_whole_progression(array: &Array) -> Option<(f64, f64)> {
    follow(array, MAX_DEPTH)
}

fn follow(array: &Array, depth: usize) -> Option<(f64, f64)> {
    let next = |input: &Array| follow(input, depth.checked_sub(1)?);
    let (first, step) = match &*array.expr()? {
        Expr::Iota => (0.0, 1.0),
        Expr::Const(value, _) => (value.parts().0, 0.0),
        Expr::Cast(source, _) => next(source)?,
        Expr::View(source, layout) if layout.is_identity(source.len()) => next(source)?,
        Expr::Map(op, inputs) => match (next(&inputs[0])?, inputs.get(1).and_then(next)) {
            ((a, p), None) if **op == NEGATE => (-a, -p),
            ((a, p), Some((b, q))) if **op == ADD => (a + b, p + q),
            ((a, p), Some((b, q))) if **op == SUBTRACT => (a - b, p - q),
            ((a, p), Some((b, q))) if **op == MULTIPLY && p * q == 0.0 => (a * b, a * q + b * p),
            _ => return None,
        },
        _ => return None,
    };
    // Below these limits, every step of the arithmetic is exact.
    let limit = match (array.elem(), array.expr().as_deref()) {
        (Elem::F64, _) | (_, Some(Expr::Iota)) => 2f64.powi(52),
        (Elem::F32, _) => 2f64.powi(24),
        _ => return None,
    };
    let last = first + step * (array.len() as f64 - 1.0);
    [first, step, last]
        .iter()
        .all(|x| x.fract() == 0.0 && x.abs() <= limit)
        .then_some((first, step))
}
