//! Whether the body of one function means the same inside another.

use ir::{Convention, FunctionAttributes, FunctionFlags as F, FunctionHints as H, ParamFlags};

use crate::graph::Call;
use crate::program::{Program, Traits};
use crate::unit::Context;

/// Attributes that change how instructions are made, and so must be the same in both.
const SAME_STRINGS: [&str; 8] = [
    "target-cpu",
    "use-soft-float",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "branch-target-enforcement",
    "sign-return-address",
    "no-builtins",
    "no-jump-tables",
];

const SAME_FLAGS: F = F::SAFE_STACK
    .union(F::SHADOW_CALL_STACK)
    .union(F::SPECULATIVE_LOAD_HARDENING)
    .union(F::SANITIZE_MEMTAG)
    .union(F::NO_IMPLICIT_FLOAT);

/// What no choice of the author's can overrule.
pub fn is_possible(context: &Context, call: &Call, callee: &Context) -> bool {
    use Convention as C;
    let (module, function) = (context.module, callee.function);
    let pinned = ParamFlags::IN_ALLOCA
        | ParamFlags::PREALLOCATED
        | ParamFlags::SWIFT_ERROR
        | ParamFlags::NEST;
    let [stated, declared] =
        [call.attributes, function.attributes].map(|it| &module.attributes[it]);
    let is_copied =
        |list: &ir::Attributes, index| list.param(index).flags.contains(ParamFlags::BY_VAL);
    let strict = |it: &Context| it.has(H::STRICT_FLOATS);
    call.function_type == module.globals[callee.id].value_type
        && call.convention == function.convention
        && !call.has_bundles
        && call.tail != ir::TailKind::MustTail
        && !matches!(function.convention, C::TAIL | C::SWIFT_TAIL | C::GHC | C::X86_INTERRUPT)
        && function.prologue.is_none()
        && function.collector.is_none()
        && !callee.attributes.flags.intersects(F::NAKED | F::RETURNS_TWICE)
        && !declared.params.iter().any(|param| param.flags.intersects(pinned))
        && (0..stated.params.len().max(declared.params.len()))
            .all(|it| is_copied(stated, it) == is_copied(declared, it))
        && strict(context) == strict(callee)
        && (context.has(H::NULL_IS_VALID) || !callee.has(H::NULL_IS_VALID))
}

fn protection(flags: F) -> Option<usize> {
    [F::STACK_PROTECT, F::STACK_PROTECT_STRONG, F::STACK_PROTECT_REQUIRED]
        .iter()
        .rposition(|&it| flags.contains(it))
}

fn features(attributes: &FunctionAttributes) -> impl Iterator<Item = &str> + Clone {
    attributes.get("target-features").unwrap_or("").split(',').filter(|it| !it.is_empty())
}

/// The caller may have more features, but none that takes anything away.
fn has_features(
    program: &Program,
    caller: &FunctionAttributes,
    callee: &FunctionAttributes,
) -> bool {
    let is_limit = |it: &&str| {
        it.starts_with('-')
            || it.contains("soft-float")
            || it.ends_with("-mode")
            || it.contains("strict-align")
    };
    let cpu = caller.get("target-cpu").filter(|_| !features(caller).any(|it| it.starts_with('-')));
    let comes_with_cpu = |it: &str| {
        cpu.zip(it.strip_prefix('+')).is_some_and(|(cpu, name)| (program.cpu_has)(cpu, name))
    };
    features(callee).all(|it| features(caller).any(|own| own == it) || comes_with_cpu(it))
        && features(caller).filter(is_limit).all(|it| features(callee).any(|own| own == it))
}

/// What `alwaysinline` overrules, as in LLVM. Each is a reason why the code may be compiled wrongly,
/// or not as it asks.
pub fn is_compatible(
    program: &Program,
    caller: &FunctionAttributes,
    callee: &FunctionAttributes,
    traits: &Traits,
) -> bool {
    if std::ptr::eq(caller, callee) {
        return !is_instrumented(callee);
    }
    let is_same = |key| caller.get(key) == callee.get(key);
    caller.flags & SAME_FLAGS == callee.flags & SAME_FLAGS
        && (!traits.has_slots || protection(caller.flags) >= protection(callee.flags))
        && (!traits.has_slots || callee.get("probe-stack").is_none() || is_same("probe-stack"))
        && callee.stack_align.is_none()
        && SAME_STRINGS.into_iter().all(is_same)
        && callee.strings.iter().all(|it| !it.0.starts_with("no-builtin-") || is_same(&it.0))
        && (is_same("target-features")
            || has_features(program, caller, callee)
                && (!traits.passes_vectors || has_features(program, callee, caller)))
        && !is_instrumented(callee)
}

/// Whether each entry to it must be seen, or a call of it is to be reported.
fn is_instrumented(attributes: &FunctionAttributes) -> bool {
    const KEYS: [&str; 6] = [
        "instrument-function-entry",
        "instrument-function-exit",
        "interrupt",
        "dontcall-error",
        "dontcall-warn",
        "stackrealign",
    ];
    KEYS.into_iter().any(|key| attributes.get(key).is_some())
}
