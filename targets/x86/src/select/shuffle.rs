//! Shuffles: any choice of 16 bytes from two registers, by instructions that each make only some.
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

use machine::Selector;
use mir::{Opcode, Operand, Shuffle, Ty, op};

use super::float::repeated;
use super::vector::{ANY, INTERLEAVINGS, shuffle_byte};
use super::{NONE, Select, Source};
use crate::inst as x;
use crate::subtarget::{SSE41, SSSE3};

/// In the control of `pshufb`, this clears a byte.
const CLEAR: u8 = 0x80;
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

impl Select<'_, '_> {
    /// A register that holds the result.
    pub(super) fn shuffle(&mut self, shuffle: Shuffle) -> Operand {
        let (source, doublewords) = (shuffle.sources[0], shuffle.lanes::<4>());
        if shuffle.is_unary() && is_in_place(&shuffle) {
            return source;
        } else if let Some(lanes) = doublewords.filter(|_| shuffle.is_unary()) {
            return self.shuffled(source, lanes.map(|lane| lane.unwrap_or(0)));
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
        let first = self.register(if a.is_none() { b } else { a }, ANY);
        [first, if a == b || a.is_none() || b.is_none() { first } else { self.register(b, ANY) }]
    }

    fn in_one_step(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        if shuffle.sources[1] == Operand::ZERO && is_in_place(shuffle) {
            return Some(self.kept(shuffle, 0));
        }
        for (log2_width, opcodes) in INTERLEAVINGS.into_iter().enumerate().rev() {
            for (half, opcode) in (0..).zip(opcodes) {
                if let Some(operands) = shuffle.fit_interleaving(1 << log2_width, half) {
                    let [a, b] = self.operands_of(operands);
                    return Some(self.packed(opcode, a, b));
                }
            }
        }
        let (distance, [low, high]) = shuffle.fit_slide()?;
        let is_empty = |operand: Operand| operand.is_none() || operand == Operand::ZERO;
        let [low, high] = match (is_empty(low), is_empty(high)) {
            (false, false) if shuffle.lanes::<2>().is_some() => return None,
            (false, false) => self.operands_of([low, high]),
            (false, true) => [self.register(low, ANY), NONE],
            (true, _) => [NONE, self.register(high, ANY)],
        };
        if !low.is_none() && !high.is_none() && self.target.has(SSSE3) {
            return Some(self.define(x::PALIGNR, ANY, high, Source::with_byte(low, distance)));
        }
        let parts = [(x::PSRLDQ, low, distance), (x::PSLLDQ, high, 16 - distance)].into_iter();
        let parts = parts.filter(|part| !part.1.is_none());
        let parts: Vec<_> =
            parts.map(|(opcode, from, by)| self.shifted(opcode, from, by)).collect();
        Some(self.union(&parts))
    }

    fn union(&mut self, parts: &[Operand]) -> Operand {
        parts[1..].iter().fold(parts[0], |all, &part| self.packed(x::ORPS, all, part))
    }

    /// `shufps` takes the low half of its result from one register, and the high from another.
    fn mix_doublewords(&mut self, sources: [Operand; 2], lanes: [Option<u8>; 4]) -> Operand {
        let sources = sources.map(|source| self.register(source, ANY));
        let [low, high] = [0, 2].map(|at| {
            let [first, second] =
                [at, at + 1].map(|one| lanes[one].or(lanes[one ^ 1]).unwrap_or(0));
            let [a, b] = [first, second].map(|lane| sources[usize::from(lane / 4)]);
            if a == b {
                return (a, [first % 4, second % 4]);
            }
            let picks = shuffle_byte([first % 4, 0, second % 4, 0]);
            (self.define(x::SHUFPS, ANY, a, Source::with_byte(b, picks)), [0, 2])
        });
        let picks = shuffle_byte([low.1[0], low.1[1], high.1[0], high.1[1]]);
        self.define(x::SHUFPS, ANY, low.0, Source::with_byte(high.0, picks))
    }

    /// The even or the odd bytes or words, by a saturating pack of values that fit.
    fn pack_alternate(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        let mut kinds = [(1, 0), (1, 1), (2, 0), (2, 1)].into_iter();
        let (kind, operands) = kinds.find_map(|(width, odd)| {
            Some(((width, odd), shuffle.fit(width, |lane| 2 * lane + odd)?))
        })?;
        let prepare = |this: &mut Self, value| match kind {
            (1, 0) if this.is_below(value, Ty::V8S16, 8) => value,
            (1, 0) => this.low_bytes(value),
            (1, _) => this.shifted(x::PSRLW, value, 8),
            (_, 0) if this.is_below(value, Ty::V4S32, 15) => value,
            (_, 0) => {
                let raised = this.shifted(x::PSLLD, value, 16);
                this.shifted(x::PSRAD, raised, 16)
            }
            _ => this.shifted(x::PSRAD, value, 16),
        };
        let [a, b] = self.operands_of(operands);
        let first = prepare(self, a);
        let second = if a == b { first } else { prepare(self, b) };
        Some(self.packed(if kind.0 == 1 { x::PACKUSWB } else { x::PACKSSDW }, first, second))
    }

    /// The low byte of each word. Words that are cut from doublewords are masked before that.
    fn low_bytes(&mut self, words: Operand) -> Operand {
        let inner = self.s.definition(words).filter(|inst| inst.opcode == op::SHUFFLE);
        let halves = inner.and_then(|it| Shuffle::of(self.s.function, &it).fit(2, |lane| 2 * lane));
        let Some(halves) = halves.filter(|_| self.s.has_one_use(words)) else {
            return self.with_constant(x::ANDPS, words, repeated(0xff, 16));
        };
        let mask = |this: &mut Self, value| match this.is_below(value, Ty::V4S32, 8) {
            true => value,
            false => this.with_constant(x::ANDPS, value, repeated(0xff, 32)),
        };
        let [a, b] = self.operands_of(halves);
        let first = mask(self, a);
        let second = if a == b { first } else { mask(self, b) };
        self.packed(x::PACKSSDW, first, second)
    }

    /// Any shuffle of two sources.
    fn mix(&mut self, shuffle: &Shuffle) -> Operand {
        let words = shuffle.lanes::<8>().filter(|_| is_in_place(shuffle) && self.target.has(SSE41));
        if let Some(words) = words {
            let picks = words.iter().rev().fold(0, |picks, word| 2 * picks + word.unwrap_or(0) / 8);
            let [a, b] = self.operands_of(shuffle.sources);
            return self.define(x::PBLENDW, ANY, a, Source::with_byte(b, picks));
        }
        let first = self.kept(shuffle, 0);
        match self.s.function.constant(shuffle.sources[1]) {
            Some(0) => first,
            Some(bits) => self.with_constant(x::ORPS, first, bits & shuffle.only(1).defined_bits()),
            None => {
                let second = self.kept(shuffle, 1);
                self.packed(x::ORPS, first, second)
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
        self.with_constant(x::ANDPS, moved, own.defined_bits())
    }

    fn look_up_bytes(&mut self, shuffle: &Shuffle) -> Operand {
        let control = u128::from_le_bytes(shuffle.picks.map(|pick| pick.unwrap_or(CLEAR)));
        self.with_constant(x::PSHUFB, shuffle.sources[0], control)
    }

    /// Brings to each half the doublewords that it needs, if those are two, and then orders it.
    fn move_words(&mut self, source: Operand, words: [Option<u8>; 8]) -> Option<Operand> {
        let (mut doublewords, mut orders) = (IN_PLACE, [IN_PLACE; 2]);
        for (half, words) in words.chunks(4).enumerate() {
            let mut needed: Vec<_> = words.iter().flatten().map(|word| word / 2).collect();
            needed.sort_unstable();
            needed.dedup();
            let brought = &mut doublewords[2 * half..][..2];
            if !needed.iter().all(|doubleword| brought.contains(doubleword)) {
                brought.get_mut(..needed.len())?.copy_from_slice(&needed);
            }
            for (order, word) in orders[half].iter_mut().zip(words) {
                *order =
                    word.map_or(*order, |word| 2 * u8::from(brought[0] != word / 2) + word % 2);
            }
        }
        let steps: [(Opcode, _); 3] =
            [(x::PSHUFD, doublewords), (x::PSHUFLW, orders[0]), (x::PSHUFHW, orders[1])];
        Some(steps.into_iter().filter(|step| step.1 != IN_PLACE).fold(
            source,
            |value, (op, lanes)| {
                self.define(op, ANY, NONE, Source::with_byte(value, shuffle_byte(lanes)))
            },
        ))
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
        for (half, opcode) in (0..).zip(INTERLEAVINGS[0]) {
            let picks = shuffle.picks;
            let words: [_; 8] = std::array::from_fn(|at| picks[2 * at].or(picks[2 * at + 1]));
            let doubles = |(at, pick): (u8, u8)| words[usize::from(at / 2)] == Some(pick);
            if shuffle.defined().all(|it| it.1 / 8 == half && doubles(it)) {
                let doubled = self.packed(opcode, source, source);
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
                (0, 1) => (self.shifted(x::PSLLW, moved, 8), repeated(0xff00, 16)),
                (1, 0) => (self.shifted(x::PSRLW, moved, 8), repeated(0xff, 16)),
                _ => (moved, u128::MAX),
            };
            parts.push(match filled & shuffle.defined_bits() & !own.defined_bits() {
                0 => placed,
                _ => self.with_constant(x::ANDPS, placed, own.defined_bits()),
            });
        }
        self.union(&parts)
    }
}
