//! What NVIDIA's extension tells of its cards.

use super::cl::call;
use super::{Arg, Attachment, Device, Range};
use crate::error::Result;
use opencl3::device::{
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV,
};
use std::cell::OnceCell;
use std::ptr::null_mut;

/// With much more than this, a compute unit of an H100 no longer runs two groups at once.
const ROOMY_LOCAL_BYTES: usize = 100 << 10;

#[derive(Default)]
struct IsRoomy(OnceCell<bool>);

impl Attachment for IsRoomy {}

impl Device {
    /// Cards of compute capability 9.0 report 48 KB of local memory and have more. No driver promises
    /// it to a kernel, so one tries it first.
    pub fn unreported_local_bytes(&self) -> Option<usize> {
        let tried = || {
            self.try_local_memory().inspect_err(|error| log::warn!("no more local memory: {error}"))
        };
        let works = || self.compute_capability() == Some([9, 0]) && tried().unwrap_or(false);
        self.attachment::<IsRoomy>().0.get_or_init(works).then_some(ROOMY_LOCAL_BYTES)
    }

    fn try_local_memory(&self) -> Result<bool> {
        let last = (ROOMY_LOCAL_BYTES / size_of::<u32>() - 1) as u32;
        let source = format!(
            "kernel void reach(global uint *found, uint last) {{
                 volatile local uint words[{last} + 1];
                 words[last] = last;
                 *found = words[last];
             }}"
        );
        let (kernel, found) = (self.kernel("reach", &source)?, self.alloc(size_of::<u32>())?);
        self.launch(&kernel, Range::groups(1, 1), &[Arg::Buffer(&found), Arg::value(&last)])?;
        Ok(self.download::<u32>(&found, 0..1)? == [last])
    }

    /// The major and minor version. Other drivers refuse the question, or answer it for a card
    /// whose assembly language their compiler does not take.
    pub fn compute_capability(&self) -> Option<[u32; 2]> {
        let query = |name| {
            let mut value = 0u32;
            call!(clGetDeviceInfo(
                self.info.id,
                name,
                size_of_val(&value),
                (&raw mut value).cast(),
                null_mut()
            ))
            .ok()
            .map(|()| value)
        };
        let major = query(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)
            .filter(|_| self.info.platform.contains("NVIDIA"))?;
        Some([major, query(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)?])
    }
}
