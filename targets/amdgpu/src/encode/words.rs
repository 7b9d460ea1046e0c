//! The formats of the arithmetic instructions, and their operands.

use std::fmt;

use mir::{PReg, RegSet};
use smallvec::SmallVec;

use crate::inst::{INLINE_FLOATS, Modifiers, inline_code};
use crate::regs;

/// What an operand of a real instruction is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Register(PReg),
    /// Sign-extended from 32 bits.
    Word(i64),
    Wide(i64),
}

const LITERAL: u32 = 255;

impl Value {
    pub fn register(self) -> Option<PReg> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }

    pub fn is_vector(self) -> bool {
        self.register().is_some_and(regs::is_vector)
    }

    /// Its field of 9 bits.
    pub fn code(self) -> u32 {
        match self {
            Self::Register(register) => {
                u32::from(regs::number(register)) | u32::from(self.is_vector()) << 8
            }
            Self::Word(constant) => inline_code(constant, false).unwrap_or(LITERAL),
            Self::Wide(constant) => inline_code(constant, true).unwrap_or(LITERAL),
        }
    }

    fn literal(self) -> Option<u32> {
        match self {
            _ if self.code() != LITERAL => None,
            Self::Word(constant) => Some(constant as u32),
            Self::Wide(constant) => Some((constant >> 32) as u32),
            Self::Register(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (*self, self.literal()) {
            (Self::Register(register), _) => f.write_str(&regs::name(register)),
            (_, Some(literal)) => write!(f, "{literal:#x}"),
            (Self::Word(small @ -16..=64) | Self::Wide(small @ -16..=64), _) => small.fmt(f),
            _ => f.write_str(INLINE_FLOATS[self.code() as usize - 240].2),
        }
    }
}

pub fn registers_of(values: &[Value]) -> RegSet {
    values.iter().filter_map(|it| it.register()).fold(RegSet::EMPTY, |all, it| all | it.units())
}

pub type Words = SmallVec<[u32; 3]>;

fn with_literal(words: &[u32], sources: &[Value]) -> Words {
    words.iter().copied().chain(sources.iter().find_map(|it| it.literal())).collect()
}

pub const fn sopp(code: u32, immediate: u32) -> u32 {
    0xbf80_0000 | code << 16 | immediate & 0xffff
}

pub const fn sop1(code: u32, result: PReg, source: u32) -> u32 {
    0xbe80_0000 | (result.unit() as u32) << 16 | code << 8 | source
}

/// SOP1 or SOP2.
pub fn scalar(code: u32, result: PReg, sources: &[Value]) -> Words {
    let word = match sources {
        [a, b] => {
            0x8000_0000 | code << 23 | u32::from(result.unit()) << 16 | b.code() << 8 | a.code()
        }
        _ => sop1(code, result, sources[0].code()),
    };
    with_literal(&[word], sources)
}

pub fn sopc(code: u32, sources @ [a, b]: [Value; 2]) -> Words {
    with_literal(&[0xbf00_0000 | code << 16 | b.code() << 8 | a.code()], &sources)
}

/// The codes of VOP3 that have a form of 32 bits, with one source and with two.
pub const VOP1: std::ops::Range<u32> = 384..512;
pub const VOP2: std::ops::Range<u32> = 256..320;

pub fn vop1(code: u32, result: PReg, source: u32) -> u32 {
    0x7e00_0000 | u32::from(regs::number(result)) << 17 | (code - VOP1.start) << 9 | source
}

/// VOP1 or VOP2, whose second source is a vector register.
pub fn short_vector(code: u32, result: PReg, sources: &[Value]) -> Words {
    let word = match sources {
        [a, b] => {
            (code - VOP2.start) << 25
                | u32::from(regs::number(result)) << 17
                | (b.code() & 0xff) << 9
                | a.code()
        }
        _ => vop1(code, result, sources[0].code()),
    };
    with_literal(&[word], sources)
}

/// `middle` is the second result of VOP3SD, and otherwise has the bits of `abs` and of `op_sel`.
pub fn vop3(
    code: u32,
    result: PReg,
    middle: u32,
    sources: &[Value],
    modifiers: Modifiers,
) -> Words {
    let first = 0xd400_0000
        | code << 16
        | (middle | modifiers.field(Modifiers::ABSOLUTE)) << 8
        | u32::from(regs::number(result));
    let fields: u32 = (0..).zip(sources).map(|(at, it)| it.code() << (9 * at)).sum();
    with_literal(&[first, modifiers.field(Modifiers::NEGATED) << 29 | fields], sources)
}
