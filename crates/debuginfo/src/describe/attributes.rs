//! Appends attributes to the current entry. One that would say nothing is left out.

use gimli::constants::*;
use ir::debug::{Kind, Node, NodeId, flag};

use super::Describer;
use crate::batch::File;
use crate::stream::{Fill, Item, Link, Stream, append_string};

/// A string no longer than this takes no more room than its offset would, and needs no relocation.
const LONGEST_INLINE_STRING: usize = 3;

impl Describer<'_> {
    #[inline]
    pub fn attribute(&mut self, name: DwAt, form: DwForm) -> &mut Stream {
        self.state.batch.attribute(name, form)
    }

    #[inline]
    pub fn flag(&mut self, name: DwAt, is_set: bool) {
        match (is_set, self.encoding.version) {
            (false, _) => {}
            (true, 4..) => _ = self.attribute(name, DW_FORM_flag_present),
            (true, _) => self.attribute(name, DW_FORM_flag).byte(1),
        }
    }

    #[inline]
    pub fn number(&mut self, name: DwAt, value: u64) {
        self.attribute(name, DW_FORM_udata).unsigned(value);
    }

    #[inline]
    pub fn nonzero(&mut self, name: DwAt, value: u64) {
        if value != 0 {
            self.number(name, value);
        }
    }

    #[inline]
    pub fn address(&mut self, name: DwAt, point: mc::Point) {
        let encoding = self.encoding;
        let form = if encoding.is_split { DW_FORM_addrx } else { DW_FORM_addr };
        self.attribute(name, form).address_hole(encoding, Fill::Address(point));
    }

    #[inline]
    pub fn link(&mut self, name: DwAt, link: Link) {
        self.want(link);
        self.attribute(name, DW_FORM_ref4).hole(4, Fill::Reference(link));
    }

    #[inline]
    pub fn reference(&mut self, name: DwAt, id: NodeId) {
        if self.has_entry(id) {
            self.link(name, Link::Node(id));
        }
    }

    /// A node that the module has, or else the function's copy of it, which `copy` makes once.
    #[inline]
    fn item(&mut self, id: NodeId, copy: impl FnOnce(&mut Self) -> usize) -> Item {
        if self.nodes.module.index_of(id).is_some() {
            return Item::Shared(id);
        }
        let own = self.resolve(Link::Origin(id)).unwrap_or_else(|| copy(self) as u32);
        self.slot_mut(id).into_iter().for_each(|slot| slot.described = Some(own));
        Item::Own(own)
    }

    #[inline]
    pub fn string(&mut self, name: DwAt, id: NodeId) {
        let text = self.nodes.string(id);
        if text.len() > LONGEST_INLINE_STRING {
            let item = self.item(id, |this| {
                let start = this.state.batch.strings.len();
                append_string(&mut this.state.batch.strings, text);
                start
            });
            let form = if self.encoding.is_split { DW_FORM_strx4 } else { DW_FORM_strp };
            self.attribute(name, form).hole(4, Fill::String(item));
        } else if !text.is_empty() {
            append_string(&mut self.attribute(name, DW_FORM_string).bytes, text);
        }
    }

    #[inline]
    pub fn file_item(&mut self, id: NodeId) -> Option<Item> {
        (self.nodes.kind(id) == Kind::File).then(|| {
            self.item(id, |this| {
                this.state.batch.files.push(File::of(this.nodes, id));
                this.state.batch.files.len() - 1
            })
        })
    }

    #[inline]
    pub fn file(&mut self, name: DwAt, id: NodeId) {
        if let Some(item) = self.file_item(id) {
            self.attribute(name, DW_FORM_data2).hole(2, Fill::File(item));
        }
    }

    #[inline]
    pub fn declared_at(&mut self, file: NodeId, line: u64) {
        if line != 0 {
            self.file(DW_AT_decl_file, file);
            self.number(DW_AT_decl_line, line);
        }
    }

    pub fn alignment(&mut self, bits: u64) {
        self.nonzero(DW_AT_alignment, bits / 8);
    }

    pub fn accessibility(&mut self, flags: u64) {
        let levels = [0, DW_ACCESS_private.0, DW_ACCESS_protected.0, DW_ACCESS_public.0];
        self.nonzero(DW_AT_accessibility, levels[(flags & flag::ACCESS) as usize].into());
    }

    /// An attribute whose value is the expression that `write` gives, unless that is empty.
    #[inline]
    pub fn expression(&mut self, name: DwAt, write: impl FnOnce(&Self, &mut Stream)) {
        let mut expression = std::mem::take(&mut self.state.expression);
        expression.clear();
        write(self, &mut expression);
        if expression.len() > 0 {
            let values =
                self.attribute(name, self.encoding.since_4(DW_FORM_exprloc, DW_FORM_block));
            values.unsigned(expression.len().into());
            values.append(&expression);
        }
        self.state.expression = expression;
    }

    /// An integer that has been extended to 128 bits.
    pub fn integer(&mut self, name: DwAt, value: u128, is_unsigned: bool) {
        let encoding = self.encoding;
        match (u64::try_from(value), i64::try_from(value as i128)) {
            (Ok(value), _) if is_unsigned => self.number(name, value),
            (_, Ok(value)) if !is_unsigned => self.attribute(name, DW_FORM_sdata).signed(value),
            _ => self.block(name, 16).wide_integer(encoding, 16, value),
        }
    }

    fn block(&mut self, name: DwAt, size: u8) -> &mut Stream {
        let values = self.attribute(name, DW_FORM_block1);
        values.byte(size);
        values
    }

    /// A constant of the type `ty`.
    pub fn constant(&mut self, name: DwAt, width: u32, bits: u128, ty: NodeId) {
        let (encoding, spare) = (self.encoding, 128u32.saturating_sub(width.max(1)));
        match self.encoding_of(ty) {
            _ if width > 64 => self.block(name, 16).wide_integer(encoding, 16, bits),
            DW_ATE_float => {
                let size = width.div_ceil(8) as u8;
                self.block(name, size).wide_integer(encoding, size.into(), bits);
            }
            DW_ATE_signed | DW_ATE_signed_char => {
                self.integer(name, ((bits << spare) as i128 >> spare) as u128, false);
            }
            _ => self.integer(name, bits, true),
        }
    }

    /// The type behind typedefs and qualifiers. `through_enums` also goes on to an enum's own type.
    fn underlying(&self, ty: NodeId, through_enums: bool) -> Node<'_> {
        let ty = self.outermost(ty, |node| match node {
            Node::DerivedType(ty) if !super::types::is_pointer(ty.tag) => Some(ty.base),
            Node::CompositeType(ty) if through_enums && !ty.base.is_null() => Some(ty.base),
            _ => None,
        });
        self.nodes.get(ty.unwrap_or_default())
    }

    fn encoding_of(&self, ty: NodeId) -> DwAte {
        match self.underlying(ty, true) {
            Node::BasicType(ty) => DwAte(ty.encoding as u8),
            Node::CompositeType(ty) if ty.tag == DW_TAG_enumeration_type.0.into() => DW_ATE_signed,
            _ => DW_ATE_unsigned,
        }
    }

    pub fn bits_of(&self, ty: NodeId) -> u64 {
        match self.underlying(ty, false) {
            Node::BasicType(ty) => ty.size,
            Node::DerivedType(ty) => ty.size,
            Node::CompositeType(ty) => ty.size,
            _ => 0,
        }
    }
}
