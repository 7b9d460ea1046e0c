//! What can go wrong.

use std::any::Any;
use std::sync::Arc;
use std::{fmt, io};

/// Whatever the caller knows a statement by. It comes back in each [`Remark`].
pub type Origin = Arc<dyn Any + Send + Sync>;

/// A warning or an error of GNU `as`.
#[derive(Debug)]
pub struct Remark {
    pub message: String,
    /// The global of the function that it is about.
    pub function: Option<u32>,
    /// That of the statement.
    pub origin: Option<Origin>,
}

/// Why a function could not be finished, or an object could not be written.
#[derive(Debug)]
pub enum Error {
    /// The input asks for something that the instructions or the object format cannot express.
    Unsupported(String),
    /// GNU `as` is missing, or did not work.
    Assembler(String),
    /// It found a fault in inline or module assembly.
    Refused(Remark),
    /// The caller broke a rule of this crate: a bug in Downhaul, not in its input.
    Internal(String),
    /// The output could not be written.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported(message) | Self::Assembler(message) => f.write_str(message),
            Self::Refused(remark) => f.write_str(&remark.message),
            Self::Internal(message) => write!(f, "internal error: {message}"),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
