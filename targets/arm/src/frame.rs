//! Prologues and epilogues. From the top, the target's part of a frame holds argument registers,
//! saved core registers and saved doubles. A frame pointer points at its own saved value, with the
//! return address in the next word.
//!
//! Thumb-1 pushes and pops only low registers, `lr` on the way in and `pc` on the way out. It does
//! the rest of its work in `r4`, which it then saves.

use ir::Result;
use machine::{Frame, FrameShape};
use mc::Pushed;
use mir::generic::Move;
use mir::{Function, Goal, Inst, Opcode, Operand, PReg, RegSet, SlotKind, Ty, UnwindKind};

use crate::inst::{views as own, *};
use crate::regs::{self, ARGUMENTS, BASE_POINTER, HIGH, IP, LR, SP, THUMB1_SCRATCH};
use crate::subtarget::{EXECUTE_ONLY, RESERVE_R9, Subtarget, V4T, V5T};

/// Thumb-1 moves the stack pointer so far without a register, in three instructions.
const MOST_NARROW_BYTES: u32 = 3 * 508;
/// A longer function of Thumb-1 saves `lr`, so that `bl` can serve as a far branch.
const MOST_LEAF_INSTRUCTIONS: usize = 64;

pub fn allocatable(cpu: Subtarget, frame: &Frame) -> RegSet {
    let core = if cpu.is_thumb1() { regs::LOW } else { regs::CORE };
    let mut set = if cpu.has_vfp() { core | cpu.fpu_units(u8::MAX) } else { core };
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

fn mask(registers: RegSet) -> u16 {
    registers.bank(0).0 as u16
}

/// The registers that a prologue pushes, in its order.
struct Saves {
    core: u16,
    /// Those that would come between the frame pointer and the return address, or that Thumb-1
    /// cannot push.
    high: u16,
    first_double: u32,
    doubles: u32,
}

impl Saves {
    fn new(cpu: Subtarget, frame: &Frame) -> Self {
        let core = mask(frame.saved);
        let splits = frame.has_frame_pointer || cpu.is_thumb1();
        let between = RegSet::range(cpu.frame_pointer().unit() + 1, IP.unit());
        let high = if splits { core & mask(between) } else { 0 };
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

    /// The masks of the pushes of high registers, in the order of memory.
    fn high_lists(&self, cpu: Subtarget) -> impl DoubleEndedIterator<Item = u16> {
        let lists: &[u16] = match self.high {
            0 => &[],
            _ if cpu.is_thumb1() => &[1 << 8, 1 << 9, 1 << 10, 1 << 11],
            _ => &[!0],
        };
        lists.iter().map(|list| list & self.high).filter(|&list| list != 0)
    }

    /// Registers among `free` that a push or pop can take as well, to move the stack past the locals.
    fn padding(&self, cpu: Subtarget, frame: &Frame, free: RegSet) -> u16 {
        let words = frame.local_bytes() / 4;
        let is_last_push = self.core != 0 && self.high == 0 && self.doubles == 0;
        let folds = cpu.goal > Goal::Speed && cpu.handler_offset.is_none() && is_last_push;
        match folds && words <= free.count() && !is_moved(frame) {
            true => free.iter().take(words as usize).fold(0, |mask, unit| mask | 1 << unit),
            false => 0,
        }
    }
}

/// Whether only the frame pointer knows where the saved registers are.
fn is_moved(frame: &Frame) -> bool {
    frame.needs.has_dynamic_allocas || frame.needs.realign.is_some()
}

fn core_list(opcode: Opcode, mask: u16, padding: u16) -> Inst {
    own::CoreList { opcode, mask: mask.into(), padding: padding.into() }.into()
}

fn move_stack(opcode: Opcode, bytes: u32, scratch: Operand) -> Option<Inst> {
    (bytes > 0).then(|| own::MoveStack { opcode, bytes, scratch }.into())
}

/// The register that it takes to move the stack past the locals, if any.
fn scratch_for_locals(cpu: Subtarget, frame: &Frame) -> Operand {
    let is_far = cpu.is_thumb1() && frame.local_bytes() > MOST_NARROW_BYTES;
    if is_far { THUMB1_SCRATCH.into() } else { Operand::NONE }
}

fn with_number(opcode: Opcode, result: PReg, base: PReg, number: i32) -> Inst {
    own::WithNumber { opcode, result: result.into(), base: base.into(), number }.into()
}

fn copy(to: PReg, from: PReg) -> Inst {
    Move { ty: Ty::S32, result: to.into(), value: from.into() }.into()
}

/// Sets the stack pointer with an `opcode` that takes a register and a number. Thumb can compute
/// little into it, so there the result passes through a register that has been saved.
fn set_stack_pointer(cpu: Subtarget, opcode: Opcode, from: PReg, n: i32, out: &mut Vec<Inst>) {
    if opcode == ADD_CONSTANT && (!cpu.is_thumb() || n == 0) {
        return out.push(with_number(opcode, SP, from, n));
    }
    let through = if cpu.is_thumb1() { THUMB1_SCRATCH } else { LR };
    out.extend([with_number(opcode, through, from, n), copy(SP, through)]);
}

/// On ARMv4T, a load into `pc` cannot return to the other instruction set.
fn can_pop_pc(cpu: Subtarget) -> bool {
    (cpu.has(V5T) || !cpu.has(V4T)) && cpu.handler_offset.is_none()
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

    fn shrink_stack(&mut self, bytes: u32, scratch: Operand) {
        if let Some(inst) = move_stack(SHRINK_STACK, bytes, scratch) {
            self.out.push(inst);
            self.release(bytes);
        }
    }

    fn pop(&mut self, inst: Inst, popped: Pushed, padding: u16) {
        if popped.mask != 0 || padding != 0 {
            self.out.push(inst);
            self.release(popped.size() + 4 * padding.count_ones());
            popped.registers().for_each(|register| self.step(UnwindKind::Restore, register, 0));
        }
    }

    fn pop_core(&mut self, mask: u16, padding: u16) {
        self.pop(core_list(POP, mask, padding), core_registers(mask), padding);
    }
}

/// The registers that a function of Thumb-1 saves beyond those of any other.
fn thumb1_saves(cpu: Subtarget, function: &Function, frame: &Frame) -> RegSet {
    // `__builtin_setjmp` clobbers all that can be allocated, and means the others too.
    let clobbers_all = frame.needs.demands_frame_pointer
        && function.lists.values().any(|list| list.clobbers.touches(THUMB1_SCRATCH));
    let mut saved =
        (if clobbers_all { HIGH } else { frame.written } & HIGH).without(frame.needs.clobbers);
    if !saved.is_empty() || is_moved(frame) {
        saved.insert(THUMB1_SCRATCH);
    }
    let has_branch_tables = cpu.has(EXECUTE_ONLY) && !function.tables.is_empty();
    if function.insts.len() > MOST_LEAF_INSTRUCTIONS || has_branch_tables {
        saved.insert(LR);
    }
    saved
}

/// Adds to [`Frame::saved`] what the prologue itself changes, and what is better pushed than not.
fn choose_saves(cpu: Subtarget, function: &Function, frame: &mut Frame) {
    let needs = &frame.needs;
    let needs_lr = needs.has_calls || frame.has_frame_pointer || needs.takes_return_address;
    for (saved, register) in [
        (needs_lr || needs.argument_registers.touches(IP) || frame.written.touches(LR), LR),
        (frame.has_frame_pointer, cpu.frame_pointer()),
        (frame.has_base_pointer, BASE_POINTER),
    ] {
        if saved {
            frame.saved.insert(register);
        }
    }
    if cpu.handler_offset.is_some() {
        frame.saved |= frame.written & ARGUMENTS | IP.units();
    } else if cpu.is_thumb1() {
        frame.saved |= thumb1_saves(cpu, function, frame);
    }
    if mask(frame.saved) != 0 && !needs.is_stepped && can_pop_pc(cpu) {
        // The pop then returns too.
        frame.saved.insert(LR);
    }
    let has_locals = function.slots.values().any(|slot| slot.kind != SlotKind::Arguments);
    let bytes = needs.bytes_below_incoming + Saves::new(cpu, frame).bytes();
    if needs.has_calls && !bytes.is_multiple_of(8) && !has_locals && needs.outgoing_bytes == 0 {
        // One more register aligns the stack without an instruction.
        let spare = RegSet::range(4, 7).without(frame.saved).iter().next();
        frame.saved |= spare.map_or(RegSet::EMPTY, |unit| regs::core(unit).units());
    }
}

fn lay_out(cpu: Subtarget, function: &Function, frame: &mut Frame) -> Result<Saves> {
    let (saves, below) = (Saves::new(cpu, frame), frame.needs.bytes_below_incoming);
    let shape = FrameShape {
        top_bytes: below + saves.bytes(),
        frame_pointer_depth: below + 8,
        prefers_frame_pointer: false,
    };
    frame.lay_out(function, shape)?;
    match scratch_for_locals(cpu, frame).preg() {
        Some(scratch) if !frame.saved.touches(scratch) => {
            frame.saved.insert(scratch);
            lay_out(cpu, function, frame)
        }
        _ => Ok(saves),
    }
}

/// The encoder tells the unwinder of each instruction that it moves the stack with.
pub fn prologue(
    cpu: Subtarget,
    function: &Function,
    frame: &mut Frame,
    out: &mut Vec<Inst>,
) -> Result<()> {
    choose_saves(cpu, function, frame);
    let saves = lay_out(cpu, function, frame)?;
    let padding = saves.padding(cpu, frame, ARGUMENTS);
    out.extend(move_stack(GROW_STACK, frame.needs.bytes_below_incoming, Operand::NONE));
    out.extend((saves.core != 0).then(|| core_list(PUSH, saves.core, padding)));
    if frame.has_frame_pointer {
        let offset = 4 * (saves.core | padding).count_ones() as i32 - 8;
        out.push(own::SetFramePointer { offset }.into());
    }
    out.extend(saves.high_lists(cpu).rev().map(|mask| core_list(PUSH, mask, 0)));
    out.extend((saves.doubles > 0).then(|| saves.double_list(VPUSH)));
    if padding == 0 {
        out.extend(move_stack(GROW_STACK, frame.local_bytes(), scratch_for_locals(cpu, frame)));
    }
    if let Some(align) = frame.needs.realign {
        set_stack_pointer(cpu, ALIGN_DOWN, SP, align.log2().into(), out);
    }
    out.extend(frame.has_base_pointer.then(|| copy(BASE_POINTER, SP)));
    out.extend(frame.needs.argument_registers.touches(IP).then(|| copy(LR, IP)));
    Ok(())
}

/// The argument registers that an exit does not read.
fn unread_arguments(function: &Function, exit: &Inst) -> RegSet {
    let items = exit.list().into_iter().flat_map(|list| function.items(list)).map(|item| item.0);
    let read = items.chain(exit.view().map(|call: own::Call| call.callee));
    read.filter_map(Operand::preg).fold(ARGUMENTS, |free, register| free.without(register.units()))
}

pub fn epilogue(
    cpu: Subtarget,
    function: &Function,
    frame: &Frame,
    mut exit: Inst,
    out: &mut Vec<Inst>,
) {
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
            && !ARGUMENTS.touches(callee)
        {
            writer.out.push(copy(IP, callee));
            exit.replace(own::Call { callee: IP.into(), ..call });
        }
    } else {
        last_bytes += exit.parts::<own::Return>().popped_bytes;
    }

    let saves = Saves::new(cpu, frame);
    let free = if cpu.is_thumb1() || cpu.goal > Goal::Speed {
        unread_arguments(function, &exit)
    } else {
        RegSet::EMPTY
    };
    let padding = saves.padding(cpu, frame, free);
    if is_moved(frame) {
        let distance = frame.shape.top_bytes - frame.shape.frame_pointer_depth;
        set_stack_pointer(cpu, ADD_CONSTANT, cpu.frame_pointer(), -(distance as i32), writer.out);
    } else if padding == 0 {
        writer.shrink_stack(frame.local_bytes(), scratch_for_locals(cpu, frame));
    }
    writer.pop(saves.double_list(VPOP), double_registers(saves.first_double, saves.doubles), 0);
    saves.high_lists(cpu).for_each(|mask| writer.pop_core(mask, 0));

    let (has_lr, below_lr) = (frame.saved.touches(LR), saves.core & !mask(LR.units()));
    if let Some(own::Return { list, .. }) = exit.view()
        && has_lr
        && can_pop_pc(cpu)
        && last_bytes == 0
    {
        exit.replace(own::PopReturn { list, mask: (below_lr | padding).into() });
    } else {
        // These registers include any frame pointer.
        let bytes = 4 * (saves.core | padding).count_ones();
        writer.depth.get_or_insert((frame.needs.bytes_below_incoming + bytes) as i32);
        if !cpu.is_thumb1() || !has_lr {
            writer.pop_core(saves.core, padding);
        } else if let Some(through) = free.iter().last().map(regs::core) {
            writer.pop_core(below_lr, padding);
            writer.pop_core(0, mask(through.units()));
            match exit.view() {
                Some(old @ own::Return { .. }) => {
                    exit.replace(own::Return { address: through.into(), ..old });
                }
                None => writer.out.push(copy(LR, through)),
            }
        } else {
            writer.pop_core(below_lr, padding);
            writer.pop_core(mask(LR.units()), 0);
        }
        writer.shrink_stack(last_bytes, Operand::NONE);
    }
    writer.out.push(exit);
    writer.step(UnwindKind::Recall, 0, 0);
}
