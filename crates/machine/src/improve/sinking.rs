//! Drops dead code, and moves computations down towards their uses.
//!
//! Uses follow definitions, so a backward walk knows all the uses of a result when it meets the
//! definition. It keeps their *point*: the nearest block that dominates them all, and the first position
//! there that needs the value. An instruction that moves there reads its own operands there, and they can
//! follow it.
//!
//! A move must not keep more values alive than it frees, and never enters a loop. Within a block only a
//! sum with a constant moves, past the other uses of its term, so that both can have one register:
//!
//! ```text
//! %next = add %p, 4          %v = load %p
//! %v = load %p          →    %next = add %p, 4
//! jump bb1(%next)            jump bb1(%next)
//! ```

use cranelift_entity::EntityRef;
use mir::flow::NEVER;
use mir::generic::Binary;
use mir::{Function, Inst, Rewriter, Traits, VReg, op};

use super::{Shape, computed, list_of};

/// How many dominators are tried before a value stays where it is.
const MOST_STEPS: usize = 8;

#[derive(Clone, Copy)]
struct Point {
    /// [`NEVER`] if no block is known to dominate the uses.
    node: u32,
    position: u32,
}

/// What becomes of a position in the stream.
#[derive(Clone, Copy)]
struct Fate {
    stays: bool,
    /// The instructions that move to just before it are a linked list of positions.
    first_arrival: u32,
    next_arrival: u32,
}

#[derive(Default)]
pub struct Sinker {
    /// By virtual register, how many live instructions read it.
    pub(super) uses: Vec<u32>,
    /// By virtual register. Only that of a used one means anything.
    points: Vec<Point>,
    fates: Vec<Fate>,
}

impl Sinker {
    pub(super) fn run(&mut self, function: &mut Function, shape: &Shape, rewriter: &mut Rewriter) {
        self.uses.clear();
        self.uses.resize(function.vregs.len(), 0);
        self.points.resize(function.vregs.len(), Point { node: NEVER, position: 0 });
        self.fates.clear();
        let fate = Fate { stays: true, first_arrival: NEVER, next_arrival: NEVER };
        self.fates.resize(function.insts.len(), fate);
        for (index, node) in shape.flow.nodes.iter().enumerate().rev() {
            let edge = shape.source_of_edge(index).map(|source| end_of(shape, source));
            for position in (node.start + 1..node.end).rev() {
                let here = Point { node: index as u32, position };
                self.visit(function, shape, here, edge);
            }
        }
        let old = &*rewriter.take(function);
        for (inst, fate) in old.iter().zip(&self.fates) {
            let mut arrival = fate.first_arrival;
            while arrival != NEVER {
                function.insts.push(old[arrival as usize]);
                arrival = self.fates[arrival as usize].next_arrival;
            }
            if fate.stays {
                function.insts.push(*inst);
            }
        }
    }

    /// `edge` is where a block that only jumps wants its arguments.
    #[inline]
    fn visit(&mut self, function: &Function, shape: &Shape, here: Point, edge: Option<Point>) {
        let inst = &function.insts[here.position as usize];
        let descriptor = op::descriptor(inst.opcode);
        let mut point = here;
        if !(descriptor.traits | inst.effects(descriptor)).contains(Traits::EFFECT) {
            if !inst.vregs_at(descriptor.defs).any(|(_, result)| self.is_used(result)) {
                self.fates[here.position as usize].stays = false;
                return;
            } else if let Some(to) = self.destination(inst, shape, here) {
                let first = &mut self.fates[to.position as usize].first_arrival;
                let next_arrival = std::mem::replace(first, here.position);
                let fate = &mut self.fates[here.position as usize];
                (fate.stays, fate.next_arrival, point) = (false, next_arrival, to);
            }
        } else if let Some(list) = list_of(inst) {
            let point = edge.filter(|_| inst.opcode == op::JUMP).unwrap_or(here);
            let uses = function.items(list).iter().filter(|item| item.1.is_use());
            uses.filter_map(|item| item.0.vreg()).for_each(|vreg| self.read(vreg, point, shape));
        }
        inst.vregs_at(descriptor.uses).for_each(|(_, vreg)| self.read(vreg, point, shape));
    }

    #[inline]
    fn is_used(&self, vreg: VReg) -> bool {
        self.uses[vreg.index()] > 0
    }

    #[inline]
    fn read(&mut self, vreg: VReg, at: Point, shape: &Shape) {
        let (uses, known) = (&mut self.uses[vreg.index()], &mut self.points[vreg.index()]);
        *uses += 1;
        if *uses == 1 {
            *known = at;
        } else if known.node == at.node {
            known.position = known.position.min(at.position);
        } else if known.node != NEVER {
            let dominates = |&node: &usize| shape.dominators.dominates(node, known.node as usize);
            *known = match dominators_of(shape, at.node as usize).find(dominates) {
                Some(node) if node as u32 == at.node => at,
                Some(node) if node as u32 == known.node => *known,
                Some(node) => end_of(shape, node),
                None => Point { node: NEVER, position: 0 },
            };
        }
    }

    #[inline]
    fn destination(&self, inst: &Inst, shape: &Shape, here: Point) -> Option<Point> {
        let wanted = self.points[computed(inst)?.index()];
        if wanted.node == here.node {
            let Binary { a, b, .. } = inst.view().filter(|_| inst.opcode == op::ADD)?;
            return (b.is_constant() && self.is_used(a.vreg()?)).then_some(wanted);
        }
        let operands = inst.vregs_at(op::descriptor(inst.opcode).uses);
        if wanted.node == NEVER || operands.filter(|&(_, it)| !self.is_used(it)).count() > 1 {
            return None;
        }
        let own_loop = shape.loop_of(here.node as usize);
        let suits = |&node: &usize| [own_loop, NEVER].contains(&shape.loop_of(node));
        let node = dominators_of(shape, wanted.node as usize).find(suits)?;
        let is_below = shape.dominators.dominates(here.node as usize, node);
        is_below.then(|| if node as u32 == wanted.node { wanted } else { end_of(shape, node) })
    }
}

fn end_of(shape: &Shape, node: usize) -> Point {
    Point { node: node as u32, position: shape.flow.nodes[node].exit }
}

/// A node, and the nearest few that dominate it.
fn dominators_of(shape: &Shape, node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| shape.dominators.immediate(node)).take(MOST_STEPS)
}
