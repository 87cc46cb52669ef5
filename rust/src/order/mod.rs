//! Work on a matrix that cannot fuse, because each result depends on many others: running sums,
//! sorting and binning. Each has fixed kernels, specialised by element type.

pub mod bins;
pub mod classes;
mod merge;
mod radix;
pub mod runs;
pub mod scan;
pub mod sort;
pub mod totals;
