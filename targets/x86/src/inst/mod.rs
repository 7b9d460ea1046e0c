//! The instructions: their [`table`], their [`views`], and what they keep in `aux`.
//!
//! Unless its row says otherwise, an instruction's operands are
//!
//! ```text
//! result, first, second, base, index, displacement
//! ```
//!
//! and those that it does not need are absent. `second` may be an immediate. With
//! [`Mode::MEMORY`], the address stands in for `second` if that is absent, and otherwise for the
//! destination, so one opcode covers the register, immediate, load and store forms. An instruction
//! without an address may keep an immediate byte in the place of the displacement, and one of
//! [`Form::Load`] with an address keeps it in `second`.
//!
//! A base is a register, a slot, a symbol, a constant (which means its copy in read-only data) or
//! nothing.

pub mod intrinsics;
mod mode;
mod table;
#[cfg(test)]
mod tests;
pub mod views;

use mir::{Descriptor, Inst, Opcode, Traits};

pub use crate::size::Size;
pub use mode::{Cc, Mode, Reach};
pub use table::opcodes::*;

/// Where an encoding puts its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One of the eight arithmetic operations that share a block of opcodes.
    Arithmetic(u8),
    Move,
    Test,
    /// By an immediate or by `cl`.
    Shift(u8),
    /// ModRM's `reg` is the destination.
    Load,
    /// The same, from a general register of this size.
    LoadFrom(Size),
    /// ModRM's `reg` is the source.
    Store,
    /// ModRM's `reg` is this digit, and there is one operand.
    Digit(u8),
    /// The register is added to the opcode.
    InOpcode,
    /// The code is up to four bytes, first byte highest, and the spelling is the whole line.
    Bare,
    /// `result, first, vvvv, r/m` behind a three-byte VEX prefix.
    Vex,
    /// The same prefix on a `Store` of two registers, with an immediate byte.
    VexStore,
    /// Like `Load`, of `first` and `second`. The result is in a register that it does not name.
    Unnamed,
    /// The encoder writes it out itself.
    Pseudo,
}

/// How [`Size`] changes an encoding and its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    Fixed,
    /// Clears the opcode's low bit for `b`, adds the 0x66 prefix for `w` and REX.W for `q`.
    Integer,
    /// REX.W for a quad, and no suffix.
    Wide,
    /// The prefix and suffix of `ss`, `sd`, `ps` or `pd`.
    Float,
    /// Sets bit 2 of the opcode for a double in memory.
    X87,
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub spelling: &'static str,
    /// A mandatory prefix, the opcode map (0x0f, 0x38 or 0x3a) and the opcode, a byte each.
    pub code: u32,
    pub form: Form,
    pub sizing: Sizing,
}

const COUNT: usize = table::Op::COUNT;
const WITH_INTRINSICS: usize = COUNT + intrinsics::ROWS.len();

const fn all_descriptors(is_64_bit: bool) -> [Descriptor; WITH_INTRINSICS] {
    let own = table::descriptors(is_64_bit);
    let (mut all, mut index) = ([own[0]; WITH_INTRINSICS], 0);
    while index < WITH_INTRINSICS {
        all[index] = match index.checked_sub(COUNT) {
            Some(row) => intrinsics::ROWS[row].descriptor(is_64_bit),
            None => own[index],
        };
        index += 1;
    }
    all
}

pub static DESCRIPTORS_64: &[Descriptor] = mir::descriptors!(&all_descriptors(true));
pub static DESCRIPTORS_32: &[Descriptor] = mir::descriptors!(&all_descriptors(false));

/// `opcode` is one of this module's.
#[inline]
pub fn encoding(opcode: Opcode) -> &'static Encoding {
    let index = opcode.index() - Opcode::FIRST_TARGET;
    table::ROWS
        .get(index)
        .map_or_else(|| &intrinsics::ROWS[index - COUNT].encoding, |row| &row.encoding)
}

/// Whether the flags are live before an instruction.
#[inline]
pub fn reads_flags(opcode: Opcode) -> bool {
    DESCRIPTORS_64[opcode.index()].is(Traits::READS_FLAGS)
}

/// Whether an instruction surely leaves no flag as it was. It may say no of one that does.
#[inline]
pub fn overwrites_flags(opcode: Opcode) -> bool {
    matches!(opcode, ADD | SUB | AND | OR | XOR | CMP | TEST | NEG | ADJUST_SP)
}

/// What an instruction may do. One that has no address leaves memory alone.
pub fn effects(inst: &Inst) -> Traits {
    let descriptor = &DESCRIPTORS_64[inst.opcode.index()];
    let usual = inst.view().filter(|_| !descriptor.is(Traits::EFFECT));
    let Some(views::Usual { opcode, mode, result, base, .. }) = usual else {
        return inst.effects(descriptor);
    };
    let unused = match encoding(opcode).form {
        _ if !mode.has(Mode::MEMORY) || opcode == LEA || base.is_constant() => Traits::MEMORY,
        _ if !result.is_none() || matches!(opcode, CMP | TEST | UCOMISS | UCOMISD) => {
            Traits::WRITES_MEMORY
        }
        Form::Move | Form::Store => Traits::READS_MEMORY,
        _ => Traits::empty(),
    };
    (descriptor.traits - unused).effects()
}

/// Makes a conditional branch go exactly when it did not.
pub fn invert(branch: &mut Inst) -> bool {
    let Some(views::Branch { cc, target }) = branch.view() else { return false };
    branch.replace(views::Branch { cc: cc.inverse(), target });
    true
}

/// The mode, as printed MIR shows it.
pub fn suffix(inst: &Inst) -> String {
    let mode = Mode(inst.aux);
    let mode = if inst.opcode == CALL { mode.size().into() } else { mode };
    let size = ["", "b", "w", "l", "q", "t", "ps", "pd"][mode.size() as usize];
    let words = [
        (mode.cc() != Cc::O).then(|| mode.cc().name()),
        (!size.is_empty()).then(|| size.to_owned()),
        mode.has(Mode::MEMORY).then(|| "mem".to_owned()),
        mode.has(Mode::THREAD).then(|| "thread".to_owned()),
        mode.has(Mode::OTHER_SEGMENT).then(|| "segment".to_owned()),
        (mode.log2_scale() != 0).then(|| format!("x{}", 1 << mode.log2_scale())),
        (mode.reach() != Reach::Direct).then(|| format!("{:?}", mode.reach()).to_lowercase()),
    ];
    words.into_iter().flatten().map(|word| format!(".{word}")).collect()
}
