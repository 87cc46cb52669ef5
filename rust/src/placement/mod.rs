//! Placement decides whether a call runs on the device, when no operand was put there by the user.
//!
//! This module is arithmetic on plain data. Its times are estimates, never measurements, so a program
//! places the same matrices in every run.

mod ledger;
mod prices;
mod work;

pub use ledger::{Ledgers, Operands};
pub use prices::{Access, Prices};
pub use work::{Cost, Work};

/// Scilab's work on a shorter matrix takes about as long as a call to the core does.
pub const LEAST_PLACED_LEN: usize = 1 << 14;
/// A shorter regular operand is sent with each use, unless its content was sent a moment ago.
pub const LEAST_KEPT_LEN: usize = 1 << 12;
/// A constructor's result of this length is cheaper to make on the device than to send there.
pub const LEAST_MADE_LEN: usize = 1 << 8;
/// `SCIGPU_AUTO_ALL` places every matrix of this length.
pub const LEAST_TESTED_LEN: usize = 16;
/// A placed matrix takes at most this fraction of the device's memory. Any one operation on such
/// matrices then fits, even if they turn complex.
pub const LARGEST_SHARE: usize = 8;
/// The driver is started once the host has spent this long on work that a device would do faster, or for
/// a single call of ten times that.
pub const NANOSECONDS_BEFORE_START: f64 = 30e6;
