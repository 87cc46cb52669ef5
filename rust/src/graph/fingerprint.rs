//! What tells that two nodes were built alike from the same data.
//!
//! A computed node has let go of its expression, so a match cannot be confirmed, and a false one would
//! be a wrong result. With 128 bits that is far less likely than a fault of the hardware.

use super::node::next_serial;
use foldhash::SharedSeed;
use foldhash::quality::FoldHasher;
use std::hash::Hasher;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

/// Two hashes of the same words, with different seeds.
pub(super) struct Fingerprinter([FoldHasher<'static>; 2]);

impl Fingerprinter {
    pub fn new() -> Self {
        static SEEDS: [SharedSeed; 2] = [SharedSeed::from_u64(1), SharedSeed::from_u64(2)];
        Self([
            FoldHasher::with_seed(0x243f_6a88_85a3_08d3, &SEEDS[0]),
            FoldHasher::with_seed(0x9e37_79b9_7f4a_7c15, &SEEDS[1]),
        ])
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint(self.0[0].finish(), self.0[1].finish())
    }
}

macro_rules! write_to_both {
    ($($method:ident($value:ty)),*) => {$(
        fn $method(&mut self, value: $value) {
            self.0[0].$method(value);
            self.0[1].$method(value);
        }
    )*};
}

impl Hasher for Fingerprinter {
    write_to_both!(
        write(&[u8]),
        write_u8(u8),
        write_u64(u64),
        write_u128(u128),
        write_usize(usize)
    );

    fn finish(&self) -> u64 {
        self.0[0].finish()
    }
}
