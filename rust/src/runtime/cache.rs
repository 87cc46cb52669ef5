//! Compiled kernels on disk.
//!
//! An entry is a SHA-256 of its key and content, then the content. It is checked before the
//! driver sees it, because a truncated binary aborts PoCL. Entries are written aside and renamed,
//! so processes share a folder without locks. Any fault is a miss.

use super::os;
use sha2::{Digest, Sha256};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;
use std::{env, fs};

const EXTENSION: &str = "scigpu";
const CHECKSUM_BYTES: usize = 32;
const LIMIT_BYTES: u64 = 512 << 20;
/// The folder is measured at a process's first write, and again after writing this much.
const MEASURE_EVERY_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

impl Key {
    pub fn new<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(hash.finalize().into())
    }

    fn path(&self, folder: &Path) -> PathBuf {
        folder.join(hex::encode(self.0)).with_extension(EXTENSION)
    }

    fn checksum(&self, content: &[u8]) -> [u8; CHECKSUM_BYTES] {
        Self::new([&self.0[..], content].into_iter()).0
    }
}

pub struct Entry {
    path: PathBuf,
    pub bytes: u64,
    used: SystemTime,
}

/// `None` when the user has no home folder and names no other.
pub fn folder() -> Option<PathBuf> {
    match env::var_os("SCIGPU_CACHE_DIR") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(dirs::cache_dir()?.join("scigpu")),
    }
}

pub fn load(key: &Key) -> Option<Vec<u8>> {
    load_from(&folder()?, key)
}

pub fn store(key: &Key, content: &[u8]) {
    static WRITTEN_BYTES: AtomicU64 = AtomicU64::new(MEASURE_EVERY_BYTES);
    let Some(folder) = folder() else { return };
    if let Err(error) = store_in(&folder, key, content) {
        log::warn!("cannot write to the kernel cache in {}: {error}", folder.display());
    }
    if WRITTEN_BYTES.fetch_add(content.len() as u64, Relaxed) >= MEASURE_EVERY_BYTES {
        WRITTEN_BYTES.store(0, Relaxed);
        shrink(&folder, LIMIT_BYTES - MEASURE_EVERY_BYTES).ok();
    }
}

/// Our own files only: the folder may be one that the user keeps other things in.
pub fn entries(folder: &Path) -> Vec<Entry> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let entry = |file: fs::DirEntry| {
        let (path, about) = (file.path(), file.metadata().ok()?);
        let (bytes, used) = (about.len(), about.modified().ok()?);
        (path.extension()? == EXTENSION).then_some(Entry { path, bytes, used })
    };
    files.filter_map(entry).collect()
}

/// Deletes the least recently used entries until the rest fit in `bytes`.
pub fn shrink(folder: &Path, bytes: u64) -> io::Result<()> {
    let mut entries = entries(folder);
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
    let mut total = 0;
    for entry in entries {
        total += entry.bytes.max(1);
        if total > bytes
            && let Err(error) = fs::remove_file(entry.path)
            && error.kind() != io::ErrorKind::NotFound
        {
            return Err(error);
        }
    }
    Ok(())
}

fn load_from(folder: &Path, key: &Key) -> Option<Vec<u8>> {
    let path = key.path(folder);
    let entry = fs::read(&path).ok()?;
    let (checksum, content) = entry.split_at_checked(CHECKSUM_BYTES)?;
    if checksum != key.checksum(content) {
        return None;
    }
    // Marks it as recently used, where the folder is writable.
    fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
    Some(content.to_vec())
}

fn store_in(folder: &Path, key: &Key, content: &[u8]) -> io::Result<()> {
    os::create_private_folder(folder)?;
    // With our extension, a file left by a killed process is evicted like any other.
    let suffix = format!(".{EXTENSION}");
    let mut aside = tempfile::Builder::new().suffix(&suffix).tempfile_in(folder)?;
    aside.write_all(&key.checksum(content))?;
    aside.write_all(content)?;
    aside.persist(key.path(folder))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(name: &str) -> Key {
        Key::new([name.as_bytes()].into_iter())
    }

    #[test]
    fn every_truncation_and_flipped_byte_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, key) = (folder.path(), key("a"));
        store_in(folder, &key, b"binary").unwrap();
        assert_eq!(load_from(folder, &key).unwrap(), b"binary");
        let whole = fs::read(key.path(folder)).unwrap();
        for at in 0..whole.len() {
            let mut altered = whole.clone();
            altered[at] ^= 1;
            for damaged in [&whole[..at], &altered] {
                fs::write(key.path(folder), damaged).unwrap();
                assert!(load_from(folder, &key).is_none());
            }
        }
    }

    #[test]
    fn a_mutated_or_misplaced_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, mut random) = (folder.path(), fastrand::Rng::with_seed(1));
        store_in(folder, &key("a"), b"binary").unwrap();
        let whole = fs::read(key("a").path(folder)).unwrap();
        fs::write(key("b").path(folder), &whole).unwrap();
        assert!(load_from(folder, &key("b")).is_none());
        for _ in 0..crate::runtime::fuzz::rounds() / 10 {
            let entry = crate::runtime::fuzz::mutated(&whole, &mut random);
            fs::write(key("a").path(folder), &entry).unwrap();
            assert_eq!(load_from(folder, &key("a")).is_some(), entry == whole);
        }
    }

    #[test]
    fn shrinking_keeps_the_newest_and_foreign_files() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("notes.txt"), "mine").unwrap();
        for name in ["old", "new"] {
            store_in(folder, &key(name), &[0; 100]).unwrap();
        }
        let old = fs::File::open(key("old").path(folder)).unwrap();
        old.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        shrink(folder, 200).unwrap();
        assert!(load_from(folder, &key("old")).is_none());
        assert!(load_from(folder, &key("new")).is_some());
        assert!(folder.join("notes.txt").exists());
    }
}
