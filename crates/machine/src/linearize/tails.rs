//! Where blocks end with the same instructions and go to the same place, keeps one copy.
//!
//! Blocks are sorted by their successors and then by their code, read backward. Each then shares
//! its longest tail with the one before it.
//!
//! A *body* is a block without its label and its jump. Its *owner* is the earlier body that really
//! holds the shared tail, since the one just before may have given its own away. All edits are
//! planned on the old stream, and made in one copy.
//!
//! ```text
//! p: a b c d, jump x       p: a, jump n
//! q: e b c d, jump x   →   n: b c d, jump x
//!                          q: e, jump n
//! ```

use std::cmp::Ordering;

use mir::flow::{Flow, NEVER};
use mir::generic::{Jump, Label};
use mir::{Block, BlockData, Function, Goal, Inst, Isa, Operand, Rewriter, Traits, op};

use super::order::plain_successor;

/// A shorter tail does not repay the jump to it, unless it is the whole block.
const SHORTEST: usize = 3;
/// The jump mostly takes the place of another.
const SHORTEST_FOR_SIZE: usize = 1;
const LONGEST: usize = 64;

/// The code of a block that can be shared: `insts[start..end]`, without its label and its jump.
#[derive(Clone, Copy)]
struct Body {
    /// [`NEVER`] for each that it lacks. Unless it has just one, its exits are part of it.
    successors: [u32; 2],
    start: usize,
    end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edit {
    /// A new block starts here.
    Split,
    /// The rest of the block is the code at this position.
    Leave(usize),
}

#[derive(Default)]
pub struct Merger {
    bodies: Vec<Body>,
    /// The bodies that hold the tails of the latest one. Each holds those above some length.
    owners: Vec<(usize, Body)>,
    edits: Vec<(usize, Edit)>,
    /// In order, the positions where new blocks start.
    splits: Vec<usize>,
}

impl Merger {
    /// Says whether anything changed.
    pub fn run(
        &mut self,
        function: &mut Function,
        goal: Goal,
        isa: &Isa,
        flow: &Flow,
        rewriter: &mut Rewriter,
    ) -> bool {
        self.find_bodies(function, isa, flow);
        let code = Code { function, isa };
        self.bodies.sort_unstable_by(|a, b| code.compare(a, b).1.then(a.start.cmp(&b.start)));
        self.plan_edits(code, if goal == Goal::Speed { SHORTEST } else { SHORTEST_FOR_SIZE });
        if self.edits.is_empty() {
            return false;
        }
        let old = rewriter.take(function);
        self.apply_edits(function, old);
        true
    }

    fn find_bodies(&mut self, function: &Function, isa: &Isa, flow: &Flow) {
        self.bodies.clear();
        for (index, node) in flow.nodes.iter().enumerate().skip(1) {
            let (start, end) = (node.start as usize + 1, node.end as usize);
            match plain_successor(&function.insts, flow, index) {
                _ if function.blocks[node.block].is_unique => {}
                Some(next) if flow.nodes[next].predecessor_count > 1 => {
                    self.bodies.push(Body {
                        successors: [next as u32, NEVER],
                        start,
                        end: end - 1,
                    });
                }
                _ if flow.edges(index).is_empty() => {
                    self.bodies.push(Body { successors: [NEVER; 2], start, end });
                }
                None if let Some((first, second)) =
                    flow.successor(index, 0).zip(flow.successor(index, 1))
                    && node.exit + 2 == node.end
                    && !isa
                        .descriptor(function.insts[node.exit as usize].opcode)
                        .is(Traits::LIST)
                    && [first, second].iter().all(|&it| flow.nodes[it].predecessor_count > 1) =>
                {
                    self.bodies.push(Body {
                        successors: [first as u32, second as u32],
                        start,
                        end,
                    });
                }
                _ => {}
            }
        }
    }

    fn plan_edits(&mut self, code: Code, shortest: usize) {
        self.edits.clear();
        self.owners.clear();
        let mut previous = None;
        for &body in &self.bodies {
            let common = previous.replace(body).map_or(0, |other| code.compare(&other, &body).0);
            // An `unreachable` has no bytes to save.
            let empty = usize::from(code.function.insts[body.end - 1].opcode == op::UNREACHABLE);
            let pays =
                |length: usize| length >= shortest + empty || length == body.end - body.start;
            let shared = (1..=common).rev().find(|&length| code.can_cut(&body, body.end - length));
            let shared = shared.filter(|&length| pays(length)).unwrap_or(0);
            while self.owners.pop_if(|owner| owner.0 >= shared).is_some() {}
            if let Some((_, owner)) = self.owners.last() {
                self.edits.push((owner.end - shared, Edit::Split));
                self.edits.push((body.end - shared, Edit::Leave(owner.end - shared)));
            }
            self.owners.push((shared, body));
        }
    }

    fn apply_edits(&mut self, function: &mut Function, old: &mut [Inst]) {
        self.edits.sort_unstable();
        self.edits.dedup();
        self.splits.clear();
        self.splits.extend(self.edits.iter().filter(|it| it.1 == Edit::Split).map(|it| it.0));
        let first_new = function.blocks.len();
        for _ in &self.splits {
            function.blocks.push(BlockData::default());
        }
        let block_at = |position: usize| {
            Block::from_u32((first_new + self.splits.partition_point(|&it| it < position)) as u32)
        };
        let mut done = 0;
        for &(position, edit) in &self.edits {
            function.insts.extend(&old[done..position]);
            let target = if let Edit::Leave(to) = edit { to } else { position };
            function.insts.push(Jump { arguments: None, target: block_at(target) }.into());
            done = position;
            match edit {
                Edit::Split => function.insts.push(Label { block: block_at(position) }.into()),
                Edit::Leave(_) => {
                    done += old[done..].iter().take_while(|inst| inst.opcode != op::LABEL).count();
                }
            }
            // Shared code belongs to no one statement, and tells nothing of where a variable is.
            let is_shared = |inst: &&mut Inst| edit == Edit::Split && inst.opcode != op::LABEL;
            let shared = old[position..].iter_mut().take_while(is_shared);
            shared.for_each(|inst| inst.origin = Inst::SHARED_ORIGIN);
        }
        function.insts.extend(&old[done..]);
    }
}

#[derive(Clone, Copy)]
struct Code<'a> {
    function: &'a Function,
    isa: &'a Isa,
}

impl Code<'_> {
    /// How many instructions two bodies have in common at their ends, and their order.
    fn compare(self, a: &Body, b: &Body) -> (usize, Ordering) {
        if a.successors != b.successors {
            return (0, a.successors.cmp(&b.successors));
        }
        let backward =
            |body: &Body| self.function.insts[body.start..body.end].iter().rev().take(LONGEST);
        let mut orders =
            backward(a).zip(backward(b)).map(|(a, b)| self.compare_insts(a, b)).enumerate();
        let lengths = (backward(a).len(), backward(b).len());
        (orders.find(|(_, order)| order.is_ne()))
            .unwrap_or((lengths.0.min(lengths.1), lengths.0.cmp(&lengths.1)))
    }

    fn compare_insts(self, a: &Inst, b: &Inst) -> Ordering {
        let key = |inst: &Inst| {
            let mut operands = inst.operands.map(Operand::as_raw);
            // After allocation the list of a call or an exit only names registers.
            let is_transfer = self.isa.descriptor(inst.opcode).is(Traits::CALL | Traits::EXIT);
            let list = self.function.list_of(self.isa, inst).filter(|_| is_transfer);
            if list.is_some() {
                operands[0] = 0;
            }
            ((inst.opcode.index(), inst.aux, operands), list)
        };
        let ((a, a_list), (b, b_list)) = (key(a), key(b));
        let contents = |list| {
            let items = self.function.items(list).iter().map(|item| item.0.as_raw() as u64);
            let list = &self.function.lists[list];
            let clobbers = (0..mir::BANKS as u8).map(|bank| list.clobbers.bank(bank).0);
            items.chain(clobbers).chain([list.is_untracked.into()])
        };
        a.cmp(&b).then_with(|| match a_list.zip(b_list) {
            Some((a, b)) => contents(a).cmp(contents(b)),
            None => Ordering::Equal,
        })
    }

    /// Flags and scratch registers live within the code for one IR instruction, among which the
    /// allocator may have put its own.
    fn can_cut(self, body: &Body, position: usize) -> bool {
        let is_selected = |inst: &&Inst| {
            !matches!(inst.opcode, op::COPY | op::SPILL | op::RELOAD)
                && !self.isa.descriptor(inst.opcode).is(Traits::CHEAP)
        };
        let insts = &self.function.insts;
        let before = insts[body.start..position].iter().rev().find(is_selected);
        let after = insts[position..body.end].iter().find(is_selected);
        before.zip(after).is_none_or(|(before, after)| {
            before.origin != after.origin && after.opcode != op::JUMP
                || self.isa.descriptor(after.opcode).is(Traits::EXIT)
        })
    }
}
