//! The lanes and halves of vectors: finding where one already lies, and moving it.
//!
//! A vector of 64 bits is the lower half of its register, and a float the first lane. So an
//! instruction can read any of those from a wider value that starts with it.

use asimd::Recognise;
use machine::Selector;
use mir::generic::{
    Binary, ExtractHalf, ExtractLane, InsertLane, Interleaved, Load, Move, Store, Unary,
};
use mir::{Inst, Operand, Shuffle, Ty, op};

use super::Select;
use crate::inst::shapes::{integers, resized};
use crate::inst::{Op, is_wide, views as own};

/// The float whose register starts with one lane of a `ty`.
fn holder(ty: Ty) -> Ty {
    if ty.lane_bits() == 64 { Ty::F64 } else { Ty::F32 }
}

impl Select<'_, '_> {
    /// The shuffle of either width that makes `value`. One of 64 bits leaves the upper half open.
    pub(super) fn shuffle_of(&self, value: Operand) -> Option<Shuffle> {
        let inst = self.s.definition(value).filter(|inst| inst.opcode == op::SHUFFLE)?;
        Some(self.s.full_shuffle(&inst))
    }

    /// The earliest value whose register starts with all that matters of this one.
    pub(super) fn start_of(&self, value: Operand) -> Operand {
        let Some(inst) = self.s.definition(value) else { return value };
        let earlier = match inst.opcode {
            op::EXTRACT_HALF if self.as_simd(&inst).is_none() => {
                Some(inst.parts()).filter(|it: &ExtractHalf| !it.is_upper).map(|it| it.vector)
            }
            op::CONCAT => Some(inst.parts()).filter(|it: &Binary| it.b.is_none()).map(|it| it.a),
            op::EXTRACT_LANE | op::BITS_TO_FLOAT | op::LOW_LANE => {
                let scalar = inst.view().map_or(value, |unary: Unary| unary.value);
                let found = self.lane_holding(scalar, inst.ty().lane_bits());
                found.filter(|it| it.1 == 0).map(|it| it.0)
            }
            _ => None,
        };
        earlier.filter(|it| !it.is_constant()).unwrap_or(value)
    }

    /// A vector register that holds the low `bits` of a scalar, and the lane of that size.
    pub(super) fn lane_holding(&self, value: Operand, bits: u32) -> Option<(Operand, u32)> {
        // The bits of a `half` may have anything above them.
        let has_bits = |inst: &Inst| {
            inst.ty().lane_bits() >= bits || inst.opcode == op::FLOAT_TO_BITS && bits == 32
        };
        let inst = self.s.definition(value).filter(has_bits);
        let found = inst.and_then(|inst| match inst.opcode {
            op::EXTRACT_LANE => {
                let ExtractLane { ty, vector, lane, .. } = inst.parts();
                Some((vector, lane * ty.lane_bits() / bits))
            }
            op::FLOAT_TO_BITS | op::BITS_TO_FLOAT => {
                let earlier = inst.parts::<Unary>().value;
                let is_last = |inst: Inst| inst.opcode == op::EXTRACT_LANE;
                match self.s.definition(earlier).is_some_and(is_last)
                    && inst.ty().lane_bits() >= bits
                {
                    true => self.lane_holding(earlier, bits),
                    false => (inst.opcode == op::FLOAT_TO_BITS).then_some((earlier, 0)),
                }
            }
            _ => None,
        });
        let is_float = || value.vreg().is_some_and(|vreg| self.s.function.vregs[vreg].is_float());
        found.filter(|it| !it.0.is_constant()).or_else(|| is_float().then_some((value, 0)))
    }

    /// The register and lane of `bits` that `value` repeats.
    pub(super) fn repeated_lane(&self, value: Operand, bits: u32) -> Option<(Operand, u32)> {
        let value = self.start_of(value);
        if let Some(splat) = self.s.defined_by::<Unary>(value, op::SPLAT) {
            return self.lane_holding(splat.value, bits).filter(|_| splat.ty.lane_bits() == bits);
        }
        let (shuffle, width) = (self.shuffle_of(value)?, (bits / 8) as u8);
        let lane = shuffle.defined().next()?.1 % 16 / width;
        let [source, _] = shuffle.fit(width, |_| lane)?;
        source.vreg().map(|_| (source, lane.into()))
    }

    /// The vector whose upper half is the lower half of `value`.
    pub(super) fn with_upper_half(&self, value: Operand) -> Option<Operand> {
        let value = self.start_of(value);
        if let Some(half) = self.s.defined_by::<ExtractHalf>(value, op::EXTRACT_HALF) {
            return half.is_upper.then_some(half.vector);
        }
        let mut shuffle = self.shuffle_of(value)?;
        shuffle.picks[8..].fill(None);
        Some(shuffle.fit(8, |_| 1)?[0]).filter(|source| source.vreg().is_some())
    }

    pub(super) fn extract_half(
        &mut self,
        ExtractHalf { ty, result, vector, is_upper }: ExtractHalf,
    ) {
        if is_upper {
            let vector = self.vector_register(vector, Ty::V2S64);
            self.emit_immediate(Op::DupLane, Ty::F64.aux(), result, vector, 1);
        } else if let Some(shuffle) = self.shuffle_of(vector).filter(|_| self.s.has_one_use(vector))
        {
            self.shuffle(result, shuffle);
        } else {
            self.copy_start(ty, result, vector);
        }
    }

    /// Gives `result` the first 64 bits of `value`.
    pub(super) fn copy_start(&mut self, ty: Ty, result: Operand, value: Operand) {
        let ty = resized(ty, 64);
        let value = self.vector_register(value, ty);
        self.s.emit(Move { ty, result, value });
    }

    pub(super) fn extract_lane(&mut self, ExtractLane { ty, result, vector, lane }: ExtractLane) {
        let vector = self.vector_register(vector, ty);
        let (op, aux) = match ty.lane() {
            Ty::S32 => (Op::LaneToW, ty),
            Ty::S64 => (Op::LaneToX, ty),
            float if lane == 0 => return self.s.emit(Move { ty: float, result, value: vector }),
            float => (Op::DupLane, float),
        };
        self.emit_immediate(op, aux.aux(), result, vector, lane as i32);
    }

    /// Extends the sign of the low `bits` of `value` as it leaves a vector, if it comes from one.
    pub(super) fn extract_signed(
        &mut self,
        ty: Ty,
        result: Operand,
        value: Operand,
        bits: u32,
    ) -> bool {
        let Some((vector, lane)) = self.lane_holding(value, bits).filter(|_| bits < ty.bits())
        else {
            return false;
        };
        let op = if is_wide(ty) { Op::SignedLaneToX } else { Op::SignedLaneToW };
        self.emit_immediate(op, integers(bits, 128).aux(), result, vector, lane as i32);
        true
    }

    /// The address from which a load can bring `value` straight into a lane of a `ty`.
    fn lane_address(&mut self, value: Operand, ty: Ty) -> Option<Operand> {
        let load =
            self.s.foldable_load(value).filter(|it| it.access.bytes() * 8 == ty.lane_bits())?;
        Some(self.whole_address(load.base, load.offset))
    }

    pub(super) fn insert_lane(
        &mut self,
        InsertLane { ty, result, vector, value, lane }: InsertLane,
    ) {
        if (vector, lane) == (Operand::ZERO, 0) && ty.lane().is_int() && ty.lane_bits() >= 32 {
            // Writing a scalar clears the other lanes.
            return self.enter_vector(ty, result, value);
        }
        let vector = self.register(vector, ty);
        if let Some(address) = self.lane_address(value, ty) {
            self.s.emit(own::LoadLane { ty, result, vector, address, lane });
        } else if let Some((source, source_lane)) = self.lane_holding(value, ty.lane_bits()) {
            self.s.emit(own::InsertLane { ty, result, vector, source, lane, source_lane });
        } else {
            let value = self.reg_or_zero(value, if is_wide(ty) { Ty::S64 } else { Ty::S32 });
            self.s.emit(own::InsertInteger { ty, result, vector, value, lane });
        }
    }

    pub(super) fn splat(&mut self, ty: Ty, result: Operand, value: Operand) {
        if let Some(address) = self.lane_address(value, ty) {
            self.emit(Op::Ld1Splat, ty.aux(), result, [address]);
        } else if let Some((vector, lane)) = self.lane_holding(value, ty.lane_bits()) {
            self.emit_immediate(Op::DupLane, ty.aux(), result, vector, lane as i32);
        } else {
            let value = self.register(value, if is_wide(ty) { Ty::S64 } else { Ty::S32 });
            self.emit(Op::DupInt, ty.aux(), result, [value]);
        }
    }

    /// Puts a scalar in the first lane of a `ty`, which may be a float.
    pub(super) fn low_lane(&mut self, ty: Ty, result: Operand, value: Operand) {
        match self.lane_holding(value, ty.lane_bits()) {
            Some((value, 0)) => self.s.emit(Move { ty: holder(ty), result, value }),
            _ => self.enter_vector(ty, result, value),
        }
    }

    /// The same, and clears the other lanes.
    fn enter_vector(&mut self, ty: Ty, result: Operand, value: Operand) {
        let (float, bits) = (holder(ty), ty.lane_bits());
        if let Some(load) = self.s.foldable_load(value).filter(|it| it.access.bytes() * 8 == bits) {
            self.load(Load { ty: float, result, ..load });
        } else if let Some((vector, lane)) = self.lane_holding(value, bits) {
            self.emit_immediate(
                Op::DupLane,
                integers(bits, bits).aux(),
                result,
                vector,
                lane as i32,
            );
        } else {
            let value = self.reg_or_zero(value, if bits == 64 { Ty::S64 } else { Ty::S32 });
            self.emit(Op::FmovFromBits, float.aux(), result, [value]);
        }
    }

    /// Stores a scalar from the vector register that it came from, if it did.
    pub(super) fn store_lane(
        &mut self,
        store @ Store { access, value, base, offset, .. }: Store,
    ) -> bool {
        let bits = access.bytes() * 8;
        match self.lane_holding(value, bits).filter(|it| it.0 != value && access.is_plain()) {
            None => return false,
            Some((value, 0)) => self.store_register(Store { ty: Ty::F64, value, ..store }),
            Some((vector, lane)) => {
                let (ty, address) = (integers(bits, 128), self.whole_address(base, offset));
                self.s.emit(own::StoreLane { ty, vector, address, lane });
            }
        }
        true
    }

    pub(super) fn interleaved(&mut self, access: Interleaved) {
        let Interleaved { opcode, ty, first, second, third, fourth, address } = access;
        let mut inst = Inst::new(opcode, ty.aux(), [first, second, third, fourth]);
        let count = inst.operands.iter().take_while(|it| !it.is_none()).count();
        let mut forms = [Op::Ld2, Op::Ld3, Op::Ld4];
        if opcode == op::STORE_INTERLEAVED {
            forms = [Op::St2, Op::St3, Op::St4];
            inst.operands[..count].iter_mut().for_each(|value| *value = self.register(*value, ty));
        }
        (inst.opcode, inst.operands[count]) =
            (forms[count - 2].opcode(), self.register(address, Ty::S64));
        self.s.emit(inst);
    }
}
