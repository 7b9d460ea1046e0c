//! Moves a pure node down to the one block that uses it, if that runs less often.

use crate::graph::{Block, Op, refill};
use crate::unit::Unit;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Users {
    None,
    In(Block),
    Many,
}

#[derive(Default)]
pub struct Sinker(Vec<Users>);

impl Sinker {
    pub fn run(&mut self, unit: &mut Unit) {
        unit.find_loops();
        let Unit { graph, flow, loops, context, .. } = unit;
        refill(&mut self.0, graph.nodes.len(), Users::None);
        let note = |users: &mut Users, block| {
            *users = if [Users::None, Users::In(block)].contains(users) {
                Users::In(block)
            } else {
                Users::Many
            }
        };
        for &block in &flow.order {
            for &phi in &graph[block].phis {
                for (from, &input) in graph.predecessors(block).zip(&graph[phi].operands) {
                    note(&mut self.0[graph.resolve(input).at()], from);
                }
            }
        }
        for &block in flow.order.iter().rev() {
            let mut next = Some(graph.terminator(block));
            while let Some(value) = next {
                next = graph.before(value);
                let mut home = block;
                if let Users::In(user) = self.0[value.at()]
                    && user != block
                    && graph[value].op.is_pure()
                    && loops.of(user) == loops.of(block)
                    && graph[user].predecessors.len() == 1
                    && graph[value].operands.iter().filter(|&&it| !graph.is_constant(it)).count()
                        <= 1 + usize::from(graph.predecessors(user).all(|it| it == block))
                    && context.allow("sink")
                {
                    let start = graph.start(user);
                    graph.move_before(start, value);
                    home = user;
                }
                if !matches!(graph[value].op, Op::Note(_) | Op::Within) {
                    graph[value]
                        .operands
                        .iter()
                        .for_each(|&it| note(&mut self.0[graph.resolve(it).at()], home));
                }
            }
        }
    }
}
