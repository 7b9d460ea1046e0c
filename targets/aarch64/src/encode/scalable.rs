//! The pseudo-instructions of SVE: constants, copies, and reaching what lies some vectors away.

use mir::{Inst, Operand, Ty};

use super::Encoder;
use crate::immediate::{encode_bitmask, encode_float};
use crate::inst::Op;
use crate::inst::scalable::{EVERY_LANE, each_of, repeated, sized};
use crate::regs::IP0;

impl Encoder<'_, '_> {
    fn put_sized<const N: usize>(&mut self, op: Op, bits: u32, first: Operand, rest: [Operand; N]) {
        self.put(Inst::computing(op, sized(bits).aux(), first, rest));
    }

    pub(super) fn scalable_copy(&mut self, ty: Ty, result: Operand, value: Operand) {
        match ty.is_mask() {
            true => self.put_sized(Op::ZPOrr, 8, result, [value; 3]),
            false => self.put_sized(Op::ZOrr, 8, result, [value; 2]),
        }
    }

    pub(super) fn scalable_constant(&mut self, ty: Ty, result: Operand, word: i64) {
        const SIZES: [u32; 4] = [8, 16, 32, 64];
        if ty.is_mask() {
            return match SIZES.into_iter().find(|bits| each_of(128 / bits) == word as i16) {
                Some(bits) => {
                    self.put_sized(Op::ZPtrue, bits, result, [Operand::raw(EVERY_LANE.into())])
                }
                None => self.put_sized(Op::ZPfalse, 8, result, []),
            };
        }
        let shortest = SIZES.into_iter().find_map(|bits| Some((bits, repeated(word, bits)?)));
        let (bits, lane) = shortest.unwrap_or((64, word));
        let unsigned = lane as u64 & u64::MAX >> (64 - bits);
        let (op, source) = if let Ok(byte) = i8::try_from(lane) {
            (Op::ZDupImm, Operand::raw(byte.into()))
        } else if let Some(mask) = encode_bitmask(word, true) {
            (Op::ZDupMask, Operand::raw(mask))
        } else if let Some(float) = encode_float(unsigned, bits == 64).filter(|_| bits >= 32) {
            (Op::ZDupFloat, Operand::raw(float))
        } else {
            self.integer(IP0, Ty::S64, unsigned);
            (Op::ZDup, IP0)
        };
        self.put_sized(op, bits, result, [source]);
    }

    /// Adds an even number of `bytes`, times `vscale`.
    pub(super) fn add_scaled(&mut self, result: Operand, mut from: Operand, mut bytes: i32) {
        while bytes != 0 || from != result {
            let is_short = bytes % 16 != 0 && (-64..64).contains(&bytes);
            let (op, unit) = if is_short { (Op::ZAddpl, 2) } else { (Op::ZAddvl, 16) };
            let step = (bytes / unit).clamp(-32, 31);
            self.put_sized(op, 8, result, [from, Operand::raw(step)]);
            (from, bytes) = (result, bytes - step * unit);
        }
    }

    /// Moves a whole vector or predicate, at `scaled` times `vscale` bytes from a register or a slot.
    pub(super) fn scaled_access(
        &mut self,
        stores: bool,
        ty: Ty,
        value: Operand,
        base: Operand,
        scaled: i32,
    ) {
        let (mut base, fixed, before) =
            base.slot().map_or((base, 0, 0), |slot| self.slot_place(slot));
        let (unit, mut scaled) = (ty.bytes() as i32, scaled + before);
        if fixed != 0 {
            self.add_offset(IP0, base, fixed);
            base = IP0;
        }
        if scaled % unit != 0 || !(-256..256).contains(&(scaled / unit)) {
            self.add_scaled(IP0, base, scaled);
            (base, scaled) = (IP0, 0);
        }
        let ops = if ty.is_mask() { [Op::ZLdrP, Op::ZStrP] } else { [Op::ZLdrZ, Op::ZStrZ] };
        self.put_sized(ops[usize::from(stores)], 8, value, [base, Operand::raw(scaled / unit)]);
    }
}
