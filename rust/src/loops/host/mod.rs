//! Runs rounds in order on the host, as machine code that Cranelift makes.
//!
//! The code changes Scilab's matrices in place. It logs what a round overwrites and saves its variables before
//! each round, so a round that traps is undone.

mod arrays;
mod emit;

use super::ir::{NoteId, Program};
use super::prim::Word;
use super::workspace::{Entry, Workspace};
use super::{Run, Written};
use crate::error::{Error, Result};
use arrays::{LogEntry, Stored};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use std::mem::ManuallyDrop;

/// The code returns for a look at Ctrl-C after about so many operations. A round may take as many again.
const SLICE_OPERATIONS: i64 = 1 << 27;
/// A round may overwrite so many elements. One that does more is worth the interpreter's time.
const LOG_LEN: usize = 1 << 20;

/// The code works on one block of words, which begins with these.
mod slot {
    /// This round is the next to run, or the one that has trapped.
    pub const ROUND: usize = 0;
    pub const END: usize = 1;
    /// So many operations were left when that round began.
    pub const FUEL: usize = 2;
    pub const LOG_START: usize = 3;
    pub const LOG_END: usize = 4;
    pub const LOG_NEXT: usize = 5;
    /// This points to the `Vec<Stored>`.
    pub const STORED: usize = 6;
    /// `resize` finds the new extents here.
    pub const NEW_EXTENTS: usize = 7;
    const ARRAYS: usize = NEW_EXTENTS + super::super::ir::RANK;
    /// An array has the addresses of its two parts, and then its extents.
    pub const ARRAY_WORDS: usize = 2 + super::super::ir::RANK;

    pub const fn array(array: usize) -> usize {
        ARRAYS + array * ARRAY_WORDS
    }
}

/// The code returns one of these, or else the note of a trap.
const PAUSED: Word = Word::MAX;
const TOO_LONG: Word = Word::MAX - 1;

fn first_invariant(program: &Program) -> usize {
    slot::array(program.arrays.len())
}

fn first_var(program: &Program) -> usize {
    first_invariant(program) + program.invariants.len()
}

pub struct Code {
    module: ManuallyDrop<JITModule>,
    function: Option<unsafe extern "C" fn(*mut Word) -> Word>,
}

/// The log is kept from one run to the next. The system provides only those of its pages that are used.
#[derive(Default)]
pub struct Log(Vec<LogEntry>);

fn failure(error: impl std::fmt::Display) -> Error {
    Error::Build { log: error.to_string() }
}

impl Code {
    pub fn compile(program: &Program) -> Result<Self> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verifies),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(failure)?;
        }
        let isa = cranelift_native::builder()
            .map_err(failure)?
            .finish(settings::Flags::new(flags))
            .map_err(failure)?;
        let module =
            ManuallyDrop::new(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())));
        let mut code = Self { module, function: None };
        let mut context = code.module.make_context();
        emit::function(program, &mut context.func);
        let id =
            code.module.declare_anonymous_function(&context.func.signature).map_err(failure)?;
        code.module.define_function(id, &mut context).map_err(failure)?;
        code.module.finalize_definitions().map_err(failure)?;
        let address = code.module.get_finalized_function(id);
        // SAFETY: the function was emitted with this signature, in the platform's calling convention.
        code.function = Some(unsafe {
            std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut Word) -> Word>(address)
        });
        Ok(code)
    }

    /// Runs the rounds from `first` on, for as long as they complete. It fails only before it has changed anything.
    /// The code must be that of the program, and the entry one for the program.
    pub fn run(
        &self,
        program: &Program,
        entry: Entry,
        workspace: &dyn Workspace,
        first: usize,
        log: &mut Log,
    ) -> Result<Run> {
        let function = self.function.ok_or_else(|| failure("there is no code"))?;
        log.0.try_reserve(LOG_LEN).map_err(|_| Error::OutOfHostMemory)?;
        let mut words = vec![0; first_invariant(program)];
        words.extend(entry.words.iter().chain(&entry.initial_vars(program)));
        let end = entry.given.count;
        let mut stored = arrays::prepare(program, entry, workspace)?;
        for (array, each) in stored.iter_mut().enumerate() {
            words[slot::array(array)..][..slot::ARRAY_WORDS].copy_from_slice(&each.descriptor());
        }
        let log_start = log.0.as_mut_ptr();
        let address = |entry: *mut LogEntry| entry.expose_provenance() as Word;
        (words[slot::ROUND], words[slot::END]) = (first as Word, end as Word);
        (words[slot::LOG_START], words[slot::LOG_END]) =
            (address(log_start), address(log_start.wrapping_add(LOG_LEN)));
        words[slot::STORED] = (&raw mut stored).expose_provenance() as Word;

        let mut operations = 0.0;
        let outcome = loop {
            words[slot::FUEL] = 2 * SLICE_OPERATIONS as Word;
            // SAFETY: the words are laid out as the code expects. It checks each index against the extents
            // that the arrays have, and each entry of the log against its end.
            let outcome = unsafe { function(words.as_mut_ptr()) };
            operations += (2 * SLICE_OPERATIONS - words[slot::FUEL] as i64) as f64;
            if outcome != PAUSED || words[slot::ROUND] == end as Word || workspace.must_yield() {
                break outcome;
            }
        };
        if outcome != PAUSED {
            let len =
                (words[slot::LOG_NEXT] - words[slot::LOG_START]) as usize / size_of::<LogEntry>();
            // SAFETY: the code has written so many entries.
            arrays::undo(
                &mut stored,
                unsafe { std::slice::from_raw_parts(log_start, len) },
                words[slot::ROUND],
            );
        }
        let vars = words.split_off(first_var(program));
        let replaced = stored.into_iter().zip(&program.arrays).filter_map(|(each, info)| {
            let binding = info.target.filter(|_| info.tag.is_some_and(|tag| vars[tag] != 0))?;
            Some((binding, Written::Regular(each.into_matrix()?)))
        });
        Ok(Run {
            rounds: words[slot::ROUND] as usize - first,
            arrays: replaced.collect(),
            vars,
            trap: (outcome < TOO_LONG).then_some(outcome as NoteId),
            is_too_long: outcome == TOO_LONG,
            operations,
        })
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the function is called only through `self`, and the module is not used again.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

/// The code calls this to resize an array. It returns 0 if that fails.
///
/// # Safety
/// `words` must be the block that `Code::run` gave to the code.
unsafe extern "C" fn resize(words: *mut Word, array: usize, keeps: usize) -> usize {
    // SAFETY: as the caller promises. `Code::run` touches neither the block nor the arrays meanwhile.
    let (words, stored) = unsafe {
        let words = std::slice::from_raw_parts_mut(words, slot::array(array + 1));
        let stored =
            std::ptr::with_exposed_provenance_mut::<Vec<Stored>>(words[slot::STORED] as usize);
        (words, &mut (&mut *stored)[array])
    };
    let extents = std::array::from_fn(|axis| words[slot::NEW_EXTENTS + axis] as usize);
    let logged = (words[slot::LOG_NEXT] - words[slot::LOG_START]) as usize / size_of::<LogEntry>();
    let is_done = stored.resize(extents, keeps != 0, words[slot::ROUND], logged).is_ok();
    words[slot::array(array)..].copy_from_slice(&stored.descriptor());
    is_done.into()
}
