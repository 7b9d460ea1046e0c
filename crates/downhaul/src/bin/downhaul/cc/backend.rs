//! Takes over the code generation of a `clang -cc1` job, or hands it back.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, ptr};

use super::job::Job;
use super::messages::Messages;
use super::passes;
use super::source::Source;
use crate::back_end::Unsupported;
use crate::back_end::clang::{Line, Request};
use crate::back_end::fallback::{self, Reason};
use crate::scratch::Scratch;
use crate::{Failure, files, jobserver, terminal, tools};

pub struct Backend<'a> {
    job: &'a Job,
    /// Where among the job's arguments `-emit-obj` or `-S` is.
    action: usize,
    output: usize,
    /// Where the input is, and the name of its language.
    input: Option<(usize, usize)>,
    request: Result<Request, Reason>,
    optimizes_ir: bool,
    source: Source,
}

impl<'a> Backend<'a> {
    /// `None` for a job that generates no code. `words` are what the user gave the driver.
    pub fn of(job: &'a Job, words: &[OsString], optimizes_ir: bool) -> Option<Self> {
        if job.arguments.first().is_none_or(|mode| mode != "-cc1") {
            return None;
        }
        let line = Line::parse(&job.arguments);
        let value_of = |name| Some(line.last(name).filter(|it| it.separate.is_some())?.index + 1);
        let input = line.input.and_then(|word| job.arguments.element_offset(word));
        Some(Self {
            job,
            optimizes_ir,
            action: line.code_action()?.0,
            output: value_of("o")?,
            input: input.zip(value_of("x")),
            request: line.request().map_err(|flag| blame(flag, &line, words)),
            source: Source::of(&line),
        })
    }

    pub fn output(&self) -> PathBuf {
        self.source.resolve(self.job.arguments[self.output].as_ref())
    }

    pub fn writes_standard_output(&self) -> bool {
        files::is_standard_stream(&self.output())
    }

    /// Why the job's flags are more than Downhaul can meet, if they are.
    pub fn refusal(&self) -> Option<&Reason> {
        self.request.as_ref().err()
    }

    /// Says that clang compiles the file, unless that is forbidden.
    pub fn announce(&self, reason: &Reason) -> Result<(), Failure> {
        announce(reason, &files::name_of(&self.source.name))
    }

    /// The arguments that make the job stop at bitcode.
    pub fn front_end_arguments(&self, bitcode: &Path) -> Vec<OsString> {
        let mut arguments = self.arguments_for_bitcode(bitcode);
        arguments.extend(self.optimizes_ir.then(|| passes::NO_PASSES.into()));
        arguments
    }

    fn arguments_for_bitcode(&self, bitcode: &Path) -> Vec<OsString> {
        let mut arguments = self.job.arguments.clone();
        arguments[self.action] = "-emit-llvm-bc".into();
        arguments[self.output] = bitcode.into();
        arguments
    }

    /// Takes what the front end wrote.
    pub fn compile(&self, bitcode: &[u8], output: &Path) -> Result<ExitCode, Failure> {
        let line = Line::parse(&self.job.arguments);
        if !self.optimizes_ir || !passes::are_needed(&line, bitcode) {
            return self.generate(bitcode, self.optimizes_ir, output).map(|()| ExitCode::SUCCESS);
        }
        let scratch = Scratch::new()?;
        let [raw, optimized] = ["raw.bc", "module.bc"].map(|name| scratch.path().join(name));
        files::write(&raw, bitcode)?;
        let mut arguments = self.arguments_for_bitcode(&optimized);
        let is_input = |word: &OsString| line.input.is_some_and(|input| ptr::eq(word, input));
        if let Some(input) = self.job.arguments.iter().position(is_input) {
            arguments.splice(input..=input, ["-x".into(), "ir".into(), raw.into()]);
        }
        let status = tools::run(&self.job.program, &arguments)?;
        if status.success() {
            self.generate(&files::read(&optimized)?, false, output)?;
        }
        Ok(tools::exit_code(&self.job.program, status))
    }

    fn generate(&self, bitcode: &[u8], is_raw: bool, output: &Path) -> Result<(), Failure> {
        let request = match &self.request {
            Ok(request) => request,
            Err(reason) => {
                self.announce(reason)?;
                return self.hand_back(bitcode, is_raw, output).map(|said| pass_on(&said));
            }
        };
        let mut options = request.options.clone();
        options.optimize_ir = is_raw;
        let result = jobserver::compile(bitcode, &options);
        let reason = result.as_ref().err().and_then(Reason::of).filter(|_| !fallback::is_strict());
        let messages = Messages { source: &self.source, policy: &request.warnings };
        let compiled = match (messages.judge(result), reason) {
            // Whether the program or Downhaul is at fault shows in whether clang can do better.
            (Err(Failure(own)), Some(reason)) => {
                let both = |Failure(said)| Failure(format!("{own}note: clang fails too:\n{said}"));
                let said = self.hand_back(bitcode, is_raw, output).map_err(both)?;
                return self.announce(&reason).map(|()| pass_on(&said));
            }
            (judged, _) => judged?,
        };
        for (path, bytes) in request.side_files.of(&compiled) {
            files::write(&self.source.resolve(path), bytes)?;
        }
        // Clang makes a new file, and so leaves an old one's other names their content.
        if output
            .symlink_metadata()
            .is_ok_and(|old| old.is_file() && crate::host::may_have_links(&old))
        {
            _ = fs::remove_file(output);
        }
        files::write(output, &compiled.bytes)
    }

    /// Has clang generate the code of its own bitcode, and gives what it said. Starting again from
    /// the source would repeat its warnings, and find standard input empty.
    fn hand_back(&self, bitcode: &[u8], is_raw: bool, output: &Path) -> Result<Vec<u8>, Failure> {
        let (input, language) =
            self.input.ok_or_else(|| Failure("error: clang's job names no input".into()))?;
        let scratch = Scratch::new()?;
        let module = scratch.path().join("module.bc");
        files::write(&module, bitcode)?;
        let mut arguments = self.job.arguments.clone();
        (arguments[language], arguments[input]) = ("ir".into(), module.into());
        arguments[self.output] = output.into();
        arguments.extend((!is_raw).then(|| passes::NO_PASSES.into()));
        tools::run_quietly(&self.job.program, &arguments)
    }
}

pub fn announce(reason: &Reason, input: &str) -> Result<(), Failure> {
    if fallback::is_strict() {
        return Err(Failure(reason.error("clang")));
    }
    terminal::report(&reason.note(input, "clang"));
    Ok(())
}

fn pass_on(said: &[u8]) {
    _ = io::stderr().write_all(said);
}

/// The driver derives many of a job's flags from the target, or from flags of other names.
fn blame(unsupported: Unsupported, line: &Line, words: &[OsString]) -> Reason {
    let triple = line.triple();
    let flag = &unsupported.0;
    let stem = flag.trim_start_matches("-mllvm ").split(['=', ' ']).next().unwrap_or_default();
    match Reason::of_target(&triple) {
        Some(reason) => reason,
        None if words.iter().any(|word| word.to_string_lossy().contains(stem)) => {
            unsupported.into()
        }
        None => Reason(format!(
            "Downhaul does not support `{triple}` with these flags, from which clang derives `{flag}`"
        )),
    }
}
