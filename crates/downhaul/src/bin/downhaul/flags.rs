//! The kinds of option that `llc` has, in terms of `clap`.

use std::ffi::OsString;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command};

use crate::{Failure, response};

/// `-name`, `-name=true` or `-name=false`.
pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .help(help)
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .value_name("BOOL")
        .value_parser(BoolishValueParser::new())
        .hide_possible_values(true)
}

/// `-name=VALUE` or `-name VALUE`.
pub fn valued(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value_name).help(help).allow_hyphen_values(true)
}

/// Parses one of the names into its value.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    names: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let names: Vec<_> = names.into_iter().collect();
    PossibleValuesParser::new(names.iter().map(|entry| entry.0)).try_map(move |name| {
        names.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or("unknown name")
    })
}

/// Replaces each `@FILE` with the words in that file. As in `llc`, it stays if there is no such
/// file. What follows a subcommand's name is left to the subcommand.
pub fn expand_files(
    command: &Command,
    arguments: impl Iterator<Item = OsString>,
) -> Result<Vec<OsString>, Failure> {
    let arguments: Vec<_> = arguments.collect();
    if arguments.get(1).is_some_and(|first| command.find_subcommand(first).is_some()) {
        return Ok(arguments);
    }
    response::expand(&arguments)
}

/// `llc` takes any option with one dash or two; `clap` wants one for a letter and two for a word.
pub fn with_double_dashes(command: &Command, arguments: Vec<OsString>) -> Vec<OsString> {
    match arguments.get(1).and_then(|first| command.find_subcommand(first)) {
        None => rewrite_dashes(command, arguments),
        // Of the subcommands, only this one shares options with `llc`.
        Some(subcommand) if subcommand.get_name() == "explain" => {
            let mut explain = subcommand.clone();
            explain.build();
            rewrite_dashes(&explain, arguments)
        }
        Some(_) => arguments,
    }
}

fn rewrite_dashes(command: &Command, arguments: Vec<OsString>) -> Vec<OsString> {
    let mut arguments = arguments.into_iter();
    let mut rewritten = Vec::from_iter(arguments.next());
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().unwrap_or_default();
        if text == "--" {
            rewritten.push(argument);
            break;
        }
        let Some(option) = text.strip_prefix("--").or(text.strip_prefix('-')) else {
            rewritten.push(argument);
            continue;
        };
        // A letter may have a number attached, as in `-O2`.
        let name = option.split('=').next().unwrap_or_default();
        let is_letter = name.trim_end_matches(|c: char| c.is_ascii_digit()).len() <= 1
            || matches!(name, "Os" | "Oz" | "Og");
        rewritten.push(format!("{}{option}", if is_letter { "-" } else { "--" }).into());

        let is_named = |arg: &&Arg| {
            arg.get_long() == Some(option)
                || arg.get_short().is_some_and(|c| option.chars().eq([c]))
        };
        if command.get_arguments().find(is_named).is_some_and(Arg::is_allow_hyphen_values_set) {
            rewritten.extend(arguments.next());
        }
    }
    rewritten.extend(arguments);
    rewritten
}
