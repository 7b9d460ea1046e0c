//! Constants and the addresses of symbols, made with `movw` and `movt` or loaded from an island.

use mc::{DataFixup, Endian, FixupKind, Label, Literal, Symbol};
use mir::{PReg, TlsModel};

use super::Encoder;
use super::assembler::{Assembler, UP, is_low, number};
use super::branch::{ARM_PC, THUMB_PC};
use super::vfp::MAX_OFFSET;
use crate::fixups;
use crate::inst::*;
use crate::regs::{self, IP, Name, PC};
use crate::subtarget::{EXECUTE_ONLY, Subtarget};

const NARROW_LITERAL: u16 = 0x4800;
const WIDE_REACH: u32 = 0xffc;

/// GNU `as` reads a relocation's name after `.long`, but not after `.4byte`.
const fn word(kind: FixupKind, spelling: &'static str) -> DataFixup {
    DataFixup { kind, spelling }
}

const ABSOLUTE: DataFixup = word(FixupKind::ABSOLUTE_4, ".long {}");
const RELATIVE: DataFixup = word(FixupKind::RELATIVE_4, ".long {}-.");
const GOT_ENTRY: DataFixup = word(fixups::GOT_ENTRY, ".long {}(GOT_PREL)");
const TLS_INDEX: DataFixup = word(fixups::VARIABLE_ENTRY, ".long {}(TLSGD)");
const TLS_GOT_ENTRY: DataFixup = word(fixups::OFFSET_ENTRY, ".long {}(GOTTPOFF)");
const TLS_OFFSET: DataFixup = word(fixups::THREAD_OFFSET, ".long {}(TPOFF)");

/// A distance from `pc` cannot give null, so an undefined weak symbol has an entry too.
pub fn needs_got(cpu: Subtarget, symbol: &mir::Symbol) -> bool {
    cpu.pic && (!symbol.dso_local || symbol.undefined_weak)
}

/// Fills in an ARM load from `pc`, whose offset counts units of `1 << SCALE` bytes.
fn patch_arm<const SCALE: u32>(code: &mut [u8], distance: i64, endian: Endian) -> bool {
    let offset = distance as i32 - ARM_PC;
    let field = offset.unsigned_abs() >> SCALE | if offset >= 0 { UP } else { 0 };
    endian.insert(&mut code[..4], field.into(), field.into());
    offset <= if SCALE == 0 { WIDE_REACH as i32 } else { MAX_OFFSET }
}

/// Thumb measures from `pc` rounded down to a word. The target is on a word, so its distance says
/// whether the instruction is.
fn from_aligned_pc(distance: i64) -> u64 {
    (distance as u64).wrapping_sub(2) & !3
}

fn patch_narrow(code: &mut [u8], distance: i64, endian: Endian) -> bool {
    endian.insert(&mut code[..2], 0xff, from_aligned_pc(distance) / 4);
    from_aligned_pc(distance) <= MAX_OFFSET as u64
}

fn patch_wide(code: &mut [u8], distance: i64, endian: Endian) -> bool {
    let up = u64::from(UP >> 16);
    endian.insert(&mut code[..2], up, up);
    endian.insert(&mut code[2..4], 0xfff, from_aligned_pc(distance));
    from_aligned_pc(distance) <= WIDE_REACH.into()
}

fn patch_thumb_float(code: &mut [u8], distance: i64, endian: Endian) -> bool {
    let up = u64::from(UP >> 16);
    endian.insert(&mut code[..2], up, up);
    patch_narrow(&mut code[2..], distance, endian)
}

fn patch_near_address(code: &mut [u8], distance: i64, endian: Endian) -> bool {
    endian.insert(&mut code[2..4], 0xff, from_aligned_pc(distance));
    from_aligned_pc(distance) <= 0xff
}

impl Assembler<'_> {
    fn load_literal(&mut self, rt: PReg, literal: Literal) {
        let is_float = regs::is_vfp(rt);
        let is_narrow = self.thumb && is_low(rt);
        let reach = if is_float || is_narrow { MAX_OFFSET as u32 } else { WIDE_REACH };
        let label = self.code.literal(literal, reach);
        let patch: mc::Patch = match (self.thumb, is_float) {
            (false, false) => patch_arm::<0>,
            (false, true) => patch_arm::<2>,
            (true, false) if is_narrow => patch_narrow,
            (true, false) => patch_wide,
            (true, true) => patch_thumb_float,
        };
        self.code.patch(0, label, patch);
        let spell = |text: &mut mc::Text| write!(text, "ldr {}, {label}", Name(rt));
        if is_float {
            self.float_literal(rt, label);
        } else if is_narrow {
            self.code.instruction16(NARROW_LITERAL | (number(rt) << 8) as u16, spell);
        } else {
            self.wide(self.base(LDR) | number(PC) << 16 | number(rt) << 12, spell);
        }
    }

    /// Thumb's `adr`, of a word that follows closely.
    pub fn near_address(&mut self, rd: PReg, label: Label) {
        self.code.patch(0, label, patch_near_address);
        let word = self.base(ADDW) | number(PC) << 16 | number(rd) << 8;
        self.wide(word, |text| write!(text, "adr.w {}, {label}", Name(rd)));
    }

    /// How ARMv6-M makes an address where the code cannot be read.
    fn address_by_bytes(&mut self, rd: PReg, symbol: Symbol) {
        for (opcode, kind, part) in [
            (MOV, fixups::BYTE_3, "upper8_15"),
            (ADD, fixups::BYTE_2, "upper0_7"),
            (ADD, fixups::BYTE_1, "lower8_15"),
            (ADD, fixups::BYTE_0, "lower0_7"),
        ] {
            if opcode == ADD {
                self.shift_by(LSL, rd, rd, 8);
            }
            self.code.fixup(0, kind, symbol, 0);
            self.byte(opcode, rd, 0, format_args!(":{part}:{symbol}"));
        }
    }

    /// Puts in `rd` the address that a PC-relative fixup gives, or the word at that address.
    fn relative(&mut self, rd: PReg, fixup: DataFixup, symbol: Symbol, offset: i32) {
        let anchor = self.code.new_label();
        let addend = (offset - if self.thumb { THUMB_PC } else { ARM_PC }).into();
        self.load_literal(rd, Literal::Address { fixup, symbol, addend, anchor: Some(anchor) });
        self.code.bind(anchor);
        let loads = matches!(fixup.kind, fixups::GOT_ENTRY | fixups::OFFSET_ENTRY);
        if loads && !self.thumb {
            return self.indexed(LDR, rd, PC, rd, 0);
        }
        self.data(ADD, rd, PC, rd.into());
        if loads {
            self.memory(LDR, rd, rd, 0);
        }
    }
}

impl Encoder<'_, '_> {
    #[inline]
    pub(super) fn constant(&mut self, rd: PReg, bits: u64) {
        let (cpu, word) = (self.cpu, bits as u32);
        if regs::is_vfp(rd) {
            let (value, literal) = match regs::is_double(rd) {
                true => (f64::from_bits(bits), Literal::Double(bits)),
                false => (f32::from_bits(word).into(), Literal::Word(word)),
            };
            match cpu.float_byte(value) {
                Some(byte) => self.asm().float_immediate(rd, byte, value),
                None if regs::is_double(rd)
                    && cpu.has_vectors()
                    && self.asm().vector_immediate(cpu, rd, bits) => {}
                None if cpu.has(EXECUTE_ONLY) => self.float_by_words(rd, bits),
                None => self.asm().load_literal(rd, literal),
            }
        } else if let Some(instruction) = cpu.single_move(word) {
            self.asm().single_move(rd, instruction);
        } else if cpu.is_thumb1() && self.narrow_constant(rd, word) {
        } else if cpu.uses_movt() {
            self.asm().move_half(MOVW, rd, word & 0xffff, word & 0xffff);
            self.asm().move_half(MOVT, rd, word >> 16, word >> 16);
        } else {
            self.asm().load_literal(rd, Literal::Word(word));
        }
    }

    #[cold]
    fn float_by_words(&mut self, rd: PReg, bits: u64) {
        for word in 0..rd.width() {
            self.constant(IP, bits >> (32 * word));
            self.asm().set_word(rd, word, IP);
        }
    }

    pub(super) fn symbol_address(&mut self, rd: PReg, source: &mir::Symbol, offset: i32) {
        let (cpu, symbol, addend) = (self.cpu, machine::relocated(source.name), offset.into());
        let mut asm = self.asm();
        if cpu.pic && !source.is_number {
            let fixup = if needs_got(cpu, source) { GOT_ENTRY } else { RELATIVE };
            return asm.relative(rd, fixup, symbol, offset);
        }
        if !cpu.uses_movt() && cpu.has(EXECUTE_ONLY) {
            return asm.address_by_bytes(rd, symbol);
        } else if !cpu.uses_movt() {
            let literal = Literal::Address { fixup: ABSOLUTE, symbol, addend, anchor: None };
            return asm.load_literal(rd, literal);
        }
        for (opcode, half, arm, thumb) in [
            (MOVW, "lower16", fixups::LOW_HALF, fixups::THUMB_LOW_HALF),
            (MOVT, "upper16", fixups::HIGH_HALF, fixups::THUMB_HIGH_HALF),
        ] {
            asm.code.fixup(0, if asm.thumb { thumb } else { arm }, symbol, addend);
            asm.move_half(opcode, rd, 0, format_args!(":{half}:({symbol}+{offset})"));
        }
    }

    pub(super) fn tls_operand(&mut self, rd: PReg, source: &mir::Symbol) {
        let symbol = machine::relocated(source.name);
        match source.tls {
            Some(TlsModel::LocalExec) => {
                let (fixup, anchor) = (TLS_OFFSET, None);
                self.asm().load_literal(rd, Literal::Address { fixup, symbol, addend: 0, anchor });
            }
            Some(TlsModel::InitialExec) => self.asm().relative(rd, TLS_GOT_ENTRY, symbol, 0),
            _ => self.asm().relative(rd, TLS_INDEX, symbol, 0),
        }
    }
}
