//! The template of a statement: LangRef, "Asm template argument modifiers".

use ir::{Error, Result};

use super::Syntax;

#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    Text(Vec<u8>),
    /// The index of an operand, and its modifier.
    Operand(usize, Option<char>),
}

pub struct Context<'a> {
    pub syntax: &'a Syntax,
    pub is_intel: bool,
    pub operands: usize,
    /// A number that no other statement of the module has.
    pub unique: u64,
}

pub fn parse(template: &[u8], context: &Context) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    // Within `$(a$|b$)`, the dialect that the text is for.
    let mut dialect = None;
    let mut rest = template;
    while !rest.is_empty() {
        let length = token_length(rest);
        let (token, after) = rest.split_at(length);
        let bad = |problem: &str| {
            let token = String::from_utf8_lossy(token);
            Error::new(format!("`{token}` in the template of inline assembly {problem}"))
        };
        rest = after;
        let text = |text: &str| Piece::Text(text.into());
        let piece = match (token, &mut dialect) {
            (b"$(", Some(_)) => return Err(bad("is inside another")),
            (b"$(", None) | (b"$)", Some(_)) => {
                dialect = dialect.xor(Some(0));
                continue;
            }
            (b"$|", Some(number)) => {
                *number += 1;
                continue;
            }
            (b"$|", None) => text("|"),
            (b"$)", None) => text("}"),
            // Front ends mark Intel syntax's immediates as they would AT&T's.
            (b"$$", _) => text(if context.is_intel { "" } else { "$" }),
            (b"${:uid}", _) => text(&context.unique.to_string()),
            (b"${:comment}", _) => text(context.syntax.comment),
            (b"${:private}", _) => text(context.syntax.private_prefix),
            ([b'$', reference @ ..], _) => match operand(reference) {
                Some((index, modifier)) if index < context.operands => {
                    Piece::Operand(index, modifier)
                }
                Some(_) => return Err(bad("names an operand that the statement lacks")),
                None => return Err(bad("is malformed")),
            },
            _ => Piece::Text(token.into()),
        };
        if dialect.is_none_or(|number| number == usize::from(context.is_intel)) {
            pieces.push(piece);
        }
    }
    match dialect {
        Some(_) => Err(Error::new("`$(` in the template of inline assembly has no `$)`")),
        None => Ok(pieces),
    }
}

/// The length of the escape, or of the plain text, that `text` starts with.
fn token_length(text: &[u8]) -> usize {
    let until = |end: fn(&u8) -> bool| text[1..].iter().position(end).map(|length| length + 1);
    let length = match text {
        [b'$', b'{', ..] => until(|byte| b"}\n".contains(byte)).map(|length| length + 1),
        [b'$', b'0'..=b'9', ..] => until(|byte| !byte.is_ascii_digit()),
        [b'$', _, ..] => Some(2),
        _ => until(|&byte| byte == b'$'),
    };
    length.unwrap_or(text.len())
}

/// Reads `0`, `{0}` or `{0:w}`.
fn operand(reference: &[u8]) -> Option<(usize, Option<char>)> {
    let (digits, modifier) = match reference {
        [b'{', digits @ .., b':', modifier, b'}'] => (digits, Some(char::from(*modifier))),
        [b'{', digits @ .., b'}'] => (digits, None),
        digits => (digits, None),
    };
    Some((str::from_utf8(digits).ok()?.parse().ok()?, modifier))
}
