//! Branches to labels. A conditional one that does not reach skips over a `b`, which reaches
//! 128 MiB.

use machine::label;
use mc::{Branch, BranchForm, BranchKind, CodeBuffer, Endian, Label};
use mir::{Inst, Ty};

use super::{UNRESOLVED, assemble, skipping};
use crate::inst::views::{BitBranch, FlagsBranch, Jump, ZeroBranch, distance};
use crate::inst::{Condition, Op, Reference, invert};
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
    assemble(code, &Jump { op: Op::B, target: UNRESOLVED }.into(), to(target));
}

/// The branch waits as four bytes: its opcode, its type, its condition or register, and its bit.
#[inline]
pub fn conditional(code: &mut CodeBuffer, op: Op, inst: &Inst) {
    let (kind, target, tested, bit) = match op {
        Op::BCond => {
            let FlagsBranch { target, condition } = inst.parts();
            (&CONDITIONAL, target, condition as u8, 0)
        }
        Op::Cbz | Op::Cbnz => {
            let ZeroBranch { target, value, .. } = inst.parts();
            (&CONDITIONAL, target, number(value) as u8, 0)
        }
        _ => {
            let BitBranch { target, value, bit, .. } = inst.parts();
            (&BIT_TEST, target, number(value) as u8, bit as u8)
        }
    };
    let packed = u32::from_le_bytes([op as u8, inst.ty().aux() as u8, tested, bit]);
    code.branch(kind, label(target.block().expect("a branch has a block")), packed.into());
}

fn encode(code: &mut CodeBuffer, branch: Branch) {
    let [op, ty, tested, bit, ..] = branch.operand.to_le_bytes();
    let op = Op::numbered(op.into()).expect("`conditional` packed an opcode");
    let (ty, is_short) = (Ty::from_aux(ty.into()), branch.form == 0);
    let target = if is_short { distance(branch.distance) } else { skipping(2) };
    let mut inst: Inst = match op {
        Op::BCond => FlagsBranch { target, condition: Condition::ALL[usize::from(tested)] }.into(),
        Op::Cbz | Op::Cbnz => ZeroBranch { op, ty, target, value: x(tested).into() }.into(),
        _ => BitBranch { op, ty, target, value: x(tested).into(), bit: bit.into() }.into(),
    };
    if is_short {
        return assemble(code, &inst, to(branch.target));
    }
    invert(&mut inst);
    assemble(code, &inst, None);
    let jump = Jump { op: Op::B, target: distance(branch.distance - 4) };
    assemble(code, &jump.into(), to(branch.target));
}
