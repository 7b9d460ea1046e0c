//! Debug metadata. Readers fill it in only for a module that has a compile unit.
//!
//! Nodes lie in two [`Table`]s: the module's, and that of the function being compiled, whose ids
//! continue the module's. A node of the module never refers to one of a function.
//!
//! Unlike the rest of the IR, nothing here is verified. Any [`NodeId`] may name a node of any
//! kind, or none, and nodes may form cycles.

mod nodes;

pub use nodes::*;

use crate::{Constant, Constants, GlobalId, Type, TypeId, Types};

/// The value of the module flag `Debug Info Version`. With any other, LLVM too ignores the metadata.
pub const VERSION: u64 = 3;

/// One more than a node's number, so that zero is `null`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const NULL: Self = Self(0);

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }
}

impl From<u64> for NodeId {
    #[inline]
    fn from(operand: u64) -> Self {
        Self(operand.try_into().unwrap_or(u32::MAX))
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    kind: Kind,
    /// A range of the characters for a string, and of the operands for any other node.
    start: u32,
    len: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// How many nodes come before this table's.
    base: u32,
    entries: Vec<Entry>,
    operands: Vec<u64>,
    characters: Vec<u8>,
}

impl Table {
    /// Empties a function's table, and makes its ids follow those of `module`.
    pub fn continue_from(&mut self, module: &Self) {
        self.base = module.entries.len() as u32;
        self.entries.clear();
        self.operands.clear();
        self.characters.clear();
    }

    /// Adds the nodes of a function to the module's table, so that other functions can refer to
    /// them. Gives what turns an id of that function's into the module's.
    pub fn absorb(&mut self, function: &Self) -> impl Fn(NodeId) -> NodeId + use<> {
        let (base, count, first) = (function.base, function.len() as u32, self.len() as u32);
        let rename = move |id: NodeId| match id.0.checked_sub(base) {
            None | Some(0) => id,
            Some(own) if own <= count => NodeId(first + own),
            Some(_) => NodeId::NULL,
        };
        for &Entry { kind, start, len } in &function.entries {
            let range = start as usize..start as usize + len as usize;
            match kind {
                Kind::String => _ = self.push_string(&function.characters[range]),
                Kind::Local => _ = self.reserve(),
                _ => {
                    self.push(kind, &function.operands[range]);
                    let operands = self.last_operands();
                    let members = 0..if kind == Kind::Tuple { operands.len() } else { 0 };
                    let fields = kind.fields().iter().filter(|field| field.is_node);
                    for position in members.chain(fields.map(|field| field.position)) {
                        if let Some(operand) = operands.get_mut(position) {
                            *operand = rename((*operand).into()).0.into();
                        }
                    }
                }
            }
        }
        rename
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The position of a node in this table, if it is here.
    #[inline]
    pub fn index_of(&self, id: NodeId) -> Option<usize> {
        Some(id.0.wrapping_sub(self.base + 1) as usize).filter(|&index| index < self.len())
    }

    /// Gives an id to a node that is [defined](Self::define) later.
    #[inline]
    pub fn reserve(&mut self) -> NodeId {
        self.add(Entry::default())
    }

    #[inline]
    fn add(&mut self, entry: Entry) -> NodeId {
        self.entries.push(entry);
        NodeId(self.base + self.entries.len() as u32)
    }

    #[inline]
    fn store(&mut self, kind: Kind, operands: &[u64]) -> Entry {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        Entry { kind, start, len: operands.len() as u32 }
    }

    pub fn define(&mut self, id: NodeId, kind: Kind, operands: &[u64]) {
        let index = self.index_of(id).expect("the id was reserved here");
        self.entries[index] = self.store(kind, operands);
    }

    #[inline]
    pub fn push(&mut self, kind: Kind, operands: &[u64]) -> NodeId {
        let entry = self.store(kind, operands);
        self.add(entry)
    }

    /// The operands of the node that was added last.
    #[inline]
    pub fn last_operands(&mut self) -> &mut [u64] {
        let start = self.entries.last().map_or(0, |entry| entry.start);
        &mut self.operands[start as usize..]
    }

    #[inline]
    pub fn push_string(&mut self, text: &[u8]) -> NodeId {
        let start = self.characters.len() as u32;
        self.characters.extend_from_slice(text);
        self.add(Entry { kind: Kind::String, start, len: text.len() as u32 })
    }

    pub fn push_bits(&mut self, width: u32, bits: u128) -> NodeId {
        self.push(Kind::Bits, &[width.into(), bits as u64, (bits >> 64) as u64])
    }

    /// Adds a constant of `table`. Only numbers and the addresses of globals are kept.
    pub fn push_constant(&mut self, types: &Types, table: &Constants, index: usize) -> NodeId {
        let (ty, constant) = table.entries[index];
        let bits = match constant {
            Constant::Global(global) => return self.push(Kind::Global, &[global.as_u32().into()]),
            Constant::Zero => 0,
            Constant::Bits(bits) => bits.into(),
            Constant::WideBits(words) => match table.words[words] {
                [low, high] => u128::from(high) << 64 | u128::from(low),
                _ => return self.reserve(),
            },
            _ => return self.reserve(),
        };
        match types[ty] {
            Type::Int(width) => self.push_bits(width, bits),
            Type::Float(kind) => self.push_bits(kind.bits(), bits),
            _ if ty == TypeId::PTR => self.push_bits(u64::BITS, bits),
            _ => self.reserve(),
        }
    }

    /// [`Node::Other`] for a node that is not in this table.
    #[inline(always)]
    pub fn get(&self, id: NodeId) -> Node<'_> {
        let Some(index) = self.index_of(id) else { return Node::Other };
        let Entry { kind, start, len } = self.entries[index];
        let range = start as usize..start as usize + len as usize;
        match kind {
            Kind::String => Node::String(&self.characters[range]),
            _ => Node::decode(kind, &self.operands[range]),
        }
    }

    #[inline]
    pub fn kind(&self, id: NodeId) -> Kind {
        self.index_of(id).map_or(Kind::Other, |index| self.entries[index].kind)
    }
}

/// The nodes that a function can refer to.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    pub module: &'a Table,
    pub function: &'a Table,
}

impl<'a> Nodes<'a> {
    #[inline]
    fn table(self, id: NodeId) -> &'a Table {
        if id.0 as usize <= self.module.len() { self.module } else { self.function }
    }

    #[inline(always)]
    pub fn get(self, id: NodeId) -> Node<'a> {
        self.table(id).get(id)
    }

    #[inline]
    pub fn kind(self, id: NodeId) -> Kind {
        self.table(id).kind(id)
    }

    /// Empty for what is not a string.
    #[inline]
    pub fn string(self, id: NodeId) -> &'a [u8] {
        if let Node::String(text) = self.get(id) { text } else { &[] }
    }

    /// The members of a tuple, or none for any other node.
    pub fn members(self, id: NodeId) -> impl ExactSizeIterator<Item = NodeId> + Clone + use<'a> {
        let members = if let Node::Tuple(members) = self.get(id) { members } else { &[] };
        members.iter().map(|&member| member.into())
    }

    /// The elements of an expression, or none for any other node.
    #[inline]
    pub fn expression(self, id: NodeId) -> &'a [u64] {
        if let Node::Expression(elements) = self.get(id) { elements } else { &[] }
    }
}

/// What a module says about its source.
#[derive(Debug, Default)]
pub struct ModuleDebug {
    pub nodes: Table,
    /// The members of `!llvm.dbg.cu`. Without any, there is no debug information at all.
    pub units: Vec<NodeId>,
    /// The `!dbg` attachments of globals, other than those of function definitions.
    pub attachments: Vec<(GlobalId, NodeId)>,
}

impl ModuleDebug {
    #[inline]
    pub fn is_present(&self) -> bool {
        !self.units.is_empty()
    }
}

/// Where an instruction comes from. It has no place in the source if `scope` is null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Source {
    pub line: u32,
    pub column: u32,
    pub scope: NodeId,
    /// The [`Location`] of the call that `scope` was inlined into.
    pub inlined_at: NodeId,
}

impl From<Node<'_>> for Source {
    #[inline]
    fn from(node: Node<'_>) -> Self {
        let Node::Location(Location { line, column, scope, inlined_at }) = node else {
            return Self::default();
        };
        Self { line: line as u32, column: column as u32, scope, inlined_at }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// The value is the variable's address, for all its life.
    Declare,
    /// The variable has the value from here on.
    Value,
    /// The variable is given the value, and may also live at `address`, where a store can change
    /// it without a record. The store that does this assignment has the attachment `id`.
    Assign {
        id: NodeId,
        address: NodeId,
        address_expression: NodeId,
    },
    Label,
}

/// A debug record, or a call of an `llvm.dbg` intrinsic.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub kind: RecordKind,
    /// The index of the instruction that it comes before.
    pub position: u32,
    /// A [`LocalVariable`] or a [`Label`].
    pub subject: NodeId,
    pub value: NodeId,
    pub expression: NodeId,
    /// The call that the subject's function was inlined into.
    pub inlined_at: NodeId,
}

impl Record {
    /// Makes the record of this name, such as `declare`, from its operands without the location.
    pub fn new(name: &[u8], position: usize, operands: &[NodeId]) -> Option<Self> {
        let (kind, value, subject, expression) = match (name, operands) {
            (b"label", &[label]) => (RecordKind::Label, NodeId::NULL, label, NodeId::NULL),
            (b"declare", &[value, variable, expression]) => {
                (RecordKind::Declare, value, variable, expression)
            }
            (b"value", &[value, variable, expression]) => {
                (RecordKind::Value, value, variable, expression)
            }
            (b"assign", &[value, variable, expression, id, address, address_expression]) => (
                RecordKind::Assign { id, address, address_expression },
                value,
                variable,
                expression,
            ),
            // These say that what was known of the variable is no longer true.
            (b"addr" | b"declare_value", &[_, variable, expression]) => {
                (RecordKind::Value, NodeId::NULL, variable, expression)
            }
            _ => return None,
        };
        let position = position as u32;
        Some(Self { kind, position, subject, value, expression, inlined_at: NodeId::NULL })
    }
}

/// What a function says about its source.
#[derive(Clone, Debug, Default)]
pub struct BodyDebug {
    pub nodes: Table,
    /// The function's `!dbg`. If that is null, the rest means nothing.
    pub subprogram: NodeId,
    /// One for each instruction.
    pub sources: Vec<Source>,
    /// In the order of their positions.
    pub records: Vec<Record>,
    /// The instructions that have a `!DIAssignID`, in order, each with that node.
    pub assignments: Vec<(u32, NodeId)>,
}

impl BodyDebug {
    pub fn clear(&mut self) {
        self.subprogram = NodeId::NULL;
        self.sources.clear();
        self.records.clear();
        self.assignments.clear();
    }
}
