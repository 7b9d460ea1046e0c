//! What targets share of [`Tuning::fuse`](crate::Tuning::fuse), which sees allocated code in its final order.

use mir::flow::Flow;
use mir::generic::Spill;
use mir::{Function, Inst, Isa, Operand, Place, Traits, op, positions};

/// How many instructions back a partner is sought.
const WINDOW: usize = 8;
/// How many instructions are read in search of a use of a register.
const LOOKAHEAD: usize = 48;

/// Offers each instruction to `absorb`, as the first of those that remain, after those that were kept. It
/// goes if that says that one of the kept now does its work.
#[inline]
pub fn fuse(
    function: &mut Function,
    mut absorb: impl FnMut(&Function, &mut [Inst], &[Inst]) -> bool,
) {
    let (mut insts, mut kept) = (std::mem::take(&mut function.insts), 0);
    for position in 0..insts.len() {
        let (before, rest) = insts.split_at_mut(position);
        if !absorb(function, &mut before[..kept], rest) {
            insts[kept] = insts[position];
            kept += 1;
        }
    }
    insts.truncate(kept);
    function.insts = insts;
}

/// The last few of `code`, last first, up to one that does more than its operands and traits say.
fn recent<'a>(isa: &Isa, code: &'a mut [Inst]) -> impl Iterator<Item = &'a mut Inst> {
    code.iter_mut().rev().take(WINDOW).take_while(|inst| {
        let descriptor = isa.descriptor(inst.opcode);
        let moves_run = matches!(descriptor.roles[0].place(), Some(Place::InRun(..)))
            && descriptor.clobbers.is_empty();
        let is_plain = descriptor.unconstrained || moves_run;
        inst.opcode != op::LABEL && is_plain && !descriptor.is(Traits::CALL)
    })
}

/// Whether any operand in `mask` overlaps `register`.
fn names(inst: &Inst, mask: u8, register: Operand) -> bool {
    let mut own = positions(mask).filter_map(|index| inst.operands[index].preg());
    register.preg().is_some_and(|register| own.any(|own| own.units().touches(register)))
}

/// The latest instruction of the block that reads or writes `register`, if that is near.
pub fn last_to_touch<'a>(
    isa: &Isa,
    code: &'a mut [Inst],
    register: Operand,
) -> Option<&'a mut Inst> {
    recent(isa, code).find(|inst| {
        let descriptor = isa.descriptor(inst.opcode);
        names(inst, descriptor.uses | descriptor.defs, register)
    })
}

/// Whether the flags are still as `test` would set them. It must read nothing but registers.
pub fn repeats_test(isa: &Isa, code: &mut [Inst], test: &Inst) -> bool {
    let read = isa.descriptor(test.opcode).uses;
    let spoils = |inst: &&mut Inst| {
        let descriptor = isa.descriptor(inst.opcode);
        descriptor.is(Traits::SETS_FLAGS | Traits::CLOBBERS_FLAGS)
            || positions(read).any(|index| names(inst, descriptor.defs, test.operands[index]))
    };
    recent(isa, code)
        .find(spoils)
        .is_some_and(|last| Inst { origin: test.origin, ..*last } == *test)
}

/// Replaces a reload and the instruction after it with what `fold` makes of them, where nothing else reads
/// the register.
pub fn fold_reloads(
    function: &mut Function,
    isa: &Isa,
    fold: impl Fn(Spill, &Inst) -> Option<Inst>,
) {
    let mut flow = None;
    for position in 1..function.insts.len() {
        let [reload, user] = [position - 1, position].map(|at| &function.insts[at]);
        let Some(reload) = reload.view::<Spill>().filter(|it| it.opcode == op::RELOAD) else {
            continue;
        };
        let Some(folded) = fold(reload, user) else { continue };
        let flow = flow.get_or_insert_with(|| {
            let mut flow = Flow::default();
            flow.compute(function, isa);
            flow
        });
        let mut search =
            Search { function, isa, flow, register: reload.register, steps: LOOKAHEAD };
        if search.is_dead_at(position + 1) {
            function.insts[position].replace(folded);
            function.insts[position - 1] = Inst::gap();
        }
    }
    if flow.is_some() {
        function.insts.retain(|inst| !inst.is_gap());
    }
}

/// For a use of a register, on every path, until the steps run out.
struct Search<'a> {
    function: &'a Function,
    isa: &'a Isa,
    flow: &'a Flow,
    register: Operand,
    steps: usize,
}

impl Search<'_> {
    fn is_dead_at(&mut self, start: usize) -> bool {
        let Self { function, isa, flow, register, .. } = *self;
        let node = flow.nodes.partition_point(|node| node.start as usize <= start) - 1;
        for inst in &function.insts[start..flow.nodes[node].end as usize] {
            let descriptor = isa.descriptor(inst.opcode);
            let list = function.list_of(isa, inst);
            let mut items = list.iter().flat_map(|&list| function.items(list));
            let is_listed = items.any(|item| item.1.is_use() && item.0 == register);
            if self.steps == 0 || is_listed || names(inst, descriptor.uses, register) {
                return false;
            }
            self.steps -= 1;
            let clobbers = list.map_or(descriptor.clobbers, |list| function.lists[list].clobbers);
            if names(inst, descriptor.defs, register)
                || register.preg().is_some_and(|it| clobbers.touches(it))
            {
                return true;
            }
        }
        flow.successors(node).all(|next| self.is_dead_at(flow.nodes[next].start as usize))
    }
}
