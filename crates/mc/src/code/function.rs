//! A finished function.

use std::ops::Range;

use super::InstructionSet;
use super::inline::Boundary;
use super::stack_maps::StackMaps;
use super::tables::Constant;
use crate::fixup::{Fixup, Part};
use crate::symbol::Symbol;
use crate::text::{Token, tokens};

/// The text of a function's parts.
#[derive(Debug, Default)]
pub struct Listing {
    pub code: Box<[u8]>,
    pub jump_tables: Box<[u8]>,
    pub lsda: Box<[u8]>,
    /// On Windows, the entries of the index.
    pub index: Box<[u8]>,
    pub statements: Box<[Boundary]>,
    /// Whether its CFI directives are only for a debugger.
    pub has_debug_rules: bool,
}

/// What most functions lack.
#[derive(Debug, Default)]
pub struct Rare {
    pub constants: Box<[Constant]>,
    pub constant_bytes: Box<[u8]>,
    /// Each block, in order, with its offset and the number of its label.
    pub block_addresses: Box<[(u32, u32, u32)]>,
    /// The offsets where data starts and code resumes, by turns.
    pub data_edges: Box<[u32]>,
    pub origins: Box<[(u32, u32)]>,
    pub listing: Option<Listing>,
    pub personality: Option<Symbol>,
    pub stack_maps: Option<StackMaps>,
}

/// A function's code, fixups, tables and unwind data, ready for
/// [`Object::define_function`](crate::Object::define_function).
#[derive(Debug)]
pub struct Function {
    pub instruction_set: &'static InstructionSet,
    pub alignment: u32,
    pub unwinds: bool,
    pub signs_with_b_key: bool,
    pub holds_assembly: bool,
    /// A linker may shorten its code.
    pub may_shrink: bool,
    /// All parts, one after another, and the end of each.
    pub bytes: Box<[u8]>,
    pub ends: [u32; 4],
    pub fixups: Box<[Fixup]>,
    pub rare: Option<Box<Rare>>,
}

impl Function {
    /// The machine code, before fixup. Inline assembly takes no room in it.
    pub fn code(&self) -> &[u8] {
        self.part(Part::Code)
    }

    /// The offsets at which the origin of the code changes, each with the new origin. In a function
    /// that holds inline assembly they are those of [`code`](Self::code), not of the object.
    pub fn origins(&self) -> &[(u32, u32)] {
        self.rare.as_ref().map_or(&[], |rare| &rare.origins)
    }

    /// The text of the code, for tests of encoders. Labels are `.LL0`, globals `g0`.
    pub fn listing(&self) -> Option<String> {
        let lines = self.listed_lines(|index| format!("g{index}"));
        self.text().map(|_| lines.into_iter().map(|(line, _)| line + "\n").collect())
    }

    /// The lines of the code, for people, each with the origin that was listed last before it.
    pub fn listed_lines(&self, global: impl Fn(u32) -> String) -> Vec<(String, Option<u32>)> {
        let (mut lines, mut origin) = (Vec::new(), None);
        let code = self.text().map_or(&[][..], |listing| &listing.code);
        for line in code.split(|&byte| byte == b'\n') {
            let pieces = tokens(line).map(|token| match token {
                Token::Plain(bytes) => String::from_utf8_lossy(bytes).into_owned(),
                Token::Global(index) => global(index),
                Token::Runtime(name) => name.to_owned(),
                Token::Indirect => "pointer_to.".to_owned(),
                Token::BlockAddress { function, block } => format!(".LB{function}_{block}"),
                Token::InFunction(name) => format!(".L{name}"),
                Token::StatementStart | Token::StatementEnd(_) => String::new(),
                Token::Origin(listed) => {
                    origin = Some(listed);
                    String::new()
                }
            });
            let text: String = pieces.collect();
            lines.extend((!text.is_empty()).then_some((text, origin)));
        }
        lines
    }

    pub fn block_addresses(&self) -> &[(u32, u32, u32)] {
        self.rare.as_ref().map_or(&[], |rare| &rare.block_addresses)
    }

    pub fn text(&self) -> Option<&Listing> {
        self.rare.as_ref()?.listing.as_ref()
    }

    pub fn statements(&self) -> &[Boundary] {
        self.text().map_or(&[], |listing| &listing.statements)
    }

    pub fn has_debug_rules(&self) -> bool {
        self.text().is_some_and(|listing| listing.has_debug_rules)
    }

    pub fn set_stack_maps(&mut self, maps: StackMaps) {
        self.rare.get_or_insert_default().stack_maps = Some(maps);
    }

    pub fn personality(&self) -> Option<Symbol> {
        self.rare.as_ref()?.personality
    }

    pub fn range(&self, part: Part) -> Range<usize> {
        let start = (part as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[part as usize] as usize
    }

    pub fn part(&self, part: Part) -> &[u8] {
        &self.bytes[self.range(part)]
    }
}
