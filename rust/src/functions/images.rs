//! `gpuImage`: a matrix as an image for a user's kernel to sample.

use super::{Call, Form, Function, Output, Outputs, Resource, Value};
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::run::{Array, Layout};
use crate::runtime::{Device, Image};
use crate::shape::Shape;
use std::rc::Rc;

pub fn rows() -> Vec<Function> {
    vec![Function::own("gpuImage", 1..=1, gpu_image)]
}

pub(super) struct ImageValue {
    pub image: Rc<Image>,
    pub device: Rc<Device>,
    shape: Shape,
}

impl Resource for ImageValue {
    fn form(&self) -> (Form, Elem) {
        (Form::Image, Elem::F32)
    }

    fn shape(&self) -> Shape {
        self.shape.clone()
    }

    fn bytes(&self) -> usize {
        self.image.form.bytes()
    }

    fn describe(&self) -> Result<String> {
        Ok(format!("{} GPU image", self.shape))
    }

    fn fetch(&self) -> Result<Output> {
        let (len, channels) = (self.shape.len(), self.image.form.channels);
        let pixels = self.device.pixels(&self.image)?;
        let all =
            Array::from_buffer(&self.device, Shape::new(&[channels, len])?, Elem::F32, pixels);
        all.view(self.shape(), Layout::strided(0, [(len, channels as i64)])).map(Output::Fetch)
    }
}

fn gpu_image(call: &mut Call) -> Result<Outputs> {
    let (shape, elem) = match &call.args[0] {
        Value::Gpu { array, .. } => (array.shape().clone(), array.resolved_elem()?),
        Value::Host(host) => (host.shape.clone(), host.elem),
        _ => return Err(Error::wrong_type(0, "A real matrix")),
    };
    if elem.is_complex() {
        return Err(Error::Invalid(
            "An image holds real values. Make one of real(A) and one of imag(A).".into(),
        ));
    } else if shape.len() == 0 || shape.rank() > 3 {
        return Err(Error::argument("size", 0, "A non-empty matrix of two or three dimensions"));
    }
    let device = call.device()?;
    let form = device.image_form([0, 1, 2].map(|axis| shape.dim(axis)))?;
    let values = call.array_in(0, true)?.cast(Elem::F32);
    let repeated = Layout::strided(0, [(form.channels, 0), (shape.len(), 1)]);
    let pixels = values.view(Shape::new(&[form.channels, shape.len()])?, repeated)?.buffer()?;
    drop(values);
    let image = Rc::new(device.image(form, &pixels)?);
    Output::Resource(Rc::new(ImageValue { image, device, shape })).only()
}
