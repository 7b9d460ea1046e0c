//! Comparisons, and the branches, booleans and choices that follow from them.

use machine::Selector;
use mir::generic::{self, Binary, Branch, Compare, Extend, Load, PairCompare};
use mir::{Cond, Operand, Ty, op};

use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::{Cc, Length, Mode, Size, views as own};

/// The narrow integer that a value is the extension of.
#[derive(Clone, Copy)]
struct Narrow {
    size: Size,
    is_signed: bool,
    /// The load that gives it, or else the register that holds it.
    place: Result<Load, Operand>,
}

impl Select<'_, '_> {
    #[inline]
    pub(super) fn branch(&mut self, Branch { test, a, b, target }: Branch) {
        let cc = self.set_flags(test.cond, test.ty, a, b);
        self.s.emit(own::Branch { cc, target });
    }

    pub(super) fn compare_pair(&mut self, pair: PairCompare) {
        let cc = self.subtract_pairs(pair);
        self.s.emit(own::Set { cc, result: pair.result });
    }

    pub(super) fn compare(&mut self, Compare { test, result, a, b, .. }: Compare) {
        let cc = self.set_flags(test.cond, test.ty, a, b);
        let (tests, join) = match cc {
            Cc::EAndNp => ([Cc::E, Cc::Np], x::AND),
            Cc::NeOrP => ([Cc::Ne, Cc::P], x::OR),
            _ => return self.s.emit(own::Set { cc, result }),
        };
        let [first, second] = tests.map(|cc| {
            let half = self.s.vreg(Ty::S32);
            self.s.emit(own::Set { cc, result: half });
            half
        });
        self.emit(join, Size::Long, result, first, second.into());
    }

    pub(super) fn choose(&mut self, select: generic::Select) {
        let generic::Select { ty, test, result, a, b, if_true: yes, if_false: no } = select;
        let (yes, no) = (self.register(yes, ty), self.register(no, ty));
        let cc = self.set_flags(test.cond, test.ty, a, b);
        let mode = Mode::scaled(Length::of(ty) as u8) | cc;
        self.emit(x::CMOV, Mode::moving(ty).size(), result, no, Source { mode, ..yes.into() });
    }

    /// Sets the flags, and gives the test of them that means `cond`.
    #[inline]
    fn set_flags(&mut self, cond: Cond, ty: Ty, a: Operand, b: Operand) -> Cc {
        let Some(cc) = Cc::of(cond) else { return self.set_flags(cond.swapped(), ty, b, a) };
        if ty.is_int() {
            return self.compare_integers(cond, cc, ty, a, b);
        } else if self.target.is_x87(ty) {
            self.compare_x87(ty, a, b);
        } else {
            self.packed(ty).compare_scalars(a, b);
        }
        cc
    }

    fn compare_integers(&mut self, cond: Cond, cc: Cc, ty: Ty, a: Operand, b: Operand) -> Cc {
        let size = Size::of(ty);
        let Some(constant) = self.s.signed(b, ty).filter(|&value| i32::try_from(value).is_ok())
        else {
            if let (Some(load), None) = (self.whole_load(a, ty), self.whole_load(b, ty)) {
                let b = self.register(b, ty);
                let address = self.address_in(load);
                self.emit_on(x::CMP, size, address.storing(b));
            } else {
                self.binary(x::CMP, ty, NONE, a, b);
            }
            return cc;
        };
        if cond.is_equality()
            && let Some(equal) = self.fused_equality(ty, a, constant)
        {
            return if cond == Cond::Eq { equal } else { equal.inverse() };
        }
        // Sign extension keeps both orders, and zero extension only the unsigned one.
        let fits = |narrow: &Narrow| match narrow.is_signed {
            true => narrow.size.truncate(constant) == constant,
            false => !cond.is_signed() && constant >> (8 * narrow.size.bytes()) == 0,
        };
        let (size, place) = match self.narrow(a, ty).filter(fits) {
            Some(narrow) => (narrow.size, narrow.place),
            None => (size, self.whole_load(a, ty).ok_or(a)),
        };
        match place {
            Ok(load) => {
                let address = self.address_in(load);
                self.emit_on(x::CMP, size, address.storing(b));
            }
            Err(value) => {
                let value = self.register(value, ty);
                let (opcode, second) = if constant == 0 { (x::TEST, value) } else { (x::CMP, b) };
                self.emit(opcode, size, NONE, value, second.into());
            }
        }
        cc
    }

    /// Where the operation that gives `value` can set the flags instead, does that, and gives the
    /// test of them that means `value == constant`.
    #[inline]
    fn fused_equality(&mut self, ty: Ty, value: Operand, constant: i64) -> Option<Cc> {
        let inst = self.s.sole_definition(value, ty)?;
        if let (Some(pair), 0) = (inst.view(), constant) {
            return Some(self.subtract_pairs(pair).inverse());
        }
        let Binary { opcode, a, b, .. } = inst.view()?;
        let second = self.s.signed(b, ty);
        match (opcode, constant) {
            (op::AND, 0) => self.test(ty, a, b),
            (op::AND, _) if second == Some(constant) && constant.count_ones() == 1 => {
                self.test(ty, a, b);
                return Some(Cc::Ne);
            }
            (op::OR, 0) => {
                let unread = self.s.vreg(ty);
                self.commutative(x::OR, ty, unread, a, b);
            }
            // With zero, the comparison would come back here, as often as there are operations.
            (op::XOR, 0) if second != Some(0) => {
                return Some(self.compare_integers(Cond::Eq, Cc::E, ty, a, b));
            }
            _ => return None,
        }
        Some(Cc::E)
    }

    #[inline]
    fn narrow(&self, value: Operand, ty: Ty) -> Option<Narrow> {
        if let Some(load) = self.s.foldable_load(value) {
            let access = load.access;
            let size = Size::from_log2(access.log2_bytes);
            let narrow = Narrow { size, is_signed: access.signed, place: Ok(load) };
            return (access.bytes() < ty.bytes()).then_some(narrow);
        }
        let Extend { opcode, value: inner, bits, .. } =
            self.s.sole_definition(value, ty)?.view()?;
        let size = Size::from_log2((bits / 8).ilog2() as u8);
        let load = self.s.foldable_load(inner).filter(|load| load.access.bytes() >= size.bytes());
        let is_nameable = load.is_some() || size != Size::Byte || self.target.is_64_bit();
        let narrow = Narrow { size, is_signed: opcode == op::SEXT, place: load.ok_or(inner) };
        (is_nameable && size.bytes() < ty.bytes()).then_some(narrow)
    }

    /// Sets ZF if `a & b` is zero.
    fn test(&mut self, ty: Ty, a: Operand, b: Operand) {
        let mask = self.s.signed(b, ty);
        if let (Some(load), Some(mask @ 0..=0xff)) = (self.s.foldable_load(a), mask) {
            let (address, mask) = (self.address_in(load), Operand::small(mask as i16));
            return self.emit_on(x::TEST, Size::Byte, address.storing(mask));
        }
        let ty = if matches!(mask, Some(0..=0xffff_ffff)) { Ty::S32 } else { ty };
        let source: Source = match self.whole_load(a, ty) {
            Some(load) if self.is_immediate(b, ty) => self.address_in(load).storing(b),
            _ => return self.binary(x::TEST, ty, NONE, a, b),
        };
        self.emit_on(x::TEST, Size::of(ty), source);
    }

    /// A subtraction leaves the flags right for `<` and `>=`.
    fn subtract_pairs(&mut self, pair: PairCompare) -> Cc {
        let (PairCompare { test, a_low, a_high, b_low, b_high, .. }, ty) = (pair, self.target.word);
        let (a_low, a_high) = (self.register(a_low, ty), self.register(a_high, ty));
        let (b_low, b_high) = (self.source(b_low, ty), self.source(b_high, ty));
        self.emit(x::CMP, Size::of(ty), NONE, a_low, b_low);
        self.define(x::SBB, ty, a_high, b_high);
        Cc::of(test.cond).expect("an integer condition needs no exchange")
    }
}
