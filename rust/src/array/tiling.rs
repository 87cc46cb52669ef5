//! A regular matrix that repeats another. Scilab's `repmat` takes several times as long as a program's
//! work on the device often does.

use crate::error::Result;
use crate::runtime::{in_shares, prefault};
use crate::shape::Shape;

const SHARE_BYTES: usize = 256 << 10;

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
        let (rows, tile_columns) = (self.shape.rows(), self.tile.len() / self.tile_rows);
        prefault(target);
        in_shares(target, SHARE_BYTES, |start, share| {
            let (mut rest, mut at): (&mut [f64], _) =
                (bytemuck::cast_slice_mut(share), start / size_of::<f64>());
            while !rest.is_empty() {
                let (row, column) = (at % rows, at / rows % tile_columns);
                let source = &self.tile[column * self.tile_rows..][..self.tile_rows];
                let run;
                (run, rest) = rest.split_at_mut(rest.len().min(rows - row));
                let (behind, ahead) = source.split_at(row % self.tile_rows);
                match source {
                    [only] => run.fill(*only),
                    _ => run
                        .iter_mut()
                        .zip(ahead.iter().chain(behind).cycle())
                        .for_each(|(slot, &x)| *slot = x),
                }
                at += run.len();
            }
        });
    }
}
