//! Building and launching the user's own kernels.

use super::cl::{Program, Raw, failure};
use super::signature::{self, Parameter, Passing, Signature};
use super::{Arg, Attachment, Device, DeviceInfo, Kernel, Range, Source, cache};
use crate::cache::Cache;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::{profile, stats};
use cl3::kernel::{
    CL_KERNEL_ARG_ACCESS_QUALIFIER, CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ADDRESS_CONSTANT,
    CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
    CL_KERNEL_ARG_NAME, CL_KERNEL_ARG_TYPE_CONST, CL_KERNEL_ARG_TYPE_NAME,
    CL_KERNEL_ARG_TYPE_QUALIFIER, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE,
    CL_KERNEL_NUM_ARGS, CL_KERNEL_WORK_GROUP_SIZE, get_kernel_arg_info, get_kernel_info,
    get_kernel_work_group_info,
};
use cl3::program::{CL_PROGRAM_KERNEL_NAMES, CL_PROGRAM_NUM_KERNELS, get_program_info};
use opencl3::error_codes::{
    CL_INVALID_BUILD_OPTIONS, CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES,
};
use std::collections::HashMap;
use std::rc::Rc;

/// So that a function may ask for its kernel at each call.
const REMEMBERED_PROGRAMS: usize = 32;

pub struct CustomKernel {
    kernel: Kernel,
    pub parameters: Vec<Parameter>,
    /// The local memory that its body declares.
    pub local_bytes: usize,
    /// The largest work-group that the driver promises to run it with.
    sure_group: usize,
    required_group: Option<[usize; 3]>,
}

/// The work-items of a launch, exactly: a user's kernel need not test its index.
pub struct Grid {
    rank: usize,
    global: [usize; 3],
    group: [usize; 3],
}

struct Built {
    program: Program,
    signatures: Vec<Signature>,
}

#[derive(Default)]
struct Remembered(Cache<cache::Key, Rc<Built>, REMEMBERED_PROGRAMS>);

impl Attachment for Remembered {}

impl CustomKernel {
    pub fn name(&self) -> &str {
        &self.kernel.name
    }

    /// Checks the sizes, and picks a work-group unless one is given.
    pub fn grid(
        &self,
        info: &DeviceInfo,
        global: &[usize],
        group: Option<&[usize]>,
    ) -> Result<Grid> {
        let padded = |sizes: &[usize]| std::array::from_fn(|k| sizes.get(k).copied().unwrap_or(1));
        let (rank, global): (_, [usize; 3]) = (global.len(), padded(global));
        let Some(group) = group.map(padded).or(self.required_group) else {
            return Ok(Grid { rank, global, group: self.dividing_group(info, global) });
        };
        let items = group.iter().fold(1usize, |items, &side| items.saturating_mul(side));
        let refusal = if let Some(required) = self.required_group.filter(|&size| size != group) {
            format!("the kernel requires {required:?}")
        } else if items > info.max_group {
            format!("the device allows {} work-items", info.max_group)
        } else if (0..3).any(|k| group[k] > info.max_group_sizes[k]) {
            format!("the device allows {:?}", info.max_group_sizes)
        } else if (0..3).any(|k| group[k] == 0 || global[k] % group[k] != 0) {
            format!("it does not divide the global size {:?}", &global[..rank])
        } else {
            return Ok(Grid { rank, global, group });
        };
        Err(Error::Invalid(format!("Wrong work-group size {:?}: {refusal}.", &group[..rank])))
    }

    /// Left to choose, PoCL compiles again for each global size.
    fn dividing_group(&self, info: &DeviceInfo, global: [usize; 3]) -> [usize; 3] {
        let mut room = self.sure_group.clamp(1, 256);
        std::array::from_fn(|k| {
            let most = room.min(info.max_group_sizes[k]).min(global[k]) as u32;
            let side =
                (1..=most).rev().find(|&side| (global[k] as u32).is_multiple_of(side)).unwrap_or(1);
            room /= side as usize;
            side as usize
        })
    }

    /// Only the launch can tell: NVIDIA promises 256 work-items and mostly runs 1024.
    pub fn may_refuse(&self, grid: &Grid) -> bool {
        grid.group.iter().product::<usize>() > self.sure_group
    }
}

impl Device {
    pub fn custom_kernel(&self, source: &Source, name: &str) -> Result<CustomKernel> {
        let key = self.cache_key(&[b"custom", source.options.to_bytes(), source.text.as_bytes()]);
        let remembered = self.attachment::<Remembered>();
        let built = match remembered.0.get(&key) {
            Some(known) => known,
            None => Rc::new(self.load_custom(key, source).map_or_else(
                || profile::timed("compile", || name.into(), 0, || self.build_custom(key, source)),
                Ok,
            )?),
        };
        remembered.0.insert(key, built.clone());
        let Built { program, signatures } = &*built;
        let Some(signature) = signatures.iter().find(|signature| signature.name == name) else {
            let names: Vec<_> = signatures.iter().map(|each| each.name.as_str()).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::Invalid(format!(
                "No kernel is named {name}. The source has: {names}."
            )));
        };
        let kernel = Kernel::new(program, name)?;
        let about = |what| {
            get_kernel_work_group_info(kernel.handle.0, self.info.id, what)
                .map_err(|code| failure("clGetKernelWorkGroupInfo", code))
        };
        let required =
            Vec::<usize>::from(about(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?).try_into().ok();
        Ok(CustomKernel {
            parameters: signature.parameters.clone(),
            local_bytes: u64::from(about(CL_KERNEL_LOCAL_MEM_SIZE)?) as usize,
            sure_group: about(CL_KERNEL_WORK_GROUP_SIZE)?.into(),
            required_group: required.filter(|&size| size != [0; 3]),
            kernel,
        })
    }

    pub fn launch_custom(&self, kernel: &CustomKernel, grid: &Grid, args: &[Arg]) -> Result<()> {
        if grid.global.contains(&0) {
            return Ok(());
        }
        let (global, group) = (&grid.global[..grid.rank], &grid.group[..grid.rank]);
        let launch = || {
            self.queue.submitted()?;
            self.submit(&kernel.kernel, global, group, args, kernel.may_refuse(grid))
        };
        self.profiled("kernel", || kernel.name().into(), 0, launch).map_err(|error| match error {
            Error::OpenCl { code: CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES, .. }
                if kernel.may_refuse(grid) =>
            {
                let most = kernel.sure_group;
                Error::Invalid(format!(
                    "Wrong work-group size {group:?}: this kernel allows {most} work-items."
                ))
            }
            other => other,
        })
    }

    fn load_custom(&self, key: cache::Key, source: &Source) -> Option<Built> {
        let entry = cache::load(&key)?;
        let (signatures, binary) = signature::read_entry(&entry)?;
        let program = self.program_from_binary(binary, &source.options).ok()?;
        stats::CACHE_HITS.add(1);
        Some(Built { program, signatures })
    }

    fn build_custom(&self, key: cache::Key, source: &Source) -> Result<Built> {
        let compiled = self.compile(&source.text, &source.options, true);
        let (program, binary) = compiled.map_err(|error| match error {
            Error::OpenCl { code: CL_INVALID_BUILD_OPTIONS, .. } => {
                Error::Invalid(format!("The driver refuses the options {:?}.", source.options))
            }
            Error::Build { log } => {
                let mut log = source.renumber(&log);
                if !self.info.fp64 && source.text.contains("double") {
                    log += &format!("\n{} has no double precision. Use float.", self.info.name);
                }
                Error::Build { log }
            }
            other => other,
        })?;
        let about = |what| {
            get_program_info(program.0, what).map_err(|code| failure("clGetProgramInfo", code))
        };
        // With no kernel, PoCL leaves the names undefined.
        let names = match usize::from(about(CL_PROGRAM_NUM_KERNELS)?) {
            0 => String::new(),
            _ => about(CL_PROGRAM_KERNEL_NAMES)?.into(),
        };
        let mut types = Types { device: self, source, resolved: HashMap::new() };
        let mut signatures = Vec::new();
        for name in names.split(';').filter(|name| !name.is_empty()) {
            let kernel = Kernel::new(&program, name)?;
            let count = get_kernel_info(kernel.handle.0, CL_KERNEL_NUM_ARGS)
                .map_err(|code| failure("clGetKernelInfo", code))?;
            let parameters = (0..u32::from(count)).map(|k| types.parameter(kernel.handle.0, k));
            signatures.push(Signature {
                name: name.into(),
                parameters: parameters.collect::<Result<_>>()?,
            });
        }
        if !binary.is_empty() {
            cache::store(&key, &signature::write_entry(&signatures, &binary));
        }
        Ok(Built { program, signatures })
    }
}

/// Finds out what the type names of one source stand for.
struct Types<'a> {
    device: &'a Device,
    source: &'a Source,
    resolved: HashMap<String, Option<(Elem, usize)>>,
}

impl Types<'_> {
    fn parameter(&mut self, kernel: Raw, position: u32) -> Result<Parameter> {
        let about = |what| {
            get_kernel_arg_info(kernel, position, what)
                .map_err(|code| failure("clGetKernelArgInfo", code))
        };
        let (full_type, name) = (
            String::from(about(CL_KERNEL_ARG_TYPE_NAME)?),
            String::from(about(CL_KERNEL_ARG_NAME)?),
        );
        let base = full_type.trim_end_matches(['*', ' ']);
        let is_const = u64::from(about(CL_KERNEL_ARG_TYPE_QUALIFIER)?)
            & u64::from(CL_KERNEL_ARG_TYPE_CONST)
            != 0;
        let read_only =
            u32::from(about(CL_KERNEL_ARG_ACCESS_QUALIFIER)?) == CL_KERNEL_ARG_ACCESS_READ_ONLY;
        let (passing, space) = match (u32::from(about(CL_KERNEL_ARG_ADDRESS_QUALIFIER)?), base) {
            (_, "image2d_t") if read_only => (Passing::Image2d, ""),
            (_, "image3d_t") if read_only => (Passing::Image3d, ""),
            (_, "sampler_t") => (Passing::Unsupported, ""),
            (CL_KERNEL_ARG_ADDRESS_PRIVATE, _) => (Passing::Value, ""),
            _ if base == full_type => (Passing::Unsupported, ""),
            (CL_KERNEL_ARG_ADDRESS_LOCAL, _) => (Passing::Local, "local "),
            (CL_KERNEL_ARG_ADDRESS_CONSTANT, _) => (Passing::Read, "constant "),
            _ if is_const => (Passing::Read, "global const "),
            _ => (Passing::Written, "global "),
        };
        let numbers = match passing {
            Passing::Image2d | Passing::Image3d | Passing::Unsupported => None,
            _ => self.resolve(base)?,
        };
        let star = if space.is_empty() { "" } else { "*" };
        Ok(Parameter { passing, numbers, declared: format!("{space}{base} {star}{name}") })
    }

    fn resolve(&mut self, name: &str) -> Result<Option<(Elem, usize)>> {
        let built_in = signature::numbers_of(name);
        if built_in.is_some() || ["void", "half"].contains(&name) || name.contains(' ') {
            return Ok(built_in);
        } else if !self.resolved.contains_key(name) {
            // PoCL prints a failed probe on the console, so the usual struct is spared one.
            let dense: String = self.source.text.split_whitespace().collect();
            let is_struct = dense.contains(&format!("}}{name};"));
            self.resolved.insert(name.into(), if is_struct { None } else { self.probe(name)? });
        }
        Ok(self.resolved[name])
    }

    /// Drivers give a typedef's own name, so a kernel reports what it stands for. Half of -1 tells
    /// a float from a signed and an unsigned integer. For a struct this does not compile.
    fn probe(&self, name: &str) -> Result<Option<(Elem, usize)>> {
        let Self { device, source, .. } = *self;
        let text = format!(
            "{}\nkernel void scigpu_probe(global {name} *scigpu_value, global uint *scigpu_sizes) {{\n\
            *scigpu_value = ({name})(-1) / ({name})(2);\n\
            scigpu_sizes[0] = sizeof({name}); scigpu_sizes[1] = vec_step({name}); }}\n",
            source.text
        );
        let kernel = match device.compile(&text, &source.options, false) {
            Err(Error::Build { .. }) => return Ok(None),
            compiled => Kernel::new(&compiled?.0, "scigpu_probe")?,
        };
        let (value, sizes) = (device.alloc(size_of::<[f64; 16]>())?, device.alloc(8)?);
        device.launch(&kernel, Range::groups(1, 1), &[Arg::Buffer(&value), Arg::Buffer(&sizes)])?;
        let (value, sizes) =
            (device.download::<u8>(&value, 0..8)?, device.download::<u32>(&sizes, 0..2)?);
        let (bytes, width) = (sizes[0] as usize, sizes[1] as usize);
        let fits = |&elem: &Elem| {
            let half = if elem.is_float() {
                Scalar::real(-0.5)
            } else {
                Scalar::Whole((elem.range().1 / 2) * i128::from(elem.is_unsigned()))
            };
            elem.bytes() * width == bytes
                && Scalar::from_bytes(elem, &value[..elem.bytes()]) == half
        };
        Ok(signature::number_types().find(fits).map(|elem| (elem, width)))
    }
}
