use mc::{Access, Binding, CodeBuffer, Error, Object, Symbol, SymbolKind};

use crate::data::{SWITCH_OUTPUT, SWITCH_PROGRAM, switch};
use crate::machines::{self, Machine};
use crate::toolchain::{check, declare, define, external, run, section, statement, write_both};

fn caller(machine: &Machine, assembly: Option<&str>, callee: Symbol) -> CodeBuffer {
    let mut code = machine.begin();
    (machine.enter)(&mut code);
    if let Some(assembly) = assembly {
        code.inline_assembly(statement(assembly));
    }
    (machine.call)(&mut code, callee);
    (machine.leave)(&mut code);
    code
}

/// A chain of calls that crosses between encoded and assembled functions with each kind of name.
fn chain(machine: &Machine) -> Object<'_> {
    let mut object = machine.format.object();
    let mut callee = Symbol::Global(external(&mut object, "innermost"));
    for (name, binding, assembly) in [
        ("first", Binding::Local, None),
        ("second", Binding::Private, Some("idle")),
        ("third", Binding::Private, None),
        ("fourth \"one\"", Binding::Local, Some("nop")),
        ("fifth;", Binding::Global, None),
        (
            "outermost",
            Binding::Global,
            Some(".pushsection .data\n.globl made\n.p2align 2\nmade: .4byte 5\n.popsection"),
        ),
    ] {
        callee =
            Symbol::Global(define(&mut object, name, binding, caller(machine, assembly, callee)));
    }
    let pair = declare(&mut object, "pair", Binding::Local, SymbolKind::Object);
    let data = object.section(section(".data", Access::Write));
    let mut writer = object.define_data(Some(pair), data, 4);
    [1, 2].into_iter().for_each(|value| writer.integer(4, value));
    object.add_module_assembly(b".macro idle\nnop\n.endm\n.globl later, again\n.set later, pair+4");
    object.add_module_assembly(b".set again, first");
    object
}

#[test]
fn assembly_and_encoded_code_share_their_symbols() {
    let program = r#"
        extern "C" { extern int made, later; int outermost(int), again(int); }
        extern "C" int innermost(int value) { return value + 1; }
        int main() { printf("%d %d %d %d", outermost(41), again(8), made, later); }"#;
    for machine in machines::all() {
        check(&machine, || chain(&machine), program, "42 9 5 2");
    }
}

#[test]
fn tables_and_block_addresses_follow_the_assembled_code() {
    let machine = machines::x86_64();
    check(&machine, || switch(&machine, true), SWITCH_PROGRAM, SWITCH_OUTPUT);
}

#[test]
fn module_assembly_defines_and_renames_what_the_module_declares() {
    let machine = machines::x86_64();
    let build = || {
        let mut object = machine.format.object();
        for name in ["old", "local"] {
            let callee = Symbol::Global(external(&mut object, name));
            define(
                &mut object,
                &format!("calls_{name}"),
                Binding::Global,
                caller(&machine, None, callee),
            );
        }
        object.add_module_assembly(b".symver old, memcpy@GLIBC_2.2.5\nlocal: ret\n.globl wanted");
        object.add_module_assembly(b".symver calls_old, versioned@V1");
        object
    };
    let folder = tempfile::tempdir().unwrap();
    write_both(&machine, folder.path(), build);
    for object in ["direct.o", "text.o"] {
        let symbols = run(folder.path(), &format!("llvm-nm-22 --format=posix {object}"));
        let symbols: Vec<_> = symbols
            .lines()
            .map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" "))
            .collect();
        let expected = [
            "calls_local T",
            "calls_old T",
            "local t",
            "memcpy@GLIBC_2.2.5 U",
            "versioned@V1 T",
            "wanted U",
        ];
        assert_eq!(symbols, expected, "{object}");
    }
}

#[test]
fn a_failing_or_missing_assembler_gives_one_line() {
    let mut machine = machines::x86_64();
    let failure = |machine: &Machine| {
        let mut object = machine.format.object();
        for (name, assembly) in [("fine", "nop"), ("broken", "nop\nfrobnicate %eax")] {
            let code = caller(machine, Some(assembly), Symbol::Runtime("abort"));
            define(&mut object, name, Binding::Global, code);
        }
        let mut output = Vec::new();
        let error = machine.format.write_object(object, &mut output).unwrap_err();
        assert!(output.is_empty());
        if let Error::Refused(remark) = &error {
            assert_eq!(remark.function, Some(1));
        }
        error.to_string()
    };
    assert_eq!(
        failure(&machine),
        "`x86_64-linux-gnu-as` refused inline assembly, at `frobnicate %eax`: \
         no such instruction: `frobnicate %eax'"
    );
    machine.format.assembler.programs = vec!["no-such-as".into()];
    assert!(failure(&machine).contains("`no-such-as` is not on PATH"));
}
