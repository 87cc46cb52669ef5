//! What using a device costs, in nanoseconds.

use super::work::Work;

pub struct Prices {
    /// A call to the core takes this long, with its share of a launch.
    pub call: f64,
    pub wait: f64,
    /// An upload takes this long for each byte.
    byte: f64,
    /// The device takes these multiples of Scilab's time, for work that fuses and for work that Scilab
    /// gives to LAPACK, BLAS or FFTW.
    light: f64,
    heavy: f64,
}

/// This is what a statement does to a single element of a matrix.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// So much comes in the time of one element.
const FREE_BYTES: usize = 4096;

impl Prices {
    pub const GPU: Self = Self { call: 2e3, wait: 15e3, byte: 0.06, light: 0.02, heavy: 0.05 };
    pub const CPU: Self = Self { call: 10e3, wait: 40e3, byte: 0.2, light: 0.5, heavy: 3.0 };

    pub fn upload(&self, bytes: usize) -> f64 {
        self.wait / 2.0 + self.byte * bytes as f64
    }

    /// A download also takes the page faults of a new matrix.
    pub fn download(&self, bytes: usize) -> f64 {
        self.wait + 2.0 * self.byte * bytes as f64
    }

    /// Returns the time that the device saves on some work, transfers aside. It may be negative.
    pub fn gain(&self, work: &Work) -> f64 {
        let share = if work.is_heavy { self.heavy } else { self.light };
        work.host_time * (1.0 - share) - self.call - work.waits * self.wait
    }

    pub fn access(&self, access: Access) -> f64 {
        match access {
            Access::Read => self.call + self.wait,
            Access::Write => self.wait / 3.0,
        }
    }

    /// Tells whether a matrix should go to the host, after accesses to its elements that took `spent`.
    /// It goes once they have cost what moving it does, so they cost at most twice the best choice.
    pub fn moves_to_host(
        &self,
        access: Access,
        spent: f64,
        bytes: usize,
        has_host_copy: bool,
    ) -> bool {
        match access {
            Access::Read => bytes <= FREE_BYTES || spent >= self.download(bytes),
            Access::Write if has_host_copy => spent >= self.download(bytes),
            Access::Write => spent >= self.download(bytes) + self.upload(bytes) + 2.0 * self.wait,
        }
    }
}
