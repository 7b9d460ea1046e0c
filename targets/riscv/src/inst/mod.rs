//! The instructions.
//!
//! A machine instruction's MIR operands are its registers, in the order `rd`, `rs1`, `rs2`, and then
//! its immediate or block. A store has its value first. A pseudo-instruction is one that the encoder
//! expands.

mod table;
pub mod views;

use mir::{Descriptor, Inst, Ty};

pub use table::{Form, OPS, Op};
use table::{ROWS, Row};
pub use views::Kind;

pub static DESCRIPTORS: &[Descriptor] = mir::descriptors!(&table::descriptors());

impl Op {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The conditional branch that goes exactly when this one does not.
    #[inline]
    pub fn inverse(self) -> Option<Self> {
        use Op::*;
        Some(match self {
            Beq => Bne,
            Bne => Beq,
            Blt => Bge,
            Bge => Blt,
            Bltu => Bgeu,
            Bgeu => Bltu,
            _ => return None,
        })
    }

    /// Given the instruction for singles or for words of 32 bits, that for `ty`. The one for 64 bits
    /// has the next row.
    #[inline]
    pub fn sized(self, ty: Ty) -> Self {
        OPS[self as usize + usize::from(ty.bytes() == 8)]
    }

    /// The load and the store of a whole register.
    #[inline]
    pub fn accesses(ty: Ty) -> [Self; 2] {
        let narrow = if ty.is_float() { [Self::Flw, Self::Fsw] } else { [Self::Lw, Self::Sw] };
        narrow.map(|op| op.sized(ty))
    }
}

/// What follows an instruction's name in printed MIR.
pub fn suffix(inst: &Inst) -> String {
    match inst.view() {
        Some(views::Select { unless, .. }) => format!(".unless.{}", unless.row().mnemonic),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_have_the_roles_of_their_opcodes() {
        assert_eq!(mir::misfit(views::SHAPES, DESCRIPTORS), None);
    }
}
