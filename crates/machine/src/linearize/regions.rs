//! Makes each region of a function with funclets one run of blocks.
//!
//! A region is all that its entry and its landings reach without an exception. The blocks of a
//! `catchswitch` are in none, and go. A block that several regions reach is copied for each: after
//! allocation that takes no more than new labels.
//!
//! ```text
//! body:    ...; jump trap          body:    ...; jump trap      cleanup: ...; jump copy
//! cleanup: ...; jump trap     →    trap:    ud2                 copy:    ud2
//! trap:    ud2
//! ```

use basis::{Error, Result};
use cranelift_entity::SecondaryMap;
use mir::flow::Flow;
use mir::{Block, BlockData, Function, Inst, Isa, Kind, RegionId, Rewriter, Role};
use rustc_hash::FxHashMap;

/// The most instructions that copies may add.
const MOST_COPIED: usize = 1 << 22;

/// `flow` is that of the function.
pub fn separate(
    function: &mut Function,
    isa: &Isa,
    flow: &Flow,
    rewriter: &mut Rewriter,
) -> Result<()> {
    let old = &*rewriter.take(function);
    let mut latest = vec![None; flow.nodes.len()];
    let mut is_placed = SecondaryMap::<Block, bool>::new();
    for region in function.funclets.regions.keys() {
        let nodes = members(function, flow, region, &mut latest);
        let mut copies = FxHashMap::default();
        for block in nodes.iter().map(|&node| flow.nodes[node].block) {
            if std::mem::replace(&mut is_placed[block], true) {
                let data = BlockData { address_of: None, ..function.blocks[block] };
                copies.insert(block, function.blocks.push(data));
            }
        }
        for node in nodes.into_iter().map(|node| flow.nodes[node]) {
            for &inst in &old[node.start as usize..node.end as usize] {
                let inst =
                    if copies.is_empty() { inst } else { renamed(function, isa, inst, &copies) };
                function.insts.push(inst);
            }
        }
        if function.insts.len() > old.len() + MOST_COPIED {
            return Err(Error::new("the funclets share more than 4 million machine instructions"));
        }
        let entry = function.funclets.regions[region].entry;
        function.blocks[entry].starts_funclet = region != RegionId::BODY;
    }
    let handlers: FxHashMap<_, _> = function.funclets.switches.iter().copied().collect();
    for pad in function.lists.values_mut().filter_map(|list| list.landing_pad.as_mut()) {
        *pad = handlers.get(pad).copied().unwrap_or(*pad);
    }
    Ok(())
}

/// The nodes of a region, from its entry on. `latest` has the last region that each was found in.
fn members(
    function: &Function,
    flow: &Flow,
    id: RegionId,
    latest: &mut [Option<RegionId>],
) -> Vec<usize> {
    let region = &function.funclets.regions[id];
    let roots = [&region.entry].into_iter().chain(&region.landings);
    let mut nodes: Vec<_> = roots.map(|&block| flow.node_of(block)).collect();
    let (entry, mut done) = (nodes[0], 0);
    while let Some(&node) = nodes.get(done) {
        let is_plain = |&next: &usize| !function.blocks[flow.nodes[next].block].is_landing_pad;
        let next = flow.successors(node).filter(is_plain);
        nodes.extend(next.filter(|&next| latest[next].replace(id) != Some(id)));
        done += 1;
    }
    nodes.sort_unstable_by_key(|&node| (node < entry, node));
    nodes
}

fn renamed(
    function: &mut Function,
    isa: &Isa,
    mut inst: Inst,
    copies: &FxHashMap<Block, Block>,
) -> Inst {
    let rename = |block: &Block| copies.get(block).copied().unwrap_or(*block);
    let operands = inst.operands.iter_mut().zip(isa.descriptor(inst.opcode).roles);
    for (operand, _) in operands.filter(|operand| operand.1 != Role::Raw) {
        match operand.kind() {
            Kind::Block(block) => *operand = rename(&block).into(),
            Kind::Table(table) => {
                let blocks: Vec<_> = function.table(table).iter().map(rename).collect();
                *operand = function.add_table(blocks).into();
            }
            _ => {}
        }
    }
    inst
}
