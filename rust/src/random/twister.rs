//! The Mersenne Twister MT19937, by Matsumoto and Nishimura (1998).
//!
//! Each block of 624 words follows from the one before it. The host runs through the blocks within its
//! fastest cache, and sends only a few of them as checkpoints. A work-group then makes the words that follow
//! one checkpoint. So little is uploaded, and the host knows the generator's next state without a wait.

use crate::codegen::fixed::{Fixed, defines};
use crate::elem::Elem;
use crate::error::Result;
use crate::runtime::{Arg, Buffer, Device, Range, with_wide_vectors};

const BLOCK_LEN: usize = 624;
/// A new word depends on the old one that lies so far ahead.
const REACH: usize = 397;
/// A checkpoint stands for so many blocks. More would upload less, but a work-group makes them in turn.
const SEGMENT_BLOCKS: usize = 16;

const TWIST: Fixed = Fixed("twist", &[include_str!("twister.cl")]);

type Block = [u32; BLOCK_LEN];

#[derive(Clone, PartialEq, Debug)]
pub struct Twister {
    block: Block,
    /// So many of the block's words have been drawn. Scilab keeps this from 1 to 624.
    drawn: usize,
}

/// A stretch is the generator's next `len` words.
pub(super) struct Stretch {
    checkpoints: Vec<Block>,
    drawn: usize,
    len: usize,
}

impl Twister {
    /// Reads what `grand("getsd")` gives.
    pub fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let (&drawn, words) = numbers.split_first()?;
        let block = <[f64; BLOCK_LEN]>::try_from(words).ok()?.map(|word| word as u32);
        (1.0..=BLOCK_LEN as f64).contains(&drawn).then_some(Self { block, drawn: drawn as usize })
    }

    /// Returns what `grand("setsd", ...)` takes.
    pub fn numbers(&self) -> Vec<f64> {
        std::iter::once(self.drawn as f64).chain(self.block.map(f64::from)).collect()
    }

    pub(super) fn stretch(&self, len: usize) -> Stretch {
        let count = (self.drawn + len).div_ceil(SEGMENT_BLOCKS * BLOCK_LEN);
        let (mut checkpoints, mut block) = (Vec::with_capacity(count), self.block);
        checkpoints.push(block);
        while checkpoints.len() < count {
            advance(&mut block, SEGMENT_BLOCKS);
            checkpoints.push(block);
        }
        Stretch { checkpoints, drawn: self.drawn, len }
    }
}

impl Stretch {
    /// Returns the generator once it has given so many of these words.
    pub fn after(&self, words: usize) -> Twister {
        let blocks = (self.drawn + words - 1) / BLOCK_LEN;
        let mut block = self.checkpoints[blocks / SEGMENT_BLOCKS];
        advance(&mut block, blocks % SEGMENT_BLOCKS);
        Twister { block, drawn: self.drawn + words - blocks * BLOCK_LEN }
    }

    /// Writes the words to a buffer, from its element `first` on. As `U32` they are the generator's own.
    /// As floats they are fractions of 2^32, under the factor and the term in `scaling`.
    pub fn write(
        &self,
        device: &Device,
        (target, elem): (&Buffer, Elem),
        first: usize,
        scaling: &[u8],
    ) -> Result<()> {
        let group = if device.info.is_cpu { 1 } else { device.group_size() };
        let defines = defines![
            GROUP = group,
            BLOCK_LEN = BLOCK_LEN,
            REACH = REACH,
            SEGMENT_BLOCKS = SEGMENT_BLOCKS
        ];
        let kernel = TWIST.kernel(device, elem, &defines)?;
        let checkpoints = device.upload(self.checkpoints.as_flattened())?;
        let sizes = [self.drawn, self.len, first].map(|size| size as u32);
        device.launch(
            &kernel,
            Range::groups(self.checkpoints.len(), group),
            &[
                Arg::Buffer(&checkpoints),
                Arg::Buffer(target),
                Arg::value(&sizes),
                Arg::Bytes(scaling),
            ],
        )
    }
}

/// Replaces a block with the one that comes so many later.
fn advance(block: &mut Block, blocks: usize) {
    #[inline(always)]
    fn mix(own: u32, next: u32) -> u32 {
        ((own & 0x8000_0000 | next & 0x7fff_ffff) >> 1) ^ ((next & 1).wrapping_neg() & 0x9908_b0df)
    }
    const LAG: usize = BLOCK_LEN - REACH;
    with_wide_vectors(
        #[inline(always)]
        || {
            for _ in 0..blocks {
                for k in 0..LAG {
                    block[k] = block[k + REACH] ^ mix(block[k], block[k + 1]);
                }
                for k in LAG..BLOCK_LEN - 1 {
                    block[k] = block[k - LAG] ^ mix(block[k], block[k + 1]);
                }
                block[BLOCK_LEN - 1] = block[REACH - 1] ^ mix(block[BLOCK_LEN - 1], block[0]);
            }
        },
    );
}
