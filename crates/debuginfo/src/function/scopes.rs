//! The tree of a function's blocks and inlined calls, and the steps that each covers.

use std::ops::Range;

use ir::Result;
use ir::debug::{Node, NodeId, Source};
use rustc_hash::FxHashMap;

use super::Input;
use crate::cycle;
use crate::describe::Describer;
use crate::stream::Link;

/// The index of the function's own scope.
pub const ROOT: u32 = 0;

/// A block or a subprogram, in one inlined copy or in the function itself.
#[derive(Clone, Copy)]
pub struct Scope {
    pub node: NodeId,
    pub inlined_at: NodeId,
    /// It has a lower index.
    pub parent: u32,
    depth: u32,
    /// The step at which its latest range began.
    entered: u32,
    /// It holds a variable, a label or an import.
    pub has_contents: bool,
    /// Once it is written, its entry or else the one that holds its children.
    pub entry: Link,
}

#[derive(Default)]
pub struct Scopes {
    pub list: Vec<Scope>,
    indices: FxHashMap<(NodeId, NodeId), u32>,
    /// Each scope's ranges of steps, in the order of the scopes and then of the steps.
    pub ranges: Vec<(u32, Range<u32>)>,
    /// Scopes whose parents are still being looked for.
    chain: Vec<(NodeId, NodeId)>,
}

impl Scopes {
    pub fn find(&mut self, describer: &Describer, input: Input) -> Result<()> {
        self.list.clear();
        self.ranges.clear();
        // Clearing costs as much as the table is large, which small functions must not pay for.
        self.indices.clear();
        self.indices.shrink_to(input.trace.steps.len().max(1 << 10));
        self.add((input.body.debug.subprogram, NodeId::NULL), ROOT);
        let (mut current, mut key) = (ROOT, (input.body.debug.subprogram, NodeId::NULL));
        for (index, step) in (0..).zip(&input.trace.steps) {
            if let Some((source, _)) = input.source(step)
                && !source.scope.is_null()
                && (source.scope, source.inlined_at) != key
            {
                key = (source.scope, source.inlined_at);
                let next = self.intern(describer, key)?;
                self.switch(input, current, next, index);
                current = next;
            }
        }
        self.switch(input, current, ROOT, input.trace.last());
        self.ranges.sort_unstable_by_key(|(scope, steps)| (*scope, steps.start));
        Ok(())
    }

    /// The scope, if any code lies in it.
    #[inline]
    pub fn get(&self, describer: &Describer, node: NodeId, call: NodeId) -> Result<Option<u32>> {
        Ok(self.indices.get(&(describer.without_files(node)?, call)).copied())
    }

    fn add(&mut self, (node, inlined_at): (NodeId, NodeId), parent: u32) -> u32 {
        let index = self.list.len() as u32;
        let depth = self.list.get(parent as usize).map_or(0, |parent| parent.depth + 1);
        let (entered, has_contents, entry) = (0, false, Link::Unit);
        self.list.push(Scope { node, inlined_at, parent, depth, entered, has_contents, entry });
        self.indices.insert((node, inlined_at), index);
        index
    }

    /// Finds a scope, or adds it and those around it.
    fn intern(&mut self, describer: &Describer, mut key: (NodeId, NodeId)) -> Result<u32> {
        let nodes = describer.nodes;
        self.chain.clear();
        let mut index = loop {
            key.0 = describer.without_files(key.0)?;
            if let Some(&known) = self.indices.get(&key) {
                break known;
            }
            // A chain that has no end comes back to where it was at half its length.
            if self.chain.get(self.chain.len() / 2) == Some(&key) {
                return cycle();
            }
            let outer = match (nodes.get(key.0), Source::from(nodes.get(key.1))) {
                (Node::LexicalBlock(block), _) => (block.scope, key.1),
                (Node::Subprogram(_), call) if !call.scope.is_null() => {
                    (call.scope, call.inlined_at)
                }
                _ => break ROOT,
            };
            self.chain.push(std::mem::replace(&mut key, outer));
        };
        while let Some(key) = self.chain.pop() {
            index = self.add(key, index);
        }
        Ok(index)
    }

    /// Leaves and enters scopes, up to the one that holds both.
    fn switch(&mut self, input: Input, mut from: u32, mut to: u32, step: u32) {
        while from != to {
            let left = self.list[from as usize];
            let entered = &mut self.list[to as usize];
            if entered.depth > left.depth {
                (entered.entered, to) = (step, entered.parent);
            } else {
                if input.trace.has_code(left.entered, step) {
                    self.ranges.push((from, left.entered..step));
                }
                from = left.parent;
            }
        }
    }
}
