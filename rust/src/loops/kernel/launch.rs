//! Launches a planned kernel on new buffers, and reads its report. The matrices that it began with stay intact.

use super::nest::Nest;
use super::plan::{Border, Mode, Plan};
use super::text::{KERNEL_NAME, Parameter, STATUS_WORDS, Text, group_words};
use crate::array::arrange::resize;
use crate::codegen::fixed::Fixed;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::loops::Written;
use crate::loops::ir::{ArrayInfo, NoteId, Program};
use crate::loops::matrix::Matrix;
use crate::loops::prim::Word;
use crate::loops::workspace::Resident;
use crate::ops::operators::ADD;
use crate::run::{Array, evaluate_all};
use crate::runtime::{Arg, Buffer, Device, Range};
use std::rc::Rc;

/// Each compute unit gets at most so many work-groups, whose work-items take several rounds each.
const GROUPS_PER_UNIT: usize = 32;
/// Each work-group's partial results are downloaded, so a kernel that has some gets fewer groups.
const REPORTING_GROUPS_PER_UNIT: usize = 16;
const GPU_GROUP_SIZE: usize = 128;

static COPY_BORDER: Fixed = Fixed("copy_border", &[include_str!("border.cl")]);

pub enum Launched {
    /// It has the values of the program's variables, and the new matrix of each binding that was written.
    Done(Vec<Word>, Vec<(usize, Written)>),
    /// This round, counted from the launch's first, is the earliest that trapped.
    Trapped(usize, NoteId),
    OutOfFuel(usize),
}

pub struct Launch<'a> {
    pub device: &'a Rc<Device>,
    pub program: &'a Program,
    pub nest: &'a Nest,
    pub plan: &'a Plan<'a>,
    pub first: usize,
    pub fuel: usize,
}

/// A CPU runs a work-group on one core, so there each work-item is a group and takes neighbouring rounds.
pub fn group_size(device: &Device, nest: &Nest) -> usize {
    if nest.is_serial || device.info.is_cpu { 1 } else { device.group_size().min(GPU_GROUP_SIZE) }
}

impl Launch<'_> {
    fn matrix(&self, info: &ArrayInfo) -> Option<&Resident<'_>> {
        self.plan.entry.found[info.source.or(info.target)?].content.matrix()
    }

    /// Returns an array as it is before the rounds, on the device and padded to its final size.
    fn old(&self, info: &ArrayInfo) -> Result<Array> {
        let matrix = self.matrix(info).ok_or(Error::INDEX)?;
        let zeros = Array::constant(self.device, matrix.shape.clone(), Scalar::ZERO, info.elem);
        let old = match (&matrix.device, &matrix.host) {
            (Some(array), _)
                if Rc::ptr_eq(array.device(), self.device) && array.elem() == info.elem =>
            {
                array.clone()
            }
            (_, Some(host)) if host.len() > 0 => host.upload(self.device, info.elem.is_single())?,
            (Some(array), None) if array.len() > 0 => return Err(Error::MixedDevices),
            _ => return Ok(zeros),
        };
        old.note_read(false);
        if *old.shape() == matrix.shape {
            Ok(old)
        } else {
            resize(&old, &matrix.shape, &old.scalar_like(Scalar::ZERO))
        }
    }

    pub fn run(&self, text: &Text) -> Result<Launched> {
        let (device, program, plan) = (self.device, self.program, self.plan);
        let mut olds = Vec::new();
        for ((info, mode), border) in
            program.arrays.iter().zip(&plan.layout.modes).zip(&plan.borders)
        {
            let is_needed = border.is_some()
                || !matches!(mode, Mode::Unused | Mode::Cells { reads_old: false });
            olds.push(is_needed.then(|| self.old(info)).transpose()?);
        }
        evaluate_all(&olds.iter().flatten().cloned().collect::<Vec<_>>())?;

        let (mut buffers, mut news) = (Vec::<Rc<Buffer>>::new(), Vec::new());
        for (array, (info, old)) in program.arrays.iter().zip(&olds).enumerate() {
            let (mode, len) = (
                plan.layout.modes[array],
                self.matrix(info).map_or(0, |matrix| matrix.shape.len()),
            );
            // A pending matrix may have proved complex.
            if old.as_ref().is_some_and(|old| old.elem() != info.elem)
                || (len == 0 && mode != Mode::Unused)
            {
                return Err(Error::INDEX);
            }
            let old = || old.as_ref().ok_or(Error::INDEX)?.buffer();
            if let Mode::Read | Mode::Cells { reads_old: true } = mode {
                buffers.push(old()?);
            }
            let new = match mode {
                Mode::Unused | Mode::Read => continue,
                Mode::Copied => device.duplicate(&*old()?)?,
                Mode::Counted => {
                    device.upload_with(len * size_of::<u32>(), |_, piece| piece.fill(0))?
                }
                Mode::Cells { .. } => device.alloc(len * info.elem.bytes())?,
            };
            if let Some(border) = &plan.borders[array] {
                self.copy_border(border, info.elem, &*old()?, &new)?;
            }
            buffers.push(Rc::new(new));
            news.push((array, buffers[buffers.len() - 1].clone()));
        }

        let report = self.launch(text, &buffers)?;
        let [trapped, exhausted, note] =
            [report[0], report[0] >> 32, report[1]].map(|word| word as u32);
        if exhausted < trapped {
            return Ok(Launched::OutOfFuel(exhausted as usize));
        } else if trapped < u32::MAX {
            return Ok(Launched::Trapped(trapped as usize, note as NoteId));
        }
        let written = |(array, buffer): (usize, Rc<Buffer>)| {
            let info = &program.arrays[array];
            let (binding, matrix) = info.target.zip(self.matrix(info)).ok_or(Error::INDEX)?;
            let new = match (plan.layout.modes[array], &olds[array]) {
                (Mode::Counted, Some(old)) => {
                    let counts =
                        Array::from_buffer(device, matrix.shape.clone(), Elem::U32, buffer);
                    let sum = Array::map(&ADD, &[old, &counts.cast(Elem::F64)])?;
                    sum.buffer().map(|_| sum)?
                }
                _ => Array::from_buffer(device, matrix.shape.clone(), info.elem, buffer),
            };
            // A placed matrix is never a scalar.
            let is_regular = new.len() == 1 && !matrix.is_explicit;
            Ok((
                binding,
                if is_regular {
                    Written::Regular(Matrix::download(&new)?)
                } else {
                    Written::Device(new, matrix.is_explicit)
                },
            ))
        };
        Ok(Launched::Done(
            self.final_vars(&report),
            news.into_iter().map(written).collect::<Result<_>>()?,
        ))
    }

    fn copy_border(&self, border: &Border, elem: Elem, old: &Buffer, new: &Buffer) -> Result<()> {
        let volume =
            |extents: [u32; 4]| extents.iter().map(|&extent| extent as usize).product::<usize>();
        let range = Range::covering(
            volume(border.extents) - volume(border.width),
            self.device.group_size(),
        );
        let bounds = [border.extents, border.start, border.width];
        let args = [Arg::Buffer(old), Arg::Buffer(new), Arg::value(&bounds)];
        self.device.launch(&*COPY_BORDER.kernel(self.device, elem, &[])?, range, &args)
    }

    /// Returns the kernel's report.
    fn launch(&self, text: &Text, buffers: &[Rc<Buffer>]) -> Result<Vec<Word>> {
        let (device, nest, plan) = (self.device, self.nest, self.plan);
        let (total, group) = (plan.counts.iter().product::<usize>(), group_size(device, nest));
        let per_unit =
            if group_words(nest) > 0 { REPORTING_GROUPS_PER_UNIT } else { GROUPS_PER_UNIT };
        let groups = if nest.is_serial {
            1
        } else {
            total.div_ceil(group).min(per_unit * device.info.compute_units)
        };
        let [spacing, stride, span] = match group {
            1 => [total.div_ceil(groups), 1, total.div_ceil(groups)],
            _ => [1, groups * group, total],
        };
        let word = |parameter: &Parameter| match *parameter {
            Parameter::Invariant(k) => plan.entry.words[k],
            Parameter::Offset(cell, k) => plan.offsets[cell][k] as Word,
            Parameter::Count(level) => plan.counts[level] as Word,
            Parameter::First => self.first as Word,
            Parameter::Total => total as Word,
            Parameter::Spacing => spacing as Word,
            Parameter::Stride => stride as Word,
            Parameter::Span => span as Word,
            Parameter::Fuel => self.fuel as Word,
        };
        let words: Vec<Word> = text.parameters.iter().map(word).collect();
        let parameters = text.has_parameter_buffer.then(|| device.upload(&words)).transpose()?;
        let len = STATUS_WORDS + nest.last.len() + groups * group_words(nest);
        let report = device.upload_with(len * size_of::<Word>(), |_, piece| piece.fill(u8::MAX))?;
        let mut args: Vec<_> = buffers.iter().map(|buffer| Arg::Buffer(buffer)).collect();
        args.extend([
            Arg::Buffer(&report),
            parameters.as_ref().map_or(Arg::Bytes(bytemuck::cast_slice(&words)), Arg::Buffer),
        ]);
        device.expect_long_launch()?;
        device.launch(
            &*device.kernel(KERNEL_NAME, &text.source)?,
            Range::groups(groups, group),
            &args,
        )?;
        device.download(&report, 0..len)
    }

    /// Combines the partial results in the order of the work-groups.
    fn final_vars(&self, report: &[Word]) -> Vec<Word> {
        let (nest, mut vars) = (self.nest, self.plan.entry.initial_vars(self.program));
        let (last, partials) = report[STATUS_WORDS..].split_at(nest.last.len());
        nest.last.iter().zip(last).for_each(|(&var, &word)| vars[var] = word);
        let groups = || partials.chunks(group_words(nest).max(1));
        for (k, &(var, prim)) in nest.folds.iter().enumerate() {
            vars[var] = groups().fold(vars[var], |all, partial| prim.evaluate(&[all, partial[k]]));
        }
        let mut start = nest.folds.len();
        for choice in &nest.choices {
            let position = choice.key.and_then(|(var, sign)| {
                Some((choice.vars.iter().position(|each| *each == var)?, sign))
            });
            let key = |round: &[Word]| {
                position.map_or(0.0, |(k, sign)| sign * f64::from_bits(round[1 + k]))
            };
            // This is `wins` in `combine.cl`.
            let better = |a, b| {
                let [first, second]: [&[Word]; 2] = [a, b];
                let wins = key(second) > key(first)
                    || (key(second) == key(first)
                        && (second[0] > first[0]) == choice.prefers_later);
                if wins { second } else { first }
            };
            let rounds = groups()
                .map(|partial| &partial[start..=start + choice.vars.len()])
                .filter(|round| round[0] != 0);
            if let Some(winner) = rounds.reduce(better) {
                choice.vars.iter().zip(&winner[1..]).for_each(|(&var, &word)| vars[var] = word);
            }
            start += 1 + choice.vars.len();
        }
        vars
    }
}
