//! The numbers of Scilab's `grand` under its default generator, the Mersenne Twister.

mod laws;
mod twister;

pub use laws::{Law, Scaling};
pub use twister::Twister;
