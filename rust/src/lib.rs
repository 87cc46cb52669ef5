//! GPU matrices for Scilab. Each layer uses only those below it:
//!
//! 1. `ffi`: the exported functions and the panic guard.
//! 2. `functions`: the table of what Scilab can call, with its argument rules. It asks `placement`
//!    where a call should run. Beside it, `loops` compiles the user's loops.
//! 3. `linalg`, `signal` and `random`, `order`, `array`: Scilab's meaning of shapes, types and indices.
//! 4. `run`, `codegen`, `schedule`, `rewrite`, `ir`: the pipeline from an expression to its kernel, last
//!    stage first.
//! 5. `runtime`: devices, queues, memory and compiled kernels. Only `run` and `codegen` use it from the pipeline.

#![deny(unsafe_code)]

mod array;
mod cache;
mod codegen;
mod congruential;
mod dialect;
mod elem;
mod error;
mod fallback;
#[allow(unsafe_code)]
pub mod ffi;
mod functions;
#[cfg(test)]
mod generated;
#[cfg(test)]
mod help;
mod ir;
#[cfg(test)]
mod layers;
mod linalg;
mod loops;
mod notice;
mod ops;
mod order;
mod placement;
mod profile;
mod random;
mod rewrite;
mod run;
#[allow(unsafe_code)]
mod runtime;
mod schedule;
mod shape;
mod signal;
mod stats;
