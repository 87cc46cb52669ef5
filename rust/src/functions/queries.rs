//! Questions about a matrix, whose answers are regular values, and the Scilab functions that
//! need no stand-in.

use super::{Call, Function, MANY, Output, Outputs, Role, Run, Value, sparse};
use crate::array::elementwise::truth;
use crate::array::reduce::holds;
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::fallback::{Fallback, Reason};
use crate::linalg::sparse::Sparse;
use crate::ops::operators::EQUAL;
use crate::ops::reductions::ALL;
use crate::run::{Array, Layout};
use crate::shape::Shape;
use smallvec::smallvec;

/// They read only the size, which the gateway's value carries.
const SIZE_ONLY: &[&str] = &[
    "length", "ndims", "isscalar", "isvector", "isrow", "iscolumn", "issquare", "ismatrix",
    "issparse",
];

/// They store their arguments, pass them on, or look at containers and names only.
const TRANSPARENT: &[&str] = &[
    "list",
    "tlist",
    "mlist",
    "struct",
    "fieldnames",
    "definedfields",
    "isfield",
    "isstruct",
    "iscell",
    "lstcat",
    "lstsize",
    "deal",
    "typeof",
    "disp",
    "exists",
    "isdef",
    "clear",
    "clearglobal",
    "global",
    "pause",
    "resume",
    "return",
    "where",
    "who",
    "%s_outline",
    "%b_outline",
    "%i_outline",
    "%sp_outline",
    "%type_dims_outline",
];

/// They store or show their other arguments, but read the first.
const STORES_AT: &[&str] = &["getfield", "setfield", "makecell", "print"];

/// The rows and columns that a display shows.
const CORNER: [usize; 2] = [10, 6];

pub fn rows() -> Vec<Function> {
    let named = |role, names: &'static [&str], run: Run| {
        names.iter().map(move |name| Function::new(role, name, 0..=MANY, run).outputs(MANY))
    };
    let query = |name, run| Function::new(Role::Query, name, 1..=1, run);
    let mut rows = vec![
        query("isempty", |call| {
            let sparse = call.resource::<Sparse>(0).map(|sparse| sparse.dims().contains(&0));
            let empty = sparse.or(call.shape(0).map(|shape| shape.len() == 0));
            Output::boolean(empty.ok_or(Error::fallback(Reason::Type))?).only()
        }),
        query("type", type_code),
        Function::replaces("isequal", 2..=MANY, is_equal),
        Function::own("%gpu_precision", 1..=1, |call| {
            let sparse = call.resource::<Sparse>(0).map(|sparse| Ok(sparse.elem()));
            let elem = sparse.unwrap_or_else(|| call.array(0).map(|array| array.elem()))?;
            Output::text(if elem.is_single() { "single" } else { "" }).only()
        }),
        Function::hook("comparison", 2..=2, is_equal),
        Function::hook("condition", 1..=1, |call| {
            let array = call.array(0)?.uncast();
            Output::boolean(array.len() > 0 && holds(&ALL, &truth(&array)?)?).only()
        }),
        Function::hook("display", 1..=1, describe).outputs(2),
    ];
    rows.extend(named(Role::Query, SIZE_ONLY, size_only));
    rows.extend(named(Role::Transparent, TRANSPARENT, |_| {
        Err(Error::Declined(Fallback::Unchanged))
    }));
    rows.extend(named(Role::Query, STORES_AT, |call| match call.args[0] {
        Value::Gpu { .. } => Err(Error::fallback(Reason::NoDeviceVersion)),
        _ => Err(Error::Declined(Fallback::Unchanged)),
    }));
    rows
}

/// A dimension that is given as a GPU value has to be fetched.
pub(super) fn size_only(call: &mut Call) -> Result<Outputs> {
    let fetches = call.args.iter().skip(1).any(|value| matches!(value, Value::Gpu { .. }));
    Err(if fetches { Error::fallback(Reason::Form) } else { Error::Declined(Fallback::Unchanged) })
}

/// The code of the regular matrix, so that a program's own argument checks pass.
fn type_code(call: &mut Call) -> Result<Outputs> {
    match &call.args[0] {
        Value::Gpu { array, .. } if array.elem().is_float() => Output::number(1.0).only(),
        Value::Gpu { array, .. } if array.elem() == Elem::Bool => Output::number(4.0).only(),
        Value::Gpu { .. } => Output::number(8.0).only(),
        _ if sparse::is_sparse(call, 0) => Output::number(sparse::TYPE_CODE).only(),
        _ => Err(Error::Declined(Fallback::Unchanged)),
    }
}

/// A single equals a double when it widens to it, as it would once fetched.
fn is_equal(call: &mut Call) -> Result<Outputs> {
    let shapes: Vec<_> = (0..call.args.len())
        .map(|k| call.shape(k).ok_or(Error::fallback(Reason::Type)))
        .collect::<Result<_>>()?;
    if shapes.iter().any(|shape| shape != &shapes[0]) || shapes[0].len() == 0 {
        return Output::boolean(shapes.iter().all(|shape| shape.len() == 0)).only();
    }
    let first = call.array_in(0, false)?;
    for k in 1..call.args.len() {
        let other = call.array_in(k, false)?;
        let (a, b) = (first.elem().real(), other.elem().real());
        let pair = if a == b {
            [first.clone(), other]
        } else {
            [first.cast(Elem::F64), other.cast(Elem::F64)]
        };
        if a.on_host() != b.on_host() || !holds(&ALL, &Array::map(&EQUAL, &[&pair[0], &pair[1]])?)?
        {
            return Output::boolean(false).only();
        }
    }
    Output::boolean(true).only()
}

/// A heading, and the corner of the matrix to show below it.
fn describe(call: &mut Call) -> Result<Outputs> {
    if let Value::Resource(resource) = &call.args[0] {
        return Output::text(resource.describe()?).only();
    }
    let array = call.array(0)?;
    let shape = array.shape();
    let mut heading = format!("{shape} {} GPU matrix", array.resolved_elem()?.name());
    if array.len() <= CORNER[0] * CORNER[1] {
        return Ok(smallvec![Output::text(heading), Output::Fetch(array)]);
    }
    let [rows, columns] = [0, 1].map(|axis| shape.dim(axis).min(CORNER[axis]));
    heading += &format!(", showing (1:{rows}, 1:{columns}{})", ", 1".repeat(shape.rank() - 2));
    let layout = Layout::strided(0, [(rows, 1), (columns, shape.rows() as i64)]);
    Ok(smallvec![
        Output::text(heading),
        Output::Fetch(array.view(Shape::new(&[rows, columns])?, layout)?)
    ])
}
