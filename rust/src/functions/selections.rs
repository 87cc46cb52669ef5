//! `x(mask)` on its way to `y(mask) = ...` or to `sum`, which need not know how many elements it has.
//!
//! Counting them takes a launch and a wait, and ends all fusion. So where the gateway sees in the
//! statement that only the core will read the selection, it stays the whole matrix and its mask.

use super::call::gpu;
use super::{Call, Form, Function, Output, Outputs, Resource, Value, precision};
use crate::array::elementwise::empty_like;
use crate::array::extract::linear_shape;
use crate::array::insert::assign_under;
use crate::array::subscript::IndexArg;
use crate::dialect::Settings;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::run::{Array, Masked};
use crate::shape::Shape;
use smallvec::SmallVec;
use std::any::Any;
use std::rc::Rc;

/// With one scalar at most, these give an empty result of an empty selection, and no error.
const BY_ELEMENT: &[&str] =
    &["a + b", "a - b", "a .* b", "a ./ b", "a .^ b", "a < b", "a > b", "a <= b", "a >= b", "-a"];

/// A selection is a masked value that has no length yet. Its full matrix is shaped as the selection would
/// be if it took everything.
pub struct Selection(Masked);

impl Resource for Selection {
    fn form(&self) -> (Form, Elem) {
        (Form::Dense, self.0.full.elem())
    }

    fn shape(&self) -> Shape {
        self.0.full.shape().clone()
    }

    fn bytes(&self) -> usize {
        0
    }

    fn describe(&self) -> Result<String> {
        Ok("a selection".into())
    }

    fn fetch(&self) -> Result<Output> {
        self.counted().map(Output::Fetch)
    }
}

/// The selection uncounted, unless the index is no such mask or its count is known.
pub fn select(source: &Array, index: &IndexArg) -> Result<Option<Output>> {
    let suits = |mask: &&Array| mask.len() == source.len() && !mask.is_counted();
    let holds_floats = source.elem().is_float() && source.integer_backing().is_none();
    let Some(mask) = index.gpu_mask().filter(suits).filter(|_| source.len() > 1 && holds_floats)
    else {
        return Ok(None);
    };
    let masked = source.under(mask)?;
    let full = masked.full.reshape(linear_shape(source.shape(), index, source.len())?);
    Ok(Some(Output::Resource(Rc::new(Selection(masked.with_full(full))))))
}

impl Selection {
    fn of<'a>(value: &'a Value) -> Option<&'a Self> {
        match value {
            Value::Resource(resource) => (&**resource as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    fn counted(&self) -> Result<Array> {
        let shape = match self.0.mask.count()? {
            0 => return Ok(empty_like(&self.0.full)),
            count if self.0.full.shape().rows() == 1 => Shape::row(count)?,
            count => Shape::column(count)?,
        };
        Ok(Array::from_masked(self.0.clone(), shape))
    }

    /// Whether a function works on each element by itself, given only such selections and floats.
    fn is_mapped_by(&self, function: &Function, args: &[Value]) -> bool {
        let is_alike = |value: &Value| match (Self::of(value), value) {
            (Some(other), _) => {
                other.0.mask.is_same_value(&self.0.mask)
                    && other.0.full.shape() == self.0.full.shape()
            }
            (None, Value::Host(host)) => host.len() == 1 && host.elem.is_float(),
            _ => false,
        };
        let scalar = |k: usize| args.get(k).is_some_and(|arg| Self::of(arg).is_none());
        let is_by_element = match function.name {
            "a * b" => scalar(0) || scalar(1),
            "a / b" => scalar(1),
            "a + b" | "a - b" if scalar(0) || scalar(1) => !Settings::current().notices_empty_terms,
            name => BY_ELEMENT.contains(&name) || function.is_by_element(),
        };
        is_by_element && args.iter().all(is_alike)
    }
}

/// Runs a call, whose arguments may include selections.
pub fn run(call: &mut Call) -> Result<Outputs> {
    let (function, args) = (call.function, call.args);
    let Some(selection) = args.iter().find_map(Selection::of) else {
        return precision::run(call);
    };
    let mut run_on = |replace: &dyn Fn(&Selection) -> Result<Array>| {
        let replaced = |value| match Selection::of(value) {
            Some(selection) => Ok(Value::Gpu { array: replace(selection)?, temporary: true }),
            None => Ok(value.clone()),
        };
        let args: SmallVec<[_; 3]> = args.iter().map(replaced).collect::<Result<_>>()?;
        precision::run(&mut Call {
            function,
            args: &args,
            outputs: call.outputs,
            session: call.session,
        })
    };
    let Masked { full, mask, .. } = &selection.0;
    // An empty selection would be real, whatever was done to it.
    let is_real = !full.elem().is_complex();
    match (function.name, args) {
        ("insertion", [Value::Gpu { array: index, .. }, _, Value::Gpu { array: target, .. }])
            if index.is_same_value(mask)
                && index.len() == target.len()
                && target.elem().is_float()
                && (is_real || target.stays_complex()) =>
        {
            gpu(assign_under(mask, full, target)?)
        }
        ("sum", [_]) if is_real => run_on(&|_| Ok(selection.0.padded(Scalar::ZERO))),
        _ if selection.is_mapped_by(function, args) => {
            let is_partial = function.op.is_some() || function.name == "a .^ b";
            let mut results = run_on(&|each| Ok(each.0.as_operand(is_partial)))?;
            for result in &mut results {
                if let Output::Gpu(full) = result {
                    full.keep_within_limits()?;
                    *result =
                        Output::Resource(Rc::new(Selection(selection.0.with_full(full.clone()))));
                }
            }
            Ok(results)
        }
        _ => run_on(&Selection::counted),
    }
}
