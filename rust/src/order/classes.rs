//! A loop that takes the classes of some labels in turn, as `find(label == k)` or `X(label == k, :)`.
//! One sort by label gives all their members, where each would cost two launches and a wait.

use super::radix;
use crate::array::host::numbers;
use crate::elem::Elem;
use crate::error::Result;
use crate::ops::operators::EQUAL;
use crate::ops::{Op, Yields};
use crate::run::{Array, Spare};
use crate::runtime::Attachment;
use crate::shape::Shape;
use std::cell::{Cell, OnceCell};

/// Whole labels from 0 up to this have a class. It is itself the class of all others.
const REST: usize = 255;
/// The sort takes as long as finding this many classes one by one.
const SORT_COST: usize = 3;

static CLASS: Op = Op {
    yields: Yields::Exactly(Elem::U8),
    real: "$0 >= 0 && $0 < 255 && $0 == floor($0) ? (uchar)$0 : 255",
    integer: "$0 >= 0 && $0 < 255 ? (uchar)$0 : 255",
    ..Op::UNARY
};

#[derive(Default)]
struct Classes {
    asked: Cell<usize>,
    /// The positions by class, and where each class ends among them.
    sorted: OnceCell<(Array, Vec<f64>)>,
}

impl Spare for Classes {
    fn bytes_alone(&self) -> usize {
        self.sorted.get().map_or(0, |sorted| sorted.0.bytes_held_alone())
    }
}

/// The length of the latest labels, and how many of their classes were asked for.
#[derive(Default)]
struct Latest(Cell<(usize, usize)>);

impl Attachment for Latest {}

/// Gives a mask its true positions, if it is such a class and the sort pays.
pub fn look_up(mask: &Array) -> Result<()> {
    let Some((labels, class)) = as_class(mask) else { return Ok(()) };
    let (classes, latest) = (labels.spare::<Classes>(), labels.device().attachment::<Latest>());
    let before = classes.asked.replace(classes.asked.get() + 1);
    let (len, asked) = latest.0.replace((labels.len(), before + 1));
    let expected = if before == 0 && len == labels.len() { asked } else { before };
    if classes.sorted.get().is_none()
        && expected >= SORT_COST
        && !labels.resolved_elem()?.is_complex()
    {
        let (positions, ends) = radix::sort_bytes(&Array::map(&CLASS, &[&labels.uncast()])?)?;
        let ends = numbers(&ends)?;
        classes.sorted.get_or_init(|| (positions, ends));
    }
    if let Some((positions, ends)) = classes.sorted.get() {
        let first = class.checked_sub(1).map_or(0.0, |previous| ends[previous]);
        let count = (ends[class] - first) as usize;
        mask.note_positions(positions.run_from(first as usize, Shape::column(count)?)?);
    }
    Ok(())
}

fn as_class(mask: &Array) -> Option<(Array, usize)> {
    let mut operands = mask.operands_of(&EQUAL).filter(|_| radix::suits(mask.device()))?;
    operands.sort_by_key(Array::len);
    let [class, labels] = operands.try_into().ok()?;
    let (value, imaginary) = class.as_constant()?.parts();
    let is_class = imaginary == 0.0 && value.fract() == 0.0 && (0.0..REST as f64).contains(&value);
    let suits = class.len() == 1 && labels.len() > 1 && labels.elem() != Elem::Bool;
    (is_class && suits && !mask.is_counted()).then_some((labels, value as usize))
}
