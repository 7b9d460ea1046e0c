//! Arrays, enums, structs and unions.

use gimli::constants::*;
use ir::debug::{CompositeType, DerivedType, Node, NodeId, flag};

use super::{INT, Mode, NO_TYPE, SIZE, Types, tag_of};
use crate::batch::File;
use crate::codeview::records::{LONGEST_RECORD, Records, kind::*};

const DECLARATION: u16 = 0x80;
const HAS_UNIQUE_NAME: u16 = 0x200;
const PRIVATE: u16 = 1;
const PUBLIC: u16 = 3;

impl Types<'_> {
    pub(super) fn composite(&mut self, id: NodeId, ty: CompositeType) -> u32 {
        match tag_of(ty.tag) {
            DW_TAG_array_type => self.array(ty),
            DW_TAG_enumeration_type => self.enumeration(ty),
            _ => {
                self.undefined.push(id);
                self.aggregate(ty, None)
            }
        }
    }

    fn number(&self, id: NodeId) -> Option<u64> {
        if let Node::Bits { bits, .. } = self.nodes.get(id) { Some(bits as u64) } else { None }
    }

    /// One of unknown length has the size zero.
    fn array(&mut self, ty: CompositeType) -> u32 {
        let mut bytes = match self.nodes.get(self.underlying(ty.base, true)) {
            Node::BasicType(it) => it.size / 8,
            Node::DerivedType(it) => it.size / 8,
            Node::CompositeType(it) => it.size / 8,
            _ => 0,
        };
        let (mut index, ranges) = (self.found(ty.base), self.nodes.members(ty.elements));
        for range in ranges.collect::<Vec<_>>().into_iter().rev() {
            let Node::Subrange(range) = self.nodes.get(range) else { continue };
            let count = self.number(range.count).filter(|&count| count as i64 >= 0);
            bytes = bytes.saturating_mul(count.unwrap_or(0));
            index = self.record(LF_ARRAY, |out| {
                _ = out.u32(index).u32(SIZE).number(bytes, false).name(b"")
            });
        }
        index
    }

    fn enumeration(&mut self, ty: CompositeType) -> u32 {
        let mut fields = Vec::new();
        for element in self.nodes.members(ty.elements) {
            let Node::Enumerator(it) = self.nodes.get(element) else { continue };
            let out: &mut Records = fields.push_mut(Records::default());
            out.u16(LF_ENUMERATE).u16(PUBLIC).number(it.low, it.is_unsigned == 0);
            out.name(self.nodes.string(it.name));
        }
        let (count, list) = self.list(fields);
        let base = if ty.base.is_null() { INT } else { self.found(ty.base) };
        let name = self.qualified(ty.scope, ty.name);
        self.record(LF_ENUM, |out| _ = out.u16(count).u16(0).u32(base).u32(list).name(&name))
    }

    /// `None` for what is no struct or union, or is not defined in this module.
    pub(super) fn definition(&mut self, id: NodeId) -> Option<u32> {
        let Node::CompositeType(ty) = self.nodes.get(id) else { return None };
        let has_none = matches!(tag_of(ty.tag), DW_TAG_array_type | DW_TAG_enumeration_type);
        if has_none || ty.flags & flag::DECLARATION != 0 {
            return None;
        } else if let Some(&known) = self.known(id).definitions.get(&id) {
            return Some(known);
        }
        let usual = if tag_of(ty.tag) == DW_TAG_class_type { PRIVATE } else { PUBLIC };
        let mut fields = Vec::new();
        for element in self.nodes.members(ty.elements) {
            if let Node::DerivedType(member) = self.nodes.get(element) {
                fields.extend(self.field(member, usual));
            }
        }
        let list = self.list(fields);
        let index = self.aggregate(ty, Some(list));
        self.known(id).definitions.insert(id, index);
        if !self.nodes.string(ty.name).is_empty() {
            self.names.push((self.qualified(ty.scope, ty.name), index));
        }
        Some(index)
    }

    /// A debugger finds a definition by its name, so one that has none gets that of its place.
    fn aggregate(&mut self, ty: CompositeType, fields: Option<(u16, u32)>) -> u32 {
        let name = self.qualified(ty.scope, ty.name);
        let unique = self.nodes.string(ty.name).is_empty().then(|| {
            let first = self.nodes.members(ty.elements).next().map(|id| self.nodes.get(id));
            let first =
                if let Some(Node::DerivedType(it)) = first { it.name } else { NodeId::NULL };
            let place = format!(":{}:{}:", ty.line, ty.size);
            [&File::of(self.nodes, ty.file).name, place.as_bytes(), self.nodes.string(first)]
                .concat()
        });
        let kind = match tag_of(ty.tag) {
            DW_TAG_class_type => LF_CLASS,
            DW_TAG_union_type => LF_UNION,
            _ => LF_STRUCTURE,
        };
        let (properties, bytes) =
            if fields.is_some() { (0, ty.size / 8) } else { (DECLARATION, 0) };
        let (count, list) = fields.unwrap_or((0, NO_TYPE));
        self.record(kind, |out| {
            out.u16(count)
                .u16(properties | unique.as_ref().map_or(0, |_| HAS_UNIQUE_NAME))
                .u32(list);
            if kind != LF_UNION {
                // The classes that derive from it, and the shape of its vtable.
                out.u32(NO_TYPE).u32(NO_TYPE);
            }
            unique.iter().fold(out.number(bytes, false).name(&name), |out, name| out.name(name));
        })
    }

    fn field(&mut self, member: DerivedType, usual_access: u16) -> Option<Records> {
        let access = Some((member.flags & flag::ACCESS) as u16).filter(|&it| it != 0);
        let (access, has) = (access.unwrap_or(usual_access), |flag: u64| member.flags & flag != 0);
        let (mut ty, name) = (self.index(member.base), self.nodes.string(member.name));
        let mut out = Records::default();
        match tag_of(member.tag) {
            _ if has(flag::STATIC_MEMBER) => out.u16(LF_STMEMBER).u16(access).u32(ty).name(name),
            // The offset is that of its entry in the table of virtual bases.
            DW_TAG_inheritance if has(flag::VIRTUAL) => {
                let kind = if has(flag::DECLARATION) { LF_IVBCLASS } else { LF_VBCLASS };
                out.u16(kind).u16(access).u32(ty).u32(self.pointer(INT, Mode::Pointer));
                out.number(self.number(member.extra).unwrap_or(0), false);
                out.number(member.offset / 4, false)
            }
            DW_TAG_inheritance => {
                out.u16(LF_BCLASS).u16(access).u32(ty).number(member.offset / 8, false)
            }
            DW_TAG_member => {
                let mut start = member.offset;
                if has(flag::BIT_FIELD) {
                    start = self.number(member.extra).unwrap_or(start & !7);
                    let bits = [member.size as u8, member.offset.wrapping_sub(start) as u8];
                    ty = self.record(LF_BITFIELD, |out| _ = out.u32(ty).raw(&bits));
                }
                out.u16(LF_MEMBER).u16(access).u32(ty).number(start / 8, false).name(name)
            }
            _ => return None,
        };
        Some(out)
    }

    /// Gives their number and their list. A list that is too long for a record ends with the index
    /// of its rest, so the last part is written first.
    fn list(&mut self, fields: Vec<Records>) -> (u16, u32) {
        let (count, mut parts) = (fields.len().try_into().unwrap_or(u16::MAX), vec![Vec::new()]);
        for mut field in fields {
            field.pad();
            match parts.last_mut().filter(|it| it.len() + field.bytes.len() < LONGEST_RECORD - 16) {
                Some(part) => part.extend(field.bytes),
                None => parts.push(field.bytes),
            }
        }
        let first = parts.iter().rev().fold(None, |rest: Option<u32>, part| {
            Some(self.record(LF_FIELDLIST, |out| {
                rest.into_iter()
                    .fold(out.raw(part), |out, rest| out.u16(LF_INDEX).u16(0).u32(rest));
            }))
        });
        (count, first.unwrap_or(NO_TYPE))
    }
}
