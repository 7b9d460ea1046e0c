//! Loads, stores and atomics. x86 orders everything but a store before a later load.

use mir::{Inst, Opcode, Operand, Order, Role, Ty, op};

use super::{NONE, Select};
use crate::inst::{self as x, Size};
use crate::regs::{RAX, RBX, RCX, RDI, RDX};
use crate::subtarget::SSE2;

/// The instruction that extends an integer of size `from` to a `ty`, and its size.
#[inline]
pub fn extension(from: Size, is_signed: bool, ty: Ty) -> (Opcode, Size) {
    match (from, is_signed) {
        (Size::Byte, false) => (x::MOVZXB, Size::Long),
        (Size::Word, false) => (x::MOVZXW, Size::Long),
        (Size::Byte, true) => (x::MOVSXB, Size::of(ty)),
        (Size::Word, true) => (x::MOVSXW, Size::of(ty)),
        (Size::Long, true) if ty == Ty::S64 => (x::MOVSXL, Size::Quad),
        _ => (x::MOV, from),
    }
}

impl Select<'_, '_> {
    #[inline]
    pub(super) fn load(&mut self, inst: &Inst) {
        let (result, ty, access) = (inst.operands[0], inst.ty(), inst.access());
        let address = self.address_in(inst);
        if ty.is_int() {
            let (opcode, size) = extension(Size::from_log2(access.log2_bytes), access.signed, ty);
            self.emit(opcode, size, result, NONE, address);
        } else if self.target.is_x87(ty) {
            self.load_cell(ty, result, address);
        } else {
            self.emit(x::FMOV, Size::of(ty).min(Size::Packed), result, NONE, address);
        }
    }

    #[inline]
    pub(super) fn store(&mut self, inst: &Inst) {
        let (value, ty, access) = (inst.operands[0], inst.ty(), inst.access());
        if !ty.is_int() {
            return self.store_float(inst);
        }
        let size = Size::from_log2(access.log2_bytes);
        if access.order == Order::Sequential {
            let (value, old) = (self.reg(value, ty), self.s.vreg(ty));
            let address = self.address_in(inst);
            return self.emit(x::XCHG, size, old, NONE, address.storing(value));
        }
        let plain = (if size == Size::Byte { x::MOVB } else { x::MOV }, value);
        let (opcode, value) = self.update_in_place(inst, size).unwrap_or(plain);
        let value = self.reg_or_immediate(value, if size == Size::Quad { ty } else { Ty::S32 });
        let address = self.address_in(inst);
        self.emit(opcode, size, NONE, NONE, address.storing(value));
    }

    /// For a store of `old op operand` over `old`: the instruction, and the operand.
    #[inline]
    fn update_in_place(&self, store: &Inst, size: Size) -> Option<(Opcode, Operand)> {
        let update = self.s.definition(store.operands[0])?;
        let [result, old, operand, ..] = update.operands;
        let opcode = match update.opcode {
            op::ADD => x::ADD,
            op::SUB => x::SUB,
            op::AND => x::AND,
            op::OR => x::OR,
            op::XOR => x::XOR,
            _ => return None,
        };
        let load = self.s.foldable_load(old)?;
        let has_byte_register = self.target.is_64_bit() || operand.is_constant();
        let is_in_place = load.operands[1..3] == store.operands[1..3]
            && load.access().bytes() == size.bytes()
            && update.ty().bytes() >= size.bytes()
            && store.access().is_plain()
            && self.s.has_one_use(result)
            && (size != Size::Byte || has_byte_register);
        is_in_place.then_some((opcode, operand))
    }

    fn store_float(&mut self, inst: &Inst) {
        let ([value, base, offset, ..], ty) = (inst.operands, inst.ty());
        let bits = self.s.function.constant(value).filter(|_| matches!(ty, Ty::F32 | Ty::F64));
        let int = if ty == Ty::F32 { Ty::S32 } else { Ty::S64 };
        match (bits, offset.as_raw().checked_add(4)) {
            (Some(_), _) if int.bits() <= self.target.word.bits() => {
                let value = self.reg_or_immediate(value, int);
                let address = self.address_in(inst);
                self.emit(x::MOV, Size::of(int), NONE, NONE, address.storing(value));
            }
            (Some(bits), Some(upper)) if inst.access().is_plain() => {
                for (half, offset) in [(bits as i32, offset.as_raw()), ((bits >> 32) as i32, upper)]
                {
                    let (half, address) =
                        (self.s.function.int(half.into()), self.address(base, offset));
                    self.emit(x::MOV, Size::Long, NONE, NONE, address.storing(half));
                }
            }
            _ if self.target.is_x87(ty) => self.store_cell(inst),
            _ => {
                let (value, size) = (self.in_low_lane(value, ty), Size::of(ty).min(Size::Packed));
                let address = self.address_in(inst);
                self.emit(x::FSTORE, size, NONE, NONE, address.storing(value));
            }
        }
    }

    /// Only a float or vector register takes both words at once. They leave it through the frame.
    pub(super) fn load_pair(&mut self, inst: &Inst) {
        let ([low, high, address, ..], word) = (inst.operands, self.target.word);
        let (address, slot) = (self.address(address, 0), self.transfer(0));
        if self.target.has(SSE2) {
            let (load, ty) =
                if word == Ty::S64 { (x::MOVAPS, Ty::V4F32) } else { (x::FMOV, Ty::F64) };
            let both = self.define(load, ty, NONE, address);
            self.emit(x::FSTORE, Size::of(ty), NONE, NONE, slot.storing(both));
        } else {
            self.emit(x::FILDLL, Size::Implied, NONE, NONE, address);
            self.emit(x::FISTPLL, Size::Implied, NONE, NONE, slot);
        }
        for (half, offset) in [(low, 0), (high, word.bytes() as i16)] {
            let place = self.transfer(offset);
            self.emit(x::MOV, self.target.word_size, half, NONE, place);
        }
    }

    /// Fences, prefetches and atomic updates.
    pub(super) fn ordering(&mut self, inst: &Inst) {
        let ([first, second, third, fourth, ..], ty) = (inst.operands, inst.ty());
        let size = Size::from_log2(inst.access().log2_bytes);
        match inst.opcode {
            op::FENCE if inst.access().order != Order::Sequential => self.bare(op::BARRIER),
            op::FENCE => self.bare(if self.target.has(SSE2) { x::MFENCE } else { x::LOCKED_NOP }),
            op::PREFETCH => {
                let by_locality = [x::PREFETCHNTA, x::PREFETCHT2, x::PREFETCHT1, x::PREFETCHT0];
                let address = self.address(first, 0);
                self.emit(
                    by_locality[third.as_raw() as usize & 3],
                    Size::Implied,
                    NONE,
                    NONE,
                    address,
                );
            }
            op::COMPARE_EXCHANGE => {
                let (expected, new) = (self.reg(third, ty), self.reg(fourth, ty));
                let address = self.address(second, 0);
                self.emit(x::CMPXCHG, size, first, expected, address.storing(new));
            }
            op::COMPARE_EXCHANGE_PAIR => {
                let items =
                    first.list().map_or(&mut [][..], |list| self.s.function.items_mut(list));
                let results = [RAX, RDX].map(Role::def_in);
                let roles = results.into_iter().chain([RDI, RAX, RDX, RBX, RCX].map(Role::use_in));
                items.iter_mut().zip(roles).for_each(|(item, role)| item.1 = role);
                let opcode = if self.target.is_64_bit() { x::CMPXCHG16B } else { x::CMPXCHG8B };
                self.s.emit(opcode, self.target.word_size as u16, [first]);
            }
            _ => {
                let opcode = if inst.opcode == op::ATOMIC_ADD { x::XADD } else { x::XCHG };
                let value = self.reg(third, ty);
                let address = self.address(second, 0);
                self.emit(opcode, size, first, NONE, address.storing(value));
            }
        }
    }
}
