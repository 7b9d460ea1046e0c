//! Finds how a function's loops nest, in nearly linear time.
//!
//! A *header* is the target of an edge that is not [forward](crate::Ranking). Its loop is itself,
//! and the blocks of higher rank that can reach it through such blocks. Headers are taken from the
//! highest rank down, so inner loops are found first. Each is then merged into its header, by
//! union-find, and the search for an outer loop steps over it at once.
//!
//! ```text
//! 0 → 1 → 2 → 3 → 4      Header 2 takes 3. Header 1 then finds 4, and from there 3, which now
//!     ↑   ↑___|   |      stands for 2. So 1 and 4 have depth 1, and 2 and 3 have depth 2.
//!     |___________|
//! ```
//!
//! A loop that has several entries gets one header like any other. A pass that moves code out of a
//! loop must therefore ask whether the header [dominates](crate::Dominators) the block.

use crate::Ranking;
use crate::flow::NEVER;

#[derive(Clone, Copy)]
struct Node {
    enclosing: u32,
    /// An outer header, or itself: the union-find link.
    link: u32,
    depth: u32,
    is_header: bool,
}

#[derive(Default)]
pub struct Loops {
    nodes: Vec<Node>,
    stack: Vec<u32>,
}

impl Loops {
    pub fn compute(&mut self, ranking: &Ranking) {
        self.nodes.clear();
        self.nodes.extend((0..ranking.nodes().len()).map(|node| Node {
            enclosing: NEVER,
            link: node as u32,
            depth: 0,
            is_header: ranking.predecessors(node).any(|from| !ranking.is_forward(from, node)),
        }));
        for header in ranking.nodes().rev() {
            self.stack.extend(self.nodes[header].is_header.then_some(header as u32));
            while let Some(node) = self.stack.pop() {
                for from in ranking.predecessors(node as usize) {
                    let source = self.outermost(from as u32);
                    if ranking.is_forward(header, source as usize) {
                        let member = &mut self.nodes[source as usize];
                        (member.enclosing, member.link) = (header as u32, header as u32);
                        self.stack.push(source);
                    }
                }
            }
        }
        for node in ranking.nodes() {
            let outer = self.enclosing(node).map_or(0, |header| self.depth(header));
            self.nodes[node].depth = outer + u32::from(self.is_header(node));
        }
    }

    #[inline]
    pub fn is_header(&self, node: usize) -> bool {
        self.nodes[node].is_header
    }

    /// How many loops hold a node.
    #[inline]
    pub fn depth(&self, node: usize) -> u32 {
        self.nodes[node].depth
    }

    /// The header of the innermost loop around a node. A header is not around itself.
    #[inline]
    pub fn enclosing(&self, node: usize) -> Option<usize> {
        let header = self.nodes[node].enclosing;
        (header != NEVER).then_some(header as usize)
    }

    /// The header of the innermost loop that holds a node.
    #[inline]
    pub fn innermost(&self, node: usize) -> Option<usize> {
        if self.is_header(node) { Some(node) } else { self.enclosing(node) }
    }

    fn outermost(&mut self, mut node: u32) -> u32 {
        while self.nodes[node as usize].link != node {
            let parent = self.nodes[node as usize].link;
            self.nodes[node as usize].link = self.nodes[parent as usize].link;
            node = parent;
        }
        node
    }
}
