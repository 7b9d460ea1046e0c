//! Atomic operations as calls of libatomic, or of libgcc's `__sync` routines.
//!
//! The routines are those that `llc` calls, since a program for bare metal may define no others.

use ir::BinaryOp::{And, Xor};
use ir::{Align, RmwOp};
use mir::{Cond, LowType, Operand, SlotKind};

use crate::abi::Extension;
use crate::{Builder, Memory};

/// The names of a routine for 1, 2, 4, 8 and 16 bytes.
type Names = [&'static str; 5];

macro_rules! sized {
    ($($name:literal),*) => {
        [
            concat!($($name),*, "_1"),
            concat!($($name),*, "_2"),
            concat!($($name),*, "_4"),
            concat!($($name),*, "_8"),
            concat!($($name),*, "_16"),
        ]
    };
}

/// The routines of libatomic and of libgcc that make an update and give the old value.
fn updates(operation: RmwOp) -> Option<[Names; 2]> {
    macro_rules! fetch {
        ($name:literal) => {
            [sized!("__atomic_fetch_", $name), sized!("__sync_fetch_and_", $name)]
        };
    }
    Some(match operation {
        RmwOp::Xchg => [sized!("__atomic_exchange"), sized!("__sync_lock_test_and_set")],
        RmwOp::Add => fetch!("add"),
        RmwOp::Sub => fetch!("sub"),
        RmwOp::And => fetch!("and"),
        RmwOp::Nand => fetch!("nand"),
        RmwOp::Or => fetch!("or"),
        RmwOp::Xor => fetch!("xor"),
        _ => return None,
    })
}

fn name_for(names: Names, int: LowType) -> &'static str {
    names[int.store_bytes().ilog2() as usize]
}

/// `__ATOMIC_SEQ_CST`, which serves for any order.
const ORDER: (LowType, Operand) = (LowType::I32, Operand::small(5));

/// Whether an instruction, or a routine for one size, can make the access.
pub(crate) fn is_sized_atomic(b: &Builder, int: LowType, memory: Memory) -> bool {
    let bytes = int.store_bytes();
    bytes.is_power_of_two()
        && bytes <= 2 * b.widest().bytes()
        && memory.align.bytes() >= bytes.into()
}

/// A value as C passes it. libgcc's are signed, and libatomic's are not.
fn promote(
    b: &mut Builder,
    int: LowType,
    extension: Extension,
    value: Operand,
) -> (LowType, Operand) {
    let passed = LowType::int(int.bits.max(32));
    (passed, b.resize(int, passed, extension, value))
}

fn call_sync(
    b: &mut Builder,
    names: Names,
    int: LowType,
    address: Operand,
    values: &[Operand],
) -> Operand {
    let mut arguments = vec![(b.word(), address)];
    arguments.extend(values.iter().map(|&value| promote(b, int, Extension::Sign, value)));
    b.call_runtime(name_for(names, int), Some(int), &arguments)
}

pub(crate) fn compare_exchange_by_sync(
    b: &mut Builder,
    int: LowType,
    address: Operand,
    expected: Operand,
    new: Operand,
) -> Operand {
    call_sync(b, sized!("__sync_val_compare_and_swap"), int, address, &[expected, new])
}

/// The old value, if there is a routine.
pub(crate) fn update_by_sync(
    b: &mut Builder,
    operation: RmwOp,
    int: LowType,
    address: Operand,
    value: Operand,
) -> Option<Operand> {
    Some(call_sync(b, updates(operation)?[1], int, address, &[value]))
}

/// A slot for libatomic to read or write, holding `value` unless that is nothing.
fn atomic_buffer(b: &mut Builder, int: LowType, value: Operand) -> (Operand, Memory) {
    let align = Align::covering(int.store_bytes().into()).min(b.rules.stack_align);
    let slot = b.slot(int.store_bytes(), align, SlotKind::Local);
    if !value.is_none() {
        b.store(int, value, slot, 0, Memory::aligned(align));
    }
    (slot, Memory::aligned(align))
}

/// The arguments of a routine for any size, which takes the address of each value.
fn size_and_addresses(
    b: &mut Builder,
    int: LowType,
    addresses: &[Operand],
) -> Vec<(LowType, Operand)> {
    let word = b.word();
    let size = b.int(word, int.store_bytes().into());
    [size].iter().chain(addresses).map(|&value| (word, value)).chain([ORDER]).collect()
}

pub(crate) fn load_by_library(
    b: &mut Builder,
    int: LowType,
    address: Operand,
    memory: Memory,
) -> Operand {
    if is_sized_atomic(b, int, memory) {
        let name = name_for(sized!("__atomic_load"), int);
        return b.call_runtime(name, Some(int), &[(b.word(), address), ORDER]);
    }
    let (buffer, plain) = atomic_buffer(b, int, Operand::NONE);
    let arguments = size_and_addresses(b, int, &[address, buffer]);
    b.call_runtime("__atomic_load", None, &arguments);
    b.load(int, buffer, 0, plain)
}

pub(crate) fn store_by_library(
    b: &mut Builder,
    int: LowType,
    value: Operand,
    address: Operand,
    memory: Memory,
) {
    if is_sized_atomic(b, int, memory) {
        let arguments = [(b.word(), address), promote(b, int, Extension::Zero, value), ORDER];
        b.call_runtime(name_for(sized!("__atomic_store"), int), None, &arguments);
    } else {
        let (buffer, _) = atomic_buffer(b, int, value);
        let arguments = size_and_addresses(b, int, &[address, buffer]);
        b.call_runtime("__atomic_store", None, &arguments);
    }
}

/// The old value, if there is a routine.
pub(crate) fn update_by_library(
    b: &mut Builder,
    operation: RmwOp,
    int: LowType,
    address: Operand,
    value: Operand,
    memory: Memory,
) -> Option<Operand> {
    if is_sized_atomic(b, int, memory) {
        let name = name_for(updates(operation)?[0], int);
        let arguments = [(b.word(), address), promote(b, int, Extension::Zero, value), ORDER];
        return Some(b.call_runtime(name, Some(int), &arguments));
    }
    (operation == RmwOp::Xchg).then(|| {
        let [(new, _), (old, plain)] = [value, Operand::NONE].map(|it| atomic_buffer(b, int, it));
        let arguments = size_and_addresses(b, int, &[address, new, old]);
        b.call_runtime("__atomic_exchange", None, &arguments);
        b.load(int, old, 0, plain)
    })
}

/// On ARMv5, libatomic reads the old value only after an exchange has failed, and another thread
/// may have put `expected` back by then. Such a failure is tried again, so that the old value
/// always tells the outcome.
pub(crate) fn compare_exchange_by_library(
    b: &mut Builder,
    int: LowType,
    address: Operand,
    [expected, new]: [Operand; 2],
    memory: Memory,
) -> Operand {
    let (word, (found, plain)) = (b.word(), atomic_buffer(b, int, expected));
    let (name, mut arguments) = if is_sized_atomic(b, int, memory) {
        let new = promote(b, int, Extension::Zero, new);
        let name = name_for(sized!("__atomic_compare_exchange"), int);
        (name, vec![(word, address), (word, found), new, ORDER])
    } else {
        let (new, _) = atomic_buffer(b, int, new);
        ("__atomic_compare_exchange", size_and_addresses(b, int, &[address, found, new]))
    };
    arguments.push(ORDER);
    b.repeat([], |b, []| {
        let done = b.call_runtime(name, Some(LowType::I1), &arguments);
        let failed = b.binary_by(Xor, LowType::I1, done, 1);
        let old = b.load(int, found, 0, plain);
        let unchanged = b.compare(Cond::Eq, int, old, expected);
        ([], b.binary(And, LowType::I1, failed, unchanged))
    });
    b.load(int, found, 0, plain)
}
