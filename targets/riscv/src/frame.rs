//! The prologue and the epilogue.
//!
//! Below the CFA is any room for argument registers or tail calls, and a frame pointer points at the
//! bottom of that. Then come `ra`, `s0`, the other saved general registers, and the floating-point
//! ones. The stack pointer moves in one step if the saves are then in reach, and otherwise in two.

use ir::{Error, Result};
use machine::{Frame, FrameShape};
use mir::{Function, Goal, Inst, PReg, RegSet, Ty, UnwindKind};

use crate::features::{D, ZCA};
use crate::immediate::fits;
use crate::inst::views::{Call, Immediate, Memory, Probe, Return};
use crate::inst::{Kind, Op};
use crate::regs::*;
use crate::subtarget::Subtarget;

/// The largest aligned step that `addi` can both take and undo.
const LARGEST_STEP: u32 = 2032;

pub fn allocatable(cpu: &Subtarget, frame: &Frame) -> RegSet {
    let pointers = only_if(frame.reserves_frame_pointer, FP) | only_if(frame.has_base_pointer, S1);
    cpu.registers.without(pointers)
}

fn only_if(condition: bool, register: PReg) -> RegSet {
    if condition { register.units() } else { RegSet::EMPTY }
}

fn registers_to_save(cpu: &Subtarget, frame: &Frame) -> RegSet {
    let needs = &frame.needs;
    let mut saved = frame.saved;
    // What is interrupted expects every register to be kept, and all of it.
    if cpu.interrupt.is_some() {
        let floats = if cpu.halves_saved_doubles() { FLOATS } else { RegSet::EMPTY };
        let by_calls = if needs.has_calls { cpu.clobbers() | floats } else { RegSet::EMPTY };
        saved = (frame.written | by_calls) & cpu.registers | T1.units();
    }
    let changes_ra = needs.has_calls || frame.written.touches(RA);
    saved
        | only_if(changes_ra || needs.takes_return_address || frame.has_frame_pointer, RA)
        | only_if(frame.has_frame_pointer, FP)
        | only_if(frame.has_base_pointer, S1)
}

/// Each saved register, with the type that it is saved as and its offset from the CFA.
fn saves(cpu: &Subtarget, frame: &Frame) -> impl Iterator<Item = (PReg, Ty, i32)> + use<> {
    let keeps_doubles = cpu.has(D) && (cpu.interrupt.is_some() || !cpu.halves_saved_doubles());
    let (word, float) = (cpu.platform.word, if keeps_doubles { Ty::F64 } else { Ty::F32 });
    let (saved, record) = (frame.saved, [RA, FP]);
    let others = saved.without(RegSet::of(&record)).iter().map(PReg::new);
    let registers = record.into_iter().filter(move |&it| saved.touches(it)).chain(others);
    registers.scan(frame.needs.bytes_below_incoming, move |depth, register| {
        let ty = if register.unit() < FIRST_FLOAT { word } else { float };
        *depth = depth.next_multiple_of(ty.bytes()) + ty.bytes();
        Some((register, ty, -(*depth as i32)))
    })
}

/// Where the return address is saved, from the CFA.
pub fn return_address_offset(cpu: &Subtarget, frame: &Frame) -> i32 {
    -((frame.needs.bytes_below_incoming + cpu.platform.word.bytes()) as i32)
}

/// How far the stack pointer moves before registers are saved.
fn first_step(cpu: &Subtarget, frame: &Frame) -> i32 {
    let compressed_reach = 64 * cpu.platform.word.bytes();
    let is_worth_a_step =
        || frame.saved.count() > if frame.needs.goal == Goal::Speed { 5 } else { 1 };
    let splits = frame.bytes > LARGEST_STEP.min(cpu.probe_step.unwrap_or(u32::MAX))
        || frame.bytes > compressed_reach && cpu.has(ZCA) && is_worth_a_step();
    let top = frame.needs.stack_align.round_up(frame.shape.top_bytes.into()) as u32;
    (if splits { top } else { frame.bytes }) as i32
}

/// Appends instructions, and what the unwinder must know of them.
struct Writer<'a> {
    cpu: &'a Subtarget,
    frame: &'a Frame,
    out: &'a mut Vec<Inst>,
}

impl Writer<'_> {
    fn compute(&mut self, op: Op, result: PReg, value: PReg, immediate: i32) {
        let (result, value) = (result.into(), value.into());
        self.out.push(Immediate { op, result, value, immediate }.into());
    }

    fn add(&mut self, to: PReg, from: PReg, amount: i32) {
        if amount != 0 || to != from {
            self.compute(Op::Addi, to, from, amount);
        }
    }

    fn step(&mut self, step: UnwindKind, register: PReg, offset: i32) {
        if self.frame.needs.has_rules() {
            self.out.push(step.inst(number(register).into(), offset));
        }
    }

    /// Follows the frame, unless the frame pointer tells where the CFA is.
    fn track(&mut self, step: UnwindKind, register: PReg, depth: i32) {
        if !self.frame.has_frame_pointer {
            self.step(step, register, depth);
        }
    }

    /// Loads or stores the saved registers, when the stack pointer is `depth` below the CFA.
    fn transfer(&mut self, is_store: bool, depth: i32) {
        self.out.extend(saves(self.cpu, self.frame).map(|(register, ty, offset)| {
            let (op, kind) = (Op::accesses(ty)[usize::from(is_store)], Kind::Fixed);
            Inst::from(Memory {
                op,
                kind,
                value: register.into(),
                base: SP.into(),
                offset: depth + offset,
            })
        }));
    }

    /// Takes the stack pointer from `depth` below the CFA to the bottom of the frame.
    fn allocate_rest(&mut self, depth: i32) {
        let (bytes, realign) = (self.frame.bytes as i32, self.frame.needs.realign);
        let deepest = bytes as u64 + realign.map_or(0, |align| align.bytes());
        let probes = self.cpu.probe_step.is_some_and(|step| deepest > step.into());
        let bottom = if probes { T1 } else { SP };
        self.add(bottom, SP, depth - bytes);
        match realign.map(|align| (-(align.bytes() as i32), align.log2().into())) {
            Some((mask, _)) if fits(mask) => self.compute(Op::Andi, bottom, bottom, mask),
            Some((_, bits)) => {
                self.compute(Op::Srli, T1, bottom, bits);
                self.compute(Op::Slli, bottom, T1, bits);
            }
            None => {}
        }
        if probes {
            self.track(UnwindKind::Rebase, T1, bytes);
            self.out.push(Probe { bottom: T1.into() }.into());
            self.track(UnwindKind::Rebase, SP, bytes);
        } else if depth != bytes {
            self.track(UnwindKind::Depth, SP, bytes);
        }
    }
}

fn check(cpu: &Subtarget, frame: &Frame) -> Result<()> {
    let takes_arguments = !frame.needs.argument_registers.is_empty();
    let pointers = only_if(frame.has_frame_pointer, FP) | only_if(frame.has_base_pointer, S1);
    let message = match pointers.without(cpu.registers).iter().next() {
        _ if cpu.interrupt.is_some() && takes_arguments => {
            "an interrupt handler cannot have arguments".to_owned()
        }
        Some(unit) => {
            format!("the frame needs `{}`, which is reserved", name(number(PReg::new(unit))))
        }
        None => return Ok(()),
    };
    Err(Error::new(message))
}

pub fn prologue(
    cpu: &Subtarget,
    function: &Function,
    frame: &mut Frame,
    out: &mut Vec<Inst>,
) -> Result<()> {
    check(cpu, frame)?;
    frame.saved = registers_to_save(cpu, frame);
    let below = frame.needs.bytes_below_incoming;
    let top_bytes = saves(cpu, frame).last().map_or(below, |save| save.2.unsigned_abs());
    let shape = FrameShape { top_bytes, frame_pointer_depth: below, prefers_frame_pointer: false };
    frame.lay_out(function, shape)?;
    frame.bytes = frame.needs.stack_align.round_up(frame.bytes.into()) as u32;

    let (first, mut writer) = (first_step(cpu, frame), Writer { cpu, frame, out });
    if first != 0 {
        writer.add(SP, SP, -first);
        writer.step(UnwindKind::Allocate, SP, first);
    }
    writer.transfer(true, first);
    if frame.needs.has_rules() {
        saves(cpu, frame).for_each(|(it, _, offset)| writer.step(UnwindKind::Save, it, offset));
    }
    if frame.has_frame_pointer {
        writer.add(FP, SP, first - below as i32);
        writer.step(UnwindKind::SetFramePointer, FP, first - below as i32);
    }
    writer.allocate_rest(first);
    if frame.has_base_pointer {
        writer.add(S1, SP, 0);
    }
    Ok(())
}

pub fn epilogue(
    cpu: &Subtarget,
    frame: &Frame,
    mut exit: Inst,
    is_last: bool,
    out: &mut Vec<Inst>,
) {
    let (first, bytes) = (first_step(cpu, frame), frame.bytes as i32);
    let (resumes, mut writer) = (!is_last && bytes > 0, Writer { cpu, frame, out });
    if resumes {
        writer.step(UnwindKind::Remember, SP, 0);
    }
    if frame.needs.has_dynamic_allocas || frame.needs.realign.is_some() {
        writer.add(SP, FP, frame.shape.frame_pointer_depth as i32 - first);
    } else {
        writer.add(SP, SP, bytes - first);
    }
    if frame.has_frame_pointer || first != bytes {
        writer.step(UnwindKind::Rebase, SP, first);
    }
    let popped = match exit.view() {
        Some(call @ Call { callee, bytes, .. }) => {
            if let Some(callee) = callee.preg().filter(|&it| frame.saved.touches(it)) {
                writer.add(T1, callee, 0);
                exit.replace(Call { callee: T1.into(), ..call });
            }
            bytes
        }
        None => exit.parts::<Return>().popped_bytes,
    };
    writer.transfer(false, first);
    // A larger step would need the scratch register, which may hold the callee.
    let mut left = first + popped;
    while left > 0 {
        writer.add(SP, SP, left.min(LARGEST_STEP as i32));
        left -= LARGEST_STEP as i32;
    }
    if bytes > 0 && frame.needs.has_rules() {
        writer.step(UnwindKind::Depth, SP, (-popped).max(0));
        saves(cpu, frame).for_each(|(it, ..)| writer.step(UnwindKind::Restore, it, 0));
    }
    writer.out.push(exit);
    if resumes {
        writer.step(UnwindKind::Recall, SP, 0);
    }
}
