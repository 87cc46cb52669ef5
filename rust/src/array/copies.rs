//! Regular matrices that copy the elements of another. Scilab's `repmat` and indexing take several
//! times as long as a program's work on the device often does.

use super::extract::linear_shape;
use super::host::Host;
use super::subscript::Written;
use crate::elem::Elem;
use crate::error::Result;
use crate::runtime::{in_shares, prefault};
use crate::shape::Shape;

const SHARE_BYTES: usize = 256 << 10;
/// Scilab extracts a smaller part soon enough.
const LEAST_PART_LEN: usize = 1 << 12;

/// Calls `fill` on runs that lie within one column, with the row and the column of their starts.
fn fill_columns(target: &mut [u8], rows: usize, fill: impl Fn(usize, usize, &mut [f64]) + Sync) {
    prefault(target);
    in_shares(target, SHARE_BYTES, |start, share| {
        let (values, at): (&mut [f64], _) =
            (bytemuck::cast_slice_mut(share), start / size_of::<f64>());
        let (row, column) = (at % rows, at / rows);
        let (first, rest) = values.split_at_mut(values.len().min(rows - row));
        fill(row, column, first);
        (column + 1..).zip(rest.chunks_mut(rows)).for_each(|(column, run)| fill(0, column, run));
    });
}

pub struct Tiling {
    pub shape: Shape,
    tile_rows: usize,
    tile: Vec<f64>,
}

impl Tiling {
    /// Takes the tile's rows and elements, and its copies down and across.
    pub fn new((tile_rows, tile): (usize, Vec<f64>), copies: &[usize]) -> Result<Self> {
        let shape = Shape::new(&[tile_rows * copies[0], tile.len() / tile_rows * copies[1]])?;
        Ok(Self { shape, tile_rows, tile })
    }

    pub fn fill(&self, target: &mut [u8]) {
        let tile_columns = self.tile.len() / self.tile_rows;
        fill_columns(target, self.shape.rows(), |row, column, run| {
            let source = &self.tile[column % tile_columns * self.tile_rows..][..self.tile_rows];
            let (behind, ahead) = source.split_at(row % self.tile_rows);
            match source {
                [only] => run.fill(*only),
                _ => run
                    .iter_mut()
                    .zip(ahead.iter().chain(behind).cycle())
                    .for_each(|(slot, &x)| *slot = x),
            }
        });
    }
}

/// Positions along one dimension, from 0.
enum Picks {
    Even { start: usize, step: isize, count: usize },
    Listed(Vec<u32>),
}

impl Picks {
    /// `None` unless they are regular numbers within the extent. A range must be of whole numbers.
    fn new(index: &Written, extent: usize) -> Option<Self> {
        let position =
            |value: f64| (1.0..=extent as f64).contains(&value).then(|| value as u32 - 1);
        match index {
            Written::Colon => Some(Self::Even { start: 0, step: 1, count: extent }),
            &Written::Range { start, step, count } => {
                position(start + step * (count as f64 - 1.0))?;
                Some(Self::Even { start: position(start)? as usize, step: step as isize, count })
            }
            Written::Host(list) if list.elem == Elem::F64 => list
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
            Self::Even { count, .. } => *count,
            Self::Listed(list) => list.len(),
        }
    }

    fn at(&self, k: usize) -> usize {
        match self {
            Self::Even { start, step, .. } => start.wrapping_add_signed(step * k as isize),
            Self::Listed(list) => list[k] as usize,
        }
    }
}

/// What one index or two extract from a regular matrix of real doubles.
pub struct Part {
    pub shape: Shape,
    source_rows: usize,
    rows: Picks,
    columns: Picks,
}

impl Part {
    /// `None` if it is small, or Scilab has some rule or refusal of its own for it.
    pub fn new(source: &Host, indices: &[Written]) -> Option<Self> {
        if source.elem != Elem::F64 || source.shape.rank() > 2 || indices.len() > 2 {
            return None;
        }
        let extents = source.shape.seen_through(indices.len());
        let picks = |axis: usize| match indices.get(axis) {
            Some(index) => Picks::new(index, extents[axis]),
            None => Picks::new(&Written::Colon, 1),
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
        let source: &[f64] = bytemuck::cast_slice(source.real);
        fill_columns(target, self.rows.count(), |row, column, run| {
            let line = &source[self.columns.at(column) * self.source_rows..];
            match self.rows {
                Picks::Even { step: 1, .. } if run.len() > 1 => {
                    run.copy_from_slice(&line[self.rows.at(row)..][..run.len()])
                }
                _ => (row..).zip(run).for_each(|(k, slot)| *slot = line[self.rows.at(k)]),
            }
        });
    }
}
