//! Shuffles of registers of any width, which may cross from one *segment* of 16 bytes to another.
//!
//! Most instructions keep within segments and do the same in each, and [`shuffle`](super::shuffle)
//! chooses among those. A few move whole segments, quadwords or doublewords anywhere, and AVX-512 has
//! tables of two registers. What is left first brings each segment of the result the segments that it
//! needs, or else is done on halves. Each step leaves fewer crossings, sources or bytes, so it ends.

use mir::generic::Permute;
use mir::{Operand, Shuffle, op};

use super::shuffle::CLEAR;
use super::{Op, Packed, bytes, longs, quads, shuffle_byte};
use crate::inst::{self as x, Length, Size};
use crate::subtarget::AVX2;

const SEGMENT: usize = 16;
const SIZES: [Size; 4] = [Size::Quad, Size::Long, Size::Word, Size::Byte];
/// The order of quadwords that turns what a pack makes of each segment into that of the whole.
const UNPACKED: [u8; 4] = [0, 2, 1, 3];

/// For each lane of the result, one of those of both sources, or nothing if it may be anything.
type Picks = Vec<Option<u8>>;

#[derive(Clone)]
struct Crossing {
    sources: [Operand; 2],
    /// Of bytes.
    picks: Picks,
}

impl Crossing {
    fn defined(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.picks.iter().enumerate().filter_map(|(at, &pick)| Some((at, pick?.into())))
    }

    fn with_picks(&self, pick: impl Fn(usize) -> Option<usize>) -> Self {
        let picks = (0..self.picks.len()).map(|at| Some(pick(at)? as u8)).collect();
        Self { sources: self.sources, picks }
    }

    fn pick(&self, at: usize) -> Option<usize> {
        self.picks[at].map(usize::from)
    }

    /// The picks of lanes of `width` bytes, if it moves whole ones.
    fn lanes(&self, width: usize) -> Option<Picks> {
        let mut lanes = vec![None; self.picks.len() / width];
        let mut fits = |(at, pick): (usize, usize)| {
            usize::from(*lanes[at / width].get_or_insert((pick / width) as u8)) * width + at % width
                == pick
        };
        self.defined().all(&mut fits).then_some(lanes)
    }

    /// The widest lanes that it moves whole, and their picks.
    fn widest_lanes(&self) -> (Size, Picks) {
        let widest =
            SIZES.into_iter().find_map(|size| Some((size, self.lanes(size.bytes() as usize)?)));
        widest.expect("any shuffle moves whole bytes")
    }

    fn is_unary(&self) -> bool {
        self.defined().all(|(_, pick)| pick < self.picks.len())
    }

    fn is_in_place(&self) -> bool {
        self.defined().all(|(at, pick)| pick % self.picks.len() == at)
    }

    fn keeps_to_segments(&self) -> bool {
        self.defined().all(|(at, pick)| pick % self.picks.len() / SEGMENT == at / SEGMENT)
    }

    /// The part of it that picks from one source.
    fn only(&self, source: usize) -> Self {
        let width = self.picks.len();
        let own = self.with_picks(|at| {
            self.pick(at).filter(|pick| pick / width == source).map(|pick| pick % width)
        });
        Self { sources: [self.sources[source]; 2], ..own }
    }

    /// What it does in each segment, if that is the same in all.
    fn repeated(&self) -> Option<Shuffle> {
        let (width, mut picks) = (self.picks.len(), [None; SEGMENT]);
        let mut fits = |(at, pick): (usize, usize)| {
            let own = (pick % SEGMENT + pick / width * SEGMENT) as u8;
            *picks[at % SEGMENT].get_or_insert(own) == own
        };
        (self.keeps_to_segments() && self.defined().all(&mut fits))
            .then_some(Shuffle { sources: self.sources, picks })
    }
}

impl Packed<'_, '_, '_> {
    pub(super) fn permute(&mut self, Permute { ty, a, b, picks, .. }: Permute) -> Operand {
        let width = ty.bytes() as usize;
        let picks =
            self.s.function.constants.bytes(picks, width).expect("the picks are a constant");
        let picks =
            picks.into_iter().map(|pick| Some(pick).filter(|&pick| usize::from(pick) < 2 * width));
        let b = if width > SEGMENT && b != Operand::ZERO { self.reg_if_constant(b) } else { b };
        self.cross(Crossing { sources: [a, b], picks: picks.collect() })
    }

    fn reg_if_constant(&mut self, value: Operand) -> Operand {
        if value.is_constant() { self.reg(value) } else { value }
    }

    fn cross(&mut self, it: Crossing) -> Operand {
        if !it.is_unary() && it.defined().all(|(_, pick)| pick >= it.picks.len()) {
            let only = it.only(1);
            return if only.sources[0].is_constant() && it.is_in_place()
                || only.sources[0] == Operand::ZERO
            {
                self.reg(only.sources[0])
            } else {
                self.cross(only)
            };
        }
        let ((size, lanes), [a, b]) = (it.widest_lanes(), it.sources);
        let moves_lanes = size >= Size::Long || self.moves_bytes();
        if it.is_unary() && it.is_in_place() {
            self.reg(a)
        } else if let Some(broadcast) = self.repeat_first(&it) {
            broadcast
        } else if !moves_lanes {
            self.cross_by_halves(&it)
        } else if let Some(blended) = self.blend_by_mask(&it, size) {
            blended
        } else if let Some(repeated) = it.repeated() {
            self.shuffle(repeated)
        } else if it.is_in_place() {
            self.blend_segments(&it, size)
        } else if let Some(moved) = self.move_segments(&it) {
            moved
        } else if let Some(moved) =
            self.look_up_lanes(size, &lanes, it.is_unary().then_some(a).ok_or([a, b]))
        {
            moved
        } else if it.keeps_to_segments() {
            self.within_segments(&it, size)
        } else if let Some(packed) = self.pack_and_order(&it) {
            packed
        } else if let Some(aligned) = self.align_segments(&it) {
            self.cross(aligned)
        } else if !it.is_unary() {
            self.each_and_blend(&it)
        } else {
            self.cross_by_halves(&it)
        }
    }

    /// The first lane in every lane.
    fn repeat_first(&mut self, it: &Crossing) -> Option<Operand> {
        let repeats =
            |size: &Size| it.defined().all(|(at, pick)| pick == at % size.bytes() as usize);
        let size = SIZES.into_iter().find(repeats)?;
        let is_loaded = self.load_of(it.sources[0], size.bytes()).is_some();
        let is_better = is_loaded || size < Size::Long || self.length() > Length::X;
        let op = self.broadcast(size, is_loaded).filter(|_| is_better)?;
        Some(self.make(op, &it.sources[..1]))
    }

    /// With AVX-512, lanes that stay in their places are chosen by a constant mask.
    fn blend_by_mask(&mut self, it: &Crossing, size: Size) -> Option<Operand> {
        let (op, width) = (Op::new(x::PBLENDM, size), size.bytes() as usize);
        let is_best = self.length() == Length::Z || size == Size::Byte;
        if !(is_best && it.is_in_place() && it.sources[1] != Operand::ZERO && self.has(op)) {
            return None;
        }
        let seconds = it.defined().filter(|(at, pick)| at != pick);
        let mask = self.s.function.int(seconds.fold(0, |bits, (at, _)| bits | 1 << (at / width)));
        let ty = self.of_lanes(8 * size.bytes());
        Some(self.at(ty).blend_under(mask, it.sources[1], it.sources[0]))
    }

    /// Lanes that stay in their places, and that are chosen differently in each segment.
    fn blend_segments(&mut self, it: &Crossing, size: Size) -> Operand {
        let ([a, b], width) = (it.sources, it.picks.len());
        let is_second = |at: usize| it.pick(at).is_some_and(|pick| pick >= width);
        if size >= Size::Long && self.length() == Length::Y {
            let bits =
                (0..width).filter(|&at| is_second(at)).fold(0, |bits, at| bits | 1 << (at / 4));
            return self.step(longs(x::BLENDPS).with(bits), &[a, b]);
        }
        let kept = self.of_bytes((0..width).map(|at| if is_second(at) { 0 } else { u8::MAX }));
        let ty = self.of_lanes(8);
        if b == Operand::ZERO {
            self.make(self.logic(op::AND), &[a, kept])
        } else {
            self.at(ty).choose_bytes(kept, a, b)
        }
    }

    fn of_bytes(&mut self, bytes: impl Iterator<Item = u8>) -> Operand {
        self.s.function.constants.vector(&bytes.collect::<Vec<u8>>())
    }

    /// Whole segments, by an immediate.
    fn move_segments(&mut self, it: &Crossing) -> Option<Operand> {
        let (segments, count) = (it.lanes(SEGMENT)?, (it.picks.len() / SEGMENT) as u8);
        let source = |segment: u8| it.sources[usize::from(segment / count)];
        if let [low, high] = segments[..] {
            return Some(match [low.unwrap_or(0), high.unwrap_or(0)] {
                [low @ (0 | 2), high @ (0 | 2)] => self.join(source(low), source(high)),
                [low, high] => self.step(
                    longs(x::PERM2F128).with((low % 2) | (2 + high % 2) << 4),
                    &[source(low), source(high)],
                ),
            });
        }
        // Each half of the result comes from one source.
        let [first, second] = [0, 2].map(|at| segments[at].or(segments[at + 1]).unwrap_or(0));
        let is_own = |(at, segment): (usize, &Option<u8>)| {
            segment.is_none_or(|it| it / count == [first, second][at / 2] / count)
        };
        let byte = shuffle_byte(std::array::from_fn(|at| segments[at].unwrap_or(0) % count));
        segments
            .iter()
            .enumerate()
            .all(is_own)
            .then(|| self.step(quads(x::SHUFF64X2).with(byte), &[source(first), source(second)]))
    }

    /// Any lanes of one register or of two, by one instruction.
    fn look_up_lanes(
        &mut self,
        size: Size,
        lanes: &Picks,
        sources: Result<Operand, [Operand; 2]>,
    ) -> Option<Operand> {
        let has_avx2 = self.length() == Length::Y && self.target.has(AVX2);
        let opcode = match sources {
            Ok(source) if size == Size::Quad && has_avx2 => {
                let byte = shuffle_byte(std::array::from_fn(|at| lanes[at].unwrap_or(at as u8)));
                return Some(self.make(quads(x::PERMQ).with(byte), &[source]));
            }
            Ok(_) if size >= Size::Long => x::PERM,
            Ok(_) => x::PERM_NARROW,
            Err(_) => x::PERMT2,
        };
        let op = Op::new(opcode, size);
        if !(self.has(op) || opcode == x::PERM && has_avx2) {
            return None;
        } else if let Some(slid) =
            self.slide(size, lanes, sources.map_or_else(|both| both, |one| [one; 2]))
        {
            return Some(slid);
        }
        let index = |lane: &Option<u8>| {
            u64::from(lane.unwrap_or(0)).to_le_bytes().into_iter().take(size.bytes() as usize)
        };
        let indices = self.of_bytes(lanes.iter().flat_map(index));
        Some(match sources {
            Ok(source) => self.make(op, &[indices, source]),
            Err([a, b]) => self.make(op, &[a, indices, b]),
        })
    }

    /// A run of lanes that starts in one source and goes on in the other.
    fn slide(&mut self, size: Size, lanes: &Picks, [a, b]: [Operand; 2]) -> Option<Operand> {
        let all = lanes.len() as u8 * if a == b { 1 } else { 2 };
        let mut distances =
            (0..).zip(lanes).filter_map(|(at, lane)| Some(lane.as_ref()?.wrapping_sub(at) % all));
        let distance = distances.next().filter(|&first| distances.all(|it| it == first))?;
        let sources = if usize::from(distance) < lanes.len() { [b, a] } else { [a, b] };
        let op = Op::new(x::ALIGN, size).with(distance % lanes.len() as u8);
        (size >= Size::Long && self.has(op)).then(|| self.step(op, &sources))
    }

    /// A different shuffle within each segment.
    fn within_segments(&mut self, it: &Crossing, size: Size) -> Operand {
        if size >= Size::Long && !it.is_unary() {
            return self.each_and_blend(it);
        } else if size >= Size::Long {
            let index = |at: usize| {
                if at.is_multiple_of(4) {
                    (at..at + 4).find_map(|at| it.picks[at]).unwrap_or(0) / 4 % 4
                } else {
                    0
                }
            };
            let indices = self.of_bytes((0..it.picks.len()).map(index));
            return self.make(longs(x::PERMIL), &[it.sources[0], indices]);
        }
        let count = if it.is_unary() || it.sources[1] == Operand::ZERO { 1 } else { 2 };
        let parts = (0..count).map(|source| {
            let own = it.only(source);
            let control = self.of_bytes(
                own.picks.iter().map(|pick| pick.map_or(CLEAR, |pick| pick % SEGMENT as u8)),
            );
            self.make(bytes(x::PSHUFB), &[own.sources[0], control])
        });
        match parts.collect::<Vec<_>>()[..] {
            [first, second] => self.step(self.logic(op::OR), &[first, second]),
            ref only => only[0],
        }
    }

    /// The same shuffle in each segment, and then an exchange of the middle quadwords. That is how
    /// every other lane of two registers is taken.
    fn pack_and_order(&mut self, it: &Crossing) -> Option<Operand> {
        let can_order = self.length() == Length::Y && self.target.has(AVX2);
        let before = can_order
            .then(|| it.with_picks(|at| it.pick(usize::from(UNPACKED[at / 8]) * 8 + at % 8)))?;
        let packed = self.shuffle(before.repeated()?);
        Some(self.step(quads(x::PERMQ).with(shuffle_byte(UNPACKED)), &[packed]))
    }

    /// The same shuffle, of sources that have each segment where it is needed. There is one if no
    /// segment of the result needs more than two.
    fn align_segments(&mut self, it: &Crossing) -> Option<Crossing> {
        let (width, count) = (it.picks.len(), it.picks.len() / SEGMENT);
        let mut needs = [[None; 2]; 4];
        // A segment that is in its place already keeps the rank of its source.
        for (at, pick) in it.defined().filter(|(at, pick)| pick % width / SEGMENT == at / SEGMENT) {
            needs[at / SEGMENT][pick / width] = Some(pick / SEGMENT);
        }
        for (at, pick) in it.defined() {
            let own = &mut needs[at / SEGMENT];
            if !own.contains(&Some(pick / SEGMENT)) {
                *own.iter_mut().find(|it| it.is_none())? = Some(pick / SEGMENT);
            }
        }
        let sources =
            [0, 1].map(|rank| match needs[..count].iter().any(|own| own[rank].is_some()) {
                true => self.cross(
                    it.with_picks(|at| Some(needs[at / SEGMENT][rank]? * SEGMENT + at % SEGMENT)),
                ),
                false => Operand::ZERO,
            });
        let aligned = it.with_picks(|at| {
            let rank = usize::from(needs[at / SEGMENT][0] != Some(it.pick(at)? / SEGMENT));
            Some(rank * width + at / SEGMENT * SEGMENT + it.pick(at)? % SEGMENT)
        });
        Some(Crossing { sources, ..aligned })
    }

    /// Shuffles each source by itself, and then chooses between them.
    fn each_and_blend(&mut self, it: &Crossing) -> Operand {
        let sources = [0, 1].map(|source| match it.sources[source] {
            Operand::ZERO => Operand::ZERO,
            _ => self.cross(it.only(source)),
        });
        let width = it.picks.len();
        self.cross(Crossing {
            sources,
            ..it.with_picks(|at| Some(it.pick(at)? / width * width + at))
        })
    }

    /// Makes each half of the result from the halves of each source in turn.
    fn cross_by_halves(&mut self, it: &Crossing) -> Operand {
        let (ty, width) = (self.ty.half(), it.picks.len());
        let mut narrow = self.at(ty);
        let halves = [0, 1].map(|index| {
            let source = it.sources[index];
            let is_read = it.defined().any(|(_, pick)| pick / (width / 2) == 2 * index + 1);
            [
                source,
                if is_read && source != Operand::ZERO {
                    narrow.upper_half_of(source)
                } else {
                    source
                },
            ]
        });
        let [low, high] = [0, width / 2].map(|start| {
            let own = &it.picks[start..][..width / 2];
            let sources = [0, 1].map(|index| {
                let picks: Picks = own
                    .iter()
                    .map(|pick| {
                        pick.filter(|&it| usize::from(it) / width == index)
                            .map(|it| it % width as u8)
                    })
                    .collect();
                match picks.iter().any(Option::is_some) && it.sources[index] != Operand::ZERO {
                    true => narrow.cross(Crossing { sources: halves[index], picks }),
                    false => Operand::ZERO,
                }
            });
            let picks = (0..)
                .zip(own)
                .map(|(at, pick)| Some(pick.as_ref()? / width as u8 * (width / 2) as u8 + at));
            narrow.cross(Crossing { sources, picks: picks.collect() })
        });
        self.join(low, high)
    }
}
