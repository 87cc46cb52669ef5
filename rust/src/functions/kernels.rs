//! `gpuKernel` and `gpuLaunch`: the user's own OpenCL C, with arguments checked against it.

use super::images::ImageValue;
use super::{Call, Form, Function, MANY, Output, Outputs, Resource, Value};
use crate::array::host;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Fallback;
use crate::run::{Array, LaunchArg, launch};
use crate::runtime::{CustomKernel, Device, Grid, Parameter, Passing, Source};
use crate::shape::{MAX_LEN, Shape};
use smallvec::SmallVec;
use std::rc::Rc;

/// The kernel and the range come before the kernel's own arguments.
const FIRST: usize = 2;

pub fn rows() -> Vec<Function> {
    vec![
        Function::own("gpuKernel", 2..=3, gpu_kernel),
        Function::own("gpuLaunch", FIRST..=MANY, gpu_launch).outputs(MANY),
        Function::own("%gpu_recipe", 1..=1, recipe),
    ]
}

struct KernelValue {
    kernel: Rc<CustomKernel>,
    device: Rc<Device>,
    source: Source,
}

impl Resource for KernelValue {
    fn form(&self) -> (Form, Elem) {
        (Form::Kernel, Elem::U8)
    }

    fn shape(&self) -> Shape {
        Shape::scalar()
    }

    fn bytes(&self) -> usize {
        0
    }

    fn describe(&self) -> Result<String> {
        let declared: Vec<_> = self.kernel.parameters.iter().map(|each| &*each.declared).collect();
        Ok(format!("kernel {}({})", self.kernel.name(), declared.join(", ")))
    }

    fn fetch(&self) -> Result<Output> {
        self.describe().map(Output::text)
    }
}

fn gpu_kernel(call: &mut Call) -> Result<Outputs> {
    let text = |k| call.text(k).ok_or(Error::wrong_type(k, "A string"));
    let (given, name) = (text(0)?, text(1)?.to_owned());
    let source = Source::new(given, if call.args.len() > 2 { text(2)? } else { "" })?;
    let device = call.device()?;
    let kernel = Rc::new(device.custom_kernel(&source, &name)?);
    Output::Resource(Rc::new(KernelValue { kernel, device, source })).only()
}

/// For `save`: the arguments that make a kernel again.
fn recipe(call: &mut Call) -> Result<Outputs> {
    let value = call.resource::<KernelValue>(0).ok_or(Error::wrong_type(0, "A kernel"))?;
    let (text, options) = value.source.standalone();
    Output::Text(vec![text, value.kernel.name().to_string(), options]).only()
}

fn gpu_launch(call: &mut Call) -> Result<Outputs> {
    let value =
        call.resource::<KernelValue>(0).ok_or(Error::wrong_type(0, "A kernel from gpuKernel"))?;
    let KernelValue { kernel, device, .. } = &*value;
    device.check_alive()?;
    let count = FIRST + kernel.parameters.len();
    let written = kernel.parameters.iter().filter(|each| each.passing == Passing::Written).count();
    if call.args.len() != count {
        return Err(Error::InputCount(format!("for {}, {count}", value.describe()?)));
    } else if call.outputs > written.max(1) {
        return Err(Error::OutputCount(written));
    }
    let grid = grid(call, &value)?;
    let (mut args, mut booleans) = (Vec::with_capacity(count), SmallVec::<[bool; 4]>::new());
    let (mut local_bytes, mut matrices) = (kernel.local_bytes, Vec::new());
    for (position, parameter) in (FIRST..).zip(&kernel.parameters) {
        let binder = Binder { call, device, position, parameter };
        let arg = binder.bind()?;
        match arg {
            LaunchArg::Local(bytes) => local_bytes += bytes,
            LaunchArg::Read => matrices.push(binder.matrix()?),
            // The kernel may store any byte, but a boolean must be 0 or 1.
            LaunchArg::Written => {
                let array = binder.matrix()?;
                booleans.push(array.elem() == Elem::Bool);
                matrices.push(if array.elem() == Elem::Bool {
                    array.cast(Elem::U8)
                } else {
                    array
                });
            }
            _ => {}
        }
        args.push(arg);
    }
    if local_bytes > device.info.local_bytes {
        let limit = device.info.local_bytes;
        return Err(Error::Invalid(format!(
            "The kernel needs {local_bytes} bytes of local memory, but the device has {limit}."
        )));
    }
    let results =
        launch(device, kernel.clone(), grid, args, matrices.into())?.into_iter().zip(booleans);
    let output = |(array, boolean): (Array, _)| {
        Output::Gpu(if boolean { array.cast(Elem::Bool) } else { array })
    };
    Ok(results.map(output).collect())
}

fn grid(call: &Call, KernelValue { kernel, device, .. }: &KernelValue) -> Result<Grid> {
    const RANGE: &str = "A row of one to three sizes, and optionally the work-group's below it,";
    let (rows, rank) = match call.shape(1).map(Shape::dims) {
        Some(&[rows @ 1..=2, rank @ 1..=3]) => (rows, rank),
        _ => return Err(Error::argument("size", 1, RANGE)),
    };
    let numbers = match call.numbers(1) {
        Err(Error::Declined(Fallback::Host(_))) => return Err(Error::wrong_type(1, RANGE)),
        numbers => numbers?,
    };
    if !numbers.iter().all(|&size| is_count(size)) {
        return Err(Error::wrong_value(1, "Whole numbers from 0 to 2147483647"));
    }
    let row = |row: usize| -> SmallVec<[usize; 3]> {
        (0..rank).map(|k| numbers[k * rows + row] as usize).collect()
    };
    kernel.grid(&device.info, &row(0), (rows == 2).then(|| row(1)).as_deref())
}

fn is_count(number: f64) -> bool {
    (0.0..=MAX_LEN as f64).contains(&number) && number.fract() == 0.0
}

fn so_many(count: usize) -> String {
    if count == 1 { "A scalar".into() } else { format!("{count} numbers") }
}

/// Fits one argument to its parameter.
struct Binder<'a> {
    call: &'a Call<'a>,
    device: &'a Rc<Device>,
    position: usize,
    parameter: &'a Parameter,
}

impl Binder<'_> {
    fn bind(&self) -> Result<LaunchArg> {
        match (self.parameter.passing, self.parameter.numbers) {
            (Passing::Read, _) => Ok(LaunchArg::Read),
            (Passing::Written, _) => Ok(LaunchArg::Written),
            (Passing::Value, Some((elem, width))) => self.by_value(elem, width),
            (Passing::Local, _) => self.local(),
            (Passing::Image2d, _) => self.image(2),
            (Passing::Image3d, _) => self.image(3),
            (Passing::Value | Passing::Unsupported, _) => Err(Error::Invalid(format!(
                "Scilab cannot pass ({}). Use numbers, pointers and read_only 2-D or 3-D images, \
                and declare samplers in the source.",
                self.parameter.declared
            ))),
        }
    }

    fn refuse(&self, fault: &str, expected: &str) -> Error {
        let (number, declared) = (self.position + 1, &self.parameter.declared);
        Error::Invalid(format!(
            "Wrong {fault} for input argument #{number} ({declared}): {expected} expected."
        ))
    }

    fn check_device(&self, device: &Rc<Device>) -> Result<()> {
        if Rc::ptr_eq(device, self.device) {
            return Ok(());
        }
        let (number, its, ours) = (self.position + 1, &device.info, &self.device.info);
        Err(Error::Invalid(format!("Argument #{number} is on {its}, but the kernel is on {ours}.")))
    }

    /// A regular matrix of doubles takes the pointer's precision, as it would a GPU matrix's.
    fn matrix(&self) -> Result<Array> {
        let numbers = self.parameter.numbers;
        let array = match &self.call.args[self.position] {
            Value::Gpu { array, .. } => {
                self.check_device(array.device()).map(|()| array.clone())?
            }
            Value::Host(host) => {
                host.upload(self.device, numbers.is_some_and(|(elem, _)| elem == Elem::F32))?
            }
            _ => return Err(self.refuse("type", "A matrix")),
        };
        let given = array.resolved_elem()?;
        let Some((elem, width)) = numbers.filter(|_| array.len() > 0) else { return Ok(array) };
        let wanted = if width == 2 { elem.complex() } else { elem };
        if given == elem && wanted.is_complex() {
            // Whether a matrix is complex follows its values, which the caller cannot know.
            let buffer = array.copy_as(wanted)?;
            Ok(Array::from_buffer(self.device, array.shape().clone(), wanted, buffer))
        } else if given != wanted && !(given == Elem::Bool && wanted.cl_name() == "uchar") {
            Err(self.refuse(
                "type",
                &format!("A matrix of type {}, not {},", wanted.name(), given.name()),
            ))
        } else if !wanted.is_complex() && array.len() % width.next_power_of_two() != 0 {
            Err(self
                .refuse("size", &format!("A multiple of {} elements", width.next_power_of_two())))
        } else {
            Ok(array)
        }
    }

    /// The elements of a small argument, exactly.
    fn scalars(&self, most: usize) -> Result<SmallVec<[Scalar; 2]>> {
        match &self.call.args[self.position] {
            _ if self.call.shape(self.position).is_some_and(|shape| shape.len() > most) => {
                Err(self.refuse("size", &so_many(most)))
            }
            Value::Host(host) => Ok((0..host.len()).map(|k| host.get(k)).collect()),
            Value::Gpu { array, .. } => Ok(host::scalars(array)?.into()),
            _ => Err(self.refuse("type", &so_many(most))),
        }
    }

    fn by_value(&self, elem: Elem, width: usize) -> Result<LaunchArg> {
        let mut scalars = self.scalars(width)?;
        if let (&[only], 2, true) = (&scalars[..], width, elem.is_float()) {
            scalars = [only.parts().0, only.parts().1].map(Scalar::real).into();
        } else if scalars.len() != width {
            return Err(self.refuse("size", &so_many(width)));
        }
        // A vector of three takes the room of four.
        scalars.resize(width.next_power_of_two(), Scalar::ZERO);
        let mut bytes = SmallVec::new();
        for scalar in scalars {
            let (re, im) = scalar.parts();
            match (elem, scalar.convert(elem)) {
                _ if im != 0.0 => return Err(self.refuse("type", "A real number")),
                (Elem::F32, _) => bytes.extend_from_slice(&(re as f32).to_le_bytes()),
                (Elem::F64, _) => bytes.extend_from_slice(&re.to_le_bytes()),
                (_, Some(Scalar::Whole(whole))) if re.fract() == 0.0 => {
                    bytes.extend_from_slice(&whole.to_le_bytes()[..elem.bytes()])
                }
                _ => {
                    let (least, greatest) = elem.range();
                    return Err(
                        self.refuse("value", &format!("A whole number from {least} to {greatest}"))
                    );
                }
            }
        }
        Ok(LaunchArg::Bytes(bytes))
    }

    /// The argument counts elements, or bytes where their size is unknown.
    fn local(&self) -> Result<LaunchArg> {
        let size = self
            .parameter
            .numbers
            .map_or(1, |(elem, width)| elem.bytes() * width.next_power_of_two());
        match self.scalars(1)?.first().map(|count| count.parts()) {
            Some((count, 0.0)) if is_count(count) && count > 0.0 => {
                Ok(LaunchArg::Local(count as usize * size))
            }
            _ => Err(self.refuse("value", "A positive number of elements")),
        }
    }

    fn image(&self, rank: usize) -> Result<LaunchArg> {
        let value = self.call.resource::<ImageValue>(self.position);
        let value = value.ok_or_else(|| self.refuse("type", "An image from gpuImage"))?;
        self.check_device(&value.device)?;
        match value.image.form.rank() {
            given if given == rank => Ok(LaunchArg::Image(value.image.clone())),
            2 => {
                Err(self
                    .refuse("size", "A 3-D image (a depth of 1 makes a 2-D one: use cat(3, A, A))"))
            }
            _ => Err(self.refuse("size", "A 2-D image")),
        }
    }
}
