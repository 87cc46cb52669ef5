//! Regular matrices that copy the elements of another. Scilab's `repmat` and indexing take several
//! times as long as a program's work on the device often does.

use super::extract::linear_shape;
use super::host::{Host, host_bytes};
use super::subscript::IndexArg;
use crate::elem::Elem;
use crate::error::Result;
use crate::runtime::{in_shares, prefault, require_host_room};
use crate::shape::Shape;
use bytemuck::{Pod, cast_slice, cast_slice_mut};

const SHARE_BYTES: usize = 256 << 10;
/// Scilab extracts a smaller part soon enough.
const LEAST_PART_LEN: usize = 1 << 12;

/// Positions along one dimension, from 0.
enum Picks {
    Even {
        start: usize,
        step: isize,
        count: usize,
    },
    Listed(Vec<u32>),
    /// All of them, over and over.
    Cycle {
        extent: usize,
        count: usize,
    },
}

impl Picks {
    /// `None` unless they are regular numbers within the extent. A range must be of whole numbers.
    fn new(index: &IndexArg, extent: usize) -> Option<Self> {
        let position =
            |value: f64| (1.0..=extent as f64).contains(&value).then(|| value as u32 - 1);
        match index {
            IndexArg::Colon => Some(Self::Even { start: 0, step: 1, count: extent }),
            &IndexArg::Range { start, step, count } => {
                position(start + step * (count as f64 - 1.0))?;
                Some(Self::Even { start: position(start)? as usize, step: step as isize, count })
            }
            // A list that grows may take twice its size.
            IndexArg::Host(list)
                if require_host_room(2 * list.len() * size_of::<u32>()).is_err() =>
            {
                None
            }
            IndexArg::Host(list) if list.elem == Elem::F64 => list
                .doubles()?
                .iter()
                .map(|&value| position(value))
                .collect::<Option<_>>()
                .map(Self::Listed),
            _ => None,
        }
    }

    fn count(&self) -> usize {
        match self {
            Self::Even { count, .. } | Self::Cycle { count, .. } => *count,
            Self::Listed(list) => list.len(),
        }
    }

    fn at(&self, k: usize) -> usize {
        match self {
            Self::Even { start, step, .. } => start.wrapping_add_signed(step * k as isize),
            Self::Listed(list) => list[k] as usize,
            Self::Cycle { extent, .. } => k % extent,
        }
    }
}

/// Some rows and columns of a regular matrix that is not complex.
pub struct Copies {
    pub shape: Shape,
    source_rows: usize,
    rows: Picks,
    columns: Picks,
}

impl Copies {
    /// The elements of a matrix, seen as a tile of this size, so many times down and across.
    pub fn tiling(tile: [usize; 2], copies: [usize; 2]) -> Result<Self> {
        let [rows, columns] = [0, 1]
            .map(|axis| Picks::Cycle { extent: tile[axis], count: tile[axis] * copies[axis] });
        Ok(Self {
            shape: Shape::new(&[rows.count(), columns.count()])?,
            source_rows: tile[0],
            rows,
            columns,
        })
    }

    /// What one index or two extract. `None` if that is small, or Scilab has some rule or refusal of its own for it.
    pub fn part(source: &Host, indices: &[IndexArg]) -> Option<Self> {
        if source.elem.is_complex() || source.shape.rank() > 2 || indices.len() > 2 {
            return None;
        }
        let extents = source.shape.seen_through(indices.len());
        let picks = |axis: usize| match indices.get(axis) {
            Some(index) => Picks::new(index, extents[axis]),
            None => Picks::new(&IndexArg::Colon, 1),
        };
        let (rows, columns) = (picks(0)?, picks(1)?);
        let shape = match indices {
            [index] => linear_shape(&source.shape, index, rows.count()),
            _ => Shape::new(&[rows.count(), columns.count()]),
        };
        let shape =
            shape.ok().filter(|shape| shape.len() >= LEAST_PART_LEN && shape.rank() == 2)?;
        Some(Self { shape, source_rows: extents[0], rows, columns })
    }

    pub fn fill(&self, source: &Host, target: &mut [u8]) {
        let fill_share = match host_bytes(source.elem) {
            1 => Self::fill_share::<u8>,
            2 => Self::fill_share::<u16>,
            4 => Self::fill_share::<u32>,
            _ => Self::fill_share::<u64>,
        };
        prefault(target);
        in_shares(target, SHARE_BYTES, |start, share| fill_share(self, source.real, start, share));
    }

    fn fill_share<T: Pod>(&self, source: &[u8], start: usize, share: &mut [u8]) {
        let (rows, at, values) =
            (self.rows.count(), start / size_of::<T>(), cast_slice_mut::<_, T>(share));
        let fill = |row: usize, column: usize, run: &mut [T]| {
            let line = &cast_slice::<_, T>(source)[self.columns.at(column) * self.source_rows..];
            match self.rows {
                Picks::Cycle { extent: 1, .. } => run.fill(line[0]),
                Picks::Cycle { extent, .. } => {
                    let (behind, ahead) = line[..extent].split_at(row % extent);
                    run.iter_mut()
                        .zip(ahead.iter().chain(behind).cycle())
                        .for_each(|(slot, &x)| *slot = x)
                }
                Picks::Even { step: 1, .. } if run.len() > 1 => {
                    run.copy_from_slice(&line[self.rows.at(row)..][..run.len()])
                }
                _ => (row..).zip(run).for_each(|(k, slot)| *slot = line[self.rows.at(k)]),
            }
        };
        let (first, rest) = values.split_at_mut(values.len().min(rows - at % rows));
        fill(at % rows, at / rows, first);
        (at / rows + 1..).zip(rest.chunks_mut(rows)).for_each(|(column, run)| fill(0, column, run));
    }
}
