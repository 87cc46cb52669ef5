//! Every way a call can fail, worded for the Scilab user.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// Not a failure: the gateway fetches the arguments and lets Scilab answer, or refuse in its
    /// own words. Only the toolbox's own functions, which have no host version, show this text.
    #[error("Wrong type for input arguments.")]
    Host,
    /// Not a failure either: Scilab's own function works on the GPU values as they are.
    #[error("Wrong type for input arguments.")]
    Unchanged,
    /// Nor this: the macro named `%gpu_` and the function's name takes the arguments as they are.
    #[error("Wrong type for input arguments.")]
    InMacro,
    /// Nor this: an allocation would take the room that pending values need. They are computed, and
    /// the call is tried again.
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

/// Scilab answers, or refuses, whatever fails this.
pub fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Host) }
}
