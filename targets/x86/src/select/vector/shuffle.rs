//! Shuffles: any choice of 16 bytes from two registers, by instructions that each make only some. In
//! a wider register, they make the same choice within each 16.
//!
//! A *pick* is the byte of the sources that goes to one byte of the result, and a *fit* is the
//! operands with which one instruction makes every defined pick. The cheapest ways come first: no
//! instruction, `pshufd`, and a fit of a mask, an interleaving or a slide. Failing those, two
//! sources take `shufps` or a pack, or are shuffled apart and joined.
//!
//! SSSE3 can do any shuffle of one register at once. SSE2 can move doublewords freely, words
//! within a half, and bytes only by shifts, so it builds the finer shuffles from the coarser. Each
//! step gives an operand in which the defined bytes are right and the others may be anything, so
//! a part is masked where it would spoil another. A step recurses only on fewer sources or on
//! wider lanes, so it ends.
//!
//! To reverse eight words, SSE2 brings each half the doublewords that it needs, and orders them:
//!
//! ```text
//!                  0 1 2 3 4 5 6 7
//! pshufd  2,3,0,1  4 5 6 7 0 1 2 3
//! pshuflw 3,2,1,0  7 6 5 4 0 1 2 3
//! pshufhw 3,2,1,0  7 6 5 4 3 2 1 0
//! ```

use mir::{Operand, Shuffle, op};

use super::{NONE, Op, Packed, bytes, longs, repeated, shuffle_byte, words};
use crate::inst::{self as x, Length, Size};
use crate::subtarget::{SSE41, SSSE3};

/// In the control of `pshufb`, this clears a byte.
pub(super) const CLEAR: u8 = 0x80;
const IN_PLACE: [u8; 4] = [0, 1, 2, 3];

/// A shuffle of one register, from the picks of its `N` lanes.
fn of_lanes<const N: usize>(source: Operand, lanes: [Option<u8>; N]) -> Shuffle {
    let width = 16 / N;
    let pick = |at: usize| Some(lanes[at / width]? * width as u8 + (at % width) as u8);
    Shuffle { sources: [source; 2], picks: std::array::from_fn(pick) }
}

fn is_in_place(shuffle: &Shuffle) -> bool {
    shuffle.defined().all(|(at, pick)| at == pick % 16)
}

/// A bit for each lane that comes from the second source.
fn second_lanes(lanes: &[Option<u8>]) -> u8 {
    lanes.iter().rev().fold(0, |bits, lane| 2 * bits + lane.unwrap_or(0) / lanes.len() as u8)
}

impl Packed<'_, '_, '_> {
    /// A register that holds the result. Only at 128 bits may a source be a constant but zero.
    pub(super) fn shuffle(&mut self, shuffle: Shuffle) -> Operand {
        let (source, doublewords) = (shuffle.sources[0], shuffle.lanes::<4>());
        if shuffle.is_unary() && is_in_place(&shuffle) {
            return self.reg(source);
        } else if let Some(lanes) = doublewords.filter(|_| shuffle.is_unary()) {
            return self.shuffled(source, std::array::from_fn(|at| lanes[at].unwrap_or(at as u8)));
        } else if let Some(result) = self.in_one_step(&shuffle) {
            return result;
        } else if let Some(lanes) = doublewords {
            return self.mix_doublewords(shuffle.sources, lanes);
        } else if !shuffle.is_unary() {
            return self.pack_alternate(&shuffle).unwrap_or_else(|| self.mix(&shuffle));
        } else if let Some(result) = shuffle.lanes().and_then(|it| self.move_words(source, it)) {
            return result;
        } else if self.target.has(SSSE3) {
            return self.look_up_bytes(&shuffle);
        }
        self.pack_alternate(&shuffle).unwrap_or_else(|| match shuffle.lanes::<8>() {
            Some(words) => self.gather_words(source, words),
            None => self.gather_bytes(&shuffle),
        })
    }

    /// Puts the operands of a fit in registers. One that may be anything is the other.
    fn operands_of(&mut self, [a, b]: [Operand; 2]) -> [Operand; 2] {
        let first = self.reg(if a.is_none() { b } else { a });
        [first, if a == b || a.is_none() || b.is_none() { first } else { self.reg(b) }]
    }

    fn in_one_step(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        if shuffle.sources[1] == Operand::ZERO && is_in_place(shuffle) {
            return Some(self.kept(shuffle, 0));
        } else if let Some(blended) = self.blend_in_place(shuffle) {
            return Some(blended);
        }
        for size in [Size::Quad, Size::Long, Size::Word, Size::Byte] {
            let rows =
                if self.has_integers() { [x::PUNPCKL, x::PUNPCKH] } else { [x::UNPCKL, x::UNPCKH] };
            for (half, opcode) in
                (0..).zip(rows).filter(|_| size >= Size::Long || shuffle.lanes::<4>().is_none())
            {
                if let Some(operands) = shuffle.fit_interleaving(size.bytes() as u8, half) {
                    let operands = self.operands_of(operands);
                    return Some(self.step(Op::new(opcode, size), &operands));
                }
            }
        }
        let (distance, [low, high]) = shuffle.fit_slide().filter(|_| self.moves_bytes())?;
        let is_empty = |operand: Operand| operand.is_none() || operand == Operand::ZERO;
        let [low, high] = match (is_empty(low), is_empty(high)) {
            (false, false) if shuffle.lanes::<2>().is_some() => return None,
            (false, false) => self.operands_of([low, high]),
            (false, true) => [self.reg(low), NONE],
            (true, _) => [NONE, self.reg(high)],
        };
        if !low.is_none() && !high.is_none() && self.target.has(SSSE3) {
            return Some(self.step(bytes(x::PALIGNR).with(distance), &[high, low]));
        }
        let parts = [(x::PSRLDQ, low, distance), (x::PSLLDQ, high, 16 - distance)].into_iter();
        let parts = parts.filter(|part| !part.1.is_none());
        let parts: Vec<_> =
            parts.map(|(opcode, from, by)| self.step(bytes(opcode).with(by), &[from])).collect();
        Some(self.union(&parts))
    }

    /// Whether there are instructions that move bytes and words at this length.
    pub(super) fn moves_bytes(&self) -> bool {
        if self.length() == Length::Z { self.has(bytes(x::PSHUFB)) } else { self.has_integers() }
    }

    /// Each lane from its own place in one source or the other.
    fn blend_in_place(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        let (sources, has_blends) = (shuffle.sources, self.target.has(SSE41));
        let lanes = Some(shuffle).filter(|it| is_in_place(it) && self.length() < Length::Z)?;
        Some(match (lanes.lanes::<4>().map(|it| second_lanes(&it)), lanes.lanes::<8>()) {
            (Some(bits), _) if has_blends => {
                let both = if self.length() == Length::Y { bits * 0x11 } else { bits };
                self.step(longs(x::BLENDPS).with(both), &sources)
            }
            (None, Some(picks)) if has_blends => {
                self.step(words(x::PBLENDW).with(second_lanes(&picks)), &sources)
            }
            (Some(0b0001), _) => self.replace_low(Size::Long, sources[0], sources[1]),
            (Some(0b1110), _) => self.replace_low(Size::Long, sources[1], sources[0]),
            _ => return None,
        })
    }

    fn union(&mut self, parts: &[Operand]) -> Operand {
        parts[1..].iter().fold(parts[0], |all, &part| self.step(self.logic(op::OR), &[all, part]))
    }

    /// `shufps` takes the low half of its result from one register, and the high from another.
    fn mix_doublewords(&mut self, sources: [Operand; 2], lanes: [Option<u8>; 4]) -> Operand {
        let sources = sources.map(|source| self.reg(source));
        let [low, high] = [0, 2].map(|at| {
            let [first, second] =
                [at, at + 1].map(|one| lanes[one].or(lanes[one ^ 1]).unwrap_or(0));
            let [a, b] = [first, second].map(|lane| sources[usize::from(lane / 4)]);
            if a == b {
                return (a, [first % 4, second % 4]);
            }
            let picks = shuffle_byte([first % 4, 0, second % 4, 0]);
            (self.step(longs(x::SHUFP).with(picks), &[a, b]), [0, 2])
        });
        let picks = shuffle_byte([low.1[0], low.1[1], high.1[0], high.1[1]]);
        self.step(longs(x::SHUFP).with(picks), &[low.0, high.0])
    }

    /// The even or the odd bytes or words, by a saturating pack of values that fit.
    fn pack_alternate(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        let mut kinds = [(1, 0), (1, 1), (2, 0), (2, 1)].into_iter();
        let ((width, odd), operands) = kinds.find_map(|(width, odd)| {
            Some(((width, odd), shuffle.fit(width, |lane| 2 * lane + odd)?))
        })?;
        let (bits, size) = (8 * u32::from(width), Size::from_log2(width - 1));
        let (wide, given) =
            (self.of_lanes(2 * bits), operands.into_iter().filter(|it| !it.is_none()));
        let has_unsigned = width == 1 || self.target.has(SSE41);
        let is_short = odd == 0 && given.clone().all(|it| self.signed_bits(it, wide) <= bits);
        let is_signed = is_short || !has_unsigned;
        let shift = |opcode| Op::new(opcode, Size::of(wide)).with(bits as u8);
        let prepare = |this: &mut Self, value| match (odd, is_signed) {
            _ if is_short => value,
            (0, false) if this.unsigned_bits(value, wide) <= bits => value,
            (0, false) if width == 1 => this.low_bytes(value),
            (0, false) => this.keep(value, repeated(0xffff, 32)),
            (0, true) => {
                let raised = this.step(shift(x::PSLL), &[value]);
                this.step(shift(x::PSRA), &[raised])
            }
            _ => this.step(shift(if is_signed { x::PSRA } else { x::PSRL }), &[value]),
        };
        let prepared = self.each_operand(operands, prepare);
        Some(self.step(Op::new(if is_signed { x::PACKSS } else { x::PACKUS }, size), &prepared))
    }

    /// What `prepare` makes of each operand of a fit.
    fn each_operand(
        &mut self,
        [a, b]: [Operand; 2],
        prepare: impl Fn(&mut Self, Operand) -> Operand,
    ) -> [Operand; 2] {
        let first = prepare(self, if a.is_none() { b } else { a });
        [first, if a == b || a.is_none() || b.is_none() { first } else { prepare(self, b) }]
    }

    /// The low byte of each word. Words that are cut from doublewords are masked before that.
    fn low_bytes(&mut self, value: Operand) -> Operand {
        let inner =
            self.s.definition(value).filter(|it| it.opcode == op::SHUFFLE && it.ty().bits() == 128);
        let halves = inner.and_then(|it| Shuffle::of(self.s.function, &it).fit(2, |lane| 2 * lane));
        let Some(halves) =
            halves.filter(|_| self.s.has_one_use(value) && self.length() == Length::X)
        else {
            return self.keep(value, repeated(0xff, 16));
        };
        let masked = self.each_operand(halves, |this, value| {
            match this.unsigned_bits(value, this.of_lanes(32)) {
                ..=8 => value,
                _ => this.keep(value, repeated(0xff, 32)),
            }
        });
        self.step(words(x::PACKSS), &masked)
    }

    /// Any shuffle of two sources.
    fn mix(&mut self, shuffle: &Shuffle) -> Operand {
        let constant = self.s.function.constant(shuffle.sources[1]);
        if constant.is_none() && is_in_place(shuffle) && self.target.has(SSE41) {
            let mask = self.repeating(shuffle.only(1).defined_bits());
            let ty = self.of_lanes(8);
            return self.at(ty).choose_bytes(mask, shuffle.sources[1], shuffle.sources[0]);
        }
        let first = self.kept(shuffle, 0);
        match constant {
            Some(0) => first,
            Some(bits) => {
                self.with_constant(self.logic(op::OR), first, bits & shuffle.only(1).defined_bits())
            }
            None => {
                let second = self.kept(shuffle, 1);
                self.union(&[first, second])
            }
        }
    }

    /// The bytes that come from one source, in their places, and zeros in the others.
    fn kept(&mut self, shuffle: &Shuffle, source: usize) -> Operand {
        let own = shuffle.only(source);
        if self.target.has(SSSE3) && !is_in_place(&own) {
            return self.look_up_bytes(&own);
        }
        let moved = self.shuffle(own);
        self.keep(moved, own.defined_bits())
    }

    fn look_up_bytes(&mut self, shuffle: &Shuffle) -> Operand {
        let control = u128::from_le_bytes(shuffle.picks.map(|pick| pick.unwrap_or(CLEAR)));
        self.with_constant(bytes(x::PSHUFB), shuffle.sources[0], control)
    }

    /// Brings to each half the doublewords that it needs, if those are two, and then orders it.
    fn move_words(&mut self, source: Operand, picks: [Option<u8>; 8]) -> Option<Operand> {
        let (mut doublewords, mut orders) = (IN_PLACE, [IN_PLACE; 2]);
        for (half, picks) in picks.chunks(4).enumerate() {
            let mut needed: Vec<_> = picks.iter().flatten().map(|word| word / 2).collect();
            needed.sort_unstable();
            needed.dedup();
            let brought = &mut doublewords[2 * half..][..2];
            if !needed.iter().all(|doubleword| brought.contains(doubleword)) {
                brought.get_mut(..needed.len())?.copy_from_slice(&needed);
            }
            for (order, word) in orders[half].iter_mut().zip(picks) {
                *order =
                    word.map_or(*order, |word| 2 * u8::from(brought[0] != word / 2) + word % 2);
            }
        }
        let steps = [
            (longs(x::PSHUFD), doublewords),
            (words(x::PSHUFLW), orders[0]),
            (words(x::PSHUFHW), orders[1]),
        ];
        let steps = steps.into_iter().filter(|step| step.1 != IN_PLACE);
        if self.target.has(SSSE3) && steps.clone().count() > 1 {
            return None;
        }
        Some(
            steps.fold(source, |value, (op, lanes)| {
                self.step(op.with(shuffle_byte(lanes)), &[value])
            }),
        )
    }

    /// Any shuffle of the words of one register: the even doublewords, then the odd ones.
    fn gather_words(&mut self, source: Operand, words: [Option<u8>; 8]) -> Operand {
        let parts = [0, 1].map(|parity| {
            let own = std::array::from_fn(|at| words[at].filter(|_| at / 2 % 2 == parity));
            self.move_words(source, own).expect("two words need at most two doublewords")
        });
        self.mix_doublewords(parts, [0, 5, 2, 7].map(Some))
    }

    /// Any shuffle of the bytes of one register, from up to four of its words. There is one for
    /// each side of a word that bytes come from, and each that they go to.
    fn gather_bytes(&mut self, shuffle: &Shuffle) -> Operand {
        let source = shuffle.sources[0];
        for (half, opcode) in (0..).zip([x::PUNPCKL, x::PUNPCKH]) {
            let picks = shuffle.picks;
            let words: [_; 8] = std::array::from_fn(|at| picks[2 * at].or(picks[2 * at + 1]));
            let doubles = |(at, pick): (u8, u8)| words[usize::from(at / 2)] == Some(pick);
            if shuffle.defined().all(|it| it.1 / 8 == half && doubles(it)) {
                let doubled = self.step(bytes(opcode), &[source; 2]);
                return self.shuffle(of_lanes(doubled, words.map(|word| Some(word? % 8))));
            }
        }
        let (mut parts, mut last) = (Vec::new(), None);
        for (from, to) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
            let pick =
                |at: usize| shuffle.picks[at].filter(|pick| pick % 2 == from && at % 2 == to);
            let own = Shuffle { picks: std::array::from_fn(pick), ..*shuffle };
            let words: [_; 8] = std::array::from_fn(|at| Some(pick(2 * at + to)? / 2));
            if own.defined_bits() == 0 {
                continue;
            }
            let known = last.filter(|&(earlier, _)| earlier == words).map(|(_, moved)| moved);
            let moved = known.unwrap_or_else(|| self.shuffle(of_lanes(source, words)));
            last = Some((words, moved));
            let (placed, filled) = match (from, to) {
                (0, 1) => {
                    (self.step(super::words(x::PSLL).with(8), &[moved]), repeated(0xff00, 16))
                }
                (1, 0) => (self.step(super::words(x::PSRL).with(8), &[moved]), repeated(0xff, 16)),
                _ => (moved, u128::MAX),
            };
            parts.push(match filled & shuffle.defined_bits() & !own.defined_bits() {
                0 => placed,
                _ => self.keep(placed, own.defined_bits()),
            });
        }
        self.union(&parts)
    }
}
