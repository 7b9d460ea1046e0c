//! Prologues and epilogues. From the top, the target's part of a frame holds argument registers,
//! saved core registers and saved doubles. A frame pointer points at its own saved value, with the
//! return address in the next word.

use ir::Result;
use machine::{Frame, FrameShape};
use mc::Pushed;
use mir::generic::Move;
use mir::{Function, Inst, Opcode, PReg, RegSet, SlotKind, Ty, UnwindKind};

use crate::inst::{views as own, *};
use crate::regs::{self, BASE_POINTER, IP, LR, SP};
use crate::subtarget::{RESERVE_R9, Subtarget, V4T, V5T};

pub fn allocatable(cpu: Subtarget, frame: &Frame) -> RegSet {
    let mut set = if cpu.has_vfp() { regs::CORE | regs::VFP } else { regs::CORE };
    for (reserved, register) in [
        (frame.reserves_frame_pointer, cpu.frame_pointer()),
        (frame.has_base_pointer, BASE_POINTER),
        (cpu.has(RESERVE_R9), regs::PLATFORM),
    ] {
        if reserved {
            set = set.without(register.units());
        }
    }
    set
}

/// The registers that a prologue pushes, in its order.
struct Saves {
    core: u16,
    /// Those that would come between Thumb's frame pointer and the return address.
    high: u16,
    first_double: u32,
    doubles: u32,
}

impl Saves {
    fn new(cpu: Subtarget, frame: &Frame) -> Self {
        let core = frame.saved.bank(0).0 as u16;
        let splits = frame.has_frame_pointer && cpu.frame_pointer() == regs::THUMB_FRAME_POINTER;
        let high = if splits { core & RegSet::range(8, 11).bank(0).0 as u16 } else { 0 };
        let singles = regs::singles(frame.saved);
        let first_double = singles.trailing_zeros() / 2;
        let doubles = (32 - singles.leading_zeros()).div_ceil(2).saturating_sub(first_double);
        Self { core: core & !high, high, first_double, doubles }
    }

    fn bytes(&self) -> u32 {
        4 * (self.core | self.high).count_ones() + 8 * self.doubles
    }

    fn double_list(&self, opcode: Opcode) -> Inst {
        own::DoubleList { opcode, first: self.first_double, count: self.doubles }.into()
    }
}

fn core_list(opcode: Opcode, mask: u16) -> Inst {
    own::CoreList { opcode, mask: mask.into() }.into()
}

fn grow_stack(bytes: u32) -> Option<Inst> {
    (bytes > 0).then(|| own::GrowStack { bytes }.into())
}

fn with_number(opcode: Opcode, result: PReg, base: PReg, number: i32) -> Inst {
    own::WithNumber { opcode, result: result.into(), base: base.into(), number }.into()
}

fn copy(to: PReg, from: PReg) -> Inst {
    Move { ty: Ty::S32, result: to.into(), value: from.into() }.into()
}

/// Sets the stack pointer with an `opcode` that takes a register and a number. Thumb can compute
/// little into it, so there the result passes through `lr`, which has been saved.
fn set_stack_pointer(cpu: Subtarget, opcode: Opcode, from: PReg, n: i32, out: &mut Vec<Inst>) {
    let is_direct = opcode == ADD_CONSTANT && (!cpu.is_thumb() || n == 0);
    let result = if is_direct { SP } else { LR };
    out.push(with_number(opcode, result, from, n));
    out.extend((!is_direct).then(|| copy(SP, LR)));
}

/// What `push` and `pop` move.
pub fn core_registers(mask: u16) -> Pushed {
    Pushed { first: gimli::Arm::R0.0, mask: mask.into(), bytes: 4 }
}

/// What `vpush` and `vpop` move.
pub fn double_registers(first: u32, count: u32) -> Pushed {
    Pushed { first: gimli::Arm::D0.0 + first as u16, mask: (1 << count) - 1, bytes: 8 }
}

/// Appends an epilogue. Exceptions never leave from one, so only a debugger is told of its steps.
struct Epilogue<'a> {
    frame: &'a Frame,
    out: &'a mut Vec<Inst>,
    /// That of the stack pointer, unless the frame is found from the frame pointer.
    depth: Option<i32>,
}

impl Epilogue<'_> {
    fn step(&mut self, step: UnwindKind, register: u16, bytes: i32) {
        if self.frame.needs.has_debug_info {
            self.out.push(step.inst(register, bytes));
        }
    }

    fn release(&mut self, bytes: u32) {
        self.depth = self.depth.map(|depth| depth - bytes as i32);
        if let Some(depth) = self.depth {
            self.step(UnwindKind::Rebase, gimli::Arm::SP.0, depth.max(0));
        }
    }

    fn shrink_stack(&mut self, bytes: u32) {
        if bytes > 0 {
            self.out.push(with_number(ADD_CONSTANT, SP, SP, bytes as i32));
            self.release(bytes);
        }
    }

    fn pop(&mut self, inst: Inst, popped: Pushed) {
        if popped.mask != 0 {
            self.out.push(inst);
            self.release(popped.size());
            popped.registers().for_each(|register| self.step(UnwindKind::Restore, register, 0));
        }
    }
}

/// The encoder tells the unwinder of each instruction that it moves the stack with.
pub fn prologue(
    cpu: Subtarget,
    function: &Function,
    frame: &mut Frame,
    out: &mut Vec<Inst>,
) -> Result<()> {
    let takes_nest = frame.needs.argument_registers.touches(IP);
    let needs_lr =
        frame.needs.has_calls || frame.has_frame_pointer || frame.needs.takes_return_address;
    for (saved, register) in [
        (needs_lr || takes_nest || frame.written.touches(LR), LR),
        (frame.has_frame_pointer, cpu.frame_pointer()),
        (frame.has_base_pointer, BASE_POINTER),
    ] {
        if saved {
            frame.saved |= register.units();
        }
    }
    let below = frame.needs.bytes_below_incoming;
    let has_locals = function.slots.values().any(|slot| slot.kind != SlotKind::Arguments);
    let is_misaligned = !(below + Saves::new(cpu, frame).bytes()).is_multiple_of(8);
    if frame.needs.has_calls && is_misaligned && !has_locals && frame.needs.outgoing_bytes == 0 {
        // One more register aligns the stack without an instruction.
        let spare = RegSet::range(4, 7).without(frame.saved).iter().next();
        frame.saved |= spare.map_or(RegSet::EMPTY, |unit| regs::core(unit).units());
    }
    let saves = Saves::new(cpu, frame);
    let shape = FrameShape {
        top_bytes: below + saves.bytes(),
        frame_pointer_depth: below + 8,
        prefers_frame_pointer: false,
    };
    frame.lay_out(function, shape)?;

    out.extend(grow_stack(below));
    out.extend((saves.core != 0).then(|| core_list(PUSH, saves.core)));
    if frame.has_frame_pointer {
        out.push(own::SetFramePointer { offset: 4 * saves.core.count_ones() as i32 - 8 }.into());
    }
    out.extend((saves.high != 0).then(|| core_list(PUSH, saves.high)));
    out.extend((saves.doubles > 0).then(|| saves.double_list(VPUSH)));
    out.extend(grow_stack(frame.local_bytes()));
    if let Some(align) = frame.needs.realign {
        set_stack_pointer(cpu, ALIGN_DOWN, SP, align.log2().into(), out);
    }
    out.extend(frame.has_base_pointer.then(|| copy(BASE_POINTER, SP)));
    out.extend(takes_nest.then(|| copy(LR, IP)));
    Ok(())
}

pub fn epilogue(cpu: Subtarget, frame: &Frame, mut exit: Inst, out: &mut Vec<Inst>) {
    let depth = (!frame.has_frame_pointer).then_some(frame.bytes as i32);
    let mut writer = Epilogue { frame, out, depth };
    writer.step(UnwindKind::Remember, 0, 0);
    let mut last_bytes = frame.needs.bytes_below_incoming;
    if let Some(call @ own::Call { nest, callee, bytes: shift, .. }) = exit.view() {
        last_bytes = last_bytes.wrapping_add_signed(shift);
        // What the jump needs moves to `ip`, out of the way of the registers that come back.
        if nest.0 {
            writer.out.push(copy(IP, LR));
        } else if let Some(callee) = callee.preg()
            && !regs::ARGUMENTS.touches(callee)
        {
            writer.out.push(copy(IP, callee));
            exit.replace(own::Call { callee: IP.into(), ..call });
        }
    } else {
        last_bytes += exit.parts::<own::Return>().popped_bytes;
    }

    if frame.needs.has_dynamic_allocas || frame.needs.realign.is_some() {
        let distance = frame.shape.top_bytes - frame.shape.frame_pointer_depth;
        set_stack_pointer(cpu, ADD_CONSTANT, cpu.frame_pointer(), -(distance as i32), writer.out);
    } else {
        writer.shrink_stack(frame.local_bytes());
    }
    let saves = Saves::new(cpu, frame);
    writer.pop(saves.double_list(VPOP), double_registers(saves.first_double, saves.doubles));
    writer.pop(core_list(POP, saves.high), core_registers(saves.high));

    // On ARMv4T, a load into `pc` cannot return to Thumb code.
    let pops_pc = frame.saved.touches(LR) && (cpu.has(V5T) || !cpu.has(V4T));
    if let Some(own::Return { list, .. }) = exit.view()
        && pops_pc
        && last_bytes == 0
    {
        exit.replace(own::PopReturn { list, mask: (saves.core & !(LR.mask().0 as u16)).into() });
    } else {
        let core = core_registers(saves.core);
        // These registers include any frame pointer.
        writer.depth.get_or_insert((frame.needs.bytes_below_incoming + core.size()) as i32);
        writer.pop(core_list(POP, saves.core), core);
        writer.shrink_stack(last_bytes);
    }
    writer.out.push(exit);
    writer.step(UnwindKind::Recall, 0, 0);
}
