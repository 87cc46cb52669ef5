//! OpenCL devices, memory, queues and compiled kernels. Nothing here knows of matrices, and
//! nothing outside it imports `opencl3`.

pub mod cache;
mod cl;
mod custom;
mod device;
pub mod diagnose;
mod discover;
#[cfg(test)]
mod fuzz;
mod image;
mod includes;
mod kernel;
mod keyed;
mod mailbox;
mod nvidia;
mod os;
mod pool;
mod promises;
mod queue;
mod recent;
mod relay;
mod signature;
mod threads;
mod transfer;
mod ulimit;
/// cbindgen:ignore
pub mod vkfft;

pub use custom::{CustomKernel, Grid};
pub use device::{Attachment, Device};
#[cfg(test)]
pub use discover::open_best;
pub use discover::{DeviceInfo, Inventory};
pub use image::Image;
pub use includes::Source;
pub use kernel::{Arg, Kernel, Range};
pub use mailbox::Mailbox;
pub use os::{copy_past_cache, prefault, with_wide_vectors};
pub use pool::Buffer;
pub use queue::IS_INTERRUPTED;
pub use signature::{Parameter, Passing};
pub use threads::{holds_in_shares, in_shares};
pub use transfer::copying;
pub use ulimit::require_host_room;
