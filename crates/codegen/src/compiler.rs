//! The pipeline of one worker.

use std::time::Duration;

use ir::{Body, Error, GlobalId, Module, Result};

use crate::{Machine, Options};

/// What becomes of one function.
pub struct Compiled {
    /// `None` under `stop_after`.
    pub function: Option<mc::Function>,
    /// The MIR after the stage that `stop_after` names.
    pub mir: String,
    /// The MIR after each stage, under `print_after_all`.
    pub trace: String,
}

pub struct Compiler<'a> {
    options: &'a Options,
}

impl<'a> Compiler<'a> {
    pub fn new(_: &'a Module<'a>, _: &'a dyn Machine, options: &'a Options) -> Self {
        Self { options }
    }

    pub fn compile(&mut self, _: GlobalId, _: &Body) -> Result<Compiled> {
        Err(Error::new(format!("cannot compile functions for `{}`", self.options.triple)))
    }

    /// Each stage's name, and its time over all functions.
    pub fn times(&self) -> Vec<(&'static str, Duration)> {
        Vec::new()
    }
}
