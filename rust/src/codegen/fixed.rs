//! Kernels that are written by hand, and specialised by an element type and a few `#define`s.

use super::libraries::with_libraries;
use crate::elem::Elem;
use crate::error::Result;
use crate::runtime::{Device, Kernel};
use smallvec::SmallVec;
use std::fmt::{self, Display};
use std::rc::Rc;

/// Unless a function that is given local memory is inlined, PoCL can hand it another array.
const PRELUDE: &str = "#define INLINE static inline __attribute__((always_inline))\n";

/// A kernel's name, which no other has, and the files that make up its source. A file of several
/// kernels may enclose each in `#ifdef KERNEL_name`, so that only one is compiled.
pub struct Fixed(pub &'static str, pub &'static [&'static str]);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    Number(usize),
    Text(&'static str),
}

pub type Define = (&'static str, Value);

/// An array of `Define`, from `NAME = value` pairs.
macro_rules! defines {
    ($($name:ident = $value:expr),* $(,)?) => {
        [$((stringify!($name), $crate::codegen::fixed::Value::from($value))),*]
    };
}
pub(crate) use defines;

#[derive(PartialEq, Eq, Hash)]
struct Variant(&'static str, Elem, SmallVec<[Define; 16]>);

impl Fixed {
    /// The source is written only for a variant that is new. In it `T` is `elem`, `REAL` its real
    /// type, and, if they differ, `COMPLEX(name)` a function of `complex.cl`.
    pub fn kernel(&self, device: &Device, elem: Elem, own: &[Define]) -> Result<Rc<Kernel>> {
        let Self(name, files) = *self;
        device.keyed_kernel(Variant(name, elem, own.into()), name, |_| {
            let common = defines![
                T = elem,
                REAL = elem.real(),
                IS_FLOAT = elem.is_float(),
                IS_UNSIGNED = elem.is_unsigned(),
                IS_COMPLEX = elem.is_complex(),
                IS_DOUBLE = elem.is_double(),
                IS_CPU = device.info.is_cpu,
            ];
            let mut text = format!("{PRELUDE}#define KERNEL_{name}\n");
            if elem.is_complex() {
                text += &format!("#define COMPLEX(name) cx_##name##_{}\n", elem.real().cl_name());
            }
            let all = common.iter().chain(own);
            text.extend(all.map(|(name, value)| format!("#define {name} {value}\n")));
            with_libraries(&(text + &files.concat()))
        })
    }
}

/// The largest group of at most `most` work-items that fits with this much local memory for each.
pub fn fitting_group(device: &Device, most: usize, bytes_per_item: usize) -> usize {
    // Drivers take a little local memory for themselves.
    let fitting = (device.info.local_bytes - 256) / bytes_per_item;
    1 << fitting.min(most).min(device.info.max_group).ilog2()
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(holds: bool) -> Self {
        Self::Number(holds.into())
    }
}

impl From<&'static str> for Value {
    fn from(text: &'static str) -> Self {
        Self::Text(text)
    }
}

impl From<Elem> for Value {
    fn from(elem: Elem) -> Self {
        Self::Text(elem.cl_name())
    }
}

impl Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}
