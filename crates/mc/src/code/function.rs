//! A finished function.

use super::InstructionSet;
use super::inline::Boundary;
use super::tables::Constant;
use crate::Symbol;
use crate::text::{Token, tokens};
use object::elf::RelocationType;
use std::ops::Range;

/// The runs of bytes that a function adds to an object's sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Code,
    JumpTables,
    /// The LSDA, or under EHABI the whole entry of `.ARM.extab`.
    Exceptions,
    /// The instructions of the FDE, or under EHABI the compact word for `.ARM.exidx`.
    Unwind,
}

/// What a finished relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    None,
    /// A global, runtime name, block address or constant.
    Symbol(Symbol),
    /// A word of data that points to a global.
    IndirectGlobal(u32),
    IndirectRuntime(&'static str),
    /// An offset into the function's code.
    Code(u32),
    /// An offset into the function's jump tables.
    JumpTables(u32),
}

impl Target {
    /// The symbol that an indirect word points to.
    pub fn indirect(self) -> Option<Symbol> {
        match self {
            Self::IndirectGlobal(index) => Some(Symbol::Global(index)),
            Self::IndirectRuntime(name) => Some(Symbol::Runtime(name)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Relocation {
    /// From the start of its part.
    pub offset: u32,
    pub kind: RelocationType,
    pub part: Part,
    /// The size of the integer for data, whose addend is not in the bytes yet. Zero for an
    /// instruction, which under REL holds its addend.
    pub data_size: u8,
    pub addend: i64,
    pub target: Target,
}

/// The text of a function's parts.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub code: Box<[u8]>,
    pub jump_tables: Box<[u8]>,
    pub lsda: Box<[u8]>,
    pub statements: Box<[Boundary]>,
    /// Whether its CFI directives are only for a debugger.
    pub has_debug_rules: bool,
}

/// What most functions lack.
#[derive(Debug, Default)]
pub(crate) struct Rare {
    pub constants: Box<[Constant]>,
    pub constant_bytes: Box<[u8]>,
    /// Each block, in order, with its offset and the number of its label.
    pub block_addresses: Box<[(u32, u32, u32)]>,
    /// The offsets where data starts and code resumes, by turns.
    pub data_edges: Box<[u32]>,
    pub origins: Box<[(u32, u32)]>,
    pub listing: Option<Listing>,
    pub personality: Option<Symbol>,
}

/// A function's code, relocations, tables and unwind data, ready for
/// [`Object::define_function`](crate::Object::define_function).
#[derive(Debug)]
pub struct Function {
    pub(crate) instruction_set: &'static InstructionSet,
    pub(crate) alignment: u32,
    pub(crate) unwinds: bool,
    pub(crate) signs_with_b_key: bool,
    pub(crate) holds_assembly: bool,
    /// All parts, one after another, and the end of each.
    pub(crate) bytes: Box<[u8]>,
    pub(crate) ends: [u32; 4],
    pub(crate) relocations: Box<[Relocation]>,
    pub(crate) rare: Option<Box<Rare>>,
}

impl Function {
    /// The machine code, before relocation. Inline assembly takes no room in it.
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
                Token::Indirect => "DW.ref.".to_owned(),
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

    pub(crate) fn block_addresses(&self) -> &[(u32, u32, u32)] {
        self.rare.as_ref().map_or(&[], |rare| &rare.block_addresses)
    }

    pub(crate) fn text(&self) -> Option<&Listing> {
        self.rare.as_ref()?.listing.as_ref()
    }

    pub(crate) fn statements(&self) -> &[Boundary] {
        self.text().map_or(&[], |listing| &listing.statements)
    }

    pub(crate) fn has_debug_rules(&self) -> bool {
        self.text().is_some_and(|listing| listing.has_debug_rules)
    }

    pub(crate) fn personality(&self) -> Option<Symbol> {
        self.rare.as_ref()?.personality
    }

    pub(crate) fn range(&self, part: Part) -> Range<usize> {
        let start = (part as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[part as usize] as usize
    }

    pub(crate) fn part(&self, part: Part) -> &[u8] {
        &self.bytes[self.range(part)]
    }
}
