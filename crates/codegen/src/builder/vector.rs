//! Vectors: a register at a time where the rules allow it, and otherwise a lane at a time.

use ir::{Align, BinaryOp, CastOp};
use mir::{Cond, Operand, SlotKind, Ty, op};

use super::integer::opcode_of;
use super::word::sign_extend;
use super::{Builder, Form, Memory, Values};
use crate::LowType;
use crate::abi::Extension;

/// A lane of a longer vector is found by its address, not by comparing the index with each.
const MOST_LANES_TO_COMPARE: u16 = 4;

impl Builder<'_> {
    /// The register that holds a lane, with its type and the lane's index in it.
    fn piece_with(&self, ty: LowType, vector: Operand, index: u32) -> Option<(Ty, Operand, u32)> {
        match self.form(ty) {
            Form::Register(piece) => Some((piece, vector, index)),
            Form::Pieces(piece, _) => {
                Some((piece, self.member(vector, index / piece.lanes()), index % piece.lanes()))
            }
            _ => None,
        }
    }

    /// Whether a lane fits no register, so that it is reached as two words.
    fn has_split_lanes(&self, ty: LowType) -> bool {
        ty.float.is_none() && ty.bits > self.word().bits
    }

    pub fn lane(&mut self, ty: LowType, vector: Operand, index: u32) -> Operand {
        if self.is_abstract {
            let index = self.function.int(index.into());
            return self.describe("extractelement", Some(ty.lane()), &[vector, index]);
        }
        let Some((piece, mut register, at)) = self.piece_with(ty, vector, index) else {
            return self.member(vector, index);
        };
        if self.has_split_lanes(ty) {
            return self.collect(2, |b, half| b.lane(Ty::V4S32.into(), register, at * 2 + half));
        }
        for _ in 0..piece.lanes() {
            match self.defined_by(register, op::INSERT_LANE).filter(|inst| inst.ty() == piece) {
                Some(insert) if insert.operands[3].as_raw() == at as i32 => {
                    return insert.operands[2];
                }
                Some(insert) => register = insert.operands[1],
                None => break,
            }
        }
        if let Some(bits) = self.function.constant(register) {
            return self.function.int(sign_extend((bits >> (at * ty.bits)) as i64, ty.bits));
        }
        let uses = [register, Operand::raw(at as i32)];
        let lane = self.define_as(piece.lane(), op::EXTRACT_LANE, piece as u16, uses);
        self.known_zero_from(lane, ty.bits)
    }

    /// Every lane. A scalar has one.
    pub fn lanes(&mut self, ty: LowType, vector: Operand) -> Values {
        match ty.lanes {
            0 => Values::from_slice(&[vector]),
            count => (0..count.into()).map(|index| self.lane(ty, vector, index)).collect(),
        }
    }

    /// The value that has these lanes.
    pub fn vector(&mut self, ty: LowType, lanes: &[Operand]) -> Operand {
        match self.form(ty) {
            _ if !ty.is_vector() => lanes[0],
            _ if self.is_abstract => self.describe("vector", Some(ty), lanes),
            Form::Register(piece) => self.fill_register(piece, lanes),
            Form::Pieces(piece, count) => self.collect(count, |b, index| {
                let size = piece.lanes() as usize;
                b.fill_register(piece, &lanes[index as usize * size..][..size])
            }),
            _ => self.bundle(lanes),
        }
    }

    fn fill_register(&mut self, piece: Ty, lanes: &[Operand]) -> Operand {
        if self.has_split_lanes(piece.into()) {
            let words: Values = lanes.iter().flat_map(|&lane| self.spread(lane)).collect();
            return self.fill_register(Ty::V4S32, &words);
        }
        let is_splat = !lanes[0].is_constant() && lanes.iter().all(|&lane| lane == lanes[0]);
        if is_splat && self.rules.is_legal(op::SPLAT, piece) {
            return self.define(op::SPLAT, piece as u16, [lanes[0]]);
        }
        let constant_or_zero =
            |&lane: &Operand| if lane.is_constant() { lane } else { Operand::ZERO };
        let constants: Values = lanes.iter().map(constant_or_zero).collect();
        let bits = self.pack_constants(&constants, 128 / piece.lanes()).unwrap_or_default();
        let variable = lanes.iter().enumerate().filter(|(_, lane)| !lane.is_constant());
        variable.fold(self.function.bits(bits), |register, (at, &lane)| {
            self.define(op::INSERT_LANE, piece as u16, [register, lane, Operand::raw(at as i32)])
        })
    }

    pub fn splat(&mut self, ty: LowType, lane: Operand) -> Operand {
        self.vector(ty, &Values::from_elem(lane, ty.lanes.max(1).into()))
    }

    /// Applies `work` to each lane of the inputs. An input that is a scalar serves every lane, and
    /// if the result is a scalar, `work` runs once.
    pub fn map_lanes<const N: usize>(
        &mut self,
        result: LowType,
        inputs: [(LowType, Operand); N],
        mut work: impl FnMut(&mut Self, [Operand; N]) -> Operand,
    ) -> Operand {
        let lanes = (0..result.lanes.max(1).into()).map(|index| {
            let lanes = inputs.map(|(ty, value)| match ty.is_vector() {
                true => self.lane(ty, value, index),
                false => value,
            });
            work(self, lanes)
        });
        let lanes: Values = lanes.collect();
        self.vector(result, &lanes)
    }

    pub(super) fn vector_binary(
        &mut self,
        operation: BinaryOp,
        ty: LowType,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let native = match opcode_of(operation).0 {
            shift @ (op::SHL | op::LSHR | op::ASHR) => self.shift_lanes_alike(shift, ty, a, b),
            opcode => self.try_native(opcode, ty, [a, b]),
        };
        native.unwrap_or_else(|| {
            self.map_lanes(ty, [(ty, a), (ty, b)], |builder, [a, b]| {
                builder.binary(operation, ty.lane(), a, b)
            })
        })
    }

    fn shift_lanes_alike(
        &mut self,
        opcode: mir::Opcode,
        ty: LowType,
        a: Operand,
        by: Operand,
    ) -> Option<Operand> {
        let (piece, first, _) = self.piece_with(ty, by, 0)?;
        let amounts = self.function.constant(first)?;
        let lane_mask = (1u128 << ty.bits) - 1;
        let amount = amounts & lane_mask;
        let alike = amount.wrapping_mul(u128::MAX / lane_mask) == amounts
            && self.members(by).iter().all(|&other| self.function.constant(other) == Some(amounts));
        if !alike || !(1..ty.bits.into()).contains(&amount) || !self.rules.is_legal(opcode, piece) {
            return None;
        }
        let amount = Operand::small(amount as i16);
        let amounts = match self.members(a).len() as u32 {
            0 => amount,
            count => self.collect(count, |_, _| amount),
        };
        self.try_native(opcode, ty, [a, amounts])
    }

    pub(super) fn cast_vector(
        &mut self,
        cast: CastOp,
        from: LowType,
        to: LowType,
        value: Operand,
    ) -> Operand {
        if from == to {
            return value;
        }
        self.map_lanes(to, [(from, value)], |b, [lane]| b.cast(cast, from.lane(), to.lane(), lane))
    }

    /// Chooses each lane by its own `i1`.
    pub fn select_lanes(
        &mut self,
        ty: LowType,
        mask: Operand,
        yes: Operand,
        no: Operand,
    ) -> Operand {
        self.map_lanes(ty, [(ty.with_int(1), mask), (ty, yes), (ty, no)], |b, [bit, yes, no]| {
            b.select(ty.lane(), bit, yes, no)
        })
    }

    /// The lanes of `first` and then `second` that `mask` names. `None` leaves a lane undefined.
    pub fn shuffle(
        &mut self,
        ty: LowType,
        [first, second]: [Operand; 2],
        mask: &[Option<u32>],
    ) -> Operand {
        let count = u32::from(ty.lanes);
        let mut found = vec![Operand::NONE; 2 * count as usize];
        let lanes = mask.iter().map(|&index| {
            let Some(index) = index.filter(|&index| index < 2 * count) else {
                return self.zero(ty.lane());
            };
            if found[index as usize].is_none() {
                let source = if index < count { first } else { second };
                found[index as usize] = self.lane(ty, source, index % count);
            }
            found[index as usize]
        });
        let lanes: Values = lanes.collect();
        self.vector(ty.with_lanes(mask.len() as u16), &lanes)
    }

    /// An index as a word that is in range. What one beyond the end gives is undefined.
    fn clamp_index(&mut self, ty: LowType, (index_ty, index): (LowType, Operand)) -> Operand {
        let word = self.word();
        let index = self.resize(index_ty, word, Extension::Zero, index);
        let last = self.int(word, i64::from(ty.lanes) - 1);
        match ty.lanes.is_power_of_two() {
            true => self.binary(BinaryOp::And, word, index, last),
            false => self.extreme(Cond::Ult, word, index, last),
        }
    }

    /// A copy of a long vector in a slot, and the address of a lane in it.
    fn spill_for_index(
        &mut self,
        ty: LowType,
        vector: Operand,
        index: Operand,
    ) -> Option<([Operand; 2], Memory)> {
        if ty.lanes <= MOST_LANES_TO_COMPARE || ty.bits < 8 || !ty.bits.is_power_of_two() {
            return None;
        }
        let align = Align::covering((ty.bits / 8).into()).min(self.rules.stack_align);
        let slot = self.slot(ty.store_bytes(), align, SlotKind::Local);
        self.store(ty, vector, slot, 0, Memory::aligned(align));
        let offset = self.binary_by(BinaryOp::Mul, self.word(), index, (ty.bits / 8).into());
        Some((
            [slot, self.binary(BinaryOp::Add, self.word(), slot, offset)],
            Memory::aligned(align),
        ))
    }

    pub fn extract_element(
        &mut self,
        ty: LowType,
        vector: Operand,
        index: (LowType, Operand),
    ) -> Operand {
        if self.is_abstract {
            return self.describe("extractelement", Some(ty.lane()), &[vector, index.1]);
        }
        let index = self.clamp_index(ty, index);
        if let Some(index) = self.function.signed(index, Ty::S32) {
            return self.lane(ty, vector, index as u32);
        } else if let Some(([_, address], memory)) = self.spill_for_index(ty, vector, index) {
            return self.load(ty.lane(), address, 0, memory);
        }
        let lanes = self.lanes(ty, vector);
        (1..lanes.len()).fold(lanes[0], |other, at| {
            let here = self.compare_with(Cond::Eq, LowType::I32, index, at as i64);
            self.select(ty.lane(), here, lanes[at], other)
        })
    }

    pub fn insert_element(
        &mut self,
        ty: LowType,
        vector: Operand,
        lane: Operand,
        index: (LowType, Operand),
    ) -> Operand {
        if self.is_abstract {
            return self.describe("insertelement", Some(ty), &[vector, lane, index.1]);
        }
        let index = self.clamp_index(ty, index);
        if let Some(index) = self.function.signed(index, Ty::S32) {
            return self.replace_lane(ty, vector, lane, index as u32);
        } else if let Some(([slot, address], memory)) = self.spill_for_index(ty, vector, index) {
            self.store(ty.lane(), lane, address, 0, memory);
            return self.load(ty, slot, 0, memory);
        }
        let mut at = -1;
        self.map_lanes(ty, [(ty, vector)], |b, [old]| {
            at += 1;
            let here = b.compare_with(Cond::Eq, LowType::I32, index, at);
            b.select(ty.lane(), here, lane, old)
        })
    }

    fn replace_lane(&mut self, ty: LowType, vector: Operand, lane: Operand, index: u32) -> Operand {
        let (member, position) = match self.piece_with(ty, vector, index) {
            None => (lane, index),
            Some((piece, register, at)) => {
                let words = self.spread(lane);
                let shape = if words.len() == 2 { Ty::V4S32 } else { piece };
                let first = at as usize * words.len();
                let changed = (first..).zip(words).fold(register, |register, (at, word)| {
                    self.define(
                        op::INSERT_LANE,
                        shape as u16,
                        [register, word, Operand::raw(at as i32)],
                    )
                });
                if ty.total_bits() == 128 {
                    return changed;
                }
                (changed, index / piece.lanes())
            }
        };
        let mut members = self.spread(vector);
        members[position as usize] = member;
        self.bundle(&members)
    }
}
