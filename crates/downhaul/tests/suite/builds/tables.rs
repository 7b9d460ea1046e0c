//! The tables of clang's flags and rustc's options, against the lists that those tools print.

#[allow(dead_code)]
#[path = "../../../src/bin/downhaul/back_end/mod.rs"]
mod back_end;

use std::collections::HashSet;
use std::ffi::OsString;
use std::process::Command;

use back_end::clang::Line;
use back_end::rustc::{self, Origin};
use downhaul::{FloatAbi, OptLevel, RelocationModel, ThreadModel};
use libtest_mimic::Trial;

use crate::process::{Run, text};
use crate::{Outcome, named, trials_of};

const CLANGS: [&str; 3] = ["clang-14", "clang-19", "clang-22"];

pub fn trials() -> Vec<Trial> {
    let tests = named![
        each_flag_in_clangs_help_has_a_row_that_finds_its_value,
        each_flag_that_clang_completes_has_a_row,
        a_flag_of_clangs_with_no_row_is_refused,
        a_value_is_not_taken_for_a_flag,
        each_option_in_rustcs_help_has_a_row,
        rustcs_options_override_its_target,
    ];
    trials_of("tables", &tests)
}

fn words(line: &str) -> Vec<OsString> {
    line.split_whitespace().map(OsString::from).collect()
}

fn each_flag_in_clangs_help_has_a_row_that_finds_its_value() -> Outcome {
    for clang in CLANGS {
        let help = text(&Command::new(clang).args(["-cc1", "--help"]).succeed()?);
        let entries = help.lines().filter_map(|line| line.strip_prefix("  "));
        let entries: Vec<_> = entries.filter(|entry| entry.starts_with(['-', '/'])).collect();
        assert!(entries.len() > 500, "{clang}");
        let is_wrong = |entry: &&str| {
            let (flag, rest) = entry.split_once(' ').unwrap_or((entry, ""));
            let name = flag[1..].split('<').next().unwrap_or_default();
            let joined = if name.len() + 1 < flag.len() { "value" } else { "" };
            let arguments = words(&format!("-{name}{joined} next"));
            let line = Line::parse(&arguments);
            // The help shows a flag that takes its value either way as if it took the next word.
            let takes_next = rest.starts_with('<') && !name.ends_with('=');
            line.flags[0].name().is_none() || line.input.is_none() != takes_next
        };
        assert_eq!(entries.into_iter().filter(is_wrong).collect::<Vec<_>>(), [""; 0], "{clang}");
    }
    Ok(())
}

/// These include most that the help hides.
fn each_flag_that_clang_completes_has_a_row() -> Outcome {
    for clang in CLANGS {
        let list = text(&Command::new(clang).arg("--autocomplete=-cc1,-").succeed()?);
        let flags: Vec<_> =
            list.lines().filter_map(|line| Some(line.split_once('\t')?.0)).collect();
        assert!(flags.contains(&"-emit-obj"), "{clang}");
        let has_row =
            |flag: &str| Line::parse(&words(flag)).flags.iter().all(|it| it.name().is_some());
        // The list has the driver's flags too, of which `-cc1` takes some for a joined `-o` or `-x`.
        let mut missing = flags.clone();
        missing.retain(|flag| !has_row(flag) && !flag.starts_with("-o") && !flag.starts_with("-x"));
        let arguments = missing.iter().flat_map(|flag| [flag, "value"]);
        let said = text(&Command::new(clang).arg("-cc1").args(arguments).finish()?.stderr);
        let complaints = said.lines().filter(|line| line.contains("unknown argument"));
        let unknown: HashSet<_> = complaints.filter_map(|line| line.split('\'').nth(1)).collect();
        missing.retain(|flag| !unknown.contains(flag));
        assert_eq!(missing, [""; 0], "{clang}");
    }
    Ok(())
}

fn a_flag_of_clangs_with_no_row_is_refused() -> Outcome {
    for flag in ["-fnew-in-23", "-mnew=1", "-opt-new", "-fdata-sections-too", "-fjmc=x"] {
        let refusal = Line::parse(&words(&format!("-cc1 -emit-obj {flag}"))).request().err();
        assert_eq!(refusal.map(|it| it.0).as_deref(), Some(flag));
        let arguments = words(&format!("-cc1 -E {flag}"));
        assert!(Line::parse(&arguments).code_action().is_none(), "{flag}");
    }
    Ok(())
}

fn a_value_is_not_taken_for_a_flag() -> Outcome {
    let arguments =
        words("-cc1 -S -D -fjmc -dependency-file -E -I-O2 -plugin-arg-a -O2 -mthread-model single");
    let line = Line::parse(&arguments);
    let (action, request) = (line.code_action().unwrap().0, line.request().unwrap());
    assert_eq!((action, request.options.opt_level), (1, OptLevel::O0));
    assert_eq!(request.options.thread_model, ThreadModel::Single);
    Ok(())
}

/// A later rustc than the manual names may have options with no row. Those must be refused.
fn each_option_in_rustcs_help_has_a_row() -> Outcome {
    let version = text(&Command::new("rustc").arg("-V").succeed()?);
    let is_named = version.starts_with(concat!("rustc ", env!("CARGO_PKG_RUST_VERSION"), "."));
    for (flag, origin) in [("-C", Origin::Stable), ("-Z", Origin::Unstable)] {
        let help = Command::new("rustc").env("RUSTC_BOOTSTRAP", "1").args([flag, "help"]).succeed();
        let help = text(&help?);
        let entries = help.lines().filter_map(|line| line.trim().strip_prefix(flag));
        let names: Vec<_> = entries.filter_map(|it| Some(it.split_once('=')?.0.trim())).collect();
        assert!(names.len() > 40, "{help}");
        for name in names.into_iter().chain(["new-next-year"]) {
            if rustc::treatment(origin, name).is_none() {
                assert!(!is_named || name == "new-next-year", "{flag} {name} has no row");
                let refusal = rustc::options(&[(origin, name.into(), String::new())]).unwrap_err();
                assert_eq!(refusal.0, format!("{flag} {name}"));
            }
        }
    }
    Ok(())
}

fn rustcs_options_override_its_target() -> Outcome {
    let settings = [
        (Origin::Stable, "relocation-model", "ropi"),
        (Origin::Stable, "relocation-model", "pie"),
        (Origin::Unstable, "trap-unreachable", "no"),
        (Origin::Target, "relocation-model", "rwpi"),
        (Origin::Target, "llvm-floatabi", "hard"),
        (Origin::Target, "singlethread", "true"),
    ];
    let settings = settings.map(|(origin, name, value)| (origin, name.into(), value.into()));
    let options = rustc::options(&settings).unwrap();
    assert_eq!(
        (options.relocation_model, options.float_abi, options.thread_model),
        (RelocationModel::Pic, Some(FloatAbi::Hard), ThreadModel::Single)
    );
    assert!(!options.trap_unreachable);
    assert_eq!(rustc::options(&settings[2..]).unwrap_err().0, "-C relocation-model=rwpi");
    Ok(())
}
