//! The main file of a job, and the places in it that clang's `!srcloc` cookies stand for.
//!
//! Clang lays all its files end to end, and a cookie is an offset into that. Only where the main
//! file lies is known from outside, so a cookie from a header or a macro has no place here.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use crate::back_end::clang::Line;
use crate::files;

/// The cookie of the main file's first byte.
const FIRST_COOKIE: u64 = 2;

/// With a flag that starts so, clang may read another file before the main one, or in its place.
const SHIFTING: [&str; 4] = ["chain-include", "fmodule", "include-pch", "remap-file"];

pub struct Source {
    /// As the user wrote it.
    pub name: PathBuf,
    working_folder: PathBuf,
    has_cookies: bool,
    lines: OnceCell<Vec<usize>>,
}

impl Source {
    pub fn of(line: &Line) -> Self {
        let value = |name| line.last(name).map(|flag| flag.value().into_owned());
        let mut names = line.flags.iter().filter_map(|flag| flag.name());
        let is_shifted = names.any(|name| SHIFTING.iter().any(|start| name.starts_with(start)));
        let is_compiled = matches!(value("x").as_deref(), None | Some("ir" | "ast" | "pcm"));
        Self {
            name: line.input.cloned().unwrap_or_default().into(),
            working_folder: value("working-directory").unwrap_or_default().into(),
            has_cookies: !is_shifted && !is_compiled,
            lines: OnceCell::new(),
        }
    }

    /// The file that the job means by `path`.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        if files::is_standard_stream(path) { path.into() } else { self.working_folder.join(path) }
    }

    /// `FILE:LINE:COLUMN`, with the column in bytes.
    pub fn place(&self, cookie: u64) -> Option<String> {
        let offset = usize::try_from(cookie.checked_sub(FIRST_COOKIE)?).ok()?;
        let starts = self.lines.get_or_init(|| self.line_starts().unwrap_or_default());
        let line = starts.partition_point(|&start| start <= offset);
        (line < starts.len())
            .then(|| format!("{}:{line}:{}", self.name.display(), offset - starts[line - 1] + 1))
    }

    /// Where each line starts and the last ends, up to the first directive that renumbers them.
    fn line_starts(&self) -> Option<Vec<usize>> {
        let path = self.resolve(&self.name);
        let can_read_again = !files::is_standard_stream(&path) && path.is_file();
        let text = (self.has_cookies && can_read_again).then(|| fs::read(path).ok())??;
        let renumbers = |line: &[u8]| {
            let directive = line.trim_ascii_start().strip_prefix(b"#").map(<[u8]>::trim_ascii);
            directive.is_some_and(|it| matches!(it, [b'0'..=b'9', ..] | [b'l', b'i', b'n', ..]))
        };
        let lines = text.split_inclusive(|&byte| byte == b'\n').take_while(|it| !renumbers(it));
        let ends = lines.scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Some([0].into_iter().chain(ends).collect())
    }
}
