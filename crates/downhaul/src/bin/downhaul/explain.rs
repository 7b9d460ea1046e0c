//! `downhaul explain`: a page that follows one function through the compiler.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use crate::flags::valued;
use crate::{Failure, compile, files};

pub fn command() -> Command {
    Command::new("explain")
        .about("Write a web page that follows a function from IR to assembly")
        .defer(arguments)
}

fn arguments(command: Command) -> Command {
    let output = Arg::new("output")
        .short('o')
        .value_name("FILE")
        .help("Where to write; - is standard output [default: INPUT with .html]")
        .allow_hyphen_values(true)
        .value_parser(value_parser!(PathBuf));
    command
        .args_override_self(true)
        .args([compile::input(), valued("function", "NAME", "The function").required(true), output])
        .args([compile::level(), compile::optimize_ir()])
        .args(compile::target_arguments())
}

pub fn run(matches: &ArgMatches) -> Result<(), Failure> {
    let input: PathBuf = compile::value(matches, "input").unwrap_or_default();
    let function: String = compile::value(matches, "function").unwrap_or_default();
    let page = downhaul::explain(&files::read(&input)?, &function, &compile::code_options(matches))
        .map_err(|error| compile::report(&error, &input))?;
    let path = compile::value(matches, "output").unwrap_or_else(|| compile::beside(&input, "html"));
    files::write(&path, page.as_bytes())
}
