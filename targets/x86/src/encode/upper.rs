//! Moves to and from the upper halves of `ymm` registers, which hold only arguments and results.

use mir::{ListId, Opcode, PReg, Role};

use super::Encoder;
use crate::inst::{self as x, Size};
use crate::regs::{self, RESULT_VECTORS, xmm};

/// In the last byte of a VEX prefix, this makes an instruction work on 256 bits.
const LONG_VECTOR: u8 = 4;

impl Encoder<'_, '_> {
    /// `vinsertf128` or `vextractf128`, between `other` and the `ymm` register of this number.
    pub(super) fn move_upper_half(&mut self, opcode: Opcode, number: u8, other: PReg) {
        let (row, is_insertion) = (x::encoding(opcode), opcode == x::TO_UPPER);
        let registers = [xmm(number), xmm(if is_insertion { number } else { 0 }), other];
        let [escape, map, last, code, modrm] = super::assembler::vex(row, Size::Packed, registers);
        let bytes = [escape, map, last | LONG_VECTOR, code, modrm, 1];
        self.emitter.code.instruction(&bytes, |text| {
            let (name, other) = (row.spelling, regs::name(other, Size::Packed));
            match is_insertion {
                true => write!(text, "{name} $1, %{other}, %ymm{number}, %ymm{number}"),
                false => write!(text, "{name} $1, %ymm{number}, %{other}"),
            }
        });
    }

    /// After a call, puts the upper halves of its results where its list expects them.
    pub(super) fn receive_upper_halves(&mut self, list: ListId) {
        let items = self.function.items(list);
        let is_defined =
            |number: &u8| items.iter().any(|item| item.1 == Role::def_in(regs::spare_for(*number)));
        let mut has_any = false;
        for number in (0..RESULT_VECTORS).filter(is_defined) {
            self.move_upper_half(x::FROM_UPPER, number, regs::spare_for(number));
            has_any = true;
        }
        if has_any {
            self.asm().bare(x::VZEROUPPER);
        }
    }
}
