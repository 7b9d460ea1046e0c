//! Loads, stores and atomic operations. Fences follow the psABI's mapping of C's orders.

use machine::Selector;
use mir::generic::{CompareExchange, Load, Store, Update};
use mir::{Access, Inst, Operand, Order, Ty, op};

use super::Select;
use crate::immediate::halves;
use crate::inst::{Kind, Op, views as own};

/// The bits `aq` and `rl`.
fn order_bits(access: Access) -> i32 {
    if access.order >= Order::AcquireRelease { 3 } else { 0 }
}

#[inline]
fn kind(access: Access) -> Kind {
    if access.is_plain() { Kind::Plain } else { Kind::Fixed }
}

impl Select<'_, '_> {
    /// A base that the encoder can reach, and the offset from it.
    #[inline]
    fn address(&mut self, base: Operand, offset: i32) -> (Operand, i32) {
        if base.vreg().is_some() || base.slot().is_some() || self.takes_offset(base, offset.into())
        {
            return (base, offset);
        }
        let Some(address) = self.s.signed(base, self.word) else {
            return (self.register(base, self.word), offset);
        };
        let address = address.wrapping_add(offset.into());
        let low = halves(address as i32).1;
        (self.word_in_register(address.wrapping_sub(low.into())), low)
    }

    #[inline]
    fn fence_if(&mut self, is_needed: bool, op: Op) {
        if is_needed {
            self.s.emit(Inst::new(op.opcode(), 0, []));
        }
    }

    #[inline]
    pub(super) fn load(&mut self, Load { ty, access, result, base, offset }: Load) {
        let op = match (access.log2_bytes, access.signed) {
            (0, true) => Op::Lb,
            (0, false) => Op::Lbu,
            (1, true) => Op::Lh,
            (1, false) => Op::Lhu,
            (2, false) if ty == Ty::S64 => Op::Lwu,
            (2, true) if ty == Ty::S64 => Op::Lw,
            _ => Op::accesses(ty)[0],
        };
        let (base, offset) = self.address(base, offset);
        self.fence_if(access.order == Order::Sequential, Op::Fence);
        self.s.emit(own::Memory { op, kind: kind(access), value: result, base, offset });
        self.fence_if(access.order >= Order::AcquireRelease, Op::FenceAcquire);
    }

    #[inline]
    pub(super) fn store(&mut self, Store { mut ty, access, value, base, offset }: Store) {
        if ty.is_float() && value.is_constant() && ty.bytes() <= self.word.bytes() {
            ty = if ty == Ty::F32 { Ty::S32 } else { Ty::S64 };
        }
        let (op, value) = match ty.is_float() {
            true => (Op::Fsw.sized(ty), self.register(value, ty)),
            false => {
                let op = [Op::Sb, Op::Sh, Op::Sw, Op::Sd][usize::from(access.log2_bytes)];
                (op, self.gpr(value, if value.is_constant() { ty } else { self.word }))
            }
        };
        let (base, offset) = self.address(base, offset);
        self.fence_if(access.order >= Order::AcquireRelease, Op::FenceRelease);
        self.s.emit(own::Memory { op, kind: kind(access), value, base, offset });
        self.fence_if(access.order == Order::Sequential, Op::Fence);
    }

    /// Selects `inst` if it is a fence or an atomic update, and says whether it was.
    pub(super) fn ordering(&mut self, inst: &Inst) -> bool {
        if inst.opcode == op::FENCE {
            self.fence_if(true, Op::Fence);
        } else if let Some(CompareExchange { ty, access, old, address, expected, new }) =
            inst.view()
        {
            let (address, expected) = (self.gpr(address, self.word), self.extended(expected, ty));
            let (op, new, order) = (Op::ExchangeW.sized(ty), self.gpr(new, ty), order_bits(access));
            self.s.emit(own::Exchange { op, old, address, expected, new, order });
        } else if let Some(Update { opcode, ty, access, old, address, value }) = inst.view() {
            let op = match opcode {
                op::ATOMIC_SWAP => Op::AmoswapW,
                op::ATOMIC_ADD => Op::AmoaddW,
                op::ATOMIC_AND => Op::AmoandW,
                op::ATOMIC_OR => Op::AmoorW,
                _ => Op::AmoxorW,
            };
            let (address, value) = (self.gpr(address, self.word), self.gpr(value, ty));
            let (op, order) = (op.sized(ty), order_bits(access));
            self.s.emit(own::Update { op, old, address, value, order });
        } else {
            return false;
        }
        true
    }
}
