//! Moving scalars into and out of the lanes of vectors.

use machine::Selector;
use mir::generic::{Extend, ExtractLane, InsertLane, Load, Unary};
use mir::{Access, Operand, Ty, op};

use super::{NONE, Op, Packed, bytes, longs, quads, words};
use crate::inst::views::Source;
use crate::inst::{self as x, Length, Size};
use crate::subtarget::{AVX, AVX2, SSE3, SSE41, SSSE3};

impl Packed<'_, '_, '_> {
    /// A register with `value` in its low lane. Above an integer, the rest is zero.
    pub(super) fn low_lane(&mut self, value: Operand) -> Operand {
        let (ty, lane) = (self.ty.with_bits(128), self.ty.lane());
        if let Some(load) = self.whole_load(value, lane) {
            let (result, address) = (self.s.vreg(ty), self.address_of_lane(load));
            self.emit_from(x::FMOV, Size::of(lane), result, address);
            return result;
        } else if lane.is_float() {
            return self.at(lane).reg(value);
        }
        let value = self.register(value, lane);
        self.at(ty).make(Op::new(x::MOVD_IN, Size::of(lane)), &[value])
    }

    /// `vector & kept`, if that is what loading the vector's one lane gives.
    pub(super) fn loaded_alone(&mut self, vector: Operand, kept: Operand) -> Option<Operand> {
        let low = self.s.defined_by::<Unary>(vector, op::LOW_LANE)?;
        let is_exact = self.ty.bits() == 128
            && self.s.function.constant(kept)? == u128::MAX >> (128 - low.ty.lane_bits());
        self.whole_load(low.value, low.ty.lane())
            .filter(|_| is_exact && self.s.has_one_use(vector))?;
        Some(self.at(low.ty).low_lane(low.value))
    }

    /// A register that has a zero-extended load, which is made here. Vectorised code loads all the
    /// lanes before it inserts any, and would run out of registers.
    fn loaded_late(&mut self, value: Operand) -> Option<Operand> {
        let extension =
            self.s.defined_by::<Extend>(value, op::ZEXT).filter(|_| self.s.has_one_use(value));
        let load = self.s.foldable_load(extension.map_or(value, |it| it.value))?;
        let is_exact =
            extension.map_or(!load.access.signed, |it| it.bits == 8 * load.access.bytes());
        let ty = extension.map_or(load.ty, |it| it.ty);
        let result = (is_exact && ty.is_int()).then(|| self.s.vreg(ty))?;
        self.load(Load { ty, result, access: Access { signed: false, ..load.access }, ..load });
        Some(result)
    }

    /// The address of a load that gives one lane.
    pub(super) fn address_of_lane(&mut self, load: Load) -> Source {
        let address = self.address_in(load);
        Source { index: self.loaded_late(address.index).unwrap_or(address.index), ..address }
    }

    pub(super) fn splat(&mut self, value: Operand) -> Operand {
        let (size, is_int) = (self.size(), self.ty.lane().is_int());
        let is_loaded = self.load_of(value, size.bytes()).is_some();
        if is_int && !is_loaded && self.has(self.own(x::PBROADCASTR)) {
            let lane = self.ty.lane();
            let value = self.register(value, lane);
            return self.make(self.own(x::PBROADCASTR), &[value]);
        } else if let Some(op) = self.broadcast(size, is_loaded).filter(|_| is_loaded) {
            return self.make(op, &[value]);
        }
        let low = self.low_lane(value);
        self.spread(size, low)
    }

    /// The instruction that fills a register with its first lane, or with one in memory.
    pub(super) fn broadcast(&self, size: Size, is_loaded: bool) -> Option<Op> {
        let is_long = size >= Size::Long;
        let is_there = match self.length() {
            Length::X if size == Size::Quad && self.target.has(SSE3) => {
                return Some(quads(x::MOVDDUP));
            }
            Length::Z => self.has(Op::new(x::PBROADCAST, size)),
            _ => self.target.has(AVX2) || is_loaded && is_long && self.target.has(AVX),
        };
        is_there.then(|| match size {
            Size::Long if self.ty.lane().is_float() || !self.target.has(AVX2) => {
                longs(x::BROADCASTSS)
            }
            Size::Quad if self.ty.lane().is_float() || !self.target.has(AVX2) => {
                quads(x::BROADCASTSD)
            }
            _ => Op::new(x::PBROADCAST, size),
        })
    }

    /// A register whose every lane is the first of `low`.
    fn spread(&mut self, size: Size, mut low: Operand) -> Operand {
        if let Some(op) = self.broadcast(size, false) {
            return self.step(op, &[low]);
        } else if self.length() > Length::X {
            let half = self.ty.half();
            let half = self.at(half).spread(size, low);
            return self.join(half, half);
        } else if size == Size::Byte && self.target.has(SSSE3) {
            return self.step(bytes(x::PSHUFB), &[low, Operand::ZERO]);
        } else if size == Size::Byte {
            low = self.step(bytes(x::PUNPCKL), &[low; 2]);
        }
        if size <= Size::Word {
            low = self.step(words(x::PSHUFLW), &[low]);
        }
        self.shuffled(low, if size == Size::Quad { [0, 1, 0, 1] } else { [0; 4] })
    }

    pub(super) fn sign_mask(&mut self, vector: Operand) -> Operand {
        match self.size() {
            Size::Word => {
                let packed = self.step(bytes(x::PACKSS), &[vector, Operand::ZERO]);
                self.make_as(Ty::S32, bytes(x::PMOVMSK), &[packed])
            }
            _ => self.make_as(Ty::S32, self.own(x::PMOVMSK), &[vector]),
        }
    }

    fn word_at(&mut self, vector: Operand, index: u8) -> Operand {
        self.make_as(Ty::S32, words(x::PEXTRW).with(index), &[vector])
    }

    pub(super) fn extract(&mut self, ExtractLane { ty, vector, lane, .. }: ExtractLane) -> Operand {
        let (lane, size, has_sse41) = (lane as u8, self.size(), self.target.has(SSE41));
        let lanes = if size == Size::Quad { [2, 3, 2, 3] } else { [lane & 3; 4] };
        match size {
            Size::Word => self.word_at(vector, lane),
            Size::Byte if !has_sse41 => {
                let pair = self.word_at(vector, lane / 2);
                match lane % 2 {
                    0 => self.define(x::MOVZXB, Ty::S32, NONE, pair.into()),
                    _ => self.define(x::SHR, Ty::S32, pair, Operand::small(8).into()),
                }
            }
            _ if ty.lane().is_float() && lane == 0 => self.reg(vector),
            _ if ty.lane().is_float() => {
                let opcode = if self.target.has(AVX) { x::PERMILPS } else { x::PSHUFD };
                self.make_as(ty.lane(), longs(opcode).with(super::shuffle_byte(lanes)), &[vector])
            }
            _ if has_sse41 && (lane > 0 || size == Size::Byte) => {
                self.make_as(ty.lane(), self.own(x::PEXTR).with(lane), &[vector])
            }
            _ => {
                let low = if lane == 0 { vector } else { self.shuffled(vector, lanes) };
                self.make_as(ty.lane(), self.own(x::MOVD_OUT), &[low])
            }
        }
    }

    /// An `INSERT_LANE`, with those before it that nothing else reads, where that is cheaper.
    pub(super) fn insert(&mut self, inst: InsertLane) -> Operand {
        let InsertLane { ty, vector, value, lane, .. } = inst;
        let (lane, has_sse41) = (lane as u8, self.target.has(SSE41));
        match ty {
            Ty::V4S32 | Ty::V2S64 if vector == Operand::ZERO && lane == 0 => self.low_lane(value),
            Ty::V4F32 if has_sse41 => {
                let value = self.at(Ty::F32).reg(value);
                self.make(longs(x::INSERTPS).with(lane << 4), &[vector, value])
            }
            Ty::V16S8 if !has_sse41 => self.insert_byte(vector, value, lane),
            _ if ty == Ty::V8S16 || has_sse41 && ty != Ty::V2F64 => {
                self.insert_integer(self.size(), vector, value, lane)
            }
            _ => self.build(inst).unwrap_or_else(|| self.merge(vector, value, lane)),
        }
    }

    fn insert_integer(&mut self, size: Size, vector: Operand, value: Operand, lane: u8) -> Operand {
        let value = self.register(value, if size == Size::Quad { Ty::S64 } else { Ty::S32 });
        self.make(Op::new(x::PINSR, size).with(lane), &[vector, value])
    }

    /// SSE2 inserts words. The other byte is the one inserted just before, or the vector's own.
    fn insert_byte(&mut self, mut vector: Operand, value: Operand, lane: u8) -> Operand {
        let earlier = self.s.foldable::<InsertLane>(vector, op::INSERT_LANE, Ty::V16S8);
        let mut bytes = [NONE; 2];
        bytes[usize::from(lane % 2)] = self.register(value, Ty::S32);
        if let Some(earlier) = earlier.filter(|it| it.lane == (lane ^ 1).into()) {
            vector = earlier.vector;
            bytes[usize::from(!lane % 2)] = self.register(earlier.value, Ty::S32);
        } else if lane == 1
            && let Some(first) = self.s.foldable::<Unary>(vector, op::LOW_LANE, Ty::V4S32)
            && [first.value, value].iter().all(|&it| {
                self.s
                    .foldable_load(it)
                    .is_some_and(|it| it.access.bytes() == 1 && !it.access.signed)
            })
        {
            (vector, bytes[0]) = (NONE, self.register(first.value, Ty::S32));
        }
        let vector = if vector.is_none() { NONE } else { self.reg(vector) };
        let [low, high] = [0, 1].map(|side| {
            let is_new = !bytes[side].is_none();
            let byte = if is_new { bytes[side] } else { self.word_at(vector, lane / 2) };
            match (side, is_new) {
                (0, _) => match self.s.foldable_load(byte) {
                    Some(load)
                        if load.access.bytes() == 1
                            && let Some(byte) = self.loaded_late(byte) =>
                    {
                        byte
                    }
                    _ => self.define(x::MOVZXB, Ty::S32, NONE, byte.into()),
                },
                (_, true) => {
                    let byte = self.loaded_late(byte).unwrap_or(byte);
                    self.define(x::SHL, Ty::S32, byte, Operand::small(8).into())
                }
                (_, false) => self.define(x::AND, Ty::S32, byte, Operand::small(-0x100).into()),
            }
        });
        let word = self.define(x::OR, Ty::S32, high, low.into());
        if vector.is_none() {
            return self.at(Ty::V4S32).low_lane(word);
        }
        self.insert_integer(Size::Word, vector, word, lane / 2)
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
                return Some(self.interleave(&lanes[..ty.lanes() as usize]));
            } else if let Some(bits) = self.s.function.constant(vector).filter(|_| count > 1) {
                for (at, lane) in (0..ty.lanes()).zip(&mut lanes).filter(|it| it.1.is_none()) {
                    *lane = self.s.function.int((bits >> (at * ty.lane_bits())) as i64);
                }
                return Some(self.interleave(&lanes[..ty.lanes() as usize]));
            }
            inst = self.s.foldable(vector, op::INSERT_LANE, ty)?;
        }
        None
    }

    /// A register that starts with these lanes. One that is nothing may be anything.
    fn interleave(&mut self, lanes: &[Operand]) -> Operand {
        if let [only] = *lanes {
            return self.low_lane(if only.is_none() { Operand::ZERO } else { only });
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let low = self.interleave(low);
        if high.iter().all(|&lane| lane.is_none() || lane == Operand::ZERO && self.ty == Ty::V4S32)
        {
            return low;
        }
        let high = self.interleave(high);
        self.step(
            if lanes.len() as u32 == self.ty.lanes() { quads(x::UNPCKL) } else { longs(x::UNPCKL) },
            &[low, high],
        )
    }

    /// Inserts with SSE2 alone, which can replace only the low lane or the high half.
    fn merge(&mut self, mut vector: Operand, value: Operand, lane: u8) -> Operand {
        let low = self.low_lane(value);
        if lane == 1 && self.size() == Size::Quad {
            return self.step(quads(x::UNPCKL), &[vector, low]);
        }
        let mut exchange = [0, 1, 2, 3];
        exchange.swap(0, lane.into());
        if lane != 0 {
            vector = self.shuffled(vector, exchange);
        }
        let merged = self.replace_low(self.size(), vector, low);
        if lane == 0 { merged } else { self.shuffled(merged, exchange) }
    }

    /// `vector`, with the first lane of `low` for its own.
    pub(super) fn replace_low(&mut self, size: Size, vector: Operand, low: Operand) -> Operand {
        let (ty, sources) = (self.ty, [vector, low].map(|it| self.reg(it)));
        self.at(Ty::F32).make_as(ty, Op::new(x::FMERGE, size), &sources)
    }
}
