//! The integer IDs by which Scilab names what it holds. A stale ID finds nothing, never another
//! entry. This is the only file that names `generational_arena`.

use generational_arena::{Arena, Index};

/// An ID is a slot and the low bits of its generation, which counts every release so far.
const SLOT_BITS: u32 = 26;

pub struct Handles<T>(Arena<T>);

fn id_of(index: Index) -> u64 {
    let (slot, generation) = index.into_raw_parts();
    (generation + 1) << SLOT_BITS | slot as u64
}

impl<T> Handles<T> {
    pub fn new() -> Self {
        Self(Arena::new())
    }

    /// `None` when every slot is taken.
    pub fn insert(&mut self, value: T) -> Option<u64> {
        (self.0.len() < 1 << SLOT_BITS).then(|| id_of(self.0.insert(value)))
    }

    fn index(&self, id: u64) -> Option<Index> {
        let (_, index) = self.0.get_unknown_gen((id % (1 << SLOT_BITS)) as usize)?;
        (id_of(index) == id).then_some(index)
    }

    pub fn get(&self, id: u64) -> Option<&T> {
        self.0.get(self.index(id)?)
    }

    pub fn get_mut(&mut self, id: u64) -> Option<&mut T> {
        self.0.get_mut(self.index(id)?)
    }

    pub fn remove(&mut self, id: u64) -> Option<T> {
        self.0.remove(self.index(id)?)
    }

    pub fn clear(&mut self) {
        // Removing one by one moves the generation on, so that the IDs stay stale.
        self.0.retain(|_, _| false);
    }

    pub fn retain(&mut self, keeps: impl Fn(u64, &T) -> bool) {
        self.0.retain(|index, value| keeps(id_of(index), value));
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|entry| entry.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_id_never_finds_the_slots_next_tenant() {
        let mut handles = Handles::new();
        let old = handles.insert("old").unwrap();
        assert_eq!(handles.remove(old), Some("old"));
        let new = handles.insert("new").unwrap();
        assert_eq!(old % (1 << SLOT_BITS), new % (1 << SLOT_BITS));
        assert_eq!(handles.get_mut(old), None);
        assert_eq!(handles.remove(old), None);
        assert_eq!(handles.get_mut(0), None);
        assert_eq!(handles.get_mut(new), Some(&mut "new"));
    }
}
