//! The primitive operations of the loop IR. Everything that Scilab means is built from these, once, so the
//! back ends need to agree with `Prim::evaluate` alone.

use crate::elem::Elem;
use crate::ops::operators::{MAX, MIN, POWER};

/// A word holds the bits of a double, a 64-bit integer, or 0 or 1.
pub type Word = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Float,
    Int,
    Bool,
}

/// Integer arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// As Scilab's `max`, it skips a NaN.
    Max,
    Min,
    RoundToSingle,
    Equal,
    Less,
    LessEqual,
    IntAdd,
    IntMultiply,
    /// The divisor must not be zero.
    IntDivide,
    IntAnd,
    IntEqual,
    IntLess,
    /// It compares the operands as unsigned numbers.
    IntBelow,
    /// It wraps an integer into the range of this type.
    Wrap(Elem),
    And,
    Or,
    Not,
    Select,
    ToFloat,
    /// It truncates, saturates at the limits of 32 bits, and makes 0 of a NaN.
    ToInt,
    /// It calls the function that has this position in `MATH`.
    Math(usize),
}

#[derive(Clone, Copy)]
pub enum Native {
    Unary(extern "C" fn(f64) -> f64),
    Binary(extern "C" fn(f64, f64) -> f64),
}

macro_rules! math {
    ($($unary:ident)*; $($binary:ident)*) => {
        #[allow(unsafe_code)]
        mod libm {
            // SAFETY: the C library defines these functions so, and they take any argument.
            unsafe extern "C" {
                $(pub safe fn $unary(x: f64) -> f64;)*
                $(pub safe fn $binary(x: f64, y: f64) -> f64;)*
                pub safe fn pow(x: f64, y: f64) -> f64;
            }
        }

        /// These functions have one name in OpenCL and in the C library, which is what Scilab calls too.
        pub static MATH: &[(&str, Native)] = &[
            ("", Native::Binary(power)),
            $((stringify!($unary), Native::Unary(libm::$unary)),)*
            $((stringify!($binary), Native::Binary(libm::$binary)),)*
        ];
    };
}
math!(
    round exp log log2 log10 log1p sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh erf erfc
    tgamma lgamma; atan2 hypot copysign
);

/// As in Scilab, a negative power of -0 is +Inf.
extern "C" fn power(base: f64, exponent: f64) -> f64 {
    if base == 0.0 && exponent < 0.0 { f64::INFINITY } else { libm::pow(base, exponent) }
}

impl Prim {
    pub const POWER: Self = Self::Math(0);

    /// Returns the function that C calls by this name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "fabs" => Self::Abs,
            "sqrt" => Self::Sqrt,
            "floor" => Self::Floor,
            "ceil" => Self::Ceil,
            "trunc" => Self::Trunc,
            _ => Self::Math(MATH.iter().position(|function| function.0 == name)?),
        })
    }

    pub fn arity(self) -> usize {
        use Prim::*;
        match self {
            Negate | Abs | Sqrt | Floor | Ceil | Trunc | RoundToSingle | Wrap(_) | Not => 1,
            ToFloat | ToInt => 1,
            Math(k) if matches!(MATH[k].1, Native::Unary(_)) => 1,
            Select => 3,
            _ => 2,
        }
    }

    /// Returns the kind of the result, given that of the last operand.
    pub fn result(self, last: Kind) -> Kind {
        use Prim::*;
        match self {
            Equal | Less | LessEqual | IntEqual | IntLess | IntBelow => Kind::Bool,
            ToFloat => Kind::Float,
            ToInt => Kind::Int,
            _ => last,
        }
    }

    /// The unit is one addition.
    pub fn cost(self) -> usize {
        match self {
            Self::POWER => 60,
            Self::Math(_) => 25,
            Self::Divide | Self::Sqrt | Self::IntDivide => 8,
            _ => 1,
        }
    }

    pub fn evaluate(self, operands: &[Word]) -> Word {
        let float = |k: usize| f64::from_bits(operands[k]);
        let int = |k: usize| operands[k] as i64;
        let pick = |second: bool| operands[usize::from(second || float(0).is_nan())];
        match self {
            Self::Add => (float(0) + float(1)).to_bits(),
            Self::Subtract => (float(0) - float(1)).to_bits(),
            Self::Multiply => (float(0) * float(1)).to_bits(),
            Self::Divide => (float(0) / float(1)).to_bits(),
            Self::Negate => (-float(0)).to_bits(),
            Self::Abs => float(0).abs().to_bits(),
            Self::Sqrt => float(0).sqrt().to_bits(),
            Self::Floor => float(0).floor().to_bits(),
            Self::Ceil => float(0).ceil().to_bits(),
            Self::Trunc => float(0).trunc().to_bits(),
            Self::Max => pick(float(1) > float(0)),
            Self::Min => pick(float(1) < float(0)),
            Self::RoundToSingle => f64::from(float(0) as f32).to_bits(),
            Self::Equal => (float(0) == float(1)).into(),
            Self::Less => (float(0) < float(1)).into(),
            Self::LessEqual => (float(0) <= float(1)).into(),
            Self::IntAdd => operands[0].wrapping_add(operands[1]),
            Self::IntMultiply => operands[0].wrapping_mul(operands[1]),
            Self::IntDivide => int(0).checked_div(int(1)).unwrap_or(0) as Word,
            Self::IntAnd | Self::And => operands[0] & operands[1],
            Self::IntEqual => (int(0) == int(1)).into(),
            Self::IntLess => (int(0) < int(1)).into(),
            Self::IntBelow => (operands[0] < operands[1]).into(),
            Self::Wrap(elem) => {
                let unused = 64 - 8 * elem.bytes();
                match elem.is_unsigned() {
                    true => operands[0] << unused >> unused,
                    false => (int(0) << unused >> unused) as Word,
                }
            }
            Self::Or => operands[0] | operands[1],
            Self::Not => operands[0] ^ 1,
            Self::Select => operands[if operands[0] != 0 { 1 } else { 2 }],
            Self::ToFloat => (int(0) as f64).to_bits(),
            Self::ToInt => i64::from(float(0) as i32) as Word,
            Self::Math(k) => match MATH[k].1 {
                Native::Unary(function) => function(float(0)).to_bits(),
                Native::Binary(function) => function(float(0), float(1)).to_bits(),
            },
        }
    }

    /// Returns the operation in OpenCL C. Each operand's text must need no parentheses.
    pub fn text(self, operands: &[String]) -> String {
        let template = match self {
            Self::Add => "$0 + $1",
            Self::Subtract => "$0 - $1",
            Self::Multiply => "$0 * $1",
            Self::Divide | Self::IntDivide => "$0 / $1",
            Self::Negate => "-$0",
            Self::Abs => "fabs($0)",
            Self::Sqrt => "sqrt($0)",
            Self::Floor => "floor($0)",
            Self::Ceil => "ceil($0)",
            Self::Trunc => "trunc($0)",
            Self::Max => MAX.real,
            Self::Min => MIN.real,
            Self::RoundToSingle => "(float)$0",
            Self::Equal | Self::IntEqual => "$0 == $1",
            Self::Less | Self::IntLess => "$0 < $1",
            Self::LessEqual => "$0 <= $1",
            Self::IntAdd => "(ulong)$0 + (ulong)$1",
            Self::IntMultiply => "(ulong)$0 * (ulong)$1",
            Self::IntAnd | Self::And => "$0 & $1",
            Self::IntBelow => "(ulong)$0 < (ulong)$1",
            Self::Wrap(elem) => return format!("({}){}", elem.cl_name(), operands[0]),
            Self::Or => "$0 | $1",
            Self::Not => "!$0",
            Self::Select => "$0 ? $1 : $2",
            Self::ToFloat => "(double)$0",
            // Some drivers give a NaN another value than the specification does.
            Self::ToInt => "$0 == $0 ? convert_int_sat($0) : 0",
            Self::POWER => POWER.real,
            Self::Math(k) => return format!("{}({})", MATH[k].0, operands.join(", ")),
        };
        let filled =
            |text: String, (k, operand): (usize, &String)| text.replace(&format!("${k}"), operand);
        operands.iter().enumerate().fold(template.replace("$R", "double"), filled)
    }
}
