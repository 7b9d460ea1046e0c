//! Rewrites a function so that its blocks follow the [route of the wave](super::graph).
//!
//! The lanes that wait at a block are a mask, which is a value like any other. Each block gets a
//! *gate* before it, whose parameters join the masks and the scalars that arrive, and which puts the
//! block's own lanes in `exec`. Where every edge to a gate has its active lanes heading for one
//! block, the gate also makes them wait there, so that the edges need no code.
//!
//! ```text
//! 0: split on c to 1, 2     0: %2 = lanes without c;  exec &= ~%2
//! 1: jump 3                 1: if exec == 0 goto 2;  ...
//! 2: jump 3                 2: %3 = exec;  exec = %2;  if exec == 0 goto 3;  ...
//! 3:                        3: exec |= %3
//! ```

use basis::{Error, Result};
use cranelift_entity::EntityRef;
use mir::flow::NEVER;
use mir::generic::{Jump, Label};
use mir::{
    Block, BlockData, Cond, Function, Inst, Operand, Rewriter, Role, Traits, Ty, VReg, op,
    positions,
};
use smallvec::SmallVec;

use super::Hidden;
use super::graph::{Graph, Heading, Node};
use crate::inst::{self, Access, Branch, Compare, ISA, Known, Modifiers, Op, Test};
use crate::regs::{self, Bank};
use crate::space::Space;

const EXEC: Operand = Operand::register(regs::EXEC);

/// A block of no more instructions runs without lanes sooner than it is skipped.
const SHORT: usize = 6;

/// In order, the blocks at which lanes wait, each with their mask.
#[derive(Clone, Default)]
struct Masks(SmallVec<[(u32, Operand); 4]>);

impl Masks {
    fn get(&self, node: u32) -> Option<Operand> {
        self.0.binary_search_by_key(&node, |it| it.0).ok().map(|at| self.0[at].1)
    }

    fn set(&mut self, node: u32, mask: Operand) {
        match self.0.binary_search_by_key(&node, |it| it.0) {
            Ok(at) => self.0[at].1 = mask,
            Err(at) => self.0.insert(at, (node, mask)),
        }
    }
}

/// An edge of the route.
struct Arrival<'a> {
    /// The position of its jump, which has yet to get its arguments.
    jump: usize,
    scalars: &'a [Operand],
    masks: Masks,
}

struct Sequencer<'a> {
    function: &'a mut Function,
    hidden: &'a Hidden,
    graph: &'a Graph,
    old: &'a [Inst],
    /// By node.
    arrivals: Vec<Vec<Arrival<'a>>>,
    first_gate: usize,
    /// By scalar parameter, what has taken its place.
    renamed: Vec<Operand>,
    /// Stands for a mask that an edge lacks.
    no_lanes: Operand,
    origin: u32,
}

pub(super) fn run(
    function: &mut Function,
    hidden: &Hidden,
    graph: &mut Graph,
    rewriter: &mut Rewriter,
) -> Result<()> {
    bypass_empty_blocks(function, hidden);
    graph.build(function);
    for node in &mut graph.nodes {
        let branch = function.insts[node.insts.end - 2].view::<Branch>();
        node.is_divergent = branch.is_some_and(|it| it.modifiers.contains(Modifiers::DIVERGES));
    }
    graph.route()?;

    let (old, first_gate) = (&*rewriter.take(function), function.blocks.len());
    graph.nodes.iter().for_each(|_| _ = function.blocks.push(BlockData::default()));
    let no_lanes = function.add_vreg(Ty::S32, Bank::Mask.class(Ty::S32)).into();
    let mut sequencer = Sequencer {
        renamed: function.vregs.keys().map(Operand::from).collect(),
        arrivals: graph.nodes.iter().map(|_| Vec::new()).collect(),
        function,
        hidden,
        graph,
        old,
        first_gate,
        no_lanes,
        origin: Inst::NO_ORIGIN,
    };
    (0..graph.nodes.len())
        .filter(|&it| graph.nodes[it].is_reached)
        .try_for_each(|it| sequencer.block(it))
}

/// An edge that the allocator has given no code needs no block at which lanes would wait.
fn bypass_empty_blocks(function: &mut Function, hidden: &Hidden) {
    // A block that has not been seen yet is a loop's header. That and its latch have to stay.
    let mut destinations = vec![None; function.blocks.len()];
    let mut is_header = vec![false; function.blocks.len()];
    let is_plain = |block: Block| {
        hidden.arguments[block.index()].is_empty() && hidden.params[block.index()].is_empty()
    };
    for code in function.insts.chunk_by_mut(|_, next| next.opcode != op::LABEL).rev() {
        let Label { block } = code[0].parts();
        destinations[block.index()] = Some(block);
        let (is_empty, exits) = (code.len() == 2, code.len() - 2);
        for inst in &mut code[exits..] {
            if let Some(jump @ Jump { target, .. }) = inst.view() {
                let Some(further) = destinations[target.index()].filter(|_| target != block) else {
                    is_header[target.index()] = true;
                    continue;
                };
                inst.replace(Jump { target: further, ..jump });
                if is_empty && is_plain(block) && !is_header[block.index()] {
                    destinations[block.index()] = Some(further);
                }
            } else if let Some(branch @ Branch { target, .. }) = inst.view() {
                inst.replace(Branch {
                    target: destinations[target.index()].unwrap_or(target),
                    ..branch
                });
            }
        }
    }
}

/// Whether it does nothing wrong, and little that is slow, if no lane is active.
fn is_harmless(inst: &Inst) -> bool {
    match inst.view() {
        Some(Access { transfer, .. }) => transfer.space != Space::Constant,
        None => {
            !ISA.descriptor(inst.opcode).is(Traits::EFFECT) && Op::of(inst) != Some(Op::AddressOf)
        }
    }
}

impl<'a> Sequencer<'a> {
    fn push(&mut self, inst: impl Into<Inst>) {
        self.function.insts.push(Inst { origin: self.origin, ..inst.into() });
    }

    fn label(&self, index: u32) -> Block {
        self.graph.flow.nodes[index as usize].block
    }

    fn gate_of(&self, index: u32) -> Block {
        Block::new(self.first_gate + index as usize)
    }

    fn renamed(&self, operand: Operand) -> Operand {
        operand.vreg().and_then(|vreg| self.renamed.get(vreg.index()).copied()).unwrap_or(operand)
    }

    fn new_mask(&mut self) -> Operand {
        self.function.add_vreg(Ty::S32, Bank::Mask.class(Ty::S32)).into()
    }

    fn mask<const N: usize>(&mut self, op: Op, sources: [Operand; N]) -> Operand {
        let result = self.new_mask();
        self.push(inst::alu(op, result, sources));
        result
    }

    /// Gives a block one more parameter, which is like `model`.
    fn add_param(&mut self, block: Block, model: Option<VReg>) -> Operand {
        let like = |it| (self.function.vregs[it], self.function.class_of(&ISA, it));
        let (ty, class) = model.map_or((Ty::S32, Bank::Mask.class(Ty::S32)), like);
        let param = self.function.add_vreg(ty, class);
        let data = &mut self.function.blocks[block];
        (data.first_param, data.param_count) =
            (param.as_u32() - data.param_count, data.param_count + 1);
        param.into()
    }

    fn jump_with(&mut self, target: Block, arguments: &[Operand]) -> Jump {
        let items = arguments.iter().map(|&it| (it, Role::USE));
        Jump { arguments: (!arguments.is_empty()).then(|| self.function.add_list(items)), target }
    }

    fn block(&mut self, index: usize) -> Result<()> {
        let (graph, old) = (self.graph, self.old);
        let (node, block) = (&graph.nodes[index], self.label(index as u32));
        let exit = match old[node.insts.end - 2].view::<Branch>() {
            Some(_) => node.insts.end - 2,
            None => node.insts.end - 1,
        };
        let code = &old[node.insts.start + 1..exit];
        self.origin = old[node.insts.start].origin;
        let mut masks = Masks::default();
        if index > 0 {
            masks = self.gate(index)?;
            let is_short = code.len() <= SHORT
                && node.next == [node.guard, NEVER]
                && code.iter().all(is_harmless);
            if node.guard != NEVER && !is_short {
                self.guard(node.guard, &masks);
            }
            self.enter(index, &mut masks);
        }
        self.push(Label { block });
        code.iter().for_each(|inst| self.copy(*inst));
        self.origin = old[exit].origin;
        if index == 0 {
            self.push(Known { op: Op::Constant, result: self.no_lanes, value: Operand::ZERO });
        }
        self.leave(index as u32, old[exit], masks);
        Ok(())
    }

    fn copy(&mut self, mut inst: Inst) {
        for at in positions(ISA.descriptor(inst.opcode).uses) {
            inst.operands[at] = self.renamed(inst.operands[at]);
        }
        for at in self
            .function
            .list_of(&ISA, &inst)
            .map_or(0..0, |list| self.function.lists[list].range())
        {
            self.function.list_items[at].0 = self.renamed(self.function.list_items[at].0);
        }
        self.function.insts.push(inst);
    }

    /// Joins what arrives, and makes the block's own lanes the active ones.
    fn gate(&mut self, index: usize) -> Result<Masks> {
        let (node, gate, hidden) =
            (&self.graph.nodes[index], self.gate_of(index as u32), self.hidden);
        let (arrivals, params) = (
            std::mem::take(&mut self.arrivals[index]),
            &hidden.params[self.label(index as u32).index()],
        );
        if node.is_awaited && !params.is_empty() {
            return Err(Error::new(
                "internal error: lanes wait at a block that has a scalar parameter",
            ));
        }
        let mut passed = vec![Vec::new(); arrivals.len()];
        let mut join = |this: &mut Self, model, value_of: &dyn Fn(&Self, &Arrival) -> Operand| {
            let first = value_of(this, &arrivals[0]);
            if arrivals.iter().all(|it| value_of(this, it) == first) {
                return first;
            }
            passed.iter_mut().zip(&arrivals).for_each(|(list, it)| list.push(value_of(this, it)));
            this.add_param(gate, model)
        };
        for (at, &param) in params.iter().enumerate() {
            let value_of = |this: &Self, it: &Arrival| {
                it.scalars.get(at).map_or(Operand::NONE, |&it| this.renamed(it))
            };
            self.renamed[param.index()] = join(self, Some(param), &value_of);
        }
        let mut masks = Masks::default();
        for &(waited, _) in arrivals.iter().flat_map(|it| &it.masks.0) {
            if masks.get(waited).is_none() {
                masks.set(
                    waited,
                    join(self, None, &|this, it| it.masks.get(waited).unwrap_or(this.no_lanes)),
                );
            }
        }
        for (arrival, arguments) in arrivals.iter().zip(passed) {
            let jump = self.jump_with(gate, &arguments);
            self.function.insts[arrival.jump].replace(jump);
        }

        self.push(Label { block: gate });
        let own = masks.get(index as u32);
        masks.0.retain(|it| it.0 != index as u32);
        match (node.heading, own) {
            (Heading::To(other), _) if other != index as u32 => {
                self.make_wait(&mut masks, other, EXEC);
                self.push(inst::alu(Op::Move, EXEC, [own.unwrap_or(Operand::ZERO)]));
            }
            (_, Some(own)) => self.push(inst::alu(Op::SOr, EXEC, [EXEC, own])),
            (_, None) => {}
        }
        Ok(masks)
    }

    fn make_wait(&mut self, masks: &mut Masks, node: u32, lanes: Operand) {
        let all = match masks.get(node) {
            Some(earlier) => self.mask(Op::SOr, [earlier, lanes]),
            None if lanes == EXEC => self.mask(Op::Move, [lanes]),
            None => lanes,
        };
        masks.set(node, all);
    }

    /// Ends the block with a branch, and starts the one that it leads to. Gives the other.
    fn fork(&mut self, branch: Branch) -> Block {
        let [taken, other] = [(); 2].map(|()| self.function.blocks.push(BlockData::default()));
        self.copy(Inst { origin: self.origin, ..Branch { target: taken, ..branch }.into() });
        self.push(Jump { arguments: None, target: other });
        self.push(Label { block: taken });
        other
    }

    fn guard(&mut self, next: u32, masks: &Masks) {
        let (op, modifiers, test) = (Op::BranchExec, Modifiers::empty(), Test::words(Cond::Eq));
        let target = self.gate_of(next);
        let block =
            self.fork(Branch { op, modifiers, target, a: Operand::NONE, b: Operand::NONE, test });
        self.arrive(next, &[], masks.clone());
        self.push(Label { block });
    }

    /// Jumps to the block itself. That of a loop has parameters for what its latch passes too.
    fn enter(&mut self, index: usize, masks: &mut Masks) {
        let (node, block, hidden) =
            (&self.graph.nodes[index], self.label(index as u32), self.hidden);
        let mut arguments = Vec::new();
        if node.latch != NEVER {
            for &param in &hidden.params[block.index()] {
                arguments.push(self.renamed[param.index()]);
                self.renamed[param.index()] = self.add_param(block, Some(param));
            }
            for &carried in &node.carried {
                arguments.push(masks.get(carried).unwrap_or(self.no_lanes));
                masks.set(carried, self.add_param(block, None));
            }
        }
        let jump = self.jump_with(block, &arguments);
        self.push(jump);
    }

    fn leave(&mut self, index: u32, exit: Inst, mut masks: Masks) {
        let (graph, hidden) = (self.graph, self.hidden);
        let Node { successors: [jumped, branched], next, is_divergent, .. } =
            graph.nodes[index as usize];
        let scalars = &hidden.arguments[self.label(index).index()][..];
        match exit.view::<Branch>().filter(|_| branched != NEVER) {
            _ if jumped == NEVER => self.copy(exit),
            None if jumped <= index => {
                let carried = graph.nodes[jumped as usize]
                    .carried
                    .iter()
                    .map(|&it| masks.get(it).unwrap_or(self.no_lanes));
                let arguments: Vec<_> =
                    scalars.iter().map(|&it| self.renamed(it)).chain(carried).collect();
                let jump = self.jump_with(self.label(jumped), &arguments);
                self.push(jump);
            }
            None => self.head_for(jumped, next[0], scalars, masks),
            Some(branch) if is_divergent => {
                let test = if branched > jumped { branch.test } else { branch.test.inverse() };
                let leaving = self.lanes_where(Branch { test, ..branch });
                self.push(inst::alu(Op::SAndNot, EXEC, [EXEC, leaving]));
                self.make_wait(&mut masks, jumped.max(branched), leaving);
                self.head_for(jumped.min(branched), next[0], &[], masks);
            }
            Some(branch) => {
                let block = self.fork(branch);
                self.head_for(branched, next[1], &[], masks.clone());
                self.push(Label { block });
                self.head_for(jumped, next[0], &[], masks);
            }
        }
    }

    /// The active lanes that would take a branch.
    fn lanes_where(&mut self, Branch { op, modifiers, a, b, test, .. }: Branch) -> Operand {
        let (a, b) = (self.renamed(a), self.renamed(b));
        match (op, test.0.cond) {
            (Op::BranchMask, Cond::Eq) => self.mask(Op::SAndNot, [EXEC, a]),
            (Op::BranchMask, _) if modifiers.contains(Modifiers::EXACT) => a,
            (Op::BranchMask, _) => self.mask(Op::SAnd, [EXEC, a]),
            _ => {
                let result = self.new_mask();
                self.push(Compare {
                    modifiers: modifiers - Modifiers::DIVERGES,
                    result,
                    a,
                    b,
                    test,
                });
                result
            }
        }
    }

    /// Ends the block. The active lanes want `to`, and the wave goes to `next`.
    fn head_for(&mut self, to: u32, next: u32, scalars: &'a [Operand], mut masks: Masks) {
        if to != next && self.graph.nodes[next as usize].heading == Heading::Mixed {
            self.make_wait(&mut masks, to, EXEC);
            self.push(inst::alu(Op::Move, EXEC, [Operand::ZERO]));
        }
        self.arrive(next, scalars, masks);
    }

    fn arrive(&mut self, next: u32, scalars: &'a [Operand], masks: Masks) {
        self.arrivals[next as usize].push(Arrival {
            jump: self.function.insts.len(),
            scalars,
            masks,
        });
        self.push(Jump { arguments: None, target: self.gate_of(next) });
    }
}
