//! The list of types. Equal records share an index.
//!
//! A record can only refer backward, so a struct or a union is first *declared*, by its name alone.
//! Others refer to that, and its definition waits in a queue. For `struct node { node *next; }` the
//! records are the declaration, a pointer to it, the list of fields, and then the definition.

mod composites;

use std::collections::hash_map::Entry;

use gimli::constants::*;
use ir::debug::{BasicType, DerivedType, Node, NodeId, Nodes, Subprogram, Table, flag};
use mc::DebugSection;
use rustc_hash::FxHashMap;

use super::records::{LONGEST_RECORD, Records, kind::*};

/// Those below this are built in.
const FIRST_INDEX: u32 = 0x1000;
const NO_TYPE: u32 = 0;
const VOID: u32 = 0x03;
const NULL_POINTER: u32 = 0x103;
const INT: u32 = 0x74;
const SIZE: u32 = 0x23;
/// No chain of scopes or typedefs is followed further.
const DEEPEST: usize = 256;

/// What a pointer record stands for.
#[derive(Clone, Copy)]
pub enum Mode {
    Pointer,
    Reference,
    DataMember,
    MemberFunction,
    RvalueReference,
}

/// What is known of the nodes of one table.
#[derive(Default)]
struct Known {
    indices: FxHashMap<NodeId, u32>,
    definitions: FxHashMap<NodeId, u32>,
}

pub struct Types<'a> {
    pub nodes: Nodes<'a>,
    section: Records,
    records: FxHashMap<Vec<u8>, u32>,
    /// For the module's nodes, and for the function's.
    known: [Known; 2],
    undefined: Vec<NodeId>,
    /// The names that the source has for types.
    pub names: Vec<(Vec<u8>, u32)>,
}

fn tag_of(number: u64) -> DwTag {
    DwTag(number as u16)
}

impl<'a> Types<'a> {
    pub fn new(nodes: Nodes<'a>) -> Self {
        let (records, known, undefined, names) = Default::default();
        Self { nodes, section: Records::new(None), records, known, undefined, names }
    }

    /// Goes on to the nodes of another function, after defining all that the last has declared.
    pub fn switch_to(&mut self, function: &'a Table) {
        while let Some(id) = self.undefined.pop() {
            self.definition(id);
        }
        (self.nodes.function, self.known[1]) = (function, Known::default());
    }

    pub fn finish(self) -> DebugSection {
        self.section.finish(".debug$T")
    }

    fn known(&mut self, id: NodeId) -> &mut Known {
        &mut self.known[usize::from(self.nodes.module.index_of(id).is_none())]
    }

    fn record(&mut self, kind: u16, write: impl FnOnce(&mut Records)) -> u32 {
        let mut record = Records::default();
        write(record.u16(0).u16(kind));
        record.pad();
        record.close(2);
        let next = FIRST_INDEX + self.records.len() as u32;
        *self.records.entry(record.bytes).or_insert_with_key(|bytes| {
            self.section.raw(bytes);
            next
        })
    }

    /// The name with those of its namespaces, classes and functions.
    pub fn qualified(&self, mut scope: NodeId, name: NodeId) -> Vec<u8> {
        let or = |name, other: &'static str| {
            Some(self.nodes.string(name)).filter(|it| !it.is_empty()).unwrap_or(other.as_bytes())
        };
        let mut parts = vec![or(name, "<unnamed-tag>")];
        for _ in 0..DEEPEST {
            let (outer, part) = match self.nodes.get(scope) {
                Node::Namespace(it) => (it.scope, Some(or(it.name, "`anonymous namespace'"))),
                Node::CompositeType(it) => (it.scope, Some(or(it.name, "<unnamed-tag>"))),
                Node::Subprogram(it) => (it.scope, Some(self.nodes.string(it.name))),
                Node::LexicalBlock(it) => (it.scope, None),
                Node::LexicalBlockFile(it) => (it.scope, None),
                _ => break,
            };
            scope = outer;
            parts.extend(part);
        }
        parts.reverse();
        parts.join(&b"::"[..])
    }

    /// The type behind typedefs, and with `qualifiers` behind those too.
    fn underlying(&self, id: NodeId, qualifiers: bool) -> NodeId {
        let next = |&id: &NodeId| match self.nodes.get(id) {
            Node::DerivedType(ty) if tag_of(ty.tag) == DW_TAG_typedef => Some(ty.base),
            Node::DerivedType(ty) if qualifiers && ty.size == 0 => Some(ty.base),
            _ => None,
        };
        std::iter::successors(Some(id), next).take(DEEPEST).last().unwrap_or(id)
    }

    /// The index for a variable's type: that of the definition, if it has one.
    pub fn complete(&mut self, id: NodeId) -> u32 {
        let declared = self.index(id);
        self.definition(self.underlying(id, false)).unwrap_or(declared)
    }

    /// Writes a type after those that it needs. One that needs itself gets no type there.
    fn index(&mut self, root: NodeId) -> u32 {
        let mut stack = vec![(root, false)];
        while let Some((id, is_ready)) = stack.pop() {
            if is_ready {
                let index = self.build(id);
                self.known(id).indices.insert(id, index);
            } else if let Entry::Vacant(entry) = self.known(id).indices.entry(id) {
                entry.insert(NO_TYPE);
                stack.push((id, true));
                let needed = match self.nodes.get(id) {
                    Node::DerivedType(ty) => vec![ty.base, ty.extra],
                    Node::CompositeType(ty) => vec![ty.base],
                    Node::SubroutineType(ty) => self.nodes.members(ty.types).collect(),
                    _ => Vec::new(),
                };
                stack.extend(needed.into_iter().map(|id| (id, false)));
            }
        }
        self.found(root)
    }

    fn found(&mut self, id: NodeId) -> u32 {
        self.known(id).indices.get(&id).copied().unwrap_or(NO_TYPE)
    }

    fn build(&mut self, id: NodeId) -> u32 {
        match self.nodes.get(id) {
            _ if id.is_null() => VOID,
            Node::BasicType(ty) => basic(ty, self.nodes.string(ty.name)),
            Node::DerivedType(ty) => self.derived(ty),
            Node::CompositeType(ty) => self.composite(id, ty),
            Node::SubroutineType(_) => self.signature(id, None),
            _ => NO_TYPE,
        }
    }

    pub fn pointer(&mut self, to: u32, mode: Mode) -> u32 {
        /// A pointer to a built-in type is built in too.
        const NEAR_64: u32 = 0x600;
        match mode {
            Mode::Pointer if to < 0x100 => to | NEAR_64,
            _ => self.record(LF_POINTER, |out| _ = out.u32(to).u32(pointer_attributes(mode, 8))),
        }
    }

    fn derived(&mut self, ty: DerivedType) -> u32 {
        let base = self.found(ty.base);
        match tag_of(ty.tag) {
            DW_TAG_pointer_type => self.pointer(base, Mode::Pointer),
            DW_TAG_reference_type => self.pointer(base, Mode::Reference),
            DW_TAG_rvalue_reference_type => self.pointer(base, Mode::RvalueReference),
            DW_TAG_const_type => self.record(LF_MODIFIER, |out| _ = out.u32(base).u16(1)),
            DW_TAG_volatile_type => self.record(LF_MODIFIER, |out| _ = out.u32(base).u16(2)),
            DW_TAG_ptr_to_member_type => {
                let class = self.found(ty.extra);
                let (to, mode) = match self.nodes.get(ty.base) {
                    Node::SubroutineType(_) => {
                        (self.signature(ty.base, Some(class)), Mode::MemberFunction)
                    }
                    _ => (base, Mode::DataMember),
                };
                let attributes = pointer_attributes(mode, (ty.size / 8) as u32 & 0x3f);
                self.record(LF_POINTER, |out| _ = out.u32(to).u32(attributes).u32(class).u16(0))
            }
            DW_TAG_typedef => {
                self.names.push((self.qualified(ty.scope, ty.name), base));
                base
            }
            _ => base,
        }
    }

    /// Its types have their indices already. In a member of `class`, the first may be of `this`.
    fn signature(&mut self, id: NodeId, class: Option<u32>) -> u32 {
        const VECTORCALL: (u64, u8) = (0xc0, 0x18);
        let Node::SubroutineType(ty) = self.nodes.get(id) else { return NO_TYPE };
        let nodes = self.nodes;
        let mut members = nodes.members(ty.types).take(LONGEST_RECORD / 8).peekable();
        let result = members.next().map_or(VOID, |id| self.found(id));
        let is_this = |id: &NodeId| {
            class.is_some()
                && matches!(nodes.get(*id), Node::DerivedType(it) if it.flags & flag::ARTIFICIAL != 0)
        };
        let this = members.next_if(is_this).map_or(NO_TYPE, |id| self.found(id));
        // No type stands for `...`.
        let parameters: Vec<_> =
            members.map(|id| if id.is_null() { NO_TYPE } else { self.found(id) }).collect();
        let list = self.record(LF_ARGLIST, |out| {
            parameters.iter().fold(out.u32(parameters.len() as u32), |out, &index| out.u32(index));
        });
        let convention = if ty.convention == VECTORCALL.0 { VECTORCALL.1 } else { 0 };
        let rest = |out: &mut Records| {
            _ = out.raw(&[convention, 0]).u16(parameters.len() as u16).u32(list)
        };
        match class {
            None => self.record(LF_PROCEDURE, |out| rest(out.u32(result))),
            Some(class) => self.record(LF_MFUNCTION, |out| {
                rest(out.u32(result).u32(class).u32(this));
                out.u32(0);
            }),
        }
    }

    /// The record that a function's symbol, and each inlined copy, refers to.
    pub fn function(&mut self, function: Subprogram) -> u32 {
        let ty = self.index(function.ty);
        if let Node::CompositeType(_) = self.nodes.get(function.scope) {
            let (class, name) = (self.index(function.scope), self.nodes.string(function.name));
            let ty = self.signature(function.ty, Some(class));
            return self.record(LF_MFUNC_ID, |out| _ = out.u32(class).u32(ty).name(name));
        }
        let name = self.qualified(function.scope, function.name);
        self.record(LF_FUNC_ID, |out| _ = out.u32(0).u32(ty).name(&name))
    }
}

fn pointer_attributes(mode: Mode, bytes: u32) -> u32 {
    const OF_64_BITS: u32 = 0x0c;
    OF_64_BITS | (mode as u32) << 5 | bytes << 13
}

/// Each list has the types of 1, 2, 4, 8 and 16 bytes.
fn basic(ty: BasicType, name: &[u8]) -> u32 {
    let by_size = match (DwAte(ty.encoding as u8), name) {
        _ if tag_of(ty.tag) == DW_TAG_unspecified_type => return NULL_POINTER,
        (_, b"char") if ty.size == 8 => return 0x70,
        (_, b"wchar_t") if ty.size == 16 => return 0x71,
        (DW_ATE_signed, b"long") if ty.size == 32 => return 0x12,
        (DW_ATE_unsigned, b"unsigned long") if ty.size == 32 => return 0x22,
        (DW_ATE_signed | DW_ATE_signed_char, _) => [0x10, 0x11, INT, 0x13, 0x14],
        (DW_ATE_unsigned | DW_ATE_unsigned_char, _) => [0x20, 0x21, 0x75, SIZE, 0x24],
        (DW_ATE_boolean, _) => [0x30, 0x31, 0x32, 0x33, 0x34],
        (DW_ATE_float, _) => [NO_TYPE, 0x46, 0x40, 0x41, 0x43],
        (DW_ATE_complex_float, _) => [NO_TYPE, NO_TYPE, 0x56, 0x50, 0x51],
        (DW_ATE_UTF, _) => [0x7c, 0x7a, 0x7b, NO_TYPE, NO_TYPE],
        _ => return NO_TYPE,
    };
    let position = [8, 16, 32, 64, 128].iter().position(|&bits| bits == ty.size);
    position.map_or(NO_TYPE, |position| by_size[position])
}
