//! The signals of Windows's C runtime, which runs their handlers on a thread of their own.

use std::io::{self, Write};
use std::sync::atomic::Ordering::SeqCst;

pub use std::process::exit;

use libc::c_int;

use super::{ARRIVED, end_if_due};

/// `STATUS_CONTROL_C_EXIT`, by which a shell knows to stop too.
const INTERRUPTED: c_int = 0xc000_013a_u32 as c_int;

pub fn install() {
    extern "C" fn interrupt(signal: c_int) {
        ARRIVED.store(signal, SeqCst);
        end_if_due();
    }
    let handler: extern "C" fn(c_int) = interrupt;
    // SAFETY: the handler has the type that the runtime calls.
    unsafe { libc::signal(libc::SIGINT, handler as libc::sighandler_t) };
}

/// Windows lets nobody shorten a file that is mapped, and has no other signals from outside.
pub fn install_the_rest() {}

pub fn say(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

pub fn die_of(_: c_int) -> ! {
    exit(INTERRUPTED)
}
