//! Recognises the everyday command lines, whose jobs are known without asking clang.
//!
//! This is only a short cut. Whatever is not known to be harmless makes a line [`Shape::Other`].

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub enum Shape {
    /// Preprocessing, assembling or linking, which is all clang's work.
    NoCode,
    /// One C or C++ file to an object or to assembly.
    OneSource {
        output: PathBuf,
        /// States what clang would have derived from the output's name.
        dependency_flags: Vec<OsString>,
    },
    Other,
}

/// Flags whose value is the next word.
const SEPARATE: &[&str] = &[
    "-B",
    "-D",
    "-I",
    "-L",
    "-U",
    "-Xlinker",
    "-idirafter",
    "-imacros",
    "-include",
    "-include-pch",
    "-iquote",
    "-isysroot",
    "-isystem",
    "-l",
    "-target",
    "-z",
    "--sysroot",
];

/// Flags that change neither which jobs there are nor which files they write.
const HARMLESS: &[&str] = &[
    "-MP",
    "-Qunused-arguments",
    "-ansi",
    "-no-canonical-prefixes",
    "-no-pie",
    "-nodefaultlibs",
    "-nostartfiles",
    "-nostdinc",
    "-nostdinc++",
    "-nostdlib",
    "-pedantic",
    "-pedantic-errors",
    "-pie",
    "-pipe",
    "-pthread",
    "-rdynamic",
    "-s",
    "-shared",
    "-static",
    "-w",
];

/// How more such flags start.
const HARMLESS_STARTS: &[&str] = &[
    "-B",
    "-D",
    "-I",
    "-L",
    "-O",
    "-U",
    "-W",
    "-Wp,-D",
    "-Wp,-U",
    "-f",
    "-g",
    "-isystem/",
    "-l",
    "-m",
    "-static-lib",
    "-std=",
    "-stdlib=",
    "--gcc-toolchain=",
    "--sysroot=",
    "--target=",
];

/// The exceptions to those. The longest match decides.
const HARMFUL_STARTS: &[&str] = &[
    "-Wp,",
    "-fembed-",
    "-flto",
    "-fmodule",
    "-fno-integrated-as",
    "-foptimization-record",
    "-fopenmp-targets",
    "-fplugin",
    "-fproc-stat-report",
    "-fprofile-arcs",
    "-frecord-",
    "-fsave-optimization-record",
    "-fstack-usage",
    "-fsyntax-only",
    "-ftest-coverage",
    "-ftime-trace",
    "-gen-",
    "-grecord-",
    "-gsplit-dwarf",
    "-mcpu=help",
    "-mllvm",
    "-module-",
    "-mtune=help",
];

const SOURCES: [&str; 8] = ["c", "i", "C", "cc", "cpp", "cxx", "c++", "ii"];

#[derive(Default)]
struct Line<'a> {
    sources: Vec<&'a Path>,
    has_other_inputs: bool,
    output: Option<&'a str>,
    preprocesses: bool,
    writes_assembly: bool,
    writes_object: bool,
    writes_dependencies: bool,
    names_dependency_file: bool,
    names_dependency_target: bool,
}

impl Shape {
    pub fn of(words: &[OsString]) -> Self {
        let Some(line) = Line::scan(words) else { return Self::Other };
        match line.sources[..] {
            _ if line.preprocesses => Self::NoCode,
            [] => Self::NoCode,
            [source] if (line.writes_object || line.writes_assembly) && !line.has_other_inputs => {
                line.one_source(source)
            }
            _ => Self::Other,
        }
    }
}

impl<'a> Line<'a> {
    fn scan(words: &'a [OsString]) -> Option<Self> {
        let mut line = Self::default();
        let mut words = words.iter().map(|word| word.to_str());
        while let Some(word) = words.next() {
            match word? {
                "-###" => return Some(Self::default()),
                "-E" | "-M" | "-MM" => line.preprocesses = true,
                "-S" => line.writes_assembly = true,
                "-c" => line.writes_object = true,
                "-o" => line.output = Some(words.next()??),
                "-MD" | "-MMD" => line.writes_dependencies = true,
                "-MF" => {
                    words.next()?.filter(|path| is_plain_file(path))?;
                    line.names_dependency_file = true;
                }
                // Linux asks in this way, which the driver reads as `-MMD -MF`.
                flag if let Some(path) = flag.strip_prefix("-Wp,-MMD,") => {
                    (is_plain_file(path) && !path.contains(',')).then_some(())?;
                    (line.writes_dependencies, line.names_dependency_file) = (true, true);
                }
                "-MT" | "-MQ" => line.names_dependency_target = words.next().map(|_| true)?,
                flag if SEPARATE.contains(&flag) => _ = words.next()?,
                flag if flag.starts_with('-') => is_harmless(flag).then_some(())?,
                input => match Path::new(input).extension()?.to_str()? {
                    extension if SOURCES.contains(&extension) => line.sources.push(input.as_ref()),
                    "o" | "a" | "so" | "s" | "S" => line.has_other_inputs = true,
                    _ => return None,
                },
            }
        }
        Some(line)
    }

    fn one_source(&self, source: &Path) -> Shape {
        let name = Path::new(source.file_name().unwrap_or_default());
        let named_or = |extension| self.output.map_or(name.with_extension(extension), Into::into);
        let output = named_or(if self.writes_assembly { "s" } else { "o" });
        let mut dependency_flags = Vec::new();
        if self.writes_dependencies && !self.names_dependency_file {
            dependency_flags.extend(["-MF".into(), output.with_extension("d").into()]);
        }
        if self.writes_dependencies && !self.names_dependency_target {
            dependency_flags.extend([OsStr::new("-MQ").into(), named_or("o").into()]);
        }
        Shape::OneSource { output, dependency_flags }
    }
}

fn is_plain_file(path: &str) -> bool {
    path != "-" && !path.starts_with("/dev/")
}

fn is_harmless(flag: &str) -> bool {
    let longest = |starts: &[&str]| {
        starts.iter().filter(|start| flag.starts_with(*start)).map(|start| start.len()).max()
    };
    HARMLESS.contains(&flag) || longest(HARMLESS_STARTS) > longest(HARMFUL_STARTS)
}
