//! The arrays of a run on the host: where their elements are, how they grow, and how a round is undone.

use super::slot::ARRAY_WORDS;
use crate::array::host::host_bytes;
use crate::elem::Elem;
use crate::error::{Error, Result};
use crate::loops::ir::{ArrayInfo, Program};
use crate::loops::matrix::{Extents, Matrix, extents_of};
use crate::loops::prim::Word;
use crate::loops::workspace::{Entry, Workspace};

/// An entry of the log has the element that was overwritten, and its bytes before that.
#[repr(C)]
pub struct LogEntry {
    /// The offset is above `KEY_BITS`. Below it are the array, and then one bit for the imaginary part.
    key: Word,
    old: Word,
}

pub const KEY_BITS: i64 = 24;

enum Memory {
    /// These are the real and the imaginary part of a matrix of Scilab's, with its extents.
    Borrowed([*mut u8; 2], Extents),
    Owned(Matrix),
}

pub struct Stored {
    memory: Memory,
    elem: Elem,
    /// The array outlasts a round, so its changes must be undone if the round traps.
    is_logged: bool,
    before: Option<Before>,
}

/// This is what undoes the changes that one round has made to an array's size.
struct Before {
    round: Word,
    extents: Extents,
    /// The array had this memory until the log had so many entries.
    replaced: Option<(Memory, usize)>,
}

/// Brings the arrays to the host, and makes those that are written unshared.
pub fn prepare(program: &Program, entry: Entry, workspace: &dyn Workspace) -> Result<Vec<Stored>> {
    let unavailable = || Error::OutOfHostMemory;
    let source = |info: &ArrayInfo| {
        info.source.filter(|&binding| info.is_used && entry.found[binding].content.len() > 0)
    };
    let sources: Vec<_> = program.arrays.iter().map(source).collect();
    let mut owned = vec![None; sources.len()];
    for (array, (info, source)) in program.arrays.iter().zip(&sources).enumerate() {
        let Some(binding) = *source else { continue };
        let (place, found) = (&program.bindings[binding].place, &entry.found[binding]);
        if info.target.is_some() && found.is_local {
            owned[array] = Some(workspace.own(place).ok_or_else(unavailable)?);
        } else if found.content.matrix().is_some_and(|matrix| matrix.host.is_none()) {
            workspace.fetch(place);
        }
    }
    let stored = |((info, source), owned): ((&ArrayInfo, Option<usize>), Option<[*mut u8; 2]>)| {
        let memory = match source {
            None => Memory::Owned(Matrix::empty(info.elem)),
            Some(binding) => {
                // The code relies on the size and the type, so they are checked once more after the moves.
                let content = workspace.find(&program.bindings[binding].place).content;
                let extents = entry.found[binding].content.extents();
                let host = content.matrix().and_then(|matrix| matrix.host.as_ref());
                let host = host.filter(|host| {
                    extents_of(&host.shape) == extents && host.elem == info.elem.on_host()
                });
                match (host.ok_or_else(unavailable)?, owned) {
                    (_, Some(parts)) => Memory::Borrowed(parts, extents),
                    (host, None) if info.target.is_some() => {
                        Memory::Owned(Matrix::from_host(host)?)
                    }
                    (host, None) => Memory::Borrowed(
                        [host.real.as_ptr().cast_mut(), host.imag.as_ptr().cast_mut().cast()],
                        extents,
                    ),
                }
            }
        };
        Ok(Stored {
            memory,
            elem: info.elem.on_host(),
            is_logged: info.target.is_some(),
            before: None,
        })
    };
    program.arrays.iter().zip(sources).zip(owned).map(stored).collect()
}

impl Memory {
    fn extents(&self) -> Extents {
        match self {
            Self::Borrowed(_, extents) => *extents,
            Self::Owned(matrix) => matrix.extents,
        }
    }

    fn parts(&mut self) -> [*mut u8; 2] {
        match self {
            Self::Borrowed(parts, _) => *parts,
            Self::Owned(matrix) => matrix.parts.each_mut().map(|part| part.as_mut_ptr().cast()),
        }
    }
}

impl Stored {
    pub fn descriptor(&mut self) -> [Word; ARRAY_WORDS] {
        let ([real, imag], [a, b, c, d]) = (self.memory.parts(), self.memory.extents());
        [real.expose_provenance(), imag.expose_provenance(), a, b, c, d].map(|word| word as Word)
    }

    /// Returns the elements, unless they are in a matrix of Scilab's.
    pub fn into_matrix(self) -> Option<Matrix> {
        if let Memory::Owned(matrix) = self.memory { Some(matrix) } else { None }
    }

    /// Gives the array new extents. If it `keeps` its elements, it must not shrink along any axis.
    pub fn resize(&mut self, new: Extents, keeps: bool, round: Word, logged: usize) -> Result<()> {
        let old = self.memory.extents();
        if self.before.as_ref().is_none_or(|before| before.round != round) {
            self.before = Some(Before { round, extents: old, replaced: None });
        }
        let is_saved =
            !self.is_logged || self.before.as_ref().is_some_and(|before| before.replaced.is_some());
        // The old elements keep their offsets if no axis has changed before the last one that they extend along.
        let last = old.iter().rposition(|&extent| extent > 1).unwrap_or(0);
        let only_appends = old.contains(&0) || (keeps && old[..last] == new[..last]);
        if let Memory::Owned(matrix) = &mut self.memory
            && (only_appends || (is_saved && !keeps))
        {
            return matrix.set_extents(new);
        }
        let mut fresh = Memory::Owned(Matrix::zeros(new, self.elem)?);
        if keeps && !old.contains(&0) {
            if old.iter().zip(new).any(|(old, new)| *old > new) {
                return Err(Error::INDEX);
            }
            self.copy_into(&mut fresh);
        }
        let replaced = std::mem::replace(&mut self.memory, fresh);
        if let Some(before) = self.before.as_mut().filter(|_| !is_saved) {
            before.replaced = Some((replaced, logged));
        }
        Ok(())
    }

    /// Copies the elements, column by column, into the corner of a matrix that is at least as large.
    fn copy_into(&mut self, larger: &mut Memory) {
        let ([rows, columns, pages, _], new, bytes) =
            (self.memory.extents(), larger.extents(), host_bytes(self.elem));
        let count = self.memory.extents()[1..].iter().product();
        let parts = self.memory.parts().into_iter().zip(larger.parts());
        for (from, to) in parts.take(1 + usize::from(self.elem.is_complex())) {
            for k in 0..count {
                let column =
                    k % columns + new[1] * (k / columns % pages + new[2] * (k / columns / pages));
                // SAFETY: each column lies within its matrix, and the two matrices are apart.
                unsafe {
                    from.add(k * rows * bytes)
                        .copy_to_nonoverlapping(to.add(column * new[0] * bytes), rows * bytes)
                };
            }
        }
    }
}

/// Takes back all that a round has done to the arrays.
pub fn undo(arrays: &mut [Stored], log: &[LogEntry], round: Word) {
    let mut valid_entries = vec![log.len(); arrays.len()];
    for (array, valid) in arrays.iter_mut().zip(&mut valid_entries) {
        array.before.take_if(|before| before.round != round || !array.is_logged);
        if let Some(replaced) = array.before.as_mut().and_then(|before| before.replaced.take()) {
            (array.memory, *valid) = replaced;
        }
    }
    for (position, entry) in log.iter().enumerate().rev() {
        let (offset, part) =
            ((entry.key >> KEY_BITS) as usize, (entry.key % (1 << KEY_BITS)) as usize);
        let (array, valid) = (&mut arrays[part / 2], valid_entries[part / 2]);
        if position < valid {
            let bytes = host_bytes(array.elem);
            // SAFETY: the code has written this element of this memory, which has only grown since.
            unsafe {
                array.memory.parts()[part % 2]
                    .add(offset * bytes)
                    .copy_from(entry.old.to_le_bytes().as_ptr(), bytes)
            };
        }
    }
    for array in arrays {
        if let (Memory::Owned(matrix), Some(before)) = (&mut array.memory, array.before.take()) {
            matrix.set_extents(before.extents).expect("a matrix can shrink");
        }
    }
}
