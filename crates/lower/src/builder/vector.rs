//! How vectors lie in registers, and reaching their lanes.
//!
//! On a target with vector registers, a vector of two or more lanes that such a register can have
//! is *packed*: it takes as many registers as it needs, and the lanes that the last has to spare
//! may be anything. Any other vector is a bundle of its lanes.

use ir::{Align, BinaryOp};
use mir::{Cond, LowType, Operand, Shuffle, SlotKind, Ty, op};

use super::word::sign_extend;
use super::{Builder, Form, Memory, Values};
use crate::abi::Extension;

/// A lane of a longer vector is found by its address, not by comparing the index with each.
const MOST_LANES_TO_COMPARE: u16 = 4;
/// How many instructions a search for the origin of a lane, or for an equal splat, looks at.
const LONGEST_TRACE: u32 = 16;

/// The registers of a packed vector.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub piece: Ty,
    pub count: u32,
}

/// The vector register with integer lanes of 8, 16, 32 or 64 bits.
pub(super) fn integer_piece(bits: u32) -> Ty {
    Ty::VECTORS[bits.ilog2() as usize - 3]
}

impl Builder<'_> {
    pub(super) fn packing(&self, ty: LowType) -> Option<Packing> {
        if ty.lanes < 2 || self.is_abstract {
            return None;
        }
        let carrier = ty.carrier();
        let piece = carrier.with_lanes((128 / carrier.bits) as u16).exact()?;
        (piece.is_vector() && self.rules.has_type(piece))
            .then_some(Packing { piece, count: carrier.total_bits().div_ceil(128) })
    }

    /// Whether it is a packed vector whose registers hold just its bits, as a mask's do not.
    #[inline]
    pub fn is_packed_data(&self, ty: LowType) -> bool {
        ty.is_vector() && ty.bits > 1 && self.packing(ty).is_some()
    }

    /// How many lanes each member holds, if the vector is a bundle.
    pub(crate) fn lanes_per_member(&self, ty: LowType) -> Option<u32> {
        match self.form(ty) {
            Form::Pieces(piece, _) => Some(piece.lanes()),
            Form::Lanes(_) => Some(1),
            Form::Register(_) | Form::Words(_) => None,
        }
    }

    /// One register of a packed vector.
    pub(super) fn piece(&self, vector: Operand, index: u32) -> Operand {
        self.members(vector).get(index as usize).copied().unwrap_or(vector)
    }

    /// Applies `work` to each register of packed vectors that have as many.
    pub(super) fn map_pieces<const N: usize>(
        &mut self,
        inputs: [Operand; N],
        mut work: impl FnMut(&mut Self, [Operand; N]) -> Operand,
    ) -> Operand {
        match self.members(inputs[0]).len() as u32 {
            0 => work(self, inputs),
            count => self.collect(count, |b, at| {
                let pieces = inputs.map(|input| b.member(input, at));
                work(b, pieces)
            }),
        }
    }

    /// Whether a lane fits no register, so that it is reached as two words.
    fn has_split_lanes(&self, piece: Ty) -> bool {
        piece == Ty::V2S64 && self.rules.word == Ty::S32
    }

    pub fn lane(&mut self, ty: LowType, vector: Operand, index: u32) -> Operand {
        if self.is_abstract {
            let index = self.function.int(index.into());
            return self.describe("extractelement", Some(ty.lane()), &[vector, index]);
        }
        let Some(Packing { piece, .. }) = self.packing(ty) else {
            return self.member(vector, index);
        };
        if ty.bits == 1 {
            // Only the register that has the lane is looked at, so that this takes constant time.
            let (each, register) = (piece.lanes(), self.piece(vector, index / piece.lanes()));
            let count = (u32::from(ty.lanes) - index / each * each).min(each);
            let (int, [lanes]) = match ty.carrier().total_bits() > 128 {
                true => (ty.carrier().with_lanes(count.max(2) as u16), [register]),
                false => self.natural_masks(ty, [vector]),
            };
            let lane = self.lane(int, lanes, index % each);
            return self.resize(int.lane(), LowType::I1, Extension::Any, lane);
        }
        let (register, at) = (self.piece(vector, index / piece.lanes()), index % piece.lanes());
        if self.has_split_lanes(piece) {
            return self.collect(2, |b, half| b.extract_lane(Ty::V4S32, register, at * 2 + half));
        }
        self.extract_lane(piece, register, at)
    }

    pub(super) fn extract_lane(&mut self, piece: Ty, register: Operand, at: u32) -> Operand {
        self.trace_lane(piece, register, at).unwrap_or_else(|(register, at)| {
            let uses = [register, Operand::raw(at as i32)];
            let lane = self.define_as(piece.lane(), op::EXTRACT_LANE, piece as u16, uses);
            self.known_zero_from(lane, piece.lane_bits())
        })
    }

    /// A lane of a packed vector, if it is a constant or came from a scalar.
    pub(super) fn known_lane(
        &mut self,
        packing: Packing,
        from: Operand,
        at: u32,
    ) -> Option<Operand> {
        let (piece, each) = (packing.piece, packing.piece.lanes());
        let register =
            Some(self.piece(from, at / each)).filter(|_| !self.has_split_lanes(piece))?;
        self.trace_lane(piece, register, at % each).ok()
    }

    /// The scalar that a lane came from, or else the earliest register and lane that hold it.
    fn trace_lane(
        &mut self,
        piece: Ty,
        mut register: Operand,
        mut at: u32,
    ) -> Result<Operand, (Operand, u32)> {
        let (bits, width) = (piece.lane_bits(), piece.lane_bits() as usize / 8);
        for _ in 0..LONGEST_TRACE {
            let Some(inst) = self.definition(register) else { break };
            let ([_, first, value, position, ..], is_alike) = (inst.operands, inst.ty() == piece);
            match inst.opcode {
                op::SPLAT if is_alike => return Ok(first),
                op::LOW_LANE if inst.ty().lane() == piece.lane() && at == 0 => return Ok(first),
                op::INSERT_LANE if is_alike && position.as_raw() == at as i32 => return Ok(value),
                op::INSERT_LANE if is_alike => register = first,
                op::SHUFFLE => {
                    let shuffle = Shuffle::of(&self.function, &inst);
                    let picks = &shuffle.picks[at as usize * width..][..width];
                    let is_whole = |start: &u8| {
                        start.is_multiple_of(width as u8)
                            && (*start..).zip(picks).all(|(byte, &pick)| pick == Some(byte))
                    };
                    let Some(start) = picks[0].filter(is_whole) else { break };
                    (register, at) = (shuffle.source_of(start), u32::from(start % 16) * 8 / bits);
                }
                _ => break,
            }
        }
        let constant = self.function.constant(register).ok_or((register, at))?;
        Ok(self.function.int(sign_extend((constant >> (at * bits)) as i64, bits)))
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
        let piece = match self.packing(ty) {
            _ if !ty.is_vector() => return lanes[0],
            _ if self.is_abstract => return self.describe("vector", Some(ty), lanes),
            None => return self.bundle(lanes),
            Some(packing) => packing.piece,
        };
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.splat(ty, lanes[0]);
        }
        let lanes: Values = lanes.iter().map(|&lane| self.carried(ty, lane)).collect();
        let pieces = lanes.chunks(piece.lanes() as usize).map(|it| self.fill_register(piece, it));
        let pieces: Values = pieces.collect();
        self.pack(&pieces)
    }

    /// A lane as the registers of a packed vector hold it.
    fn carried(&mut self, ty: LowType, lane: Operand) -> Operand {
        self.resize(ty.lane(), ty.carrier().lane(), Extension::Sign, lane)
    }

    /// A register with these as its first lanes. If all are constants they repeat, so that it is
    /// cheaper to make.
    pub(super) fn fill_register(&mut self, piece: Ty, lanes: &[Operand]) -> Operand {
        if self.has_split_lanes(piece) {
            let words: Values = lanes.iter().flat_map(|&lane| self.spread(lane)).collect();
            return self.fill_register(Ty::V4S32, &words);
        }
        if lanes.iter().all(|lane| lane.is_constant()) {
            let all: Values = lanes.iter().copied().cycle().take(piece.lanes() as usize).collect();
            let bits = self.pack_constants(&all, piece.lane_bits()).unwrap_or_default();
            return self.function.bits(bits);
        } else if let [only] = *lanes {
            return self.low_lane(piece, only);
        } else if lanes.iter().all(|&it| it == lanes[0]) && self.rules.is_legal(op::SPLAT, piece) {
            let recent = self.function.insts[self.block_start as usize..].iter().rev();
            let earlier = recent.take(LONGEST_TRACE as usize).find(|inst| {
                (inst.opcode, inst.aux, inst.operands[1]) == (op::SPLAT, piece as u16, lanes[0])
            });
            let earlier = earlier.map(|inst| inst.operands[0]);
            return earlier.unwrap_or_else(|| self.define(op::SPLAT, piece as u16, [lanes[0]]));
        }
        let constant_or_zero =
            |&lane: &Operand| if lane.is_constant() { lane } else { Operand::ZERO };
        let constants: Values = lanes.iter().map(constant_or_zero).collect();
        let bits = self.pack_constants(&constants, piece.lane_bits()).unwrap_or_default();
        let variable = lanes.iter().enumerate().filter(|(_, lane)| !lane.is_constant());
        variable.fold(self.function.bits(bits), |register, (at, &lane)| {
            self.define(op::INSERT_LANE, piece as u16, [register, lane, Operand::raw(at as i32)])
        })
    }

    /// A register with `value` in its first lane, and anything in the others.
    pub(super) fn low_lane(&mut self, piece: Ty, value: Operand) -> Operand {
        let piece = if piece.lanes() > 4 { Ty::V4S32 } else { piece };
        match self.defined_by(value, op::EXTRACT_LANE).map(|inst| (inst.ty(), inst.operands)) {
            _ if value.is_constant() => self.fill_register(piece, &[value]),
            Some((ty, [_, from, at, ..])) if ty == piece && at.as_raw() == 0 => from,
            _ => self.define(op::LOW_LANE, piece as u16, [value]),
        }
    }

    pub fn splat(&mut self, ty: LowType, lane: Operand) -> Operand {
        let Some(Packing { piece, count }) = self.packing(ty) else {
            return self.vector(ty, &Values::from_elem(lane, ty.lanes.max(1).into()));
        };
        let lanes = Values::from_elem(self.carried(ty, lane), piece.lanes() as usize);
        let register = self.fill_register(piece, &lanes);
        self.pack(&Values::from_elem(register, count as usize))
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

    /// A vector with this first lane, and anything in the others.
    pub(crate) fn start_vector(&mut self, ty: LowType, lane: Operand) -> Option<Operand> {
        let Packing { piece, count } = self.packing(ty).filter(|_| ty.bits > 1)?;
        let mut pieces = Values::from_elem(Operand::ZERO, count as usize);
        pieces[0] = self.fill_register(piece, &[lane]);
        Some(self.pack(&pieces))
    }

    fn replace_lane(&mut self, ty: LowType, vector: Operand, lane: Operand, index: u32) -> Operand {
        let (member, position) = match self.packing(ty) {
            None => (lane, index),
            Some(Packing { piece, count }) => {
                let (position, lane) = (index / piece.lanes(), self.carried(ty, lane));
                let words = self.spread(lane);
                let shape = if words.len() == 2 { Ty::V4S32 } else { piece };
                let first = (index % piece.lanes()) as i32 * words.len() as i32;
                let register = self.piece(vector, position);
                let changed = (first..).zip(words).fold(register, |register, (at, word)| {
                    self.define(op::INSERT_LANE, shape as u16, [register, word, Operand::raw(at)])
                });
                if count == 1 {
                    return changed;
                }
                (changed, position)
            }
        };
        let mut members = self.spread(vector);
        members[position as usize] = member;
        self.bundle(&members)
    }
}
