//! Selection for the values in vector and mask registers, of which scalar floats are one kind.
//!
//! Each function here gives the register that holds its result, and the last instruction that it
//! emitted usually defines that. So a caller can still rename the result, or put a mask on it.

mod arithmetic;
mod bitwise;
mod compare;
mod crossing;
mod emit;
mod float;
mod intrinsics;
mod known;
mod lanes;
mod masks;
mod memory;
mod shifts;
mod shuffle;
mod widths;

use std::ops::{Deref, DerefMut};

use ir::Result;
use machine::unselectable;
use mir::generic::{Binary, ExtractHalf, Move, Unary};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::{NONE, Select};
use crate::inst::{self as x, Length, Size};

/// The selector, at work on registers of one type.
pub(super) struct Packed<'s, 'a, 't> {
    select: &'s mut Select<'a, 't>,
    /// That of temporaries too. Its lanes are those of the operation, unless an instruction says.
    ty: Ty,
}

impl<'a, 't> Deref for Packed<'_, 'a, 't> {
    type Target = Select<'a, 't>;

    fn deref(&self) -> &Self::Target {
        self.select
    }
}

impl DerefMut for Packed<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.select
    }
}

/// One member of a row of the vector table, and its immediate byte.
#[derive(Clone, Copy)]
pub(super) struct Op {
    opcode: Opcode,
    size: Size,
    byte: u8,
}

impl Op {
    const fn new(opcode: Opcode, size: Size) -> Self {
        Self { opcode, size, byte: 0 }
    }

    const fn with(self, byte: u8) -> Self {
        Self { byte, ..self }
    }
}

/// The member for bytes, words, doublewords or quadwords. A row of one instruction takes any.
const fn bytes(opcode: Opcode) -> Op {
    Op::new(opcode, Size::Byte)
}

const fn words(opcode: Opcode) -> Op {
    Op::new(opcode, Size::Word)
}

const fn longs(opcode: Opcode) -> Op {
    Op::new(opcode, Size::Long)
}

const fn quads(opcode: Opcode) -> Op {
    Op::new(opcode, Size::Quad)
}

/// The immediate of `pshufd` that takes these lanes.
const fn shuffle_byte([a, b, c, d]: [u8; 4]) -> u8 {
    a | b << 2 | c << 4 | d << 6
}

/// `bits` in every lane of this width.
fn repeated(bits: u64, width: u32) -> u128 {
    u128::MAX / (u128::MAX >> (128 - width)) * u128::from(bits)
}

impl<'a, 't> Select<'a, 't> {
    #[inline]
    pub(super) fn packed(&mut self, ty: Ty) -> Packed<'_, 'a, 't> {
        Packed { select: self, ty }
    }

    pub(super) fn vector(&mut self, inst: &Inst) -> Result<()> {
        let (ty, result) = (inst.ty(), inst.result());
        // A narrower register is the low part of a wider one.
        let alias = match inst.opcode {
            op::EXTRACT_HALF if let ExtractHalf { vector, is_upper: false, .. } = inst.parts() => {
                Some((ty, vector))
            }
            op::CONCAT if let Binary { a, b: NONE, .. } = inst.parts() => Some((ty.half(), a)),
            op::LOW_LANE if ty.lane().is_float() => Some((ty.lane(), inst.parts::<Unary>().value)),
            op::MASKED_STORE | op::COMPRESS_STORE | op::SCATTER => {
                self.packed(ty).store_some(inst);
                return Ok(());
            }
            _ => None,
        };
        if let Some((ty, value)) = alias {
            let value = self.packed(ty).reg(value);
            self.s.emit(Move { ty, result, value });
            return Ok(());
        }
        let value = self.packed(ty).compute(inst).ok_or_else(|| unselectable(inst))?;
        self.rename(result, value);
        Ok(())
    }

    /// Defines `result` as `value`, which may lie in a wider register.
    pub(super) fn rename(&mut self, result: Operand, value: Operand) {
        let [ty, own] =
            [result, value].map(|it| it.vreg().map_or(Ty::S32, |it| self.s.function.vregs[it]));
        self.s.define_as_last(result, value, if own.bits() < ty.bits() { own } else { ty });
    }
}

impl<'a, 't> Packed<'_, 'a, 't> {
    /// The same, at work on another type.
    fn at(&mut self, ty: Ty) -> Packed<'_, 'a, 't> {
        self.select.packed(ty)
    }

    fn size(&self) -> Size {
        Size::of(self.ty)
    }

    fn length(&self) -> Length {
        Length::of(self.ty)
    }

    /// The member of a row for the lanes at hand.
    fn own(&self, opcode: Opcode) -> Op {
        Op::new(opcode, self.size())
    }

    /// The result of an instruction of this type.
    fn compute(&mut self, inst: &Inst) -> Option<Operand> {
        Some(match inst.opcode {
            op::COMPARE => self.at(inst.source_ty()).compare(inst.parts()),
            _ if self.ty.is_mask() => return self.on_masks(inst),
            op::AND | op::OR | op::XOR => self.bitwise(inst.parts()),
            op::BLEND => self.blend(inst.parts()),
            op::SELECT_LANES => self.select_lanes(inst.parts()),
            op::TO_MASK => self.mask_of_lanes(inst.parts::<Unary>().value),
            op::FROM_MASK => self.lanes_of_mask(inst.parts::<Unary>().value),
            op::SHUFFLE => self.permute(inst.parts()),
            op::WIDEN_ZERO | op::WIDEN_SIGN | op::WIDEN_MASK => self.widen(inst.parts()),
            op::ZEXT_LANES | op::SEXT_LANES => self.extend(inst.parts()),
            op::TRUNC_LANES => self.truncate(inst.parts()),
            op::PACK_MASKS => {
                let Binary { a, b, .. } = inst.parts();
                self.pack(x::PACKSS, a, b)
            }
            op::EXTRACT_HALF => self.half(inst.parts()),
            op::CONCAT => self.concat(inst.parts()),
            op::LOW_LANE => self.low_lane(inst.parts::<Unary>().value),
            op::SPLAT => self.splat(inst.parts::<Unary>().value),
            op::SIGN_MASK => self.sign_mask(inst.parts::<Unary>().value),
            op::EXTRACT_LANE => self.extract(inst.parts()),
            op::INSERT_LANE => self.insert(inst.parts()),
            op::MASKED_LOAD | op::EXPAND_LOAD => self.load_some(inst.parts()),
            op::GATHER => self.gather(inst.parts()),
            op::TARGET_PURE => self.intrinsic(inst.parts()),
            _ if self.ty.lane().is_float() => return self.float(inst),
            _ => return self.shift(inst).or_else(|| self.arithmetic(inst)),
        })
    }
}
