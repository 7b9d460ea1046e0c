//! Atomic operations: native, as loops around a compare-exchange, or by routines.
//!
//! All accesses to one object must agree on whether it has a lock, so the way is chosen by size and
//! alignment alone.

mod routines;

use basis::ThreadModel;
use ir::BinaryOp::{self, Add, And, LShr, Or, Shl, Sub, Xor};
use ir::{Align, RmwOp};
use mir::generic::{CompareExchange, Fence, PairExchange, Update};
use mir::{Access, Cond, LowType, Operand, Order, Role, Ty, op};

use crate::abi::Extension;
use crate::legalize::floats::arithmetic;
use crate::legalize::memory;
use crate::{Builder, Memory, libm};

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

fn drops_atomics(b: &Builder) -> bool {
    b.rules.may_drop_atomics && b.options.thread_model == ThreadModel::Single
}

fn way(b: &Builder, int: LowType, memory: Memory) -> Way {
    let (bytes, word) = (int.store_bytes(), b.widest());
    if drops_atomics(b) {
        Way::Plain
    } else if !routines::is_sized_atomic(b, int, memory) {
        Way::Library
    } else if bytes > word.bytes() && b.rules.is_legal(op::COMPARE_EXCHANGE_PAIR, word) {
        Way::Pair
    } else if bytes > word.bytes() || !b.rules.is_legal(op::COMPARE_EXCHANGE, word) {
        if bytes <= b.rules.max_sync_bytes.into() { Way::Sync } else { Way::Library }
    } else if bytes < b.rules.min_atomic_bytes.into() {
        Way::InsideWord
    } else {
        Way::Native
    }
}

fn atomic_register(b: &Builder, int: LowType) -> Ty {
    if int.bits <= 32 { Ty::S32 } else { b.widest() }
}

pub(crate) fn fence(b: &mut Builder, order: Order) {
    let word = b.widest();
    if drops_atomics(b) {
        b.keep(Operand::NONE);
    } else if b.rules.is_legal(op::FENCE, word) {
        b.push(Fence { ty: word, access: Access { order, ..Access::whole(word) } });
    } else {
        b.call_runtime("__sync_synchronize", None, &[]);
    }
}

/// Makes a load or store, between fences where the target has no instruction for them.
fn ordered<T>(
    b: &mut Builder,
    memory: Memory,
    access: impl FnOnce(&mut Builder, Memory) -> T,
) -> T {
    if memory.order <= Order::Relaxed || b.rules.is_legal(op::FENCE, b.widest()) {
        return access(b, memory);
    }
    b.fence(memory.order);
    let result = access(b, Memory { order: Order::Relaxed, ..memory });
    b.fence(memory.order);
    result
}

pub(crate) fn load(b: &mut Builder, ty: LowType, address: Operand, memory: Memory) -> Operand {
    let (int, word) = (LowType::int(ty.total_bits()), b.widest());
    let bits = match way(b, int, memory) {
        Way::Plain => b.load(int, address, 0, memory.unshared()),
        Way::Library => routines::load_by_library(b, int, address, memory),
        Way::Pair if b.rules.is_legal(op::ATOMIC_LOAD_PAIR, word) => {
            memory::load_pair(b, op::ATOMIC_LOAD_PAIR, address, memory)
        }
        Way::Pair | Way::Sync if int.bits > word.bits() => {
            let zero = b.zero(int);
            b.compare_exchange(int, address, zero, zero, memory)[0]
        }
        _ => ordered(b, memory, |b, memory| b.load(int, address, 0, memory)),
    };
    b.bitcast(int, ty, bits)
}

pub(crate) fn store(
    b: &mut Builder,
    ty: LowType,
    value: Operand,
    address: Operand,
    memory: Memory,
) {
    let int = LowType::int(ty.total_bits());
    let bits = b.bitcast(ty, int, value);
    match way(b, int, memory) {
        Way::Plain => b.store(int, bits, address, 0, memory.unshared()),
        Way::Library => routines::store_by_library(b, int, bits, address, memory),
        Way::Pair | Way::Sync if int.bits > b.widest().bits() => {
            b.atomic_update(RmwOp::Xchg, int, address, bits, memory);
        }
        _ => ordered(b, memory, |b, memory| b.store(int, bits, address, 0, memory)),
    }
}

pub(crate) fn compare_exchange(
    b: &mut Builder,
    int: LowType,
    address: Operand,
    expected: Operand,
    new: Operand,
    memory: Memory,
) -> [Operand; 2] {
    let bytes = int.store_bytes();
    let old = match way(b, int, memory) {
        Way::Native => {
            let register = atomic_register(b, int);
            let expected = b.zero_extend(register, expected, int.bits);
            let access = memory.access(bytes);
            let old = b.define_by(register, |old| CompareExchange {
                ty: register,
                access,
                old,
                address,
                expected,
                new,
            });
            b.known_zero_from(old, int.bits)
        }
        Way::InsideWord => compare_exchange_inside_word(b, int, address, expected, new, memory),
        Way::Pair => compare_exchange_pair(b, address, expected, new, memory),
        Way::Plain => {
            let old = b.load(int, address, 0, memory.unshared());
            let matches = b.compare(Cond::Eq, int, old, expected);
            b.only_if(matches, |b| b.store(int, new, address, 0, memory.unshared()));
            old
        }
        Way::Sync => routines::compare_exchange_by_sync(b, int, address, expected, new),
        Way::Library => {
            routines::compare_exchange_by_library(b, int, address, [expected, new], memory)
        }
    };
    [old, b.compare(Cond::Eq, int, old, expected)]
}

fn compare_exchange_pair(
    b: &mut Builder,
    address: Operand,
    expected: Operand,
    new: Operand,
    memory: Memory,
) -> Operand {
    let word = b.widest();
    let mut uses = b.spread(address);
    uses.extend(b.spread(expected).into_iter().chain(b.spread(new)));
    let uses: Vec<_> = uses.into_iter().map(|value| (b.in_vreg(value, word), Role::USE)).collect();
    let old = [b.vreg(word), b.vreg(word)];
    let list = b.function.add_list(old.map(|half| (half, Role::DEF)).into_iter().chain(uses));
    b.push(PairExchange { ty: word, access: memory.access(2 * word.bytes()), list });
    b.bundle(&old)
}

/// Tries again for as long as only the neighbouring bytes make the exchange fail.
fn compare_exchange_inside_word(
    b: &mut Builder,
    int: LowType,
    address: Operand,
    expected: Operand,
    new: Operand,
    memory: Memory,
) -> Operand {
    let (word, full) = (b.word(), LowType::I32);
    let whole = Memory { align: Align::covering(4), ..memory };
    let aligned = b.binary_by(And, word, address, -4);
    let byte = b.resize(word, full, Extension::Any, address);
    let byte = b.binary_by(And, full, byte, 3);
    let from_low_end = if b.big_endian { 4 - int.store_bytes() } else { 0 };
    let byte = b.binary_by(Xor, full, byte, from_low_end.into());
    let shift = b.binary_by(Shl, full, byte, 3);
    let [mask, expected, new] = [Operand::ALL_ONES, expected, new].map(|value| {
        let value = b.resize(int, full, Extension::Zero, value);
        b.binary(Shl, full, value, shift)
    });
    let outside = b.binary_by(Xor, full, mask, -1);
    let first = b.load(full, aligned, 0, Memory { order: Order::Relaxed, ..whole });
    let [old] = b.repeat([(full, first)], |b, [guess]| {
        let neighbours = b.binary(And, full, guess, outside);
        let [before, after] = [expected, new].map(|value| b.binary(Or, full, neighbours, value));
        let [old, _] = b.compare_exchange(full, aligned, before, after, whole);
        let found = b.binary(And, full, old, outside);
        ([old], b.compare(Cond::Ne, full, found, neighbours))
    });
    let old = b.binary(LShr, full, old, shift);
    b.resize(full, int, Extension::Any, old)
}

pub(crate) fn update(
    b: &mut Builder,
    operation: RmwOp,
    ty: LowType,
    address: Operand,
    value: Operand,
    memory: Memory,
) -> Operand {
    let int = LowType::int(ty.total_bits());
    let way = way(b, int, memory);
    let native = match operation {
        RmwOp::Xchg => Some(op::ATOMIC_SWAP),
        RmwOp::Add | RmwOp::Sub => Some(op::ATOMIC_ADD),
        RmwOp::And => Some(op::ATOMIC_AND),
        RmwOp::Or => Some(op::ATOMIC_OR),
        RmwOp::Xor => Some(op::ATOMIC_XOR),
        _ => None,
    };
    let register = atomic_register(b, int);
    if let Some(opcode) = native.filter(|&op| way == Way::Native && b.rules.is_legal(op, register))
    {
        let bits = b.bitcast(ty, int, value);
        let bits = if operation == RmwOp::Sub { b.negate(int, bits) } else { bits };
        let access = memory.access(int.store_bytes());
        let old = b.define_by(register, |old| Update {
            opcode,
            ty: register,
            access,
            old,
            address,
            value: bits,
        });
        return b.bitcast(int, ty, old);
    }
    if matches!(way, Way::Sync | Way::Library) {
        let bits = b.bitcast(ty, int, value);
        let old = match way {
            Way::Sync => routines::update_by_sync(b, operation, int, address, bits),
            _ => routines::update_by_library(b, operation, int, address, bits, memory),
        };
        if let Some(old) = old {
            return b.bitcast(int, ty, old);
        }
    }
    // The first guess may be torn, since the exchange checks it.
    let guess = b.load(int, address, 0, memory.unshared());
    if way == Way::Plain {
        let old = b.bitcast(int, ty, guess);
        let new = updated(b, operation, ty, old, value);
        b.store(ty, new, address, 0, memory.unshared());
        return old;
    }
    let [old] = b.repeat([(int, guess)], |b, [guess]| {
        let current = b.bitcast(int, ty, guess);
        let new = updated(b, operation, ty, current, value);
        let new = b.bitcast(ty, int, new);
        let [old, done] = b.compare_exchange(int, address, guess, new, memory);
        ([old], b.binary_by(Xor, LowType::I1, done, 1))
    });
    b.bitcast(int, ty, old)
}

fn updated(
    b: &mut Builder,
    operation: RmwOp,
    ty: LowType,
    old: Operand,
    value: Operand,
) -> Operand {
    let unless = |b: &mut Builder, cond, replacement, otherwise| {
        let applies = b.compare(cond, ty, old, value);
        b.select(ty, applies, replacement, otherwise)
    };
    match operation {
        RmwOp::Xchg => value,
        RmwOp::Add => b.binary(Add, ty, old, value),
        RmwOp::Sub => b.binary(Sub, ty, old, value),
        RmwOp::And => b.binary(And, ty, old, value),
        RmwOp::Or => b.binary(Or, ty, old, value),
        RmwOp::Xor => b.binary(Xor, ty, old, value),
        RmwOp::Nand => {
            let both = b.binary(And, ty, old, value);
            b.binary_by(Xor, ty, both, -1)
        }
        RmwOp::Max => b.extreme(Cond::Sgt, ty, old, value),
        RmwOp::Min => b.extreme(Cond::Slt, ty, old, value),
        RmwOp::UMax => b.extreme(Cond::Ugt, ty, old, value),
        RmwOp::UMin => b.extreme(Cond::Ult, ty, old, value),
        RmwOp::FAdd => b.binary(BinaryOp::FAdd, ty, old, value),
        RmwOp::FSub => b.binary(BinaryOp::FSub, ty, old, value),
        RmwOp::FMax => b.float_function(libm!("fmax", op::FMAX), ty, [old, value]),
        RmwOp::FMin => b.float_function(libm!("fmin", op::FMIN), ty, [old, value]),
        RmwOp::FMaximum => arithmetic::extreme(b, Cond::FOgt, ty, old, value),
        RmwOp::FMinimum => arithmetic::extreme(b, Cond::FOlt, ty, old, value),
        RmwOp::UIncWrap => {
            let (zero, next) = (b.zero(ty), b.binary_by(Add, ty, old, 1));
            unless(b, Cond::Uge, zero, next)
        }
        RmwOp::UDecWrap => {
            // Zero less one is above any value but all ones, which is the answer then too.
            let previous = b.binary_by(Sub, ty, old, 1);
            b.extreme(Cond::Ult, ty, previous, value)
        }
        RmwOp::USubCond | RmwOp::USubSat => {
            let difference = b.binary(Sub, ty, old, value);
            let fallback = if operation == RmwOp::USubSat { b.zero(ty) } else { old };
            unless(b, Cond::Uge, difference, fallback)
        }
    }
}
