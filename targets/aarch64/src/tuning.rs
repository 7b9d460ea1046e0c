//! What shared passes ask about optimised code.

use machine::{Backend, Tuning, fusion};
use mir::{Access, Function, Inst, Isa, Operand, Order, RegSet, Ty};

use crate::immediate::{encode_bitmask, encode_float};
use crate::inst::scalable::FIRST_OF_ALL;
use crate::inst::views::{Constant, FlagsBranch, Immediate, Memory, Pair, Stepping};
use crate::inst::{Condition, Op};
use crate::regs::{GENERAL, PREDICATES, SIMD};
use crate::subtarget::{Protection, Signing, Subtarget};

impl Tuning for Subtarget {
    fn word(&self) -> Ty {
        Ty::S64
    }

    fn indexes(&self, _: Ty, access: Access, scale: i64, has_offset: bool) -> bool {
        !has_offset && [1, access.bytes().into()].contains(&scale)
    }

    fn steps(&self, ty: Ty, access: Access) -> bool {
        !ty.is_scalable() && access.order == Order::Plain
    }

    fn pairs(&self, ty: Ty, access: Access, offset: i32) -> bool {
        let bytes = access.bytes() as i32;
        let has_pair = matches!(ty, Ty::S32 | Ty::S64 | Ty::F32 | Ty::F64) || ty.is_vector();
        has_pair && !ty.is_scalable() && offset % bytes == 0
    }

    fn repeat_cost(&self, function: &Function, inst: &Inst) -> u8 {
        let Some(Constant { ty, value, .. }) = inst.view() else {
            return 1 + u8::from(
                inst.view().is_some_and(|it: Immediate| it.value.symbol().is_some()),
            );
        };
        let bits = function.signed(value, ty).unwrap_or(0);
        let differing = |fill: u16| {
            (0..ty.bits().min(64) / 16)
                .filter(|index| (bits >> (16 * index)) as u16 != fill)
                .count() as u8
        };
        match ty {
            _ if value == Operand::ZERO || ty.is_mask() => 1,
            Ty::S32 | Ty::S64 if encode_bitmask(bits, ty == Ty::S64).is_some() => 1,
            Ty::S32 | Ty::S64 => differing(0).min(differing(u16::MAX)).max(1),
            Ty::F64 if encode_float(bits as u64, true).is_some() => 1,
            _ => 3,
        }
    }

    fn save_cost(&self) -> f32 {
        0.3
    }

    /// Marks, signatures and probes come first in a function.
    fn frameless_registers(&self) -> RegSet {
        let Protection { signing, marks_targets, .. } = self.protection;
        let is_plain = signing == Signing::None && !marks_targets && self.probe_bytes.is_none();
        if is_plain { GENERAL | SIMD | PREDICATES } else { RegSet::EMPTY }
    }

    fn fuse(&self, function: &mut Function) {
        let isa = &self.isa();
        fusion::fuse(function, |_, before, rest| match Op::of(&rest[0]) {
            Some(Op::AddImm | Op::SubImm) => step_access(isa, before, rest[0].parts()).is_some(),
            Some(Op::Cmp | Op::CmpImm | Op::CmnImm | Op::TstImm | Op::Fcmp) => {
                fusion::repeats_test(isa, before, &rest[0])
            }
            Some(Op::ZPtest) => follows_while(before, rest),
            _ => false,
        });
    }
}

/// Whether a test of a predicate's first lane comes straight after the `while` that made it, and set the same flag.
fn follows_while(before: &[Inst], rest: &[Inst]) -> bool {
    let ([.., made], [test, branch, ..]) = (before, rest) else { return false };
    let reads_first = |it: FlagsBranch| matches!(it.condition, Condition::Mi | Condition::Pl);
    matches!(Op::of(made), Some(Op::ZWhilelo | Op::ZWhileloW))
        && made.result() == test.operands[1]
        && test.ty() == FIRST_OF_ALL
        && branch.view().is_some_and(reads_first)
}

/// Has the last access through a register make the sum that then replaces it.
fn step_access(isa: &Isa, before: &mut [Inst], sum: Immediate) -> Option<()> {
    let Immediate { op, aux, result, value, immediate } = sum;
    let step = if op == Op::AddImm { immediate } else { -immediate };
    let inst = (result == value && aux == Ty::S64.aux())
        .then(|| fusion::last_to_touch(isa, before, value))??;
    let (first, second, base, offset) = match Op::of(inst)? {
        Op::Load | Op::Store => {
            let Memory { value, base, offset, .. } = inst.parts();
            (-256..256).contains(&step).then_some((value, Operand::NONE, base, offset))?
        }
        Op::LoadTwo | Op::StoreTwo => {
            let Pair { first, second, base, offset, .. } = inst.parts();
            Pair::reaches(inst.access(), step).then_some((first, second, base, offset))?
        }
        _ => return step_structures(inst, value, step),
    };
    let op = match Op::of(inst)? {
        Op::Load | Op::LoadTwo => Op::LoadStepping,
        _ => Op::StoreStepping,
    };
    let fits = base == value && ![first, second].contains(&base) && [0, step].contains(&offset);
    let stepping = Stepping { op, aux: inst.aux, first, second, base, step, is_early: offset != 0 };
    (fits && !inst.ty().is_scalable()).then(|| inst.replace(stepping))
}

/// These step only by their own size.
fn step_structures(inst: &mut Inst, base: Operand, step: i32) -> Option<()> {
    let (op, count) = match Op::of(inst)? {
        Op::Ld2 => (Op::Ld2Post, 2),
        Op::Ld3 => (Op::Ld3Post, 3),
        Op::Ld4 => (Op::Ld4Post, 4),
        Op::St2 => (Op::St2Post, 2),
        Op::St3 => (Op::St3Post, 3),
        Op::St4 => (Op::St4Post, 4),
        _ => return None,
    };
    (inst.operands[count] == base && step == count as i32 * inst.ty().bytes() as i32).then(|| {
        (inst.opcode, inst.operands[count + 1]) = (op.opcode(), Operand::raw(step));
    })
}
