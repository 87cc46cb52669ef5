//! Factorisations and what is solved with them.
//!
//! A factorisation never waits for the device. Its result is checked afterwards, and a matrix that
//! proves singular, ill-conditioned or not finite falls back: there the answer rests on
//! LAPACK's own rounding and estimates, and comes with Scilab's warnings.

mod basis;
mod cholesky;
mod covariance;
mod divide;
mod exponential;
mod factored;
mod householder;
mod kernels;
mod known;
mod lu;
mod matrix;
mod small;
mod survey;
mod triangular;

pub use cholesky::cholesky;
pub use covariance::covariance;
pub use divide::{divide, inverse, least_squares};
pub use exponential::exponential;
pub use householder::qr;
pub use lu::{determinant_factors, lu};
