//! Which calls to inline.
//!
//! A call is inlined if the callee's [cost](Code::cost), less that of the call, is within a limit.
//! Where arguments are numbers or slots, only what would be left of the callee counts. The limits
//! are about those of LLVM.

use ir::{FunctionAttributesId, FunctionFlags as F, FunctionHints as H};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Choice, legality};
use crate::analysis::summary::attributes_of_call;
use crate::fold;
use crate::graph::{Block, Code, Graph, Op, Value, refill};
use crate::program::{Traits, Version};
use crate::unit::{Context, Unit};

const LIMIT: u32 = 45;
const HINTED_LIMIT: u32 = 65;
const COLD_LIMIT: u32 = 6;
/// For an internal function that is called in one place, and so goes away.
const SOLE_CALL_LIMIT: u32 = 3000;
/// Such functions are put inside one another no deeper than this, as each level copies them again.
const DEEPEST: u32 = 8;
/// A callee that costs this many times the limit is not looked into.
const HOPELESS: u32 = 12;
/// A function stops growing here, but for `alwaysinline`, and for that at the second.
const LARGEST: [u32; 2] = [30_000, 2_000_000];
/// A function that calls itself, or runs on a small stack, must not be given large frames.
const MOST_SLOT_BYTES: u64 = 1024;

/// What a value of the callee is at one call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Nothing,
    Number(u128),
    /// An address in a slot of the caller, which may then be promoted.
    InSlot,
    /// Any other constant address.
    Symbol,
}

#[derive(Default)]
pub struct Judge {
    is_cold: Vec<bool>,
    known: Vec<Known>,
    is_live: Vec<bool>,
    /// By caller and callee, and the callee's two traits that matter.
    compatible: FxHashMap<(FunctionAttributesId, FunctionAttributesId, [bool; 2]), bool>,
}

impl Judge {
    pub fn choose<'m>(
        &mut self,
        unit: &Unit<'m>,
        choice: Choice,
        depth: &mut u32,
    ) -> Vec<(Value, &'m Version)> {
        let Unit { graph, flow, context, uses, .. } = unit;
        self.find_cold_blocks(unit);
        let (mut chosen, mut size, mut personality) =
            (Vec::new(), uses.nodes as u32, graph.personality);
        for &block in &flow.order {
            for site in graph.nodes_of(block) {
                let (Op::Call(call) | Op::Invoke(call), Some(id)) =
                    (graph[site].op, graph.callee(site))
                else {
                    continue;
                };
                if id == context.id || !context.program.is_known(id) {
                    continue;
                }
                let callee = Context::new(context.module, context.program, id, context.stage);
                let stated = context.module.function_attributes(call.attributes).hints;
                let is_barred = stated.contains(H::NO_INLINE)
                    || callee.has(H::NO_INLINE) && !stated.contains(H::ALWAYS_INLINE);
                let is_required = (stated | callee.attributes.hints).contains(H::ALWAYS_INLINE);
                if is_barred
                    || !is_required
                        && (choice == Choice::Required
                            || callee.attributes.flags.contains(F::OPT_NONE))
                {
                    continue;
                }
                // In a cycle, the callee is taken as it was before any inlining.
                let Some(version) = context.finished(id).or(context.program.prepared(id)) else {
                    continue;
                };
                let (code, traits) = (&version.code, &version.traits);
                let own = |it: Option<ir::Value>| it.map(|it| context.module.constants.global(it));
                if traits.is_bound
                    || size.saturating_add(traits.cost) > LARGEST[usize::from(is_required)]
                        && traits.cost > COLD_LIMIT
                    || personality.is_some()
                        && code.personality.is_some()
                        && own(personality) != own(code.personality)
                    || !legality::is_possible(context, &call, &callee)
                {
                    continue;
                }
                let is_sole = choice == Choice::First
                    && context.program.sole_caller(id) == Some(context.id)
                    && traits.depth < DEEPEST;
                let is_wanted = is_required
                    || !traits.has_dynamic_allocas
                        && self.is_compatible(context, &callee, traits)
                        && self.is_cheap(unit, site, version, is_sole);
                if is_wanted && context.allow("inline") {
                    *depth = (*depth)
                        .max(traits.depth + u32::from(is_sole && traits.cost > HINTED_LIMIT));
                    (size, personality) =
                        (size.saturating_add(traits.cost), personality.or(code.personality));
                    chosen.push((site, version));
                }
            }
        }
        chosen
    }

    fn is_compatible(&mut self, caller: &Context, callee: &Context, traits: &Traits) -> bool {
        let [own, other] =
            [caller, callee].map(|it| it.module.attributes[it.function.attributes].function);
        let check = || {
            legality::is_compatible(caller.program, caller.attributes, callee.attributes, traits)
        };
        *self
            .compatible
            .entry((own, other, [traits.has_slots, traits.passes_vectors]))
            .or_insert_with(check)
    }

    /// Those that only exceptions or unexpected branches lead to, and those that end the program.
    fn find_cold_blocks(&mut self, Unit { graph, flow, .. }: &Unit) {
        const UNLIKELY: u64 = 100;
        refill(&mut self.is_cold, graph.blocks.len(), false);
        for &block in flow.order[1..].iter().rev() {
            let leads_nowhere =
                matches!(graph[graph.terminator(block)].op, Op::Unreachable | Op::Resume);
            let mut next = graph.successors(block).peekable();
            self.is_cold[block.at()] =
                leads_nowhere || next.peek().is_some() && next.all(|it| self.is_cold[it.at()]);
        }
        // A function may end by `exit`, after all its work.
        if graph.successors(Block::ENTRY).all(|it| self.is_cold[it.at()]) {
            self.is_cold.fill(false);
        }
        for &block in &flow.order[1..] {
            let mut earlier = graph[block]
                .predecessors
                .iter()
                .filter(|it| flow.rank(it.block) < flow.rank(block));
            self.is_cold[block.at()] |=
                earlier.all(|edge| match graph[graph.terminator(edge.block)].op {
                    _ if self.is_cold[edge.block.at()] => true,
                    Op::Invoke(_) => edge.index == 1,
                    Op::Branch(weights) => {
                        u64::from(weights[edge.index as usize]) * UNLIKELY
                            < weights[1 - edge.index as usize].into()
                    }
                    _ => false,
                });
        }
    }

    fn is_cheap(
        &mut self,
        Unit { graph, context, .. }: &Unit,
        site: Value,
        callee: &Version,
        is_sole: bool,
    ) -> bool {
        let (flags, hints) = attributes_of_call(graph, site);
        let is_cold =
            flags.contains(F::COLD) || graph[site].block().is_some_and(|it| self.is_cold[it.at()]);
        let limit = graph.cost(site)
            + match () {
                _ if is_sole && !flags.contains(F::COLD) => SOLE_CALL_LIMIT,
                _ if context.attributes.flags.contains(F::MIN_SIZE) => 0,
                _ if is_cold || context.wants_small_code() => COLD_LIMIT,
                _ if hints.contains(H::INLINE_HINT) => HINTED_LIMIT,
                _ => LIMIT,
            };
        let Traits { cost, slot_bytes, .. } = callee.traits;
        slot_bytes <= MOST_SLOT_BYTES
            && (cost <= limit
                || cost <= HOPELESS * HINTED_LIMIT && self.fits(graph, site, &callee.code, limit))
    }

    /// Follows the callee with what is known of its arguments.
    fn fits(&mut self, graph: &Graph, site: Value, code: &Code, limit: u32) -> bool {
        let of_argument = |argument: Value| match graph.as_int(argument) {
            Some(number) => Known::Number(number),
            None if graph.slot_address(argument).is_some() => Known::InSlot,
            None if matches!(graph[argument].op, Op::Global(_)) => Known::Symbol,
            None => Known::Nothing,
        };
        let arguments = graph[site].operands[1..].iter().map(|&it| of_argument(it));
        if arguments.clone().all(|it| it == Known::Nothing) {
            return false;
        }
        refill(&mut self.known, code.nodes.len(), Known::Nothing);
        refill(&mut self.is_live, code.blocks.len(), false);
        code.params.iter().zip(arguments).for_each(|(param, known)| self.known[param.at()] = known);
        self.is_live[0] = true;
        let mut cost = 0;
        for block in code.all_blocks() {
            if !self.is_live[block.at()] {
                continue;
            }
            for value in code.all_of(block) {
                cost += self.follow(graph, code, block, value);
            }
            if cost > limit {
                return false;
            }
        }
        true
    }

    /// What a node still costs.
    fn follow(&mut self, graph: &Graph, code: &Code, block: Block, value: Value) -> u32 {
        let node = &code[value];
        let of = |it: Value| code.as_int(it).map_or(self.known[it.at()], Known::Number);
        let number = |it: Value| {
            if let Known::Number(number) = of(it) { Some((code.ty(it), number)) } else { None }
        };
        let first = node.operands.first().map_or(Known::Nothing, |&it| of(it));
        let known = match (node.op, first) {
            (Op::Phi, _) => {
                let mut live = code
                    .predecessors(block)
                    .zip(&node.operands)
                    .filter(|it| it.0 >= block || self.is_live[it.0.at()]);
                let first = live.next().map_or(Known::Nothing, |it| of(*it.1));
                if live.all(|it| of(*it.1) == first) { first } else { Known::Nothing }
            }
            (Op::Offset, Known::InSlot) if number(node.operands[1]).is_some() => first,
            (Op::Load(..) | Op::Store(..), Known::InSlot) => return 0,
            (
                Op::Compare(predicate @ (ir::Predicate::EQ | ir::Predicate::NE)),
                Known::InSlot | Known::Symbol,
            ) if of(node.operands[1]) == Known::Number(0) => {
                Known::Number((predicate == ir::Predicate::NE).into())
            }
            (op, Known::Number(_)) if op.is_pure() => {
                let numbers: Option<SmallVec<[_; 3]>> =
                    node.operands.iter().map(|&it| number(it)).collect();
                numbers
                    .and_then(|it| fold::evaluate(&graph.module.types, op, node.ty, &it))
                    .map_or(Known::Nothing, Known::Number)
            }
            (Op::Branch(_), Known::Number(truth)) => {
                return self.take(code, block, 1 - truth as usize);
            }
            (Op::Switch, Known::Number(_)) => {
                let case = node.operands[1..].iter().position(|&it| of(it) == first);
                return self.take(code, block, case.map_or(0, |it| it + 1));
            }
            _ => Known::Nothing,
        };
        self.known[value.at()] = known;
        if code.after(value).is_none() && node.op != Op::Phi {
            code.successors(block).for_each(|next| self.is_live[next.at()] = true);
        }
        if known == Known::Nothing { code.cost(value) } else { 0 }
    }

    fn take(&mut self, code: &Code, block: Block, index: usize) -> u32 {
        self.is_live[code.successor(block, index).at()] = true;
        0
    }
}
