//! What an encoder calls for each instruction.

use super::inline::Boundary;
use super::islands::Pool;
use super::relax::{Fragment, FragmentKind};
use super::tables::Tables;
use super::{BranchKind, Position};
use crate::format::integer_directive;
use crate::{
    Action, Addends, Cfi, Class, DataRelocation, DataRelocations, Ehabi, Endian, Format, Label,
    Symbol, Text, Unwinding,
};
use object::elf::RelocationType;

/// One way of encoding instructions. ARM and Thumb are two.
#[derive(Debug)]
pub struct InstructionSet {
    /// Fills padding of any length with instructions that do nothing.
    pub fill_with_nops: fn(padding: &mut [u8], endian: Endian),
    /// The size of the shortest instruction, which is also the alignment of all of them.
    pub shortest_instruction: u32,
    /// The most bytes that GNU `as` makes of one instruction, macros such as `li` included.
    pub longest_instruction: u32,
    /// `$a`, `$t` or `$x`, if code is told from data (`$d`) by mapping symbols.
    pub mapping_symbol: Option<&'static str>,
    /// Whether the address of a function has its low bit set, as in Thumb.
    pub sets_low_bit: bool,
    /// Lines written before a function's name, such as `"\t.thumb\n\t.thumb_func\n"`.
    pub directives: &'static str,
    /// The unconditional branch, with its operand, that jumps over an island of literals. Only a
    /// target that calls [`CodeBuffer::literal`] needs it.
    pub island_jump: Option<(&'static BranchKind, u64)>,
}

/// What [`CodeBuffer::begin`] needs to know.
#[derive(Clone, Copy, Debug)]
pub struct FunctionStart {
    pub instruction_set: &'static InstructionSet,
    /// The labels `0..blocks` exist from the start. One that nothing refers to may stay unbound.
    pub blocks: u32,
    /// In bytes. Alignment inside the function raises it.
    pub alignment: u32,
    /// Whether to keep text: for assembly output, and for a function that holds inline assembly.
    pub listing: bool,
    /// Whether the function gets unwind tables. If not, its unwind directives are ignored, and
    /// under EHABI it is marked `.cantunwind`.
    pub unwinds: bool,
}

/// Writes a distance between labels into `code`, which starts at the offset of the fixup, and says
/// whether it fits.
pub type Patch = fn(code: &mut [u8], distance: i64, endian: Endian) -> bool;

#[derive(Clone, Copy)]
pub(super) enum Field {
    Instruction(Patch),
    /// An integer of `size` bytes that holds `(distance + addend) >> shift`.
    Data {
        size: u8,
        shift: u8,
        signed: bool,
        addend: i32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Fixup {
    pub position: Position,
    pub label: Label,
    /// Where the distance is measured from. The default is `position`.
    pub base: Option<Label>,
    pub field: Field,
}

#[derive(Clone, Copy)]
pub(super) struct PendingRelocation {
    pub position: Position,
    pub kind: RelocationType,
    /// The size of the integer for data, and zero for an instruction.
    pub data_size: u8,
    pub symbol: Option<Symbol>,
    pub addend: i64,
    pub anchor: Option<Label>,
}

#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub start: Label,
    pub end: Label,
    pub landing_pad: Label,
    pub action: Action,
}

/// The code of the function being encoded. A worker keeps one, and reuses its memory.
///
/// Relocations and fixups are given *before* the instruction that they apply to, with the offset of
/// their field in it:
///
/// ```text
/// code.relocate(1, R_X86_64_PLT32, callee, -4);
/// code.instruction(&[0xe8, 0, 0, 0, 0], |text| write!(text, "call {callee}@PLT"));
/// ```
pub struct CodeBuffer {
    pub(super) class: Class,
    pub(super) endian: Endian,
    pub(super) addends: Addends,
    pub(super) data_relocations: DataRelocations,
    pub(super) unwinding: Unwinding,
    pub(super) start: FunctionStart,

    pub(super) bytes: Vec<u8>,
    pub(super) text: Text,
    pub(super) fragments: Vec<Fragment>,
    /// The most bytes that the fragments so far can take.
    pub(super) most_growth: u32,
    pub(super) labels: Vec<Position>,
    pub(super) fixups: Vec<Fixup>,
    pub(super) relocations: Vec<PendingRelocation>,
    /// Where data starts and code resumes, by turns.
    pub(super) data_edges: Vec<Position>,
    pub(super) pool: Pool,
    pub(super) tables: Tables,
    pub(super) block_addresses: Vec<(u32, Label)>,
    pub(super) origins: Vec<(Position, u32)>,
    pub(super) cfi: Vec<(Position, Cfi)>,
    /// The rules for `.debug_frame`, if they are wanted.
    pub(super) debug_rules: Vec<(Label, Cfi)>,
    pub(super) keeps_debug_rules: bool,
    /// Whether GNU `as` gets those rules instead.
    pub(super) lists_debug_rules: bool,
    pub(super) ehabi: Vec<Ehabi>,
    pub(super) call_sites: Vec<CallSite>,
    pub(super) signs_with_b_key: bool,
    pub(super) holds_assembly: bool,
    pub(super) statements: Vec<Boundary>,
    pub(super) scratch: super::finish::Scratch,
}

static NO_INSTRUCTIONS: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _| padding.fill(0),
    shortest_instruction: 1,
    longest_instruction: 1,
    mapping_symbol: None,
    sets_low_bit: false,
    directives: "",
    island_jump: None,
};

impl CodeBuffer {
    pub fn new(format: &Format) -> Self {
        Self {
            class: format.class,
            endian: format.endian,
            addends: format.addends,
            data_relocations: format.data,
            unwinding: format.unwinding,
            start: FunctionStart {
                instruction_set: &NO_INSTRUCTIONS,
                blocks: 0,
                alignment: 1,
                listing: false,
                unwinds: false,
            },
            bytes: Vec::new(),
            text: Text::default(),
            fragments: Vec::new(),
            most_growth: 0,
            labels: Vec::new(),
            fixups: Vec::new(),
            relocations: Vec::new(),
            data_edges: Vec::new(),
            pool: Pool::default(),
            tables: Tables::default(),
            block_addresses: Vec::new(),
            origins: Vec::new(),
            cfi: Vec::new(),
            debug_rules: Vec::new(),
            keeps_debug_rules: false,
            lists_debug_rules: false,
            ehabi: Vec::new(),
            call_sites: Vec::new(),
            signs_with_b_key: false,
            holds_assembly: false,
            statements: Vec::new(),
            scratch: Default::default(),
        }
    }

    /// Forgets the last function and starts another. [`finish`](Self::finish) ends it.
    pub fn begin(&mut self, start: FunctionStart) {
        self.start = start;
        self.start.alignment = start.alignment.max(start.instruction_set.shortest_instruction);
        self.bytes.clear();
        self.text.0.clear();
        self.fragments.clear();
        self.most_growth = 0;
        self.labels.clear();
        self.labels.resize(start.blocks as usize, Position::UNBOUND);
        self.fixups.clear();
        self.relocations.clear();
        self.data_edges.clear();
        self.pool.clear();
        self.tables.clear();
        self.block_addresses.clear();
        self.origins.clear();
        self.cfi.clear();
        self.debug_rules.clear();
        self.keeps_debug_rules = false;
        self.lists_debug_rules = false;
        self.ehabi.clear();
        self.call_sites.clear();
        self.signs_with_b_key = false;
        self.holds_assembly = false;
        self.statements.clear();
    }

    #[inline]
    pub fn endian(&self) -> Endian {
        self.endian
    }

    pub fn class(&self) -> Class {
        self.class
    }

    /// Whether this function keeps text.
    #[inline]
    pub fn is_listing(&self) -> bool {
        self.start.listing
    }

    #[inline]
    pub(super) fn position(&self, ahead: u32) -> Position {
        Position { offset: self.bytes.len() as u32 + ahead, fragments: self.fragments.len() as u32 }
    }

    /// Appends an instruction. `text` is called only for a listing, and writes one line without
    /// its indentation or its end.
    #[inline]
    pub fn instruction(&mut self, bytes: &[u8], text: impl FnOnce(&mut Text)) {
        self.put(bytes);
        self.line(text);
    }

    /// Appends an instruction of 32 bits, in the format's byte order.
    #[inline]
    pub fn instruction32(&mut self, word: u32, text: impl FnOnce(&mut Text)) {
        self.put32(word);
        self.line(text);
    }

    /// Appends an instruction of 16 bits, in the format's byte order.
    #[inline]
    pub fn instruction16(&mut self, half: u16, text: impl FnOnce(&mut Text)) {
        self.put16(half);
        self.line(text);
    }

    /// Appends bytes of an instruction whose text is given with [`line`](Self::line).
    #[inline]
    pub fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// Like [`put`](Self::put) of `bytes[..length]`, but a few stores and no call of `memcpy`.
    #[inline]
    pub fn put_prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        let end = self.bytes.len() + length;
        self.bytes.extend_from_slice(bytes);
        self.bytes.truncate(end);
    }

    #[inline]
    pub fn put8(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    #[inline]
    pub fn put16(&mut self, half: u16) {
        let half = if self.endian == Endian::Big { half.swap_bytes() } else { half };
        self.put(&half.to_le_bytes());
    }

    #[inline]
    pub fn put32(&mut self, word: u32) {
        let word = if self.endian == Endian::Big { word.swap_bytes() } else { word };
        self.put(&word.to_le_bytes());
    }

    /// Adds a line to the listing, if there is one: an instruction's text, or a directive.
    #[inline]
    pub fn line(&mut self, text: impl FnOnce(&mut Text)) {
        if self.start.listing {
            self.write_line(text);
        }
    }

    #[cold]
    #[inline(never)]
    fn write_line(&mut self, text: impl FnOnce(&mut Text)) {
        self.text.push("\t");
        text(&mut self.text);
        self.text.push("\n");
    }

    /// Makes a label, to be bound later.
    #[inline]
    pub fn new_label(&mut self) -> Label {
        self.labels.push(Position::UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    /// Puts `label` before the next instruction.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        debug_assert_eq!(self.labels[label.0 as usize], Position::UNBOUND, "bound twice");
        self.labels[label.0 as usize] = self.position(0);
        if self.start.listing {
            writeln!(self.text, "{label}:");
        }
    }

    /// Makes a label before the next instruction.
    #[inline]
    pub fn here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    /// Defines this function's [`Symbol::BlockAddress`] for `block`. One that is named but never
    /// defined, because its block is unreachable, means the start of the function.
    pub fn define_block_address(&mut self, block: u32, label: Label) {
        self.block_addresses.push((block, label));
    }

    /// Relocates the field `at` bytes into the next instruction, with the ELF type `kind`.
    #[inline]
    pub fn relocate(&mut self, at: u32, kind: RelocationType, symbol: Symbol, addend: i64) {
        self.push_relocation(at, kind, Some(symbol), addend, None);
    }

    /// Like [`relocate`](Self::relocate) for a PC-relative type, but the value is measured from
    /// `anchor` and not from the field: `symbol + addend - anchor`.
    pub fn relocate_from(
        &mut self,
        at: u32,
        kind: RelocationType,
        symbol: Symbol,
        addend: i64,
        anchor: Label,
    ) {
        self.push_relocation(at, kind, Some(symbol), addend, Some(anchor));
    }

    /// Marks the next instruction with a relocation that has no symbol, such as `R_ARM_V4BX`.
    pub fn mark(&mut self, kind: RelocationType) {
        self.push_relocation(0, kind, None, 0, None);
    }

    #[inline]
    fn push_relocation(
        &mut self,
        at: u32,
        kind: RelocationType,
        symbol: Option<Symbol>,
        addend: i64,
        anchor: Option<Label>,
    ) {
        let position = self.position(at);
        let relocation = PendingRelocation { position, kind, data_size: 0, symbol, addend, anchor };
        self.relocations.push(relocation);
    }

    /// Has `patch` write the distance from the field `at` bytes into the next instruction to
    /// `label`.
    #[inline]
    pub fn fixup(&mut self, at: u32, label: Label, patch: Patch) {
        let field = Field::Instruction(patch);
        self.fixups.push(Fixup { position: self.position(at), label, base: None, field });
    }

    /// Has `patch` write `label - base` into the field `at` bytes into the next instruction.
    pub fn fixup_from(&mut self, at: u32, label: Label, base: Label, patch: Patch) {
        let field = Field::Instruction(patch);
        self.fixups.push(Fixup { position: self.position(at), label, base: Some(base), field });
    }

    /// Appends a branch, in the first of its forms that reaches `target`. `operand` is the target's
    /// own, for a condition or registers, and comes back in the [`Branch`](crate::Branch).
    #[inline]
    pub fn branch(&mut self, kind: &'static BranchKind, target: Label, operand: u64) {
        let (shortest, longest) = (kind.forms[0].size, kind.forms[kind.forms.len() - 1].size);
        let branch = FragmentKind::Branch { kind, target, operand, form: 0 };
        self.push_fragment(branch, shortest, longest);
    }

    /// Pads with nops to a multiple of `alignment` bytes.
    pub fn align(&mut self, alignment: u32) {
        debug_assert!(alignment.is_power_of_two());
        self.start.alignment = self.start.alignment.max(alignment);
        self.line(|text| write!(text, ".p2align {}", alignment.ilog2()));
        self.push_fragment(FragmentKind::Padding { alignment }, 0, alignment - 1);
    }

    /// Gives a function that has no code one instruction. It would otherwise share its address with
    /// the next, and an unwinder that searches by address could find its empty entry instead.
    #[inline]
    pub fn occupy(&mut self) {
        let is_padding = |it: &Fragment| matches!(it.kind, FragmentKind::Padding { .. });
        if self.bytes.is_empty() && self.fragments.iter().all(is_padding) {
            let set = self.start.instruction_set;
            self.bytes.resize(set.shortest_instruction as usize, 0);
            (set.fill_with_nops)(&mut self.bytes, self.endian);
            self.line(|text| text.push("nop"));
        }
    }

    /// Leaves room for up to `bound` bytes that only GNU `as` will make.
    pub(super) fn reserve_unknown(&mut self, bound: u32) {
        self.push_fragment(FragmentKind::Unknown { bound }, 0, bound);
    }

    #[inline]
    fn push_fragment(&mut self, kind: FragmentKind, size: u32, longest: u32) {
        let (offset, text_offset) = (self.bytes.len() as u32, self.text.0.len());
        self.fragments.push(Fragment { offset, text_offset, size, kind });
        self.most_growth = self.most_growth.saturating_add(longest);
    }

    /// Runs `write`, which appends data and not instructions, between mapping symbols.
    pub fn data(&mut self, write: impl FnOnce(&mut Self)) {
        self.data_edges.push(self.position(0));
        write(self);
        self.data_edges.push(self.position(0));
    }

    /// Appends an integer of 1, 2, 4 or 8 bytes, inside [`data`](Self::data).
    pub fn integer(&mut self, size: u8, value: u64) {
        self.endian.append(&mut self.bytes, size, value);
        self.line(|text| write!(text, "{} {value:#x}", integer_directive(size)));
    }

    /// Appends a relocated integer, inside [`data`](Self::data). With an `anchor`, a PC-relative
    /// type is measured from there, and its spelling is followed by `+(.-anchor)`.
    pub fn address(
        &mut self,
        relocation: DataRelocation,
        symbol: Symbol,
        addend: i64,
        anchor: Option<Label>,
    ) {
        let DataRelocation { kind, size, .. } = relocation;
        self.relocations.push(PendingRelocation {
            position: self.position(0),
            kind,
            data_size: size,
            symbol: Some(symbol),
            addend,
            anchor,
        });
        self.endian.append(&mut self.bytes, size, 0);
        self.line(|text| {
            text.push_relocated(relocation, symbol, addend, anchor.map(Symbol::Label))
        });
    }

    /// Says that the code from here on comes from `origin`, for [`Function::origins`].
    ///
    /// [`Function::origins`]: crate::Function::origins
    #[inline]
    pub fn set_origin(&mut self, origin: u32) {
        if self.origins.last().is_none_or(|last| last.1 != origin) {
            self.origins.push((self.position(0), origin));
        }
    }

    /// Says that the listing from here on comes from `origin`, for [`Function::listed_lines`].
    ///
    /// [`Function::listed_lines`]: crate::Function::listed_lines
    #[cold]
    pub fn list_origin(&mut self, origin: u32) {
        self.text.push_origin(origin);
    }

    /// Changes the rules of DWARF unwinding, from the next instruction on.
    #[inline]
    pub fn cfi(&mut self, directive: Cfi) {
        if self.start.unwinds && matches!(self.unwinding, Unwinding::Dwarf(_)) {
            self.cfi.push((self.position(0), directive));
            self.line(|text| write!(text, "{directive}"));
        } else if self.lists_debug_rules {
            self.line(|text| write!(text, "{directive}"));
        } else if self.keeps_debug_rules {
            let label = self.debug_label();
            self.debug_rules.push((label, directive));
        }
    }

    /// Says that the return address is signed with the B key: the CIE's `B` augmentation.
    pub fn sign_with_b_key(&mut self) {
        if self.start.unwinds {
            self.signs_with_b_key = true;
            self.line(|text| text.push(".cfi_b_key_frame"));
        }
    }

    /// Describes one step of the prologue, in the prologue's order, for EHABI unwinding.
    pub fn ehabi(&mut self, directive: Ehabi) {
        if self.start.unwinds && matches!(self.unwinding, Unwinding::Ehabi) {
            self.ehabi.push(directive);
            self.line(|text| write!(text, "{directive}"));
        }
    }

    /// Says that an exception from the code between `start` and here goes to `landing_pad`.
    /// Exceptions from anywhere else leave the function.
    pub fn call_site(&mut self, start: Label, landing_pad: Label, action: Action) {
        let end = self.here();
        self.call_sites.push(CallSite { start, end, landing_pad, action });
    }
}
