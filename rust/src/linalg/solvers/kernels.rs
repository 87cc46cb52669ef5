//! Sizes and launches the solvers' kernels.

use super::matrix::Matrix;
use crate::codegen::fixed::{Define, Fixed, defines};
use crate::error::Result;
use crate::runtime::{Arg, Buffer, Device, Kernel, Range};
use smallvec::SmallVec;
use std::rc::Rc;

/// PoCL runs a group's work-items in turn, so more of them gain nothing.
const SMALL_GROUP: usize = 64;

/// A kernel's name and its file, which follows `scalar.cl`.
macro_rules! source {
    ($name:literal, $file:literal) => {
        $crate::codegen::fixed::Fixed($name, &[include_str!("scalar.cl"), include_str!($file)])
    };
}
pub(super) use source;

/// A kernel whose arguments are buffers and then one struct of `int`s.
pub struct Launcher {
    device: Rc<Device>,
    kernel: Rc<Kernel>,
    group: usize,
}

/// The group size for a kernel that would like `wanted`.
pub fn group_size(device: &Device, wanted: usize) -> usize {
    let info = &device.info;
    let most = match info.local_bytes >> 10 {
        _ if info.is_cpu => SMALL_GROUP,
        48.. => 1 << info.max_group.ilog2(),
        32.. => device.group_size(),
        _ => SMALL_GROUP,
    };
    most.min(wanted)
}

impl Launcher {
    /// For the device and element type of `like`.
    pub fn new(source: &Fixed, like: &Matrix, group: usize, defines: &[Define]) -> Result<Self> {
        let mut defines = SmallVec::<[_; 12]>::from(defines);
        defines.extend(defines![GROUP = group]);
        let kernel = source.kernel(&like.device, like.elem, &defines)?;
        Ok(Self { device: like.device.clone(), kernel, group })
    }

    /// Each size fits an `int`, since a matrix's length does; -1 is given as `usize::MAX`.
    pub fn run(&self, groups: usize, buffers: &[&Buffer], sizes: &[usize]) -> Result<()> {
        self.run_on(groups, buffers.iter().map(|each| Arg::Buffer(each)).collect(), sizes)
    }

    pub fn run_on(&self, groups: usize, memory: Vec<Arg>, sizes: &[usize]) -> Result<()> {
        let sizes: SmallVec<[i32; 12]> = sizes.iter().map(|&size| size as i32).collect();
        let mut args = memory;
        args.push(Arg::Bytes(bytemuck::cast_slice(&sizes)));
        self.device.launch(&self.kernel, Range::groups(groups, self.group), &args)
    }
}
