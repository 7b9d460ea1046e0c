//! One machine instruction: its bits and its text.

use mc::{CodeBuffer, Text};

use crate::immediate::{B_TYPE, I_TYPE, J_TYPE, S_TYPE, U_TYPE};
use crate::inst::{Form, Op};
use crate::regs::{self, name};

/// The [numbers](crate::regs) of the registers that the encoder names itself.
pub const ZERO: u8 = regs::number(regs::ZERO);
pub const RA: u8 = regs::number(regs::RA);
pub const SP: u8 = regs::number(regs::SP);
pub const TP: u8 = regs::number(regs::TP);
pub const T1: u8 = regs::number(regs::T1);

/// The registers are numbers. Those that the form lacks are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub op: Op,
    pub rd: u8,
    pub rs1: u8,
    pub rs2: u8,
    /// Or the number of `rs3`, or the bits `aq` and `rl`.
    pub immediate: i32,
}

impl Word {
    #[inline]
    pub fn bare(op: Op) -> Self {
        Self::three(op, ZERO, ZERO, ZERO)
    }

    #[inline]
    pub fn three(op: Op, rd: u8, rs1: u8, rs2: u8) -> Self {
        Self { op, rd, rs1, rs2, immediate: 0 }
    }

    #[inline]
    pub fn immediate(op: Op, rd: u8, rs1: u8, immediate: i32) -> Self {
        Self { op, rd, rs1, rs2: ZERO, immediate }
    }

    #[inline]
    pub fn upper(op: Op, rd: u8, immediate: i32) -> Self {
        Self::immediate(op, rd, ZERO, immediate)
    }

    /// A load or a store.
    #[inline]
    pub fn access(op: Op, value: u8, base: u8, offset: i32) -> Self {
        match op.row().form {
            Form::Store => Self { op, rd: ZERO, rs1: base, rs2: value, immediate: offset },
            _ => Self::immediate(op, value, base, offset),
        }
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        let (row, immediate) = (self.op.row(), self.immediate);
        let field = |number: u8, at: u32| u32::from(number & 31) << at;
        let placed = match row.form {
            Form::Store => S_TYPE.place(immediate),
            Form::Upper => U_TYPE.place(immediate),
            Form::Branch => B_TYPE.place(immediate),
            Form::Jump => J_TYPE.place(immediate),
            Form::Four => field(immediate as u8, 27),
            Form::Reserve | Form::Atomic => field(immediate as u8, 25),
            _ => I_TYPE.place(immediate),
        };
        row.bits | field(self.rd, 7) | field(self.rs1, 15) | field(self.rs2, 20) | placed
    }

    /// Appends all 32 bits, with other text in place of the immediate.
    #[inline]
    pub fn write_spelled(&self, code: &mut CodeBuffer, immediate: impl Fn(&mut Text)) {
        code.instruction32(self.bits(), |text| self.spell_with(text, &immediate));
    }

    /// An assembler compresses this where the encoder does.
    pub fn spell(&self, text: &mut Text) {
        let (rd, rs1, rs2) = (name(self.rd), name(self.rs1), name(self.rs2));
        match (self.op, self.rd, self.rs1, self.immediate) {
            (Op::Addi, ZERO, ZERO, 0) => text.push("nop"),
            (Op::Addi, _, ZERO, value) => write!(text, "li {rd}, {value}"),
            (Op::Addi, .., 0) => write!(text, "mv {rd}, {rs1}"),
            (Op::Addiw, .., 0) => write!(text, "sext.w {rd}, {rs1}"),
            (Op::Sub, _, ZERO, _) => write!(text, "neg {rd}, {rs2}"),
            (Op::Jalr, ZERO, RA, 0) => text.push("ret"),
            (Op::Jalr, ZERO, _, 0) => write!(text, "jr {rs1}"),
            (Op::Jalr, RA, _, 0) => write!(text, "jalr {rs1}"),
            (.., value) => self.spell_with(text, &|text| write!(text, "{value}")),
        }
    }

    pub fn spell_with(&self, text: &mut Text, immediate: &dyn Fn(&mut Text)) {
        let row = self.op.row();
        // `d`, `s`, `t` and `u` are `rd` to `rs3`, `i` is the immediate, and `o` the order.
        let syntax = match row.form {
            Form::Bare | Form::Pseudo => "",
            Form::Read => " d",
            Form::Write => " s",
            Form::Two => " d, s",
            Form::Three => " d, s, t",
            Form::Four => " d, s, t, u",
            Form::Truncating => " d, s, z",
            Form::Immediate => " d, s, i",
            Form::Upper => " d, i",
            Form::Load | Form::Indirect => " d, i(s)",
            Form::Store => " t, i(s)",
            Form::Reserve => "o d, (s)",
            Form::Atomic => "o d, t, (s)",
            Form::Branch if self.rs2 == ZERO && matches!(self.op, Op::Beq | Op::Bne) => "Z s, i",
            Form::Branch => " s, t, i",
            Form::Jump => " i",
        };
        text.push(row.mnemonic);
        for letter in syntax.bytes() {
            match letter {
                b'd' => text.push(name(self.rd)),
                b's' => text.push(name(self.rs1)),
                b't' => text.push(name(self.rs2)),
                b'u' => text.push(name(self.immediate as u8)),
                b'i' => immediate(text),
                b'o' => text.push(["", ".rl", ".aq", ".aqrl"][self.immediate as usize]),
                b'z' => text.push("rtz"),
                b'Z' => text.push("z"),
                _ => text.push_bytes(&[letter]),
            }
        }
    }
}
