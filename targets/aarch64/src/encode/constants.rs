//! Putting constants in registers, when an instruction holds at most 16 bits of one.
//!
//! An integer starts as a *fill* of zeros (`movz`) or of ones (`movn`), whichever more of its
//! halfwords equal. That first instruction also sets one halfword, and a `movk` sets each other one
//! that differs from the fill, so after each step the halfwords up to its own are right. One `orr`
//! replaces several steps if the constant is a [bitmask](crate::immediate). A float or a vector
//! that no immediate makes is loaded from read-only data, unless it is a float that is cheap to
//! make in `x16`.
//!
//! `0xffff_1234_ffff_5678` has two halfwords of ones and none of zeros:
//!
//! ```text
//! movn x0, #0xa987           // 0xffff_ffff_ffff_5678
//! movk x0, #0x1234, lsl #32  // 0xffff_1234_ffff_5678
//! ```

use asimd::immediates::{self, encode_byte_mask};
use mir::{Inst, Operand, Ty};

use super::{Encoder, address};
use crate::immediate::{encode_bitmask, encode_float};
use crate::inst::views::{Constant, Immediate, MoveImmediate, ShiftedByte, WideMove};
use crate::inst::{Op, is_wide, whole};
use crate::regs::{IP0, ZR};

fn halfwords(value: u64) -> [u16; 4] {
    [0, 16, 32, 48].map(|shift| (value >> shift) as u16)
}

fn shifting(shifted: immediates::ShiftedByte) -> Op {
    let forms = match shifted.lane_bits {
        16 => [Op::VMoviHalves, Op::VMvniHalves],
        _ if shifted.has_ones => [Op::VMoviOnes, Op::VMvniOnes],
        _ => [Op::VMoviWords, Op::VMvniWords],
    };
    forms[usize::from(shifted.is_inverted)]
}

/// The one instruction that puts these bits in both halves of a vector, if there is one.
fn vector_immediate(result: Operand, bits: u64) -> Option<Inst> {
    let immediate = |op, immediate| MoveImmediate { op, ty: Ty::V2S64, result, immediate }.into();
    let (bytes, single) = (bits.to_le_bytes(), bits >> 32);
    Some(if let Some(mask) = encode_byte_mask(bits) {
        immediate(Op::VMoviMask, mask)
    } else if bytes == [bytes[0]; 8] {
        immediate(Op::VMoviBytes, bytes[0].into())
    } else if let Some(shifted) = immediates::ShiftedByte::of(bits) {
        let (byte, position) = (shifted.byte.into(), shifted.position);
        ShiftedByte { op: shifting(shifted), result, byte, position }.into()
    } else if bytes[..4] == bytes[4..] {
        immediate(Op::VFmovSingles, encode_float(single, false)?)
    } else {
        immediate(Op::VFmovDoubles, encode_float(bits, true)?)
    })
}

impl Encoder<'_, '_> {
    #[inline]
    pub(super) fn constant(&mut self, Constant { ty, result, value }: Constant) {
        let bits = self.e.function.constant(value).unwrap_or_default();
        let low = if ty.bits() == 32 { u64::from(bits as u32) } else { bits as u64 };
        match ty {
            Ty::S32 | Ty::S64 => self.integer(result, ty, low),
            Ty::F32 | Ty::F64 => self.float(result, ty, low),
            _ if ty.is_float() => self.float(result, Ty::F32, low & 0xffff),
            _ if ty.is_scalable() => self.scalable_constant(ty, result, bits as i64),
            _ => self.vector(result, ty, bits),
        }
    }

    /// An `S32` has its upper half clear.
    #[inline]
    pub(super) fn integer(&mut self, result: Operand, ty: Ty, value: u64) {
        if value <= 0xffff {
            return self.put(WideMove {
                op: Op::Movz,
                ty,
                result,
                bits: value as u32,
                halfword: 0,
            });
        }
        // Writing half of a register clears the rest.
        let (ty, count) = if value >> 32 == 0 { (Ty::S32, 2) } else { (Ty::S64, 4) };
        let halves = &halfwords(value)[..count];
        let differing = |fill: u16| halves.iter().filter(|&&half| half != fill).count();
        let (mut op, fill) =
            if differing(u16::MAX) < differing(0) { (Op::Movn, u16::MAX) } else { (Op::Movz, 0) };
        let needed = differing(fill);
        if needed > 1
            && let Some(immediate) = encode_bitmask(value as i64, is_wide(ty))
        {
            let (op, aux) = (Op::OrrImm, ty.aux());
            return self.put(Immediate { op, aux, result, value: ZR, immediate });
        }
        for (halfword, &half) in (0..).zip(halves) {
            if half != fill || needed == 0 && halfword == 0 {
                let field = if op == Op::Movn { !half } else { half };
                self.put(WideMove { op, ty, result, bits: field.into(), halfword });
                op = Op::Movk;
            }
        }
    }

    fn float(&mut self, result: Operand, ty: Ty, bits: u64) {
        if bits == 0 {
            self.put(Inst::computing(Op::FmovFromBits, ty.aux(), result, [ZR]));
        } else if let Some(immediate) = encode_float(bits, is_wide(ty)) {
            self.put(MoveImmediate { op: Op::FmovImm, ty, result, immediate });
        } else if ty == Ty::F32 || halfwords(bits).iter().filter(|&&half| half != 0).count() == 1 {
            self.integer(IP0, Ty::S64, bits);
            self.put(Inst::computing(Op::FmovFromBits, ty.aux(), result, [IP0]));
        } else {
            self.pooled(result, ty, &bits.to_le_bytes());
        }
    }

    fn vector(&mut self, result: Operand, ty: Ty, bits: u128) {
        let repeats = ty.bits() == 64 || bits as u64 == (bits >> 64) as u64;
        match vector_immediate(result, bits as u64).filter(|_| repeats) {
            Some(inst) => self.put(inst),
            None => self.pooled(result, ty, &bits.to_le_bytes()[..ty.bytes() as usize]),
        }
    }

    fn pooled(&mut self, result: Operand, ty: Ty, bytes: &[u8]) {
        let symbol = self.e.code.constant(bytes, ty.bytes());
        self.access_symbol(address::LOADS, whole(ty), result, (symbol, 0));
    }
}
