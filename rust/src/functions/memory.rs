//! The toolbox's own functions: to the device and back, and the memory in between.

use super::call::gpu;
use super::{Call, Function, MANY, Output, Outputs, Value, sparse};
use crate::array::elementwise::binary;
use crate::dialect;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::{Fallback, Reason};
use crate::ops::operators::ADD;
use crate::run::{Array, evaluate_all};
use crate::runtime::cache;
use crate::shape::Shape;
use crate::{notice, stats};

const MATRIX: &str = "A numeric or boolean matrix";
const UPLOADABLE: &str = "A dense numeric or boolean matrix, or a numeric sparse one,";
/// A host call on this many elements is worth a word.
const LARGE_LEN: f64 = 100_000.0;

pub fn rows() -> Vec<Function> {
    vec![
        Function::own("gpuArray", 1..=2, gpu_array),
        Function::own("gpuAdd", 2..=2, gpu_add),
        Function::own("gpuZeros", 1..=MANY, |call| filled(call, Scalar::ZERO)),
        Function::own("gpuOnes", 1..=MANY, |call| filled(call, Scalar::ONE)),
        Function { sets_ans: false, ..Function::own("gpuFree", 1..=MANY, gpu_free).outputs(MANY) },
        Function::own("gpuSync", 0..=MANY, gpu_sync),
        Function::own("gpuStats", 0..=0, gpu_stats),
        Function::own("gpuTrim", 0..=0, gpu_trim),
        Function::own("gpuCache", 0..=1, gpu_cache),
        Function::hook("fetch", 1..=1, fetch),
        // The session uploads the argument before the row runs, and the gateway keeps that copy.
        Function::hook("send", 1..=1, |_| Ok(Outputs::new())),
        Function::hook("host call", 3..=3, host_call),
        // A matrix whose elements are on the host keeps an ID, which has its device and precision.
        Function::hook("placeholder", 1..=1, |call| {
            let array = call.array(0)?;
            gpu(Array::constant(array.device(), array.shape().clone(), Scalar::ZERO, array.elem()))
        }),
        Function::hook("return to device", 2..=2, |call| match call.args {
            [Value::Gpu { array, .. }, Value::Host(host)] => {
                gpu(host.upload(array.device(), array.elem().is_single())?)
            }
            _ => Err(Error::fallback(Reason::Type)),
        }),
        Function::own("%gpu_configure", 2..=2, configure),
    ]
}

/// The precision that a trailing "single" or "double" asks for, and the arguments before it.
pub(super) fn precision(call: &Call) -> Result<(Option<Elem>, usize)> {
    let last = call.args.len() - 1;
    match call.text(last).filter(|_| last > 0) {
        None => Ok((None, last + 1)),
        Some("single") => Ok((Some(Elem::F32), last)),
        Some("double") => Ok((Some(Elem::F64), last)),
        Some(_) => Err(Error::wrong_value(last, "\"single\" or \"double\"")),
    }
}

/// The size given by the first `count` arguments of `gpuZeros` and its like: `m, n, ...`, or one
/// matrix whose size is taken, as `zeros` does.
pub(super) fn requested_shape(call: &Call, count: usize) -> Result<Shape> {
    if count == 1 {
        return call.shape(0).cloned().ok_or(Error::wrong_type(0, MATRIX));
    }
    let size = |k| match call.number(k) {
        Ok(size) if size.is_nan() => Err(Error::wrong_value(k, "A size")),
        Ok(size) => Ok(size as usize),
        Err(Error::Declined(Fallback::Host(_))) => Err(Error::wrong_type(k, "A real scalar")),
        Err(other) => Err(other),
    };
    Shape::new(&(0..count).map(size).collect::<Result<Vec<_>>>()?)
}

fn gpu_array(call: &mut Call) -> Result<Outputs> {
    let (precision, 1) = precision(call)? else { return Err(Error::wrong_type(1, "A string")) };
    let array = match &call.args[0] {
        _ if sparse::is_sparse(call, 0) => return sparse::gpu_array(call, precision),
        Value::Host(host) => {
            call.session.begin_program();
            host.upload(&call.device()?, precision == Some(Elem::F32))?
        }
        Value::Gpu { array, .. } => array.clone(),
        _ => return Err(Error::wrong_type(0, UPLOADABLE)),
    };
    gpu(precision.map_or_else(|| array.clone(), |precision| array.cast(precision)))
}

fn gpu_add(call: &mut Call) -> Result<Outputs> {
    let is_operand =
        |value: &Value| matches!(value, Value::Gpu { .. } | Value::Host(_) | Value::Identity(..));
    if let Some(k) = call.args.iter().position(|value| !is_operand(value)) {
        return Err(Error::wrong_type(k, "A dense numeric or boolean matrix"));
    }
    let [a, b] = super::operators::operands_or_identity(call)?;
    gpu(binary(&ADD, &a, &b)?)
}

fn filled(call: &mut Call, value: Scalar) -> Result<Outputs> {
    let (precision, count) = precision(call)?;
    let shape = requested_shape(call, count)?;
    gpu(Array::constant(&call.device()?, shape, value, precision.unwrap_or(Elem::F64)))
}

/// Pending results that read a freed matrix are computed, so that its memory does go back. One
/// that cannot be computed now stays pending, and right. Each result is the 0 that sciGPGPU gave.
fn gpu_free(call: &mut Call) -> Result<Outputs> {
    if call.outputs > call.args.len() {
        return Err(Error::OutputCount(call.args.len()));
    }
    for id in call.session.arguments.clone() {
        call.session.release(id);
    }
    for value in call.args {
        if let Value::Gpu { array, .. } = value
            && let Err(Error::Crowded) = evaluate_all(&array.held_readers())
        {
            return Err(Error::Crowded);
        }
    }
    Ok((0..call.outputs).map(|_| Output::number(0.0)).collect())
}

fn gpu_sync(call: &mut Call) -> Result<Outputs> {
    let given = call.args.iter().filter_map(|value| match value {
        Value::Gpu { array, .. } => Some(array),
        _ => None,
    });
    let arrays: Vec<_> = match call.args {
        [] => call.session.matrices().filter(|array| array.is_pending()).cloned().collect(),
        _ => given.cloned().collect(),
    };
    evaluate_all(&arrays)?;
    let wait = || call.session.started_devices().try_for_each(|device| device.finish());
    crate::profile::timed("wait", String::new, 0, wait)?;
    Ok(Outputs::new())
}

fn gpu_stats(call: &mut Call) -> Result<Outputs> {
    let (devices, copies) = (|| call.session.started_devices(), call.session.bytes_of_copies());
    Output::record([
        ("matrices", Output::count(call.session.live_count())),
        (
            "used",
            Output::count(
                devices().map(|device| device.used_bytes()).sum::<usize>().saturating_sub(copies),
            ),
        ),
        (
            "cached",
            Output::count(devices().map(|device| device.cached_bytes()).sum::<usize>() + copies),
        ),
        ("launches", Output::count(stats::LAUNCHES.get())),
        ("compiles", Output::count(stats::COMPILES.get())),
        ("cache_hits", Output::count(stats::CACHE_HITS.get())),
        ("uploaded", Output::count(stats::UPLOADED_BYTES.get())),
        ("downloaded", Output::count(stats::DOWNLOADED_BYTES.get())),
        ("host_calls", Output::count(stats::HOST_CALLS.get())),
    ])
    .only()
}

fn gpu_trim(call: &mut Call) -> Result<Outputs> {
    call.session.trim()?;
    Ok(Outputs::new())
}

fn gpu_cache(call: &mut Call) -> Result<Outputs> {
    let folder = cache::folder().unwrap_or_default();
    if !call.args.is_empty() {
        if call.text(0) != Some("clear") {
            return Err(Error::wrong_value(0, "\"clear\""));
        }
        let failed = |error| Error::Invalid(format!("Cannot empty {}: {error}.", folder.display()));
        cache::shrink(&folder, 0).map_err(failed)?;
    }
    let entries = cache::entries(&folder);
    Output::record([
        ("folder", Output::text(folder.to_string_lossy())),
        ("entries", Output::count(entries.len())),
        ("bytes", Output::count(entries.iter().map(|entry| entry.bytes).sum::<u64>())),
    ])
    .only()
}

fn fetch(call: &mut Call) -> Result<Outputs> {
    call.session.note_download(super::costs::priced_bytes(&call.args[0]));
    match &call.args[0] {
        Value::Resource(resource) => resource.fetch()?.only(),
        _ => Output::Fetch(call.array(0)?).only(),
    }
}

/// A count is fetched as the integer that it is, so it is exact on a device without doubles.
pub(super) fn fetch_scalar(array: &Array) -> Result<Output> {
    let value = array.uncast().scalar()?;
    Ok(Output::Scalar(value, array.elem().on_host()))
}

/// Takes the function's name, the number of elements that were fetched for it from the user's GPU matrices,
/// and whether anything was downloaded or was such a matrix.
fn host_call(call: &mut Call) -> Result<Outputs> {
    let (args, needs_fetch) = (call.args, call.number(2)? != 0.0);
    let name = if let Value::Text(name) = args[0] { name } else { "" };
    if call.session.begin_host_call(name).is_by_choice() || !needs_fetch {
        return Ok(Outputs::new());
    }
    stats::HOST_CALLS.add(1);
    if call.number(1)? >= LARGE_LEN {
        notice::warn_once(format!(
            "scigpu: {name} ran on the host, so a large matrix was copied from the GPU."
        ));
    }
    Ok(Outputs::new())
}

/// Takes the name of a `Habit`, and a 1 or a 0.
fn configure(call: &mut Call) -> Result<Outputs> {
    dialect::learn(call.text(0).ok_or(Error::fallback(Reason::Type))?, call.number(1)? != 0.0);
    Ok(Outputs::new())
}
