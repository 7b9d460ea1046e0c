//! What a `SHUFFLE` does, and how a selector recognises the ones that it has instructions for.

use crate::{Function, Inst, Operand};

#[derive(Clone, Copy, Debug)]
pub struct Shuffle {
    /// One that nothing is picked from may be anything.
    pub sources: [Operand; 2],
    /// For each byte of the result, one of the 32 of the sources. `None` leaves it undefined.
    pub picks: [Option<u8>; 16],
}

impl Shuffle {
    pub fn of(function: &Function, inst: &Inst) -> Self {
        let [_, first, second, picks, ..] = inst.operands;
        let picks = function.constant(picks).unwrap_or_default().to_le_bytes();
        Self { sources: [first, second], picks: picks.map(|pick| (pick < 32).then_some(pick)) }
    }

    /// The picks as a constant, in which an undefined byte is all ones.
    pub fn bits(&self) -> u128 {
        u128::from_le_bytes(self.picks.map(|pick| pick.unwrap_or(u8::MAX)))
    }

    /// Whether it picks from the first source alone.
    pub fn is_unary(&self) -> bool {
        self.picks.iter().flatten().all(|&pick| pick < 16)
    }

    /// The part of it that picks from one source.
    pub fn only(&self, source: usize) -> Self {
        let own = |pick: u8| (usize::from(pick / 16) == source).then_some(pick % 16);
        Self { sources: [self.sources[source]; 2], picks: self.picks.map(|pick| own(pick?)) }
    }

    /// All ones in the bytes that are defined.
    pub fn defined_bits(&self) -> u128 {
        u128::from_le_bytes(self.picks.map(|pick| if pick.is_some() { u8::MAX } else { 0 }))
    }

    /// The picks of `N` lanes, if it moves whole ones.
    pub fn lanes<const N: usize>(&self) -> Option<[Option<u8>; N]> {
        let (width, mut lanes) = (16 / N as u8, [None; N]);
        for (at, pick) in self.defined() {
            let lane = lanes[usize::from(at / width)].get_or_insert(pick / width);
            if *lane * width + at % width != pick {
                return None;
            }
        }
        Some(lanes)
    }

    /// The operands with which an instruction does this shuffle, if there are any. `pattern` gives
    /// the lane of `width` bytes that the instruction puts in each one, counting on from its first
    /// operand into its second. An operand that may be anything is nothing.
    pub fn fit(&self, width: u8, pattern: impl Fn(u8) -> u8) -> Option<[Operand; 2]> {
        let mut operands = [Operand::NONE; 2];
        for (at, pick) in self.defined() {
            let given = pattern(at / width) * width + at % width;
            let (source, operand) = (self.source_of(pick), &mut operands[usize::from(given / 16)]);
            let is_same_byte = source == Operand::ZERO || pick % 16 == given % 16;
            if !is_same_byte || !operand.is_none() && *operand != source {
                return None;
            }
            *operand = source;
        }
        Some(operands)
    }

    /// Fits an instruction that interleaves the low halves of its operands, or the high ones.
    pub fn fit_interleaving(&self, width: u8, half: u8) -> Option<[Operand; 2]> {
        self.fit(width, |lane| half * 8 / width + lane / 2 + lane % 2 * (16 / width))
    }

    /// Fits an instruction that drops the first bytes of its operands, and says how many.
    pub fn fit_slide(&self) -> Option<(u8, [Operand; 2])> {
        let (at, pick) = self.defined().find(|&(_, pick)| self.source_of(pick) != Operand::ZERO)?;
        let distance = pick.wrapping_sub(at) % 16;
        Some((distance, self.fit(1, |byte| byte + distance)?))
    }

    pub fn source_of(&self, pick: u8) -> Operand {
        self.sources[usize::from(pick / 16)]
    }

    /// Each byte of the result that is defined, with its pick.
    pub fn defined(&self) -> impl Iterator<Item = (u8, u8)> + use<> {
        (0..).zip(self.picks).filter_map(|(at, pick)| Some((at, pick?)))
    }
}
