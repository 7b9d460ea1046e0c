//! The template of a statement: LangRef, "Asm template argument modifiers".

use ir::{Error, Result};
use mir::assembly::{Piece, Syntax};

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

/// What the template of a statement of inline assembly needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Template {
    /// Nothing: it is only space and comments.
    Blank,
    /// Only to be aligned to this many bytes.
    Align(u32),
    /// The assembler, and so a listing of the whole function.
    Assembly,
}

impl Template {
    pub fn classify(template: &[u8]) -> Self {
        let lines = template.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let mut lines = lines.filter(|line| !is_blank(line));
        let Some(line) = lines.next() else { return Self::Blank };
        let (name, operands) =
            line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
        match (name, basis::assembly_number(operands), lines.next()) {
            (b".p2align", Some(power @ 0..=12), None) => Self::Align(1 << power),
            (b".balign", Some(bytes @ 1..=4096), None) if bytes.is_power_of_two() => {
                Self::Align(bytes as u32)
            }
            _ => Self::Assembly,
        }
    }
}

/// Whether a trimmed line is empty, or a comment for every target's assembler.
fn is_blank(line: &[u8]) -> bool {
    let inside = line.strip_prefix(b"/*").and_then(|rest| rest.strip_suffix(b"*/"));
    line.is_empty() || line[0] == b'#' || inside.is_some_and(|inside| !inside.contains(&b'*'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_instructions_need_the_assembler() {
        for blank in ["", " \r\n\t", "# barrier", "/* ${0:q} */"] {
            assert_eq!(Template::classify(blank.as_bytes()), Template::Blank, "{blank}");
        }
        assert_eq!(Template::classify(b"\t.p2align 5\n"), Template::Align(32));
        assert_eq!(Template::classify(b".balign 0x10"), Template::Align(16));
        for real in ["nop", ".p2align 4\nnop", ".p2align 4,,7", "/* a */ nop /* b */", "#\nnop"] {
            assert_eq!(Template::classify(real.as_bytes()), Template::Assembly, "{real}");
        }
    }
}
