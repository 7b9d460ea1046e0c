//! What a module may ask of a code generator, and no target does. To pass over any of it would
//! leave out hardening or instrumentation without a word.

use ir::{Error, Flag, FunctionAttributes, FunctionFlags, Module, Result};

use crate::Rules;

const FLAGS: [(FunctionFlags, &str); 5] = [
    (FunctionFlags::SAFE_STACK, "safestack"),
    (FunctionFlags::SHADOW_CALL_STACK, "shadowcallstack"),
    (FunctionFlags::SPECULATIVE_LOAD_HARDENING, "speculative_load_hardening"),
    (FunctionFlags::RETURN_THUNK_EXTERN, "fn_ret_thunk_extern"),
    (FunctionFlags::SANITIZE_MEMTAG, "sanitize_memtag"),
];

/// Each attribute, any value that turns it off, and the flag of clang's that asks for it.
const STRINGS: [(&str, Option<&str>, &str); 9] = [
    ("fentry-call", Some("false"), "-mfentry"),
    ("function-instrument", Some("xray-never"), "-fxray-instrument"),
    ("indirect-tls-seg-refs", None, "-mno-tls-direct-seg-refs"),
    ("patchable-function", None, "-fms-hotpatch"),
    ("patchable-function-entry", Some("0"), "-fpatchable-function-entry"),
    ("patchable-function-prefix", Some("0"), "-fpatchable-function-entry"),
    ("split-stack", None, "-fsplit-stack"),
    ("xray-instruction-threshold", None, "-fxray-instrument"),
    ("zero-call-used-regs", Some("skip"), "-fzero-call-used-regs"),
];

#[inline]
pub(crate) fn refused_flag(flags: FunctionFlags) -> Option<&'static str> {
    FLAGS.iter().find(|refused| flags.contains(refused.0)).map(|refused| refused.1)
}

pub(crate) fn refused(what: &str, name: &str, flag: &str) -> Error {
    Error::new(format!("the {what} \"{name}\" is not supported"))
        .with_help(format!("build without `{flag}`"))
}

/// Checks the string attributes of a function, and the module flags that bear on its code.
pub(crate) fn check(module: &Module, function: &FunctionAttributes, rules: &Rules) -> Result<()> {
    let is_on = |name, off| function.get(name).is_some_and(|value| Some(value) != off);
    if let Some((name, _, flag)) = STRINGS.into_iter().find(|row| is_on(row.0, row.1)) {
        return Err(refused("attribute", name, flag));
    }
    if module.int_flag("kcfi") != 0 {
        return Err(refused("module flag", "kcfi", "-fsanitize=kcfi"));
    }
    match module.flag("override-stack-alignment") {
        Some(&Flag::Int(bytes)) if bytes != rules.stack_align.bytes() => {
            Err(refused("module flag", "override-stack-alignment", "-mstack-alignment"))
        }
        _ => Ok(()),
    }
}
