//! Removes writes that nothing reads.
//!
//! A backward pass carries a short list of the locations that are *doomed*: on every path from here
//! they are written again, or end their life, before anything may read them.

use smallvec::SmallVec;

use crate::analysis::alias::Location;
use crate::graph::{Block, Effects, Graph, Note, NoteKind, Op, Value, refill};
use crate::unit::Unit;

const MOST_LOCATIONS: usize = 12;

#[derive(Clone, Default)]
struct Doomed {
    locations: SmallVec<[Location; 4]>,
    /// So is every slot but these, as the function is about to return.
    slots_but: Option<SmallVec<[Value; 4]>>,
}

#[derive(Default)]
pub struct DeadStores {
    is_read: Vec<bool>,
    /// For each block that the pass has been through, what is doomed at its start.
    starts: Vec<Doomed>,
    /// The slots that no longer hold all that was put in them.
    stale: Vec<Value>,
}

fn slot_of(graph: &Graph, location: &Location) -> Option<Value> {
    location.source.filter(|&source| matches!(graph[source].op, Op::Slot(..)))
}

impl Doomed {
    fn holds(&self, graph: &Graph, place: &Location) -> bool {
        let slot = slot_of(graph, place);
        // What is not exact here stands for a whole slot.
        let covers = |it: &Location| {
            if it.is_exact() { it.place_of(place).is_some() } else { Some(it.base) == slot }
        };
        self.locations.iter().any(covers)
            || slot.zip(self.slots_but.as_ref()).is_some_and(|(slot, read)| !read.contains(&slot))
    }

    fn meet(&mut self, graph: &Graph, other: &Self) {
        let own = std::mem::take(self);
        let kept = own.locations.iter().filter(|it| other.holds(graph, it));
        let taken =
            other.locations.iter().filter(|it| !own.locations.contains(it) && own.holds(graph, it));
        self.locations = kept.chain(taken).take(MOST_LOCATIONS).copied().collect();
        let both = own
            .slots_but
            .zip(other.slots_but.as_ref())
            .map(|(own, other)| own.iter().chain(other).copied().collect());
        self.slots_but = both.filter(|read: &SmallVec<_>| read.len() <= MOST_LOCATIONS);
    }
}

impl DeadStores {
    pub fn run(&mut self, unit: &mut Unit) {
        if unit.context.returns_twice {
            return;
        }
        unit.analyse();
        self.find_reads(unit);
        refill(&mut self.starts, unit.graph.blocks.len(), Doomed::default());
        self.stale.clear();
        for index in (0..unit.flow.order.len()).rev() {
            self.block(unit, unit.flow.order[index]);
        }
        forget_variables(unit, &mut self.stale);
    }

    fn find_reads(&mut self, Unit { graph, flow, aliasing, .. }: &Unit) {
        refill(&mut self.is_read, graph.nodes.len(), false);
        for value in flow.order.iter().flat_map(|&block| graph.nodes_of(block)) {
            let node = &graph[value];
            let first = usize::from(matches!(node.op, Op::Copy { .. }));
            if node.op.effects().intersects(Effects::READS) || node.op.call().is_some() {
                for source in
                    node.operands[first..].iter().filter_map(|&it| aliasing.source(graph, it))
                {
                    self.is_read[source.at()] = true;
                }
            }
        }
    }

    fn block(&mut self, Unit { graph, aliasing, context, .. }: &mut Unit, block: Block) {
        let mut later = graph
            .successors(block)
            .filter(|&it| !graph.is_dead_end(it))
            .map(|it| &self.starts[it.at()]);
        let mut doomed = later.next().cloned().unwrap_or_default();
        later.for_each(|other| doomed.meet(graph, other));
        let mut next = Some(graph.terminator(block));
        while let Some(value) = next {
            next = graph.before(value);
            let op = graph[value].op;
            if matches!(op, Op::Return | Op::Resume | Op::Unreachable) {
                doomed.slots_but = Some(SmallVec::new());
                continue;
            } else if op.effects().is_empty() || op == Op::LifeStart {
                continue;
            }
            let written = aliasing.accessed(graph, value).filter(|_| !matches!(op, Op::Load(..)));
            if let Some(place) = written.filter(|_| op != Op::LifeEnd) {
                let slot = slot_of(graph, &place);
                let is_unread =
                    slot.is_some_and(|it| !self.is_read[it.at()] && !aliasing.is_captured(it));
                if (is_unread || doomed.holds(graph, &place))
                    && context.allow("remove a dead store")
                {
                    self.stale.extend(slot);
                    graph.remove(value);
                    continue;
                }
            }
            if let Some(place) = written.filter(|it| it.is_exact() || op == Op::LifeEnd) {
                doomed.locations.drain(..usize::from(doomed.locations.len() == MOST_LOCATIONS));
                doomed.locations.push(Location { tag: ir::AliasTag::NONE, ..place });
            }
            let leaves = op.effects().intersects(Effects::LEAVES);
            doomed.locations.retain(|it| {
                !aliasing.may_read(graph, value, it) && (!leaves || slot_of(graph, it).is_some())
            });
            if let (Some(read), true) =
                (&mut doomed.slots_but, op.effects().intersects(Effects::READS))
            {
                let is_plain = aliasing.accessed(graph, value).is_some();
                let address = graph[value].operands.get(usize::from(matches!(op, Op::Copy { .. })));
                let source =
                    address.filter(|_| is_plain).and_then(|&it| aliasing.source(graph, it));
                match source.map(|source| (source, graph[source].op)) {
                    Some((slot, Op::Slot(..))) if read.len() < MOST_LOCATIONS => read.push(slot),
                    Some((_, Op::Param(_) | Op::Global(_))) => {}
                    _ => doomed.slots_but = None,
                }
            }
        }
        self.starts[block.at()] = doomed;
    }
}

/// Drops the variables that live in `slots`, where a debugger would now find wrong values.
pub fn forget_variables(Unit { graph, flow, .. }: &mut Unit, slots: &mut [Value]) {
    if slots.is_empty() || graph.subprogram.is_null() {
        return;
    }
    slots.sort_unstable();
    for &block in &flow.order {
        let mut cursor = graph.cursor(block);
        while let Some(value) = cursor.next(graph) {
            if let Op::Note(Note { kind: NoteKind::Address, .. }) = graph[value].op
                && graph
                    .slot_address(graph.operand(value, 0))
                    .is_some_and(|it| slots.binary_search(&it.0).is_ok())
            {
                graph.remove(value);
            }
        }
    }
}
