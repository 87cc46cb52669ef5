//! The normal distribution.

use super::call::gpu;
use super::elementwise::unless_where;
use super::floats::reals;
use super::{Call, Function, Output, Outputs};
use crate::error::{Error, Result};
use crate::fallback::Reason;
use crate::ops::{Op, Yields};
use crate::run::Array;

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("cdfnor", 4..=5, cdfnor)
            .outputs(2)
            .note("\"Mean\" and \"Std\"; numbers that are not finite"),
    ]
}

/// Of a point, the mean and the deviation.
static BELOW: Op = Op {
    name: "cdfnor",
    arity: 3,
    real: "erfc(($1 - $0) / $2 * sqrt(($R)0.5f)) / 2",
    cost: 60,
    ..Op::UNARY
};
static UNFIT_POINT: Op = Op {
    arity: 3,
    yields: Yields::Boolean,
    real: "!(isfinite($0 + $1 + $2) && $2 > 0)",
    ..Op::UNARY
};

/// Of the mean, the deviation, and the chances below and above. The lesser chance has more digits.
static QUANTILE: Op = Op {
    arity: 4,
    real: "$0 + $1 * copysign(ef_normal_tail_$R(fmin($2, $3)), $2 - $3)",
    cost: 200,
    ..BELOW
};
static UNFIT_CHANCES: Op = Op {
    arity: 4,
    real: "!(isfinite($0 + $1) && $1 > 0 && $2 > 0 && $3 > 0 && fmax($2, $3) <= 1 \
           && fabs($2 + $3 - 1) <= (sizeof($R) == 4 ? 0x1p-23f : 0x1p-52f))",
    ..UNFIT_POINT
};

fn cdfnor(call: &mut Call) -> Result<Outputs> {
    let (op, unfit) = match (call.text(0), call.args.len(), call.outputs) {
        (Some("PQ"), 4, _) => (&BELOW, &UNFIT_POINT),
        (Some("X"), 5, 1) => (&QUANTILE, &UNFIT_CHANCES),
        _ => return Err(Error::fallback(Reason::Form)),
    };
    let arrays = (1..call.args.len()).map(|k| reals(call, k)).collect::<Result<Vec<_>>>()?;
    let (operands, shape): (Vec<_>, _) = (arrays.iter().collect(), arrays[0].shape());
    if shape.rank() > 2 || arrays.iter().any(|array| array.shape() != shape) {
        return Err(Error::fallback(Reason::Size));
    }
    let mut outputs =
        gpu(unless_where(&Array::map(unfit, &operands)?, Array::map(op, &operands)?)?)?;
    if call.outputs > 1 {
        outputs.push(Output::Gpu(Array::map(&BELOW, &[operands[1], operands[0], operands[2]])?));
    }
    Ok(outputs)
}
