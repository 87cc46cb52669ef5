//! Compiling and launching kernels. Generated and fixed sources take this one path.

use super::cl::{KernelHandle, Program, Raw, call, create, failure};
use super::relay::{Command, Launch};
use super::{Buffer, Device, Image, Mailbox, cache, ulimit};
use crate::error::{Error, Result};
use crate::{profile, stats};
use opencl3::error_codes::CL_BUILD_PROGRAM_FAILURE;
use opencl3::program::{
    CL_PROGRAM_BINARIES, CL_PROGRAM_BUILD_LOG, get_program_build_info, get_program_info,
};
use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};
use std::rc::Rc;

/// Compilers recurse deeply, and Scilab's own stack is 1 MB once Java is loaded.
const COMPILER_STACK_BYTES: usize = 64 << 20;
/// A launch this large is handed to the device at once, to run while Scilab goes on.
const FLUSH_WORK_ITEMS: usize = 1 << 16;

pub struct Kernel {
    pub(super) handle: KernelHandle,
    pub(super) name: String,
    has_run: Cell<bool>,
}

impl Kernel {
    pub(super) fn new(program: &Program, name: &str) -> Result<Self> {
        let text = CString::new(name).map_err(|error| Error::Internal(error.to_string()))?;
        let handle = KernelHandle(create!(clCreateKernel(program.0, text.as_ptr()))?);
        Ok(Self { handle, name: name.into(), has_run: Cell::new(false) })
    }
}

#[derive(Clone, Copy)]
pub enum Arg<'a> {
    Buffer(&'a Buffer),
    /// A scalar, vector or struct, passed by value.
    Bytes(&'a [u8]),
    Image(&'a Image),
    Mailbox(&'a Mailbox),
    /// So many bytes of local memory.
    Local(usize),
}

impl<'a> Arg<'a> {
    pub fn value<T: bytemuck::NoUninit>(value: &'a T) -> Self {
        Self::Bytes(bytemuck::bytes_of(value))
    }

    /// Calls `take` with the size and value that `clSetKernelArg` wants.
    pub(super) fn with_value<T>(&self, take: impl FnOnce(usize, Option<&[u8]>) -> T) -> T {
        let handle = match *self {
            Self::Buffer(buffer) => buffer.raw(),
            Self::Image(image) => image.raw(),
            Self::Mailbox(mailbox) => mailbox.raw(),
            Self::Bytes(bytes) => return take(bytes.len(), Some(bytes)),
            Self::Local(bytes) => return take(bytes, None),
        };
        take(size_of::<Raw>(), Some(&handle.expose_provenance().to_ne_bytes()))
    }

    /// Until a buffer is used, a driver may not have found memory for it.
    fn unused_buffer(&self) -> Option<&Buffer> {
        let buffer = match *self {
            Self::Buffer(buffer) => buffer,
            Self::Mailbox(mailbox) => mailbox.buffer()?,
            _ => return None,
        };
        (!buffer.was_used.get()).then_some(buffer)
    }
}

/// The work-items of a launch, in whole work-groups.
#[derive(Clone, Copy)]
pub struct Range {
    pub groups: [usize; 3],
    pub group_size: [usize; 3],
}

impl Range {
    pub fn groups(groups: usize, group_size: usize) -> Self {
        Self { groups: [groups, 1, 1], group_size: [group_size, 1, 1] }
    }

    /// At least `items` work-items: the kernel must ignore the excess.
    pub fn covering(items: usize, group_size: usize) -> Self {
        Self::groups(items.div_ceil(group_size), group_size)
    }
}

impl Device {
    /// The kernel `name` of `source`: from memory, else from the disk cache, else compiled.
    pub fn kernel(&self, name: &str, source: &str) -> Result<Rc<Kernel>> {
        let key = (name.to_owned(), source.to_owned());
        if let Some(kernel) = self.kernels.borrow().get(&key) {
            return Ok(kernel.clone());
        }
        log::trace!("kernel {name}:\n{source}");
        let exact = self.info.exact_single_division;
        let options = if exact { c"-w -cl-fp32-correctly-rounded-divide-sqrt" } else { c"-w" };
        let program =
            profile::timed("compile", || name.into(), 0, || self.program(source, options))?;
        let kernel = Rc::new(Kernel::new(&program, name)?);
        self.kernels.borrow_mut().insert(key, kernel.clone());
        Ok(kernel)
    }

    pub fn launch(&self, kernel: &Kernel, range: Range, args: &[Arg]) -> Result<()> {
        self.profiled(
            "kernel",
            || kernel.name.clone(),
            0,
            || self.launch_unprofiled(kernel, range, args),
        )
    }

    /// For a caller that describes the launch to the profile itself.
    pub fn launch_unprofiled(&self, kernel: &Kernel, range: Range, args: &[Arg]) -> Result<()> {
        let global: [usize; 3] = std::array::from_fn(|k| range.groups[k] * range.group_size[k]);
        if global.contains(&0) {
            return Ok(());
        }
        let bytes = |arg: &Arg| if let Arg::Buffer(buffer) = arg { buffer.bytes() } else { 0 };
        self.queue.admit(args.iter().map(bytes).sum())?;
        let rank = global.iter().rposition(|&items| items > 1).unwrap_or(0) + 1;
        self.submit(kernel, &global[..rank], &range.group_size[..rank], args, false)
    }

    /// Once the kernel is queued this cannot fail, unless the device is lost.
    pub(super) fn submit(
        &self,
        kernel: &Kernel,
        global: &[usize],
        group_size: &[usize],
        args: &[Arg],
        may_be_refused: bool,
    ) -> Result<()> {
        // The relay cannot report a refusal, and on a CPU it would take a core from the kernels.
        let unused = || args.iter().filter_map(Arg::unused_buffer);
        let is_sure = kernel.has_run.get() && !may_be_refused && unused().next().is_none();
        let launch = || Command::Launch(Launch::new(kernel.handle.0, global, group_size, args));
        if self.queue.relay_launch(is_sure && !self.info.is_cpu, launch) {
            stats::LAUNCHES.add(1);
            return Ok(());
        }
        // PoCL may compile at any launch, on its own threads. Scilab must not take that room meanwhile.
        let is_limited = self.info.is_cpu && ulimit::limit_bytes().is_some();
        if is_limited || !kernel.has_run.get() {
            ulimit::require(ulimit::LAUNCH_BYTES)?;
        }
        enqueue(self.queue.raw(), kernel.handle.0, global, group_size, args)
            .map_err(|error| self.explain(error))?;
        stats::LAUNCHES.add(1);
        kernel.has_run.set(true);
        unused().for_each(|buffer| buffer.was_used.set(true));
        if is_limited {
            self.queue.finish().or_else(|_| self.queue.check_alive())?;
        } else if global.iter().product::<usize>() >= FLUSH_WORK_ITEMS {
            self.queue.flush().or_else(|_| self.queue.check_alive())?;
        }
        Ok(())
    }

    fn program(&self, source: &str, options: &CStr) -> Result<Program> {
        let key = self.cache_key(&[options.to_bytes(), source.as_bytes()]);
        if let Some(binary) = cache::load(&key) {
            match self.program_from_binary(&binary, options) {
                Ok(program) => {
                    stats::CACHE_HITS.add(1);
                    return Ok(program);
                }
                Err(error) => log::warn!("a cached kernel was refused: {error}"),
            }
        }
        let (program, binary) = self.compile(source, options, true)?;
        if !binary.is_empty() {
            cache::store(&key, &binary);
        }
        Ok(program)
    }

    /// Builds from source. Gives the binary too, as `build` does.
    pub(super) fn compile(
        &self,
        source: &str,
        options: &CStr,
        want_binary: bool,
    ) -> Result<(Program, Vec<u8>)> {
        let (mut text, len) = (source.as_ptr().cast(), source.len());
        let program =
            Program(create!(clCreateProgramWithSource(self.context.0, 1, &raw mut text, &len))?);
        let binary = self.build(&program, options, want_binary)?;
        stats::COMPILES.add(1);
        Ok((program, binary))
    }

    /// The disk cache's key for something built from `parts` by this device and driver.
    pub fn cache_key(&self, parts: &[&[u8]]) -> cache::Key {
        let info = &self.info;
        let device = [&info.platform, &info.name, &info.version, &info.driver];
        cache::Key::new(device.iter().map(|text| text.as_bytes()).chain(parts.iter().copied()))
    }

    pub(super) fn program_from_binary(&self, binary: &[u8], options: &CStr) -> Result<Program> {
        let (mut bytes, len) = (binary.as_ptr(), binary.len());
        let program = Program(create!(clCreateProgramWithBinary(
            self.context.0,
            1,
            &self.info.id,
            &len,
            &raw mut bytes,
            null_mut(),
        ))?);
        self.build(&program, options, false)?;
        Ok(program)
    }

    /// Builds on a thread of its own. Returns the binary if it is wanted and the driver has one;
    /// PoCL compiles once more to give it.
    fn build(&self, program: &Program, options: &CStr, want_binary: bool) -> Result<Vec<u8>> {
        // OpenCL handles may cross threads, though Rust's raw pointers may not.
        let handles = [program.0, self.info.id].map(|handle| handle.expose_provenance());
        let compile = move || {
            let [program, device] = handles.map(std::ptr::with_exposed_provenance_mut);
            match call!(clBuildProgram(program, 1, &device, options.as_ptr(), None, null_mut())) {
                Err(Error::OpenCl { code: CL_BUILD_PROGRAM_FAILURE, .. }) => {
                    let log = get_program_build_info(program, device, CL_PROGRAM_BUILD_LOG)
                        .map_err(|code| failure("clGetProgramBuildInfo", code))?;
                    return Err(Error::Build { log: String::from(log).trim_end().into() });
                }
                other => other?,
            }
            let want_binary = want_binary
                && ulimit::require(ulimit::BINARY_BYTES + ulimit::COMPILE_BYTES).is_ok();
            let binaries = want_binary.then(|| get_program_info(program, CL_PROGRAM_BINARIES).ok());
            let binaries = binaries.flatten().map(Vec::<Vec<u8>>::from).unwrap_or_default();
            Ok(binaries.into_iter().next().unwrap_or_default())
        };
        on_compiler_stack(compile)
    }
}

pub(super) fn enqueue(
    queue: Raw,
    kernel: Raw,
    global: &[usize],
    group_size: &[usize],
    args: &[Arg],
) -> Result<()> {
    for (position, arg) in (0..).zip(args) {
        arg.with_value(|size, value| {
            let value = value.map_or(null(), |bytes| bytes.as_ptr().cast());
            call!(clSetKernelArg(kernel, position, size, value))
        })?;
    }
    call!(clEnqueueNDRangeKernel(
        queue,
        kernel,
        global.len() as u32,
        null(),
        global.as_ptr(),
        group_size.as_ptr(),
        0,
        null(),
        null_mut(),
    ))
}

/// Runs something that may compile on a thread with a stack deep enough for it.
fn on_compiler_stack<T: Send>(compile: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    ulimit::require(ulimit::COMPILE_BYTES)?;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
        let running = thread.spawn_scoped(scope, compile).map_err(|_| Error::OutOfHostMemory)?;
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
