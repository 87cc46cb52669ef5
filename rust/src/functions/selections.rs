//! `x(mask)` on its way to `y(mask) = ...` or to `sum`, which need not know how many elements it has.
//!
//! Counting them takes a launch and a wait, and ends all fusion. So where the gateway sees in the
//! statement that only the core will read the selection, it stays the whole matrix and its mask.

use super::call::gpu;
use super::{Call, Form, Function, Output, Outputs, Resource, Value, singularities};
use crate::array::elementwise::empty_like;
use crate::array::extract::linear_shape;
use crate::array::insert::assign_under;
use crate::array::subscript::Written;
use crate::dialect::Settings;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::graph::Array;
use crate::ops::Op;
use crate::ops::operators::{SELECT, UNDER_MASK};
use crate::shape::Shape;
use smallvec::SmallVec;
use std::any::Any;
use std::rc::Rc;

/// With one scalar at most, these give an empty result of an empty selection, and no error.
const BY_ELEMENT: &[&str] =
    &["a + b", "a - b", "a .* b", "a ./ b", "a .^ b", "a < b", "a > b", "a <= b", "a >= b", "-a"];

pub struct Selection {
    /// Of the mask's length, and shaped as the selection would be if it took everything.
    whole: Array,
    mask: Array,
}

impl Resource for Selection {
    fn form(&self) -> (Form, Elem) {
        (Form::Dense, self.whole.elem())
    }

    fn shape(&self) -> Shape {
        self.whole.shape().clone()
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
pub fn select(source: &Array, index: &Written) -> Result<Option<Output>> {
    let suits = |mask: &&Array| mask.len() == source.len() && !mask.is_counted();
    let Some(mask) =
        index.gpu_mask().filter(suits).filter(|_| source.len() > 1 && source.elem().is_float())
    else {
        return Ok(None);
    };
    let whole =
        source.whole_under(mask)?.reshape(linear_shape(source.shape(), index, source.len())?);
    Ok(Some(Output::Resource(Rc::new(Selection { whole, mask: mask.clone() }))))
}

impl Selection {
    fn of<'a>(value: &'a Value) -> Option<&'a Self> {
        match value {
            Value::Resource(resource) => (&**resource as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    fn counted(&self) -> Result<Array> {
        let shape = match self.mask.count()? {
            0 => return Ok(empty_like(&self.whole)),
            count if self.whole.shape().rows() == 1 => Shape::row(count)?,
            count => Shape::column(count)?,
        };
        Ok(self.whole.compact(&self.mask, shape))
    }

    /// With a real number outside the mask.
    fn padded(&self, select: &'static Op, number: Scalar) -> Result<Array> {
        let padded =
            Array::map(select, &[&self.mask, &self.whole, &self.whole.scalar_like(number)])?;
        Ok(padded.reshape(self.shape()))
    }

    /// Whether a function works on each element by itself, given only such selections and floats.
    fn is_mapped_by(&self, function: &Function, args: &[Value]) -> bool {
        let is_alike = |value: &Value| match (Self::of(value), value) {
            (Some(other), _) => {
                other.mask.is_same_mask(&self.mask) && other.whole.shape() == self.whole.shape()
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
        return singularities::run(call);
    };
    let mut run_on = |replace: &dyn Fn(&Selection) -> Result<Array>| {
        let replaced = |value| match Selection::of(value) {
            Some(selection) => Ok(Value::Gpu { array: replace(selection)?, temporary: true }),
            None => Ok(value.clone()),
        };
        let args: SmallVec<[_; 3]> = args.iter().map(replaced).collect::<Result<_>>()?;
        singularities::run(&mut Call {
            function,
            args: &args,
            outputs: call.outputs,
            session: call.session,
        })
    };
    let Selection { whole, mask } = selection;
    // An empty selection would be real, whatever was done to it.
    let is_real = !whole.elem().is_complex();
    match (function.name, args) {
        ("insertion", [Value::Gpu { array: index, .. }, _, Value::Gpu { array: target, .. }])
            if index.is_same_mask(mask)
                && index.len() == target.len()
                && target.elem().is_float()
                && (is_real || target.stays_complex()) =>
        {
            gpu(assign_under(mask, whole, target)?)
        }
        ("sum", [_]) if is_real => run_on(&|_| selection.padded(&UNDER_MASK, Scalar::ZERO)),
        _ if selection.is_mapped_by(function, args) => {
            // Elements outside the mask must not make the result complex, or be refused.
            let takes_any = function.op.is_none() && function.name != "a .^ b";
            let mut results = run_on(&|each| match takes_any {
                true => Ok(each.whole.clone()),
                false => each.padded(&SELECT, Scalar::ONE),
            })?;
            for result in &mut results {
                if let Output::Gpu(whole) = result {
                    whole.keep_within_limits()?;
                    *result = Output::Resource(Rc::new(Selection {
                        whole: whole.clone(),
                        mask: mask.clone(),
                    }));
                }
            }
            Ok(results)
        }
        _ => run_on(&Selection::counted),
    }
}
