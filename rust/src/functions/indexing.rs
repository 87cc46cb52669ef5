//! The hooks behind `G(...)`, `G(...) = v` and `G(...) = []`. The indices come first.

use super::call::gpu;
use super::{Call, Function, MANY, Output, Outputs, Value, selections};
use crate::array::delete::delete;
use crate::array::extract::extract;
use crate::array::insert::insert;
use crate::array::subscript::IndexArg;
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::order::classes;
use smallvec::SmallVec;

pub fn rows() -> Vec<Function> {
    vec![
        Function::hook("extraction", 1..=MANY, extraction),
        Function::hook("selection", 2..=2, selection),
        Function::hook("insertion", 3..=MANY, insertion),
    ]
}

fn written<'a>(indices: &[Value<'a>]) -> Result<SmallVec<[IndexArg<'a>; 3]>> {
    let index = |value: &Value<'a>| match value {
        Value::Identity(..) => Ok(IndexArg::Colon),
        &Value::Range { start, step, end } => IndexArg::range(start, step, end),
        Value::Host(host) => Ok(IndexArg::Host(host.clone())),
        Value::Gpu { array, .. } => Ok(IndexArg::Gpu(array.clone())),
        _ => Err(Error::fallback(Reason::Type)),
    };
    let mut all = SmallVec::new();
    for value in indices {
        all.push(index(value)?);
    }
    Ok(all)
}

/// An extraction that only the core will read.
fn selection(call: &mut Call) -> Result<Outputs> {
    let (source, indices) = (call.array(1)?, written(&call.args[..1])?);
    selections::select(&source, &indices[0])?.map_or_else(|| extraction(call), Output::only)
}

fn extraction(call: &mut Call) -> Result<Outputs> {
    let last = call.args.len() - 1;
    let source = call.array_in(last, call.session.makes_singles)?;
    if last == 0 {
        return gpu(source);
    }
    let indices = written(&call.args[..last])?;
    indices.iter().filter_map(IndexArg::gpu_mask).try_for_each(classes::look_up)?;
    let part = extract(&source, &indices)?;
    if part.len() != 1 {
        return Output::collapsed(part).only();
    }
    // Demoting on the host spares a kernel.
    let value = part.undemoted().scalar()?;
    let elem = if value.parts().1 == 0.0 { part.elem().real() } else { Elem::C64 };
    Output::Scalar(value, elem.on_host()).only()
}

/// The value, then the target, follow the indices. An empty value deletes.
fn insertion(call: &mut Call) -> Result<Outputs> {
    let count = call.args.len() - 2;
    let last_use = !matches!(call.args[count + 1], Value::Gpu { temporary: false, .. });
    let target = call.array_in(count + 1, call.session.makes_singles)?;
    let value = call.array_in(count, target.elem().is_single())?;
    let indices = written(&call.args[..count])?;
    if value.len() == 0 {
        return gpu(delete(&target, &indices)?);
    }
    gpu(insert(&target, &indices, &value, last_use)?)
}
