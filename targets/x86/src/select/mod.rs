//! Instruction selection.
//!
//! Operands are put in registers before any instruction that sets the flags, so that only what an
//! allocator inserts can stand between that one and the one that reads them.

mod address;
mod cells;
mod compare;
mod control;
mod float;
mod integer;
mod intrinsics;
mod lanes;
mod memory;
mod shuffle;
mod vector;
mod x87;

use ir::{Error, Result};
use machine::{Selection, Selector};
use mir::{Inst, Opcode, Operand, SlotData, SlotKind, Ty, op};

use crate::inst as x;
use crate::inst::{Mode, Size};
use crate::subtarget::Subtarget;
use address::Source;

const NONE: Operand = Operand::NONE;

/// The operations that hooks ask for with `TARGET_EFFECT`. Those from zero on are intrinsics.
pub mod effect {
    /// Loads the word at a constant offset in the thread's segment.
    pub const LOAD_FROM_THREAD: i32 = -1;
}

pub fn select(target: &Subtarget, selection: Selection) -> Result<()> {
    Select { s: selection, target, got: NONE, transfer: NONE }.run()
}

struct Select<'a, 't> {
    s: Selection<'a>,
    target: &'t Subtarget,
    /// The register that points to the GOT, once something needs it.
    got: Operand,
    /// The slot through which values enter and leave the x87 stack, once something needs it.
    transfer: Operand,
}

impl<'a> Selector<'a> for Select<'a, '_> {
    #[inline]
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    #[inline]
    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) -> Result<()> {
        self.materialize(result, ty, value);
        Ok(())
    }

    fn select(&mut self, inst: &Inst) -> Result<()> {
        let ty = inst.ty();
        match inst.opcode {
            op::LOAD => self.load(inst),
            op::STORE => self.store(inst),
            op::BRANCH => self.branch(inst),
            op::CALL => {
                return self.with_cells_in_sse(control::list(inst), |it| it.call(inst));
            }
            op::ENTRY | op::RETURN | op::TAIL_CALL => {
                self.with_cells_in_sse(control::list(inst), |it| it.control(inst));
            }
            op::SELECT => self.conditional(inst),
            op::COMPARE if !inst.source_ty().is_vector() => self.boolean(inst),
            op::COMPARE_PAIR => self.boolean(inst),
            op::FENCE | op::PREFETCH | op::COMPARE_EXCHANGE | op::COMPARE_EXCHANGE_PAIR => {
                self.ordering(inst);
            }
            op::ATOMIC_SWAP | op::ATOMIC_ADD => self.ordering(inst),
            op::ATOMIC_LOAD_PAIR => self.load_pair(inst),
            op::FLOAT_CONTROL => self.control_word(inst.operands[0]),
            op::TLS_ADDRESS => self.thread_local(inst.operands[0], inst.operands[1]),
            op::TARGET_EFFECT => self.effect(inst),
            op::TARGET_PURE => self.intrinsic(inst),
            opcode if control::handles(opcode) => self.control(inst),
            _ if ty.is_int() => return self.integer(inst),
            _ if self.needs_x87(inst) => return self.x87(inst),
            _ => return self.sse(inst),
        }
        Ok(())
    }
}

#[cold]
fn unselectable(inst: &Inst) -> Error {
    let name = op::descriptor(inst.opcode).name;
    Error::new(format!("internal error: x86 cannot select {name} of {}", inst.ty()))
}

impl Select<'_, '_> {
    /// Emits an instruction that has the usual operands.
    #[inline]
    fn emit(
        &mut self,
        opcode: Opcode,
        size: Size,
        result: Operand,
        first: Operand,
        source: Source,
    ) {
        let Source { value, base, index, displacement, mode } = source;
        self.s.emit(opcode, (mode | size).0, [result, first, value, base, index, displacement]);
    }

    /// The same into a new register, which it gives.
    #[inline]
    fn define(&mut self, opcode: Opcode, ty: Ty, first: Operand, source: Source) -> Operand {
        let result = self.s.vreg(ty);
        self.emit(opcode, Size::of(ty), result, first, source);
        result
    }

    #[inline]
    fn bare(&mut self, opcode: Opcode) {
        self.s.emit(opcode, 0, []);
    }

    #[inline]
    fn reg(&mut self, operand: Operand, ty: Ty) -> Operand {
        if operand.vreg().is_some() {
            return operand;
        }
        let result = self.s.vreg(ty);
        self.materialize(result, ty, operand);
        result
    }

    /// Puts a constant, or the address of a slot or symbol, in `result`.
    fn materialize(&mut self, result: Operand, ty: Ty, value: Operand) {
        match self.s.function.constant(value) {
            Some(_) if ty.is_int() => {
                self.emit(x::CONSTANT, Size::of(ty), result, NONE, value.into())
            }
            Some(_) if self.target.is_x87(ty) => {
                self.push(value, ty);
                self.pop(ty, result, NONE.into());
            }
            Some(bits) => self.sse_constant(result, ty, bits, value),
            None => self.address_of(result, value, 0),
        }
    }

    /// Whether an instruction of this type can have the operand as its immediate.
    #[inline]
    fn is_immediate(&self, operand: Operand, ty: Ty) -> bool {
        self.s.signed(operand, ty).is_some_and(|value| i32::try_from(value).is_ok())
    }

    #[inline]
    fn reg_or_immediate(&mut self, operand: Operand, ty: Ty) -> Operand {
        if self.is_immediate(operand, ty) { operand } else { self.reg(operand, ty) }
    }

    fn got(&mut self) -> Operand {
        if self.got.is_none() {
            self.got = self.s.vreg(Ty::S32);
        }
        self.got
    }

    fn transfer_slot(&mut self) -> Operand {
        if self.transfer.is_none() {
            let slot = SlotData { bytes: 16, log2_align: 3, kind: SlotKind::Spill };
            self.transfer = self.s.function.slots.push(slot).into();
        }
        self.transfer
    }

    fn effect(&mut self, inst: &Inst) {
        let [result, offset, .., number, _] = inst.operands;
        match number.as_raw() {
            effect::LOAD_FROM_THREAD => {
                let mode = Mode::MEMORY | Mode::THREAD;
                let source = Source { displacement: offset, mode, ..NONE.into() };
                self.emit(x::MOV, self.target.word_size, result, NONE, source);
            }
            _ => self.intrinsic(inst),
        }
    }
}
