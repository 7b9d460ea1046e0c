//! What a worker does with a batch of functions: decode them, check them and compile them.

use basis::{OptLevel, Options};
use codegen::{Compiled, Compiler, Source};
use ir::verify::Verifier;
use ir::{Bodies, Body, BodyReader, GlobalId, Module};
use target::Target;

use crate::Error;
use crate::times::Times;
use crate::workers::Worker;

/// What all workers share.
pub(crate) struct Context<'a> {
    pub module: &'a Module<'a>,
    pub bodies: &'a dyn Bodies,
    pub target: &'a dyn Target,
    pub options: &'a Options,
    pub verify: bool,
    /// The function of each job.
    pub functions: &'a [GlobalId],
}

pub(crate) struct FunctionWorker<'a> {
    context: &'a Context<'a>,
    reader: Box<dyn BodyReader + 'a>,
    /// As many as the longest batch has had.
    sources: Vec<Source>,
    verifier: Option<Verifier>,
    compiler: Compiler<'a>,
    times: Times,
}

impl<'a> FunctionWorker<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let &Context { module, bodies, target, options, .. } = context;
        Self {
            context,
            reader: bodies.reader(module),
            sources: Vec::new(),
            verifier: context.verify.then(Verifier::default),
            compiler: Compiler::new(module, target, options),
            times: Times::new(options.time_passes),
        }
    }

    fn compile(&mut self, functions: &[GlobalId]) -> ir::Result<Vec<Compiled>> {
        let &Context { module, options, .. } = self.context;
        let wants_branch_weights = options.opt_level > OptLevel::O0;
        let blank = |&id| Source { id, body: Body { wants_branch_weights, ..Body::default() } };
        self.sources.extend(functions.iter().skip(self.sources.len()).map(blank));
        let batch = &mut self.sources[..functions.len()];
        for (source, &id) in batch.iter_mut().zip(functions) {
            source.id = id;
            self.times.measure("decode", || self.reader.read(id, &mut source.body))?;
        }
        if let Some(verifier) = &mut self.verifier {
            let verify = |it: &Source| verifier.verify_body(module, it.id, &it.body);
            self.times.measure("verify", || batch.iter().try_for_each(verify))?;
        }
        let mut results: Vec<_> = functions.iter().map(|_| Compiled::default()).collect();
        self.compiler.compile(batch, &mut results)?;
        Ok(results)
    }
}

impl Worker for FunctionWorker<'_> {
    type Product = Compiled;
    type Summary = Times;

    fn run(&mut self, batch: &[usize]) -> Result<Vec<Compiled>, Error> {
        let functions: Vec<_> = batch.iter().map(|&job| self.context.functions[job]).collect();
        // The error of a batch reaches the user only if none of its functions fails alone.
        Error::catch(|| self.compile(&functions).map_err(Error::new))
            .map_err(|error| error.blame(self.context.module, functions[0]))
    }

    fn finish(mut self) -> Times {
        self.times.extend(self.compiler.times());
        self.times
    }
}
