//! Moving scalars into and out of the lanes of vectors.

use machine::Selector;
use mir::generic::{InsertLane, Unary};
use mir::{Operand, Ty, op};

use super::vector::{ANY, by_width, shuffle_byte};
use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::Size;
use crate::subtarget::{SSE41, SSSE3};

impl Select<'_, '_> {
    /// An SSE register with `value` in its low lane. Above an integer, the rest is zero.
    pub(super) fn low_lane(&mut self, ty: Ty, value: Operand) -> Operand {
        let lane = ty.lane();
        if lane.is_float() {
            return self.register(value, lane);
        } else if let Some(load) = self.whole_load(value, lane) {
            let (result, address) = (self.s.vreg(ANY), self.address_in(load));
            self.emit_from(x::FMOV, Size::of(lane), result, address);
            return result;
        }
        let register = self.s.vreg(ANY);
        self.enter_sse(lane, register, value);
        register
    }

    pub(super) fn enter_vector(&mut self, ty: Ty, result: Operand, value: Operand) {
        match self.whole_load(value, ty.lane()) {
            Some(load) => {
                let address = self.address_in(load);
                self.emit_from(x::FMOV, Size::of(ty.lane()), result, address);
            }
            None if ty.lane().is_int() => self.enter_sse(ty.lane(), result, value),
            None => {
                let value = self.register(value, ty.lane());
                self.emit_from(x::MOVAPS, Size::Packed, result, value.into());
            }
        }
    }

    /// A register whose low lane is the float `value`.
    pub(super) fn in_low_lane(&mut self, value: Operand, ty: Ty) -> Operand {
        self.s.first_lane_of(value).unwrap_or_else(|| self.register(value, ty))
    }

    pub(super) fn splat(&mut self, ty: Ty, value: Operand) -> Operand {
        let mut low = self.low_lane(ty, value);
        if ty == Ty::V16S8 && self.target.has(SSSE3) {
            let zero = self.register(Operand::ZERO, ty);
            return self.packed(x::PSHUFB, low, zero);
        } else if ty == Ty::V16S8 {
            low = self.packed(x::PUNPCKLBW, low, low);
        }
        if ty.lanes() >= 8 {
            low = self.define(x::PSHUFLW, ANY, NONE, Source::with_byte(low, shuffle_byte([0; 4])));
        }
        self.shuffled(low, if ty.lanes() == 2 { [0, 1, 0, 1] } else { [0; 4] })
    }

    pub(super) fn sign_mask(&mut self, ty: Ty, result: Operand, vector: Operand) {
        let mut vector = self.register(vector, ty);
        if ty == Ty::V8S16 {
            let zero = self.register(Operand::ZERO, ty);
            vector = self.packed(x::PACKSSWB, vector, zero);
        }
        let opcode = by_width(ty, &[x::PMOVMSKB, x::PMOVMSKB, x::MOVMSKPS, x::MOVMSKPD]);
        self.emit_from(opcode, Size::Long, result, vector.into());
    }

    pub(super) fn extract(&mut self, ty: Ty, result: Operand, vector: Operand, lane: u8) {
        let vector = self.register(vector, ty);
        let lanes = if ty.lanes() == 2 { [2, 3, 2, 3] } else { [lane & 3; 4] };
        let (opcode, source) = match ty {
            Ty::V8S16 => (x::PEXTRW, Source::with_byte(vector, lane)),
            Ty::V16S8 if self.target.has(SSE41) => (x::PEXTRB, Source::with_byte(vector, lane)),
            Ty::V16S8 => {
                let pair =
                    self.define(x::PEXTRW, Ty::S32, NONE, Source::with_byte(vector, lane / 2));
                return match lane % 2 {
                    0 => self.emit_from(x::MOVZXB, Size::Long, result, pair.into()),
                    _ => self.emit(x::SHR, Size::Long, result, pair, Operand::small(8).into()),
                };
            }
            Ty::V4F32 | Ty::V2F64 if lane == 0 => (x::MOVAPS, vector.into()),
            Ty::V4F32 | Ty::V2F64 => (x::PSHUFD, Source::with_byte(vector, shuffle_byte(lanes))),
            _ => {
                let low = if lane == 0 { vector } else { self.shuffled(vector, lanes) };
                return self.leave_sse(ty.lane(), result, low);
            }
        };
        self.emit_from(opcode, Size::Long, result, source);
    }

    /// An `INSERT_LANE`, with those before it that nothing else reads, where that is cheaper.
    pub(super) fn insert(&mut self, inst: InsertLane) -> Operand {
        let InsertLane { ty, vector, value, lane, .. } = inst;
        let (lane, has_sse41) = (lane as u8, self.target.has(SSE41));
        let opcode = match ty {
            Ty::V4S32 | Ty::V2S64 if vector == Operand::ZERO && lane == 0 => {
                return self.low_lane(ty, value);
            }
            Ty::V8S16 => x::PINSRW,
            Ty::V16S8 if has_sse41 => x::PINSRB,
            Ty::V4S32 if has_sse41 => x::PINSRD,
            Ty::V4F32 if has_sse41 => {
                let (vector, value) = (self.register(vector, ty), self.register(value, Ty::F32));
                return self.define(x::INSERTPS, ANY, vector, Source::with_byte(value, lane << 4));
            }
            Ty::V16S8 => return self.insert_byte(vector, value, lane),
            _ => return self.build(inst).unwrap_or_else(|| self.merge(ty, vector, value, lane)),
        };
        let (vector, result) = (self.register(vector, ty), self.s.vreg(ty));
        let load = self.s.foldable_load(value).filter(|it| it.access.bytes() * 8 >= ty.lane_bits());
        let source = match load {
            Some(load) => self.address_in(load).storing(Operand::small(lane.into())),
            None => Source::with_byte(self.register(value, Ty::S32), lane),
        };
        self.emit(opcode, Size::Long, result, vector, source);
        result
    }

    /// SSE2 inserts words. The other byte is the one inserted just before, or the vector's own.
    fn insert_byte(&mut self, mut vector: Operand, value: Operand, lane: u8) -> Operand {
        let earlier = self.s.foldable::<InsertLane>(vector, op::INSERT_LANE, Ty::V16S8);
        let mut bytes = [NONE; 2];
        bytes[usize::from(lane % 2)] = self.register(value, Ty::S32);
        if let Some(earlier) = earlier.filter(|it| it.lane == (lane ^ 1).into()) {
            vector = earlier.vector;
            bytes[usize::from(!lane % 2)] = self.register(earlier.value, Ty::S32);
        }
        let vector = self.register(vector, ANY);
        let [low, high] = [0, 1].map(|side| {
            let (is_new, mut byte) = (!bytes[side].is_none(), bytes[side]);
            if !is_new {
                byte = self.define(x::PEXTRW, Ty::S32, NONE, Source::with_byte(vector, lane / 2));
            }
            match (side, is_new) {
                (0, _) => self.define(x::MOVZXB, Ty::S32, NONE, byte.into()),
                (_, true) => self.define(x::SHL, Ty::S32, byte, Operand::small(8).into()),
                (_, false) => self.define(x::AND, Ty::S32, byte, Operand::small(-0x100).into()),
            }
        });
        let (word, result) = (self.define(x::OR, Ty::S32, low, high.into()), self.s.vreg(ANY));
        self.emit(x::PINSRW, Size::Long, result, vector, Source::with_byte(word, lane / 2));
        result
    }

    /// Interleaves the lanes of a vector that insertions have made from a constant or from nothing.
    fn build(&mut self, last: InsertLane) -> Option<Operand> {
        let (ty, mut lanes, mut inst) = (last.ty, [NONE; 4], last);
        for count in 1..=ty.lanes() {
            let InsertLane { vector, value, lane, .. } = inst;
            let lane = &mut lanes[lane as usize];
            *lane = if lane.is_none() { value } else { *lane };
            let start = self.s.foldable::<Unary>(vector, op::LOW_LANE, ty);
            if let Some(start) = start.filter(|_| lanes[1..] != [NONE; 3]) {
                lanes[0] = if lanes[0].is_none() { start.value } else { lanes[0] };
                return Some(self.interleave(ty, &lanes[..ty.lanes() as usize]));
            } else if let Some(bits) = self.s.function.constant(vector).filter(|_| count > 1) {
                for (at, lane) in (0..ty.lanes()).zip(&mut lanes).filter(|it| it.1.is_none()) {
                    *lane = self.s.function.int((bits >> (at * ty.lane_bits())) as i64);
                }
                return Some(self.interleave(ty, &lanes[..ty.lanes() as usize]));
            }
            inst = self.s.foldable(vector, op::INSERT_LANE, ty)?;
        }
        None
    }

    /// A register that starts with these lanes. One that is nothing may be anything.
    fn interleave(&mut self, ty: Ty, lanes: &[Operand]) -> Operand {
        if let [only] = *lanes {
            return self.low_lane(ty, if only.is_none() { Operand::ZERO } else { only });
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let low = self.interleave(ty, low);
        if high.iter().all(|&lane| lane.is_none() || lane == Operand::ZERO && ty == Ty::V4S32) {
            return low;
        }
        let high = self.interleave(ty, high);
        self.packed(
            if lanes.len() as u32 == ty.lanes() { x::MOVLHPS } else { x::UNPCKLPS },
            low,
            high,
        )
    }

    /// Inserts with SSE2 alone, which can replace only the low lane or the high half.
    fn merge(&mut self, ty: Ty, vector: Operand, value: Operand, lane: u8) -> Operand {
        let (mut vector, low) = (self.register(vector, ty), self.low_lane(ty, value));
        if lane == 1 && ty.lanes() == 2 {
            return self.packed(x::MOVLHPS, vector, low);
        }
        let mut exchange = [0, 1, 2, 3];
        exchange.swap(0, lane.into());
        if lane != 0 {
            vector = self.shuffled(vector, exchange);
        }
        let merged = self.s.vreg(ANY);
        self.emit(x::FMERGE, Size::of(ty.lane()), merged, vector, low.into());
        if lane == 0 { merged } else { self.shuffled(merged, exchange) }
    }
}
