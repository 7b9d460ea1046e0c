//! The instructions.
//!
//! A machine instruction's MIR operands are its registers, in the order of its [`form`], and then
//! its immediate or block. A pseudo-instruction is one that the encoder expands.

mod form;
mod table;
#[cfg(test)]
mod tests;
pub mod views;

use mir::{Descriptor, Inst, Ty};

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

    /// For an `S64`, the instruction that does for doublewords what this one does for words.
    #[inline]
    pub fn sized(self, ty: Ty) -> Self {
        use Op::*;
        match self {
            _ if ty != Ty::S64 => self,
            Addu => Daddu,
            Subu => Dsubu,
            Addiu => Daddiu,
            Sll => Dsll,
            Srl => Dsrl,
            Sra => Dsra,
            Rotr => Drotr,
            Sllv => Dsllv,
            Srlv => Dsrlv,
            Srav => Dsrav,
            Rotrv => Drotrv,
            Clz => Dclz,
            Mult => Dmult,
            Multu => Dmultu,
            Div => Ddiv,
            Divu => Ddivu,
            Lw => Ld,
            Sw => Sd,
            Ll => Lld,
            Sc => Scd,
            LoadUnaligned => LoadLongUnaligned,
            StoreUnaligned => StoreLongUnaligned,
            _ => self,
        }
    }

    /// The instruction and the immediate that shift a `ty` by `amount`, as this one shifts a word.
    #[inline]
    pub fn shifting(self, ty: Ty, amount: u32) -> (Self, i32) {
        let op = match self {
            _ if amount & (ty.bits() - 1) < 32 => self.sized(ty),
            Op::Sll => Op::Dsll32,
            Op::Srl => Op::Dsrl32,
            Op::Sra => Op::Dsra32,
            _ => Op::Drotr32,
        };
        (op, amount as i32 & 31)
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
    let operation = inst.view::<views::Update>().filter(|update| update.op == Op::Atomic);
    operation
        .map_or(String::new(), |it| format!(".{}", OPS[usize::from(it.operation)].row().mnemonic))
}

/// Whether a value fits a sign-extended immediate.
#[inline]
pub fn fits_signed(value: impl Into<i64>) -> bool {
    i16::try_from(value.into()).is_ok()
}

/// Whether a value fits a zero-extended immediate.
#[inline]
pub fn fits_unsigned(value: impl Into<i64>) -> bool {
    u16::try_from(value.into()).is_ok()
}

/// Whether one instruction can make a constant.
#[inline]
pub fn is_short_constant(value: i32) -> bool {
    fits_signed(value) || fits_unsigned(value) || value & 0xffff == 0
}
