//! The general matrix product, on blocks of buffers, and the choice of what computes it.

use super::{tiled, tiling};
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::runtime::{Attachment, Buffer, Device};
use std::cell::Cell;

/// How a stored matrix enters a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    Transposed,
    /// Transposed and conjugated.
    Adjoint,
}

/// A column-major matrix inside a buffer: element `(i, j)` is at `offset + i + j*ld`.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub buffer: &'a Buffer,
    pub offset: usize,
    pub ld: usize,
}

/// The part of the result that the caller will read. The rest is left undefined. The order is
/// that of `target.cl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    All,
    /// On and below the diagonal.
    Lower,
    /// All, where `b` is the transpose of the very block `a`, and `beta` is 0.
    Symmetric,
    /// Likewise for the adjoint.
    Hermitian,
}

impl Part {
    pub(super) fn is_mirrored(self) -> bool {
        matches!(self, Self::Symmetric | Self::Hermitian)
    }
}

/// `c = alpha*a*b + beta*c`, where `a` is `m` x `k` and `b` is `k` x `n` once in their forms.
/// `c` may share a buffer with either, but no element. With `beta` 0 it is not read.
#[derive(Clone, Copy)]
pub struct Gemm<'a> {
    pub elem: Elem,
    pub m: usize,
    pub n: usize,
    /// Not 0, unless `beta` is 1.
    pub k: usize,
    /// Not 0.
    pub alpha: f64,
    pub a: (Block<'a>, Form),
    pub b: (Block<'a>, Form),
    pub beta: f64,
    pub c: Block<'a>,
    pub part: Part,
}

#[derive(Clone, Copy)]
enum Method {
    /// The tensor instructions of this compute capability.
    Tensor(usize),
    Portable,
}

#[derive(Default)]
struct Chosen(Cell<Option<Method>>);

impl Attachment for Chosen {}

impl Method {
    fn of(device: &Device) -> Self {
        if std::env::var("SCIGPU_PRODUCT").is_ok_and(|name| name == "portable") {
            return Self::Portable;
        }
        // Cards before 8.0 lack these instructions, and those of other minor versions run them no
        // faster than their few double units.
        match device.compute_capability() {
            Some([8, 0]) => Self::Tensor(80),
            Some([9 | 10, 0]) => Self::Tensor(90),
            _ => Self::Portable,
        }
    }
}

impl Gemm<'_> {
    pub fn run(&self, device: &Device) -> Result<()> {
        if [self.m, self.n, self.k].contains(&0) {
            return Ok(());
        }
        let chosen = &device.attachment::<Chosen>().0;
        let method = chosen.get().unwrap_or_else(|| Method::of(device));
        chosen.set(Some(method));
        if let Method::Tensor(capability) = method {
            match tiled::multiply(device, self, tiling::tensor(device, self, capability)) {
                Err(Error::Build { log }) => {
                    log::warn!("the driver refuses tensor instructions: {log}");
                    chosen.set(Some(Method::Portable));
                }
                other => return other,
            }
        }
        tiled::multiply(device, self, tiling::portable(device, self))
    }
}
