//! Translates between Apple's assembly and that of GNU `as`.
//!
//! Listings are for GNU `as`, and become Apple's in assembly output. The user's statements are
//! Apple's, and become GNU's on their way into an object. What has no translation stays as it is,
//! for the assembler to refuse.

use mc::lines;
use mc::source::pieces;

use super::Machine;

/// Apple's directives, each with those that mean the same in ELF.
const DIRECTIVES: [(&str, &[&str]); 9] = [
    (".private_extern", &[".globl", ".hidden"]),
    (".weak_definition", &[".weak"]),
    (".weak_reference", &[".weak"]),
    (".align", &[".p2align"]),
    (".const", &[".section \"__TEXT,__const\",\"a\""]),
    (".const_data", &[".section \"__DATA,__const\",\"aw\""]),
    (".cstring", &[".section \"__TEXT,__const\",\"a\""]),
    // An object that holds assembly has no subsections.
    (".subsections_via_symbols", &[]),
    (".alt_entry", &[]),
];

/// Respells one line of a listing, whose symbol is a placeholder between two NULs.
pub(super) fn for_apple(machine: &Machine, line: &[u8], out: &mut Vec<u8>) {
    let mut marks = (0..line.len()).filter(|&at| line[at] == 0);
    while let Some((start, end)) = marks.next().zip(marks.next()) {
        let (before, symbol, after) = (&line[..start], &line[start..=end], &line[end + 1..]);
        for modifier in machine.modifiers {
            if (modifier.mnemonic.is_empty() || mc::contains(before, modifier.mnemonic))
                && b"GRBCJL".contains(&symbol[1])
                && let Some(before) = before.strip_suffix(modifier.gnu[0].as_bytes())
                && let Some(after) = after.strip_prefix(modifier.gnu[1].as_bytes())
                && !after.starts_with(b"@")
            {
                return out.extend([before, symbol, modifier.apple.as_bytes(), after].concat());
            }
        }
    }
    out.extend_from_slice(line);
}

/// It keeps the number of lines, by which the assembler's messages are placed.
pub(crate) fn for_gnu_as(machine: &Machine, text: &[u8]) -> Vec<u8> {
    let text = respell_operands(machine, text);
    let (mut out, mut done) = (Vec::with_capacity(text.len()), 0);
    for line in lines(&text) {
        let replacement = match DIRECTIVES.iter().find(|row| line.is_any(&[row.0])) {
            Some((_, names)) => {
                let each = names.iter().map(|name| [name.as_bytes(), line.operands].join(&b' '));
                each.collect::<Vec<_>>().join(&b';')
            }
            None if line.is_any(&[".section", ".pushsection"])
                && line.operands.starts_with(b"_") =>
            {
                let is_code = line.operands.ends_with(b"__text")
                    || mc::contains(line.operands, "pure_instructions");
                let flags: &[u8] = if is_code { b"ax" } else { b"aw" };
                [line.name, b" \"", line.operands, b"\",\"", flags, b"\""].concat()
            }
            None => continue,
        };
        out.extend([&text[done..line.range.start], &replacement].concat());
        done = line.range.end;
    }
    out.extend_from_slice(&text[done..]);
    out
}

/// Turns `name@PAGEOFF` into `:lo12:name`, and comments and separators into GNU's.
fn respell_operands(machine: &Machine, text: &[u8]) -> Vec<u8> {
    let (mut out, mut previous) = (Vec::with_capacity(text.len()), 0);
    let mut pieces = pieces(text).peekable();
    while let Some(piece) = pieces.next() {
        let start = out.len();
        let next = pieces.peek().copied().unwrap_or_default();
        let is_named = |it: &&super::Modifier| {
            it.apple.as_bytes().get(1..).is_some_and(|name| name.eq_ignore_ascii_case(next))
        };
        match piece {
            b";" if machine.comments_with_semicolon => {
                while pieces.next_if(|piece| *piece != b"\n").is_some() {}
            }
            b"%" if machine.comments_with_semicolon && next == b"%" => {
                out.push(b';');
                pieces.next();
            }
            b"@" if let Some(modifier) = machine.modifiers.iter().find(is_named) => {
                out.splice(previous..previous, modifier.gnu[0].bytes());
                out.extend(modifier.gnu[1].bytes());
                pieces.next();
            }
            _ => out.extend_from_slice(piece),
        }
        previous = start;
    }
    out
}
