//! Gives a cycle that has several entries one new one.
//!
//! Every edge to an entry goes to a *dispatcher* instead, with the entry's number as an argument.
//! The dispatcher's other parameters carry the entries' own, and are shared by type.
//!
//! ```text
//! bb0: jump bb1(%1)          bb0: jump bb3(0, %1)
//! bb1(%2): jump bb2     →    bb1(%2): jump bb3(1, none)      bb3(%5, %6): jump_table %5, [bb4, bb2]
//! bb2: jump bb1(%3)          bb2: jump bb3(0, %3)            bb4: jump bb1(%6)
//! ```
//!
//! Only a plain jump can pass the number, so any other edge gets a block that does. An entry has one
//! for the edges from inside the cycle and one for the rest, as a shared one would be an entry too.

use mir::flow::Flow;
use mir::generic::{Jump, Label, TableJump};
use mir::{Block, BlockData, Function, Inst, Isa, Operand, Role, Traits, Ty, op, positions};

use crate::UnwindsIntoLoop;
use crate::cycles::{Cycle, Cycles};

/// The way to one entry.
struct Route<'a> {
    cycle: &'a Cycle,
    dispatcher: Block,
    number: i64,
    /// For each of its parameters, the index of the dispatcher's that carries it.
    carriers: Vec<usize>,
    /// The blocks that pass its number, from outside the cycle and from inside.
    relays: [Option<Block>; 2],
}

pub(crate) fn insert(
    function: &mut Function,
    isa: &Isa,
    flow: &Flow,
    cycles: &Cycles,
) -> Result<(), UnwindsIntoLoop> {
    let mut routes: Vec<_> = flow.nodes.iter().map(|_| None).collect();
    for cycle in &cycles.found {
        if cycle.entries.iter().any(|&it| function.blocks[flow.nodes[it].block].is_landing_pad) {
            return Err(UnwindsIntoLoop);
        }
        add_dispatcher(function, flow, cycle, &mut routes);
    }
    for (from, node) in flow.nodes.iter().enumerate() {
        if flow.successors(from).all(|to| routes[to].is_none()) {
            continue;
        }
        let last = node.end as usize - 1;
        if node.exit as usize == last
            && let Some(Jump { arguments, target }) = function.insts[last].view()
            && let Some(route) = &routes[flow.node_of(target)]
        {
            let given = arguments.map_or(Vec::new(), |list| function.items(list).to_vec());
            let jump = route.jump(function, given.into_iter().map(|item| item.0));
            function.insts[last].replace(jump);
            continue;
        }
        let mut redirect = |function: &mut Function, target: Block| {
            let Some(route) = &mut routes[flow.node_of(target)] else { return target };
            route.relay(function, target, cycles.holds(route.cycle, from))
        };
        for index in node.exit as usize..=last {
            let descriptor = isa.descriptor(function.insts[index].opcode);
            if !descriptor.is(Traits::TERMINATOR | Traits::BRANCH | Traits::LIST) {
                continue;
            }
            for at in positions(!descriptor.raw & ((1 << mir::MAX_OPERANDS) - 1)) {
                let operand = function.insts[index].operands[at];
                if let Some(target) = operand.block() {
                    function.insts[index].operands[at] = redirect(function, target).into();
                }
                for entry in operand.table().map_or(0..0, |it| function.tables[it].clone()) {
                    let target = function.table_blocks[entry];
                    function.table_blocks[entry] = redirect(function, target);
                }
            }
        }
    }
    Ok(())
}

fn add_dispatcher<'a>(
    function: &mut Function,
    flow: &Flow,
    cycle: &'a Cycle,
    routes: &mut [Option<Route<'a>>],
) {
    let dispatcher = function.blocks.push(BlockData::default());
    let mut types = vec![Ty::S32];
    // For each type, its carriers, and how many of them the current entry has taken.
    let mut pools: Vec<(Ty, Vec<usize>, usize)> = Vec::new();
    for (number, &entry) in (0..).zip(&cycle.entries) {
        pools.iter_mut().for_each(|pool| pool.2 = 0);
        let carriers = function.blocks[flow.nodes[entry].block].params().map(|param| {
            let ty = function.vregs[param];
            let index = pools.iter().position(|pool| pool.0 == ty).unwrap_or_else(|| {
                pools.push((ty, Vec::new(), 0));
                pools.len() - 1
            });
            let (_, carriers, taken) = &mut pools[index];
            if *taken == carriers.len() {
                carriers.push(types.len());
                types.push(ty);
            }
            *taken += 1;
            carriers[*taken - 1]
        });
        let carriers = carriers.collect();
        routes[entry] = Some(Route { cycle, dispatcher, number, carriers, relays: [None; 2] });
    }
    function.blocks[dispatcher].first_param = function.vregs.len() as u32;
    function.blocks[dispatcher].param_count = types.len() as u32;
    let params: Vec<Operand> = types.iter().map(|&ty| function.vregs.push(ty).into()).collect();

    let (mut targets, mut passers) = (Vec::new(), Vec::<Inst>::new());
    for &entry in &cycle.entries {
        let (target, carriers) = (flow.nodes[entry].block, routes[entry].iter());
        let carriers = carriers.flat_map(|route| &route.carriers);
        let arguments = Some(function.add_list(carriers.map(|&at| (params[at], Role::USE))));
        let block = function.blocks.push(BlockData::default());
        passers.extend([Label { block }.into(), Inst::from(Jump { arguments, target })]);
        targets.push(block);
    }
    let table = function.add_table(targets);
    let switch = TableJump { opcode: op::JUMP_TABLE, value: params[0], table };
    function.insts.extend([Label { block: dispatcher }.into(), Inst::from(switch)]);
    function.insts.extend(passers);
}

impl Route<'_> {
    fn jump(&self, function: &mut Function, given: impl Iterator<Item = Operand>) -> Jump {
        let count = function.blocks[self.dispatcher].param_count as usize;
        let mut values = vec![Operand::NONE; count];
        values[0] = function.int(self.number);
        self.carriers.iter().zip(given).for_each(|(&at, value)| values[at] = value);
        let list = function.add_list(values.into_iter().map(|value| (value, Role::USE)));
        Jump { arguments: Some(list), target: self.dispatcher }
    }

    fn relay(&mut self, function: &mut Function, entry: Block, is_inside: bool) -> Block {
        if let Some(relay) = self.relays[usize::from(is_inside)] {
            return relay;
        }
        let address_of = function.blocks[entry].address_of;
        let block = function.blocks.push(BlockData { address_of, ..BlockData::default() });
        let jump = self.jump(function, std::iter::empty());
        function.insts.extend([Label { block }.into(), Inst::from(jump)]);
        *self.relays[usize::from(is_inside)].insert(block)
    }
}
