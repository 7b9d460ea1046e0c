//! Shuffles: any choice of 8 or 16 bytes from two registers.
//!
//! A look-up in a table (`vtbl`) makes any 8 bytes, but needs its indices in a register. So these
//! come first, in order:
//!
//! 1. A *rearrangement*, which is one instruction that leaves its sources alone: a move, a
//!    duplicate, a reversal, a slide or a narrowing.
//! 2. `vtrn`, `vzip` or `vuzp`, which overwrite both sources with a pair of results. Two shuffles that
//!    want one each come to share the instruction.
//! 3. A rearrangement for each half. So two `vrev64` reverse a `q` register.
//! 4. A bitwise choice, where every byte stays in its place.
//!
//! The sources are four halves. While patterns are fitted, the numbers 1 to 4 stand in for those.

use asimd::permutations::Permutation;
use asimd::{Choice, Recognise, integers};
use mir::generic::{Binary, Move};
use mir::{ByteShuffle, Inst, Operand, Shuffle, op};

use super::{Select, Simd, Source, half, register_type};
use crate::inst::neon::Op;
use crate::inst::views as own;
use crate::regs::QUAD_VECTOR;

/// A transposition comes first, since a `d` register of two lanes has only that.
const PERMUTATIONS: [(Op, Permutation); 3] =
    [(Op::Trn, Permutation::Transpose), (Op::Zip, Permutation::Zip), (Op::Uzp, Permutation::Unzip)];
/// Each reverses the lanes in groups of so many bytes.
const REVERSALS: [(Op, u8); 3] = [(Op::Rev16, 2), (Op::Rev32, 4), (Op::Rev64, 8)];
/// How many of the latest permutations a later one is compared with.
const RECENT: usize = 8;

fn has_upper_half(shuffle: &Shuffle) -> bool {
    shuffle.picks[8..].iter().any(Option::is_some)
}

/// The shuffle that makes one half of another.
fn half_of(shuffle: &Shuffle, is_upper: bool) -> Shuffle {
    let start = 8 * usize::from(is_upper);
    let pick = |at: usize| if at < 8 { shuffle.picks[start + at] } else { None };
    Shuffle { picks: std::array::from_fn(pick), ..*shuffle }
}

/// What stands in for the half that has this byte. Any byte of zero is as good as another.
fn stand_in(shuffle: &Shuffle, pick: u8) -> Operand {
    match shuffle.source_of(pick) {
        Operand::ZERO => Operand::ZERO,
        _ => Operand::small(1 + i16::from(pick / 8)),
    }
}

/// The halves that are picked from, each once.
fn stand_ins(shuffle: &Shuffle) -> Vec<Operand> {
    let mut all: Vec<_> = shuffle.defined().map(|(_, pick)| stand_in(shuffle, pick)).collect();
    all.sort_unstable_by_key(|it| it.as_raw());
    all.dedup();
    all
}

/// The inverse of [`stand_in`], for the operands of a fit. One that may be anything is the other.
fn sources_of(shuffle: &Shuffle, [a, b]: [Operand; 2]) -> [Source; 2] {
    [(a, b), (b, a)].map(|(own, other)| {
        let own = if own.is_none() { other } else { own };
        let index = (0..4).find(|&index| own == Operand::small(1 + index as i16));
        index.map_or(Operand::ZERO.into(), |it: usize| half(shuffle.sources[it / 2], it % 2 == 1))
    })
}

fn on_quads(shuffle: &Shuffle) -> Shuffle {
    Shuffle { sources: [0, 16].map(|pick| stand_in(shuffle, pick)), ..*shuffle }
}

/// The lower half as a shuffle of `d` registers, if it picks from no more than two.
fn on_doubles(shuffle: &Shuffle) -> Option<ByteShuffle<8>> {
    let sources = match stand_ins(shuffle)[..] {
        [] => [Operand::ZERO; 2],
        [only] => [only; 2],
        [first, second] => [first, second],
        _ => return None,
    };
    let pick = |it: u8| it % 8 + if stand_in(shuffle, it) == sources[0] { 0 } else { 8 };
    Some(ByteShuffle { sources, picks: std::array::from_fn(|at| shuffle.picks[at].map(pick)) })
}

/// `part` is `shuffle` with stand-ins.
fn rearrange<const WIDTH: usize>(shuffle: &Shuffle, part: &ByteShuffle<WIDTH>) -> Option<Simd> {
    let fit = |op, width: u8, pattern: &dyn Fn(u8) -> u8| {
        let [source, _] = sources_of(shuffle, part.fit(width, pattern)?);
        Some(Simd::new(op, integers(8 * u32::from(width), 8 * WIDTH as u32), [source]))
    };
    if let Some(moved) = fit(Op::Move, 4, &|lane| lane).filter(|_| WIDTH == 8) {
        return Some(moved);
    }
    let (_, first) = part.defined().next()?;
    let within = [4, 2, 1].into_iter().find_map(|width| {
        let lane = first % WIDTH as u8 / width;
        fit(Op::DupLane, width, &|_| lane).map(|it| it.numbered(lane.into())).or_else(|| {
            let mut reversals = REVERSALS.into_iter().filter(|it| it.1 > width);
            reversals.find_map(|(op, group)| fit(op, width, &|lane| lane ^ (group / width - 1)))
        })
    });
    within.or_else(|| {
        let (distance, operands) = part.fit_slide().filter(|it| it.0 != 0)?;
        let slide =
            Simd::new(Op::Ext, integers(8, 8 * WIDTH as u32), sources_of(shuffle, operands));
        Some(slide.numbered(distance.into()))
    })
}

/// The instruction that has this among its two results, and whether it is the second.
fn permute<const WIDTH: usize>(
    shuffle: &Shuffle,
    part: &ByteShuffle<WIDTH>,
) -> Option<(Simd, bool)> {
    [4, 2, 1].into_iter().find_map(|width: u8| {
        let (ty, count) = (integers(8 * u32::from(width), 8 * WIDTH as u32), WIDTH as u8 / width);
        let mut forms = PERMUTATIONS.into_iter().flat_map(|form| [(form, 0), (form, 1)]);
        forms.find_map(|((op, permutation), result)| {
            let operands = part.fit(width, |lane| permutation.source(result, lane, count))?;
            Some((Simd::new(op, ty, sources_of(shuffle, operands)), result == 1))
        })
    })
}

impl Select<'_> {
    pub(super) fn shuffle_in(&self, inst: &Inst) -> Option<Shuffle> {
        match inst.opcode {
            op::SHUFFLE => Some(self.s.full_shuffle(inst)),
            op::PACK_MASKS => {
                let Binary { ty, a, b, .. } = inst.parts();
                let width = ty.lane_bits() as usize / 8;
                let pick = |at: usize| Some((at / width * width + at) as u8);
                Some(Shuffle { sources: [a, b], picks: std::array::from_fn(pick) })
            }
            _ => None,
        }
    }

    /// One half of the shuffle that makes `vector`, if nothing else reads that.
    pub(super) fn sole_shuffle(&self, vector: Operand, is_upper: bool) -> Option<Shuffle> {
        let inst = self.s.definition(vector).filter(|_| self.s.has_one_use(vector))?;
        Some(half_of(&self.shuffle_in(&inst)?, is_upper))
    }

    /// It makes only 64 bits if the rest may be anything.
    pub(super) fn rearrangement(&self, shuffle: &Shuffle) -> Option<Simd> {
        if has_upper_half(shuffle) {
            return rearrange(shuffle, &on_quads(shuffle));
        }
        on_doubles(shuffle).and_then(|part| rearrange(shuffle, &part)).or_else(|| {
            let mut forms = [4, 2, 1].into_iter().flat_map(|width| [(width, 0), (width, 1)]);
            forms.find_map(|(width, odd): (u8, u8)| {
                let [wide, _] = shuffle.fit(width, |lane| 2 * lane + odd)?;
                let (op, bits) = ([Op::Movn, Op::Shrn][usize::from(odd)], 8 * u32::from(width));
                let narrowing = Simd::new(op, integers(bits, 64), [wide]);
                (self.bits_of(wide)? == 128).then(|| narrowing.numbered(u32::from(odd) * bits))
            })
        })
    }

    /// For one that is no rearrangement.
    pub(super) fn shuffle(&mut self, result: Operand, shuffle: &Shuffle) {
        let permutation = match self.bits_of(result) {
            Some(128) => permute(shuffle, &on_quads(shuffle)),
            _ => on_doubles(shuffle).and_then(|part| permute(shuffle, &part)),
        };
        if let Some((simd, is_second)) = permutation {
            return self.emit_permutation(result, simd, is_second);
        } else if !has_upper_half(shuffle) {
            let look_up = self.look_up(shuffle);
            return self.emit_simd(result, look_up);
        }
        let halves = [false, true].map(|is_upper| half_of(shuffle, is_upper));
        let halves = halves.map(|half| (half, self.rearrangement(&half)));
        let is_in_place = shuffle.defined().all(|(at, pick)| pick % 16 == at);
        if is_in_place && halves.iter().any(|half| half.1.is_none()) {
            let mask = shuffle.picks.map(|pick| if pick >= Some(16) { u8::MAX } else { 0 });
            let (mask, [if_clear, if_set]) =
                (self.s.function.constants.vector(&mask), shuffle.sources);
            return self
                .emit_simd(result, self.blend(QUAD_VECTOR, Choice { mask, if_set, if_clear }));
        }
        let halves = halves.map(|(half, simd)| simd.unwrap_or_else(|| self.look_up(&half)));
        self.emit_halves(result, halves);
    }

    /// An index beyond the table gives zero.
    fn look_up(&mut self, shuffle: &Shuffle) -> Simd {
        let mut used = stand_ins(shuffle);
        used.retain(|&it| it != Operand::ZERO);
        let index = |pick: u8| match used.iter().position(|&it| it == stand_in(shuffle, pick)) {
            None => u8::MAX,
            Some(_) if used.len() > 2 => pick,
            Some(rank) => 8 * rank as u8 + pick % 8,
        };
        let indices: [u8; 8] = std::array::from_fn(|at| shuffle.picks[at].map_or(u8::MAX, index));
        let (ty, indices) = (integers(8, 64), self.s.function.constants.vector(&indices));
        let pair = [0, 1].map(|rank| used.get(rank).copied().unwrap_or(Operand::NONE));
        let [first, second] = sources_of(shuffle, pair);
        match used.len() {
            ..2 => Simd::new(Op::Tbl1, ty, [first, indices.into()]),
            2 if first.value == second.value && !first.is_upper && second.is_upper => {
                Simd::new(Op::Tbl2, ty, [first.value, indices])
            }
            2 => {
                let table = self.s.vreg(QUAD_VECTOR);
                self.emit_halves(table, [first, second].map(Simd::moving));
                Simd::new(Op::Tbl2, ty, [table, indices])
            }
            _ => Simd::new(Op::Tbl4, ty, [shuffle.sources[0], shuffle.sources[1], indices]),
        }
    }

    fn emit_permutation(&mut self, result: Operand, simd: Simd, is_second: bool) {
        let ty = register_type(simd.ty().bits());
        let [a, mut b] = [0, 1].map(|at| match simd.sources[at] {
            source if self.bits_of(source.value) == Some(ty.bits()) => source.value,
            source if ty == QUAD_VECTOR => self.vector_register(source.value, 128),
            source => self.define_simd(Simd::moving(source)),
        });
        if a == b {
            b = self.s.vreg(ty);
            self.s.emit(Move { ty, result: b, value: a });
        }
        let other = self.s.vreg(ty);
        let (first, second) = if is_second { (other, result) } else { (result, other) };
        let (is_second, operation) = (own::IsSecond(is_second), simd.operation);
        self.s.emit(own::Permutation { is_second, first, second, a, b, operation });
    }

    /// Lets a permutation give its other result to a later one of the same sources.
    pub(in crate::select) fn share_permutations(&mut self) {
        let (function, mut recent) = (&mut *self.s.function, Vec::<own::Permutation>::new());
        for inst in &mut function.insts {
            if inst.opcode == op::LABEL {
                recent.clear();
            } else if let Some(later) = inst.view::<own::Permutation>() {
                let key = |it: &own::Permutation| (it.a, it.b, it.operation);
                let wanted = |it: &own::Permutation| match later.is_second.0 {
                    true => it.second,
                    false => it.first,
                };
                match recent.iter().rev().take(RECENT).find(|it| key(it) == key(&later)) {
                    None => recent.push(later),
                    Some(twin) => {
                        let ty = register_type(later.operation.ty.bits());
                        inst.replace(Move { ty, result: wanted(&later), value: wanted(twin) });
                    }
                }
            }
        }
    }
}
