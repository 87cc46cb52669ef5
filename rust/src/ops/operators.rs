//! Arithmetic, comparison and logic. Integer arithmetic wraps, as Scilab's does; it is done
//! unsigned because C leaves signed overflow undefined.

use super::{Booleans, Op, Sign, TurnsComplex, Yields};

const ARITHMETIC: Op = Op { booleans: Booleans::AsNumbers, ..Op::BINARY };

pub static ADD: Op = Op {
    name: "+",
    real: "$0 + $1",
    complex: "$0 + $1",
    mixed: Some(["($T)($0.x + $1, $0.y)", "($T)($0 + $1.x, $1.y)"]),
    integer: "($U)$0 + ($U)$1",
    sign: Sign::weakest,
    ..ARITHMETIC
};
pub static SUBTRACT: Op = Op {
    name: "-",
    real: "$0 - $1",
    complex: "$0 - $1",
    mixed: Some(["($T)($0.x - $1, $0.y)", "($T)($0 - $1.x, -$1.y)"]),
    integer: "($U)$0 - ($U)$1",
    ..ARITHMETIC
};
pub static MULTIPLY: Op = Op {
    name: ".*",
    real: "$0 * $1",
    complex: "cx_mul_$R($0, $1)",
    mixed: Some(["$0 * $1"; 2]),
    integer: "($U)$0 * ($U)$1",
    sign: Sign::weakest,
    ..ARITHMETIC
};
pub static DIVIDE: Op = Op {
    name: "./",
    real: "$0 / $1",
    complex: "$1.x == 0 && $1.y == 0 ? ($T)(($R)NAN) : cx_div_$R($0, $1)",
    mixed: Some(["$0 / $1", "cx_real_over_$R($0, $1)"]),
    // Dividing the least value by -1 would trap on a CPU.
    integer: "$1 == 0 ? ($0 == 0 ? 0 : $0 > 0 ? $H : $L) : $L < 0 && $1 == ($T)-1 ? ($T)(0 - ($U)$0) : $0 / $1",
    sign: |signs| if signs[1] == Sign::PlusSigned { signs[0] } else { Sign::Any },
    cost: 6,
    ..ARITHMETIC
};
pub static NEGATE: Op = Op {
    name: "-",
    real: "-$0",
    complex: "-$0",
    integer: "0 - ($U)$0",
    booleans: Booleans::AsNumbers,
    ..Op::UNARY
};

pub static POWER: Op = Op {
    name: ".^",
    real: "pw_any_$R($0, $1)",
    complex: "cx_pow_$R($0, $1)",
    mixed: Some(["cx_pow_to_real_$R($0, $1)", "cx_pow_of_real_$R($0, $1)"]),
    turns_complex: TurnsComplex::BelowZero("$0 < 0 && !(isfinite($1) && $1 == trunc($1))"),
    sign: |signs| if signs[0] == Sign::Any { Sign::Any } else { Sign::NotBelowZero },
    cost: 60,
    ..Op::BINARY
};
pub static SQUARE: Op = Op {
    name: ".^2",
    real: "$0 * $0",
    complex: "cx_mul_$R($0, $0)",
    integer: "($U)$0 * ($U)$0",
    sign: Sign::clear,
    ..Op::UNARY
};
/// The exponent is a whole number, and not negative for an integer base.
pub static WHOLE_POWER: Op = Op {
    name: ".^",
    real: "pw_any_$R($0, $1)",
    complex: "cx_pow_to_real_$R($0, $1.x)",
    integer: "in_pow($0, $1)",
    sign: |signs| signs[0],
    cost: 60,
    ..Op::BINARY
};
/// As `WHOLE_POWER`, for an exponent small enough to multiply out.
pub static SMALL_POWER: Op = Op { real: "pw_whole_$R($0, $1)", cost: 6, ..WHOLE_POWER };
pub static SMALL_EVEN_POWER: Op = Op { sign: Sign::clear, ..SMALL_POWER };
/// The exponent is half of a small odd number.
pub static HALF_POWER: Op =
    Op { real: "pw_whole_$R(sqrt($0) + 0, 2 * $1)", sign: Sign::clear, cost: 18, ..POWER };

const fn comparison(text: &'static str) -> Op {
    Op { yields: Yields::Boolean, real: text, integer: text, widens_integers: true, ..Op::BINARY }
}

pub static EQUAL: Op = Op {
    complex: "$0.x == $1.x && $0.y == $1.y",
    booleans: Booleans::Own("$0 == $1"),
    ..comparison("$0 == $1")
};
pub static NOT_EQUAL: Op = Op {
    complex: "$0.x != $1.x || $0.y != $1.y",
    booleans: Booleans::Own("$0 != $1"),
    ..comparison("$0 != $1")
};
pub static LESS: Op = comparison("$0 < $1");
pub static LESS_EQUAL: Op = comparison("$0 <= $1");
pub static GREATER: Op = comparison("$0 > $1");
pub static GREATER_EQUAL: Op = comparison("$0 >= $1");

pub static AND: Op =
    Op { name: "&", integer: "$0 & $1", booleans: Booleans::Own("$0 & $1"), ..Op::BINARY };
pub static OR: Op =
    Op { name: "|", integer: "$0 | $1", booleans: Booleans::Own("$0 | $1"), ..Op::BINARY };
pub static NOT: Op = Op { name: "~", integer: "~$0", booleans: Booleans::Own("!$0"), ..Op::UNARY };

/// `condition ? a : b`.
pub static SELECT: Op = Op {
    name: "select",
    arity: 3,
    conditional: true,
    real: "$0 ? $1 : $2",
    complex: "$0 ? $1 : $2",
    integer: "$0 ? $1 : $2",
    booleans: Booleans::Own("$0 ? $1 : $2"),
    sign: |signs| Sign::weakest(&signs[1..]),
    ..Op::UNARY
};

/// Scilab takes the first of two zeros, and skips a NaN. So one operand's sign says nothing.
pub static MAX: Op = Op {
    name: "max",
    real: "$1 > $0 || $0 != $0 ? $1 : $0",
    integer: "max($0, $1)",
    widens_integers: true,
    sign: Sign::weakest,
    ..Op::BINARY
};
pub static MIN: Op =
    Op { name: "min", real: "$1 < $0 || $0 != $0 ? $1 : $0", integer: "min($0, $1)", ..MAX };

pub static HAS_IMAGINARY_PART: Op =
    Op { yields: Yields::Boolean, complex: "$0.y != 0", ..Op::UNARY };
/// `abs(x)^2` without the root.
pub static SQUARED_MAGNITUDE: Op = Op {
    yields: Yields::Real,
    real: "$0 * $0",
    complex: "$0.x * $0.x + $0.y * $0.y",
    sign: Sign::clear,
    ..Op::UNARY
};
