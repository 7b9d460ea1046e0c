//! Types, with their members and template parameters (DWARF 5, chapter 5).

use gimli::constants::*;
use ir::debug::{
    BasicType, CompositeType, DerivedType, Node, NodeId, SubroutineType, TemplateValueParameter,
    flag,
};

use super::Describer;
use crate::expression::Expression;
use crate::stream::Link;

/// A tag of zero would end the list that its entry is in.
pub(super) fn tag_of(number: u64) -> DwTag {
    u16::try_from(number).ok().filter(|&tag| tag != 0).map_or(DW_TAG_unspecified_type, DwTag)
}

/// Such a type has the size of an address, or one that the ABI gives.
pub(super) fn is_pointer(tag: u64) -> bool {
    matches!(
        tag_of(tag),
        DW_TAG_pointer_type
            | DW_TAG_ptr_to_member_type
            | DW_TAG_reference_type
            | DW_TAG_rvalue_reference_type
    )
}

impl Describer<'_> {
    pub(super) fn basic_type(&mut self, id: NodeId, ty: BasicType) {
        let tag = tag_of(ty.tag);
        self.begin_node(id, tag, Link::Unit);
        self.string(DW_AT_name, ty.name);
        if tag != DW_TAG_unspecified_type {
            self.number(DW_AT_encoding, ty.encoding);
            self.number(DW_AT_byte_size, ty.size.div_ceil(8));
        }
    }

    pub(super) fn derived_type(&mut self, id: NodeId, ty: DerivedType, parent: Link) {
        let tag = tag_of(ty.tag);
        self.begin_node(id, tag, parent);
        if ty.flags & flag::STATIC_MEMBER != 0 {
            return self.static_member(ty);
        }
        self.string(DW_AT_name, ty.name);
        self.reference(DW_AT_type, ty.base);
        if !is_pointer(ty.tag) {
            self.nonzero(DW_AT_byte_size, ty.size / 8);
            self.alignment(ty.align);
        } else if tag == DW_TAG_ptr_to_member_type {
            self.reference(DW_AT_containing_type, ty.extra);
        }
        self.accessibility(ty.flags);
        self.declared_at(ty.file, ty.line);
    }

    fn static_member(&mut self, member: DerivedType) {
        self.string(DW_AT_name, member.name);
        self.reference(DW_AT_type, member.base);
        self.declared_at(member.file, member.line);
        self.flag(DW_AT_external, true);
        self.flag(DW_AT_declaration, true);
        self.flag(DW_AT_artificial, member.flags & flag::ARTIFICIAL != 0);
        self.accessibility(member.flags);
        if let Node::Bits { width, bits } = self.nodes.get(member.extra) {
            self.constant(DW_AT_const_value, width, bits, member.base);
        }
        self.alignment(member.align);
    }

    /// A field or a base class.
    fn member(&mut self, member: DerivedType, parent: Link) {
        let tag = tag_of(member.tag);
        self.begin(tag, parent);
        self.string(DW_AT_name, member.name);
        self.reference(DW_AT_type, member.base);
        self.declared_at(member.file, member.line);
        if tag == DW_TAG_inheritance && member.flags & flag::VIRTUAL != 0 {
            // The vtable holds the base's offset, this many bytes before where the object points.
            self.expression(DW_AT_data_member_location, |_, out| {
                out.bytes.extend([DW_OP_dup.0, DW_OP_deref.0, DW_OP_constu.0]);
                out.unsigned(member.offset);
                out.bytes.extend([DW_OP_minus.0, DW_OP_deref.0, DW_OP_plus.0]);
            });
            self.number(DW_AT_virtuality, DW_VIRTUALITY_virtual.0.into());
        } else if member.flags & flag::BIT_FIELD != 0 {
            self.number(DW_AT_bit_size, member.size);
            self.bit_offset(member);
        } else {
            self.alignment(member.align);
            self.byte_offset(member.offset / 8);
        }
        self.accessibility(member.flags);
        self.flag(DW_AT_artificial, member.flags & flag::ARTIFICIAL != 0);
    }

    fn byte_offset(&mut self, offset: u64) {
        match self.encoding.version {
            3.. => self.number(DW_AT_data_member_location, offset),
            _ => self.expression(DW_AT_data_member_location, |_, out| {
                out.byte(DW_OP_plus_uconst.0);
                out.unsigned(offset);
            }),
        }
    }

    /// Before version 4, a bit field lies some bits below the top of a unit of storage (DWARF 3,
    /// section 5.6.6). In a packed struct it may reach out of that.
    fn bit_offset(&mut self, member: DerivedType) {
        if self.encoding.version >= 4 {
            return self.number(DW_AT_data_bit_offset, member.offset);
        }
        let unit = self.bits_of(member.base).max(8);
        let within = member.offset % unit;
        let below_top = match self.encoding.endian {
            mc::Endian::Big => within,
            mc::Endian::Little => (unit - within).wrapping_sub(member.size),
        };
        self.number(DW_AT_byte_size, unit / 8);
        self.attribute(DW_AT_bit_offset, DW_FORM_sdata).signed(below_top as i64);
        self.byte_offset((member.offset - within) / 8);
    }

    pub(super) fn composite_type(&mut self, id: NodeId, ty: CompositeType, parent: Link) {
        let (tag, has) = (tag_of(ty.tag), |flag: u64| ty.flags & flag != 0);
        let entry = self.begin_node(id, tag, parent);
        self.string(DW_AT_name, ty.name);
        self.reference(DW_AT_type, ty.base);
        if tag == DW_TAG_array_type {
            self.flag(DW_AT_GNU_vector, has(flag::VECTOR));
            self.nonzero(DW_AT_byte_size, if has(flag::VECTOR) { ty.size / 8 } else { 0 });
        } else {
            self.flag(DW_AT_enum_class, has(flag::ENUM_CLASS));
            self.flag(DW_AT_export_symbols, has(flag::EXPORT_SYMBOLS));
            self.reference(DW_AT_containing_type, ty.vtable_holder);
            if has(flag::PASS_BY_VALUE) {
                self.number(DW_AT_calling_convention, DW_CC_pass_by_value.0.into());
            } else if has(flag::PASS_BY_REFERENCE) {
                self.number(DW_AT_calling_convention, DW_CC_pass_by_reference.0.into());
            }
            if !has(flag::DECLARATION) || tag == DW_TAG_enumeration_type && ty.size != 0 {
                self.number(DW_AT_byte_size, ty.size / 8);
            }
            self.flag(DW_AT_declaration, has(flag::DECLARATION));
            self.declared_at(ty.file, if has(flag::DECLARATION) { 0 } else { ty.line });
            self.accessibility(ty.flags);
            self.alignment(ty.align);
        }
        self.template_parameters(ty.template_params, entry);
        for element in self.nodes.members(ty.elements) {
            self.element(element, entry);
        }
    }

    fn element(&mut self, id: NodeId, parent: Link) {
        match self.nodes.get(id) {
            Node::DerivedType(friend) if tag_of(friend.tag) == DW_TAG_friend => {
                self.begin(DW_TAG_friend, parent);
                self.reference(DW_AT_friend, friend.base);
            }
            Node::DerivedType(member) if member.flags & flag::STATIC_MEMBER == 0 => {
                self.member(member, parent);
            }
            // Other entries refer to these, so each has only one.
            Node::DerivedType(_) | Node::Subprogram(_) => {
                if self.own.index_of(id).is_none() {
                    self.want(Link::Node(id));
                } else if self.resolve(Link::Origin(id)).is_none() {
                    self.describe(id, parent);
                }
            }
            Node::CompositeType(part) if tag_of(part.tag) == DW_TAG_variant_part => {
                self.variant_part(part, parent);
            }
            Node::Enumerator(enumerator) => {
                self.begin(DW_TAG_enumerator, parent);
                self.string(DW_AT_name, enumerator.name);
                let value = u128::from(enumerator.high) << 64 | u128::from(enumerator.low);
                self.integer(DW_AT_const_value, value, enumerator.is_unsigned != 0);
            }
            Node::Subrange(range) => {
                self.begin(DW_TAG_subrange_type, parent);
                self.bound(DW_AT_lower_bound, range.lower_bound);
                self.bound(DW_AT_count, range.count);
                self.bound(DW_AT_upper_bound, range.upper_bound);
            }
            _ => {}
        }
    }

    fn bound(&mut self, name: DwAt, id: NodeId) {
        match self.nodes.get(id) {
            // A count of -1 stands for none, as in `int a[]`.
            Node::Bits { bits, .. } if name == DW_AT_count && bits as i64 == -1 => {}
            Node::Bits { bits, .. } => self.attribute(name, DW_FORM_sdata).signed(bits as i64),
            Node::Expression(elements) => self.expression(name, |this, out| {
                let operations =
                    Expression::parse(elements).operations.filter(|it| it.arguments() == 0);
                operations
                    .into_iter()
                    .for_each(|it| it.write(this.encoding.address_bits(), out, |_, _| {}));
            }),
            _ => self.reference(name, id),
        }
    }

    /// The variants of a Rust enum. One without a value is chosen when no other is.
    fn variant_part(&mut self, part: CompositeType, parent: Link) {
        let entry = self.begin(DW_TAG_variant_part, parent);
        let mut tag_type = NodeId::NULL;
        if let Node::DerivedType(discriminant) = self.nodes.get(part.discriminator) {
            self.link(DW_AT_discr, Link::Entry(self.next_entry()));
            self.member(discriminant, entry);
            tag_type = discriminant.base;
        }
        for element in self.nodes.members(part.elements) {
            let Node::DerivedType(member) = self.nodes.get(element) else { continue };
            let variant = self.begin(DW_TAG_variant, entry);
            if let Node::Bits { width, bits } = self.nodes.get(member.extra)
                && !tag_type.is_null()
            {
                self.constant(DW_AT_discr_value, width, bits, tag_type);
            }
            self.member(member, variant);
        }
    }

    pub(super) fn subroutine_type(&mut self, id: NodeId, ty: SubroutineType) {
        let entry = self.begin_node(id, DW_TAG_subroutine_type, Link::Unit);
        let mut types = self.nodes.members(ty.types);
        self.reference(DW_AT_type, types.next().unwrap_or_default());
        self.prototyped(!types.eq([NodeId::NULL]));
        self.convention(ty);
        self.reference_qualifiers(ty.flags);
        self.parameter_types(ty, entry);
    }

    /// Only C has functions without a prototype.
    pub(super) fn prototyped(&mut self, is_prototyped: bool) {
        let is_c = matches!(
            DwLang(self.language as u16),
            DW_LANG_C89 | DW_LANG_C | DW_LANG_C99 | DW_LANG_C11 | DW_LANG_C17 | DW_LANG_ObjC
        );
        self.flag(DW_AT_prototyped, is_c && is_prototyped);
    }

    pub(super) fn convention(&mut self, ty: SubroutineType) {
        if ty.convention == DW_CC_nocall.0.into() {
            self.number(DW_AT_calling_convention, ty.convention);
        }
    }

    pub(super) fn reference_qualifiers(&mut self, flags: u64) {
        self.flag(DW_AT_reference, flags & flag::LVALUE_REFERENCE != 0);
        self.flag(DW_AT_rvalue_reference, flags & flag::RVALUE_REFERENCE != 0);
    }

    pub(super) fn parameter_types(&mut self, ty: SubroutineType, parent: Link) {
        for parameter in self.nodes.members(ty.types).skip(1) {
            if parameter.is_null() {
                self.begin(DW_TAG_unspecified_parameters, parent);
            } else {
                self.begin(DW_TAG_formal_parameter, parent);
                self.reference(DW_AT_type, parameter);
                self.flag(DW_AT_artificial, self.flags_of(parameter) & flag::ARTIFICIAL != 0);
            }
        }
    }

    /// The flags of a variable's type, which mark `this`.
    pub fn flags_of(&self, ty: NodeId) -> u64 {
        if let Node::DerivedType(ty) = self.nodes.get(ty) { ty.flags } else { 0 }
    }

    pub fn template_parameters(&mut self, tuple: NodeId, parent: Link) {
        for parameter in self.nodes.members(tuple) {
            if let Some((pack, members)) = self.template_parameter(parameter, parent) {
                self.nodes.members(members).for_each(|it| _ = self.template_parameter(it, pack));
            }
        }
    }

    /// For a pack, gives its entry and its members.
    fn template_parameter(&mut self, id: NodeId, parent: Link) -> Option<(Link, NodeId)> {
        let TemplateValueParameter { tag, name, ty, is_default, value } = match self.nodes.get(id) {
            Node::TemplateTypeParameter(it) => TemplateValueParameter {
                tag: DW_TAG_template_type_parameter.0.into(),
                name: it.name,
                ty: it.ty,
                is_default: it.is_default,
                value: NodeId::NULL,
            },
            Node::TemplateValueParameter(parameter) => parameter,
            _ => return None,
        };
        let entry = self.begin(tag_of(tag), parent);
        self.reference(DW_AT_type, ty);
        self.string(DW_AT_name, name);
        self.flag(DW_AT_default_value, is_default != 0);
        match self.nodes.get(value) {
            Node::Bits { width, bits } => self.constant(DW_AT_const_value, width, bits, ty),
            Node::Global(global) if self.has_address(global) => {
                self.expression(DW_AT_location, |this, out| {
                    this.global_address(global, out);
                    out.byte(DW_OP_stack_value.0);
                });
            }
            Node::String(_) => self.string(DW_AT_GNU_template_name, value),
            Node::Tuple(_) => return Some((entry, value)),
            _ => {}
        }
        None
    }
}
