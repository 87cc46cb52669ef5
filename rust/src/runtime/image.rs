//! Images of one `float` channel. They are filled from a dense buffer, so there are no pitches.

use super::cl::{Mem, Raw, call, create, failure};
use super::pool::Reservation;
use super::{Buffer, Device};
use crate::error::{Error, Result};
use opencl3::memory::{
    CL_FLOAT, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D, CL_MEM_READ_ONLY, CL_R, CL_RGBA,
    cl_image_desc, cl_image_format, get_supported_image_formats,
};
use std::ptr::{null, null_mut};

const ORIGIN: [usize; 3] = [0; 3];

/// The size and format of an image that a device can make.
#[derive(Clone, Copy)]
pub struct ImageForm {
    pub sides: [usize; 3],
    /// 1, or 4 on a device that has RGBA only. Each pixel then holds its value four times.
    pub channels: usize,
}

impl ImageForm {
    pub fn rank(&self) -> usize {
        if self.sides[2] > 1 { 3 } else { 2 }
    }

    pub fn bytes(&self) -> usize {
        self.sides.iter().product::<usize>() * self.channels * size_of::<f32>()
    }

    fn kind(&self) -> u32 {
        if self.rank() == 3 { CL_MEM_OBJECT_IMAGE3D } else { CL_MEM_OBJECT_IMAGE2D }
    }
}

pub struct Image {
    pub form: ImageForm,
    mem: Mem,
    _reservation: Reservation,
}

impl Image {
    pub(super) fn raw(&self) -> Raw {
        self.mem.0
    }
}

impl Device {
    /// Refuses an image that could never exist here.
    pub fn image_form(&self, sides: [usize; 3]) -> Result<ImageForm> {
        let (info, mut form) = (&self.info, ImageForm { sides, channels: 1 });
        let rank = form.rank();
        let limits: &[usize] = if rank == 3 { &info.max_image_3d } else { &info.max_image_2d };
        let lacks = || Error::Invalid(format!("{} has no {rank}-D images.", info.name));
        for (axis, (&side, &limit)) in (1..).zip(sides.iter().zip(limits)) {
            if limit == 0 {
                return Err(lacks());
            } else if side > limit {
                return Err(Error::Invalid(format!(
                    "Dimension {axis} is {side}, but the device allows {limit} in a {rank}-D image."
                )));
            }
        }
        let formats = get_supported_image_formats(self.context.0, CL_MEM_READ_ONLY, form.kind())
            .map_err(|code| failure("clGetSupportedImageFormats", code))?;
        let has = |order| {
            let wanted = |format: &cl_image_format| {
                format.image_channel_order == order && format.image_channel_data_type == CL_FLOAT
            };
            formats.iter().any(wanted)
        };
        if !has(CL_R) {
            form.channels = has(CL_RGBA).then_some(4).ok_or_else(lacks)?;
        }
        self.pool.check_fits(form.bytes()).map(|()| form)
    }

    /// `pixels` holds the first dimension fastest.
    pub fn image(&self, form: ImageForm, pixels: &Buffer) -> Result<Image> {
        assert_eq!(pixels.bytes(), form.bytes());
        self.check_promises(form.bytes())?;
        let _reservation = self.pool.reserve(form.bytes())?;
        let image_channel_order = if form.channels == 1 { CL_R } else { CL_RGBA };
        let format = cl_image_format { image_channel_order, image_channel_data_type: CL_FLOAT };
        let layout = cl_image_desc {
            image_type: form.kind(),
            image_width: form.sides[0],
            image_height: form.sides[1],
            image_depth: form.sides[2],
            image_array_size: 1,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };
        let context = self.context.0;
        let mem =
            Mem(create!(clCreateImage(context, CL_MEM_READ_ONLY, &format, &layout, null_mut()))?);
        self.queue.admit(2 * form.bytes())?;
        call!(clEnqueueCopyBufferToImage(
            self.queue.raw(),
            pixels.raw(),
            mem.0,
            0,
            ORIGIN.as_ptr(),
            form.sides.as_ptr(),
            0,
            null(),
            null_mut(),
        ))?;
        Ok(Image { form, mem, _reservation })
    }

    pub fn pixels(&self, image: &Image) -> Result<Buffer> {
        let pixels = self.alloc(image.form.bytes())?;
        self.queue.admit(2 * pixels.bytes())?;
        call!(clEnqueueCopyImageToBuffer(
            self.queue.raw(),
            image.raw(),
            pixels.raw(),
            ORIGIN.as_ptr(),
            image.form.sides.as_ptr(),
            0,
            0,
            null(),
            null_mut(),
        ))?;
        Ok(pixels)
    }
}
