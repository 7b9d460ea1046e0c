//! Entries for the nodes that have no code: types, namespaces, globals and declarations.
//!
//! A node is described when something first refers to it, by the describer that owns its table: a
//! worker for a function's nodes, and the linker for the module's. A reference only puts the node
//! in a queue, so an entry's attributes are written in one go, and nothing recurses.

mod attributes;
mod declarations;
mod types;

use std::collections::VecDeque;

use gimli::DwTag;
use ir::debug::{Kind, Node, NodeId, Nodes, Table};
use ir::{Module, Result};

use crate::batch::Batch;
use crate::stream::{Fill, Link, Stream};
use crate::{Encoding, cycle};

pub use declarations::GlobalParts;

/// What has become of a node.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// Its entry without code. For a string or a file, where it is in the batch.
    described: Option<u32>,
    concrete: Option<u32>,
}

/// What a describer keeps from one function, or one unit, to the next.
#[derive(Default)]
pub struct State {
    pub batch: Batch,
    /// The module's nodes that a function refers to.
    pub wanted: Vec<Link>,
    /// The module's nodes that have an entry with code in a function.
    pub concrete: Vec<(NodeId, u32)>,
    /// The number that the batch's first entry has.
    first_entry: u32,
    slots: Vec<Slot>,
    used_slots: Vec<u32>,
    queue: VecDeque<Link>,
    /// An expression that is being written.
    pub expression: Stream,
}

pub struct Describer<'a> {
    pub module: &'a Module<'a>,
    pub encoding: Encoding,
    pub nodes: Nodes<'a>,
    /// The table whose nodes are described here.
    own: &'a Table,
    /// The unit's `DW_LANG_*`.
    language: u64,
    globals: Option<&'a GlobalParts>,
    pub state: &'a mut State,
}

impl<'a> Describer<'a> {
    pub fn for_function(
        module: &'a Module<'a>,
        encoding: Encoding,
        own: &'a Table,
        language: u64,
        state: &'a mut State,
    ) -> Self {
        let nodes = Nodes { module: &module.debug.nodes, function: own };
        Self { module, encoding, nodes, own, language, globals: None, state }.reset(0)
    }

    /// Its entries are numbered from `first_entry`, after those of the unit's functions.
    pub fn for_unit(
        module: &'a Module<'a>,
        encoding: Encoding,
        globals: &'a GlobalParts,
        (language, first_entry): (u64, u32),
        state: &'a mut State,
    ) -> Self {
        let own = &module.debug.nodes;
        let nodes = Nodes { module: own, function: own };
        let globals = Some(globals);
        Self { module, encoding, nodes, own, language, globals, state }.reset(first_entry)
    }

    fn reset(self, first_entry: u32) -> Self {
        let state = &mut *self.state;
        state.used_slots.drain(..).for_each(|used| state.slots[used as usize] = Slot::default());
        state.slots.resize(state.slots.len().max(self.own.len()), Slot::default());
        state.batch.clear();
        state.wanted.clear();
        state.concrete.clear();
        state.queue.clear();
        state.first_entry = first_entry;
        self
    }

    #[inline]
    fn slot_mut(&mut self, id: NodeId) -> Option<&mut Slot> {
        let index = self.own.index_of(id)?;
        self.state.used_slots.push(index as u32);
        Some(&mut self.state.slots[index])
    }

    /// The number that the next entry gets.
    #[inline]
    pub fn next_entry(&self) -> u32 {
        self.state.first_entry + self.state.batch.entries.len() as u32
    }

    #[inline]
    pub fn begin(&mut self, tag: DwTag, parent: Link) -> Link {
        let entry = self.next_entry();
        self.want(parent);
        self.state.batch.begin(tag, parent);
        Link::Entry(entry)
    }

    /// Starts the entry that references to `id` mean.
    #[inline]
    fn begin_node(&mut self, id: NodeId, tag: DwTag, parent: Link) -> Link {
        let entry = self.next_entry();
        if let Some(slot) = self.slot_mut(id) {
            slot.described = Some(entry);
        }
        self.begin(tag, parent)
    }

    /// Says that `entry` describes `id` with its code or its location.
    pub fn set_concrete(&mut self, id: NodeId, entry: u32) {
        match self.slot_mut(id) {
            Some(slot) => slot.concrete = Some(entry),
            None => self.state.concrete.push((id, entry)),
        }
    }

    /// The number of an entry, if it exists and this describer knows of it.
    #[inline]
    pub fn resolve(&self, link: Link) -> Option<u32> {
        let slot = |id| Some(self.state.slots[self.own.index_of(id)?]);
        match link {
            Link::Unit => None,
            Link::Entry(entry) => Some(entry),
            Link::Node(id) => slot(id).and_then(|slot| slot.concrete.or(slot.described)),
            Link::Origin(id) => slot(id)?.described,
        }
    }

    /// Makes sure that an entry will exist. Its node must [have one](Self::has_entry).
    #[inline]
    pub fn want(&mut self, link: Link) {
        let (Link::Node(id) | Link::Origin(id)) = link else { return };
        if self.own.index_of(id).is_none() {
            self.state.wanted.push(link);
        } else if self.resolve(link).is_none() {
            self.state.queue.push_back(link);
        }
    }

    /// Wants each member of a tuple that can have an entry.
    pub fn want_members(&mut self, tuple: NodeId) {
        for mut member in self.nodes.members(tuple) {
            if let Node::GlobalVariableExpression(expression) = self.nodes.get(member) {
                member = expression.variable;
            }
            if self.has_entry(member) {
                self.want(Link::Node(member));
            }
        }
    }

    #[inline]
    pub fn has_entry(&self, id: NodeId) -> bool {
        use Kind::*;
        matches!(
            self.nodes.kind(id),
            BasicType
                | DerivedType
                | CompositeType
                | SubroutineType
                | Subprogram
                | LexicalBlock
                | Namespace
                | Module
                | GlobalVariable
                | LocalVariable
                | Label
                | ImportedEntity
        )
    }

    /// Describes every node that is wanted, and those that they refer to.
    pub fn describe_wanted(&mut self) -> Result<()> {
        while let Some(link) = self.state.queue.pop_front() {
            let (Link::Node(id) | Link::Origin(id)) = link else { continue };
            if self.resolve(link).is_some() {
                continue;
            }
            // A class describes its members, which keeps them in the order of the source.
            if let Link::Node(class) = self.parent_of(id)?
                && self.own.kind(class) == Kind::CompositeType
                && self.resolve(Link::Node(class)).is_none()
            {
                self.describe(class, self.parent_of(class)?);
            }
            if self.resolve(link).is_none() {
                self.describe(id, self.parent_of(id)?);
            }
        }
        Ok(())
    }

    fn describe(&mut self, id: NodeId, parent: Link) {
        match self.nodes.get(id) {
            Node::BasicType(ty) => self.basic_type(id, ty),
            Node::DerivedType(ty) => self.derived_type(id, ty, parent),
            Node::CompositeType(ty) => self.composite_type(id, ty, parent),
            Node::SubroutineType(ty) => self.subroutine_type(id, ty),
            Node::Subprogram(subprogram) => self.subprogram(id, subprogram, parent),
            Node::GlobalVariable(variable) => self.global_variable(id, variable, parent),
            other => self.named_entity(id, other, parent),
        }
    }

    /// The scope itself, or for a `DILexicalBlockFile` the one that it is part of.
    #[inline]
    pub fn without_files(&self, scope: NodeId) -> Result<NodeId> {
        self.outermost(scope, |node| match node {
            Node::LexicalBlockFile(part) => Some(part.scope),
            _ => None,
        })
    }

    /// Follows a chain of nodes to its end.
    #[inline]
    fn outermost(&self, mut id: NodeId, next: impl Fn(Node) -> Option<NodeId>) -> Result<NodeId> {
        for _ in 0..=self.nodes.module.len() + self.nodes.function.len() {
            match next(self.nodes.get(id)) {
                Some(outer) => id = outer,
                None => return Ok(id),
            }
        }
        cycle()
    }

    /// The entry that a node's entry lies in.
    pub fn parent_of(&self, id: NodeId) -> Result<Link> {
        let (scope, is_local) = match self.nodes.get(id) {
            Node::DerivedType(node) => (node.scope, false),
            Node::CompositeType(node) => (node.scope, false),
            Node::Subprogram(node) if node.declaration.is_null() => (node.scope, false),
            Node::GlobalVariable(node) => (node.scope, false),
            Node::ImportedEntity(node) => (node.scope, false),
            Node::Namespace(node) => (node.scope, false),
            Node::Module(node) => (node.scope, false),
            Node::LexicalBlock(node) => (node.scope, true),
            Node::LocalVariable(node) => (node.scope, true),
            Node::Label(node) => (node.scope, true),
            _ => return Ok(Link::Unit),
        };
        // A block may have no entry in the function's code, so its types go to the function.
        let scope = self.outermost(scope, |node| match node {
            Node::LexicalBlockFile(part) => Some(part.scope),
            Node::LexicalBlock(block) if !is_local => Some(block.scope),
            _ => None,
        })?;
        Ok(match self.has_entry(scope) {
            true if is_local => Link::Origin(scope),
            true => Link::Node(scope),
            false => Link::Unit,
        })
    }

    /// Turns references to a function's own nodes into the numbers of their entries.
    pub fn settle_links(&mut self) {
        let mut batch = std::mem::take(&mut self.state.batch);
        let settle = |link: &mut Link| *link = self.resolve(*link).map_or(*link, Link::Entry);
        batch.entries.iter_mut().for_each(|entry| settle(&mut entry.parent));
        for (_, fill) in &mut batch.values.holes {
            if let Fill::Reference(link) = fill {
                settle(link);
            }
        }
        self.state.batch = batch;
    }
}
