//! NEON's instructions that compute, and its constants, as bytes and as text.

use std::fmt;

use asimd::immediates::{ShiftedByte, encode_byte_mask};
use asimd::log2_lane_bytes;
use mc::Text;
use mir::{Inst, PReg, Ty};

use super::assembler::{Assembler, number};
use super::vfp::bare_field;
use super::{Encoder, register};
use crate::inst::neon::{Op, Operation, Sizing, register_bits};
use crate::inst::{VMOV, VMOVDRR, VMOVRS, VMOVSR, views as own};
use crate::regs::{self, DOUBLE_VECTOR, IP, Name, QUAD_VECTOR};
use crate::subtarget::Subtarget;

/// It makes an instruction one on `q` registers.
const Q: u32 = 1 << 6;
const MOVE_IMMEDIATE: u32 = 0xf280_0010;

pub fn vd(register: PReg) -> u32 {
    bare_field(register, 12, 22)
}

fn vn(register: PReg) -> u32 {
    bare_field(register, 16, 7)
}

fn vm(register: PReg) -> u32 {
    bare_field(register, 0, 5)
}

/// The `d` register that lies so many after the start of this one.
pub fn double_at(register: PReg, index: u32) -> PReg {
    PReg::wide(register.unit() + 2 * index as u8, 1)
}

/// So many `d` registers in braces, each `stride` after the last and followed by `lane`.
pub fn list(first: PReg, count: u32, stride: u32, lane: &str) -> String {
    let names = (0..count).map(|at| format!("{}{lane}", Name(double_at(first, at * stride))));
    format!("{{{}}}", names.collect::<Vec<_>>().join(", "))
}

/// A lane, as the `d` register that has it and its index there.
#[derive(Clone, Copy)]
pub struct Scalar {
    pub double: PReg,
    pub index: u32,
}

impl Scalar {
    /// The register may be a single.
    pub fn new(register: PReg, ty: Ty, lane: u8) -> Self {
        let size = log2_lane_bytes(ty);
        let byte = 4 * u32::from(regs::position(register)) + (u32::from(lane) << size);
        Self { double: regs::double(byte as u8 / 8), index: (byte % 8) >> size }
    }

    /// The single that is this lane of 32 bits, if there is one.
    fn single(self) -> Option<PReg> {
        let position = regs::position(self.double) + self.index as u8;
        (position < 32).then(|| PReg::new(self.double.unit() + self.index as u8))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", Name(self.double), self.index)
    }
}

/// The row's bits, with the size of the lanes, their sign and the constant.
fn sized_bits(operation: Operation) -> u32 {
    let (row, size, number) =
        (operation.row(), log2_lane_bytes(operation.ty), u32::from(operation.number));
    let amount = |field: u32| (field & 63) << 16 | (field >> 6) << 7;
    let bits = match (row.sizing, row.by_lane_bits.filter(|_| operation.is_by_lane)) {
        (_, Some(bits)) => bits | size << 20,
        (Sizing::At(bit), _) => row.bits | size << bit,
        (Sizing::Reversed, _) => row.bits | size << 20,
        (Sizing::Half, _) => row.bits | u32::from(size == 1) << 20,
        (Sizing::Single, _) => row.bits | u32::from(size == 2) << 20,
        (Sizing::Left, _) => row.bits | amount((8 << size) + number),
        (Sizing::Right, _) => row.bits | amount((16 << size) - number),
        (Sizing::Fraction, _) => row.bits ^ u32::from(size == 1) << 9 | amount(64 - number),
        (Sizing::Slide, _) => row.bits | number << 8,
        (Sizing::Table(count), _) => row.bits | u32::from(count - 1) << 8,
        (Sizing::Fixed | Sizing::Duplicate | Sizing::Transfer, _) => row.bits,
    };
    let is_quad = row.has_both_widths() && operation.ty.bits() == 128;
    let quad_bit = match row.sizing {
        Sizing::Transfer => 0,
        _ if operation.is_by_lane => 1 << 24,
        _ => Q,
    };
    bits | (u32::from(operation.is_unsigned) * row.unsigned_bits) | (u32::from(is_quad) * quad_bit)
}

/// A `vmov` or `vmvn` of a constant.
struct Immediate {
    mnemonic: &'static str,
    /// The fields `cmode` and `op`.
    mode: (u32, bool),
    byte: u32,
    /// One lane, which the text shows.
    lane: u64,
}

impl Immediate {
    fn of(cpu: Subtarget, bits: u64) -> Option<Self> {
        let plain = |mnemonic, mode, byte, lane| Self { mnemonic, mode, byte, lane };
        let (bytes, word) = (bits.to_le_bytes(), bits as u32);
        Some(if bytes == [bytes[0]; 8] {
            plain("vmov.i8", (14, false), word & 0xff, bits & 0xff)
        } else if let Some(shifted) = ShiftedByte::of(bits) {
            let ShiftedByte { lane_bits, byte, position, has_ones, is_inverted } = shifted;
            let (mnemonics, mode) = match lane_bits {
                16 => (["vmov.i16", "vmvn.i16"], 8 + 2 * position),
                _ => {
                    (["vmov.i32", "vmvn.i32"], if has_ones { 11 + position } else { 2 * position })
                }
            };
            let mnemonic = mnemonics[usize::from(is_inverted)];
            plain(mnemonic, (mode, is_inverted), byte.into(), shifted.lane())
        } else if let Some(mask) = encode_byte_mask(bits) {
            plain("vmov.i64", (14, true), mask as u32, bits)
        } else {
            let byte = cpu.float_byte(f32::from_bits(word).into())?;
            (bits >> 32 == word.into())
                .then(|| plain("vmov.f32", (15, false), byte, word.into()))?
        })
    }
}

impl Assembler<'_> {
    /// Emits what ARM encodes as `word`. Thumb has other bits at the top.
    pub fn neon(&mut self, word: u32, text: impl FnOnce(&mut Text)) {
        let top = match word >> 24 {
            0xf2 if self.thumb => 0xef,
            0xf3 if self.thumb => 0xff,
            0xf4 if self.thumb => 0xf9,
            same => same,
        };
        self.wide(top << 24 | word & 0x00ff_ffff, text);
    }

    /// `last` is the field and the text of the last source.
    fn simd(
        &mut self,
        operation: Operation,
        d: PReg,
        n: Option<PReg>,
        last: (u32, impl fmt::Display),
    ) {
        let row = operation.row();
        let first = n.map_or(0, if row.sizing == Sizing::Reversed { vm } else { vn });
        self.neon(sized_bits(operation) | vd(d) | first | last.0, |text| {
            write!(text, "{} {}, ", operation.mnemonic(), Name(d));
            match (n, row.sizing) {
                (Some(n), Sizing::Table(count)) => {
                    write!(text, "{}, ", list(n, count.into(), 1, ""))
                }
                (Some(n), _) => write!(text, "{}, ", Name(n)),
                (None, _) => {}
            }
            write!(text, "{}{}", last.1, row.tail);
            if row.constant().is_some() {
                write!(text, ", #{}", operation.number);
            }
        });
    }

    /// Between `d` registers, or between `q` registers.
    pub fn copy_vector(&mut self, to: PReg, from: PReg) {
        let ty = if regs::is_double(to) { DOUBLE_VECTOR } else { QUAD_VECTOR };
        if regs::position(to) != regs::position(from) {
            self.simd(Operation::new(Op::Orr, ty), to, Some(from), (vm(from), Name(from)));
        }
    }

    /// A `SetLane` or a `GetLane`, with a core register.
    fn move_lane(&mut self, operation: Operation, scalar: Scalar, rt: PReg) {
        let size = log2_lane_bytes(operation.ty);
        let choice = scalar.index << size | [8, 1, 0][size as usize];
        let fields = (choice >> 2) << 21 | (choice & 3) << 5 | vn(scalar.double) | number(rt) << 12;
        self.neon(sized_bits(operation) | fields, |text| {
            let mnemonic = if size == 2 { "vmov.32".to_owned() } else { operation.mnemonic() };
            match operation.op {
                Op::SetLane => write!(text, "{mnemonic} {scalar}, {}", Name(rt)),
                _ => write!(text, "{mnemonic} {}, {scalar}", Name(rt)),
            }
        });
    }

    /// The same with any scalar. Only the lanes of `d0` to `d15` are singles, so others go through `ip`.
    fn move_scalar(&mut self, operation: Operation, scalar: Scalar, other: PReg) {
        let single = scalar.single().filter(|_| operation.ty.lane_bits() == 32);
        match (operation.op, single) {
            _ if !regs::is_vfp(other) => self.move_lane(operation, scalar, other),
            (_, Some(single)) if single == other => {}
            (Op::SetLane, Some(single)) => self.float(VMOV, single, None, other),
            (_, Some(single)) => self.float(VMOV, other, None, single),
            (Op::SetLane, None) => {
                self.transfer(VMOVRS, &[IP, other]);
                self.move_lane(operation, scalar, IP);
            }
            (_, None) => {
                self.move_lane(operation, scalar, IP);
                self.transfer(VMOVSR, &[other, IP]);
            }
        }
    }

    /// Fills a single, or one word of a double.
    pub fn set_word(&mut self, register: PReg, word: u8, rt: PReg) {
        if regs::position(register) < 32 {
            return self.transfer(VMOVSR, &[PReg::new(register.unit() + word), rt]);
        }
        let scalar = Scalar::new(register, DOUBLE_VECTOR, word);
        self.move_lane(Operation::new(Op::SetLane, DOUBLE_VECTOR), scalar, rt);
    }

    fn duplicate_core(&mut self, operation: Operation, d: PReg, rt: PReg) {
        let size = [1 << 22, 1 << 5, 0][log2_lane_bytes(operation.ty) as usize];
        let fields = size | u32::from(!regs::is_double(d)) << 21 | vn(d) | number(rt) << 12;
        self.neon(sized_bits(operation) | fields, |text| {
            write!(text, "{} {}, {}", operation.mnemonic(), Name(d), Name(rt));
        });
    }

    /// Fills every 64 bits of a register with these, if one instruction can, and says whether it did.
    pub fn vector_immediate(&mut self, cpu: Subtarget, d: PReg, bits: u64) -> bool {
        let Some(Immediate { mnemonic, mode, byte, lane }) = Immediate::of(cpu, bits) else {
            return false;
        };
        let byte = (byte >> 7) << 24 | (byte >> 4 & 7) << 16 | byte & 15;
        let width = if regs::is_double(d) { 0 } else { Q };
        let word = MOVE_IMMEDIATE | byte | vd(d) | mode.0 << 8 | width | u32::from(mode.1) << 5;
        self.neon(word, |text| match mode.0 {
            15 => write!(text, "{mnemonic} {}, #{:?}", Name(d), f32::from_bits(lane as u32)),
            _ => write!(text, "{mnemonic} {}, #{lane:#x}", Name(d)),
        });
        true
    }
}

impl Encoder<'_, '_> {
    pub(super) fn quad_constant(&mut self, d: PReg, bits: u128) {
        let (cpu, halves) = (self.cpu, [bits as u64, (bits >> 64) as u64]);
        if halves[0] != halves[1] || !self.asm().vector_immediate(cpu, d, halves[0]) {
            (0..).zip(halves).for_each(|(at, half)| self.constant(double_at(d, at), half));
        }
    }

    /// Encodes `inst` if it is one of NEON's that compute, and says whether it was.
    pub(super) fn simd(&mut self, inst: &Inst) -> bool {
        if let Some(own::Permutation { first, second, operation, .. }) = inst.view() {
            let (d, m) = (register(first), register(second));
            self.asm().simd(operation, d, None, (vm(m), Name(m)));
            return true;
        }
        let Some(own::Simd { uppers, result, a, b, c, operation, .. }) = inst.view() else {
            return false;
        };
        let (row, ty, mut asm) = (operation.row(), operation.ty, self.asm());
        let part = |whole: PReg, letter, is_upper| match register_bits(letter, ty) {
            64 => double_at(whole, u32::from(is_upper)),
            _ => whole,
        };
        let letters = &row.registers()[usize::from(row.accumulates)..];
        let (sources, last) = ([a, b, c], letters.len() - 1);
        let source = |at: usize| part(register(sources[at]), letters[at], uppers.sources[at]);
        let scalar = |vector| Scalar::new(register(vector), ty, operation.number);
        let d = || part(register(result), row.result(), uppers.result);
        let (n, size) =
            ((last > 0 && row.sizing != Sizing::Transfer).then(|| source(0)), log2_lane_bytes(ty));
        match operation.op {
            Op::Move => asm.copy_vector(d(), source(0)),
            Op::FromWords => asm.transfer(VMOVDRR, &[d(), register(a), register(b)]),
            Op::DupCore => asm.duplicate_core(operation, d(), register(a)),
            Op::SetLane => asm.move_scalar(operation, scalar(result), register(a)),
            Op::GetLane => asm.move_scalar(operation, scalar(a), register(result)),
            Op::DupLane => {
                let lane = scalar(a);
                let field = (2 * lane.index + 1) << (16 + size) | vm(lane.double);
                asm.simd(operation, d(), None, (field, lane));
            }
            _ if operation.is_by_lane => {
                // The index takes the bits above those that the register needs.
                let lane = scalar(b);
                let index = lane.index << size >> 1;
                let field = (index >> 1) << 5 | (index & 1) << 3 | vm(lane.double);
                asm.simd(operation, d(), n, (field, lane));
            }
            _ => {
                let m = source(last);
                let field = if row.sizing == Sizing::Reversed { vn(m) } else { vm(m) };
                asm.simd(operation, d(), n, (field, Name(m)));
            }
        }
        true
    }
}
