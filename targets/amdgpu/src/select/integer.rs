//! Integer arithmetic.

use mir::generic::{Binary, Extend, Unary};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::{EXEC, GpuSelector, Source};
use crate::inst::Op;
use crate::regs::Bank;
use crate::special;

/// The scalar and the vector instruction for an operation on words.
fn on_words(opcode: Opcode) -> Option<[Op; 2]> {
    Some(match opcode {
        op::ADD => [Op::SAdd, Op::VAdd],
        op::SUB => [Op::SSub, Op::VSub],
        op::MUL => [Op::SMul, Op::VMul],
        op::AND => [Op::SAnd, Op::VAnd],
        op::OR => [Op::SOr, Op::VOr],
        op::XOR => [Op::SXor, Op::VXor],
        op::SHL => [Op::SLshl, Op::VLshl],
        op::LSHR => [Op::SLshr, Op::VLshr],
        op::ASHR => [Op::SAshr, Op::VAshr],
        op::SMIN => [Op::SMinI, Op::VMinI],
        op::SMAX => [Op::SMaxI, Op::VMaxI],
        op::UMIN => [Op::SMinU, Op::VMinU],
        op::UMAX => [Op::SMaxU, Op::VMaxU],
        op::UMUL_HIGH => [Op::SMulHiU, Op::VMulHiU],
        op::SMUL_HIGH => [Op::SMulHiI, Op::VMulHiI],
        _ => return None,
    })
}

/// An operation, one that makes its first source, and the vector instruction that does both.
const FUSED: [(Opcode, Opcode, Op); 9] = [
    (op::ADD, op::SHL, Op::VLshlAdd),
    (op::ADD, op::MUL, Op::VMadU24),
    (op::ADD, op::ADD, Op::VAdd3),
    (op::ADD, op::XOR, Op::VXorAdd),
    (op::OR, op::SHL, Op::VLshlOr),
    (op::OR, op::AND, Op::VAndOr),
    (op::OR, op::OR, Op::VOr3),
    (op::XOR, op::XOR, Op::VXor3),
    (op::SHL, op::ADD, Op::VAddLshl),
];

impl GpuSelector<'_> {
    pub(super) fn integer(&mut self, inst: &Inst) -> Option<()> {
        let result = inst.result();
        // Of two instructions, the index of that for the result's bank.
        let unit = usize::from(self.bank(result) == Bank::Vector);
        if let Some(binary @ Binary { opcode, ty, a, b, .. }) = inst.view() {
            match (self.bank(result), opcode) {
                (Bank::Mask, _) => {
                    let masks = [a, b].map(|it| self.mask_of(it).into());
                    self.emit(on_words(opcode)?[0], result, masks);
                }
                _ if ty == Ty::S64 => self.wide_binary(binary, unit)?,
                _ if self.field(binary, unit).is_some()
                    || unit == 1 && self.fuse(binary).is_some() => {}
                (Bank::Vector, op::MUL) if special::is_small(inst) => {
                    self.compute(Op::VMulU24, result, [a, b])
                }
                (Bank::Vector, op::SHL | op::LSHR | op::ASHR) => {
                    self.compute(on_words(opcode)?[1], result, [b, a])
                }
                (_, op::ROTATE_RIGHT) => self.compute(Op::VAlignbit, result, [a, a, b]),
                _ => self.compute(on_words(opcode)?[unit], result, [a, b]),
            }
        } else if let Some(Extend { value, bits, .. }) = inst.view() {
            match bits {
                32 => {
                    let word = self.word(value);
                    self.emit(Op::WidenSigned, result, [word]);
                }
                _ if unit == 1 => self.compute(
                    Op::VBfeI,
                    result,
                    [value, Operand::ZERO, Operand::small(bits as i16)],
                ),
                _ => {
                    self.compute(if bits == 8 { Op::SSext8 } else { Op::SSext16 }, result, [value])
                }
            }
        } else {
            self.unary(inst.view()?, unit)?;
        }
        Some(())
    }

    fn unary(&mut self, Unary { opcode, result, value, .. }: Unary, unit: usize) -> Option<()> {
        match opcode {
            op::LEADING_ZEROS | op::TRAILING_ZEROS => {
                let ops = if opcode == op::LEADING_ZEROS {
                    [Op::SClz, Op::VClz]
                } else {
                    [Op::SCtz, Op::VCtz]
                };
                // These give all ones for zero.
                let count = self.computed(ops[unit], [value]);
                self.compute(on_words(op::UMIN)?[unit], result, [count, Operand::small(32)]);
            }
            op::COUNT_ONES if unit == 1 => self.compute(Op::VBcnt, result, [value, Operand::ZERO]),
            op::COUNT_ONES => self.compute(Op::SBcnt, result, [value]),
            op::BIT_REVERSE => self.compute([Op::SBrev, Op::VBrev][unit], result, [value]),
            op::BYTE_SWAP => {
                let picks = self.s.function.int(0x0001_0203);
                self.compute(Op::VPerm, result, [Operand::ZERO, value, picks]);
            }
            _ => return None,
        }
        Some(())
    }

    /// The low bits of a right shift.
    fn field(&mut self, Binary { opcode, result, a, b, .. }: Binary, unit: usize) -> Option<()> {
        let mask = self
            .s
            .signed(b, Ty::S32)
            .filter(|&it| opcode == op::AND && it > 0 && it & (it + 1) == 0)?;
        let shift: Binary = self.s.foldable(a, op::LSHR, Ty::S32)?;
        let (position, width) = (self.s.signed(shift.b, Ty::S32)?, i64::from(mask.count_ones()));
        let [position, width, both] =
            [position, width, width << 16 | position].map(|it| self.s.function.int(it));
        match unit {
            0 => self.compute(Op::SBfe, result, [shift.a, both]),
            _ => self.compute(Op::VBfeU, result, [shift.a, position, width]),
        }
        Some(())
    }

    fn fuse(&mut self, Binary { opcode, result, a, b, .. }: Binary) -> Option<()> {
        let orders = [(a, b), (b, a)];
        let orders = &orders[..if opcode == op::SHL { 1 } else { 2 }];
        let (op, operands) =
            FUSED.iter().filter(|it| it.0 == opcode).find_map(|&(_, inner, op)| {
                orders.iter().find_map(|&(made, other)| {
                    let inst =
                        self.s.sole_definition(made, Ty::S32).filter(|it| it.opcode == inner)?;
                    let Binary { a, b, .. } = inst.parts();
                    let fits = self.bank(made) == Bank::Vector
                        && (inner != op::MUL || special::is_small(&inst));
                    fits.then_some((op, [a, b, other]))
                })
            })?;
        self.compute(op, result, operands);
        Some(())
    }

    /// The instruction and the two words whose full product a wide operation makes.
    fn factors(
        &mut self,
        Binary { opcode, ty, a, mut b, .. }: Binary,
    ) -> Option<(Op, [Operand; 2])> {
        match opcode {
            op::SHL => {
                b = self
                    .s
                    .signed(b, Ty::S32)
                    .filter(|&by| by < 31)
                    .map(|by| self.s.function.int(1 << by))?
            }
            op::MUL => {}
            _ => return None,
        }
        let unsigned = |value: Operand| match self.s.signed(value, Ty::S64) {
            Some(constant) => u32::try_from(constant).ok().map(|_| value),
            None => (value.vreg().is_some() && !self.is_wide(value)).then_some(value),
        };
        let signed = |value| match self.s.signed(value, Ty::S64) {
            Some(constant) => i32::try_from(constant).ok().map(|_| value),
            None => self
                .s
                .defined_by::<Extend>(value, op::SEXT)
                .filter(|it| it.bits == 32)
                .map(|it| it.value),
        };
        let as_unsigned = unsigned(a).zip(unsigned(b)).map(|it| (Op::VMadU64, it.into()));
        as_unsigned
            .or_else(|| signed(a).zip(signed(b)).map(|it| (Op::VMadI64, it.into())))
            .filter(|_| ty == Ty::S64)
    }

    fn wide_binary(
        &mut self,
        binary @ Binary { opcode, result, a, b, .. }: Binary,
        unit: usize,
    ) -> Option<()> {
        if unit == 1
            && let Some((op, [x, y])) = self.factors(binary)
        {
            self.compute(op, result, [x, y, Operand::ZERO]);
            return Some(());
        }
        for (product, addend) in
            [(b, a), (a, b)].into_iter().filter(|_| opcode == op::ADD && unit == 1)
        {
            let product = self.s.definition(product).filter(|_| self.bank(product) == Bank::Vector);
            if let Some((op, [x, y])) =
                product.and_then(|it| it.view()).and_then(|it| self.factors(it))
            {
                self.compute(op, result, [x, y, addend]);
                return Some(());
            }
        }
        match opcode {
            op::ADD => self.on_pairs(Op::AddPair, result, [a, b]),
            op::SUB => self.on_pairs(Op::SubPair, result, [a, b]),
            op::AND => self.on_pairs(Op::AndPair, result, [a, b]),
            op::OR => self.on_pairs(Op::OrPair, result, [a, b]),
            op::XOR => self.on_pairs(Op::XorPair, result, [a, b]),
            op::MUL => self.wide_multiply(result, [a, b], unit),
            op::SHL if unit == 0 => self.compute(Op::SLshl64, result, [a, b]),
            op::LSHR if unit == 0 => self.compute(Op::SLshr64, result, [a, b]),
            op::ASHR if unit == 0 => self.compute(Op::SAshr64, result, [a, b]),
            op::SHL => self.compute(Op::VLshl64, result, [b, a]),
            op::LSHR => self.compute(Op::VLshr64, result, [b, a]),
            op::ASHR => self.compute(Op::VAshr64, result, [b, a]),
            _ => return None,
        }
        Some(())
    }

    fn wide_multiply(&mut self, result: Operand, factors: [Operand; 2], unit: usize) {
        let zero = Source::from(Operand::ZERO);
        let ([a, b], [a_high, b_high]) =
            (factors.map(|it| self.word(it)), factors.map(|it| self.high(it)));
        let mut make = |op: Op, [x, y]: [Source; 2]| {
            if op == Op::SAdd && (x == zero || y == zero) {
                return if x == zero { y } else { x };
            } else if x == zero || y == zero {
                return zero;
            }
            let result = self.result_for(op);
            self.fitted(op, result, [x, y]);
            result.into()
        };
        let crossed = [[a, b_high], [a_high, b]].map(|pair| make([Op::SMul, Op::VMul][unit], pair));
        if unit == 0 {
            let carried = make(Op::SMulHiU, [a, b]);
            let words = [
                make(Op::SMul, [a, b]),
                crossed.into_iter().fold(carried, |sum, it| make(Op::SAdd, [sum, it])),
            ];
            return self.emit(Op::Join, result, words);
        }
        let low = self.result_for(Op::VMadU64);
        self.fitted(Op::VMadU64, low, [a, b, zero]);
        self.emit(Op::AddHigh, result, [low.into(), crossed[0], crossed[1]]);
    }

    /// The lanes in which a value that is 0 or 1 is 1. Inactive lanes may have either.
    pub(super) fn mask_of(&mut self, flag: Operand) -> Operand {
        match self.s.signed(flag, Ty::S32) {
            Some(0) => Operand::ZERO,
            Some(_) => EXEC,
            None if self.bank(flag) == Bank::Mask => flag,
            None => {
                self.lanes_where(crate::inst::Test::words(mir::Cond::Ne).0, flag, Operand::ZERO)
            }
        }
    }
}
