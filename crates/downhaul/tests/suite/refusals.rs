//! What Downhaul does not do is an error that names it, in text and in bitcode.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;

use crate::Outcome;
use crate::cache::in_folder;
use crate::process::{Run, downhaul, text};

/// What the message must hold, and what follows a function's parameters.
const ON_FUNCTIONS: &[(&str, &str)] = &[
    ("safestack", "safestack"),
    ("shadowcallstack", "shadowcallstack"),
    ("speculative_load_hardening", "speculative_load_hardening"),
    ("sanitize_memtag", "sanitize_memtag"),
    ("function-instrument", r#""function-instrument"="xray-always""#),
    ("xray-instruction-threshold", r#""xray-instruction-threshold"="200""#),
    ("implicit-section-name", r#""implicit-section-name"="mine""#),
    ("kcfi_type", "!kcfi_type !{i32 7}"),
    ("split-stack", r#""split-stack""#),
    ("__mcount", r#""instrument-function-entry-inlined"="__mcount""#),
    ("erlang", r#"gc "erlang""#),
    ("`partition`", r#"partition "part""#),
];

/// What the message must hold, and the rest of a module.
const IN_MODULES: &[(&str, &str)] = &[
    ("`code_model`", r#"@v = global i8 0, code_model "kernel""#),
    ("`partition`", r#"@v = global i8 0, partition "part""#),
    ("`partition`", r#"@a = alias i8, ptr @f, partition "part""#),
    ("`sanitize_memtag`", "@v = global i8 0, sanitize_memtag"),
    ("bss-section", r#"@v = global i8 0 "bss-section"="mine""#),
    ("pcsections", r#"define void @g() !pcsections !0 { ret void } !0 = !{!"covered"}"#),
    ("pcsections", r#"define void @g() { ret void, !pcsections !0 } !0 = !{!"atomics"}"#),
    ("llvm.stats", r#"!llvm.stats = !{!0} !0 = !{!"count", i64 1}"#),
    ("kcfi", r#"!llvm.module.flags = !{!0} !0 = !{i32 4, !"kcfi", i32 1}"#),
    (
        "override-stack-alignment",
        r#"!llvm.module.flags = !{!0} !0 = !{i32 1, !"override-stack-alignment", i32 2}"#,
    ),
    (
        "trap-func-name",
        r#"define void @g() { call void @llvm.trap() "trap-func-name"="t" ret void }"#,
    ),
    (
        "vscale",
        "define void @g(ptr %p) { store <vscale x 4 x i32> zeroinitializer, ptr %p ret void }",
    ),
    (
        "cleanuppad",
        "define void @g() personality ptr @f { invoke void @f() to label %a unwind label %b
         a: ret void
         b: %pad = cleanuppad within none [] cleanupret from %pad unwind to caller }",
    ),
    (
        "deopt",
        "declare void @llvm.experimental.deoptimize.isVoid(...)
         define void @g() { call void (...) @llvm.experimental.deoptimize.isVoid() [ \"deopt\"() ]
         ret void }",
    ),
    ("gc-transition", r#"define void @g() { call void @f() [ "gc-transition"() ] ret void }"#),
];

pub fn trials() -> Vec<Trial> {
    let function = |after: &str| format!("define void @f() {after} {{\n  ret void\n}}\n");
    let on_functions = ON_FUNCTIONS.iter().map(|&(name, after)| (name, function(after)));
    let in_modules = IN_MODULES.iter().map(|&(name, rest)| (name, function("") + rest));
    let trial = |(index, (named, module)): (usize, (&'static str, String))| {
        let name = format!("refusals::{index}::{}", named.trim_matches('`'));
        Trial::test(name.clone(), move || in_folder(&name, |folder| check(folder, &module, named)))
    };
    on_functions.chain(in_modules).enumerate().map(trial).collect()
}

fn check(folder: &Path, module: &str, named: &str) -> Outcome {
    let [source, bitcode, object] = ["in.ll", "in.bc", "out.o"].map(|name| folder.join(name));
    fs::write(&source, module)?;
    Command::new("llvm-as-22").arg(&source).arg("-o").arg(&bitcode).succeed()?;
    for input in [source, bitcode] {
        let flags = ["-mtriple=x86_64-linux-gnu", "-filetype=obj", "-o"];
        let output = downhaul().args(flags).args([&object, &input]).finish()?;
        let printed = text(&output.stderr);
        let message = printed.lines().next().unwrap_or_default();
        if output.status.code() != Some(1) || !message.contains(named) || object.exists() {
            return Err(format!("{}: {}\n{printed}", input.display(), output.status).into());
        }
    }
    Ok(())
}
