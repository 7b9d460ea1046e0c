//! What Windows's linkers are told: the names of symbols, where those lie, and *directives*, which are
//! flags for the linker that an object holds.

use formats::coff::Flavor;
use ir::{DllStorage, Error, Global, GlobalKind, Linkage, Result, Scope, Type, Visibility};
use lower::Placement;
use mc::{Contents, Object};

use super::is_emitted;
use super::sections::used_globals;

/// A weak symbol may be null, and MinGW may find any variable in a DLL. Both are out of the reach of
/// a relative address. A function that turns out to be in a DLL gets a stub.
pub(super) fn placement(global: &Global, flavor: Flavor) -> Placement {
    let is_variable = matches!(global.kind, GlobalKind::Variable { .. });
    let may_be_anywhere = flavor == Flavor::Mingw && is_variable && !global.is_defined();
    let is_far = global.dll_storage == DllStorage::Import
        || !global.dso_local && (global.linkage == Linkage::ExternalWeak || may_be_anywhere);
    if is_far && global.thread_local.is_none() { Placement::Imported } else { Placement::InImage }
}

pub(super) fn add_directives(scope: Scope, flavor: Flavor, object: &mut Object<'_>) -> Result<()> {
    let module = scope.module;
    let mut text = Vec::new();
    for word in module.linker_options.iter().flatten() {
        text.extend([b" ", &**word].concat());
    }
    let mut direct = |object: &Object<'_>, flag: &str, id: ir::GlobalId, ending: &str| {
        let name = &*object.globals[id.as_u32() as usize].declaration.name;
        if name.contains(&b'"') {
            return Err(module.blame(id, Error::new("a linker directive cannot hold a `\"`")));
        }
        let is_plain =
            name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_@#".contains(byte));
        let quote: &[u8] = if is_plain { b"" } else { b"\"" };
        text.extend([b" ", flag.as_bytes(), quote, name, quote, ending.as_bytes()].concat());
        Ok(())
    };
    let is_public =
        |global: &Global| !matches!(global.linkage, Linkage::Internal | Linkage::Private);
    for (id, global) in &module.globals {
        let is_data = !matches!(module.types[global.value_type], Type::Function { .. });
        match (global.dll_storage, flavor) {
            (DllStorage::Import, _) => _ = object.imports.insert(id.as_u32()),
            _ if !is_emitted(global) => {}
            (DllStorage::Export, Flavor::Msvc) => {
                direct(object, "/EXPORT:", id, if is_data { ",DATA" } else { "" })?
            }
            (DllStorage::Export, Flavor::Mingw) => {
                direct(object, "-export:", id, if is_data { ",data" } else { "" })?
            }
            // Without exports of its own, a DLL of MinGW's exports all that is not excluded.
            (_, Flavor::Mingw) if global.visibility == Visibility::Hidden && is_public(global) => {
                direct(object, "-exclude-symbols:", id, "")?;
            }
            _ => {}
        }
    }
    for id in
        used_globals(scope).filter(|&id| flavor == Flavor::Msvc && is_public(&module.globals[id]))
    {
        direct(object, "/INCLUDE:", id, "")?;
    }
    if !text.is_empty() {
        let section = object.shared_section(Contents::LinkerOptions);
        object.define_data(None, section, 1).bytes(&text);
    }
    Ok(())
}
