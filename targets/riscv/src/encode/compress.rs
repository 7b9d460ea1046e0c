//! The instructions of 16 bits (the unprivileged manual, "C Extension for Compressed Instructions").

use mc::fits_bits;

use super::word::{RA, SP, Word, ZERO};
use crate::features::{ZCA, ZCD, ZCF};
use crate::immediate::{CB_TYPE, CJ_TYPE, Layout};
use crate::inst::Op;
use crate::subtarget::Subtarget;

const CI_TYPE: Layout = Layout(&[(5, 5, 12), (4, 0, 2)]);
const STACK_STEP: Layout = Layout(&[(9, 9, 12), (4, 4, 6), (6, 6, 5), (8, 7, 3), (5, 5, 2)]);
const STACK_ADDRESS: Layout = Layout(&[(5, 4, 11), (9, 6, 7), (2, 2, 6), (3, 3, 5)]);
/// The offsets of accesses of 4 and of 8 bytes.
const OFFSET: [Layout; 2] =
    [Layout(&[(5, 3, 10), (2, 2, 6), (6, 6, 5)]), Layout(&[(5, 3, 10), (7, 6, 5)])];
const STACK_LOAD: [Layout; 2] =
    [Layout(&[(5, 5, 12), (4, 2, 4), (7, 6, 2)]), Layout(&[(5, 5, 12), (4, 3, 5), (8, 6, 2)])];
const STACK_STORE: [Layout; 2] =
    [Layout(&[(5, 2, 9), (7, 6, 7)]), Layout(&[(5, 3, 10), (8, 6, 7)])];

const fn opcode(quadrant: u32, funct3: u32) -> u32 {
    funct3 << 13 | quadrant
}

const fn arithmetic(funct3: u32, funct2: u32) -> u32 {
    opcode(1, 4) | funct3 << 10 | funct2 << 5
}

const UNIMP: u32 = 0;
const ADDI4SPN: u32 = opcode(0, 0);
const ADDI: u32 = opcode(1, 0);
const ADDIW: u32 = opcode(1, 1);
const LI: u32 = opcode(1, 2);
/// With `sp`, it is `c.addi16sp`.
const LUI: u32 = opcode(1, 3);
const SRLI: u32 = arithmetic(0, 0);
const SRAI: u32 = arithmetic(1, 0);
const ANDI: u32 = arithmetic(2, 0);
const SUB: u32 = arithmetic(3, 0);
const XOR: u32 = arithmetic(3, 1);
const OR: u32 = arithmetic(3, 2);
const AND: u32 = arithmetic(3, 3);
const SUBW: u32 = arithmetic(7, 0);
const ADDW: u32 = arithmetic(7, 1);
const J: u32 = opcode(1, 5);
const BEQZ: u32 = opcode(1, 6);
const BNEZ: u32 = opcode(1, 7);
const SLLI: u32 = opcode(2, 0);
/// Without `rs2` they are `c.jr` and `c.jalr`, and without any register the second is `c.ebreak`.
const MV: u32 = opcode(2, 4);
const ADD: u32 = MV | 1 << 12;

pub const NOP: u16 = ADDI as u16;

/// Which compressed instructions a CPU has.
#[derive(Clone, Copy)]
pub struct Compression {
    pub is_on: bool,
    singles: bool,
    doubles: bool,
}

/// The field of three bits for a register, if it has one.
#[inline]
pub fn short(number: u8) -> Option<u32> {
    (number & 0x18 == 8).then_some(u32::from(number & 7))
}

impl Compression {
    pub fn of(cpu: &Subtarget) -> Self {
        let singles = cpu.has(ZCF) && !cpu.platform.is_64_bit();
        Self { is_on: cpu.has(ZCA), singles, doubles: cpu.has(ZCD) }
    }

    #[inline]
    pub fn apply(self, word: &Word) -> Option<u16> {
        if !self.is_on {
            return None;
        }
        let Word { op, rd, rs1, rs2, immediate } = *word;
        let is_small = fits_bits(immediate.into(), 6);
        let with_immediate = |bits: u32, field: u32| bits | field << 7 | CI_TYPE.place(immediate);
        let whole = |bits: u32, first: u8, second: u8| {
            bits | u32::from(first) << 7 | u32::from(second) << 2
        };
        let in_place = |bits: u32, other: u8| Some(bits | short(rd)? << 7 | short(other)? << 2);
        let other = || if rd == rs1 { Some(rs2) } else { (rd == rs2).then_some(rs1) };
        let bits = match op {
            Op::Lw | Op::Sw => access(word, 2, false)?,
            Op::Ld | Op::Sd => access(word, 3, true)?,
            Op::Flw | Op::Fsw if self.singles => access(word, 3, false)?,
            Op::Fld | Op::Fsd if self.doubles => access(word, 1, true)?,
            Op::Jalr if immediate == 0 && rs1 != ZERO && rd <= RA => {
                whole(if rd == RA { ADD } else { MV }, rs1, ZERO)
            }
            Op::Ebreak => ADD,
            Op::Unimp => UNIMP,
            Op::Addi if (rd, rs1, immediate) == (ZERO, ZERO, 0) => NOP.into(),
            _ if rd == ZERO => return None,
            Op::Addi | Op::Addiw if rs1 == ZERO && is_small => with_immediate(LI, rd.into()),
            Op::Addi if immediate == 0 => whole(MV, rd, rs1),
            Op::Addi if rd == rs1 && is_small => with_immediate(ADDI, rd.into()),
            Op::Addi if rs1 == SP => from_stack_pointer(rd, immediate)?,
            Op::Addiw if rd == rs1 && is_small => with_immediate(ADDIW, rd.into()),
            Op::Lui
                if rd != SP && immediate != 0 && fits_bits((immediate << 12 >> 12).into(), 6) =>
            {
                with_immediate(LUI, rd.into())
            }
            Op::Slli if rd == rs1 && immediate != 0 => with_immediate(SLLI, rd.into()),
            Op::Srli if rd == rs1 && immediate != 0 => with_immediate(SRLI, short(rd)?),
            Op::Srai if rd == rs1 && immediate != 0 => with_immediate(SRAI, short(rd)?),
            Op::Andi if rd == rs1 && is_small => with_immediate(ANDI, short(rd)?),
            Op::Add if (rs1 == ZERO) != (rs2 == ZERO) => whole(MV, rd, rs1 | rs2),
            Op::Add => whole(ADD, rd, other()?),
            Op::Sub if rd == rs1 => in_place(SUB, rs2)?,
            Op::Subw if rd == rs1 => in_place(SUBW, rs2)?,
            Op::Xor => in_place(XOR, other()?)?,
            Op::Or => in_place(OR, other()?)?,
            Op::And => in_place(AND, other()?)?,
            Op::Addw => in_place(ADDW, other()?)?,
            _ => return None,
        };
        Some(bits as u16)
    }
}

#[inline]
fn from_stack_pointer(rd: u8, amount: i32) -> Option<u32> {
    if rd == SP {
        let fits = amount % 16 == 0 && fits_bits(amount.into(), 10);
        return fits.then(|| LUI | u32::from(SP) << 7 | STACK_STEP.place(amount));
    }
    let bits = ADDI4SPN | short(rd)? << 2 | STACK_ADDRESS.place(amount);
    (amount & !0x3fc == 0).then_some(bits)
}

/// `funct3` is that of the load. The store's is four more.
#[inline(always)]
fn access(word: &Word, funct3: u32, is_double: bool) -> Option<u32> {
    let Word { op, rd, rs1: base, rs2, immediate: offset } = *word;
    let (is_store, size) =
        (matches!(op, Op::Sw | Op::Sd | Op::Fsw | Op::Fsd), usize::from(is_double));
    let (funct3, value) = if is_store { (funct3 + 4, rs2) } else { (funct3, rd) };
    let reaches = |count: i32| offset & !((count - 1) << (2 + size)) == 0;
    if base != SP {
        let registers = short(base)? << 7 | short(value)? << 2;
        return reaches(32).then(|| opcode(0, funct3) | registers | OFFSET[size].place(offset));
    }
    let fields = match is_store {
        true => u32::from(value & 31) << 2 | STACK_STORE[size].place(offset),
        false => u32::from(value & 31) << 7 | STACK_LOAD[size].place(offset),
    };
    (reaches(64) && (is_store || value != ZERO)).then_some(opcode(2, funct3) | fields)
}

/// A jump, or a test of a short register against zero, whose offset is in reach.
pub fn branch(word: &Word) -> u16 {
    let tested = || u32::from(word.rs1 & 7) << 7 | CB_TYPE.place(word.immediate);
    (match word.op {
        Op::J => J | CJ_TYPE.place(word.immediate),
        Op::Beq => BEQZ | tested(),
        _ => BNEZ | tested(),
    }) as u16
}
