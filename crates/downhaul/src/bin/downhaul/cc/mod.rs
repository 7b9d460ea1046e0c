//! `downhaul cc` and `downhaul c++`: clang, with Downhaul in place of its code generator.
//!
//! Clang's driver alone decides what a command line means. It turns one into jobs, and a `-cc1` job
//! that would generate code writes bitcode instead, which is compiled in this process.
//!
//! Asking for the jobs with `-###` costs a start of clang, which is more than Downhaul saves on a
//! small file. So the command lines that fill a build are known by their [`Shape`], and start clang
//! once.
//!
//! What Downhaul does not support goes back to clang, one job at a time.

mod backend;
mod database;
mod job;
mod messages;
mod passes;
mod shape;
mod source;

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use backend::Backend;
use job::{Job, Listing};
use shape::Shape;

use crate::back_end::Unsupported;
use crate::scratch::Scratch;
use crate::terminal::{report, tell};
use crate::{Failure, files, response, tools};

/// In order of preference. An unnumbered one may be too new, but is the user's own choice.
const CLANGS: [&str; 10] = [
    "clang-22", "clang", "clang-21", "clang-20", "clang-19", "clang-18", "clang-17", "clang-16",
    "clang-15", "clang-14",
];

/// What the driver does as it runs jobs, and not as it lists them.
const DRIVER_ONLY: [&str; 2] = ["-gen-cdb-fragment-path", "-fproc-stat-report"];

/// For `--help`. Their arguments never reach `clap`.
pub fn commands() -> [clap::Command; 2] {
    [
        clap::Command::new("cc").about("Stands in for clang, and generates the code itself"),
        clap::Command::new("c++").about("The same for clang++"),
    ]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

struct Driver<'a> {
    clang: OsString,
    language: Language,
    /// As the user gave them, unless Downhaul's own flags had to be taken out.
    arguments: &'a [OsString],
    /// With response files expanded.
    words: &'a [OsString],
    optimizes_ir: bool,
}

pub fn run(language: Language, arguments: &[OsString]) -> Result<ExitCode, Failure> {
    let mut words = response::expand(arguments)?;
    let (optimizes_ir, count) = (passes::are_replaced(&words), words.len());
    words.retain(|word| !passes::is_own_flag(word));
    let direct: Vec<_> = arguments.iter().filter(|it| !passes::is_own_flag(it)).cloned().collect();
    let is_in_file = count - words.len() > arguments.len() - direct.len();
    let arguments = if is_in_file { &words } else { &direct };
    let driver = Driver { clang: find_clang()?, language, arguments, words: &words, optimizes_ir };
    match Shape::of(&words) {
        Shape::NoCode => Err(driver.hand_over()),
        Shape::OneSource { output, dependency_flags } => {
            driver.compile_one(&output, &dependency_flags)
        }
        Shape::Other => driver.run_jobs(),
    }
}

fn find_clang() -> Result<OsString, Failure> {
    if let Some(chosen) = env::var_os("DOWNHAUL_CLANG").filter(|name| !name.is_empty()) {
        return Ok(chosen);
    }
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let paths = CLANGS.iter().flat_map(|name| {
        folders
            .iter()
            .map(move |folder| folder.join(name).with_extension(env::consts::EXE_EXTENSION))
    });
    paths.map(PathBuf::into_os_string).find(|path| Path::new(path).is_file()).ok_or_else(|| {
        let help = "install clang 14 to 22, or name it in DOWNHAUL_CLANG";
        Failure(format!("error: there is no clang on the PATH\n  = help: {help}"))
    })
}

impl Driver<'_> {
    fn clang(&self) -> Command {
        let mut clang = Command::new(&self.clang);
        clang.args((self.language == Language::Cxx).then_some("--driver-mode=g++"));
        clang
    }

    fn hand_over(&self) -> Failure {
        tools::hand_over(self.clang().args(self.arguments))
    }

    /// What makes a `-cc1` job write the bitcode that Downhaul wants.
    fn added_flags(&self) -> &'static [&'static str] {
        if self.optimizes_ir { &["-emit-llvm-bc", passes::NO_PASSES] } else { &["-emit-llvm-bc"] }
    }

    /// Clang logs its one job to standard output, and then the job writes bitcode there.
    fn compile_one(
        &self,
        output: &Path,
        dependency_flags: &[OsString],
    ) -> Result<ExitCode, Failure> {
        let mut clang = self.clang();
        clang.args(self.arguments).args(dependency_flags);
        clang.args(self.added_flags().iter().flat_map(|flag| ["-Xclang", flag])).args(["-o", "-"]);
        clang.env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", "-");
        let ended = clang.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output();
        let ended = ended.map_err(|error| tools::cannot_run(&self.clang, &error))?;
        let Some((mut job, bitcode)) = Job::first_in(&ended.stdout) else {
            // The driver refused the command line, or is a script that logs nothing.
            return match ended.status.success() {
                true => self.run_jobs(),
                false => Ok(tools::exit_code(&self.clang, ended.status)),
            };
        };
        if !ended.status.success() {
            discard(output);
            return Ok(tools::exit_code(&self.clang, ended.status));
        }
        for flag in self.added_flags() {
            if let Some(added) = job.arguments.iter().rposition(|word| word == flag) {
                job.arguments.remove(added);
            }
        }
        // A configuration file of clang's may have asked for something else.
        match Backend::of(&job, self.words, self.optimizes_ir) {
            Some(backend) if backend.writes_standard_output() => {
                let ended = backend.compile(bitcode, output);
                if !matches!(ended, Ok(ExitCode::SUCCESS)) {
                    discard(output);
                }
                ended
            }
            _ => self.run_jobs(),
        }
    }

    /// Does what the driver would do beside running the jobs. Gives a flag that asks for more.
    fn do_drivers_work(&self) -> Result<Option<&'static str>, Failure> {
        let is_given = |flag: &&str| self.words.iter().any(|word| job::starts_with(word, flag));
        match (DRIVER_ONLY.into_iter().find(is_given), database::path(self.words)) {
            (None, Some(path)) => {
                let mut clang = self.clang();
                clang.args(self.arguments);
                Ok((!database::write(clang, &path)?).then_some("-MJ"))
            }
            (flag, _) => Ok(flag),
        }
    }

    fn run_jobs(&self) -> Result<ExitCode, Failure> {
        let scratch = Scratch::new()?;
        let mut clang = self.clang();
        clang.args(wants_colour().then_some("-fcolor-diagnostics"));
        // The files that jobs pass to one another get their names there.
        clang.env("TMPDIR", scratch.path()).arg("-###").args(self.arguments);
        let listed = clang.output().map_err(|error| tools::cannot_run(&self.clang, &error))?;
        let listing = Listing::parse(&listed.stderr);
        let backends: Vec<_> =
            listing.jobs.iter().map(|it| Backend::of(it, self.words, self.optimizes_ir)).collect();
        if backends.iter().all(Option::is_none) {
            drop(scratch);
            return Err(self.hand_over());
        }

        let is_verbose = self.words.iter().any(|word| word == "-v" || word == "--verbose");
        _ = io::stderr().write_all(&listing.remarks(is_verbose));
        if !listed.status.success() || listing.has_error() {
            return Ok(ExitCode::FAILURE);
        }
        if let Some(flag) = self.do_drivers_work()? {
            backend::announce(&Unsupported(flag.into()).into(), "this command's files")?;
            drop(scratch);
            return Err(self.hand_over());
        }

        // As in clang, a failure stops only the jobs that need its output.
        let (mut code, mut missing) = (None, Vec::<&OsStr>::new());
        for (job, backend) in listing.jobs.iter().zip(backends) {
            if !job.arguments.iter().any(|argument| missing.contains(&argument.as_os_str())) {
                if is_verbose {
                    tell(&job.to_string());
                }
                let output = backend.as_ref().map(Backend::output).or(job.output().map(Into::into));
                let ended = run_job(job, backend, scratch.path()).unwrap_or_else(|failure| {
                    report(&failure.0);
                    ExitCode::FAILURE
                });
                if ended == ExitCode::SUCCESS {
                    continue;
                }
                code.get_or_insert(ended);
                output.iter().for_each(|output| discard(output));
            }
            missing.extend(job.output());
        }
        Ok(code.unwrap_or(ExitCode::SUCCESS))
    }
}

fn run_job(job: &Job, backend: Option<Backend>, scratch: &Path) -> Result<ExitCode, Failure> {
    if let Some(backend) = &backend
        && let Some(reason) = backend.refusal()
    {
        backend.announce(reason)?;
    }
    let Some(backend) = backend.filter(|it| it.refusal().is_none()) else {
        let status = tools::run(&job.program, &job.arguments)?;
        if let Some(code @ 1..) = status.code()
            && !job.is_clang()
        {
            report(&format!("error: {} failed with exit code {code}", job.program.display()));
        }
        return Ok(tools::exit_code(&job.program, status));
    };
    let bitcode = scratch.join("module.bc");
    let status = tools::run(&job.program, &backend.front_end_arguments(&bitcode))?;
    if status.success() {
        return backend.compile(&files::read(&bitcode)?, &backend.output());
    }
    Ok(tools::exit_code(&job.program, status))
}

/// Clang leaves no stale output behind a failure, lest a later step take it for new.
fn discard(output: &Path) {
    if !files::is_standard_stream(output) && output.symlink_metadata().is_ok_and(|it| it.is_file())
    {
        _ = fs::remove_file(output);
    }
}

/// The driver cannot see the terminal while it lists jobs into a pipe.
fn wants_colour() -> bool {
    io::stderr().is_terminal()
        && env::var_os("TERM").is_some_and(|name| name != "dumb")
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
