//! Prologues and epilogues.
//!
//! Below the return address come any room for the arguments of tail calls, the frame pointer if
//! there is one, and the pushed registers. The x87 cells and saved SSE registers share the
//! function's last slot. Windows has [frames of its own](windows::frame).

use ir::{Align, Error, Result};
use machine::{Frame, FrameShape};
use mir::{Function, Inst, Opcode, Operand, PReg, RegSet, Slot, SlotData, SlotKind, UnwindKind};

use crate::inst as x;
use crate::inst::Mode;
use crate::inst::views::{AdjustStack, Call, Return, Source, TailJump, Usual};
use crate::regs::{self, CELLS, EXTENDED, FIRST_CELL, GPRS, RBP, RBX, RSP, XMMS};
use crate::subtarget::Subtarget;
use crate::windows;

const NONE: Operand = Operand::NONE;
/// What signal handlers leave alone below the stack pointer, on x86-64.
const RED_ZONE: u32 = 128;
/// The room for a cell or a saved SSE register.
const CELL_BYTES: u32 = 16;

pub fn allocatable(target: &Subtarget, frame: &Frame) -> RegSet {
    let mut set = (GPRS | CELLS).without(RSP.units()) | target.vector_registers();
    if !target.is_64_bit() {
        set &= !EXTENDED;
    }
    if frame.reserves_frame_pointer {
        set &= !RBP.units();
    }
    if frame.has_base_pointer {
        set &= !target.base_pointer().units();
    }
    if let Some(pointer) = windows::frame::funclet_pointer(frame) {
        set &= !pointer.units();
    }
    set
}

fn last_slot(function: &Function) -> Slot {
    Slot::from_u32(function.slots.len() as u32 - 1)
}

/// How many saved SSE registers lie before the cells.
fn saved_with_cells(target: &Subtarget, frame: &Frame) -> u32 {
    if target.platform.windows.is_some() { 0 } else { (frame.saved & XMMS).count() }
}

/// The slot and offset of an x87 cell.
pub fn cell(target: &Subtarget, function: &Function, frame: &Frame, unit: u8) -> (Slot, i32) {
    let index = saved_with_cells(target, frame) + u32::from(unit - FIRST_CELL);
    (last_slot(function), (index * CELL_BYTES) as i32)
}

pub fn prologue(
    target: &Subtarget,
    function: &mut Function,
    frame: &mut Frame,
    out: &mut Vec<Inst>,
) -> Result<()> {
    let takes_rbp = |inst: &Inst| {
        let list = inst.list().filter(|_| inst.opcode == x::CALL && !function.calls_returns_twice);
        list.is_some_and(|list| function.lists[list].clobbers.touches(RBP))
    };
    if frame.has_frame_pointer && frame.written.touches(RBP) && function.insts.iter().any(takes_rbp)
        || frame.reserves_frame_pointer && frame.needs.clobbers.touches(RBP)
    {
        return Err(Error::new("`ghccc` leaves no register for a frame pointer"));
    }
    frame.saved &= GPRS | XMMS;
    let cells = (frame.written & CELLS).iter().last().map_or(0, |unit| unit - FIRST_CELL + 1);
    let bytes = (saved_with_cells(target, frame) + u32::from(cells)) * CELL_BYTES;
    if bytes != 0 {
        function.slots.push(SlotData { bytes, log2_align: 3, kind: SlotKind::Spill });
    }
    let preserved = !frame.needs.clobbers;
    let base = frame.has_base_pointer.then(|| target.base_pointer());
    for register in base.into_iter().chain(windows::frame::funclet_pointer(frame)).map(PReg::units)
    {
        let clobbers = |list| !(function.lists[list].clobbers & register).is_empty();
        let mut lists = function.insts.iter().filter_map(Inst::view).map(|call: Call| call.list);
        if !function.calls_returns_twice && lists.any(clobbers) {
            let message = "a frame that is both realigned and dynamic needs a base pointer, which \
                           a call clobbers";
            return Err(Error::new(message));
        }
        frame.saved |= register & preserved;
    }
    if frame.has_frame_pointer {
        frame.saved &= !RBP.units();
    }
    if target.platform.windows.is_some() {
        return windows::frame::prologue(target, function, frame, out);
    }
    lay_out(target, function, frame)?;
    if probes(target, frame) {
        frame.saved |= RBX.units() & preserved;
        lay_out(target, function, frame)?;
    }
    Writer { target, frame, out }.prologue(function);
    Ok(())
}

fn lay_out(target: &Subtarget, function: &Function, frame: &mut Frame) -> Result<()> {
    let pushes = 1 + u32::from(frame.has_frame_pointer) + (frame.saved & GPRS).count();
    let shape = FrameShape {
        top_bytes: pushes * target.word_bytes() + frame.needs.bytes_below_incoming,
        frame_pointer_depth: 2 * target.word_bytes() + frame.needs.bytes_below_incoming,
        prefers_frame_pointer: true,
    };
    frame.lay_out(function, shape)
}

/// Whether the prologue could step over a guard page.
fn probes(target: &Subtarget, frame: &Frame) -> bool {
    let most = u64::from(frame.local_bytes()) + frame.needs.realign.map_or(0, Align::bytes);
    target.probe_interval.is_some_and(|interval| most >= interval.into())
}

pub fn epilogue(
    target: &Subtarget,
    function: &Function,
    frame: &Frame,
    exit: Inst,
    is_last: bool,
    out: &mut Vec<Inst>,
) {
    if target.platform.windows.is_some() {
        return windows::frame::epilogue(target, function, frame, exit, out);
    }
    let mut writer = Writer { target, frame, out };
    writer.epilogue(function, exit);
    if is_last {
        return;
    }
    if frame.has_frame_pointer {
        writer.step(UnwindKind::Rebase, RBP, frame.shape.frame_pointer_depth as i32);
    } else if frame.bytes > target.word_bytes() {
        writer.note_depth(frame.bytes);
    }
}

struct Writer<'a> {
    target: &'a Subtarget,
    frame: &'a Frame,
    out: &'a mut Vec<Inst>,
}

impl Writer<'_> {
    /// An instruction on whole words.
    fn emit(&mut self, opcode: Opcode, result: Operand, first: Operand, source: Source) {
        self.out.push(Usual::new(opcode, self.target.word_size, result, first, source).into());
    }

    /// `result = opcode(source)`.
    fn emit_from(&mut self, opcode: Opcode, result: PReg, source: Source) {
        self.emit(opcode, result.into(), NONE, source);
    }

    /// An instruction that reads one register, and has no result.
    fn emit_on(&mut self, opcode: Opcode, register: PReg) {
        self.emit(opcode, NONE, NONE, Operand::from(register).into());
    }

    fn copy(&mut self, to: PReg, from: PReg) {
        self.emit_from(x::MOV, to, Operand::from(from).into());
    }

    fn pop(&mut self, register: PReg) {
        self.emit_from(x::POP, register, NONE.into());
    }

    fn adjust_stack(&mut self, bytes: i32) {
        self.out.push(AdjustStack { size: self.target.word_size, bytes }.into());
    }

    fn step(&mut self, step: UnwindKind, register: PReg, bytes: i32) {
        if self.frame.needs.has_rules() {
            self.out.push(step.inst(regs::dwarf(register, self.target.is_64_bit()), bytes));
        }
    }

    /// Says how far the stack pointer is below the CFA, if the unwinder goes by it.
    fn note_depth(&mut self, depth: u32) {
        if !self.frame.has_frame_pointer {
            self.step(UnwindKind::Depth, RSP, depth as i32);
        }
    }

    fn pushed(&self) -> impl DoubleEndedIterator<Item = PReg> + use<> {
        let saved = self.frame.saved;
        (0..16).map(PReg::new).filter(move |&register| saved.touches(register))
    }

    /// What the stack pointer moves by for the locals. Slots in the red zone are reached from the
    /// frame pointer, so their addresses do not depend on this.
    fn reserved_bytes(&self) -> i32 {
        let frame = self.frame;
        let in_red_zone = self.target.is_64_bit()
            && frame.has_frame_pointer
            && frame.local_bytes() <= RED_ZONE
            && frame.needs.home_bytes == 0
            && !(frame.needs.has_calls
                || frame.needs.has_dynamic_allocas
                || frame.needs.has_inline_asm)
            && frame.needs.realign.is_none()
            && !probes(self.target, frame)
            && !frame.needs.shuns_red_zone;
        if in_red_zone { 0 } else { frame.local_bytes() as i32 }
    }

    /// Appends what `access` makes of each saved SSE register and its address.
    fn move_sse_registers(&mut self, function: &Function, access: fn(Operand, Source) -> Usual) {
        for (index, unit) in (self.frame.saved & XMMS).iter().enumerate() {
            let offset = Operand::small((index as u32 * CELL_BYTES) as i16);
            let address = Source::memory(last_slot(function).into(), offset);
            self.out.push(access(PReg::new(unit).into(), address).into());
        }
    }

    fn prologue(&mut self, function: &mut Function) {
        let (frame, word) = (self.frame, self.target.word_bytes() as i32);
        if let below @ 1.. = frame.needs.bytes_below_incoming as i32 {
            self.adjust_stack(-below);
            self.step(UnwindKind::Allocate, RSP, below);
        }
        if frame.has_frame_pointer {
            self.emit_on(x::PUSH, RBP);
            self.step(UnwindKind::Push, RBP, word);
            self.copy(RBP, RSP);
            self.step(UnwindKind::CopyToFramePointer, RBP, 0);
        }
        let mut pushed = self.pushed().rev().peekable();
        while let Some(register) = pushed.next() {
            self.emit_on(x::PUSH, register);
            let step =
                if pushed.peek().is_some() { UnwindKind::EarlyPush } else { UnwindKind::Push };
            self.step(step, register, word);
        }
        self.reserve_locals(function);
        if frame.has_base_pointer {
            self.copy(self.target.base_pointer(), RSP);
        }
        self.move_sse_registers(function, |register, address| {
            Usual::new(x::FSTORE, Mode::XMM, NONE, NONE, address.storing(register))
        });
    }

    fn reserve_locals(&mut self, function: &mut Function) {
        let (frame, bytes) = (self.frame, self.reserved_bytes());
        let probes = probes(self.target, frame);
        let bottom = if probes { RBX } else { RSP };
        if probes {
            let offset = function.int((-bytes).into());
            self.emit_from(x::LEA, bottom, Source::memory(RSP.into(), offset));
        } else if bytes != 0 {
            self.adjust_stack(-bytes);
            self.step(UnwindKind::Allocate, RSP, bytes);
        }
        if let Some(align) = frame.needs.realign {
            let mask = function.int(-(align.bytes() as i64));
            self.emit(x::AND, bottom.into(), bottom.into(), mask.into());
        }
        if probes && frame.has_frame_pointer {
            self.emit_on(x::PROBE, bottom);
        } else if probes {
            self.step(UnwindKind::SetFramePointer, RBX, -bytes);
            self.emit_on(x::PROBE, bottom);
            self.step(UnwindKind::LeaveFramePointer, RSP, 0);
        }
    }

    fn epilogue(&mut self, function: &Function, exit: Inst) {
        let (frame, word) = (self.frame, self.target.word_bytes());
        self.move_sse_registers(function, |register, address| {
            Usual::new(x::FMOV, Mode::XMM, register, NONE, address)
        });
        let pushed_bytes = (frame.saved & GPRS).count() * word;
        let bytes = self.reserved_bytes();
        let is_unknown = frame.needs.has_dynamic_allocas || frame.needs.realign.is_some();
        if frame.has_frame_pointer && pushed_bytes == 0 && (is_unknown || bytes != 0) {
            self.out.push(Inst::new(x::LEAVE, 0, []));
            self.step(UnwindKind::Rebase, RSP, (word + frame.needs.bytes_below_incoming) as i32);
            return self.leave(exit);
        }
        let mut depth = frame.shape.top_bytes;
        if is_unknown {
            let offset = Operand::small(-(pushed_bytes as i16));
            self.emit_from(x::LEA, RSP, Source::memory(RBP.into(), offset));
        } else if bytes != 0 {
            self.adjust_stack(bytes);
            self.note_depth(depth);
        }
        if let Some(jump @ TailJump { callee, .. }) = exit.view()
            && let Some(callee) = callee.preg().filter(|&register| frame.saved.touches(register))
        {
            return self.return_into(callee, jump);
        }
        for register in self.pushed() {
            depth -= word;
            self.pop(register);
            self.note_depth(depth);
        }
        if frame.has_frame_pointer {
            self.pop(RBP);
            self.step(UnwindKind::Rebase, RSP, (word + frame.needs.bytes_below_incoming) as i32);
        }
        self.leave(exit);
    }

    /// Moves the stack pointer to the return address, which a tail call may have moved.
    fn leave(&mut self, exit: Inst) {
        let shift = exit.view().map_or(0, |jump: TailJump| jump.shift);
        let bytes = self.frame.needs.bytes_below_incoming as i32 + shift;
        if bytes != 0 {
            self.adjust_stack(bytes);
        }
        if self.frame.needs.bytes_below_incoming != 0 {
            self.step(UnwindKind::Depth, RSP, self.target.word_bytes() as i32);
        }
        self.out.push(exit);
    }

    /// A tail call that leaves no register free for the callee's address pushes it, and uses `ret`
    /// both to jump there and to drop the saved registers.
    fn return_into(&mut self, callee: PReg, TailJump { mode, list, shift, .. }: TailJump) {
        let (top, word) = (self.frame.shape.top_bytes, self.target.word_bytes());
        self.emit_on(x::PUSH, callee);
        self.step(UnwindKind::Rebase, RSP, (top + word) as i32);
        let registers = self.pushed().chain(self.frame.has_frame_pointer.then_some(RBP));
        for (register, index) in registers.zip(1..) {
            let offset = Operand::small(index * word as i16);
            self.emit_from(x::MOV, register, Source::memory(RSP.into(), offset));
        }
        let popped_bytes = (top - word).wrapping_add_signed(shift);
        self.out.push(Return { mode, list, popped_bytes }.into());
    }
}
