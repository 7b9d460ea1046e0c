//! Runs the IR optimiser on the workers.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Instant;

use basis::Arch;
use ir::{Bodies, Diagnostic, FunctionAttributes, FunctionFlags, GlobalId, Module};
use ir_opt::{Optimized, Order, Settings};
use target::Target;

use crate::times::Times;
use crate::workers::{self, Worker};
use crate::{Error, Options};

struct Threads<'a> {
    limit: Option<NonZeroUsize>,
    times: &'a mut Times,
}

/// One thread's share of a phase.
struct Share<'a, State, Job> {
    module: &'a Module<'a>,
    functions: &'a [(GlobalId, u32)],
    state: State,
    job: &'a Job,
    start: Instant,
}

impl<State, Product: Send, Job> Worker for Share<'_, State, Job>
where
    Job: Fn(&mut State, GlobalId) -> ir::Result<Product>,
{
    type Product = Product;
    type Summary = std::time::Duration;

    fn run(&mut self, batch: &[usize]) -> Result<Vec<Product>, Error> {
        let run = |&job: &usize| {
            let id = self.functions[job].0;
            Error::catch(|| (self.job)(&mut self.state, id).map_err(Error::new))
                .map_err(|error| error.blame(self.module, id))
        };
        batch.iter().map(run).collect()
    }

    fn finish(self) -> Self::Summary {
        self.start.elapsed()
    }
}

impl ir_opt::Workers for Threads<'_> {
    type Error = Error;

    fn run<State, Product: Send>(
        &mut self,
        (module, phase, order): (&Module, &'static str, Order),
        functions: &[(GlobalId, u32)],
        new_state: impl Fn() -> State + Sync,
        job: impl Fn(&mut State, GlobalId) -> ir::Result<Product> + Sync,
    ) -> Result<Vec<Product>, Error> {
        if functions.is_empty() {
            return Ok(Vec::new());
        }
        let sizes: Vec<_> = functions.iter().map(|function| function.1).collect();
        let new_worker =
            || Share { module, functions, state: new_state(), job: &job, start: Instant::now() };
        let finished = match order {
            Order::Any => workers::run_all(&sizes, self.limit, new_worker)?,
            Order::Given => workers::run_in_order(&sizes, self.limit, new_worker)?,
        };
        self.times.extend(finished.summaries.into_iter().map(|time| (phase, time)));
        Ok(finished.products)
    }
}

/// Changes the module, and gives its new bodies.
pub(crate) fn run(
    (module, bodies): (&mut Module, &dyn Bodies),
    (target, arch): (&dyn Target, Arch),
    (choices, also_needed): (&Options, Option<GlobalId>),
    times: &mut Times,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Optimized, Error> {
    if module.types.data_layout().has_spaces() {
        let message = "the IR optimiser does not support targets whose pointers differ in width";
        return Err(Error::new(ir::Error::new(message).with_help("optimise in the front end")));
    }
    // The code generator reports what is wrong with a function's attributes.
    let rules = |attributes: &FunctionAttributes| {
        target.generator(attributes).ok().map(|it| it.lowering.rules())
    };
    let vector_bytes = |attributes: &FunctionAttributes| {
        let has_vectors = rules(attributes).is_some_and(|rules| rules.has_type(mir::Ty::V4S32));
        if has_vectors && !attributes.flags.contains(FunctionFlags::NO_IMPLICIT_FLOAT) {
            16
        } else {
            0
        }
    };
    let has_unaligned_access =
        rules(&FunctionAttributes::default()).is_some_and(|it| it.min_align[it.word.index()] == 1);
    let table = target.features();
    let cpu_has =
        Arc::new(|cpu: &str, name: &str| table.cpu(cpu).is_some_and(|set| table.has(&set, name)));
    let target = ir_opt::Target {
        has_c_library: choices.simplify_library_calls,
        loads_quiet_floats: arch == Arch::I686,
        has_unaligned_access,
    };
    let limit = choices.optimize_ir_limit;
    let settings = Settings {
        target,
        cpu_has,
        vector_bytes: &vector_bytes,
        verify: choices.verify,
        limit,
        also_needed,
    };
    let threads = if limit.is_some() { Some(NonZeroUsize::MIN) } else { choices.threads };
    let optimized =
        ir_opt::optimize(module, bodies, &settings, &mut Threads { limit: threads, times })?;
    if let (Some(limit), (made, last)) = (limit, optimized.rewrites) {
        let message = match last {
            Some((rewrite, _)) if made == limit => {
                format!("the IR optimiser stopped after rewrite {made}: {rewrite}")
            }
            _ => format!("the IR optimiser made {made} rewrites"),
        };
        let error = ir::Error::new(message);
        let error = last
            .filter(|_| made == limit)
            .into_iter()
            .fold(error, |error, it| module.blame(it.1, error));
        diagnostics.push(Diagnostic::warning("optimize-ir-limit", error));
    }
    Ok(optimized)
}
