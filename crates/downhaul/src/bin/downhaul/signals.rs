//! Ends the program early, for a signal or for want of memory, and leaves nothing behind.
//!
//! What must be undone at any ending, such as a borrowed token, is a [`Pledge`]. A step that must
//! not be cut in two, such as borrowing that token or writing a draft, makes the ending wait with
//! [`postpone`]. Once the ending has begun, no such step starts.
//!
//! The standard library has no signals, so this module calls `libc`. An ending may run inside a
//! handler or the allocator, so it allocates nothing and waits for no lock.

use std::ops::Range;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::time::Duration;
use std::{mem, ptr, thread};

use libc::{c_int, c_void, siginfo_t};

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
    // SAFETY: the process ends here.
    unsafe { libc::_exit(1) }
}

pub fn install() {
    // Passing the limit on file size is then an error like a full disk. Unlike `SIG_IGN`, a handler
    // is not inherited by the programs that this one starts.
    extern "C" fn pass(_: c_int, _: *mut siginfo_t, _: *mut c_void) {}
    handle(libc::SIGXFSZ, pass);
    INTERRUPTS.into_iter().for_each(|signal| handle(signal, interrupt));
}

/// Most runs have nothing to undo, and are spared these calls.
fn install_the_rest() {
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

fn say(line: &str) {
    let parts = [line, "\n"]
        .map(|part| libc::iovec { iov_base: part.as_ptr().cast_mut().cast(), iov_len: part.len() });
    // SAFETY: each pointer and length are those of one string, which is only read.
    unsafe { libc::writev(libc::STDERR_FILENO, parts.as_ptr(), 2) };
}

/// Dies of the signal itself, which is how a shell or `make` knows to stop too.
fn die_of(signal: c_int) -> ! {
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
