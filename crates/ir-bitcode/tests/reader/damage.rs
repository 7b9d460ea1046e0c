//! Damaged bitcode gives an error with a position, or a module whose ids are all in range.

use crate::{IR_INPUTS, assemble, input, pipe, print_bitcode};

/// Whether `bitcode` is accepted. Printing follows every id, and panics at one out of range.
fn survives(bitcode: &[u8]) -> bool {
    let result = print_bitcode(bitcode);
    if let Err(error) = &result {
        assert!(matches!(error.0.position, Some(ir::Position::Bit(_))), "{error:?}");
    }
    result.is_ok()
}

fn samples() -> Vec<Vec<u8>> {
    let mut samples = Vec::from(IR_INPUTS.map(|name| assemble(input(name))));
    samples.push(input("llvm14.bc"));
    samples.push(pipe("clang-22 -c -emit-llvm -O1 -g -x c - -o -", &input("program.c")));
    samples
}

#[test]
fn truncated_files_are_refused() {
    let bitcode = assemble(input("globals.ll"));
    assert!(survives(&bitcode));
    // Only padding can go unnoticed, and the string table's ends the file.
    for length in 0..bitcode.len() - 3 {
        assert!(!survives(&bitcode[..length]), "{length} bytes are accepted");
    }
}

/// `MUTATIONS` sets the count for each sample, for a longer run.
#[test]
fn mutated_files_never_panic() {
    let rounds = std::env::var("MUTATIONS").map_or(400, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    for sample in samples() {
        let mut accepted = 0;
        for _ in 0..rounds {
            let mut bitcode = sample.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..bitcode.len() - 8);
                match random.u8(..8) {
                    0 => bitcode[at] = random.u8(..),
                    1 => bitcode[at..at + 8].fill(0xff),
                    _ => bitcode[at] ^= 1 << random.u8(..8),
                }
            }
            accepted += usize::from(survives(&bitcode));
        }
        assert!(0 < accepted && accepted < rounds, "{accepted} of {rounds} are accepted");
    }
}
