//! What errors and warnings share: a text and its place, with no tie to the input's lifetime.

use std::fmt;

use ir::Position;

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub cause: ir::ErrorDetails,
    pub location: Option<Location>,
    excerpt: Option<Excerpt>,
}

/// A place in the source that the front end read, as the module's debug information gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine<'a> {
    /// The path as the front end wrote it.
    pub file: &'a str,
    /// Counted from one.
    pub line: u32,
    /// Counted from one, or zero if it is not known.
    pub column: u32,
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

/// Turns positions into locations. It counts lines from the last position that it was given, so
/// that many messages cost one pass over the input.
pub(crate) struct Locator<'a> {
    input: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> Locator<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self { input, offset: 0, line: 1 }
    }

    pub fn locate(&mut self, message: &mut Message) {
        message.location = message.cause.position.map(|position| match position {
            Position::Bit(offset) => Location::Bit(offset),
            Position::Instruction(index) => Location::Instruction(index),
            Position::Byte(offset) => {
                self.move_to(offset.min(self.input.len()));
                let (before, after) = self.input.split_at(self.offset);
                let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
                let start = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
                let end = after.split(|&byte| byte == b'\n').next().unwrap_or_default();
                let (start, end) = (String::from_utf8_lossy(start), String::from_utf8_lossy(end));
                message.excerpt = Some(Excerpt::new(&start, end.trim_end()));
                Location::Text { line: self.line, column: 1 + start.chars().count() }
            }
        });
    }

    fn move_to(&mut self, offset: usize) {
        let between = &self.input[offset.min(self.offset)..offset.max(self.offset)];
        let lines = between.iter().filter(|&&byte| byte == b'\n').count();
        self.line = if offset < self.offset { self.line - lines } else { self.line + lines };
        self.offset = offset;
    }
}

impl Message {
    pub fn new(cause: ir::Error) -> Self {
        Self { cause: *cause.0, location: None, excerpt: None }
    }

    pub fn source(&self) -> Option<SourceLine<'_>> {
        let ir::SourceLine { file, line, column } = self.cause.source.as_ref()?;
        Some(SourceLine { file, line: *line, column: *column })
    }

    /// Writes all that is known, for an input of that name.
    pub fn report(&self, f: &mut fmt::Formatter, severity: &str, file_name: &str) -> fmt::Result {
        writeln!(f, "{severity}: {}", printable(&self.cause.message))?;
        write!(f, "  --> {}", printable(file_name))?;
        match self.location {
            Some(location @ Location::Text { .. }) => write!(f, ":{location}")?,
            Some(location) => write!(f, ", {location}")?,
            None => {}
        }
        if let Some(name) = &self.cause.global {
            write!(f, ", in @{}", printable(name))?;
        }
        if let Some(Excerpt { before, after }) = &self.excerpt {
            let indent = before.chars().count();
            write!(f, "\n  | {before}{after}\n  | {:indent$}^", "")?;
        }
        match (self.source(), self.cause.cookie) {
            (Some(source), _) => write!(f, "\n  = source: {source}")?,
            (None, Some(cookie)) => write!(f, "\n  = source: !srcloc {cookie}")?,
            (None, None) => {}
        }
        match &self.cause.help {
            Some(help) => write!(f, "\n  = help: {}", printable(help)),
            None => Ok(()),
        }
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

impl fmt::Display for SourceLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", printable(self.file), self.line)?;
        if self.column == 0 { Ok(()) } else { write!(f, ":{}", self.column) }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.location {
            write!(f, "{location}: ")?;
        }
        f.write_str(&self.cause.message)?;
        self.cause.global.as_ref().map_or(Ok(()), |name| write!(f, ", in @{name}"))
    }
}
