//! Takes over the code generation of a `clang -cc1` job.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use downhaul::Options;

use super::job::Job;
use super::messages::Messages;
use super::source::Source;
use crate::back_end::Unsupported;
use crate::back_end::clang::{Line, Request};
use crate::back_end::warnings::Policy;
use crate::{Failure, files, jobserver};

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
    pub fn of(job: &'a Job) -> Result<Option<Self>, Unsupported> {
        if job.arguments.first().is_none_or(|mode| mode != "-cc1") {
            return Ok(None);
        }
        let line = Line::parse(&job.arguments);
        let output = line.last("o").filter(|flag| flag.separate.is_some());
        let (Some((action, request)), Some(output)) = (line.request()?, output) else {
            return Ok(None);
        };
        let Request { options, warnings, .. } = request;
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
        let mut arguments = self.job.arguments.clone();
        arguments[self.action] = "-emit-llvm-bc".into();
        arguments[self.output] = bitcode.into();
        arguments
    }

    pub fn compile(&self, bitcode: &[u8], output: &Path) -> Result<(), Failure> {
        let messages = Messages { source: &self.source, policy: &self.warnings };
        let compiled = messages.judge(jobserver::compile(bitcode, &self.options))?;
        // Clang makes a new file, and so leaves an old one's other names their content.
        if output.symlink_metadata().is_ok_and(|old| old.is_file() && old.nlink() > 1) {
            _ = fs::remove_file(output);
        }
        files::write(output, &compiled.bytes)
    }
}
