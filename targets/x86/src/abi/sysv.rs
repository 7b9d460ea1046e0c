//! Arguments on x86-64 (System V psABI, section 3.2.3). Front ends classify structs, so only
//! scalars, vectors and `byval` memory get here.

use ir::{Convention, ParamFlags, Result};
use lower::abi::{Passing, Shape};
use mir::{LowType, PReg, Ty};

use super::{Assigner, Piece, take};
use crate::regs::*;

pub const GPRS: [PReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub const XMM_COUNT: u8 = 8;
/// Those that C preserves come first, so that arguments survive calls of C functions.
const PRESERVE_NONE_GPRS: [PReg; 12] = [R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9, R11, RAX];

impl Assigner<'_> {
    /// The register that an attribute sets aside for a pointer, on Win64 too.
    pub(super) fn dedicated_register(&mut self, value: &Passing) -> Option<PReg> {
        let dedicated = [
            (value.has(ParamFlags::NEST), R10),
            (value.has(ParamFlags::SWIFT_ERROR), R12),
            (value.has(ParamFlags::SWIFT_SELF), R13),
            (value.has(ParamFlags::SWIFT_ASYNC), R14),
            (value.has(ParamFlags::STRUCT_RET) && self.is_swift(), RAX),
        ];
        take(&mut self.taken, dedicated.into_iter().filter(|row| row.0).map(|row| row.1))
    }

    pub(super) fn sysv_argument(&mut self, value: &mut Passing) -> Result<()> {
        let preserves_none = self.convention == Convention::PRESERVE_NONE;
        let mut dedicated = if preserves_none { None } else { self.dedicated_register(value) };
        let keeps_pairs = !value.is_aggregate && !preserves_none;
        for leaf in &mut value.leaves {
            // LLVM leaves integers of up to 16 bits to the C convention.
            let gprs: &[PReg] =
                if preserves_none && leaf.ty.bits > 16 { &PRESERVE_NONE_GPRS } else { &GPRS };
            if let Shape::ByVal { bytes, align } = leaf.shape {
                // LLVM gives `preserve_nonecc` the pointer while registers last, and no copy.
                if preserves_none && let Some(register) = take(&mut self.taken, PRESERVE_NONE_GPRS)
                {
                    leaf.shape = Shape::Lent { bytes, align };
                    leaf.in_register(Ty::S64, register);
                    continue;
                }
                let offset = self.reserve(bytes.max(1).next_multiple_of(8), align.bytes().max(8));
                leaf.on_stack(Ty::S64, offset);
                continue;
            }
            // An `i128` is never split between registers and the stack.
            let free = gprs.iter().filter(|&&register| !self.taken.touches(register)).count();
            if keeps_pairs && leaf.ty == LowType::I128 && free < 2 {
                let offset = self.reserve(16, 16);
                leaf.on_stack(Ty::S64, offset);
                leaf.on_stack(Ty::S64, offset + 8);
                continue;
            }
            let (piece, count) = self.cut(leaf)?;
            for _ in 0..count {
                let sse = self.sse(XMM_COUNT);
                let register = match piece {
                    Piece::Integer(_) => {
                        dedicated.take().or_else(|| take(&mut self.taken, gprs.iter().copied()))
                    }
                    Piece::Extended => None,
                    Piece::Vector(ty) if self.is_variadic && ty.bits() > 128 => None,
                    _ => take(&mut self.taken, sse),
                };
                self.place(leaf, piece, register, [piece.bytes().max(8); 2]);
            }
        }
        Ok(())
    }
}
