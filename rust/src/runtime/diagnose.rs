//! Tries each step from the loader to a kernel's result, and says what to do about a failure.

use super::discover::Broken;
use super::{Arg, Device, DeviceInfo, Inventory, Kernel, Range};
use crate::error::{Error, Result};
use std::path::{Path, PathBuf};
use std::{env, fs};

const STEPS: [&str; 6] = ["platform", "context", "queue", "build", "launch", "read-back"];
const SETTINGS: [&str; 6] = [
    "SCIGPU_DEVICE",
    "SCIGPU_CACHE_DIR",
    "SCIGPU_MEMORY_LIMIT",
    "OCL_ICD_",
    "OPENCL_",
    "CUDA_VISIBLE_DEVICES",
];
const PROBE: &str = "kernel void probe(global uint *x) { x[get_global_id(0)] *= 3; }";
const NVIDIA_UPDATE: &str = "NVIDIA's driver looks half updated: its libraries and its kernel \
    module must be of one version. Restart the machine; if that does not help, install the \
    driver again, with its OpenCL and PTX compiler libraries.";

#[derive(Default)]
pub struct Finding {
    /// 0 for a platform or device that would not describe itself.
    pub number: usize,
    pub name: String,
    pub driver: String,
    /// The step that failed and its error; both empty if none did.
    pub failed: &'static str,
    pub error: String,
    pub advice: String,
}

#[derive(Default)]
pub struct Diagnosis {
    pub loader: bool,
    /// `SCIGPU_DEVICE` matches no device, so none will start by default.
    pub misnamed: bool,
    pub findings: Vec<Finding>,
    /// All that there is to do, for the installation and for each device.
    pub advice: Vec<String>,
    pub text: Vec<String>,
}

impl Diagnosis {
    pub fn run() -> Self {
        let mut diagnosis = Self { loader: cl3::load_library().is_ok(), ..Self::default() };
        diagnosis.check_installation();
        match Inventory::take() {
            Ok(survey) if survey.devices.is_empty() && survey.broken.is_empty() => diagnosis
                .advise("The drivers offer no device. Check that the card is enabled, and that you may use it (groups video and render; in a container, its GPU option).".into()),
            Ok(survey) => {
                survey.devices.iter().for_each(|info| diagnosis.check_device(info));
                if let Err(error) = survey.named() {
                    diagnosis.misnamed = true;
                    let error = error.to_string().replace("\n ", "");
                    diagnosis.advise(format!("Correct or unset {error}"));
                }
                for Broken { name, driver, error } in survey.broken {
                    diagnosis.text.push(format!("{name}, driver {driver}"));
                    diagnosis.record(Finding { name, driver, ..Finding::default() }, Err((0, error)));
                }
            }
            Err(error) => diagnosis.advise(error.to_string()),
        }
        let working = diagnosis.findings.iter().filter(|each| each.failed.is_empty()).count();
        diagnosis.text.push(format!("Devices that work: {working}"));
        diagnosis
    }

    fn advise(&mut self, advice: String) {
        self.text.push(format!("  What to do: {advice}"));
        self.advice.push(advice);
    }

    fn check_installation(&mut self) {
        let kernel = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
        let (version, machine) = (env!("CARGO_PKG_VERSION"), env::consts::ARCH);
        self.text.push(format!("scigpu {version} on Linux {} {machine}", kernel.trim()));
        for (name, value) in env::vars_os() {
            let name = name.to_string_lossy();
            if SETTINGS.iter().any(|prefix| name.starts_with(prefix)) {
                self.text.push(format!("{name}={}", value.display()));
            }
        }
        self.text.push(format!("Loader: {}", if self.loader { "passed" } else { "FAILED" }));
        vendor_files().iter().for_each(|file| self.check_vendor_file(file));
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        let versions =
            nvidia_mismatch(&read("/proc/driver/nvidia/version"), &read("/proc/self/maps"));
        if let Some([module, library]) = versions {
            self.text
                .push(format!("NVIDIA: kernel module {module}, but library {library}: FAILED"));
            self.advise(NVIDIA_UPDATE.into());
        }
    }

    fn check_vendor_file(&mut self, file: &Path) {
        let named = fs::read_to_string(file).unwrap_or_default();
        let (file, library) = (file.display(), named.trim());
        // SAFETY: the loader opens this very library. Drivers do not bear being closed again.
        match unsafe { libloading::Library::new(library) }.map(std::mem::forget) {
            Ok(()) if !library.is_empty() => self.text.push(format!("{file}: {library}: passed")),
            outcome => {
                let cause = outcome.err().and_then(|error| {
                    std::error::Error::source(&error).map(|cause| format!(": {cause}"))
                });
                self.text.push(format!("{file}: {library}: FAILED{}", cause.unwrap_or_default()));
                self.advise(format!(
                    "{file} names the library \"{library}\", which is missing or cannot be loaded. \
                    Install that driver again, or delete the file."
                ));
            }
        }
    }

    fn check_device(&mut self, info: &DeviceInfo) {
        let DeviceInfo { number, name, driver, platform, version, .. } = info.clone();
        self.text.push(format!("Device {number}: {name}, driver {driver}"));
        let doubles = if info.fp64 { "doubles" } else { "no doubles" };
        self.text
            .push(format!("  {platform}, {version}, {} MB, {doubles}", info.memory_bytes >> 20));
        let advice =
            if info.fp64 { String::new() } else { Error::NoDoubles(name.clone()).to_string() };
        self.record(
            Finding { number, name, driver, advice, ..Finding::default() },
            try_steps(info),
        );
    }

    fn record(&mut self, mut finding: Finding, outcome: Stepwise<()>) {
        let passed = outcome.as_ref().err().map_or(STEPS.len(), |failure| failure.0);
        if passed > 0 {
            self.text.push(format!("  passed: {}", STEPS[..passed].join(", ")));
        }
        if let Err((step, error)) = outcome {
            finding.advice = advice_on(&finding.name, STEPS[step], &error);
            (finding.failed, finding.error) = (STEPS[step], error.to_string());
            let report = format!("  FAILED: {}: {error}", STEPS[step]);
            self.text.extend(report.lines().map(String::from));
        }
        if !finding.advice.is_empty() {
            self.advise(finding.advice.clone());
        }
        self.findings.push(finding);
    }
}

/// A failure comes with its place in `STEPS`.
type Stepwise<T> = std::result::Result<T, (usize, Error)>;

/// In a context of its own, and without the cache, which would hide a broken compiler.
fn try_steps(info: &DeviceInfo) -> Stepwise<()> {
    let device = Device::open(info.clone()).map_err(|error| match error {
        Error::OpenCl { call: "clCreateCommandQueue", .. } => (2, error),
        other => (1, other),
    })?;
    let built = device.compile(PROBE, c"", false);
    let kernel =
        built.and_then(|built| Kernel::new(&built.0, "probe")).map_err(|error| (3, error))?;
    let launch = || -> Result<_> {
        let buffer = device.upload(&[1u32, 2, 3])?;
        device.launch(&kernel, Range::groups(3, 1), &[Arg::Buffer(&buffer)])?;
        device.finish().map(|()| buffer)
    };
    let buffer = launch().map_err(|error| (4, error))?;
    match device.download::<u32>(&buffer, 0..3).map_err(|error| (5, error))?[..] {
        [3, 6, 9] => Ok(()),
        ref wrong => Err((5, Error::Invalid(format!("It gave {wrong:?} instead of [3, 6, 9].")))),
    }
}

fn advice_on(name: &str, step: &str, error: &Error) -> String {
    match error {
        // Codes above zero are CUDA's, which NVIDIA's driver lets through.
        Error::OpenCl { code, .. } if *code > 0 && name.contains("NVIDIA") => NVIDIA_UPDATE,
        Error::Invalid(_) if step == "context" => "Correct the setting.",
        Error::OutOfMemory { .. } => "Close other programs that use the device.",
        _ if step == "build" => {
            "The driver's compiler does not work. Check that the temporary and cache folders can \
            be written to, then install the driver again."
        }
        _ => {
            "Close other programs that use the device. If it still fails, restart the machine, \
            then install the driver again. gpuDevice(k) picks another device meanwhile."
        }
    }
    .into()
}

/// The files in which the loader looks for drivers.
fn vendor_files() -> Vec<PathBuf> {
    let place = ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"].iter().find_map(env::var_os);
    let place = PathBuf::from(place.unwrap_or_else(|| "/etc/OpenCL/vendors".into()));
    let listed = fs::read_dir(&place).into_iter().flatten().flatten().map(|file| file.path());
    let mut files: Vec<_> = listed.chain([place.clone()]).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "icd") && file.is_file());
    files.sort();
    files
}

/// The versions of the kernel module and of the loaded library, if they differ.
fn nvidia_mismatch(module: &str, mappings: &str) -> Option<[String; 2]> {
    let is_version =
        |word: &&str| word.contains('.') && word.chars().all(|c| c.is_ascii_digit() || c == '.');
    let module = module.lines().next()?.split_whitespace().find(is_version)?;
    let library = mappings.split("libnvidia-opencl.so.").nth(1)?.split_whitespace().next();
    let library = library.filter(is_version)?;
    (module != library).then(|| [module.into(), library.into()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_updated_nvidia_driver_is_recognised() {
        let module = "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.183.01  Sun May 12\n\
            GCC version:  gcc version 12.2.0\n";
        let mapped = |version| format!("7f00-7f10 r-xp /usr/lib/libnvidia-opencl.so.{version}\n");
        assert_eq!(
            nvidia_mismatch(module, &mapped("550.54.14")).unwrap(),
            ["535.183.01", "550.54.14"]
        );
        assert_eq!(nvidia_mismatch(module, &mapped("535.183.01")), None);
        assert_eq!(nvidia_mismatch(module, &mapped("1")), None);
        assert_eq!(nvidia_mismatch("", &mapped("550.54.14")), None);
    }
}
