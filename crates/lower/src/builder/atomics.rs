//! Atomic operations: native, as loops around a compare-exchange, or by [routines](super::libatomic).
//!
//! All accesses to one object must agree on whether it has a lock, so the way is chosen by size and
//! alignment alone.

use basis::ThreadModel;
use ir::BinaryOp::{self, Add, And, LShr, Or, Shl, Sub, Xor};
use ir::{Align, RmwOp};
use mir::{Cond, LowType, Operand, Order, Role, Ty, op};

use super::{Builder, Memory};
use crate::abi::Extension;
use crate::libm;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Native,
    /// A compare-exchange of the word that holds it.
    InsideWord,
    Pair,
    /// The program has one thread.
    Plain,
    /// libgcc's `__sync` routines, which use the kernel's help.
    Sync,
    /// libatomic's routines, which may use a lock.
    Library,
}

impl Builder<'_> {
    fn drops_atomics(&self) -> bool {
        self.rules.may_drop_atomics && self.options.thread_model == ThreadModel::Single
    }

    fn way(&self, int: LowType, memory: Memory) -> Way {
        let (bytes, word) = (int.store_bytes(), self.rules.word);
        if self.drops_atomics() {
            Way::Plain
        } else if !self.is_sized_atomic(int, memory) {
            Way::Library
        } else if bytes > word.bytes() && self.rules.is_legal(op::COMPARE_EXCHANGE_PAIR, word) {
            Way::Pair
        } else if bytes > word.bytes() || !self.rules.is_legal(op::COMPARE_EXCHANGE, word) {
            if bytes <= self.rules.max_sync_bytes.into() { Way::Sync } else { Way::Library }
        } else if bytes < self.rules.min_atomic_bytes.into() {
            Way::InsideWord
        } else {
            Way::Native
        }
    }

    fn atomic_register(&self, int: LowType) -> Ty {
        if int.bits <= 32 { Ty::S32 } else { self.rules.word }
    }

    pub fn fence(&mut self, order: Order) {
        let word = self.rules.word;
        if self.drops_atomics() {
            self.keep(Operand::NONE);
        } else if self.rules.is_legal(op::FENCE, word) {
            self.emit(
                op::FENCE,
                Memory { order, ..self.word_memory() }.aux(word, word.bytes()),
                [],
            );
        } else {
            self.call_runtime("__sync_synchronize", None, &[]);
        }
    }

    /// Makes a load or store, between fences where the target has no instruction for them.
    fn ordered<T>(&mut self, memory: Memory, access: impl FnOnce(&mut Self, Memory) -> T) -> T {
        if memory.order <= Order::Relaxed || self.rules.is_legal(op::FENCE, self.rules.word) {
            return access(self, memory);
        }
        self.fence(memory.order);
        let result = access(self, Memory { order: Order::Relaxed, ..memory });
        self.fence(memory.order);
        result
    }

    pub fn atomic_load(&mut self, ty: LowType, address: Operand, memory: Memory) -> Operand {
        let (int, word) = (LowType::int(ty.total_bits()), self.rules.word);
        let bits = match self.way(int, memory) {
            _ if self.is_abstract => self.describe("load.atomic", Some(int), &[address]),
            Way::Plain => self.load(int, address, 0, memory.unshared()),
            Way::Library => self.load_by_library(int, address, memory),
            Way::Pair if self.rules.is_legal(op::ATOMIC_LOAD_PAIR, word) => {
                self.load_pair(op::ATOMIC_LOAD_PAIR, address, memory)
            }
            Way::Pair | Way::Sync if int.bits > word.bits() => {
                let zero = self.zero(int);
                self.compare_exchange(int, address, zero, zero, memory)[0]
            }
            _ => self.ordered(memory, |b, memory| b.load(int, address, 0, memory)),
        };
        self.bitcast(int, ty, bits)
    }

    pub fn atomic_store(&mut self, ty: LowType, value: Operand, address: Operand, memory: Memory) {
        let int = LowType::int(ty.total_bits());
        let bits = self.bitcast(ty, int, value);
        match self.way(int, memory) {
            Way::Plain => self.store(int, bits, address, 0, memory.unshared()),
            Way::Library => self.store_by_library(int, bits, address, memory),
            Way::Pair | Way::Sync if int.bits > self.rules.word.bits() => {
                self.atomic_update(RmwOp::Xchg, int, address, bits, memory);
            }
            _ => self.ordered(memory, |b, memory| b.store(int, bits, address, 0, memory)),
        }
    }

    /// Gives the old integer, and whether it was `expected`.
    pub fn compare_exchange(
        &mut self,
        int: LowType,
        address: Operand,
        expected: Operand,
        new: Operand,
        memory: Memory,
    ) -> [Operand; 2] {
        let bytes = int.store_bytes();
        let old = match self.way(int, memory) {
            _ if self.is_abstract => self.describe("cmpxchg", Some(int), &[address, expected, new]),
            Way::Native => {
                let register = self.atomic_register(int);
                let expected = self.zero_extend(register, expected, int.bits);
                let aux = memory.aux(register, bytes);
                let old = self.define(op::COMPARE_EXCHANGE, aux, [address, expected, new]);
                self.known_zero_from(old, int.bits)
            }
            Way::InsideWord => {
                self.compare_exchange_inside_word(int, address, expected, new, memory)
            }
            Way::Pair => self.compare_exchange_pair(address, expected, new, memory),
            Way::Plain => {
                let old = self.load(int, address, 0, memory.unshared());
                let matches = self.compare(Cond::Eq, int, old, expected);
                self.only_if(matches, |b| b.store(int, new, address, 0, memory.unshared()));
                old
            }
            Way::Sync => self.compare_exchange_by_sync(int, address, expected, new),
            Way::Library => self.compare_exchange_by_library(int, address, [expected, new], memory),
        };
        [old, self.compare(Cond::Eq, int, old, expected)]
    }

    fn compare_exchange_pair(
        &mut self,
        address: Operand,
        expected: Operand,
        new: Operand,
        memory: Memory,
    ) -> Operand {
        let word = self.rules.word;
        let mut uses = self.spread(address);
        uses.extend(self.spread(expected).into_iter().chain(self.spread(new)));
        let uses: Vec<_> =
            uses.into_iter().map(|value| (self.in_vreg(value, word), Role::USE)).collect();
        let old = [self.vreg(word), self.vreg(word)];
        let list =
            self.function.add_list(old.map(|half| (half, Role::DEF)).into_iter().chain(uses));
        self.emit(op::COMPARE_EXCHANGE_PAIR, memory.aux(word, 2 * word.bytes()), [list.into()]);
        self.bundle(&old)
    }

    /// Tries again for as long as only the neighbouring bytes make the exchange fail.
    fn compare_exchange_inside_word(
        &mut self,
        int: LowType,
        address: Operand,
        expected: Operand,
        new: Operand,
        memory: Memory,
    ) -> Operand {
        let (word, full) = (self.word(), LowType::I32);
        let whole = Memory { align: Align::covering(4), ..memory };
        let aligned = self.binary_by(And, word, address, -4);
        let byte = self.resize(word, full, Extension::Any, address);
        let byte = self.binary_by(And, full, byte, 3);
        let from_low_end = if self.big_endian { 4 - int.store_bytes() } else { 0 };
        let byte = self.binary_by(Xor, full, byte, from_low_end.into());
        let shift = self.binary_by(Shl, full, byte, 3);
        let [mask, expected, new] = [Operand::ALL_ONES, expected, new].map(|value| {
            let value = self.resize(int, full, Extension::Zero, value);
            self.binary(Shl, full, value, shift)
        });
        let outside = self.binary_by(Xor, full, mask, -1);
        let first = self.load(full, aligned, 0, Memory { order: Order::Relaxed, ..whole });
        let [old] = self.repeat([(full, first)], |b, [guess]| {
            let neighbours = b.binary(And, full, guess, outside);
            let [before, after] =
                [expected, new].map(|value| b.binary(Or, full, neighbours, value));
            let [old, _] = b.compare_exchange(full, aligned, before, after, whole);
            let found = b.binary(And, full, old, outside);
            ([old], b.compare(Cond::Ne, full, found, neighbours))
        });
        let old = self.binary(LShr, full, old, shift);
        self.resize(full, int, Extension::Any, old)
    }

    /// `atomicrmw`: gives the old value.
    pub fn atomic_update(
        &mut self,
        operation: RmwOp,
        ty: LowType,
        address: Operand,
        value: Operand,
        memory: Memory,
    ) -> Operand {
        let int = LowType::int(ty.total_bits());
        let way = self.way(int, memory);
        let native = match operation {
            RmwOp::Xchg => Some(op::ATOMIC_SWAP),
            RmwOp::Add | RmwOp::Sub => Some(op::ATOMIC_ADD),
            RmwOp::And => Some(op::ATOMIC_AND),
            RmwOp::Or => Some(op::ATOMIC_OR),
            RmwOp::Xor => Some(op::ATOMIC_XOR),
            _ => None,
        };
        let register = self.atomic_register(int);
        if let Some(opcode) =
            native.filter(|&op| way == Way::Native && self.rules.is_legal(op, register))
            && !self.is_abstract
        {
            let bits = self.bitcast(ty, int, value);
            let bits = if operation == RmwOp::Sub { self.negate(int, bits) } else { bits };
            let old = self.define(opcode, memory.aux(register, int.store_bytes()), [address, bits]);
            return self.bitcast(int, ty, old);
        }
        if matches!(way, Way::Sync | Way::Library) && !self.is_abstract {
            let bits = self.bitcast(ty, int, value);
            let old = match way {
                Way::Sync => self.update_by_sync(operation, int, address, bits),
                _ => self.update_by_library(operation, int, address, bits, memory),
            };
            if let Some(old) = old {
                return self.bitcast(int, ty, old);
            }
        }
        // The first guess may be torn, since the exchange checks it.
        let guess = self.load(int, address, 0, memory.unshared());
        if way == Way::Plain {
            let old = self.bitcast(int, ty, guess);
            let new = self.updated(operation, ty, old, value);
            self.store(ty, new, address, 0, memory.unshared());
            return old;
        }
        let [old] = self.repeat([(int, guess)], |b, [guess]| {
            let current = b.bitcast(int, ty, guess);
            let new = b.updated(operation, ty, current, value);
            let new = b.bitcast(ty, int, new);
            let [old, done] = b.compare_exchange(int, address, guess, new, memory);
            ([old], b.binary_by(Xor, LowType::I1, done, 1))
        });
        self.bitcast(int, ty, old)
    }

    fn updated(&mut self, operation: RmwOp, ty: LowType, old: Operand, value: Operand) -> Operand {
        let unless = |b: &mut Self, cond, replacement, otherwise| {
            let applies = b.compare(cond, ty, old, value);
            b.select(ty, applies, replacement, otherwise)
        };
        match operation {
            RmwOp::Xchg => value,
            RmwOp::Add => self.binary(Add, ty, old, value),
            RmwOp::Sub => self.binary(Sub, ty, old, value),
            RmwOp::And => self.binary(And, ty, old, value),
            RmwOp::Or => self.binary(Or, ty, old, value),
            RmwOp::Xor => self.binary(Xor, ty, old, value),
            RmwOp::Nand => {
                let both = self.binary(And, ty, old, value);
                self.binary_by(Xor, ty, both, -1)
            }
            RmwOp::Max => self.extreme(Cond::Sgt, ty, old, value),
            RmwOp::Min => self.extreme(Cond::Slt, ty, old, value),
            RmwOp::UMax => self.extreme(Cond::Ugt, ty, old, value),
            RmwOp::UMin => self.extreme(Cond::Ult, ty, old, value),
            RmwOp::FAdd => self.binary(BinaryOp::FAdd, ty, old, value),
            RmwOp::FSub => self.binary(BinaryOp::FSub, ty, old, value),
            RmwOp::FMax => self.float_function(libm!("fmax", op::FMAX), ty, [old, value]),
            RmwOp::FMin => self.float_function(libm!("fmin", op::FMIN), ty, [old, value]),
            RmwOp::FMaximum => self.float_extreme(Cond::FOgt, ty, old, value),
            RmwOp::FMinimum => self.float_extreme(Cond::FOlt, ty, old, value),
            RmwOp::UIncWrap => {
                let (zero, next) = (self.zero(ty), self.binary_by(Add, ty, old, 1));
                unless(self, Cond::Uge, zero, next)
            }
            RmwOp::UDecWrap => {
                // Zero less one is above any value but all ones, which is the answer then too.
                let previous = self.binary_by(Sub, ty, old, 1);
                self.extreme(Cond::Ult, ty, previous, value)
            }
            RmwOp::USubCond | RmwOp::USubSat => {
                let difference = self.binary(Sub, ty, old, value);
                let fallback = if operation == RmwOp::USubSat { self.zero(ty) } else { old };
                unless(self, Cond::Uge, difference, fallback)
            }
        }
    }
}
