//! Tests of the bitcode reader. They need `llvm-as-22`, `llvm-dis-22`, `clang-22` and `rustc`.

mod agreement;
mod damage;
mod refusals;
mod writer;

use std::io::Write;
use std::process::{Command, Stdio};

/// The project's IR inputs, which between them use every construct.
const IR_INPUTS: [&str; 6] = [
    "attributes.ll",
    "constants.ll",
    "funclets.ll",
    "globals.ll",
    "instructions.ll",
    "metadata.ll",
];

fn input(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/inputs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Sends `input` through a command, whose words have spaces between them.
fn pipe(command: &str, input: &[u8]) -> Vec<u8> {
    let mut words = command.split_whitespace();
    let mut child = Command::new(words.next().unwrap())
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run `{command}`: {error}"));
    // Each of these tools reads all its input before it writes.
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "`{command}` failed");
    output.stdout
}

fn assemble(text: impl AsRef<[u8]>) -> Vec<u8> {
    pipe("llvm-as-22", text.as_ref())
}

fn print((mut module, bodies): (ir::Module, Box<dyn ir::Bodies + '_>)) -> ir::Result<String> {
    module.set_data_layout(ir::DataLayout::default());
    ir::print::module_with_bodies(&module, &*bodies)
}

fn print_bitcode(bitcode: &[u8]) -> ir::Result<String> {
    print(downhaul_ir_bitcode::read(bitcode)?)
}
