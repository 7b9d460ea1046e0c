//! The frame. Each lane has its own stack, which grows upward, and all of a wave's are equally deep.
//!
//! ```text
//! outgoing arguments
//! ------------------------  s32, in a function that calls
//! saved vector registers
//! locals and spills
//! ------------------------  s33, if the frame is realigned
//! incoming arguments
//! ------------------------  s32 at the call. Zero in a kernel.
//! ```
//!
//! Scalars are spilled and saved in the lanes of vector registers that nothing else uses. Those need
//! not be the active lanes, so a function saves such a register for the whole wave.

use basis::{Error, Result};
use cranelift_entity::SecondaryMap;
use machine::{Frame, FrameShape};
use mir::generic::Spill;
use mir::{Function, Inst, Operand, PReg, RegSet, Slot, op};

use crate::inst::{self, Access, Alu, Known, Op};
use crate::regs::{self, BP, EXEC, FP, OLD_EXEC, OLD_FP, RETURN_ADDRESS, SCRATCH, SP};
use crate::space::Space;
use crate::wave::private;

const LANES: u32 = 32;
/// What the runtime can give each lane.
const MOST_BYTES: u64 = (1 << 18) - 8;

struct Builder<'a> {
    function: &'a mut Function,
    frame: &'a Frame,
    origin: u32,
    /// The register that the frame is reached from. A kernel needs none.
    base: Option<PReg>,
    /// From there to the first slot, and to the first saved register.
    slots_start: u32,
    saves_start: u32,
    /// How far the stack pointer moves.
    bytes: u32,
    /// For each scalar's slot, its first lane.
    lanes: SecondaryMap<Slot, u32>,
    /// The registers that have the lanes.
    holders: Vec<PReg>,
    /// What goes into the first lanes, and into the stack.
    saved_scalars: RegSet,
    saved_vectors: RegSet,
}

/// Puts the prologue in `out`, the epilogue before the return, and addresses in place of slots. Leaves
/// the frame's whole size in [`Frame::bytes`].
pub fn build(
    function: &mut Function,
    frame: &mut Frame,
    is_kernel: bool,
    out: &mut Vec<Inst>,
) -> Result<()> {
    if frame.needs.is_naked {
        return Err(Error::new("`naked` functions are not supported on AMDGPU"));
    }
    let (has_calls, realign) = (frame.needs.has_calls, frame.needs.realign.filter(|_| !is_kernel));
    let has_pointer = !is_kernel && (has_calls || realign.is_some());
    let extras =
        [(has_calls && !is_kernel, RETURN_ADDRESS), (has_pointer, FP), (realign.is_some(), BP)];
    extras.into_iter().filter(|it| it.0).for_each(|it| frame.saved.insert(it.1));
    let saved_scalars = RegSet::in_bank(0, frame.saved.bank(0));

    let (mut lanes, mut count) = (SecondaryMap::new(), saved_scalars.count());
    for Spill { slot, .. } in function.insts.iter().filter_map(Inst::view) {
        let data = &mut function.slots[slot];
        if data.bytes > 0 {
            lanes[slot] = count;
            count += std::mem::take(&mut data.bytes) / 4;
        }
    }
    // A call writes those that it need not preserve.
    let free =
        (if is_kernel { 1 } else { 32 }..128).map(regs::v).filter(|&it| !frame.written.touches(it));
    let holders: Vec<_> = free.take(count.div_ceil(LANES) as usize).collect();
    if holders.len() < count.div_ceil(LANES) as usize {
        return Err(Error::new(
            "more uniform values are live at once than the spare vector registers can hold",
        ));
    }

    let outgoing = std::mem::take(&mut frame.needs.outgoing_bytes);
    frame.lay_out(function, FrameShape::default())?;
    let incoming = if is_kernel { 0 } else { frame.needs.incoming_bytes.next_multiple_of(16) };
    let slots_start = if realign.is_some() { 0 } else { incoming };
    let saved_vectors = frame.saved.without(saved_scalars);
    let saves = if is_kernel { 0 } else { 4 * (holders.len() as u32 + saved_vectors.count()) };
    let bytes =
        (u64::from(slots_start) + u64::from(frame.bytes) + u64::from(saves)).next_multiple_of(16);
    let total =
        bytes + u64::from(outgoing) + realign.map_or(0, |it| it.bytes() + u64::from(incoming));
    if total > MOST_BYTES {
        return Err(Error::new("the stack frame is larger than the limit of 256 KiB"));
    }

    let old = std::mem::take(&mut function.insts);
    let mut builder = Builder {
        base: (!is_kernel).then_some(if has_pointer { FP } else { SP }),
        saves_start: slots_start + frame.bytes,
        bytes: bytes as u32,
        origin: Inst::NO_ORIGIN,
        function,
        frame,
        slots_start,
        lanes,
        holders,
        saved_scalars,
        saved_vectors,
    };
    builder.prologue(incoming);
    out.append(&mut builder.function.insts);
    old.into_iter().for_each(|inst| builder.rewrite(inst));
    (frame.bytes, frame.needs.outgoing_bytes) = (total as u32, outgoing);
    Ok(())
}

impl Builder<'_> {
    fn push(&mut self, inst: impl Into<Inst>) {
        self.function.insts.push(Inst { origin: self.origin, ..inst.into() });
    }

    fn copy(&mut self, to: PReg, from: impl Into<Operand>) {
        self.push(inst::alu(Op::Move, to, [from.into()]));
    }

    /// `result = base + offset`, in either bank.
    fn add(&mut self, result: PReg, base: Option<PReg>, offset: i32) {
        let amount = self.function.int(offset.into());
        match base {
            None => self.copy(result, amount),
            Some(base) if offset == 0 => self.copy(result, base),
            Some(base) => {
                let op = if regs::is_vector(result) { Op::VAdd } else { Op::SAdd };
                self.push(inst::alu(op, result, [base.into(), amount]));
            }
        }
    }

    fn address(&self, slot: Slot, offset: i32) -> (Option<PReg>, i32) {
        match slot {
            Slot::OUTGOING => (Some(SP), offset),
            Slot::INCOMING => (self.frame.needs.realign.map_or(self.base, |_| Some(BP)), offset),
            _ => (self.base, self.frame.address(slot, offset).1 + self.slots_start as i32),
        }
    }

    fn access(&mut self, access: Access, (mut base, mut offset): (Option<PReg>, i32)) {
        if !Space::Private.takes_offset(offset.into()) {
            self.add(regs::word(SCRATCH, 0), base, offset);
            (base, offset) = (Some(regs::word(SCRATCH, 0)), 0);
        }
        self.push(Access { base: base.map_or(Operand::NONE, Operand::from), offset, ..access });
    }

    /// Stores a scalar in a lane, or loads it.
    fn move_lane(&mut self, stores: bool, register: PReg, lane: u32) {
        let (holder, lane) =
            (self.holders[(lane / LANES) as usize].into(), Operand::small((lane % LANES) as i16));
        self.push(match stores {
            true => inst::alu(Op::Writelane, holder, [holder, register.into(), lane]),
            false => inst::alu(Op::VReadlane, register, [holder, lane]),
        });
    }

    fn move_scalars(&mut self, stores: bool) {
        for (lane, register) in (0..).zip(self.saved_scalars.iter().map(PReg::new)) {
            self.move_lane(stores, if register == FP { OLD_FP } else { register }, lane);
        }
    }

    /// Stores or loads registers, from the saved one at `first` on.
    fn move_vectors(&mut self, op: Op, first: usize, registers: impl Iterator<Item = PReg>) {
        for (index, register) in (first as u32..).zip(registers) {
            let access = Access {
                op,
                transfer: private(2),
                data: register.into(),
                base: Operand::NONE,
                index: Operand::NONE,
                offset: 0,
            };
            self.access(access, (self.base, (self.saves_start + 4 * index) as i32));
        }
    }

    fn move_holders(&mut self, op: Op) {
        if !self.holders.is_empty() {
            self.copy(OLD_EXEC, EXEC);
            self.copy(EXEC, Operand::ALL_ONES);
            self.move_vectors(op, 0, self.holders.clone().into_iter());
            self.copy(EXEC, OLD_EXEC);
        }
    }

    fn prologue(&mut self, incoming: u32) {
        if self.base == Some(FP) {
            self.copy(OLD_FP, FP);
            let align = self.frame.needs.realign.map(|it| it.bytes() as i32);
            self.add(FP, Some(SP), align.map_or(0, |it| incoming as i32 + it - 1));
            if let Some(mask) = align.map(|it| self.function.int((-it).into())) {
                self.push(inst::alu(Op::SAnd, FP, [FP.into(), mask]));
            }
        }
        if self.base.is_some() {
            self.move_holders(Op::Store);
            self.move_scalars(true);
            self.move_vectors(
                Op::Store,
                self.holders.len(),
                self.saved_vectors.iter().map(PReg::new),
            );
        }
        if self.saved_scalars.touches(BP) {
            self.copy(BP, SP);
        }
        if self.frame.needs.has_calls {
            self.add(SP, self.base, self.bytes as i32);
        }
    }

    fn epilogue(&mut self) {
        if self.frame.needs.has_calls {
            self.add(SP, self.address(Slot::INCOMING, 0).0, 0);
        }
        self.move_vectors(Op::Load, self.holders.len(), self.saved_vectors.iter().map(PReg::new));
        self.move_scalars(false);
        self.move_holders(Op::Load);
        if self.base == Some(FP) {
            self.copy(FP, OLD_FP);
        }
    }

    fn rewrite(&mut self, inst: Inst) {
        self.origin = inst.origin;
        let moved = inst.view().map(|Known { result, value, .. }| (result, value));
        let moved = moved.or(inst.view().map(|Alu { result, a, .. }| (result, a)));
        if let Some(Spill { opcode, register, slot, .. }) = inst.view()
            && let Some(register) = register.preg()
        {
            for at in 0..register.width() {
                self.move_lane(
                    opcode == op::SPILL,
                    regs::word(register, at),
                    self.lanes[slot] + u32::from(at),
                );
            }
        } else if let Some((result, slot)) =
            moved.and_then(|(result, value)| result.preg().zip(value.slot()))
        {
            let (base, offset) = self.address(slot, 0);
            self.add(result, base, offset);
        } else if let Some(access) = inst.view::<Access>()
            && let Some(slot) = access.base.slot()
        {
            self.access(access, self.address(slot, access.offset));
        } else {
            if Op::of(&inst) == Some(Op::Return) && self.base.is_some() {
                self.epilogue();
            }
            self.push(inst);
        }
    }
}
