//! What is known of the lanes of a vector, from the instruction that makes it.

use mir::generic::{Binary, ExtractHalf, Permute, ResizeLanes, Widen};
use mir::{Inst, Operand, Ty, op};

use super::Packed;

/// How many instructions a question goes back through.
const DEEPEST: u32 = 4;

/// Where a byte of a vector comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Traced {
    Zero,
    Byte(Operand, usize),
}

impl Packed<'_, '_, '_> {
    /// Follows a byte back through a shuffle, and then a mask.
    pub(super) fn traced_byte(&self, mut value: Operand, mut at: usize) -> Traced {
        let byte_of = |constant, ty: Ty, at: usize| {
            Some(*self.s.function.constants.bytes(constant, ty.bytes() as usize)?.get(at)?)
        };
        if let Some(Permute { ty, a, b, picks, .. }) = self.s.defined_by(value, op::SHUFFLE)
            && let Some(pick) = byte_of(picks, ty, at).map(u32::from)
            && pick < 2 * ty.bytes()
        {
            (value, at) = (if pick < ty.bytes() { a } else { b }, (pick % ty.bytes()) as usize);
        }
        let mask = self.s.defined_by::<Binary>(value, op::AND);
        match mask.and_then(|Binary { ty, a, b, .. }| Some((a, byte_of(b, ty, at)?))) {
            _ if value == Operand::ZERO => Traced::Zero,
            Some((_, 0)) => Traced::Zero,
            Some((masked, u8::MAX)) => Traced::Byte(masked, at),
            _ => Traced::Byte(value, at),
        }
    }

    /// Each lane of a constant `ty`, zero-extended.
    pub(super) fn constant_lanes(
        &self,
        value: Operand,
        ty: Ty,
    ) -> Option<impl Iterator<Item = u64> + use<>> {
        let (bytes, width) = (
            self.s.function.constants.bytes(value, ty.bytes() as usize)?,
            ty.lane_bits() as usize / 8,
        );
        let lane = move |at: usize| {
            bytes[at * width..][..width]
                .iter()
                .rev()
                .fold(0, |lane, &byte| lane << 8 | u64::from(byte))
        };
        Some((0..ty.lanes() as usize).map(lane))
    }

    /// What every lane of a constant `ty` holds.
    pub(super) fn uniform(&self, value: Operand, ty: Ty) -> Option<u64> {
        let mut lanes = self.constant_lanes(value, ty)?;
        lanes.next().filter(|&first| lanes.all(|lane| lane == first))
    }

    /// The instruction that makes `value` or a vector that it is a half of, and that as a `ty`.
    fn maker(&self, mut value: Operand, ty: Ty) -> Option<(Inst, Ty)> {
        while let Some(ExtractHalf { vector, .. }) = self.s.defined_by(value, op::EXTRACT_HALF) {
            value = vector;
        }
        self.s.definition(value).map(|inst| (inst, ty.with_bits(inst.ty().bits())))
    }

    fn amount(&self, shift: &Inst) -> u32 {
        self.s.signed(shift.parts::<Binary>().b, Ty::S32).unwrap_or(0) as u32
    }

    /// Each lane of `value`, read as a `ty`, is the zero extension of this many bits.
    pub(super) fn unsigned_bits(&self, value: Operand, ty: Ty) -> u32 {
        self.unsigned_bits_within(value, ty, DEEPEST)
    }

    fn unsigned_bits_within(&self, value: Operand, ty: Ty, depth: u32) -> u32 {
        let width = ty.lane_bits();
        if let Some(lanes) = self.constant_lanes(value, ty) {
            return 64 - lanes.fold(0, |all, lane| all | lane).leading_zeros();
        }
        let Some((inst, ty)) = self.maker(value, ty).filter(|_| depth > 0) else { return width };
        let value = inst.result();
        let both = || {
            let Binary { a, b, .. } = inst.parts();
            [a, b].map(|value| self.unsigned_bits_within(value, ty, depth - 1))
        };
        match inst.opcode {
            op::AND => both().into_iter().min().unwrap_or(width),
            op::OR | op::XOR => both().into_iter().max().unwrap_or(width),
            op::SHUFFLE => {
                let is_clear = |at| self.traced_byte(value, at) == Traced::Zero;
                let used = (0..ty.bytes() as usize).filter(|&at| !is_clear(at));
                used.map(|at| at as u32 % (width / 8) * 8 + 8).max().unwrap_or(0)
            }
            _ if inst.ty() != ty => width,
            op::UMIN => both().into_iter().min().unwrap_or(width),
            op::ADD => width.min(both().into_iter().max().unwrap_or(width) + 1),
            op::MUL => width.min(both().into_iter().sum()),
            op::LSHR => {
                let bits = self.unsigned_bits_within(inst.parts::<Binary>().a, ty, depth - 1);
                bits.saturating_sub(self.amount(&inst))
            }
            op::ZEXT_LANES => inst.parts::<ResizeLanes>().bits,
            op::WIDEN_ZERO => {
                let narrow = Ty::VECTORS[width.ilog2() as usize - 4];
                self.unsigned_bits_within(inst.parts::<Widen>().vector, narrow, depth - 1)
            }
            _ => width,
        }
    }

    /// The same for a sign extension.
    pub(super) fn signed_bits(&self, value: Operand, ty: Ty) -> u32 {
        let width = ty.lane_bits();
        if let Some(lanes) = self.constant_lanes(value, ty) {
            let lanes = lanes.map(|lane| (lane << (64 - width)) as i64 >> (64 - width));
            return 65 - lanes.fold(0, |all, lane| all | (lane ^ lane >> 63)).leading_zeros();
        }
        let own =
            self.maker(value, ty).filter(|(inst, ty)| inst.ty() == *ty).and_then(|(inst, _)| {
                Some(match inst.opcode {
                    op::ASHR => width - self.amount(&inst),
                    op::SEXT_LANES => inst.parts::<ResizeLanes>().bits,
                    op::WIDEN_SIGN => width / 2,
                    op::COMPARE | op::FROM_MASK | op::WIDEN_MASK => 1,
                    _ => return None,
                })
            });
        own.unwrap_or(width).min(self.unsigned_bits(value, ty) + 1)
    }
}
