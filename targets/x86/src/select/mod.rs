//! Instruction selection.
//!
//! Operands are put in registers before any instruction that sets the flags, so that only what an
//! allocator inserts can stand between that one and the one that reads them.

mod address;
mod cells;
mod compare;
mod control;
mod integer;
mod intrinsics;
mod memory;
mod vector;
mod x87;

use ir::Result;
use machine::{Selection, Selector};
use mir::generic::Call;
use mir::{Inst, Opcode, Operand, PReg, SlotData, SlotKind, Ty, op};

use crate::inst as x;
use crate::inst::views::Source;
use crate::inst::{Mode, Size, views as own};
use crate::regs::{RAX, RDX};
use crate::subtarget::{AVX, Subtarget};

const NONE: Operand = Operand::NONE;

pub fn run(target: &Subtarget, selection: Selection) -> Result<()> {
    let mut select = Select { s: selection, target, got: NONE, transfer: NONE };
    select.run()?;
    if target.has(AVX) {
        select.provide_for_wide_vectors();
    }
    Ok(())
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
    const EXCEPTION_REGISTERS: [PReg; 2] = [RAX, RDX];

    #[inline]
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    #[inline]
    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) {
        match self.s.function.constant(value) {
            Some(_) if ty.is_int() => {
                self.emit_from(x::CONSTANT, Size::of(ty), result, value.into())
            }
            Some(_) if self.target.is_x87(ty) => {
                self.push(value, ty);
                self.pop(ty, result, NONE.into());
            }
            Some(_) => self.packed(ty).constant(result, value),
            None => self.address_of(result, value, 0),
        }
    }

    fn select(&mut self, inst: &Inst) -> Result<()> {
        match inst.opcode {
            op::LOAD => self.load(inst.parts()),
            op::STORE => self.store(inst.parts()),
            op::BRANCH => self.branch(inst.parts()),
            op::CALL => {
                let call @ Call { list, .. } = inst.parts();
                return self.with_cells_in_sse(list, |it| it.call(call));
            }
            op::SELECT => self.choose(inst.parts()),
            op::COMPARE if !inst.source_ty().is_vector() => self.compare(inst.parts()),
            op::COMPARE_PAIR => self.compare_pair(inst.parts()),
            op::FLOAT_CONTROL => self.control_word(inst.result()),
            op::TLS_ADDRESS => self.thread_local(inst.parts()),
            op::TARGET_PURE | op::TARGET_EFFECT => self.intrinsic(inst.parts()),
            _ if self.control(inst) || self.ordering(inst) => {}
            _ if inst.ty().is_int() => return self.integer(inst),
            _ if self.needs_x87(inst) => return self.x87(inst),
            _ => return self.vector(inst),
        }
        Ok(())
    }
}

impl Select<'_, '_> {
    /// Emits an instruction that has the usual operands.
    #[inline]
    fn emit(
        &mut self,
        opcode: Opcode,
        size: impl Into<Mode>,
        result: Operand,
        first: Operand,
        source: Source,
    ) {
        self.s.emit(own::Usual::new(opcode, size, result, first, source));
    }

    /// `result = opcode(source)`.
    #[inline]
    fn emit_from(
        &mut self,
        opcode: Opcode,
        size: impl Into<Mode>,
        result: Operand,
        source: Source,
    ) {
        self.s.emit(own::Usual::new(opcode, size, result, NONE, source));
    }

    /// An instruction without a result, such as a store.
    #[inline]
    fn emit_on(&mut self, opcode: Opcode, size: impl Into<Mode>, source: Source) {
        self.s.emit(own::Usual::new(opcode, size, NONE, NONE, source));
    }

    /// `result = a opcode b` behind a VEX prefix, with `a` in `vvvv`.
    fn emit_vex(&mut self, opcode: Opcode, size: Size, result: Operand, a: Operand, b: Operand) {
        self.s.emit(own::Vex { opcode, size, result, nothing: NONE, vvvv: a, rm: b, index: NONE });
    }

    /// [`Self::emit`] into a new register, which it gives.
    #[inline]
    fn define(&mut self, opcode: Opcode, ty: Ty, first: Operand, source: Source) -> Operand {
        let result = self.s.vreg(ty);
        self.emit(opcode, Size::of(ty), result, first, source);
        result
    }

    #[inline]
    fn bare(&mut self, opcode: Opcode) {
        self.s.emit(Inst::new(opcode, 0, []));
    }

    /// Whether an instruction of this type can have the operand as its immediate.
    #[inline]
    fn is_immediate(&self, operand: Operand, ty: Ty) -> bool {
        self.s.signed(operand, ty).is_some_and(|value| i32::try_from(value).is_ok())
    }

    #[inline]
    fn reg_or_immediate(&mut self, operand: Operand, ty: Ty) -> Operand {
        if self.is_immediate(operand, ty) { operand } else { self.register(operand, ty) }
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
}
