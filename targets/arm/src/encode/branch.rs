//! Branches to labels. ARM has one form, which reaches 32 MiB. Thumb-2's are relaxed, up to 16 MiB.
//! Thumb-1's are in [`far`](super::far).

use mc::{Branch, BranchForm, BranchKind, CodeBuffer, Endian, Label};
use mir::PReg;

use super::assembler::{Assembler, Source, number};
use crate::fixups::{arm_offset, thumb_offset};
use crate::inst::*;
use crate::regs::Name;

/// How far past an instruction `pc` reads.
pub const ARM_PC: i32 = 8;
pub const THUMB_PC: i32 = 4;

/// A Thumb form of `size` bytes that ends in a branch of `branch_size` with a signed offset of
/// `bits`.
pub const fn form(size: u32, branch_size: u32, bits: u32) -> BranchForm {
    let pc = (size - branch_size) as i32 + THUMB_PC;
    BranchForm { size, min: pc - (1 << (bits - 1)), max: pc + (1 << (bits - 1)) - 2 }
}

/// Only the jump over an island needs this: other ARM branches are fixups.
pub static ARM_JUMP: BranchKind = BranchKind {
    forms: &[BranchForm { size: 4, min: 0, max: 1 << 25 }],
    encode: |code, Branch { target, distance, .. }| {
        let word = encoding(B).arm | arm_offset(distance - ARM_PC);
        Assembler::new(code, false).wide(word, |text| write!(text, "b {target}"));
    },
};

pub static THUMB_JUMP: BranchKind = BranchKind {
    forms: &[form(2, 2, 12), form(4, 4, 25)],
    encode: |code, Branch { form, target, distance, .. }| {
        if form == 1 {
            return thumb_far(code, Condition::ALWAYS, target, distance);
        }
        narrow_branch(code, Condition::ALWAYS, target, distance);
    },
};

/// Its operand is the condition.
static THUMB_CONDITIONAL: BranchKind = BranchKind {
    forms: &[form(2, 2, 9), form(4, 4, 21), form(6, 4, 25)],
    encode: thumb_conditional,
};

/// For a branch that is known to be short. Its operand is the condition.
pub static THUMB_SKIP: BranchKind = BranchKind {
    forms: &[form(2, 2, 9)],
    encode: |code, Branch { target, distance, operand, .. }| {
        narrow_branch(code, Condition(operand as u8), target, distance);
    },
};

pub const ZERO_TEST: BranchForm = BranchForm { size: 2, min: THUMB_PC, max: THUMB_PC + 126 };

/// Its operand is the condition, and above that the low register that is compared with zero.
static THUMB_ZERO_TEST: BranchKind = BranchKind {
    forms: &[ZERO_TEST, form(4, 2, 9), form(6, 4, 21), form(8, 4, 25)],
    encode: |code, branch| zero_test(code, branch, thumb_conditional),
};

/// `cbz` or `cbnz`, or else a comparison and the form before this one of a `conditional` branch.
pub fn zero_test(code: &mut CodeBuffer, branch: Branch, conditional: fn(&mut CodeBuffer, Branch)) {
    let Branch { form, target, distance, operand } = branch;
    let register = PReg::new((operand >> 8) as u8 & 7);
    if form > 0 {
        Assembler::new(code, true).compare(CMP, register, Source::Constant(0));
        return conditional(code, Branch { form: form - 1, distance: distance - 2, ..branch });
    }
    let opcode = if Condition(operand as u8) == Condition::EQ { CBZ } else { CBNZ };
    let (Encoding { name, narrow, .. }, halves) = (encoding(opcode), (distance - THUMB_PC) / 2);
    let fields = (halves >> 5) << 9 | (halves & 31) << 3 | number(register) as i32;
    code.instruction16(narrow | fields as u16, |text| {
        write!(text, "{name} {}, {target}", Name(register));
    });
}

#[inline]
pub fn narrow_branch(code: &mut CodeBuffer, condition: Condition, target: Label, distance: i32) {
    let halves = ((distance - THUMB_PC) >> 1) as u16;
    let half = match condition {
        Condition::ALWAYS => encoding(B).narrow | halves & 0x7ff,
        _ => encoding(BCC).narrow | u16::from(condition.0) << 8 | halves & 0xff,
    };
    code.instruction16(half, |text| write!(text, "b{condition}.n {target}"));
}

fn thumb_conditional(code: &mut CodeBuffer, Branch { form, target, distance, operand }: Branch) {
    let (condition, halves) = (Condition(operand as u8), ((distance - THUMB_PC) >> 1) as u32);
    match form {
        0 => narrow_branch(code, condition, target, distance),
        1 => {
            let bit = |index: u32| halves >> index & 1;
            let offset = bit(19) << 26 | bit(18) << 11 | bit(17) << 13;
            let offset = offset | (halves >> 11 & 0x3f) << 16 | halves & 0x7ff;
            let word = encoding(BCC).thumb | u32::from(condition.0) << 22 | offset;
            Assembler::new(code, true).wide(word, |text| write!(text, "b{condition}.w {target}"));
        }
        _ => {
            Assembler::new(code, true).if_then(condition, false);
            thumb_far(code, condition, target, distance - 2);
        }
    }
}

pub fn thumb_far(code: &mut CodeBuffer, condition: Condition, target: Label, distance: i32) {
    let word = encoding(B).thumb | thumb_offset(distance - THUMB_PC);
    Assembler::new(code, true).wide(word, |text| write!(text, "b{condition}.w {target}"));
}

fn patch_arm(code: &mut [u8], distance: i64, endian: Endian) -> bool {
    let offset = distance as i32 - ARM_PC;
    endian.insert(&mut code[..4], arm_offset(-1).into(), arm_offset(offset).into());
    (-1 << 25..1 << 25).contains(&offset)
}

impl Assembler<'_> {
    #[inline]
    pub fn branch(&mut self, condition: Condition, target: Label) {
        match condition {
            Condition::ALWAYS if self.thumb => self.code.branch(&THUMB_JUMP, target, 0),
            _ if self.thumb => self.code.branch(&THUMB_CONDITIONAL, target, condition.0.into()),
            _ => {
                self.code.patch(0, target, patch_arm);
                let word = u32::from(condition.0) << 28 | encoding(B).arm;
                self.code.instruction32(word, |text| write!(text, "b{condition} {target}"));
            }
        }
    }

    /// Branches if `register` is zero, or is not.
    #[inline]
    pub fn branch_on_zero(&mut self, condition: Condition, register: PReg, target: Label) {
        if self.thumb && super::assembler::is_low(register) {
            let operand = u64::from(number(register)) << 8 | u64::from(condition.0);
            return self.code.branch(&THUMB_ZERO_TEST, target, operand);
        }
        self.compare(CMP, register, Source::Constant(0));
        self.branch(condition, target);
    }
}
