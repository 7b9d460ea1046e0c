//! The main command, which takes `llc`'s options and has its defaults.

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use downhaul::{
    CodeModel, Compression, FileType, FloatAbi, FpContract, FramePointer, ImplicitIt, OptLevel,
    Options, RelocationModel, Stage, ThreadModel,
};

use crate::back_end::side_files::SideFiles;
use crate::back_end::warnings::{Level, Policy};
use crate::flags::{one_of, switch, valued};
use crate::terminal::{self, tell};
use crate::{Failure, files, jobserver};

/// On ELF, position-independent code serves wherever this is asked for.
const DYNAMIC_NO_PIC: (&str, RelocationModel) = ("dynamic-no-pic", RelocationModel::Pic);

pub fn arguments(command: Command) -> Command {
    command
        .args(file_arguments())
        .next_help_heading("Target")
        .args(target_arguments())
        .next_help_heading("Object")
        .args(object_arguments())
        .next_help_heading("Debugging")
        .args(debugging_arguments())
        .next_help_heading(None)
}

/// The names, each with `Some` value, and one more that means `None`.
fn or_none<T: Copy>(
    names: &'static [(&str, T)],
    none: &'static str,
) -> impl Iterator<Item = (&'static str, Option<T>)> {
    names.iter().map(|&(name, value)| (name, Some(value))).chain([(none, None)])
}

fn letter(name: &'static str, letter: char) -> Arg {
    Arg::new(name).short(letter).allow_hyphen_values(true)
}

pub fn input() -> Arg {
    Arg::new("input")
        .value_name("INPUT")
        .help("A module, as text or bitcode; - is standard input")
        .default_value("-")
        .value_parser(value_parser!(PathBuf))
}

pub fn level() -> Arg {
    letter("level", 'O')
        .value_name("LEVEL")
        .help("The level of optimisation")
        .default_value("2")
        .value_parser(one_of(OptLevel::NAMES.iter().copied()))
}

fn file_arguments() -> [Arg; 9] {
    [
        input(),
        letter("output", 'o')
            .value_name("FILE")
            .help("Where to write; - is standard output [default: INPUT with .s or .o]")
            .value_parser(value_parser!(PathBuf)),
        valued("filetype", "TYPE", "What to write")
            .default_value("asm")
            .value_parser(one_of(or_none(FileType::NAMES, "null"))),
        level(),
        optimize_ir(),
        switch(
            "disable-simplify-libcalls",
            "Assume nothing of functions named like the C library's",
        ),
        letter("threads", 'j')
            .value_name("COUNT")
            .help("The most threads to use [default: one for each processor]")
            .value_parser(value_parser!(NonZeroUsize)),
        switch("fatal-warnings", "Make the assembler's warnings errors"),
        switch("no-warn", "Hide the assembler's warnings"),
    ]
}

pub fn optimize_ir() -> Arg {
    switch("optimize-ir", "Optimise the IR first, in place of LLVM's middle end")
}

pub fn target_arguments() -> [Arg; 18] {
    [
        valued("mtriple", "TRIPLE", "The target [default: the module's, or else the host]"),
        valued("march", "ARCH", "Replace the triple's architecture"),
        valued("mcpu", "CPU", "The CPU of functions that name none"),
        valued("mattr", "+A,-B", "Turn features on or off").action(ArgAction::Append),
        valued("relocation-model", "MODEL", "Where the code may be loaded")
            .default_value("static")
            .value_parser(one_of(RelocationModel::NAMES.iter().copied().chain([DYNAMIC_NO_PIC]))),
        valued("code-model", "MODEL", "How far apart code and data may lie")
            .value_parser(one_of(CodeModel::NAMES.iter().copied())),
        valued("target-abi", "ABI", "The ABI of RISC-V, MIPS or WebAssembly, such as lp64d"),
        valued("float-abi", "ABI", "How floats are passed")
            .value_parser(one_of(or_none(FloatAbi::NAMES, "default"))),
        valued("frame-pointer", "WHICH", "Which functions keep a frame pointer")
            .value_parser(one_of(FramePointer::NAMES.iter().copied())),
        valued("fp-contract", "WHICH", "Which multiplications and additions may be fused")
            .value_parser(one_of(FpContract::NAMES.iter().copied())),
        valued("thread-model", "MODEL", "Whether the program may have threads")
            .value_parser(one_of(ThreadModel::NAMES.iter().copied())),
        switch(
            "wasm-use-legacy-eh",
            "Encode WebAssembly's exceptions without `exnref` [default: true]",
        ),
        switch("wasm-enable-sjlj", "Make WebAssembly's `setjmp` and `longjmp` of exceptions"),
        switch("function-sections", "Give each function its own section"),
        switch("data-sections", "Give each variable its own section"),
        switch("trap-unreachable", "Make `unreachable` trap"),
        switch("mno-check-zero-division", "Leave out the trap after a division on MIPS"),
        switch("generate-arange-section", "Add `.debug_aranges` to debug information"),
    ]
}

fn object_arguments() -> [Arg; 9] {
    let file = |name, help| valued(name, "FILE", help);
    [
        switch("unique-section-names", "Name a global's own section after it [default: true]"),
        switch("addrsig", "List the symbols whose addresses matter"),
        switch("emulated-tls", "Reach thread-local variables through the runtime library"),
        switch("enable-tlsdesc", "Reach thread-local variables through descriptors on x86"),
        valued("arm-implicit-it", "WHERE", "Where inline assembly may leave out `it`")
            .value_parser(one_of(ImplicitIt::NAMES.iter().copied())),
        valued("compress-debug-sections", "FORMAT", "Compress debug information")
            .value_parser(one_of(or_none(Compression::NAMES, "none"))),
        file("split-dwarf-file", "The name by which a debugger finds split DWARF")
            .requires("split-dwarf-output"),
        file("split-dwarf-output", "Where to write split DWARF")
            .requires("split-dwarf-file")
            .value_parser(value_parser!(PathBuf)),
        file("stack-usage-file", "Where to write the size of each frame")
            .value_parser(value_parser!(PathBuf)),
    ]
}

fn debugging_arguments() -> [Arg; 6] {
    [
        switch("disable-verify", "Do not check the IR"),
        switch("verify-machineinstrs", "Check machine IR after each stage"),
        valued("stop-after", "STAGE", "Write the IR or machine IR after this stage")
            .value_parser(one_of(Stage::NAMES.iter().copied())),
        valued("optimize-ir-limit", "COUNT", "Stop the IR optimiser after this many rewrites")
            .value_parser(value_parser!(u64)),
        switch("print-after-all", "Print machine IR after each stage, to standard error"),
        switch("time-passes", "Print where the time went, to standard error"),
    ]
}

pub fn value<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.get_one::<T>(name).cloned()
}

/// What [`level`], [`optimize_ir`] and [`target_arguments`] say.
pub fn code_options(matches: &ArgMatches) -> Options {
    let is_on = |name| value(matches, name) == Some(true);
    let features = matches.get_many::<String>("mattr").unwrap_or_default();

    let mut options = Options::default();
    options.triple = value(matches, "mtriple");
    options.arch = value(matches, "march");
    options.cpu = value(matches, "mcpu").unwrap_or_default();
    options.features = features.map(String::as_str).collect::<Vec<_>>().join(",");
    options.relocation_model =
        value(matches, "relocation-model").unwrap_or(RelocationModel::Static);
    options.code_model = value(matches, "code-model");
    options.abi = value(matches, "target-abi").unwrap_or_default();
    options.float_abi = value(matches, "float-abi").flatten();
    options.frame_pointer = value(matches, "frame-pointer").unwrap_or(FramePointer::None);
    options.fp_contract = value(matches, "fp-contract").unwrap_or(FpContract::On);
    options.thread_model = value(matches, "thread-model").unwrap_or(ThreadModel::Posix);
    options.opt_level = value(matches, "level").unwrap_or(OptLevel::O2);
    options.optimize_ir = is_on("optimize-ir");
    options.wasm_legacy_exceptions = value(matches, "wasm-use-legacy-eh") != Some(false);
    options.wasm_long_jumps = is_on("wasm-enable-sjlj");
    options.function_sections = is_on("function-sections");
    options.data_sections = is_on("data-sections");
    options.trap_unreachable = is_on("trap-unreachable");
    options.check_zero_division = !is_on("mno-check-zero-division");
    options.debug_aranges = is_on("generate-arange-section");
    options
}

fn options(matches: &ArgMatches) -> Options {
    let is_on = |name| value(matches, name) == Some(true);
    let mut options = code_options(matches);
    options.file_type = file_type(matches).unwrap_or(FileType::Object);
    options.unique_section_names = value(matches, "unique-section-names").unwrap_or(true);
    options.address_significance = is_on("addrsig");
    options.emulated_tls = value(matches, "emulated-tls");
    options.tls_descriptors = is_on("enable-tlsdesc");
    options.implicit_it = value(matches, "arm-implicit-it");
    options.debug_compression = value(matches, "compress-debug-sections").flatten();
    options.split_dwarf = value(matches, "split-dwarf-file");
    options.stack_usage = matches.contains_id("stack-usage-file");
    options.verify = !is_on("disable-verify");
    options.threads = value(matches, "threads");
    options.verify_mir = is_on("verify-machineinstrs");
    options.stop_after = value(matches, "stop-after");
    options.simplify_library_calls = !is_on("disable-simplify-libcalls");
    options.optimize_ir_limit = value(matches, "optimize-ir-limit");
    options.print_after_all = is_on("print-after-all");
    options.time_passes = is_on("time-passes");
    options
}

/// `None` is `-filetype=null`.
fn file_type(matches: &ArgMatches) -> Option<FileType> {
    value(matches, "filetype").flatten()
}

/// As in `llc`, only `.ll` and `.bc` are replaced, so the output is never the input.
pub fn beside(input: &Path, extension: &str) -> PathBuf {
    if files::is_standard_stream(input) {
        input.to_owned()
    } else if input.extension().is_some_and(|old| old == "ll" || old == "bc") {
        input.with_extension(extension)
    } else {
        input.with_added_extension(extension)
    }
}

/// Prints the warnings that come with the error, and gives the error.
pub fn report(error: &downhaul::Error, input: &Path) -> Failure {
    fail(error, input, &Policy::default())
}

fn fail(error: &downhaul::Error, input: &Path, policy: &Policy) -> Failure {
    let name = files::name_of(input);
    let errors = warn(error.warnings(), input, policy);
    Failure(format!("{errors}{}", error.report(&name)))
}

/// Prints the warnings, but for those that count as errors, whose reports it gives.
fn warn(warnings: &[downhaul::Warning], input: &Path, policy: &Policy) -> String {
    let mut errors = String::new();
    for warning in warnings {
        let report = warning.report(&files::name_of(input)).to_string();
        match policy.level(warning.name()) {
            Level::Hidden => {}
            Level::Warning => terminal::report(&report),
            Level::Error | Level::Fatal => {
                _ = writeln!(errors, "{}", report.replacen("warning", "error", 1));
            }
        }
    }
    errors
}

pub fn run(matches: &ArgMatches) -> Result<(), Failure> {
    let options = options(matches);
    let input: PathBuf = value(matches, "input").unwrap_or_default();
    let policy = Policy {
        assembler_fails: value(matches, "fatal-warnings") == Some(true),
        assembler_is_quiet: value(matches, "no-warn") == Some(true),
        ..Policy::default()
    };
    let output = files::view(&input, |bytes| jobserver::compile(bytes, &options))?
        .map_err(|error| fail(&error, &input, &policy))?;
    let errors = warn(&output.warnings, &input, &policy);
    if !errors.is_empty() {
        return Err(Failure(errors));
    }
    if !output.trace.is_empty() {
        tell(&output.trace);
    }
    if options.time_passes {
        tell(&time_table(&output.times));
    }
    if file_type(matches).is_none() {
        return Ok(());
    }
    let path = value(matches, "output").unwrap_or_else(|| beside(&input, output.extension));
    let side_files = SideFiles {
        split_dwarf: value(matches, "split-dwarf-output"),
        stack_usage: value(matches, "stack-usage-file"),
    };
    side_files.of(&output).try_for_each(|(path, bytes)| files::write(path, bytes))?;
    files::write(&path, &output.bytes)
}

fn time_table(times: &[(&str, Duration)]) -> String {
    let total: Duration = times.iter().map(|entry| entry.1).sum();
    let mut table = format!("{:<24}{:>10}{:>8}\n", "stage (all threads)", "ms", "share");
    for (name, time) in times.iter().chain([&("total", total)]) {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        _ = writeln!(table, "{name:<24}{:>10.3}{share:>7.1}%", time.as_secs_f64() * 1000.0);
    }
    table
}
