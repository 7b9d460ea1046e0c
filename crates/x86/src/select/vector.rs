//! Integer vectors, vector comparisons, and moving lanes.

use ir::Result;
use mir::{Cond, Inst, Opcode, Operand, Ty, op};

use super::float::repeated;
use super::{NONE, Select, Source, unselectable};
use crate::inst::{self as x, Size};
use crate::subtarget::SSE41;

/// The type of temporaries. All vectors spill alike.
const ANY: Ty = Ty::V4S32;

/// The immediate of `pshufd` that takes these lanes.
const fn shuffle([a, b, c, d]: [u8; 4]) -> u8 {
    a | b << 2 | c << 4 | d << 6
}

/// Picks from the instructions for bytes, words, doublewords and quadwords. The rules keep the
/// index in range.
fn by_width(ty: Ty, choices: &[Opcode]) -> Opcode {
    choices[(16 / ty.lanes()).ilog2() as usize]
}

impl Select<'_, '_> {
    pub(super) fn vector(&mut self, inst: &Inst) -> Result<()> {
        let ([result, a, b, c, ..], ty) = (inst.operands, inst.ty());
        let mut commutative =
            |choices: &[Opcode]| self.commutative(by_width(ty, choices), ty, result, a, b);
        match inst.opcode {
            op::AND => commutative(&[x::ANDPS; 4]),
            op::OR => commutative(&[x::ORPS; 4]),
            op::XOR => commutative(&[x::XORPS; 4]),
            op::ADD => commutative(&[x::PADDB, x::PADDW, x::PADDD, x::PADDQ]),
            op::SMIN => commutative(&[x::PMINSB, x::PMINSW, x::PMINSD]),
            op::SMAX => commutative(&[x::PMAXSB, x::PMAXSW, x::PMAXSD]),
            op::UMIN => commutative(&[x::PMINUB, x::PMINUW, x::PMINUD]),
            op::UMAX => commutative(&[x::PMAXUB, x::PMAXUW, x::PMAXUD]),
            op::SUB => {
                self.binary(
                    by_width(ty, &[x::PSUBB, x::PSUBW, x::PSUBD, x::PSUBQ]),
                    ty,
                    result,
                    a,
                    b,
                );
            }
            op::MUL => self.multiply_lanes(ty, result, a, b),
            op::SHL | op::LSHR | op::ASHR => self.shift_lanes(inst),
            op::COMPARE if inst.cond().is_float() => self.compare_float_lanes(inst),
            op::COMPARE => self.compare_lanes(inst),
            op::SPLAT => self.splat(ty, result, a),
            op::SIGN_MASK => self.sign_mask(ty, result, a),
            op::EXTRACT_LANE => self.extract(ty, result, a, b.as_raw() as u8),
            op::INSERT_LANE => self.insert(ty, result, a, b, c.as_raw() as u8),
            _ => return Err(unselectable(inst)),
        }
        Ok(())
    }

    fn shuffled(&mut self, vector: Operand, lanes: [u8; 4]) -> Operand {
        self.define(x::PSHUFD, ANY, NONE, Source::with_byte(vector, shuffle(lanes)))
    }

    fn shifted(&mut self, opcode: Opcode, vector: Operand, amount: u8) -> Operand {
        self.define(opcode, ANY, vector, Source::with_byte(NONE, amount))
    }

    /// `pmuludq` multiplies the even doublewords into quadwords.
    fn multiply_lanes(&mut self, ty: Ty, result: Operand, a: Operand, b: Operand) {
        if ty == Ty::V8S16 {
            return self.commutative(x::PMULLW, ty, result, a, b);
        } else if ty == Ty::V4S32 && self.target.has(SSE41) {
            return self.commutative(x::PMULLD, ty, result, a, b);
        }
        let (a, b) = (self.reg(a, ty), self.reg(b, ty));
        let [a_odd, b_odd] = [a, b].map(|vector| self.shuffled(vector, [1, 1, 3, 3]));
        if ty == Ty::V4S32 {
            let [even, odd] = [(a, b), (a_odd, b_odd)].map(|(a, b)| {
                let products = self.define(x::PMULUDQ, ANY, a, b.into());
                self.shuffled(products, [0, 2, 0, 0])
            });
            return self.emit(x::PUNPCKLDQ, Size::Packed, result, even, odd.into());
        }
        let pairs = [(a_odd, b), (b_odd, a), (a, b)];
        let [first, second, low] = pairs.map(|(a, b)| self.define(x::PMULUDQ, ANY, a, b.into()));
        let cross = self.define(x::PADDQ, ANY, first, second.into());
        let high = self.shifted(x::PSLLQ, cross, 32);
        self.emit(x::PADDQ, Size::Packed, result, low, high.into());
    }

    /// Bytes shift as words, and then lose the bits that came from their neighbours.
    fn shift_lanes(&mut self, inst: &Inst) {
        let ([result, value, amount, ..], ty) = (inst.operands, inst.ty());
        let (value, amount) =
            (self.reg(value, ty), self.s.signed(amount, Ty::S32).unwrap_or(0) as u8);
        let opcode = match inst.opcode {
            op::SHL => by_width(ty, &[x::PSLLW, x::PSLLW, x::PSLLD, x::PSLLQ]),
            op::LSHR => by_width(ty, &[x::PSRLW, x::PSRLW, x::PSRLD, x::PSRLQ]),
            _ => by_width(ty, &[x::PSRAW, x::PSRAW, x::PSRAD]),
        };
        if ty != Ty::V16S8 {
            return self.emit(opcode, Size::Packed, result, value, Source::with_byte(NONE, amount));
        }
        let kept = if inst.opcode == op::SHL { u8::MAX << amount } else { u8::MAX >> amount };
        let words = self.shifted(opcode, value, amount);
        self.masked(x::ANDPS, result, words, repeated(kept.into(), 8));
    }

    fn compare_float_lanes(&mut self, inst: &Inst) {
        use Cond::*;
        /// By the immediate of `cmpps`.
        const PREDICATES: [Cond; 8] = [FOeq, FOlt, FOle, FUno, FUne, FUge, FUgt, FOrd];
        let ([result, a, b, ..], ty, cond) = (inst.operands, inst.source_ty(), inst.cond());
        let (a, b, cond) =
            if PREDICATES.contains(&cond) { (a, b, cond) } else { (b, a, cond.swapped()) };
        let predicate = PREDICATES.iter().position(|&known| known == cond);
        let predicate = predicate.expect("the builder splits `one` and `ueq`") as u8;
        let (a, b) = (self.reg(a, ty), self.reg(b, ty));
        self.emit(x::FCMP, Size::of(ty), result, a, Source::with_byte(b, predicate));
    }

    /// There are only `==` and a signed `>`. Flipping the top bits makes an order unsigned.
    fn compare_lanes(&mut self, inst: &Inst) {
        use Cond::*;
        let ([result, mut a, mut b, ..], ty, cond) = (inst.operands, inst.source_ty(), inst.cond());
        let is_inverted = matches!(cond, Ne | Uge | Ule | Sge | Sle);
        if matches!(cond, Ult | Uge | Slt | Sge) {
            (a, b) = (b, a);
        }
        if !cond.is_equality() && !cond.is_signed() {
            let width = 128 / ty.lanes();
            let signs = repeated(1 << (width - 1), width);
            [a, b] = [a, b].map(|value| match self.s.function.constant(value) {
                Some(bits) => self.s.function.bits(bits ^ signs),
                None => {
                    let flipped = self.s.vreg(ty);
                    self.masked(x::XORPS, flipped, value, signs);
                    flipped
                }
            });
        }
        let opcode = match cond.is_equality() {
            true => by_width(ty, &[x::PCMPEQB, x::PCMPEQW, x::PCMPEQD, x::PCMPEQQ]),
            false => by_width(ty, &[x::PCMPGTB, x::PCMPGTW, x::PCMPGTD, x::PCMPGTQ]),
        };
        let mask = if is_inverted { self.s.vreg(ty) } else { result };
        self.binary(opcode, ty, mask, a, b);
        if is_inverted {
            let ones = self.reg(Operand::ALL_ONES, ty);
            self.emit(x::XORPS, Size::Packed, result, mask, ones.into());
        }
    }

    /// An SSE register with `value` in its low lane.
    fn low_lane(&mut self, ty: Ty, value: Operand) -> Operand {
        if ty.lane().is_float() {
            return self.reg(value, ty.lane());
        }
        let register = self.s.vreg(ANY);
        self.enter_sse(ty.lane(), register, value);
        register
    }

    fn splat(&mut self, ty: Ty, result: Operand, value: Operand) {
        let mut low = self.low_lane(ty, value);
        if ty == Ty::V16S8 {
            low = self.define(x::PUNPCKLBW, ANY, low, low.into());
        }
        if ty.lanes() >= 8 {
            low = self.define(x::PSHUFLW, ANY, NONE, Source::with_byte(low, shuffle([0; 4])));
        }
        let lanes = if ty.lanes() == 2 { [0, 1, 0, 1] } else { [0; 4] };
        self.emit(x::PSHUFD, Size::Packed, result, NONE, Source::with_byte(low, shuffle(lanes)));
    }

    fn sign_mask(&mut self, ty: Ty, result: Operand, vector: Operand) {
        let mut vector = self.reg(vector, ty);
        if ty == Ty::V8S16 {
            let zero = self.reg(Operand::ZERO, ty);
            vector = self.define(x::PACKSSWB, ANY, vector, zero.into());
        }
        let opcode = by_width(ty, &[x::PMOVMSKB, x::PMOVMSKB, x::MOVMSKPS, x::MOVMSKPD]);
        self.emit(opcode, Size::Long, result, NONE, vector.into());
    }

    fn extract(&mut self, ty: Ty, result: Operand, vector: Operand, lane: u8) {
        let vector = self.reg(vector, ty);
        let lanes = if ty.lanes() == 2 { [2, 3, 2, 3] } else { [lane & 3; 4] };
        let (opcode, source) = match ty {
            Ty::V8S16 => (x::PEXTRW, Source::with_byte(vector, lane)),
            Ty::V16S8 if self.target.has(SSE41) => (x::PEXTRB, Source::with_byte(vector, lane)),
            Ty::V16S8 => {
                let pair =
                    self.define(x::PEXTRW, Ty::S32, NONE, Source::with_byte(vector, lane / 2));
                return match lane % 2 {
                    0 => self.emit(x::MOVZXB, Size::Long, result, NONE, pair.into()),
                    _ => self.emit(x::SHR, Size::Long, result, pair, Operand::small(8).into()),
                };
            }
            Ty::V4F32 | Ty::V2F64 if lane == 0 => (x::MOVAPS, vector.into()),
            Ty::V4F32 | Ty::V2F64 => (x::PSHUFD, Source::with_byte(vector, shuffle(lanes))),
            _ => {
                let low = if lane == 0 { vector } else { self.shuffled(vector, lanes) };
                return self.leave_sse(ty.lane(), result, low);
            }
        };
        self.emit(opcode, Size::Long, result, NONE, source);
    }

    fn insert(&mut self, ty: Ty, result: Operand, vector: Operand, value: Operand, lane: u8) {
        if vector == Operand::ZERO && lane == 0 && matches!(ty, Ty::V4S32 | Ty::V2S64) {
            return self.enter_sse(ty.lane(), result, value);
        }
        let (vector, has_sse41) = (self.reg(vector, ty), self.target.has(SSE41));
        let value = self.reg(value, ty.lane());
        let (opcode, source) = match ty {
            Ty::V8S16 => (x::PINSRW, Source::with_byte(value, lane)),
            Ty::V16S8 if has_sse41 => (x::PINSRB, Source::with_byte(value, lane)),
            Ty::V4S32 if has_sse41 => (x::PINSRD, Source::with_byte(value, lane)),
            Ty::V4F32 if has_sse41 => (x::INSERTPS, Source::with_byte(value, lane << 4)),
            Ty::V16S8 => {
                (x::PINSRW, Source::with_byte(self.word_with(vector, value, lane), lane / 2))
            }
            _ => return self.merge(ty, result, vector, value, lane),
        };
        self.emit(opcode, Size::Long, result, vector, source);
    }

    /// The word of `vector` that holds a byte lane, with `value` in that lane.
    fn word_with(&mut self, vector: Operand, value: Operand, lane: u8) -> Operand {
        let old = self.define(x::PEXTRW, Ty::S32, NONE, Source::with_byte(vector, lane / 2));
        let (kept, new) = match lane % 2 {
            0 => (-0x100, self.define(x::MOVZXB, Ty::S32, NONE, value.into())),
            _ => (0xff, self.define(x::SHL, Ty::S32, value, Operand::small(8).into())),
        };
        let other = self.define(x::AND, Ty::S32, old, Operand::small(kept).into());
        self.define(x::OR, Ty::S32, other, new.into())
    }

    /// Inserts with SSE2 alone, which can replace only the low lane or the high half.
    fn merge(&mut self, ty: Ty, result: Operand, vector: Operand, value: Operand, lane: u8) {
        let (low, size) = (self.low_lane(ty, value), Size::of(ty.lane()));
        if lane == 0 {
            return self.emit(x::FMERGE, size, result, vector, low.into());
        } else if ty.lanes() == 2 {
            return self.emit(x::MOVLHPS, size, result, vector, low.into());
        }
        let mut exchange = [0, 1, 2, 3];
        exchange.swap(0, lane.into());
        let (exchanged, merged) = (self.shuffled(vector, exchange), self.s.vreg(ANY));
        self.emit(x::FMERGE, size, merged, exchanged, low.into());
        self.emit(
            x::PSHUFD,
            Size::Packed,
            result,
            NONE,
            Source::with_byte(merged, shuffle(exchange)),
        );
    }
}
