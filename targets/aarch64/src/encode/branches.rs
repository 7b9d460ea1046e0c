//! Branches to labels. A conditional one that does not reach skips over a `b`, which reaches
//! 128 MiB.

use mc::{Branch, BranchForm, BranchKind, CodeBuffer, Endian, Label};
use mir::{Inst, Operand};

use super::{NOTHING, assemble, skipping};
use crate::inst::{Op, Reference, invert};
use crate::regs::{number, x};

const REACH: i32 = 1 << 27;
const LONG: BranchForm = BranchForm { size: 8, min: 4 - REACH, max: REACH };

const fn short(reach: i32) -> BranchForm {
    BranchForm { size: 4, min: -reach, max: reach - 4 }
}

static CONDITIONAL: BranchKind = BranchKind { forms: &[short(1 << 20), LONG], encode };
static BIT_TEST: BranchKind = BranchKind { forms: &[short(1 << 15), LONG], encode };

fn to(label: Label) -> Option<Reference> {
    Some(Reference { modifier: "", symbol: label.into(), addend: 0 })
}

#[inline]
pub fn jump(code: &mut CodeBuffer, target: Label) {
    code.patch(0, target, |code, distance, _| {
        Endian::Little.insert(&mut code[..4], (1 << 26) - 1, (distance / 4) as u64);
        (-i64::from(REACH)..REACH.into()).contains(&distance)
    });
    assemble(code, &Op::B.inst(0, [NOTHING]), to(target));
}

/// The branch waits as four bytes: its opcode, its type, its condition or register, and its bit.
#[inline]
pub fn branch(code: &mut CodeBuffer, op: Op, inst: &Inst, target: Label) {
    let [_, tested, bit, ..] = inst.operands;
    let tested = if op == Op::BCond { tested.as_raw() as u8 } else { number(tested) as u8 };
    let packed = u32::from_le_bytes([op as u8, inst.aux as u8, tested, bit.as_raw() as u8]);
    let kind = if matches!(op, Op::Tbz | Op::Tbnz) { &BIT_TEST } else { &CONDITIONAL };
    code.branch(kind, target, packed.into());
}

fn encode(code: &mut CodeBuffer, branch: Branch) {
    let [op, aux, tested, bit, ..] = branch.operand.to_le_bytes();
    let op = Op::numbered(op.into()).expect("`branch` packed an opcode");
    let tested = if op == Op::BCond { Operand::raw(tested.into()) } else { x(tested).into() };
    let mut inst =
        op.inst(aux.into(), [Operand::raw(branch.distance), tested, Operand::raw(bit.into())]);
    if branch.form == 0 {
        return assemble(code, &inst, to(branch.target));
    }
    invert(&mut inst);
    inst.operands[0] = skipping(2);
    assemble(code, &inst, None);
    assemble(code, &Op::B.inst(0, [Operand::raw(branch.distance - 4)]), to(branch.target));
}
