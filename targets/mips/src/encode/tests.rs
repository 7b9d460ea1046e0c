//! Checks every row of the instruction table against `llvm-mc-22`.

use std::io::Write;
use std::process::{Command, Stdio};

use basis::{Options, Triple};
use ir::FunctionAttributes;
use mc::{CodeBuffer, FunctionStart};

use super::MIPS;
use super::word::Word;
use crate::inst::{OPS, Op};
use crate::object;
use crate::regs::FIRST_FLOAT;
use crate::subtarget::Subtarget;

/// The instruction with these register numbers, in the banks that its spelling asks for.
fn sample(op: Op, numbers: [u8; 3], immediate: i32) -> Word {
    let form = &op.row().form;
    let unit = |index: u8| match form.syntax.contains(char::from(b'a' + index)) {
        _ if index >= form.registers => 0,
        true => FIRST_FLOAT + (numbers[usize::from(index)] & !1),
        false => numbers[usize::from(index)],
    };
    let immediate = immediate & form.immediate_mask as i32 & 0x7fff;
    Word { op, units: [0, 1, 2].map(unit), immediate: immediate.into() }
}

/// The bytes that `llvm-mc-22` shows for each instruction.
fn assemble(triple: &str, listing: &str) -> Vec<Vec<u8>> {
    let mut child = Command::new("llvm-mc-22")
        .args([&format!("-triple={triple}"), "-mcpu=mips64r2", "-show-encoding"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("llvm-mc-22 is installed");
    write!(child.stdin.take().unwrap(), ".set noreorder\n.set noat\n{listing}").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let byte = |text: &str| u8::from_str_radix(text.trim_start_matches("0x"), 16).unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    let encodings = shown.lines().filter_map(|line| line.split_once("encoding: ["));
    encodings.map(|line| line.1.trim_end_matches(']').split(',').map(byte).collect()).collect()
}

#[test]
fn every_instruction_encodes_as_llvm_does() {
    for triple in ["mips64-linux-gnuabi64", "mips64el-linux-gnuabi64"] {
        let options = Options::new(Triple::parse(triple).unwrap());
        let cpu = Subtarget::new(&options, &FunctionAttributes::default()).unwrap();
        let mut code = CodeBuffer::new(&object::format(&cpu).model);
        let instruction_set = &MIPS;
        code.begin(FunctionStart {
            instruction_set,
            blocks: 0,
            alignment: 4,
            listing: true,
            unwinds: false,
        });
        for &op in OPS.iter().filter(|op| !op.is_pseudo()) {
            for (numbers, immediate) in [([2, 21, 14], 0x1243), ([29, 10, 17], 0x6d2c)] {
                let word = sample(op, numbers, immediate);
                // The target of a branch or jump is spelled in bytes, and encoded in words.
                let is_target = op.inverse().is_some() || op.row().form.syntax == "I";
                match is_target {
                    true => word.write_spelled(&mut code, |text| write!(text, "{}", immediate * 4)),
                    false => word.write(&mut code),
                }
            }
        }
        let function = code.finish(None).unwrap();
        let listing = function.listing().unwrap();
        let expected = assemble(triple, &listing);
        assert_eq!(expected.len(), listing.lines().count());
        for ((ours, theirs), line) in function.code().chunks(4).zip(expected).zip(listing.lines()) {
            assert_eq!(ours, theirs, "{triple}: {line}");
        }
    }
}
