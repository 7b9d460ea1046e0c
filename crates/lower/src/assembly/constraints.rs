//! The constraint string of a statement: LangRef, "Inline Asm Constraint String".

use ir::{Error, Result};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Output,
    Input,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code<'a> {
    /// One letter or several.
    Letters(&'a str),
    /// What stands between braces: a register or a flag.
    Named(&'a str),
    /// The same place as the output with this index.
    Tied(usize),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    pub text: &'a str,
    pub direction: Direction,
    /// Its argument points to the value.
    pub is_indirect: bool,
    /// The output is written before all inputs have been read.
    pub is_early: bool,
    alternatives: Vec<SmallVec<[Code<'a>; 3]>>,
}

impl<'a> Entry<'a> {
    pub fn alternative_count(&self) -> usize {
        self.alternatives.len()
    }

    /// The codes of one alternative. An entry that has too few repeats its first.
    pub fn codes(&self, alternative: usize) -> &[Code<'a>] {
        self.alternatives.get(alternative).unwrap_or(&self.alternatives[0])
    }
}

#[derive(Debug, Default)]
pub struct Constraints<'a> {
    pub operands: Vec<Entry<'a>>,
    pub clobbers: Vec<&'a str>,
}

/// Operands are compared in pairs, and a list names its items in a byte. GCC's limit is 30.
const MAX_OPERANDS: usize = 120;

pub fn parse(text: &str) -> Result<Constraints<'_>> {
    let mut parsed = Constraints::default();
    for text in text.split(',').filter(|_| !text.is_empty()) {
        let malformed =
            || Error::new(format!("inline assembly has a malformed constraint `{text}`"));
        match text.strip_prefix('~') {
            Some(rest) => {
                let name = rest.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
                parsed.clobbers.push(name.ok_or_else(malformed)?);
            }
            None => parsed.operands.push(entry(text).ok_or_else(malformed)?),
        }
    }
    if parsed.operands.len() > MAX_OPERANDS {
        return Err(Error::new(format!("inline assembly has more than {MAX_OPERANDS} operands")));
    }
    Ok(parsed)
}

fn entry(text: &str) -> Option<Entry<'_>> {
    let (direction, rest) = match text.split_at_checked(1)? {
        ("=", rest) => (Direction::Output, rest),
        ("!", rest) => (Direction::Label, rest),
        _ => (Direction::Input, text),
    };
    let (is_indirect, rest) = rest.strip_prefix('*').map_or((false, rest), |rest| (true, rest));
    let alternatives = rest.split('|').map(codes).collect::<Option<_>>()?;
    let is_early = rest.contains('&');
    (!is_early || direction == Direction::Output).then_some(Entry {
        text,
        direction,
        is_indirect,
        is_early,
        alternatives,
    })
}

fn codes(mut text: &str) -> Option<SmallVec<[Code<'_>; 3]>> {
    let mut codes = SmallVec::new();
    while !text.is_empty() {
        let (first, rest) = text.split_at_checked(1)?;
        let letters = |rest, count| {
            str::split_at_checked(rest, count).map(|(code, rest)| (Code::Letters(code), rest))
        };
        let (code, rest) = match first.as_bytes()[0] {
            // That two operands may be exchanged is only a hint.
            b'&' | b'%' => {
                text = rest;
                continue;
            }
            b'{' => rest.split_once('}').map(|(name, rest)| (Code::Named(name), rest))?,
            b'^' => letters(rest, 2)?,
            b'@' => letters(rest.get(1..)?, rest.get(..1)?.parse().ok()?)?,
            b'0'..=b'9' => {
                let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
                (Code::Tied(text[..text.len() - rest.len()].parse().ok()?), rest)
            }
            _ => (Code::Letters(first), rest),
        };
        codes.push(code);
        text = rest;
    }
    (!codes.is_empty()).then_some(codes)
}

#[cfg(test)]
mod tests {
    use super::Code::*;
    use super::*;

    #[test]
    fn entries_have_prefixes_codes_and_alternatives() {
        let parsed = parse("=*&r|m,%10|^Uv@3Upl,{st(1)},!i,~{memory}").unwrap();
        let [output, input, named, label] = &parsed.operands[..] else { panic!("{parsed:?}") };
        assert!(output.is_indirect && output.is_early && output.direction == Direction::Output);
        assert_eq!([output.codes(0), output.codes(1)], [[Letters("r")], [Letters("m")]]);
        assert_eq!(input.codes(0), [Tied(10)]);
        assert_eq!(input.codes(1), [Letters("Uv"), Letters("Upl")]);
        assert_eq!(named.codes(1), [Named("st(1)")]);
        assert_eq!(label.direction, Direction::Label);
        assert_eq!(parsed.clobbers, ["memory"]);
    }

    #[test]
    fn malformed_entries_are_refused() {
        for text in ["=", "r,", "{ax", "~ax", "&r", "^U", "@9a", "r|", "é", "99999999999999999999"]
        {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
