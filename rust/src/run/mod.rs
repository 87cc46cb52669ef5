//! Runs graphs on a device. This layer owns the buffers, asks the scheduler for each step, launches its
//! kernel, and checks the speculations. `Array` is the matrix that the layers above work with.

mod array;
mod build;
mod custom;
mod evaluate;
mod inspect;
mod job;
mod masks;
mod memory;
mod overwrite;
mod predict;
mod ranges;
mod reads;
mod scalar;
mod speculation;
mod storage;
mod strided;
mod transform;
mod without_doubles;

pub use crate::ir::{Formula, IndexFacts, Span, Spans};
pub use array::{Array, Held, WeakArray};
pub use custom::{LaunchArg, launch};
pub use evaluate::evaluate_all;
pub use memory::{Retention, Spare, relieve};
pub use predict::{Sites, forget_reductions};
pub use storage::Place;
pub use strided::Strided;
pub use transform::Wanted;
pub use without_doubles::{WRAPPING_LIMIT, threshold};

pub type Axis = crate::ir::Axis<Array>;
pub type Layout = crate::ir::Layout<Array>;
pub type Masked = crate::ir::Masked<Array>;
pub type Pick = crate::ir::Pick<Array>;
pub type Piece = crate::ir::Piece<Array>;
