//! Branches to labels. A condition reaches 4 KiB, and beyond that its inverse skips a jump. A jump
//! reaches 1 MiB, and beyond that it goes through the scratch register.

use mc::{Branch, BranchForm, BranchKind, CodeBuffer, FixupKind, Label};

use super::compress::{self, short};
use super::word::{T1, Word, ZERO};
use crate::fixups;
use crate::immediate::halves;
use crate::inst::{OPS, Op};

/// A form of `size` bytes. Its last instruction is `at` bytes in, and has an offset of `bits`.
const fn form(size: u32, at: i32, bits: u32) -> BranchForm {
    BranchForm { size, min: at - (1 << (bits - 1)), max: at + (1 << (bits - 1)) - 2 }
}

const NEAR_JUMP: BranchForm = form(4, 0, 21);
const FAR_JUMP: BranchForm = form(8, 0, 31);
const NEAR_TEST: BranchForm = form(4, 0, 13);

static JUMP: BranchKind = BranchKind { forms: &[NEAR_JUMP, FAR_JUMP], encode: jump };
static SHORT_JUMP: BranchKind =
    BranchKind { forms: &[form(2, 0, 12), NEAR_JUMP, FAR_JUMP], encode: short_jump };
static TEST: BranchKind =
    BranchKind { forms: &[NEAR_TEST, form(8, 4, 21), form(12, 4, 31)], encode: test };
static SHORT_TEST: BranchKind = BranchKind {
    forms: &[form(2, 0, 9), NEAR_TEST, form(6, 2, 21), form(10, 2, 31)],
    encode: short_test,
};

/// Appends `word`, which is a jump or a conditional branch.
#[inline]
pub fn write(code: &mut CodeBuffer, word: Word, target: Label, may_compress: bool) {
    let kind = match word.op {
        Op::J if may_compress => &SHORT_JUMP,
        Op::J => &JUMP,
        Op::Beq | Op::Bne if may_compress && word.rs2 == ZERO && short(word.rs1).is_some() => {
            &SHORT_TEST
        }
        _ => &TEST,
    };
    code.branch(kind, target, u32::from_le_bytes([word.op as u8, word.rs1, word.rs2, 0]).into());
}

fn word_of(branch: &Branch) -> Word {
    let [op, rs1, rs2, ..] = branch.operand.to_le_bytes();
    Word { immediate: branch.distance, ..Word::three(OPS[usize::from(op)], ZERO, rs1, rs2) }
}

/// Appends one instruction that goes to `target`.
#[inline]
fn put(code: &mut CodeBuffer, word: Word, target: Label, is_short: bool) {
    let spell = |text: &mut mc::Text| word.spell_with(text, &|text| write!(text, "{target}"));
    match is_short {
        true => code.instruction16(compress::branch(&word), spell),
        false => code.instruction32(word.bits(), spell),
    }
}

#[inline]
fn relocate(code: &mut CodeBuffer, branch: &Branch, kind: FixupKind) {
    if code.may_shrink(branch) {
        code.fixup(0, kind, branch.target.into(), 0);
    }
}

fn short_jump(code: &mut CodeBuffer, branch: Branch) {
    if branch.form > 0 {
        return jump(code, Branch { form: branch.form - 1, ..branch });
    }
    relocate(code, &branch, fixups::SHORT_JUMP);
    put(code, word_of(&branch), branch.target, true);
}

fn jump(code: &mut CodeBuffer, branch @ Branch { target, distance, .. }: Branch) {
    if branch.form == 0 {
        relocate(code, &branch, fixups::JUMP);
        return put(code, Word { immediate: distance, ..Word::bare(Op::J) }, target, false);
    }
    // Linkers add to the fields of a call, so those that they fill must be zero.
    let (high, low) = if code.may_shrink(&branch) { (0, 0) } else { halves(distance) };
    relocate(code, &branch, fixups::CALL);
    code.put32(Word::upper(Op::Auipc, T1, high).bits());
    let last = Word::immediate(Op::Jalr, ZERO, T1, low);
    code.instruction32(last.bits(), |text| write!(text, "jump {target}, t1"));
}

fn short_test(code: &mut CodeBuffer, branch: Branch) {
    match branch.form {
        0 => {
            relocate(code, &branch, fixups::SHORT_BRANCH);
            put(code, word_of(&branch), branch.target, true);
        }
        1 => test(code, Branch { form: 0, ..branch }),
        form => skip_jump(code, Branch { form: form - 2, ..branch }, 2),
    }
}

fn test(code: &mut CodeBuffer, branch: Branch) {
    if branch.form > 0 {
        return skip_jump(code, Branch { form: branch.form - 1, ..branch }, 4);
    }
    relocate(code, &branch, fixups::BRANCH);
    put(code, word_of(&branch), branch.target, false);
}

/// The form is that of the jump, and `size` is that of the inverse branch.
fn skip_jump(code: &mut CodeBuffer, branch: Branch, size: i32) {
    let (word, after) = (word_of(&branch), code.new_label());
    let op = word.op.inverse().expect("only a conditional branch has these forms");
    let immediate = size + JUMP.forms[branch.form].size as i32;
    put(code, Word { op, immediate, ..word }, after, size == 2);
    jump(code, Branch { distance: branch.distance - size, ..branch });
    code.bind(after);
}
