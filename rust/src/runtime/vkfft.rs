//! Fourier transforms, planned by VkFFT.
//!
//! VkFFT never reaches the driver: `vkfft.c` passes its calls here, and the launches of one
//! transform are recorded. A plan replays them, so its kernels and memory are cached, counted and
//! budgeted like any others.

use super::cl::call;
use super::{Arg, Buffer, Device, Kernel, Range};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use opencl3::device::{CL_DEVICE_LOCAL_MEM_SIZE, CL_DEVICE_MAX_WORK_GROUP_SIZE};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::rc::Rc;
use std::slice;

/// Buffers are known to VkFFT by numbers from here on, which no scalar argument comes near.
const INPUT: usize = 0x5c16 << (usize::BITS - 16);
const OUTPUT: usize = INPUT + 1;
const FIRST_TABLE: usize = INPUT + 2;
/// Values of `VkFFTResult`. A length is unsupported if the device's local memory is too small.
const MALLOC_FAILED: c_int = 1;
const UNSUPPORTED: std::ops::RangeInclusive<c_int> = 3001..=3005;
/// A CPU offers megabytes of local memory and huge groups. With these limits it gets the kernels
/// that a GPU would.
const MAX_LOCAL_BYTES: usize = 64 << 10;
const MAX_GROUP: usize = 1024;
/// A longer transform needs fewer passes with more local memory than NVIDIA reports.
const SHORT_LEN: u64 = 2048;

/// The transform along the middle dimensions of an array of `inner` x `lens` x `batch`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub inner: u64,
    /// Padded with ones. If `inner` is above 1, the last is 1.
    pub lens: [u64; 3],
    pub batch: u64,
    /// Unless it is 0, the transform is between real values and the first `lens[0] / 2 + 1` rows of
    /// their spectrum, in a matrix of this many rows. The inverse then overwrites its input.
    pub half_rows: u64,
    pub doubles: bool,
    pub inverse: bool,
    /// An inverse is divided by its length.
    pub scaled: bool,
    /// Real columns may share their rounding errors, as those of one transform do.
    pub mixed: bool,
}

enum Operand {
    Input,
    Output,
    Scratch,
    Table(Rc<Buffer>),
    Bytes(Vec<u8>),
}

struct Step {
    kernel: Rc<Kernel>,
    range: Range,
    operands: Vec<Operand>,
}

#[derive(Default)]
pub struct Plan {
    steps: Vec<Step>,
    scratch_bytes: usize,
}

impl Plan {
    pub fn new(device: &Device, problem: &Problem) -> Result<Self> {
        let is_long = problem.lens.iter().any(|&len| len > SHORT_LEN);
        let roomy = is_long.then(|| device.unreported_local_bytes()).flatten();
        let mut planner = Planner {
            device,
            local_bytes: roomy.unwrap_or(MAX_LOCAL_BYTES.min(device.info.local_bytes)),
            tables: Vec::new(),
            scratch: None,
            plan: Self::default(),
            error: None,
        };
        let mut host = Host {
            state: (&raw mut planner).cast(),
            input: INPUT,
            output: OUTPUT,
            device_info,
            create,
            write,
            read,
            launch,
            record,
        };
        // SAFETY: both structs mirror those of vkfft.c, which keeps no pointer after it returns.
        let status = unsafe { scigpu_plan_transform(problem, &raw mut host) };
        match (planner.error, status) {
            (Some(error), _) => Err(error),
            (None, 0) => Ok(planner.plan),
            (None, MALLOC_FAILED) => Err(Error::OutOfHostMemory),
            (None, status) if UNSUPPORTED.contains(&status) => Err(Error::fallback(Reason::Limit)),
            (None, _) => Err(Error::Internal(format!("VkFFT gave {status} for {problem:?}"))),
        }
    }

    /// Unless the problem has `half_rows`, the two buffers may be one.
    pub fn run(&self, device: &Device, input: &Buffer, output: &Buffer) -> Result<()> {
        let scratch = device.alloc(self.scratch_bytes)?;
        self.steps.iter().try_for_each(|step| step.run(device, [input, output, &scratch]))
    }

    /// The device memory that it keeps.
    pub fn bytes(&self) -> usize {
        let operands = self.steps.iter().flat_map(|step| &step.operands);
        let mut tables: Vec<_> = operands
            .filter_map(|operand| match operand {
                Operand::Table(table) => Some((Rc::as_ptr(table), table.capacity())),
                _ => None,
            })
            .collect();
        tables.sort_unstable();
        tables.dedup();
        tables.iter().map(|table| table.1).sum()
    }
}

impl Step {
    fn run(&self, device: &Device, [input, output, scratch]: [&Buffer; 3]) -> Result<()> {
        let args = self.operands.iter().map(|operand| match operand {
            Operand::Input => Arg::Buffer(input),
            Operand::Output => Arg::Buffer(output),
            Operand::Scratch => Arg::Buffer(scratch),
            Operand::Table(table) => Arg::Buffer(table),
            Operand::Bytes(bytes) => Arg::Bytes(bytes),
        });
        device.launch(&self.kernel, self.range, &args.collect::<Vec<_>>())
    }
}

struct Planner<'a> {
    device: &'a Device,
    local_bytes: usize,
    tables: Vec<Rc<Buffer>>,
    /// Set once launches are recorded; before that they fill tables, and run at once.
    scratch: Option<usize>,
    plan: Plan,
    error: Option<Error>,
}

impl Planner<'_> {
    fn table(&mut self, handle: usize) -> Option<&mut Rc<Buffer>> {
        self.tables.get_mut(handle.checked_sub(FIRST_TABLE)?)
    }

    fn known_table(&mut self, handle: usize) -> Result<&mut Rc<Buffer>> {
        self.table(handle).ok_or_else(|| Error::Internal("VkFFT named an unknown buffer".into()))
    }

    fn operand(&mut self, bytes: &[u8]) -> Operand {
        let handle = bytes.try_into().map_or(0, usize::from_ne_bytes);
        let is_scratch = self.scratch == Some(handle);
        match (handle, self.table(handle)) {
            (INPUT, _) => Operand::Input,
            (OUTPUT, _) => Operand::Output,
            (_, Some(_)) if is_scratch => Operand::Scratch,
            (_, Some(table)) => Operand::Table(table.clone()),
            (_, None) => Operand::Bytes(bytes.to_vec()),
        }
    }
}

#[repr(C)]
struct Argument {
    len: usize,
    bytes: [u8; 128],
}

type State = *mut c_void;
type Sizes = *const [usize; 3];
type Text = *const c_char;

#[repr(C)]
struct Host {
    state: State,
    input: usize,
    output: usize,
    device_info: unsafe extern "C" fn(State, u32, usize, *mut c_void) -> c_int,
    create: unsafe extern "C" fn(State, usize, *mut usize) -> c_int,
    write: unsafe extern "C" fn(State, usize, *const u8, usize) -> c_int,
    read: unsafe extern "C" fn(State, usize, *mut u8, usize) -> c_int,
    launch: unsafe extern "C" fn(State, Text, Text, Sizes, Sizes, *const Argument, usize) -> c_int,
    record: unsafe extern "C" fn(State, usize, usize) -> c_int,
}

unsafe extern "C" {
    fn scigpu_plan_transform(problem: *const Problem, host: *mut Host) -> c_int;
}

/// Runs a callback's body, and keeps its error or panic from crossing C.
///
/// # Safety
/// `state` is that of the `Host`. The callbacks below also rely on their pointers being valid for
/// the lengths given with them.
unsafe fn serve(state: State, body: impl FnOnce(&mut Planner) -> Result<()>) -> c_int {
    let planner = unsafe { &mut *state.cast::<Planner>() };
    let outcome = catch_unwind(AssertUnwindSafe(|| body(planner)))
        .unwrap_or_else(|_| Err(Error::Internal("a panic while planning a transform".into())));
    planner.error = planner.error.take().or(outcome.err());
    planner.error.is_some().into()
}

unsafe extern "C" fn device_info(state: State, name: u32, len: usize, value: *mut c_void) -> c_int {
    unsafe {
        serve(state, |planner| {
            call!(clGetDeviceInfo(planner.device.info.id, name, len, value, null_mut()))?;
            let (bytes, items) = (value.cast::<u64>(), value.cast::<usize>());
            match name {
                CL_DEVICE_LOCAL_MEM_SIZE => *bytes = planner.local_bytes as u64,
                CL_DEVICE_MAX_WORK_GROUP_SIZE => *items = MAX_GROUP.min(*items),
                _ => {}
            }
            Ok(())
        })
    }
}

unsafe extern "C" fn create(state: State, bytes: usize, made: *mut usize) -> c_int {
    unsafe {
        serve(state, |planner| {
            *made = FIRST_TABLE + planner.tables.len();
            planner.tables.push(Rc::new(planner.device.alloc(bytes)?));
            Ok(())
        })
    }
}

unsafe extern "C" fn write(state: State, handle: usize, data: *const u8, len: usize) -> c_int {
    unsafe {
        serve(state, |planner| {
            let device = planner.device;
            let table = planner.known_table(handle)?;
            if len != table.bytes() {
                return Err(Error::Internal("VkFFT wrote part of a table".into()));
            }
            *table = Rc::new(device.alloc(0)?);
            *table = Rc::new(device.upload(slice::from_raw_parts(data, len))?);
            Ok(())
        })
    }
}

unsafe extern "C" fn read(state: State, handle: usize, data: *mut u8, len: usize) -> c_int {
    unsafe {
        serve(state, |planner| {
            let bytes = planner.device.download::<u8>(planner.known_table(handle)?, 0..len)?;
            data.copy_from(bytes.as_ptr(), len);
            Ok(())
        })
    }
}

unsafe extern "C" fn launch(
    state: State,
    name: Text,
    source: Text,
    global: Sizes,
    local: Sizes,
    arguments: *const Argument,
    count: usize,
) -> c_int {
    unsafe {
        serve(state, |planner| {
            let [name, source] = [name, source].map(|text| CStr::from_ptr(text).to_string_lossy());
            let (global, group_size) = (*global, *local);
            let groups = std::array::from_fn(|k| global[k] / group_size[k]);
            let arguments = slice::from_raw_parts(arguments, count).iter();
            let step = Step {
                kernel: planner.device.kernel(&name, &source)?,
                range: Range { groups, group_size },
                operands: arguments.map(|each| planner.operand(&each.bytes[..each.len])).collect(),
            };
            if planner.scratch.is_none() {
                return step.run(planner.device, [&planner.device.alloc(0)?; 3]);
            }
            planner.plan.steps.push(step);
            Ok(())
        })
    }
}

unsafe extern "C" fn record(state: State, scratch: usize, least_bytes: usize) -> c_int {
    unsafe {
        serve(state, |planner| {
            planner.scratch = Some(scratch);
            planner.plan.scratch_bytes =
                planner.table(scratch).map_or(0, |table| table.bytes().max(least_bytes));
            Ok(())
        })
    }
}
