//! Kernels for AMDGPU, which run in an [`emulator`] and must give what their source gives on the host.

mod build;
mod emulator;
mod objects;
mod programs;
mod uniformity;

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::cache::in_folder;
use crate::source::Source;
use crate::{Outcome, generated};
use build::{Compiler, Kernels};
use emulator::{Count, Launch};

/// The most instructions that optimised kernels may run, for each that `llc -O2`'s build does.
const MOST_INSTRUCTIONS: f64 = 1.3;

pub fn trials() -> Vec<Trial> {
    let mut trials = objects::trials();
    for source in Source::find("amdgpu", &["c"]).into_iter().filter(|it| !it.name.contains('/')) {
        let sizes = |key, usual| {
            source
                .words(key)
                .iter()
                .map(|it| it.parse().ok())
                .collect::<Option<Vec<_>>>()
                .and_then(|it| it.try_into().ok())
                .unwrap_or(usual)
        };
        let launch =
            Launch { groups: sizes("groups", [2, 1, 1]), items: sizes("items", [64, 1, 1]) };
        let languages =
            Some(source.words("languages")).filter(|it| !it.is_empty()).unwrap_or(vec!["opencl"]);
        for language in languages {
            let kernels = Kernels { text: source.text.clone(), is_hip: language == "hip", launch };
            let name = format!("amdgpu::kernels::{}::{language}", source.name);
            if source.directives("split").next().is_some() {
                trials.push(trial(format!("{name}::split"), kernels.clone(), check_halves));
            }
            trials.push(trial(name, kernels, check));
        }
    }
    let modules = std::env::var("DOWNHAUL_MODULES")
        .map_or(2, |it| it.parse().expect("the count is a number"));
    for seed in (generated::seed()..).take(modules) {
        let launch = Launch { groups: [2, 1, 1], items: [programs::ITEMS, 1, 1] };
        let kernels = Kernels { text: programs::source(seed), is_hip: seed % 4 == 3, launch };
        trials.push(trial(format!("amdgpu::random::{seed}"), kernels, check));
    }
    trials
}

fn trial(name: String, kernels: Kernels, test: fn(&Kernels, &Path) -> Outcome) -> Trial {
    Trial::test(name.clone(), move || in_folder(&name, |folder| test(&kernels, folder)))
}

/// `llc`'s build comes first, so that a fault of the emulator shows as one.
fn check(kernels: &Kernels, folder: &Path) -> Outcome {
    fs::write(folder.join("kernels.c"), &kernels.text)?;
    let [plain, optimised] = ["-O0", "-O2"].map(|level| kernels.module(level, &[]));
    let (plain, optimised) = (plain?, optimised?);
    let run = |compiler: Compiler, module: &Path, name: &str| {
        let library =
            build::link(&[compiler.object(module, &folder.join(name))?], &folder.join(name))?;
        kernels.run(&library, false).map(|counts| (library, counts))
    };
    let (reference, usual) = run(Compiler::Llc, &optimised, "llc")?;
    run(Compiler::Downhaul("-O0"), &plain, "plain-O0")?;
    run(Compiler::Downhaul("-O2"), &plain, "plain-O2")?;
    run(Compiler::Downhaul("-O0"), &optimised, "optimised-O0")?;
    let (library, own) = run(Compiler::Downhaul("-O2"), &optimised, "optimised-O2")?;
    objects::compare_metadata(&reference, &library)?;
    objects::compare_assembly(&optimised, &["-O2"], folder)?;
    uniformity::check(&optimised, folder)?;

    let total = |counts: &[Count]| counts.iter().map(|it| it.all).sum::<u64>() as f64;
    if std::env::var_os("DOWNHAUL_COUNTS").is_some() {
        for ((name, own), usual) in kernels.names().iter().zip(&own).zip(&usual) {
            eprintln!(
                "{name}: {} instructions, against {} of which {} are hints",
                own.all, usual.all, usual.hints
            );
        }
    }
    match total(&own) / total(&usual) {
        ratio if ratio > MOST_INSTRUCTIONS => {
            Err(format!("the kernels run {ratio:.2} times llc's instructions").into())
        }
        _ => Ok(()),
    }
}

/// The macro `PART` leaves the source with only its first or its second half.
fn check_halves(kernels: &Kernels, folder: &Path) -> Outcome {
    let [first, second] = ["-DPART=1", "-DPART=2"].map(|part| kernels.module("-O2", &[part]));
    let (modules, own) = ([first?, second?], ["-O0", "-O2"].map(Compiler::Downhaul));
    let pairs =
        own.into_iter().flat_map(|own| [[own, Compiler::Llc], [Compiler::Llc, own], [own; 2]]);
    for (index, compilers) in pairs.enumerate() {
        let object =
            |at: usize| compilers[at].object(&modules[at], &folder.join(format!("{index}-{at}")));
        let library = build::link(&[object(0)?, object(1)?], &folder.join(index.to_string()))?;
        kernels.run(&library, matches!(compilers[0], Compiler::Llc))?;
    }
    Ok(())
}
