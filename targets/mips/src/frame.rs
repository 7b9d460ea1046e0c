//! The prologue and epilogue.
//!
//! The top of the frame holds any unnamed argument registers of n64, and then the saved registers,
//! highest number first: the doubles, `$ra`, `$fp`, `$gp` and `$s7`–`$s0`.
//! A frame pointer points at the bottom of that area.

use ir::Result;
use machine::{Frame, FrameShape};
use mir::{Access, Function, Inst, Operand, PReg, RegSet, Slot, SlotKind, Ty, UnwindKind};

use crate::inst::{Op, fits_signed, views as own};
use crate::regs::{
    AT, FIRST_FLOAT, FLOATS, FP, GENERAL, GP, RA, S7, SP, T8, T9, ZERO, whole_registers,
};
use crate::subtarget::{FloatMode, Subtarget};

pub fn allocatable(cpu: &Subtarget, frame: &Frame) -> RegSet {
    let floats = if cpu.has_fpu() { cpu.float_file().units() } else { RegSet::EMPTY };
    let reserved = only_if(frame.reserves_frame_pointer, FP) | only_if(frame.has_base_pointer, S7);
    GENERAL.without(reserved) | floats
}

fn only_if(condition: bool, register: PReg) -> RegSet {
    if condition { register.units() } else { RegSet::EMPTY }
}

/// The register that points at the GOT. Under n64 `$gp` would have to be saved, so a leaf takes a
/// temporary that it has no other use for.
pub fn global_pointer(cpu: &Subtarget, frame: &Frame) -> PReg {
    let needs = &frame.needs;
    if !cpu.is_64_bit() || needs.has_calls || needs.has_inline_asm {
        return GP;
    }
    // The `$t9` of a tail call is loaded last, and those below `$t0` may hold unnamed arguments.
    let busy = frame.written | needs.argument_registers;
    let mut temporaries = [T9, T8].into_iter().chain((12..16).map(PReg::new));
    temporaries.find(|&register| !busy.touches(register)).unwrap_or(GP)
}

/// From the CFA down to the last of these saved registers.
fn depth_of(cpu: &Subtarget, frame: &Frame, registers: RegSet) -> u32 {
    let (floats, general) = (registers & FLOATS, registers.without(FLOATS));
    frame.needs.bytes_below_incoming + 8 * floats.count() + cpu.word.bytes() * general.count()
}

/// Where a saved register lies, from the CFA.
fn save_offset(cpu: &Subtarget, frame: &Frame, register: PReg) -> i32 {
    -(depth_of(cpu, frame, frame.saved & RegSet::range(register.unit(), 63)) as i32)
}

/// The slot and offset from which a saved register is loaded again.
pub fn place_of(cpu: &Subtarget, frame: &Frame, saved: PReg) -> (Slot, i32) {
    match frame.needs.global_pointer_slot {
        Some(slot) if saved == GP => (slot, 0),
        _ => (Slot::INCOMING, save_offset(cpu, frame, saved)),
    }
}

/// Whether the function has to reload `$gp` after its calls.
pub fn reloads_gp(cpu: &Subtarget, frame: &Frame) -> bool {
    !cpu.is_64_bit() && frame.saved.touches(GP)
}

/// The saved registers that the caller expects back.
fn preserved(cpu: &Subtarget, frame: &Frame) -> RegSet {
    frame.saved.without(only_if(!cpu.is_64_bit(), GP))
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
    own::Memory { op, access: Access::whole(Ty::S32), value: value.into(), base, offset }.into()
}

/// Appends `to = from + amount`.
fn add(cpu: &Subtarget, out: &mut Vec<Inst>, to: PReg, from: PReg, amount: i32) {
    if !fits_signed(amount) {
        out.push(scratch_constant(amount));
        out.push(binary(Op::Addu.sized(cpu.word), to, from, AT));
    } else if amount != 0 {
        let (op, result, value) = (Op::Addiu.sized(cpu.word), to.into(), from.into());
        out.push(own::Immediate { op, result, value, immediate: amount }.into());
    } else if to != from {
        out.push(binary(Op::Or, to, from, ZERO));
    }
}

/// Stores or loads a saved register, when the CFA is `depth` bytes above the stack pointer.
fn transfer(cpu: &Subtarget, frame: &Frame, unit: u8, [word, double]: [Op; 2], depth: i32) -> Inst {
    let register = PReg::new(unit);
    let op = if unit < FIRST_FLOAT { word.sized(cpu.word) } else { double };
    access(op, register, SP.into(), depth + save_offset(cpu, frame, register))
}

fn describe_save(cpu: &Subtarget, frame: &Frame, unit: u8, out: &mut Vec<Inst>) {
    let (number, offset) = (u16::from(unit), save_offset(cpu, frame, PReg::new(unit)));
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
    let sets_gp = frame.needs.uses_global_pointer;
    let saves_gp = match cpu.is_64_bit() {
        true => global_pointer(cpu, frame) == GP,
        false => frame.needs.has_calls,
    };
    frame.saved = if cpu.is_64_bit() { frame.saved } else { whole_registers(frame.saved) }
        | only_if(frame.needs.has_calls || frame.needs.takes_return_address, RA)
        | only_if(frame.has_frame_pointer, FP)
        | only_if(frame.has_base_pointer, S7)
        | only_if(sets_gp && saves_gp, GP);
    // The guard is reached through `$gp`, which must therefore be out of an overflow's way.
    if reloads_gp(cpu, frame) && function.slots.values().any(|it| it.kind == SlotKind::Guard) {
        frame.needs.global_pointer_slot = Some(function.spill_slot(Ty::S32));
    }
    let top_bytes = depth_of(cpu, frame, frame.saved).next_multiple_of(2 * cpu.word.bytes());
    let shape =
        FrameShape { top_bytes, frame_pointer_depth: top_bytes, prefers_frame_pointer: false };
    frame.lay_out(function, shape)?;
    let (bytes, top, first) = (frame.bytes as i32, top_bytes as i32, first_step(frame));

    // o32 saves the new value of `$gp`, and n64 the old one.
    let set_gp = sets_gp.then(|| Inst::new(Op::SetGp.opcode(), 0, []));
    out.extend(set_gp.filter(|_| !cpu.is_64_bit()));
    add(cpu, out, SP, SP, -first);
    if frame.needs.has_rules() && first != 0 {
        out.push(UnwindKind::Allocate.inst(0, first));
    }
    out.extend(
        frame.saved.iter().map(|unit| transfer(cpu, frame, unit, [Op::Sw, Op::Sdc1], first)),
    );
    if frame.needs.has_rules() {
        preserved(cpu, frame).iter().for_each(|unit| describe_save(cpu, frame, unit, out));
    }
    out.extend(set_gp.filter(|_| cpu.is_64_bit()));
    if frame.has_frame_pointer {
        add(cpu, out, FP, SP, first - top);
        out.extend(
            frame
                .needs
                .has_rules()
                .then(|| UnwindKind::SetFramePointer.inst(FP.unit().into(), first - top)),
        );
    }
    add(cpu, out, SP, SP, first - bytes);
    if frame.needs.has_rules() && first != bytes && !frame.has_frame_pointer {
        out.push(UnwindKind::Allocate.inst(0, bytes - first));
    }
    if let Some(align) = frame.needs.realign {
        out.push(scratch_constant(align.bytes().wrapping_neg() as i32));
        out.push(binary(Op::And, SP, SP, AT));
    }
    if frame.has_base_pointer {
        add(cpu, out, S7, SP, 0);
    }
    let keep = |slot: Slot| access(Op::Sw, GP, slot.into(), 0);
    out.extend(frame.needs.global_pointer_slot.map(keep));
    Ok(())
}

/// The last step goes into the delay slot of the jump that leaves, so it needs no unwind rule.
pub fn epilogue(cpu: &Subtarget, frame: &Frame, exit: Inst, is_last: bool, out: &mut Vec<Inst>) {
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
        true => add(cpu, out, SP, FP, 0),
        false => add(cpu, out, SP, SP, bytes - depth),
    }
    let changes_rule = frame.needs.has_rules() && (frame.has_frame_pointer || depth != bytes);
    if changes_rule {
        out.extend((!is_last).then(|| UnwindKind::Remember.inst(0, 0)));
        out.push(UnwindKind::Rebase.inst(SP.unit().into(), depth));
    }
    let restored = preserved(cpu, frame).iter();
    out.extend(restored.map(|unit| transfer(cpu, frame, unit, [Op::Lw, Op::Ldc1], depth)));
    add(cpu, out, SP, SP, depth);
    out.push(exit);
    out.extend((changes_rule && !is_last).then(|| UnwindKind::Recall.inst(0, 0)));
}
