//! An instruction of the vector table as bytes and as text (Intel SDM volume 2, sections 2.3 and 2.7).
//!
//! Without AVX it has the SSE encoding. With AVX it has a VEX prefix, unless something about it needs
//! an EVEX one: its length, a mask, a broadcast, a rounding mode or one of the upper 16 registers.

use mir::PReg;
use target::FeatureSet;

use super::assembler::{Assembler, Bytes, Fields, triple};
use super::listing::write_address;
use super::operands::Arg;
use crate::features::{AVX, AVX512VL};
use crate::inst::vector::{Layout, Quirks, Rounding, Row, Wide, Width};
use crate::inst::{Length, Mode, Size, Sizing};
use crate::regs::{self, FIRST_XMM, xmm};

const VEX2: u8 = 0xc5;
const VEX3: u8 = 0xc4;
const EVEX: u8 = 0x62;
/// `movaps` and `movss`, whose next opcodes do the same with the fields exchanged.
const MOVES: [u32; 2] = [0x0f28, 0x0f10];
const COMPARE: u32 = 0x0fc2;

/// An instruction whose registers and address are known.
#[derive(Clone, Copy)]
pub struct Vector {
    pub row: &'static Row,
    pub mode: Mode,
    pub to: Arg,
    /// In order, and then nothing. One that it only merges into may come first.
    pub sources: [Arg; 3],
    pub mask: Option<PReg>,
    pub byte: u8,
    pub rounding: Rounding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Prefix {
    Legacy,
    Vex,
    Evex,
}

/// What goes in each field.
#[derive(Clone, Copy)]
struct Placed {
    reg: Arg,
    vvvv: Arg,
    rm: Arg,
}

#[inline(always)]
fn number(arg: Arg) -> u8 {
    match arg {
        Arg::Register(register) => regs::number(register),
        Arg::Immediate(digit) => digit as u8,
        _ => 0,
    }
}

impl Vector {
    #[inline]
    pub fn new(row: &'static Row, mode: Mode, to: Arg, given: &[Arg]) -> Self {
        let sources = std::array::from_fn(|at| given.get(at).copied().unwrap_or(Arg::None));
        Self { row, mode, to, sources, mask: None, byte: 0, rounding: Rounding::Current }
    }

    #[inline]
    fn placed(&self) -> Placed {
        use Layout::*;
        let (to, [first, second, third]) = (self.to, self.sources);
        let (before, last) = match (second, third) {
            (Arg::None, _) => (Arg::None, first),
            (_, Arg::None) => (first, second),
            _ => (second, third),
        };
        let (reg, vvvv, rm) = match self.row.layout {
            Binary | Commutative | Ternary | Gather => (to, before, last),
            Unary | Updating | Fill | Constant => (to, Arg::None, last),
            Store | Scatter => (last, Arg::None, to),
            StoreMasked => (last, before, to),
            Digit(digit) => (Arg::Immediate(digit.into()), to, last),
            Test | StringIndex | StringMask => (first, Arg::None, second),
            Blend => (to, first, second),
            WithXmm0 => (to, Arg::None, second),
        };
        Placed { reg, vvvv, rm }
    }

    fn prefix(&self, Placed { reg, vvvv, rm }: Placed, features: &FeatureSet) -> Prefix {
        if !features.has(AVX) || self.row.has(Quirks::LEGACY) {
            return Prefix::Legacy;
        }
        let variant = self.row.variant(self.mode);
        let has_evex = || variant.evex.is_some_and(|feature| features.has(feature));
        let needs_evex = variant.is_evex_only
            || self.mode.length() == Length::Z
            || self.mask.is_some()
            || self.mode.has(Mode::BROADCAST)
            || self.rounding != Rounding::Current
            || number(reg) | number(vvvv) | number(rm) >= 16
            || self.row.late_vex.is_some() && has_evex() && features.has(AVX512VL);
        if !needs_evex {
            return Prefix::Vex;
        }
        let is_short =
            matches!(self.mode.length(), Length::X | Length::Y) && self.row.lengths[1] != Length::X;
        debug_assert!(
            has_evex() && (!is_short || features.has(AVX512VL)),
            "the CPU has no EVEX encoding of {}",
            self.row.name(self.mode, true).concat()
        );
        Prefix::Evex
    }

    /// The lengths of the values and of the indices of a gather or a scatter.
    fn gather_lengths(&self) -> [Length; 2] {
        let (value, whole) = (self.mode.size().bytes(), self.mode.length().bytes());
        let index = 4 << (self.row.variant(self.mode).code & 1);
        [value, index].map(|bytes| Length::holding(whole / value.max(index) * bytes))
    }
}

impl Assembler<'_> {
    pub fn vector(&mut self, it: &Vector, features: &FeatureSet) {
        let (row, mut placed) = (it.row, it.placed());
        let (variant, prefix) = (row.variant(it.mode), it.prefix(placed, features));
        debug_assert!(variant.code != 0, "{} has no such size", row.name(it.mode, false).concat());
        let is_general = row.has(Quirks::TO_GENERAL | Quirks::FROM_GENERAL);
        let is_wide = match prefix {
            Prefix::Legacy => variant.wide == Wide::Always && is_general,
            Prefix::Vex => variant.wide == Wide::Always,
            Prefix::Evex => variant.wide != Wide::Never,
        };
        let byte = match row.layout {
            Layout::Blend => Some(number(it.sources[2]) << 4),
            _ => row.has(Quirks::BYTE).then_some(it.byte),
        };
        let (mut code, mut listed) = (variant.code, placed);
        // As assemblers do, keep out of `r/m` a register that would need the longer prefix there.
        if prefix == Prefix::Vex && code >> 8 & 0xff == 0x0f && number(placed.rm) >= 8 {
            let is_symmetric = code & 0xffff == COMPARE && matches!(it.byte & 7, 0 | 3 | 4 | 7);
            let commutes = row.layout == Layout::Commutative || is_symmetric;
            if commutes && it.mode.length() != Length::Scalar && number(placed.vvvv) < 8 {
                std::mem::swap(&mut placed.vvvv, &mut placed.rm);
                listed = placed;
            } else if MOVES.contains(&(code & 0xffff)) && number(placed.reg) < 8 {
                std::mem::swap(&mut placed.reg, &mut placed.rm);
                code += 1;
            }
        }
        let size = if is_wide { Size::Quad } else { Size::Long };
        let fields =
            Fields::new(code, Sizing::Wide, size).digit(number(placed.reg) & 15, placed.rm);
        let fields = fields.immediate(byte.unwrap_or(0).into(), byte.is_some().into());
        match prefix {
            Prefix::Legacy => self.put(&fields),
            _ => self.put_prefixed(it, placed, prefix, is_wide, &fields),
        }
        if self.code.is_listing() {
            self.list_vector(it, listed, prefix, size);
        }
    }

    fn put_prefixed(
        &mut self,
        it: &Vector,
        placed: Placed,
        prefix: Prefix,
        is_wide: bool,
        fields: &Fields,
    ) {
        let [_, mandatory, map, opcode] = fields.code.to_be_bytes();
        let among = |all: [u8; 3], one| all.iter().position(|&it| it == one).map(|at| at as u8 + 1);
        let (pp, map) =
            (among([0x66, 0xf3, 0xf2], mandatory), among([0x0f, 0x38, 0x3a], map).unwrap_or(map));
        let (reg, vvvv) = (number(placed.reg), number(placed.vvvv));
        let (x, b, index) = match placed.rm {
            Arg::Memory(address) => {
                let [base, index] =
                    [address.base, address.index].map(|it| it.map_or(0, regs::number));
                (index >> 3 & 1, base >> 3, index)
            }
            rm => (number(rm) >> 4, number(rm) >> 3 & 1, 0),
        };
        let length = match it.row.is_on_masks() {
            true => u8::from(it.row.layout == Layout::Binary),
            false => (it.mode.length() as u8).saturating_sub(1),
        };
        // The prefixes hold the upper bits of registers inverted.
        let rxb = !((reg >> 3 & 1) << 2 | x << 1 | b) << 5;
        let tail = u8::from(is_wide) << 7 | (!vvvv & 15) << 3 | pp.unwrap_or(0);
        let (mut bytes, mut unit) = (Bytes::new(), 1);
        if prefix == Prefix::Evex {
            let (length, is_embedded) = match it.rounding {
                Rounding::Current => (length, it.mode.has(Mode::BROADCAST)),
                rounding => ((rounding as u8).saturating_sub(Rounding::Nearest as u8), true),
            };
            let last = u8::from(it.mode.has(Mode::ZEROING)) << 7
                | length << 5
                | u8::from(is_embedded) << 4
                | !(vvvv | index) >> 1 & 8
                | it.mask.map_or(0, regs::number);
            [EVEX, rxb | !reg & 16 | map, tail | 4, last]
                .into_iter()
                .for_each(|byte| bytes.push(byte));
            unit = match it.row.has(Quirks::SPARSE) {
                true => it.row.bytes(Width::Lane, it.mode),
                false => it.row.memory_bytes(it.mode),
            };
        } else if map == 1 && !is_wide && x | b == 0 {
            [VEX2, rxb & 0x80 | tail | length << 2].into_iter().for_each(|byte| bytes.push(byte));
        } else {
            [VEX3, rxb | map, tail | length << 2].into_iter().for_each(|byte| bytes.push(byte));
        }
        bytes.push(opcode);
        match &placed.rm {
            Arg::Memory(address) => self.address(&mut bytes, address, fields, 0, unit.ilog2()),
            &rm => bytes.push(triple(3, reg, number(rm))),
        }
        self.finish(bytes, fields);
    }

    #[cold]
    fn list_vector(&mut self, it: &Vector, placed: Placed, prefix: Prefix, general: Size) {
        use Layout::*;
        let (row, mode, is_legacy) = (it.row, it.mode, prefix == Prefix::Legacy);
        let mut mnemonic = row.name(mode, prefix == Prefix::Evex).concat();
        if !is_legacy && !mnemonic.starts_with(['v', 'k']) {
            mnemonic.insert(0, 'v');
        }
        if row.names_general_size() {
            mnemonic.push(if general == Size::Quad { 'q' } else { 'l' });
        }
        if row.late_vex.is_some() && prefix == Prefix::Vex {
            mnemonic.insert_str(0, "{vex} ");
        }
        let [whole, index_length] = match row.layout {
            Gather | Scatter => it.gather_lengths(),
            _ => [mode.length(); 2],
        };
        let length = |width| Length::holding(row.bytes(width, mode)).min(whole);
        let (reg, rm) = ((placed.reg, length(row.reg)), (placed.rm, length(row.rm)));
        let (vvvv, none) =
            ((if is_legacy { Arg::None } else { placed.vvvv }, whole), (Arg::None, whole));
        let operands = match row.layout {
            Store | StoreMasked | Scatter => [none, reg, vvvv, rm],
            Digit(_) => [none, rm, vvvv, none],
            Blend => [(it.sources[2], whole), rm, vvvv, reg],
            WithXmm0 => [(xmm(0).into(), whole), rm, none, reg],
            Gather => [vvvv, rm, none, reg],
            _ => [none, rm, vvvv, reg],
        };
        let rounding =
            ["", "{sae}", "{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"][it.rounding as usize];
        let (symbol, is_64_bit, windows) = (self.symbol, self.is_64_bit, self.windows);
        self.code.line(|text| {
            text.push(&mnemonic);
            let (mut separator, mut rounding) = (" ", Some(rounding).filter(|it| !it.is_empty()));
            if row.has(Quirks::BYTE) {
                write!(text, "{}${}", std::mem::replace(&mut separator, ", "), it.byte);
            }
            for (arg, length) in operands.into_iter().filter(|it| !matches!(it.0, Arg::None)) {
                text.push(std::mem::replace(&mut separator, ", "));
                match arg {
                    Arg::Register(register) => {
                        // A rounding mode comes before the first vector register.
                        if let Some(rounding) = rounding.take_if(|_| register.unit() >= FIRST_XMM) {
                            write!(text, "{rounding}, ");
                        }
                        write!(text, "%{}", regs::name_at(register, general, length));
                    }
                    Arg::Memory(address) => {
                        write_address(text, &address, index_length, symbol, is_64_bit, windows);
                        if mode.has(Mode::BROADCAST) {
                            write!(text, "{{1to{}}}", whole.bytes() / row.memory_bytes(mode));
                        }
                    }
                    Arg::Immediate(_) | Arg::None => {}
                }
            }
            if let Some(mask) = it.mask {
                let zeroing = if mode.has(Mode::ZEROING) { " {z}" } else { "" };
                write!(text, " {{%{}}}{zeroing}", regs::name(mask, general));
            }
        });
    }
}
