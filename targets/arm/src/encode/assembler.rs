//! Core instructions as bytes and as text. Each method emits one, in the shortest encoding that
//! does the job, and spells it so that an assembler picks the same.

use std::fmt;

use mc::{CodeBuffer, Text};
use mir::{Opcode, PReg, UnitMask};

use crate::fixups::{imm16, thumb_imm12};
use crate::immediate::{first_addend, modified};
use crate::inst::*;
use crate::regs::{IP, LR, Name, PC, SP};

const ARM_IMMEDIATE: u32 = 1 << 25;
const ARM_INDEXED: u32 = 1 << 25;
const ARM_HALF_IMMEDIATE: u32 = 1 << 22;
/// In a load or store of either set, the offset is added.
pub const UP: u32 = 1 << 23;
const SETS_FLAGS: u32 = 1 << 20;
const THUMB_IMMEDIATE: u32 = 0x1000_0000;
const THUMB_SHIFTED: u32 = 0x0a00_0000;
const THUMB_NEGATIVE_OFFSET: u32 = 0xc00;

// The 16-bit forms that the table has no column for.
const ADD_SMALL: u16 = 0x1c00;
const SUB_SMALL: u16 = 0x1e00;
const MOV_BYTE: u16 = 0x2000;
const CMP_BYTE: u16 = 0x2800;
const ADD_BYTE: u16 = 0x3000;
const SUB_BYTE: u16 = 0x3800;
const NEGATE: u16 = 0x4240;
const ADD_HIGH: u16 = 0x4400;
const CMP_HIGH: u16 = 0x4500;
const STR_STACK: u16 = 0x9000;
const LDR_STACK: u16 = 0x9800;
const STACK_ADDRESS: u16 = 0xa800;
const ADD_STACK: u16 = 0xb000;
const SUB_STACK: u16 = 0xb080;

/// The last operand of a data-processing instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// One that fits the instruction.
    Constant(u32),
    Register(PReg, Shift),
}

impl From<PReg> for Source {
    fn from(register: PReg) -> Self {
        Self::Register(register, Shift::NONE)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Constant(value) => write!(f, "#{value}"),
            Self::Register(register, shift) => write!(f, "{}{shift}", Name(register)),
        }
    }
}

/// What an instruction must do about the condition flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flags {
    Any,
    Set,
}

/// A 16-bit data-processing instruction.
struct Narrow {
    half: u16,
    /// Outside an IT block.
    sets_flags: bool,
    /// It is written without `rn`.
    two_operands: bool,
    source: Source,
}

pub struct Assembler<'c> {
    pub code: &'c mut CodeBuffer,
    pub thumb: bool,
    pub condition: Condition,
}

#[inline]
pub fn number(register: PReg) -> u32 {
    register.unit().into()
}

#[inline]
pub fn is_low(register: PReg) -> bool {
    register.unit() < 8
}

/// The registers whose bits are set, in braces.
pub fn list_text(mask: u16) -> String {
    let names: Vec<_> =
        UnitMask(mask.into()).iter().map(|it| Name(PReg::new(it)).to_string()).collect();
    format!("{{{}}}", names.join(", "))
}

/// Spreads five bits over Thumb's fields `imm3` and `imm2`.
#[inline]
fn thumb_imm5(value: u32) -> u32 {
    (value >> 2) << 12 | (value & 3) << 6
}

/// The fields of a 16-bit instruction that takes any two registers.
#[inline]
fn high_pair(first: PReg, second: PReg) -> u16 {
    ((number(first) & 8) << 4 | number(second) << 3 | number(first) & 7) as u16
}

impl<'c> Assembler<'c> {
    #[inline]
    pub fn new(code: &'c mut CodeBuffer, thumb: bool) -> Self {
        Self { code, thumb, condition: Condition::ALWAYS }
    }

    #[inline]
    fn is_conditional(&self) -> bool {
        self.condition != Condition::ALWAYS
    }

    /// Emits a 32-bit instruction, to which ARM adds the condition.
    #[inline]
    pub fn wide(&mut self, word: u32, text: impl FnOnce(&mut Text)) {
        if self.thumb {
            self.code.put16((word >> 16) as u16);
            self.code.instruction16(word as u16, text);
        } else {
            self.code.instruction32(word | u32::from(self.condition.0) << 28, text);
        }
    }

    #[inline]
    pub fn base(&self, opcode: Opcode) -> u32 {
        if self.thumb { encoding(opcode).thumb } else { encoding(opcode).arm }
    }

    /// A destination register, in its usual field.
    #[inline]
    fn rd(&self, register: PReg) -> u32 {
        number(register) << if self.thumb { 8 } else { 12 }
    }

    /// An instruction without operands.
    pub fn fixed(&mut self, opcode: Opcode) {
        let Encoding { name, narrow, .. } = *encoding(opcode);
        match self.thumb && narrow != 0 {
            true => self.code.instruction16(narrow, |text| text.push(name)),
            false => self.wide(self.base(opcode), |text| text.push(name)),
        }
    }

    pub fn barrier(&mut self, opcode: Opcode, option: i32) {
        self.wide(self.base(opcode) | option as u32, |text| match (opcode, option) {
            (DMB, INNER_SHAREABLE) => text.push("dmb ish"),
            _ => write!(text, "{} #{option}", encoding(opcode).name),
        });
    }

    pub fn hint(&mut self, hint: u16) {
        let spell = |text: &mut Text| text.push(HINTS[usize::from(hint)]);
        match self.thumb {
            true => self.code.instruction16(encoding(HINT).narrow | hint << 4, spell),
            false => self.wide(encoding(HINT).arm | u32::from(hint), spell),
        }
    }

    /// Makes the next instruction conditional, and with `otherwise` the one after it too, on the
    /// inverse. The caller sets [`Assembler::condition`] for each.
    #[inline]
    pub fn if_then(&mut self, condition: Condition, otherwise: bool) {
        if self.thumb {
            let mask = if otherwise { (!condition.0 & 1) << 3 | 4 } else { 8 };
            let half = encoding(IT).narrow | u16::from(condition.0 << 4 | mask);
            let name = if otherwise { "ite" } else { "it" };
            self.code.instruction16(half, |text| write!(text, "{name} {condition}"));
        }
    }

    #[inline]
    pub fn copy(&mut self, rd: PReg, rm: PReg) {
        self.data(MOV, rd, rd, rm.into());
    }

    #[inline]
    pub fn compare(&mut self, opcode: Opcode, rn: PReg, source: Source) {
        self.data(opcode, rn, rn, source);
    }

    /// An instruction of the formats `Data`, `Move` or `Compare`. The register that the last two
    /// lack is given as equal to the other.
    #[inline]
    pub fn data(&mut self, opcode: Opcode, rd: PReg, rn: PReg, source: Source) {
        self.data_with(Flags::Any, opcode, rd, rn, source);
    }

    pub fn data_with(&mut self, flags: Flags, opcode: Opcode, rd: PReg, rn: PReg, source: Source) {
        let (Encoding { name, format, .. }, condition) = (encoding(opcode), self.condition);
        let spell = |text: &mut Text, sets: bool, width: &str, two: bool, source: Source| {
            write!(text, "{name}{}{condition}{width} {}, ", if sets { "s" } else { "" }, Name(rd));
            if !two {
                write!(text, "{}, ", Name(rn));
            }
            write!(text, "{source}");
        };
        if self.thumb
            && let Some(narrow) = narrow_data(flags, opcode, rd, rn, source)
        {
            let sets = narrow.sets_flags && !self.is_conditional() && *format != Format::Compare;
            return self.code.instruction16(narrow.half, |text| {
                spell(text, sets, "", narrow.two_operands, narrow.source);
            });
        }
        let registers = match format {
            Format::Move => self.rd(rd),
            Format::Compare => number(rn) << 16,
            _ => self.rd(rd) | number(rn) << 16,
        };
        let operand = match source {
            Source::Constant(value) => {
                let field = modified(self.thumb, value).expect("selection checks that it fits");
                if self.thumb {
                    THUMB_IMMEDIATE | thumb_imm12(field)
                } else {
                    ARM_IMMEDIATE | field
                }
            }
            Source::Register(rm, shift) => self.shifted(rm, shift),
        };
        let sets = flags == Flags::Set;
        // These also have forms with a plain constant, which an assembler might prefer.
        let width = if self.thumb && matches!(opcode, MOV | ADD | SUB) { ".w" } else { "" };
        let word = self.base(opcode) | registers | operand | if sets { SETS_FLAGS } else { 0 };
        self.wide(word, |text| spell(text, sets, width, *format != Format::Data, source));
    }

    #[inline]
    fn shifted(&self, rm: PReg, Shift { kind, amount }: Shift) -> u32 {
        let (kind, amount) = (kind as u32, u32::from(amount));
        match self.thumb {
            true => THUMB_SHIFTED | thumb_imm5(amount) | kind << 4 | number(rm),
            false => amount << 7 | kind << 5 | number(rm),
        }
    }

    /// Adds any constant, in as many instructions as it takes and with no other register.
    pub fn add_constant(&mut self, rd: PReg, mut rn: PReg, value: i32) {
        if value == 0 && rd != rn {
            return self.copy(rd, rn);
        }
        let (opcode, with_imm12) = if value < 0 { (SUB, SUBW) } else { (ADD, ADDW) };
        let mut rest = value.unsigned_abs();
        while rest != 0 {
            let addend = first_addend(self.thumb, rest);
            if modified(self.thumb, addend).is_some() {
                self.data(opcode, rd, rn, Source::Constant(addend));
            } else {
                let Encoding { name, thumb, .. } = *encoding(with_imm12);
                let word = thumb | self.rd(rd) | number(rn) << 16 | thumb_imm12(addend);
                self.wide(word, |text| {
                    write!(text, "{name} {}, {}, #{addend}", Name(rd), Name(rn))
                });
            }
            (rest, rn) = (rest - addend, rd);
        }
    }

    /// `movw` or `movt`, with `operand` as its text.
    #[inline]
    pub fn move_half(&mut self, opcode: Opcode, rd: PReg, value: u32, operand: impl fmt::Display) {
        let (name, condition) = (encoding(opcode).name, self.condition);
        let word = self.base(opcode) | self.rd(rd) | imm16(self.thumb, value);
        self.wide(word, |text| write!(text, "{name}{condition} {}, #{operand}", Name(rd)));
    }

    /// What [`Subtarget::single_move`](crate::subtarget::Subtarget::single_move) chose.
    #[inline]
    pub fn single_move(&mut self, rd: PReg, (opcode, value): (Opcode, u32)) {
        match opcode {
            MOVW => self.move_half(MOVW, rd, value, value),
            _ => self.data(opcode, rd, rd, Source::Constant(value)),
        }
    }

    pub fn shift(&mut self, flags: Flags, opcode: Opcode, rd: PReg, rn: PReg, by: Source) {
        let Encoding { name, arm, thumb, narrow, format, .. } = *encoding(opcode);
        let Format::Shift(kind) = format else { unreachable!("`{name}` is no shift") };
        let is_narrow = self.thumb && is_low(rd) && is_low(rn);
        let (d, n) = (Name(rd), Name(rn));
        let word = match by {
            Source::Constant(amount) if is_narrow && kind != ShiftKind::Rotate => {
                let half = (kind as u32) << 11 | amount << 6 | number(rn) << 3 | number(rd);
                let spell = |text: &mut Text| write!(text, "{name}s {d}, {n}, {by}");
                return self.code.instruction16(half as u16, spell);
            }
            Source::Register(rm, _) if is_narrow && rd == rn && is_low(rm) => {
                let half = narrow | high_pair(rd, rm);
                return self.code.instruction16(half, |text| write!(text, "{name}s {d}, {by}"));
            }
            Source::Constant(amount) => {
                self.base(MOV) | self.shifted(rn, Shift { kind, amount: amount as u8 })
            }
            Source::Register(rm, _) if self.thumb => thumb | number(rn) << 16 | number(rm),
            Source::Register(rm, _) => arm | number(rm) << 8 | 1 << 4 | number(rn),
        };
        let (sets, suffix) = if flags == Flags::Set { (SETS_FLAGS, "s") } else { (0, "") };
        self.wide(word | self.rd(rd) | sets, |text| write!(text, "{name}{suffix} {d}, {n}, {by}"));
    }

    #[inline]
    pub fn shift_by(&mut self, opcode: Opcode, rd: PReg, rn: PReg, amount: u32) {
        self.shift(Flags::Any, opcode, rd, rn, Source::Constant(amount));
    }

    /// Before ARMv6, Thumb copies one low register to another by a shift of nothing.
    pub fn copy_with_flags(&mut self, rd: PReg, rm: PReg) {
        self.code.instruction16(high_pair(rd, rm), |text| {
            write!(text, "movs {}, {}", Name(rd), Name(rm));
        });
    }

    /// `movs` or `adds` of a byte, with `operand` as its text.
    pub fn byte(&mut self, opcode: Opcode, rd: PReg, byte: u8, operand: impl fmt::Display) {
        let half = if opcode == MOV { MOV_BYTE } else { ADD_BYTE } | (number(rd) << 8) as u16;
        self.code.instruction16(half | u16::from(byte), |text| {
            write!(text, "{}s {}, #{operand}", encoding(opcode).name, Name(rd));
        });
    }

    pub fn multiply(&mut self, opcode: Opcode, rd: PReg, rn: PReg, rm: PReg, ra: Option<PReg>) {
        let Encoding { name, narrow, .. } = *encoding(opcode);
        if self.thumb && narrow != 0 && is_low(rn) && is_low(rm) && (rd == rn || rd == rm) {
            let other = if rd == rn { rm } else { rn };
            return self.code.instruction16(narrow | high_pair(rd, other), |text| {
                write!(text, "{name}s {0}, {1}, {0}", Name(rd), Name(other));
            });
        }
        let fields = match self.thumb {
            true => number(rn) << 16 | number(rd) << 8 | number(rm),
            false => number(rd) << 16 | number(rm) << 8 | number(rn),
        };
        self.wide(self.base(opcode) | fields | ra.map_or(0, number) << 12, |text| {
            write!(text, "{name} {}, {}, {}", Name(rd), Name(rn), Name(rm));
            ra.into_iter().for_each(|ra| write!(text, ", {}", Name(ra)));
        });
    }

    pub fn multiply_long(&mut self, opcode: Opcode, registers @ [low, high, rn, rm]: [PReg; 4]) {
        let fields = match self.thumb {
            true => number(rn) << 16 | number(high) << 8 | number(rm),
            false => number(high) << 16 | number(rm) << 8 | number(rn),
        };
        self.wide(self.base(opcode) | fields | number(low) << 12, |text| {
            let [low, high, rn, rm] = registers.map(Name);
            write!(text, "{} {low}, {high}, {rn}, {rm}", encoding(opcode).name);
        });
    }

    pub fn unary(&mut self, opcode: Opcode, rd: PReg, rm: PReg) {
        let Encoding { name, narrow, .. } = *encoding(opcode);
        let spell = |text: &mut Text| write!(text, "{name} {}, {}", Name(rd), Name(rm));
        if self.thumb && narrow != 0 && is_low(rd) && is_low(rm) {
            return self.code.instruction16(narrow | high_pair(rd, rm), spell);
        }
        // Thumb repeats the source in the field of `rn`, unless the encoding has all ones there.
        let repeated = if self.thumb { number(rm) << 16 } else { 0 };
        self.wide(self.base(opcode) | self.rd(rd) | repeated | number(rm), spell);
    }

    pub fn media(&mut self, opcode: Opcode, rd: PReg, a: PReg, b: PReg) {
        let (rn, rm) = if matches!(opcode, QADD | QSUB) { (b, a) } else { (a, b) };
        self.wide(self.base(opcode) | self.rd(rd) | number(rn) << 16 | number(rm), |text| {
            write!(text, "{} {}, {}, {}", encoding(opcode).name, Name(rd), Name(a), Name(b));
        });
    }

    pub fn saturate(&mut self, opcode: Opcode, rd: PReg, rn: PReg, bits: u32, field: u32) {
        let fields = if self.thumb { number(rn) << 16 | field } else { field << 16 | number(rn) };
        self.wide(self.base(opcode) | self.rd(rd) | fields, |text| {
            write!(text, "{} {}, #{bits}, {}", encoding(opcode).name, Name(rd), Name(rn));
        });
    }

    pub fn bitfield(&mut self, opcode: Opcode, rd: PReg, rn: PReg, lowest: u32, width: u32) {
        let fields = match self.thumb {
            true => number(rn) << 16 | thumb_imm5(lowest) | (width - 1),
            false => (width - 1) << 16 | lowest << 7 | number(rn),
        };
        self.wide(self.base(opcode) | self.rd(rd) | fields, |text| {
            let name = encoding(opcode).name;
            write!(text, "{name} {}, {}, #{lowest}, #{width}", Name(rd), Name(rn));
        });
    }

    /// Leaves the bits of `offset` that `mask` selects to the access, and adds the rest into `ip`.
    #[cold]
    pub fn reach(&mut self, base: PReg, offset: i32, mask: i32) -> (PReg, i32) {
        self.add_constant(IP, base, offset & !mask);
        (IP, offset & mask)
    }

    /// A load or store at any offset.
    #[inline]
    pub fn memory(&mut self, opcode: Opcode, rt: PReg, base: PReg, offset: i32) {
        let has_imm12 = matches!(opcode, LDR | STR | LDRB | STRB);
        let (least, most) = match (self.thumb, has_imm12) {
            (true, _) => (-0xff, 0xfff),
            (false, true) => (-0xfff, 0xfff),
            (false, false) => (-0xff, 0xff),
        };
        let in_reach = (least..=most).contains(&offset);
        let (base, offset) = if in_reach { (base, offset) } else { self.reach(base, offset, most) };
        let spell = |text: &mut Text| {
            write!(text, "{} {}, [{}, #{offset}]", encoding(opcode).name, Name(rt), Name(base));
        };
        let magnitude = offset.unsigned_abs();
        let up = if offset >= 0 { UP } else { 0 };
        let field = match (self.thumb, has_imm12) {
            (true, _) => match narrow_memory(opcode, rt, base, offset) {
                Some(half) => return self.code.instruction16(half, spell),
                None => magnitude | if offset >= 0 { UP } else { THUMB_NEGATIVE_OFFSET },
            },
            (false, true) => up | magnitude,
            (false, false) => up | ARM_HALF_IMMEDIATE | (magnitude >> 4) << 8 | magnitude & 15,
        };
        self.wide(self.base(opcode) | number(base) << 16 | number(rt) << 12 | field, spell);
    }

    pub fn indexed(&mut self, opcode: Opcode, rt: PReg, base: PReg, index: PReg, shift: u8) {
        let Encoding { name, narrow, .. } = *encoding(opcode);
        let spell = |text: &mut Text| {
            let shift = Shift::left(shift);
            write!(text, "{name} {}, [{}, {}{shift}]", Name(rt), Name(base), Name(index));
        };
        if self.thumb && shift == 0 && is_low(rt) && is_low(base) && is_low(index) {
            let half = narrow | (number(index) << 6) as u16 | high_pair(rt, base);
            return self.code.instruction16(half, spell);
        }
        let mode = match opcode {
            _ if self.thumb => u32::from(shift) << 4,
            LDR | STR | LDRB | STRB => ARM_INDEXED | UP | u32::from(shift) << 7,
            _ => UP,
        };
        let registers = number(base) << 16 | number(rt) << 12 | number(index);
        self.wide(self.base(opcode) | mode | registers, spell);
    }

    /// `push` or `pop` of the registers whose bits are set.
    pub fn multiple(&mut self, opcode: Opcode, mask: u16) {
        let Encoding { name, narrow, .. } = *encoding(opcode);
        let spell = |text: &mut Text| write!(text, "{name} {}", list_text(mask));
        let extra = if opcode == PUSH { LR } else { PC }.mask().0 as u16;
        if self.thumb && mask & !extra < 0x100 {
            let half = narrow | u16::from(mask & extra != 0) << 8 | mask & 0xff;
            return self.code.instruction16(half, spell);
        }
        if !mask.is_power_of_two() {
            return self.wide(self.base(opcode) | u32::from(mask), spell);
        }
        let (single, address) =
            if opcode == PUSH { (PUSH1, "[sp, #-4]!") } else { (POP1, "[sp], #4") };
        let rt = PReg::new(mask.trailing_zeros() as u8);
        self.wide(self.base(single) | number(rt) << 12, |text| {
            write!(text, "{} {}, {address}", encoding(single).name, Name(rt));
        });
    }

    /// `bx` or `blx`.
    pub fn exchange(&mut self, opcode: Opcode, rm: PReg) {
        let Encoding { name, arm, narrow, .. } = *encoding(opcode);
        let spell = |text: &mut Text| write!(text, "{name} {}", Name(rm));
        match self.thumb {
            true => self.code.instruction16(narrow | (number(rm) << 3) as u16, spell),
            false => self.wide(arm | number(rm), spell),
        }
    }

    /// An exclusive load, or with a `status` a store. A doubleword takes `rt` and the next.
    pub fn exclusive(&mut self, opcode: Opcode, status: Option<PReg>, rt: PReg, rn: PReg) {
        let is_pair = matches!(opcode, LDREXD | LDAEXD | STREXD | STLEXD);
        let second = is_pair.then(|| PReg::new(rt.unit() + 1));
        let fields = match (self.thumb, status) {
            (false, None) => number(rt) << 12,
            (false, Some(status)) => number(status) << 12 | number(rt),
            (true, Some(status)) if opcode == STREX => number(rt) << 12 | number(status) << 8,
            (true, _) => {
                number(rt) << 12 | second.map_or(0, number) << 8 | status.map_or(0, number)
            }
        };
        self.wide(self.base(opcode) | number(rn) << 16 | fields, |text| {
            write!(text, "{} ", encoding(opcode).name);
            for register in [status, Some(rt), second].into_iter().flatten() {
                write!(text, "{}, ", Name(register));
            }
            write!(text, "[{}]", Name(rn));
        });
    }
}

#[inline]
pub fn narrow_memory(opcode: Opcode, rt: PReg, base: PReg, offset: i32) -> Option<u16> {
    let Format::Memory(narrow) = encoding(opcode).format else { return None };
    match base {
        _ if !is_low(rt) => None,
        SP if matches!(opcode, LDR | STR) && offset & !0x3fc == 0 => {
            let narrow = if opcode == LDR { LDR_STACK } else { STR_STACK };
            Some(narrow | (number(rt) << 8) as u16 | (offset / 4) as u16)
        }
        _ if is_low(base) => {
            Some(narrow | (narrow_offset(opcode, offset)? << 6) as u16 | high_pair(rt, base))
        }
        _ => None,
    }
}

#[inline]
fn narrow_data(flags: Flags, opcode: Opcode, rd: PReg, rn: PReg, source: Source) -> Option<Narrow> {
    let (low, in_place) = (is_low(rd) && is_low(rn), rd == rn);
    let may_keep_flags = flags == Flags::Any;
    let pick = |plus, minus| if opcode == ADD { plus } else { minus };
    let form = |half, sets_flags, two_operands, source| {
        Some(Narrow { half, sets_flags, two_operands, source })
    };
    match source {
        Source::Constant(value) => {
            let words = value.rotate_right(2);
            let with_byte = |half: u16, byte: u32| half | (number(rd) << 8 | byte) as u16;
            match opcode {
                ADD | SUB if low && in_place && value < 256 => {
                    form(with_byte(pick(ADD_BYTE, SUB_BYTE), value), true, true, source)
                }
                ADD | SUB if low && value < 8 => {
                    let fields = (value << 6) as u16 | high_pair(rd, rn);
                    form(pick(ADD_SMALL, SUB_SMALL) | fields, true, false, source)
                }
                ADD | SUB if rd == SP && in_place && words < 128 && may_keep_flags => {
                    form(pick(ADD_STACK, SUB_STACK) | words as u16, false, true, source)
                }
                ADD if rn == SP && is_low(rd) && words < 256 && may_keep_flags => {
                    form(with_byte(STACK_ADDRESS, words), false, false, source)
                }
                MOV if low && value < 256 => form(with_byte(MOV_BYTE, value), true, true, source),
                CMP if low && value < 256 => form(with_byte(CMP_BYTE, value), true, true, source),
                RSB if low && value == 0 => form(NEGATE | high_pair(rd, rn), true, false, source),
                _ => None,
            }
        }
        Source::Register(rm, Shift::NONE) => {
            let (narrow, low) = (encoding(opcode).narrow, low && is_low(rm));
            let commutes = matches!(opcode, ADD | ADC | AND | ORR | EOR);
            let other = if in_place { Some(rm) } else { (commutes && rd == rm).then_some(rn) };
            match (opcode, other) {
                (MOV, _) if may_keep_flags => form(narrow | high_pair(rd, rm), false, true, source),
                (ADD | SUB, _) if low => {
                    let half = narrow | (number(rm) << 6) as u16 | high_pair(rd, rn);
                    form(half, true, false, source)
                }
                (ADD, Some(other)) if may_keep_flags => {
                    form(ADD_HIGH | high_pair(rd, other), false, true, other.into())
                }
                (CMP, _) if !low => form(CMP_HIGH | high_pair(rn, rm), true, true, source),
                (MOV | RSB, _) => None,
                (_, Some(other)) if low => {
                    form(narrow | high_pair(rd, other), true, true, other.into())
                }
                _ => None,
            }
        }
        Source::Register(..) => None,
    }
}
