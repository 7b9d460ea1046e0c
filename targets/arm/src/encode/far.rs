//! Thumb-1's branches, whose 16-bit forms reach 256 bytes, or 2 KiB with no condition.
//!
//! A conditional branch that must go further skips a jump. A jump that must go further is a `bl`,
//! which reaches 4 MiB, if the prologue has saved `lr`. Failing that it builds its distance a byte at
//! a time, and adds it to `pc`.
//!
//! Literals are placed as if each branch took its longest form, so a function gets only the forms
//! that it may need.

use machine::Emitter;
use mc::{Branch, BranchForm, BranchKind, CodeBuffer, Label};
use mir::PReg;

use super::LONGEST_EXPANSION;
use super::assembler::{Assembler, number};
use super::branch::{THUMB_PC, ZERO_TEST, form, narrow_branch, thumb_far, zero_test};
use crate::fixups::thumb_offset;
use crate::inst::*;
use crate::regs::{self, IP, PC};
use crate::subtarget::{BASELINE, Subtarget};

/// The form of a jump that comes after the 16-bit one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Second {
    Wide,
    Linking,
    Computed,
}

/// In an operand, it says that inline assembly leaves distances to the assembler.
const UNKNOWN_LAYOUT: u64 = 1 << 15;
const COMPUTED_BYTES: u32 = 22;
const LINKING_BITS: u32 = 23;

const fn computed(skip_bytes: u32) -> BranchForm {
    BranchForm { size: skip_bytes + COMPUTED_BYTES, min: i32::MIN, max: i32::MAX }
}

const JUMPS: [BranchForm; 3] = [form(2, 2, 12), form(4, 4, LINKING_BITS), computed(0)];
const CONDITIONALS: [BranchForm; 4] =
    [form(2, 2, 9), form(4, 2, 12), form(6, 4, LINKING_BITS), computed(2)];

/// A jump and a conditional branch. The operand has the condition, a register, and the [`Second`].
type Kinds = [BranchKind; 2];

const fn kinds(jumps: &'static [BranchForm], conditionals: &'static [BranchForm]) -> Kinds {
    [
        BranchKind { forms: jumps, encode: jump },
        BranchKind { forms: conditionals, encode: conditional },
    ]
}

static USUAL: Kinds = kinds(JUMPS.split_at(2).0, CONDITIONALS.split_at(3).0);
static HUGE: Kinds = kinds(&JUMPS, &CONDITIONALS);
static LEAF: Kinds =
    kinds(&[JUMPS[0], JUMPS[2]], &[CONDITIONALS[0], CONDITIONALS[1], CONDITIONALS[3]]);
static BASELINE_ZERO_TEST: BranchKind = BranchKind {
    forms: &[ZERO_TEST, form(4, 2, 9), form(6, 2, 12), form(8, 4, LINKING_BITS)],
    encode: |code, branch| zero_test(code, branch, conditional),
};
pub static ISLAND_JUMP: BranchKind = BranchKind { forms: &[JUMPS[0]], encode: jump };
/// An entry of a table of jumps.
static FOUR_BYTES: BranchKind = BranchKind {
    forms: &[JUMPS[1]],
    encode: |code, branch| jump(code, Branch { form: 1, ..branch }),
};

/// How a function branches, before its prologue or after.
#[derive(Clone, Copy)]
pub struct Reach {
    kinds: &'static Kinds,
    second: Second,
    has_inline_asm: bool,
    pub has_zero_test: bool,
}

impl Reach {
    pub fn new(cpu: &Subtarget, emitter: &Emitter, has_saved_lr: bool) -> Self {
        let (function, has_inline_asm) = (emitter.function, emitter.frame.needs.has_inline_asm);
        let longest =
            function.insts.len() * LONGEST_EXPANSION as usize + function.table_blocks.len() * 4;
        let is_huge = longest >> (LINKING_BITS - 1) != 0;
        let second = match cpu.has(BASELINE) {
            true => Second::Wide,
            false if has_saved_lr => Second::Linking,
            false => Second::Computed,
        };
        let kinds = match second {
            Second::Computed => &LEAF,
            _ if is_huge => &HUGE,
            _ => &USUAL,
        };
        Self { kinds, second, has_inline_asm, has_zero_test: second == Second::Wide && !is_huge }
    }

    fn operand(self, condition: Condition) -> u64 {
        let layout = if self.has_inline_asm { UNKNOWN_LAYOUT } else { 0 };
        u64::from(condition.0) | layout | (self.second as u64) << 16
    }

    #[inline]
    pub fn branch(self, code: &mut CodeBuffer, condition: Condition, target: Label) {
        let kind = &self.kinds[usize::from(condition != Condition::ALWAYS)];
        code.branch(kind, target, self.operand(condition));
    }

    pub fn branch_on_zero(self, code: &mut CodeBuffer, holds: Condition, rn: PReg, target: Label) {
        code.branch(&BASELINE_ZERO_TEST, target, self.operand(holds) | u64::from(number(rn)) << 8);
    }

    /// A jump of four bytes, in any Thumb. Without `b.w`, `lr` must have been saved.
    pub fn table_entry(self, code: &mut CodeBuffer, target: Label) {
        code.branch(&FOUR_BYTES, target, self.operand(Condition::ALWAYS));
    }
}

fn jump(code: &mut CodeBuffer, Branch { form, target, distance, operand }: Branch) {
    match (form, operand >> 16) {
        (0, _) => narrow_branch(code, Condition::ALWAYS, target, distance),
        (1, second) if second == Second::Wide as u64 => {
            thumb_far(code, Condition::ALWAYS, target, distance);
        }
        (1, second) if second == Second::Linking as u64 => link(code, target, distance),
        _ => computed_jump(code, target, distance, operand & UNKNOWN_LAYOUT == 0),
    }
}

fn conditional(code: &mut CodeBuffer, branch @ Branch { form, distance, operand, .. }: Branch) {
    let condition = Condition(operand as u8);
    let jump_bytes = match form {
        0 => return narrow_branch(code, condition, branch.target, distance),
        1 => 2,
        2 if operand >> 16 != Second::Computed as u64 => 4,
        _ => COMPUTED_BYTES as i32,
    };
    let after = code.new_label();
    narrow_branch(code, condition.inverse(), after, 2 + jump_bytes);
    jump(code, Branch { form: form - 1, distance: distance - 2, ..branch });
    code.bind(after);
}

/// `bl` to a label.
pub fn link(code: &mut CodeBuffer, target: Label, distance: i32) {
    let word = encoding(BL).thumb | thumb_offset(distance - THUMB_PC);
    Assembler::new(code, true).wide(word, |text| write!(text, "bl {target}"));
}

/// It loads nothing from the code, which may be execute-only.
fn computed_jump(code: &mut CodeBuffer, target: Label, distance: i32, is_exact: bool) {
    let (after, r0) = (code.new_label(), regs::core(0));
    let offset = distance - COMPUTED_BYTES as i32 - 2;
    let mut asm = Assembler::new(code, true);
    asm.multiple(PUSH, 1);
    for shift in [24, 16, 8, 0] {
        let (opcode, byte) = (if shift == 24 { MOV } else { ADD }, (offset >> shift) as u8);
        // Only GNU `as` takes the expression.
        match is_exact {
            true => asm.byte(opcode, r0, byte, byte),
            false => {
                asm.byte(opcode, r0, byte, format_args!("((({target}-{after}-2)>>{shift})&255)"))
            }
        }
        if shift > 0 {
            asm.shift_by(LSL, r0, r0, 8);
        }
    }
    asm.copy(IP, r0);
    asm.multiple(POP, 1);
    asm.data(ADD, PC, PC, IP.into());
    code.bind(after);
}
