//! Takes over the code generation of a `clang -cc1` job.
//!
//! Most flags leave their mark in the IR. Those that clang hands straight to its back end are
//! carried over here, or refused.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;

use downhaul::{FileType, FloatAbi, OptLevel, Options, RelocationModel};

use super::job::{Job, starts_with};
use crate::{Failure, files, jobserver};

/// How a flag of `-cc1` starts, and what the user wrote to get it.
const REFUSED: &[(&str, &str)] = &[
    ("--compress-debug-sections=z", "-gz"),
    ("--crel", "-Wa,--crel"),
    ("--gsframe", "-Wa,--gsframe"),
    ("-enable-tlsdesc", "-mtls-dialect"),
    ("-exception-model=seh", "-fseh-exceptions"),
    ("-exception-model=sjlj", "-fsjlj-exceptions"),
    ("-fbasic-block-address-map", "-fbasic-block-address-map"),
    ("-fbasic-block-sections=all", "-fbasic-block-sections"),
    ("-fbasic-block-sections=l", "-fbasic-block-sections"),
    ("-femulated-tls", "-femulated-tls"),
    ("-fexperimental-call-graph-section", "-fexperimental-call-graph-section"),
    ("-fforce-dwarf-frame", "-fforce-dwarf-frame"),
    ("-flto", "-flto"),
    ("-fno-unique-section-names", "-fno-unique-section-names"),
    ("-fno-use-init-array", "-fno-use-init-array"),
    ("-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss"),
    ("-fseparate-named-sections", "-fseparate-named-sections"),
    ("-fstack-size-section", "-fstack-size-section"),
    ("-fxray-instrument", "-fxray-instrument"),
    ("-gdwarf64", "-gdwarf64"),
    ("-gstrict-dwarf", "-gstrict-dwarf"),
    ("-meabi", "-meabi"),
    ("-mrelax-relocations=no", "-Wa,-mrelax-relocations=no"),
    ("-msse2avx", "-msse2avx"),
    ("-mtls-size=32", "-mtls-size=32"),
    ("-mtls-size=48", "-mtls-size=48"),
    ("-split-dwarf-file", "-gsplit-dwarf"),
    ("-stack-usage-file", "-fstack-usage"),
];

/// Values of `-mllvm` that the driver adds, and that ask for nothing that Downhaul does not do.
const HARMLESS_LLVM_OPTIONS: [&str; 5] = [
    "-aarch64-enable-global-merge",
    "-arm-global-merge",
    "-enable-machine-outliner",
    "-treat-scalable-fixed-error-as-warning",
    "-x86-asm-syntax=att",
];

/// Flags whose value is the user's own text, which may look like a flag.
const TAKES_TEXT: [&str; 7] = ["-D", "-I", "-MT", "-U", "-include", "-main-file-name", "-o"];

/// With `-Xclang`, these replace the action that the driver chose.
const OTHER_ACTIONS: [&str; 7] = [
    "-analyze",
    "-ast-dump",
    "-ast-list",
    "-ast-print",
    "-dump-tokens",
    "-emit-pch",
    "-fsyntax-only",
];

pub fn unsupported(flag: &str) -> Failure {
    let help = "leave it out, or build this file with clang";
    Failure(format!("error: Downhaul does not support `{flag}`\n  = help: {help}"))
}

pub struct Backend<'a> {
    job: &'a Job,
    /// Where among the job's arguments `-emit-obj` or `-S` is.
    action: usize,
    output: usize,
    options: Options,
}

impl<'a> Backend<'a> {
    /// `None` for a job that generates no code.
    pub fn of(job: &'a Job) -> Result<Option<Self>, Failure> {
        let arguments = &job.arguments;
        if arguments.first().is_none_or(|mode| mode != "-cc1") {
            return Ok(None);
        }
        // The linker would have LLVM generate the code.
        let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
        if has("-emit-llvm-bc") && arguments.iter().any(|it| starts_with(it, "-flto=")) {
            return Err(unsupported("-flto"));
        }
        let mut own = arguments.iter().take_while(|argument| *argument != "-main-file-name");
        let action = own.position(|argument| argument == "-emit-obj" || argument == "-S");
        let (Some(action), Some(output)) = (action, job.output_index()) else { return Ok(None) };
        if has("-emit-llvm") || OTHER_ACTIONS.into_iter().any(has) {
            return Ok(None);
        }
        let file_type =
            if arguments[action] == "-S" { FileType::Assembly } else { FileType::Object };
        Ok(Some(Self { job, action, output, options: options(arguments, file_type)? }))
    }

    pub fn output(&self) -> &'a Path {
        self.job.arguments[self.output].as_ref()
    }

    pub fn writes_standard_output(&self) -> bool {
        files::is_standard_stream(self.output())
    }

    /// The arguments that make the job stop at bitcode.
    pub fn front_end_arguments(&self, bitcode: &Path) -> Vec<OsString> {
        let mut arguments = self.job.arguments.clone();
        arguments[self.action] = "-emit-llvm-bc".into();
        arguments[self.output] = bitcode.into();
        arguments
    }

    pub fn compile(&self, bitcode: &[u8], output: &Path) -> Result<(), Failure> {
        let compiled = jobserver::compile(bitcode, &self.options).map_err(|error| {
            // The input follows `-o OUTPUT -x LANGUAGE`.
            let source = self.job.arguments.get(self.output + 3);
            Failure(
                error.report(&source.map_or(Cow::from(""), |it| it.to_string_lossy())).to_string(),
            )
        })?;
        files::write(output, &compiled.bytes)
    }
}

fn options(arguments: &[OsString], file_type: FileType) -> Result<Options, Failure> {
    let mut options = Options::default();
    options.file_type = file_type;
    let (mut features, mut uses_descriptors) = (Vec::new(), false);
    let mut words = arguments.iter().map(|word| word.to_string_lossy());
    while let Some(flag) = words.next() {
        let mut value = || words.next().unwrap_or_default();
        match &*flag {
            "-O0" => options.opt_level = OptLevel::O0,
            level if level.starts_with("-O") => options.opt_level = OptLevel::O2,
            "-ffunction-sections" => options.function_sections = true,
            "-fdata-sections" => options.data_sections = true,
            "-triple" => uses_descriptors = value().starts_with("aarch64"),
            "-enable-tlsdesc" if uses_descriptors => {}
            "-target-cpu" => options.cpu = value().into_owned(),
            "-target-feature" => features.push(value()),
            "-target-abi" => match &*value() {
                "aapcs" | "aapcs-linux" | "o32" => {}
                other => return Err(unsupported(&format!("-mabi={other}"))),
            },
            "-mfloat-abi" => {
                options.float_abi =
                    Some(if value() == "hard" { FloatAbi::Hard } else { FloatAbi::Soft });
            }
            "-mrelocation-model" => match &*value() {
                "pic" => options.relocation_model = RelocationModel::Pic,
                "static" | "dynamic-no-pic" => options.relocation_model = RelocationModel::Static,
                other => return Err(unsupported(&format!("-f{other}"))),
            },
            "-mllvm" => match &*value() {
                "-generate-arange-section" => options.debug_aranges = true,
                "-trap-unreachable" => options.trap_unreachable = true,
                // Inline assembly carries its own dialect.
                "-x86-asm-syntax=intel" if file_type == FileType::Object => {}
                "-x86-asm-syntax=intel" => return Err(unsupported("-masm=intel -S")),
                "-generate-type-units" => return Err(unsupported("-fdebug-types-section")),
                known if HARMLESS_LLVM_OPTIONS.iter().any(|it| known.starts_with(it)) => {}
                other => return Err(unsupported(&format!("-mllvm {other}"))),
            },
            flag if TAKES_TEXT.contains(&flag) => _ = value(),
            flag => {
                if let Some((_, name)) = REFUSED.iter().find(|row| flag.starts_with(row.0)) {
                    return Err(unsupported(name));
                }
            }
        }
    }
    options.default_features = features.join(",");
    Ok(options)
}
