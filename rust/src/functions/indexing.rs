//! The hooks behind `G(...)`, `G(...) = v` and `G(...) = []`. The indices come first.

use super::call::gpu;
use super::{Call, Function, MANY, Output, Outputs, Value, selections};
use crate::array::copies::Copies;
use crate::array::delete::delete;
use crate::array::extract::extract;
use crate::array::insert::insert;
use crate::array::subscript::IndexArg;
use crate::elem::Elem;
use crate::error::{Error, Result, require};
use crate::fallback::Reason;
use crate::notice;
use crate::order::classes;
use crate::runtime::{Attachment, Device};
use smallvec::SmallVec;
use std::cell::Cell;

/// Single elements read or written before the user gets a hint.
const HINT_AFTER: usize = 1000;
const LARGE_BYTES: usize = 1 << 20;

pub fn rows() -> Vec<Function> {
    vec![
        Function::hook("extraction", 1..=MANY, extraction),
        Function::hook("regular extraction", 2..=MANY, regular_extraction),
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

/// A run of single elements, with no large matrix computed in between.
#[derive(Default)]
struct ElementRun {
    count: Cell<usize>,
    allocated_bytes: Cell<usize>,
}

impl Attachment for ElementRun {}

fn note_single_element(device: &Device) {
    let run = device.attachment::<ElementRun>();
    let computed_bytes =
        device.allocated_bytes() - run.allocated_bytes.replace(device.allocated_bytes());
    run.count.update(|count| if computed_bytes > LARGE_BYTES { 0 } else { count + 1 });
    if run.count.get() == HINT_AFTER {
        notice::warn_once(
            "scigpu: reading or writing a GPU matrix one element at a time is slow. \
             Work on whole slices, or loop over gpuGet(G)."
                .into(),
        );
    }
}

fn regular_extraction(call: &mut Call) -> Result<Outputs> {
    let Some((Value::Host(source), indices)) = call.args.split_last() else {
        return Err(Error::fallback(Reason::Type));
    };
    // How Scilab rounds within a range, and whether it lets one end below 1, is its own affair.
    let is_odd = |index: &Value| matches!(*index, Value::Range { start, step, end } if end < 1.0 || [start, step, end].iter().any(|x| x.fract() != 0.0));
    require(!indices.iter().any(is_odd), Reason::Value)?;
    let part = written(indices).ok().and_then(|indices| Copies::part(source, &indices));
    Output::Copied(indices.len(), Box::new(part.ok_or(Error::fallback(Reason::Value))?)).only()
}

/// An extraction that only the core will read.
fn selection(call: &mut Call) -> Result<Outputs> {
    let (source, indices) = (call.array(1)?, written(&call.args[..1])?);
    selections::select(&source, &indices[0])?.map_or_else(|| extraction(call), Output::only)
}

fn extraction(call: &mut Call) -> Result<Outputs> {
    let last = call.args.len() - 1;
    let source = call.array_in(last, false)?;
    if last == 0 {
        return gpu(source);
    }
    let indices = written(&call.args[..last])?;
    indices.iter().filter_map(IndexArg::gpu_mask).try_for_each(classes::look_up)?;
    let part = extract(&source, &indices)?;
    if part.len() != 1 {
        return Output::collapsed(part).only();
    }
    note_single_element(source.device());
    // Demoting on the host spares a kernel.
    let value = part.undemoted().scalar()?;
    let elem = if value.parts().1 == 0.0 { part.elem().real() } else { Elem::C64 };
    Output::Scalar(value, elem.on_host()).only()
}

/// The value, then the target, follow the indices. An empty value deletes.
fn insertion(call: &mut Call) -> Result<Outputs> {
    let count = call.args.len() - 2;
    let last_use = !matches!(call.args[count + 1], Value::Gpu { temporary: false, .. });
    let target = call.array_in(count + 1, false)?;
    let value = call.array_in(count, target.elem().is_single())?;
    let indices = written(&call.args[..count])?;
    if value.len() == 0 {
        return gpu(delete(&target, &indices)?);
    }
    if indices.iter().all(|index| index.as_matrix().is_some_and(|(shape, _)| shape.len() == 1)) {
        note_single_element(target.device());
    }
    gpu(insert(&target, &indices, &value, last_use)?)
}
