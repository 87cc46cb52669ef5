//! The bounded cache that every layer uses. The entries that were used longest ago leave first.

use lru::LruCache;
use rustc_hash::FxBuildHasher;
use std::cell::{Cell, RefCell};
use std::hash::Hash;

/// A cache keeps entries whose weights add up to `CAPACITY` at most, but always the newest one.
/// It hands out clones, so it is never borrowed while a caller allocates and so empties it.
pub struct Cache<K, V, const CAPACITY: usize> {
    entries: RefCell<LruCache<K, (V, usize), FxBuildHasher>>,
    weight: Cell<usize>,
}

impl<K: Hash + Eq, V, const CAPACITY: usize> Default for Cache<K, V, CAPACITY> {
    fn default() -> Self {
        let entries = RefCell::new(LruCache::unbounded_with_hasher(FxBuildHasher));
        Self { entries, weight: Cell::new(0) }
    }
}

impl<K: Hash + Eq, V: Clone, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.entries.borrow_mut().get(key).map(|entry| entry.0.clone())
    }

    pub fn insert(&self, key: K, value: V) {
        self.insert_weighted(key, value, 1);
    }

    pub fn insert_weighted(&self, key: K, value: V, weight: usize) {
        let mut entries = self.entries.borrow_mut();
        let replaced = entries.put(key, (value, weight)).map_or(0, |entry| entry.1);
        let mut total = self.weight.get() + weight - replaced;
        while total > CAPACITY && entries.len() > 1 {
            total -= entries.pop_lru().map_or(0, |(_, entry)| entry.1);
        }
        self.weight.set(total);
    }

    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = make();
            self.insert(key, value.clone());
            value
        })
    }

    /// Drops the entries that fail a test.
    pub fn retain(&self, keeps: impl Fn(&V) -> bool)
    where
        K: Clone,
    {
        let mut entries = self.entries.borrow_mut();
        let failing = entries.iter().filter(|(_, entry)| !keeps(&entry.0));
        for key in failing.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            let weight = entries.pop(&key).map_or(0, |entry| entry.1);
            self.weight.update(|total| total - weight);
        }
    }

    pub fn clear(&self) {
        self.entries.borrow_mut().clear();
        self.weight.set(0);
    }

    /// Adds up a measure, such as the bytes, of all the values.
    pub fn sum(&self, measure: impl Fn(&V) -> usize) -> usize {
        self.entries.borrow().iter().map(|(_, entry)| measure(&entry.0)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_used_longest_ago_leaves() {
        let cache = Cache::<_, _, 2>::default();
        cache.insert('a', 1);
        cache.insert('b', 2);
        cache.get(&'a');
        cache.insert('c', 3);
        assert_eq!(['a', 'b', 'c'].map(|key| cache.get(&key)), [Some(1), None, Some(3)]);
    }

    #[test]
    fn weights_count_once_and_the_newest_entry_stays() {
        let cache = Cache::<_, _, 10>::default();
        cache.insert_weighted('a', 1, 6);
        cache.insert_weighted('a', 2, 6);
        cache.insert_weighted('b', 4, 4);
        assert_eq!(cache.sum(|&value| value), 6);
        cache.retain(|&value| value != 4);
        cache.insert_weighted('c', 8, 4);
        assert_eq!(cache.sum(|&value| value), 10);
        cache.insert_weighted('d', 16, 11);
        assert_eq!(cache.sum(|&value| value), 16);
    }
}
