//! Loads, stores and atomics. x86 orders everything but a store before a later load.

use machine::Selector;
use mir::generic::{
    Binary, CompareExchange, Load, PairAccess, PairExchange, Prefetch, Store, Update,
};
use mir::{Inst, Opcode, Operand, Order, Role, Ty, op};

use super::Select;
use crate::inst as x;
use crate::inst::{Mode, Size, views as own};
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
    pub(super) fn load(&mut self, Load { ty, access, result, base, offset }: Load) {
        let address = self.address(base, offset);
        if ty.is_int() {
            let (opcode, size) = extension(Size::from_log2(access.log2_bytes), access.signed, ty);
            self.emit_from(opcode, size, result, address);
        } else if self.target.is_x87(ty) {
            self.load_cell(ty, result, address);
        } else {
            self.emit_from(x::FMOV, Mode::moving(ty), result, address);
        }
    }

    #[inline]
    pub(super) fn store(&mut self, store @ Store { ty, access, value, base, offset }: Store) {
        if !ty.is_int() {
            return self.store_float(store);
        }
        let size = Size::from_log2(access.log2_bytes);
        if access.order == Order::Sequential {
            let (value, old) = (self.register(value, ty), self.s.vreg(ty));
            let address = self.address(base, offset);
            return self.emit_from(x::XCHG, size, old, address.storing(value));
        }
        let maker = self.s.definition(value);
        if maker.is_some_and(|it| it.opcode == op::EXTRACT_LANE)
            && self.packed(ty).store_lane(store)
        {
            return;
        }
        let plain = (if size == Size::Byte { x::MOVB } else { x::MOV }, value);
        let (opcode, value) =
            maker.and_then(|it| self.update_in_place(store, it.view()?, size)).unwrap_or(plain);
        let value = self.reg_or_immediate(value, if size == Size::Quad { ty } else { Ty::S32 });
        let address = self.address(base, offset);
        self.emit_on(opcode, size, address.storing(value));
    }

    /// For a store of `old op operand` over `old`: the instruction, and the operand.
    #[inline]
    fn update_in_place(
        &self,
        store: Store,
        update: Binary,
        size: Size,
    ) -> Option<(Opcode, Operand)> {
        let Binary { opcode, ty, result, a: old, b: operand } = update;
        let opcode = match opcode {
            op::ADD => x::ADD,
            op::SUB => x::SUB,
            op::AND => x::AND,
            op::OR => x::OR,
            op::XOR => x::XOR,
            _ => return None,
        };
        let load = self.s.foldable_load(old)?;
        let has_byte_register = self.target.is_64_bit() || operand.is_constant();
        let is_in_place = (load.base, load.offset) == (store.base, store.offset)
            && load.access.bytes() == size.bytes()
            && ty.bytes() >= size.bytes()
            && store.access.is_plain()
            && self.s.has_one_use(result)
            && (size != Size::Byte || has_byte_register);
        is_in_place.then_some((opcode, operand))
    }

    fn store_float(&mut self, store @ Store { ty, access, value, base, offset }: Store) {
        let bits = self.s.function.constant(value).filter(|_| matches!(ty, Ty::F32 | Ty::F64));
        let int = if ty == Ty::F32 { Ty::S32 } else { Ty::S64 };
        match (bits, offset.checked_add(4)) {
            (Some(_), _) if int.bits() <= self.target.word.bits() => {
                let value = self.reg_or_immediate(value, int);
                let address = self.address(base, offset);
                self.emit_on(x::MOV, Size::of(int), address.storing(value));
            }
            (Some(bits), Some(upper)) if access.is_plain() => {
                for (half, offset) in [(bits as i32, offset), ((bits >> 32) as i32, upper)] {
                    let (half, address) =
                        (self.s.function.int(half.into()), self.address(base, offset));
                    self.emit_on(x::MOV, Size::Long, address.storing(half));
                }
            }
            _ if self.target.is_x87(ty) => self.store_cell(store),
            _ => self.packed(ty).store(store),
        }
    }

    /// Only a float or vector register takes both words at once. They leave it through the frame.
    fn load_pair(&mut self, PairAccess { low, high, address, .. }: PairAccess) {
        let word = self.target.word;
        let (address, slot) = (self.address(address, 0), self.transfer(0));
        if self.target.has(SSE2) {
            let (load, ty) =
                if word == Ty::S64 { (x::MOVAPS, Ty::V4F32) } else { (x::FMOV, Ty::F64) };
            let both = self.s.vreg(ty);
            self.emit_from(load, Mode::moving(ty), both, address);
            self.emit_on(x::FSTORE, Mode::moving(ty), slot.storing(both));
        } else {
            self.emit_on(x::FILDLL, Size::Implied, address);
            self.emit_on(x::FISTPLL, Size::Implied, slot);
        }
        for (half, offset) in [(low, 0), (high, word.bytes() as i16)] {
            let place = self.transfer(offset);
            self.emit_from(x::MOV, self.target.word_size, half, place);
        }
    }

    /// Selects `inst` if it is a fence, a prefetch, an access of a pair or an atomic update, and
    /// says whether it was.
    #[inline]
    pub(super) fn ordering(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::FENCE if inst.access().order != Order::Sequential => self.bare(op::BARRIER),
            op::FENCE => self.bare(if self.target.has(SSE2) { x::MFENCE } else { x::LOCKED_NOP }),
            op::PREFETCH => {
                let Prefetch { address, locality, .. } = inst.parts();
                let by_locality = [x::PREFETCHNTA, x::PREFETCHT2, x::PREFETCHT1, x::PREFETCHT0];
                let address = self.address(address, 0);
                self.emit_on(by_locality[locality as usize & 3], Size::Implied, address);
            }
            op::ATOMIC_LOAD_PAIR => self.load_pair(inst.parts()),
            op::COMPARE_EXCHANGE => {
                let CompareExchange { ty, access, old, address, expected, new } = inst.parts();
                let (expected, new) = (self.register(expected, ty), self.register(new, ty));
                let (address, size) =
                    (self.address(address, 0), Size::from_log2(access.log2_bytes));
                self.emit(x::CMPXCHG, size, old, expected, address.storing(new));
            }
            op::COMPARE_EXCHANGE_PAIR => {
                let PairExchange { list, .. } = inst.parts();
                let uses = [RDI, RAX, RDX, RBX, RCX].map(Role::use_in);
                self.s.set_roles(list, [RAX, RDX].map(Role::def_in).into_iter().chain(uses));
                let opcode = if self.target.is_64_bit() { x::CMPXCHG16B } else { x::CMPXCHG8B };
                self.s.emit(own::PairExchange { opcode, size: self.target.word_size, list });
            }
            op::ATOMIC_SWAP | op::ATOMIC_ADD => {
                let Update { opcode, ty, access, old, address, value } = inst.parts();
                let opcode = if opcode == op::ATOMIC_ADD { x::XADD } else { x::XCHG };
                let (value, size) = (self.register(value, ty), Size::from_log2(access.log2_bytes));
                let address = self.address(address, 0);
                self.emit_from(opcode, size, old, address.storing(value));
            }
            _ => return false,
        }
        true
    }
}
