//! The prologue and epilogue.
//!
//! The top of the frame holds the saved registers, highest number first: the doubles, `$ra`, `$fp`,
//! `$gp` and `$s7`–`$s0`. A frame pointer points at the bottom of that area.

use ir::Result;
use machine::{Frame, FrameShape};
use mir::{Function, Inst, Operand, PReg, RegSet, Slot, SlotKind, Ty, UnwindKind};

use crate::inst::{Op, fits_signed, views as own};
use crate::regs::{AT, FIRST_FLOAT, FLOATS, FP, GENERAL, GP, RA, S7, SP, ZERO, whole_registers};
use crate::subtarget::{FloatMode, Subtarget};

pub fn allocatable(cpu: &Subtarget, frame: &Frame) -> RegSet {
    let floats = if cpu.has_fpu() { cpu.float_file().units() } else { RegSet::EMPTY };
    let reserved = only_if(frame.reserves_frame_pointer, FP) | only_if(frame.has_base_pointer, S7);
    GENERAL.without(reserved) | floats
}

fn only_if(condition: bool, register: PReg) -> RegSet {
    if condition { register.units() } else { RegSet::EMPTY }
}

fn bytes_of(registers: RegSet) -> u32 {
    4 * (registers.count() + (registers & FLOATS).count())
}

/// Where a saved register lies, from the CFA.
pub fn save_offset(frame: &Frame, register: PReg) -> i32 {
    -(bytes_of(frame.saved & RegSet::range(register.unit(), 63)) as i32)
}

/// How far the stack pointer moves before registers are saved.
fn first_step(frame: &Frame) -> i32 {
    let bytes = frame.bytes as i32;
    if fits_signed(bytes) { bytes } else { frame.shape.top_bytes as i32 }
}

fn binary(op: Op, result: PReg, a: PReg, b: PReg) -> Inst {
    Inst::computing(op, 0, result.into(), [a.into(), b.into()])
}

/// Puts `bits` in `$at`.
fn scratch_constant(bits: i32) -> Inst {
    own::Constant { op: Op::Constant, result: AT.into(), bits }.into()
}

fn access(op: Op, value: PReg, base: Operand, offset: i32) -> Inst {
    own::Memory { op, value: value.into(), base, offset }.into()
}

/// Appends `to = from + amount`.
fn add(out: &mut Vec<Inst>, to: PReg, from: PReg, amount: i32) {
    if !fits_signed(amount) {
        out.push(scratch_constant(amount));
        out.push(binary(Op::Addu, to, from, AT));
    } else if amount != 0 {
        let (result, value) = (to.into(), from.into());
        out.push(own::Immediate { op: Op::Addiu, result, value, immediate: amount }.into());
    } else if to != from {
        out.push(binary(Op::Or, to, from, ZERO));
    }
}

/// Stores or loads a saved register, when the CFA is `depth` bytes above the stack pointer.
fn transfer(frame: &Frame, unit: u8, [word, double]: [Op; 2], depth: i32) -> Inst {
    let register = PReg::new(unit);
    let op = if unit < FIRST_FLOAT { word } else { double };
    access(op, register, SP.into(), depth + save_offset(frame, register))
}

fn describe_save(cpu: &Subtarget, frame: &Frame, unit: u8, out: &mut Vec<Inst>) {
    let (number, offset) = (u16::from(unit), save_offset(frame, PReg::new(unit)));
    if unit < FIRST_FLOAT {
        return out.push(UnwindKind::Save.inst(number, offset));
    }
    // The unwinder sees a double as two registers of 32 bits, the even one being the low half.
    let (low, high) = if cpu.big_endian { (offset + 4, offset) } else { (offset, offset + 4) };
    if cpu.float == FloatMode::Fp64 {
        out.push(UnwindKind::Save.inst(number, offset));
    } else {
        out.extend([UnwindKind::Save.inst(number, low), UnwindKind::Save.inst(number + 1, high)]);
    }
}

pub fn prologue(
    cpu: &Subtarget,
    function: &mut Function,
    frame: &mut Frame,
    out: &mut Vec<Inst>,
) -> Result<()> {
    frame.saved = whole_registers(frame.saved)
        | only_if(frame.needs.has_calls || frame.needs.takes_return_address, RA)
        | only_if(frame.has_frame_pointer, FP)
        | only_if(frame.has_base_pointer, S7)
        | only_if(frame.needs.uses_global_pointer && frame.needs.has_calls, GP);
    // The guard is reached through `$gp`, which must therefore be out of an overflow's way.
    if frame.saved.touches(GP) && function.slots.values().any(|it| it.kind == SlotKind::Guard) {
        frame.needs.global_pointer_slot = Some(function.spill_slot(Ty::S32));
    }
    let top_bytes = bytes_of(frame.saved).next_multiple_of(8);
    let shape =
        FrameShape { top_bytes, frame_pointer_depth: top_bytes, prefers_frame_pointer: false };
    frame.lay_out(function, shape)?;
    let (bytes, top, first) = (frame.bytes as i32, top_bytes as i32, first_step(frame));

    if frame.needs.uses_global_pointer {
        out.push(Inst::new(Op::SetGp.opcode(), 0, []));
    }
    add(out, SP, SP, -first);
    if frame.needs.has_rules() && first != 0 {
        out.push(UnwindKind::Allocate.inst(0, first));
    }
    out.extend(frame.saved.iter().map(|unit| transfer(frame, unit, [Op::Sw, Op::Sdc1], first)));
    if frame.needs.has_rules() {
        let preserved = frame.saved.without(GP.units());
        preserved.iter().for_each(|unit| describe_save(cpu, frame, unit, out));
    }
    if frame.has_frame_pointer {
        add(out, FP, SP, first - top);
        out.extend(
            frame
                .needs
                .has_rules()
                .then(|| UnwindKind::SetFramePointer.inst(FP.unit().into(), first - top)),
        );
    }
    add(out, SP, SP, first - bytes);
    if frame.needs.has_rules() && first != bytes && !frame.has_frame_pointer {
        out.push(UnwindKind::Allocate.inst(0, bytes - first));
    }
    if let Some(align) = frame.needs.realign {
        out.push(scratch_constant(align.bytes().wrapping_neg() as i32));
        out.push(binary(Op::And, SP, SP, AT));
    }
    if frame.has_base_pointer {
        add(out, S7, SP, 0);
    }
    let keep = |slot: Slot| access(Op::Sw, GP, slot.into(), 0);
    out.extend(frame.needs.global_pointer_slot.map(keep));
    Ok(())
}

/// The last step goes into the delay slot of the jump that leaves, so it needs no unwind rule.
pub fn epilogue(frame: &Frame, exit: Inst, is_last: bool, out: &mut Vec<Inst>) {
    if let Some(own::Call { callee, .. }) = exit.view()
        && callee.symbol().is_some()
    {
        out.push(own::LoadCallee { callee }.into());
    }
    let bytes = frame.bytes as i32;
    let depth = match frame.has_frame_pointer {
        true => frame.shape.top_bytes as i32,
        false => first_step(frame),
    };
    match frame.has_frame_pointer {
        true => add(out, SP, FP, 0),
        false => add(out, SP, SP, bytes - depth),
    }
    let changes_rule = frame.needs.has_rules() && (frame.has_frame_pointer || depth != bytes);
    if changes_rule {
        out.extend((!is_last).then(|| UnwindKind::Remember.inst(0, 0)));
        out.push(UnwindKind::Rebase.inst(SP.unit().into(), depth));
    }
    let restored = frame.saved.without(GP.units()).iter();
    out.extend(restored.map(|unit| transfer(frame, unit, [Op::Lw, Op::Ldc1], depth)));
    add(out, SP, SP, depth);
    out.push(exit);
    out.extend((changes_rule && !is_last).then(|| UnwindKind::Recall.inst(0, 0)));
}
