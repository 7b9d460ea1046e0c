//! A place in the text, and the tokens that can be taken from it.
//!
//! There is no token stream: the parser asks for what it expects, which is cheaper than
//! classifying each token first, and makes looking ahead a copy. A cursor always rests on the
//! first byte of a token or at the end.

use std::borrow::Cow;
use std::fmt;

use ir::{Error, Name, Position, Result};
use memchr::{memchr, memchr3, memmem, memrchr3};

use crate::scan::{self, KEYWORD, TRIVIA, is};

/// What follows a sigil. `%7` and `%"7"` are different identifiers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identifier<'a> {
    Number(u32),
    Name(Name<'a>),
}

impl<'a> Identifier<'a> {
    /// Empty for a number.
    pub fn name(&self) -> Name<'a> {
        match self {
            Self::Number(_) => Name::default(),
            Self::Name(name) => name.clone(),
        }
    }
}

impl fmt::Display for Identifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => String::from_utf8_lossy(name).fmt(f),
        }
    }
}

#[cold]
pub fn error_at(offset: usize, message: impl Into<String>) -> Error {
    Error::new(message).at(Position::Byte(offset))
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], offset: usize) -> Self {
        let mut cursor = Self { bytes, offset };
        cursor.advance(0);
        cursor
    }

    /// Another place in the same text.
    pub fn at(&self, offset: usize) -> Self {
        Self::new(self.bytes, offset)
    }

    /// The input's limit keeps this within 32 bits. Saying so spares each sum a test for overflow.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.offset as u32 as usize
    }

    pub fn at_end(&self) -> bool {
        self.offset() == self.bytes.len()
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.offset()..]
    }

    /// The next byte, or zero at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub fn peek_at(&self, distance: usize) -> u8 {
        match self.bytes.get(self.offset() + distance) {
            Some(&byte) => byte,
            None => 0,
        }
    }

    /// The next `len` bytes, unless the text ends sooner.
    #[inline(always)]
    fn next_bytes(&self, len: usize) -> Option<&'a [u8]> {
        self.bytes.get(self.offset()..self.offset() + len)
    }

    #[inline(always)]
    pub fn ahead<const N: usize>(&self) -> Option<&'a [u8; N]> {
        self.next_bytes(N)?.first_chunk()
    }

    /// Passes a token of `len` bytes, and the spaces and comments after it.
    ///
    /// This branches, because at each place in the grammar the spacing is nearly always the same.
    /// Computing the step from the bytes would make every token wait for the one before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn advance(&mut self, len: usize) {
        self.advance_exactly(len);
        match self.ahead() {
            Some(&[b' ', next]) if !is(TRIVIA, next) => self.advance_exactly(1),
            Some(&[next, _]) if !is(TRIVIA, next) => {}
            _ => self.offset = after_trivia(self.bytes, self.offset()),
        }
    }

    /// Passes `len` bytes that are known to be followed by a token.
    #[inline(always)]
    pub fn advance_exactly(&mut self, len: usize) {
        self.offset = self.offset() + len;
    }

    /// Takes tokens at once if they are spaced exactly so, which should be as LLVM prints them.
    /// The phrase ends with a space. Where this fails, the caller takes them one by one.
    #[inline(always)]
    pub fn eat_phrase(&mut self, phrase: &str) -> bool {
        let found = matches!(self.next_bytes(phrase.len() + 1),
            Some([start @ .., next]) if start == phrase.as_bytes() && !is(TRIVIA, *next));
        if found {
            self.advance_exactly(phrase.len());
        }
        found
    }

    #[inline(always)]
    pub fn starts_with(&self, start: &str) -> bool {
        self.next_bytes(start.len()) == Some(start.as_bytes())
    }

    /// The name that starts `distance` bytes on, without quotes.
    #[inline]
    fn bare_name(&self, distance: usize) -> &'a [u8] {
        let rest = &self.rest()[distance..];
        &rest[..scan::name(rest)]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_token(&[byte])) }
    }

    pub fn eat_ellipsis(&mut self) -> bool {
        let found = self.starts_with("...");
        if found {
            self.advance(3);
        }
        found
    }

    /// The next keyword, which is not taken. Empty if something else is next.
    #[inline]
    pub fn word(&self) -> &'a [u8] {
        &self.rest()[..scan::keyword(self.rest())]
    }

    #[inline]
    pub fn take_word(&mut self) -> &'a [u8] {
        let word = self.word();
        self.advance(word.len());
        word
    }

    #[inline(always)]
    pub fn at_word(&self, word: &str) -> bool {
        self.starts_with(word) && !is(KEYWORD, self.peek_at(word.len()))
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        if !self.starts_with(word) {
            return false;
        }
        match self.next_bytes(word.len() + 2) {
            Some(&[.., b' ', next]) if !is(TRIVIA, next) => self.advance_exactly(word.len() + 1),
            _ if is(KEYWORD, self.peek_at(word.len())) => return false,
            _ => self.offset = after_trivia(self.bytes, self.offset() + word.len()),
        }
        true
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_token(word.as_bytes())) }
    }

    /// Takes the next keyword if `meaning` knows it.
    #[inline]
    pub fn keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.word();
        let meaning = meaning(word)?;
        self.advance(word.len());
        Some(meaning)
    }

    /// Takes a comma, unless it starts a metadata attachment.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat_operand_comma(&mut self) -> bool {
        let start = self.offset;
        let found = self.eat(b',') && self.peek() != b'!';
        if !found {
            self.offset = start;
        }
        found
    }

    /// Says whether a list that ends with `close` has another item, and takes the comma before
    /// it or the closing bracket.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_item(&mut self, first: &mut bool, close: u8) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if std::mem::take(first) || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected(format_args!("`,` or `{}`", char::from(close))))
        }
    }

    /// The value and the count of the digits that start `distance` bytes on. The value is `None`
    /// if there are none or it overflows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn digits(&self, distance: usize) -> (Option<u64>, usize) {
        match self.short_number(distance) {
            Some((value, len)) => (Some(value.into()), len),
            None => self.many_digits(distance),
        }
    }

    #[inline(always)]
    fn short_number(&self, distance: usize) -> Option<(u32, usize)> {
        scan::short_number(self.ahead::<16>()?.get(distance..)?.first_chunk()?)
    }

    /// Takes a number, if that is short and plainly no more than an integer.
    #[inline(always)]
    pub fn eat_short_integer(&mut self) -> Option<u32> {
        let (number, len) = self.short_number(0)?;
        matches!(self.peek_at(len), b',' | b')' | b'\n').then_some(())?;
        self.advance(len);
        Some(number)
    }

    /// Takes `%7 =`, if the number is short and the spacing usual.
    #[inline(always)]
    pub fn eat_short_result(&mut self) -> Option<u32> {
        let (number, len) = self.short_number(1)?;
        let mut after = *self;
        after.advance_exactly(1 + len);
        after.eat_phrase(" = ").then_some(())?;
        self.offset = after.offset;
        Some(number)
    }

    /// Takes a sigil and a number, if that is short. [`Cursor::identifier`] takes any.
    #[inline(always)]
    pub fn eat_short_identifier(&mut self) -> Option<u32> {
        let (number, len) = self.short_number(1)?;
        self.advance(1 + len);
        Some(number)
    }

    fn many_digits(&self, distance: usize) -> (Option<u64>, usize) {
        let (mut value, mut len) = (Some(0u64), 0);
        while let digit @ b'0'..=b'9' = self.peek_at(distance + len) {
            value = value.and_then(|v| v.checked_mul(10)?.checked_add((digit - b'0').into()));
            len += 1;
        }
        (value.filter(|_| len > 0), len)
    }

    #[inline(always)]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.number_after(0)
    }

    /// A number after a prefix of `prefix` bytes, as in `#7`.
    #[inline(always)]
    pub fn number_after<T: TryFrom<u64>>(&mut self, prefix: usize) -> Result<T> {
        let (value, len) = self.digits(prefix);
        match value.and_then(|value| T::try_from(value).ok()) {
            Some(value) => {
                self.advance(prefix + len);
                Ok(value)
            }
            None if len == 0 => Err(self.expected("a number")),
            None => Err(self.error("this number is too large")),
        }
    }

    pub fn parenthesised_number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')')?;
        Ok(number)
    }

    /// The bytes between the quote that is `distance` bytes on and the next one.
    fn quoted(&self, distance: usize) -> Result<&'a [u8]> {
        if self.peek_at(distance) != b'"' {
            return Err(self.expected("a string"));
        }
        let inside = &self.rest()[distance + 1..];
        match memchr(b'"', inside) {
            Some(len) => Ok(&inside[..len]),
            None => Err(self.error("this string has no closing quote")),
        }
    }

    /// A string after a prefix of `prefix` bytes, with its escapes still in it.
    pub fn raw_string(&mut self, prefix: usize) -> Result<&'a [u8]> {
        let raw = self.quoted(prefix)?;
        self.advance(prefix + raw.len() + 2);
        Ok(raw)
    }

    pub fn string(&mut self) -> Result<Name<'a>> {
        self.raw_string(0).map(unescape)
    }

    pub fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.string()?).into_owned())
    }

    /// The identifier after `sigil`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn identifier(&mut self, sigil: u8) -> Result<Identifier<'a>> {
        match self.eat_plain_name(sigil) {
            Some(name) => Ok(Identifier::Name(name.into())),
            None => self.any_identifier(sigil),
        }
    }

    /// Takes `sigil` and a name, if that starts with a letter.
    #[inline(never)]
    fn eat_plain_name(&mut self, sigil: u8) -> Option<&'a [u8]> {
        self.ahead().filter(|&&[first, second]| first == sigil && second.is_ascii_alphabetic())?;
        let name = self.bare_name(1);
        self.advance(1 + name.len());
        Some(name)
    }

    #[inline(never)]
    fn any_identifier(&mut self, sigil: u8) -> Result<Identifier<'a>> {
        if self.peek() != sigil {
            return Err(self.expected(format_args!("a name with `{}`", char::from(sigil))));
        }
        match self.peek_at(1) {
            b'0'..=b'9' => self.number_after(1).map(Identifier::Number),
            b'"' => self.raw_string(1).map(|raw| Identifier::Name(unescape(raw))),
            _ => match self.bare_name(1) {
                [] => Err(self.error(format!("expected a name after `{}`", char::from(sigil)))),
                name => {
                    self.advance(1 + name.len());
                    Ok(Identifier::Name(name.into()))
                }
            },
        }
    }

    /// Takes `name:`, if that is next.
    #[inline(always)]
    pub fn label(&mut self) -> Result<Option<Identifier<'a>>> {
        if let Some((number, len)) = self.short_number(0)
            && self.peek_at(len) == b':'
        {
            self.advance(len + 1);
            return Ok(Some(Identifier::Number(number)));
        }
        self.any_label()
    }

    fn any_label(&mut self) -> Result<Option<Identifier<'a>>> {
        let quoted = self.peek() == b'"';
        let name = if quoted { self.quoted(0)? } else { self.bare_name(0) };
        let len = name.len() + 2 * usize::from(quoted);
        if len == 0 || self.peek_at(len) != b':' {
            return Ok(None);
        }
        let label = if self.digits(0).1 == len {
            Identifier::Number({ *self }.number()?)
        } else {
            Identifier::Name(unescape(name))
        };
        self.advance(len + 1);
        Ok(Some(label))
    }

    /// Takes `!name`, `!7` or a lone `!`, and returns what follows the `!`.
    pub fn metadata_name(&mut self) -> Result<&'a [u8]> {
        if self.peek() != b'!' {
            return Err(self.expected("metadata"));
        }
        let mut len = self.bare_name(1).len();
        while self.peek_at(1 + len) == b'\\' {
            len += 1 + self.bare_name(2 + len).len();
        }
        let name = &self.rest()[1..=len];
        self.advance(1 + len);
        Ok(name)
    }

    /// Passes one token, or brackets with all that they hold.
    pub fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'(' => return self.skip_brackets::<b'(', b')'>(),
            b'[' => return self.skip_brackets::<b'[', b']'>(),
            b'{' => return self.skip_brackets::<b'{', b'}'>(),
            b'"' => return self.raw_string(0).map(drop),
            b'/' if self.peek_at(1) == b'*' => return Err(self.error("this comment has no end")),
            _ if self.at_end() => return Err(self.error("the input ends too early")),
            b'%' | b'@' | b'!' => self.advance(1 + self.bare_name(1).len()),
            _ => self.advance(self.bare_name(0).len().max(1)),
        }
        Ok(())
    }

    /// Passes the `(...)` that follows a keyword, if there is one.
    pub fn skip_arguments(&mut self) -> Result<()> {
        if self.peek() == b'(' { self.skip_token() } else { Ok(()) }
    }

    /// Most labels have a comment, so the scan runs through those, and looks back where it stops.
    fn skip_brackets<const OPEN: u8, const CLOSE: u8>(&mut self) -> Result<()> {
        let start = self.offset();
        let (mut depth, mut stop) = (1usize, start);
        self.advance_exactly(1);
        while depth > 0 {
            // The quickest search takes three bytes. Its find is kept while slashes are passed.
            let rest = self.rest();
            if stop < self.offset() {
                stop = self.offset() + memchr3(OPEN, CLOSE, b'"', rest).unwrap_or(rest.len());
            }
            let passed = &rest[..stop - self.offset()];
            let passed = &passed[..memchr(b'/', passed).unwrap_or(passed.len())];
            if let Some(last) = memrchr3(b';', b'\n', b'\r', passed)
                && passed[last] == b';'
            {
                self.advance(last);
                continue;
            }
            self.advance_exactly(passed.len());
            match self.peek() {
                byte if byte == OPEN || byte == CLOSE => {
                    depth = if byte == OPEN { depth + 1 } else { depth - 1 };
                    self.advance(1);
                }
                _ if self.at_end() => {
                    let (open, close) = (char::from(OPEN), char::from(CLOSE));
                    return Err(error_at(start, format!("this `{open}` has no `{close}`")));
                }
                b'/' if after_trivia(self.bytes, self.offset()) > self.offset() => self.advance(0),
                // A string, or a slash that starts no comment.
                _ => self.skip_token()?,
            }
        }
        Ok(())
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        error_at(self.offset(), message)
    }

    #[cold]
    fn expected_token(&self, token: &[u8]) -> Error {
        self.expected(format_args!("`{}`", token.escape_ascii()))
    }

    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> Error {
        if self.at_end() {
            return self.error(format!("expected {what}, found the end of the input"));
        }
        self.error(format!("expected {what}, found `{}`", self.spelling()))
    }

    /// The start of the next token, for a message.
    pub fn spelling(&self) -> impl fmt::Display + use<'a> {
        const LONGEST: usize = 60;
        let sigil = usize::from(matches!(self.peek(), b'%' | b'@' | b'!' | b'#'));
        let len = match (self.peek_at(sigil) == b'"').then(|| self.quoted(sigil)) {
            Some(Ok(inside)) => sigil + inside.len() + 2,
            _ => (sigil + self.bare_name(sigil).len()).max(1),
        };
        let token = &self.rest()[..len.min(LONGEST).min(self.rest().len())];
        token.escape_ascii().to_string().replace("\\\"", "\"")
    }
}

/// The first offset from `offset` on that is not in a space or a whole comment.
#[inline(never)]
fn after_trivia(bytes: &[u8], offset: usize) -> usize {
    after_usual_break(bytes, offset).unwrap_or_else(|| after_any_trivia(bytes, offset))
}

/// Passes what LLVM prints between two instructions, or two blocks.
#[inline(always)]
fn after_usual_break(bytes: &[u8], offset: usize) -> Option<usize> {
    match *bytes.get(offset..)? {
        [b'\n', b' ', b' ', next, ..] if !is(TRIVIA, next) => Some(offset + 3),
        [b'\n', b'\n', next, ..] if !is(TRIVIA, next) => Some(offset + 2),
        _ => None,
    }
}

#[inline(never)]
fn after_any_trivia(bytes: &[u8], mut offset: usize) -> usize {
    loop {
        offset += scan::spaces(&bytes[offset..]);
        offset += match &bytes[offset..] {
            comment @ [b';', ..] => scan::before_any(comment, *b"\n\r"),
            [b'/', b'*', rest @ ..] if let Some(len) = memmem::find(rest, b"*/") => len + 4,
            _ => return offset,
        };
        if let Some(token) = after_usual_break(bytes, offset) {
            return token;
        }
    }
}

/// The bytes that a string stands for. A backslash that starts no escape stands for itself.
pub fn unescaped(mut raw: &[u8]) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let hex = |byte: u8| char::from(byte).to_digit(16);
        let (byte, len) = match *raw {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (hex(high), hex(low)) {
                (Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
                _ => (b'\\', 1),
            },
            _ => (*raw.first()?, 1),
        };
        raw = &raw[len..];
        Some(byte)
    })
}

fn unescape(raw: &[u8]) -> Name<'_> {
    if raw.contains(&b'\\') { Cow::Owned(unescaped(raw).collect()) } else { Cow::Borrowed(raw) }
}
