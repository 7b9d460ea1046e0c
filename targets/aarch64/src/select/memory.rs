//! Loads and stores with their address modes, and atomic operations.

use mir::{Access, Inst, Kind, Operand, Order, Role, Ty, op};

use super::{NOTHING, Select, is_direct};
use crate::inst::{Extend, Op, Shift, is_wide};
use crate::regs::ZR;

/// An addend may lead out of its symbol. One below this stays within the reach of the code model.
const LARGEST_ADDEND: i64 = 1 << 19;

impl Select<'_, '_> {
    /// Whether [`Op::Address`] can add `offset` to `base` for free.
    #[inline]
    pub(super) fn takes_offset(&self, base: Operand, offset: i64) -> bool {
        let is_fixed = base.slot().is_some() || self.symbol(base).is_some_and(|it| is_direct(&it));
        is_fixed && (0..LARGEST_ADDEND).contains(&offset)
    }

    #[inline]
    pub(super) fn access(&mut self, inst: &Inst) {
        let [mut value, mut base, offset, ..] = inst.operands;
        let (mut aux, mut ty, access) = (inst.aux, inst.ty(), inst.access());
        let is_load = inst.opcode == op::LOAD;
        if !is_load && value.vreg().is_none() {
            if ty.is_float() {
                ty = if is_wide(ty) { Ty::S64 } else { Ty::S32 };
                aux = access.aux(ty);
            }
            value = if ty.is_int() { self.reg_or_zero(value, ty) } else { self.reg(value, ty) };
        } else if !is_load && ty.is_float() {
            value = self.in_low_lane(value);
        }
        let [plain, ordered, by_x, by_w] = match is_load {
            true => [Op::Load, Op::Ldar, Op::LdrX, Op::LdrW],
            false => [Op::Store, Op::Stlr, Op::StrX, Op::StrW],
        };
        if access.order > Order::Relaxed {
            if self.takes_offset(base, offset.as_raw().into()) {
                base = self.define(Op::Address, Ty::S64, [base, offset]);
            } else {
                base = self.reg(base, Ty::S64);
                if offset != NOTHING {
                    base = self.define(Op::Offset, Ty::S64, [base, offset]);
                }
            }
            return self.emit(ordered, aux, [value, base]);
        }
        match base.kind() {
            Kind::Slot(_) => {}
            Kind::Symbol(_) if self.reaches_in_page(base, offset.as_raw(), access) => {}
            Kind::VReg(_) if offset == NOTHING => {
                if let Some(sum) = self.s.foldable(base, op::ADD, Ty::S64) {
                    let (base, index, extend, is_scaled) = self.indexed(&sum, access);
                    let (op, mode) = match extend {
                        Some(extend) => (by_w, extend.shifted(is_scaled.into())),
                        None => (by_x, Operand::raw(is_scaled.into())),
                    };
                    return self.emit(op, aux, [value, base, index, mode]);
                }
            }
            _ => base = self.reg(base, Ty::S64),
        }
        self.emit(plain, aux, [value, base, offset]);
    }

    /// Whether the access can hold the low bits of the address, of which it drops the lowest.
    fn reaches_in_page(&self, symbol: Operand, offset: i32, access: Access) -> bool {
        self.takes_offset(symbol, offset.into())
            && offset.trailing_zeros() >= access.log2_bytes.into()
            && self.symbol(symbol).is_some_and(|it| it.log2_align >= access.log2_bytes)
    }

    /// The base of `sum`, its index, how that is extended, and whether it counts elements.
    fn indexed(&mut self, sum: &Inst, access: Access) -> (Operand, Operand, Option<Extend>, bool) {
        let [_, mut base, mut index, ..] = sum.operands;
        let unscaled = |value| {
            let (inner, shift, amount) = self.as_shift(&self.sole_definition(value, Ty::S64)?)?;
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
        let [base, index] = [base, index].map(|value| self.reg(value, Ty::S64));
        (base, index, extension.map(|(_, extend)| extend), inner.is_some())
    }

    /// A pair has no ordered form, and may pass an earlier `stlr`, so barriers stand in.
    pub(super) fn access_pair(&mut self, inst: &Inst) {
        let ([mut low, mut high, address, ..], order) = (inst.operands, inst.access().order);
        let (address, mut op) = (self.reg(address, Ty::S64), Op::Ldp);
        if inst.opcode == op::STORE_PAIR {
            (op, low, high) = (Op::Stp, self.reg(low, Ty::S64), self.reg(high, Ty::S64));
        }
        if order == Order::Sequential {
            self.emit(Op::DmbIsh, 0, []);
        }
        self.emit(op, inst.aux, [low, high, address, NOTHING]);
        if order >= Order::AcquireRelease {
            self.emit(Op::DmbIsh, 0, []);
        }
    }

    /// Locality 3 keeps the line in the first cache and 1 in the third. Zero streams it.
    pub(super) fn prefetch(&mut self, address: Operand, for_writing: bool, locality: i32) {
        let policy = if locality == 0 { 1 } else { (3 - locality.clamp(1, 3)) << 1 };
        let address = self.reg(address, Ty::S64);
        self.emit(Op::Prfm, 0, [Operand::raw(i32::from(for_writing) << 4 | policy), address]);
    }

    pub(super) fn compare_exchange(&mut self, inst: &Inst) {
        let ([old, address, expected, new, ..], ty) = (inst.operands, inst.ty());
        let (address, expected) = (self.reg(address, Ty::S64), self.reg(expected, ty));
        let new = self.reg_or_zero(new, ty);
        match self.cpu.has_lse {
            true => self.emit(Op::Cas, inst.aux, [old, expected, new, address]),
            false => self.emit(Op::CompareExchange, inst.aux, [old, address, expected, new]),
        }
    }

    pub(super) fn compare_exchange_pair(&mut self, inst: &Inst) {
        if let Some(list) = inst.operands[0].list() {
            self.s.function.items_mut(list)[..2].iter_mut().for_each(|old| old.1 = Role::EARLY);
        }
        self.emit(Op::CompareExchangePair, inst.aux, [inst.operands[0]]);
    }

    pub(super) fn update(&mut self, inst: &Inst, native: Op, looped: Op) {
        let ([old, address, value, ..], ty) = (inst.operands, inst.ty());
        let (address, mut value) = (self.reg(address, Ty::S64), self.reg_or_zero(value, ty));
        let op = if self.cpu.has_lse { native } else { looped };
        if op == Op::Ldclr {
            value = self.define(Op::Orn, ty, [ZR, value, Shift::NONE]);
        }
        self.emit(op, inst.aux, [old, address, value]);
    }
}
