//! Every threshold of the scheduler. Costs are in additions, as `Op::cost` is. A weight is a share of a
//! kernel's length. The figures come from measurements on an H100.

// The price of reading an element.
pub const LOAD_COST: usize = 16;
/// A small source that is read many times over comes from the cache.
pub const CACHED_LOAD_COST: usize = 2;
/// A neighbouring work-item has just read the element.
pub const NEARBY_LOAD_COST: usize = 4;
/// The reader is likely to read the same variable anyway.
pub const SHARED_LOAD_COST: usize = 9;

// When a value is computed again rather than stored.
/// Computing this much again costs about what storing it and reading it back would.
pub const CHEAP_COST: usize = 26;
/// A kernel of its own also reads the inputs again.
pub const KERNEL_COST: usize = 4 * LOAD_COST;
/// An operation that costs no more than this has no branches of its own.
pub const LIGHT_COST: usize = 8;
/// A view that has each element of its source this many times finds them in the cache.
pub const BROADCAST_TIMES: usize = 8;
/// A lean expression has fewer nodes than this.
pub const LEAN_NODES: usize = 40;
/// Storing a shorter matrix takes no longer than launching a kernel does.
pub const PATCHED_LEN: usize = 1 << 16;
/// With no more terms than this, an element of a product costs less to compute than to store.
pub const FEW_TERMS: usize = 4;
/// More pieces than this are told apart by branches.
pub const MAX_SELECTED_PIECES: usize = 4;
/// The search for a use outside a kernel gives up after this many nodes, and assumes one.
pub const USE_SEARCH_NODES: usize = 64;

// The size of a kernel.
/// Code is repeated in each branch that reads it, so a small graph can still make a huge kernel.
pub const MAX_INSTRUCTIONS: usize = 1200;
/// OpenCL 1.2 allows 128 arguments where it allows 1024 bytes of them.
pub const MAX_BUFFERS: usize = 100;
/// This bounds the pending work below a node, and so the depth of every recursion over a graph.
pub const MAX_WEIGHT: usize = 192;

// Kernels with several results.
/// Each fold of a kernel takes local memory, of which a device may have only 16 KB.
pub const MAX_SIBLING_FOLDS: usize = 3;
pub const MAX_SIBLING_MAPS: usize = 5;
/// Siblings are sought among this many of the next arrays, so that a long list takes linear time.
pub const SIBLING_CANDIDATES: usize = 6;
/// Up to this length a launch takes longer than its kernel, so arrays share one though they share no data.
pub const SMALL_LEN: usize = 1 << 14;
/// The search for variables to compute beside a node gives up after this many nodes.
pub const SIBLING_SEARCH_NODES: usize = 96;

// The loops of a map.
/// A GPU's memory is saturated only with several loads in flight for each work-item.
pub const ELEMENTS_PER_ITEM: usize = 4;
/// Longer kernels have enough loads of their own, and unrolling them only slows the compiler.
pub const MAX_UNROLLED_NODES: usize = 24;
/// A tile has this many rows and columns.
pub const TILE: usize = 32;
/// A stencil is tiled from this many rows and columns on.
pub const MIN_TILED_SIDE: usize = 8 * TILE;

// The unrolling of a short axis.
pub const MAX_COLUMNS: usize = 9;
/// Shorter columns are rather the growing record of a loop.
pub const MIN_COLUMN_LEN: usize = 16;
pub const MAX_UNROLLED_WEIGHT: usize = 400;
/// A loop that picks its columns by its data gets kernels of their own for this many choices.
pub const MAX_COLUMN_CHOICES: usize = 3;

// The split of a reduction.
/// A reduction this short is always one work-item's loop.
pub const SHORT_FOLD_LEN: usize = 16;
/// The second stage of a reduction with no more chunks than this is one work-item's loop too.
pub const FEW_CHUNKS: usize = 32;
/// A compute unit of a GPU runs this many groups at once.
pub const GROUPS_PER_UNIT: usize = 8;
pub const WIDE_GROUP: usize = 512;

// Work that starts before it is asked for.
/// From this length on, computing a matrix takes longer than a launch and a wait do.
pub const PEEKED_LEN: usize = 1 << 20;
