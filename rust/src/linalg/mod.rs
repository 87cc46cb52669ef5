//! Dense and sparse linear algebra.

pub mod gemm;
mod matvec;
mod pattern;
pub mod product;
pub mod solvers;
pub mod sparse;
mod tiled;
mod tiling;
pub mod triplets;
