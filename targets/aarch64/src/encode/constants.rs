//! Putting constants in registers.

use mir::{Operand, Ty};

use super::{Encoder, addresses};
use crate::immediate::{encode_bitmask, encode_byte_mask, encode_float};
use crate::inst::{Op, is_wide, whole};
use crate::regs::{IP0, ZR};

fn halfwords(value: u64) -> [u16; 4] {
    [0, 16, 32, 48].map(|shift| (value >> shift) as u16)
}

/// The instruction that makes a vector in whose every lane one byte differs from zeros or ones,
/// with its immediate and the position of that byte.
fn shifted_byte(bits: u128) -> Option<(Op, u8, i32)> {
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
        (bits == (lane_starts * u128::from(byte)) << (8 * position)).then_some((
            op,
            byte,
            position as i32,
        ))
    })
}

impl Encoder<'_, '_> {
    #[inline]
    pub(super) fn constant(&mut self, result: Operand, ty: Ty, value: Operand) {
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
            let operands = [result, Operand::raw(value as i32), Operand::raw(0)];
            return self.put(Op::Movz, ty.aux(), operands);
        }
        // Writing half of a register clears the rest.
        let (ty, count) = if value >> 32 == 0 { (Ty::S32, 2) } else { (Ty::S64, 4) };
        let halves = &halfwords(value)[..count];
        let differing = |fill: u16| halves.iter().filter(|&&half| half != fill).count();
        let (mut op, fill) =
            if differing(u16::MAX) < differing(0) { (Op::Movn, u16::MAX) } else { (Op::Movz, 0) };
        let needed = differing(fill);
        if needed > 1
            && let Some(mask) = encode_bitmask(value as i64, is_wide(ty))
        {
            return self.put(Op::OrrImm, ty.aux(), [result, ZR, Operand::raw(mask)]);
        }
        for (index, &half) in (0..).zip(halves) {
            if half != fill || needed == 0 && index == 0 {
                let field = if op == Op::Movn { !half } else { half };
                self.put(op, ty.aux(), [result, Operand::raw(field.into()), Operand::raw(index)]);
                op = Op::Movk;
            }
        }
    }

    fn float(&mut self, result: Operand, ty: Ty, bits: u64) {
        if bits == 0 {
            self.put(Op::FmovFromBits, ty.aux(), [result, ZR]);
        } else if let Some(field) = encode_float(bits, is_wide(ty)) {
            self.put(Op::FmovImm, ty.aux(), [result, Operand::raw(field)]);
        } else if ty == Ty::F32 || halfwords(bits).iter().filter(|&&half| half != 0).count() == 1 {
            self.integer(IP0, Ty::S64, bits);
            self.put(Op::FmovFromBits, ty.aux(), [result, IP0]);
        } else {
            self.pooled(result, ty, &bits.to_le_bytes());
        }
    }

    fn vector(&mut self, result: Operand, bits: u128) {
        let bytes = bits.to_le_bytes();
        if let Some(mask) = encode_byte_mask(bits as u64).filter(|_| bytes[..8] == bytes[8..]) {
            self.put(Op::VMoviMask, 0, [result, Operand::raw(mask)]);
        } else if bytes == [bytes[0]; 16] {
            self.put(Op::VMoviBytes, 0, [result, Operand::raw(bytes[0].into())]);
        } else if let Some((op, byte, position)) = shifted_byte(bits) {
            self.put(op, 0, [result, Operand::raw(byte.into()), Operand::raw(position)]);
        } else {
            self.pooled(result, Ty::V2S64, &bytes);
        }
    }

    fn pooled(&mut self, result: Operand, ty: Ty, bytes: &[u8]) {
        let symbol = self.e.code.constant(bytes, ty.bytes());
        self.access_symbol(addresses::LOADS, whole(ty), result, (symbol, 0));
    }
}
