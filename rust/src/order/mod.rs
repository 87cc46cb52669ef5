//! Work on a matrix that cannot fuse, because each result depends on many others: running sums,
//! sorting and binning. Each has fixed kernels, specialised by element type.

pub mod bins;
mod merge;
mod radix;
pub mod scan;
pub mod sort;

use crate::runtime::Device;

/// The largest group of at most `most` work-items that fits with this much local memory for each.
fn fitting_group(device: &Device, most: usize, bytes_per_item: usize) -> usize {
    // Drivers take a little local memory for themselves.
    let fitting = (device.info.local_bytes - 256) / bytes_per_item;
    1 << fitting.min(most).min(device.info.max_group).ilog2()
}
