//! Valid input, and what it is read as.

use std::io::Write;
use std::process::{Command, Stdio};

use ir::{Constant, DataLayout, GlobalKind, print};

use crate::{TOUR, TYPED_POINTERS, canonical, read, verify};

const TOUR_PRINTED: &str = include_str!("inputs/tour.printed.ll");

#[test]
fn every_construct_is_read() {
    assert_eq!(canonical(TOUR).unwrap(), TOUR_PRINTED);
}

#[test]
fn older_syntax_is_upgraded() {
    let expected = include_str!("inputs/typed_pointers.printed.ll");
    assert_eq!(canonical(TYPED_POINTERS).unwrap(), expected);
}

#[test]
fn printed_text_reads_back_as_itself() {
    assert_eq!(canonical(TOUR_PRINTED).unwrap(), TOUR_PRINTED);
}

#[test]
fn llvm_reads_the_same_module() {
    let mut assembler = Command::new("llvm-as-22")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("llvm-as-22 is installed");
    assembler.stdin.take().unwrap().write_all(TOUR.as_bytes()).unwrap();
    let output = assembler.wait_with_output().unwrap();
    assert!(output.status.success());
    let (mut module, bodies) = ir_bitcode::read(&output.stdout).unwrap();
    module.set_data_layout(DataLayout::default());
    verify(&module, &*bodies).unwrap();
    // LLVM gives intrinsics attributes of its own.
    let comparable = |text: &str| -> Vec<String> {
        let is_intrinsic = |line: &&str| line.starts_with("declare") && line.contains("@llvm.");
        text.lines().filter(|line| !is_intrinsic(line)).map(str::to_owned).collect()
    };
    let from_llvm = print::module_with_bodies(&module, &*bodies).unwrap();
    assert_eq!(comparable(&from_llvm), comparable(TOUR_PRINTED));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let one_line: String = TOUR_PRINTED.replace('\n', " ");
    for variant in [
        format!("\u{feff}{TOUR}"),
        TOUR.replace('\n', "\r\n"),
        TOUR.replace('\n', "\r"),
        TOUR.replace('\n', " \t\n\n\t"),
        TOUR.replace(", ", ",").replace(" = ", "="),
        TOUR.replace(", ", " /* , */\n,\t").replace("(ptr", " ( ptr"),
        TOUR.trim_end().to_owned(),
        one_line,
    ] {
        assert_eq!(canonical(&variant).unwrap(), TOUR_PRINTED, "{variant}");
    }
}

#[test]
fn brackets_and_quotes_in_comments_change_nothing() {
    const PIECES: [&str; 12] = ["{", "}", "(", ")", "[", "]", "\"", ";", "/", "/*", " ", "x"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let mut text = String::new();
        for line in TOUR_PRINTED.lines() {
            let words: String = (0..4).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
            text += &match random.u8(..4) {
                0 => format!("{line}\n"),
                1 => format!("{line} ;{words}\n"),
                2 => format!("{line};{words}\r"),
                _ => format!("{line} /* {} ;\n; */ ", words.replace('*', "")),
            };
        }
        assert_eq!(canonical(&text).unwrap(), TOUR_PRINTED, "{text}");
    }
}

#[test]
fn flags_that_only_permit_optimisation_are_passed() {
    let function = |instruction: &str| {
        canonical(format!("define void @f(i32 %i, float %x, ptr %p) {{ {instruction} ret void }}"))
    };
    for (opcode, flags, operands) in [
        ("add", "nsw nuw", "i32 %i, 1"),
        ("ashr", "exact", "i32 %i, 2"),
        ("zext", "nneg", "i32 %i to i64"),
        ("icmp", "samesign", "slt i32 %i, 2"),
        ("getelementptr", "inbounds nuw nusw", "i8, ptr %p, i64 1"),
        ("fadd", "fast nnan ninf nsz arcp contract reassoc afn", "float %x, %x"),
    ] {
        let plain = function(&format!("{opcode} {operands}")).unwrap();
        for flags in flags.split(' ').chain([flags]) {
            assert_eq!(function(&format!("{opcode} {flags} {operands}")).unwrap(), plain);
        }
    }
}

#[test]
fn names_need_not_be_utf8() {
    let text = b"; caf\xe9\ndefine i8 @\"caf\xe9\"(i8 %\"\xff\") { ret i8 %\"\\FF\" }";
    assert_eq!(canonical(text).unwrap(), "define i8 @\"caf\\E9\"(i8 %0) {\nb0:\n  ret i8 %0\n}\n");
}

#[test]
fn a_file_of_comments_is_an_empty_module() {
    assert_eq!(canonical("").unwrap(), "");
    assert_eq!(canonical("; nothing").unwrap(), "");
}

#[test]
fn a_missing_alignment_is_the_targets() {
    let text = b"define i64 @f(ptr %p) { %x = load i64, ptr %p  ret i64 %x }";
    let (mut module, bodies) = downhaul_ir_text::read(text).unwrap();
    module.set_data_layout(DataLayout { i64_align: 4, ..DataLayout::default() });
    let printed = print::module_with_bodies(&module, &*bodies).unwrap();
    assert!(printed.contains("load i64, ptr %0, align 4"), "{printed}");
}

#[test]
fn aggregates_take_the_forms_that_bitcode_has() {
    let text = br#"@a = global [2 x i16] [i16 1, i16 513]
        @b = global {i8, [1 x i8]} {i8 0, [1 x i8] c"\00"}
        @c = global [2 x i8] [i8 undef, i8 undef]"#;
    let (module, _) = read(text).unwrap();
    let forms: Vec<Constant> = (module.globals.values())
        .map(|global| match global.kind {
            GlobalKind::Variable { initializer: Some(value), .. } => {
                let scope = ir::Scope { module: &module, body: &ir::Body::default() };
                scope.constant(value).unwrap().constant
            }
            _ => panic!("each global is a variable"),
        })
        .collect();
    let [Constant::Data(bytes), Constant::Zero, Constant::Undef] = forms[..] else {
        panic!("{forms:?}");
    };
    assert_eq!(module.constants.bytes[bytes], [1, 0, 1, 2]);
}

#[test]
fn halves_are_read_from_their_decimal_values() {
    for bits in (0..0x7c00u32).step_by(37).chain([1, 0x3ff, 0x400, 0x7bff]) {
        let (exponent, fraction) = ((bits >> 10) as i32, f64::from(bits & 0x3ff));
        let significand = if exponent == 0 { fraction } else { fraction + 1024.0 };
        let value = significand * 2f64.powi(exponent.max(1) - 25);
        let printed = canonical(format!("@h = global half -{value:.30}")).unwrap();
        assert_eq!(printed, format!("@h = global half 0xH{:04X}\n", bits | 0x8000));
    }
}
