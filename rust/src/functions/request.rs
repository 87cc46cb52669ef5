//! A call as the gateway asks for it, and the move of its large regular operands to the device.

use super::{Function, Output, Session, Value};
use crate::array::host::Host;
use crate::array::subscript::upload_index;
use crate::dialect::prefers_single;
use crate::error::{Error, Result};
use crate::linalg::sparse::Sparse;
use crate::placement::{Cost, Work};
use crate::run::Array;
use crate::runtime::Device;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::rc::Rc;

/// This says who chooses where a call runs.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    /// The user has chosen the device.
    Device,
    /// The core chooses. If the device fails, the call runs on the host.
    Open,
    /// Likewise, but the result will meet a matrix that the user put on the device.
    Expected,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Occasion {
    pub choice: Choice,
    /// This tells the call's place in the program from other places.
    pub site: u64,
}

/// This says where an argument is.
#[derive(Clone, Copy, Default)]
pub struct Operand {
    /// This is the ID of a GPU value or of a regular matrix's copy on the device. It may be stale or 0.
    pub id: u64,
    /// The user takes it for a regular matrix.
    pub is_placed: bool,
    pub is_on_device_alone: bool,
    pub temporary: bool,
    /// If the regular matrix is uploaded, the gateway keeps that copy.
    pub wants_copy: bool,
}

pub struct Request<'a> {
    pub function: &'static Function,
    pub args: &'a [Value<'a>],
    /// This is empty if every argument stays where it is.
    pub operands: &'a [Operand],
    pub outputs: usize,
    pub occasion: Occasion,
}

impl Request<'_> {
    pub fn is_open(&self) -> bool {
        self.occasion.choice != Choice::Device
    }

    /// A place in the program has a ledger for each rough size of its work.
    pub fn site(&self, work: &Work) -> u64 {
        FxBuildHasher.hash_one((
            self.occasion.site,
            self.function.name,
            (work.len as u64).leading_zeros() / 2,
        ))
    }

    fn is_index(&self, k: usize) -> bool {
        match self.function.cost {
            Cost::Extraction => k + 1 < self.args.len(),
            Cost::Insertion => k + 2 < self.args.len(),
            _ => false,
        }
    }

    /// Tells whether an argument may have to move before the function's row runs.
    pub fn has_moves(&self, has_several_devices: bool) -> bool {
        let may_move = |each: &Operand| {
            each.wants_copy || (each.is_placed && (has_several_devices || !each.is_on_device_alone))
        };
        self.is_open() || self.operands.iter().any(may_move)
    }

    /// Returns the arguments of the GPU matrices that the user made, or else all those on a device.
    fn leading_array(&self) -> Option<&Array> {
        let arrays = self
            .args
            .iter()
            .zip(self.operands)
            .filter_map(|(value, operand)| Some((value.as_gpu()?, operand.is_placed)));
        arrays.min_by_key(|each| each.1).map(|each| each.0)
    }
}

impl Session {
    /// Returns the arguments with the large regular ones on the device. New copies that the gateway wants
    /// are left in `copies`.
    #[inline(never)]
    pub(super) fn move_operands<'a>(
        &mut self,
        request: &Request<'a>,
    ) -> Result<SmallVec<[Value<'a>; 6]>> {
        let sparse = request.args.iter().find_map(Value::as_resource::<Sparse>);
        let device = match request
            .leading_array()
            .map(|array| array.device())
            .or(sparse.as_deref().map(Sparse::device))
        {
            Some(device) => device.clone(),
            None => self.device()?,
        };
        let has_single =
            request.args.iter().filter_map(Value::as_gpu).any(|array| array.elem().is_single());
        // Where it can, a copy keeps its doubles, so that it serves either precision.
        let single = self.makes_singles || (has_single && (!device.info.fp64 || prefers_single()));
        let least_len = self.placement.thresholds().least_kept;
        let reads_operands = !matches!(request.function.cost, Cost::Filled(_));
        let mut values = SmallVec::new();
        for (k, (value, operand)) in request.args.iter().zip(request.operands).enumerate() {
            let is_sent = |host: &Host| {
                operand.wants_copy
                    || operand.is_placed
                    || (request.is_open() && host.len() >= least_len && !request.is_index(k))
            };
            let moved = match value {
                Value::Host(host)
                    if reads_operands && request.function.cost != Cost::None && is_sent(host) =>
                {
                    self.move_matrix(request, k, host, &device, single && !request.is_index(k))
                }
                Value::Sparse(host)
                    if operand.wants_copy
                        && (request.is_open()
                            || (request.function.cost == Cost::Product
                                && request.leading_array().is_some())) =>
                {
                    Sparse::upload(host, &device, single).map(|sparse| {
                        let sparse = Rc::new(sparse);
                        self.copies.push((k, Output::Resource(sparse.clone())));
                        Value::Resource(sparse)
                    })
                }
                Value::Gpu { array, .. }
                    if operand.is_placed && !Rc::ptr_eq(array.device(), &device) =>
                {
                    array.copy_to(&device).map(|array| Value::Gpu { array, temporary: true })
                }
                _ => Ok(value.clone()),
            };
            values.push(match moved {
                // The row may have no need of the upload, or a way round it.
                Err(Error::NoDoubles(_) | Error::TooLarge { .. }) if !request.is_open() => {
                    value.clone()
                }
                other => other?,
            });
        }
        Ok(values)
    }

    fn move_matrix<'a>(
        &mut self,
        request: &Request,
        k: usize,
        host: &Host,
        device: &Rc<Device>,
        single: bool,
    ) -> Result<Value<'a>> {
        let Operand { id, temporary, wants_copy, .. } = request.operands[k];
        let suits = |array: &Array| {
            Rc::ptr_eq(array.device(), device) && (single || !array.elem().is_single())
        };
        if self.matrix(id).is_some_and(suits) {
            return self.argument(request.function, id, temporary);
        } else if request.is_open() {
            self.placement.require_room(device, request.args[k].bytes() >> u8::from(single))?;
        }
        let upload = || match request.is_index(k) {
            true => upload_index(host, device),
            false => host.operand(device, single),
        };
        // A buffer that two caches had would seem in use to each.
        let array = device.without_sharing(upload)?;
        if wants_copy {
            self.copies.push((k, Output::Gpu(array.clone())));
        }
        Ok(Value::Gpu { array, temporary: !wants_copy })
    }
}
