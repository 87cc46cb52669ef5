//! Plans one launch: how each array is written without harm to its old elements, and which index runs fastest.

use super::depend::{Affine, Reference, Space};
use super::flow::{Flow, Touch};
use super::nest::Nest;
use crate::loops::ir::{ArrayId, Program, RANK, Stmt};
use crate::loops::matrix::Extents;
use crate::loops::workspace::{Content, Entry, Resident};
use crate::shape::Shape;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    Unused,
    Read,
    /// The kernel works on a copy.
    Copied,
    /// The kernel counts the increments of each element in integers, whose sum does not depend on their order.
    Counted,
    /// Each round has a few elements to itself, which it keeps in variables and then stores in a new buffer.
    Cells {
        reads_old: bool,
    },
}

/// A cell is the real or the imaginary part of one such element.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub array: ArrayId,
    pub is_imaginary: bool,
}

/// A layout is all that the text of a nest's kernel depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Layout {
    /// These are the nest's levels, from the one whose index runs fastest across the work-items.
    pub order: Vec<usize>,
    pub modes: Vec<Mode>,
    pub cells: Vec<Cell>,
    /// Each access of the round may be one to a cell.
    pub cell_of: Vec<Option<usize>>,
    /// Each check of the round may be sure to pass, and is then left out.
    pub is_proven: Vec<bool>,
}

/// The rounds write a box within an array, and the rest is copied. These have one number for each axis.
pub struct Border {
    pub extents: [u32; RANK],
    pub start: [u32; RANK],
    pub width: [u32; RANK],
}

pub struct Plan<'a> {
    /// Any array that the rounds make grow has its final size here.
    pub entry: Entry<'a>,
    pub counts: Vec<usize>,
    pub layout: Layout,
    /// Each cell has its offset in the first round, and then its step for each level.
    pub offsets: Vec<Vec<i64>>,
    pub borders: Vec<Option<Border>>,
}

impl<'a> Plan<'a> {
    /// Plans so many rounds of the outermost loop, or returns the reason why they cannot run as this nest.
    pub fn new(
        program: &Program,
        nest: &Nest,
        entry: &Entry<'a>,
        first: usize,
        rounds: usize,
    ) -> Result<Self, String> {
        let counts = [vec![rounds], inner_counts(nest, entry)].concat();
        let space = Space { program, nest, words: &entry.words, first, counts: &counts };
        let (entry, grown) = with_growth(&space, entry).ok_or("a matrix grows")?;
        let space = Space { words: &entry.words, ..space };
        let references = space.references();
        let (modes, cells, offsets, borders) = Default::default();
        let layout = Layout {
            order: order(&references, &counts),
            modes,
            cells,
            cell_of: vec![None; references.len()],
            is_proven: space.proven_checks(),
        };
        let mut plan =
            Self { entry: entry.clone(), counts: counts.clone(), layout, offsets, borders };
        for (array, info) in program.arrays.iter().enumerate() {
            let own: Vec<_> = references.iter().filter(|each| each.access.array == array).collect();
            let mut border = None;
            let mode = match info.target {
                None => {
                    if own.is_empty() {
                        Mode::Unused
                    } else {
                        Mode::Read
                    }
                }
                Some(_) if nest.is_serial => Mode::Copied,
                Some(binding) => match space.dependence(&own) {
                    Some(_) if nest.counted.contains(&array) => Mode::Counted,
                    Some(reason) => return Err(reason),
                    None => plan.add_cells(
                        &space,
                        &references,
                        array,
                        entry.found[binding].content.extents(),
                        &mut border,
                    ),
                },
            };
            // A round that read an element, or left it out, would not have had the array grow so far.
            if grown.contains(&array) && mode != (Mode::Cells { reads_old: false }) {
                return Err("a matrix grows".into());
            }
            plan.layout.modes.push(mode);
            plan.borders.push(border);
        }
        Ok(plan)
    }

    /// Gives the rounds cells of an array through which they are independent, if they cover it or a box in it.
    fn add_cells(
        &mut self,
        space: &Space,
        references: &[Reference],
        array: ArrayId,
        extents: Extents,
        border: &mut Option<Border>,
    ) -> Mode {
        let own = || references.iter().enumerate().filter(|(_, each)| each.access.array == array);
        let (mut keys, mut cell_of) = (Vec::new(), vec![None; references.len()]);
        for (k, reference) in own() {
            let is_within = reach(reference, space.counts)
                .is_some_and(|reach| fits(&reach, &seen_through(extents, reach.len())));
            let Some(offset) =
                reference.offset.as_ref().filter(|offset| is_within && offset.is_exact())
            else {
                return Mode::Copied;
            };
            let key = (offset, reference.access.is_imaginary);
            cell_of[k] = Some(keys.iter().position(|known| *known == key).unwrap_or_else(|| {
                keys.push(key);
                keys.len() - 1
            }));
        }
        let mut accesses = cell_of.iter();
        let flow = Flow::of(&space.nest.round, &mut |stmt| {
            let cell = (*space.program.access(stmt).and_then(|_| accesses.next())?)?;
            Some(if matches!(stmt, Stmt::Store(..)) {
                Touch::Write(cell)
            } else {
                Touch::Read(cell)
            })
        });
        // Cells that differ in more than a constant may be one element in some round.
        if flow.written.len() < keys.len()
            || keys.iter().any(|key| key.0.factors != keys[0].0.factors)
        {
            return Mode::Copied;
        }
        let (elements, rounds) =
            (keys.iter().filter(|key| !key.1).count(), space.counts.iter().product::<usize>());
        if elements * rounds != extents.iter().product::<usize>() {
            *border = own()
                .next()
                .filter(|_| elements == 1)
                .and_then(|(_, first)| box_of(first, space.counts, extents));
            if border.is_none() {
                return Mode::Copied;
            }
        }
        for (all, own) in self.layout.cell_of.iter_mut().zip(cell_of) {
            *all = all.or(own.map(|cell| cell + self.layout.cells.len()));
        }
        for &(offset, is_imaginary) in &keys {
            self.layout.cells.push(Cell { array, is_imaginary });
            self.offsets.push(
                [offset.least].iter().chain(&offset.factors).map(|&number| number as i64).collect(),
            );
        }
        Mode::Cells { reads_old: !flow.exposed.is_empty() || flow.definite.len() < keys.len() }
    }
}

/// Returns the counts of a nest's loops but the outermost.
pub fn inner_counts(nest: &Nest, entry: &Entry) -> Vec<usize> {
    nest.levels[1..]
        .iter()
        .map(|level| level.1.word(&entry.words).map_or(0, |count| (count as i64).max(0) as usize))
        .collect()
}

/// Neighbouring work-items should take neighbouring elements, so each access votes for its shortest step.
fn order(references: &[Reference], counts: &[usize]) -> Vec<usize> {
    let mut votes = vec![0; counts.len()];
    for reference in references {
        let Some(offset) = reference.offset.as_ref().or(reference.subscripts[0].as_ref()) else {
            continue;
        };
        let moving = (0..counts.len()).filter(|&level| offset.factors[level] != 0);
        let shortest = moving.min_by_key(|&level| offset.factors[level].abs());
        shortest.into_iter().for_each(|level| votes[level] += 1 + usize::from(reference.is_store));
    }
    let mut order: Vec<_> = (0..counts.len()).rev().collect();
    order.sort_by_key(|&level| std::cmp::Reverse(votes[level]));
    order
}

/// Returns the least and the greatest of each subscript, if they depend on the nest's indices alone.
fn reach(reference: &Reference, counts: &[usize]) -> Option<Vec<[i128; 2]>> {
    let range = |form: &Option<_>| {
        form.as_ref().filter(|form: &&Affine| form.is_exact()).map(|form| form.range(counts))
    };
    reference.subscripts.iter().map(range).collect()
}

fn seen_through(extents: Extents, count: usize) -> Vec<usize> {
    [&extents[..count - 1], &[extents[count - 1..].iter().product()]].concat()
}

fn fits(reach: &[[i128; 2]], extents: &[usize]) -> bool {
    reach
        .iter()
        .zip(extents)
        .all(|(&[least, greatest], &extent)| least >= 0 && greatest < extent as i128)
}

/// Returns the box that one element for each round fills, if they fill one. No two rounds share an element.
fn box_of(reference: &Reference, counts: &[usize], extents: Extents) -> Option<Border> {
    let reach = reach(reference, counts)?;
    let extents = seen_through(extents, reach.len());
    let each = |number: &dyn Fn(usize) -> i128, rest| {
        std::array::from_fn(|axis| if axis < reach.len() { number(axis) as u32 } else { rest })
    };
    let border = Border {
        extents: each(&|axis| extents[axis] as i128, 1),
        start: each(&|axis| reach[axis][0], 0),
        width: each(&|axis| reach[axis][1] - reach[axis][0] + 1, 1),
    };
    (border.width.iter().map(|&width| width as usize).product::<usize>()
        == counts.iter().product::<usize>())
    .then_some(border)
}

/// Returns the entry in which each array that the rounds surely make grow has its final size, and those arrays.
fn with_growth<'a>(space: &Space, entry: &Entry<'a>) -> Option<(Entry<'a>, Vec<ArrayId>)> {
    let (references, mut found, mut grown) = (space.references(), entry.found.clone(), Vec::new());
    let top_level = |reference: &&Reference| {
        space.nest.round.iter().any(|stmt| matches!(stmt, Stmt::Store(access, ..) if std::ptr::eq(access, reference.access)))
    };
    for (array, info) in space.program.arrays.iter().enumerate().filter(|_| !space.nest.is_serial) {
        let own: Vec<_> = references.iter().filter(|each| each.access.array == array).collect();
        let Some(binding) = info.target else { continue };
        let old = found[binding].content.extents();
        // Where a round may leave the array alone, an index beyond it is left to trap.
        let is_sure = own.iter().any(top_level) || old.contains(&0);
        let Some(new) = grown_extents(&own, space.counts, old).filter(|new| is_sure && *new != old)
        else {
            continue;
        };
        if (0..RANK).any(|axis| info.is_measured[axis] && new[axis] != old[axis]) {
            return None;
        }
        let (host, device, is_explicit) = match &found[binding].content {
            Content::Matrix(matrix) => {
                (matrix.host.clone(), matrix.device.clone(), matrix.is_explicit)
            }
            _ => (None, None, false),
        };
        found[binding].content = Content::Matrix(Resident {
            shape: Shape::new(&new).ok()?,
            elem: info.elem,
            host,
            device,
            is_explicit,
        });
        grown.push(array);
    }
    if grown.is_empty() {
        Some((entry.clone(), grown))
    } else {
        Some((Entry::evaluate(space.program, found, entry.given)?, grown))
    }
}

/// Returns the extents that an array has after stores at all these references, if the rule for that is plain.
fn grown_extents(references: &[&Reference], counts: &[usize], old: Extents) -> Option<Extents> {
    let rank = references.first()?.subscripts.len();
    let mut needed = seen_through(old, rank);
    for reference in references {
        let reach = reach(reference, counts)
            .filter(|reach| reach.len() == rank && reach.iter().all(|range| range[0] >= 0))?;
        needed
            .iter_mut()
            .zip(reach)
            .for_each(|(most, range)| *most = (*most).max(range[1] as usize + 1));
    }
    let is_one_element = references.iter().all(|each| each.subscripts == references[0].subscripts);
    match (&needed[..], old) {
        _ if needed == seen_through(old, rank) => Some(old),
        (&[len], [1, (2..), 1, 1]) => Some([1, len, 1, 1]),
        (&[len], [(2..), 1, 1, 1]) => Some([len, 1, 1, 1]),
        (&[len], [0 | 1, 0 | 1, 1, 1]) if is_one_element => Some([len, 1, 1, 1]),
        ([_, _, ..], _) if old[rank..].iter().all(|&extent| extent == 1) => {
            Some(std::array::from_fn(|axis| needed.get(axis).copied().unwrap_or(1)))
        }
        _ => None,
    }
}
