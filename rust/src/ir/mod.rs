//! The intermediate representation: a graph of matrix expressions, and what is known of their values.
//!
//! A node's value never changes. The IR holds no device and no state of the planner: the layer that
//! runs a graph attaches its own through `Backend`. Callers have checked shapes and indices.

mod bounds;
mod expr;
mod facts;
mod fingerprint;
mod index;
mod layout;
mod node;
mod types;
mod walk;

pub use bounds::Bounds;
pub use expr::{Expr, Fold, Formula, Inputs, Masked};
pub use facts::{Arrangement, IndexFacts};
pub use fingerprint::{Fingerprint, next_serial};
pub use index::{Definition, Index, Indices};
pub use layout::{Axis, Layout, Pick, Piece, Span, Spans};
pub use node::{Backend, Node, WeakNode};
pub use types::{Speculation, Type};
pub use walk::{Edges, Walk};
