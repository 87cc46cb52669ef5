//! What using a device costs, in nanoseconds.

use super::work::Work;

#[derive(Clone, Copy)]
pub struct Prices {
    /// A call to the core takes this long, with its share of a launch.
    pub call: f64,
    pub wait: f64,
    /// An upload takes this long for each byte.
    byte: f64,
    /// The device takes these multiples of Scilab's time, for each kind of work in turn.
    shares: [f64; 3],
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
    pub const GPU: Self = Self { call: 2e3, wait: 15e3, byte: 0.06, shares: [0.02, 0.02, 0.05] };

    /// A CPU's kernels call slower functions than the C library has, and do not match the BLAS.
    pub fn of_cpu(cores: usize) -> Self {
        let share = |on_one: f64| (on_one / cores as f64).max(0.2);
        Self { call: 25e3, wait: 150e3, byte: 0.3, shares: [share(0.8), share(3.0), 3.0] }
    }

    pub fn upload(&self, bytes: usize) -> f64 {
        self.wait / 2.0 + self.byte * bytes as f64
    }

    /// A download also takes the page faults of a new matrix.
    pub fn download(&self, bytes: usize) -> f64 {
        self.wait + 2.0 * self.byte * bytes as f64
    }

    /// Returns the time that the device saves on some work, transfers aside. It may be negative.
    pub fn gain(&self, work: &Work) -> f64 {
        let share = self.shares[work.kind as usize];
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
