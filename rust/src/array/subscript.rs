//! One index of an extraction, insertion or deletion. One-based positions become zero-based here,
//! except in lists, which a kernel reads as Scilab wrote them.

use super::host::Host;
use super::progression::as_whole_progression;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::run::{Array, Axis, IndexFacts, Layout, Pick};
use crate::runtime::{Device, copying, require_host_room};
use crate::shape::{Dims, MAX_LEN, Shape, strides};
use smallvec::SmallVec;
use std::rc::Rc;

/// An index as it was written.
#[derive(Clone)]
pub enum IndexArg<'a> {
    Colon,
    Range { start: f64, step: f64, count: usize },
    Host(Host<'a>),
    Gpu(Array),
}

#[derive(Clone)]
pub enum Positions {
    Even {
        start: usize,
        step: i64,
    },
    /// All from the first to the count, beginning at this one.
    Rolled(usize),
    Listed {
        list: Array,
        distinct: bool,
    },
}

#[derive(Clone)]
pub struct Subscript {
    pub positions: Positions,
    pub count: usize,
    /// The greatest one-based position if it passes the extent; otherwise at most the extent.
    pub bound: usize,
}

impl IndexArg<'_> {
    /// Like Scilab, counts an end that is missed by rounding alone.
    pub fn range(start: f64, step: f64, end: f64) -> Result<Self> {
        let steps =
            if step == 0.0 { -1.0 } else { (end - start) / step * (1.0 + 4.0 * f64::EPSILON) };
        let count = (steps < MAX_LEN as f64).then(|| (steps.floor() + 1.0) as usize);
        // Scilab checks the end of a falling range, even if no element reaches it.
        let count = count.filter(|&count| count == 0 || step > 0.0 || end >= 1.0);
        Ok(Self::Range { start, step, count: count.ok_or(Error::INDEX)? })
    }

    /// The index as a boolean matrix on the device, if it is one.
    pub fn gpu_mask(&self) -> Option<&Array> {
        match self {
            Self::Gpu(mask) if mask.elem() == Elem::Bool => Some(mask),
            _ => None,
        }
    }

    /// The size and type of an index that is a matrix.
    pub fn as_matrix(&self) -> Option<(&Shape, Elem)> {
        match self {
            Self::Host(host) => Some((&host.shape, host.elem)),
            Self::Gpu(array) => Some((array.shape(), array.elem())),
            _ => None,
        }
    }

    pub fn resolve(&self, device: &Rc<Device>, extent: usize) -> Result<Subscript> {
        match self {
            Self::Colon => Ok(Subscript::even(0, 1, extent)),
            &Self::Range { start, step, count } if count < 2 || step.fract() == 0.0 => {
                if count == 0 {
                    return Ok(Subscript::even(0, 1, 0));
                }
                let step = if count == 1 { 1.0 } else { step };
                position(start + step * (count - 1) as f64)?;
                Ok(Subscript::even(position(start)? as usize - 1, step as i64, count))
            }
            &Self::Range { start, step, count } => {
                Subscript::listed(device, (0..count).map(|k| start + step * k as f64))
            }
            Self::Host(host) => Subscript::on_host(host, device),
            Self::Gpu(empty) if empty.len() == 0 => Ok(Subscript::even(0, 1, 0)),
            Self::Gpu(mask) if mask.elem() == Elem::Bool => {
                Subscript::on_device(&mask.positions()?, extent)
            }
            Self::Gpu(list) => match as_whole_progression(list).filter(|even| even.1 != 0.0) {
                Some((start, step)) => {
                    Self::Range { start, step, count: list.len() }.resolve(device, extent)
                }
                None => Subscript::on_device(list, extent),
            },
        }
    }
}

/// Uploads a regular matrix that serves as an index, with what the host can tell of its positions.
pub fn upload_index(host: &Host, device: &Rc<Device>) -> Result<Array> {
    let is_whole = host.elem == Elem::F64 && host.numbers().all(|x| x.fract() == 0.0);
    let subscript = if is_whole { Some(Subscript::on_host(host, device)?) } else { None };
    let Some(Subscript { positions: Positions::Listed { list, distinct }, count, bound }) =
        subscript
    else {
        return host.operand(device, false);
    };
    let index = list.reshape(host.shape.clone()).cast(Elem::F64);
    let distinct_run = if distinct { count } else { 1 };
    index.facts().as_index.set(Some(IndexFacts { bound, tight: true, distinct_run }));
    Ok(index)
}

fn position(value: f64) -> Result<u32> {
    if value >= MAX_LEN as f64 {
        Err(Error::Scilab("variable size exceeded : less than 2147483647 expected."))
    } else if value >= 1.0 {
        Ok(value as u32)
    } else {
        Err(Error::INDEX)
    }
}

impl Subscript {
    pub fn even(start: usize, step: i64, count: usize) -> Self {
        let last = start as i64 + step * (count as i64 - 1);
        let bound = if count == 0 { 0 } else { start.max(last as usize) + 1 };
        Self { positions: Positions::Even { start, step }, count, bound }
    }

    fn listed(device: &Rc<Device>, positions: impl Iterator<Item = f64> + Clone) -> Result<Self> {
        // A list that grows may take twice its size.
        let most = positions.size_hint().1.unwrap_or(MAX_LEN);
        require_host_room(most * (2 * size_of::<u32>() + size_of::<bool>()))?;
        // Without an early exit these loops compile to vector instructions.
        let is_valid = |value: f64| (1.0..MAX_LEN as f64).contains(&value);
        let list: Vec<u32> =
            positions.clone().map(|value| if is_valid(value) { value as u32 } else { 0 }).collect();
        let (lowest, bound) =
            list.iter().fold((u32::MAX, 0), |(low, high), &each| (low.min(each), high.max(each)));
        if lowest == 0 {
            positions.clone().try_for_each(|value| position(value).map(drop))?;
        }
        let steps =
            list.iter().zip(list.iter().skip(1)).map(|(&from, &to)| to as i32 - from as i32);
        let (least, greatest) =
            steps.fold((i32::MAX, i32::MIN), |(low, high), step| (low.min(step), high.max(step)));
        let (count, bound, distinct) = (list.len(), bound as usize, least > 0 || greatest < 0);
        if count < 2 || (least == greatest && distinct) {
            let first = list.first().map_or(0, |&first| first as usize - 1);
            return Ok(Self::even(first, if count < 2 { 1 } else { least.into() }, count));
        }
        let (first, is_onto) = (list[0], lowest == 1 && bound == count);
        if is_onto
            && greatest == 1
            && list.iter().copied().eq((first..=bound as u32).chain(1..first))
        {
            return Ok(Self { positions: Positions::Rolled(first as usize - 1), count, bound });
        }
        let is_permutation = || {
            let mut seen = vec![false; count];
            list.iter().all(|&each| !std::mem::replace(&mut seen[each as usize - 1], true))
        };
        let distinct = distinct || (is_onto && is_permutation());
        let bytes: &[u8] = bytemuck::cast_slice(&list);
        let buffer = device.upload_shared(bytes.len(), copying(bytes))?;
        let list = Array::from_buffer(device, Shape::column(count)?, Elem::U32, buffer);
        Ok(Self { positions: Positions::Listed { list, distinct }, count, bound })
    }

    fn on_host(host: &Host, device: &Rc<Device>) -> Result<Self> {
        if host.elem.is_complex() {
            return Err(Error::INDEX);
        } else if host.elem == Elem::Bool {
            let chosen = (1..).zip(host.numbers()).filter(|each| each.1 != 0.0);
            return Self::listed(device, chosen.map(|each| f64::from(each.0)));
        } else if host.len() == 1 {
            return Ok(Self::even(position(host.get(0).parts().0)? as usize - 1, 1, 1));
        }
        match host.as_progression().filter(|even| even.1 != 0.0 && even.1.fract() == 0.0) {
            Some((start, step)) => {
                IndexArg::Range { start, step, count: host.len() }.resolve(device, 0)
            }
            None => match host.doubles() {
                Some(doubles) => Self::listed(device, doubles.iter().copied()),
                None => Self::listed(device, host.numbers()),
            },
        }
    }

    fn on_device(list: &Array, extent: usize) -> Result<Self> {
        if list.len() == 0 {
            return Ok(Self::even(0, 1, 0));
        }
        let facts = match list.facts().as_index.get() {
            Some(facts) if facts.tight || facts.bound <= extent => facts,
            None if list.lies_within(extent)? => {
                IndexFacts { bound: extent, tight: false, distinct_run: 1 }
            }
            known => IndexFacts {
                bound: greatest_position(list)?,
                tight: true,
                distinct_run: known.map_or(1, |facts| facts.distinct_run),
            },
        };
        list.facts().as_index.set(Some(facts));
        let positions =
            Positions::Listed { list: list.uncast(), distinct: facts.distinct_run >= list.len() };
        Ok(Self { positions, count: list.len(), bound: facts.bound })
    }
}

/// Checks every position of a list on the device.
fn greatest_position(list: &Array) -> Result<usize> {
    if list.resolved_elem()?.is_complex() {
        return Err(Error::INDEX);
    }
    let [least, greatest] = list.uncast().extremes(Scalar::ZERO)?;
    position(least)?;
    Ok(position(greatest)? as usize)
}

pub fn counts(subscripts: &[Subscript]) -> Dims {
    subscripts.iter().map(|subscript| subscript.count).collect()
}

/// Where the subscripts lead in a dense array of these extents.
pub fn layout(subscripts: &[Subscript], extents: &[usize]) -> Layout {
    let mut offset = 0;
    let axis = |(subscript, stride): (&Subscript, i64)| match &subscript.positions {
        Positions::Even { start, step } => {
            offset += *start as i64 * stride;
            Axis::new(subscript.count, step * stride)
        }
        Positions::Rolled(shift) => {
            Axis { len: subscript.count, stride, pick: Pick::Rolled(*shift) }
        }
        Positions::Listed { list, .. } => {
            let pick = Pick::Gathered { list: list.clone(), bound: subscript.bound };
            Axis { len: subscript.count, stride, pick }
        }
    };
    let axes: SmallVec<[_; 4]> = subscripts.iter().zip(strides(extents)).map(axis).collect();
    Layout::new(offset, axes)
}

pub fn resolve_all(
    indices: &[IndexArg],
    device: &Rc<Device>,
    extents: &[usize],
) -> Result<SmallVec<[Subscript; 3]>> {
    let mut all = SmallVec::new();
    for (index, &extent) in indices.iter().zip(extents) {
        all.push(index.resolve(device, extent)?);
    }
    Ok(all)
}
