//! VFP instructions as bytes and as text. ARM and Thumb encode them alike.

use mc::{Label, Text};
use mir::{Opcode, PReg};

use super::assembler::{Assembler, UP, number};
use crate::inst::*;
use crate::regs::{self, Name, PC, is_double};

const DOUBLE: u32 = 1 << 8;
const THUMB_PREFIX: u32 = 0xe000_0000;
/// The largest offset of `vldr` and `vstr`.
pub const MAX_OFFSET: i32 = 0x3fc;

/// A register in a four-bit field and the single bit that goes with it. That is the lowest bit of a
/// single's number, and the highest of a double's. A `q` register has those of its first double.
pub fn bare_field(register: PReg, four_bits: u32, one_bit: u32) -> u32 {
    let single = u32::from(regs::position(register));
    (single >> 1 & 15) << four_bits | (single & 1 | single >> 5) << one_bit
}

/// The same, where a double also makes the instruction one of double precision.
fn field(register: PReg, four_bits: u32, one_bit: u32) -> u32 {
    bare_field(register, four_bits, one_bit) | if is_double(register) { DOUBLE } else { 0 }
}

fn vd(register: PReg) -> u32 {
    field(register, 12, 22)
}

fn vn(register: PReg) -> u32 {
    field(register, 16, 7)
}

fn vm(register: PReg) -> u32 {
    field(register, 0, 5)
}

fn precision(register: PReg) -> &'static str {
    if is_double(register) { "f64" } else { "f32" }
}

impl Assembler<'_> {
    /// `text` writes what follows the mnemonic and its condition.
    fn vfp(&mut self, opcode: Opcode, fields: u32, text: impl FnOnce(&mut Text)) {
        let (Encoding { name, arm, .. }, condition) = (encoding(opcode), self.condition);
        self.wide(arm | fields | if self.thumb { THUMB_PREFIX } else { 0 }, |out| {
            write!(out, "{name}{condition}");
            text(out);
        });
    }

    pub fn float(&mut self, opcode: Opcode, d: PReg, n: Option<PReg>, m: PReg) {
        self.vfp(opcode, vd(d) | n.map_or(0, vn) | vm(m), |text| {
            write!(text, ".{} {}", precision(d), Name(d));
            n.into_iter().chain([m]).for_each(|register| write!(text, ", {}", Name(register)));
        });
    }

    pub fn convert(&mut self, opcode: Opcode, types: [Option<&str>; 2], d: PReg, m: PReg) {
        // Between two floats, the precision is that of the source.
        let destination = if opcode == VCVT { vd(d) & !DOUBLE } else { vd(d) };
        self.vfp(opcode, destination | vm(m), |text| {
            let (to, from) = (types[0].unwrap_or(precision(d)), types[1].unwrap_or(precision(m)));
            write!(text, ".{to}.{from} {}, {}", Name(d), Name(m));
        });
    }

    /// Compares `a` with `b` or with zero, and copies the outcome to the condition flags.
    pub fn float_compare(&mut self, a: PReg, b: Option<PReg>) {
        match b {
            Some(b) => self.float(VCMP, a, None, b),
            None => {
                self.vfp(VCMPZ, vd(a), |text| write!(text, ".{} {}, #0", precision(a), Name(a)))
            }
        }
        self.fixed(VMRS);
    }

    /// Makes `value`, whose encoding is `byte`.
    pub fn float_immediate(&mut self, d: PReg, byte: u32, value: f64) {
        self.vfp(VMOVI, vd(d) | (byte >> 4) << 16 | byte & 15, |text| {
            write!(text, ".{} {}, #{value:?}", precision(d), Name(d));
        });
    }

    /// Moves between a single and a core register, or a double and two. `operands` are in the
    /// order of the text.
    pub fn transfer(&mut self, opcode: Opcode, operands: &[PReg]) {
        let mut core_fields = [12, 16].into_iter();
        let fields = operands.iter().map(|&register| match register {
            _ if is_double(register) => vm(register),
            _ if regs::is_vfp(register) => vn(register),
            _ => number(register) << core_fields.next().unwrap_or(0),
        });
        self.vfp(opcode, fields.fold(0, |all, field| all | field), |text| {
            let names: Vec<_> = operands.iter().map(|&each| Name(each).to_string()).collect();
            write!(text, " {}", names.join(", "));
        });
    }

    /// A load or store at any offset.
    pub fn float_memory(&mut self, opcode: Opcode, d: PReg, base: PReg, offset: i32) {
        let (base, offset) = match offset.unsigned_abs() & !(MAX_OFFSET as u32) {
            0 => (base, offset),
            _ => self.reach(base, offset, MAX_OFFSET),
        };
        let up = if offset >= 0 { UP } else { 0 };
        self.vfp(opcode, vd(d) | number(base) << 16 | up | (offset.unsigned_abs() / 4), |text| {
            write!(text, " {}, [{}, #{offset}]", Name(d), Name(base));
        });
    }

    /// `vldmia` or `vstmia` of one register.
    pub fn float_stepping(&mut self, opcode: Opcode, d: PReg, base: PReg) {
        self.vfp(opcode, vd(d) | number(base) << 16 | u32::from(d.width()), |text| {
            write!(text, " {}!, {{{}}}", Name(base), Name(d));
        });
    }

    /// A load whose offset and direction a fixup fills in.
    pub fn float_literal(&mut self, d: PReg, literal: Label) {
        self.vfp(VLDR, vd(d) | number(PC) << 16, |text| write!(text, " {}, {literal}", Name(d)));
    }

    /// `vpush` or `vpop`.
    pub fn float_multiple(&mut self, opcode: Opcode, first: u8, count: u8) {
        self.vfp(opcode, vd(regs::double(first)) | u32::from(2 * count), |text| match count {
            1 => write!(text, " {{d{first}}}"),
            _ => write!(text, " {{d{first}-d{}}}", first + count - 1),
        });
    }
}
