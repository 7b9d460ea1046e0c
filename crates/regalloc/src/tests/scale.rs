//! Shapes on which a quadratic step, in an allocator or the checker, would never finish.

use mir::{Block, PReg, RegSet, Role, Ty, VReg};

use super::machine::{self, INPUT, ISA, MIX, SWITCH};
use super::program::Program;
use crate::{Allocator, Strategy};

const SIZE: usize = 10_000;

fn inputs(program: &mut Program, count: usize) -> Vec<VReg> {
    (0..count).map(|_| program.make(INPUT, Ty::S32, 0)).collect()
}

fn blocks(program: &mut Program, count: usize) -> Vec<Block> {
    (0..count).map(|_| program.block(&[])).collect()
}

/// Allocates and proves the function, which must not grow by more than a constant factor.
fn stays_in_proportion(build: fn(&mut Program)) {
    for strategy in [Strategy::Fast, Strategy::Global] {
        let mut program = Program::new(machine::registers(7, 3, 2));
        let entry = program.block(&[]);
        program.label(entry);
        build(&mut program);
        program.leave(&[]);
        let Program { mut function, registers } = program;
        let size = function.insts.len() + function.list_items.len();
        Allocator::default()
            .run(&mut function, &ISA, &registers, strategy, true, &mut mir::Rewriter::default())
            .unwrap();
        assert!(function.insts.len() <= 3 * size);
    }
}

#[test]
fn many_values_live_through_many_merges() {
    stays_in_proportion(|program| {
        let values = inputs(program, SIZE);
        for pair in blocks(program, 2 * SIZE).chunks(2) {
            program.branch(values[0], pair[0], pair[1]);
            program.label(pair[0]);
            program.jump(pair[1], &[]);
            program.label(pair[1]);
        }
        values.into_iter().for_each(|value| program.output(value));
    });
}

#[test]
fn many_values_live_along_a_chain_of_exits() {
    stays_in_proportion(|program| {
        let values = inputs(program, SIZE);
        let exit = program.block(&[]);
        for (block, value) in blocks(program, SIZE).into_iter().zip(values) {
            program.branch(value, exit, block);
            program.label(block);
        }
        program.jump(exit, &[]);
        program.label(exit);
    });
}

#[test]
fn many_parameters_rotate() {
    stays_in_proportion(|program| {
        let values = inputs(program, SIZE);
        let header = program.block(&[Ty::S32; SIZE]);
        let [latch, exit] = [(); 2].map(|()| program.block(&[]));
        program.jump(header, &values);
        let mut params = program.label(header);
        program.branch(params[0], latch, exit);
        program.label(latch);
        params.rotate_left(1);
        program.jump(header, &params);
        program.label(exit);
    });
}

#[test]
fn a_dispatch_loop_has_many_cases() {
    stays_in_proportion(|program| {
        let values = inputs(program, 6);
        let header = program.block(&[Ty::S32]);
        let cases = blocks(program, SIZE);
        program.jump(header, &values[..1]);
        let state = program.label(header)[0];
        let (scratch, table) = (program.value(Ty::S32), program.function.add_table(cases.clone()));
        program.push(SWITCH, [scratch.into(), state.into(), table.into()]);
        for (index, &case) in cases[1..].iter().enumerate() {
            program.label(case);
            if index % 4 == 0 {
                program.call(&[]);
            }
            let next = program.binary(MIX, state, values[index % values.len()]);
            program.jump(header, &[next]);
        }
        program.label(cases[0]);
    });
}

#[test]
fn a_value_has_many_separate_regions() {
    stays_in_proportion(|program| {
        program.registers.callee_saved = RegSet::EMPTY;
        let value = inputs(program, 1)[0];
        for block in blocks(program, SIZE) {
            program.output(value);
            program.jump(block, &[]);
            program.label(block);
            program.call(&[(value, Role::use_in(PReg::new(0)))]);
        }
    });
}

#[test]
fn loops_nest_deeply() {
    stays_in_proportion(|program| {
        let value = inputs(program, 1)[0];
        let headers = blocks(program, SIZE);
        for &header in &headers {
            program.jump(header, &[]);
            program.label(header);
        }
        for (latch, header) in blocks(program, SIZE).into_iter().zip(headers.into_iter().rev()) {
            program.branch(value, header, latch);
            program.label(latch);
        }
    });
}
