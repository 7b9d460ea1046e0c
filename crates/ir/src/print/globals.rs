//! The module, without its function bodies.

use std::fmt::{self, Display, Formatter, from_fn};

use super::constants::{constant, global_name, typed};
use super::{attributes, ellipsis, identifier, keyword, optional, quoted, separated, when};
use crate::{
    Align, DllStorage, Flag, Function, Global, GlobalId, GlobalKind, Linkage, Module, Scope,
    TlsModel, Type, Visibility,
};

/// Everything but the bodies, with a line for each global.
pub fn module(module: &Module) -> impl Display {
    from_fn(move |f| {
        preamble(module).fmt(f)?;
        module.globals.keys().try_for_each(|id| writeln!(f, "{}", global(module, id)))
    })
}

/// What comes before the globals.
pub fn preamble(module: &Module) -> impl Display {
    from_fn(move |f| {
        if let Some(name) = &module.source_filename {
            writeln!(f, "source_filename = {}", quoted(name))?;
        }
        if let Some(triple) = &module.triple {
            writeln!(f, "target triple = {}", quoted(triple.as_bytes()))?;
        }
        if !module.assembly.is_empty() {
            writeln!(f, "module asm {}", quoted(&module.assembly))?;
        }
        let mut numbers = 0..;
        let single = |list| <[_]>::chunks(list, 1).collect::<Vec<_>>();
        for (name, nodes) in [
            ("llvm.ident", single(&module.idents)),
            ("llvm.commandline", single(&module.command_lines)),
            ("llvm.dependent-libraries", single(&module.dependent_libraries)),
            ("llvm.linker.options", module.linker_options.iter().map(Vec::as_slice).collect()),
            ("wasm.custom_sections", module.custom_sections.iter().map(|it| &it[..]).collect()),
        ] {
            for (node, number) in nodes.into_iter().zip(&mut numbers) {
                let items = node.iter().map(|text| from_fn(|f| write!(f, "!{}", quoted(text))));
                writeln!(f, "!{name} = !{{!{number}}}  !{number} = !{{{}}}", separated(items))?;
            }
        }
        for (number, (name, flag)) in numbers.zip(&module.flags) {
            let name = quoted(name.as_bytes());
            write!(f, "!llvm.module.flags = !{{!{number}}}  !{number} = !{{i32 1, !{name}, ")?;
            match flag {
                Flag::Int(value) => writeln!(f, "i64 {value}}}")?,
                Flag::String(value) => writeln!(f, "!{}}}", quoted(value.as_bytes()))?,
            }
        }
        let mut comdats: Vec<_> = module.comdats.values().collect();
        comdats.sort_by_key(|comdat| &comdat.name);
        comdats.into_iter().try_for_each(|comdat| {
            let kind = comdat.kind.name();
            writeln!(f, "${} = comdat {kind}", identifier(&comdat.name))
        })
    })
}

/// A variable, an alias, or the header of a function.
pub fn global(module: &Module, id: GlobalId) -> impl Display {
    from_fn(move |f| {
        let scope = Scope::of_module(module);
        let global = &module.globals[id];
        let ty = module.types.display(global.value_type);
        let head = from_fn(|f| {
            write!(f, "{} ={}", global_name(module, id), linkage(global))?;
            match global.thread_local {
                None => {}
                Some(TlsModel::GeneralDynamic) => f.write_str(" thread_local")?,
                Some(model) => write!(f, " thread_local({})", keyword(model))?,
            }
            f.write_str(when(global.unnamed_addr, " unnamed_addr"))
        });
        match &global.kind {
            GlobalKind::Function(function) => write_function(f, scope, id, function),
            GlobalKind::Alias(value) => write!(f, "{head} alias {ty}, {}", typed(scope, *value)),
            GlobalKind::IFunc(value) => write!(f, "{head} ifunc {ty}, {}", typed(scope, *value)),
            GlobalKind::Variable { initializer, constant: immutable } => {
                let kind = if *immutable { "constant" } else { "global" };
                let outside = when(global.is_externally_initialized, " externally_initialized");
                let initializer = optional(" ", initializer.map(|value| constant(scope, value)));
                write!(
                    f,
                    "{head}{outside} {kind} {ty}{initializer}{}",
                    placement(module, global, ",")
                )
            }
        }
    })
}

fn linkage(global: &Global) -> impl Display {
    let linkage = match global.linkage {
        Linkage::External => match global.kind {
            GlobalKind::Variable { initializer: None, .. } => " external",
            _ => "",
        },
        Linkage::ExternalWeak => " extern_weak",
        Linkage::AvailableExternally => " available_externally",
        Linkage::LinkOnce => " linkonce",
        Linkage::Weak => " weak",
        Linkage::Common => " common",
        Linkage::Appending => " appending",
        Linkage::Internal => " internal",
        Linkage::Private => " private",
    };
    let visibility = match global.visibility {
        Visibility::Default => "",
        Visibility::Hidden => " hidden",
        Visibility::Protected => " protected",
    };
    let storage = match global.dll_storage {
        DllStorage::Default => "",
        DllStorage::Import => " dllimport",
        DllStorage::Export => " dllexport",
    };
    from_fn(move |f| {
        write!(
            f,
            "{linkage}{}{}{visibility}{storage}",
            when(global.is_odr, "_odr"),
            when(global.dso_local, " dso_local")
        )
    })
}

fn placement(module: &Module, global: &Global, separator: &str) -> impl Display {
    from_fn(move |f| {
        if let Some(section) = &global.section {
            write!(f, "{separator} section {}", quoted(section))?;
        }
        if let Some(comdat) = global.comdat {
            write!(f, "{separator} comdat(${})", identifier(&module.comdats[comdat].name))?;
        }
        let align = global.align.map(Align::bytes);
        align.map_or(Ok(()), |align| write!(f, "{separator} align {align}"))
    })
}

fn write_function(
    f: &mut Formatter,
    scope: Scope,
    id: GlobalId,
    function: &Function,
) -> fmt::Result {
    let Scope { module, .. } = scope;
    let (global, types) = (&module.globals[id], &module.types);
    let list = &module.attributes[function.attributes];
    let (result, params, variadic) = match &types[global.value_type] {
        Type::Function { result, params, variadic } => (*result, &params[..], *variadic),
        _ => (global.value_type, &[][..], false),
    };
    let dots = ellipsis(variadic, params.len());
    let params = params.iter().enumerate().map(|(index, &ty)| {
        let attributes = attributes::param(types, list.param(index));
        from_fn(move |f| write!(f, "{}{attributes} %{index}", types.display(ty)))
    });
    write!(
        f,
        "{}{}{}{} {} {}({}{dots}){}{}{}",
        if function.size_estimate.is_some() { "define" } else { "declare" },
        linkage(global),
        attributes::convention(function.convention),
        attributes::param(types, list.result),
        types.display(result),
        global_name(module, id),
        separated(params),
        when(global.unnamed_addr, " unnamed_addr"),
        attributes::function(&module.function_attributes[list.function]),
        placement(module, global, ""),
    )?;
    if let Some(collector) = function.collector {
        write!(f, " gc \"{}\"", collector.name())?;
    }
    for (keyword, value) in [
        (" prefix ", function.prefix),
        (" prologue ", function.prologue),
        (" personality ", function.personality),
    ] {
        optional(keyword, value.map(|value| typed(scope, value))).fmt(f)?;
    }
    Ok(())
}
