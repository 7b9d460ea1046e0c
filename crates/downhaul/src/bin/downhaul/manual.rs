//! `downhaul completions` and `downhaul man`, which are made from the options' definitions.

use std::io::{self, Write};

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::{Failure, files};

pub fn commands() -> [Command; 2] {
    let shell = Arg::new("shell").value_name("SHELL").required(true);
    [
        Command::new("completions")
            .about("Print a script that completes options in a shell")
            .arg(shell.value_parser(value_parser!(Shell))),
        Command::new("man").about("Print the manual page"),
    ]
}

pub fn completions(matches: &ArgMatches, mut command: Command) -> Result<(), Failure> {
    let mut script = Vec::new();
    if let Some(&shell) = matches.get_one::<Shell>("shell") {
        clap_complete::generate(shell, &mut command, "downhaul", &mut script);
    }
    files::write("-".as_ref(), &script)
}

pub fn man(command: Command) -> Result<(), Failure> {
    let page = page(command).map_err(|error| Failure(format!("error: {error}")))?;
    files::write("-".as_ref(), &page)
}

/// One page, with a section for each subcommand.
fn page(command: Command) -> io::Result<Vec<u8>> {
    let mut command = command.version(env!("CARGO_PKG_VERSION")).disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    writeln!(page, ".SH SYNOPSIS\n.B downhaul\n[\\fIOPTIONS\\fR] [\\fIINPUT\\fR]")?;
    writeln!(page, ".br\n.B downhaul\n\\fICOMMAND\\fR ...")?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for subcommand in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        let man = Man::new(subcommand.clone());
        let mut sections = Vec::new();
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        writeln!(page, ".SH \"DOWNHAUL {}\"", subcommand.get_name().to_uppercase())?;
        for line in sections.split_inclusive(|&byte| byte == b'\n') {
            page.write_all(if line.starts_with(b".SH ") { b".PP\n" } else { line })?;
        }
    }
    writeln!(page, ".SH \"EXIT STATUS\"\n0 on success, and 1 on any error.")?;
    Ok(page)
}
