//! Scilab's element-wise functions. A row here is all that a new one needs.

use super::{Booleans, Op, Sign, TurnsComplex, Yields};

/// A function that the math library has for reals, and our complex library for the rest.
const fn elementary(name: &'static str, real: &'static str, complex: &'static str) -> Op {
    Op { name, real, complex, cost: 20, ..Op::UNARY }
}

/// Rounds each part of a complex number and leaves integers alone.
const fn rounding(name: &'static str, text: &'static str) -> Op {
    Op { name, real: text, complex: text, integer: "$0", sign: Sign::weakest, ..Op::UNARY }
}

const fn logarithm(name: &'static str, real: &'static str, complex: &'static str) -> Op {
    Op { turns_complex: TurnsComplex::BelowZero("$0 < 0"), ..elementary(name, real, complex) }
}

impl Op {
    const fn complex_where(self, condition: &'static str) -> Self {
        Self { turns_complex: TurnsComplex::Where(condition), ..self }
    }

    const fn costing(self, cost: usize) -> Self {
        Self { cost, ..self }
    }
}

/// A function of reals that is several times dearer than an elementary one.
const fn special(name: &'static str, real: &'static str) -> Op {
    elementary(name, real, "").costing(60)
}

/// The operands that the device leaves to Scilab, which mostly refuses them.
const fn outside(arity: usize, real: &'static str) -> Op {
    Op { arity, real, yields: Yields::Boolean, ..Op::UNARY }
}

pub static ABS: Op = Op {
    name: "abs",
    yields: Yields::Real,
    real: "fabs($0)",
    complex: "cx_abs_$R($0)",
    integer: "abs($0)",
    sign: Sign::clear,
    ..Op::UNARY
};
pub static SIGN: Op = Op {
    name: "sign",
    real: "$0 > 0 ? 1 : $0 < 0 ? -1 : $0 == 0 ? 0 : $0",
    complex: "cx_sign_$R($0)",
    integer: "($0 > 0) - ($0 < 0)",
    ..Op::UNARY
};
pub static CONJ: Op =
    Op { name: "conj", real: "$0", complex: "($T)($0.x, -$0.y)", sign: Sign::weakest, ..Op::UNARY };
pub static REAL: Op =
    Op { name: "real", yields: Yields::Real, complex: "$0.x", integer: "$0", ..CONJ };
pub static IMAG: Op = Op { name: "imag", real: "0", complex: "$0.y", integer: "0", ..REAL };
pub static SQRT: Op = Op {
    sign: |signs| signs[0].max(Sign::NotBelowZero),
    cost: 8,
    ..logarithm("sqrt", "sqrt($0)", "cx_sqrt_$R($0)")
};
pub static EXP: Op = Op { sign: Sign::clear, ..elementary("exp", "exp($0)", "cx_exp_$R($0)") };
pub static LOG: Op = logarithm("log", "log($0)", "cx_log_$R($0)");
pub static ISNAN: Op = Op {
    name: "isnan",
    yields: Yields::Boolean,
    real: "$0 != $0",
    complex: "$0.x != $0.x || $0.y != $0.y || (isinf($0.x) && isinf($0.y))",
    integer: "0",
    booleans: Booleans::Own("0"),
    ..Op::UNARY
};

/// Those that need no rule beyond their row.
pub static FUNCTIONS: &[&Op] = &[
    &ABS,
    &CONJ,
    &REAL,
    &IMAG,
    &SQRT,
    &ISNAN,
    &Op {
        name: "isinf",
        real: "isinf($0) != 0",
        complex: "isinf($0.x) || isinf($0.y)",
        booleans: Booleans::Refused,
        ..ISNAN
    },
    &SIGN,
    &rounding("floor", "floor($0)"),
    &rounding("ceil", "ceil($0)"),
    &rounding("round", "round($0)"),
    &rounding("int", "trunc($0)"),
    &rounding("fix", "trunc($0)"),
    &EXP,
    &LOG,
    &logarithm("log10", "log10($0)", "cx_log_$R($0) / log(($R)10)"),
    &elementary("log1p", "log1p($0)", ""),
    &elementary("sin", "sin($0)", "cx_sin_$R($0)"),
    &elementary("cos", "cos($0)", "cx_cos_$R($0)"),
    &elementary("tan", "tan($0)", "cx_tan_$R($0)"),
    &elementary("sinh", "sinh($0)", "cx_sinh_$R($0)"),
    &Op { sign: Sign::clear, ..elementary("cosh", "cosh($0)", "cx_cosh_$R($0)") },
    &elementary("tanh", "tanh($0)", "cx_tanh_$R($0)"),
    &elementary("cotg", "1 / tan($0)", "cx_real_over_$R(1, cx_tan_$R($0))"),
    &elementary("sec", "1 / cos($0)", "cx_real_over_$R(1, cx_cos_$R($0))"),
    &elementary("csc", "1 / sin($0)", "cx_real_over_$R(1, cx_sin_$R($0))"),
    &elementary("coth", "1 / tanh($0)", "cx_real_over_$R(1, cx_tanh_$R($0))"),
    &elementary("sech", "1 / cosh($0)", "cx_real_over_$R(1, cx_cosh_$R($0))"),
    &elementary("csch", "1 / sinh($0)", "cx_real_over_$R(1, cx_sinh_$R($0))"),
    &elementary("asin", "asin($0)", "ar_sin_$R($0)").complex_where("fabs($0) > 1"),
    &elementary("acos", "acos($0)", "ar_cos_$R($0)").complex_where("fabs($0) > 1"),
    &elementary(
        "acot",
        "($R)1.57079632679489661923 - atan($0)",
        "($T)(ar_quarter_turn_$R(), ($R)0) - ar_tan_$R($0)",
    ),
    &ASEC,
    &ACSC,
    &elementary("asinh", "asinh($0)", "ar_sinh_$R($0)"),
    &elementary("acosh", "acosh($0)", "ar_cosh_$R($0)").complex_where("$0 < 1"),
    &elementary("atanh", "atanh($0)", "ar_tanh_$R($0)").complex_where("fabs($0) > 1"),
    &elementary("acoth", "atanh(1 / $0)", "ar_coth_$R($0)").complex_where("!(fabs($0) >= 1)"),
    &elementary("asech", "acosh(1 / $0)", "ar_cosh_$R(cx_real_over_$R(1, $0))")
        .complex_where("1 / $0 < 1"),
    &elementary("acsch", "asinh(1 / $0)", "ar_sinh_$R(cx_real_over_$R(1, $0))"),
    &elementary("sind", "dg_sine_$R($0, 0)", ""),
    &elementary("cosd", "dg_sine_$R($0, 1) + 0", ""),
    &elementary("tand", "dg_tangent_$R($0)", ""),
    &elementary("cotd", "1 / dg_tangent_$R($0)", ""),
    &elementary("secd", "1 / dg_sine_$R($0, 1)", ""),
    &elementary("cscd", "1 / dg_sine_$R($0, 0)", ""),
    &elementary("acotd", "90 - dg_degrees_$R(atan($0))", ""),
    &special("gamma", "$0 > -171 ? tgamma($0) : $0 - floor($0) == 0 ? NAN : INFINITY"),
    &Op {
        name: "imult",
        yields: Yields::Complex,
        real: "($R2)(($R)0, $0)",
        complex: "($T)(-$0.y, $0.x)",
        ..Op::UNARY
    },
];

/// Those that Scilab does not take beyond two dimensions.
pub static OF_MATRICES: &[&Op] = &[
    &elementary("erf", "erf($0)", "ef_complex_$R($0, false)"),
    &elementary("erfc", "erfc($0)", "ef_complex_$R($0, true)"),
    &elementary("erfcx", "ef_scaled_$R($0)", "ef_scaled_complex_$R($0)").costing(60),
    &special("erfinv", "ef_inverse_$R($0)"),
    &special("gammaln", "$0 > 0 ? lgamma($0) : $0 <= 0 ? NAN : INFINITY"),
    &special("dlgamma", "gm_digamma_$R($0)"),
];

pub static ASEC: Op = elementary("asec", "acos(1 / $0)", "ar_cos_$R(cx_real_over_$R(1, $0))")
    .complex_where("fabs($0) < 1");
pub static ACSC: Op = elementary("acsc", "asin(1 / $0)", "ar_sin_$R(cx_real_over_$R(1, $0))")
    .complex_where("fabs($0) < 1");
pub static ASIN_DEGREES: Op = elementary("asind", "dg_degrees_$R(asin($0))", "");
pub static ACOS_DEGREES: Op = elementary("acosd", "dg_degrees_$R(acos($0))", "");
pub static ATAN: Op = elementary("atan", "atan($0)", "ar_tan_$R($0)");
pub static ANGLE: Op = Op { arity: 2, ..elementary("atan", "atan2($0, $1)", "") };
pub static SINC: Op = elementary(
    "sinc",
    "$0 == 0 ? 1 : sin($0) / $0",
    "$0.x == 0 && $0.y == 0 ? ($T)(($R)1, ($R)0) : cx_div_$R(cx_sin_$R($0), $0)",
);
pub static LOG2: Op = logarithm("log2", "log2($0)", "cx_log_$R($0) / log(($R)2)");
pub static BETA: Op = Op { arity: 2, ..special("beta", "gm_beta_$R($0, $1)").costing(200) };
pub static FACTORIAL: Op = special("factorial", "gm_factorial_$R($0)");
pub static ROOT: Op = Op {
    arity: 2,
    ..special("nthroot", "$0 == 0 ? ($1 < 0 ? INFINITY : 0) : copysign(pow(fabs($0), 1 / $1), $0)")
};
pub static COMPLEX: Op =
    Op { name: "complex", yields: Yields::Complex, real: "($R2)($0 + 0, $1)", ..Op::BINARY };

// The remainder of the least integer by -1 would trap on a CPU.
pub static MODULO: Op = Op {
    name: "modulo",
    real: "$0 - trunc($0 / $1) * $1",
    integer: "$1 == 0 ? $0 : $L < 0 && $1 == ($T)-1 ? 0 : $0 % $1",
    cost: 8,
    ..Op::BINARY
};
/// The remainder by a modulus that is not negative, which `LIFTED` then makes so too.
pub static FLOORED_MODULO: Op = Op { real: "$0 - floor($0 / $1) * $1", ..MODULO };
pub static LIFTED: Op =
    Op { real: "$0 < 0 ? $0 + $1 : $0", integer: "$0 < 0 ? ($U)$0 + ($U)$1 : $0", ..Op::BINARY };

pub static MANTISSA: Op =
    Op { real: "isfinite($0) && $0 != 0 ? ldexp($0, -ilogb($0) - 1) : $0", cost: 8, ..Op::UNARY };
pub static EXPONENT: Op = Op { real: "isfinite($0) && $0 != 0 ? ilogb($0) + 1 : 0", ..MANTISSA };
/// Of a magnitude.
pub static NEXT_POWER: Op = Op {
    real: "isfinite($0) && $0 != 0 ? ilogb($0) + (ldexp($0, -ilogb($0)) != 1) : $0",
    ..MANTISSA
};

/// What an element adds to the norm by which `clean` scales its threshold.
pub static FINITE_SIZE: Op = Op {
    yields: Yields::Real,
    real: "isfinite($0) ? fabs($0) : 0",
    complex: "isfinite(fabs($0.x) + fabs($0.y)) ? fabs($0.x) + fabs($0.y) : 0",
    ..Op::UNARY
};
pub static CLEANED: Op = Op {
    real: "fabs($0) <= $1 ? 0 : $0",
    complex: "($T)(fabs($0.x) <= $1.x ? ($R)0 : $0.x, fabs($0.y) <= $1.x ? ($R)0 : $0.y)",
    ..Op::BINARY
};
pub static XOR: Op = Op { integer: "$0 ^ $1", ..Op::BINARY };

/// NaN counts, since some versions of Scilab refuse it.
pub static BEYOND_ONE: Op = outside(1, "!(fabs($0) <= 1)");
pub static NOT_POSITIVE: Op = outside(2, "$0 <= 0 || $1 <= 0");
pub static NOT_NATURAL: Op = outside(1, "$0 < 0 || $0 - floor($0) != 0");
pub static NOT_BITS: Op =
    Op { integer: "$0 < 0", ..outside(1, "!($0 >= 0 && $0 < 0x1p53f && $0 == floor($0))") };
pub static NO_REAL_ROOT: Op =
    outside(2, "$1 == 0 || !isfinite($1) || ($0 < 0 && $1 - 2 * floor($1 / 2) != 1)");
pub static NOT_FINITE: Op =
    Op { complex: "!isfinite($0.x) || !isfinite($0.y)", ..outside(1, "!isfinite($0)") };
