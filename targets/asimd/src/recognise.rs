//! Finding constants, shuffles and bitwise choices among the generic instructions.

use machine::Selection;
use mir::generic::Binary;
use mir::{ByteShuffle, Inst, Opcode, Operand, Shuffle, Ty, op};

/// Of one of two vectors, bit by bit.
#[derive(Clone, Copy)]
pub struct Choice {
    pub mask: Operand,
    pub if_set: Operand,
    pub if_clear: Operand,
}

/// The operand of a choice whose register takes the result. There is an instruction for each.
#[derive(Clone, Copy)]
pub enum Overwritten {
    Mask,
    IfSet,
    IfClear,
}

pub trait Recognise {
    /// The bits of a constant `ty`.
    fn vector_bits(&self, value: Operand, ty: Ty) -> Option<u128>;

    /// The constant that every lane holds.
    fn uniform(&self, value: Operand, ty: Ty) -> Option<u64>;

    fn is_all_ones(&self, value: Operand, ty: Ty) -> bool {
        self.vector_bits(value, ty).is_some_and(|bits| bits.count_ones() == ty.bits())
    }

    /// What a vector is the complement of.
    fn complement_of(&self, value: Operand, ty: Ty) -> Option<Operand>;

    /// The operands of the bitwise operation that makes `value` for one user, in both orders.
    fn operands_of_sole(&self, value: Operand, opcode: Opcode) -> Option<[(Operand, Operand); 2]>;

    /// The union of `mask & x` and `!mask & y`.
    fn masked_choice(&self, ty: Ty, set: Operand, clear: Operand) -> Option<Choice> {
        let (set, clear) =
            (self.operands_of_sole(set, op::AND)?, self.operands_of_sole(clear, op::AND)?);
        let are_opposite = |mask, other| match [mask, other].map(|it| self.vector_bits(it, ty)) {
            [Some(mask), Some(other)] => (mask ^ other).count_ones() == ty.bits(),
            _ => self.complement_of(other, ty) == Some(mask),
        };
        set.into_iter().find_map(|(mask, if_set)| {
            let (_, if_clear) = clear.into_iter().find(|it| are_opposite(mask, it.0))?;
            Some(Choice { mask, if_set, if_clear })
        })
    }

    /// The exclusive or of `y` and `(x ^ y) & mask`.
    fn exclusive_choice(&self, if_clear: Operand, changes: Operand) -> Option<Choice> {
        self.operands_of_sole(changes, op::AND)?.into_iter().find_map(|(mask, rest)| {
            let mut terms = self.operands_of_sole(rest, op::XOR)?.into_iter();
            let (if_set, _) = terms.find(|term| term.1 == if_clear)?;
            Some(Choice { mask, if_set, if_clear })
        })
    }

    /// The operand that is the least likely to need a copy, and all three with that one first.
    fn arrange(&self, choice: Choice) -> (Overwritten, [Operand; 3]);

    /// What a `SHUFFLE` of either width does. One of 64 bits leaves the upper half open.
    fn full_shuffle(&self, inst: &Inst) -> Shuffle;
}

impl Recognise for Selection<'_> {
    fn vector_bits(&self, value: Operand, ty: Ty) -> Option<u128> {
        Some(self.function.constant(value)? & u128::MAX >> (128 - ty.bits()))
    }

    fn uniform(&self, value: Operand, ty: Ty) -> Option<u64> {
        let (bits, width) = (self.vector_bits(value, ty)?, ty.lane_bits());
        let lane = |at: u32| (bits >> (at * width)) as u64 & u64::MAX >> (64 - width);
        (1..ty.lanes()).all(|at| lane(at) == lane(0)).then(|| lane(0))
    }

    fn complement_of(&self, value: Operand, ty: Ty) -> Option<Operand> {
        let Binary { a, b, .. } = self.defined_by(value, op::XOR)?;
        self.is_all_ones(b, ty).then_some(a)
    }

    fn operands_of_sole(&self, value: Operand, opcode: Opcode) -> Option<[(Operand, Operand); 2]> {
        let Binary { a, b, .. } =
            self.defined_by(value, opcode).filter(|_| self.has_one_use(value))?;
        Some([(a, b), (b, a)])
    }

    fn arrange(&self, Choice { mask, if_set, if_clear }: Choice) -> (Overwritten, [Operand; 3]) {
        let ends_here = |value| self.has_one_use(value) && self.definition(value).is_some();
        match [if_set, if_clear].map(|value| self.has_one_use(value)) {
            _ if ends_here(mask) => (Overwritten::Mask, [mask, if_set, if_clear]),
            [_, true] if !ends_here(if_set) => (Overwritten::IfClear, [if_clear, if_set, mask]),
            [true, _] => (Overwritten::IfSet, [if_set, if_clear, mask]),
            _ => (Overwritten::Mask, [mask, if_set, if_clear]),
        }
    }

    fn full_shuffle(&self, inst: &Inst) -> Shuffle {
        if inst.ty().bits() == 128 {
            return Shuffle::of(self.function, inst);
        }
        let ByteShuffle::<8> { sources, picks } = ByteShuffle::of(self.function, inst);
        let pick = |at: usize| picks.get(at)?.map(|pick| pick + (pick & 8));
        Shuffle { sources, picks: std::array::from_fn(pick) }
    }
}
