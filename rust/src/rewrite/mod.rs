//! Rewrite rules. Each is applied as a node is built, and gives a simpler graph of the same value.
//!
//! A rule launches nothing and sees no device. The caller has resolved any speculation that it needs.

pub mod folds;
pub mod masks;
pub mod simplify;
