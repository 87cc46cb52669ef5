//! Where the entries of a sparse matrix lie, and how they are shared out among work-groups.

use crate::error::Result;
use crate::runtime::require_host_room;

/// The terms that one work-item may add up while its neighbours wait.
const MAX_SERIAL_LEN: usize = 48;

/// Compressed rows, counting from 0.
pub(super) struct Pattern {
    /// The first entry of each row, then the count of entries.
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
}

/// The tables that `multiply.cl` describes.
#[derive(Default)]
pub(super) struct Batches {
    pub batches: Vec<[u32; 4]>,
    pub long_rows: Vec<[u32; 4]>,
    pub pieces: usize,
}

impl Pattern {
    /// From each entry's one-based row and column, in the order of the rows.
    pub fn new(rows: usize, [row_of, column_of]: [&[u32]; 2]) -> Result<Self> {
        require_host_room((rows + column_of.len()) * size_of::<u32>())?;
        let mut starts = vec![0; rows + 1];
        row_of.chunk_by(u32::eq).for_each(|run| starts[run[0] as usize] = run.len() as u32);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        Ok(Self { starts, columns: column_of.iter().map(|column| column - 1).collect() })
    }

    pub fn row_of_each(&self) -> impl Iterator<Item = u32> {
        let rows = (0..).zip(self.starts.windows(2));
        rows.flat_map(|(row, ends)| (ends[0]..ends[1]).map(move |_| row))
    }
}

impl Batches {
    /// For groups of `group` work-items that take `capacity` entries.
    pub fn new(starts: &[u32], group: usize, capacity: usize) -> Self {
        let start = |row: usize| starts[row] as usize;
        let words = |numbers: [usize; 4]| numbers.map(|number| number as u32);
        let (rows, mut first, mut all) = (starts.len() - 1, 0, Self::default());
        while first < rows {
            let mut longest = 0;
            let fits = |&end: &usize| {
                longest = longest.max(start(end) - start(end - 1));
                let lanes = 1 << (group / (end - first)).ilog2();
                start(end) - start(first) <= capacity && longest <= MAX_SERIAL_LEN * lanes
            };
            let count = (first + 1..=rows.min(first + group)).take_while(fits).count();
            let (begin, end) = (start(first), start(first + count.max(1)));
            if count > 0 {
                all.batches.push(words([first, count, begin, end - begin]));
            } else {
                all.long_rows.push(words([first, all.pieces, (end - begin).div_ceil(capacity), 0]));
                for from in (begin..end).step_by(capacity) {
                    all.batches.push(words([all.pieces, 0, from, capacity.min(end - from)]));
                    all.pieces += 1;
                }
            }
            first += count.max(1);
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_row_is_cut_into_pieces() {
        let Batches { batches, long_rows, pieces } = Batches::new(&[0, 2, 2, 602, 603], 64, 256);
        let cut = [[0, 0, 2, 256], [1, 0, 258, 256], [2, 0, 514, 88]];
        assert_eq!(batches, [&[[0, 2, 0, 2]], &cut[..], &[[3, 1, 602, 1]]].concat());
        assert_eq!((long_rows, pieces), (vec![[2, 0, 3, 0]], 3));
    }
}
