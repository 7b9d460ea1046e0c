//! The fields of instructions that a linker fills in, and what it is asked to put there.
//!
//! The low half of a distance names no symbol of its own, but the label of the `auipc` that has the
//! high half.

use mc::Measure::{Absolute, FromPlace};
use mc::{Endian, Field, FixupKind, Wanted, fits_bits};

use crate::immediate::*;

/// That of `lui` and `auipc`, and the low halves in the formats I and S.
const HIGH: Field = Field::Instruction(0);
const LOW: Field = Field::Instruction(1);
const STORED_LOW: Field = Field::Instruction(2);
/// The two halves, in an `auipc` and the `jalr` after it.
const BOTH: Field = Field::Instruction(3);
/// The offsets of the formats B, J, CB and CJ.
const B: Field = Field::Instruction(4);
const J: Field = Field::Instruction(5);
const CB: Field = Field::Instruction(6);
const CJ: Field = Field::Instruction(7);

pub const HI: FixupKind = FixupKind::new(Wanted::Address, Absolute, HIGH);
pub const LO: FixupKind = FixupKind::new(Wanted::Address, Absolute, LOW);
pub const STORED_LO: FixupKind = FixupKind::new(Wanted::Address, Absolute, STORED_LOW);
pub const PCREL_HI: FixupKind = FixupKind::new(Wanted::Address, FromPlace, HIGH);
pub const PCREL_LO: FixupKind = FixupKind::new(Wanted::Address, FromPlace, LOW);
pub const STORED_PCREL_LO: FixupKind = FixupKind::new(Wanted::Address, FromPlace, STORED_LOW);
pub const GOT_HI: FixupKind = FixupKind::new(Wanted::GotEntry, FromPlace, HIGH);
pub const TLS_GD_HI: FixupKind = FixupKind::new(Wanted::VariableEntry, FromPlace, HIGH);
pub const TLS_IE_HI: FixupKind = FixupKind::new(Wanted::ThreadOffsetEntry, FromPlace, HIGH);
pub const TPREL_HI: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, HIGH);
pub const TPREL_LO: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, LOW);
pub const TPREL_ADD: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, Field::None);
pub const CALL: FixupKind = FixupKind::new(Wanted::Callee, FromPlace, BOTH);
pub const BRANCH: FixupKind = FixupKind::new(Wanted::Address, FromPlace, B);
pub const JUMP: FixupKind = FixupKind::new(Wanted::Address, FromPlace, J);
pub const SHORT_BRANCH: FixupKind = FixupKind::new(Wanted::Address, FromPlace, CB);
pub const SHORT_JUMP: FixupKind = FixupKind::new(Wanted::Address, FromPlace, CJ);
/// Follows a fixup whose instructions the linker may shorten.
pub const RELAX: FixupKind = FixupKind::new(Wanted::Nothing, Absolute, Field::Instruction(8));
pub const ALIGN: FixupKind = FixupKind::new(Wanted::Nothing, Absolute, Field::Instruction(9));

pub fn write_field(kind: FixupKind, code: &mut [u8], value: i64, endian: Endian) -> bool {
    let (high, low) = halves(value as i32);
    let mut insert = |at: usize, size: usize, layout: &Layout, value: i32| {
        endian.insert(
            &mut code[at..at + size],
            layout.place(-1).into(),
            layout.place(value).into(),
        );
    };
    let (size, layout, field, bits) = match kind.field {
        HIGH => (4, &U_TYPE, high, 32),
        LOW => (4, &I_TYPE, low, 64),
        STORED_LOW => (4, &S_TYPE, low, 64),
        BOTH => {
            insert(4, 4, &I_TYPE, low);
            (4, &U_TYPE, high, 32)
        }
        B => (4, &B_TYPE, value as i32, 13),
        J => (4, &J_TYPE, value as i32, 21),
        CB => (2, &CB_TYPE, value as i32, 9),
        CJ => (2, &CJ_TYPE, value as i32, 12),
        _ => return true,
    };
    insert(0, size, layout, field);
    fits_bits(value, bits)
}
