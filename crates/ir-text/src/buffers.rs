//! What the parser keeps between the items of one kind.

use ir::debug::{NodeId, Source};
use ir::{Attributes, AttributesId, GlobalId, Name, Type, TypeId};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct AttributeBuffers {
    /// The list that is being parsed.
    pub open: Attributes,
    /// Spares the lock that the module's table takes.
    pub known: FxHashMap<Attributes, AttributesId>,
}

/// The types that are made of a list of others.
#[derive(Clone, Copy)]
pub enum Shape {
    Struct,
    PackedStruct,
    /// The result comes first in the list.
    Function,
    VariadicFunction,
}

impl Shape {
    pub fn function(variadic: bool) -> Self {
        if variadic { Self::VariadicFunction } else { Self::Function }
    }
}

/// Finds a type again with no allocation, and without the lock that the module's table takes.
#[derive(Default)]
pub struct TypeCache {
    pub simple: FxHashMap<Type, TypeId>,
    /// For each [`Shape`].
    pub lists: [FxHashMap<Box<[TypeId]>, TypeId>; 4],
    /// The members of the types that are open.
    pub members: Vec<TypeId>,
}

/// The nodes that are being added to the parser's `body.debug.nodes`.
#[derive(Default)]
pub struct DebugState<'a> {
    /// Nodes that have an id, with where they are written.
    pub unparsed: Vec<(NodeId, usize)>,
    pub strings: FxHashMap<Name<'a>, NodeId>,
    /// The function's copies of numbered locations.
    pub locations: FxHashMap<NodeId, NodeId>,
    /// The latest `!dbg` of an instruction, which the next one often repeats.
    pub latest: (NodeId, Source),
    /// Where the `!dbg` attachments of globals are written.
    pub attachments: Vec<(GlobalId, usize)>,
    pub operands: Vec<u64>,
}

impl DebugState<'_> {
    pub fn clear(&mut self) {
        self.unparsed.clear();
        self.strings.clear();
        self.locations.clear();
        self.latest = Default::default();
    }
}
