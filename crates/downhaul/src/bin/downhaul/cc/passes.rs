//! `-foptimize-ir`: Downhaul's IR optimiser in place of clang's passes.
//!
//! Only the bitcode tells whether there are coroutines, so the front end always runs without its
//! passes. A job that turns out to need them is run again, on that bitcode.

use std::ffi::OsString;

use super::job::starts_with;
use crate::back_end::clang::Line;

/// The `-cc1` flag that leaves the IR as the front end made it.
pub const NO_PASSES: &str = "-disable-llvm-passes";

const ON: &str = "-foptimize-ir";
const OFF: &str = "-fno-optimize-ir";

/// How the names start of the `-cc1` flags that ask for a pass, or for a report on the passes.
const FLAGS_FOR_PASSES: [&str; 12] = [
    "Rpass",
    "coverage-",
    "fexperimental-sanitize",
    "finstrument-",
    "fmemory-profile",
    "forder-file",
    "fpass-plugin",
    "fprofile-",
    "fpseudo-probe",
    "fsanitize",
    "ftest-coverage",
    "opt-record-file",
];

/// How the names start of the intrinsics that only a pass lowers.
const INTRINSICS_FOR_PASSES: [&[u8]; 2] = [b"llvm.coro.", b"llvm.matrix."];

/// Whether clang must not see this word.
pub fn is_own_flag(word: &OsString) -> bool {
    word == ON || word == OFF
}

/// Of each kind of flag the last counts. At `-O0` there is nothing to replace.
pub fn are_replaced(words: &[OsString]) -> bool {
    words.iter().rfind(|word| is_own_flag(word)).is_some_and(|flag| flag == ON)
        && words.iter().rfind(|word| starts_with(word, "-O")).is_some_and(|level| level != "-O0")
}

pub fn are_needed(line: &Line, bitcode: &[u8]) -> bool {
    let mut names = line.flags.iter().filter_map(|flag| flag.name());
    let mut tails = (0..bitcode.len()).filter(|&at| bitcode[at] == b'l').map(|at| &bitcode[at..]);
    names.any(|name| FLAGS_FOR_PASSES.iter().any(|start| name.starts_with(start)))
        || tails.any(|tail| INTRINSICS_FOR_PASSES.iter().any(|start| tail.starts_with(start)))
}
