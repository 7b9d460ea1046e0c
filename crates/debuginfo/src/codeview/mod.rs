//! CodeView for x86-64, by Microsoft's `cvinfo.h`. A linker gathers it into a PDB.
//!
//! `.debug$T` is one list of types, each of which refers only to earlier ones. So types cannot be
//! written on the workers: each leaves a [`Procedure`], and all records are made here. `.debug$S`
//! has the symbols and the lines. What belongs to a comdat gets such a section of its own, which a
//! linker drops together with it.

mod files;
mod records;
mod symbols;
mod types;

use std::ops::Range;

use gimli::constants::*;
use ir::debug::{Node, NodeId, Nodes, Source, Table};
use ir::{GlobalId, Module};
use mc::{GroupId, Object, Point};
use rustc_hash::FxHashMap;

use crate::expression::Expression;
use files::Files;
use records::{Records, kind::*};
use types::Types;

/// Where a variable is. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    Register(u16),
    Memory(u16, i32),
    /// Its address is in that memory.
    Behind(u16, i32),
}

#[derive(Debug)]
pub struct Local {
    pub node: NodeId,
    pub scope: u32,
    /// The steps, the offset of the part unless it is the whole variable, and where that is.
    pub locations: Vec<(Range<u32>, Option<u16>, Location)>,
}

/// A block or an inlined call. The first is the function itself, and each follows its parent.
#[derive(Debug)]
pub struct Scope {
    pub node: NodeId,
    pub inlined_at: NodeId,
    pub parent: u32,
    pub steps: Vec<Range<u32>>,
}

/// What a worker knows of one function.
#[derive(Debug)]
pub struct Procedure {
    pub nodes: Table,
    /// The last is an empty one at the end.
    pub steps: Vec<(Point, Source)>,
    /// Any distance in it fits 16 bits.
    pub is_short: bool,
    pub scopes: Vec<Scope>,
    pub locals: Vec<Local>,
}

pub fn link<'a>(
    module: &'a Module,
    procedures: impl Iterator<Item = (GlobalId, &'a Procedure)>,
    object: &mut Object,
) {
    let nodes = Nodes { module: &module.debug.nodes, function: &module.debug.nodes };
    let functions = object.functions.iter().map(|it| (it.global, it.section));
    let data = object.data.iter().filter_map(|it| Some((it.global?, it.section)));
    let groups = functions.chain(data).map(|it| (it.0, object.sections[it.1.0 as usize].group));
    let mut sections = Sections { groups: groups.collect(), list: vec![Records::new(None)] };
    let (mut types, mut files) = (Types::new(nodes), Files::default());
    describe_compiler(module, nodes, &mut sections.list[0]);

    for &(global, attached) in &module.debug.attachments {
        describe_global(module, global, attached, &mut types, &mut sections);
    }
    for &unit in &module.debug.units {
        let Node::CompileUnit(unit) = nodes.get(unit) else { continue };
        let retained = nodes.members(unit.enums).chain(nodes.members(unit.retained_types));
        retained.for_each(|ty| _ = types.complete(ty));
    }
    let mut inlinees = Vec::new();
    for (global, procedure) in procedures {
        types.switch_to(&procedure.nodes);
        let (global, types, files) = (global.as_u32(), &mut types, &mut files);
        let (out, inlinees) = (sections.of(global), &mut inlinees);
        symbols::Writer { global, procedure, types, files, inlinees, out }.write();
    }
    types.switch_to(nodes.module);

    let out = &mut sections.list[0];
    inlinees.sort_unstable();
    inlinees.dedup_by_key(|inlinee| inlinee[0]);
    out.subsection(INLINEE_LINES, |out| {
        out.u32(0);
        inlinees.as_flattened().iter().for_each(|&word| _ = out.u32(word));
    });
    out.subsection(SYMBOLS, |out| {
        for (name, index) in &types.names {
            out.symbol(S_UDT, |out| _ = out.u32(*index).name(name));
        }
    });
    files.write(out);
    let symbols = sections.list.into_iter().map(|records| records.finish(".debug$S"));
    object.debug.sections.extend(symbols.chain([types.finish()]));
}

struct Sections {
    groups: FxHashMap<u32, Option<GroupId>>,
    /// The first is for all that no linker drops.
    list: Vec<Records>,
}

impl Sections {
    fn of(&mut self, global: u32) -> &mut Records {
        match self.groups.get(&global) {
            Some(&group @ Some(_)) => self.list.push_mut(Records::new(group)),
            _ => &mut self.list[0],
        }
    }
}

fn describe_compiler(module: &Module, nodes: Nodes, out: &mut Records) {
    const X86_64: u16 = 0xd0;
    /// Microsoft's tools distrust the output of a back end that calls itself older than 8.
    const VERSION: [u16; 4] = [22000, 0, 0, 0];
    let Some(Node::CompileUnit(unit)) = module.debug.units.first().map(|&id| nodes.get(id)) else {
        return;
    };
    let language = match DwLang(unit.language as u16) {
        DW_LANG_C89 | DW_LANG_C | DW_LANG_C99 | DW_LANG_C11 | DW_LANG_C17 => 0,
        DW_LANG_Rust => 0x15,
        _ => 1,
    };
    out.subsection(SYMBOLS, |out| {
        out.symbol(S_OBJNAME, |out| _ = out.u32(0).name(b""));
        out.symbol(S_COMPILE3, |out| {
            out.u32(language).u16(X86_64);
            [VERSION; 2].as_flattened().iter().for_each(|&number| _ = out.u16(number));
            out.name(nodes.string(unit.producer));
        });
    });
}

fn describe_global(
    module: &Module,
    id: GlobalId,
    attached: NodeId,
    types: &mut Types,
    sections: &mut Sections,
) {
    let (nodes, global) = (types.nodes, &module.globals[id]);
    let Node::GlobalVariableExpression(part) = nodes.get(attached) else { return };
    let Node::GlobalVariable(variable) = nodes.get(part.variable) else { return };
    let expression = Expression::parse(nodes.expression(part.expression));
    let is_whole = expression.fragment.start == 0 && expression.fragment.end == u64::MAX;
    let is_plain = is_whole && expression.operations.is_some_and(|it| it.is_empty());
    let is_placed =
        sections.groups.contains_key(&id.as_u32()) || global.linkage == ir::Linkage::Common;
    if !is_plain || !is_placed || global.is_emulated || nodes.string(variable.name).is_empty() {
        return;
    }
    let kind = match (global.thread_local.is_some(), variable.is_local != 0) {
        (false, false) => S_GDATA32,
        (false, true) => S_LDATA32,
        (true, false) => S_GTHREAD32,
        (true, true) => S_LTHREAD32,
    };
    let scope = match nodes.get(variable.declaration) {
        Node::DerivedType(member) => member.scope,
        _ => variable.scope,
    };
    let (ty, name) = (types.complete(variable.ty), types.qualified(scope, variable.name));
    sections.of(id.as_u32()).subsection(SYMBOLS, |out| {
        out.symbol(kind, |out| _ = out.u32(ty).address(id.as_u32(), None).name(&name));
    });
}
