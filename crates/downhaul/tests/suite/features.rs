//! The targets' tables of features and CPUs, and the marks that those leave on an object, against
//! LLVM 22's own.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use libtest_mimic::Trial;
use target::{FeatureSet, FeatureTable, Support};
use xtask::project;

use crate::cache::cached;
use crate::process::{Run, downhaul, expect_same, text};
use crate::{Outcome, named, trials_of};

static TABLES: [(&str, &FeatureTable); 6] = [
    ("x86_64", &x86::FEATURES),
    ("aarch64", &aarch64::FEATURES),
    ("arm", &arm::FEATURES),
    ("mips", &mips::FEATURES),
    ("riscv64", &riscv::FEATURES),
    ("wasm32", &wasm::FEATURES),
];

pub fn trials() -> Vec<Trial> {
    let tests = named![
        every_name_of_llc_has_a_row,
        rows_imply_what_they_do_in_llvm,
        unknown_names_are_warned_of_once_and_in_order,
        arm_objects_have_the_attributes_of_llc,
        mips_objects_have_the_flags_of_llc,
        riscv_objects_have_the_attributes_of_llc,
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
        assert!(cpus.len() > 3 && features.len() > 15, "{arch}: {cpus:?} {features:?}");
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
        assert!(printed.lines().count() > 20, "{arch}: {printed}");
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

/// Compares what `readelf` shows of the header's flags and the architecture's own section.
fn expect_the_marks_of_llc(flags: &str, attributes: &str) -> Outcome {
    // These say nothing of the code, or are the default that `llc` spells out.
    const IDLE: [&str; 5] = ["conformance", "optimization_goals", "R9_use: V6", "Unused", ": No"];
    let folder = tempfile::tempdir()?;
    let (source, object) = (folder.path().join("a.ll"), folder.path().join("a.o"));
    fs::write(&source, format!("define void @f() {attributes} {{ ret void }}"))?;
    let marks = |mut compiler: Command| -> Outcome<String> {
        compiler.args(flags.split(' ')).args(["-filetype=obj", "-relocation-model=pic", "-o"]);
        compiler.args([&object, &source]).succeed()?;
        let shown = text(&Command::new("readelf").args(["-h", "-A"]).arg(&object).succeed()?);
        let lines = shown.lines().map(str::trim);
        let (header, section): (Vec<_>, Vec<_>) =
            lines.partition(|line| line.starts_with("Flags:"));
        let section = section.into_iter().skip_while(|it| !it.contains("string table")).skip(1);
        let lines = header.into_iter().chain(section);
        let lines = lines.filter(|line| !IDLE.iter().any(|word| line.contains(word)));
        Ok(lines.map(|line| format!("{line}\n")).collect())
    };
    let theirs = marks(Command::new("llc-22"))?;
    assert!(theirs.lines().count() > 4, "{theirs}");
    expect_same((&format!("llc {flags}"), &theirs), ("downhaul", &marks(downhaul())?))
}

fn arm_objects_have_the_attributes_of_llc() -> Outcome {
    let versions = "arm armv4t armv5 armv5te armv6 armv6kz thumbv6t2 armv7 armv7ve armv7r \
                    thumbv7r armebv7r armv8 armv8r armv8.1a armv8.6a thumbv9a \
                    thumbv4t thumbv6m thumbv7m thumbv7em thumbv8m.base thumbv8.1m.main";
    for version in versions.split(' ') {
        expect_the_marks_of_llc(&format!("-mtriple={version}-none-eabi"), "")?;
    }
    let cpus = "arm920t mpcore cortex-a5 cortex-a9 cortex-a15 cortex-r4 cortex-r8 cortex-r52 \
                cortex-a76 cortex-m0 cortex-m4 cortex-m33 cortex-m85";
    for cpu in cpus.split(' ') {
        expect_the_marks_of_llc(&format!("-mtriple=armv7-linux-gnueabihf -mcpu={cpu}"), "")?;
    }
    for list in ["-fp64", "-d32,+fp16", "+neon,+vfp4", "-fpregs,+strict-align,+reserve-r9"] {
        expect_the_marks_of_llc(&format!("-mtriple=armv7-linux-gnueabi -mattr={list}"), "")?;
    }
    let own = r#""target-features"="+armv8-a" "denormal-fp-math"="preserve-sign,preserve-sign"
        "no-trapping-math"="true" "no-infs-fp-math"="true" "no-nans-fp-math"="true""#;
    expect_the_marks_of_llc("-mtriple=armv5te-linux-gnueabi", own)
}

fn mips_objects_have_the_flags_of_llc() -> Outcome {
    let lists = "+fpxx +fp64,+nooddspreg +soft-float +nan2008,+dspr2 +fp64,+msa +mips32r5,+eva \
                 +mt,+virt,+crc,+ginv";
    for list in lists.split(' ') {
        let flags = format!("-mtriple=mipsel-linux-gnu -mcpu=mips32r2 -mattr={list}");
        expect_the_marks_of_llc(&flags, "")?;
    }
    for flags in ["mips64", "mips64r2 -mattr=+soft-float", "mips64r5 -mattr=+msa", "octeon+"] {
        let flags = format!("-mtriple=mips64-linux-gnuabi64 -relocation-model=pic -mcpu={flags}");
        expect_the_marks_of_llc(&flags, "")?;
    }
    expect_the_marks_of_llc("-mtriple=mips64el-none-elf", "")?;
    for own in [r#""use-soft-float"="true""#, r#""target-features"="+dsp,+nan2008""#] {
        expect_the_marks_of_llc("-mtriple=mips-linux-gnu", own)?;
    }
    Ok(())
}

fn riscv_objects_have_the_attributes_of_llc() -> Outcome {
    for flags in [
        "riscv32",
        "riscv32 -mattr=+e,+zca,+zmmul",
        "riscv32 -mcpu=sifive-e76",
        "riscv32 -mcpu=rp2350-hazard3 -mattr=+xqci,+experimental-zibi",
        "riscv64 -mattr=+e",
        "riscv64 -mattr=+d,+zaamo,+zalrsc,+ztso -target-abi=lp64f",
        "riscv64 -mcpu=sifive-p450",
        "riscv64 -mattr=+rvb23s64,+h,+xandesperf",
    ] {
        expect_the_marks_of_llc(&format!("-mtriple={flags}"), "")?;
    }
    Ok(())
}
