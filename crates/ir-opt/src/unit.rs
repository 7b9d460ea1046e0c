//! The function that a worker is optimising, with what every pass needs.

use ir::{
    AttributesId, Function, FunctionAttributes, FunctionFlags, FunctionHints, GlobalId, Module,
};

use crate::analysis::alias::Aliasing;
use crate::analysis::bounds::Bounds;
use crate::analysis::flow::Flow;
use crate::analysis::loops::Loops;
use crate::analysis::uses::Uses;
use crate::graph::{Graph, Summary};
use crate::program::library::Library;
use crate::program::{Program, Version};
use crate::ssa::Ssa;

/// How far the module has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Nothing is known of other functions but their declarations.
    Alone,
    Inlining,
    /// Nothing more will be inlined.
    Late,
    /// No pass will look at the result.
    Last,
}

/// A function's place in the module.
#[derive(Clone, Copy)]
pub struct Context<'m> {
    pub module: &'m Module<'m>,
    pub program: &'m Program,
    pub id: GlobalId,
    pub function: &'m Function,
    pub attributes: &'m FunctionAttributes,
    pub stage: Stage,
    /// It calls `setjmp` or its like, so control can come back where no edge leads.
    pub returns_twice: bool,
}

pub struct Unit<'m> {
    pub context: Context<'m>,
    pub graph: Graph<'m>,
    pub flow: Flow,
    pub loops: Loops,
    pub aliasing: Aliasing,
    pub uses: Uses,
    pub ssa: Ssa,
}

impl<'m> Context<'m> {
    pub fn new(module: &'m Module<'m>, program: &'m Program, id: GlobalId, stage: Stage) -> Self {
        let function = module.globals[id].function().expect("only a function is optimised");
        let attributes = module.function_attributes(function.attributes);
        Self { module, program, id, function, attributes, stage, returns_twice: false }
    }

    pub fn has(&self, hints: FunctionHints) -> bool {
        self.attributes.hints.contains(hints)
    }

    pub fn wants_small_code(&self) -> bool {
        self.attributes.flags.intersects(FunctionFlags::OPT_SIZE | FunctionFlags::MIN_SIZE)
    }

    /// False once the limit of rewrites has been reached.
    #[inline]
    pub fn may_rewrite(&self) -> bool {
        self.program.counter.has_room()
    }

    /// Counts a rewrite.
    #[inline]
    pub fn spend(&self, rewrite: &'static str) {
        self.program.counter.count(rewrite, self.id);
    }

    /// Says whether a rewrite may be made, and if so counts it.
    #[inline]
    pub fn allow(&self, rewrite: &'static str) -> bool {
        let may_rewrite = self.may_rewrite();
        self.spend(rewrite);
        may_rewrite
    }

    /// A function that has had its own callees inlined. Whether there is one depends on the order of
    /// the module's functions alone, so this may wait for another worker.
    pub fn finished(&self, id: GlobalId) -> Option<&'m Version> {
        match self.stage {
            Stage::Alone => None,
            Stage::Inlining => self.program.finished_before(id, self.id),
            Stage::Late | Stage::Last => self.program.finished(id),
        }
    }

    /// Only what the linker cannot replace tells more than its declaration does.
    fn exact(&self, id: GlobalId) -> Option<&'m Version> {
        self.program.is_exact(id).then(|| self.finished(id))?
    }

    /// What a call of `id` that has these attributes may do.
    pub fn summary_of(&self, id: GlobalId, call: AttributesId) -> Summary {
        if self.module.function_attributes(call).hints.contains(FunctionHints::STRICT_FLOATS) {
            return Summary::ANYTHING;
        }
        let found = self
            .exact(id)
            .map(|version| version.summary)
            .or(self.library(id, call).map(Library::summary));
        self.program.declared(id).and(found.unwrap_or(Summary::ANYTHING))
    }

    pub fn result_of(&self, id: GlobalId) -> Option<Bounds> {
        self.exact(id)?.result
    }

    /// Whether the functions of the C library may be taken to be what they seem.
    pub fn has_builtins(&self) -> bool {
        self.program.target.has_c_library
            && !self.attributes.strings.iter().any(|(key, _)| key.starts_with("no-builtin"))
    }

    pub fn library(&self, id: GlobalId, call: AttributesId) -> Option<Library> {
        let is_barred =
            || self.module.function_attributes(call).hints.contains(FunctionHints::NO_BUILTIN);
        self.program.library(id).filter(|_| !is_barred() && self.has_builtins())
    }
}

impl<'m> Unit<'m> {
    pub fn new(context: Context<'m>) -> Self {
        let (flow, loops, aliasing, uses, ssa) = Default::default();
        Self { context, graph: Graph::new(context.module), flow, loops, aliasing, uses, ssa }
    }

    pub fn find_loops(&mut self) {
        self.flow.update(&mut self.graph);
        self.loops.update(&self.graph, &self.flow);
    }

    /// Brings each analysis up to date.
    pub fn analyse(&mut self) {
        self.find_loops();
        self.aliasing.update(&self.graph, &self.flow, self.context.returns_twice);
    }
}
