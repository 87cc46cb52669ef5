//! Element types, how they combine, and single values.

/// How one element is stored on the device. Complex values are interleaved; a boolean is a byte.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elem {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    C32,
    C64,
}

use Elem::{Bool, C32, C64, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

impl Elem {
    pub const INTEGERS: [Self; 8] = [I8, U8, I16, U16, I32, U32, I64, U64];

    pub fn bytes(self) -> usize {
        match self {
            Bool | I8 | U8 => 1,
            I16 | U16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 | C32 => 8,
            C64 => 16,
        }
    }

    /// The OpenCL C type.
    pub fn cl_name(self) -> &'static str {
        self.names().0
    }

    /// What the user calls it. For integers, also Scilab's conversion function.
    pub fn name(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Bool => ("uchar", "boolean"),
            I8 => ("char", "int8"),
            U8 => ("uchar", "uint8"),
            I16 => ("short", "int16"),
            U16 => ("ushort", "uint16"),
            I32 => ("int", "int32"),
            U32 => ("uint", "uint32"),
            I64 => ("long", "int64"),
            U64 => ("ulong", "uint64"),
            F32 => ("float", "single"),
            F64 => ("double", "double"),
            C32 => ("float2", "complex single"),
            C64 => ("double2", "complex double"),
        }
    }

    pub fn is_int(self) -> bool {
        self != Bool && !self.is_float()
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Bool | U8 | U16 | U32 | U64)
    }

    /// Single or double, real or complex.
    pub fn is_float(self) -> bool {
        self.is_single() || self.is_double()
    }

    pub fn is_single(self) -> bool {
        matches!(self, F32 | C32)
    }

    pub fn is_double(self) -> bool {
        matches!(self, F64 | C64)
    }

    pub fn is_complex(self) -> bool {
        matches!(self, C32 | C64)
    }

    pub fn real(self) -> Self {
        match self {
            C32 => F32,
            C64 => F64,
            other => other,
        }
    }

    pub fn complex(self) -> Self {
        match self {
            F32 => C32,
            F64 => C64,
            other => other,
        }
    }

    /// This precision, complex if `other` is.
    pub fn complex_like(self, other: Self) -> Self {
        if other.is_complex() { self.complex() } else { self.real() }
    }

    /// The type in which Scilab holds it: single widens to double.
    pub fn on_host(self) -> Self {
        if self.is_float() { F64.complex_like(self) } else { self }
    }

    /// The type of arithmetic on two values. Integers win over floats, and single over double.
    /// Two integers give the wider size, unsigned if either is. Two booleans stay boolean.
    pub fn promote(self, other: Self) -> Self {
        if self == other || other == Bool {
            self
        } else if self == Bool {
            other
        } else if self.is_int() && other.is_int() {
            let bytes = self.bytes().max(other.bytes());
            let unsigned = self.is_unsigned() || other.is_unsigned();
            Self::INTEGERS[2 * bytes.ilog2() as usize + usize::from(unsigned)]
        } else if self.is_int() {
            self
        } else if other.is_int() {
            other
        } else {
            let precision = if self.is_single() || other.is_single() { F32 } else { F64 };
            precision.complex_like(if self.is_complex() { self } else { other })
        }
    }

    /// The least and greatest value of an integer or boolean type.
    pub fn range(self) -> (i128, i128) {
        let bits = 8 * self.bytes();
        match self {
            Bool => (0, 1),
            _ if self.is_unsigned() => (0, (1 << bits) - 1),
            _ => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
        }
    }
}

/// One value of any element type, held exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// An integer or a boolean.
    Whole(i128),
    /// Real and imaginary parts.
    Float(f64, f64),
}

impl Scalar {
    pub const ZERO: Self = Self::Whole(0);
    pub const ONE: Self = Self::Whole(1);

    pub fn real(value: f64) -> Self {
        Self::Float(value, 0.0)
    }

    pub fn parts(self) -> (f64, f64) {
        match self {
            // The processor converts 64 bits itself.
            Self::Whole(value) => {
                (i64::try_from(value).map_or_else(|_| value as f64, |x| x as f64), 0.0)
            }
            Self::Float(re, im) => (re, im),
        }
    }

    /// The value as type `to`, unless that takes Scilab's wrapping rules, which the kernels own.
    pub fn convert(self, to: Elem) -> Option<Self> {
        let (re, im) = self.parts();
        let im = if to.is_complex() { im } else { 0.0 };
        if to.is_single() {
            return Some(Self::Float(f64::from(re as f32), f64::from(im as f32)));
        } else if to.is_double() {
            return Some(Self::Float(re, im));
        } else if to == Bool {
            return Some(Self::Whole(i128::from(re != 0.0)));
        }
        let whole = match self {
            Self::Whole(value) => value,
            Self::Float(..) => re as i128,
        };
        let (least, greatest) = to.range();
        (least..=greatest).contains(&whole).then_some(Self::Whole(whole))
    }

    /// Reads one element in the device's format.
    pub fn from_bytes(elem: Elem, bytes: &[u8]) -> Self {
        use bytemuck::pod_read_unaligned as read;
        if elem.is_float() {
            let mut parts = bytes.chunks(elem.real().bytes()).map(|part| match elem.real() {
                F32 => f64::from(read::<f32>(part)),
                _ => read(part),
            });
            return Self::Float(parts.next().unwrap_or(0.0), parts.next().unwrap_or(0.0));
        }
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        let unused = if elem.is_unsigned() { 0 } else { 128 - 8 * bytes.len() };
        Self::Whole(i128::from_le_bytes(padded) << unused >> unused)
    }
}

impl std::hash::Hash for Scalar {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        match *self {
            Self::Whole(value) => (0u8, value).hash(state),
            Self::Float(re, im) => (1u8, re.to_bits(), im.to_bits()).hash(state),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn promotion_is_symmetric() {
        let all = [&Elem::INTEGERS[..], &[Bool, F32, F64, C32, C64]].concat();
        for &a in &all {
            for &b in &all {
                assert_eq!(a.promote(b), b.promote(a));
            }
        }
        assert_eq!(F32.promote(C64), C32);
        assert_eq!(U8.promote(I16), U16);
    }

    #[test]
    fn bytes_keep_their_sign() {
        assert_eq!(Scalar::from_bytes(I16, &[0xfe, 0xff]), Scalar::Whole(-2));
        assert_eq!(Scalar::from_bytes(U64, &[0xff; 8]), Scalar::Whole(u64::MAX.into()));
    }
}
