//! `ghccc`, which keeps the registers of Haskell's STG machine in the CPU's, and preserves none.

use ir::{Error, Result};
use lower::abi::Passing;
use mir::PReg;

use super::{Assigner, Piece, take};
use crate::regs::*;

/// Base, Sp, Hp, R1 to R6 and SpLim.
const GPRS_64: &[PReg] = &[R13, RBP, R12, RBX, R14, RSI, RDI, R8, R9, R15];
/// Base, Sp, Hp and R1.
const GPRS_32: &[PReg] = &[RBX, RBP, RDI, RSI];

impl Assigner<'_> {
    pub(super) fn ghc_argument(&mut self, value: &mut Passing) -> Result<()> {
        let (gprs, vectors) = if self.target.is_64_bit() { (GPRS_64, 7) } else { (GPRS_32, 0) };
        for leaf in &mut value.leaves {
            let (piece, count) = self.cut(leaf)?;
            for _ in 0..count {
                let sse = self.sse(vectors).skip(1);
                let register = match piece {
                    _ if value.attributes.pointee.is_some() => None,
                    Piece::Integer(_) => take(&mut self.taken, gprs.iter().copied()),
                    Piece::Extended => None,
                    _ => take(&mut self.taken, sse),
                };
                let no_room = || Error::new("`ghccc` has no register for an argument");
                piece.put_in(leaf, register.ok_or_else(no_room)?);
            }
        }
        Ok(())
    }
}
