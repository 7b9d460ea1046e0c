//! Loads, stores and atomic operations.

use machine::Selector;
use mir::generic::{CompareExchange, Load, Prefetch, Store, Update};
use mir::{Access, Inst, Kind, Operand, Order, Ty, op};

use super::{Select, by_width};
use crate::inst::{Op, fits_signed, views as own};

impl Select<'_> {
    /// A base from which the encoder can reach the offset with `$at` alone.
    #[inline]
    fn base(&mut self, base: Operand, offset: i32, access: Access) -> Operand {
        match base.kind() {
            Kind::VReg(_) | Kind::Slot(_) => base,
            Kind::Symbol(_) if access.is_aligned && (!self.cpu.pic || fits_signed(offset)) => {
                self.reaches_data();
                base
            }
            _ => self.pointer(base),
        }
    }

    #[inline]
    fn fence_if(&mut self, needed: bool) {
        if needed {
            self.s.emit(Inst::new(Op::Sync.opcode(), 0, []));
        }
    }

    #[inline]
    pub(super) fn load(&mut self, Load { ty, access, result, base, offset }: Load) {
        let op = match (ty, access.log2_bytes, access.signed) {
            (Ty::F32, ..) => Op::Lwc1,
            (Ty::F64, ..) => Op::Ldc1,
            (_, 0, true) => Op::Lb,
            (_, 0, false) => Op::Lbu,
            (_, 1, true) => Op::Lh,
            (_, 1, false) => Op::Lhu,
            (Ty::S64, 2, false) => Op::Lwu,
            (_, 2, _) if access.is_aligned => Op::Lw,
            _ if access.is_aligned => Op::Ld,
            _ => Op::LoadUnaligned.sized(ty),
        };
        let base = self.base(base, offset, access);
        self.s.emit(own::Memory { op, access, value: result, base, offset });
        self.fence_if(access.order >= Order::AcquireRelease);
    }

    #[inline]
    pub(super) fn store(&mut self, Store { ty, access, value, base, offset }: Store) {
        let int = if access.log2_bytes == 3 { Ty::S64 } else { Ty::S32 };
        let (op, value) = match access.log2_bytes {
            // The bits of a constant are cheaper to make in a general register.
            _ if ty.is_float() && !(value.is_constant() && ty.bits() <= self.cpu.word.bits()) => {
                (by_width(ty, Op::Swc1, Op::Sdc1), self.register(value, ty))
            }
            0 => (Op::Sb, self.low_bits(value, int)),
            1 => (Op::Sh, self.low_bits(value, int)),
            _ if access.is_aligned || ty.is_float() => {
                (Op::Sw.sized(int), self.low_bits(value, int))
            }
            _ => (Op::StoreUnaligned.sized(int), self.low_bits(value, int)),
        };
        let base = self.base(base, offset, access);
        self.fence_if(access.order >= Order::AcquireRelease);
        self.s.emit(own::Memory { op, access, value, base, offset });
        self.fence_if(access.order == Order::Sequential);
    }

    /// Selects `inst` if it is a fence, a prefetch or an atomic update, and says whether it was.
    pub(super) fn ordering(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::FENCE => self.fence_if(true),
            op::PREFETCH => {
                let Prefetch { address, for_writing, .. } = inst.parts();
                let address = self.pointer(address);
                self.s.emit(own::Prefetch { address, for_writing });
            }
            op::COMPARE_EXCHANGE => {
                let CompareExchange { ty, access, old, address, expected, new } = inst.parts();
                let (address, expected) = (self.pointer(address), self.gpr(expected, ty));
                let new = self.low_bits(new, ty);
                let exchange = own::Exchange { ty, old, address, expected, new };
                self.between_fences(access, exchange.into());
            }
            op::ATOMIC_SWAP => self.update(inst.parts(), None),
            op::ATOMIC_ADD => self.update(inst.parts(), Some(Op::Addu)),
            op::ATOMIC_AND => self.update(inst.parts(), Some(Op::And)),
            op::ATOMIC_OR => self.update(inst.parts(), Some(Op::Or)),
            op::ATOMIC_XOR => self.update(inst.parts(), Some(Op::Xor)),
            _ => return false,
        }
        true
    }

    fn update(&mut self, Update { ty, access, old, address, value, .. }: Update, by: Option<Op>) {
        let (op, operation) = by.map_or((Op::AtomicSwap, 0), |by| (Op::Atomic, by.sized(ty) as u8));
        let (address, value) = (self.pointer(address), self.gpr(value, ty));
        self.between_fences(access, own::Update { op, ty, operation, old, address, value }.into());
    }

    fn between_fences(&mut self, access: Access, inst: Inst) {
        self.fence_if(access.order >= Order::AcquireRelease);
        self.s.emit(inst);
        self.fence_if(access.order >= Order::AcquireRelease);
    }
}
