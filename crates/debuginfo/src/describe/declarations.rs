//! Subprograms, variables, namespaces and imports, apart from any code (DWARF 5, chapters 3 and 4).

use gimli::constants::*;
use ir::debug::{
    GlobalVariable, ImportedEntity, Kind, Label, LocalVariable, Node, NodeId, Nodes, Subprogram,
    SubroutineType, flag, traits,
};
use ir::{GlobalId, Linkage, Module};
use rustc_hash::FxHashMap;

use super::Describer;
use super::types::tag_of;
use crate::expression::{Expression, Pieces};
use crate::stream::{Fill, Link, Stream};

/// For each `DIGlobalVariable`, the expressions that locate its parts, each with the global that it
/// starts from unless it is a constant. They are in the order of their fragments.
pub struct GlobalParts(FxHashMap<NodeId, Vec<(Option<GlobalId>, NodeId)>>);

impl GlobalParts {
    pub fn of(module: &Module) -> Self {
        let nodes = Nodes { module: &module.debug.nodes, function: &module.debug.nodes };
        let attached = module.debug.attachments.iter().map(|&(global, id)| (Some(global), id));
        let listed = module.debug.units.iter().filter_map(|&unit| match nodes.get(unit) {
            Node::CompileUnit(unit) => Some(nodes.members(unit.globals).map(|id| (None, id))),
            _ => None,
        });
        let mut parts = FxHashMap::<_, Vec<_>>::default();
        for (global, id) in attached.chain(listed.flatten()) {
            if let Node::GlobalVariableExpression(part) = nodes.get(id) {
                parts.entry(part.variable).or_default().push((global, part.expression));
            }
        }
        for list in parts.values_mut().filter(|list| list.len() > 1) {
            list.sort_by_key(|part| Expression::parse(nodes.expression(part.1)).fragment);
        }
        Self(parts)
    }
}

impl Describer<'_> {
    /// A declaration, or the definition that inlined copies share.
    pub(super) fn subprogram(&mut self, id: NodeId, subprogram: Subprogram, parent: Link) {
        let entry = self.begin_node(id, DW_TAG_subprogram, parent);
        self.subprogram_attributes(subprogram);
        if subprogram.traits & traits::DEFINITION != 0 {
            self.number(DW_AT_inline, DW_INL_inlined.0.into());
            for retained in self.nodes.members(subprogram.retained_nodes) {
                if self.nodes.kind(retained) == Kind::LocalVariable {
                    self.want(Link::Origin(retained));
                }
            }
        } else {
            self.flag(DW_AT_declaration, true);
            self.parameter_types(self.signature(subprogram), entry);
        }
        self.template_parameters(subprogram.template_params, entry);
    }

    pub fn signature(&self, subprogram: Subprogram) -> SubroutineType {
        match self.nodes.get(subprogram.ty) {
            Node::SubroutineType(ty) => ty,
            _ => SubroutineType { flags: 0, types: NodeId::NULL, convention: 0 },
        }
    }

    fn result_type(&self, subprogram: Subprogram) -> NodeId {
        self.nodes.members(self.signature(subprogram).types).next().unwrap_or_default()
    }

    pub fn subprogram_attributes(&mut self, subprogram: Subprogram) {
        if let Node::Subprogram(declaration) = self.nodes.get(subprogram.declaration) {
            return self.differences(subprogram, declaration);
        }
        let Subprogram { flags, traits, .. } = subprogram;
        self.string(self.encoding.linkage_name(), subprogram.linkage_name);
        self.string(DW_AT_name, subprogram.name);
        self.declared_at(subprogram.file, subprogram.line);
        self.prototyped(flags & flag::PROTOTYPED != 0);
        self.convention(self.signature(subprogram));
        self.reference(DW_AT_type, self.result_type(subprogram));
        if traits & traits::VIRTUALITY != 0 {
            self.number(DW_AT_virtuality, traits & traits::VIRTUALITY);
            self.expression(DW_AT_vtable_elem_location, |_, out| {
                out.byte(DW_OP_constu.0);
                out.unsigned(subprogram.virtual_index);
            });
            self.reference(DW_AT_containing_type, subprogram.containing_type);
        }
        self.flag(DW_AT_artificial, flags & flag::ARTIFICIAL != 0);
        self.flag(DW_AT_external, traits & traits::LOCAL_TO_UNIT == 0);
        self.reference_qualifiers(flags);
        self.flag(DW_AT_noreturn, flags & flag::NO_RETURN != 0);
        self.accessibility(flags);
        self.flag(DW_AT_explicit, flags & flag::EXPLICIT != 0);
        self.flag(DW_AT_main_subprogram, traits & traits::MAIN != 0);
        self.flag(DW_AT_deleted, traits & traits::DELETED != 0);
    }

    /// Refers to a declaration, and gives what the definition does not share with it.
    fn differences(&mut self, definition: Subprogram, declaration: Subprogram) {
        self.link(DW_AT_specification, Link::Origin(definition.declaration));
        if self.result_type(definition) != self.result_type(declaration) {
            self.reference(DW_AT_type, self.result_type(definition));
        }
        if (definition.file, definition.line) != (declaration.file, declaration.line) {
            self.declared_at(definition.file, definition.line);
        }
        if definition.linkage_name != declaration.linkage_name {
            self.string(self.encoding.linkage_name(), definition.linkage_name);
        }
    }

    pub fn variable_tag(variable: LocalVariable) -> DwTag {
        if variable.parameter == 0 { DW_TAG_variable } else { DW_TAG_formal_parameter }
    }

    #[inline]
    pub fn variable_attributes(&mut self, variable: LocalVariable) {
        self.string(DW_AT_name, variable.name);
        self.alignment(variable.align);
        self.declared_at(variable.file, variable.line);
        self.reference(DW_AT_type, variable.ty);
        let flags = variable.flags | self.flags_of(variable.ty);
        self.flag(DW_AT_artificial, flags & flag::ARTIFICIAL != 0);
    }

    pub fn label_attributes(&mut self, label: Label) {
        self.string(DW_AT_name, label.name);
        self.declared_at(label.file, label.line);
    }

    pub fn import(&mut self, id: NodeId, import: ImportedEntity, parent: Link) {
        self.begin_node(id, tag_of(import.tag), parent);
        self.declared_at(import.file, import.line);
        self.reference(DW_AT_import, import.entity);
        self.string(DW_AT_name, import.name);
    }

    /// A node whose entry has little but a name.
    pub(super) fn named_entity(&mut self, id: NodeId, node: Node, parent: Link) {
        match node {
            Node::Namespace(namespace) => {
                self.begin_node(id, DW_TAG_namespace, parent);
                self.string(DW_AT_name, namespace.name);
                self.flag(DW_AT_export_symbols, namespace.is_inline != 0);
            }
            Node::Module(module) => {
                self.begin_node(id, DW_TAG_module, parent);
                self.string(DW_AT_name, module.name);
            }
            Node::LocalVariable(variable) => {
                self.begin_node(id, Self::variable_tag(variable), parent);
                self.variable_attributes(variable);
            }
            Node::Label(label) => {
                self.begin_node(id, DW_TAG_label, parent);
                self.label_attributes(label);
            }
            Node::ImportedEntity(import) => self.import(id, import, parent),
            _ => _ = self.begin_node(id, DW_TAG_lexical_block, parent),
        }
    }

    pub(super) fn global_variable(&mut self, id: NodeId, variable: GlobalVariable, parent: Link) {
        let entry = self.begin_node(id, DW_TAG_variable, parent);
        if let Node::DerivedType(member) = self.nodes.get(variable.declaration) {
            self.reference(DW_AT_specification, variable.declaration);
            if member.base != variable.ty {
                self.reference(DW_AT_type, variable.ty);
            }
        } else {
            self.string(DW_AT_name, variable.name);
            self.reference(DW_AT_type, variable.ty);
            self.flag(DW_AT_external, variable.is_local == 0);
            self.declared_at(variable.file, variable.line);
        }
        self.flag(DW_AT_declaration, variable.is_definition == 0);
        self.alignment(variable.align);
        self.global_location(id, variable);
        self.string(self.encoding.linkage_name(), variable.linkage_name);
        self.template_parameters(variable.template_params, entry);
    }

    fn global_location(&mut self, id: NodeId, variable: GlobalVariable) {
        let Some(parts) = self.globals.and_then(|globals| globals.0.get(&id)) else { return };
        let nodes = self.nodes;
        let parts =
            parts.iter().map(|&(global, id)| (global, Expression::parse(nodes.expression(id))));
        let constant = |expression: Expression| {
            expression.operations.filter(|_| expression.is_value)?.constant()
        };
        if let Some((_, whole)) = parts.clone().next()
            && whole.fragment == crate::expression::Fragment::WHOLE
            && let Some(number) = constant(whole)
        {
            let width = self.bits_of(variable.ty).clamp(1, 64) as u32;
            let bits = number & u64::MAX >> (64 - width);
            return self.constant(DW_AT_const_value, width, bits.into(), variable.ty);
        }
        self.expression(DW_AT_location, |this, out| {
            let mut pieces = Pieces::default();
            for (global, expression) in parts {
                let global = global.filter(|&global| this.has_address(global));
                let is_known = global.is_some() || constant(expression).is_some();
                let Some(operations) = expression.operations.filter(|_| is_known) else { continue };
                pieces.add(out, expression.fragment, |out| {
                    operations.write(this.encoding.address_bits(), out, |_, out| {
                        global.into_iter().for_each(|global| this.global_address(global, out));
                    });
                    out.bytes.extend(expression.is_value.then_some(DW_OP_stack_value.0));
                });
            }
            pieces.finish(out, || this.bits_of(variable.ty));
        });
    }

    /// Whether the object defines a global, so that naming it asks nothing more of the linker.
    pub fn has_address(&self, id: GlobalId) -> bool {
        self.module.globals.get(id).is_some_and(|global| {
            global.is_defined()
                && !global.is_emulated
                && global.linkage != Linkage::Appending
                && global.section.as_deref() != Some(b"llvm.metadata")
                && (global.thread_local.is_none() || self.encoding.has_thread_offsets)
        })
    }

    /// Pushes the address of a global that [has one](Self::has_address).
    pub fn global_address(&self, id: GlobalId, out: &mut Stream) {
        let encoding = self.encoding;
        if self.module.globals[id].thread_local.is_none() {
            out.byte(if encoding.is_split { DW_OP_addrx } else { DW_OP_addr }.0);
            return out.address_hole(encoding, Fill::Global(id));
        }
        let whole = if encoding.address_size == 4 { DW_OP_const4u } else { DW_OP_const8u };
        // Before version 15, gdb does not know `DW_OP_constx`.
        out.byte(if encoding.is_split { DW_OP_GNU_const_index } else { whole }.0);
        out.address_hole(encoding, Fill::ThreadLocal(id));
        out.byte(DW_OP_GNU_push_tls_address.0);
    }
}
