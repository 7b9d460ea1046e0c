//! Inline assembly, which stays text until GNU `as` sees it.

use super::CodeBuffer;
use crate::Text;
use std::mem;

/// A bound above this is cut to it, as no short branch or literal reaches so far.
const LARGEST_BOUND: u64 = 1 << 22;
/// The bound of a directive whose size is an expression.
const UNKNOWN_SIZE: u64 = 4096;

/// What the template of a statement of inline assembly needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Template {
    /// Nothing: it is only space and comments.
    Blank,
    /// [`CodeBuffer::align`] with this many bytes.
    Align(u32),
    /// [`CodeBuffer::inline_assembly`], and so a listing of the whole function.
    Assembly,
}

impl Template {
    pub fn classify(template: &[u8]) -> Self {
        let lines = template.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let mut lines = lines.filter(|line| !is_blank(line));
        let Some(line) = lines.next() else { return Self::Blank };
        let (name, operands) = split_statement(line);
        match (name, number(operands), lines.next()) {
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

/// Splits a statement into its mnemonic or directive and the rest.
fn split_statement(statement: &[u8]) -> (&[u8], &[u8]) {
    let end = statement.iter().position(u8::is_ascii_whitespace).unwrap_or(statement.len());
    (&statement[..end], statement[end..].trim_ascii())
}

fn number(text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text.trim_ascii()).ok()?;
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None if text.len() > 1 && text.starts_with('0') => u64::from_str_radix(text, 8).ok(),
        None => text.parse().ok(),
    }
}

/// The most bytes that `assembly` makes, macros aside. If it makes more, and a branch or literal
/// over it is then out of reach, GNU `as` reports that: the code is never silently wrong.
fn size_bound(assembly: &[u8], longest_instruction: u32) -> u32 {
    let mut total = 0u64;
    let mut repeats = vec![1u64];
    for statement in assembly.split(|byte| b"\n;".contains(byte)) {
        let (mut name, mut operands) = split_statement(statement.trim_ascii());
        while name.ends_with(b":") {
            (name, operands) = split_statement(operands);
        }
        let mut values = operands.split(|&byte| byte == b',');
        let count = values.clone().count() as u64;
        let first = values.next().and_then(number);
        let times = repeats[repeats.len() - 1];
        let size = match name {
            b"" => 0,
            b".rept" | b".irp" | b".irpc" => {
                let again = match name {
                    b".rept" => first.unwrap_or(UNKNOWN_SIZE),
                    _ => operands.len() as u64,
                };
                repeats.push(times.saturating_mul(again));
                0
            }
            b".endr" => {
                repeats.truncate((repeats.len() - 1).max(1));
                0
            }
            b".space" | b".skip" | b".zero" | b".balign" | b".nops" => {
                first.unwrap_or(UNKNOWN_SIZE)
            }
            b".fill" => first.unwrap_or(UNKNOWN_SIZE).saturating_mul(8),
            b".align" | b".p2align" => 1 << first.unwrap_or(12).min(16),
            b".ascii" | b".asciz" | b".string" => operands.len() as u64,
            [b'.', ..] => 8 * count,
            _ => longest_instruction.into(),
        };
        total = total.saturating_add(size.saturating_mul(times));
    }
    total.min(LARGEST_BOUND) as u32
}

/// Respells what only LLVM's assembler takes: `//` comments, and an `.intel_syntax` that implies
/// `noprefix` and ends with the text that holds it.
pub(crate) fn for_gnu_as(assembly: &[u8]) -> Vec<u8> {
    const INTEL: &[u8] = b".intel_syntax";
    let (mut out, mut rest, mut is_intel) = (Vec::new(), assembly, false);
    while let Some(&first) = rest.first() {
        let until = |end: &[u8]| rest.windows(end.len()).position(|window| window == end);
        let line = || &rest[..until(b"\n").unwrap_or(rest.len())];
        let length = if rest.starts_with(b"//") {
            rest = &rest[line().len()..];
            continue;
        } else if let Some(after) = rest.strip_prefix(INTEL) {
            is_intel = true;
            out.extend_from_slice(INTEL);
            let has_operand =
                matches!(after.iter().find(|it| !b" \t".contains(it)), Some(b'n' | b'p'));
            out.extend_from_slice(if has_operand { b"" } else { b" noprefix" });
            rest = after;
            continue;
        } else if rest.starts_with(b"/*") {
            until(b"*/").map_or(rest.len(), |end| end + 2)
        } else if first == b'"' {
            string_length(rest)
        } else {
            is_intel &= !rest.starts_with(b".att_syntax");
            1
        };
        out.extend_from_slice(&rest[..length]);
        rest = &rest[length..];
    }
    out.extend_from_slice(if is_intel { b"\n\t.att_syntax\n" } else { b"" });
    out
}

/// The length of the string that `text` starts with. A line ends one that is still open.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while text.get(at).is_some_and(|byte| !b"\"\n".contains(byte)) {
        at += 1 + usize::from(text[at] == b'\\');
    }
    text.len().min(at + 1)
}

impl CodeBuffer {
    /// Appends a statement of inline assembly, with its operands filled in. The function must have
    /// been begun with a listing, which goes to GNU `as` in place of the bytes. Waiting literals
    /// are placed before the statement if they might not reach over it.
    pub fn inline_assembly(&mut self, write: impl FnOnce(&mut Text)) {
        let mut assembly = mem::take(&mut self.scratch.text);
        assembly.0.clear();
        write(&mut assembly);
        assembly.0 = for_gnu_as(&assembly.0);
        let instructions = self.start.instruction_set;
        let bound = size_bound(&assembly.0, instructions.longest_instruction)
            .next_multiple_of(instructions.shortest_instruction);
        self.allow_island(bound);
        self.holds_assembly = true;
        self.reserve_unknown(bound);
        self.line(|text| text.0.extend_from_slice(&assembly.0));
        self.scratch.text = assembly;
    }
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

    #[test]
    fn llvm_spellings_become_gnu_ones() {
        for (given, expected) in [
            ("nop // it's \"x\nnop", "nop \nnop"),
            (r#".ascii "\"http://x" // y"#, r#".ascii "\"http://x" "#),
            ("/* // */ nop", "/* // */ nop"),
            (".intel_syntax\nnop\n.att_syntax", ".intel_syntax noprefix\nnop\n.att_syntax"),
            (".intel_syntax prefix", ".intel_syntax prefix\n\t.att_syntax\n"),
        ] {
            assert_eq!(for_gnu_as(given.as_bytes()), expected.as_bytes(), "{given}");
        }
    }

    #[test]
    fn bounds_count_statements_space_and_repeats() {
        assert_eq!(size_bound(b"nop; nop\n1: nop\n2:", 4), 12);
        assert_eq!(size_bound(b".space 5000, 0", 4), 5000);
        assert_eq!(size_bound(b".rept 10\n.rept 3\nnop\n.endr\n.endr\nnop", 4), 124);
    }
}
