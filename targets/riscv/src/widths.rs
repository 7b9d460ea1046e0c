//! Takes the form for whole registers where it gives the same as that for halves, since more of
//! those have compressed forms.

use mir::{Inst, Isa, op, positions};

use crate::inst::views::Immediate;
use crate::inst::{Form, Op};

const UNKNOWN: u32 = 64;

/// `code` is allocated.
pub fn drop_suffixes(isa: &Isa, code: &mut [Inst]) {
    // By unit, how many low bits may be set.
    let mut widths = [UNKNOWN; 64];
    for inst in code {
        let descriptor = isa.descriptor(inst.opcode);
        if inst.opcode == op::LABEL || !descriptor.unconstrained {
            widths.fill(UNKNOWN);
            continue;
        }
        let width = simplify(inst, &widths).unwrap_or(UNKNOWN);
        for result in positions(descriptor.defs).filter_map(|at| inst.operands[at].preg()) {
            widths[usize::from(result.unit())] = width.min(UNKNOWN);
        }
    }
}

/// Gives the width of the result, if it can tell.
fn simplify(inst: &mut Inst, widths: &[u32; 64]) -> Option<u32> {
    let op = Op::of(inst)?;
    let of = |index: usize| Some(widths[usize::from(inst.operands[index].preg()?.unit())]);
    let (a, b) = match (op, op.row().form) {
        (Op::Lbu, _) => return Some(8),
        (Op::Lhu, _) => return Some(16),
        (_, Form::Three) => (of(1)?, of(2)?),
        (_, Form::Immediate) => (of(1)?, inst.parts::<Immediate>().immediate.try_into().ok()?),
        _ => return None,
    };
    let (whole, width) = match op {
        Op::And => return Some(a.min(b)),
        Op::Or | Op::Xor => return Some(a.max(b)),
        Op::Andi => return Some(a.min(u32::BITS - b.leading_zeros())),
        Op::Srli => return Some(a.saturating_sub(b)),
        Op::Srliw if a >= 32 => return (b > 0).then(|| 32 - b),
        Op::Srliw => (Op::Srli, a.saturating_sub(b)),
        Op::Slli | Op::Slliw => (Op::Slli, a + b),
        Op::Add | Op::Addw => (Op::Add, a.max(b) + 1),
        _ => return None,
    };
    (width < 32).then(|| {
        inst.opcode = whole.opcode();
        width
    })
}
