//! Loads and stores of any type, at any alignment, in either byte order.

pub mod copy;

use ir::{Align, BinaryOp};
use mir::generic::{Load, PairAccess, Store};
use mir::{LowType, Opcode, Operand, Ty, op};

use crate::abi::Extension;
use crate::builder::sign_extend;
use crate::legalize::vectors::{halves, registers};
use crate::{Builder, Form, Memory, Values};

/// Leaves a target room to add a frame offset, or that of a word within the access.
const LARGEST_OFFSET: i64 = 1 << 19;

/// The parts in which a packed vector moves if it does not fill its one register: the type of
/// each, and its offset. Each starts a register of the type that comes with them.
fn parts_of(b: &Builder, ty: LowType, form: Form) -> Option<(Ty, Vec<(LowType, u32)>)> {
    let bytes = ty.store_bytes();
    let piece = match form {
        _ if ty.bits == 1 => return None,
        Form::Pieces(piece, _) => piece,
        Form::Register(piece) if piece.is_vector() && bytes < piece.bytes() => {
            Some(piece.half()).filter(|&half| b.rules.has_type(half))?
        }
        _ => return None,
    };
    let parts = (0..bytes).step_by(piece.bytes() as usize).map(|at| match bytes - at {
        left if left < piece.bytes() => (LowType::I8.with_lanes(left as u16), at),
        _ => (piece.into(), at),
    });
    Some((piece, parts.collect()))
}

/// The scalar that goes to and from memory for a float or vector that cannot go as it is.
fn moved_as(b: &Builder, ty: LowType) -> LowType {
    match ty.total_bits() {
        32 if b.is_packed_data(ty) => LowType::F32,
        64 if b.is_packed_data(ty) => LowType::F64,
        bits => LowType::int(bits),
    }
}

/// The base and offset of an access, with any constant in the base moved over.
#[inline(always)]
fn address(b: &mut Builder, base: Operand, offset: i64) -> (Operand, i32) {
    let word = b.rules.word;
    let folds =
        |sum: &(Operand, i64)| b.rules.offsets_wrap || sum.0.vreg().is_none() || b.is_inside(base);
    let (inner, constant) = b.sum_with_constant(base, word).filter(folds).unwrap_or((base, 0));
    match sign_extend(constant.wrapping_add(offset), word.bits()) {
        total if total.unsigned_abs() < LARGEST_OFFSET as u64 => (inner, total as i32),
        _ => (b.offset(base, offset), 0),
    }
}

/// Whether one instruction can move `bytes` of a `ty` at this alignment.
#[inline(always)]
pub(crate) fn can_access(b: &Builder, ty: Ty, bytes: u32, align: Align) -> bool {
    let least = match bytes {
        _ if ty.is_vector() && (bytes != ty.bytes() || ty.is_mask()) => return false,
        1 => 1,
        2 => b.rules.min_align_of_halves,
        4 if ty.is_int() => b.rules.min_align[Ty::S32.index()],
        _ if bytes == ty.bits() / 8 => b.rules.min_align[ty.index()],
        _ => return false,
    };
    align.bytes() >= least.into()
}

/// How an integer of `bytes` that no instruction can move is cut: the size and offset of each
/// piece, lowest first.
fn pieces(b: &Builder, bytes: u32) -> Vec<(u32, u32)> {
    let step = (bytes.next_power_of_two() / 2).min(b.widest().bytes());
    let mut pieces = Vec::new();
    let mut done = 0;
    while done < bytes {
        let size = step.min(bytes - done);
        pieces.push((size, if b.big_endian { bytes - done - size } else { done }));
        done += size;
    }
    pieces
}

/// Most instructions load or store one of two types. Each gets a copy of the general code, in
/// which most choices are already made.
#[inline]
pub(crate) fn load(
    b: &mut Builder,
    ty: LowType,
    base: Operand,
    offset: i64,
    memory: Memory,
) -> Operand {
    match ty {
        LowType::I32 => load_any(b, LowType::I32, base, offset, memory),
        LowType::I64 => load_any(b, LowType::I64, base, offset, memory),
        _ => load_any(b, ty, base, offset, memory),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn load_any(b: &mut Builder, ty: LowType, base: Operand, offset: i64, memory: Memory) -> Operand {
    let bytes = ty.store_bytes();
    match b.form(ty) {
        Form::Register(register) if can_access(b, register, bytes, memory.align) => {
            let ((base, offset), access) = (address(b, base, offset), memory.access(bytes));
            let value =
                b.define_by(register, |result| Load { ty: register, access, result, base, offset });
            b.known_zero_from(value, bytes * 8)
        }
        form => load_in_pieces(b, ty, form, base, offset, memory),
    }
}

fn load_in_pieces(
    b: &mut Builder,
    ty: LowType,
    form: Form,
    base: Operand,
    offset: i64,
    memory: Memory,
) -> Operand {
    let load = |b: &mut Builder, ty, at: u32| {
        b.load(ty, base, offset + i64::from(at), memory.at(at.into()))
    };
    match form {
        _ if let Some((piece, parts)) = parts_of(b, ty, form) => {
            let parts = parts.into_iter().map(|(part, at)| {
                let part = load(b, part, at);
                match b.members(part) {
                    &[byte] => registers::low_lane(b, Ty::V16S8.with_bits(piece.bits()), byte),
                    _ => halves::fit(b, part, piece),
                }
            });
            let parts = parts.collect();
            halves::join(b, ty, parts, piece)
        }
        Form::Lanes(count) if ty.bits.is_multiple_of(8) => {
            b.collect(count, |b, at| load(b, ty.lane(), at * ty.bits / 8))
        }
        _ if !ty.is_int() => {
            let int = moved_as(b, ty);
            let bits = load(b, int, 0);
            b.bitcast(int, ty, bits)
        }
        _ if is_volatile_pair(b, op::LOAD_PAIR, ty, memory) => {
            let address = b.offset(base, offset);
            load_pair(b, op::LOAD_PAIR, address, memory)
        }
        // Halves would each be extended once more.
        Form::Register(Ty::S64) if ty.bits == 64 && !can_access(b, Ty::S32, 2, memory.align) => {
            (0..8).fold(Operand::ZERO, |lower, place| {
                let byte = load(b, LowType::I8, if b.big_endian { 7 - place } else { place });
                let byte = b.resize(LowType::I8, ty, Extension::Zero, byte);
                let raised = b.binary_by(BinaryOp::Shl, ty, byte, (8 * place).into());
                b.binary(BinaryOp::Or, ty, lower, raised)
            })
        }
        _ => {
            let pieces = pieces(b, ty.store_bytes()).into_iter();
            let pieces = pieces.map(|(size, at)| (size * 8, load(b, LowType::int(size * 8), at)));
            let pieces: Vec<_> = pieces.collect();
            b.concatenate(&pieces)
        }
    }
}

/// Whether an integer must be moved by `opcode`, since a device may count the accesses.
fn is_volatile_pair(b: &Builder, opcode: Opcode, ty: LowType, memory: Memory) -> bool {
    memory.volatile
        && ty.bits == 2 * b.rules.word.bits()
        && b.rules.is_legal(opcode, b.rules.word)
        && memory.align.bytes() >= b.rules.min_align_of_pairs.into()
}

pub(crate) fn load_pair(
    b: &mut Builder,
    opcode: Opcode,
    address: Operand,
    memory: Memory,
) -> Operand {
    let (ty, access) = (b.rules.word, memory.access(b.rules.word.bytes()));
    let pair = b.define_pair(|low, high| PairAccess { opcode, ty, access, low, high, address });
    b.bundle(&pair)
}

#[inline]
pub(crate) fn store(
    b: &mut Builder,
    ty: LowType,
    value: Operand,
    base: Operand,
    offset: i64,
    memory: Memory,
) {
    match ty {
        LowType::I32 => store_any(b, LowType::I32, value, base, offset, memory),
        LowType::I64 => store_any(b, LowType::I64, value, base, offset, memory),
        _ => store_any(b, ty, value, base, offset, memory),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn store_any(
    b: &mut Builder,
    ty: LowType,
    value: Operand,
    base: Operand,
    offset: i64,
    memory: Memory,
) {
    let bytes = ty.store_bytes();
    match b.form(ty) {
        _ if ty.is_int() && ty.bits != bytes * 8 => {
            store_padded(b, ty, value, base, offset, memory)
        }
        Form::Register(register) if can_access(b, register, bytes, memory.align) => {
            let (base, offset) = address(b, base, offset);
            b.push(Store { ty: register, access: memory.access(bytes), value, base, offset });
        }
        form => store_in_pieces(b, ty, form, value, base, offset, memory),
    }
}

fn store_padded(
    b: &mut Builder,
    ty: LowType,
    value: Operand,
    base: Operand,
    offset: i64,
    memory: Memory,
) {
    let whole = LowType::int(ty.store_bytes() * 8);
    let value = b.resize(ty, whole, Extension::Zero, value);
    b.store(whole, value, base, offset, memory);
}

fn store_in_pieces(
    b: &mut Builder,
    ty: LowType,
    form: Form,
    value: Operand,
    base: Operand,
    offset: i64,
    memory: Memory,
) {
    let store = |b: &mut Builder, ty, value, at: u32| {
        b.store(ty, value, base, offset + i64::from(at), memory.at(at.into()));
    };
    let store_members = |b: &mut Builder, ty: LowType| {
        let members: Values = b.spread(value);
        (0..).zip(members).for_each(|(at, member)| store(b, ty, member, at * ty.store_bytes()));
    };
    match form {
        _ if let Some((piece, parts)) = parts_of(b, ty, form) => {
            for ((part, at), register) in parts.into_iter().zip(halves::cut(b, ty, value, piece)) {
                let (part, register) = match b.piece_type(part) {
                    Some(own) => (part, halves::fit(b, register, own)),
                    None => (part.lane(), registers::extract_lane(b, Ty::V16S8, register, 0)),
                };
                store(b, part, register, at);
            }
        }
        Form::Lanes(_) if ty.bits.is_multiple_of(8) => store_members(b, ty.lane()),
        _ if !ty.is_int() => {
            let int = moved_as(b, ty);
            let bits = b.bitcast(ty, int, value);
            store(b, int, bits, 0);
        }
        _ if is_volatile_pair(b, op::STORE_PAIR, ty, memory) => {
            let ([low, high], word) = ([0, 1].map(|at| b.member(value, at)), b.rules.word);
            let address = b.offset(base, offset);
            let access = memory.access(word.bytes());
            b.push(PairAccess { opcode: op::STORE_PAIR, ty: word, access, low, high, address });
        }
        _ => {
            let mut position = 0;
            for (size, at) in pieces(b, ty.store_bytes()) {
                let piece = b.field(ty.bits, value, position, size * 8);
                store(b, LowType::int(size * 8), piece, at);
                position += size * 8;
            }
        }
    }
}

/// The stack protector's guard, where the C library keeps it in a variable.
pub fn load_global_stack_guard(b: &mut Builder) -> Operand {
    let guard = b.runtime_symbol("__stack_chk_guard", false);
    b.load(b.word(), guard, 0, Memory { volatile: true, ..b.word_memory() })
}
