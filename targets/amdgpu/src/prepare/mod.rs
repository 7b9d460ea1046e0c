//! What happens to generic MIR before selection: it gets the [shape] that a wave can follow, its
//! [values] are simplified and traced to their address spaces, and each is given its [bank](banks).

mod banks;
mod order;
mod shape;
mod values;

use basis::Result;
use cranelift_entity::EntityRef;
use mir::{Function, Inst, Rewriter, Traits, op};

use crate::AmdGpu;
use crate::inst::ISA;
use crate::wave::Graph;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Preparer {
    shaper: shape::Shaper,
    orderer: order::Orderer,
    values: values::Tables,
}

impl Preparer {
    pub fn run(
        &mut self,
        gpu: &AmdGpu,
        function: &mut Function,
        graph: &mut Graph,
        rewriter: &mut Rewriter,
    ) -> Result<()> {
        let exit = self.shaper.run(function, rewriter)?;
        self.orderer.run(function, exit, rewriter);
        graph.build(function);
        values::simplify(gpu, function, graph, &mut self.values, rewriter)?;
        drop_unused(function);
        graph.build(function);
        banks::choose(function, graph, self.shaper.dispatchers.clone(), gpu.cpu.optimises, rewriter)
    }
}

/// Simplifying leaves many alternatives that nothing has taken.
fn drop_unused(function: &mut Function) {
    let mut is_used = vec![false; function.vregs.len()];
    let mut is_kept = vec![false; function.insts.len()];
    for (inst, is_kept) in function.insts.iter().zip(&mut is_kept).rev() {
        *is_kept = has_effect(inst) || inst.result().vreg().is_some_and(|it| is_used[it.index()]);
        if *is_kept {
            function.for_each_vreg(&ISA, inst, |vreg, _| is_used[vreg.index()] = true);
        }
    }
    let mut is_kept = is_kept.into_iter();
    function.insts.retain(|_| is_kept.next() == Some(true));
}

fn has_effect(inst: &Inst) -> bool {
    op::descriptor(inst.opcode).is(Traits::EFFECT)
        || inst.opcode == op::LOAD && !inst.access().is_plain()
}
