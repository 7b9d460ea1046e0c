//! Loads and stores with their address modes, and atomic operations.

use machine::Selector;
use mir::generic::{
    Binary, CompareExchange, Load, PairAccess, PairExchange, Prefetch, Store, Two, Update,
};
use mir::{Access, Inst, Kind, Operand, Order, Role, Ty, op};

use super::{Select, is_direct};
use crate::inst::{Extend, Modifier, Op, Shift, is_wide, views as own};
use crate::regs::ZR;

/// An addend may lead out of its symbol. One below this stays within the reach of the code model.
const LARGEST_ADDEND: i64 = 1 << 19;

impl Select<'_, '_> {
    /// Whether [`Op::Address`] can add `offset` to `base` for free.
    #[inline]
    pub(super) fn takes_offset(&self, base: Operand, offset: i64) -> bool {
        let is_fixed = base.slot().is_some() || self.s.symbol(base).is_some_and(is_direct);
        is_fixed && (0..LARGEST_ADDEND).contains(&offset)
    }

    #[inline]
    pub(super) fn load(&mut self, Load { ty, access, result, base, offset }: Load) {
        self.access([Op::Load, Op::Ldar, Op::LdrX, Op::LdrW], ty, access, result, base, offset);
    }

    #[inline]
    pub(super) fn store(&mut self, store: Store) {
        if self.s.needs.is_stepped || store.ty.is_vector() || !self.store_lane(store) {
            self.store_register(store);
        }
    }

    #[inline]
    pub(super) fn store_register(
        &mut self,
        Store { mut ty, access, mut value, base, offset }: Store,
    ) {
        if value.vreg().is_none() {
            if ty.is_float() {
                ty = if is_wide(ty) { Ty::S64 } else { Ty::S32 };
            }
            value =
                if ty.is_int() { self.reg_or_zero(value, ty) } else { self.register(value, ty) };
        } else if ty.is_vector() {
            value = self.start_of(value);
        }
        self.access([Op::Store, Op::Stlr, Op::StrX, Op::StrW], ty, access, value, base, offset);
    }

    #[inline(always)]
    fn access(
        &mut self,
        [plain, ordered, by_x, by_w]: [Op; 4],
        ty: Ty,
        access: Access,
        value: Operand,
        mut base: Operand,
        offset: i32,
    ) {
        let aux = access.aux(ty);
        if access.order > Order::Relaxed {
            let address = self.whole_address(base, offset);
            return self.s.emit(own::Ordered { op: ordered, aux, value, address });
        }
        match base.kind() {
            Kind::Slot(_) => {}
            Kind::Symbol(_) if self.reaches_in_page(base, offset, access) => {}
            Kind::VReg(_) if offset == 0 => {
                let sum = self.s.address_sum(base, Ty::S64).filter(|sum| !sum.b.is_constant());
                if let Some(sum) = sum.filter(|_| self.s.is_never_offset(base)) {
                    let (base, index, extend, is_scaled) = self.indexed(sum, access);
                    let (op, modifier) = match extend {
                        Some(extend) => (by_w, extend.and_shift(is_scaled.into())),
                        None => (by_x, if is_scaled { Modifier::SCALED } else { Modifier::NONE }),
                    };
                    return self.s.emit(own::Indexed { op, aux, value, base, index, modifier });
                }
            }
            _ => base = self.register(base, Ty::S64),
        }
        self.s.emit(own::Memory { op: plain, aux, value, base, offset });
    }

    /// `base + offset` in a register.
    pub(super) fn whole_address(&mut self, base: Operand, offset: i32) -> Operand {
        if self.takes_offset(base, offset.into()) {
            return self.offset(Op::Address, base, offset);
        }
        let base = self.register(base, Ty::S64);
        if offset == 0 { base } else { self.offset(Op::Offset, base, offset) }
    }

    /// Whether the access can hold the low bits of the address, of which it drops the lowest.
    fn reaches_in_page(&self, symbol: Operand, offset: i32, access: Access) -> bool {
        self.takes_offset(symbol, offset.into())
            && offset.trailing_zeros() >= access.log2_bytes.into()
            && self.s.symbol(symbol).is_some_and(|it| it.log2_align >= access.log2_bytes)
    }

    /// The base of `sum`, its index, how that is extended, and whether it counts elements.
    fn indexed(&mut self, sum: Binary, access: Access) -> (Operand, Operand, Option<Extend>, bool) {
        let Binary { a: mut base, b: mut index, .. } = sum;
        let unscaled = |value| {
            let (inner, shift, amount) = self.as_shift(&self.s.sole_definition(value, Ty::S64)?)?;
            (shift == Shift::Left && amount == access.log2_bytes.into()).then_some(inner)
        };
        let mut inner = unscaled(index);
        if inner.is_none()
            && let Some(other) = unscaled(base)
        {
            (base, inner) = (index, Some(other));
        }
        index = inner.unwrap_or(index);
        let extension = self.as_extension(index, Ty::S64).filter(|(_, extend)| extend.bits == 32);
        index = extension.map_or(index, |(narrow, _)| narrow);
        let [base, index] = [base, index].map(|value| self.register(value, Ty::S64));
        (base, index, extension.map(|(_, extend)| extend), inner.is_some())
    }

    /// Selects `inst` if it is a fence, a prefetch, an access of a pair or an atomic update, and
    /// says whether it was.
    #[inline]
    pub(super) fn ordering(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::LOAD_PAIR | op::ATOMIC_LOAD_PAIR | op::STORE_PAIR => self.access_pair(inst.parts()),
            op::LOAD_TWO | op::STORE_TWO => self.access_two(inst.parts()),
            op::FENCE => self.barrier_if(true),
            op::PREFETCH => self.prefetch(inst.parts()),
            op::COMPARE_EXCHANGE => self.compare_exchange(inst.parts()),
            op::COMPARE_EXCHANGE_PAIR => {
                let PairExchange { ty, access, list } = inst.parts();
                self.s.set_roles(list, [Role::EARLY; 2]);
                self.s.emit(own::PairExchange { aux: access.aux(ty), list });
            }
            op::ATOMIC_SWAP => self.update(inst.parts(), Op::Swp, Op::AtomicSwap),
            op::ATOMIC_ADD => self.update(inst.parts(), Op::Ldadd, Op::AtomicAdd),
            op::ATOMIC_AND => self.update(inst.parts(), Op::Ldclr, Op::AtomicAnd),
            op::ATOMIC_OR => self.update(inst.parts(), Op::Ldset, Op::AtomicOr),
            op::ATOMIC_XOR => self.update(inst.parts(), Op::Ldeor, Op::AtomicXor),
            _ => return false,
        }
        true
    }

    fn barrier_if(&mut self, is_needed: bool) {
        if is_needed {
            self.s.emit(Op::DmbIsh.bare());
        }
    }

    fn access_two(&mut self, Two { opcode, mut ty, access, first, second, base, offset }: Two) {
        let base = if base.slot().is_some() { base } else { self.register(base, Ty::S64) };
        if first.is_constant() && second.is_constant() && ty.is_float() {
            ty = if is_wide(ty) { Ty::S64 } else { Ty::S32 };
        }
        let op = if opcode == op::LOAD_TWO { Op::LoadTwo } else { Op::StoreTwo };
        let [first, second] = [first, second].map(|value| match ty.is_int() {
            true => self.reg_or_zero(value, ty),
            false => self.register(value, ty),
        });
        self.s.emit(own::Pair { op, aux: access.aux(ty), first, second, base, offset });
    }

    /// A pair has no ordered form, and may pass an earlier `stlr`, so barriers stand in.
    fn access_pair(&mut self, PairAccess { opcode, ty, access, low, high, address }: PairAccess) {
        let base = self.register(address, Ty::S64);
        let (op, [first, second]) = match opcode {
            op::STORE_PAIR => (Op::Stp, [low, high].map(|half| self.register(half, Ty::S64))),
            _ => (Op::Ldp, [low, high]),
        };
        self.barrier_if(access.order == Order::Sequential);
        self.s.emit(own::Pair { op, aux: access.aux(ty), first, second, base, offset: 0 });
        self.barrier_if(access.order >= Order::AcquireRelease);
    }

    /// Locality 3 keeps the line in the first cache and 1 in the third. Zero streams it.
    fn prefetch(&mut self, Prefetch { address, for_writing, locality, .. }: Prefetch) {
        let policy = if locality == 0 { 1 } else { (3 - locality.min(3)) << 1 };
        let sum = self.s.foldable::<Binary>(address, op::ADD, Ty::S64);
        let near = sum.and_then(|sum| Some((sum.a, self.s.signed(sum.b, Ty::S64)?)));
        let (base, offset) = near.filter(|it| it.1 & !0x7ff8 == 0).unwrap_or((address, 0));
        let (operation, address) =
            (u32::from(for_writing) << 4 | policy, self.register(base, Ty::S64));
        self.s.emit(own::Prefetch { operation, address, doublewords: offset as u32 / 8 });
    }

    fn compare_exchange(&mut self, exchange: CompareExchange) {
        let CompareExchange { ty, access, old, address, expected, new } = exchange;
        let (address, expected) = (self.register(address, Ty::S64), self.register(expected, ty));
        let (new, aux) = (self.reg_or_zero(new, ty), access.aux(ty));
        match self.cpu.has_lse {
            true => self.s.emit(own::CompareAndSwap { aux, old, expected, new, address }),
            false => self.s.emit(own::Exchange { aux, old, address, expected, new }),
        }
    }

    fn update(&mut self, update: Update, native: Op, looped: Op) {
        let Update { ty, access, old, address, value, .. } = update;
        let (address, mut value) = (self.register(address, Ty::S64), self.reg_or_zero(value, ty));
        let op = if self.cpu.has_lse { native } else { looped };
        if op == Op::Ldclr {
            let inverse = self.s.vreg(ty);
            self.emit_unshifted(Op::Orn, ty, inverse, ZR, value);
            value = inverse;
        }
        self.s.emit(own::Update { op, aux: access.aux(ty), old, address, value });
    }
}
