//! What the scheduler gives: plain data, with no device, no node and no OpenCL text in it.

use super::snapshot::Id;
use crate::elem::{Elem, Scalar};
use crate::ops::reductions::Reduction;
use crate::ops::{Few, Op};
use smallvec::SmallVec;

pub enum Schedule {
    Launch(Box<Dispatch>),
    /// These nodes must be materialised first.
    Materialise(Vec<Id>, Boundary),
    Nothing,
    /// The graph reads a node that has been overwritten.
    ReadsDonated,
    /// A single operation takes more arguments than the device allows.
    TooManyArguments,
}

/// A boundary is a reason for fusion to end at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    OwnKernel,
    Reread,
    Variable,
    Overlap,
    TooLarge,
    FusionOff,
}

impl Boundary {
    /// Returns the words that `gpuProfile` shows.
    pub fn words(self) -> &'static str {
        match self {
            Self::OwnKernel => "it takes a kernel of its own",
            Self::Reread => "each element is read several times",
            Self::Variable => "a variable holds it",
            Self::Overlap => "it reads what is being overwritten",
            Self::TooLarge => "one kernel would be too large",
            Self::FusionOff => "fusion is off",
        }
    }
}

/// A dispatch is one launch of a kernel.
pub struct Dispatch {
    pub kernel: KernelSpec,
    pub groups: Groups,
    /// Each of the kernel's buffers has a binding.
    pub bindings: SmallVec<[Binding; 8]>,
    pub arguments: Arguments,
    /// These arguments are set anew for each launch.
    pub fillings: Vec<(ScalarSlot, Filling)>,
    /// The kernel has a flag for each of these speculated nodes. A node comes after those that it reads.
    pub speculated: Vec<Id>,
    /// The kernel depends on where pieces lie, or on which columns are taken.
    pub is_specialised: bool,
}

/// A launch has a grid of work-groups, each of which has `size` work-items.
#[derive(Clone, Copy)]
pub struct Groups {
    pub counts: [usize; 2],
    pub size: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// The kernel reads the buffer of a materialised node.
    Input(Id),
    /// The kernel materialises a node in a new buffer.
    Output(Id),
    /// The kernel writes so many bytes of partial results to a new buffer.
    Partials(usize),
    /// The kernel writes so many bytes for the host to collect.
    Mailbox(usize),
    /// The kernel writes to the target of `Goal::Write`.
    Target,
    Flags,
}

#[derive(Clone, Copy)]
pub enum Filling {
    Constant(Id, Elem),
    /// A flag that is raised is set to this token, so flags need no clearing.
    FlagToken,
}

/// A kernel's specification holds its structure alone, and is the key of the compiled kernel. Sizes,
/// offsets and scalars are arguments, so other values compile nothing new.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct KernelSpec {
    /// Each buffer has its element type, and whether the kernel writes to it.
    pub buffers: SmallVec<[(Elem, bool); 8]>,
    pub instructions: Vec<Instruction>,
    /// The kernel takes so many 32-bit and 64-bit scalars.
    pub words: usize,
    pub wides: usize,
    /// The compiler must leave enough registers for work-groups of this size.
    pub required_group: Option<usize>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Instruction {
    pub action: Action,
    /// This is the type of the values that the instruction gives or works on.
    pub elem: Elem,
    pub operands: SmallVec<[Operand; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    /// This names an instruction by its number, and then one of its results.
    Result(u32, u8),
    Word(u32),
    Wide(u32),
    Buffer(u32),
    Literal(u32),
}

/// Each action lists its operands in brackets, and then any results but the obvious one.
#[derive(PartialEq, Eq, Hash)]
pub enum Action {
    /// Reads a scalar argument `[slot]`, or the `[real, imaginary]` parts of one.
    Scalar,
    /// Converts `[value]` from this type.
    Cast(Elem),
    /// Applies an operation to operands of these types, in its complex form if the flag is set.
    Apply(&'static Op, Few<Elem>, bool),
    /// Tests whether the operands, of this type, make an operation's result complex.
    TurnsComplex(&'static Op, Elem),
    /// Raises a flag `[condition, flags, number, token]`.
    Raise,
    Index(IndexOp),
    /// Reads `[buffer, index]`.
    Load,
    /// Writes `[buffer, index, value]`.
    Store,

    /// Declares a variable, which the next two assign.
    Declare,
    /// Assigns `[variable, value]`.
    Assign,
    /// Assigns `[variable, condition, value]`.
    AssignIf,
    /// Opens a block that runs if `[condition]` holds.
    If,
    Else,
    /// Opens a loop of `[count]` rounds, and gives the round.
    Repeat,
    End,

    /// Opens the outer loop of a map.
    Map(MapLoop),
    /// Finds a work-item's share of a `Split`: `[lane shift, output shift, lanes, output lanes, outputs,
    /// len, chunk len, stride]` gives `[item, chunk, lane, output, first, rounds]`.
    Chunk,
    /// Opens the loop over that share, unrolled so many times: `[first, rounds, stride]` gives the step.
    ChunkLoop(Option<usize>),
    /// Combines `[running value, its companion, value, its companion]`, with no companions if it has none.
    Combine(Combiner),
    /// Adds to a sum and to its scaled reserve: `[sum, reserve, term]`.
    AddWithReserve,
    /// Gives `[sum]` if it is finite, and otherwise its `[reserve]` scaled back.
    DrawOnReserve,
    /// Combines the lanes of each output into its first, in a group of this size: `[item, lane, lanes,
    /// lane shift]` and then each running value with its companion.
    JoinLanes(usize, Vec<Combiner>),
    /// Opens a block for the first lane: `[lane, output, outputs, chunks, chunk]` gives the place of
    /// the chunk's result.
    FirstLane,

    /// Tests `[earlier tests, position, last, remainder]` for an element of a span.
    IsInSpan,
    /// Searches `[knots, count, point, mode]`, and gives `[place, interval]`.
    FindKnot,
    /// Interpolates `[place, point, left, right, mode, fill]`.
    Interpolate,
    /// Picks from an element and its reflection the one that is stored: `[coordinate, its reflection,
    /// index, its reflection]` gives `[is reflected, is its own reflection, index]`.
    FirstOfPair,
    /// Conjugates `[value]` if it `[is reflected]`, and makes it real if it `[is its own reflection]`.
    Conjugate,
}

/// These operations work on 32-bit indices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum IndexOp {
    Copy,
    /// Multiplies `[value, weight]`.
    Scale,
    Add,
    /// Adds `[sum, value times weight]`.
    AddScaled,
    /// Divides `[value]` by a `[multiplier, shift]`.
    Quotient,
    /// Gives the remainder of `[value, quotient, divisor]`.
    Remainder,
    /// Keeps `[position]` at or below `[last]`.
    Clamp,
    /// Rolls `[position, shift, len]`.
    Roll,
    /// Reflects `[position, len]` about 0.
    Reflect,
    FromOneBased,
    ToOneBased,
}

/// A map's loop says which work-item computes which element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MapLoop {
    /// Each work-item takes one of `[count]` elements.
    Plain,
    /// Each work-item, in a group of this size, takes several of `[count]` elements. The last element may
    /// be computed twice, which leaves no branch between the loads.
    Unrolled(usize),
    /// Each group takes a square tile: `[tiles down, last row, last column]` gives `[row, column]`. If
    /// `crossed`, 32 neighbouring work-items take 8 rows of 4 columns. Both a plain and a transposed
    /// access then use whole 32-byte sectors, with no local memory.
    Tiled { crossed: bool, unrolled: bool },
}

/// A combiner says how two running results of a fold become one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Combiner {
    pub reduction: &'static Reduction,
    pub elem: Elem,
    /// A position, or a sum's reserve, of this type goes with each value.
    pub companion: Option<Elem>,
}

/// These are the 32-bit and 64-bit scalars of one launch. They travel as one struct, in one driver call.
#[derive(Default)]
pub struct Arguments {
    pub(super) words: SmallVec<[u32; 32]>,
    pub(super) wides: SmallVec<[u64; 16]>,
}

// The derived clone copies element by element.
impl Clone for Arguments {
    fn clone(&self) -> Self {
        Self { words: self.words[..].into(), wides: self.wides[..].into() }
    }
}

/// A slot is where a scalar, or the real part of one, lies among the words or the wides.
#[derive(Clone, Copy)]
pub struct ScalarSlot(pub(super) usize);

impl Arguments {
    /// Sets a scalar. `value` must be within the range of `elem`.
    pub fn set(&mut self, ScalarSlot(at): ScalarSlot, value: Scalar, elem: Elem) {
        let (re, im) = value.parts();
        let whole = if let Scalar::Whole(whole) = value { whole as i64 } else { re as i64 };
        match elem {
            Elem::F64 => self.wides[at] = re.to_bits(),
            Elem::F32 => self.words[at] = (re as f32).to_bits(),
            Elem::C64 | Elem::C32 => {
                self.set(ScalarSlot(at), Scalar::real(re), elem.real());
                self.set(ScalarSlot(at + 1), Scalar::real(im), elem.real());
            }
            Elem::I64 | Elem::U64 => self.wides[at] = whole as u64,
            _ => self.words[at] = whole as u32,
        }
    }

    /// Returns the struct that a kernel declares. Each array has an element to spare, as C has no empty ones.
    pub fn packed(&self) -> SmallVec<[u64; 32]> {
        let pairs = self
            .words
            .chunks(2)
            .map(|pair| u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32);
        let mut packed: SmallVec<_> = self.wides.iter().copied().chain([0]).chain(pairs).collect();
        packed.resize(self.wides.len() + 2 + self.words.len() / 2, 0);
        packed
    }
}
