//! The project's checks. Most are made from the files under `tests/`; `docs/contributing.md` says
//! how to add one and how to run a few.

mod abi;
mod amdgpu;
mod arm_variants;
mod browser;
mod builds;
mod cache;
mod codeview;
mod command;
mod debug_info;
mod debugger;
mod encoding;
mod explain;
mod faults;
mod features;
mod file_tests;
mod folder;
mod generated;
mod ir_optimizer;
mod jit;
mod layers;
mod library;
mod macos;
mod manual;
mod names;
mod objects;
mod optimised_build;
mod process;
mod producers;
mod refusals;
mod requests;
mod run_tests;
mod source;
mod wasm;
mod wasm_tools;
mod windows;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};

type Outcome<T = ()> = Result<T, Failed>;
type NamedTest = (&'static str, fn() -> Outcome);

/// Makes trials of test functions, named `GROUP::function`.
fn trials_of(group: &str, tests: &[NamedTest]) -> Vec<Trial> {
    tests.iter().map(|&(name, test)| Trial::test(format!("{group}::{name}"), test)).collect()
}

#[macro_export]
macro_rules! named {
    ($($test:ident),* $(,)?) => { [$((stringify!($test), $test as fn() -> $crate::Outcome)),*] };
}

fn main() -> ExitCode {
    let trials = [
        abi::trials,
        amdgpu::trials,
        arm_variants::trials,
        builds::trials,
        codeview::trials,
        command::trials,
        debug_info::trials,
        debugger::trials,
        explain::trials,
        faults::trials,
        features::trials,
        ir_optimizer::trials,
        jit::trials,
        layers::trials,
        library::trials,
        macos::trials,
        manual::trials,
        names::trials,
        objects::trials,
        optimised_build::trials,
        producers::trials,
        file_tests::trials,
        generated::trials,
        refusals::trials,
        requests::trials,
        run_tests::trials,
        wasm::trials,
        windows::trials,
    ];
    let trials = trials.iter().flat_map(|group| group()).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
