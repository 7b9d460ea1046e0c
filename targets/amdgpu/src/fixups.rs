//! The literals that a linker fills in: each half of a distance from the place.

use mc::{Endian, Field, FixupKind, Measure, Wanted};

const LOW: Field = Field::Instruction(0);
const HIGH: Field = Field::Instruction(1);

pub const RELATIVE_LOW: FixupKind = FixupKind::new(Wanted::Address, Measure::FromPlace, LOW);
pub const RELATIVE_HIGH: FixupKind = FixupKind::new(Wanted::Address, Measure::FromPlace, HIGH);
pub const GOT_LOW: FixupKind = FixupKind::new(Wanted::GotEntry, Measure::FromPlace, LOW);
pub const GOT_HIGH: FixupKind = FixupKind::new(Wanted::GotEntry, Measure::FromPlace, HIGH);
pub const RELATIVE: [FixupKind; 2] = [RELATIVE_LOW, RELATIVE_HIGH];
pub const GOT: [FixupKind; 2] = [GOT_LOW, GOT_HIGH];

pub fn write_field(kind: FixupKind, code: &mut [u8], value: i64, endian: Endian) -> bool {
    endian.write(&mut code[..4], if kind.field == HIGH { value >> 32 } else { value } as u64);
    true
}
