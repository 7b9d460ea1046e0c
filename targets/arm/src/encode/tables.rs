//! Jump tables, which follow their jumps in the code.
//!
//! Optimised Thumb has entries of one byte or two, which count halfwords forward. A case that lies
//! behind is reached by a jump after the table. Other code has words, and code that must not be read
//! has a table of jumps.

use std::collections::BTreeMap;

use machine::label;
use mc::{Branch, BranchForm, BranchKind, CodeBuffer, JumpEntry, Label};
use mir::generic::Label as Start;
use mir::{Block, Inst, PReg};

use super::assembler::{Assembler, Source, number};
use super::branch::{ARM_PC, THUMB_PC};
use super::{Encoder, LONGEST_EXPANSION, register};
use crate::inst::{views as own, *};
use crate::regs::{IP, Name, PC};
use crate::subtarget::EXECUTE_ONLY;

/// A jump of `size` bytes, whose entries count from `base` and hold up to `most`.
const fn form(size: u32, base: i32, most: i32) -> BranchForm {
    BranchForm { size, min: 0, max: base + 2 * most }
}

/// The operand of each is the register that has the index.
static THUMB2: BranchKind = BranchKind {
    forms: &[form(4, 4, 0xff), form(4, 4, 0xffff)],
    encode: |code, branch| {
        let (opcode, shift) = [(TBB, Shift::NONE), (TBH, Shift::left(1))][branch.form];
        let (Encoding { name, thumb, .. }, index) =
            (encoding(opcode), PReg::new(branch.operand as u8));
        Assembler::new(code, true).wide(thumb | number(index), |text| {
            write!(text, "{name} [pc, {}{shift}]", Name(index))
        });
        short_entries(code, branch, 0);
    },
};

static THUMB1: BranchKind = BranchKind {
    forms: &[form(8, 10, 0xff), form(10, 12, 0xffff)],
    encode: |code, branch| {
        let (index, mut asm) = (PReg::new(branch.operand as u8), Assembler::new(code, true));
        if branch.form == 1 {
            asm.shift_by(LSL, index, index, 1);
        }
        asm.data(ADD, index, index, PC.into());
        asm.memory([LDRB, LDRH][branch.form], index, index, 4);
        asm.shift_by(LSL, index, index, 1);
        asm.data(ADD, PC, PC, index.into());
        short_entries(code, branch, -2);
    },
};

fn short_entries(code: &mut CodeBuffer, branch: Branch, addend: i32) {
    let (base, size) = (code.new_label(), 1 << branch.form);
    code.table_of(
        branch,
        base,
        JumpEntry::FromLabel { base, addend, shift: 1, size, signed: false },
    );
}

impl Encoder<'_, '_> {
    pub(super) fn jump_table(&mut self, inst: &Inst) {
        let own::TableJump { value, table, .. } = inst.parts();
        let (index, blocks) = (register(value), self.e.function.table(table));
        self.e.code.allow_island(LONGEST_EXPANSION.saturating_add(4 * blocks.len() as u32));
        let needs = &self.e.frame.needs;
        if self.cpu.has(EXECUTE_ONLY) {
            self.table_of_jumps(index, blocks);
        } else if !self.cpu.is_thumb()
            || needs.is_stepped
            || needs.has_inline_asm
            || self.short_table(inst, index, blocks).is_none()
        {
            self.table_of_words(index, blocks);
        }
    }

    /// Gives nothing if a case may be too far.
    fn short_table(&mut self, inst: &Inst, index: PReg, blocks: &[Block]) -> Option<()> {
        let function = self.e.function;
        if self.block_starts.is_empty() {
            self.block_starts.resize(function.blocks.len(), 0);
            for (position, inst) in function.insts.iter().enumerate() {
                if let Some(Start { block }) = inst.view() {
                    self.block_starts[block.as_u32() as usize] = position;
                }
            }
        }
        let (here, starts) = (function.insts.element_offset(inst)?, &self.block_starts);
        let start = |block: &Block| starts[block.as_u32() as usize];
        let last = blocks.iter().max_by_key(|block| start(block))?;
        let spanned = start(last).saturating_sub(here) + function.table_blocks.len() / 8 + 16;
        if spanned * LONGEST_EXPANSION as usize > 2 * 0xffff {
            return None;
        }
        let code = &mut *self.e.code;
        code.allow_island(LONGEST_EXPANSION + 8 * blocks.len() as u32);
        let mut behind = BTreeMap::new();
        for &block in blocks.iter().filter(|block| start(block) < here) {
            behind.entry(block).or_insert_with(|| code.new_label());
        }
        let entry = |block: &Block| behind.get(block).copied().unwrap_or(label(*block));
        let farthest: Label =
            if start(last) > here { label(*last) } else { *behind.values().last()? };
        let kind = if self.cpu.is_thumb1() { &THUMB1 } else { &THUMB2 };
        code.table_branch(kind, farthest, index.unit(), blocks.iter().map(entry));
        for (block, way) in behind {
            self.e.code.bind(way);
            self.jump(Condition::ALWAYS, label(block));
        }
        Some(())
    }

    /// The entries are distances from the `pc` that they are added to.
    fn table_of_words(&mut self, index: PReg, blocks: &[Block]) {
        let is_thumb1 = self.cpu.is_thumb1();
        let mut asm = self.asm();
        let (start, thumb) = (asm.code.new_label(), asm.thumb);
        if is_thumb1 {
            asm.shift_by(LSL, index, index, 2);
            asm.code.align(4);
            asm.data(ADD, index, index, PC.into());
            asm.memory(LDR, index, index, 4);
        } else {
            if thumb {
                asm.near_address(IP, start);
            }
            asm.indexed(LDR, IP, if thumb { IP } else { PC }, index, 2);
        }
        let base = asm.code.here();
        asm.data(ADD, PC, PC, if is_thumb1 { index } else { IP }.into());
        if thumb {
            asm.code.align(4);
        }
        let addend = -if thumb { THUMB_PC } else { ARM_PC };
        let entry = JumpEntry::FromLabel { base, addend, shift: 0, size: 4, signed: true };
        asm.code.inline_jump_table(start, entry, blocks.iter().map(|&block| label(block)));
    }

    /// `pc` reads as the address of the first jump, past one instruction that never runs.
    fn table_of_jumps(&mut self, index: PReg, blocks: &[Block]) {
        let (scaled, reach) = (if self.cpu.is_thumb1() { index } else { IP }, self.reach);
        let mut asm = self.asm();
        asm.shift_by(LSL, scaled, index, 2);
        asm.data(ADD, PC, PC, Source::from(scaled));
        asm.fixed(UDF);
        for &block in blocks {
            match asm.thumb {
                true => reach.table_entry(asm.code, label(block)),
                false => asm.branch(Condition::ALWAYS, label(block)),
            }
        }
    }
}
