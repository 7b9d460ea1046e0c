//! Allocation under divergence.
//!
//! A vector register is live along the graph that each lane follows, and a scalar one along the route
//! of the whole wave. So the allocator runs twice:
//!
//! 1. It sees the lanes' graph, with every scalar hidden. To a lane this is an ordinary program, and a
//!    copy or a spill on some path runs for just the lanes that take it. No instruction ever needs a
//!    lane that is inactive, so two arms of a branch may use one register for different values.
//! 2. [`sequence`] turns that into the wave's route, with the code that sets `exec`. The allocator
//!    then sees only the scalars, the masks of waiting lanes among them. Their copies, and their
//!    spills to the lanes of a vector register, do not depend on `exec`.
//!
//! A scalar's definition still dominates its uses on the route, because the blocks that one dominates
//! stand together, and because bank selection lets no scalar out of a loop that lanes leave apart.

mod graph;
mod sequence;

use basis::Result;
use mir::generic::{Jump, Label, Move, Spill};
use mir::{BlockData, ClassId, Function, Inst, Kind, Operand, Rewriter, VReg, op, positions};

use crate::inst::{self, Access, Alu, Caching, ISA, Known, Op, Transfer};
use crate::regs::Bank;
use crate::space::Space;
pub use graph::Graph;

/// What the first allocation would destroy of the scalars' flow.
#[derive(Default)]
struct Hidden {
    /// By block, its scalar parameters that have a use, and what its jump passes to those of its target.
    params: Vec<Vec<VReg>>,
    arguments: Vec<Vec<Operand>>,
}

pub fn allocate(
    function: &mut Function,
    (graph, rewriter): (&mut Graph, &mut Rewriter),
    run: &mut dyn FnMut(&mut Function) -> Result<()>,
) -> Result<()> {
    let hidden = hide_scalars(function);
    run(function)?;
    show_scalars(function);
    sequence::run(function, &hidden, graph, rewriter)?;
    run(function)
}

fn is_vector(function: &Function, vreg: VReg) -> bool {
    Bank::of_class(function.class_of(&ISA, vreg)) == Bank::Vector
}

/// Replaces each operand that may be a register.
fn map_registers(function: &mut Function, map: impl Fn(&Function, Operand) -> Operand) {
    for at in 0..function.insts.len() {
        let descriptor = ISA.descriptor(function.insts[at].opcode);
        for index in positions(descriptor.uses | descriptor.defs) {
            function.insts[at].operands[index] = map(function, function.insts[at].operands[index]);
        }
    }
    for at in 0..function.list_items.len() {
        function.list_items[at].0 = map(function, function.list_items[at].0);
    }
}

/// The allocator leaves alone what is no register, so a scalar poses as a bundle.
fn hide_scalars(function: &mut Function) -> Hidden {
    let scalars =
        |block: &BlockData| block.params().filter(|&it| !is_vector(function, it)).collect();
    let params = function.blocks.values().map(scalars).collect();
    let (mut arguments, mut current) = (vec![Vec::new(); function.blocks.len()], 0);
    for at in 0..function.insts.len() {
        let inst = function.insts[at];
        if let Some(Label { block }) = inst.view() {
            current = block.as_u32() as usize;
        } else if let Some(Jump { arguments: Some(list), target }) = inst.view() {
            for (param, item) in function.blocks[target].params().zip(function.lists[list].range())
            {
                if !is_vector(function, param) {
                    arguments[current]
                        .push(std::mem::replace(&mut function.list_items[item].0, Operand::NONE));
                }
            }
        } else if let Some(Alu { result, .. }) = inst.view()
            && result.vreg().is_some_and(|it| is_vector(function, it))
        {
            function.insts[at] = repeatable(inst);
        }
    }
    map_registers(function, |function, operand| match operand.vreg() {
        Some(vreg) if !is_vector(function, vreg) => Operand::bundle(vreg.as_u32() as usize),
        _ => operand,
    });
    Hidden { params, arguments }
}

/// Lets the allocator repeat the move of a constant or of a slot's address.
fn repeatable(mut inst: Inst) -> Inst {
    if let Some(Alu { op: Op::Move, result, a: value, .. }) = inst.view()
        && (value.is_constant() || value.slot().is_some())
    {
        inst.replace(Known { op: Op::Constant, result, value });
    }
    inst
}

/// Also makes what the allocator has added into instructions that its next run knows nothing of.
fn show_scalars(function: &mut Function) {
    map_registers(function, |_, operand| match operand.kind() {
        Kind::Bundle(index) => VReg::from_u32(index).into(),
        _ => operand,
    });
    for inst in &mut function.insts {
        if let Some(Move { result, value, .. }) = inst.view() {
            inst.replace(inst::alu(Op::Move, result, [value]));
        } else if let Some(Known { op: Op::Constant, result, value }) = inst.view() {
            inst.replace(inst::alu(Op::Move, result, [value]));
        } else if let Some(Spill { opcode, ty, register, slot }) = inst.view() {
            let op = if opcode == op::SPILL { Op::Store } else { Op::Load };
            let transfer = private(ty.bytes().ilog2() as u8);
            inst.replace(Access {
                op,
                transfer,
                data: register,
                base: slot.into(),
                index: Operand::NONE,
                offset: 0,
            });
        } else if inst.result().vreg().is_some() {
            *inst = repeatable(*inst);
        }
    }
    // No vector is left, and the allocator makes a round for each bank that any register has.
    for vreg in function.vregs.keys().filter(|&it| is_vector(function, it)).collect::<Vec<_>>() {
        function.set_class(vreg, ClassId(0));
    }
}

/// An access to a slot.
pub fn private(log2_bytes: u8) -> Transfer {
    Transfer {
        space: Space::Private,
        log2_bytes,
        is_signed: false,
        caching: Caching::Plain,
        log2_align: 2,
    }
}
