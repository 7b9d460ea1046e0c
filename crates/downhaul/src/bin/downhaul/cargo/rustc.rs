//! Stands in front of rustc and rustdoc. Of two `-C` options with one name the last counts, so
//! flags are only ever added.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::generator::{Generator, Settings};
use super::{LINKERS, archive, linker, protocol};
use crate::terminal::tell;
use crate::{Failure, files, response, tools};

/// The options of one run of rustc or rustdoc.
struct Invocation(Vec<String>);

impl Invocation {
    /// An `@FILE` of theirs has one argument on each line.
    fn new(arguments: &[OsString]) -> Result<Self, Failure> {
        let mut words = Vec::new();
        for argument in arguments {
            match response::file_of(argument) {
                Some(path) => {
                    let text = files::read(path)?;
                    words.extend(String::from_utf8_lossy(&text).lines().map(String::from));
                }
                None => words.push(argument.to_string_lossy().into_owned()),
            }
        }
        Ok(Self(words))
    }

    /// The values of `--name VALUE` and `--name=VALUE`, or of `-C VALUE` and `-CVALUE`.
    fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.0.iter().enumerate().filter_map(move |(index, word)| {
            match word.strip_prefix(flag)? {
                "" => self.0.get(index + 1).map(String::as_str),
                joined if flag.starts_with("--") => joined.strip_prefix('='),
                joined => Some(joined),
            }
        })
    }

    fn list_has(&self, flag: &str, item: &str) -> bool {
        self.values(flag).flat_map(|list| list.split(',')).any(|it| it == item)
    }

    fn codegen(&self, name: &str) -> Option<&str> {
        let options = self.values("-C").chain(self.values("--codegen"));
        let options = options.map(|option| option.split_once('=').unwrap_or((option, "yes")));
        options.filter(|option| option.0.replace('_', "-") == name).last().map(|option| option.1)
    }

    fn is_bare_metal(&self) -> bool {
        self.values("--target").any(|target| target.split('-').any(|part| part == "none"))
    }

    /// The crate's name as its files have it.
    fn stem(&self) -> Option<String> {
        let name = self.values("--crate-name").last()?;
        Some(format!("{name}{}", self.codegen("extra-filename").unwrap_or_default()))
    }

    fn settings(&self) -> Settings {
        let is_optimized = |level| level != "0";
        Settings {
            name: self.values("--crate-name").last().unwrap_or_default().to_owned(),
            is_optimized: self.codegen("opt-level").is_some_and(is_optimized)
                || self.0.iter().any(|word| word == "-O"),
            is_static: (self.codegen("relocation-model"))
                .map_or(self.is_bare_metal(), |model| model == "static"),
            cache: (self.codegen("incremental").zip(self.codegen("metadata")))
                .map(|(folder, unit)| Path::new(folder).join("downhaul").join(unit)),
        }
    }

    /// The archives that the run writes.
    fn libraries(&self) -> Vec<PathBuf> {
        let (Some(folder), Some(stem)) = (self.values("--out-dir").last(), self.stem()) else {
            return Vec::new();
        };
        let is = |kind| self.list_has("--crate-type", kind);
        let kinds = [("rlib", is("lib") || is("rlib")), ("a", is("staticlib"))];
        let path = |extension| Path::new(folder).join(format!("lib{stem}.{extension}"));
        kinds.into_iter().filter(|kind| kind.1).map(|kind| path(kind.0)).collect()
    }

    /// Has the command write bitcode, and link through this program.
    fn redirect(&self, command: &mut Command, links: &Path) -> Result<(), Failure> {
        let usual = if self.is_bare_metal() { "rust-lld" } else { "cc" };
        let real = self.codegen("linker").unwrap_or(usual);
        // rustc tells from a linker's name which options it takes.
        let name = Path::new(Path::new(real).file_name().unwrap_or(usual.as_ref()));
        let folder = links.join(LINKERS);
        env::current_exe().and_then(|program| protocol::link(&program, &folder, name)).map_err(
            |error| Failure(format!("error: cannot make a link in {}: {error}", folder.display())),
        )?;
        command.arg(OsString::from_iter([OsStr::new("-Clinker="), folder.join(name).as_ref()]));
        // With either of the last two, rustc would need LLVM to generate the code.
        command.args(["-Clinker-plugin-lto", "-Clto=off", "-Csplit-debuginfo=off"]);
        linker::instruct(command, real, &self.settings());
        Ok(())
    }
}

/// `arguments` start with rustc's path.
pub fn compile(links: &Path, arguments: &[OsString]) -> Result<ExitCode, Failure> {
    let inner = env::var_os(protocol::INNER_WRAPPER);
    let mut words = inner.iter().chain(arguments);
    let program = words.next().ok_or(Failure("error: this program is for Cargo to run".into()))?;
    let mut command = Command::new(program);
    command.args(words);

    let invocation = Invocation::new(arguments)?;
    // Anything else is a question from Cargo, a check, or a build script's probe.
    if !invocation.list_has("--emit", "link") || invocation.stem().is_none() {
        return Err(tools::hand_over(&mut command));
    }
    if invocation.codegen("lto").is_some_and(|mode| !matches!(mode, "off" | "no" | "n" | "false")) {
        tell("warning: `cargo downhaul` builds without link-time optimisation");
    }
    invocation.redirect(&mut command, links)?;
    let libraries = invocation.libraries();
    if libraries.is_empty() {
        return Err(tools::hand_over(&mut command));
    }
    let status = command.status().map_err(|error| tools::cannot_run(program, &error))?;
    if status.success() {
        let generator = Generator::new(invocation.settings(), "library")?;
        for library in &libraries {
            if let Some(compiled) = archive::compile(library, &generator)? {
                files::write(library, &compiled)?;
            }
        }
        generator.forget_unused();
    }
    Ok(tools::exit_code(program, status))
}

pub fn test_documentation(links: &Path, arguments: &[OsString]) -> Result<ExitCode, Failure> {
    let mut command =
        Command::new(env::var_os(protocol::INNER_RUSTDOC).unwrap_or("rustdoc".into()));
    command.args(arguments);
    let invocation = Invocation::new(arguments)?;
    if invocation.0.iter().any(|word| word == "--test") {
        invocation.redirect(&mut command, links)?;
    }
    Err(tools::hand_over(&mut command))
}
