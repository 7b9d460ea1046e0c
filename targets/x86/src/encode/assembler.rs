//! One machine instruction as bytes (Intel SDM volume 2, chapter 2).

use mc::{CodeBuffer, Symbol};
use mir::{Opcode, PReg};

use super::listing::{Line, write_address};
use super::operands::{Address, Arg, fixup};
use crate::inst::{Encoding, Form, Length, Size, Sizing};
use crate::regs::{self, FIRST_XMM, RAX, RBP, RSP};
use crate::toolchain::Windows;
use crate::{fixups, inst as x};

const OPERAND_SIZE: u8 = 0x66;
const ESCAPE: u8 = 0x0f;
const VEX3: u8 = 0xc4;
const REX: u8 = 0x40;
const REX_W: u8 = REX | 8;

/// In the `r/m` field, this announces a SIB byte, and in the `index` field it means none.
const SIB: u8 = RSP.unit();
/// With no displacement, this base means a 32-bit one alone.
const NO_BASE: u8 = RBP.unit();

const ARITHMETIC_IMMEDIATE: u32 = 0x81;
const MOVE_IMMEDIATE: u32 = 0xc7;
const MOVE_TO_REGISTER: u32 = 0xb8;
const MOVE_ACCUMULATOR: u32 = 0xa1;
const TEST_IMMEDIATE: u32 = 0xf7;
const TEST_ACCUMULATOR: u32 = 0xa9;
const SHIFT_BY_ONE: u32 = 0xd1;
/// In the opcodes of the first block, this bit makes `reg` the destination, or an immediate a
/// sign-extended byte.
pub const VARIANT: u32 = 2;
/// There, this bit gives the form with the accumulator and an immediate.
const ACCUMULATOR: u32 = 4;

/// The fields of an instruction, once its form is chosen.
#[derive(Clone, Copy)]
pub struct Fields {
    /// As in [`Encoding::code`].
    pub code: u32,
    /// Zero if there is none.
    rex: u8,
    has_size_prefix: bool,
    reg: u8,
    /// Without one, there is no ModRM byte.
    rm: Arg,
    immediate: i64,
    immediate_bytes: usize,
}

impl Fields {
    #[inline(always)]
    pub fn new(code: u32, sizing: Sizing, size: Size) -> Self {
        let is_integer = sizing == Sizing::Integer;
        let is_wide = size == Size::Quad && (is_integer || sizing == Sizing::Wide);
        let code = match (sizing, size) {
            (Sizing::Integer, Size::Byte) => code & !1,
            (Sizing::X87, Size::Quad) => code | 4,
            _ => code,
        };
        Self {
            code,
            rex: if is_wide { REX_W } else { 0 },
            has_size_prefix: is_integer && size == Size::Word,
            reg: 0,
            rm: Arg::None,
            immediate: 0,
            immediate_bytes: 0,
        }
    }

    /// `movl $0, %register`, for a fixup to fill in.
    pub fn move_immediate(register: PReg) -> Self {
        let fields = Self::new(MOVE_TO_REGISTER, Sizing::Integer, Size::Long);
        fields.in_opcode(register.unit()).immediate(0, 4)
    }

    /// `movq $0, %register`, which extends its 32 bits with their sign.
    pub fn move_signed_immediate(register: PReg) -> Self {
        let fields = Self::new(MOVE_IMMEDIATE, Sizing::Integer, Size::Quad);
        fields.digit(0, register.into()).immediate(0, 4)
    }

    /// `movabsq $0, %register`, for a fixup to fill in.
    pub fn move_wide_immediate(register: PReg) -> Self {
        let fields = Self::new(MOVE_TO_REGISTER, Sizing::Integer, Size::Quad);
        fields.in_opcode(register.unit()).immediate(0, 8)
    }

    /// `addl $0, %register`, for a fixup to fill in.
    pub fn add_immediate(register: PReg) -> Self {
        let fields = |code| Self::new(code, Sizing::Integer, Size::Long).immediate(0, 4);
        match register {
            RAX => fields(x::encoding(x::ADD).code | ACCUMULATOR),
            _ => fields(ARITHMETIC_IMMEDIATE).digit(0, register.into()),
        }
    }

    #[inline(always)]
    pub fn digit(self, digit: u8, rm: Arg) -> Self {
        Self { reg: digit, rm, ..self }
    }

    #[inline(always)]
    pub fn operands(self, reg: Arg, rm: Arg) -> Self {
        self.digit(number(reg), rm)
    }

    #[inline(always)]
    pub fn immediate(self, immediate: i64, bytes: u32) -> Self {
        Self { immediate, immediate_bytes: bytes as usize, ..self }
    }

    #[inline(always)]
    fn in_opcode(self, register: u8) -> Self {
        let rex = self.rex | if register >= 8 { REX | 1 } else { 0 };
        Self { code: self.code | u32::from(register & 7), rex, ..self }
    }

    /// Without a REX prefix, the low bytes of registers 4 to 7 would mean `ah` to `bh`.
    #[inline(always)]
    pub fn naming_byte(self, arg: Arg) -> Self {
        let needs_rex = matches!(arg, Arg::Register(r) if (4..FIRST_XMM).contains(&r.unit()));
        Self { rex: self.rex | if needs_rex { REX } else { 0 }, ..self }
    }
}

#[inline(always)]
fn number(arg: Arg) -> u8 {
    match arg {
        Arg::Register(register) => register.unit() & 15,
        _ => 0,
    }
}

#[inline(always)]
pub fn fits_byte(value: i64) -> bool {
    i64::from(value as i8) == value
}

/// An instruction's bytes, with room for fields to be written whole.
pub struct Bytes {
    array: [u8; 24],
    len: usize,
}

impl Bytes {
    #[inline(always)]
    pub fn new() -> Self {
        Self { array: [0; 24], len: 0 }
    }

    #[inline(always)]
    fn push_if(&mut self, present: bool, byte: u8) {
        self.array[self.len & 15] = byte;
        self.len += usize::from(present);
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.push_if(true, byte);
    }

    #[inline(always)]
    fn integer(&mut self, value: i64, bytes: usize) {
        self.array[self.len & 15..][..8].copy_from_slice(&value.to_le_bytes());
        self.len += bytes;
    }
}

pub struct Assembler<'a> {
    pub code: &'a mut CodeBuffer,
    pub is_64_bit: bool,
    pub windows: Option<Windows>,
    /// The symbol of the address that is about to be encoded.
    pub symbol: Symbol,
}

impl Assembler<'_> {
    /// An instruction of the main table.
    pub fn op(&mut self, opcode: Opcode, size: Size, to: impl Into<Arg>, from: impl Into<Arg>) {
        self.instruction(x::encoding(opcode), size, to.into(), from.into());
    }

    pub fn bare(&mut self, opcode: Opcode) {
        let Encoding { code, spelling, .. } = *x::encoding(opcode);
        let bytes = &code.to_be_bytes()[code.leading_zeros() as usize / 8..];
        self.code.instruction(bytes, |text| text.push(spelling));
    }

    #[inline(always)]
    pub fn load(&mut self, size: Size, to: PReg, from: Address) {
        match from.only_base() {
            Some(base) => self.load_near(size, to, base, from.displacement),
            None => self.op(x::MOV, size, to, from),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, size: Size, to: Address, from: PReg) {
        match to.only_base() {
            Some(base) => self.store_near(size, base, to.displacement, from),
            None => self.op(x::MOV, size, to, from),
        }
    }

    /// Most instructions are these three kinds of `mov`. Each gets a copy of [`Self::assemble`] in
    /// which nearly every choice is already made.
    #[inline(never)]
    fn load_near(&mut self, size: Size, to: PReg, base: PReg, displacement: i32) {
        let from = Address::at(base, displacement);
        self.assemble(x::encoding(x::MOV), size, to.into(), from.into());
    }

    #[inline(never)]
    fn store_near(&mut self, size: Size, base: PReg, displacement: i32, from: PReg) {
        let to = Address::at(base, displacement);
        self.assemble(x::encoding(x::MOV), size, to.into(), from.into());
    }

    #[inline(never)]
    pub fn copy(&mut self, size: Size, to: PReg, from: PReg) {
        self.assemble(x::encoding(x::MOV), size, to.into(), from.into());
    }

    #[inline(never)]
    pub fn instruction(&mut self, row: &Encoding, size: Size, to: Arg, from: Arg) {
        self.assemble(row, size, to, from);
    }

    /// Where there are several encodings, this picks the one that assemblers do.
    #[inline(always)]
    fn assemble(&mut self, row: &Encoding, size: Size, to: Arg, from: Arg) {
        let fields = |code| Fields::new(code, row.sizing, size);
        let own = fields(row.code);
        let full = size.bytes().min(4);
        let is_accumulator = matches!(to, Arg::Register(RAX));
        let mut chosen = match (row.form, from) {
            (Form::Move, Arg::Immediate(value)) => match to {
                Arg::Register(_) if size == Size::Long || i32::try_from(value).is_err() => {
                    fields(MOVE_TO_REGISTER).in_opcode(number(to)).immediate(value, size.bytes())
                }
                _ => fields(MOVE_IMMEDIATE).digit(0, to).immediate(value, full),
            },
            (Form::Move, _) if !self.is_64_bit && self.move_accumulator(size, to, from) => {
                return self.list(row, size, to, from);
            }
            (Form::Arithmetic(digit), Arg::Immediate(value)) => {
                if fits_byte(value) && size != Size::Byte {
                    fields(ARITHMETIC_IMMEDIATE | VARIANT).digit(digit, to).immediate(value, 1)
                } else if is_accumulator {
                    fields(row.code | ACCUMULATOR).immediate(value, full)
                } else {
                    fields(ARITHMETIC_IMMEDIATE).digit(digit, to).immediate(value, full)
                }
            }
            (Form::Test, Arg::Immediate(value)) if is_accumulator => {
                fields(TEST_ACCUMULATOR).immediate(value, full)
            }
            (Form::Test, Arg::Immediate(value)) => {
                fields(TEST_IMMEDIATE).digit(0, to).immediate(value, full)
            }
            (Form::Move | Form::Arithmetic(_), Arg::Memory(_)) => {
                fields(row.code | VARIANT).operands(to, from)
            }
            (Form::Load, _) | (Form::Test, Arg::Memory(_)) => own.operands(to, from),
            (Form::LoadFrom(Size::Byte), _) => own.operands(to, from).naming_byte(from),
            (Form::LoadFrom(_), _) => own.operands(to, from),
            (Form::Shift(digit), Arg::Immediate(1)) => fields(SHIFT_BY_ONE).digit(digit, to),
            (Form::Shift(digit), Arg::Immediate(by)) => own.digit(digit, to).immediate(by, 1),
            (Form::Shift(digit) | Form::Digit(digit), _) => own.digit(digit, to),
            (Form::InOpcode, _) => own.in_opcode(number(to)),
            _ => own.operands(from, to),
        };
        if size == Size::Byte {
            chosen = chosen.naming_byte(to).naming_byte(from);
        }
        self.put_inline(&chosen);
        self.list(row, size, to, from);
    }

    #[inline(always)]
    fn list(&mut self, row: &Encoding, size: Size, to: Arg, from: Arg) {
        if self.code.is_listing() {
            self.list_line(row, size, to, from);
        }
    }

    #[cold]
    fn list_line(&mut self, row: &Encoding, size: Size, to: Arg, from: Arg) {
        self.line(Line::of(row, size, to, from));
    }

    /// i686 has a shorter `mov` between the accumulator and an absolute address.
    #[inline]
    fn move_accumulator(&mut self, size: Size, to: Arg, from: Arg) -> bool {
        let (address, code) = match (to, from) {
            (Arg::Register(RAX), Arg::Memory(address)) => (address, MOVE_ACCUMULATOR),
            (Arg::Memory(address), Arg::Register(RAX)) => (address, MOVE_ACCUMULATOR | VARIANT),
            _ => return false,
        };
        if address.has_registers() {
            return false;
        }
        if let Some(segment) = address.segment {
            self.code.put8(segment as u8);
        }
        self.put(&Fields::new(code, Sizing::Integer, size));
        let mut bytes = Bytes::new();
        self.long_displacement(&mut bytes, &address, &Fields::new(code, Sizing::Fixed, size));
        self.code.put_prefix(&bytes.array, bytes.len);
        true
    }

    pub fn put(&mut self, fields: &Fields) {
        self.put_inline(fields);
    }

    #[inline(always)]
    fn put_inline(&mut self, fields: &Fields) {
        let mut bytes = Bytes::new();
        let high = |register: Option<PReg>| register.map_or(0, |register| register.unit() >> 3 & 1);
        let extension = (fields.reg >> 3) << 2
            | match fields.rm {
                Arg::Register(register) => high(Some(register)),
                Arg::Memory(address) => {
                    bytes.push_if(
                        address.segment.is_some(),
                        address.segment.map_or(0, |it| it as u8),
                    );
                    high(address.index) << 1 | high(address.base)
                }
                _ => 0,
            };
        let rex = fields.rex | extension;
        let [_, prefix, map, opcode] = fields.code.to_be_bytes();
        bytes.push_if(fields.has_size_prefix, OPERAND_SIZE);
        bytes.push_if(prefix != 0, prefix);
        bytes.push_if(rex != 0, REX | rex);
        bytes.push_if(map != 0, ESCAPE);
        bytes.push_if(map > ESCAPE, map);
        bytes.push(opcode);
        match &fields.rm {
            Arg::Register(register) => bytes.push(triple(3, fields.reg, register.unit())),
            Arg::Memory(address) => self.address(&mut bytes, address, fields, rex, 0),
            _ => {}
        }
        self.finish(bytes, fields);
    }

    /// Appends any immediate, and emits the bytes.
    #[inline(always)]
    pub fn finish(&mut self, mut bytes: Bytes, fields: &Fields) {
        bytes.integer(fields.immediate, fields.immediate_bytes);
        self.code.put_prefix(&bytes.array, bytes.len);
    }

    /// A displacement of one byte counts units of two to the `log2_unit` bytes.
    #[inline(always)]
    pub fn address(
        &mut self,
        bytes: &mut Bytes,
        address: &Address,
        fields: &Fields,
        rex: u8,
        log2_unit: u32,
    ) {
        let index = address.index.map_or(SIB, PReg::unit);
        let Some(base) = address.base.map(|base| base.unit() & 7) else {
            // In 64-bit mode the short form is relative to the next instruction.
            let is_short = address.index.is_none() && (address.reach.is_some() || !self.is_64_bit);
            bytes.push(triple(0, fields.reg, if is_short { NO_BASE } else { SIB }));
            bytes.push_if(!is_short, triple(address.log2_scale, index, NO_BASE));
            return self.long_displacement(bytes, address, &Fields { rex, ..*fields });
        };
        let units = address.displacement >> log2_unit;
        let length = match units {
            _ if address.reach.is_some() || units << log2_unit != address.displacement => 2,
            0 if base != NO_BASE => 0,
            -128..=127 => 1,
            _ => 2,
        };
        let has_sib = address.index.is_some() || base == SIB;
        bytes.push(triple(length, fields.reg, if has_sib { SIB } else { base }));
        bytes.push_if(has_sib, triple(address.log2_scale, index, base));
        match length {
            2 => self.long_displacement(bytes, address, fields),
            _ => bytes.push_if(length == 1, units as u8),
        }
    }

    #[inline]
    fn long_displacement(&mut self, bytes: &mut Bytes, address: &Address, fields: &Fields) {
        let Some(reach) = address.reach else {
            return bytes.integer(address.displacement.into(), 4);
        };
        let is_relative = self.is_64_bit && !address.has_registers();
        let rest = if is_relative { 4 + fields.immediate_bytes as i64 } else { 0 };
        let kind = match fixup(reach, self.is_64_bit, address.has_registers()).0 {
            fixups::GOT_LOAD if fields.rex != 0 => fixups::REX_GOT_LOAD,
            kind => kind,
        };
        let addend = i64::from(address.displacement) - rest;
        self.code.fixup(bytes.len as u32, kind, self.symbol, addend);
        bytes.integer(0, 4);
    }

    /// An instruction on three registers.
    pub fn vex(&mut self, row: &Encoding, size: Size, [reg, vvvv, rm]: [PReg; 3]) {
        self.code.put(&vex(row, size, [reg, vvvv, rm]));
        if self.code.is_listing() {
            // The shifts name their count, which is in `vvvv`, first.
            let order =
                if row.sizing == Sizing::Integer { [vvvv, rm, reg] } else { [rm, vvvv, reg] };
            self.line(Line::new(row, size, order.map(Arg::Register)));
        }
    }
}

/// The bytes of an instruction on `reg`, `vvvv` and `r/m`. Its VEX prefix holds the other prefixes
/// and the map.
fn vex(row: &Encoding, size: Size, registers: [PReg; 3]) -> [u8; 5] {
    let [_, prefix, map, opcode] = row.code.to_be_bytes();
    let packed = |all: [u8; 3], one| all.iter().position(|&b| b == one).map_or(0, |n| n as u8 + 1);
    let [r, v, b] = registers.map(|register| register.unit() & 15);
    let is_wide = size == Size::Quad;
    [
        VEX3,
        !((r >> 3) << 2 | b >> 3) << 5 | packed([ESCAPE, 0x38, 0x3a], map),
        u8::from(is_wide) << 7 | (!v & 15) << 3 | packed([0x66, 0xf3, 0xf2], prefix),
        opcode,
        triple(3, r, b),
    ]
}

/// A ModRM or SIB byte.
#[inline(always)]
pub fn triple(high: u8, middle: u8, low: u8) -> u8 {
    high << 6 | (middle & 7) << 3 | low & 7
}

impl Assembler<'_> {
    #[cold]
    pub fn line(&mut self, line: Line) {
        let (symbol, is_64_bit, windows) = (self.symbol, self.is_64_bit, self.windows);
        self.code.line(|text| {
            text.push(&line.mnemonic);
            let mut separator = if line.is_indirect { " *" } else { " " };
            for (arg, size) in line.args.into_iter().filter(|arg| !matches!(arg.0, Arg::None)) {
                text.push(std::mem::replace(&mut separator, ", "));
                match arg {
                    Arg::Register(register) => write!(text, "%{}", regs::name(register, size)),
                    Arg::Immediate(value) => write!(text, "${value}"),
                    Arg::Memory(address) => {
                        write_address(text, &address, Length::Scalar, symbol, is_64_bit, windows);
                    }
                    Arg::None => {}
                }
            }
        });
    }
}
