//! What the wrappers say when they leave a file or a crate to the front end's own LLVM.

use std::env;

use downhaul::{Error, ErrorKind, Options};

use super::Unsupported;

/// Whether what Downhaul does not support is to be an error.
pub fn is_strict() -> bool {
    env::var_os("DOWNHAUL_STRICT").is_some_and(|value| !value.is_empty() && value != "0")
}

/// Why Downhaul does not compile something, in one line.
#[derive(Clone, Debug)]
pub struct Reason(pub String);

impl Reason {
    /// `None` for an error that must not be hidden.
    pub fn of(error: &Error) -> Option<Self> {
        let message = error.message().lines().next().unwrap_or_default();
        let place = error.global().map(|name| format!(", in @{name}")).unwrap_or_default();
        (error.kind() != ErrorKind::Internal).then(|| Self(format!("{message}{place}")))
    }

    /// `None` if Downhaul has the target. A front end derives flags from a target, and those are
    /// not to blame if the target itself is missing.
    pub fn of_target(triple: &str) -> Option<Self> {
        let mut options = Options::default();
        options.triple = Some(triple.to_owned());
        downhaul::compile(b"", &options).err().as_ref().and_then(Self::of)
    }

    /// The line that says who compiles `input` instead.
    pub fn note(&self, input: &str, tool: &str) -> String {
        format!("note: {tool} compiles {input}: {}", self.0).replace(char::is_control, " ")
    }

    /// The report for when nobody may.
    pub fn error(&self, tool: &str) -> String {
        format!("error: {}\n  = help: without DOWNHAUL_STRICT, {tool} compiles this", self.0)
    }
}

impl From<Unsupported> for Reason {
    fn from(Unsupported(flag): Unsupported) -> Self {
        Self(format!("Downhaul does not support `{flag}`"))
    }
}
