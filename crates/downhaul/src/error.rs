//! Errors as a caller sees them: with a line and column, and no tie to the input's lifetime.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ir::{GlobalId, Module, Position};

/// Why a module was not compiled.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    cause: ir::ErrorDetails,
    location: Option<Location>,
    excerpt: Option<Excerpt>,
}

/// Whose fault an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input or the options are wrong, or ask for what Downhaul does not support.
    Refused,
    /// A bug in Downhaul.
    Internal,
}

/// A place in the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// A place in IR text.
    Text {
        /// Counted from one.
        line: usize,
        /// In characters, counted from one.
        column: usize,
    },
    /// An offset into bitcode, in bits.
    Bit(u64),
    /// An instruction of a function in bitcode, counted from zero.
    Instruction(u32),
}

/// The part of a line around an error.
#[derive(Clone, Debug)]
struct Excerpt {
    before: String,
    after: String,
}

impl Error {
    /// The internal crates mark a bug of their own by how its message starts.
    pub(crate) fn new(mut cause: ir::Error) -> Self {
        let mut kind = ErrorKind::Refused;
        if cause.0.message.starts_with("internal error: ") {
            kind = ErrorKind::Internal;
            cause = cause.with_help(
                "this is a bug in Downhaul: please report it, with the input and options",
            );
        }
        Self(Box::new(Details { kind, cause: *cause.0, location: None, excerpt: None }))
    }

    /// Runs `work`, and turns a panic in it into an internal error.
    pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        // Whatever `work` was changing is thrown away with the failed compilation.
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Self::of_panic(&*panic)))
    }

    fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let literal = panic.downcast_ref::<&str>().copied();
        let message = literal.or(panic.downcast_ref::<String>().map(String::as_str));
        Self::new(ir::Error::new(format!("internal error: {}", message.unwrap_or("a panic"))))
    }

    pub(crate) fn blame(mut self, module: &Module, global: GlobalId) -> Self {
        self.0.cause = *module.blame(global, ir::Error(Box::new(self.0.cause))).0;
        self
    }

    /// Turns the position into a location, while the input is still at hand.
    pub(crate) fn locate(mut self, input: &[u8]) -> Self {
        self.0.location = self.0.cause.position.map(|position| match position {
            Position::Bit(offset) => Location::Bit(offset),
            Position::Instruction(index) => Location::Instruction(index),
            Position::Byte(offset) => {
                let (before, after) = input.split_at(offset.min(input.len()));
                let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
                let is_newline = |&byte: &u8| byte == b'\n';
                let start = before.rsplit(is_newline).next().unwrap_or_default();
                let end = after.split(is_newline).next().unwrap_or_default();
                let (start, end) = (String::from_utf8_lossy(start), String::from_utf8_lossy(end));
                self.0.excerpt = Some(Excerpt::new(&start, end.trim_end()));
                let line = 1 + before.iter().filter(|byte| is_newline(byte)).count();
                Location::Text { line, column: 1 + start.chars().count() }
            }
        });
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.cause.message
    }

    /// Where in the input, if one place is at fault.
    pub fn location(&self) -> Option<Location> {
        self.0.location
    }

    /// The function or variable at fault, without its `@`.
    pub fn global(&self) -> Option<&str> {
        self.0.cause.global.as_deref()
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.cause.help.as_deref()
    }

    /// The error as the command prints it, for an input of that name.
    pub fn report(&self, file_name: &str) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            writeln!(f, "error: {}", printable(self.message()))?;
            write!(f, "  --> {}", printable(file_name))?;
            match self.location() {
                Some(location @ Location::Text { .. }) => write!(f, ":{location}")?,
                Some(location) => write!(f, ", {location}")?,
                None => {}
            }
            if let Some(name) = self.global() {
                write!(f, ", in @{}", printable(name))?;
            }
            if let Some(Excerpt { before, after }) = &self.0.excerpt {
                let indent = before.chars().count();
                write!(f, "\n  | {before}{after}\n  | {:indent$}^", "")?;
            }
            match self.help() {
                Some(help) => write!(f, "\n  = help: {}", printable(help)),
                None => Ok(()),
            }
        })
    }
}

impl Excerpt {
    /// How many characters are shown on each side. A line of data can have millions.
    const REACH: usize = 80;

    fn new(before: &str, after: &str) -> Self {
        let before = match before.char_indices().nth_back(Self::REACH) {
            Some((cut, _)) => format!("...{}", &before[cut..]),
            None => before.to_owned(),
        };
        let after = match after.char_indices().nth(Self::REACH) {
            Some((cut, _)) => format!("{}...", &after[..cut]),
            None => after.to_owned(),
        };
        let one_line = |text: String| printable(&text).replace('\n', " ");
        Self { before: one_line(before), after: one_line(after) }
    }
}

/// Keeps bytes of the input from steering a terminal.
fn printable(text: &str) -> String {
    let replace = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() && c != '\n' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(replace).collect()
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { line, column } => write!(f, "{line}:{column}"),
            Self::Bit(offset) => write!(f, "bit {offset}"),
            Self::Instruction(index) => write!(f, "instruction {index}"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.location() {
            write!(f, "{location}: ")?;
        }
        f.write_str(self.message())?;
        self.global().map_or(Ok(()), |name| write!(f, ", in @{name}"))
    }
}

impl std::error::Error for Error {}
