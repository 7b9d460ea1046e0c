//! The signals of Unix. The standard library has none, so this module calls `libc`.

use std::sync::{Once, atomic::Ordering::SeqCst};
use std::{mem, ptr};

use libc::{c_int, c_void, siginfo_t};

use super::{ARRIVED, MAPPING, end_if_due, fail, force_the_end};

const INTERRUPTS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
/// The other signals from outside that end a process.
const RARE_INTERRUPTS: [c_int; 8] = [
    libc::SIGQUIT,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
    libc::SIGVTALRM,
    libc::SIGPROF,
    libc::SIGXCPU,
    libc::SIGIO,
];
/// Those after which a thread cannot go on.
const CRASHES: [c_int; 7] = [
    libc::SIGABRT,
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGFPE,
    libc::SIGTRAP,
    libc::SIGSYS,
];

pub fn install() {
    // Passing the limit on file size is then an error like a full disk. Unlike `SIG_IGN`, a handler
    // is not inherited by the programs that this one starts.
    extern "C" fn pass(_: c_int, _: *mut siginfo_t, _: *mut c_void) {}
    handle(libc::SIGXFSZ, pass);
    INTERRUPTS.into_iter().for_each(|signal| handle(signal, interrupt));
}

/// Most runs have nothing to undo, and are spared these calls.
pub fn install_the_rest() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        RARE_INTERRUPTS.into_iter().for_each(|signal| handle(signal, interrupt));
        #[cfg(target_os = "linux")]
        (libc::SIGRTMIN()..=libc::SIGRTMAX())
            .chain([libc::SIGPWR])
            .for_each(|signal| handle(signal, interrupt));
        #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
        handle(libc::SIGSTKFLT, interrupt);
        CRASHES.into_iter().for_each(|signal| handle(signal, crash));
    });
}

fn handle(signal: c_int, handler: extern "C" fn(c_int, *mut siginfo_t, *mut c_void)) {
    // SAFETY: zero is a valid `sigaction`, and the handlers do only what is safe in one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action);
        // What `nohup` or a shell's `&` ignores, or a profiler handles, must stay so.
        if action.sa_sigaction == libc::SIG_DFL || CRASHES.contains(&signal) {
            action.sa_sigaction = handler as libc::sighandler_t;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
            libc::sigaction(signal, &raw const action, ptr::null_mut());
        }
    }
}

extern "C" fn interrupt(signal: c_int, _: *mut siginfo_t, _: *mut c_void) {
    ARRIVED.store(signal, SeqCst);
    end_if_due();
}

extern "C" fn crash(signal: c_int, details: *mut siginfo_t, _: *mut c_void) {
    if let (libc::SIGBUS, Some((addresses, line))) = (signal, MAPPING.get())
        // SAFETY: the kernel passes details under `SA_SIGINFO`, and this signal's have an address.
        && addresses.contains(&unsafe { (*details).si_addr() }.addr())
    {
        fail(line);
    }
    force_the_end();
    die_of(signal);
}

pub fn say(line: &str) {
    let parts = [line, "\n"]
        .map(|part| libc::iovec { iov_base: part.as_ptr().cast_mut().cast(), iov_len: part.len() });
    // SAFETY: each pointer and length are those of one string, which is only read.
    unsafe { libc::writev(libc::STDERR_FILENO, parts.as_ptr(), 2) };
}

/// Dies of the signal itself, which is how a shell or `make` knows to stop too.
pub fn die_of(signal: c_int) -> ! {
    // SAFETY: the set is initialised before it is read, and the process ends here.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&raw mut set);
        libc::sigaddset(&raw mut set, signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &raw const set, ptr::null_mut());
        libc::raise(signal);
        // The first process of a container outlives its own signals.
        libc::_exit(128 + signal)
    }
}

pub fn exit(status: c_int) -> ! {
    // SAFETY: the process ends here.
    unsafe { libc::_exit(status) }
}
