//! Estimates Scilab's work on a call, from the function and the sizes of its arguments.

use super::{Form, Function, Role, Value, grids};
use crate::array::subscript::IndexArg;
use crate::placement::{Cost, Work};
use crate::shape::Shape;

/// The functions whose cost is not the default for their role.
#[rustfmt::skip]
const COSTS: &[(Cost, &[&str])] = &[
    (Cost::None, &["isreal", "inttype"]),
    (Cost::Filled(2.0), &["zeros", "ones", "eye"]),
    (Cost::Filled(15.0), &["rand", "grand", "model"]),
    (Cost::Range, &["range"]),
    (Cost::Spaced, &["linspace", "logspace"]),
    (Cost::Grid, &["meshgrid", "ndgrid", "kron", "a .*. b"]),
    (Cost::Tiled, &["repmat"]),
    (Cost::Mapped(1.0), &["matrix", "squeeze", "real", "imag", "double", "full", "send"]),
    (Cost::Mapped(3.0), &["cat", "permute", "gpuAdd"]),
    (Cost::Mapped(15.0), &["a .^ b", "a ^ b"]),
    (Cost::Mapped(30.0), &["conv", "conv2", "convol", "filter", "interp1", "interp2d", "linear_interpn", "cdfnor"]),
    (Cost::Reduced(1.0), &["and", "or", "isequal", "comparison", "condition", "trace"]),
    (Cost::Reduced(2.0), &["sum", "prod", "mean", "max", "min", "norm", "nnz", "find"]),
    (Cost::Reduced(8.0), &["stdev", "variance", "histc", "dsearch"]),
    (Cost::Extraction, &["extraction", "selection"]),
    (Cost::Insertion, &["insertion"]),
    (Cost::Product, &["a * b"]),
    (Cost::Sorted(1.5), &["fft", "fftw", "ifft", "fft2", "dct", "idct"]),
    (Cost::Sorted(5.0), &["gsort", "median", "unique"]),
    (Cost::Factored, &["a \\ b", "a / b", "lsq", "inv", "det", "lu", "chol", "qr", "expm", "svd", "pinv"]),
];

/// Scilab's indexing takes this long for each element.
const INDEXING: f64 = 5.0;
/// Converting an entry from or to Scilab's sparse format takes as long as transferring this many bytes.
const SPARSE_ENTRY_BYTES: usize = 160;

pub fn cost_of(function: &Function) -> Cost {
    let listed = COSTS.iter().find(|(_, names)| names.contains(&function.name));
    listed.map_or_else(
        || match (function.op, function.role) {
            (Some(op), _) => Cost::Mapped(2.0 + op.cost as f64 / 2.0),
            (_, Role::UnaryOperator | Role::BinaryOperator) => Cost::Mapped(2.0),
            // Most of these are macros, of several operations.
            (_, Role::Replaces) => Cost::Mapped(6.0),
            _ => Cost::None,
        },
        |listed| listed.0,
    )
}

/// Returns the work of a call, unless the device has no use for such arguments.
pub fn work_of(function: &Function, args: &[Value]) -> Option<Work> {
    let lens = || args.iter().filter_map(Value::shape).map(|shape| shape.len() as f64);
    let largest = || lens().fold(0.0, f64::max);
    let product = |values: &[Value]| values.iter().map_while(size).product::<f64>();
    if args.iter().any(|arg| sparse_entries(arg).is_some()) {
        let entries = args.iter().filter_map(sparse_entries).sum::<usize>() as f64;
        let dense = args.iter().filter(|arg| sparse_entries(arg).is_none()).find_map(Value::shape);
        return match (function.cost, dense) {
            (Cost::Product, Some(dense)) => {
                Some(Work::over(entries * dense.rows().min(dense.columns()) as f64, 3.0))
            }
            (Cost::Product | Cost::Mapped(_) | Cost::Reduced(_), _) => {
                Some(Work::over(entries, 20.0))
            }
            _ => None,
        };
    }
    Some(match (function.cost, args) {
        (Cost::Filled(each), [first, second, ..]) if size(first).and(size(second)).is_some() => {
            Work::over(product(args), each)
        }
        (Cost::Filled(each), [model, ..]) => Work::over(model.shape()?.len() as f64, each),
        (Cost::Range, [start, step, end]) => Work::over(
            grids::range_len([start.number()?, step.number()?, end.number()?])? as f64,
            3.0,
        ),
        (Cost::Spaced, _) => Work::over(largest() * args.get(2).map_or(Some(100.0), size)?, 6.0),
        (Cost::Grid, [_]) => Work::over(largest().powi(2), 8.0),
        (Cost::Grid, _) => Work::over(lens().product(), 8.0),
        (Cost::Tiled, [tile, counts @ ..]) => {
            let copies = match counts {
                [Value::Host(list)] if list.len() > 1 => list.numbers().product(),
                [_] => product(counts).powi(2),
                _ => product(counts),
            };
            Work::over(tile.shape()?.len() as f64 * copies, 6.0)
        }
        (Cost::Mapped(each), _) => Work::over(largest(), each),
        (Cost::Reduced(each), _) => Work::over(largest(), each).waiting(args.len() == 1),
        (Cost::Extraction, [indices @ .., matrix]) => {
            let len = indexed_len(indices, &matrix.shape()?)?;
            Work::over(len, INDEXING).waiting(len <= 1.0)
        }
        // A deletion copies the rest of the matrix.
        (Cost::Insertion, [.., value, matrix]) if value.shape()?.len() == 0 => {
            Work::over(matrix.shape()?.len() as f64, INDEXING)
        }
        (Cost::Insertion, [indices @ .., value, matrix]) => {
            let len = indexed_len(indices, &matrix.shape()?)?;
            Work::over(len.max(value.shape()?.len() as f64), INDEXING)
        }
        (Cost::Product | Cost::Factored, [a, b]) if is_scaling(function, a, b) => {
            Work::over(largest(), 2.0)
        }
        (Cost::Product, [a, b]) => {
            let (a, b) = (a.shape()?, b.shape()?);
            Work::product([a.rows(), a.columns(), b.columns()].map(|len| len as f64))
        }
        (Cost::Sorted(each), _) => Work::sorting(largest(), each),
        (Cost::Factored, _) => {
            let shape = args.iter().filter_map(Value::shape).max_by_key(Shape::len)?;
            Work::factoring(shape.rows() as f64, shape.columns() as f64)
        }
        _ => return None,
    })
}

/// Returns the bytes of a dense matrix that takes as long to transfer as the value does.
pub fn priced_bytes(value: &Value) -> usize {
    sparse_entries(value).map_or_else(|| value.bytes(), |entries| entries * SPARSE_ENTRY_BYTES)
}

/// Counts the elements that the indices pick from a matrix, taking a mask to pick all.
pub fn indexed_len(indices: &[Value], matrix: &Shape) -> Option<f64> {
    let count = |(axis, index): (usize, &Value)| match *index {
        Value::Identity(..) => Some(matrix.seen_through(indices.len())[axis]),
        Value::Range { start, step, end } => match IndexArg::range(start, step, end) {
            Ok(IndexArg::Range { count, .. }) => Some(count),
            _ => None,
        },
        _ => index.shape().map(|shape| shape.len()),
    };
    indices.iter().enumerate().map(|each| count(each).map(|count| count as f64)).product()
}

fn size(value: &Value) -> Option<f64> {
    value.number().filter(|&size| size >= 0.0)
}

fn is_scaling(function: &Function, a: &Value, b: &Value) -> bool {
    let is_scalar = |value: &Value| value.shape().is_some_and(|shape| shape.len() == 1);
    function.role == Role::BinaryOperator && (is_scalar(a) || is_scalar(b))
}

fn sparse_entries(value: &Value) -> Option<usize> {
    match value {
        Value::Sparse(host) => Some(host.values.len()),
        Value::Resource(resource) if matches!(resource.form().0, Form::Sparse) => {
            Some(resource.bytes() / (size_of::<f64>() + size_of::<u32>()))
        }
        _ => None,
    }
}

#[test]
fn every_name_has_a_row() {
    for name in COSTS.iter().flat_map(|listed| listed.1) {
        assert!(super::TABLE.iter().any(|row| row.name == *name), "{name}");
    }
}
