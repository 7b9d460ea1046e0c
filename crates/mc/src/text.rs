//! The text of a listing.
//!
//! A worker does not know how the module spells its symbols, so a symbol is written as a
//! placeholder: a NUL, a letter for its kind, its number or name, and another NUL. The assembly
//! writer replaces each one.

use std::fmt;

use crate::fixup::DataFixup;
use crate::symbol::{Label, Symbol};

const MARK: u8 = 0;

/// Where a target writes an instruction's text, with `write!`, which needs no import and cannot
/// fail here. [`Symbol`] and [`Label`] are written with `{}`.
#[derive(Debug, Default)]
pub struct Text(pub Vec<u8>);

impl Text {
    /// Makes `write!(text, ...)` work.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        fmt::Write::write_fmt(self, arguments).expect("writing to memory cannot fail");
    }

    /// What has been written, with its placeholders.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Appends the target's own text.
    pub fn push(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    /// Appends text from the input, such as a piece of inline assembly, in any encoding.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0.push(byte);
            if byte == MARK {
                self.0.push(MARK);
            }
        }
    }

    /// Appends `symbol`, `symbol+4` or `symbol-4`.
    pub fn push_sum(&mut self, symbol: Symbol, addend: i64) {
        write!(self, "{}", Sum(symbol, addend));
    }

    pub fn push_origin(&mut self, origin: u32) {
        write!(self, "\0O{origin}\0");
    }

    /// Appends the text of the function's statement with this index.
    pub fn push_statement(&mut self, index: usize, template: &[u8]) {
        self.push("\0S\0");
        self.0.extend_from_slice(template);
        write!(self, "\n\0E{index}\0");
    }

    /// Appends the directive for a relocated integer.
    pub fn push_relocated(
        &mut self,
        fixup: DataFixup,
        symbol: impl fmt::Display,
        addend: i64,
        anchor: Option<Symbol>,
    ) {
        let (before, after) = fixup.spelling.split_once("{}").expect("a spelling has `{}`");
        match (anchor, after.strip_suffix("-.")) {
            (None, _) => write!(self, "{before}{symbol}{after}"),
            (Some(anchor), Some(after)) => write!(self, "{before}{symbol}{after}-{anchor}"),
            (Some(anchor), None) => write!(self, "{before}{symbol}{after}+(.-{anchor})"),
        }
        write!(self, "{}", Sum("", addend));
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

/// A symbol or an expression, and an addend that is left out if it is zero.
pub struct Sum<T>(pub T, pub i64);

impl<T: fmt::Display> fmt::Display for Sum<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            0 => self.0.fmt(f),
            addend => write!(f, "{}{addend:+}", self.0),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\0L{}\0", self.0)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Global(index) => write!(f, "\0G{index}\0"),
            Self::Runtime(name) => write!(f, "\0R{name}\0"),
            Self::Label(label) => label.fmt(f),
            Self::BlockAddress { function, block } => write!(f, "\0B{function}_{block}\0"),
            Self::Constant(index) => write!(f, "\0C{index}\0"),
            Self::JumpTable(index) => write!(f, "\0J{index}\0"),
        }
    }
}

/// A word in the module's data that holds the address of a type's description.
pub struct Indirect(pub Symbol);

impl fmt::Display for Indirect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\0I\0{}", self.0)
    }
}

/// A piece of a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Plain(&'a [u8]),
    Global(u32),
    Runtime(&'a str),
    BlockAddress {
        function: u32,
        block: u32,
    },
    /// The next token is the symbol that an [`Indirect`] word points to.
    Indirect,
    /// A label, constant or jump table of the function: its letter and number.
    InFunction(&'a str),
    /// Where the following lines come from. It has no text.
    Origin(u32),
    /// The user's text lies between these two. The second has the index of its statement.
    StatementStart,
    StatementEnd(u32),
}

/// The listing with a global in place of each runtime name for which `global` gives one.
pub fn with_globals(listing: &[u8], global: impl Fn(&str) -> Option<u32>) -> Box<[u8]> {
    let pieces = listing.split(|&byte| byte == MARK).enumerate().map(|(index, piece)| {
        let name = piece.strip_prefix(b"R").filter(|_| index % 2 == 1);
        let found = name.and_then(|name| global(str::from_utf8(name).ok()?));
        found.map_or(piece.to_vec(), |global| format!("G{global}").into_bytes())
    });
    pieces.collect::<Vec<_>>().join(&MARK).into()
}

/// Splits a listing at its placeholders.
pub fn tokens(listing: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let number = |digits: &str| digits.parse().expect("a placeholder holds a number");
    let pieces = listing.split(|&byte| byte == MARK).enumerate();
    pieces.filter_map(move |(index, piece)| {
        if index % 2 == 0 {
            return (!piece.is_empty()).then_some(Token::Plain(piece));
        }
        let placeholder = str::from_utf8(piece).expect("placeholders are written from strings");
        Some(match piece.first() {
            None => Token::Plain(&[MARK]),
            Some(b'G') => Token::Global(number(&placeholder[1..])),
            Some(b'R') => Token::Runtime(&placeholder[1..]),
            Some(b'O') => Token::Origin(number(&placeholder[1..])),
            Some(b'S') => Token::StatementStart,
            Some(b'E') => Token::StatementEnd(number(&placeholder[1..])),
            Some(b'I') => Token::Indirect,
            Some(b'B') => {
                let (function, block) = placeholder[1..].split_once('_').expect("two numbers");
                Token::BlockAddress { function: number(function), block: number(block) }
            }
            Some(_) => Token::InFunction(placeholder),
        })
    })
}
