//! Branches to labels, which reach 128 KiB, and the sequences that replace them beyond that.
//!
//! Every form ends just before a delay slot, which the encoder fills after it. A long conditional
//! branch skips to that slot, so its instruction runs on both paths, as after a short one.

use mc::{Branch, BranchForm, BranchKind, CodeBuffer, Label};
use mir::{Ty, UnitMask};

use super::word::{REGION, Word, halves};
use crate::inst::{HI_LO, OPS, Op};
use crate::regs::{AT, RA};

/// What a long form destroys before its delay slot runs.
pub const DESTROYED: UnitMask = AT.mask().union(HI_LO);

const SHORT: BranchForm = BranchForm { size: 4, min: 4 - (1 << 17), max: 1 << 17 };
/// The sizes of an inverted branch with its `nop`, and of the two long jumps.
const SKIP: u32 = 8;
const ABSOLUTE: u32 = 4;
const RELATIVE: u32 = 28;

const fn forms(size: u32) -> [BranchForm; 2] {
    [SHORT, BranchForm { size, min: i32::MIN, max: i32::MAX }]
}

static JUMP: BranchKind = BranchKind { forms: &forms(ABSOLUTE), encode: encode::<false> };
static PIC_JUMP: BranchKind = BranchKind { forms: &forms(RELATIVE), encode: encode::<true> };
static CONDITIONAL: BranchKind =
    BranchKind { forms: &forms(SKIP + ABSOLUTE), encode: encode::<false> };
static PIC_CONDITIONAL: BranchKind =
    BranchKind { forms: &forms(SKIP + RELATIVE), encode: encode::<true> };

/// Appends `word`, which is a `b` or a conditional branch, without its delay slot.
#[inline]
pub fn write(code: &mut CodeBuffer, word: &Word, target: Label, pic: bool) {
    let kind = match (word.op, pic) {
        (Op::B, false) => &JUMP,
        (Op::B, true) => &PIC_JUMP,
        (_, false) => &CONDITIONAL,
        (_, true) => &PIC_CONDITIONAL,
    };
    let [a, b, _] = word.units;
    code.branch(kind, target, u32::from_le_bytes([word.op as u8, a, b, 0]).into());
}

fn encode<const PIC: bool>(code: &mut CodeBuffer, branch: Branch) {
    let [op, a, b, ..] = branch.operand.to_le_bytes();
    let word = Word { op: OPS[usize::from(op)], units: [a, b, 0], immediate: 0.into() };
    if branch.form == 0 {
        return word.write_branch(code, branch.target, branch.distance);
    }
    let (slot, mut distance) = (code.new_label(), branch.distance);
    if let Some(op) = word.op.inverse() {
        let size = SKIP + if PIC { RELATIVE } else { ABSOLUTE };
        Word { op, ..word }.write_branch(code, slot, size as i32);
        Word::new(Op::Nop, []).write(code);
        distance -= SKIP as i32;
    }
    match PIC {
        true => relative_jump(code, branch.target, distance),
        false => Word::new(Op::J, []).with(REGION.of(branch.target.into(), 0)).write(code),
    }
    code.bind(slot);
}

/// Learns its own address from a `bal`. Meanwhile LO keeps `$ra`, so the stack is not touched.
fn relative_jump(code: &mut CodeBuffer, target: Label, distance: i32) {
    const TO_ANCHOR: i32 = 16;
    let anchor = code.new_label();
    let word = if code.pointer_size() == 8 { Ty::S64 } else { Ty::S32 };
    let (high, low) = halves(distance - TO_ANCHOR);
    Word::new(Op::Mtlo, [RA]).write(code);
    let upper = Word::new(Op::Lui, [AT]).with(high);
    upper.write_spelled(code, |text| write!(text, "%hi({target}-{anchor})"));
    Word::new(Op::Bal, []).write_branch(code, anchor, 8);
    let lower = Word::new(Op::Addiu.sized(word), [AT, AT]).with(low);
    lower.write_spelled(code, |text| write!(text, "%lo({target}-{anchor})"));
    code.bind(anchor);
    Word::new(Op::Addu.sized(word), [AT, AT, RA]).write(code);
    Word::new(Op::Mflo, [RA]).write(code);
    Word::new(Op::Jr, [AT]).write(code);
}
