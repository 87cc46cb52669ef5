//! Finding and counting elements.

use super::{Call, Function, MANY, Output, Outputs};
use crate::array::elementwise::truth;
use crate::array::reduce::{as_indices, coordinates, count_true, nonzero};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::linalg::sparse::Sparse;
use crate::order::classes;
use crate::shape::Shape;

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("find", 1..=2, find).outputs(MANY),
        Function::replaces("nnz", 1..=1, nnz),
    ]
}

fn find(call: &mut Call) -> Result<Outputs> {
    let array = call.array(0)?;
    let most = match if call.args.len() == 2 { call.number(1)?.trunc() } else { -1.0 } {
        -1.0 => array.len(),
        most if (1.0..=f64::from(i32::MAX)).contains(&most) => most as usize,
        _ => return Err(Error::fallback(Reason::Value)),
    };
    // Scilab gives no coordinates in a matrix of integers.
    if array.elem().is_int() && call.outputs > 1 {
        return Err(Error::fallback(Reason::Type));
    }
    classes::look_up(&array)?;
    let mask = truth(&array)?;
    let count = if array.len() == 0 { 0 } else { mask.count()?.min(most) };
    if count == 0 {
        return Ok((0..call.outputs).map(|_| Output::empty()).collect());
    }
    let all = mask.positions()?;
    let found = all.run_from(0, Shape::row(count)?)?;
    found.facts().as_index.set(all.facts().as_index.get());
    if call.outputs == 1 {
        return Output::collapsed(as_indices(&found, array.len())).only();
    }
    let extents = array.shape().seen_through(call.outputs);
    Ok(coordinates(&found, &extents)?.into_iter().map(Output::collapsed).collect())
}

fn nnz(call: &mut Call) -> Result<Outputs> {
    if let Some(sparse) = call.resource::<Sparse>(0) {
        return Output::count(sparse.entry_count()?).only();
    }
    let array = call.array(0)?;
    match array.len() {
        0 => Output::count(0).only(),
        _ => Output::count(count_true(&nonzero(&array)?)?).only(),
    }
}
