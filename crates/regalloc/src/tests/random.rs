//! Random programs: irreducible loops, parameters, calls, landing pads, tables and high pressure.

use mir::{Block, ClassId, Inst, Operand, PReg, Place, Role, Ty, VReg, op};

use super::machine::*;
use super::program::Program;
use super::run::trace;
use crate::check::Original;
use crate::{Allocator, Strategy};

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Return,
    Jump,
    Branch,
    Switch,
    Indirect,
    /// Its second target is a landing pad.
    Invoke,
    AsmGoto,
}

struct Shape {
    exit: Exit,
    targets: Vec<usize>,
}

struct Generator {
    random: Random,
    program: Program,
    sorts: &'static [Sort],
    /// The classes of the runs that operands may ask for, each with the class of one register.
    runs: &'static [(ClassId, Sort)],
    /// The values whose definitions dominate the end of the stream.
    scope: Vec<VReg>,
}

fn shapes(random: &mut Random) -> (Vec<Shape>, Vec<bool>) {
    use Exit::*;
    let count = random.pick(&[1, 3, 6, 12, 30]);
    let is_pad: Vec<_> = (0..count).map(|index| index > 1 && random.below(10) == 0).collect();
    let mut shapes = Vec::new();
    for index in 0..count {
        let target = |random: &mut Random| {
            let first = if random.below(3) == 0 { 1 } else { index + 1 };
            let reach = random.pick(&[2, 4, count]);
            let choices: Vec<_> = (first..count).filter(|&t| !is_pad[t]).take(reach).collect();
            (!choices.is_empty()).then(|| random.pick(&choices))
        };
        let pad = (1..count).map(|step| (index + step) % count).find(|&target| is_pad[target]);
        let exits = [Jump, Jump, Jump, Branch, Branch, Branch, Switch, Indirect, Invoke, AsmGoto];
        let exit = if random.below(25) == 0 { Return } else { random.pick(&exits) };
        let wanted = match exit {
            Return => 0,
            Jump | Invoke => 1,
            Branch => 2,
            Switch | Indirect | AsmGoto => 2 + random.below(4),
        };
        let targets: Option<Vec<_>> = (0..wanted).map(|_| target(random)).collect();
        shapes.push(match (exit, targets, pad) {
            (_, None, _) => Shape { exit: Return, targets: Vec::new() },
            (Invoke, Some(targets), None) => Shape { exit: Jump, targets },
            (Invoke, Some(targets), Some(pad)) => Shape { exit, targets: vec![targets[0], pad] },
            (_, Some(targets), _) => Shape { exit, targets },
        });
    }
    (shapes, is_pad)
}

/// The blocks that can be reached without passing `avoided`, in reverse post-order.
fn reachable(shapes: &[Shape], avoided: usize) -> Vec<usize> {
    fn visit(shapes: &[Shape], block: usize, seen: &mut Vec<usize>, order: &mut Vec<usize>) {
        if !seen.contains(&block) {
            seen.push(block);
            shapes[block].targets.iter().for_each(|&target| visit(shapes, target, seen, order));
            order.insert(0, block);
        }
    }
    let mut order = Vec::new();
    visit(shapes, 0, &mut vec![avoided], &mut order);
    order
}

const S32: Sort = Sort::of(Ty::S32);
const S64: Sort = Sort::of(Ty::S64);
const F32: Sort = Sort::of(Ty::F32);
const F64: Sort = Sort::of(Ty::F64);
const V4S32: Sort = Sort::of(Ty::V4S32);
const DIVERGENT: Sort = Sort(Ty::S32, LANE);
const SHORT_RUNS: &[(ClassId, Sort)] =
    &[(TWO_LANES, DIVERGENT), (THREE_LANES, DIVERGENT), (ALIGNED_LANES, DIVERGENT)];

/// The values that a program has, its runs, and how many lanes leave room for any instruction.
type Mix = (&'static [Sort], &'static [(ClassId, Sort)], u8);

const MIXES: &[Mix] = &[
    (&[S32], &[], 14),
    (&[S32, S64], &[], 14),
    (&[S32, S64, F32, F64, V4S32], &[], 14),
    (&[F32, F64, V4S32], &[(TWO_DOUBLES, F64)], 14),
    (&[S32, Sort(Ty::S32, BYTE), S64], &[], 14),
    (&[S32, DIVERGENT, Sort::of(V4S1), Sort::of(V64S1)], SHORT_RUNS, 14),
    (&[S64, DIVERGENT, Sort(Ty::S64, TWO_LANES), Sort(Ty::V4S32, THREE_LANES)], SHORT_RUNS, 14),
    (
        &[DIVERGENT, Sort::of(V16S32), Sort(Ty::V4S32.scalable(), ALIGNED_LANES), V4S32],
        &[(EIGHT_LANES, DIVERGENT), (THREE_LANES, DIVERGENT)],
        40,
    ),
];

fn generate(seed: u64) -> Program {
    let mut random = Random(seed);
    let (words, saved) = random.pick(&[(5, 1), (6, 3), (7, 0), (14, 6)]);
    let registers = registers(words, saved, random.pick(&[5, 8]));
    let (sorts, runs, lanes) = random.pick(MIXES);
    let program = Program::new(with_other_banks(registers, lanes));
    let (shapes, is_pad) = shapes(&mut random);
    let mut generator = Generator { random, program, sorts, runs, scope: Vec::new() };
    generator.function(&shapes, &is_pad);
    generator.program
}

fn is_word(sort: Sort) -> bool {
    matches!(sort.1, WORD | BYTE)
}

impl Generator {
    fn function(&mut self, shapes: &[Shape], is_pad: &[bool]) {
        let mut blocks = Vec::new();
        for (index, &is_landing_pad) in is_pad.iter().enumerate() {
            let mut sources = shapes.iter().filter(|shape| shape.targets.contains(&index));
            let is_addressed = sources.clone().any(|shape| shape.exit == Exit::Indirect);
            let has_params = index > 0 && !is_addressed && sources.all(|s| s.exit != Exit::Invoke);
            let count = if has_params { self.random.pick(&[0, 0, 1, 2, 4, 12]) } else { 0 };
            let sorts: Vec<_> = (0..count).map(|_| self.random.pick(self.sorts)).collect();
            let block = self.program.block_of(&sorts);
            let data = &mut self.program.function.blocks[block];
            data.is_landing_pad = is_landing_pad;
            data.address_of = is_addressed.then_some(0);
            data.is_cold = self.random.below(8) == 0;
            blocks.push(block);
        }
        let order = self.layout(shapes);
        let mut defined: Vec<(Vec<usize>, Vec<VReg>)> = Vec::new();
        for &index in &order {
            let dominating = defined.iter().filter(|(bypassed, _)| !bypassed.contains(&index));
            self.scope = dominating.flat_map(|(_, values)| values).copied().collect();
            let inherited = self.scope.len();
            self.scope.extend(self.program.label(blocks[index]));
            if index == 0 || is_pad[index] {
                let results = self.in_registers(Self::result, Role::def_in);
                let list = self.program.list(&results);
                self.program
                    .push(if index == 0 { op::ENTRY } else { op::LANDING_PAD }, [list.into()]);
                self.scope.extend(results.iter().map(|result| result.0));
            }
            for _ in 0..self.random.pick(&[0, 2, 5, 20]) {
                self.instruction();
            }
            let targets: Vec<_> = shapes[index].targets.iter().map(|&t| blocks[t]).collect();
            self.exit(shapes[index].exit, &targets);
            defined.push((reachable(shapes, index), self.scope.split_off(inherited)));
        }
    }

    /// The reachable blocks, each after at least one of its predecessors.
    fn layout(&mut self, shapes: &[Shape]) -> Vec<usize> {
        if self.random.below(2) == 0 {
            return reachable(shapes, usize::MAX);
        }
        let (mut order, mut ready) = (Vec::new(), vec![0]);
        while !ready.is_empty() {
            let block = ready.swap_remove(self.random.below(ready.len()));
            if !order.contains(&block) {
                order.push(block);
                ready.extend(&shapes[block].targets);
            }
        }
        order
    }

    fn result(&mut self, sort: Sort) -> VReg {
        self.program.value(sort)
    }

    /// A value of the class of `sort`, most often a recent one.
    fn operand(&mut self, sort: Sort) -> VReg {
        let values = self.scope.iter().rev().copied();
        let values = values.filter(|&vreg| self.program.sort(vreg).1 == sort.1);
        let values: Vec<_> = values.take(self.random.pick(&[2, 6, 100])).collect();
        if values.is_empty() || self.random.below(10) == 0 {
            let opcode = self.random.pick(&[CONSTANT, INPUT]);
            return self.program.make(opcode, sort, self.random.below(4) as i32);
        }
        self.random.pick(&values)
    }

    /// Some values, each fixed to a register of its own.
    fn in_registers(
        &mut self,
        value: fn(&mut Self, Sort) -> VReg,
        role: fn(PReg) -> Role,
    ) -> Vec<(VReg, Role)> {
        let mut words = vec![PReg::new(0), PReg::new(1), PReg::new(2), PReg::new(3), SPECIAL];
        let mut next = [FIRST_FLOAT, FIRST_LANE + self.random.below(2) as u8, FIRST_MASK];
        let mut items = Vec::new();
        for _ in 0..self.random.below(5) {
            let sort = self.random.pick(self.sorts);
            let register = if is_word(sort) {
                words.swap_remove(self.random.below(words.len()))
            } else {
                let class = &ISA.classes[sort.1.index()];
                let next = &mut next[usize::from(class.bank)];
                let unit = next.next_multiple_of(1 << class.log2_units);
                *next = unit + class.width();
                PReg::run(unit, class.width())
            };
            items.push((value(self, sort), role(register)));
        }
        items
    }

    fn instruction(&mut self) {
        let sort = self.random.pick(self.sorts);
        let general = [CONSTANT, INPUT, OUTPUT, MIX, MIX, SUB, ADD, PAIR, WIDE, CALL, op::COPY];
        let opcode = match self.random.below(12) {
            0 => op::INLINE_ASM,
            1..4 if is_word(sort) => self.random.pick(&[MUL, SHIFT, DIVIDE, SET, THROUGH]),
            4 if !self.runs.is_empty() => GROUP,
            _ => self.random.pick(&general),
        };
        let results = match opcode {
            CONSTANT | INPUT => vec![self.program.make(opcode, sort, self.random.below(9) as i32)],
            CALL => self.call(None),
            GROUP => self.group(),
            op::INLINE_ASM => self.statement(Operand::NONE),
            _ => {
                let crosses = matches!(opcode, op::COPY | MIX) && self.random.below(2) == 0;
                let source = if crosses { self.random.pick(self.sorts) } else { sort };
                let (mut inst, mut results) = (Inst::new(opcode, sort.0.aux(), []), Vec::new());
                for (index, role) in ISA.descriptor(opcode).roles.into_iter().enumerate() {
                    if role.is_use() {
                        inst.operands[index] = self.operand(source).into();
                    } else if role.is_def() {
                        results.push(self.result(sort));
                        inst.operands[index] = results[index].into();
                    }
                }
                self.program.function.insts.push(inst);
                results
            }
        };
        self.scope.extend(results);
    }

    /// An instruction that reads a run, perhaps writes one, and reads one more value.
    fn group(&mut self) -> Vec<VReg> {
        let (class, sort) = self.random.pick(self.runs);
        let positions = 0..ISA.classes[class.index()].length;
        let (mut items, mut results) = (Vec::new(), Vec::new());
        for position in positions.clone() {
            items.push((self.operand(sort), Role::Use(Place::InRun(class, position))));
        }
        let kind = self.random.below(4);
        for position in positions {
            let role = match kind {
                0 => Role::Def(Place::InRun(class, position)),
                1 => Role::EarlyDef(Place::InRun(class, position)),
                2 => Role::Reuse(position),
                _ => break,
            };
            let result = self.result(sort);
            items.push((result, role));
            results.push(result);
        }
        items.push((self.operand(sort), Role::USE));
        let list = self.program.list(&items);
        self.program.push(GROUP, [list.into()]);
        results
    }

    fn call(&mut self, landing_pad: Option<Block>) -> Vec<VReg> {
        let mut items = self.in_registers(Self::operand, Role::use_in);
        if self.random.below(3) == 0 {
            items.push((self.operand(S32), Role::USE));
        }
        for _ in 0..self.random.pick(&[0, 0, 2, 9]) {
            let place = self.random.pick(&[Place::Slot, Place::RegisterOrSlot]);
            let sort = self.random.pick(self.sorts);
            items.push((self.operand(sort), Role::Use(place)));
        }
        let results = self.in_registers(Self::result, Role::def_in);
        items.extend(&results);
        let list = self.program.call(&items);
        self.program.function.lists[list].landing_pad = landing_pad;
        results.iter().map(|result| result.0).collect()
    }

    fn statement(&mut self, targets: Operand) -> Vec<VReg> {
        let (mut items, mut results) = (Vec::new(), Vec::new());
        for _ in 0..self.random.below(4) {
            let sort = self.random.pick(self.sorts);
            let narrow = if is_word(sort) { Place::Within(BYTE) } else { Place::Any };
            let place = self.random.pick(&[Place::Any, narrow]);
            let role = match self.random.below(4) {
                0 => Role::Def(place),
                1 => Role::EarlyDef(place),
                kind => {
                    items.push((self.operand(sort), Role::Use(place)));
                    if kind == 2 {
                        continue;
                    }
                    Role::Reuse(items.len() as u8 - 1)
                }
            };
            let result = self.result(sort);
            items.push((result, role));
            results.push(result);
        }
        let list = self.program.list(&items);
        self.program.function.lists[list].clobbers = PReg::new(4).units();
        self.program.push(op::INLINE_ASM, [list.into(), Operand::raw(0), targets]);
        results
    }

    fn jump(&mut self, target: Block) {
        let params = self.program.function.blocks[target].params();
        let arguments: Vec<_> = params.map(|p| self.operand(self.program.sort(p))).collect();
        self.program.jump(target, &arguments);
    }

    fn exit(&mut self, exit: Exit, targets: &[Block]) {
        if exit == Exit::Jump {
            return self.jump(targets[0]);
        }
        // Only a plain jump passes arguments, so other edges to parameters get a block.
        let mut edges = Vec::new();
        let mut direct = targets.to_vec();
        for target in &mut direct {
            if self.program.function.blocks[*target].param_count > 0 {
                let edge = self.program.block(&[]);
                edges.push((edge, std::mem::replace(target, edge)));
            }
        }
        match exit {
            Exit::Return | Exit::Jump => {
                let items = self.in_registers(Self::operand, Role::use_in);
                self.program.leave(&items);
            }
            Exit::Branch => {
                let condition = self.operand(S32);
                self.program.branch(condition, direct[0], direct[1]);
            }
            Exit::Switch | Exit::Indirect => {
                let (scratch, index) = (self.result(S32), self.operand(S32));
                let table = self.program.function.add_table(direct);
                self.program.push(SWITCH, [scratch.into(), index.into(), table.into()]);
            }
            Exit::Invoke => {
                let results = self.call(Some(direct[1]));
                // The results exist only on the normal edge, so only a block on it may use them.
                let edge = self.program.block(&[]);
                let target = if self.random.below(2) == 0 { direct[0] } else { edge };
                self.program.jump(target, &[]);
                if target == edge {
                    self.program.label(edge);
                    results.into_iter().for_each(|result| self.program.output(result));
                    self.program.jump(direct[0], &[]);
                }
            }
            Exit::AsmGoto => {
                let table = self.program.function.add_table(direct[1..].iter().copied());
                let results = self.statement(table.into());
                self.scope.extend(results);
                self.program.jump(direct[0], &[]);
            }
        }
        for (edge, target) in edges {
            self.program.label(edge);
            self.jump(target);
        }
    }
}

fn traces(program: &Program) -> [Vec<u64>; 2] {
    [0, 1].map(|seed| trace(&program.function, seed))
}

/// `REGALLOC_SEEDS` asks for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("REGALLOC_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn allocations_are_proven_and_behave_the_same(strategy: Strategy) {
    let mut allocator = Allocator::default();
    for seed in seeds(1000) {
        let mut program = generate(seed);
        mir::verify(&program.function, &ISA, mir::Form::Selected).unwrap();
        let expected = (seed % 8 == 0).then(|| traces(&program));
        let registers = program.registers;
        if let Err(fault) = allocator.run(
            &mut program.function,
            &ISA,
            &registers,
            strategy,
            true,
            &mut mir::Rewriter::default(),
        ) {
            panic!("seed {seed}: {fault}\n{}\n{}", generate(seed).text(), program.text());
        }
        mir::verify(&program.function, &ISA, mir::Form::Allocated).unwrap();
        assert!(expected.is_none_or(|expected| expected == traces(&program)), "seed {seed}");
    }
}

#[test]
fn fast_allocations_are_proven_and_behave_the_same() {
    allocations_are_proven_and_behave_the_same(Strategy::Fast);
}

#[test]
fn global_allocations_are_proven_and_behave_the_same() {
    allocations_are_proven_and_behave_the_same(Strategy::Global);
}

/// Drops or delays an inserted instruction, or changes a register or a slot.
fn corrupt(program: &mut Program, random: &mut Random) {
    let function = &mut program.function;
    let index = random.below(function.insts.len());
    let inst = &mut function.insts[index];
    let is_inserted = matches!(inst.opcode, op::COPY | op::SPILL | op::RELOAD);
    let operand = &mut inst.operands[random.below(2)];
    match (random.below(3), operand.preg(), operand.slot()) {
        (0, ..) if is_inserted => _ = function.insts.remove(index),
        (1, ..) if is_inserted => function.insts.swap(index, index + 1),
        (_, Some(register), _) => {
            let unit = register.unit() ^ 1 << register.log2_units();
            *operand = PReg::run(unit, register.width()).into();
        }
        (_, _, Some(_)) => {
            *operand = random.pick(&function.slots.keys().collect::<Vec<_>>()).into();
        }
        _ => {}
    }
}

#[test]
fn the_checker_rejects_every_corruption_that_changes_behaviour() {
    let (mut allocator, mut harmful) = (Allocator::default(), 0);
    for seed in seeds(60) {
        let mut program = generate(seed);
        let (original, registers) = (Original::of(&program.function), program.registers);
        let strategy = [Strategy::Fast, Strategy::Global][seed as usize % 2];
        let written = allocator
            .run(
                &mut program.function,
                &ISA,
                &registers,
                strategy,
                false,
                &mut mir::Rewriter::default(),
            )
            .unwrap();
        let (insts, expected) = (program.function.insts.clone(), traces(&program));
        let mut random = Random(seed);
        for _ in 0..12 {
            program.function.insts.clone_from(&insts);
            corrupt(&mut program, &mut random);
            let verdict = original.check(&program.function, &ISA, &registers, written);
            let is_whole = mir::verify(&program.function, &ISA, mir::Form::Allocated).is_ok();
            if !is_whole || traces(&program) != expected {
                assert!(verdict.is_err(), "seed {seed}\n{}", program.text());
                harmful += 1;
            }
        }
    }
    assert!(harmful > 100, "only {harmful} corruptions changed anything");
}
