//! The bitcode reader and the text reader make the same module of the same IR.

use crate::{IR_INPUTS, assemble, input, pipe, print};

#[track_caller]
fn assert_agree(name: &str, bitcode: &[u8], text: &[u8]) {
    assert!(downhaul_ir_bitcode::is_bitcode(bitcode) && !downhaul_ir_bitcode::is_bitcode(text));
    assert_agree_keeping(name, bitcode, text, false);
    // LLVM gives intrinsics hints of its own, so only text that it has written has them all.
    if text.starts_with(b"; ModuleID") {
        assert_agree_keeping(name, bitcode, text, true);
    }
}

#[track_caller]
fn assert_agree_keeping(name: &str, bitcode: &[u8], text: &[u8], keeps_hints: bool) {
    let [from_bitcode, from_text] = [
        downhaul_ir_bitcode::read_keeping(bitcode, keeps_hints),
        ir_text::read_keeping(text, keeps_hints),
    ]
    .map(|read| read.and_then(print).unwrap_or_else(|error| panic!("{name}: {error:?}")));
    // `llvm-dis` gives intrinsics the hints that its own version has for them.
    let is_compared =
        |line: &&str| !(keeps_hints && line.starts_with("declare") && line.contains("@llvm."));
    let [from_bitcode, from_text] = [from_bitcode, from_text]
        .map(|text| text.lines().filter(is_compared).collect::<Vec<_>>().join("\n"));
    assert!(from_bitcode.contains("define"), "{name} has no function");
    for (bitcode_line, text_line) in from_bitcode.lines().zip(from_text.lines()) {
        assert_eq!(bitcode_line, text_line, "in {name}, with bitcode on the left");
    }
    assert_eq!(from_bitcode.len(), from_text.len(), "in {name}");
}

fn assert_compilations_agree(compiler: &str, source: &str, variants: &[&str]) {
    for flags in variants {
        let bitcode = pipe(&format!("{compiler} {flags} - -o -"), &input(source));
        assert_agree(&format!("{source} {flags}"), &bitcode, &pipe("llvm-dis-22", &bitcode));
    }
}

#[test]
fn every_construct() {
    for name in IR_INPUTS {
        assert_agree(name, &assemble(input(name)), &input(name));
    }
}

#[test]
fn numbers_of_vector_type_are_splats() {
    let text = input("constants.ll");
    let command = "llvm-as-22 -use-constant-int-for-fixed-length-splat \
                   -use-constant-fp-for-fixed-length-splat";
    assert_agree("splats", &pipe(command, &text), &text);
}

#[test]
fn llvm_14() {
    assert_agree("llvm14.bc", &input("llvm14.bc"), &input("llvm14.ll"));
}

#[test]
fn c() {
    let variants = ["-O0", "-O2 -g", "-O2 -flto=thin", "-O0 -g --target=i686-linux-gnu"];
    assert_compilations_agree("clang-22 -c -emit-llvm -x c", "program.c", &variants);
}

#[test]
fn cpp() {
    let variants = ["-O0 -g", "-O2", "-O2 --target=armv7-linux-gnueabihf"];
    assert_compilations_agree("clang-22 -c -emit-llvm -x c++", "program.cpp", &variants);
}

#[test]
fn rust() {
    let scratch = env!("CARGO_TARGET_TMPDIR");
    for flags in ["-g", "-O"] {
        let status = std::process::Command::new("rustc")
            .args(["--edition=2024", "--crate-type=lib", "--emit=llvm-bc,llvm-ir", flags])
            .args(["--out-dir", scratch, "tests/inputs/program.rs"])
            .status();
        assert!(status.unwrap().success());
        let output = |kind| std::fs::read(format!("{scratch}/program.{kind}")).unwrap();
        assert_agree(&format!("program.rs {flags}"), &output("bc"), &output("ll"));
    }
}

#[test]
fn wrapper() {
    let text = "source_filename = \"wrapped\"\ntarget triple = \"x86_64-apple-macosx14.0.0\"\n\
                define i8 @f() {\n  ret i8 1\n}\n";
    let bitcode = assemble(text);
    assert!(bitcode.starts_with(b"\xde\xc0\x17\x0b"));
    assert_agree("the wrapper", &bitcode, text.as_bytes());
}

/// With more than 25 nodes, a module's metadata has an index.
#[test]
fn metadata_is_found_through_the_index() {
    let mut text = String::from_utf8(input("metadata.ll")).unwrap();
    for node in 100..140 {
        text += &format!("!filler = !{{!{node}}}\n!{node} = !{{i32 {node}, !\"s{node}\"}}\n");
    }
    assert_agree("indexed metadata", &assemble(&text), text.as_bytes());
}

/// Operands this far back, and records this long, leave the quick way of decoding.
#[test]
fn long_records_and_distant_operands() {
    let mut text = "source_filename = \"long\"\ndeclare void @all(...)\n".to_owned();
    text += "define i64 @f(i64 %v0) {\n";
    for value in 1..2000 {
        text += &format!("  %v{value} = add i64 %v0, {}\n", (value as u64) << (value % 52));
    }
    for count in 20..40 {
        let arguments: Vec<_> = (0..count).map(|index| format!("i64 %v{}", index * 50)).collect();
        text += &format!("  call void (...) @all({})\n", arguments.join(", "));
    }
    text += "  ret i64 %v1\n}\n";
    assert_agree("long records", &assemble(&text), text.as_bytes());
}
