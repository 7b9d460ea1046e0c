//! Vectors of `i1` in registers, where each lane is all ones or all zeros.
//!
//! A mask's type alone says how wide its lanes are, so that it can cross blocks. A comparison
//! gives lanes of its own width, though, and a select wants those of its own. So a change of width
//! first looks whether it only undoes another, and what is left unused is never selected.

use ir::BinaryOp;
use mir::{Cond, LowType, Opcode, Operand, Ty, op};

use super::vector::{Packing, integer_piece};
use super::{Builder, Values};

impl Builder<'_> {
    /// The mask for `lanes`, a vector of integers that are all ones or zeros.
    pub(super) fn mask_from(&mut self, ty: LowType, lanes: Operand) -> Operand {
        self.change_mask_width(ty, ty.with_int(1).carrier().bits, lanes)
    }

    /// A mask as a vector of integers of `bits`.
    pub(super) fn mask_as(&mut self, ty: LowType, bits: u32, mask: Operand) -> Operand {
        self.change_mask_width(ty.carrier(), bits, mask)
    }

    fn change_mask_width(&mut self, mut ty: LowType, bits: u32, mut value: Operand) -> Operand {
        while ty.bits < bits {
            value = self.widen_lanes(op::WIDEN_MASK, ty, value);
            ty.bits *= 2;
        }
        while ty.bits > bits {
            ty.bits /= 2;
            let pieces = self.spread(value);
            let pieces = pieces.chunks(2).map(|pair| self.pack_masks(integer_piece(ty.bits), pair));
            let pieces: Values = pieces.collect();
            value = self.pack(&pieces);
        }
        value
    }

    /// One `piece` from one or two registers whose lanes are twice as wide.
    fn pack_masks(&mut self, piece: Ty, pair: &[Operand]) -> Operand {
        let wide = integer_piece(2 * piece.lane_bits());
        let source = |half: usize| {
            let inst = self.defined_by(pair[half], op::WIDEN_MASK)?;
            (inst.ty() == wide && inst.operands[2].as_raw() == half as i32)
                .then_some(inst.operands[1])
        };
        if let Some(narrow) = source(0).filter(|&it| pair.len() == 1 || source(1) == Some(it)) {
            return narrow;
        }
        let pair = [pair[0], pair[pair.len() - 1]];
        if pair.iter().all(|half| half.is_constant()) {
            let byte = |at: usize| Some((pair[at / 8], (at % 8 * 2) as u8));
            return self.gather_bytes(std::array::from_fn(byte));
        }
        self.define(op::PACK_MASKS, piece as u16, pair)
    }

    /// The width of lanes at which a mask costs nothing. A constant has none.
    pub(super) fn natural_width(&self, ty: LowType, mask: Operand) -> Option<u32> {
        let mut piece = self.members(mask).first().copied().unwrap_or(mask);
        piece.vreg()?;
        let mut bits = ty.carrier().bits;
        while let Some(inst) = self.definition(piece) {
            bits = match inst.opcode {
                op::PACK_MASKS if inst.ty().lane_bits() == bits => bits * 2,
                op::WIDEN_MASK if inst.ty().lane_bits() == bits => bits / 2,
                _ => break,
            };
            piece = inst.operands[1];
        }
        Some(bits)
    }

    /// Masks as vectors of integers, of a type in which the first that has one costs nothing.
    pub(super) fn natural_masks<const N: usize>(
        &mut self,
        ty: LowType,
        masks: [Operand; N],
    ) -> (LowType, [Operand; N]) {
        let bits = masks.iter().find_map(|&mask| self.natural_width(ty, mask));
        let bits = bits.unwrap_or(ty.carrier().bits);
        (ty.with_int(bits), masks.map(|mask| self.mask_as(ty, bits, mask)))
    }

    pub(super) fn combine_masks(
        &mut self,
        opcode: Opcode,
        ty: LowType,
        masks: [Operand; 2],
    ) -> Option<Operand> {
        let operation = match opcode {
            op::AND | op::MUL => BinaryOp::And,
            op::XOR | op::ADD | op::SUB => BinaryOp::Xor,
            op::OR => BinaryOp::Or,
            _ => return None,
        };
        let (int, [a, b]) = self.natural_masks(ty, masks);
        let lanes = self.binary(operation, int, a, b);
        Some(self.mask_from(int, lanes))
    }

    pub(super) fn compare_lanes(
        &mut self,
        cond: Cond,
        ty: LowType,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let mask = ty.with_int(1);
        let is_native = |packing: &Packing| self.rules.is_legal(op::COMPARE, packing.piece);
        let Some(Packing { piece, .. }) = self.packing(ty).filter(is_native) else {
            return self.map_lanes(mask, [(ty, a), (ty, b)], |builder, [a, b]| {
                builder.compare(cond, ty.lane(), a, b)
            });
        };
        if matches!(cond, Cond::FOne | Cond::FUeq) {
            let [less, greater] = [Cond::FOlt, Cond::FOgt].map(|cond| self.compare(cond, ty, a, b));
            let differ = self.binary(BinaryOp::Or, mask, less, greater);
            return self.binary_by(BinaryOp::Xor, mask, differ, (cond == Cond::FUeq).into());
        }
        let lanes = self.map_pieces([a, b], |builder, [a, b]| {
            let (cond, uses) =
                if a.is_constant() { (cond.swapped(), [b, a]) } else { (cond, [a, b]) };
            builder.define(op::COMPARE, cond.aux(integer_piece(piece.lane_bits()), piece), uses)
        });
        self.mask_from(ty.with_int(piece.lane_bits()), lanes)
    }

    /// Chooses each lane by its own `i1`. A scalar has one.
    pub fn select_lanes(
        &mut self,
        ty: LowType,
        mask: Operand,
        yes: Operand,
        no: Operand,
    ) -> Operand {
        let Some(Packing { piece, .. }) = self.packing(ty) else {
            let inputs = [(ty.with_int(1), mask), (ty, yes), (ty, no)];
            return self
                .map_lanes(ty, inputs, |b, [bit, yes, no]| b.select(ty.lane(), bit, yes, no));
        };
        if ty.bits == 1 {
            let (int, [_, yes, no]) = self.natural_masks(ty, [mask, yes, no]);
            let lanes = self.select_lanes(int, mask, yes, no);
            return self.mask_from(int, lanes);
        }
        let (mask, int) = (self.mask_as(ty.with_int(1), ty.bits, mask), integer_piece(ty.bits));
        self.map_pieces([mask, yes, no], |b, [mask, yes, no]| {
            let (mask, yes, no) = b.opposite(mask).map_or((mask, yes, no), |it| (it, no, yes));
            match (yes, no) {
                (_, Operand::ZERO) => b.binary(BinaryOp::And, int.into(), mask, yes),
                (Operand::ALL_ONES, _) => b.binary(BinaryOp::Or, int.into(), mask, no),
                _ => b.define(op::BLEND, piece as u16, [mask, yes, no]),
            }
        })
    }

    /// The complement of a register, if that is cheaper than the register itself.
    fn opposite(&mut self, register: Operand) -> Option<Operand> {
        let inst = self.definition(register)?;
        let [_, a, b, ..] = inst.operands;
        match inst.opcode {
            op::XOR if b == Operand::ALL_ONES => Some(a),
            op::COMPARE if inst.cond() == Cond::Ne && self.is_in_this_block(register) => {
                Some(self.define(op::COMPARE, Cond::Eq.aux(inst.ty(), inst.source_ty()), [a, b]))
            }
            _ => None,
        }
    }

    /// An integer with a bit for each lane.
    pub(super) fn mask_to_bits(&mut self, ty: LowType, mask: Operand) -> Operand {
        let (int, [lanes]) = self.natural_masks(ty, [mask]);
        // One gathering of narrow lanes is cheaper than several of wide ones.
        let bits = if int.total_bits() > 128 { ty.carrier().bits } else { int.bits };
        let (lanes, piece) = (self.change_mask_width(int, bits, lanes), integer_piece(bits));
        let fields = (0..).zip(self.spread(lanes)).map(|(index, register)| {
            let count = (u32::from(ty.lanes) - index * piece.lanes()).min(piece.lanes());
            (count, self.lane_bits(piece, register))
        });
        let fields: Vec<_> = fields.collect();
        self.concatenate(&fields)
    }

    /// An `S32` with a bit for each lane of one register of a mask.
    fn lane_bits(&mut self, piece: Ty, register: Operand) -> Operand {
        let (ty, count) = (LowType::from(piece), piece.lanes());
        if !self.rules.is_legal(op::SIGN_MASK, piece) {
            let weights: Values = (0..count).map(|at| Operand::small(1 << (at % 8))).collect();
            let weights = self.vector(ty, &weights);
            let weighted = self.binary(BinaryOp::And, ty, register, weights);
            return self.sum_of_weights(piece, weighted);
        }
        let comparison =
            self.defined_by(register, op::COMPARE).filter(|it| it.source_ty() == piece);
        let (signs, is_inverted) = match comparison.map(|it| (it.cond(), it.operands)) {
            Some((Cond::Slt, [_, value, Operand::ZERO, ..])) => (value, false),
            Some((Cond::Sgt, [_, value, Operand::ALL_ONES, ..])) => (value, true),
            _ => self.opposite(register).map_or((register, false), |other| (other, true)),
        };
        let bits = self.define_as(Ty::S32, op::SIGN_MASK, piece as u16, [signs]);
        let bits = self.known_zero_from(bits, count);
        self.arith_constant(op::XOR, Ty::S32, bits, if is_inverted { (1 << count) - 1 } else { 0 })
    }

    /// The weights of the upper eight of sixteen lanes count 256 times.
    fn sum_of_weights(&mut self, mut piece: Ty, mut weights: Operand) -> Operand {
        if piece == Ty::V16S8 {
            let upper = self.upper_half(weights);
            let byte = |at: usize| Some(([weights, upper][at % 2], at as u8 / 2));
            (piece, weights) = (Ty::V8S16, self.gather_bytes(std::array::from_fn(byte)));
        }
        let piece = if piece == Ty::V2S64 { Ty::V4S32 } else { piece };
        self.reduce_lanes(op::ADD, piece.into(), weights)
    }

    /// The inverse of [`Builder::mask_to_bits`]. Each byte tests the bit of its own lane.
    pub(super) fn bits_to_mask(&mut self, ty: LowType, bits: Operand) -> Operand {
        let (lanes, each) = (u32::from(ty.lanes), 128 / ty.carrier().bits);
        let lane_of = |byte: usize| (byte as u32 * each / 16) as u8;
        let weights = u128::from_le_bytes(std::array::from_fn(|byte| 1 << (lane_of(byte) % 8)));
        let pieces = (0..lanes).step_by(each as usize).map(|first| {
            let field = self.field(lanes, bits, first, each.min(lanes - first));
            let (low, weights) = (self.low_lane(Ty::V4S32, field), self.function.bits(weights));
            let spread = self.gather_bytes(std::array::from_fn(|at| Some((low, lane_of(at) / 8))));
            let chosen = self.binary(BinaryOp::And, Ty::V16S8.into(), spread, weights);
            self.define(op::COMPARE, Cond::Eq.aux(Ty::V16S8, Ty::V16S8), [chosen, weights])
        });
        let pieces: Values = pieces.collect();
        self.pack(&pieces)
    }
}
