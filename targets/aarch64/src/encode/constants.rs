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

use mir::{Inst, Operand, Ty};

use super::{Encoder, address};
use crate::immediate::{encode_bitmask, encode_byte_mask, encode_float};
use crate::inst::views::{Constant, Immediate, MoveImmediate, ShiftedByte, WideMove};
use crate::inst::{Op, is_wide, whole};
use crate::regs::{IP0, ZR};

fn halfwords(value: u64) -> [u16; 4] {
    [0, 16, 32, 48].map(|shift| (value >> shift) as u16)
}

/// The instruction that makes a vector in whose every lane one byte differs from zeros or ones,
/// with its immediate and the position of that byte.
fn shifted_byte(bits: u128) -> Option<(Op, u8, u32)> {
    let forms = [
        (Op::VMoviHalves, 2, bits),
        (Op::VMoviWords, 4, bits),
        (Op::VMvniHalves, 2, !bits),
        (Op::VMvniWords, 4, !bits),
    ];
    forms.into_iter().find_map(|(op, lane_bytes, bits)| {
        let position = bits.trailing_zeros() / 8 % lane_bytes;
        let byte = (bits >> (8 * position)) as u8;
        let lane_starts = u128::MAX / ((1 << (8 * lane_bytes)) - 1);
        (bits == (lane_starts * u128::from(byte)) << (8 * position)).then_some((op, byte, position))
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
            _ => self.vector(result, bits),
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

    fn vector(&mut self, result: Operand, bits: u128) {
        let (ty, bytes) = (Ty::V2S64, bits.to_le_bytes());
        if let Some(mask) = encode_byte_mask(bits as u64).filter(|_| bytes[..8] == bytes[8..]) {
            self.put(MoveImmediate { op: Op::VMoviMask, ty, result, immediate: mask });
        } else if bytes == [bytes[0]; 16] {
            self.put(MoveImmediate { op: Op::VMoviBytes, ty, result, immediate: bytes[0].into() });
        } else if let Some((op, byte, position)) = shifted_byte(bits) {
            self.put(ShiftedByte { op, result, byte: byte.into(), position });
        } else {
            self.pooled(result, ty, &bytes);
        }
    }

    fn pooled(&mut self, result: Operand, ty: Ty, bytes: &[u8]) {
        let symbol = self.e.code.constant(bytes, ty.bytes());
        self.access_symbol(address::LOADS, whole(ty), result, (symbol, 0));
    }
}
