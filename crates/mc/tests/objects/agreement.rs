//! What is encoded here agrees with what GNU `as` makes of the text.

use crate::machines::{self, Machine};
use crate::toolchain::{define, external, run, write_both};
use downhaul_mc::{
    Binding, Cfi, CodeBuffer, DataRelocation, Ehabi, JumpEntry, Literal, Object, Symbol, elf,
};

/// Dumps both objects with `command`, and returns the lines that `keep` takes, which must agree.
fn agreed(
    machine: &Machine,
    encode: impl Fn(&mut Object<'_>) -> Vec<CodeBuffer>,
    command: &str,
    keep: impl Fn(&str) -> bool,
) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    write_both(machine, folder.path(), || {
        let mut object = Object::new(&machine.format);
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
fn every_cfi_directive_gives_the_same_rules() {
    let machine = machines::aarch64();
    let directives = [
        (1, Cfi::NegateRaState),
        (63, Cfi::DefCfaOffset(100_000)),
        (64, Cfi::Offset { register: 19, offset: -16 }),
        (255, Cfi::Offset { register: 72, offset: -800 }),
        (256, Cfi::Offset { register: 20, offset: 8 }),
        (0x1_0000, Cfi::RememberState),
        (1, Cfi::DefCfa { register: 29, offset: 16 }),
        (1, Cfi::Restore(19)),
        (1, Cfi::Restore(72)),
        (1, Cfi::Register { register: 30, holder: 9 }),
        (1, Cfi::SameValue(21)),
        (1, Cfi::Undefined(22)),
        (1, Cfi::ArgsSize(300)),
        (1, Cfi::RestoreState),
        (1, Cfi::DefCfaRegister(28)),
    ];
    let encode = |_: &mut Object<'_>| {
        let mut code = machine.begin();
        code.sign_with_b_key();
        for (words, directive) in directives {
            code.instruction(&vec![0; 4 * words], |text| write!(text, ".zero {}", 4 * words));
            code.cfi(directive);
        }
        vec![code]
    };
    let is_rule = |line: &str| line.starts_with("0x") || line.starts_with("Augmentation:");
    let rules = agreed(&machine, encode, "llvm-dwarfdump-22 --eh-frame", is_rule);
    assert_eq!(rules.len(), 2 + directives.len(), "{rules:#?}");
}

#[test]
fn ehabi_prologues_unwind_in_the_same_steps() {
    use Ehabi::{Pad, Save, SetFp, VSave};
    let machine = machines::thumb();
    let prologues: [&[Ehabi]; 8] = [
        &[],
        &[Save(0x4010), Pad(8)],
        &[Pad(12), Save(0x4ff0), Pad(0x104)],
        &[Save(0x000f), Save(0x4800), Pad(0x204)],
        &[Save(0x401c), VSave { first: 8, count: 8 }, Pad(1 << 24)],
        &[Save(0x4830), SetFp { register: 11, offset: 8 }, Pad(4), VSave { first: 8, count: 1 }],
        &[Save(0x4080), SetFp { register: 7, offset: 0 }, Save(0x0700), Pad(64)],
        &[Save(0x4000), VSave { first: 14, count: 4 }],
    ];
    let encode = |_: &mut Object<'_>| {
        let functions = prologues.map(|prologue| {
            let mut code = machine.begin();
            prologue.iter().for_each(|&step| code.ehabi(step));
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
        let got =
            DataRelocation { kind: elf::R_ARM_GOT_PREL, size: 4, spelling: ".word {}(GOT_PREL)" };
        for relocation in [got, machine.format.data.relative(4).unwrap()] {
            code.literal(
                Literal::Address { relocation, symbol, addend: -4, anchor: Some(anchor) },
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
        let relocation = machine.format.data.absolute(4).unwrap();
        let table = code.new_label();
        code.inline_jump_table(table, JumpEntry::Relocated { relocation, addend: 1 }, [second]);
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
