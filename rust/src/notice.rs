//! Warnings for the user. They wait here until the call ends and Scilab can show them.

use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

struct Notices {
    waiting: Vec<String>,
    said: Vec<String>,
}

static NOTICES: Mutex<Notices> = Mutex::new(Notices { waiting: Vec::new(), said: Vec::new() });

/// Spares each call the lock.
static ANY_GIVEN: AtomicBool = AtomicBool::new(false);

/// Warns unless this very text was given before.
pub fn warn_once(text: String) {
    let mut notices = NOTICES.lock();
    if !notices.said.contains(&text) {
        notices.said.push(text.clone());
        notices.waiting.push(text);
        ANY_GIVEN.store(true, Relaxed);
    }
}

pub fn take() -> Vec<String> {
    if !ANY_GIVEN.load(Relaxed) {
        return Vec::new();
    }
    ANY_GIVEN.store(false, Relaxed);
    std::mem::take(&mut NOTICES.lock().waiting)
}
