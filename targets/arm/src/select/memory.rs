//! Loads, stores and atomics. Barriers follow the usual mapping of C11 to ARMv7: one before a
//! release, and one after an acquire or a sequentially consistent store.

use machine::Selector;
use mir::generic::{
    Binary, CompareExchange, Load, PairAccess, PairExchange, Prefetch, Store, Two, Update,
};
use mir::{Access, Inst, Opcode, Operand, Order, Place, Role, Slot, Ty, op};

use super::Select;
use crate::inst::{views as own, *};
use crate::regs;
use crate::subtarget::M_PROFILE;

/// The load and the store.
#[inline]
fn opcodes(ty: Ty, access: Access) -> (Opcode, Opcode) {
    match (access.log2_bytes, access.signed) {
        _ if ty.is_float() => (VLDR, VSTR),
        (0, false) => (LDRB, STRB),
        (0, true) => (LDRSB, STRB),
        (1, false) => (LDRH, STRH),
        (1, true) => (LDRSH, STRH),
        _ => (LDR, STR),
    }
}

impl Select<'_> {
    pub(super) fn load(&mut self, Load { ty, access, result, base, offset }: Load) {
        let load = self.access(opcodes(ty, access).0, access, result, base, offset);
        self.s.emit(load);
        self.barrier_if(access.order >= Order::AcquireRelease);
    }

    pub(super) fn store(&mut self, Store { ty, access, value, base, offset }: Store) {
        let ty = if ty == Ty::F32 && value.is_constant() { Ty::S32 } else { ty };
        let value = self.register(value, ty);
        let store = self.access(opcodes(ty, access).1, access, value, base, offset);
        self.barrier_if(access.order >= Order::AcquireRelease);
        self.s.emit(store);
        self.barrier_if(access.order == Order::Sequential);
    }

    /// The encoder joins them if the allocator leaves them side by side.
    pub(super) fn two(&mut self, Two { opcode, ty, access, first, second, base, offset }: Two) {
        let base = if base.slot().is_some() { base } else { self.core(base) };
        let (opcode, values) = match opcode {
            op::LOAD_TWO => (LDR, [first, second]),
            _ => (STR, [first, second].map(|value| self.register(value, ty))),
        };
        for (value, number) in values.into_iter().zip([offset, offset + 4]) {
            let (joinable, index) = (own::Joinable(access.is_aligned), Operand::NONE);
            self.s.emit(own::Memory { opcode, joinable, value, base, index, number });
        }
    }

    /// Lets the allocator load stack arguments where they are needed, and never spill them, if
    /// nothing could change them.
    pub(super) fn repeat_arguments(&mut self) {
        let needs = &self.s.needs;
        let pays = self.cpu.prefers_narrow() && needs.incoming_bytes > 0 && !needs.is_stepped;
        if !pays || needs.has_inline_asm {
            return;
        }
        let argument = |inst: &Inst| {
            let own::Memory { opcode, joinable, value, base, number, .. } = inst.view()?;
            let is_argument = opcode == LDR && joinable.0 && base == Slot::INCOMING.into();
            is_argument.then_some(own::Argument { result: value, area: base, offset: number })
        };
        let exposes = |inst: &Inst| {
            let is_load = matches!(inst.opcode, LDR | LDRB | LDRH | LDRSB | LDRSH | VLDR);
            inst.operands[1] == Slot::INCOMING.into() && !is_load
        };
        if !self.s.function.insts.iter().any(exposes) {
            for inst in &mut self.s.function.insts {
                argument(inst).into_iter().for_each(|argument| inst.replace(argument));
            }
        }
    }

    #[inline]
    fn access(
        &mut self,
        opcode: Opcode,
        access: Access,
        value: Operand,
        base: Operand,
        offset: i32,
    ) -> own::Memory {
        let joinable = own::Joinable(access.is_plain() && access.is_aligned);
        let plain =
            own::Memory { opcode, joinable, value, base, index: Operand::NONE, number: offset };
        if self.cpu.is_thumb1()
            && let Some(access) = self.out_of_narrow_reach(plain)
        {
            return access;
        } else if base.slot().is_some() {
            return plain;
        }
        let may_index = offset == 0 && !matches!(opcode, VLDR | VSTR);
        let sum = if may_index { self.s.foldable::<Binary>(base, op::ADD, Ty::S32) } else { None };
        let Some(Binary { a, b, .. }) = sum.filter(|sum| !sum.b.is_constant()) else {
            let is_indexed = self.cpu.is_thumb1() && matches!(opcode, LDRSB | LDRSH);
            let index = if is_indexed { self.core(Operand::ZERO) } else { Operand::NONE };
            return own::Memory { base: self.core(base), index, ..plain };
        };
        let most = match opcode {
            _ if self.cpu.is_thumb() => 3,
            LDR | STR | LDRB | STRB => 31,
            _ => 0,
        };
        let scaled = |base, index| {
            let (index, Shift { kind, amount }) = self.shifted(index)?;
            (kind == ShiftKind::Left && amount <= most).then_some((base, index, amount))
        };
        let (base, index, amount) = scaled(a, b).or_else(|| scaled(b, a)).unwrap_or((a, b, 0));
        own::Memory {
            base: self.core(base),
            index: self.core(index),
            number: amount.into(),
            ..plain
        }
    }

    /// Another way to make an access for which Thumb-1 has no offset. Only words are reached from
    /// the stack pointer, and signed loads need an index.
    fn out_of_narrow_reach(&mut self, mut access: own::Memory) -> Option<own::Memory> {
        let own::Memory { opcode, base, number: offset, .. } = access;
        let fits = |offset: i32| offset == 0 || narrow_offset(opcode, offset).is_some();
        if base.slot().is_some() && !matches!(opcode, LDR | STR) {
            access.number = if fits(offset & 31) { offset & 31 } else { 0 };
            access.base = self.s.vreg(Ty::S32);
            let (result, number) = (access.base, offset - access.number);
            self.s.emit(own::WithNumber { opcode: SLOT_ADDRESS, result, base, number });
            if !matches!(opcode, LDRSB | LDRSH) {
                return Some(access);
            }
        } else if base.slot().is_some() || fits(offset) {
            return None;
        }
        let index = self.int(access.number as u32);
        Some(own::Memory {
            base: self.core(access.base),
            index: self.core(index),
            number: 0,
            ..access
        })
    }

    #[inline]
    fn barrier_if(&mut self, is_needed: bool) {
        if is_needed {
            let option = if self.cpu.has(M_PROFILE) { FULL_SYSTEM } else { INNER_SHAREABLE };
            self.s.emit(own::System { opcode: DMB, option });
        }
    }

    /// Selects `inst` if it is a fence, a prefetch, an access of a pair or an atomic update, and
    /// says whether it was.
    pub(super) fn ordering(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::FENCE => self.barrier_if(true),
            op::PREFETCH => {
                let address = self.core(inst.parts::<Prefetch>().address);
                self.s.emit(own::Preload { address });
            }
            op::LOAD_PAIR => self.access_pair(LDRD, inst.parts()),
            op::STORE_PAIR => self.access_pair(STRD, inst.parts()),
            op::ATOMIC_LOAD_PAIR => self.access_pair(LDREXD, inst.parts()),
            op::COMPARE_EXCHANGE => self.compare_exchange(inst.parts()),
            op::COMPARE_EXCHANGE_PAIR => self.exchange_pair(inst.parts()),
            op::ATOMIC_SWAP if self.cpu.is_thumb1() => self.update(Op::MOV, inst.parts()),
            op::ATOMIC_SWAP => {
                let Update { access, old, address, value, .. } = inst.parts();
                let (address, value) = (self.core(address), self.core(value));
                let log2_bytes = access.log2_bytes.into();
                self.between_barriers(access, own::Swap { log2_bytes, old, address, value }.into());
            }
            op::ATOMIC_ADD => self.update(Op::ADD, inst.parts()),
            op::ATOMIC_AND => self.update(Op::AND, inst.parts()),
            op::ATOMIC_OR => self.update(Op::ORR, inst.parts()),
            op::ATOMIC_XOR => self.update(Op::EOR, inst.parts()),
            _ => return false,
        }
        true
    }

    fn access_pair(&mut self, opcode: Opcode, pair: PairAccess) {
        let (mut first, mut second) = (pair.low, pair.high);
        if opcode == STRD {
            (first, second) = (self.core(first), self.core(second));
        }
        if self.cpu.big_endian {
            (first, second) = (second, first);
        }
        let address = self.core(pair.address);
        self.s.emit(own::Doubleword { opcode, first, second, address });
        if opcode == LDREXD {
            self.s.emit(Inst::new(CLREX, 0, []));
        }
        self.barrier_if(pair.access.order >= Order::AcquireRelease);
    }

    fn between_barriers(&mut self, access: Access, inst: Inst) {
        self.barrier_if(access.order >= Order::AcquireRelease);
        self.s.emit(inst);
        self.barrier_if(access.order >= Order::AcquireRelease);
    }

    fn update(&mut self, operation: Op, Update { access, old, address, value, .. }: Update) {
        let (address, scratch) = (self.core(address), self.s.vreg(Ty::S32));
        let value = if self.cpu.is_thumb1() { self.core(value) } else { self.unshifted(value) };
        let log2_bytes = access.log2_bytes.into();
        let update = own::Update { log2_bytes, old, scratch, address, value, operation };
        self.between_barriers(access, update.into());
    }

    fn compare_exchange(&mut self, exchange: CompareExchange) {
        let CompareExchange { access, old, address, expected, new, .. } = exchange;
        let (address, expected) = (self.core(address), self.unshifted(expected));
        let (new, log2_bytes) = (self.core(new), access.log2_bytes.into());
        let exchange = own::Exchange { log2_bytes, old, address, expected, new };
        self.between_barriers(access, exchange.into());
    }

    fn exchange_pair(&mut self, PairExchange { access, list, .. }: PairExchange) {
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
        for (index, role) in roles.into_iter().enumerate() {
            let value = self.core(self.s.function.items(list)[index].0);
            self.s.function.items_mut(list)[index] = (value, role);
        }
        self.between_barriers(access, own::PairExchange { list }.into());
    }
}
