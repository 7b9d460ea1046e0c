//! What is known of the upper bits of integer registers, so that most extensions emit nothing.
//!
//! For a block's parameter, a fact is a promise that every jump there keeps.
//!
//! Each register has two numbers: how many low bits it is the zero extension of, and the same for the
//! sign. They are set when it is defined, from its operands' own, so they cost no walk.
//!
//! ```text
//! %1 = load.u8 %0      zero from 8
//! %2 = lshr %1, 4      zero from 4, and so sign from 5
//! zext i8 %2 to i32    is %2, and so is sext
//! ```

use cranelift_entity::EntityRef;
use mir::generic::{Extend, Load};
use mir::op::{ADD, AND, ASHR, COMPARE, LOAD, LSHR, MUL, OR, SEXT, SHL, SUB, XOR, ZEXT};
use mir::{Access, Block, Operand, Ty, VReg};

use super::Builder;
use crate::UpperHalf;

/// What is known of a virtual register, within the width of its own type.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    /// The index of its definition. That of a parameter means nothing.
    pub def: u32,
    /// It is the zero extension of this many bits.
    zero_from: u8,
    /// It is the sign extension of this many bits.
    sign_from: u8,
    /// For a parameter, the same two of all its arguments so far.
    seen: [u8; 2],
    /// It is the sum of an address and a constant, and that does not wrap around.
    is_inside: bool,
}

impl Facts {
    #[inline]
    pub fn new(def: u32, ty: Ty) -> Self {
        // Nothing is known of what is wider than this.
        let bits = ty.bits().min(128) as u8;
        Self { def, zero_from: bits, sign_from: bits, seen: [0, 1], is_inside: false }
    }
}

impl Builder<'_> {
    /// Read as `ty`, the value is the zero extension of this many bits.
    #[inline]
    pub(crate) fn zero_from(&self, value: Operand, ty: Ty) -> u32 {
        match (value.vreg(), self.function.signed(value, ty)) {
            (Some(vreg), _) if self.function.vregs[vreg].bits() >= ty.bits() => {
                u32::from(self.facts[vreg.index()].zero_from).min(ty.bits())
            }
            (Some(vreg), _) if self.extends_signs() && self.facts[vreg.index()].zero_from < 32 => {
                self.facts[vreg.index()].zero_from.into()
            }
            (_, Some(constant)) => (64 - constant.leading_zeros()).min(ty.bits()),
            _ => ty.bits(),
        }
    }

    /// Read as `ty`, the value is the sign extension of this many bits.
    #[inline]
    pub(crate) fn sign_from(&self, value: Operand, ty: Ty) -> u32 {
        match (value.vreg(), self.function.signed(value, ty)) {
            (Some(vreg), _)
                if self.function.vregs[vreg].bits() >= ty.bits() || self.extends_signs() =>
            {
                let facts = self.facts[vreg.index()];
                u32::from(facts.sign_from.min(facts.zero_from + 1)).min(ty.bits())
            }
            (_, Some(constant)) => 65 - (constant ^ constant >> 63).leading_zeros(),
            _ => ty.bits(),
        }
    }

    /// Notes that a new register holds the zero extension of `bits`.
    #[inline]
    pub fn known_zero_from(&mut self, value: Operand, bits: u32) -> Operand {
        if let Some(vreg) = value.vreg() {
            let known = &mut self.facts[vreg.index()].zero_from;
            *known = bits.min((*known).into()) as u8;
        }
        value
    }

    #[inline]
    pub(crate) fn known_sign_from(&mut self, value: Operand, bits: u32) -> Operand {
        if let Some(vreg) = value.vreg() {
            let known = &mut self.facts[vreg.index()].sign_from;
            *known = bits.min((*known).into()) as u8;
        }
        value
    }

    #[inline]
    pub(crate) fn is_inside(&self, sum: Operand) -> bool {
        self.facts(sum).is_some_and(|facts| facts.is_inside)
    }

    /// `bytes` past a pointer, in the same object.
    pub(crate) fn offset_inside(&mut self, base: Operand, bytes: i64) -> Operand {
        // The two constants become one.
        let is_sure =
            self.sum_with_constant(base, self.rules.word).is_none() || self.is_inside(base);
        let sum = self.offset(base, bytes);
        if let Some(vreg) = sum.vreg().filter(|_| is_sure && (1..1 << 31).contains(&bytes)) {
            self.facts[vreg.index()].is_inside = true;
        }
        sum
    }

    #[inline]
    pub(crate) fn extends_signs(&self) -> bool {
        self.rules.upper_half == UpperHalf::Sign
    }

    /// The low half of a value, with its sign above it if [`UpperHalf::Sign`] asks for that.
    #[inline]
    pub(crate) fn narrowed(&mut self, value: Operand) -> Operand {
        if !self.extends_signs()
            || value.vreg().is_none_or(|vreg| self.function.vregs[vreg] != Ty::S64)
            || self.sign_from(value, Ty::S64) <= 32
            || self.sink.records()
        {
            return value;
        }
        let ty = Ty::S32;
        let low = self.define_by(ty, |result| Extend { opcode: SEXT, ty, result, value, bits: 32 });
        self.known_zero_from(low, self.zero_from(value, ty));
        self.known_sign_from(low, self.sign_from(value, ty))
    }

    /// Makes an `S32` the `S64` that is its zero extension, if its definition leaves that anyway.
    #[inline]
    pub(crate) fn widen_in_place(&mut self, value: Operand) -> bool {
        let Some(vreg) = value.vreg().filter(|_| self.rules.upper_half == UpperHalf::Zeros) else {
            return false;
        };
        let facts = &mut self.facts[vreg.index()];
        let clears = self.function.insts.get(facts.def as usize).is_some_and(|inst| {
            matches!(
                inst.opcode,
                LOAD | ADD | SUB | MUL | AND | OR | XOR | SHL | LSHR | ASHR | ZEXT | COMPARE
            ) && inst.result() == value
                && inst.ty() == Ty::S32
        });
        if clears {
            (self.function.vregs[vreg], facts.sign_from) = (Ty::S64, 64);
        }
        clears
    }

    /// Makes the load of an `S32` extend its sign to an `S64`, for all its users.
    #[inline]
    pub(crate) fn widen_load(&mut self, value: Operand) -> bool {
        let Some((vreg, load)) = value.vreg().zip(self.defined_by::<Load>(value, LOAD)) else {
            return false;
        };
        let access = Access { signed: true, ..load.access };
        let widens = self.function.vregs[vreg] == Ty::S32
            && access.bytes() == 4
            && access.is_plain()
            && access.is_aligned;
        if widens {
            let facts = &mut self.facts[vreg.index()];
            self.function.insts[facts.def as usize].replace(Load { ty: Ty::S64, access, ..load });
            (self.function.vregs[vreg], facts.zero_from) = (Ty::S64, 64);
        }
        widens
    }

    /// Has each jump extend its argument for `param`, which is a new parameter of `bits`.
    pub(crate) fn promise_extension(&mut self, signed: bool, param: Operand, bits: u32) {
        match signed {
            true => self.known_sign_from(param, bits),
            false => self.known_zero_from(param, bits),
        };
    }

    /// An argument for `param`, extended as that has promised.
    pub(crate) fn argument_for(&mut self, param: VReg, mut value: Operand) -> Operand {
        let (ty, facts) = (self.function.vregs[param], self.facts[param.index()]);
        if !ty.is_int() {
            return value;
        } else if u32::from(facts.zero_from) < ty.bits() {
            value = self.zero_extend(ty, value, facts.zero_from.into());
        } else if u32::from(facts.sign_from) < ty.bits() {
            value = self.sign_extend(ty, value, facts.sign_from.into());
        }
        let known = [self.zero_from(value, ty), self.sign_from(value, ty)];
        self.facts[param.index()].seen = [0, 1].map(|at| facts.seen[at].max(known[at] as u8));
        value
    }

    /// Gives the parameters of `block` what holds of all their arguments. No jump there may follow.
    pub(crate) fn settle_params(&mut self, block: Block) {
        for param in self.function.blocks[block].params() {
            if self.function.vregs[param].is_int() {
                let facts = &mut self.facts[param.index()];
                [facts.zero_from, facts.sign_from] = facts.seen;
            }
        }
    }
}
