//! Passes over the generic MIR of optimised functions.
//!
//! The IR has been through a middle end, which knew no target. These passes mend what lowering has
//! since repeated or left in loops, and shape the code for the target's addressing.
//!
//! 1. [`numbering`] keeps one of equal computations.
//! 2. [`sinking`] drops dead code, and moves computations down to where they are needed.
//! 3. [`strength`] gives loops a pointer for each array, and hoists what they do not change.
//! 4. [`early_exits`] prepares for shrink-wrapping.
//! 5. [`anchors`] gives far offsets a nearer base.
//! 6. [`pairs`] joins neighbouring loads, and stores.
//!
//! None of them changes the blocks or their edges, so one [`Shape`] serves all. A value keeps its type
//! when another stands in for it, since some targets read the upper half of an `S32`.

mod anchors;
mod early_exits;
mod linear;
mod numbering;
mod pairs;
mod sinking;
mod strength;

use cranelift_entity::EntityRef;
use mir::flow::{Flow, NEVER};
use mir::generic::{Load, Store};
use mir::{
    Access, Dominators, Function, Goal, Inst, Isa, Loops, Needs, Operand, Ranking, Rewriter,
    Traits, Ty, VReg, op,
};

use crate::Tuning;

/// A function's blocks, and how they lie.
#[derive(Default)]
struct Shape {
    flow: Flow,
    ranking: Ranking,
    loops: Loops,
    dominators: Dominators,
}

/// What a load or a store touches.
#[derive(Clone, Copy)]
struct Place {
    ty: Ty,
    access: Access,
    base: Operand,
    offset: i32,
}

impl Place {
    #[inline]
    fn of(inst: &Inst) -> Option<Self> {
        match (inst.view(), inst.view()) {
            (Some(Load { ty, access, base, offset, .. }), _)
            | (_, Some(Store { ty, access, base, offset, .. })) => {
                Some(Self { ty, access, base, offset })
            }
            _ => None,
        }
    }
}

/// The values that others stand in for.
#[derive(Default)]
struct Renames(Vec<Operand>);

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Improver {
    shape: Shape,
    renames: Renames,
    numberer: numbering::Numberer,
    sinker: sinking::Sinker,
    reducer: strength::Reducer,
    anchors: anchors::Anchors,
}

/// What is to be improved.
pub struct Subject<'a> {
    pub function: &'a mut Function,
    pub needs: &'a mut Needs,
    /// Operands that are kept elsewhere, and must follow their values to new names.
    pub values: &'a mut [Operand],
}

impl Improver {
    pub fn run(
        &mut self,
        Subject { function, needs, values }: Subject,
        tuning: &dyn Tuning,
        isa: &Isa,
        rewriter: &mut Rewriter,
    ) {
        // Code is then entered by ways that the flow does not show.
        if function.calls_returns_twice || function.funclets.scheme.is_some() {
            return;
        }
        let Self { shape, renames, .. } = self;
        shape.flow.compute(function, isa);
        shape.ranking.compute(&shape.flow);
        shape.loops.compute(&shape.ranking);
        shape.dominators.compute(&shape.flow, &shape.ranking);
        needs.has_loops = (0..shape.flow.nodes.len()).any(|node| shape.loops.is_header(node));

        renames.0.clear();
        self.numberer.run(function, shape, renames, tuning);
        renames.apply_to(values);
        self.sinker.run(function, shape, rewriter);
        shape.flow.follow(function);
        if needs.has_loops && needs.goal == Goal::Speed {
            renames.0.clear();
            let job = strength::Job { shape, tuning, uses: &mut self.sinker.uses, renames };
            self.reducer.run(function, job, rewriter);
            renames.apply_to(values);
            shape.flow.follow(function);
        }
        if needs.may_shrink_wrap() && !tuning.frameless_registers().is_empty() {
            renames.0.clear();
            early_exits::run(function, shape, renames, rewriter);
        }
        self.anchors.run(function, shape, tuning, rewriter);
        pairs::run(function, tuning);
    }
}

impl Renames {
    fn add(&mut self, function: &Function, old: VReg, new: Operand) {
        self.0.resize(function.vregs.len(), Operand::NONE);
        self.0[old.index()] = new;
    }

    #[inline]
    fn rename(&self, operand: &mut Operand) {
        let new = operand.vreg().and_then(|vreg| self.0.get(vreg.index()));
        *operand = new.copied().filter(|new| !new.is_none()).unwrap_or(*operand);
    }

    fn apply_to(&self, values: &mut [Operand]) {
        if !self.0.is_empty() {
            values.iter_mut().for_each(|value| self.rename(value));
        }
    }

    /// Renames what the instruction at `position` reads.
    #[inline]
    fn apply_at(&self, function: &mut Function, position: usize) {
        if self.0.is_empty() {
            return;
        }
        let inst = &mut function.insts[position];
        for index in mir::positions(inst.vreg_mask() & op::descriptor(inst.opcode).uses) {
            self.rename(&mut inst.operands[index]);
        }
        if let Some(list) = list_of(inst) {
            let uses = function.items_mut(list).iter_mut().filter(|item| item.1.is_use());
            uses.for_each(|item| self.rename(&mut item.0));
        }
    }
}

impl Shape {
    /// The header of the innermost loop that holds a node, or [`NEVER`].
    #[inline]
    fn loop_of(&self, node: usize) -> u32 {
        self.loops.innermost(node).map_or(NEVER, |header| header as u32)
    }

    /// The block that branches to `node`, if that only passes arguments on. Code there would cost a
    /// jump, so it belongs before the branch.
    #[inline]
    fn source_of_edge(&self, node: usize) -> Option<usize> {
        let data = &self.flow.nodes[node];
        let is_bare = data.end - data.start == 2 && !self.flow.is_root(node);
        is_bare.then_some(data.last_predecessor as usize)
    }
}

#[inline]
fn list_of(inst: &Inst) -> Option<mir::ListId> {
    inst.list().filter(|_| op::descriptor(inst.opcode).is(Traits::EFFECT))
}

/// The result of an instruction that has one, which follows from its operands alone.
#[inline]
fn computed(inst: &Inst) -> Option<VReg> {
    let descriptor = op::descriptor(inst.opcode);
    let is_pure = !descriptor.is(Traits::EFFECT | Traits::MEMORY) && inst.opcode != op::TARGET_PURE;
    inst.result().vreg().filter(|_| is_pure && descriptor.defs == 1 && descriptor.uses != 0)
}
