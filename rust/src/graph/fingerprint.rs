//! What tells that two nodes were built alike from the same data.
//!
//! A computed node has let go of its expression, so a match cannot be confirmed, and a false one would
//! be a wrong result. With 128 bits that is far less likely than a fault of the hardware.

use super::node::next_serial;
use std::hash::Hasher;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fingerprint(u64, u64);

impl Fingerprint {
    pub fn unique() -> Self {
        let serial = next_serial();
        Self(serial, !serial)
    }

    /// Its place in a table of so many.
    pub fn slot(self, slots: usize) -> usize {
        self.0 as usize % slots
    }
}

/// Odd numbers with no pattern: digits of pi and of the golden ratio.
const MULTIPLIERS: [u64; 2] = [0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15];

/// Two independent hashes of the same words. Every operation pays for them, and two of a library's
/// hashers take three times the instructions.
pub(super) struct Fingerprinter([u64; 2]);

impl Fingerprinter {
    pub fn new() -> Self {
        Self([MULTIPLIERS[1], MULTIPLIERS[0]])
    }

    pub fn add(&mut self, input: Fingerprint) {
        self.mix([input.0, input.1]);
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint(self.0[0], self.0[1])
    }

    fn mix(&mut self, words: [u64; 2]) {
        self.0 = [0, 1].map(|k| {
            let product = u128::from(self.0[k] ^ words[k]) * u128::from(MULTIPLIERS[k]);
            product as u64 ^ (product >> 64) as u64
        });
    }
}

impl Hasher for Fingerprinter {
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(size_of::<u64>()) {
            let mut word = [0; size_of::<u64>()];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_ne_bytes(word));
        }
    }

    fn write_u64(&mut self, word: u64) {
        self.mix([word; 2]);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn finish(&self) -> u64 {
        self.0[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustc_hash::FxHashSet;

    #[test]
    fn each_half_alone_tells_similar_nodes_apart() {
        let inputs: Vec<_> = (0..64).map(|_| Fingerprint::unique()).collect();
        let mut seen = FxHashSet::default();
        for (left, right) in inputs.iter().flat_map(|a| inputs.iter().map(move |b| (a, b))) {
            for number in (0..64).flat_map(|k| [k, (k as f64 + 0.5).to_bits()]) {
                let mut hash = Fingerprinter::new();
                hash.add(*left);
                hash.write_u64(number);
                hash.add(*right);
                let Fingerprint(first, second) = hash.fingerprint();
                assert!(seen.insert(first) && seen.insert(second));
            }
        }
    }
}
