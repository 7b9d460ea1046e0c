//! Moving lanes: one at a time, as subvectors, and by the permutations that IR has names for.
//!
//! What no instruction does goes through a slot.

use ir::{Align, BinaryOp, CastOp, Error, Result};
use lower::{Memory, Values};
use mir::{LowType, Operand};

use super::{Sve, Typed, cut, data_type, is_mask, is_packed, shape, unsupported};
use crate::inst::scalable::{ALL, FIRST_LANE, sized};
use crate::inst::{Condition, Op};

const ANY: Memory = Memory::aligned(Align::ONE);

impl Sve<'_, '_> {
    /// For each piece of a `ty`, the index of its first lane.
    pub(super) fn starts(&mut self, ty: LowType) -> Values {
        let (cut, count) = shape(ty);
        (0..count).map(|at| self.scale((at * cut).into())).collect()
    }

    /// The last lane of `vector` that its piece of `masks` has on, or else `none`.
    pub(super) fn last_on(
        &mut self,
        (ty, vector): Typed,
        masks: &[Operand],
        none: Operand,
    ) -> Operand {
        let op = if ty.float.is_some() { Op::ZClastbScalar } else { Op::ZClastbN };
        masks.iter().zip(self.b.spread(vector)).fold(none, |earlier, (&mask, piece)| {
            self.emit_scalar(ty.lane(), op, ty.bits, &[mask, earlier, piece])
        })
    }

    pub(super) fn extract(&mut self, source: Typed, index: Typed) -> Operand {
        let (index, first) = (self.word(index), self.b.spread(source.1)[0]);
        if is_mask(source.0) && index == Operand::ZERO {
            return self.test(Condition::Mi, ALL, first);
        }
        let (ty, vector) = self.as_data(source);
        let pieces = self.b.spread(vector);
        let is_in_first = index == Operand::ZERO || pieces.len() == 1;
        if is_in_first && let Some(lane) = self.splatted(ty.lane(), pieces[0]) {
            return lane;
        }
        let up_to = |s: &mut Self, start| s.emit(Op::ZWhilels, 128 / cut(ty), &[start, index]);
        if is_in_first {
            let op = if ty.float.is_some() { Op::ZLastbScalar } else { Op::ZLastb };
            let mask = up_to(self, Operand::ZERO);
            return self.emit_scalar(ty.lane(), op, ty.bits, &[mask, pieces[0]]);
        }
        let masks: Values = self.starts(ty).into_iter().map(|start| up_to(self, start)).collect();
        self.last_on((ty, vector), &masks, Operand::ZERO)
    }

    pub(super) fn insert(&mut self, source: Typed, lane: Operand, index: Typed) -> Operand {
        let (index, (ty, vector)) = (self.word(index), self.as_data(source));
        let lane = if is_mask(source.0) {
            self.b.cast(CastOp::ZExt, LowType::I1, LowType::I8, lane)
        } else {
            lane
        };
        let (op, container) =
            (if ty.float.is_some() { Op::ZCpyScalar } else { Op::ZCpy }, 128 / cut(ty));
        let mut pieces = self.b.spread(vector);
        if index == Operand::ZERO {
            let mask = self.emit(Op::ZPtrue, container, &[Operand::small(FIRST_LANE)]);
            pieces[0] = self.emit(op, ty.bits, &[pieces[0], mask, lane]);
        } else {
            for (piece, start) in pieces.iter_mut().zip(self.starts(ty)) {
                let [through, before] = [Op::ZWhilels, Op::ZWhilelo]
                    .map(|op| self.emit(op, container, &[start, index]));
                let mask = self.emit(Op::ZPBic, 8, &[through, through, before]);
                *piece = self.emit(op, ty.bits, &[*piece, mask, lane]);
            }
        }
        let value = self.b.pack(&pieces);
        self.as_before(source.0, (ty, value))
    }

    pub(super) fn steps(&mut self, ty: LowType) -> Operand {
        let (container, starts) = (128 / cut(ty), self.starts(ty));
        let starts = self.b.pack(&starts);
        self.map([starts], |s, [start]| match start {
            Operand::ZERO => s.emit(Op::ZSteps, container, &[]),
            _ => s.emit(Op::ZIndex, container, &[start, Operand::ONE]),
        })
    }

    /// Whether `base` plus each lane's index is below `limit`.
    pub(super) fn active_lanes(&mut self, ty: LowType, base: Typed, limit: Typed) -> Operand {
        let (container, starts) = (128 / cut(ty), self.starts(ty));
        if (base.0, limit.0, starts.len()) == (LowType::I32, LowType::I32, 1) {
            return self.emit(Op::ZWhileloW, container, &[base.1, limit.1]);
        }
        let [base, limit] = [base, limit].map(|value| self.word(value));
        if starts.len() == 1 {
            return self.emit(Op::ZWhilelo, container, &[base, limit]);
        }
        let done = self.b.extreme(mir::Cond::Ult, LowType::I64, base, limit);
        let (left, starts) =
            (self.b.binary(BinaryOp::Sub, LowType::I64, limit, done), self.b.pack(&starts));
        self.map([starts], |s, [start]| s.emit(Op::ZWhilelo, container, &[start, left]))
    }

    pub(super) fn reverse(&mut self, (ty, value): Typed) -> Operand {
        let (op, mut pieces) =
            (if is_mask(ty) { Op::ZPRev } else { Op::ZRev }, self.b.spread(value));
        pieces.reverse();
        let value = self.b.pack(&pieces);
        self.map([value], |s, piece| s.emit(op, 128 / cut(ty), &piece))
    }

    /// From the lanes of both vectors, those after the first `count`, or those from the last `count` of
    /// the first vector on.
    pub(super) fn splice(
        &mut self,
        [first, second]: [Typed; 2],
        count: Operand,
        from_end: bool,
    ) -> Result<Operand> {
        let [(ty, x), (_, y)] = [first, second].map(|value| self.as_data(value));
        let (own, pieces) = shape(ty);
        let value = if pieces == 1 || self.number(count).is_some_and(|it| it as u64 <= own.into()) {
            let leading = self.emit(Op::ZWhilelo, 128 / own, &[Operand::ZERO, count]);
            let kept = if from_end {
                self.emit(Op::ZPRev, 128 / own, &[leading])
            } else {
                self.not(leading)
            };
            let all: Values = self.b.spread(x).into_iter().chain(self.b.spread(y)).collect();
            let pairs = all.windows(2).skip(if from_end { pieces as usize - 1 } else { 0 });
            let each = pairs
                .take(pieces as usize)
                .map(|it| self.emit(Op::ZSplice, 128 / own, &[kept, it[0], it[1]]));
            let each: Values = each.collect();
            self.b.pack(&each)
        } else {
            let (bytes, lane) = (ty.store_bytes(), i64::from(ty.bits / 8));
            let slot = self.b.scalable_slot(2 * bytes);
            self.store((ty, x), slot, 0, None)?;
            self.store((ty, y), slot, bytes.into(), None)?;
            let step = self.b.binary_by(
                BinaryOp::Mul,
                LowType::I64,
                count,
                if from_end { -lane } else { lane },
            );
            let start = self.b.binary(BinaryOp::Add, LowType::I64, slot, step);
            self.load(ty, start, if from_end { bytes.into() } else { 0 }, None)?
        };
        Ok(self.as_before(first.0, (ty, value)))
    }

    /// The lane at which a `part` lies in a `whole`.
    fn place_of(&self, part: LowType, whole: LowType, index: Operand) -> Result<u32> {
        let most =
            if part.scalable { i64::from(whole.lanes) - i64::from(part.lanes) } else { 1 << 12 };
        let index = self.number(index).filter(|it| (0..=most).contains(it) && whole.scalable);
        let index = index.filter(|it| it % i64::from(part.lanes) == 0).map(|it| it as u32);
        index.ok_or_else(|| Error::new("a position in a vector must be a constant, and in range"))
    }

    /// A slot that holds `whole`, and has room for a fixed `part` from the lane `first` on.
    fn spilled(&mut self, whole: Typed, part: LowType, first: u32) -> Result<(Operand, i64)> {
        let offset = first * whole.0.bits / 8;
        let slot = self.b.scalable_slot(whole.0.store_bytes().max(offset + part.store_bytes()));
        self.store(whole, slot, 0, None).map(|_| (slot, offset.into()))
    }

    pub(super) fn subvector(
        &mut self,
        part: LowType,
        whole: Typed,
        index: Operand,
    ) -> Result<Operand> {
        let first = self.place_of(part, whole.0, index)?;
        if part.scalable {
            let common = cut(part).min(cut(whole.0));
            let all = self.in_cut(whole, common);
            let pieces = self.b.spread(all);
            let pieces =
                &pieces[(first / common) as usize..][..usize::from(part.lanes) / common as usize];
            let value = self.b.pack(pieces);
            return Ok(self.settle(part, value, common));
        } else if let Some(own) = part.register().filter(|it| it.bits() == 128 && first == 0)
            && is_packed(whole.0)
        {
            let piece = self.b.spread(whole.1)[0];
            return Ok(self.emit_as(own, Op::ZDupSegment, 8, 0, &[piece, Operand::ZERO]));
        }
        let (whole, data) = (self.as_data(whole), data_type(part));
        let (slot, offset) = self.spilled(whole, data, first)?;
        let value = self.b.load(data, slot, offset, ANY);
        Ok(self.as_before(part, (data, value)))
    }

    pub(super) fn with_subvector(
        &mut self,
        whole: Typed,
        part: Typed,
        index: Operand,
    ) -> Result<Operand> {
        let (ty, first) = (whole.0, self.place_of(part.0, whole.0, index)?);
        if part.0.scalable {
            let common = cut(part.0).min(cut(ty));
            let [all, new] = [whole, part].map(|value| self.in_cut(value, common));
            let (mut pieces, new) = (self.b.spread(all), self.b.spread(new));
            pieces[(first / common) as usize..][..new.len()].copy_from_slice(&new);
            let value = self.b.pack(&pieces);
            return Ok(self.settle(ty, value, common));
        } else if let Some(own) = part.0.register().filter(|it| it.bits() == 128 && first == 0)
            && is_packed(ty)
        {
            let (mut pieces, new) = (self.b.spread(whole.1), self.b.in_vreg(part.1, own));
            let new = self.emit(Op::ZDupSegment, 8, &[new, Operand::ZERO]);
            let segment = self.emit(Op::ZPtrue, 64, &[Operand::small(2)]);
            pieces[0] = self.emit(Op::ZSel, 64, &[segment, new, pieces[0]]);
            return Ok(self.b.pack(&pieces));
        }
        let [whole, part] = [whole, part].map(|value| self.as_data(value));
        let (slot, offset) = self.spilled(whole, part.0, first)?;
        self.b.store(part.0, part.1, slot, offset, ANY);
        let value = self.load(whole.0, slot, 0, None)?;
        Ok(self.as_before(ty, (whole.0, value)))
    }

    fn check_factor(whole: LowType, member: LowType, count: usize) -> Result<()> {
        match usize::from(whole.lanes) == usize::from(member.lanes) * count {
            true => Ok(()),
            false => Err(unsupported(&format!("interleaving {count} of `{member}`"), whole)),
        }
    }

    /// A store takes the [`Op::Weave`]s of a group of pieces over.
    pub(super) fn interleave(&mut self, whole: LowType, members: &[Typed]) -> Result<Operand> {
        Self::check_factor(whole, members[0].0, members.len())?;
        let (own, count) = shape(data_type(members[0].0));
        let members: Vec<_> = members.iter().map(|&it| self.as_data(it).1).collect();
        let mut pieces = Values::new();
        for at in 0..count as usize {
            let group: Values = members.iter().map(|&it| self.b.spread(it)[at]).collect();
            for position in 0..group.len() as u8 {
                let result = sized(128 / own).scalable();
                pieces.push(self.emit_as(result, Op::Weave, 128 / own, position, &group));
            }
        }
        let (data, value) = (data_type(whole), self.b.pack(&pieces));
        let value = self.settle(data, value, own);
        Ok(self.as_before(whole, (data, value)))
    }

    pub(super) fn deinterleave(
        &mut self,
        member: LowType,
        count: usize,
        whole: Typed,
    ) -> Result<Operand> {
        Self::check_factor(whole.0, member, count)?;
        let (data, whole) = (data_type(member), self.as_data(whole));
        let (own, mut members) = (cut(data), vec![Values::new(); count]);
        let (all, containers) =
            (self.in_cut(whole, own), data.with_int(128 / own).with_lanes(own as u16));
        for group in self.b.spread(all).chunks(count) {
            let pieces = match self.loaded_from(data, group) {
                Some(address) => self.access(data, (address, ALL), count, &[]),
                None if count == 2 => [Op::ZUzp1, Op::ZUzp2]
                    .into_iter()
                    .map(|op| self.emit(op, 128 / own, group))
                    .collect(),
                None => {
                    let slot = self.b.scalable_slot(16 * count as u32);
                    for (at, &piece) in (0..).zip(group) {
                        self.store((containers, piece), slot, 16 * at, None)?;
                    }
                    self.access(containers, (slot, ALL), count, &[])
                }
            };
            members.iter_mut().zip(pieces).for_each(|(member, piece)| member.push(piece));
        }
        let values = members.iter().map(|pieces| {
            let value = self.b.pack(pieces);
            self.as_before(member, (data, value))
        });
        let values: Values = values.collect();
        Ok(self.b.bundle(&values))
    }

    /// Each piece is packed and stored after the one before, over a copy of `others`.
    pub(super) fn compress(
        &mut self,
        source: Typed,
        mask: Operand,
        others: Operand,
    ) -> Result<Operand> {
        let ((ty, value), others) = (self.as_data(source), self.as_data((source.0, others)).1);
        let (own, slot) = (cut(ty).min(4), self.b.scalable_slot(ty.store_bytes()));
        self.store((ty, others), slot, 0, None)?;
        let [value, masks] = [(ty, value), (ty.with_int(1), mask)].map(|it| self.in_cut(it, own));
        let mut next = slot;
        for (piece, mask) in self.b.spread(value).into_iter().zip(self.b.spread(masks)) {
            let packed = self.emit(Op::ZCompact, 128 / own, &[mask, piece]);
            let count = self.emit(Op::ZCntp, 128 / own, &[mask, mask]);
            let leading = self.emit(Op::ZWhilelo, 128 / own, &[Operand::ZERO, count]);
            self.access(ty.with_lanes(own as u16), (next, leading), 0, &[packed]);
            let bytes = self.b.binary_by(BinaryOp::Mul, LowType::I64, count, (ty.bits / 8).into());
            next = self.b.binary(BinaryOp::Add, LowType::I64, next, bytes);
        }
        let value = self.load(ty, slot, 0, None)?;
        Ok(self.as_before(source.0, (ty, value)))
    }
}
