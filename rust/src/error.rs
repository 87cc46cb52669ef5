//! Every way a call can fail, worded for the Scilab user.

use crate::fallback::{Fallback, Reason};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// This carries a fallback up to the session, which makes it the call's `Outcome`. It stays an error
    /// only in the toolbox's own functions, which Scilab has no version of.
    #[error("Wrong type for input arguments.")]
    Declined(Fallback),
    /// An allocation would take the room that pending values need. The session computes those, and
    /// tries the call again.
    #[error("Out of device memory.")]
    Crowded,
    /// A message of Scilab's own, which it gives without a function name.
    #[error("{0}")]
    Scilab(&'static str),
    #[error("{0}")]
    Invalid(String),
    #[error("Wrong number of input arguments: {0} expected.")]
    InputCount(String),
    #[error("Wrong number of output arguments: {0} expected.")]
    OutputCount(usize),
    /// `fault` is "type", "size" or "value"; `position` counts from 0.
    #[error("Wrong {fault} for input argument #{}: {expected} expected.", position + 1)]
    Argument { fault: &'static str, position: usize, expected: &'static str },
    #[error("This GPU value was freed. A gpuFree or gpuReset has released it.")]
    Freed,
    #[error("The matrices are on different devices. Move one with gpuArray(gpuGet(G)).")]
    MixedDevices,
    #[error("Too many elements: a Scilab matrix holds at most 2147483647.")]
    TooManyElements,
    #[error("Cannot allocate {bytes} bytes: the device allows {limit} bytes for one matrix.")]
    TooLarge { bytes: usize, limit: usize },
    #[error(
        "Out of device memory: {asked} bytes asked, {used} used, {available} available{}.",
        match (available >= asked, is_limited) {
            (false, _) => "",
            (true, false) => ", but the driver refused: other programs may hold the rest",
            (true, true) => ", but the limit on this process's memory (ulimit -v or -d) leaves too little",
        }
    )]
    OutOfMemory { asked: usize, used: usize, available: usize, is_limited: bool },
    #[error(
        "Out of host memory: the limit on this process's memory (ulimit -v or -d) leaves less than \
        the {bytes} bytes needed."
    )]
    ProcessLimit { bytes: usize },
    #[error("Cannot allocate host memory for the result.")]
    OutOfHostMemory,
    #[error("{0} has no double precision. Use gpuArray(A, \"single\").")]
    NoDoubles(String),
    #[error("No usable OpenCL device: {0}")]
    NoDevice(String),
    #[error("OpenCL call {call} failed with code {code} ({name}).")]
    OpenCl { call: &'static str, code: i32, name: &'static str },
    #[error(
        "The device was lost: {call} failed with code {code} ({name}). \
        Call gpuReset() to start afresh."
    )]
    DeviceLost { call: &'static str, code: i32, name: &'static str },
    #[error("Interrupted. The device goes on with the work that it was given.")]
    Interrupted,
    #[error("The kernel did not compile:\n{log}")]
    Build { log: String },
    #[error("Internal error, please report it: {0}")]
    Internal(String),
}

impl Error {
    pub const DIMENSIONS: Self = Self::Scilab("Inconsistent row/column dimensions.");
    pub const INDEX: Self = Self::Scilab("Invalid index.");
    pub const SUBMATRIX: Self = Self::Scilab("Submatrix incorrectly defined.");

    pub const fn fallback(reason: Reason) -> Self {
        Self::Declined(Fallback::Host(reason))
    }

    pub fn wrong_type(position: usize, expected: &'static str) -> Self {
        Self::argument("type", position, expected)
    }

    pub fn wrong_value(position: usize, expected: &'static str) -> Self {
        Self::argument("value", position, expected)
    }

    pub fn argument(fault: &'static str, position: usize, expected: &'static str) -> Self {
        Self::Argument { fault, position, expected }
    }
}

/// Falls back to the host, for this reason, unless the condition holds.
pub fn require(condition: bool, reason: Reason) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::fallback(reason)) }
}
