//! Microsoft's x64 convention: every argument takes one 8-byte position, and the first four
//! positions are registers, with a home on the stack.

use ir::{Error, Result};
use lower::abi::{Passing, Shape};
use mir::{PReg, RegSet, Ty};

use super::{Assigner, Piece, take};
use crate::regs::{FIRST_XMM, R8, R9, R10, R11, RAX, RCX, RDX};

pub const GPRS: [PReg; 4] = [RCX, RDX, R8, R9];
pub const HOME_BYTES: u32 = 32;
pub const VOLATILE: RegSet =
    RegSet::of(&[RAX, RCX, RDX, R8, R9, R10, R11]).union(RegSet::range(FIRST_XMM, FIRST_XMM + 5));

impl Assigner<'_> {
    pub(super) fn win64_argument(&mut self, value: &mut Passing) -> Result<()> {
        let mut dedicated = self.dedicated_register(value);
        let is_unnamed = value.unnamed;
        for leaf in &mut value.leaves {
            // The upper bits of a narrow argument may be anything.
            leaf.trusted = false;
            let (piece, count) = self.cut(leaf)?;
            let ty = match piece {
                _ if matches!(leaf.shape, Shape::ByVal { .. }) => {
                    return Err(Error::new("`byval` is not supported in `win64cc`")
                        .with_help("pass a pointer to a copy"));
                }
                // `va_arg` reads the home of the general register.
                Piece::Float(Ty::F64) if is_unnamed => Ty::S64,
                Piece::Float(_) | Piece::Half if is_unnamed => Ty::S32,
                Piece::Integer(_) | Piece::Float(_) | Piece::Half => piece.ty(),
                _ if count == 1 && leaf.shape == Shape::Bits => {
                    leaf.shape = Shape::Indirect;
                    leaf.align = ir::Align::covering(piece.bytes().max(16).into());
                    Ty::S64
                }
                _ => {
                    let message = format!("passing a `{}` in `win64cc` is not supported", leaf.ty);
                    return Err(Error::new(message));
                }
            };
            for _ in 0..count {
                let register = dedicated.take().or_else(|| {
                    let general = take(&mut self.taken, GPRS)?;
                    let position = GPRS.iter().position(|&register| register == general)?;
                    if ty.is_int() { Some(general) } else { self.sse(4).nth(position) }
                });
                match register {
                    Some(register) => leaf.in_register(ty, register),
                    None => leaf.on_stack(ty, self.reserve(8, 8)),
                }
            }
        }
        Ok(())
    }
}
