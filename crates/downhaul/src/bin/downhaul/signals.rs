//! An interrupt ends the program with one line, but never while a draft of the output exists.
//!
//! The standard library has no signals, so this module calls `libc`.

use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};

/// How many [`Postponed`] exist.
static POSTPONEMENTS: AtomicUsize = AtomicUsize::new(0);
/// The signal that has arrived, or zero.
static ARRIVED: AtomicI32 = AtomicI32::new(0);

/// While this exists, an interrupt waits.
pub struct Postponed(());

pub fn postpone() -> Postponed {
    POSTPONEMENTS.fetch_add(1, SeqCst);
    Postponed(())
}

impl Drop for Postponed {
    fn drop(&mut self) {
        POSTPONEMENTS.fetch_sub(1, SeqCst);
        #[cfg(unix)]
        end_if_due();
    }
}

#[cfg(not(unix))]
pub fn install() {}

#[cfg(unix)]
pub fn install() {
    extern "C" fn arrive(signal: libc::c_int) {
        ARRIVED.store(signal, SeqCst);
        end_if_due();
    }
    // Passing the limit on file size is then an error like a full disk. Unlike `SIG_IGN`, a handler
    // is not inherited by the programs that this one starts.
    extern "C" fn pass(_: libc::c_int) {}

    let handlers: [(_, extern "C" fn(_)); 4] = [
        (libc::SIGINT, arrive),
        (libc::SIGTERM, arrive),
        (libc::SIGHUP, arrive),
        (libc::SIGXFSZ, pass),
    ];
    for (signal, handler) in handlers {
        // SAFETY: the handlers use only atomics and functions that POSIX calls signal-safe.
        unsafe {
            // `nohup` and a shell's `&` start a program with signals ignored, which must stay so.
            if libc::signal(signal, handler as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// Dies of the signal itself, which is how a shell or `make` knows to stop too.
#[cfg(unix)]
fn end_if_due() {
    const LINE: &str = "error: interrupted\n";
    if POSTPONEMENTS.load(SeqCst) == 0
        && let signal @ 1.. = ARRIVED.swap(0, SeqCst)
    {
        // SAFETY: the pointer and the length are those of one constant.
        unsafe {
            libc::write(libc::STDERR_FILENO, LINE.as_ptr().cast(), LINE.len());
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}
