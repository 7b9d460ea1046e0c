//! The jobs that clang's driver prints. Each is a line that starts with a space, with every word in
//! double quotes and a backslash before each `"`, `\` and `$`.

use std::ffi::{OsStr, OsString};
use std::fmt;

/// How the lines start that `-###` prints, and a plain run does not.
const BANNER: [&str; 7] = [
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
    "User configuration file directory: ",
];

pub fn starts_with(word: &OsStr, start: &str) -> bool {
    word.as_encoded_bytes().starts_with(start.as_bytes())
}

pub struct Job {
    pub program: OsString,
    pub arguments: Vec<OsString>,
}

impl Job {
    /// The job that `text` starts with, and what follows its line.
    fn parse(mut text: &[u8]) -> Option<(Self, &[u8])> {
        let mut words = Vec::new();
        while let Some(rest) = text.strip_prefix(b" \"") {
            let (mut word, mut bytes) = (Vec::new(), rest.iter());
            loop {
                match *bytes.next()? {
                    b'"' => break,
                    b'\\' => word.push(*bytes.next()?),
                    byte => word.push(byte),
                }
            }
            words.push(crate::host::os_string(word)?);
            text = bytes.as_slice();
        }
        let mut words = words.into_iter();
        let job = Self { program: words.next()?, arguments: words.collect() };
        Some((job, text.strip_prefix(b"\n").or(text.strip_prefix(b"\r\n"))?))
    }

    /// The first job in the log that `CC_PRINT_OPTIONS` asks for, and what follows it.
    pub fn first_in(log: &[u8]) -> Option<(Self, &[u8])> {
        let log = log.strip_prefix(b"[Logging clang options]")?;
        Self::parse(&log[log.windows(2).position(|pair| pair == b" \"")?..])
    }

    /// Whether the job prints its own diagnostics.
    pub fn is_clang(&self) -> bool {
        self.arguments.first().is_some_and(|mode| starts_with(mode, "-cc1"))
    }

    pub fn output(&self) -> Option<&OsStr> {
        self.arguments.windows(2).rfind(|pair| pair[0] == "-o").map(|pair| &*pair[1])
    }
}

/// As `clang -v` shows a job. CMake and libtool read the linker's line.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, word) in [&self.program].into_iter().chain(&self.arguments).enumerate() {
            let word = word.to_string_lossy();
            if index == 0 || word.contains([' ', '"', '\\', '$']) {
                let word = word.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$");
                write!(f, " \"{word}\"")?;
            } else {
                write!(f, " {word}")?;
            }
        }
        Ok(())
    }
}

/// What `clang -###` prints.
pub struct Listing<'a> {
    pub jobs: Vec<Job>,
    /// The other lines: a banner, and the driver's own diagnostics.
    lines: Vec<&'a [u8]>,
}

impl<'a> Listing<'a> {
    pub fn parse(mut text: &'a [u8]) -> Self {
        let mut listing = Self { jobs: Vec::new(), lines: Vec::new() };
        while let Some(line) = text.split_inclusive(|&byte| byte == b'\n').next() {
            if let Some((job, rest)) = Job::parse(text) {
                listing.jobs.push(job);
                text = rest;
            } else {
                listing.lines.extend((line != b" (in-process)\n").then_some(line));
                text = &text[line.len()..];
            }
        }
        listing
    }

    /// What the driver would have printed before running the jobs.
    pub fn remarks(&self, with_banner: bool) -> Vec<u8> {
        let lines = self.lines.iter().filter(|line| with_banner || !is_banner(line));
        lines.flat_map(|line| line.iter().copied()).collect()
    }

    /// Clang 14 to 16 exit with 0 from `-###` even then.
    pub fn has_error(&self) -> bool {
        self.lines.iter().any(|line| {
            let line = String::from_utf8_lossy(line);
            line.split(": ").nth(1).is_some_and(|level| level.ends_with("error"))
        })
    }
}

fn is_banner(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    line.split(": ").next().is_some_and(|start| start.contains("clang version "))
        || BANNER.iter().any(|start| line.starts_with(start))
}
