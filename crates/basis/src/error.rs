//! The errors and warnings that readers, the verifier and the code generator report.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// A place in the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// A byte offset into IR text.
    Byte(usize),
    /// A bit offset into bitcode.
    Bit(u64),
    /// An instruction of a bitcode function, counted from zero.
    Instruction(u32),
}

/// What went wrong, where, and what to do about it. Boxed, so that results stay small.
#[derive(Clone, Debug)]
pub struct Error(pub Box<ErrorDetails>);

#[derive(Clone, Debug, Default)]
pub struct ErrorDetails {
    pub message: String,
    pub position: Option<Position>,
    /// The function or variable at fault, without its `@`.
    pub global: Option<String>,
    pub help: Option<String>,
    /// Where the front end's input has the fault, by the debug information.
    pub source: Option<SourceLine>,
    /// The number in `!srcloc`, which only the front end can turn into a place.
    pub cookie: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    /// Zero if it is not known.
    pub column: u32,
}

/// A message after which compilation goes on, so that the user sees all of its kind at once.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub cause: Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Has the name that clang's `-W` flags know it by.
    Warning(&'static str),
    /// There will be no output.
    Error,
}

impl Diagnostic {
    pub fn warning(name: &'static str, cause: Error) -> Self {
        Self { severity: Severity::Warning(name), cause }
    }
}

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(ErrorDetails { message, ..Default::default() }))
    }

    /// Sets the position, unless a more exact one is already known.
    pub fn at(mut self, position: Position) -> Self {
        self.0.position.get_or_insert(position);
        self
    }

    pub fn in_global(mut self, name: &[u8]) -> Self {
        self.0.global.get_or_insert_with(|| String::from_utf8_lossy(name).into_owned());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match &self.0.global {
            Some(name) => write!(f, ", in @{name}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
