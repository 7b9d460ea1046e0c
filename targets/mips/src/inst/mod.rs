//! The instructions.
//!
//! A machine instruction's MIR operands are its registers, in the order of its [`form`], and then
//! its immediate or block. A pseudo-instruction is one that the encoder expands.

mod form;
mod table;
#[cfg(test)]
mod tests;
pub mod views;

use mir::{Descriptor, Inst};

pub use form::HI_LO;
pub use table::{OPS, Op};
use table::{ROWS, Row};

pub static DESCRIPTORS: &[Descriptor] = mir::descriptors!(&table::descriptors());

impl Op {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Pseudo-instructions come last in the table.
    #[inline]
    pub fn is_pseudo(self) -> bool {
        self as u8 >= Self::Constant as u8
    }

    /// The conditional branch that goes exactly when this one does not.
    pub fn inverse(self) -> Option<Self> {
        use Op::*;
        Some(match self {
            Beq => Bne,
            Bne => Beq,
            Blez => Bgtz,
            Bgtz => Blez,
            Bltz => Bgez,
            Bgez => Bltz,
            Bc1f => Bc1t,
            Bc1t => Bc1f,
            _ => return None,
        })
    }
}

/// What follows an instruction's name in printed MIR.
pub fn suffix(inst: &Inst) -> String {
    match Op::of(inst) {
        Some(Op::Atomic) => format!(".{}", OPS[usize::from(inst.aux)].row().mnemonic),
        _ => String::new(),
    }
}

/// Whether a value fits a sign-extended immediate.
#[inline]
pub fn fits_signed(value: i32) -> bool {
    i16::try_from(value).is_ok()
}

/// Whether a value fits a zero-extended immediate.
#[inline]
pub fn fits_unsigned(value: i32) -> bool {
    u16::try_from(value).is_ok()
}

/// Whether one instruction can make a constant.
#[inline]
pub fn is_short_constant(value: i32) -> bool {
    fits_signed(value) || fits_unsigned(value) || value & 0xffff == 0
}
