//! Tells when the command line is another tool's, which Downhaul stands in for.

use std::env;
use std::process::ExitCode;

use crate::cc::{self, Language};
use crate::{Failure, cargo};

/// `None` if the command line is Downhaul's own.
pub fn run() -> Option<Result<ExitCode, Failure>> {
    let words: Vec<_> = env::args_os().collect();
    let (program, arguments) = words.split_first()?;
    cargo::run(program.as_ref(), arguments).or_else(|| {
        let language = match arguments.first()?.to_str()? {
            "cc" => Language::C,
            "c++" => Language::Cxx,
            _ => return None,
        };
        Some(cc::run(language, &arguments[1..]))
    })
}
