//! What GNU `as` says, put in terms of the user's statements, as the user never sees the whole text.

use std::ops::Range;

use mc::{Error, Remark};
use rustc_hash::FxHashSet;

use super::run::Outcome;
use crate::text::Span;

/// How GNU `as` starts a message about its standard input.
const INPUT: &str = "{standard input}:";

/// The text that was assembled, and its parts in order.
pub(crate) struct Messages<'a> {
    pub text: &'a [u8],
    pub spans: &'a [Span<'a>],
    /// Each with its global.
    pub functions: &'a [(Range<usize>, u32)],
}

struct Message<'a> {
    is_warning: bool,
    text: &'a str,
    /// The line of the input, or in a macro, the line that invoked it.
    line: Option<usize>,
}

fn parse(printed: &str) -> Vec<Message<'_>> {
    let mut messages: Vec<Message> = Vec::new();
    for full in printed.lines().filter(|it| !it.is_empty() && !it.ends_with("Assembler messages:"))
    {
        let line = full.strip_prefix(INPUT).and_then(|rest| rest.split_once(':')?.0.parse().ok());
        let kinds = ["Warning: ", "Error: ", "Fatal error: ", "Info: "].into_iter();
        match kinds.filter_map(|kind| Some((full.find(kind)?, kind))).min() {
            Some((_, "Info: ")) => {
                if let Some(last) = messages.last_mut().filter(|_| full.ends_with("from here")) {
                    last.line = line.or(last.line);
                }
            }
            Some((at, kind)) => {
                let (is_warning, text) = (kind == "Warning: ", &full[at + kind.len()..]);
                messages.push(Message { is_warning, text, line });
            }
            None => {
                let text = full.trim_start_matches(INPUT).trim();
                messages.push(Message { is_warning: false, text, line: None });
            }
        }
    }
    messages
}

fn holding<T>(parts: &[T], offset: usize, range: fn(&T) -> &Range<usize>) -> Option<&T> {
    let part = parts.get(parts.partition_point(|part| range(part).end <= offset))?;
    range(part).contains(&offset).then_some(part)
}

impl Messages<'_> {
    /// The warnings about the user's text, or else the first error.
    pub fn read(&self, run: &Outcome<'_>) -> Result<Vec<Remark>, Error> {
        let (printed, program) = (String::from_utf8_lossy(&run.output.stderr), run.program);
        let messages = parse(&printed);
        let mut lines = Vec::new();
        if !messages.is_empty() {
            self.text.split_inclusive(|&byte| byte == b'\n').fold(0, |start, line| {
                lines.push(start..start + line.len());
                start + line.len()
            });
        }
        let line_of = |message: &Message| lines.get(message.line?.checked_sub(1)?).cloned();
        if !run.output.status.success() {
            return Err(match messages.iter().find(|message| !message.is_warning) {
                Some(first) => Error::Refused(self.remark(program, first, line_of(first))),
                None => Error::Assembler(format!("`{program}` failed with {}", run.output.status)),
            });
        }
        let mut seen = FxHashSet::default();
        let warnings = messages.iter().filter(|message| {
            message.is_warning
                && line_of(message).is_none_or(|line| self.span(line.start).is_some())
                && seen.insert((message.line, message.text))
        });
        Ok(warnings.map(|message| self.remark(program, message, line_of(message))).collect())
    }

    fn span(&self, offset: usize) -> Option<&Span<'_>> {
        holding(self.spans, offset, |span| &span.range)
    }

    fn remark(&self, program: &str, message: &Message, line: Option<Range<usize>>) -> Remark {
        let (verb, text) = (if message.is_warning { "warns of" } else { "refused" }, message.text);
        let Some(line) = line else {
            let message = format!("`{program}` {verb} assembly in the module: {text}");
            return Remark { message, function: None, origin: None };
        };
        let function = holding(self.functions, line.start, |it| &it.0).map(|it| it.1);
        let origin = self.span(line.start).map(|span| span.origin);
        let part = match origin {
            Some(Some(_)) => "inline assembly",
            Some(None) => "the module's assembly",
            None => "what follows assembly",
        };
        let line = String::from_utf8_lossy(self.text[line].trim_ascii());
        let message = format!("`{program}` {verb} {part}, at `{line}`: {text}");
        Remark { message, function, origin: origin.flatten().cloned() }
    }
}
