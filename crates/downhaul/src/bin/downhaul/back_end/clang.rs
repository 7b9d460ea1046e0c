//! The flags of `clang -cc1`, from version 14 to 22.
//!
//! Those that bypass the IR are the ones that `initTargetOptions`, `setCommandLineOpts` and
//! `CreateTargetMachine` read, in clang's `BackendUtil.cpp`. Each of them is named in this file.
//!
//! A flag's last character says where its value is. After `=` or `*` it is joined, after `:` it is
//! the next word, and after `?` it is either. `!` means one of each.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::LazyLock;

use downhaul::{Compression, FileType, FloatAbi, OptLevel, Options, RelocationModel, ThreadModel};

use super::Treatment::{self, Checked, Honoured, Only, Passed, Refused, RefusedAs};
use super::side_files::SideFiles;
use super::warnings::Policy;
use super::{Outcome, Table, Unsupported, llvm, named, refuse};

/// What a job asks of its back end.
#[derive(Default)]
pub struct Request {
    pub options: Options,
    pub warnings: Policy,
    pub side_files: SideFiles,
    triple: String,
}

/// The actions that generate code.
const CODE_ACTIONS: [(&str, FileType); 2] =
    [("emit-obj", FileType::Object), ("S", FileType::Assembly)];

/// The last action is the job's.
const ACTIONS: &str = "
    -emit-obj -S -emit-llvm -emit-llvm-bc -emit-llvm-only -emit-codegen-only -emit-cir -emit-html
    -emit-header-module -emit-header-unit -emit-interface-stubs -emit-merged-ifs -emit-module
    -emit-module-interface -emit-pch -emit-reduced-module-interface -E -Eonly -analyze -ast-dump
    -ast-dump= -ast-dump-all -ast-dump-all= -ast-dump-decl-types -ast-dump-lookups -ast-list
    -ast-print -ast-view -compiler-options-dump -dump-raw-tokens -dump-tokens -extract-api -fixit
    -fixit= -fsyntax-only -init-only -migrate -module-file-info -plugin: -print-preamble
    -print-dependency-directives-minimized-source -rewrite-macros -rewrite-objc -rewrite-test
    -templight-dump -verify-pch";

const TABLE: Table<Request> = &[
    // Code.
    ("-triple: -triple=", Honoured(|it, triple| it.triple = triple.into())),
    ("-target-cpu:", Honoured(|it, cpu| it.options.cpu = cpu.into())),
    ("-target-feature:", Honoured(feature)),
    ("-O*", Honoured(level)),
    ("-mfloat-abi:", Honoured(float_abi)),
    ("-mrelocation-model:", Checked(relocation_model)),
    ("-mthread-model:", Checked(thread_model)),
    ("-exception-model: -exception-model=", Checked(exception_model)),
    ("-enable-tlsdesc", Checked(descriptors)),
    ("-mllvm:", Checked(llvm_option)),
    ("-target-abi:", Checked(abi)),
    ("-meabi:", Only(&["default", "gnu"], "-meabi {}")),
    ("-mtls-size=", Only(&["0", "12", "24"], "-mtls-size={}")),
    // Any other job with these writes only bitcode.
    ("-flto -flto=", RefusedAs("-ffat-lto-objects")),
    ("-femulated-tls", Honoured(|it, _| it.options.emulated_tls = Some(true))),
    ("-fno-emulated-tls", Honoured(|it, _| it.options.emulated_tls = Some(false))),
    ("-fjmc -fms-hotpatch -fxray-instrument", Refused),
    // Sections.
    ("-ffunction-sections", Honoured(|it, _| it.options.function_sections = true)),
    ("-fdata-sections", Honoured(|it, _| it.options.data_sections = true)),
    ("-fbasic-block-sections=", Only(&["none"], "-fbasic-block-sections")),
    ("-fno-unique-section-names", Honoured(|it, _| it.options.unique_section_names = false)),
    ("-faddrsig", Honoured(|it, _| it.options.address_significance = true)),
    ("-fseparate-named-sections", Refused),
    ("-fno-use-init-array", Checked(constructor_lists)),
    ("-fno-zero-initialized-in-bss", Refused),
    // Debug information and reports.
    ("-compress-debug-sections -compress-debug-sections=", Honoured(compression)),
    ("-split-dwarf-file:", Honoured(|it, name| it.options.split_dwarf = Some(name.into()))),
    ("-split-dwarf-output:", Honoured(|it, path| it.side_files.split_dwarf = Some(path.into()))),
    ("-stack-usage-file:", Honoured(stack_usage)),
    ("-fforce-dwarf-frame -gdwarf64 -gstrict-dwarf", Refused),
    ("-fbasic-block-address-map -fexperimental-call-graph-section -fstack-size-section", Refused),
    // The assembler.
    ("--output-asm-variant=", Checked(assembly_variant)),
    ("--crel", RefusedAs("-Wa,--crel")),
    ("--gsframe", RefusedAs("-Wa,--gsframe")),
    ("-mmsa", RefusedAs("-Wa,-mmsa")),
    ("-mrelax-relocations=no", Honoured(|it, _| it.options.relax_relocations = false)),
    ("-msave-temp-labels -msse2avx", Refused),
    // Warnings.
    ("-W*", Honoured(|it, flag| it.warnings.flags.push(flag.into()))),
    ("-w --no-warnings", Honoured(|it, _| it.warnings.is_quiet = true)),
    ("-massembler-no-warn", Honoured(|it, _| it.warnings.assembler_is_quiet = true)),
    ("-massembler-fatal-warnings", Honoured(|it, _| it.warnings.assembler_fails = true)),
    // These permit what Downhaul need not do. Under `-ffp-contract=off` clang writes no
    // `llvm.fmuladd` unless a pragma asks for it, and lets its back end fuse that.
    (
        "-ffp-contract= -cl-mad-enable -menable-no-infs -menable-no-nans -menable-unsafe-fp-math
         -fapprox-func -funsafe-math-optimizations -mlimit-float-precision: -fveclib=
         -fbinutils-version= --mrelax-relocations -mmapsyms=implicit -gcall-site-info",
        Passed,
    ),
    // These choose a layout, a spelling or a trace of LLVM's.
    (
        "-falign-loops= -fsplit-machine-functions -fpartition-static-data-sections -mrelax-all
         -debugger-tuning= -fintegrated-as -fno-integrated-as -no-integrated-as -fverbose-asm
         -fno-verbose-asm -fno-preserve-as-comments -fno-dwarf-directory-asm -mdebug-pass:",
        Passed,
    ),
    // These ask for what Downhaul does anyway, or refine what it refuses.
    (
        "-mnoexecstack -gdwarf32 -funique-basic-block-section-names
         -fno-xray-function-index",
        Passed,
    ),
    // These mean nothing for ELF on Downhaul's targets.
    (
        "-femit-dwarf-unwind= -femit-compact-unwind-non-canonical -fswift-async-fp= -mregnames
         -as-secure-log-file: -mincremental-linker-compatible -object-file-name: -object-file-name=
         -mabi=vec-extabi -mignore-xcoff-visibility -mxcoff-roptr",
        Passed,
    ),
    // The module has a flag for each of these.
    ("-mcmodel= -mlarge-data-threshold=", Passed),
    (ACTIONS, Passed),
    // The rest are the front end's own business, or leave their mark in the IR.
    (include_str!("clang-front-end.txt"), Passed),
];

fn feature(request: &mut Request, feature: &str) {
    let list = &mut request.options.default_features;
    list.extend([if list.is_empty() { "" } else { "," }, feature]);
}

fn level(request: &mut Request, level: &str) {
    request.options.opt_level = if level == "0" { OptLevel::O0 } else { OptLevel::O2 };
}

fn abi(request: &mut Request, abi: &str) -> Outcome {
    match abi {
        "aapcs" | "aapcs-linux" | "darwinpcs" | "o32" | "n64" | "mvp" => {}
        "experimental-mv" => request.options.wasm_multiple_results = true,
        _ if request.triple.starts_with("riscv") => request.options.abi = abi.to_owned(),
        other => return refuse(format!("-mabi={other}")),
    }
    Ok(())
}

fn float_abi(request: &mut Request, abi: &str) {
    request.options.float_abi = Some(if abi == "hard" { FloatAbi::Hard } else { FloatAbi::Soft });
}

fn relocation_model(request: &mut Request, model: &str) -> Outcome {
    request.options.relocation_model = match model {
        "pic" => RelocationModel::Pic,
        "static" | "dynamic-no-pic" => RelocationModel::Static,
        other => return refuse(format!("-f{}", other.replace('-', " -f"))),
    };
    Ok(())
}

fn thread_model(request: &mut Request, model: &str) -> Outcome {
    let known = named(ThreadModel::NAMES, model);
    request.options.thread_model = known.ok_or(Unsupported(format!("-mthread-model {model}")))?;
    Ok(())
}

fn is_for_windows(request: &Request) -> bool {
    request.triple.contains("-windows")
}

/// Only ELF has a choice.
fn constructor_lists(request: &mut Request, _: &str) -> Outcome {
    if is_for_windows(request) { Ok(()) } else { refuse("-fno-use-init-array") }
}

/// ARM and Windows have tables of their own, and every other target has DWARF's.
fn exception_model(request: &mut Request, model: &str) -> Outcome {
    let starts = |start| request.triple.starts_with(start);
    let is_arm = (starts("arm") || starts("thumb")) && !starts("arm64");
    match model {
        "none" => Ok(()),
        "wasm" if starts("wasm") => Ok(()),
        "seh" if is_for_windows(request) => Ok(()),
        "dwarf" if !is_arm && !is_for_windows(request) => Ok(()),
        other => refuse(format!("-f{other}-exceptions")),
    }
}

/// AArch64 has no other way to reach a thread's variables.
fn descriptors(request: &mut Request, _: &str) -> Outcome {
    request.options.tls_descriptors = true;
    let has_them = ["aarch64", "arm64", "x86_64", "i386", "i486", "i586", "i686"];
    let has_them = has_them.iter().any(|arch| request.triple.starts_with(arch));
    if has_them { Ok(()) } else { refuse("-mtls-dialect") }
}

fn compression(request: &mut Request, format: &str) {
    let format = if format.is_empty() { "zlib" } else { format };
    request.options.debug_compression = named(Compression::NAMES, format);
}

fn stack_usage(request: &mut Request, path: &str) {
    (request.options.stack_usage, request.side_files.stack_usage) = (true, Some(path.into()));
}

fn assembly_variant(request: &mut Request, variant: &str) -> Outcome {
    let is_seen = request.options.file_type == FileType::Assembly;
    if is_seen && variant != "0" { refuse("-masm=intel -S") } else { Ok(()) }
}

fn llvm_option(request: &mut Request, option: &str) -> Outcome {
    match option {
        _ if llvm::apply(&mut request.options, option) => Ok(()),
        "-x86-asm-syntax=intel" => refuse("-masm=intel -S"),
        "-generate-type-units" => refuse("-fdebug-types-section"),
        other => refuse(format!("-mllvm {other}")),
    }
}

/// Where a flag's value is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arity {
    None,
    Joined,
    Separate,
    Either,
    Both,
}

/// One flag of the table. Its name has no dashes, since many take either one or two.
#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    arity: Arity,
    is_action: bool,
    treatment: &'static Treatment<Request>,
}

static ROWS: LazyLock<HashMap<&str, Row>> = LazyLock::new(|| {
    let mut rows = HashMap::with_capacity(1500);
    for (flags, treatment) in TABLE {
        let is_action = *flags == ACTIONS;
        for flag in flags.split_ascii_whitespace() {
            let arity = match flag.as_bytes().last() {
                Some(b'=' | b'*') => Arity::Joined,
                Some(b':') => Arity::Separate,
                Some(b'?') => Arity::Either,
                Some(b'!') => Arity::Both,
                _ => Arity::None,
            };
            let name = flag.trim_start_matches('-').trim_end_matches(['*', ':', '?', '!']);
            let earlier = rows.insert(name, Row { name, arity, is_action, treatment });
            debug_assert!(earlier.is_none(), "{flag} has two rows");
        }
    }
    rows
});

/// As in clang, the longest name that fits.
fn row_of(word: &str) -> Option<Row> {
    let flag = word.trim_start_matches('-');
    ROWS.get(flag).copied().or_else(|| {
        let longest = flag.find('=').map_or(flag.len(), |sign| sign + 1);
        let mut rows = (1..=longest).rev().filter_map(|end| ROWS.get(flag.get(..end)?));
        rows.find(|row| !matches!(row.arity, Arity::None | Arity::Separate)).copied()
    })
}

pub struct Flag<'a> {
    /// Where it is among the arguments.
    pub index: usize,
    word: Cow<'a, str>,
    /// The next word, if that is the value.
    pub separate: Option<&'a OsString>,
    row: Option<Row>,
}

impl Flag<'_> {
    /// The name of its row, without dashes.
    pub fn name(&self) -> Option<&'static str> {
        self.row.map(|row| row.name)
    }

    pub fn value(&self) -> Cow<'_, str> {
        let joined = &self.word.trim_start_matches('-')[self.name().map_or(0, str::len)..];
        self.separate.map_or(joined.into(), |word| word.to_string_lossy())
    }
}

/// The arguments of a job.
pub struct Line<'a> {
    pub flags: Vec<Flag<'a>>,
    pub input: Option<&'a OsString>,
}

impl<'a> Line<'a> {
    pub fn parse(arguments: &'a [OsString]) -> Self {
        let mut line = Self { flags: Vec::new(), input: None };
        let mut arguments = arguments.iter().enumerate();
        while let Some((index, argument)) = arguments.next() {
            let word = argument.to_string_lossy();
            if word == "-" || !word.starts_with('-') {
                line.input = Some(argument);
                continue;
            }
            let row = row_of(&word);
            let takes_next = row.is_some_and(|row| match row.arity {
                Arity::None | Arity::Joined => false,
                Arity::Separate | Arity::Both => true,
                Arity::Either => word.trim_start_matches('-') == row.name,
            });
            let separate = if takes_next { arguments.next().map(|next| next.1) } else { None };
            line.flags.push(Flag { index, word, separate, row });
        }
        line
    }

    pub fn last(&self, name: &str) -> Option<&Flag<'a>> {
        self.flags.iter().rfind(|flag| flag.name() == Some(name))
    }

    pub fn triple(&self) -> Cow<'_, str> {
        self.last("triple").or(self.last("triple=")).map(Flag::value).unwrap_or_default()
    }

    /// Where the action is among the arguments, and what it writes. `None` if that is no code.
    pub fn code_action(&self) -> Option<(usize, FileType)> {
        let action = self.flags.iter().rfind(|flag| flag.row.is_some_and(|row| row.is_action))?;
        Some((action.index, named(&CODE_ACTIONS, action.name()?)?))
    }

    pub fn request(&self) -> Result<Request, Unsupported> {
        let mut request = Request::default();
        request.options.file_type = self.code_action().map_or(FileType::Object, |it| it.1);
        for flag in &self.flags {
            let treatment = flag.row.map_or(&Refused, |row| row.treatment);
            treatment.apply(&mut request, &flag.word, &flag.value())?;
        }
        if request.options.split_dwarf.is_some() && request.side_files.split_dwarf.is_none() {
            refuse("-gsplit-dwarf=single")?;
        }
        Ok(request)
    }
}
