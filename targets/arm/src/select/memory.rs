//! Loads, stores and atomics. Barriers follow the usual mapping of C11 to ARMv7: one before a
//! release, and one after an acquire or a sequentially consistent store.

use ir::Result;
use machine::Selector;
use mir::{Inst, Opcode, Operand, Order, Place, Role, Ty, op};

use super::ArmSelector;
use crate::inst::*;
use crate::regs;

impl ArmSelector<'_> {
    pub(super) fn access(&mut self, inst: &Inst) -> Result<()> {
        let [mut value, base, offset, ..] = inst.operands;
        let (access, mut ty, stores) = (inst.access(), inst.ty(), inst.opcode == op::STORE);
        if stores {
            if ty == Ty::F32 && value.is_constant() {
                ty = Ty::S32;
            }
            value = self.register(value, ty)?;
        }
        let (load, store) = match (access.log2_bytes, access.signed) {
            _ if ty.is_float() => (VLDR, VSTR),
            (0, false) => (LDRB, STRB),
            (0, true) => (LDRSB, STRB),
            (1, false) => (LDRH, STRH),
            (1, true) => (LDRSH, STRH),
            _ => (LDR, STR),
        };
        let opcode = if stores { store } else { load };
        let [base, index, number] = self.address(opcode, base, offset)?;
        if stores && access.order >= Order::AcquireRelease {
            self.barrier();
        }
        self.s.emit(opcode, 0, [value, base, index, number]);
        if access.order >= if stores { Order::Sequential } else { Order::AcquireRelease } {
            self.barrier();
        }
        Ok(())
    }

    #[inline]
    fn address(&mut self, opcode: Opcode, base: Operand, offset: Operand) -> Result<[Operand; 3]> {
        if base.slot().is_some() {
            return Ok([base, Operand::NONE, offset]);
        }
        let may_index = offset.as_raw() == 0 && !matches!(opcode, VLDR | VSTR);
        let sum = if may_index { self.s.foldable(base, op::ADD, Ty::S32) } else { None };
        let Some(Inst { operands: [_, a, b, ..], .. }) =
            sum.filter(|sum| !sum.operands[2].is_constant())
        else {
            return Ok([self.core(base)?, Operand::NONE, offset]);
        };
        let most = match opcode {
            _ if self.cpu.is_thumb() => 3,
            LDR | STR | LDRB | STRB => 31,
            _ => 0,
        };
        let scaled = |base, index| {
            let (index, shift) = self.shifted(index)?;
            (shift.kind == ShiftKind::Left && shift.amount <= most).then_some((
                base,
                index,
                shift.amount,
            ))
        };
        let (base, index, amount) = scaled(a, b).or_else(|| scaled(b, a)).unwrap_or((a, b, 0));
        Ok([self.core(base)?, self.core(index)?, Operand::raw(amount.into())])
    }

    pub(super) fn access_pair(&mut self, opcode: Opcode, inst: &Inst) -> Result<()> {
        let [mut first, mut second, address, ..] = inst.operands;
        if opcode == STRD {
            (first, second) = (self.core(first)?, self.core(second)?);
        }
        if self.cpu.big_endian {
            (first, second) = (second, first);
        }
        let address = self.core(address)?;
        self.s.emit(opcode, 0, [first, second, address]);
        if inst.access().order >= Order::AcquireRelease {
            self.barrier();
        }
        Ok(())
    }

    pub(super) fn barrier(&mut self) {
        self.s.emit(DMB, 0, [Operand::raw(INNER_SHAREABLE)]);
    }

    pub(super) fn atomic(&mut self, inst: &Inst) -> Result<()> {
        let access = inst.access();
        let selected = match inst.opcode {
            op::COMPARE_EXCHANGE_PAIR => self.exchange_pair(inst)?,
            _ => self.exclusive_loop(inst, access.log2_bytes.into())?,
        };
        let is_ordered = access.order >= Order::AcquireRelease;
        if is_ordered {
            self.barrier();
        }
        self.s.emit_inst(selected);
        if is_ordered {
            self.barrier();
        }
        Ok(())
    }

    fn exclusive_loop(&mut self, inst: &Inst, size: u16) -> Result<Inst> {
        let [old, address, value, new, ..] = inst.operands;
        let address = self.core(address)?;
        let operation = match inst.opcode {
            op::COMPARE_EXCHANGE => {
                let operands = [old, address, self.unshifted(value)?.0, self.core(new)?];
                return Ok(Inst::new(COMPARE_EXCHANGE, size, operands));
            }
            op::ATOMIC_SWAP => {
                return Ok(Inst::new(ATOMIC_SWAP, size, [old, address, self.core(value)?]));
            }
            op::ATOMIC_ADD => ADD,
            op::ATOMIC_AND => AND,
            op::ATOMIC_OR => ORR,
            _ => EOR,
        };
        let operation = to_operand(operation);
        let operands = [old, self.s.vreg(Ty::S32), address, self.unshifted(value)?.0, operation];
        Ok(Inst::new(ATOMIC_UPDATE, size, operands))
    }

    fn exchange_pair(&mut self, inst: &Inst) -> Result<Inst> {
        let swap = u8::from(self.cpu.big_endian);
        let half = |pair: u8, half: u8| Place::Fixed(regs::core(pair + (half ^ swap)));
        let roles = [
            Role::EarlyDef(half(ExchangePair::OLD, 0)),
            Role::EarlyDef(half(ExchangePair::OLD, 1)),
            Role::use_in(ExchangePair::ADDRESS),
            Role::Use(half(ExchangePair::EXPECTED, 0)),
            Role::Use(half(ExchangePair::EXPECTED, 1)),
            Role::Use(half(ExchangePair::NEW, 0)),
            Role::Use(half(ExchangePair::NEW, 1)),
        ];
        if let Some(list) = inst.operands[0].list() {
            for (index, role) in roles.into_iter().enumerate() {
                let value = self.core(self.s.function.items(list)[index].0)?;
                self.s.function.items_mut(list)[index] = (value, role);
            }
        }
        Ok(Inst::new(COMPARE_EXCHANGE_PAIR, 0, [inst.operands[0]]))
    }
}
