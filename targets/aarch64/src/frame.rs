//! The prologue and the epilogue.
//!
//! Saved registers lie below the CFA and any room for argument registers or tail calls. Lowest is
//! the frame record, or without a frame pointer the return address; then come the other general
//! registers, and then the vector ones.
//!
//! A frame with a scalable area has a frame pointer, so its unwind rules need no `vscale`. A function of
//! SVE's convention saves whole registers in that area. An unwinder restores only `d8` to `d15`, so those
//! are stored with the other saved registers as well.

use ir::{Error, Result};
use machine::{Frame, FrameShape};
use mir::generic::Spill;
use mir::{Function, Inst, Needs, Opcode, Operand, PReg, RegSet, Slot, Ty, UnwindKind, op};
use smallvec::SmallVec;

use crate::features::NEON;
use crate::immediate::encode_bitmask;
use crate::inst::scalable::{P, Z};
use crate::inst::views::{Call, Immediate, Memory, Pair, Probe, Return};
use crate::inst::{Hint, Op, whole};
use crate::regs::*;
use crate::subtarget::{Signing, Subtarget};

/// How much of the stack a function may leave untouched when it calls another.
const MOST_UNPROBED: u32 = 1024;

pub fn allocatable(cpu: &Subtarget, frame: &Frame) -> RegSet {
    let mut registers = if cpu.has(NEON) { GENERAL | SIMD } else { GENERAL };
    // Only allocation shows whether there is a scalable area, which needs the pointers.
    let may_scale = frame.needs.has_scalable_values;
    if may_scale {
        registers |= PREDICATES;
    }
    if frame.reserves_frame_pointer || may_scale {
        registers = registers.without(FRAME_POINTER.units());
    }
    if frame.has_base_pointer || may_scale && frame.needs.realign.is_some() {
        registers = registers.without(BASE_POINTER.units());
    }
    registers.without(cpu.reserved)
}

/// Whether the function is of SVE's convention.
pub fn preserves_scalable(needs: &Needs) -> bool {
    !needs.clobbers.touches(p(4))
}

/// The registers that are saved whole. Each has one of the last slots, in order.
fn saved_whole(frame: &Frame) -> RegSet {
    match preserves_scalable(&frame.needs) {
        true => frame.saved & (SIMD | PREDICATES),
        false => RegSet::EMPTY,
    }
}

fn whole_type(register: PReg) -> Ty {
    if SIMD.touches(register) { Z } else { P }
}

/// One or two registers, `offset` bytes above the lowest saved one.
#[derive(Clone, Copy)]
struct Save {
    first: Operand,
    second: Option<Operand>,
    ty: Ty,
    offset: i32,
}

impl Save {
    fn registers(self) -> impl Iterator<Item = (Operand, i32)> {
        let offsets = [self.offset, self.offset + self.ty.bytes() as i32];
        [self.first].into_iter().chain(self.second).zip(offsets)
    }

    fn access(self, single: Op, pair: Op, offset: i32) -> Inst {
        let (aux, first) = (whole(self.ty), self.first);
        match self.second {
            Some(second) => Pair { op: pair, aux, first, second, base: SP, offset }.into(),
            None => Memory { op: single, aux, value: first, base: SP, offset }.into(),
        }
    }

    /// Whether its access can also move the stack pointer by `bytes`, in either direction.
    fn can_move_by(self, bytes: i32) -> bool {
        bytes < if self.second.is_some() { 512 } else { 256 }
    }
}

/// Where the saved registers go, and the size of their area.
fn saves(frame: &Frame) -> (SmallVec<[Save; 12]>, i32) {
    let record = frame.saved & RegSet::of(&[FRAME_POINTER, LINK]);
    let lowest = if frame.has_frame_pointer { record } else { record & LINK.units() };
    let general = frame.saved.without(lowest | SIMD | PREDICATES);
    let simd = frame.saved & if preserves_scalable(&frame.needs) { HALF_PRESERVED } else { SIMD };
    let simd_ty = if frame.needs.preserves_all { Ty::V2S64 } else { Ty::F64 };
    let (mut saves, mut offset) = (SmallVec::new(), 0u32);
    for (first, rest, ty) in [(lowest, general, Ty::S64), (RegSet::EMPTY, simd, simd_ty)] {
        let mut registers =
            first.iter().chain(rest.iter()).map(|unit| Operand::from(PReg::new(unit)));
        offset = offset.next_multiple_of(ty.bytes());
        while let Some(first) = registers.next() {
            let second = registers.next();
            saves.push(Save { first, second, ty, offset: offset as i32 });
            offset += ty.bytes() << u32::from(second.is_some());
        }
    }
    (saves, offset.next_multiple_of(16) as i32)
}

/// Where the return address is saved, from the CFA.
pub fn return_address_offset(frame: &Frame) -> i32 {
    8 * i32::from(frame.has_frame_pointer) - frame.shape.top_bytes as i32
}

/// Those that the body changes, or that a callee or the unwinder may.
fn changed_registers(cpu: &Subtarget, f: &Function, frame: &Frame) -> RegSet {
    let (mut changed, needs) = (frame.saved & allocatable(cpu, frame), &frame.needs);
    let calls_others = || {
        f.lists.values().any(|list| list.clobbers.touches(p(4)))
            || f.insts.iter().any(|inst| Op::of(inst) == Some(Op::TlsDescriptorZ))
    };
    if preserves_scalable(needs) {
        changed |= f.lists.values().fold(RegSet::EMPTY, |all, it| all | it.clobbers) & PREDICATES;
        if needs.has_landing_pads || calls_others() {
            changed |= SIMD | PREDICATES;
        }
    }
    if needs.preserves_all && needs.has_calls && cpu.has(NEON) {
        changed |= HALF_PRESERVED;
    }
    changed.without(needs.clobbers)
}

fn registers_to_save(frame: &Frame) -> RegSet {
    let mut changed = frame.saved;
    if frame.has_base_pointer {
        changed |= BASE_POINTER.units();
    }
    if frame.has_frame_pointer {
        changed |= RegSet::of(&[FRAME_POINTER, LINK]);
    }
    if frame.needs.has_calls || frame.needs.takes_return_address || frame.written.touches(LINK) {
        changed |= LINK.units();
    }
    changed.without(frame.needs.clobbers)
}

pub fn signs_return_address(cpu: &Subtarget, frame: &Frame) -> bool {
    match cpu.protection.signing {
        Signing::None => false,
        Signing::NonLeaf => frame.saved.touches(LINK),
        Signing::All => true,
    }
}

fn offset(to: Operand, from: Operand, bytes: i32) -> Inst {
    Immediate::wide(Op::Offset, to, from, bytes).into()
}

fn copy(to: Operand, from: Operand) -> Inst {
    Inst::computing(Op::Mov, Ty::S64.aux(), to, [from])
}

/// Puts the bottom of a realigned frame in `result`. It follows from the frame pointer alone.
pub fn realigned_bottom(frame: &Frame, result: Operand) -> Option<[Inst; 2]> {
    let mask = encode_bitmask(-(frame.needs.realign?.bytes() as i64), true)?;
    let lowered = offset(IP0, FP, -(frame.local_bytes() as i32));
    Some([lowered, Immediate::wide(Op::AndImm, result, IP0, mask).into()])
}

/// Appends instructions, and what the unwinder must know of them.
struct Writer<'a> {
    frame: &'a Frame,
    out: &'a mut Vec<Inst>,
}

impl Writer<'_> {
    fn step(&mut self, step: UnwindKind, register: Operand, offset: i32) {
        if self.frame.needs.has_rules() {
            self.out.push(step.inst(dwarf_number(register), offset));
        }
    }

    /// Follows the stack pointer, unless the frame pointer tells where the CFA is.
    fn track(&mut self, step: UnwindKind, register: Operand, bytes: i32) {
        if !self.frame.has_frame_pointer {
            self.step(step, register, bytes);
        }
    }

    fn push_registers(&mut self, saves: &[Save], bytes: i32) {
        let depth = self.frame.shape.top_bytes as i32;
        if depth > bytes {
            self.out.push(offset(SP, SP, bytes - depth));
            self.step(UnwindKind::Allocate, SP, depth - bytes);
        }
        let Some((&lowest, others)) = saves.split_first() else { return };
        if lowest.can_move_by(bytes) {
            self.out.push(lowest.access(Op::StrPre, Op::StpPre, -bytes));
            self.step(UnwindKind::Allocate, SP, bytes);
        } else {
            self.out.push(offset(SP, SP, -bytes));
            self.step(UnwindKind::Allocate, SP, bytes);
            self.out.push(lowest.access(Op::Str, Op::Stp, 0));
        }
        self.out.extend(others.iter().map(|save| save.access(Op::Str, Op::Stp, save.offset)));
        if self.frame.has_frame_pointer {
            self.out.push(offset(FP, SP, 0));
            self.step(UnwindKind::CopyToFramePointer, FP, 0);
        }
        for (register, offset) in saves.iter().flat_map(|save| save.registers()) {
            self.step(UnwindKind::Save, register, offset - depth);
        }
    }

    fn pop_registers(&mut self, saves: &[Save], bytes: i32) {
        let Some((&lowest, others)) = saves.split_first() else { return };
        let whole = saved_whole(self.frame);
        let others =
            others.iter().filter(|save| !save.first.preg().is_some_and(|it| whole.touches(it)));
        self.out.extend(others.map(|save| save.access(Op::Ldr, Op::Ldp, save.offset)));
        if self.frame.has_frame_pointer {
            self.step(UnwindKind::LeaveFramePointer, SP, 0);
        }
        if lowest.can_move_by(bytes) {
            self.out.push(lowest.access(Op::LdrPost, Op::LdpPost, bytes));
        } else {
            self.out.extend([lowest.access(Op::Ldr, Op::Ldp, 0), offset(SP, SP, bytes)]);
        }
        self.step(UnwindKind::Depth, SP, self.frame.needs.bytes_below_incoming as i32);
        for (register, _) in saves.iter().flat_map(|save| save.registers()) {
            self.step(UnwindKind::Restore, register, 0);
        }
    }

    fn allocate_locals(&mut self, cpu: &Subtarget) {
        let frame = self.frame;
        let bytes = frame.local_bytes();
        let deepest = u64::from(bytes) + frame.needs.realign.map_or(0, |align| align.bytes());
        // A dynamic alloca's first step must start from a place that has been touched.
        let unprobed = if frame.needs.has_dynamic_allocas { 0 } else { MOST_UNPROBED };
        let probes = cpu.probe_bytes.is_some_and(|step| deepest > step.min(unprobed).into());
        let bottom = if probes { IP0 } else { SP };
        match realigned_bottom(frame, bottom) {
            Some(realign) => self.out.extend(realign),
            None if bytes == 0 => return,
            None => self.out.push(offset(bottom, SP, -(bytes as i32))),
        }
        if probes {
            self.track(UnwindKind::SetFramePointer, IP0, -(bytes as i32));
            self.out.push(Probe { ty: Ty::S64, bottom }.into());
            self.track(UnwindKind::LeaveFramePointer, SP, 0);
        } else {
            self.track(UnwindKind::Allocate, SP, bytes as i32);
        }
        if frame.has_base_pointer {
            self.out.push(offset(BP, SP, 0));
        }
    }

    fn allocate_scalable(&mut self, cpu: &Subtarget) {
        let bottom = if cpu.probe_bytes.is_some() { IP0 } else { SP };
        let bytes = self.frame.scalable.bytes as i32;
        self.out.push(Immediate::wide(Op::AddScaled, bottom, SP, -bytes).into());
        if bottom != SP {
            self.out.push(Probe { ty: Ty::S64, bottom }.into());
        }
    }

    /// Saves or restores the registers that are kept whole.
    fn move_whole(&mut self, f: &Function, opcode: Opcode) {
        let registers = saved_whole(self.frame);
        let slots = (f.slots.len() as u32 - registers.count()..).map(Slot::from_u32);
        for (register, slot) in registers.iter().map(PReg::new).zip(slots) {
            self.out.push(
                Spill { opcode, ty: whole_type(register), register: register.into(), slot }.into(),
            );
        }
    }

    fn free_locals(&mut self) {
        let frame = self.frame;
        if frame.needs.has_dynamic_allocas || frame.needs.realign.is_some() {
            self.out.push(offset(SP, FP, 0));
        } else if frame.local_bytes() > 0 {
            self.out.push(offset(SP, SP, frame.local_bytes() as i32));
            self.track(UnwindKind::Depth, SP, frame.shape.top_bytes as i32);
        }
    }

    fn toggle_signature(&mut self, hint: Hint) {
        self.out.push(hint.inst());
        self.step(UnwindKind::ToggleSignature, LR, 0);
    }

    /// Authenticates the return address while the stack pointer is `depth` below where it was on
    /// entry. It may not go back up, since a signal would then overwrite a tail call's arguments.
    fn authenticate_from_below(&mut self, cpu: &Subtarget, depth: i32, keeps_ip1: bool) {
        let kept = Save { first: IP1, second: None, ty: Ty::S64, offset: 0 };
        if keeps_ip1 {
            self.out.push(kept.access(Op::StrPre, Op::StpPre, -16));
            self.step(UnwindKind::Depth, SP, depth + 16);
        }
        let hint = if cpu.protection.b_key { Hint::Autib1716 } else { Hint::Autia1716 };
        let modifier = offset(IP0, SP, depth + 16 * i32::from(keeps_ip1));
        self.out.extend([modifier, copy(IP1, LR), hint.inst(), copy(LR, IP1)]);
        self.step(UnwindKind::ToggleSignature, LR, 0);
        if keeps_ip1 {
            self.out.push(kept.access(Op::LdrPost, Op::LdpPost, 16));
            self.step(UnwindKind::Depth, SP, depth);
        }
    }
}

pub fn prologue(
    cpu: &Subtarget,
    f: &mut Function,
    frame: &mut Frame,
    out: &mut Vec<Inst>,
) -> Result<()> {
    frame.saved = changed_registers(cpu, f, frame);
    if frame.needs.has_scalable_values {
        if !f.stack_maps.is_empty() {
            return Err(Error::new("a function with scalable vectors cannot have stack maps"));
        }
        saved_whole(frame).iter().for_each(|unit| _ = f.spill_slot(whole_type(PReg::new(unit))));
        frame.lay_out_scalable(f, GRANULES)?;
    }
    frame.saved = registers_to_save(frame);
    let (saves, bytes) = saves(frame);
    let top_bytes = bytes as u32 + frame.needs.bytes_below_incoming;
    // Loads reach much further up from a register than down from it.
    let shape =
        FrameShape { top_bytes, frame_pointer_depth: top_bytes, prefers_frame_pointer: false };
    frame.lay_out(f, shape)?;

    let mut writer = Writer { frame, out };
    // A call may land on a signing instruction as it may on `bti c`.
    if signs_return_address(cpu, frame) {
        writer.toggle_signature(if cpu.protection.b_key { Hint::Pacibsp } else { Hint::Paciasp });
    } else if cpu.protection.marks_targets {
        writer.out.push(Hint::BtiCall.inst());
    }
    writer.push_registers(&saves, bytes);
    writer.allocate_locals(cpu);
    if frame.scalable.bytes > 0 {
        writer.allocate_scalable(cpu);
        writer.move_whole(f, op::SPILL);
    }
    Ok(())
}

pub fn epilogue(
    cpu: &Subtarget,
    f: &Function,
    frame: &Frame,
    mut exit: Inst,
    is_last: bool,
    out: &mut Vec<Inst>,
) {
    let (mut popped, jumps_through_ip1) = match exit.view() {
        // The callee's register may be about to be restored, and `bti c` accepts a jump only
        // through `x16` or `x17`.
        Some(call @ Call { callee, bytes, .. }) if callee.preg().is_some() => {
            out.push(copy(IP1, callee));
            exit.replace(Call { callee: IP1, ..call });
            (bytes, true)
        }
        Some(Call { bytes, .. }) => (bytes, false),
        None => (exit.parts::<Return>().popped_bytes as i32, false),
    };
    let below = frame.needs.bytes_below_incoming as i32;
    let signs = signs_return_address(cpu, frame);
    let resumes = !is_last && (frame.bytes > 0 || signs);

    let mut writer = Writer { frame, out };
    if resumes {
        writer.step(UnwindKind::Remember, SP, 0);
    }
    if frame.scalable.bytes > 0 {
        writer.move_whole(f, op::RELOAD);
    }
    writer.free_locals();
    let (saves, bytes) = saves(frame);
    writer.pop_registers(&saves, bytes);
    // The signature depends on the stack pointer as it was on entry.
    if !signs {
        popped += below;
    } else if popped < 0 {
        writer.authenticate_from_below(cpu, below, jumps_through_ip1);
        popped += below;
    } else {
        if below > 0 {
            writer.out.push(offset(SP, SP, below));
            writer.step(UnwindKind::Depth, SP, 0);
        }
        writer.toggle_signature(if cpu.protection.b_key { Hint::Autibsp } else { Hint::Autiasp });
    }
    if popped > 0 {
        writer.out.push(offset(SP, SP, popped));
    }
    writer.out.push(exit);
    if resumes {
        writer.step(UnwindKind::Recall, SP, 0);
    }
}
