//! Makes one of two allocated instructions: a reload and its only user, or an operation and a test of
//! its result.

use machine::fusion;
use mir::generic::Spill;
use mir::{Function, Inst, Isa, Operand, op};

use crate::inst as x;
use crate::inst::vector::{self, Layout, Operation, Quirks};
use crate::inst::views::Usual;
use crate::inst::{Cc, Mode};

const NONE: Operand = Operand::NONE;
/// How far after a test its reader is sought.
const NEAR: usize = 8;

pub fn run(function: &mut Function, isa: &Isa, has_avx: bool) {
    fusion::fold_reloads(function, isa, |reload, user| match vector::is_vector(user.opcode) {
        true => read_vector_slot(reload, user, has_avx),
        false => read_slot(reload, user),
    });
    fusion::fuse(function, |_, before, rest| match rest[0].opcode {
        x::TEST => test_by_last(before, rest).is_some(),
        x::CMP => on_registers(&rest[0]).is_some() && fusion::repeats_test(isa, before, &rest[0]),
        _ => false,
    });
}

/// An instruction without an address. A sum in the register of one of its terms counts as an `add`.
fn on_registers(inst: &Inst) -> Option<Usual> {
    let usual @ Usual { opcode, result, first, second, .. } = inst.view()?;
    match opcode {
        _ if usual.mode.has(Mode::MEMORY) => None,
        x::SUM if result == first => Some(Usual { opcode: x::ADD, ..usual }),
        x::SUM if result == second => {
            Some(Usual { opcode: x::ADD, first: second, second: first, ..usual })
        }
        _ => Some(usual),
    }
}

/// `user`, reading the slot in place of the register.
fn read_slot(Spill { ty, register, slot, .. }: Spill, user: &Inst) -> Option<Inst> {
    let usual @ Usual { opcode, mode, first, second, .. } = on_registers(user)?;
    let in_memory = Usual { mode: mode | Mode::MEMORY, base: slot.into(), ..usual };
    let is_arithmetic = || {
        matches!(
            opcode,
            x::ADD | x::SUB | x::AND | x::OR | x::XOR | x::ADC | x::SBB | x::IMUL | x::CMP
        )
    };
    let folded = match (first == register, second == register) {
        (false, true) if is_arithmetic() => Usual { second: NONE, ..in_memory },
        (true, false) if opcode == x::CMP => Usual { first: NONE, ..in_memory },
        (true, true) if opcode == x::TEST => {
            Usual { opcode: x::CMP, first: NONE, second: Operand::ZERO, ..in_memory }
        }
        _ => return None,
    };
    (ty.is_int() && mode.size().bytes() <= ty.bytes()).then(|| folded.into())
}

/// The same for an instruction of the vector table. SSE would need the slot to be aligned.
fn read_vector_slot(
    Spill { ty, register, slot, .. }: Spill,
    user: &Inst,
    has_avx: bool,
) -> Option<Inst> {
    use Layout::*;
    let row = vector::row(user.opcode);
    let unfit = Quirks::NO_MEMORY | Quirks::FROM_GENERAL | Quirks::FROM_MASK | Quirks::SPARSE;
    let fits =
        matches!(row.layout, Unary | Binary | Commutative | Ternary | Test) && !row.has(unfit);
    let mut it = (fits && !Mode(user.aux).has(Mode::MEMORY)).then(|| Operation::of(user))?;
    let (last, bytes) = (it.source_count().checked_sub(1)?, row.memory_bytes(it.mode));
    let commutes = has_avx && row.layout == Commutative && last == 1 && bytes == ty.bytes();
    if commutes && it.sources[0] == register {
        it.sources.swap(0, 1);
    }
    let is_only_last = it.sources.iter().position(|&source| source == register) == Some(last);
    (is_only_last && bytes <= ty.bytes() && (has_avx || bytes < 16)).then_some(())?;
    it.sources[last] = NONE;
    Operation { mode: it.mode | Mode::MEMORY, address: [slot.into(), NONE, NONE], ..it }.inst()
}

/// Succeeds if the last instruction sets the flags as the reader of the `test` in `rest` needs them.
fn test_by_last(before: &mut [Inst], rest: &[Inst]) -> Option<()> {
    let test = on_registers(&rest[0]).filter(|test| test.first == test.second)?;
    let last = before.last_mut()?;
    let operation = on_registers(last)?;
    let mut following = rest[1..].iter().take(NEAR).take_while(|inst| inst.opcode != op::LABEL);
    let reader = following.find(|inst| x::reads_flags(inst.opcode))?;
    let suits = match operation.opcode {
        x::AND | x::OR | x::XOR => true,
        x::ADD | x::SUB | x::NEG => matches!(Mode(reader.aux).cc(), Cc::E | Cc::Ne),
        _ => false,
    };
    let is_tested = (operation.result, operation.mode.size()) == (test.first, test.mode.size());
    (suits && is_tested).then(|| last.replace(operation))
}
