//! A fingerprint tells that two nodes were built alike from the same data.
//!
//! A materialised node has let go of its expression, so a match cannot be confirmed, and a false one would
//! be a wrong result. With 128 bits that is far less likely than a fault of the hardware.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Returns a number that no earlier call has returned.
pub fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    SERIAL.fetch_add(1, Relaxed)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint(u64, u64);

impl Fingerprint {
    pub fn unique() -> Self {
        let serial = next_serial();
        Self(serial, !serial)
    }

    #[inline]
    pub fn of(value: &impl Hash) -> Self {
        let mut hasher = Fingerprinter([MULTIPLIERS[1], MULTIPLIERS[0]]);
        value.hash(&mut hasher);
        Self(hasher.0[0], hasher.0[1])
    }

    /// Returns one word of the fingerprint, by which unequal ones are quickly told apart.
    pub fn tag(self) -> usize {
        self.0 as usize
    }
}

impl Hash for Fingerprint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.1) << 64 | u128::from(self.0));
    }
}

/// These are odd numbers with no pattern: digits of pi and of the golden ratio.
const MULTIPLIERS: [u64; 2] = [0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15];

/// This keeps two independent hashes of the same words. Every operation pays for them, and two of a library's
/// hashers take three times the instructions.
struct Fingerprinter([u64; 2]);

impl Fingerprinter {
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

    /// Each hash takes its own half of an input's fingerprint.
    fn write_u128(&mut self, halves: u128) {
        self.mix([halves as u64, (halves >> 64) as u64]);
    }

    fn write_i128(&mut self, whole: i128) {
        self.write_u64(whole as u64);
        self.write_u64((whole >> 64) as u64);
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
                let Fingerprint(first, second) = Fingerprint::of(&(left, number, right));
                assert!(seen.insert(first) && seen.insert(second));
            }
        }
    }
}
