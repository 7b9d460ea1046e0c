//! A function's read-only data: constants and jump tables.

use std::ops::Range;

use super::CodeBuffer;
use super::patches::{LabelUse, Patching};
use super::relax::{Branch, BranchKind, FragmentKind};
use crate::fixup::{DataFixup, integer_directive};
use crate::symbol::{Label, Symbol};
use crate::text::{Sum, Text};

/// What a jump table holds for each label.
#[derive(Clone, Copy, Debug)]
pub enum JumpEntry {
    /// `label + addend`, through a fixup: an address, or an offset from the GOT or `$gp`.
    Relocated { fixup: DataFixup, addend: i32 },
    /// `label - table`, signed, in 4 or 8 bytes.
    FromTable { size: u8 },
    /// `(label - base + addend) >> shift`, which needs no fixup.
    FromLabel { base: Label, addend: i32, shift: u8, size: u8, signed: bool },
}

impl JumpEntry {
    pub(super) fn size(self) -> u8 {
        match self {
            Self::Relocated { fixup, .. } => fixup.size(),
            Self::FromTable { size } | Self::FromLabel { size, .. } => size,
        }
    }

    pub(super) fn write_text(self, text: &mut Text, table: Symbol, label: Label) {
        let directive = integer_directive(self.size());
        match self {
            Self::Relocated { fixup, addend } => {
                text.push_relocated(fixup, label, addend.into(), None);
            }
            Self::FromTable { .. } => write!(text, "{directive} {label}-{table}"),
            Self::FromLabel { base, addend, shift, .. } => {
                let base = Sum(base, addend.into());
                write!(text, "{directive} ({label}-{base})/{}", 1u32 << shift);
            }
        }
    }
}

/// A constant, whose bytes are a range of [`Tables::constant_bytes`].
#[derive(Clone, Debug)]
pub struct Constant {
    pub bytes: Range<usize>,
    pub alignment: u32,
}

#[derive(Default)]
pub(super) struct Tables {
    pub constants: Vec<Constant>,
    pub constant_bytes: Vec<u8>,
    /// Each with its range of `targets`.
    pub jump_tables: Vec<(JumpEntry, Range<usize>)>,
    pub targets: Vec<Label>,
}

impl Tables {
    pub fn clear(&mut self) {
        self.constants.clear();
        self.constant_bytes.clear();
        self.jump_tables.clear();
        self.targets.clear();
    }
}

impl CodeBuffer {
    /// Puts `bytes` in read-only data. Equal constants are merged across the module.
    pub fn constant(&mut self, bytes: &[u8], alignment: u32) -> Symbol {
        let Tables { constants, constant_bytes, .. } = &mut self.tables;
        let start = constant_bytes.len();
        constant_bytes.extend_from_slice(bytes);
        constants.push(Constant { bytes: start..constant_bytes.len(), alignment });
        Symbol::Constant(constants.len() as u32 - 1)
    }

    /// Puts a jump table in read-only data.
    pub fn jump_table(
        &mut self,
        entry: JumpEntry,
        labels: impl IntoIterator<Item = Label>,
    ) -> Symbol {
        let Tables { jump_tables, targets, .. } = &mut self.tables;
        let start = targets.len();
        targets.extend(labels);
        jump_tables.push((entry, start..targets.len()));
        Symbol::JumpTable(jump_tables.len() as u32 - 1)
    }

    /// Puts a jump table here in the code, and binds `table` to it. It is not aligned first, but the
    /// code after it is. Where there are literals, count it in [`allow_island`](Self::allow_island).
    pub fn inline_jump_table(
        &mut self,
        table: Label,
        entry: JumpEntry,
        labels: impl IntoIterator<Item = Label>,
    ) {
        self.bind(table);
        self.data(|code| {
            let start = code.bytes.len();
            for label in labels {
                code.inline_jump_entry(table, entry, label);
            }
            let alignment = code.start.instruction_set.shortest_instruction as usize;
            while !(code.bytes.len() - start).is_multiple_of(alignment) {
                code.integer(1, 0);
            }
        });
    }

    /// Appends a jump through a table that follows it, of at most 65,535 `labels`. Its entries have one
    /// byte in the first form of `kind` and two in the second, and the form must reach `farthest`. The
    /// kind ends what it encodes with [`table_of`](Self::table_of). `operand` comes back as the low byte of
    /// the branch's.
    pub fn table_branch(
        &mut self,
        kind: &'static BranchKind,
        farthest: Label,
        operand: u8,
        labels: impl ExactSizeIterator<Item = Label>,
    ) {
        let entries = u16::try_from(labels.len()).expect("the target limits the table");
        let operand =
            (self.tables.targets.len() as u64) << 32 | u64::from(entries) << 8 | u64::from(operand);
        self.tables.targets.extend(labels);
        let branch = FragmentKind::Branch { kind, target: farthest, operand, form: 0, entries };
        self.push_fragment(branch, kind.size(0, entries), kind.size(kind.forms.len() - 1, entries));
    }

    /// Appends the table of a [`table_branch`](Self::table_branch), and binds `table` to it.
    pub fn table_of(&mut self, Branch { operand, .. }: Branch, table: Label, entry: JumpEntry) {
        let targets = std::mem::take(&mut self.tables.targets);
        let labels = &targets[(operand >> 32) as usize..][..usize::from((operand >> 8) as u16)];
        self.inline_jump_table(table, entry, labels.iter().copied());
        self.tables.targets = targets;
    }

    fn inline_jump_entry(&mut self, table: Label, entry: JumpEntry, label: Label) {
        let (base, field) = match entry {
            JumpEntry::Relocated { fixup, addend } => {
                return self.address(fixup, label.into(), addend.into(), None);
            }
            JumpEntry::FromTable { size } => {
                (table, Patching::Data { size, shift: 0, signed: true, addend: 0 })
            }
            JumpEntry::FromLabel { base, addend, shift, size, signed } => {
                (base, Patching::Data { size, shift, signed, addend })
            }
        };
        self.label_uses.push(LabelUse {
            position: self.position(0),
            label,
            base: Some(base),
            field,
        });
        self.model.endian.append(&mut self.bytes, entry.size(), 0);
        self.line(|text| entry.write_text(text, table.into(), label));
    }
}
