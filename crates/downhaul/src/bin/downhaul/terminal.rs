//! Messages for people. They have colour on a terminal, unless `NO_COLOR` is set.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const MARGIN: Style = AnsiColor::Blue.on_default().bold();

/// How each kind of line in a report starts.
const MARKS: [(&str, Style); 7] = [
    ("error:", ERROR),
    ("warning:", WARNING),
    ("  = source:", MARGIN),
    ("  -->", MARGIN),
    ("  |", MARGIN),
    ("  = help:", MARGIN),
    ("  tip:", MARGIN),
];

/// There is nowhere to report that standard error is closed.
pub fn tell(text: &str) {
    _ = io::stderr().write_all(format!("{}\n", text.trim_end()).as_bytes());
}

pub fn report(text: &str) {
    if AutoStream::choice(&io::stderr()) == ColorChoice::Never {
        return tell(text);
    }
    let paint = |line: &str| match MARKS.iter().find(|(mark, _)| line.starts_with(mark)) {
        Some((mark, style)) => format!("{style}{mark}{style:#}{}\n", &line[mark.len()..]),
        None => format!("{line}\n"),
    };
    tell(&text.lines().map(paint).collect::<String>());
}

/// `clap`'s help, as it should reach standard output.
pub fn help(help: &clap::Error) -> String {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => help.to_string(),
        _ => help.render().ansi().to_string(),
    }
}
