//! The targets' tables of features and CPUs, against LLVM 22's own.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use codegen::{FeatureSet, FeatureTable, Support};
use libtest_mimic::Trial;
use xtask::project;

use crate::cache::cached;
use crate::process::{Run, expect_same, text};
use crate::{Outcome, named, trials_of};

static TABLES: [(&str, &FeatureTable); 4] = [
    ("x86_64", &x86::FEATURES),
    ("aarch64", &aarch64::FEATURES),
    ("arm", &arm::FEATURES),
    ("mips", &mips::FEATURES),
];

pub fn trials() -> Vec<Trial> {
    let tests = named![
        every_name_of_llc_has_a_row,
        rows_imply_what_they_do_in_llvm,
        unknown_names_are_warned_of_once_and_in_order,
    ];
    trials_of("features", &tests)
}

/// The names in each list of `llc -mattr=help`: the CPUs, and the features.
fn names_in_help(arch: &str) -> Outcome<[Vec<String>; 2]> {
    let mut llc = Command::new("llc-22");
    let help = text(&llc.args([&format!("-mtriple={arch}"), "-mattr=help"]).finish()?.stderr);
    let (cpus, features) = help.split_once("Available features").ok_or("llc lists no features")?;
    Ok([cpus, features].map(|list| {
        let rows = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        rows.map(str::to_owned).collect()
    }))
}

fn every_name_of_llc_has_a_row() -> Outcome {
    for (arch, table) in TABLES {
        let [mut cpus, mut features] = names_in_help(arch)?;
        assert!(cpus.len() > 20 && features.len() > 50, "{arch}: {cpus:?} {features:?}");
        cpus.retain(|name| table.cpu(name).is_none());
        features.retain(|name| table.find(name).is_none());
        assert!(cpus.is_empty() && features.is_empty(), "{arch} lacks {cpus:?} {features:?}");
    }
    Ok(())
}

/// So a row of tuning that implies anything else fails too.
fn rows_imply_what_they_do_in_llvm() -> Outcome {
    let source = project().join("tests/features/tables.cpp");
    let program = cached("tables", fs::read(&source)?, |output| {
        let flags = Command::new("llvm-config-22").args(["--cxxflags", "--ldflags"]).succeed()?;
        let mut compiler = Command::new("clang++-22");
        compiler.args(text(&flags).split_whitespace()).arg(&source).args(["-lLLVM", "-o"]);
        compiler.arg(output).succeed().map(drop)
    })?;
    let mut faults = Vec::new();
    for (arch, table) in TABLES {
        let matters =
            |name: &&str| table.find(name).is_none_or(|it| table.support(it) != Support::Tuning);
        let printed = text(&Command::new(&program).arg(arch).succeed()?);
        assert!(printed.lines().count() > 70, "{arch}: {printed}");
        for line in printed.lines() {
            let words: Vec<_> = line.split(' ').collect();
            let mut set = FeatureSet::EMPTY;
            match words[0] {
                "cpu" => set = table.cpu(words[1]).unwrap_or_default(),
                _ => {
                    table.find(words[1]).into_iter().for_each(|it| table.toggle(&mut set, it, true))
                }
            }
            let ours: BTreeSet<_> = set.iter().map(|it| table.name(it)).filter(matters).collect();
            let theirs: BTreeSet<_> = words[2..].iter().copied().filter(matters).collect();
            if ours != theirs {
                let (more, less) = (&ours - &theirs, &theirs - &ours);
                faults.push(format!("{arch} {:?} has {more:?} and lacks {less:?}", &words[..2]));
            }
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn unknown_names_are_warned_of_once_and_in_order() -> Outcome {
    let module = r#"
        declare void @elsewhere() "target-features"="+never-compiled"
        define void @a() "target-features"="+zeta,+neon,-alpha" { ret void }
        define void @b() "target-features"="-alpha,+beta" "target-cpu"="cortex-z9" { ret void }"#;
    let mut options = downhaul::Options::default();
    options.triple = Some("aarch64-linux-gnu".to_owned());
    options.features = "+everywhere".to_owned();
    let output = downhaul::compile(module.as_bytes(), &options)?;
    let said: String = output.warnings.iter().map(|it| format!("{}\n", it.message())).collect();
    let expected = "\
        '+everywhere' is not a recognized feature for this target (ignoring feature)\n\
        '+zeta' is not a recognized feature for this target (ignoring feature)\n\
        '-alpha' is not a recognized feature for this target (ignoring feature)\n\
        'cortex-z9' is not a recognized processor for this target (ignoring processor)\n\
        '+beta' is not a recognized feature for this target (ignoring feature)\n";
    expect_same(("expected", expected), ("actual", &said))
}
