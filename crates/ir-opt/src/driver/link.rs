//! Changes the module to go with its new bodies: drops what nothing needs, adds the globals that
//! passes have asked for, and renumbers the blocks whose addresses are taken.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use ir::{
    BlockId, Body, CastOp, Constant, Constants, Function, Global, GlobalId, GlobalKind, Linkage,
    Module, Type, TypeId, Value, Visibility,
};
use rustc_hash::FxHashMap;

use super::needs::Needs;
use crate::convert::Exported;
use crate::graph::{Blob, Wanted};

pub fn link(
    module: &mut Module,
    needs: &Needs,
    exported: Vec<(GlobalId, Exported)>,
) -> SecondaryMap<GlobalId, Option<Box<Body>>> {
    for (id, global) in &mut module.globals {
        if !needs.is_needed[id] || global.linkage == Linkage::AvailableExternally {
            drop_definition(global, needs.is_needed[id]);
        }
    }
    let pinned =
        exported.iter().flat_map(|(id, it)| it.pinned.iter().map(|&(old, new)| ((*id, old), new)));
    let pinned: FxHashMap<_, _> = pinned.collect();
    renumber_blocks(&mut module.constants, &pinned, Value::module_constant);
    let intrinsics = module.globals.iter().filter(|it| it.1.name.starts_with(b"llvm."));
    let mut declared: FxHashMap<_, _> =
        intrinsics.map(|(id, global)| (global.name.to_vec(), id)).collect();
    let mut bodies = SecondaryMap::new();
    for (id, Exported { mut body, wanted, personality, .. }) in exported {
        renumber_blocks(&mut body.constants, &pinned, Value::body_constant);
        for (index, blob) in wanted {
            let global = match &*blob {
                Blob::Wanted(Wanted::Function(name, ty)) => {
                    declare(module, &mut declared, name, *ty)
                }
                Blob::Wanted(Wanted::Table { element, entries }) => {
                    add_table(module, *element, entries)
                }
                _ => continue,
            };
            body.constants.entries[index as usize].1 = Constant::Global(global);
        }
        if let GlobalKind::Function(function) = &mut module.globals[id].kind {
            (function.personality, function.size_estimate) =
                (personality, Some(body.instructions.len() as u32));
        }
        bodies[id] = Some(Box::new(body));
    }
    bodies
}

/// What is left is a declaration, of which an object says nothing unless it is used.
fn drop_definition(global: &mut Global, is_named: bool) {
    let kind = match &global.kind {
        GlobalKind::Function(function) => GlobalKind::Function(Function {
            personality: None,
            prefix: None,
            prologue: None,
            size_estimate: None,
            ..*function
        }),
        &GlobalKind::Variable { constant, .. } => {
            GlobalKind::Variable { initializer: None, constant }
        }
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {
            global.value_type = TypeId::I8;
            GlobalKind::Variable { initializer: None, constant: false }
        }
    };
    let (visibility, dso_local, thread_local) = match is_named {
        true => (global.visibility, global.dso_local, global.thread_local),
        false => (Visibility::Default, false, None),
    };
    let dll_storage = match global.dll_storage {
        ir::DllStorage::Import if is_named => global.dll_storage,
        _ => ir::DllStorage::Default,
    };
    let blank = Global::new(std::mem::take(&mut global.name), kind, global.value_type);
    *global =
        Global { visibility, dll_storage, dso_local, thread_local, align: global.align, ..blank };
}

/// As in LLVM, the address of a block that has gone is one.
fn renumber_blocks(
    table: &mut Constants,
    pinned: &FxHashMap<(GlobalId, BlockId), BlockId>,
    name: fn(u32) -> Value,
) {
    for index in 0..table.entries.len() {
        if let Constant::BlockAddress { function, block } = table.entries[index].1 {
            table.entries[index].1 = match pinned.get(&(function, block)) {
                Some(&block) => Constant::BlockAddress { function, block },
                None => Constant::Cast(
                    CastOp::IntToPtr,
                    name(table.push(TypeId::I32, Constant::Bits(1))),
                ),
            };
        }
    }
}

/// A declaration that is there may have the type that an older LLVM gave it, but no call is left.
fn declare(
    module: &mut Module,
    declared: &mut FxHashMap<Vec<u8>, GlobalId>,
    name: &str,
    ty: TypeId,
) -> GlobalId {
    let blank =
        || Global::new(Cow::Owned(name.into()), GlobalKind::Function(Function::default()), ty);
    match declared.get(name.as_bytes()) {
        Some(&id) if module.globals[id].value_type == ty => id,
        Some(&id) => {
            module.globals[id] = blank();
            id
        }
        None => *declared.entry(name.into()).or_insert(module.globals.push(blank())),
    }
}

fn add_table(module: &mut Module, element: TypeId, entries: &[u64]) -> GlobalId {
    let ty = module.types.intern(&Type::Array { element, len: entries.len() as u64 });
    let (size, align) =
        (module.types.layout(element).size as usize, module.types.layout(element).align);
    let bytes = module
        .constants
        .bytes
        .add(entries.iter().flat_map(|entry| entry.to_le_bytes().into_iter().take(size)));
    let initializer =
        Some(Value::module_constant(module.constants.push(ty, Constant::Data(bytes))));
    let blank =
        Global::new(Cow::default(), GlobalKind::Variable { initializer, constant: true }, ty);
    module.globals.push(Global {
        linkage: Linkage::Private,
        dso_local: true,
        unnamed_addr: true,
        align: Some(align),
        ..blank
    })
}
