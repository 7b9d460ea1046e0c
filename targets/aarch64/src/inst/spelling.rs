//! Instructions as text: for GNU `as`, and in printed MIR.

use asimd::immediates::decode_byte_mask;
use mc::{Symbol, Text};
use mir::{Inst, Operand, Ty};

use super::shapes::log2_lane_bytes;
use super::{Field, Op, Row, Sizing, extends_sign, is_ordered, is_wide};
use crate::immediate::{decode_bitmask, decode_float};
use crate::regs::{SP, ZR, number};

const CONDITIONS: [&str; 14] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
const SHIFTS: [&str; 3] = ["lsl", "lsr", "asr"];
const EXTENSIONS: [&str; 8] = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];
const SIZES: [&str; 5] = ["b", "h", "s", "d", "q"];
/// The same in SVE's mnemonics.
const UNITS: [&str; 4] = ["b", "h", "w", "d"];

/// What is written in place of an instruction's immediate: `:lo12:name+4`, or a label.
#[derive(Clone, Copy)]
pub struct Reference {
    pub modifier: &'static str,
    pub symbol: Symbol,
    pub addend: i32,
}

pub fn spell(text: &mut Text, row: &Row, inst: &Inst, reference: Option<Reference>) {
    text.push(row.mnemonic);
    let mut rest = row.spelling;
    while let Some((plain, after)) = rest.split_once('{')
        && let Some((hole, after)) = after.split_once('}')
    {
        text.push(plain);
        match *hole.as_bytes() {
            [view @ (b'l' | b'm' | b'k' | b'Z'), digit] => {
                list(text, view, row, inst, usize::from(digit - b'0'));
            }
            [view, digit] => register(text, view, inst.operands[usize::from(digit - b'0')], inst),
            [digit @ b'0'..=b'9'] => {
                let index = usize::from(digit - b'0');
                let (field, raw) = (row.fields[index], inst.operands[index].as_raw());
                if !reference.is_some_and(|reference| symbolic(text, field, reference)) {
                    immediate(text, field, raw, inst);
                }
            }
            [b's'] => size_suffix(text, inst),
            [b'q'] => text.push(if inst.ty().bits() == 128 { "2" } else { "" }),
            [b'L'] => text.push(UNITS[log2_lane_bytes(inst.ty()) as usize]),
            [b'M'] => {
                text.push(if inst.access().signed { "s" } else { "" });
                text.push(UNITS[usize::from(inst.access().log2_bytes)]);
            }
            [b'I'] if inst.access().log2_bytes == 0 => {}
            [b'I'] => write!(text, ", lsl #{}", inst.access().log2_bytes),
            [b'J'] => write!(text, " #{}", inst.access().log2_bytes),
            _ if is_ordered(inst) => text.push(hole),
            _ => {}
        }
        rest = after;
    }
    text.push(rest);
}

fn register(text: &mut Text, view: u8, operand: Operand, inst: &Inst) {
    let (ty, number) = (inst.ty(), number(operand));
    let lane = SIZES[log2_lane_bytes(ty) as usize];
    let double = || SIZES[log2_lane_bytes(ty) as usize + 1];
    let wide = match view {
        b'w' => false,
        b'x' => true,
        b'r' => is_wide(ty),
        b't' if ty.is_int() => inst.access().bytes() == 8 || ty == Ty::S64 && extends_sign(inst),
        b't' => return write!(text, "{}{number}", SIZES[usize::from(inst.access().log2_bytes)]),
        b'f' => return write!(text, "{lane}{number}"),
        b'g' => return write!(text, "{}{number}", double()),
        b'v' if !ty.is_vector() => return write!(text, "{lane}{number}"),
        b'd' if !ty.is_vector() => return write!(text, "{}{number}", double()),
        b'v' => return write!(text, "v{number}.{}{lane}", ty.lanes()),
        b'd' => return write!(text, "v{number}.{}{}", 64 / ty.lane_bits(), double()),
        b'p' => return write!(text, "v{number}.{}{}", ty.lanes() / 2, double()),
        b'b' => return write!(text, "v{number}.{}b", ty.bytes()),
        b'h' => return write!(text, "v{number}.{}h", ty.bytes() / 2),
        b'o' => return write!(text, "v{number}.{}h", ty.bytes() / 4),
        b'e' => return write!(text, "v{number}.{lane}"),
        b'z' => return write!(text, "z{number}.{lane}"),
        b'W' => return write!(text, "z{number}.{}", double()),
        b'y' => return write!(text, "z{number}.{}", SIZES[log2_lane_bytes(ty) as usize - 1]),
        b'u' => return write!(text, "z{number}.{}", SIZES[log2_lane_bytes(ty) as usize - 2]),
        b'P' => return write!(text, "p{number}.{lane}"),
        _ => return write!(text, "{number}"),
    };
    let width = if wide { "x" } else { "w" };
    match operand {
        SP => text.push("sp"),
        ZR => write!(text, "{width}zr"),
        _ => write!(text, "{width}{number}"),
    }
}

fn list(text: &mut Text, view: u8, row: &Row, inst: &Inst, first: usize) {
    let count = match row.fields[first] {
        Field::Searched(count, _) | Field::Loaded(count, _) | Field::Stored(count, _) => count,
        _ => 1,
    };
    for (at, &operand) in inst.operands[first..][..count.into()].iter().enumerate() {
        text.push(if at == 0 { "{" } else { ", " });
        match view {
            b'l' => write!(text, "v{}.16b", number(operand)),
            b'Z' => register(text, b'z', operand, inst),
            _ => register(text, if view == b'm' { b'v' } else { b'e' }, operand, inst),
        }
    }
    text.push("}");
}

fn size_suffix(text: &mut Text, inst: &Inst) {
    text.push(match (extends_sign(inst), inst.access().bytes()) {
        _ if !inst.ty().is_int() => "",
        (false, 1) => "b",
        (false, 2) => "h",
        (false, _) => "",
        (true, 1) => "sb",
        (true, 2) => "sh",
        (true, _) => "sw",
    });
}

/// Writes the field if the reference stands for it, and says whether it does.
fn symbolic(text: &mut Text, field: Field, reference: Reference) -> bool {
    match field {
        Field::Halfword => return true,
        Field::Scaled12 => text.push(", "),
        Field::Imm16 => text.push("#"),
        Field::Imm12 | Field::Far | Field::Near | Field::Nearest => {}
        _ => return false,
    }
    text.push(reference.modifier);
    text.push_sum(reference.symbol, reference.addend.into());
    true
}

fn immediate(text: &mut Text, field: Field, raw: i32, inst: &Inst) {
    let extension = || EXTENSIONS[raw as usize >> 3];
    match field {
        Field::Halfword | Field::Shift | Field::Scale | Field::Scaled12 if raw == 0 => {}
        Field::Imm12 if raw > 0xfff => write!(text, "#{}, lsl #12", raw >> 12),
        Field::Halfword => write!(text, ", lsl #{}", raw * 16),
        Field::Bitmask => write!(text, "#{:#x}", decode_bitmask(raw, is_wide(inst.ty()))),
        Field::WideMask => write!(text, "#{:#x}", decode_bitmask(raw, true)),
        Field::Float8 | Field::FloatByte | Field::FloatLanes => {
            write!(text, "#{:?}", decode_float(raw))
        }
        Field::ByteMask => write!(text, "#{:#x}", decode_byte_mask(raw)),
        Field::Shift => write!(text, ", {} #{}", SHIFTS[raw as usize >> 6], raw & 63),
        Field::Extend | Field::Widen if raw & 7 == 0 => text.push(extension()),
        Field::Extend => write!(text, "{} #{}", extension(), raw & 7),
        Field::Widen => write!(text, "{} #{}", extension(), inst.access().log2_bytes),
        Field::Scale => write!(text, ", lsl #{}", inst.access().log2_bytes),
        Field::Scaled12 => write!(text, ", #{raw}"),
        Field::Cond | Field::BranchCond => text.push(CONDITIONS[raw as usize]),
        Field::Far | Field::Near | Field::Nearest => write!(text, ".{raw:+}"),
        Field::Lane | Field::SourceLane | Field::Index | Field::MemoryLane | Field::At(..) => {
            write!(text, "{raw}");
        }
        Field::Segment => write!(text, "{raw}"),
        Field::OnesShift => write!(text, "msl #{}", raw * 8),
        Field::ByteShift => write!(text, "lsl #{}", raw * 8),
        _ => write!(text, "#{raw}"),
    }
}

/// The type, the access, and the meaning of operands that print as bare codes.
pub fn suffix(inst: &Inst) -> String {
    let (op, ty) = (Op::of(inst), inst.ty());
    let row = op.and_then(Op::row);
    let is_untyped = row.is_some_and(|row| row.sizing == Sizing::Fixed && inst.aux == 0)
        || matches!(op, Some(Op::Call | Op::TailCall | Op::Return | Op::JumpTable));
    let mut suffix = if is_untyped { String::new() } else { format!(".{}", ty) };
    let is_access = row.is_some_and(|row| matches!(row.sizing, Sizing::Load | Sizing::Store))
        || matches!(op, Some(Op::Load | Op::Store));
    if is_access && inst.access().bytes() < ty.bytes() {
        let sign = if extends_sign(inst) { "i" } else { "u" };
        suffix += &format!(".{sign}{}", inst.access().bytes() * 8);
    }
    for (field, operand) in row.map_or(&[][..], |row| row.fields).iter().zip(inst.operands) {
        let raw = operand.as_raw();
        match field {
            Field::Cond | Field::BranchCond => suffix += &format!(".{}", CONDITIONS[raw as usize]),
            Field::Bitmask => suffix += &format!(".{:#x}", decode_bitmask(raw, is_wide(ty))),
            _ => {}
        }
    }
    suffix
}
