//! Moves what is the same in each turn of a loop to its preheader.

use ir::{Align, GlobalKind, Linkage, OpFlags};

use super::{Shape, shapes};
use crate::graph::{Block, Effects, Op, Value};
use crate::unit::Unit;

/// No load is hoisted past more writes than this.
const MOST_WRITERS: usize = 48;
/// From a loop that costs more, only what each turn runs is hoisted.
const SMALL_LOOP: u32 = 120;

pub fn run(unit: &mut Unit) {
    let shapes = shapes(unit);
    if !shapes.is_empty() {
        unit.analyse();
        shapes.into_iter().for_each(|shape| hoist(unit, shape));
    }
}

/// Tells, for the nodes of a loop in their order, which the first turn is sure to run.
pub struct Certainty {
    shape: Shape,
    has_been_left: bool,
    is_passed: bool,
}

impl Certainty {
    pub fn new(shape: Shape) -> Self {
        Self { shape, has_been_left: false, is_passed: true }
    }

    /// Says whether each full turn passes the block.
    pub fn enter(&mut self, unit: &Unit, block: Block) -> bool {
        self.has_been_left |= block != self.shape.header && unit.flow.is_reentered(block);
        self.is_passed = self.shape.always_passes(unit, block);
        self.is_passed
    }

    pub fn is_sure(
        &mut self,
        Unit { graph, loops, .. }: &Unit,
        block: Block,
        value: Value,
    ) -> bool {
        let is_sure = self.is_passed && !self.has_been_left;
        self.has_been_left |= graph[value].op.effects().intersects(Effects::LEAVES)
            || graph.after(value).is_none()
                && graph.successors(block).any(|next| !loops.contains(self.shape.id, next));
        is_sure
    }
}

/// Whether `bytes` at an address can be read anywhere in the function, with this alignment.
pub fn is_readable(
    Unit { graph, context, .. }: &Unit,
    address: Value,
    bytes: u64,
    align: Align,
) -> bool {
    let ((base, offset), module) = (graph.base_and_offset(address), graph.module);
    let (size, known) = match graph[base].op {
        Op::Slot(ty, align) => (module.types.layout(ty).size, Some(align)),
        Op::Global(id) => match &module.globals[id] {
            global
                if matches!(global.kind, GlobalKind::Variable { .. })
                    && global.linkage != Linkage::ExternalWeak
                    && global.absolute_range.is_none() =>
            {
                (module.types.layout(global.value_type).size, global.align)
            }
            _ => return false,
        },
        Op::Param(index) => {
            let attributes = module.attributes[context.function.attributes].param(index as usize);
            (attributes.dereferenceable.into(), attributes.align)
        }
        _ => return false,
    };
    (offset as u64).checked_add(bytes).is_some_and(|end| end <= size)
        && known.unwrap_or(Align::ONE).at_offset(offset as u64) >= align
}

fn hoist(unit: &mut Unit, shape: Shape) {
    let writes = |&value: &Value| unit.graph[value].op.effects().intersects(Effects::WRITES);
    let writers: Vec<_> = shape.nodes(unit).filter(writes).take(MOST_WRITERS + 1).collect();
    let (is_small, mut certainty) =
        (shape.cost_within(unit, SMALL_LOOP).is_some(), Certainty::new(shape));
    for index in 0..unit.loops.blocks(shape.id).len() {
        let block = unit.loops.blocks(shape.id)[index];
        if !certainty.enter(unit, block) && !is_small && certainty.has_been_left
            || unit.loops.of(block) != Some(shape.id)
        {
            continue;
        }
        let mut cursor = unit.graph.cursor(block);
        while let Some(value) = cursor.next(&unit.graph) {
            let is_sure = certainty.is_sure(unit, block, value);
            let is_invariant = |&operand: &Value| {
                unit.loops.is_invariant(&unit.graph, shape.id, unit.graph.resolve(operand))
            };
            if (certainty.is_passed || is_small)
                && unit.graph[value].operands.iter().all(is_invariant)
                && can_hoist(unit, value, is_sure, &writers)
                && unit.context.allow("hoist")
            {
                unit.graph.forget_line(value);
                unit.graph.move_before(shape.entry, value);
            }
        }
    }
}

fn can_hoist(unit: &Unit, value: Value, is_sure: bool, writers: &[Value]) -> bool {
    let Unit { graph, aliasing, .. } = unit;
    match graph[value].op {
        Op::Load(access, _) if let Some(place) = aliasing.accessed(graph, value) => {
            let is_lasting = graph[value].flags.contains(OpFlags::INVARIANT) && is_sure;
            (is_sure
                || is_readable(unit, graph.operand(value, 0), place.bytes.into(), access.align))
                && (is_lasting
                    || writers.len() <= MOST_WRITERS
                        && !writers.iter().any(|&it| aliasing.may_write(graph, it, &place)))
        }
        Op::Call(call) => {
            let is_unique = || {
                crate::analysis::summary::attributes_of_call(graph, value)
                    .1
                    .contains(ir::FunctionHints::CONVERGENT)
            };
            let changing = if writers.is_empty() {
                Effects::OBSERVABLE
            } else {
                Effects::OBSERVABLE | Effects::READS
            };
            is_sure
                && !call.summary.effects.intersects(changing)
                && call.tail == ir::TailKind::None
                && !is_unique()
        }
        op => op.is_pure() && (is_sure || graph.can_speculate(value)),
    }
}
