//! What the flags of a front end ask of the back end that Downhaul replaces.
//!
//! Each tool has one table. A row says that its flags are honoured, that they cannot change the
//! meaning of what Downhaul does, or that they are refused. A flag with no row is refused too.
//!
//! The tests include this folder to compare it with the tools' own lists, so it uses nothing else
//! of the program.

pub mod clang;
pub mod fallback;
mod llvm;
pub mod rustc;
pub mod side_files;
pub mod warnings;

/// A request that Downhaul cannot meet and the tool's own back end can, as the user would write it.
#[derive(Debug)]
pub struct Unsupported(pub String);

type Outcome = Result<(), Unsupported>;

/// What a flag does to a request `R`. Each text is what the user wrote to get the flag, with `{}`
/// for its value.
pub enum Treatment<R> {
    Passed,
    Honoured(fn(&mut R, &str)),
    /// Honoured or refused, by the value or the target.
    Checked(fn(&mut R, &str) -> Outcome),
    /// Passed with one of these values, which ask for what Downhaul does anyway.
    Only(&'static [&'static str], &'static str),
    RefusedAs(&'static str),
    /// Refused under its own name.
    Refused,
}

/// Rows of flags, which white space separates, and the treatment of each.
type Table<R> = &'static [(&'static str, Treatment<R>)];

impl<R> Treatment<R> {
    fn apply(&self, request: &mut R, flag: &str, value: &str) -> Outcome {
        match *self {
            Self::Passed => {}
            Self::Honoured(honour) => honour(request, value),
            Self::Checked(check) => check(request, value)?,
            Self::Only(values, _) if values.contains(&value) => {}
            Self::Only(_, text) | Self::RefusedAs(text) => refuse(text.replace("{}", value))?,
            Self::Refused => refuse(flag)?,
        }
        Ok(())
    }
}

fn refuse(flag: impl Into<String>) -> Outcome {
    Err(Unsupported(flag.into()))
}

/// The value of that name, among those that the library lists.
fn named<T: Copy>(names: &[(&str, T)], name: &str) -> Option<T> {
    names.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}
