//! Turns the generator's words into numbers of a law, in Scilab's order.
//!
//! Under most laws a number takes a varying count of words, so where one begins depends on all before it.
//! But two readings of the stream that meet stay together, and they meet within a few words. So a work-item
//! starts to read a little before its chunk, and guesses that it has met the true reading by then. Every guess
//! is checked against the reading of the chunks before it. A batch ends at the first wrong one, and the next
//! batch begins there, so the result is always exact.

use super::twister::Twister;
use crate::codegen::fixed::{Fixed, defines, fitting_group};
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::run::Array;
use crate::runtime::{Arg, Buffer, Device, Range};
use crate::shape::Shape;
use std::rc::Rc;

/// A batch has at most so many words. That bounds the scratch memory, and the time of a launch.
const BATCH_LEN: usize = 1 << 22;
/// A work-item starts to read so many words before its chunk.
const LEAD: usize = 40;
/// Only a generator whose words are nearly all zero has a number that takes more words than this.
const LONGEST_LEAD: usize = 1 << 16;
/// A work-item's chunk has so many words. A GPU needs many work-items, and a CPU few leads.
const GPU_CHUNK_LEN: usize = 16;
const CPU_CHUNK_LEN: usize = 1 << 14;

const SOURCE: &[&str] = &[include_str!("laws.cl"), include_str!("chunks.cl")];
const COUNT_NUMBERS: Fixed = Fixed("count_numbers", SOURCE);
const WRITE_NUMBERS: Fixed = Fixed("write_numbers", SOURCE);

#[derive(Clone, Copy)]
pub enum Law {
    /// The numbers lie from 0 up to 1.
    Uniform,
    /// The numbers are whole, and lie from 0 up to this count, which is at least 2.
    Whole(u32),
    Normal,
    /// A number takes at most so many words after its first. `%gpu_grand` says why that varies.
    Exponential(u32),
}

/// Each number of a law is multiplied by the factor, and then the term is added.
#[derive(Clone, Copy)]
pub struct Scaling {
    pub factor: f64,
    pub term: f64,
}

/// This is how the kernels read a law whose numbers take a varying count of words.
struct Reader {
    function: &'static str,
    parameter: u32,
    /// A number takes so many words on average, or slightly fewer.
    words: f64,
}

/// This is a matrix that is being filled.
struct Drawing<'a> {
    device: &'a Device,
    target: &'a Buffer,
    elem: Elem,
    len: usize,
    scaling: Vec<u8>,
}

impl Law {
    /// Returns a matrix of real floats that is not empty, and the generator after it.
    pub fn draw(
        self,
        scaling: Scaling,
        generator: Twister,
        device: &Rc<Device>,
        shape: Shape,
        elem: Elem,
    ) -> Result<(Array, Twister)> {
        device.check_fits(shape.len(), elem)?;
        let target = device.alloc(shape.len() * elem.bytes())?;
        let scaling = scaling.bytes(elem);
        let drawing = Drawing { device, target: &target, elem, len: shape.len(), scaling };
        let generator = match self.reader() {
            None => drawing.word_by_word(generator)?,
            Some(reader) => drawing.in_chunks(&reader, generator, LEAD)?,
        };
        Ok((Array::from_buffer(device, shape, elem, target), generator))
    }

    fn reader(self) -> Option<Reader> {
        let (function, parameter, words) = match self {
            Self::Uniform => return None,
            Self::Whole(count) => {
                let accepted = u32::MAX - u32::MAX % count;
                ("read_whole", count, f64::from(u32::MAX) / f64::from(accepted))
            }
            Self::Normal => ("read_normal", 0, 1.233),
            Self::Exponential(most) => ("read_exponential", most, 1.694),
        };
        Some(Reader { function, parameter, words })
    }
}

impl Scaling {
    fn bytes(self, elem: Elem) -> Vec<u8> {
        let both = [self.factor, self.term];
        match elem.is_single() {
            true => bytemuck::bytes_of(&both.map(|each| each as f32)).to_vec(),
            false => bytemuck::bytes_of(&both).to_vec(),
        }
    }
}

impl Drawing<'_> {
    fn word_by_word(&self, mut generator: Twister) -> Result<Twister> {
        for first in (0..self.len).step_by(BATCH_LEN) {
            let len = BATCH_LEN.min(self.len - first);
            let stretch = generator.stretch(len);
            stretch.write(self.device, (self.target, self.elem), first, &self.scaling)?;
            generator = stretch.after(len);
        }
        Ok(generator)
    }

    fn in_chunks(
        &self,
        reader: &Reader,
        mut generator: Twister,
        mut lead: usize,
    ) -> Result<Twister> {
        let mut filled = 0;
        while filled < self.len {
            let wanted = self.len - filled;
            // The margin is over six standard deviations. Too few words would only cost another batch.
            let len = (wanted as f64 * reader.words) as usize + 8 * wanted.isqrt() + lead;
            let len = len.min(BATCH_LEN);
            let (stretch, words) =
                (generator.stretch(len), self.device.alloc(len * Elem::U32.bytes())?);
            stretch.write(self.device, (&words, Elem::U32), 0, bytemuck::bytes_of(&[0u32; 2]))?;
            let [reached, used] = self.read_batch(reader, &words, filled, lead)?;
            if reached == filled {
                // The first number is longer than the lead.
                lead *= 2;
                if lead > LONGEST_LEAD {
                    return Err(Error::Invalid("The generator's state gives no number.".into()));
                }
            }
            (filled, generator) = (reached, stretch.after(used));
        }
        Ok(generator)
    }

    /// Writes numbers from element `first` on. Returns the element and the word at which the next batch begins.
    fn read_batch(
        &self,
        reader: &Reader,
        words: &Buffer,
        first: usize,
        lead: usize,
    ) -> Result<[usize; 2]> {
        let (device, word_bytes) = (self.device, Elem::U32.bytes());
        let (group, chunk_len) = match device.info.is_cpu {
            true => (1, CPU_CHUNK_LEN),
            false => (fitting_group(device, device.group_size(), word_bytes), GPU_CHUNK_LEN),
        };
        let len = words.bytes() / word_bytes;
        let groups = len.div_ceil(group * chunk_len);
        let chunks = device.alloc(groups * group * 2 * word_bytes)?;
        let (totals, stop) = (device.alloc(groups * word_bytes)?, device.alloc(2 * word_bytes)?);
        let defines = defines![GROUP = group, CHUNK_LEN = chunk_len, READ = reader.function];
        let sizes = [len as u32, lead as u32, first as u32, self.len as u32, reader.parameter];
        let [a, b, c, d, e] = [words, &chunks, &totals, &stop, self.target].map(Arg::Buffer);
        let args = [a, b, c, d, Arg::value(&sizes), e, Arg::Bytes(&self.scaling)];
        for (fixed, args) in [(COUNT_NUMBERS, &args[..5]), (WRITE_NUMBERS, &args[..])] {
            let kernel = fixed.kernel(device, self.elem, &defines)?;
            device.launch(&kernel, Range::groups(groups, group), args)?;
        }
        let stop = device.download::<u32>(&stop, 0..2)?;
        Ok([stop[0] as usize, stop[1] as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::open_best;

    /// With a lead of one word, many guesses are wrong.
    #[test]
    fn wrong_guesses_change_nothing() {
        let (device, len, elem) = (open_best().unwrap(), 200_000, Elem::F32);
        let mut random = fastrand::Rng::with_seed(1);
        let words = (0..624).map(|_| f64::from(random.u32(..)));
        let start = Twister::from_numbers(&[624.0].into_iter().chain(words).collect::<Vec<_>>());
        let draw = |lead| {
            let target = device.alloc(len * elem.bytes()).unwrap();
            let scaling = Scaling { factor: 1.0, term: 0.0 }.bytes(elem);
            let drawing = Drawing { device: &device, target: &target, elem, len, scaling };
            let reader = Law::Exponential(8).reader().unwrap();
            let end = drawing.in_chunks(&reader, start.clone().unwrap(), lead).unwrap();
            (device.download::<u32>(&target, 0..len).unwrap(), end)
        };
        assert!(draw(1) == draw(LEAD));
    }
}
