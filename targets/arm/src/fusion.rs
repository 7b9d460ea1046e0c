//! Makes one instruction of two, in optimised code that has its registers.

mod stepping;

use machine::fusion;
use mir::generic::Move;
use mir::{Function, Inst, Isa, Operand};

use crate::inst::{views as own, *};
use crate::subtarget::Subtarget;

pub fn run(cpu: &Subtarget, isa: &Isa, function: &mut Function) {
    if !cpu.is_thumb1() {
        untie(function);
    }
    fusion::fuse(function, |_, before, rest| {
        rest[0].view().is_some_and(|sum| step_access(cpu, isa, before, sum).is_some())
    });
}

/// Gives each tied instruction its own opcode. If its operand had to be copied, it takes three
/// registers in place of the copy.
fn untie(function: &mut Function) {
    let mut kept = 0usize;
    for position in 0..function.insts.len() {
        let mut inst = function.insts[position];
        if let Some(real) = untied(&inst) {
            inst.replace(real);
            if let Some(Move { result, value, .. }) = function.insts[kept - 1].view()
                && result == inst.result()
            {
                let uses = mir::positions(ISA.descriptor(inst.opcode).uses);
                for index in uses.filter(|&index| real.operands[index] == result) {
                    inst.operands[index] = value;
                }
                kept -= 1;
            }
        }
        function.insts[kept] = inst;
        kept += 1;
    }
    function.insts.truncate(kept);
}

#[inline]
fn untied(inst: &Inst) -> Option<Inst> {
    Some(match inst.opcode {
        TIED | TIED_COMMUTING => {
            let own::Tied { real, result, a, b, .. } = inst.parts();
            Inst::computing(real.0, 0, result, [a, b])
        }
        TIED_SELECT => Inst { opcode: SELECT, ..*inst },
        ADD_IN_PLACE => Inst { opcode: ADD_CONSTANT, ..*inst },
        _ => return None,
    })
}

/// Has the last access through a register make the sum that then replaces it.
fn step_access(
    cpu: &Subtarget,
    isa: &Isa,
    before: &mut [Inst],
    sum: own::WithNumber,
) -> Option<()> {
    let own::WithNumber { opcode, result: stepped, base, number: step } = sum;
    let is_step = opcode == ADD_CONSTANT && stepped == base && base != crate::regs::SP.into();
    is_step.then_some(())?;
    if cpu.has_vfp() && stepping::step_vectors(isa, before, base, step).is_some() {
        return Some(());
    }
    let inst = fusion::last_to_touch(isa, before, base)?;
    let access @ own::Memory { opcode: real, value, number: offset, .. } = inst.view()?;
    let has_form = match real {
        VLDR | VSTR => false,
        // `ldm` and `stm`, of one register.
        _ if cpu.is_thumb1() => {
            matches!(real, LDR | STR) && access.joinable.0 && (step, offset) == (4, 0)
        }
        _ => step != 0 && step.unsigned_abs() < 256 && [0, step].contains(&offset),
    };
    let opcode = if matches!(real, STR | STRB | STRH) { STORE_STEPPING } else { LOAD_STEPPING };
    let stepping =
        own::Stepping { opcode, real: own::Real(real), value, base, stepped, step, offset };
    let fits = has_form && access.base == base && access.index == Operand::NONE && value != base;
    fits.then(|| inst.replace(stepping))
}
