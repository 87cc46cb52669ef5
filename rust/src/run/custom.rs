//! A user's kernel as a pending node.
//!
//! The kernel writes into its arguments, while the caller's variables must keep their values. Running it
//! only when a result is needed lets `U = gpuLaunch(k, n, U)` donate its buffer, because by then the old
//! `U` has gone.

use super::array::{Array, WeakArray};
use super::evaluate::evaluate_all;
use crate::error::Result;
use crate::ir::Expr;
use crate::runtime::{Arg, CustomKernel, Device, Grid, Image};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

/// Each argument that is read or written stands for the next of the launch's matrices.
pub enum LaunchArg {
    Read,
    Written,
    Image(Rc<Image>),
    Bytes(SmallVec<[u8; 16]>),
    Local(usize),
}

struct CustomLaunch {
    kernel: Rc<CustomKernel>,
    grid: Grid,
    args: Vec<LaunchArg>,
    /// Each written argument has a result. The results own the launch, so it cannot own them.
    results: RefCell<SmallVec<[WeakArray; 2]>>,
}

/// Returns the written arguments as the kernel leaves them.
pub fn launch(
    device: &Rc<Device>,
    kernel: Rc<CustomKernel>,
    grid: Grid,
    args: Vec<LaunchArg>,
    matrices: Rc<[Array]>,
) -> Result<SmallVec<[Array; 2]>> {
    evaluate_all(&matrices)?;
    let launch = Rc::new(CustomLaunch { kernel, grid, args, results: RefCell::default() });
    let result = |(array, _): (&Array, _)| {
        let result =
            array.beside(array.shape().clone(), Expr::Custom(matrices.clone(), array.elem()));
        result.task.replace(Some(launch.clone()));
        result
    };
    let results: SmallVec<[_; 2]> =
        matrices.iter().zip(launch.writes()).filter(|each| each.1).map(result).collect();
    launch.results.replace(results.iter().map(Array::downgrade).collect());
    if results.is_empty() || launch.kernel.may_refuse(&launch.grid) {
        launch.run(device, &matrices)?;
    }
    Ok(results)
}

impl Array {
    pub(super) fn is_custom(&self) -> bool {
        matches!(self.expr().as_deref(), Some(Expr::Custom(..)))
    }

    /// Runs the user's kernel of which the array is a pending result.
    pub(super) fn run_custom(&self) -> Result<()> {
        let matrices = match self.expr().as_deref() {
            Some(Expr::Custom(matrices, _)) => matrices.clone(),
            _ => return Ok(()),
        };
        self.task::<CustomLaunch>().expect("a result keeps its launch").run(&self.device, &matrices)
    }
}

impl CustomLaunch {
    /// Tells of each matrix whether the kernel writes it.
    fn writes(&self) -> impl Iterator<Item = bool> {
        let matrices =
            self.args.iter().filter(|arg| matches!(arg, LaunchArg::Read | LaunchArg::Written));
        matrices.map(|arg| matches!(arg, LaunchArg::Written))
    }

    /// Materialises every result that is still wanted.
    fn run(&self, device: &Device, matrices: &[Array]) -> Result<()> {
        let buffer = |(array, is_written): (&Array, _)| {
            if is_written { array.writable_buffer() } else { array.buffer() }
        };
        let buffers: SmallVec<[_; 8]> =
            matrices.iter().zip(self.writes()).map(buffer).collect::<Result<_>>()?;
        let mut next = buffers.iter();
        let args = self.args.iter().map(|arg| match arg {
            LaunchArg::Image(image) => Arg::Image(image),
            LaunchArg::Bytes(bytes) => Arg::Bytes(bytes),
            LaunchArg::Local(bytes) => Arg::Local(*bytes),
            LaunchArg::Read | LaunchArg::Written => {
                Arg::Buffer(next.next().expect("each matrix has a buffer"))
            }
        });
        device.launch_custom(&self.kernel, &self.grid, &args.collect::<SmallVec<[_; 8]>>())?;

        let written = buffers.into_iter().zip(self.writes()).filter(|each| each.1);
        for (result, (buffer, _)) in self.results.take().iter().zip(written) {
            result.upgrade().inspect(|result| result.store(buffer));
        }
        Ok(())
    }
}
