//! Lists the devices of every platform, and picks one.

use super::Device;
use super::cl::{Raw, failure};
use crate::dialect::prefers_single;
use crate::error::{Error, Result};
use crate::notice;
use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
};
use opencl3::error_codes::{CL_INVALID_VALUE, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::platform::{Platform, get_platforms};
use std::cmp::Reverse;
use std::rc::Rc;

const NO_LOADER: &str = "the OpenCL loader (libOpenCL.so.1) is missing. \
    On Debian or Ubuntu, install ocl-icd-libopencl1 and a driver.";
const NO_DRIVER: &str = "no OpenCL driver was found. \
    Install your GPU maker's driver, or pocl-opencl-icd to run on the CPU.";
/// Where Open MPI, MVAPICH, MPICH and Slurm put a process's number on its machine. Slurm comes
/// last, because every process that `mpirun` starts in a batch job inherits its 0.
const LOCAL_RANKS: [&str; 4] =
    ["OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"];
/// A greater number, as in "A100" or "4090", is part of a name.
const MAX_DEVICE_NUMBER: usize = 99;

#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub(super) id: Raw,
    /// Its place in the list of all devices, from 1.
    pub number: usize,
    pub name: String,
    pub platform: String,
    pub driver: String,
    pub version: String,
    pub is_cpu: bool,
    /// The device works in the host's memory, so a transfer needs no staging.
    pub unified_memory: bool,
    pub fp64: bool,
    /// Its platform, if that has `cl_nv_create_buffer`.
    pub(super) creates_host_buffers: Option<Raw>,
    /// Single-precision division and square root can be asked to round correctly.
    pub exact_single_division: bool,
    pub memory_bytes: usize,
    pub max_buffer_bytes: usize,
    pub local_bytes: usize,
    pub argument_bytes: usize,
    pub compute_units: usize,
    pub max_group: usize,
    pub max_group_sizes: [usize; 3],
    /// All zero on a device without images.
    pub max_image_2d: [usize; 2],
    pub max_image_3d: [usize; 3],
}

impl DeviceInfo {
    fn query(platform: &str, id: Raw, number: usize) -> std::result::Result<Self, ClError> {
        let device = opencl3::device::Device::new(id);
        let is_cpu =
            device.dev_type()? & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU) == CL_DEVICE_TYPE_CPU;
        let (group_sizes, images) = (device.max_work_item_sizes()?, device.image_support()?);
        let side = |limit| if images { limit } else { Ok(0) };
        Ok(Self {
            id,
            number,
            name: device.name()?.trim().to_owned(),
            platform: platform.to_owned(),
            driver: device.driver_version()?,
            version: device.version()?,
            is_cpu,
            unified_memory: device.host_unified_memory().unwrap_or(is_cpu),
            creates_host_buffers: device
                .extensions()?
                .contains("cl_nv_create_buffer")
                .then_some(device.platform()?),
            fp64: match device.double_fp_config() {
                // Some devices without doubles do not know the question.
                Err(ClError(CL_INVALID_VALUE)) => false,
                config => config? != 0,
            },
            exact_single_division: device.single_fp_config()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                != 0,
            memory_bytes: device.global_mem_size()? as usize,
            max_buffer_bytes: device.max_mem_alloc_size()? as usize,
            local_bytes: device.local_mem_size()? as usize,
            argument_bytes: device.max_parameter_size()?,
            compute_units: device.max_compute_units()? as usize,
            max_group: device.max_work_group_size()?,
            max_group_sizes: std::array::from_fn(|k| group_sizes.get(k).copied().unwrap_or(1)),
            max_image_2d: [side(device.image2d_max_width())?, side(device.image2d_max_height())?],
            max_image_3d: [
                side(device.image3d_max_width())?,
                side(device.image3d_max_height())?,
                side(device.image3d_max_depth())?,
            ],
        })
    }

    /// Greater is better: doubles first, unless singles will do, then a GPU, a discrete one, doubles.
    fn class(&self, singles_do: bool) -> [bool; 4] {
        [self.fp64 || singles_do, !self.is_cpu, !self.unified_memory, self.fp64]
    }

    fn is_pocl_6_0(&self) -> bool {
        self.platform == "Portable Computing Language" && self.driver.starts_with("6.0")
    }

    /// PoCL 6.0 with LLVM 18 ends the process on some valid loops ("Instruction Combining did not
    /// reach a fixpoint"). Its other way of forming work-groups compiles them, though it writes a
    /// line to stderr for each kernel that has a barrier.
    pub(super) fn avoid_compiler_faults(&self) {
        const METHOD: &str = "POCL_WORK_GROUP_METHOD";
        if self.is_pocl_6_0() && std::env::var_os(METHOD).is_none() {
            // SAFETY: this is the thread on which Scilab's own `setenv` runs, before the device has
            // any work in flight.
            unsafe { std::env::set_var(METHOD, "cbs") };
        }
    }

    pub fn open(&self) -> Result<Rc<Device>> {
        Device::open(self.clone()).map_err(|error| match error {
            Error::OpenCl { .. } => Error::Invalid(format!("Cannot start {self}: {error}")),
            other => other,
        })
    }
}

impl std::fmt::Display for DeviceInfo {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "device {} ({}, driver {})", self.number, self.name, self.driver)
    }
}

/// A platform or device that would not describe itself.
pub struct Broken {
    pub name: String,
    pub driver: String,
    pub error: Error,
}

pub struct Inventory {
    pub devices: Vec<DeviceInfo>,
    pub broken: Vec<Broken>,
}

impl Inventory {
    pub fn take() -> Result<Self> {
        // While PoCL starts on one thread, it lists no device to another. Tests run on several.
        static STARTING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _alone = STARTING.lock();
        super::ulimit::prepare_for_drivers()?;
        let platforms = get_platforms().map_err(|error| {
            let cause = if error.0 == DLOPEN_RUNTIME_LOAD_FAILED { NO_LOADER } else { NO_DRIVER };
            Error::NoDevice(cause.into())
        })?;
        let mut survey = Self { devices: Vec::new(), broken: Vec::new() };
        // A broken device keeps its number, so that no other takes its place.
        let mut numbers = 1..;
        for platform in &platforms {
            survey.add(platform, &mut numbers);
        }
        Ok(survey)
    }

    fn add(&mut self, platform: &Platform, numbers: &mut impl Iterator<Item = usize>) {
        let known = |text: opencl3::Result<String>| text.unwrap_or_else(|_| "unknown".into());
        let name = known(platform.name());
        let ids = platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_else(|error| {
            let (driver, error) = (known(platform.version()), failure("clGetDeviceIDs", error.0));
            self.broken.push(Broken { name: name.clone(), driver, error });
            Vec::new()
        });
        for (id, number) in ids.into_iter().zip(numbers) {
            match DeviceInfo::query(&name, id, number) {
                Ok(info) => self.devices.push(info),
                Err(error) => {
                    let device = opencl3::device::Device::new(id);
                    let (name, driver) = (known(device.name()), known(device.driver_version()));
                    self.broken.push(Broken {
                        name,
                        driver,
                        error: failure("clGetDeviceInfo", error.0),
                    });
                }
            }
        }
    }

    pub fn warn_of_broken(&self) {
        self.broken.iter().for_each(|each| warn_skipped(&each.name, &each.driver, &each.error));
    }

    /// The device that a number or part of a name means.
    pub fn find(&self, wanted: &str) -> Result<&DeviceInfo> {
        let part = wanted.trim().to_lowercase();
        let number = part.parse().ok().filter(|&number: &usize| number <= MAX_DEVICE_NUMBER);
        let meant = self.devices.iter().filter(|info| match number {
            Some(number) => info.number == number,
            None => format!("{} {}", info.name, info.platform).to_lowercase().contains(&part),
        });
        by_preference(meant, local_rank(), prefers_single()).first().copied().ok_or_else(|| {
            self.warn_of_broken();
            let listed =
                self.devices.iter().map(|info| format!("\n  {}: {}", info.number, info.name));
            let listed: String = listed.collect();
            Error::Invalid(format!("No device matches \"{wanted}\". The devices are:{listed}"))
        })
    }

    /// The device that `SCIGPU_DEVICE` names, if it is set.
    pub(super) fn named(&self) -> Result<Option<&DeviceInfo>> {
        let wanted = std::env::var("SCIGPU_DEVICE").unwrap_or_default();
        let found = (!wanted.trim().is_empty()).then(|| self.find(&wanted)).transpose();
        found.map_err(|error| Error::Invalid(format!("SCIGPU_DEVICE: {error}")))
    }

    /// Starts the device that `SCIGPU_DEVICE` names and no other; without one, the best that starts.
    /// If the user has asked for single precision, that may be a GPU without doubles.
    pub fn open_default(&self) -> Result<Rc<Device>> {
        if let Some(info) = self.named()? {
            return info.open();
        }
        self.warn_of_broken();
        for info in by_preference(self.devices.iter(), local_rank(), prefers_single()) {
            match Device::open(info.clone()) {
                Err(error @ Error::OpenCl { .. }) => warn_skipped(&info.name, &info.driver, &error),
                Ok(device) if info.is_cpu => {
                    let (name, kind) =
                        (&info.name, if prefers_single() { "" } else { " with doubles" });
                    notice::warn_once(format!(
                        "scigpu: no GPU{kind} found; using the CPU ({name})."
                    ));
                    return Ok(device);
                }
                other => return other,
            }
        }
        let none = self.devices.is_empty() && self.broken.is_empty();
        let cause = if none { NO_DRIVER } else { "none would start. gpuDiagnose() says why." };
        Err(Error::NoDevice(cause.into()))
    }
}

fn warn_skipped(name: &str, driver: &str, error: &Error) {
    notice::warn_once(format!(
        "scigpu: skipping {name} (driver {driver}): {error} gpuDiagnose() says more."
    ));
}

fn local_rank() -> usize {
    LOCAL_RANKS.iter().find_map(|name| std::env::var(name).ok()?.parse().ok()).unwrap_or(0)
}

/// The best first. The processes of one machine take turns among the devices of the best class
/// on one platform: another platform may offer the same cards again.
fn by_preference<'a>(
    devices: impl Iterator<Item = &'a DeviceInfo>,
    local_rank: usize,
    singles_do: bool,
) -> Vec<&'a DeviceInfo> {
    let mut devices: Vec<_> = devices.collect();
    // Whole gigabytes, as like cards report slightly different sizes.
    devices.sort_by_key(|info| Reverse((info.class(singles_do), info.memory_bytes >> 30)));
    let Some(&best) = devices.first() else { return devices };
    let (mut peers, others): (Vec<_>, Vec<_>) = devices.into_iter().partition(|info| {
        info.class(singles_do) == best.class(singles_do) && info.platform == best.platform
    });
    let turn = local_rank % peers.len();
    peers.rotate_left(turn);
    [peers, others].concat()
}

#[cfg(test)]
pub fn open_best() -> Result<Rc<Device>> {
    Inventory::take()?.open_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_take_turns_among_the_best_cards() {
        let model = Inventory::take().unwrap().devices.remove(0);
        let device = |number, platform: &str, is_cpu, unified_memory, fp64| DeviceInfo {
            number,
            platform: platform.into(),
            is_cpu,
            unified_memory,
            fp64,
            ..model.clone()
        };
        let devices = [
            device(1, "PoCL", true, true, true),
            device(2, "Intel", false, true, false),
            device(3, "AMD", false, false, true),
            device(4, "AMD", false, false, true),
            device(5, "Mesa", false, false, true),
        ];
        let order = |rank| -> Vec<_> {
            by_preference(devices.iter(), rank, false).iter().map(|info| info.number).collect()
        };
        assert_eq!(order(0), [3, 4, 5, 1, 2]);
        assert_eq!(order(1), [4, 3, 5, 1, 2]);
        assert_eq!(order(2), order(0));
        let best = |singles_do| by_preference(devices[..2].iter(), 0, singles_do)[0].number;
        assert_eq!([false, true].map(best), [1, 2]);
    }
}
