//! Loads and stores: in order, interleaved, and of a place for each lane.
//!
//! An access has its type from its containers, and its `detail` is the high byte of an [`Access`], which
//! gives the size of a lane in memory.

use ir::{BinaryOp, Result};
use lower::Values;
use mir::generic::{Binary, Custom, CustomAccess};
use mir::{Access, Inst, LowType, Operand, Traits, Ty, op};

use super::{Sve, Typed, cut, is_mask, is_packed, shape, unsupported};
use crate::inst::Op::{self, *};
use crate::inst::scalable::{ALL, P, is_all_on, sized};

/// How far `addvl` is asked to go, in bytes for a `vscale` of one.
const FURTHEST_STEP: u64 = 1 << 10;
/// How many instructions back a load may be repeated from.
const LONGEST_WAIT: usize = 64;

/// By [`Offsets`], each without and with scaling.
pub(super) type Scattering = [[Op; 2]; 3];
pub(super) const GATHERS: Scattering =
    [[ZGather, ZGatherLsl], [ZGatherU, ZGatherUScaled], [ZGatherS, ZGatherSScaled]];
pub(super) const FIRST_FAULTING: Scattering = [
    [ZGatherFirst, ZGatherFirstLsl],
    [ZGatherFirstU, ZGatherFirstUScaled],
    [ZGatherFirstS, ZGatherFirstSScaled],
];
pub(super) const SCATTERS: Scattering =
    [[ZScatter, ZScatterLsl], [ZScatterU, ZScatterUScaled], [ZScatterS, ZScatterSScaled]];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Offsets {
    Wide,
    Unsigned,
    Signed,
}

/// The addresses of the lanes of one piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Places {
    pub base: Operand,
    pub offsets: Operand,
    pub kind: Offsets,
    /// The offsets count lanes, not bytes.
    pub is_scaled: bool,
}

pub(super) fn detail(ty: LowType) -> u8 {
    (ty.bits.max(8) / 8).ilog2() as u8
}

impl Sve<'_, '_> {
    /// The number that a word is `vscale` times.
    fn multiple(&self, value: Operand, steps: u8) -> Option<i64> {
        if let Some([factor, ..]) = self.sources_of(ZRdvl, 8, value) {
            return self.number(factor);
        }
        let Binary { opcode, ty, a, b, .. } = self.definition(value)?.view()?;
        let (inner, by) = (self.multiple(a, steps.checked_sub(1)?)?, self.number(b)?);
        match opcode {
            op::SHL if ty == Ty::S64 => Some(inner.wrapping_shl(by as u32)),
            op::MUL if ty == Ty::S64 => Some(inner.wrapping_mul(by)),
            _ => None,
        }
    }

    /// An address as a base, and the bytes times `vscale` that are added to it.
    fn split_address(&self, address: Operand) -> (Operand, i64) {
        let stepped = || {
            let [base, bytes, ..] = self.sources_of(ZAddvl, 8, address)?;
            Some((base, self.number(bytes)?))
        };
        let summed = || {
            let sum = self.definition(address)?.view::<Binary>()?;
            let bytes =
                self.multiple(sum.b, 3).filter(|it| it % 2 == 0 && it.unsigned_abs() < 128)?;
            ((sum.opcode, sum.ty) == (op::ADD, Ty::S64)).then_some((sum.a, bytes))
        };
        stepped().or_else(summed).unwrap_or((address, 0))
    }

    /// `bytes` times `vscale` past an address, in the form that an access can take over.
    fn past(&mut self, address: Operand, bytes: i64) -> Operand {
        let (base, before) = self.split_address(address);
        match before + bytes {
            0 => base,
            bytes if bytes % 2 == 0 && bytes.unsigned_abs() <= FURTHEST_STEP => {
                self.emit(ZAddvl, 8, &[base, Operand::small(bytes as i16)])
            }
            bytes => {
                let distance = self.scale(bytes);
                self.b.binary(BinaryOp::Add, LowType::I64, base, distance)
            }
        }
    }

    /// Loads `count` interleaved pieces of `ty`, or with `stored` stores those.
    pub(super) fn access(
        &mut self,
        ty: LowType,
        (address, mask): (Operand, Operand),
        count: usize,
        stored: &[Operand],
    ) -> Values {
        let own = if is_mask(ty) { P } else { sized(128 / cut(ty)) };
        let (opcode, values) = match stored {
            [] => (op::TARGET_LOAD, (0..count).map(|_| self.b.vreg(own.scalable())).collect()),
            _ => (op::TARGET_STORE, Values::from_slice(stored)),
        };
        let [first, second, third, fourth] =
            std::array::from_fn(|at| values.get(at).copied().unwrap_or(Operand::NONE));
        let (ty, detail) = (own, detail(ty));
        self.b.push(CustomAccess {
            opcode,
            ty,
            detail,
            first,
            second,
            third,
            fourth,
            address,
            mask,
        });
        values
    }

    /// The size of a piece in memory, and the mask of each.
    fn plan(&mut self, ty: LowType, mask: Option<Operand>) -> Result<(i64, Values)> {
        if is_mask(ty) && (cut(ty) < 16 || mask.is_some()) {
            return Err(unsupported("this access to memory", ty));
        }
        let masks = match mask.map(|mask| self.mask_for(ty, mask)) {
            Some(masks) => self.b.spread(masks),
            None => Values::from_elem(ALL, shape(ty).1 as usize),
        };
        Ok(((cut(ty) * ty.bits / 8).into(), masks))
    }

    /// A lane that the mask leaves out is zero.
    pub(super) fn load(
        &mut self,
        ty: LowType,
        base: Operand,
        offset: i64,
        mask: Option<Operand>,
    ) -> Result<Operand> {
        let (step, masks) = self.plan(ty, mask)?;
        let pieces = (0..).zip(masks).map(|(at, mask)| {
            let address = self.past(base, offset + at * step);
            self.access(ty, (address, mask), 1, &[])[0]
        });
        let pieces: Values = pieces.collect();
        Ok(self.b.pack(&pieces))
    }

    pub(super) fn store(
        &mut self,
        (ty, value): Typed,
        base: Operand,
        offset: i64,
        mask: Option<Operand>,
    ) -> Result<Operand> {
        let ((step, masks), pieces, mut at) = (self.plan(ty, mask)?, self.b.spread(value), 0);
        while at < pieces.len() {
            let woven = self.woven(ty, &pieces[at..]).filter(|_| mask.is_none());
            let values = woven.unwrap_or_else(|| Values::from_slice(&pieces[at..=at]));
            let address = self.past(base, offset + at as i64 * step);
            self.access(ty, (address, masks[at]), 0, &values);
            at += values.len();
        }
        Ok(Operand::NONE)
    }

    /// The vectors that the first few pieces are the interleaving of.
    fn woven(&self, ty: LowType, pieces: &[Operand]) -> Option<Values> {
        let sources = self.sources_of(Weave, ty.bits, pieces[0]).filter(|_| is_packed(ty))?;
        let members: Values = sources.into_iter().filter(|it| !it.is_none()).collect();
        let is_next = |(at, &piece): (u8, &Operand)| {
            let position =
                self.definition(piece).and_then(|it| it.view()).map(|it: Custom| it.detail);
            self.sources_of(Weave, ty.bits, piece) == Some(sources) && position == Some(at)
        };
        (0..).zip(pieces.get(..members.len())?).all(is_next).then_some(members)
    }

    /// Where the pieces were loaded from, if they lay side by side and are surely still there.
    pub(super) fn loaded_from(&self, ty: LowType, pieces: &[Operand]) -> Option<Operand> {
        let address_of = |piece: Operand| {
            let since = &self.b.function.insts[self.b.position_of(piece)?..];
            let is_quiet = |inst: &Inst| !op::descriptor(inst.opcode).is(Traits::EFFECT);
            let load = since[0].view::<CustomAccess>()?;
            let is_whole = load.second.is_none()
                && (load.ty, load.detail) == (sized(ty.bits), detail(ty))
                && is_all_on(&self.b.function, load.mask, cut(ty));
            (is_whole && since.len() <= LONGEST_WAIT && since.iter().all(is_quiet))
                .then_some(load.address)
        };
        let first = address_of(pieces[0]).filter(|_| is_packed(ty))?;
        let (base, start) = self.split_address(first);
        let follows = |(at, &piece): (i64, &Operand)| {
            address_of(piece).is_some_and(|it| self.split_address(it) == (base, start + 16 * at))
        };
        (0..).zip(pieces).all(follows).then_some(first)
    }

    /// Has the load of an unpacked piece fill its containers, and says whether it does. The first user to
    /// ask decides how, and marks that in `is_aligned`, which these accesses have no other use for.
    pub(super) fn extend_load(&mut self, ty: LowType, piece: Operand, signed: bool) -> bool {
        let Some(position) = self.b.position_of(piece) else { return false };
        let inst = &mut self.b.function.insts[position];
        let (access, own) = (inst.access(), inst.ty());
        let is_load = inst.opcode == op::TARGET_LOAD || inst.opcode == op::TARGET_EFFECT;
        let is_other = inst.view().is_some_and(|it: Custom| {
            let row = Op::numbered(it.number as usize).and_then(Op::row);
            !row.is_some_and(|row| row.can_extend())
        });
        let suits = is_load && !is_other && (access.bytes() * 8, own.lanes()) == (ty.bits, cut(ty));
        if suits && !access.is_aligned {
            inst.aux = Access { signed, is_aligned: true, ..access }.aux(own);
        }
        suits && inst.access().signed == signed
    }

    /// The sum of a base and offsets that a piece of pointers is.
    fn places(&mut self, ty: LowType, pointers: Operand) -> Places {
        let sum = self.sources_of(ZAdd, 64, pointers).into_iter();
        let (base, offsets) = (sum.flat_map(|[a, b, ..]| [(a, b), (b, a)]))
            .find_map(|(base, offsets)| Some((self.splatted(LowType::I64, base)?, offsets)))
            .unwrap_or((Operand::ZERO, pointers));
        let shift = Operand::small(detail(ty).into());
        let indices =
            self.sources_of(ZLsl, 64, offsets).filter(|it| it[1] == shift).map(|it| it[0]);
        let (kind, is_scaled) = (Offsets::Wide, indices.is_some());
        Places { base, offsets: indices.unwrap_or(offsets), kind, is_scaled }
    }

    /// The places of two pieces as one, if their offsets were extended from the halves of one vector.
    fn joined(&self, pair: &[Places]) -> Option<Places> {
        let &[low, high] = pair else { return None };
        let (kind, other, [offsets, ..]) = match self.maker(low.offsets)? {
            (ZSunpklo, 64, sources) => (Offsets::Signed, ZSunpkhi, sources),
            (ZUunpklo, 64, sources) => (Offsets::Unsigned, ZUunpkhi, sources),
            _ => return None,
        };
        let is_twin = Places { offsets: low.offsets, ..high } == low
            && self.sources_of(other, 64, high.offsets)?[0] == offsets;
        is_twin.then_some(Places { offsets, kind, ..low })
    }

    /// The cut in which to reach the lanes of a `ty`, and the places and mask of each piece.
    fn scattered(
        &mut self,
        ty: LowType,
        pointers: Operand,
        mask: Operand,
    ) -> (u32, Vec<(Places, Operand)>) {
        let wide: Vec<_> = self.b.spread(pointers).iter().map(|&it| self.places(ty, it)).collect();
        let narrow: Option<Vec<_>> = wide.chunks(2).map(|pair| self.joined(pair)).collect();
        let (own, places) = narrow.filter(|_| cut(ty) >= 4).map_or((2, wide), |it| (4, it));
        let masks = self.in_cut((ty.with_int(1), mask), own);
        (own, places.into_iter().zip(self.b.spread(masks)).collect())
    }

    /// One gather, or with a `value` one scatter.
    pub(super) fn reach(
        &mut self,
        ops: &Scattering,
        ty: LowType,
        (places, mask): (Places, Operand),
        value: Option<Operand>,
    ) -> Operand {
        let op = ops[places.kind as usize][usize::from(places.is_scaled && ty.bits > 8)];
        let bits = if places.kind == Offsets::Wide { 64 } else { 32 };
        let sources: Values =
            value.into_iter().chain([mask, places.base, places.offsets]).collect();
        self.emit_as(sized(bits).scalable(), op, bits, detail(ty), &sources)
    }

    pub(super) fn gather(
        &mut self,
        ty: LowType,
        pointers: Operand,
        mask: Operand,
    ) -> Result<Operand> {
        self.plan(ty, Some(mask))?;
        let (own, each) = self.scattered(ty, pointers, mask);
        let pieces: Values =
            each.into_iter().map(|it| self.reach(&GATHERS, ty, it, None)).collect();
        let value = self.b.pack(&pieces);
        Ok(self.settle(ty, value, own))
    }

    pub(super) fn scatter(
        &mut self,
        source: Typed,
        pointers: Operand,
        mask: Operand,
    ) -> Result<Operand> {
        self.plan(source.0, Some(mask))?;
        let (own, each) = self.scattered(source.0, pointers, mask);
        let value = self.in_cut(source, own);
        for (places, piece) in each.into_iter().zip(self.b.spread(value)) {
            self.reach(&SCATTERS, source.0, places, Some(piece));
        }
        Ok(Operand::NONE)
    }
}
