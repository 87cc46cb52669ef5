//! `[a, b]`, `[a; b]` and their like along any dimension.

use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::run::{Array, Piece, Span};
use smallvec::smallvec;

/// Empty parts are left out. `parts` must not be empty itself.
pub fn concatenate(parts: &[Array], axis: usize) -> Result<Array> {
    let filled: Vec<_> = parts.iter().filter(|part| part.len() > 0).collect();
    let [first, others @ ..] = &filled[..] else { return Ok(parts[0].clone()) };
    if others.is_empty() {
        return Ok((*first).clone());
    }
    let section = first.shape().with_dim(axis, 1)?;
    let mut elem = first.elem();
    for part in others {
        if part.shape().with_dim(axis, 1)? != section {
            return Err(Error::Scilab("inconsistent row/column dimensions"));
        }
        elem = common_type(elem, part.elem())?;
    }
    let total = filled.iter().map(|part| part.shape().dim(axis)).sum();
    let shape = section.with_dim(axis, total)?;
    let [inner, _, outer] = shape.around(axis);
    let mut start = 0;
    let mut piece = |part: &&Array| {
        let along = Span::run(start, part.shape().dim(axis));
        start += along.count;
        let spans = smallvec![Span::whole(inner), along, Span::whole(outer)];
        Piece { spans, value: part.cast(elem), partly_hidden: false }
    };
    let pieces = filled.iter().map(&mut piece).collect();
    Array::assemble(shape, smallvec![inner, total, outer], pieces)
}

/// Unlike in arithmetic, a float wins over an integer.
fn common_type(a: Elem, b: Elem) -> Result<Elem> {
    match (a.is_int(), b.is_int()) {
        (true, true) if a != b => Err(Error::fallback(Reason::Type)),
        (true, false) if b.is_float() => Ok(b),
        (false, true) if a.is_float() => Ok(a),
        _ => Ok(a.promote(b)),
    }
}
