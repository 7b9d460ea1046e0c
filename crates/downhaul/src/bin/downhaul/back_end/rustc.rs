//! rustc's `-C` and `-Z` options, and the keys of its targets' specifications.
//!
//! Those that bypass the IR are the ones that `target_machine_factory` and `configure_llvm` read,
//! in `rustc_codegen_llvm`. Each of them is named in this file.

use downhaul::{Compression, FloatAbi, OptLevel, Options, RelocationModel, ThreadModel};

use super::Treatment::{self, Checked, Honoured, Only, Passed, Refused};
use super::{Outcome, Table, Unsupported, llvm, named, refuse};

const NO: &[&str] = &["n", "no", "off", "false"];
/// An option with no value says yes.
const YES: &[&str] = &["", "y", "yes", "on", "true"];

/// Where a setting comes from. Each overrides those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Target,
    Stable,
    Unstable,
}

const STABLE: Table<Options> = &[
    ("opt-level", Honoured(level)),
    ("relocation-model", Checked(relocation_model)),
    ("target-cpu", Honoured(cpu)),
    ("soft-float", Honoured(soft_float)),
    ("llvm-args", Checked(llvm_options)),
    // The wrapper turns these off, and says so.
    ("lto split-debuginfo", Passed),
    // These leave their mark in the IR.
    (
        "code-model collapse-macro-debuginfo control-flow-guard debug-assertions debuginfo
         dwarf-version force-frame-pointers force-unwind-tables instrument-coverage jump-tables
         link-dead-code metadata no-prepopulate-passes no-redzone no-vectorize-loops
         no-vectorize-slp overflow-checks panic passes profile-generate profile-use relro-level
         symbol-mangling-version target-feature",
        Passed,
    ),
    // These are for the linker or for rustc itself.
    (
        "ar codegen-units default-linker-libraries dlltool embed-bitcode extra-filename help
         incremental inline-threshold link-arg link-args link-self-contained linker linker-features
         linker-flavor linker-plugin-lto no-stack-check prefer-dynamic remark rpath save-temps strip
         unsafe-allow-abi-mismatch",
        Passed,
    ),
];

const UNSTABLE: Table<Options> = &[
    ("function-sections", Honoured(sections)),
    ("trap-unreachable", Honoured(trap_unreachable)),
    ("no-generate-arange-section", Honoured(|it, no| it.debug_aranges = !YES.contains(&no))),
    ("tls-model", Honoured(tls_model)),
    ("codegen-backend", Only(&["llvm"], "-Z codegen-backend={}")),
    (
        "debuginfo-compression",
        Honoured(|it, name| it.debug_compression = named(Compression::NAMES, name)),
    ),
    ("emit-stack-sizes", Only(NO, "-Z emit-stack-sizes")),
    ("no-unique-section-names", Honoured(|it, no| it.unique_section_names = !YES.contains(&no))),
    ("relax-elf-relocations", Only(YES, "-Z relax-elf-relocations={}")),
    ("use-ctors-section", Only(NO, "-Z use-ctors-section")),
    ("large-data-threshold small-data-threshold", Refused),
    // These do their work as rustc links.
    ("autodiff link-only offload virtual-function-elimination", Refused),
    // These mean nothing in an ELF object that holds its own debug information.
    ("emscripten-wasm-eh split-dwarf-kind split-dwarf-out-dir verbose-asm", Passed),
    // The rest are rustc's own business, or leave their mark in the IR.
    (include_str!("rustc-unstable.txt"), Passed),
];

/// A specification's other keys leave their mark in the IR, or are for the linker.
const TARGET: Table<Options> = &[
    ("cpu", Honoured(cpu)),
    ("features", Honoured(|it, list| it.default_features = list.into())),
    ("function-sections", Honoured(sections)),
    ("generate-arange-section", Honoured(|it, yes| it.debug_aranges = YES.contains(&yes))),
    ("llvm-floatabi", Honoured(|it, abi| it.float_abi = named(FloatAbi::NAMES, abi))),
    ("singlethread", Honoured(single_thread)),
    ("trap-unreachable", Honoured(trap_unreachable)),
    ("llvm-args", Checked(llvm_options)),
    ("relocation-model", Checked(relocation_model)),
    ("tls-model", Honoured(tls_model)),
    ("llvm-abiname", Checked(abi)),
    ("use-ctors-section", Only(NO, "use-ctors-section")),
];

fn level(options: &mut Options, level: &str) {
    options.opt_level = if level == "0" { OptLevel::O0 } else { OptLevel::O2 };
}

/// For what is outside any function. rustc spells out `native` on each function.
fn cpu(options: &mut Options, name: &str) {
    if name != "native" {
        options.cpu = name.into();
    }
}

fn abi(options: &mut Options, name: &str) -> Outcome {
    match name {
        "" | "aapcs" | "aapcs-linux" | "o32" | "n64" => {}
        "ilp32" | "ilp32e" | "ilp32f" | "ilp32d" | "lp64" | "lp64e" | "lp64f" | "lp64d" => {
            options.abi = name.into();
        }
        other => return refuse(format!("llvm-abiname={other}")),
    }
    Ok(())
}

fn soft_float(options: &mut Options, yes: &str) {
    if YES.contains(&yes) {
        options.float_abi = Some(FloatAbi::Soft);
    }
}

fn single_thread(options: &mut Options, yes: &str) {
    if YES.contains(&yes) {
        options.thread_model = ThreadModel::Single;
    }
}

fn sections(options: &mut Options, yes: &str) {
    options.function_sections = YES.contains(&yes);
    options.data_sections = options.function_sections;
}

fn trap_unreachable(options: &mut Options, yes: &str) {
    options.trap_unreachable = YES.contains(&yes);
}

/// The module says whether position-independent code is for an executable.
fn relocation_model(options: &mut Options, model: &str) -> Outcome {
    options.relocation_model = match model {
        "pic" | "pie" => RelocationModel::Pic,
        "static" | "dynamic-no-pic" => RelocationModel::Static,
        other => return refuse(format!("-C relocation-model={other}")),
    };
    Ok(())
}

/// Each variable carries any other model.
fn tls_model(options: &mut Options, model: &str) {
    options.emulated_tls = Some(model == "emulated");
}

fn llvm_options(options: &mut Options, list: &str) -> Outcome {
    let mut words = list.split_whitespace();
    let unknown = words.find(|word| word.starts_with('-') && !llvm::apply(options, word));
    unknown.map_or(Ok(()), |word| refuse(format!("-C llvm-args={word}")))
}

pub fn treatment(origin: Origin, name: &str) -> Option<&'static Treatment<Options>> {
    let table = match origin {
        Origin::Target => TARGET,
        Origin::Stable => STABLE,
        Origin::Unstable => UNSTABLE,
    };
    let has_name = |names: &str| names.split_ascii_whitespace().any(|known| known == name);
    table.iter().find(|row| has_name(row.0)).map(|row| &row.1)
}

/// `settings` are names and values, in the order in which they were given.
pub fn options(settings: &[(Origin, String, String)]) -> Result<Options, Unsupported> {
    // What rustc does where a specification is silent.
    let mut options = Options::default();
    options.relocation_model = RelocationModel::Pic;
    options.function_sections = true;
    options.data_sections = true;
    options.trap_unreachable = true;
    options.debug_aranges = true;
    options.emulated_tls = Some(false);

    let mut settings: Vec<_> = settings.iter().collect();
    settings.sort_by_key(|setting| setting.0);
    for (index, (origin, name, value)) in settings.iter().enumerate() {
        // Of two with one name the last counts, but lists add up.
        if name != "llvm-args" && settings[index + 1..].iter().any(|later| later.1 == *name) {
            continue;
        }
        let (flag, otherwise) = match origin {
            Origin::Target => (name.clone(), &Passed),
            Origin::Stable => (format!("-C {name}"), &Refused),
            Origin::Unstable => (format!("-Z {name}"), &Refused),
        };
        treatment(*origin, name).unwrap_or(otherwise).apply(&mut options, &flag, value)?;
    }
    Ok(options)
}
