//! The lanes and halves of vectors: finding where one already lies, and filling them.

use mir::generic::{Binary, ExtractLane, InsertLane, Unary};
use mir::{Operand, Ty, op};

use super::{NONE, Select, Simd, half};
use crate::inst::neon::Op;
use crate::regs::DOUBLE_VECTOR;

impl Select<'_> {
    /// A scalar as it was before it last moved between a core register and a single.
    pub(super) fn before_move(&self, value: Operand) -> Operand {
        let moved = self.s.definition(value).and_then(|inst| inst.view::<Unary>());
        let moved = moved.filter(|it| matches!(it.opcode, op::FLOAT_TO_BITS | op::BITS_TO_FLOAT));
        moved.map_or(value, |it| it.value)
    }

    /// The vector whose lane of `bits` is the low bits of a scalar, and that lane.
    pub(super) fn lane_holding(&self, value: Operand, bits: u32) -> Option<(Operand, u32)> {
        let ExtractLane { ty, vector, lane, .. } =
            self.s.defined_by(self.before_move(value), op::EXTRACT_LANE)?;
        (ty.lane_bits() >= bits).then(|| (vector, lane * ty.lane_bits() / bits))
    }

    /// Puts a scalar of up to 32 bits in every lane.
    pub(super) fn duplicate(&self, ty: Ty, value: Operand) -> Simd {
        if let Some((vector, lane)) = self.lane_holding(value, ty.lane_bits()) {
            return Simd::new(Op::DupLane, ty, [vector]).numbered(lane);
        }
        let earlier = Some(self.before_move(value)).filter(|_| ty.lane_bits() == 32);
        let value = earlier.unwrap_or(value);
        let is_single = value.vreg().is_some_and(|vreg| self.s.function.vregs[vreg] == Ty::F32);
        Simd::new(if is_single { Op::DupLane } else { Op::DupCore }, ty, [value])
    }

    /// The instruction that makes a value of 64 bits for one user, or else a copy of it.
    fn making_half(&self, value: Operand) -> Simd {
        let inst = self.s.definition(value).filter(|_| self.s.has_one_use(value));
        let simd = inst.and_then(|inst| self.as_simd(&inst)).map(|simd| self.fuse(simd));
        simd.filter(|it| !it.operation.row().accumulates).unwrap_or(Simd::moving(value))
    }

    pub(super) fn concat(&mut self, Binary { result, a: low, b: high, .. }: Binary) {
        match high.is_none() {
            true => self.emit_simd(result, self.making_half(low)),
            false => self.emit_halves(result, [low, high].map(|it| self.making_half(it))),
        }
    }

    /// If this insertion is the last of those that replace a whole half: the one instruction that makes
    /// that half, and the vector before them.
    fn filled_half(&self, last: InsertLane) -> Option<(Simd, Operand)> {
        if last.ty.lane_bits() == 64 {
            return Some((Simd::moving(last.value), last.vector));
        }
        let is_second_word = last.ty.lane() == Ty::S32 && last.ty.lane_bits() == 32;
        let before =
            self.s.definition(last.vector).filter(|_| is_second_word && last.lane % 2 == 1)?;
        let (first, rest) = match before.opcode {
            _ if before.ty() != last.ty => return None,
            op::LOW_LANE if last.lane == 1 => (before.parts::<Unary>().value, NONE),
            op::INSERT_LANE => Some(before.parts::<InsertLane>())
                .filter(|it| it.lane + 1 == last.lane)
                .map(|it| (it.value, it.vector))?,
            _ => return None,
        };
        let simd = match [first, last.value].map(|word| self.lane_holding(word, 32)) {
            [Some((vector, lane)), next] if lane % 2 == 0 && next == Some((vector, lane + 1)) => {
                Simd::moving(half(vector, lane == 2))
            }
            _ => Simd::new(Op::FromWords, DOUBLE_VECTOR, [first, last.value]),
        };
        Some((simd, rest))
    }

    pub(super) fn insert_lane(&mut self, insert: InsertLane) {
        let InsertLane { ty, result, vector, value, lane } = insert;
        let is_in_upper = |it: InsertLane| it.lane * it.ty.lane_bits() >= 64;
        let Some((simd, rest)) = self.filled_half(insert) else {
            if !self.load_lane(insert) {
                let sources = [vector, self.before_move(value)];
                self.emit_simd(result, Simd::new(Op::SetLane, ty, sources).numbered(lane));
            }
            return;
        };
        let earlier = self.s.defined_by::<InsertLane>(rest, op::INSERT_LANE);
        let lower = earlier.filter(|&it| is_in_upper(insert) && !is_in_upper(it));
        match lower.and_then(|it| self.filled_half(it)) {
            Some((low, _)) => self.emit_halves(result, [low, simd]),
            None if ty.bits() == 64 || rest.is_none() => self.emit_simd(result, simd),
            None => {
                let kept = self.vector_register(rest, 128);
                self.emit_half(result, simd, is_in_upper(insert), kept);
            }
        }
    }
}
