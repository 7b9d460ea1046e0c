//! Leaves a function with one return, with only branches of two ways, whose targets have no other
//! predecessor, and with loops that have one entry.

use std::ops::Range;

use basis::{Error, Result};
use cranelift_entity::EntityRef;
use mir::generic::{Branch, Call, Jump, Label, Return, TableJump};
use mir::{Block, BlockData, Comparison, Cond, Function, Inst, Operand, Rewriter, Role, Ty, op};
use structure::{Nesting, Structurer};

use crate::inst::ISA;
use crate::special::Special;

#[derive(Default)]
pub struct Shaper {
    structurer: Structurer,
    nesting: Nesting,
    /// The blocks that were added to give loops one entry.
    pub dispatchers: Range<usize>,
}

impl Shaper {
    /// Gives the block that returns.
    pub fn run(&mut self, function: &mut Function, rewriter: &mut Rewriter) -> Result<Block> {
        let exit = join_returns(function, rewriter);
        let count = function.blocks.len();
        let structured = self.structurer.run(function, &ISA, None, &mut self.nesting);
        if structured.is_err() || !self.nesting.keeps_dominance {
            return Err(Error::new("loops that have several entries nest too deeply"));
        }
        self.dispatchers = count..function.blocks.len();
        if count > 2 {
            split_edges(function, rewriter);
        }
        Ok(exit)
    }
}

struct Writer<'a> {
    function: &'a mut Function,
    origin: u32,
}

impl Writer<'_> {
    fn push(&mut self, inst: impl Into<Inst>) {
        self.function.insts.push(Inst { origin: self.origin, ..inst.into() });
    }

    fn new_block(&mut self) -> Block {
        self.function.blocks.push(BlockData::default())
    }

    fn jump(&mut self, target: Block, arguments: impl IntoIterator<Item = Operand>) {
        let list = self.function.add_list(arguments.into_iter().map(|it| (it, Role::USE)));
        self.push(Jump {
            arguments: (self.function.blocks[target].param_count > 0).then_some(list),
            target,
        });
    }

    /// Passes zeros for values that nothing will read.
    fn jump_without_values(&mut self, target: Block) {
        self.jump(target, self.function.blocks[target].params().map(|_| Operand::ZERO));
    }

    /// Ends the block, and starts the one that is reached if the test holds. Gives the other.
    fn fork(&mut self, cond: Cond, ty: Ty, a: Operand, b: Operand) -> Block {
        let [target, other] = [self.new_block(), self.new_block()];
        self.push(Branch { test: Comparison { cond, ty }, a, b, target });
        self.jump(other, []);
        self.push(Label { block: target });
        other
    }

    /// Lanes may hold different callees, so each that any has is called in turn. The call is inside
    /// the loop, since after it the lanes would have met again.
    fn call_each(&mut self, call @ Call { list, callee, .. }: Call) {
        let [head, join] = [self.new_block(), self.new_block()];
        let mut results = Vec::new();
        for item in self.function.lists[list].range() {
            if let (result, Role::Def(_)) = self.function.list_items[item]
                && let Some(result) = result.vreg()
            {
                let data = &mut self.function.blocks[join];
                (data.first_param, data.param_count) =
                    (result.as_u32() - data.param_count, data.param_count + 1);
                results.push(self.function.vregs.push(self.function.vregs[result]).into());
                self.function.list_items[item].0 = results[results.len() - 1];
            }
        }
        self.jump(head, []);
        self.push(Label { block: head });
        let first = self.function.vregs.push(Ty::S64).into();
        self.push(Special::First.inst(Ty::S64, first, &[callee]));
        let block = self.fork(Cond::Eq, Ty::S64, callee, first);
        self.push(Call { callee: first, ..call });
        self.jump(join, results);
        self.push(Label { block });
        self.jump_without_values(join);
        self.push(Label { block: join });
        let block = self.fork(Cond::Ne, Ty::S64, callee, first);
        self.jump(head, []);
        self.push(Label { block });
    }

    /// Each run is the first index that leads to a block.
    fn search(&mut self, index: Operand, runs: &[(usize, Block)]) {
        let (below, above) = runs.split_at(runs.len() / 2);
        if below.is_empty() {
            return self.jump(above[0].1, []);
        }
        let bound = self.function.int(above[0].0 as i64);
        let block = self.fork(Cond::Ult, Ty::S32, index, bound);
        self.search(index, below);
        self.push(Label { block });
        self.search(index, above);
    }
}

/// Lanes that reach an `unreachable` return too, so that the wave is never left without any.
fn join_returns(function: &mut Function, rewriter: &mut Rewriter) -> Block {
    let old = &*rewriter.take(function);
    let model = old.iter().find_map(Inst::view::<Return>);
    let roles: Vec<_> =
        model.map_or(&[][..], |it| function.items(it.list)).iter().map(|it| it.1).collect();
    let first_param = function.vregs.len() as u32;
    let exit = function.blocks.push(BlockData {
        first_param,
        param_count: roles.len() as u32,
        ..BlockData::default()
    });
    let results = roles.into_iter().map(|role| {
        let is_wide =
            matches!(role, Role::Use(mir::Place::Fixed(register)) if register.width() == 2);
        (function.vregs.push(if is_wide { Ty::S64 } else { Ty::S32 }).into(), role)
    });
    let results: Vec<_> = results.collect();
    let mut writer = Writer { function, origin: Inst::NO_ORIGIN };
    for inst in old {
        writer.origin = inst.origin;
        if let Some(Return { list, .. }) = inst.view() {
            writer
                .jump(exit, writer.function.items(list).iter().map(|it| it.0).collect::<Vec<_>>());
        } else if inst.opcode == op::UNREACHABLE {
            writer.jump_without_values(exit);
        } else if let Some(call) = inst.view::<Call>().filter(|it| it.callee.vreg().is_some()) {
            writer.call_each(call);
        } else {
            writer.push(*inst);
        }
    }
    let list = writer.function.add_list(results);
    writer.push(Label { block: exit });
    writer.push(Return { list, popped_bytes: 0 });
    exit
}

/// Also makes a search of each table.
fn split_edges(function: &mut Function, rewriter: &mut Rewriter) {
    let old = &*rewriter.take(function);
    let mut edges = vec![0u32; function.blocks.len()];
    old.iter().for_each(|inst| function.for_each_target(&ISA, inst, |to| edges[to.index()] += 1));
    let mut writer = Writer { function, origin: Inst::NO_ORIGIN };
    let mut rest = old;
    while let [inst, after @ ..] = rest {
        (writer.origin, rest) = (inst.origin, after);
        if let Some(TableJump { value, table, .. }) = inst.view() {
            let mut runs: Vec<_> =
                writer.function.table(table).iter().copied().enumerate().collect();
            runs.dedup_by_key(|run| run.1);
            writer.search(value, &runs);
        } else if let Some(branch @ Branch { target, .. }) = inst.view() {
            let ends = [target, after[0].parts::<Jump>().target];
            let [taken, other] =
                ends.map(|end| if edges[end.index()] > 1 { writer.new_block() } else { end });
            writer.push(Branch { target: taken, ..branch });
            writer.push(Jump { arguments: None, target: other });
            for (block, end) in [taken, other].into_iter().zip(ends).filter(|it| it.0 != it.1) {
                writer.push(Label { block });
                writer.jump(end, []);
            }
            rest = &after[1..];
        } else {
            writer.push(*inst);
        }
    }
}
