//! Copying and filling memory.

use ir::{Align, BinaryOp};
use mir::{Cond, LowType, Operand, Ty};
use smallvec::SmallVec;

use super::{Builder, Memory};
use crate::abi::Extension;

/// The type and offset of each load or store that covers a run of bytes.
type Moves = SmallVec<[(LowType, u32); 8]>;

/// A longer copy that may make no call is a loop.
const MOST_UNROLLED_MOVES: usize = 16;

impl Builder<'_> {
    /// The widest type of at most `bytes` that can be moved at this alignment.
    fn widest_move(&self, bytes: u64, align: Align) -> LowType {
        let vectors = self.rules.has_type(Ty::V2S64)
            && !self.flags.contains(ir::FunctionFlags::NO_IMPLICIT_FLOAT);
        let word = self.rules.word;
        if vectors && bytes >= 16 && self.can_access(Ty::V2S64, 16, align) {
            return Ty::V4S32.into();
        }
        let fits = |size: &u32| u64::from(*size) <= bytes && self.can_access(word, *size, align);
        LowType::int([word.bytes(), 4, 2].into_iter().find(fits).unwrap_or(1) * 8)
    }

    fn plan_moves(&self, bytes: u64, align: Align, most: usize) -> Option<Moves> {
        let mut moves = Moves::new();
        let mut done = 0;
        while u64::from(done) < bytes {
            let ty = self.widest_move(bytes - u64::from(done), align.at_offset(done.into()));
            moves.push((ty, done));
            done += ty.store_bytes();
            if moves.len() > most {
                return None;
            }
        }
        Some(moves)
    }

    /// The moves for a size that is constant and small.
    fn short_moves(&self, size: Operand, align: Align) -> Option<Moves> {
        let bytes = self.function.signed(size, self.rules.word).filter(|_| !self.is_abstract)?;
        self.plan_moves(bytes as u64, align, self.rules.max_inline_moves.into())
    }

    /// `memcpy`, or with `overlaps` `memmove`. The size is a word.
    pub fn copy_memory(
        &mut self,
        to: Operand,
        from: Operand,
        size: Operand,
        memory: Memory,
        overlaps: bool,
    ) {
        match self.short_moves(size, memory.align) {
            Some(moves) if overlaps => self.make_moves(to, from, &moves, memory),
            Some(moves) => moves.chunks(1).for_each(|one| self.make_moves(to, from, one, memory)),
            None => {
                let arguments = [to, from, size].map(|value| (self.word(), value));
                self.call_runtime(if overlaps { "memmove" } else { "memcpy" }, None, &arguments);
            }
        }
    }

    /// Makes all the loads, then all the stores.
    fn make_moves(&mut self, to: Operand, from: Operand, moves: &[(LowType, u32)], memory: Memory) {
        let loads =
            moves.iter().map(|&(ty, at)| self.load(ty, from, at.into(), memory.at(at.into())));
        let values: super::Values = loads.collect();
        for (&(ty, at), value) in moves.iter().zip(values) {
            self.store(ty, value, to, at.into(), memory.at(at.into()));
        }
    }

    /// A copy that makes no call, so that it can fill the arguments of one.
    pub fn copy_inline(&mut self, to: Operand, from: Operand, bytes: u64, memory: Memory) {
        if let Some(moves) = self.plan_moves(bytes, memory.align, MOST_UNROLLED_MOVES) {
            return moves.chunks(1).for_each(|one| self.make_moves(to, from, one, memory));
        }
        let (word, ty) = (self.word(), self.widest_move(bytes, memory.align));
        let step = u64::from(ty.store_bytes());
        let whole = bytes - bytes % step;
        self.repeat([(word, Operand::ZERO)], |b, [done]| {
            let [to, from] = [to, from].map(|base| b.binary(BinaryOp::Add, word, base, done));
            b.make_moves(to, from, &[(ty, 0)], memory.at(step));
            let done = b.offset(done, step as i64);
            ([done], b.compare_with(Cond::Ne, word, done, whole as i64))
        });
        let [to, from] = [to, from].map(|base| self.offset(base, whole as i64));
        self.copy_inline(to, from, bytes - whole, memory.at(whole));
    }

    /// `memset`. The size is a word.
    pub fn fill_memory(&mut self, to: Operand, byte: Operand, size: Operand, memory: Memory) {
        match self.short_moves(size, memory.align).filter(|_| byte.is_constant()) {
            Some(moves) => self.store_bytes(to, byte, &moves, memory),
            None => {
                let byte = self.resize(LowType::I8, LowType::I32, Extension::Zero, byte);
                let arguments = [(self.word(), to), (LowType::I32, byte), (self.word(), size)];
                self.call_runtime("memset", None, &arguments);
            }
        }
    }

    /// A `memset` that makes no call.
    pub fn fill_inline(&mut self, to: Operand, byte: Operand, size: Operand, memory: Memory) {
        if let Some(moves) = self.short_moves(size, memory.align) {
            return self.store_bytes(to, byte, &moves, memory);
        }
        let word = self.word();
        let any = self.compare_with(Cond::Ne, word, size, 0);
        self.only_if(any, |b| {
            b.repeat([(word, Operand::ZERO)], |b, [done]| {
                let address = b.binary(BinaryOp::Add, word, to, done);
                b.store(LowType::I8, byte, address, 0, memory.at(1));
                let done = b.offset(done, 1);
                ([done], b.compare(Cond::Ne, word, done, size))
            });
        });
    }

    fn store_bytes(
        &mut self,
        to: Operand,
        byte: Operand,
        moves: &[(LowType, u32)],
        memory: Memory,
    ) {
        for &(ty, at) in moves {
            let lane = self.resize(LowType::I8, ty.lane(), Extension::Zero, byte);
            let lane = self.binary_by(BinaryOp::Mul, ty.lane(), lane, 0x0101_0101_0101_0101);
            let value = self.splat(ty, lane);
            self.store(ty, value, to, at.into(), memory.at(at.into()));
        }
    }
}
