//! What an encoder calls for each instruction.

use super::islands::Pool;
use super::patches::{LabelUse, Patch, Patching};
use super::relax::{BranchKind, Fragment, FragmentKind};
use super::tables::Tables;
use super::{CodeBuffer, FunctionStart, InstructionSet, Position};
use crate::endian::Endian;
use crate::fixup::{DataFixup, FixupKind, integer_directive};
use crate::model::Model;
use crate::symbol::{Label, Symbol};
use crate::text::Text;
use crate::unwind::Rules;

#[derive(Clone, Copy)]
pub(super) struct PendingFixup {
    pub position: Position,
    pub kind: FixupKind,

    pub symbol: Option<Symbol>,
    pub addend: i64,
    pub anchor: Option<Label>,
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
    pub fn new(model: &Model) -> Self {
        Self {
            model: *model,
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
            label_uses: Vec::new(),
            fixups: Vec::new(),
            runs: Vec::new(),
            data_edges: Vec::new(),
            pool: Pool::default(),
            tables: Tables::default(),
            block_addresses: Vec::new(),
            origins: Vec::new(),
            unwind_steps: Vec::new(),
            rules: Rules::default(),
            debug_rules: Vec::new(),
            keeps_debug_rules: false,
            lists_debug_rules: false,

            call_sites: Vec::new(),
            regions: Vec::new(),
            shared_words: Vec::new(),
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
        self.label_uses.clear();
        self.fixups.clear();
        self.runs.clear();
        self.data_edges.clear();
        self.pool.clear();
        self.tables.clear();
        self.block_addresses.clear();
        self.origins.clear();
        self.unwind_steps.clear();
        self.rules.start(self.model.entry);
        self.debug_rules.clear();
        self.keeps_debug_rules = false;
        self.lists_debug_rules = false;

        self.call_sites.clear();
        self.signs_with_b_key = false;
        self.holds_assembly = false;
        self.statements.clear();
        if let crate::Unwinding::Windows = self.model.unwinding {
            self.regions.clear();
            self.shared_words.clear();
            self.start_region();
        }
    }

    #[inline]
    pub fn endian(&self) -> Endian {
        self.model.endian
    }

    #[inline]
    pub fn pointer_size(&self) -> u8 {
        self.model.pointer_size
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
        let half = if self.model.endian == Endian::Big { half.swap_bytes() } else { half };
        self.put(&half.to_le_bytes());
    }

    #[inline]
    pub fn put32(&mut self, word: u32) {
        let word = if self.model.endian == Endian::Big { word.swap_bytes() } else { word };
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

    /// Leaves the field `at` bytes into the next instruction to the linker.
    #[inline]
    pub fn fixup(&mut self, at: u32, kind: FixupKind, symbol: Symbol, addend: i64) {
        self.push_fixup(at, kind, Some(symbol), addend, None);
    }

    /// Like [`fixup`](Self::fixup) for a relative kind, but the value is measured from
    /// `anchor` and not from the field: `symbol + addend - anchor`.
    pub fn fixup_from(
        &mut self,
        at: u32,
        kind: FixupKind,
        symbol: Symbol,
        addend: i64,
        anchor: Label,
    ) {
        self.push_fixup(at, kind, Some(symbol), addend, Some(anchor));
    }

    /// Marks the next instruction with a fixup that has no symbol.
    pub fn mark(&mut self, kind: FixupKind, addend: i64) {
        self.push_fixup(0, kind, None, addend, None);
    }

    #[inline]
    fn push_fixup(
        &mut self,
        at: u32,
        kind: FixupKind,
        symbol: Option<Symbol>,
        addend: i64,
        anchor: Option<Label>,
    ) {
        let position = self.position(at);
        let fixup = PendingFixup { position, kind, symbol, addend, anchor };
        self.fixups.push(fixup);
    }

    /// Has `patch` write the distance from the field `at` bytes into the next instruction to
    /// `label`.
    #[inline]
    pub fn patch(&mut self, at: u32, label: Label, patch: Patch) {
        let field = Patching::Instruction(patch);
        self.label_uses.push(LabelUse { position: self.position(at), label, base: None, field });
    }

    /// Has `patch` write `label - base` into the field `at` bytes into the next instruction.
    pub fn patch_from(&mut self, at: u32, label: Label, base: Label, patch: Patch) {
        let field = Patching::Instruction(patch);
        self.label_uses.push(LabelUse {
            position: self.position(at),
            label,
            base: Some(base),
            field,
        });
    }

    /// Appends a branch, in the first of its forms that reaches `target`. `operand` is the target's
    /// own, for a condition or registers, and comes back in the [`Branch`](crate::Branch).
    #[inline]
    pub fn branch(&mut self, kind: &'static BranchKind, target: Label, operand: u64) {
        let (shortest, longest) = (kind.forms[0].size, kind.forms[kind.forms.len() - 1].size);
        let branch = FragmentKind::Branch { kind, target, operand, form: 0, entries: 0 };
        self.push_fragment(branch, shortest, longest);
    }

    /// Pads with nops to a multiple of `alignment` bytes.
    pub fn align(&mut self, alignment: u32) {
        debug_assert!(alignment.is_power_of_two());
        self.start.alignment = self.start.alignment.max(alignment);
        self.line(|text| write!(text, ".p2align {}", alignment.ilog2()));
        match self.model.data.shrinking {
            Some(shrinking) => self.pad_for_linker(shrinking, alignment),
            None => self.push_fragment(FragmentKind::Padding { alignment }, 0, alignment - 1),
        }
    }

    /// Gives a function that has no code one instruction. It would otherwise share its address with
    /// the next, and an unwinder that searches by address could find its empty entry instead.
    #[inline]
    pub fn occupy(&mut self) {
        let is_padding = |it: &Fragment| matches!(it.kind, FragmentKind::Padding { .. });
        if self.bytes.is_empty() && self.fragments.iter().all(is_padding) {
            let set = self.start.instruction_set;
            self.bytes.resize(set.shortest_instruction as usize, 0);
            (set.fill_with_nops)(&mut self.bytes, self.model.endian);
            self.line(|text| text.push("nop"));
        }
    }

    /// Leaves room for up to `bound` bytes that only GNU `as` will make.
    pub(super) fn reserve_unknown(&mut self, bound: u32) {
        self.push_fragment(FragmentKind::Unknown { bound }, 0, bound);
    }

    #[inline]
    pub(super) fn push_fragment(&mut self, kind: FragmentKind, size: u32, longest: u32) {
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
        self.model.endian.append(&mut self.bytes, size, value);
        self.line(|text| write!(text, "{} {value:#x}", integer_directive(size)));
    }

    /// Appends a relocated integer, inside [`data`](Self::data). With an `anchor`, a PC-relative
    /// kind is measured from there, and its spelling is followed by `+(.-anchor)`.
    pub fn address(
        &mut self,
        fixup: DataFixup,
        symbol: Symbol,
        addend: i64,
        anchor: Option<Label>,
    ) {
        let (kind, size) = (fixup.kind, fixup.size());
        self.fixups.push(PendingFixup {
            position: self.position(0),
            kind,

            symbol: Some(symbol),
            addend,
            anchor,
        });
        self.model.endian.append(&mut self.bytes, size, 0);
        self.line(|text| text.push_relocated(fixup, symbol, addend, anchor.map(Symbol::Label)));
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
}
