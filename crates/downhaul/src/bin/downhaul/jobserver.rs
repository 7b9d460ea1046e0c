//! Shares the processors with the `make` or Cargo that started this process.
//!
//! A process owns one job slot. Each further thread needs a token, and none is ever waited for.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::thread;

use jobserver::{Client, FromEnvErrorKind};

use crate::signals::{self, Pledge};

/// The least input that repays a further thread.
const BYTES_PER_THREAD: usize = 32 << 10;

enum Jobserver {
    Absent,
    /// The build is parallel, but keeps its tokens from this process, as `make` before 4.4 does
    /// for a recipe that is not marked with `+`.
    Closed,
    Open(Client),
}

static JOBSERVER: OnceLock<Jobserver> = OnceLock::new();

/// Must be called before the process opens any file.
pub fn connect() {
    // SAFETY: nothing is open yet, so the descriptors that the environment names are inherited or
    // closed, and not those of another part of this program.
    let found = unsafe { Client::from_env_ext(true) };
    JOBSERVER.get_or_init(|| match found.client.map_err(|error| error.kind()) {
        Ok(client) => Jobserver::Open(client),
        Err(FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => Jobserver::Absent,
        Err(_) => Jobserver::Closed,
    });
}

/// The right to run one more thread, until this is dropped.
pub struct Token {
    _return: Option<Pledge>,
}

pub fn try_token() -> Option<Token> {
    match JOBSERVER.get()? {
        Jobserver::Absent => Some(Token { _return: None }),
        Jobserver::Closed => None,
        Jobserver::Open(client) => {
            let postponed = signals::postpone();
            // Dropping it only writes its byte back, since the client outlives it.
            let mut held = Some(client.try_acquire().ok()??);
            Some(Token { _return: Some(postponed.pledge(move || drop(held.take()))) })
        }
    }
}

pub fn processors() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| thread::available_parallelism().map_or(1, NonZeroUsize::get))
}

/// Compiles a module on the threads that are free, unless the options name a count.
pub fn compile(
    input: &[u8],
    options: &downhaul::Options,
) -> Result<downhaul::Output, downhaul::Error> {
    let useful = input.len() / BYTES_PER_THREAD;
    let wanted =
        if options.threads.is_some() || useful <= 1 { 1 } else { useful.min(processors()) };
    let tokens: Vec<_> = (1..wanted).map_while(|_| try_token()).collect();
    let mut options = options.clone();
    options.threads.get_or_insert(NonZeroUsize::MIN.saturating_add(tokens.len()));
    downhaul::compile(input, &options)
}
