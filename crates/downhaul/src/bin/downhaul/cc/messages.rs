//! Says what Downhaul found in a job's module, in the shape that editors know from clang.

use std::fmt::Write;

use downhaul::{Error, Output};

use super::source::Source;
use crate::back_end::warnings::{Level, Policy, UNKNOWN_TO_CLANG};
use crate::{Failure, files, terminal};

pub struct Messages<'a> {
    pub source: &'a Source,
    pub policy: &'a Policy,
}

/// An error or a warning.
struct Message<'a> {
    level: Level,
    /// The name of a warning.
    name: Option<&'a str>,
    text: &'a str,
    place: Option<String>,
    global: Option<&'a str>,
    help: Option<&'a str>,
}

/// Errors and warnings have the same parts, and no trait for them.
macro_rules! message {
    ($source:expr, $said:ident, $level:expr, $name:expr) => {
        Message {
            level: $level,
            name: $name,
            text: $said.message(),
            place: ($said.cookie().and_then(|cookie| $source.place(cookie)))
                .or_else(|| $said.source_line().map(|line| line.to_string())),
            global: $said.global(),
            help: $said.help(),
        }
    };
}

impl Messages<'_> {
    /// Gives the output and prints its warnings, unless there is an error or one counts as such.
    pub fn judge(&self, result: Result<Output, Error>) -> Result<Output, Failure> {
        let (source, policy) = (self.source, self.policy);
        let warnings = result.as_ref().map_or_else(Error::warnings, |output| &output.warnings);
        let first = result.as_ref().err();
        let errors = first.into_iter().chain(first.into_iter().flat_map(Error::others));
        let messages = (warnings.iter())
            .map(|it| message!(source, it, policy.level(it.name()), Some(it.name())))
            .chain(errors.map(|it| message!(source, it, policy.level_of_errors(), None)));

        let (mut report, mut worst) = (String::new(), Level::Hidden);
        for message in messages.filter(|message| message.level != Level::Hidden) {
            self.write(&mut report, &message);
            worst = worst.max(message.level);
            if worst == Level::Fatal {
                break;
            }
        }
        // The user's text must not steer a terminal.
        let report = report.replace(|c: char| c.is_control() && c != '\n', " ");
        match result {
            Ok(output) if worst == Level::Hidden => Ok(output),
            Ok(output) if worst == Level::Warning => {
                terminal::report(&report);
                Ok(output)
            }
            _ => Err(Failure(report)),
        }
    }

    fn write(&self, report: &mut String, message: &Message) {
        if let Some(place) = &message.place {
            _ = write!(report, "{place}: ");
        }
        let (level, cause) = match message.level {
            Level::Fatal => ("fatal error", ""),
            Level::Error => ("error", "-Werror,"),
            Level::Warning | Level::Hidden => ("warning", ""),
        };
        _ = write!(report, "{level}: {}", message.text);
        if let Some(name) = message.name.filter(|&name| name != UNKNOWN_TO_CLANG) {
            _ = write!(report, " [{cause}-W{name}]");
        }
        _ = write!(report, "\n  --> {}", files::name_of(&self.source.name));
        if let Some(name) = message.global {
            _ = write!(report, ", in @{name}");
        }
        if let Some(help) = message.help {
            _ = write!(report, "\n  = help: {help}");
        }
        report.push('\n');
    }
}
