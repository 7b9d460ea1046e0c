//! Copying and filling memory.

use ir::{Align, BinaryOp};
use mir::{Cond, Goal, LowType, Operand, Ty};
use smallvec::SmallVec;

use crate::abi::Extension;
use crate::legalize::memory;
use crate::{Builder, Memory};

/// The type and offset of each load or store that covers a run of bytes.
type Moves = SmallVec<[(LowType, u32); 8]>;

/// A longer copy that may make no call is a loop.
const MOST_UNROLLED_MOVES: usize = 16;

/// More moves take more bytes than a call.
const MOST_MOVES_FOR_SIZE: u8 = 3;

/// The widest type of at most `bytes` that can be moved at this alignment.
fn widest_move(b: &Builder, bytes: u64, align: Align) -> LowType {
    let vectors = b.rules.has_type(Ty::V2S64)
        && b.rules.widest_copy >= 16
        && !b.flags.contains(ir::FunctionFlags::NO_IMPLICIT_FLOAT);
    let word = b.widest();
    let width = 1 << bytes.clamp(16, b.rules.widest_copy.max(16).into()).ilog2();
    let vector = Ty::V4S32.with_bits(8 * width);
    if vectors && bytes >= 16 && memory::can_access(b, vector, width, align) {
        return vector.into();
    }
    let fits = |size: &u32| u64::from(*size) <= bytes && memory::can_access(b, word, *size, align);
    LowType::int([word.bytes(), 4, 2].into_iter().find(fits).unwrap_or(1) * 8)
}

fn plan_moves(b: &Builder, bytes: u64, align: Align, most: usize) -> Option<Moves> {
    let mut moves = Moves::new();
    let mut done = 0;
    while u64::from(done) < bytes {
        let ty = widest_move(b, bytes - u64::from(done), align.at_offset(done.into()));
        moves.push((ty, done));
        done += ty.store_bytes();
        if moves.len() > most {
            return None;
        }
    }
    Some(moves)
}

/// The moves for a size that is constant and small.
fn short_moves(b: &Builder, size: Operand, memory: Memory) -> Option<Moves> {
    let bytes = b.function.signed(size, b.rules.word)?;
    let most = if b.needs.goal == Goal::LeastSize { MOST_MOVES_FOR_SIZE } else { u8::MAX };
    let most = b.rules.max_inline_moves.min(most).into();
    let may_overlap = b.optimises && !memory.volatile;
    let overlapping = may_overlap.then(|| overlapping_moves(b, bytes as u64, memory.align, most));
    overlapping.flatten().or_else(|| plan_moves(b, bytes as u64, memory.align, most))
}

/// Where the last bytes would take several moves, one takes them with some that come before.
fn overlapping_moves(b: &Builder, bytes: u64, align: Align, most: usize) -> Option<Moves> {
    let rest = bytes % u64::from(widest_move(b, bytes, align).store_bytes());
    let width = rest.next_power_of_two();
    let start = bytes.checked_sub(width).filter(|_| rest.count_ones() > 1)?;
    let last = widest_move(b, width, align.at_offset(start));
    let mut moves = plan_moves(b, bytes - rest, align, most.checked_sub(1)?)?;
    moves.push((last, start as u32));
    (u64::from(last.store_bytes()) == width).then_some(moves)
}

pub(crate) fn copy(
    b: &mut Builder,
    to: Operand,
    from: Operand,
    size: Operand,
    memory: Memory,
    overlaps: bool,
) {
    match short_moves(b, size, memory) {
        Some(moves) if overlaps => make_moves(b, to, from, &moves, memory),
        Some(moves) => moves.chunks(1).for_each(|one| make_moves(b, to, from, one, memory)),
        None => {
            let arguments = [to, from, size].map(|value| (b.word(), value));
            b.call_runtime(if overlaps { "memmove" } else { "memcpy" }, None, &arguments);
        }
    }
}

/// Makes all the loads, then all the stores.
fn make_moves(
    b: &mut Builder,
    to: Operand,
    from: Operand,
    moves: &[(LowType, u32)],
    memory: Memory,
) {
    let loads = moves.iter().map(|&(ty, at)| b.load(ty, from, at.into(), memory.at(at.into())));
    let values: super::Values = loads.collect();
    for (&(ty, at), value) in moves.iter().zip(values) {
        b.store(ty, value, to, at.into(), memory.at(at.into()));
    }
}

/// A copy that makes no call, so that it can fill the arguments of one.
pub fn copy_inline(b: &mut Builder, to: Operand, from: Operand, bytes: u64, memory: Memory) {
    if let Some(moves) = plan_moves(b, bytes, memory.align, MOST_UNROLLED_MOVES) {
        return moves.chunks(1).for_each(|one| make_moves(b, to, from, one, memory));
    }
    let (word, ty) = (b.word(), widest_move(b, bytes, memory.align));
    let step = u64::from(ty.store_bytes());
    let whole = bytes - bytes % step;
    b.repeat([(word, Operand::ZERO)], |b, [done]| {
        let [to, from] = [to, from].map(|base| b.binary(BinaryOp::Add, word, base, done));
        make_moves(b, to, from, &[(ty, 0)], memory.at(step));
        let done = b.offset(done, step as i64);
        ([done], b.compare_with(Cond::Ne, word, done, whole as i64))
    });
    let [to, from] = [to, from].map(|base| b.offset(base, whole as i64));
    copy_inline(b, to, from, bytes - whole, memory.at(whole));
}

pub(crate) fn fill(b: &mut Builder, to: Operand, byte: Operand, size: Operand, memory: Memory) {
    match short_moves(b, size, memory).filter(|_| byte.is_constant()) {
        Some(moves) => store_bytes(b, to, byte, &moves, memory),
        None => {
            let byte = b.resize(LowType::I8, LowType::I32, Extension::Zero, byte);
            let arguments = [(b.word(), to), (LowType::I32, byte), (b.word(), size)];
            b.call_runtime("memset", None, &arguments);
        }
    }
}

/// A `memset` that makes no call.
pub fn fill_inline(b: &mut Builder, to: Operand, byte: Operand, size: Operand, memory: Memory) {
    if let Some(moves) = short_moves(b, size, memory) {
        return store_bytes(b, to, byte, &moves, memory);
    }
    let word = b.word();
    let any = b.compare_with(Cond::Ne, word, size, 0);
    b.only_if(any, |b| {
        b.repeat([(word, Operand::ZERO)], |b, [done]| {
            let address = b.binary(BinaryOp::Add, word, to, done);
            b.store(LowType::I8, byte, address, 0, memory.at(1));
            let done = b.offset(done, 1);
            ([done], b.compare(Cond::Ne, word, done, size))
        });
    });
}

fn store_bytes(
    b: &mut Builder,
    to: Operand,
    byte: Operand,
    moves: &[(LowType, u32)],
    memory: Memory,
) {
    for &(ty, at) in moves {
        let lane = b.resize(LowType::I8, ty.lane(), Extension::Zero, byte);
        let lane = b.binary_by(BinaryOp::Mul, ty.lane(), lane, 0x0101_0101_0101_0101);
        let value = b.splat(ty, lane);
        b.store(ty, value, to, at.into(), memory.at(at.into()));
    }
}
