//! What each strategy makes of small functions.

use mir::generic::Move;
use mir::{Operand, PReg, Place, RegSet, Role, SlotKind, Ty, VReg, op};

use super::machine::{self, *};
use super::program::Program;
use crate::Allocator;
use crate::Strategy::{self, Fast, Global};

const R0: PReg = PReg::new(0);
const R1: PReg = PReg::new(1);

/// A function with arguments in the first registers, on a machine with four words of which
/// `saved` survive calls.
fn start<const N: usize>(saved: u8) -> (Program, [VReg; N]) {
    let mut program = Program::new(machine::registers(4, saved, 2));
    let entry = program.block(&[]);
    program.label(entry);
    let arguments = [(); N].map(|()| program.value(Ty::S32));
    let items: Vec<_> =
        (0..).zip(arguments).map(|(n, v)| (v, Role::def_in(PReg::new(n)))).collect();
    let list = program.list(&items);
    program.push(op::ENTRY, [list.into()]);
    (program, arguments)
}

fn allocate(program: &mut Program, strategy: Strategy) -> Result<RegSet, String> {
    Allocator::default().run(
        &mut program.function,
        &ISA,
        &program.registers,
        strategy,
        true,
        &mut mir::Rewriter::default(),
    )
}

#[track_caller]
fn expect(mut program: Program, strategy: Strategy, expected: &[&str]) {
    allocate(&mut program, strategy).unwrap();
    let text = program.text().replace(".s32", "").replace('$', "");
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("slot"));
    assert_eq!(lines.skip(2).collect::<Vec<_>>(), expected);
}

#[test]
fn a_commutative_result_replaces_the_operand_that_dies() {
    for strategy in [Fast, Global] {
        let (mut program, [a, b]) = start(0);
        let sum = program.binary(ADD, a, b);
        program.leave(&[(a, Role::use_in(R0)), (sum, Role::use_in(R1))]);
        expect(program, strategy, &["r1 = add r1, r0", "return r0, r1"]);
    }
}

#[test]
fn constants_are_made_in_the_registers_that_want_them() {
    for strategy in [Fast, Global] {
        let (mut program, []) = start(0);
        let constant = program.make(CONSTANT, Ty::S32, 1);
        program.make(CONSTANT, Ty::S32, 2);
        program.call(&[(constant, Role::use_in(R1)), (constant, Role::use_in(SPECIAL))]);
        program.leave(&[]);
        expect(
            program,
            strategy,
            &["r1 = constant 1", "r15 = constant 1", "call r1, r15", "return"],
        );
    }
}

#[test]
fn exchanged_arguments_go_through_a_spare_register() {
    let (mut program, [a, b]) = start(0);
    program.leave(&[(a, Role::use_in(R1)), (b, Role::use_in(R0))]);
    expect(program, Fast, &["r2 = copy r0", "r0 = copy r1", "r1 = copy r2", "return r1, r0"]);
}

#[test]
fn a_value_that_crosses_a_call_is_made_in_a_saved_register() {
    for strategy in [Fast, Global] {
        let (mut program, []) = start(1);
        let value = program.make(INPUT, Ty::S32, 0);
        program.call(&[]);
        program.output(value);
        program.leave(&[]);
        expect(program, strategy, &["r3 = input 0", "call", "output r3", "return"]);
    }
}

#[test]
fn registers_last_along_branches_and_are_stored_only_where_they_are_lost() {
    let (mut program, [a]) = start(0);
    let [calls, returns] = [(); 2].map(|()| program.block(&[]));
    program.branch(a, calls, returns);
    for block in [calls, returns] {
        program.label(block);
        if block == calls {
            program.call(&[]);
        }
        program.leave(&[(a, Role::use_in(R0))]);
    }
    let calling = ["bb1:", "spill r0, slot2", "call", "r0 = reload slot2", "return r0"];
    let expected = [&["branch r0, bb1", "jump bb2"][..], &calling, &["bb2:", "return r0"]];
    expect(program, Fast, &expected.concat());
}

/// A loop that counts down by an argument, with a rare call in it.
fn loop_with_a_rare_call() -> Program {
    let (mut program, [first, step]) = start(0);
    let header = program.block(&[Ty::S32]);
    let [rare, latch, back, exit] = [(); 4].map(|()| program.block(&[]));
    program.function.blocks[rare].is_cold = true;
    program.jump(header, &[first]);
    let counter = program.label(header)[0];
    program.branch(counter, rare, latch);
    program.label(rare);
    program.call(&[]);
    program.jump(latch, &[]);
    program.label(latch);
    let next = program.binary(SUB, counter, step);
    program.branch(next, back, exit);
    program.label(back);
    program.jump(header, &[next]);
    program.label(exit);
    program.leave(&[]);
    program
}

#[test]
fn a_plan_keeps_memory_traffic_out_of_the_common_path_of_a_loop() {
    let expected = [
        &["jump bb1"][..],
        &["bb1:", "branch r0, bb2", "jump bb3"],
        &["bb2:", "spill r0, slot2", "spill r1, slot3", "call"],
        &["r1 = reload slot3", "r0 = reload slot2", "jump bb3"],
        &["bb3:", "r0 = sub r0, r1", "branch r0, bb4", "jump bb5"],
        &["bb4:", "jump bb1", "bb5:", "return"],
    ];
    expect(loop_with_a_rare_call(), Global, &expected.concat());
}

#[test]
fn short_edge_code_runs_before_its_branch() {
    let (mut program, [_, a]) = start(0);
    let [edge, other] = [(); 2].map(|()| program.block(&[]));
    let merge = program.block(&[Ty::S32]);
    program.branch(a, edge, other);
    program.label(edge);
    let zero = program.make(CONSTANT, Ty::S32, 0);
    program.jump(merge, &[zero]);
    program.label(other);
    let mixed = program.binary(MIX, a, a);
    program.jump(merge, &[mixed]);
    let result = program.label(merge)[0];
    program.leave(&[(result, Role::use_in(R0))]);
    let expected = [
        &["r0 = constant 0", "branch r1, bb1", "jump bb2", "bb1:", "jump bb3"][..],
        &["bb2:", "r0 = mix r1, r1", "jump bb3", "bb3:", "return r0"],
    ];
    expect(program, Global, &expected.concat());
}

#[test]
fn a_saved_copy_leaves_the_argument_usable() {
    let (mut program, [a]) = start(1);
    program.call(&[(a, Role::use_in(R0))]);
    program.output(a);
    program.leave(&[]);
    expect(program, Global, &["r3 = copy r0", "call r0", "output r3", "return"]);
}

#[test]
fn an_address_to_call_keeps_out_of_the_registers_of_arguments() {
    let (mut program, []) = start(0);
    let address = program.make(INPUT, Ty::S32, 0);
    let argument = program.make(CONSTANT, Ty::S32, 1);
    program.call(&[(argument, Role::use_in(R0)), (address, Role::USE)]);
    program.leave(&[]);
    expect(program, Global, &["r1 = input 0", "r0 = constant 1", "call r0, r1", "return"]);
}

#[test]
fn slots_are_shared_unless_a_call_returns_twice() {
    for strategy in [Fast, Global] {
        for (calls_returns_twice, expected) in [(false, 1), (true, 3)] {
            let (mut program, []) = start(0);
            program.function.calls_returns_twice = calls_returns_twice;
            for _ in 0..3 {
                let value = program.make(INPUT, Ty::S32, 0);
                program.call(&[]);
                program.output(value);
            }
            program.leave(&[]);
            allocate(&mut program, strategy).unwrap();
            let slots = program.function.slots.values();
            assert_eq!(slots.filter(|slot| slot.kind == SlotKind::Spill).count(), expected);
        }
    }
}

#[test]
fn the_result_has_what_is_written_or_clobbered_and_no_more() {
    for strategy in [Fast, Global] {
        let (mut program, []) = start(2);
        program.call(&[]);
        program.leave(&[]);
        let caller_saved = program.registers.allocatable.without(program.registers.callee_saved);
        assert_eq!(allocate(&mut program, strategy), Ok(caller_saved | SPECIAL.units()));
    }
}

#[test]
fn impossible_inline_assembly_is_an_error() {
    let impossible = [
        &[Role::USE; 5][..],
        &[Role::Use(Place::Within(BYTE)); 4],
        &[Role::use_in(R0); 2],
        &[Role::def_in(R0); 2],
        &[Role::use_in(R0), Role::EarlyDef(Place::Fixed(R0))],
        &[Role::USE, Role::USE, Role::EARLY, Role::EARLY, Role::EARLY],
    ];
    for (roles, strategy) in impossible.iter().flat_map(|roles| [(roles, Fast), (roles, Global)]) {
        let (mut program, []) = start(0);
        let mut operand = |role: Role| match role.is_use() {
            true => (program.make(INPUT, Ty::S32, 0), role),
            false => (program.value(Ty::S32), role),
        };
        let items: Vec<_> = roles.iter().map(|&role| operand(role)).collect();
        let list = program.list(&items);
        program.push(op::INLINE_ASM, [list.into(), Operand::raw(0)]);
        program.leave(&[]);
        let error = allocate(&mut program, strategy).unwrap_err();
        assert_eq!(error, "inline assembly requires more registers than available");
    }
}

#[test]
fn a_value_is_copied_between_banks() {
    for strategy in [Fast, Global] {
        let (mut program, [uniform]) = start(0);
        program.registers = with_other_banks(program.registers, 8);
        let divergent = program.value(Sort(Ty::S32, LANE));
        let copy = Move { ty: Ty::S32, result: divergent.into(), value: uniform.into() };
        program.function.insts.push(copy.into());
        let mixed = program.binary(MIX, divergent, uniform);
        program.output(mixed);
        program.leave(&[]);
        expect(program, strategy, &["v0 = copy r0", "v0 = mix v0, r0", "output v0", "return"]);
    }
}

#[test]
fn a_run_goes_where_most_of_its_values_are() {
    for strategy in [Fast, Global] {
        let (mut program, []) = start(0);
        program.registers = with_other_banks(program.registers, 14);
        let [a, b, c] = [(); 3].map(|()| program.make(INPUT, Sort(Ty::S32, LANE), 0));
        let role = |position| Role::Use(Place::InRun(THREE_LANES, position));
        let list = program.list(&[(b, role(0)), (c, role(1)), (a, role(2))]);
        program.push(GROUP, [list.into()]);
        program.leave(&[]);
        let inputs = ["v0 = input 0", "v1 = input 0", "v2 = input 0"];
        let rest = ["v3 = copy v0", "group v1, v2, v3", "return"];
        expect(program, strategy, &[inputs, rest].concat());
    }
}

#[test]
fn a_use_that_may_be_a_slot_keeps_only_a_register_that_survives() {
    let (mut program, [lost, stored, _, saved]) = start(1);
    let [either, slot] = [Place::RegisterOrSlot, Place::Slot].map(Role::Use);
    program.call(&[(lost, either), (stored, slot), (saved, either)]);
    program.leave(&[]);
    let expected = ["spill r0, slot2", "spill r1, slot3", "call slot2, slot3, r3", "return"];
    expect(program, Fast, &expected);
}

#[test]
fn each_type_spills_to_a_slot_of_its_own_size() {
    use SlotKind::{Scalable, Spill};
    let sizes = [
        (V4S1, 2, Spill),
        (V64S1, 8, Spill),
        (Ty::V4S32, 16, Spill),
        (Ty::V4S32.scalable(), 16, Scalable),
        (V16S32, 64, Spill),
    ];
    for strategy in [Fast, Global] {
        let (mut program, []) = start(0);
        program.registers = with_other_banks(program.registers, 16);
        program.registers.callee_saved = RegSet::EMPTY;
        for (ty, ..) in sizes {
            let value = program.make(INPUT, ty, 0);
            program.call(&[]);
            program.output(value);
        }
        program.leave(&[]);
        allocate(&mut program, strategy).unwrap();
        let slots: Vec<_> = program.function.slots.values().skip(2).collect();
        assert_eq!(slots.len(), sizes.len());
        for (ty, bytes, kind) in sizes {
            assert!(slots.iter().any(|slot| (slot.bytes, slot.kind) == (bytes, kind)), "{ty}");
        }
    }
}

#[test]
fn clobbers_are_reported_in_a_bank_that_holds_no_value() {
    let (mut program, []) = start(0);
    program.registers = with_other_banks(program.registers, 8);
    program.call(&[]);
    program.leave(&[]);
    assert!(allocate(&mut program, Fast).unwrap().touches(PReg::new(FIRST_MASK)));
}
