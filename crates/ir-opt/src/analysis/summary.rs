//! What a function may do: by its attributes.

use ir::{
    AttributesId, Constant, FunctionFlags, FunctionHints as H, Global, GlobalId, Module,
    ParamFlags, ParamHints, Scope,
};

use crate::graph::{Effects as E, Graph, Summary, Value};

/// The caller copies such an argument, whatever the callee does.
pub fn copied_arguments(module: &Module, list: AttributesId) -> E {
    let is_copied =
        module.attributes[list].params.iter().any(|it| it.flags.contains(ParamFlags::BY_VAL));
    if is_copied { E::READS_ARGUMENTS } else { E::empty() }
}

fn of_attributes(module: &Module, list: AttributesId) -> Summary {
    let (function, mut summary) = (module.function_attributes(list), Summary::ANYTHING);
    for (hint, effect) in [
        (H::NO_READ_ARGUMENTS, E::READS_ARGUMENTS),
        (H::NO_WRITE_ARGUMENTS, E::WRITES_ARGUMENTS),
        (H::NO_READ_OTHER, E::READS_OTHER),
        (H::NO_WRITE_OTHER, E::WRITES_OTHER),
        (H::NO_HIDDEN, E::HIDDEN),
        (H::WILL_RETURN, E::STAYS),
    ] {
        summary.effects.set(effect, !function.hints.contains(hint));
    }
    summary.effects.set(E::UNWINDS, !function.flags.contains(FunctionFlags::NO_UNWIND));
    if function.flags.contains(FunctionFlags::NO_RETURN) {
        summary.effects = (summary.effects - E::RETURNS) | E::STAYS;
    }
    summary.effects |= copied_arguments(module, list);
    for (index, param) in module.attributes[list].params.iter().enumerate() {
        let unless =
            |hint| match param.hints.contains(hint) || param.flags.contains(ParamFlags::BY_VAL) {
                true => !Summary::bit(index),
                false => !0,
            };
        summary.captures &= unless(ParamHints::NO_CAPTURE);
        summary.writes &= unless(ParamHints::READ_ONLY);
    }
    summary
}

pub fn of_declaration(module: &Module, global: &Global) -> Summary {
    const UNWINDING: [&str; 4] = ["experimental.gc.", "experimental.patchpoint", "coro.", "wasm."];
    let Some(function) = global.function() else { return Summary::ANYTHING };
    let mut summary = of_attributes(module, function.attributes);
    if global
        .name
        .strip_prefix(b"llvm.")
        .is_some_and(|name| !UNWINDING.iter().any(|it| name.starts_with(it.as_bytes())))
    {
        summary.effects -= E::UNWINDS;
    }
    summary
}

pub fn of_call(scope: Scope, call: &ir::Call, declared: impl Fn(GlobalId) -> Summary) -> Summary {
    let module = scope.module;
    let mut summary = of_attributes(module, call.attributes);
    match scope.constant(call.callee).map(|it| (it.constant, it.table)) {
        Some((Constant::InlineAsm(index), table)) => {
            let assembly = &table.inline_asm[index as usize];
            if assembly.side_effects || assembly.constraints.contains("~{memory}") {
                summary.effects |= E::MEMORY | E::STAYS;
            }
            summary.effects.set(E::UNWINDS, assembly.may_unwind);
        }
        Some((Constant::Global(id), _)) if module.globals[id].value_type == call.function_type => {
            summary = summary.and(declared(id));
        }
        _ => {}
    }
    if module.function_attributes(call.attributes).hints.contains(H::STRICT_FLOATS) {
        summary.effects |= E::HIDDEN;
    }
    summary
}

/// Those of the call and of its callee.
pub fn attributes_of_call(graph: &Graph, call: Value) -> (FunctionFlags, H) {
    let module = graph.module;
    let declared = graph.callee(call).and_then(|id| module.globals[id].function());
    let lists = graph[call]
        .op
        .call()
        .map(|it| it.attributes)
        .into_iter()
        .chain(declared.map(|it| it.attributes));
    let attributes = lists.map(|list| module.function_attributes(list));
    attributes.fold(Default::default(), |(flags, hints), it| (flags | it.flags, hints | it.hints))
}
