//! Value numbering: of two equal computations, the later reads the result of the earlier.
//!
//! The middle end has done this for the IR, so what is left comes from lowering: two elements of one
//! array need the same product, and two operations on a long vector widen the same half. A table
//! that forgets on a collision is enough for that, and costs the same however long the function is.
//!
//! The same walk undoes something that the middle end does. Where a branch has found `%a` to be 0, it
//! passes 0 to a PHI in place of `%a`. That costs an instruction, while `%a` is often there already.

use std::hash::BuildHasher;

use mir::generic::{Binary, Branch, Move};
use mir::{Access, Cond, Function, Inst, Operand, op};
use rustc_hash::FxBuildHasher;

use super::{Renames, Shape, computed};
use crate::Tuning;

const MOST_ENTRIES: usize = 1 << 10;
/// A result that is kept for longer than this costs more, in its register, than it saves.
const FURTHEST: u32 = 64;
/// How far before a branch the sum that it tests is sought.
const NEAR: usize = 4;

#[derive(Default)]
pub struct Numberer {
    /// By hash, the position and the node of the latest such instruction.
    latest: Vec<(u32, u32)>,
}

impl Numberer {
    pub(super) fn run(
        &mut self,
        function: &mut Function,
        shape: &Shape,
        renames: &mut Renames,
        tuning: &dyn Tuning,
    ) {
        let mask = function.insts.len().next_power_of_two().min(MOST_ENTRIES) - 1;
        self.latest.clear();
        self.latest.resize(mask + 1, (0, 0));
        for (index, node) in shape.flow.nodes.iter().enumerate() {
            for position in node.start + 1..node.end {
                renames.apply_at(function, position as usize);
                let inst = &function.insts[position as usize];
                let Some(result) = computed(inst) else { continue };
                if inst.opcode == op::COPY {
                    if let Some(value) = tested_value(function, shape, index, inst.parts()) {
                        renames.add(function, result, value);
                    }
                } else if !is_free(inst, tuning) {
                    let [_, a, b, ..] = inst.operands;
                    let entry = FxBuildHasher.hash_one((inst.opcode, a, b)) as usize & mask;
                    let (earlier, home) = self.latest[entry];
                    let twin = &function.insts[earlier as usize];
                    if are_equal(function, twin, inst)
                        && position - earlier <= FURTHEST
                        && shape.dominators.dominates(home as usize, index)
                    {
                        renames.add(function, result, twin.result());
                    } else {
                        self.latest[entry] = (position, index as u32);
                    }
                }
            }
        }
    }
}

#[inline]
fn are_equal(function: &Function, a: &Inst, b: &Inst) -> bool {
    let ty = |inst: &Inst| inst.result().vreg().map(|vreg| function.vregs[vreg]);
    (a.opcode, a.aux) == (b.opcode, b.aux) && a.operands[1..] == b.operands[1..] && ty(a) == ty(b)
}

/// Whether selection is likely to fold an instruction into its one user, as it cannot into two.
#[inline]
fn is_free(inst: &Inst, tuning: &dyn Tuning) -> bool {
    match inst.view() {
        _ if !inst.ty().is_int() => false,
        Some(Binary { opcode: op::ADD | op::AND, b, .. }) => b.is_constant(),
        Some(Binary { opcode: op::SHL, ty, b, .. }) => {
            b.is_constant() && tuning.indexes(ty, Access::whole(ty), ty.bytes().into(), false)
        }
        _ => matches!(inst.opcode, op::COMPARE | op::COMPARE_PAIR | op::ZEXT | op::SEXT),
    }
}

/// The register that the branch to `node` has found equal to the constant that `copy` makes.
fn tested_value(function: &Function, shape: &Shape, node: usize, copy: Move) -> Option<Operand> {
    let (flow, Move { ty, result, value }) = (&shape.flow, copy);
    let source = flow.nodes.get(flow.nodes[node].last_predecessor as usize)?;
    let Branch { test, a, b, target } = function.insts[source.exit as usize].view()?;
    let is_taken = target == flow.nodes[node].block;
    let is_equal = !flow.is_root(node)
        && flow.edges(flow.nodes[node].last_predecessor as usize).len() == 2
        && test.ty == ty
        && test.cond == if is_taken { Cond::Eq } else { Cond::Ne };
    let wanted = function.signed(value, ty).filter(|_| is_equal)?;
    let found = match function.signed(b, ty)? {
        tested if tested == wanted => a,
        // A comparison of `%a + 1` with 0 has found `%a` to be -1.
        tested => {
            let code = &function.insts[source.start as usize..source.exit as usize];
            let sum = code.iter().rev().take(NEAR).find(|inst| inst.result() == a)?;
            let sum = sum.view::<Binary>().filter(|it| (it.opcode, it.ty) == (op::ADD, ty))?;
            (function.signed(sum.b, ty)?.checked_add(wanted) == Some(tested)).then_some(sum.a)?
        }
    };
    let has_type = |operand: Operand| operand.vreg().is_some_and(|it| function.vregs[it] == ty);
    (has_type(found) && has_type(result)).then_some(found)
}
