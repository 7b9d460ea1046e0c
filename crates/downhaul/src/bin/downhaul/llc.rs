//! Standing in for `llc`: its name, and those of its options that Downhaul has no use for.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::Arg;
use clap::error::{ContextKind, ContextValue, Error, ErrorKind};

use crate::flags::{switch, valued};

/// Switches that choose among `llc`'s algorithms or comments, or permit what Downhaul never does.
const IGNORED_SWITCHES: &[&str] = &[
    "asm-show-inst",
    "asm-verbose",
    "debug-entry-values",
    "disable-block-placement",
    "disable-branch-fold",
    "disable-cgp",
    "disable-lsr",
    "disable-machine-cse",
    "disable-machine-licm",
    "disable-post-ra",
    "disable-tail-duplicate",
    "emit-call-site-info",
    "enable-machine-outliner",
    "enable-misched",
    "enable-no-infs-fp-math",
    "enable-no-nans-fp-math",
    "enable-no-signed-zeros-fp-math",
    "enable-no-trapping-fp-math",
    "enable-tbaa",
    "enable-unsafe-fp-math",
    "fast-isel",
    "global-isel",
    "mc-relax-all",
    "mgpopt",
    "no-integrated-as",
    "opaque-pointers",
    "optimize-regalloc",
    "split-machine-functions",
    "verify-each",
    "wasm-enable-eh",
];

/// The same for options that take a value.
const IGNORED_OPTIONS: &[&str] =
    &["align-loops", "debugger-tune", "fast-isel-abort", "global-isel-abort", "regalloc"];

/// Options that are accepted only with a value that asks for what Downhaul does anyway.
const FIXED_OPTIONS: &[(&str, &[&str])] = &[
    ("denormal-fp-math", &["ieee"]),
    ("exception-model", &["default", "wasm"]),
    ("meabi", &["default", "gnu"]),
    ("mips-ssection-threshold", &["0"]),
    ("output-asm-variant", &["0"]),
    ("x86-asm-syntax", &["att"]),
];

/// The same for switches.
const FIXED_SWITCHES: &[(&str, [&str; 2])] = &[
    ("disable-tail-calls", OFF),
    ("dwarf64", OFF),
    ("stackrealign", OFF),
    ("tailcallopt", OFF),
    ("use-ctors", OFF),
];
const OFF: [&str; 2] = ["false", "0"];

/// What to do instead of an option that is refused.
const ADVICE: &[(&[&str], &str)] = &[
    (&["x86-asm-syntax", "output-asm-variant"], "use `objdump -d -M intel` on the object"),
    (&["show-mc-encoding"], "use `objdump -d` on the object"),
    (&["disable-fp-elim"], "use `-frame-pointer=all`"),
    (&["disable-tail-calls"], "give functions the attribute `\"disable-tail-calls\"=\"true\"`"),
    (&["stackrealign"], "give functions the attribute `\"stackrealign\"`"),
    (&["tailcallopt"], "use `tailcc` or `musttail` in the IR"),
    (&["dwarf-version"], "set the module flag \"Dwarf Version\""),
    (&["exception-model"], "each target uses the unwind tables of its Linux ABI"),
    (&["load", "load-pass-plugin", "passes"], "run LLVM's passes with `opt` first"),
    (&["stats", "time-trace"], "use `-time-passes`"),
    (
        &["run-pass", "start-after", "start-before", "stop-before", "print-after", "debug-only"],
        "Downhaul has stages of its own: see `-stop-after`, `-print-after-all` and `downhaul explain`",
    ),
];

/// Only those that `words` may name, since each option that `clap` knows adds to the start-up time.
pub fn arguments(words: &[OsString]) -> impl Iterator<Item = Arg> {
    let names =
        words.iter().filter_map(|word| word.to_str()?.trim_start_matches('-').split('=').next());
    let names: BTreeSet<_> = names.collect();
    names.into_iter().filter_map(argument).map(|arg| arg.hide(true))
}

fn argument(name: &str) -> Option<Arg> {
    if let Some(name) = IGNORED_SWITCHES.iter().find(|&&known| known == name) {
        Some(switch(name, ""))
    } else if let Some(name) = IGNORED_OPTIONS.iter().find(|&&known| known == name) {
        Some(valued(name, "VALUE", ""))
    } else if let Some(&(name, only)) = FIXED_SWITCHES.iter().find(|known| known.0 == name) {
        Some(switch(name, "").value_parser(only))
    } else if let Some(&(name, only)) = FIXED_OPTIONS.iter().find(|known| known.0 == name) {
        Some(valued(name, "VALUE", "").value_parser(only.to_vec()))
    } else {
        (name == "x")
            .then(|| Arg::new("x").short('x').allow_hyphen_values(true).value_parser(["ir"]))
    }
}

/// Says what to do about an option that is refused, in place of `clap`'s guess at a misspelling.
pub fn advise(mut error: Error) -> Error {
    if let (ErrorKind::ArgumentConflict, Some(second)) =
        (error.kind(), error.get(ContextKind::InvalidSubcommand))
    {
        let tip = "Downhaul compiles one module at a time, and a command's name comes first";
        return Error::raw(error.kind(), format!("unexpected argument '{second}'\n\n  tip: {tip}"));
    }
    let Some(ContextValue::String(argument)) = error.get(ContextKind::InvalidArg) else {
        return error;
    };
    let Some(name) = argument.strip_prefix("--").and_then(|it| it.split([' ', '=', '[']).next())
    else {
        return error;
    };
    let is_unheard_of = error.kind() == ErrorKind::UnknownArgument
        && error.get(ContextKind::SuggestedArg).is_none();
    let advice = match ADVICE.iter().find(|(names, _)| names.contains(&name)) {
        Some((_, advice)) => advice,
        None if is_unheard_of => "Downhaul lacks this option; try without it",
        None => return error,
    };
    error.remove(ContextKind::SuggestedArg);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![advice.to_owned().into()]));
    error
}

/// Whether the program was started through a link such as `llc` or `llc-22`.
pub fn is_named(program: &OsStr) -> bool {
    let name = Path::new(program).file_name().and_then(OsStr::to_str).unwrap_or_default();
    name == "llc" || name.starts_with("llc-")
}

/// `--version` in `llc`'s shape. Tools read which IR they may write from its second line.
pub fn version() -> String {
    let targets = downhaul::architectures().map(|name| {
        let format = if name == "wasm32" { "Wasm" } else { "ELF" };
        format!("    {name:<11} - {format}\n")
    });
    format!(
        "Downhaul, in place of llc:\n  LLVM version 22.1.0 is the newest IR that it reads\n  \
         Downhaul version {}\n\n  Registered Targets:\n{}",
        env!("CARGO_PKG_VERSION"),
        targets.collect::<String>(),
    )
}
