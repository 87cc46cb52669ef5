//! Dense and sparse linear algebra.

pub mod gemm;
mod matvec;
pub mod product;
pub mod solvers;
pub mod sparse;
mod tiled;
mod tiling;
