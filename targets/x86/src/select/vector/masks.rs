//! Mask registers: operations on them, and instructions under them.
//!
//! A mask of fewer than 16 lanes is worked on as a word, and its spare bits may be anything.

use machine::Selector;
use mir::generic::{Binary, Compare, ExtractHalf, SelectLanes, Unary};
use mir::{Cond, Inst, Lane, Operand, Ty, op};

use super::{Op, Packed};
use crate::inst::vector::{self, Layout, Operation, Quirks, Tie, Width};
use crate::inst::{self as x, Length, Mode, Size};

impl Packed<'_, '_, '_> {
    /// The mask register for the lanes at hand.
    pub(super) fn mask(&mut self, mask: Operand) -> Operand {
        let ty = self.ty.with_lane(Lane::S1);
        self.at(ty).reg(mask)
    }

    pub(super) fn on_masks(&mut self, inst: &Inst) -> Option<Operand> {
        let (lanes, int) =
            (self.ty.lanes() as u8, if self.size() == Size::Quad { Ty::S64 } else { Ty::S32 });
        Some(match inst.opcode {
            op::MASK_TO_BITS => {
                let mask = inst.parts::<Unary>().value;
                self.signs_in_general(mask)
                    .unwrap_or_else(|| self.make_as(int, self.own(x::KMOV_OUT), &[mask]))
            }
            op::BITS_TO_MASK => {
                let bits = self.register(inst.parts::<Unary>().value, int);
                let is_loaded = self.load_of(bits, self.ty.bytes()).is_some();
                self.make(self.own(if is_loaded { x::KMOV } else { x::KMOV_IN }), &[bits])
            }
            op::EXTRACT_HALF => {
                let (ExtractHalf { vector, .. }, ty) = (inst.parts(), self.ty);
                let mut whole = self.at(ty.with_bits(2 * ty.bits()));
                whole.make_as(ty, whole.own(x::KSHIFTR).with(lanes), &[vector])
            }
            op::TARGET_PURE => self.intrinsic(inst.parts()),
            op::CONCAT => self.concat_masks(inst.parts()),
            _ => self.combine_masks(inst.view()?),
        })
    }

    /// `pmovmskb` and its kin take the signs of lanes straight to a general register.
    fn signs_in_general(&mut self, mask: Operand) -> Option<Operand> {
        let Compare { test, a, b, .. } = self.s.defined_by(mask, op::COMPARE)?;
        let fits = test.ty.bits() < 512 && test.ty.lane_bits() != 16;
        (fits && (test.cond, b) == (Cond::Slt, Operand::ZERO))
            .then(|| self.at(test.ty).sign_mask(a))
    }

    fn concat_masks(&mut self, Binary { ty, a: low, b: high, .. }: Binary) -> Operand {
        // A comparison clears the bits for which it has no lanes.
        let is_clean = self.s.defined_by::<Compare>(low, op::COMPARE).is_some();
        let half = ty.lanes() as u8 / 2;
        if is_clean && high == Operand::ZERO {
            return self.make(self.own(x::KMOV), &[low]);
        } else if half >= 8 {
            return self.make(self.own(x::KUNPCK), &[high, low]);
        }
        let low = if is_clean {
            low
        } else {
            self.make(self.own(x::KAND), &[low, Operand::small((1 << half) - 1)])
        };
        if high == Operand::ZERO {
            return low;
        }
        let high = self.make(self.own(x::KSHIFTL).with(half), &[high]);
        self.make(self.own(x::KOR), &[low, high])
    }

    fn combine_masks(&mut self, Binary { opcode, ty, a, b, .. }: Binary) -> Operand {
        for (one, other) in [(a, b), (b, a)].into_iter().filter(|_| opcode == op::AND) {
            if let Some(inverse) = self.s.complemented(one) {
                return self.make(self.own(x::KANDN), &[inverse, other]);
            } else if let Some(Compare { test, a, b, .. }) = self.s.foldable(one, op::COMPARE, ty) {
                let other = self.reg(other);
                let compared = self.at(test.ty).compare_to_mask(test.cond, a, b);
                let masked = self.at(test.ty).put_mask_on(compared, other, None);
                return masked.unwrap_or_else(|| self.make(self.own(x::KAND), &[compared, other]));
            }
        }
        match opcode {
            op::AND => self.make(self.own(x::KAND), &[a, b]),
            op::OR => self.make(self.own(x::KOR), &[a, b]),
            _ if b == Operand::ALL_ONES => self.make(self.own(x::KNOT), &[a]),
            _ => self.make(self.own(x::KXOR), &[a, b]),
        }
    }

    pub(super) fn mask_of_lanes(&mut self, lanes: Operand) -> Operand {
        self.compare_to_mask(Cond::Ne, lanes, Operand::ZERO)
    }

    pub(super) fn lanes_of_mask(&mut self, mask: Operand) -> Operand {
        let test =
            self.s.defined_by::<Compare>(mask, op::COMPARE).filter(|_| self.s.has_one_use(mask));
        let is_direct = |it: &Compare| {
            matches!(it.test.cond, Cond::Eq | Cond::Sgt | Cond::Slt) || it.test.cond.is_float()
        };
        if let Some(Compare { test, a, b, .. }) = test.filter(is_direct)
            && test.ty.of_integers() == self.ty
            && self.length() < Length::Z
        {
            return self.at(test.ty).compare_to_lanes(test.cond, a, b);
        }
        let mask = self.mask(mask);
        match self.has(self.own(x::PMOVM2)) {
            true => self.make(self.own(x::PMOVM2), &[mask]),
            false => {
                self.under_mask(self.own(x::MOVDQU), mask, Operand::ZERO, &[Operand::ALL_ONES])
            }
        }
    }

    /// An operation under a mask, where the lanes that are off come from `others`.
    pub(super) fn masking(
        &self,
        operation: Operation,
        mask: Operand,
        others: Operand,
    ) -> Operation {
        match others {
            Operand::ZERO => Operation { mask, mode: operation.mode | Mode::ZEROING, ..operation },
            _ => Operation { mask, tie: Tie::Merging, ..operation },
        }
    }

    /// The result of such an operation, which is not `Ternary`.
    fn under_mask(
        &mut self,
        op: Op,
        mask: Operand,
        others: Operand,
        sources: &[Operand],
    ) -> Operand {
        let ty = self.ty;
        let result = self.s.vreg(ty);
        let operation = self.masking(self.operation(op, result), mask, others);
        let all = [&[others], sources].concat();
        self.complete(operation, &all[usize::from(others == Operand::ZERO)..], true);
        result
    }

    /// Puts `mask` on the last instruction, if that made `value` and can take one. `others` is a
    /// register or zero, and nothing for a result that is itself a mask.
    fn put_mask_on(
        &mut self,
        value: Operand,
        mask: Operand,
        others: Option<Operand>,
    ) -> Option<Operand> {
        let last = *self
            .s
            .function
            .insts
            .last()
            .filter(|it| it.result() == value && vector::is_vector(it.opcode))?;
        let row = vector::row(last.opcode);
        let is_lanewise = matches!(
            row.layout,
            Layout::Unary
                | Layout::Binary
                | Layout::Commutative
                | Layout::Ternary
                | Layout::Digit(_)
        );
        let mut plain = is_lanewise.then(|| Operation::of(&last))?;
        let fits = plain.mask.is_none()
            && (plain.mode.length(), row.variant(plain.mode).lane) == (self.length(), self.size())
            && row.reg == Width::Part(1)
            && !row.has(Quirks::UNMASKED | Quirks::DISTINCT)
            && row.has(Quirks::TO_MASK) == others.is_none()
            && plain.opcode != x::PBLENDM
            && self.has_evex_for(&plain);
        match others.filter(|_| fits) {
            None | Some(Operand::ZERO) => {}
            Some(others) if row.layout == Layout::Ternary => {
                (plain.sources[0] == others).then_some(())?;
            }
            Some(others) => plain.sources = [others, plain.sources[0], plain.sources[1]],
        }
        let masked =
            others.map_or(Operation { mask, ..plain }, |others| self.masking(plain, mask, others));
        masked.inst().filter(|_| fits)?;
        self.s.function.insts.pop();
        self.put(masked);
        Some(value)
    }

    pub(super) fn select_lanes(
        &mut self,
        SelectLanes { mut mask, mut if_set, mut if_clear, .. }: SelectLanes,
    ) -> Operand {
        if let Some(extreme) = self.extreme(mask, if_set, if_clear) {
            return extreme;
        } else if let Some(inverse) =
            self.s.complemented(mask).filter(|_| if_clear != Operand::ZERO)
        {
            (mask, if_set, if_clear) = (inverse, if_clear, if_set);
        }
        let mask = self.mask(mask);
        let others = if if_clear == Operand::ZERO { if_clear } else { self.reg(if_clear) };
        let is_own = |it: &Inst| {
            it.ty().bits() == self.ty.bits() && it.ty().is_vector() && !self.makes_no_vector(it)
        };
        if let Some(inner) =
            self.s.definition(if_set).filter(|it| self.s.has_one_use(if_set) && is_own(it))
        {
            let count = self.s.function.vregs.len();
            let value = self.at(inner.ty()).compute(&inner);
            let is_new =
                |value: &Operand| value.vreg().is_some_and(|it| it.as_u32() as usize >= count);
            if let Some(masked) =
                value.filter(is_new).and_then(|it| self.put_mask_on(it, mask, Some(others)))
            {
                return masked;
            }
            if_set = value.unwrap_or(if_set);
        }
        self.blend_under(mask, if_set, others)
    }

    pub(super) fn blend_under(
        &mut self,
        mask: Operand,
        if_set: Operand,
        others: Operand,
    ) -> Operand {
        let (ty, mask) = (self.ty, self.mask(mask));
        if others == Operand::ZERO {
            return self.under_mask(self.own(x::MOVDQU), mask, others, &[if_set]);
        }
        let result = self.s.vreg(ty);
        self.complete(
            Operation { mask, ..self.operation(self.own(x::PBLENDM), result) },
            &[others, if_set],
            true,
        );
        result
    }

    /// Whether an instruction must stay where it is, or has a result of another type than its own.
    fn makes_no_vector(&self, inst: &Inst) -> bool {
        !op::descriptor(inst.opcode).traits.is_empty()
            || matches!(
                inst.opcode,
                op::SELECT | op::COPY | op::CONCAT | op::EXTRACT_HALF | op::LOW_LANE
            )
    }
}
