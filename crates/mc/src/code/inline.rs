//! Inline assembly, which stays text until GNU `as` sees it.

use super::CodeBuffer;
use crate::error::Origin;
use crate::source::{Line, for_gnu_as, lines, returns_to_code};
use crate::text::Text;

/// A bound above this is cut to it, as no short branch or literal reaches so far.
const LARGEST_BOUND: u64 = 1 << 22;
/// The bound of a directive whose size is an expression.
const UNKNOWN_SIZE: u64 = 4096;

/// A statement of inline assembly.
pub struct Statement {
    /// The target's lines before the template.
    pub before: Text,
    /// The user's text, with its operands filled in.
    pub template: Text,
    /// Lines that give the function its own state back. They are written only if the template may
    /// have changed anything.
    pub restore: String,
    pub after: Text,
    pub origin: Origin,
}

/// What the end of a statement's template needs.
#[derive(Clone, Debug)]
pub struct Boundary {
    pub restore: String,
    pub origin: Origin,
    /// Whether the function's section is restored. It is not if a later statement does so itself.
    pub ends_in_code: bool,
}

/// The most bytes that `assembly` makes, macros aside. If it makes more, and a branch or literal
/// over it is then out of reach, GNU `as` reports that: the code is never silently wrong.
fn size_bound(assembly: &[u8], longest_instruction: u32) -> u32 {
    let mut total = 0u64;
    let mut repeats = vec![1u64];
    for Line { name, operands, .. } in lines(assembly) {
        let mut values = operands.split(|&byte| byte == b',');
        let count = values.clone().count() as u64;
        let first = values.next().and_then(basis::assembly_number);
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

impl CodeBuffer {
    /// Appends a statement of inline assembly. The function must have been begun with a listing,
    /// which goes to GNU `as` in place of the bytes. Waiting literals are placed before the
    /// statement if they might not reach over it.
    pub fn inline_assembly(&mut self, statement: Statement) {
        let Statement { before, template, restore, after, origin } = statement;
        let template = for_gnu_as(&template.0);
        let set = self.start.instruction_set;
        let parts = [&before.0, &template, restore.as_bytes(), &after.0];
        let bound: u32 = parts.iter().map(|part| size_bound(part, set.longest_instruction)).sum();
        let bound = bound.next_multiple_of(set.shortest_instruction);
        self.allow_island(bound);
        self.holds_assembly = true;
        self.reserve_unknown(bound);
        if returns_to_code(&template) {
            let earlier = self.statements.iter_mut().rev().take_while(|it| it.ends_in_code);
            earlier.for_each(|it| it.ends_in_code = false);
        }
        self.text.0.extend(before.0);
        self.text.push_statement(self.statements.len(), &template);
        self.text.0.extend(after.0);
        self.statements.push(Boundary { restore, origin, ends_in_code: true });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_count_statements_space_and_repeats() {
        assert_eq!(size_bound(b"nop; nop\n1: nop\n2:", 4), 12);
        assert_eq!(size_bound(b".space 5000, 0", 4), 5000);
        assert_eq!(size_bound(b".rept 10\n.rept 3\nnop\n.endr\n.endr\nnop", 4), 124);
    }
}
