//! Prologues and epilogues in the shapes of Microsoft's "x64 prolog and epilog".
//!
//! ```text
//! the body                                       a funclet
//! return address, pushed registers               the same
//! saved SSE registers                            the same
//! fixed slots                                    CoreCLR's anchor
//! ---------------------------- the frame pointer
//! locals, and dynamic allocas
//! outgoing arguments                             the same
//! ```
//!
//! An unwinder knows a frame by the stack pointer as the prologue leaves it: the *establisher frame*.
//! With a frame pointer, the prologue ends where that is set, and the locals are allocated as an
//! `alloca` would be. So the frame pointer is the establisher frame, and the runtime, filters and
//! funclets all find the fixed slots at the same offsets. A funclet takes over the body's frame
//! pointer.

use ir::{Align, Error, Result};
use machine::{Frame, FrameShape};
use mir::{Function, Inst, Opcode, Operand, PReg, RegSet, Scheme, Slot, SlotKind, UnwindKind, op};

use crate::abi::WINDOWS_VOLATILE;
use crate::inst as x;
use crate::inst::views::{AdjustStack, Source, TailJump, Usual};
use crate::inst::{Mode, Size};
use crate::regs::{self, GPRS, R14, RAX, RBP, RBX, RCX, RDX, RSP, XMMS};
use crate::subtarget::{AVX, Subtarget};

const NONE: Operand = Operand::NONE;
const WORD: u32 = 8;
const VECTOR: u32 = 16;
/// The room for the arguments of tail calls is allocated first, and must not step over a guard page.
const MOST_TAIL_ROOM: u32 = 4000;

/// The register by which an unwinder finds the frame of a funclet that may move the stack pointer.
pub fn funclet_pointer(frame: &Frame) -> Option<PReg> {
    let moves = frame.needs.has_dynamic_allocas || frame.needs.realign.is_some();
    (frame.needs.has_funclets && moves).then_some(R14)
}

/// What a region saves, and where. A *depth* is a number of bytes below the CFA.
#[derive(Clone, Copy)]
struct Saves {
    registers: RegSet,
    /// The depth of the last push.
    pushed: u32,
}

impl Saves {
    fn new(registers: RegSet, room: u32) -> Self {
        Self { registers, pushed: room + WORD * (1 + (registers & GPRS).count()) }
    }

    fn of_body(frame: &Frame) -> Self {
        let pointer = if frame.has_frame_pointer { RBP.units() } else { RegSet::EMPTY };
        Self::new(frame.saved | pointer, frame.needs.bytes_below_incoming)
    }

    /// The runtime calls a funclet, whatever the convention of the body.
    fn of_funclet(target: &Subtarget, frame: &Frame) -> Self {
        let base = frame.has_base_pointer.then(|| target.base_pointer());
        let pointers = [Some(RBP), base, funclet_pointer(frame)].into_iter().flatten();
        let written = pointers.fold(frame.written, |set, register| set | register.units());
        Self::new((written & (GPRS | XMMS)).without(WINDOWS_VOLATILE | RSP.units()), 0)
    }

    fn general(self) -> impl DoubleEndedIterator<Item = PReg> {
        (0..16).map(PReg::new).filter(move |&register| self.registers.touches(register))
    }

    /// Each with its depth.
    fn vectors(self) -> impl Iterator<Item = (PReg, u32)> {
        let depths = (self.pushed.next_multiple_of(VECTOR) + VECTOR..).step_by(VECTOR as usize);
        (self.registers & XMMS).iter().map(PReg::new).zip(depths)
    }

    /// The depth of `bytes` more, which are aligned.
    fn with_room(self, bytes: u32) -> u32 {
        match (self.registers & XMMS).count() * VECTOR + bytes.next_multiple_of(VECTOR) {
            0 => self.pushed,
            room => self.pushed.next_multiple_of(VECTOR) + room,
        }
    }
}

fn is_for_coreclr(function: &Function) -> bool {
    matches!(function.funclets.scheme, Some((Scheme::CoreClr, _)))
}

/// The offset of each fixed slot from the frame pointer, and their size. To the runtime of C++, an
/// offset of zero means that there is no such slot. CoreCLR's anchor has one offset in every region.
fn place_fixed_slots(function: &Function, frame: &Frame) -> Result<(Vec<(Slot, u32)>, u32)> {
    if !frame.needs.demands_frame_pointer {
        return Ok((Vec::new(), 0));
    }
    let first = [function.funclets.escapes, function.funclets.anchor];
    let fixed = function.slots.iter().filter(|slot| slot.1.kind == SlotKind::Fixed);
    let others = fixed.map(|slot| slot.0).filter(|&slot| !first.contains(&Some(slot)));
    let (mut places, mut end) = (Vec::new(), 0u64);
    for slot in first.into_iter().flatten().chain(others) {
        if Some(slot) == function.funclets.anchor {
            let least =
                if is_for_coreclr(function) { frame.needs.aligned_outgoing_bytes() } else { WORD };
            end = end.max(least.into());
        }
        let offset = end.next_multiple_of(1 << function.slots[slot].log2_align);
        places.push((slot, offset as u32));
        end = offset + u64::from(function.slots[slot].bytes);
    }
    let size =
        i32::try_from(end).map_err(|_| Error::new("the catch objects take more than 2 GiB"))?;
    Ok((places, size as u32))
}

fn lay_out(function: &Function, frame: &mut Frame) -> Result<()> {
    let (places, size) = place_fixed_slots(function, frame)?;
    let top_bytes = Saves::of_body(frame).with_room(size);
    let shape =
        FrameShape { top_bytes, frame_pointer_depth: top_bytes, prefers_frame_pointer: true };
    frame.lay_out(function, shape)?;
    places.into_iter().for_each(|(slot, offset)| frame.fix(slot, offset));
    Ok(())
}

/// The depth of a funclet's establisher frame.
fn funclet_depth(saves: Saves, function: &Function, frame: &Frame) -> u32 {
    let anchor = function.funclets.anchor.filter(|_| is_for_coreclr(function));
    let room = anchor.map_or(frame.needs.outgoing_bytes, |it| frame.address(it, 0).1 as u32 + WORD);
    saves.with_room(room).next_multiple_of(VECTOR)
}

/// How far the stack may grow below the pushes, if that could step over a guard page.
fn checked_bytes(target: &Subtarget, frame: &Frame, saves: Saves, depth: u32) -> Option<u32> {
    let most = depth - saves.pushed + frame.needs.realign.map_or(0, Align::bytes) as u32;
    target.probe_interval.is_some_and(|interval| most >= interval).then_some(most)
}

/// The check takes its size in `rax`, where other conventions than Windows's may have a value.
fn keeps_rax(frame: &Frame) -> bool {
    frame.needs.home_bytes == 0 || frame.needs.argument_registers.touches(RAX)
}

/// [`Frame::saved`] has been settled, but for what the prologue itself needs.
pub fn prologue(
    target: &Subtarget,
    function: &mut Function,
    frame: &mut Frame,
    out: &mut Vec<Inst>,
) -> Result<()> {
    if frame.needs.bytes_below_incoming > MOST_TAIL_ROOM {
        return Err(Error::new(
            "a tail call needs more than 4,000 bytes of further stack arguments",
        ));
    }
    lay_out(function, frame)?;
    if keeps_rax(frame)
        && checked_bytes(target, frame, Saves::of_body(frame), frame.bytes).is_some()
    {
        frame.saved |= RBX.units();
        lay_out(function, frame)?;
    }
    if frame.needs.has_funclets {
        // A catch keeps the body's frame in the home of its second argument.
        let depth = funclet_depth(Saves::of_funclet(target, frame), function, frame);
        frame.parent_frame_offset = depth + WORD;
    }
    let (saves, frame) = (Saves::of_body(frame), &*frame);
    let mut writer = Writer { target, frame, out };
    writer.allocate(frame.needs.bytes_below_incoming);
    writer.push(saves);
    if let Some(bytes) = checked_bytes(target, frame, saves, frame.bytes) {
        writer.check_stack(bytes, keeps_rax(frame).then_some(RBX));
    }
    let depth = if frame.has_frame_pointer { frame.shape.top_bytes } else { frame.bytes };
    writer.establish(function, saves, depth, frame.has_frame_pointer.then_some(RBP));
    writer.adjust(-((frame.bytes - depth) as i32));
    writer.realign(function, RSP);
    if frame.has_base_pointer {
        writer.copy(target.base_pointer(), RSP);
    }
    Ok(())
}

pub fn epilogue(
    target: &Subtarget,
    function: &Function,
    frame: &Frame,
    exit: Inst,
    out: &mut Vec<Inst>,
) {
    let (saves, mut writer) = (Saves::of_body(frame), Writer { target, frame, out });
    writer.part_from_call(function);
    writer.clean_uppers(&exit);
    for (register, depth) in saves.vectors() {
        let place = Source::memory(Slot::INCOMING.into(), Operand::small(-(depth as i16)));
        writer.emit(x::FMOV, Mode::XMM, register.into(), place);
    }
    if frame.needs.has_dynamic_allocas
        || frame.needs.realign.is_some()
        || frame.has_frame_pointer && frame.bytes > saves.pushed
    {
        let pushes = Source::memory(Slot::INCOMING.into(), Operand::small(-(saves.pushed as i16)));
        writer.emit(x::LEA, Size::Quad, RSP.into(), pushes);
    } else {
        writer.adjust((frame.bytes - saves.pushed) as i32);
    }
    writer.pop(saves);
    let shift = exit.view().map_or(0, |jump: TailJump| jump.shift);
    writer.adjust(frame.needs.bytes_below_incoming as i32 + shift);
    writer.out.push(exit);
}

/// The runtime hands a funclet the body's frame in `rdx`. CoreCLR instead hands it that of any region
/// in `rcx`, whose anchor leads to the body's.
pub fn funclet_prologue(
    target: &Subtarget,
    function: &mut Function,
    frame: &Frame,
    out: &mut Vec<Inst>,
) {
    let (saves, mut writer) = (Saves::of_funclet(target, frame), Writer { target, frame, out });
    let depth = funclet_depth(saves, function, frame);
    let anchor = function.funclets.anchor.filter(|_| is_for_coreclr(function));
    if anchor.is_none() {
        writer.store(function, RDX, RSP, 2 * WORD);
    }
    writer.push(saves);
    if let Some(bytes) = checked_bytes(target, frame, saves, depth) {
        writer.check_stack(bytes, None);
    }
    writer.establish(function, saves, depth, funclet_pointer(frame));
    match anchor.map(|anchor| frame.address(anchor, 0).1) {
        Some(offset) => {
            writer.emit(x::MOV, Size::Quad, RBP.into(), at(function, RCX, offset));
            writer.store(function, RBP, RSP, offset as u32);
        }
        None => writer.copy(RBP, RDX),
    }
    writer.realign(function, RSP);
    if frame.has_base_pointer {
        let bottom = at(function, RBP, -(frame.local_bytes() as i32));
        writer.emit(x::LEA, Size::Quad, target.base_pointer().into(), bottom);
        writer.realign(function, target.base_pointer());
    }
}

pub fn funclet_epilogue(
    target: &Subtarget,
    function: &mut Function,
    frame: &Frame,
    exit: Inst,
    out: &mut Vec<Inst>,
) {
    let (saves, mut writer) = (Saves::of_funclet(target, frame), Writer { target, frame, out });
    let (depth, pointer) = (funclet_depth(saves, function, frame), funclet_pointer(frame));
    writer.part_from_call(function);
    writer.clean_uppers(&exit);
    for (register, saved) in saves.vectors() {
        let place = at(function, pointer.unwrap_or(RSP), (depth - saved) as i32);
        writer.emit(x::FMOV, Mode::XMM, register.into(), place);
    }
    let bytes = (depth - saves.pushed) as i32;
    match pointer {
        Some(pointer) => writer.emit(x::LEA, Size::Quad, RSP.into(), at(function, pointer, bytes)),
        None => writer.adjust(bytes),
    }
    writer.pop(saves);
    writer.out.push(exit);
}

fn at(function: &mut Function, base: PReg, offset: i32) -> Source {
    Source::memory(base.into(), function.int(offset.into()))
}

struct Writer<'a> {
    target: &'a Subtarget,
    frame: &'a Frame,
    out: &'a mut Vec<Inst>,
}

impl Writer<'_> {
    /// An unwinder knows an epilogue by its instructions, so a `vzeroupper` must come before them.
    fn clean_uppers(&mut self, exit: &Inst) {
        if self.target.has(AVX) && !Mode(exit.aux).has(Mode::SENDS_WIDE) {
            self.out.push(Inst::new(x::CLEAN_UPPERS, 0, []));
        }
    }

    fn emit(&mut self, opcode: Opcode, size: impl Into<Mode>, result: Operand, source: Source) {
        self.out.push(Usual::new(opcode, size, result, NONE, source).into());
    }

    fn step(&mut self, step: UnwindKind, register: PReg, bytes: i32) {
        self.out.push(step.inst(regs::dwarf(register, self.target.is_64_bit()), bytes));
    }

    fn copy(&mut self, to: PReg, from: PReg) {
        self.emit(x::MOV, Size::Quad, to.into(), Operand::from(from).into());
    }

    fn store(&mut self, function: &mut Function, value: PReg, base: PReg, offset: u32) {
        self.emit(
            x::MOV,
            Size::Quad,
            NONE,
            at(function, base, offset as i32).storing(value.into()),
        );
    }

    fn adjust(&mut self, bytes: i32) {
        self.out.extend((bytes != 0).then(|| Inst::from(AdjustStack { size: Size::Quad, bytes })));
    }

    fn allocate(&mut self, bytes: u32) {
        if bytes != 0 {
            self.adjust(-(bytes as i32));
            self.step(UnwindKind::Allocate, RSP, bytes as i32);
        }
    }

    fn push(&mut self, saves: Saves) {
        for register in saves.general().rev() {
            self.emit(x::PUSH, Size::Quad, NONE, Operand::from(register).into());
            self.step(UnwindKind::Push, register, WORD as i32);
        }
    }

    fn pop(&mut self, saves: Saves) {
        saves
            .general()
            .for_each(|register| self.emit(x::POP, Size::Quad, register.into(), NONE.into()));
    }

    /// `spare` keeps `rax` meanwhile.
    fn check_stack(&mut self, bytes: u32, spare: Option<PReg>) {
        spare.into_iter().for_each(|spare| self.copy(spare, RAX));
        self.out.push(Inst::new(x::CHECK_STACK, 0, [Operand::raw(bytes as i32)]));
        spare.into_iter().for_each(|spare| self.copy(RAX, spare));
    }

    /// The rest of what an unwinder sees of a prologue, which leaves the stack pointer at `depth`.
    fn establish(
        &mut self,
        function: &mut Function,
        saves: Saves,
        depth: u32,
        pointer: Option<PReg>,
    ) {
        self.allocate(depth - saves.pushed);
        if let Some(pointer) = pointer {
            self.copy(pointer, RSP);
            self.step(UnwindKind::CopyToFramePointer, pointer, 0);
        }
        for (register, saved) in saves.vectors() {
            let place = at(function, RSP, (depth - saved) as i32).storing(register.into());
            self.emit(x::FSTORE, Mode::XMM, NONE, place);
            self.step(UnwindKind::Save, register, -(saved as i32));
        }
    }

    fn realign(&mut self, function: &mut Function, register: PReg) {
        if let Some(align) = self.frame.needs.realign {
            let (register, mask) = (register.into(), function.int(-(align.bytes() as i64)));
            self.out.push(Usual::new(x::AND, Size::Quad, register, register, mask.into()).into());
        }
    }

    /// An unwinder calls no handler for a frame whose return address is in an epilogue.
    fn part_from_call(&mut self, function: &Function) {
        let has_bytes =
            |inst: &&Inst| !matches!(inst.opcode, op::LABEL | op::BARRIER | op::LANDING_PAD);
        let last = function.insts.iter().rev().find(has_bytes);
        if self.frame.needs.has_landing_pads
            && last.is_some_and(|last| matches!(last.opcode, x::CALL | op::INLINE_ASM))
        {
            self.out.push(Inst::new(x::NOP, 0, []));
        }
    }
}
