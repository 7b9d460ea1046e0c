//! What is encoded here agrees with what GNU `as` makes of the text.

use mc::UnwindStep::*;
use mc::{Binding, CodeBuffer, DataFixup, JumpEntry, Literal, Object, Pushed, Symbol};

use crate::machines::{self, Machine, push, vpush};
use crate::toolchain::{define, external, run, write_both};

/// Dumps both objects with `command`, and returns the lines that `keep` takes, which must agree.
fn agreed(
    machine: &Machine,
    encode: impl Fn(&mut Object<'_>) -> Vec<CodeBuffer>,
    command: &str,
    keep: impl Fn(&str) -> bool,
) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    write_both(machine, folder.path(), || {
        let mut object = machine.format.object();
        for (index, code) in encode(&mut object).into_iter().enumerate() {
            define(&mut object, &format!("f{index}"), Binding::Global, code);
        }
        object
    });
    let [direct, text] = ["direct.o", "text.o"].map(|object| {
        let dump = run(folder.path(), &format!("{command} {object}"));
        dump.lines().map(str::trim).filter(|line| keep(line)).map(String::from).collect::<Vec<_>>()
    });
    assert_eq!(direct, text);
    direct
}

#[test]
fn every_step_gives_the_same_rules() {
    let machine = machines::aarch64();
    let steps = [
        (1, ToggleSignature),
        (63, Allocate(100_000)),
        (64, Save { register: 19, offset: -16 }),
        (255, Save { register: 72, offset: -800 }),
        (256, Save { register: 20, offset: 8 }),
        (0x1_0000, Remember),
        (1, SetFramePointer { register: 29, offset: 16 }),
        (1, Restore(19)),
        (1, Restore(72)),
        (1, LeaveFramePointer),
        (1, Depth(300)),
        (1, Rebase { register: 9, depth: 32 }),
        (1, Recall),
        (1, Push { pushed: Pushed { first: 21, mask: 5, bytes: 8 }, ends_run: true }),
        (1, CopyToFramePointer(28)),
    ];
    let encode = |_: &mut Object<'_>| {
        let mut code = machine.begin();
        code.sign_with_b_key();
        for (words, step) in steps {
            code.instruction(&vec![0; 4 * words], |text| write!(text, ".zero {}", 4 * words));
            code.unwind(step);
        }
        vec![code]
    };
    let is_rule = |line: &str| line.starts_with("0x") || line.starts_with("Augmentation:");
    let rules = agreed(&machine, encode, "llvm-dwarfdump-22 --eh-frame", is_rule);
    assert_eq!(rules.len(), 2 + steps.len(), "{rules:#?}");
}

#[test]
fn ehabi_prologues_unwind_in_the_same_steps() {
    let machine = machines::thumb();
    let prologues: [&[mc::UnwindStep]; 8] = [
        &[],
        &[push(0x4010), Allocate(8)],
        &[Allocate(12), push(0x4ff0), Allocate(0x104)],
        &[push(0x000f), push(0x4800), Allocate(0x204)],
        &[push(0x401c), vpush(8, 8), Allocate(1 << 24)],
        &[push(0x4830), SetFramePointer { register: 11, offset: 8 }, Allocate(4), vpush(8, 1)],
        &[push(0x4080), SetFramePointer { register: 7, offset: 0 }, push(0x0700), Allocate(64)],
        &[push(0x4000), vpush(14, 4)],
    ];
    let encode = |_: &mut Object<'_>| {
        let functions = prologues.map(|prologue| {
            let mut code = machine.begin();
            prologue.iter().for_each(|&step| code.unwind(step));
            (machine.leave)(&mut code);
            code
        });
        functions.into()
    };
    let steps = agreed(&machine, encode, "llvm-readelf-22 --unwind", |line| line.contains(" ; "));
    assert!(steps.iter().any(|step| step.ends_with("vsp = r11")), "{steps:#?}");
}

#[test]
fn data_in_code_has_the_same_bytes_and_mapping_symbols() {
    let machine = machines::thumb();
    let encode = |object: &mut Object<'_>| {
        let symbol = Symbol::Global(external(object, "far"));
        let nop = |code: &mut CodeBuffer| code.instruction16(0xbf00, |text| text.push("nop"));
        let mut code = machine.begin();
        let [table, first, second] = [(); 3].map(|()| code.new_label());
        let anchor = code.here();
        let got = DataFixup { kind: machines::GOT_ENTRY, spelling: ".word {}(GOT_PREL)" };
        for fixup in [got, machine.format.model.data.relative(4).unwrap()] {
            code.literal(
                Literal::Address { fixup, symbol, addend: -4, anchor: Some(anchor) },
                1020,
            );
        }
        code.literal(Literal::Double(0x1122_3344_5566_7788), 1020);
        nop(&mut code);
        let halves =
            JumpEntry::FromLabel { base: table, addend: 0, shift: 1, size: 1, signed: false };
        code.inline_jump_table(table, halves, [first, second, first]);
        code.bind(first);
        nop(&mut code);
        code.bind(second);
        let fixup = machine.format.model.data.absolute(4).unwrap();
        let table = code.new_label();
        code.inline_jump_table(table, JumpEntry::Relocated { fixup, addend: 1 }, [second]);
        nop(&mut code);
        nop(&mut code);
        vec![code]
    };
    let is_code = |line: &str| {
        line.starts_with(|first: char| first.is_ascii_hexdigit()) && !line.contains("file format")
    };
    let lines = agreed(&machine, encode, "arm-linux-gnueabihf-objdump -dr", is_code);
    assert_eq!(lines.iter().filter(|line| line.ends_with("nop")).count(), 4, "{lines:#?}");
    assert_eq!(lines.iter().filter(|line| line.contains("R_ARM_")).count(), 3, "{lines:#?}");
}
