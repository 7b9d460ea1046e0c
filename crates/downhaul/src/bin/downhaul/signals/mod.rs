//! Ends the program early, for a signal or for want of memory, and leaves nothing behind.
//!
//! What must be undone at any ending, such as a borrowed token, is a [`Pledge`]. A step that must
//! not be cut in two, such as borrowing that token or writing a draft, makes the ending wait with
//! [`postpone`]. Once the ending has begun, no such step starts.
//!
//! An ending may run inside a handler or the allocator, so it allocates nothing and waits for no
//! lock.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ops::Range;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{mem, thread};

pub use system::install;
use system::{die_of, exit, install_the_rest, say};
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

/// How many [`Postponed`] exist, plus [`ENDING`].
static POSTPONEMENTS: AtomicUsize = AtomicUsize::new(0);
const ENDING: usize = 1 << (usize::BITS - 1);
/// The signal that has arrived, or zero.
static ARRIVED: AtomicI32 = AtomicI32::new(0);

type Action = Box<dyn FnMut() + Send>;
/// Locked only while the ending is postponed.
static PLEDGES: Mutex<Vec<Option<Action>>> = Mutex::new(Vec::new());

/// The addresses of a mapped file, and what to say if its pages vanish.
static MAPPING: OnceLock<(Range<usize>, String)> = OnceLock::new();

/// While this exists, an interrupt waits.
pub struct Postponed(());

pub fn postpone() -> Postponed {
    if POSTPONEMENTS.fetch_add(1, SeqCst) >= ENDING {
        await_the_end();
    }
    Postponed(())
}

impl Drop for Postponed {
    fn drop(&mut self) {
        POSTPONEMENTS.fetch_sub(1, SeqCst);
        end_if_due();
    }
}

/// An action that runs once: when this is dropped, or when the program ends early.
pub struct Pledge(usize);

impl Postponed {
    /// The action must be safe in a signal handler.
    pub fn pledge(&self, action: impl FnMut() + Send + 'static) -> Pledge {
        install_the_rest();
        let action: Action = Box::new(action);
        let mut pledges = PLEDGES.lock().unwrap_or_else(PoisonError::into_inner);
        pledges.push(Some(action));
        Pledge(pledges.len() - 1)
    }
}

impl Drop for Pledge {
    fn drop(&mut self) {
        let _postponed = postpone();
        let action = PLEDGES.lock().unwrap_or_else(PoisonError::into_inner)[self.0].take();
        if let Some(mut action) = action {
            action();
        }
    }
}

/// Makes a fault within `bytes`, which is how a mapped file shrinks, fail with `line`.
pub fn watch_mapping(bytes: &[u8], line: String) {
    let Range { start, end } = bytes.as_ptr_range();
    _ = MAPPING.set((start.addr()..end.addr(), line));
    install_the_rest();
}

/// Prints the line and exits with status 1, from wherever the thread is.
pub fn fail(line: &str) -> ! {
    force_the_end();
    say(line);
    exit(1)
}

fn end_if_due() {
    if let signal @ 1.. = ARRIVED.load(SeqCst)
        && POSTPONEMENTS.compare_exchange(0, ENDING, SeqCst, SeqCst).is_ok()
    {
        keep_pledges();
        say("error: interrupted");
        die_of(signal);
    }
}

/// Waits only briefly for postponements, since one may be this thread's own.
fn force_the_end() {
    for _ in 0..200 {
        if matches!(POSTPONEMENTS.load(SeqCst), 0 | ENDING..) {
            break;
        }
        thread::sleep(Duration::from_millis(1));
    }
    if POSTPONEMENTS.fetch_or(ENDING, SeqCst) >= ENDING {
        await_the_end();
    }
    keep_pledges();
}

fn keep_pledges() {
    if let Ok(mut pledges) = PLEDGES.try_lock() {
        for mut action in pledges.iter_mut().filter_map(Option::take) {
            action();
            mem::forget(action);
        }
    }
}

/// Another thread is ending the process.
fn await_the_end() -> ! {
    loop {
        thread::sleep(Duration::from_secs(1));
    }
}
