//! What a worker does with a batch of functions: decode them, check them and compile them.

use std::num::NonZeroUsize;

use basis::{OptLevel, Options};
use codegen::{Compiled, Compiler, Source, Workshop};
use ir::verify::Verifier;
use ir::{Bodies, Body, BodyReader, GlobalId, Module};
use target::Target;

use crate::Error;
use crate::times::Times;
use crate::workers::{self, Finished, Worker};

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

struct FunctionWorker<'a> {
    context: &'a Context<'a>,
    reader: Box<dyn BodyReader + 'a>,
    /// As many as the longest batch has had.
    sources: Vec<Source>,
    verifier: Option<Box<Verifier>>,
    compiler: Compiler<'a>,
    times: Times,
}

/// What a worker leaves for that of another module, in the same [session](crate::session).
pub(crate) struct Memory {
    sources: Vec<Source>,
    verifier: Option<Box<Verifier>>,
    workshop: Workshop,
}

/// A module with fewer instructions repays neither threads nor batches.
const FEW_INSTRUCTIONS: u64 = 1000;
/// Buffers that have made more code than this are not kept.
const LITTLE_CODE: usize = 64 << 10;

/// Compiles each function. `sizes` has about how many instructions each has. A small module uses
/// the `memory` that is there, and leaves its own.
pub(crate) fn compile_all(
    context: &Context,
    sizes: &[u32],
    threads: Option<NonZeroUsize>,
    memory: &mut Option<Memory>,
    times: &mut Times,
) -> Result<Vec<Compiled>, Error> {
    let kept = memory.take();
    if workers::total(sizes) >= FEW_INSTRUCTIONS {
        let Finished { products, summaries } =
            workers::run_all(sizes, threads, || FunctionWorker::new(context, None))?;
        summaries.into_iter().for_each(|summary| times.extend(summary.stages));
        return Ok(products);
    }
    let mut worker = FunctionWorker::new(context, kept);
    let mut products: Vec<_> = sizes.iter().map(|_| Compiled::default()).collect();
    for (function, product) in context.functions.chunks(1).zip(products.chunks_mut(1)) {
        worker.compile_or_blame(function, product)?;
    }
    let FunctionWorker { sources, verifier, compiler, times: own, .. } = worker;
    times.extend(own.stages.into_iter().chain(compiler.times()));
    let code = products.iter().flat_map(|it| &it.function).map(|it| it.bytes.len());
    if code.sum::<usize>() <= LITTLE_CODE {
        *memory = Some(Memory { sources, verifier, workshop: compiler.into_workshop() });
    }
    Ok(products)
}

impl<'a> FunctionWorker<'a> {
    fn new(context: &'a Context<'a>, memory: Option<Memory>) -> Self {
        let &Context { module, bodies, target, options, .. } = context;
        let (sources, verifier, compiler) = match memory {
            Some(Memory { sources, verifier, workshop }) => {
                (sources, verifier, Compiler::resume(module, target, options, workshop))
            }
            None => {
                let verifier = context.verify.then(Box::default);
                (Vec::new(), verifier, Compiler::new(module, target, options))
            }
        };
        let (reader, times) = (bodies.reader(module), Times::new(options.time_passes));
        Self { context, reader, sources, verifier, compiler, times }
    }

    /// The error of a batch reaches the user only if none of its functions fails alone.
    fn compile_or_blame(
        &mut self,
        functions: &[GlobalId],
        results: &mut [Compiled],
    ) -> Result<(), Error> {
        Error::catch(|| self.compile(functions, results).map_err(Error::new))
            .map_err(|error| error.blame(self.context.module, functions[0]))
    }

    fn compile(&mut self, functions: &[GlobalId], results: &mut [Compiled]) -> ir::Result<()> {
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
        self.compiler.compile(batch, results)
    }
}

impl Worker for FunctionWorker<'_> {
    type Product = Compiled;
    type Summary = Times;

    fn run(&mut self, batch: &[usize]) -> Result<Vec<Compiled>, Error> {
        let functions: Vec<_> = batch.iter().map(|&job| self.context.functions[job]).collect();
        let mut results: Vec<_> = functions.iter().map(|_| Compiled::default()).collect();
        self.compile_or_blame(&functions, &mut results).map(|()| results)
    }

    fn finish(mut self) -> Times {
        self.times.extend(self.compiler.times());
        self.times
    }
}
