//! Rust 1.95 can drop the assignment of a `bool` that is both branched on and used as a value, when
//! it comes from a comparison with a constant. Only optimised builds have the fault, and the other
//! tests do not run those. So this reads the optimised MIR of every crate, in which it shows as a
//! `bool` that is read and never set. To mend one, compute the value again for the branch.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;

use crate::process::Run;
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of("optimised_build", &named![every_flag_that_is_read_is_set, an_unset_flag_is_found])
}

/// The first line of each function that reads a flag which it never sets.
fn faulty_functions(mir: &str) -> Vec<&str> {
    let is_faulty = |function: &&str| {
        let (mut flags, mut read) = (HashSet::new(), HashSet::new());
        for line in function.lines().map(str::trim) {
            if let Some(local) = line.strip_prefix("let ").and_then(|it| it.strip_suffix(": bool;"))
            {
                flags.insert(local.trim_start_matches("mut "));
            } else if let Some((local, _)) = line.split_once(" = ") {
                flags.remove(local);
            }
            let words: Vec<_> = line.split([' ', '(', ')', '[', ']', ',', ';']).collect();
            let operands = words.windows(2).filter(|it| ["copy", "move"].contains(&it[0]));
            read.extend(operands.map(|it| it[1]));
        }
        flags.iter().any(|&flag| flag != "_0" && read.contains(flag))
    };
    mir.split("\nfn ").filter(is_faulty).filter_map(|function| function.lines().next()).collect()
}

fn every_flag_that_is_read_is_set() -> Outcome {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("optimised-mir");
    let built = Command::new(env!("CARGO"))
        .args(["check", "--release", "--locked", "--message-format=json", "--target-dir"])
        .arg(&folder)
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
        .env("RUSTFLAGS", "--emit=mir")
        .succeed()?;
    let (mut count, mut faults) = (0, Vec::new());
    // Cargo names each crate's metadata, beside which its MIR lies.
    let names = str::from_utf8(&built)?.lines().filter(|line| line.contains("\"path+file:"));
    for metadata in names.flat_map(|line| line.split('"')).filter(|it| it.ends_with(".rmeta")) {
        let mir = fs::read_to_string(
            Path::new(&metadata.replace("/deps/lib", "/deps/")).with_extension("mir"),
        )?;
        faults.extend(faulty_functions(&mir).into_iter().map(str::to_owned));
        count += 1;
    }
    assert!(count > 15, "only {count} crates were read");
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn an_unset_flag_is_found() -> Outcome {
    let function = |name: &str, assignment: &str| {
        format!("\nfn {name}\n let mut _4: bool;\n {assignment}\n _0 = BitOr(copy _1, copy _4);\n")
    };
    let mir = function("good", "_4 = Ne(copy _2, const 0_u64);") + &function("bad", "");
    assert_eq!(faulty_functions(&mir), ["bad"]);
    Ok(())
}
