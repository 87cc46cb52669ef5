//! Fourier transforms, convolution and interpolation.

pub mod convolve;
pub mod cosine;
pub mod feedback;
pub mod fourier;
pub mod interpolate;
mod plans;
pub mod spline;
mod symmetry;
