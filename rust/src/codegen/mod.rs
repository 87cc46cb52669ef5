//! Code generation. `lower` turns a scheduled kernel into OpenCL C, and decides nothing: the same
//! specification always gives the same text. `fixed` specialises the kernels that are written by hand.

pub mod fixed;
mod libraries;
mod loops;
mod lower;
mod text;

pub use libraries::{helper_source, with_libraries};
pub use lower::lower;
pub use text::KERNEL_NAME;
