//! Finds which values are *divergent*, that is, may differ between lanes, and gives each its bank.
//!
//! Divergence starts at the ids of work-items, at atomic updates, at loads from private or flat
//! memory, and at the arguments and results of calls. It spreads
//!
//! - to whatever is computed from a divergent value;
//! - to the parameters of a block at which lanes may [wait](crate::wave), as they came by different ways;
//! - to a value that is used after a loop which lanes leave at different times;
//! - as in LLVM, to every value in a loop that has several entries and a divergent branch.
//!
//! A divergent value is a vector, or a mask if it is a condition. Any other is a scalar, unless only
//! the vector unit can compute it or one of its sources. Each pass goes forward together with that
//! which routes the wave, and passes repeat for what flows around loops. After a few, all that still
//! could is taken to be divergent.

use std::ops::Range;

use basis::Result;
use cranelift_entity::EntityRef;
use mir::flow::NEVER;
use mir::generic::{Branch, Jump, Load, Move};
use mir::{Function, Inst, ListId, Operand, Place, Rewriter, Role, Ty, VReg, op, positions};

use crate::inst::{ISA, Op};
use crate::regs::Bank;
use crate::space::Space;
use crate::special::{self, Special};
use crate::wave::Graph;

const MOST_PASSES: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Nature {
    bank: Bank,
    is_divergent: bool,
}

impl Nature {
    const UNIFORM: Self = Self { bank: Bank::Scalar, is_divergent: false };
    const DIVERGENT: Self = Self { bank: Bank::Vector, is_divergent: true };

    fn with(self, other: Self) -> Self {
        Self {
            bank: self.bank.max(other.bank),
            is_divergent: self.is_divergent || other.is_divergent,
        }
    }

    fn in_bank(self, bank: Bank) -> Self {
        Self { bank, ..self }
    }

    /// Of the same value as a number.
    fn as_data(self) -> Self {
        if self.bank == Bank::Mask { self.in_bank(Bank::Vector) } else { self }
    }
}

struct Analysis<'a> {
    function: &'a Function,
    natures: Vec<Nature>,
    /// By virtual register, the last block that reads it.
    last_uses: Vec<u32>,
    dispatchers: Range<usize>,
    /// A parameter of a loop has changed in this pass.
    has_changed: bool,
}

pub fn choose(
    function: &mut Function,
    graph: &mut Graph,
    dispatchers: Range<usize>,
    optimises: bool,
    rewriter: &mut Rewriter,
) -> Result<()> {
    let mut last_uses = vec![0; function.vregs.len()];
    for (index, node) in (0..).zip(&graph.nodes) {
        for inst in &function.insts[node.insts.clone()] {
            function.for_each_vreg(&ISA, inst, |vreg, _| last_uses[vreg.index()] = index);
        }
    }
    let natures = vec![Nature::UNIFORM; function.vregs.len()];
    let mut analysis = Analysis { function, natures, last_uses, dispatchers, has_changed: false };
    for pass in 0.. {
        analysis.pass(graph, pass >= MOST_PASSES)?;
        if !std::mem::take(&mut analysis.has_changed) && !graph.has_grown {
            break;
        }
    }
    for (vreg, nature) in function.vregs.keys().zip(analysis.natures) {
        function.set_class(vreg, nature.bank.class(function.vregs[vreg]));
    }
    convert_arguments(function, graph, optimises, rewriter);
    Ok(())
}

impl Analysis<'_> {
    fn of(&self, operand: Operand) -> Nature {
        operand.vreg().map_or(Nature::UNIFORM, |it| self.natures[it.index()])
    }

    fn pass(&mut self, graph: &mut Graph, gives_up: bool) -> Result<()> {
        let function = self.function;
        // By header, the latch of the innermost loop around it that lanes leave at different times.
        // It is zero in one whose values are all divergent.
        let mut limits = vec![NEVER; graph.nodes.len()];
        graph.start_pass();
        for index in 0..graph.nodes.len() {
            graph.arrive(index);
            let block = graph.flow.nodes[index].block;
            let body = graph.nodes.get(index..=graph.nodes[index].latch as usize);
            let is_tangled = self.dispatchers.contains(&block.index())
                && body.is_some_and(|body| body.iter().any(|it| it.is_divergent));
            let node = &mut graph.nodes[index];
            let outer = limits.get(node.enclosing as usize).copied().unwrap_or(NEVER);
            limits[index] = match is_tangled || outer == 0 {
                true => 0,
                false if node.carried.is_empty() => outer,
                false => node.latch,
            };
            let (code, limit) = (&function.insts[node.insts.clone()], limits[index]);
            let is_mixed = node.is_awaited || node.successors[0] == NEVER || gives_up;
            for param in function.blocks[block].params() {
                self.raise(
                    param,
                    if is_mixed { Nature::DIVERGENT } else { Nature::UNIFORM },
                    limit,
                );
            }
            for (at, inst) in code.iter().enumerate() {
                if let Some(Branch { a, b, .. }) = inst.view() {
                    let diverges = self.of(a).with(self.of(b)).is_divergent || gives_up;
                    self.has_changed |=
                        diverges && !node.is_divergent && !self.dispatchers.is_empty();
                    node.is_divergent |= diverges;
                } else if let Some(Jump { arguments: Some(list), target }) = inst.view() {
                    for (param, item) in function.blocks[target].params().zip(function.items(list))
                    {
                        let has_risen = self.raise(param, self.of(item.0).as_data(), NEVER);
                        self.has_changed |= has_risen && node.successors[0] <= index as u32;
                    }
                } else if let Some(list) = function.list_of(&ISA, inst) {
                    self.receive(list, limit);
                } else if let Some(result) =
                    inst.result().vreg().filter(|_| op::descriptor(inst.opcode).defs != 0)
                {
                    self.raise(result, self.result_of(inst, &code[at - 1]), limit);
                }
            }
            graph.leave(index)?;
        }
        Ok(())
    }

    /// A value that is used after the block `limit` may be from a different round in each lane.
    fn raise(&mut self, vreg: VReg, nature: Nature, limit: u32) -> bool {
        let nature = if self.last_uses[vreg.index()] > limit { Nature::DIVERGENT } else { nature };
        let own = &mut self.natures[vreg.index()];
        std::mem::replace(own, own.with(nature)) != *own
    }

    fn receive(&mut self, list: ListId, limit: u32) {
        for &(operand, role) in self.function.items(list) {
            if let (Some(vreg), Role::Def(Place::Fixed(register))) = (operand.vreg(), role) {
                let is_scalar = Bank::of_register(register) == Bank::Scalar;
                self.raise(
                    vreg,
                    if is_scalar { Nature::UNIFORM } else { Nature::DIVERGENT },
                    limit,
                );
            }
        }
    }

    /// An access follows its address directly.
    fn result_of(&self, inst: &Inst, previous: &Inst) -> Nature {
        let sources =
            || positions(op::descriptor(inst.opcode).uses).map(|at| self.of(inst.operands[at]));
        let all = sources().fold(Nature::UNIFORM, Nature::with);
        let (vector, mask) = (all.in_bank(Bank::Vector), all.in_bank(Bank::Mask));
        let is_scalar_test =
            || special::compares_scalars(inst.parts::<mir::generic::Compare>().test);
        match (inst.opcode, Special::of(inst)) {
            (op::LOAD, _) => match Special::of(previous) {
                Some((
                    Special::Address(space @ (Space::Constant | Space::Global | Space::Local), _),
                    address,
                )) => {
                    let offset = self.function.signed(address.d, Ty::S64).unwrap_or(0);
                    if special::loads_scalars(space, inst.parts::<Load>().access, offset) {
                        all
                    } else {
                        vector
                    }
                }
                _ => Nature::DIVERGENT,
            },
            (op::COMPARE_EXCHANGE, _) | (_, Some((Special::Update(_), _))) => Nature::DIVERGENT,
            (op::COMPARE, _) if all.bank == Bank::Scalar && is_scalar_test() => all,
            (op::COMPARE, _) | (_, Some((Special::Machine(Op::VClassF32 | Op::VClassF64), _))) => {
                mask
            }
            (op::SELECT, _)
                if !special::compares_scalars(inst.parts::<mir::generic::Select>().test) =>
            {
                vector
            }
            _ if special::is_small(inst)
                && inst.opcode != op::MUL
                && sources().any(|it| it.bank == Bank::Mask) =>
            {
                mask
            }
            (_, Some((Special::First | Special::Ballot | Special::Machine(Op::VReadlane), _))) => {
                Nature::UNIFORM
            }
            (_, Some((Special::OwnBit, _))) => Nature::DIVERGENT.in_bank(Bank::Mask),
            (_, Some((Special::Machine(op), _)))
                if op.row().types.is_empty() || matches!(op, Op::VMbcntLo | Op::VMbcntHi) =>
            {
                Nature::DIVERGENT
            }
            (_, Some((Special::Machine(_), _))) => vector,
            (_, Some(_)) => all.as_data(),
            (
                op::ADD
                | op::SUB
                | op::MUL
                | op::AND
                | op::OR
                | op::XOR
                | op::SHL
                | op::LSHR
                | op::ASHR,
                _,
            )
            | (
                op::COPY
                | op::SEXT
                | op::SELECT
                | op::FNEG
                | op::FABS
                | op::UMUL_HIGH
                | op::SMUL_HIGH,
                _,
            )
            | (op::SMIN | op::SMAX | op::UMIN | op::UMAX | op::BIT_REVERSE, _)
            | (op::LEADING_ZEROS | op::TRAILING_ZEROS | op::COUNT_ONES, _) => all.as_data(),
            _ => vector,
        }
    }
}

/// Gives each argument of a jump, a call or a return the class of its place, and marks the branches.
fn convert_arguments(
    function: &mut Function,
    graph: &Graph,
    optimises: bool,
    rewriter: &mut Rewriter,
) {
    let old = &*rewriter.take(function);
    for (index, node) in graph.nodes.iter().enumerate() {
        for mut inst in old[node.insts.clone()].iter().copied() {
            if inst.opcode == op::BRANCH && node.is_divergent {
                special::mark_divergent(&mut inst);
                // A few moves cost less before the branch than in a block that lanes would wait at.
                for edge in node.successors.map(|it| it as usize) {
                    let stays = graph.innermost_loop(edge) == graph.innermost_loop(index);
                    if let [_, jump] = &old[graph.nodes[edge].insts.clone()]
                        && stays
                        && optimises
                    {
                        convert_list(function, jump);
                    }
                }
            }
            convert_list(function, &inst);
            function.insts.push(inst);
        }
    }
}

fn convert_list(function: &mut Function, inst: &Inst) {
    let Some(list) = function.list_of(&ISA, inst) else { return };
    let mut params = inst.view().map(|Jump { target, .. }| function.blocks[target].params());
    for item in function.lists[list].range() {
        let (value, role) = function.list_items[item];
        let (ty, class) = match (params.as_mut().and_then(Iterator::next), role) {
            (Some(param), _) => (function.vregs[param], function.class_of(&ISA, param)),
            (_, Role::Use(Place::Fixed(register))) => {
                let ty = if register.width() == 2 { Ty::S64 } else { Ty::S32 };
                (ty, Bank::of_register(register).class(ty))
            }
            _ => continue,
        };
        if !value.is_none() && value.vreg().is_none_or(|it| function.class_of(&ISA, it) != class) {
            let result = function.add_vreg(ty, class).into();
            function.insts.push(Inst { origin: inst.origin, ..Move { ty, result, value }.into() });
            function.list_items[item].0 = result;
        }
    }
}
