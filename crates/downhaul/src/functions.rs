//! What a worker does with one function: decode it, check it and compile it.

use codegen::{Compiled, Compiler, Machine, OptLevel, Options};
use ir::verify::Verifier;
use ir::{Bodies, Body, BodyReader, GlobalId, Module};

use crate::Error;
use crate::times::Times;
use crate::workers::Worker;

/// What all workers share.
pub(crate) struct Context<'a> {
    pub module: &'a Module<'a>,
    pub bodies: &'a dyn Bodies,
    pub machine: &'a dyn Machine,
    pub options: &'a Options,
    pub verify: bool,
    /// The function of each job.
    pub functions: &'a [GlobalId],
}

pub(crate) struct FunctionWorker<'a> {
    context: &'a Context<'a>,
    reader: Box<dyn BodyReader + 'a>,
    body: Body,
    verifier: Option<Verifier>,
    compiler: Compiler<'a>,
    times: Times,
}

impl<'a> FunctionWorker<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let &Context { module, bodies, machine, options, .. } = context;
        Self {
            context,
            reader: bodies.reader(module),
            body: Body {
                wants_branch_weights: options.opt_level > OptLevel::O0,
                ..Body::default()
            },
            verifier: context.verify.then(Verifier::default),
            compiler: Compiler::new(module, machine, options),
            times: Times::new(options.time_passes),
        }
    }

    fn compile(&mut self, function: GlobalId) -> ir::Result<Compiled> {
        self.times.measure("decode", || self.reader.read(function, &mut self.body))?;
        if let Some(verifier) = &mut self.verifier {
            let module = self.context.module;
            self.times.measure("verify", || verifier.verify_body(module, function, &self.body))?;
        }
        self.compiler.compile(function, &self.body)
    }
}

impl Worker for FunctionWorker<'_> {
    type Product = Compiled;
    type Summary = Times;

    fn run(&mut self, job: usize) -> Result<Compiled, Error> {
        let function = self.context.functions[job];
        Error::catch(|| self.compile(function).map_err(Error::new))
            .map_err(|error| error.blame(self.context.module, function))
    }

    fn finish(mut self) -> Times {
        self.times.extend(self.compiler.times());
        self.times
    }
}
