//! Takes over the code generation of a `clang -cc1` job.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, ptr};

use downhaul::Options;

use super::job::Job;
use super::messages::Messages;
use super::passes;
use super::source::Source;
use crate::back_end::Unsupported;
use crate::back_end::clang::{Line, Request};
use crate::back_end::warnings::Policy;
use crate::scratch::Scratch;
use crate::{Failure, files, jobserver, tools};

pub struct Backend<'a> {
    job: &'a Job,
    /// Where among the job's arguments `-emit-obj` or `-S` is.
    action: usize,
    output: usize,
    options: Options,
    warnings: Policy,
    source: Source,
}

impl<'a> Backend<'a> {
    /// `None` for a job that generates no code.
    pub fn of(job: &'a Job, optimizes_ir: bool) -> Result<Option<Self>, Unsupported> {
        if job.arguments.first().is_none_or(|mode| mode != "-cc1") {
            return Ok(None);
        }
        let line = Line::parse(&job.arguments);
        let output = line.last("o").filter(|flag| flag.separate.is_some());
        let (Some((action, request)), Some(output)) = (line.request()?, output) else {
            return Ok(None);
        };
        let Request { mut options, warnings, .. } = request;
        options.optimize_ir = optimizes_ir;
        let source = Source::of(&line);
        Ok(Some(Self { job, action, output: output.index + 1, options, warnings, source }))
    }

    pub fn output(&self) -> PathBuf {
        self.source.resolve(self.job.arguments[self.output].as_ref())
    }

    pub fn writes_standard_output(&self) -> bool {
        files::is_standard_stream(&self.output())
    }

    /// The arguments that make the job stop at bitcode.
    pub fn front_end_arguments(&self, bitcode: &Path) -> Vec<OsString> {
        let mut arguments = self.arguments_for_bitcode(bitcode);
        arguments.extend(self.options.optimize_ir.then(|| passes::NO_PASSES.into()));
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
        if !self.options.optimize_ir || !passes::are_needed(&line, bitcode) {
            return self.generate(bitcode, &self.options, output).map(|()| ExitCode::SUCCESS);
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
            let mut options = self.options.clone();
            options.optimize_ir = false;
            self.generate(&files::read(&optimized)?, &options, output)?;
        }
        Ok(tools::exit_code(&self.job.program, status))
    }

    fn generate(&self, bitcode: &[u8], options: &Options, output: &Path) -> Result<(), Failure> {
        let messages = Messages { source: &self.source, policy: &self.warnings };
        let compiled = messages.judge(jobserver::compile(bitcode, options))?;
        // Clang makes a new file, and so leaves an old one's other names their content.
        if output
            .symlink_metadata()
            .is_ok_and(|old| old.is_file() && crate::host::may_have_links(&old))
        {
            _ = fs::remove_file(output);
        }
        files::write(output, &compiled.bytes)
    }
}
