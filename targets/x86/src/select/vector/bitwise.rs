//! Bitwise operations on vectors, and choices by lanes of all ones or zeros.

use mir::generic::{Binary, Blend, Compare};
use mir::{Cond, Opcode, Operand, Ty, op};

use super::{Op, Packed, longs};
use crate::inst::{self as x, Length, Size};
use crate::subtarget::{AVX, SSE41};

/// The table of `vpternlog` that gives each of its sources as it is.
const INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];
/// The most operations that become one `vpternlog`.
const DEEPEST: u32 = 3;

impl Packed<'_, '_, '_> {
    /// Picks from the row for floats, whose SSE encodings are shorter, and that for integers.
    fn in_domain(&self, [float, integer]: [Opcode; 2]) -> Op {
        let size = self.size().max(Size::Long);
        if !self.target.has(AVX) || !self.has_integers() {
            return longs(float);
        }
        let is_float = self.ty.lane().is_float()
            && (self.length() < Length::Z || self.has(Op::new(float, size)));
        Op::new(if is_float { float } else { integer }, size)
    }

    /// The instruction for `AND`, `OR` or `XOR`.
    pub(super) fn logic(&self, opcode: Opcode) -> Op {
        self.in_domain(match opcode {
            op::AND => [x::FAND, x::PAND],
            op::OR => [x::FOR, x::POR],
            _ => [x::FXOR, x::PXOR],
        })
    }

    /// `!first & second`.
    pub(super) fn and_not(&self) -> Op {
        self.in_domain([x::FANDN, x::PANDN])
    }

    fn ternary(&self, table: u8) -> Option<Op> {
        Some(Op::new(x::PTERNLOG, self.size().max(Size::Long)).with(table))
            .filter(|&op| self.has(op))
    }

    pub(super) fn bitwise(&mut self, it @ Binary { opcode, a, b, .. }: Binary) -> Operand {
        if opcode == op::AND
            && let Some(loaded) = self.loaded_alone(a, b)
        {
            return loaded;
        }
        let and_not = [(a, b), (b, a)].into_iter().filter(|_| opcode == op::AND);
        let and_not = and_not
            .filter_map(|(inverted, other)| Some([self.s.complemented(inverted)?, other]))
            .next();
        let mut inputs = Vec::new();
        if self.ternary(0).is_some()
            && let Some(table) = self.table_of(it, &mut inputs, DEEPEST)
            && (inputs.len() == 3 || and_not.is_none() && inputs[..] != [a, b])
            && let (Some(op), Some(&last)) = (self.ternary(table), inputs.last())
        {
            inputs.resize(3, last);
            // The first source is destroyed, so it had best be one that nothing else reads.
            let first = inputs.iter().position(|&it| self.s.has_one_use(it)).unwrap_or(0);
            inputs.swap(0, first);
            let table = self.table_of(it, &mut inputs, DEEPEST).unwrap_or(table);
            return self.make(op.with(table), &inputs);
        }
        match and_not {
            Some(sources) => self.make(self.and_not(), &sources),
            None => self.make(self.logic(opcode), &[a, b]),
        }
    }

    /// The truth table of an operation and of those that only it reads, as far as they have at most
    /// three inputs. Those that `inputs` lacks are appended.
    fn table_of(
        &self,
        Binary { opcode, a, b, .. }: Binary,
        inputs: &mut Vec<Operand>,
        depth: u32,
    ) -> Option<u8> {
        let before = inputs.len();
        let (a, b) =
            [[depth; 2], [depth, 0], [0, depth], [0; 2]].into_iter().find_map(|depths| {
                inputs.truncate(before);
                Some((self.column(a, inputs, depths[0])?, self.column(b, inputs, depths[1])?))
            })?;
        Some(match opcode {
            op::AND => a & b,
            op::OR => a | b,
            _ => a ^ b,
        })
    }

    fn column(&self, value: Operand, inputs: &mut Vec<Operand>, depth: u32) -> Option<u8> {
        let is_inner = |it: &Binary| {
            matches!(it.opcode, op::AND | op::OR | op::XOR) && self.s.has_one_use(value)
        };
        if let Some(at) = inputs.iter().position(|&it| it == value) {
            return Some(INPUTS[at]);
        } else if value == Operand::ALL_ONES {
            return Some(u8::MAX);
        } else if depth > 1
            && let Some(inner) = self.s.definition(value).and_then(|it| it.view()).filter(is_inner)
        {
            return self.table_of(inner, inputs, depth - 1);
        }
        inputs.push(value);
        INPUTS.get(inputs.len() - 1).copied()
    }

    /// `minps` or `maxps`, if a choice by `mask` is one of them.
    pub(super) fn extreme(
        &mut self,
        mask: Operand,
        if_set: Operand,
        if_clear: Operand,
    ) -> Option<Operand> {
        let Compare { test, a, b, .. } = self.s.defined_by(mask, op::COMPARE)?;
        let cond = match (if_set, if_clear) {
            chosen if chosen == (a, b) => test.cond,
            chosen if chosen == (b, a) => test.cond.swapped(),
            _ => return None,
        };
        let opcode = match cond {
            Cond::FOlt if test.ty == self.ty => x::FMIN,
            Cond::FOgt if test.ty == self.ty => x::FMAX,
            _ => return None,
        };
        Some(self.step(self.own(opcode), &[if_set, if_clear]))
    }

    /// A register in which the top bit of each lane is that of `mask`.
    pub(super) fn signs_of(&mut self, mask: Operand) -> Operand {
        let ty = self.ty.of_integers();
        let test = self
            .s
            .defined_by::<Compare>(mask, op::COMPARE)
            .filter(|it| it.test.ty == ty && it.b == Operand::ZERO);
        match test.map(|it| (it.test.cond, it.a)) {
            Some((Cond::Slt, value)) => value,
            Some((Cond::Ne, tested))
                if let Some(Binary { a, b, .. }) = self.s.defined_by(tested, op::AND)
                    && let Some(bit) = self.uniform(b, ty).filter(|it| it.is_power_of_two())
                    && ty.lane_bits() >= 32
                    && self.has_integers() =>
            {
                self.step(self.own(x::PSLL).with((ty.lane_bits() - 1 - bit.ilog2()) as u8), &[a])
            }
            _ => mask,
        }
    }

    pub(super) fn blend(&mut self, Blend { mask, if_set, if_clear, .. }: Blend) -> Operand {
        self.extreme(mask, if_set, if_clear)
            .unwrap_or_else(|| self.choose_bytes(mask, if_set, if_clear))
    }

    /// Each lane of `mask` is all ones or zeros.
    pub(super) fn choose_bytes(
        &mut self,
        mask: Operand,
        if_set: Operand,
        if_clear: Operand,
    ) -> Operand {
        let size = if self.size() == Size::Word { Size::Byte } else { self.size() };
        let has_blend = self.target.has(SSE41) && (size > Size::Byte || self.has_integers());
        if if_set == Operand::ZERO {
            return self.make(self.and_not(), &[mask, if_clear]);
        } else if let Some(op) = self.ternary(INPUTS[0] & INPUTS[1] | !INPUTS[0] & INPUTS[2]) {
            return self.make(op, &[mask, if_set, if_clear]);
        } else if has_blend {
            let signs = if size == self.size() { self.signs_of(mask) } else { mask };
            let opcode = if self.target.has(AVX) { x::VBLENDV } else { x::BLENDV };
            return self.make(Op::new(opcode, size), &[if_clear, if_set, signs]);
        }
        let (mask, and) = (self.reg(mask), self.logic(op::AND));
        let set = if if_set.is_constant() {
            self.step(and, &[mask, if_set])
        } else {
            self.step(and, &[if_set, mask])
        };
        let clear = self.make(self.and_not(), &[mask, if_clear]);
        self.make(self.logic(op::OR), &[set, clear])
    }

    /// The bits of `value` that are set in each 128 of `kept`.
    pub(super) fn keep(&mut self, value: Operand, kept: u128) -> Operand {
        self.with_constant(self.logic(op::AND), value, kept)
    }

    /// The type of this width whose lanes are integers of `bits`.
    pub(super) fn of_lanes(&self, bits: u32) -> Ty {
        Ty::VECTORS[bits.ilog2() as usize - 3].with_bits(self.ty.bits())
    }
}
