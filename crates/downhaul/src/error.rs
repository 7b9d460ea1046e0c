//! Errors and warnings as a caller sees them.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ir::{Diagnostic, GlobalId, Module, Severity};

use crate::message::{Locator, Message};
use crate::{Location, SourceLine};

/// Why a module was not compiled.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: Message,
    others: Vec<Error>,
    warnings: Vec<Warning>,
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

/// Something that the user should know of, and that does not stop compilation.
#[derive(Clone, Debug)]
pub struct Warning {
    name: &'static str,
    message: Message,
}

/// Defines what both kinds of message show, given the path to the [`Message`].
macro_rules! message_parts {
    ($($field:tt).+) => {
        /// What is wrong.
        pub fn message(&self) -> &str {
            &self.$($field).+.cause.message
        }

        /// Where in the input, if one place is at fault.
        pub fn location(&self) -> Option<Location> {
            self.$($field).+.location
        }

        /// The function or variable at fault, without its `@`.
        pub fn global(&self) -> Option<&str> {
            self.$($field).+.cause.global.as_deref()
        }

        /// Where in the front end's source, if the module's debug information says.
        pub fn source_line(&self) -> Option<SourceLine<'_>> {
            self.$($field).+.source()
        }

        /// The first number in the `!srcloc` of the call at fault, which the front end chose.
        pub fn cookie(&self) -> Option<u64> {
            self.$($field).+.cause.cookie
        }

        /// What to do about it.
        pub fn help(&self) -> Option<&str> {
            self.$($field).+.cause.help.as_deref()
        }
    };
}

/// Joins what a compilation gave with what it said on the way.
pub(crate) fn conclude<T>(
    outcome: Result<T, Error>,
    diagnostics: Vec<Diagnostic>,
    input: &[u8],
) -> Result<(T, Vec<Warning>), Error> {
    let (mut locator, mut errors, mut warnings) = (Locator::new(input), Vec::new(), Vec::new());
    for Diagnostic { severity, cause } in diagnostics {
        let mut message = Message::new(cause);
        locator.locate(&mut message);
        match severity {
            Severity::Warning(name) => warnings.push(Warning { name, message }),
            Severity::Error => errors.push(Error::of(ErrorKind::Refused, message)),
        }
    }
    let mut error = match outcome {
        Ok(product) if errors.is_empty() => return Ok((product, warnings)),
        Ok(_) => errors.remove(0),
        Err(error) => error.locate(input),
    };
    (error.0.others, error.0.warnings) = (errors, warnings);
    Err(error)
}

impl Error {
    /// The internal crates mark a bug of their own by how its message starts.
    pub(crate) fn new(cause: ir::Error) -> Self {
        if !cause.0.message.starts_with("internal error: ") {
            return Self::of(ErrorKind::Refused, Message::new(cause));
        }
        let help = "this is a bug in Downhaul: please report it, with the input and options";
        Self::of(ErrorKind::Internal, Message::new(cause.with_help(help)))
    }

    fn of(kind: ErrorKind, message: Message) -> Self {
        Self(Box::new(Details { kind, message, others: Vec::new(), warnings: Vec::new() }))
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
        let cause = ir::Error(Box::new(self.0.message.cause));
        self.0.message = Message::new(module.blame(global, cause));
        self
    }

    /// Turns the position into a location, while the input is still at hand.
    pub(crate) fn locate(mut self, input: &[u8]) -> Self {
        Locator::new(input).locate(&mut self.0.message);
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    message_parts!(0.message);

    /// The other errors that the same compilation found.
    pub fn others(&self) -> &[Self] {
        &self.0.others
    }

    /// The warnings that the same compilation gave.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// This error and [the others](Self::others) as the command prints them, for an input of that
    /// name.
    pub fn report(&self, file_name: &str) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            self.0.message.report(f, "error", file_name)?;
            self.others().iter().try_for_each(|other| {
                writeln!(f)?;
                other.0.message.report(f, "error", file_name)
            })
        })
    }
}

impl Warning {
    /// The name by which clang's `-W` flags know its kind, such as `frame-larger-than`.
    pub fn name(&self) -> &str {
        self.name
    }

    message_parts!(message);

    /// The warning as the command prints it, for an input of that name.
    pub fn report(&self, file_name: &str) -> impl fmt::Display {
        fmt::from_fn(move |f| self.message.report(f, "warning", file_name))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.message.fmt(f)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for Error {}
