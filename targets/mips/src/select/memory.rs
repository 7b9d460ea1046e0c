//! Loads, stores and atomic operations.

use machine::Selector;
use mir::generic::{CompareExchange, Load, Prefetch, Store, Update};
use mir::{Access, Inst, Kind, Operand, Order, Ty, op};

use super::Select;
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
            _ => self.gpr(base),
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
            _ if access.is_aligned => Op::Lw,
            _ => Op::LoadUnaligned,
        };
        let base = self.base(base, offset, access);
        self.s.emit(own::Memory { op, value: result, base, offset });
        self.fence_if(access.order >= Order::AcquireRelease);
    }

    #[inline]
    pub(super) fn store(&mut self, Store { ty, access, value, base, offset }: Store) {
        let (op, value) = match (ty, access.log2_bytes) {
            (Ty::F64, _) => (Op::Sdc1, self.register(value, ty)),
            (Ty::F32, _) if !value.is_constant() => (Op::Swc1, self.register(value, ty)),
            (_, 0) => (Op::Sb, self.gpr(value)),
            (_, 1) => (Op::Sh, self.gpr(value)),
            _ if access.is_aligned => (Op::Sw, self.gpr(value)),
            _ => (Op::StoreUnaligned, self.gpr(value)),
        };
        let base = self.base(base, offset, access);
        self.fence_if(access.order >= Order::AcquireRelease);
        self.s.emit(own::Memory { op, value, base, offset });
        self.fence_if(access.order == Order::Sequential);
    }

    /// Selects `inst` if it is a fence, a prefetch or an atomic update, and says whether it was.
    pub(super) fn ordering(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::FENCE => self.fence_if(true),
            op::PREFETCH => {
                let Prefetch { address, for_writing, .. } = inst.parts();
                let address = self.gpr(address);
                self.s.emit(own::Prefetch { address, for_writing });
            }
            op::COMPARE_EXCHANGE => {
                let CompareExchange { access, old, address, expected, new, .. } = inst.parts();
                let [address, expected, new] = [address, expected, new].map(|it| self.gpr(it));
                self.between_fences(access, own::Exchange { old, address, expected, new }.into());
            }
            op::ATOMIC_SWAP => self.update(inst.parts(), Op::AtomicSwap, 0),
            op::ATOMIC_ADD => self.update(inst.parts(), Op::Atomic, Op::Addu as u16),
            op::ATOMIC_AND => self.update(inst.parts(), Op::Atomic, Op::And as u16),
            op::ATOMIC_OR => self.update(inst.parts(), Op::Atomic, Op::Or as u16),
            op::ATOMIC_XOR => self.update(inst.parts(), Op::Atomic, Op::Xor as u16),
            _ => return false,
        }
        true
    }

    fn update(
        &mut self,
        Update { access, old, address, value, .. }: Update,
        op: Op,
        operation: u16,
    ) {
        let (address, value) = (self.gpr(address), self.gpr(value));
        self.between_fences(access, own::Update { op, operation, old, address, value }.into());
    }

    fn between_fences(&mut self, access: Access, inst: Inst) {
        self.fence_if(access.order >= Order::AcquireRelease);
        self.s.emit(inst);
        self.fence_if(access.order >= Order::AcquireRelease);
    }
}
