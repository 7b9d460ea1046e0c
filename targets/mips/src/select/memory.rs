//! Loads, stores and atomic operations.

use mir::{Inst, Kind, Operand, Order, Ty, op};

use super::MipsSelector;
use crate::inst::{Op, fits_signed};

impl MipsSelector<'_> {
    /// A base and an offset that the encoder can reach with `$at` alone.
    #[inline]
    fn base(&mut self, inst: &Inst) -> (Operand, Operand) {
        let [_, base, offset, ..] = inst.operands;
        let base = match base.kind() {
            Kind::VReg(_) | Kind::Slot(_) => base,
            Kind::Symbol(_)
                if inst.access().is_aligned && (!self.cpu.pic || fits_signed(offset.as_raw())) =>
            {
                self.reaches_data();
                base
            }
            _ => self.gpr(base),
        };
        (base, offset)
    }

    #[inline]
    fn fence_if(&mut self, needed: bool) {
        if needed {
            self.emit(Op::Sync, []);
        }
    }

    #[inline]
    pub(super) fn load(&mut self, inst: &Inst) {
        let access = inst.access();
        let op = match (inst.ty(), access.log2_bytes, access.signed) {
            (Ty::F32, ..) => Op::Lwc1,
            (Ty::F64, ..) => Op::Ldc1,
            (_, 0, true) => Op::Lb,
            (_, 0, false) => Op::Lbu,
            (_, 1, true) => Op::Lh,
            (_, 1, false) => Op::Lhu,
            _ if access.is_aligned => Op::Lw,
            _ => Op::LoadUnaligned,
        };
        let (base, offset) = self.base(inst);
        self.emit(op, [inst.operands[0], base, offset]);
        self.fence_if(access.order >= Order::AcquireRelease);
    }

    #[inline]
    pub(super) fn store(&mut self, inst: &Inst) {
        let (value, access, ty) = (inst.operands[0], inst.access(), inst.ty());
        let (op, value) = match (ty, access.log2_bytes) {
            (Ty::F64, _) => (Op::Sdc1, self.in_vreg(value, ty)),
            (Ty::F32, _) if !value.is_constant() => (Op::Swc1, self.in_vreg(value, ty)),
            (_, 0) => (Op::Sb, self.gpr(value)),
            (_, 1) => (Op::Sh, self.gpr(value)),
            _ if access.is_aligned => (Op::Sw, self.gpr(value)),
            _ => (Op::StoreUnaligned, self.gpr(value)),
        };
        let (base, offset) = self.base(inst);
        self.fence_if(access.order >= Order::AcquireRelease);
        self.emit(op, [value, base, offset]);
        self.fence_if(access.order == Order::Sequential);
    }

    /// Selects `inst` if it is a fence, a prefetch or an atomic update, and says whether it was.
    pub(super) fn atomic(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::FENCE => self.emit(Op::Sync, []),
            op::PREFETCH => {
                // Hint 0 prepares for loads, and hint 1 for stores.
                let hint = Operand::raw((inst.operands[1].as_raw() != 0).into());
                let address = self.gpr(inst.operands[0]);
                self.emit(Op::Pref, [address, hint]);
            }
            op::COMPARE_EXCHANGE => self.update(inst, Op::CompareExchange, 0),
            op::ATOMIC_SWAP => self.update(inst, Op::AtomicSwap, 0),
            op::ATOMIC_ADD => self.update(inst, Op::Atomic, Op::Addu as u16),
            op::ATOMIC_AND => self.update(inst, Op::Atomic, Op::And as u16),
            op::ATOMIC_OR => self.update(inst, Op::Atomic, Op::Or as u16),
            op::ATOMIC_XOR => self.update(inst, Op::Atomic, Op::Xor as u16),
            _ => return false,
        }
        true
    }

    fn update(&mut self, inst: &Inst, op: Op, aux: u16) {
        let mut operands = inst.operands;
        for operand in operands[1..].iter_mut().filter(|operand| !operand.is_none()) {
            *operand = self.gpr(*operand);
        }
        let is_ordered = inst.access().order >= Order::AcquireRelease;
        self.fence_if(is_ordered);
        self.s.emit(op.opcode(), aux, operands);
        self.fence_if(is_ordered);
    }
}
