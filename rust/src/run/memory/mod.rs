//! Keeps pending work, and what is cached beside it, within the device's memory.

mod eviction;
mod limits;
mod retention;
mod shortage;
mod spare;

pub use retention::Retention;
pub use shortage::relieve;
pub use spare::Spare;
