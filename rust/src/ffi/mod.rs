//! The C interface. Everything that Scilab can ask for goes through `scigpu_call`, by its number
//! in the table that `scigpu_function` describes. Loops have exports of their own. No panic leaves this module.

mod arguments;
#[cfg(test)]
mod header;
mod loops;
mod results;

pub use crate::dialect::Settings;
pub use crate::elem::Elem;
pub use crate::functions::{Choice, Occasion, Role, Thresholds};
pub use arguments::{Argument, Kind};
pub use loops::{Interpreter, Position};
pub use results::Sink;

use crate::error::{Error, Result};
use crate::fallback::Fallback;
use crate::functions::{Outcome, Request, Session, TABLE, Value};
use crate::notice;
use crate::placement::Cost;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

#[repr(u8)]
pub enum Status {
    Done,
    /// The sink has been given the message.
    Failed,
    /// Fetch the arguments and call Scilab's own function.
    RunOnHost,
    /// Likewise, because that is faster. The arguments stay on the host.
    MoveToHost,
    /// Call Scilab's own function on the arguments as they are.
    RunUnchanged,
    /// Call the toolbox's macro for this function on the arguments as they are.
    RunMacro,
}

/// UTF-8, with no terminator.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    pub bytes: *const u8,
    pub len: usize,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { bytes: text.as_ptr(), len: text.len() }
    }
}

#[repr(C)]
pub struct FunctionInfo {
    pub name: Text,
    pub code: Text,
    pub role: Role,
    pub is_by_element: bool,
    /// It can make a large matrix from small arguments.
    pub is_constructor: bool,
    /// It reads or makes elements, so it matters where it runs.
    pub has_work: bool,
}

struct Shared(Session);

// SAFETY: every `Rc` and OpenCL handle is reachable from the session alone, and so only under its lock.
unsafe impl Send for Shared {}

/// Never dropped: releasing OpenCL objects as the process exits has crashed drivers.
static SESSION: LazyLock<Mutex<Shared>> = LazyLock::new(|| {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("SCIGPU_LOG", "off"))
        .try_init()
        .ok();
    Mutex::new(Shared(Session::new()))
});

fn guarded<T>(work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
    catching(|| work(&mut SESSION.lock().0))
}

fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::Internal(text.unwrap_or("a panic").into()))
    })
}

/// Describes function number `index`. Returns false past the end of the table.
#[unsafe(no_mangle)]
pub extern "C" fn scigpu_function(index: usize, info: &mut FunctionInfo) -> bool {
    let Some(function) = TABLE.get(index) else { return false };
    *info = FunctionInfo {
        name: function.name.into(),
        code: function.code.into(),
        role: function.role,
        is_by_element: function.is_by_element(),
        is_constructor: function.cost.is_constructor(),
        has_work: function.cost != Cost::None,
    };
    true
}

/// Calls function number `index` and gives the sink up to `outputs` results, and any warnings.
///
/// # Safety
/// `arguments` must point to `count` arguments whose pointers are valid as `Argument` describes.
/// The sink must keep the promises of `Sink`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scigpu_call(
    index: usize,
    arguments: *const Argument,
    count: usize,
    outputs: usize,
    settings: Settings,
    occasion: Occasion,
    sink: &Sink,
) -> Status {
    let mut session = SESSION.lock();
    settings.apply();
    let outcome = catching(|| {
        let (session, function) = (&mut session.0, &TABLE[index]);
        // SAFETY: as the caller promises.
        let arguments = unsafe { arguments::borrow(arguments, count) };
        let (mut few, mut many, mut operands) =
            ([const { Value::Other }; 3], Vec::new(), SmallVec::<[_; 4]>::new());
        let values = few.get_mut(..count).unwrap_or_else(|| {
            many.resize(count, Value::Other);
            &mut many
        });
        for (argument, slot) in arguments.iter().zip(&mut *values) {
            // SAFETY: likewise; the values do not outlive this call.
            unsafe { argument.write_value(session, function, slot) }?;
        }
        let is_indexing = matches!(function.cost, Cost::Extraction | Cost::Insertion);
        if is_indexing
            || occasion.choice != Choice::Device
            || arguments.iter().any(|each| each.is_placed || each.wants_copy)
        {
            operands.extend(arguments.iter().map(Argument::operand));
        }
        let outputs = outputs.max(function.sets_ans.into());
        let outcome = session.run(&Request {
            function,
            args: values,
            operands: &operands,
            outputs,
            occasion,
        })?;
        if !session.copies.is_empty() {
            sink.deliver_copies(session);
        }
        let results = match outcome {
            Outcome::Done(results) => results,
            Outcome::Fallback(Fallback::Host(reason)) if reason.is_by_choice() => {
                return Ok(Status::MoveToHost);
            }
            Outcome::Fallback(Fallback::Host(_)) => return Ok(Status::RunOnHost),
            Outcome::Fallback(Fallback::Unchanged) => return Ok(Status::RunUnchanged),
            Outcome::Fallback(Fallback::InMacro) => return Ok(Status::RunMacro),
        };
        let delivered = results.iter().try_for_each(|result| sink.deliver(session, result));
        delivered.map(|()| Status::Done).map_err(|error| session.explain(error, values))
    });
    TABLE.get(index).into_iter().for_each(|function| session.0.end_call(function));
    drop(session);
    for warning in notice::take() {
        (sink.warn)(sink.context, warning.as_str().into());
    }
    outcome.unwrap_or_else(|error| {
        let own = TABLE.get(index).is_none_or(|function| function.role == Role::Own);
        let named = own || !matches!(error, Error::Scilab(_));
        (sink.fail)(sink.context, error.to_string().as_str().into(), named);
        Status::Failed
    })
}

/// Names the function that a long wait asks whether the user has pressed Ctrl-C.
#[unsafe(no_mangle)]
pub extern "C" fn scigpu_watch_interrupts(is_interrupted: extern "C" fn() -> std::ffi::c_int) {
    crate::runtime::IS_INTERRUPTED.get_or_init(|| is_interrupted);
}

/// Has the system provide the pages of new memory, which it does several times slower one by one.
/// May be called from a sink.
///
/// # Safety
/// `start` must point to that many bytes, whose content does not matter and which nothing else uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scigpu_prefault(start: *mut std::ffi::c_void, bytes: usize) {
    // SAFETY: as the caller promises.
    let memory = unsafe { std::slice::from_raw_parts_mut(start.cast(), bytes) };
    catching(|| {
        crate::runtime::prefault(memory);
        Ok(())
    })
    .ok();
}

/// Returns the thresholds, which change only in a call of one of the toolbox's own functions.
#[unsafe(no_mangle)]
pub extern "C" fn scigpu_thresholds() -> Thresholds {
    SESSION.lock().0.placement.thresholds()
}

/// Tells whether an ID is valid. Must not be called from a sink.
#[unsafe(no_mangle)]
pub extern "C" fn scigpu_holds(id: u64) -> bool {
    SESSION.lock().0.history_of(id).is_some()
}

/// Notes that an ID is the copy of a regular matrix, which the core may drop. Must not be called from a sink.
#[unsafe(no_mangle)]
pub extern "C" fn scigpu_note_copy(id: u64) {
    SESSION.lock().0.note_copy(id);
}

/// Lets go of an ID. A stale one is ignored. Must not be called from a sink.
#[unsafe(no_mangle)]
pub extern "C" fn scigpu_release(id: u64) {
    let released = guarded(|session| {
        session.release(id);
        Ok(())
    });
    if let Err(error) = released {
        log::error!("{error}");
    }
}
