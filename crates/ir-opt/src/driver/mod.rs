//! Takes a module through the three phases, each on all the workers.
//!
//! 1. *Prepare*: each body is read, and simplified alone.
//! 2. *Inline*: each function that is needed takes in its callees, in a fixed [order].
//! 3. *Finish*: each that is still needed gets the loop passes, and becomes a body again.
//!
//! The module changes only between phases. A function sees another's second version only if that
//! comes earlier in the order, and then waits for it, so no result depends on the workers' timing.

mod link;
mod needs;
mod order;

use cranelift_entity::SecondaryMap;
use ir::verify::Verifier;
use ir::{Bodies, Body, BodyReader, FunctionAttributes, GlobalId, Linkage, Module};

use crate::pipeline::Optimizer;
use crate::program::{CpuHas, Program, Reference, Target, Version};
use crate::unit::Stage;
use needs::Needs;

pub struct Settings<'a> {
    pub target: Target,
    pub cpu_has: CpuHas,
    /// The bytes of a vector register in a function with these attributes, or zero.
    pub vector_bytes: &'a dyn Fn(&FunctionAttributes) -> u32,
    /// Checks each body of the input.
    pub verify: bool,
    /// Makes no more rewrites than this. There must then be one worker.
    pub limit: Option<u64>,
    /// A function to keep even if nothing uses it.
    pub also_needed: Option<GlobalId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Any,
    /// Jobs start one at a time in their order, as one may wait for an earlier one.
    Given,
}

/// The caller's threads.
pub trait Workers {
    type Error;

    /// Runs `job` for each of `functions`, whose sizes are in instructions, and gives the results in
    /// their order. Each thread has a state of its own.
    fn run<State, Product: Send>(
        &mut self,
        phase: (&Module, &'static str, Order),
        functions: &[(GlobalId, u32)],
        new_state: impl Fn() -> State + Sync,
        job: impl Fn(&mut State, GlobalId) -> ir::Result<Product> + Sync,
    ) -> Result<Vec<Product>, Self::Error>;
}

/// The new bodies of a module.
pub struct Optimized {
    bodies: SecondaryMap<GlobalId, Option<Box<Body>>>,
    /// With a limit: how many rewrites were made, and the kind and the function of the last.
    pub rewrites: (u64, Option<(&'static str, GlobalId)>),
}

fn references_of(version: Option<&Version>) -> &[Reference] {
    version.map_or(&[], |version| &version.references)
}

/// Optimises a module that has been verified, and that was read with its hints.
pub fn optimize<W: Workers>(
    module: &mut Module,
    bodies: &dyn Bodies,
    settings: &Settings,
    workers: &mut W,
) -> Result<Optimized, W::Error> {
    let mut program = Program::new(
        module,
        (settings.target, settings.cpu_has.clone()),
        settings.limit,
        settings.vector_bytes,
    );
    let defined = module
        .globals
        .iter()
        .filter_map(|(id, global)| Some((id, global.function()?.size_estimate?)));
    let defined: Vec<_> = defined.collect();
    let ids: Vec<_> = defined.iter().map(|it| it.0).collect();
    prepare(module, &mut program, (bodies, settings.verify), &defined, workers)?;

    let needs = Needs::find(module, settings.also_needed, |id| references_of(program.prepared(id)));
    let order = order::bottom_up(&needs.among(&ids), |id| references_of(program.prepared(id)));
    program.survey(module, &order, |id| needs.is_exposed[id]);
    let (shared, known) = (&*module, &program);
    let sized = |id, version: Option<&Version>| Some((id, version?.code.nodes.len() as u32));
    let jobs: Vec<_> = order.iter().filter_map(|&id| sized(id, known.prepared(id))).collect();
    let new_state = || Optimizer::new(shared, known, jobs[0].0, Stage::Inlining);
    workers.run(
        (shared, "optimize-ir: inline", Order::Given),
        &jobs,
        new_state,
        |optimizer, id| {
            known.finish(id, |prepared| optimizer.inline(id, prepared));
            Ok(())
        },
    )?;
    program.forget_prepared();

    let is_emitted = |&id: &GlobalId| module.globals[id].linkage != Linkage::AvailableExternally;
    let needs = Needs::find(module, settings.also_needed, |id| {
        references_of(program.finished(id).filter(|_| is_emitted(&id)))
    });
    let jobs: Vec<_> = needs
        .among(&ids)
        .into_iter()
        .filter(is_emitted)
        .filter_map(|id| sized(id, program.finished(id)))
        .collect();
    let new_state = || Optimizer::new(shared, &program, jobs[0].0, Stage::Late);
    let finish = |optimizer: &mut Optimizer, id| {
        Ok(program.finished(id).map(|it| optimizer.finish(id, it)).unwrap_or_default())
    };
    let results =
        workers.run((shared, "optimize-ir: finish", Order::Any), &jobs, new_state, finish)?;

    let references =
        |id| jobs.binary_search_by_key(&id, |job| job.0).map_or(&[][..], |at| &results[at].1);
    let needs = Needs::find(module, settings.also_needed, references);
    let exported = jobs.iter().zip(results).map(|(job, result)| (job.0, result.0));
    let bodies = link::link(module, &needs, exported.filter(|it| needs.is_needed[it.0]).collect());
    Ok(Optimized { bodies, rewrites: program.counter.made() })
}

/// The first phase. After it, all debug nodes are the module's, so that a body can move.
fn prepare<W: Workers>(
    module: &mut Module,
    program: &mut Program,
    (bodies, verify): (&dyn Bodies, bool),
    functions: &[(GlobalId, u32)],
    workers: &mut W,
) -> Result<(), W::Error> {
    let (shared, known) = (&*module, &*program);
    let new_state = || {
        let body = Body { wants_branch_weights: true, ..Body::default() };
        (
            bodies.reader(shared),
            body,
            Verifier::default(),
            Optimizer::new(shared, known, functions[0].0, Stage::Alone),
        )
    };
    let prepared = workers.run(
        (shared, "optimize-ir: prepare", Order::Any),
        functions,
        new_state,
        |(reader, body, verifier, optimizer), id| {
            reader.read(id, body)?;
            if verify {
                verifier.verify_body(shared, id, body)?;
            }
            Ok((optimizer.prepare(id, body), body.debug.nodes.clone()))
        },
    )?;
    for (&(id, _), (mut version, nodes)) in functions.iter().zip(prepared) {
        if module.debug.is_present() {
            version.code.rename_debug_nodes(module.debug.nodes.absorb(&nodes));
        }
        program.set_prepared(id, version);
    }
    Ok(())
}

impl Bodies for Optimized {
    fn reader<'r>(&'r self, _: &'r Module<'r>) -> Box<dyn BodyReader + 'r> {
        Box::new(self)
    }
}

impl BodyReader for &Optimized {
    fn read(&mut self, function: GlobalId, body: &mut Body) -> ir::Result<()> {
        *body = self.bodies[function]
            .as_deref()
            .ok_or_else(|| ir::Error::new("this function has no body"))?
            .clone();
        Ok(())
    }
}
