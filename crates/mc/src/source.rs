//! Reads the user's assembly, as far as is needed to keep it apart from the code around it.

use std::ops::Range;

/// An instruction or a directive, without the labels before it.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    /// The mnemonic or directive. It is empty if there are only labels.
    pub name: &'a [u8],
    pub operands: &'a [u8],
    /// Where the two lie in the text.
    pub range: Range<usize>,
}

impl Line<'_> {
    /// GNU `as` ignores the case of directives.
    pub fn is_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name.as_bytes()))
    }
}

/// Splits text at each newline and semicolon that is outside strings and block comments.
pub fn lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (mut start, mut is_started) = (at, false);
        text.get(at)?;
        while let Some(rest @ [first, ..]) = text.get(at..).filter(|it| !ends_line(it)) {
            let is_space = first.is_ascii_whitespace() || rest.starts_with(b"/*");
            at += token_length(rest);
            if is_space && !is_started || *first == b':' && is_label(&text[start..at - 1]) {
                (start, is_started) = (at, false);
            } else {
                is_started = true;
            }
        }
        let line = text[start..at].trim_ascii_end();
        at += 1;
        let (name, rest) =
            line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
        Some(Line { name, operands: rest.trim_ascii(), range: start..start + line.len() })
    })
}

fn ends_line(rest: &[u8]) -> bool {
    matches!(rest.first(), Some(b'\n' | b';'))
}

/// Looks from the end, so that a line of many colons costs no more than its length.
fn is_label(text: &[u8]) -> bool {
    text.trim_ascii_end().iter().rev().all(|&byte| is_word_byte(byte) || b"\\@()".contains(&byte))
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

/// The length of the string, block comment, word or other byte that `text` starts with. A newline
/// ends a string that is still open.
fn token_length(text: &[u8]) -> usize {
    let end = match text {
        [b'/', b'*', rest @ ..] => rest.windows(2).position(|it| it == b"*/").map(|end| end + 4),
        [b'"', ..] => {
            let mut at = 1;
            while text.get(at).is_some_and(|byte| !b"\"\n".contains(byte)) {
                at += 1 + usize::from(text[at] == b'\\');
            }
            text.get(at).map(|&last| at + usize::from(last == b'"'))
        }
        _ => text.iter().position(|&byte| !is_word_byte(byte)).map(|end| end.max(1)),
    };
    end.unwrap_or(text.len())
}

/// Splits text into strings, block comments, words and other bytes.
pub fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || text.first().and_then(|_| text.split_off(..token_length(text))))
}

/// The name of a symbol that a piece may be. In AT&T syntax, `$` comes before an immediate.
pub fn name_in(piece: &[u8]) -> &[u8] {
    match piece {
        [b'"', name @ .., b'"'] | [b'$', name @ ..] | name => name,
    }
}

/// Whether `part` is in the text, in either case.
pub fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// Whether the text ends a visit to another section, which an earlier statement must have begun.
pub fn returns_to_code(text: &[u8]) -> bool {
    const RETURNS: [&str; 3] = [".popsection", ".previous", ".text"];
    const LEAVES: [&str; 5] = [".pushsection", ".section", ".subsection", ".data", ".bss"];
    let first = lines(text).find(|line| line.is_any(&RETURNS) || line.is_any(&LEAVES));
    first.is_some_and(|line| line.is_any(&RETURNS) && line.operands.is_empty())
}

/// Turns the directives that choose an architecture or its extensions into spaces.
pub fn erase_architecture(text: &mut [u8]) {
    let found = lines(text).filter(|line| line.is_any(&[".arch", ".arch_extension", ".cpu"]));
    for range in found.map(|line| line.range).collect::<Vec<_>>() {
        text[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
}

/// Respells COFF's directives for an assembler of ELF, and keeps the length of the text. What
/// `.def` says of a symbol is dropped, since a linker needs none of it.
pub fn respell_coff(text: &mut [u8]) {
    let (mut edits, mut is_in_definition) = (Vec::new(), false);
    for line in lines(text) {
        is_in_definition |= line.is_any(&[".def"]);
        if is_in_definition {
            is_in_definition = !line.is_any(&[".endef"]);
            edits.push((line.range, ""));
        } else if line.is_any(&[".section", ".pushsection"])
            && let Some(start) = text[..line.range.end].trim_ascii_end().len().checked_sub(4)
        {
            let flags = match &text[start..start + 4] {
                b"\"xr\"" | b"\"rx\"" => "\"ax\"",
                b"\"dr\"" | b"\"rd\"" => "\"a\"",
                b"\"dw\"" | b"\"bw\"" => "\"aw\"",
                _ => continue,
            };
            edits.push((start..start + 4, flags));
        }
    }
    for (range, new) in edits {
        text[range.clone()].fill(b' ');
        text[range.start..][..new.len()].copy_from_slice(new.as_bytes());
    }
}

/// Respells what only LLVM's assembler takes: `//` comments, an `.intel_syntax` that implies
/// `noprefix`, and in that syntax a number such as `2Ah`.
pub fn for_gnu_as(mut text: &[u8]) -> Vec<u8> {
    let (mut out, mut is_intel) = (Vec::with_capacity(text.len()), false);
    while !text.is_empty() {
        if text.starts_with(b"//") {
            text = &text[text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())..];
            continue;
        }
        let (piece, rest) = text.split_at(token_length(text));
        is_intel = piece == b".intel_syntax" || is_intel && piece != b".att_syntax";
        match piece {
            [digits @ .., b'h' | b'H']
                if is_intel
                    && piece[0].is_ascii_digit()
                    && digits.iter().all(u8::is_ascii_hexdigit) =>
            {
                out.extend([b"0x", digits].concat());
            }
            _ => out.extend_from_slice(piece),
        }
        if piece == b".intel_syntax"
            && !matches!(rest.iter().find(|it| !b" \t".contains(it)), Some(b'n' | b'p'))
        {
            out.extend_from_slice(b" noprefix");
        }
        text = rest;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn llvm_spellings_become_gnu_ones() {
        for (given, expected) in [
            ("nop // it's \"x\nnop", "nop \nnop"),
            (r#".ascii "\"http://x" // y"#, r#".ascii "\"http://x" "#),
            ("/* // */ nop", "/* // */ nop"),
            (".intel_syntax\nnop\n.att_syntax", ".intel_syntax noprefix\nnop\n.att_syntax"),
            (".intel_syntax prefix", ".intel_syntax prefix"),
            ("m 8h; .intel_syntax no; mov ah, 2Ah", "m 8h; .intel_syntax no; mov ah, 0x2A"),
        ] {
            assert_eq!(for_gnu_as(given.as_bytes()), expected.as_bytes(), "{given}");
        }
    }

    #[test]
    fn coff_spellings_become_elf_ones() {
        let mut text = *b".section .a,\"dr\"\n.def f;.type 32;.endef\nf: nop";
        respell_coff(&mut text);
        assert_eq!(&text, b".section .a,\"a\" \n      ;        ;      \nf: nop");
    }

    #[test]
    fn lines_skip_labels_strings_and_comments() {
        let text = b"1: a:mov %fs:0, x ; /* ; */ .ascii \"; .arch x\"\r\nb:\n\t.ARCH v8";
        let found: Vec<_> = lines(text).map(|line| [line.name, line.operands]).collect();
        let expected =
            [["mov", "%fs:0, x"], [".ascii", "\"; .arch x\""], ["", ""], [".ARCH", "v8"]];
        assert_eq!(found, expected.map(|line| line.map(str::as_bytes)));
        let mut erased = text.to_vec();
        erase_architecture(&mut erased);
        assert_eq!(erased.trim_ascii_end(), &text[..text.len() - "\n\t.ARCH v8".len()]);
    }

    #[test]
    fn only_a_return_that_comes_first_ends_an_earlier_visit() {
        assert!(returns_to_code(b".long 1\n.popsection") && returns_to_code(b".text"));
        assert!(!returns_to_code(b".section .a\n.previous") && !returns_to_code(b".text 1"));
    }
}
