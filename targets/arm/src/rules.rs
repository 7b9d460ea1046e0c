//! The DWARF unwind rules of a prologue or an epilogue. Exceptions use EHABI, so only a debugger
//! reads these.

use machine::Frame;
use mir::{Cfi, Inst, UnitMask};

use crate::inst::*;
use crate::regs::{self, SP};
use crate::subtarget::Subtarget;

/// The bytes in each register that a push or a pop moves, and their DWARF numbers from the lowest.
fn moved(step: &Inst) -> (i32, Vec<u16>) {
    let [first, count] = [0, 1].map(|index| step.operands[index].as_raw());
    match step.opcode {
        PUSH | POP => (4, UnitMask(first as u64).iter().map(u16::from).collect()),
        VPUSH | VPOP => {
            (8, (first..first + count).map(|n| regs::dwarf(regs::double(n as u8))).collect())
        }
        _ => (0, Vec::new()),
    }
}

/// Puts the rules among the steps from `start` on.
pub fn add_to_prologue(cpu: Subtarget, out: &mut Vec<Inst>, start: usize) {
    let (mut depth, mut is_from_stack_pointer) = (0, true);
    for step in out.split_off(start) {
        out.push(step);
        let (amount, (size, registers)) = (step.operands[0].as_raw(), moved(&step));
        let growth = if step.opcode == GROW_STACK { amount } else { size * registers.len() as i32 };
        depth += growth;
        if step.opcode == SET_FRAME_POINTER {
            out.push(Cfi::DefCfa.inst(regs::dwarf(cpu.frame_pointer()), depth - amount));
            is_from_stack_pointer = false;
        } else if growth > 0 && is_from_stack_pointer {
            out.push(Cfi::DefCfaOffset.inst(0, depth));
        }
        let saves = (0..).zip(registers);
        out.extend(saves.map(|(index, register)| Cfi::Offset.inst(register, index * size - depth)));
    }
}

/// The same for an epilogue, after which the rules are as they were before it.
pub fn add_to_epilogue(cpu: Subtarget, frame: &Frame, out: &mut Vec<Inst>, start: usize) {
    let steps = out.split_off(start);
    let frame_pointer = regs::dwarf(cpu.frame_pointer());
    let (mut depth, mut is_from_stack_pointer) = (frame.bytes as i32, !frame.has_frame_pointer);
    out.push(Cfi::RememberState.inst(0, 0));
    for step in steps {
        out.push(step);
        let (before, (size, registers)) = (depth, moved(&step));
        depth -= size * registers.len() as i32;
        if is_from_stack_pointer && step.opcode == ADD_CONSTANT {
            depth -= step.operands[2].as_raw();
        } else if !is_from_stack_pointer && registers.contains(&frame_pointer) {
            (depth, is_from_stack_pointer) = (frame.needs.bytes_below_incoming as i32, true);
        }
        if is_from_stack_pointer && depth != before {
            out.push(Cfi::DefCfa.inst(regs::dwarf(SP), depth.max(0)));
        }
        out.extend(registers.into_iter().map(|register| Cfi::Restore.inst(register, 0)));
    }
    out.push(Cfi::RestoreState.inst(0, 0));
}
