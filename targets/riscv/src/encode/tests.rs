//! Checks every row of the instruction table, and its compressed forms, against `llvm-mc-22`.

use std::io::Write;
use std::process::{Command, Stdio};

use basis::{Options, Triple};
use ir::{FunctionAttributes, Module};
use mc::Text;

use super::compress::{self, Compression};
use super::word::Word;
use crate::inst::{Form, OPS, Op};
use crate::regs::FIRST_FLOAT;
use crate::subtarget::{Platform, Subtarget};

const FEATURES: &str = "+m,+a,+f,+d,+c,+zba,+zbb,+zbs";
const REGISTERS: [[u8; 3]; 11] = [
    [10, 10, 15],
    [9, 13, 9],
    [12, 8, 14],
    [21, 21, 30],
    [11, 2, 13],
    [2, 2, 2],
    [27, 2, 19],
    [13, 0, 17],
    [1, 7, 0],
    [0, 1, 0],
    [0, 0, 0],
];

fn immediates(op: Op, bits: i32) -> Vec<i32> {
    let mnemonic = op.row().mnemonic;
    let powers = |range: std::ops::Range<i32>| range.map(|bit| 1 << bit);
    match op.row().form {
        Form::Immediate if mnemonic.ends_with("iw") && op != Op::Addiw => vec![1, 31],
        Form::Immediate if op.row().bits >> 25 != 0 || op.row().bits >> 12 & 3 == 1 => {
            vec![1, 6, bits - 1]
        }
        Form::Immediate | Form::Load | Form::Store | Form::Indirect => {
            powers(0..11).chain([0, 31, -1, -16, -32, -33, -512, 496, -2048]).collect()
        }
        Form::Upper => powers(0..20).chain([0xf_ffff, 0xf_ffe0, 0xf_ffdf]).collect(),
        Form::Branch => powers(1..12).chain([-256, -4096]).collect(),
        Form::Jump => powers(1..20).chain([-2048, -1 << 20]).collect(),
        Form::Reserve | Form::Atomic => vec![0, 1, 3],
        Form::Four => vec![(FIRST_FLOAT + 21).into()],
        _ => vec![0],
    }
}

/// The instruction with these numbers, in the registers that it has.
fn sample(op: Op, [rd, rs1, rs2]: [u8; 3], immediate: i32) -> Word {
    let (form, mnemonic) = (op.row().form, op.row().mnemonic);
    let is_float = |part: Option<&str>| {
        matches!(part, Some("s" | "d")) || mnemonic.contains("mv") && part == Some("w")
    };
    let [stem, to, from] = [0, 1, 2].map(|index| mnemonic.split('.').nth(index));
    let floats = match stem {
        Some("fcvt" | "fmv") => [is_float(to), is_float(from), false],
        Some("feq" | "flt" | "fle") => [false, true, true],
        Some("flw" | "fld" | "fsw" | "fsd") => [true, false, true],
        _ => [mnemonic.starts_with('f') && is_float(to); 3],
    };
    let has = match form {
        Form::Bare | Form::Jump | Form::Pseudo => [false; 3],
        Form::Read | Form::Upper => [true, false, false],
        Form::Write => [false, true, false],
        Form::Store | Form::Branch => [false, true, true],
        Form::Three | Form::Four | Form::Atomic => [true; 3],
        _ => [true, true, false],
    };
    let number =
        |at: usize, number| if has[at] { number + FIRST_FLOAT * u8::from(floats[at]) } else { 0 };
    Word { op, rd: number(0, rd), rs1: number(1, rs1), rs2: number(2, rs2), immediate }
}

fn exists(op: Op, bits: i32) -> bool {
    let mnemonic = op.row().mnemonic;
    match op {
        Op::ZextH32 | Op::Rev32 | Op::Rdcycleh | Op::Rdtimeh => bits == 32,
        Op::ZextH64 | Op::Rev64 | Op::Ld | Op::Sd | Op::Lwu | Op::FmvXD | Op::FmvDX => bits == 64,
        _ if op.row().form == Form::Pseudo => false,
        _ if matches!(op.row().form, Form::Reserve | Form::Atomic) => bits == 64,
        // The opcodes for halves have this bit.
        _ => {
            bits == 64
                || !(op.row().bits & 0x5f == 0x1b
                    || mnemonic.starts_with("fcvt") && mnemonic.contains(".l"))
        }
    }
}

fn bytes(compression: Compression, word: &Word) -> Vec<u8> {
    let reach = match word.op {
        Op::J => 2048,
        Op::Beq | Op::Bne if word.rs2 == 0 && compress::short(word.rs1).is_some() => 256,
        _ => 0,
    };
    let branch = (-reach..reach).contains(&word.immediate).then(|| compress::branch(word));
    match branch.or(compression.apply(word)) {
        Some(half) => half.to_le_bytes().into(),
        None => word.bits().to_le_bytes().into(),
    }
}

/// The bytes that `llvm-mc-22` shows for each instruction.
fn assemble(triple: &str, listing: Vec<u8>) -> Vec<Vec<u8>> {
    let mut child = Command::new("llvm-mc-22")
        .args([&format!("-triple={triple}"), &format!("-mattr={FEATURES}"), "-show-encoding"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("llvm-mc-22 is installed");
    child.stdin.take().unwrap().write_all(&listing).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let byte = |text: &str| u8::from_str_radix(text.trim_start_matches("0x"), 16).unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    let encodings = shown.lines().filter_map(|line| line.split_once("encoding: ["));
    encodings.map(|line| line.1.trim_end_matches(']').split(',').map(byte).collect()).collect()
}

#[test]
fn every_instruction_encodes_and_compresses_as_llvm_does() {
    for bits in [32, 64] {
        let triple = format!("riscv{bits}");
        let mut options = Options::new(Triple::parse(&triple).unwrap());
        options.features = FEATURES.to_owned();
        let platform = Platform::new(&options, &Module::default()).unwrap();
        let cpu = Subtarget::new(&options, platform, &FunctionAttributes::default()).unwrap();
        let (mut words, mut text) = (Vec::new(), Text::default());
        for &op in OPS.iter().filter(|&&op| exists(op, bits)) {
            let tested = [[0, 9, 0]].into_iter().filter(|_| op.inverse().is_some());
            for registers in REGISTERS.into_iter().chain(tested) {
                words.extend(immediates(op, bits).into_iter().map(|it| sample(op, registers, it)));
            }
        }
        for word in &words {
            word.spell(&mut text);
            text.push("\n");
        }
        let expected = assemble(&triple, text.0);
        assert_eq!(expected.len(), words.len());
        for (word, theirs) in words.iter().zip(expected) {
            assert_eq!(bytes(Compression::of(&cpu), word), theirs, "{triple}: {word:?}");
        }
    }
}
