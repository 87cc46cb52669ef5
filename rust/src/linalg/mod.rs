//! Dense and sparse linear algebra.

pub mod gemm;
pub mod product;
pub mod solvers;
pub mod sparse;
mod tiled;
mod tiling;
