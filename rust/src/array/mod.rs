//! Scilab's meaning of operations on matrices: sizes, types, empty matrices and indices.
//!
//! The running Scilab is the specification. Where its versions disagree, or a case is too rare
//! to deserve device code, a function falls back and Scilab itself answers.

pub mod arrange;
pub mod concat;
pub mod delete;
pub mod elementwise;
mod emulated;
pub mod extract;
pub mod host;
pub mod insert;
pub mod integers;
pub mod norm;
pub mod progression;
pub mod reduce;
pub mod subscript;
