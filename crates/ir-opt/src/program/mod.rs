//! What is known of the module as a whole, and the functions between phases.

mod counter;
pub mod library;
mod traits;

use std::sync::{Arc, OnceLock};

use ir::{BlockId, Constant, FunctionAttributes, Global, GlobalId, GlobalKind, Linkage, Module};
use rustc_hash::FxHashMap;

pub use traits::Traits;

use crate::analysis::bounds::Bounds;
use crate::analysis::summary;
use crate::graph::{Code, Summary};
use crate::intrinsics::Callee;
use counter::Counter;
use library::Library;

/// What passes need to know of the target, beside the data layout.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// To load a float and store it again may change its bits, as on the x87.
    pub loads_quiet_floats: bool,
    pub has_unaligned_access: bool,
    /// A function that is named like one of the C library is that one.
    pub has_c_library: bool,
}

/// Says whether a CPU has a feature, by their names.
pub type CpuHas = Arc<dyn Fn(&str, &str) -> bool + Send + Sync>;

/// The uses that a function makes of one global.
#[derive(Clone, Copy)]
pub struct Reference {
    pub global: GlobalId,
    /// How many calls name it.
    pub calls: u32,
    /// Its address is used for more than those.
    pub is_taken: bool,
    /// It may be written, here or wherever its address goes.
    pub may_change: bool,
}

/// A function between two phases.
pub(crate) struct Version {
    /// Its blocks are in reverse postorder, and it holds nothing unused.
    pub code: Code,
    pub traits: Traits,
    pub references: Vec<Reference>,
    pub summary: Summary,
    pub result: Option<Bounds>,
    /// No pass may touch it, but to inline what must be.
    pub is_kept: bool,
}

/// What is known of one global.
#[derive(Clone)]
struct Entry {
    callee: Callee,
    library: Option<Library>,
    declared: Summary,
    /// Whatever definition the program gets does what this module's does.
    is_known: bool,
    /// The program gets this very definition.
    is_exact: bool,
    initializer: Option<ir::Value>,
    is_lasting: bool,
    sole_caller: Option<GlobalId>,
    /// Its place in the second phase.
    position: u32,
    vector_bytes: u32,
}

pub(crate) struct Program {
    pub target: Target,
    pub cpu_has: CpuHas,
    pub counter: Counter,
    entries: Vec<Entry>,
    addressed_blocks: FxHashMap<GlobalId, Vec<BlockId>>,
    prepared: Vec<Option<Version>>,
    /// A cell that holds nothing is that of a function which is not needed, or whose job failed.
    finished: Vec<OnceLock<Option<Version>>>,
}

fn at(id: GlobalId) -> usize {
    id.as_u32() as usize
}

impl Entry {
    fn new(module: &Module, global: &Global, is_interposable: bool) -> Self {
        let is_exact = match global.linkage {
            Linkage::External => global.dso_local || !is_interposable,
            linkage => matches!(linkage, Linkage::Internal | Linkage::Private),
        };
        let is_known = is_exact || global.is_odr || global.linkage == Linkage::AvailableExternally;
        let (initializer, is_lasting) = match global.kind {
            GlobalKind::Variable { initializer, constant }
                if is_known && !global.is_externally_initialized =>
            {
                (initializer, constant)
            }
            _ => (None, false),
        };
        let has_body = global.function().is_some_and(|function| function.size_estimate.is_some());
        Self {
            callee: Callee::of(module, global),
            library: Library::of(module, global),
            declared: summary::of_declaration(module, global),
            is_known: is_known && has_body,
            is_exact: is_exact && has_body,
            initializer,
            is_lasting,
            sole_caller: None,
            position: u32::MAX,
            vector_bytes: 0,
        }
    }
}

impl Program {
    pub fn new(
        module: &Module,
        (target, cpu_has): (Target, CpuHas),
        limit: Option<u64>,
        find_vector_bytes: &dyn Fn(&FunctionAttributes) -> u32,
    ) -> Self {
        let is_interposable = module.int_flag("SemanticInterposition") != 0;
        let mut vector_bytes = FxHashMap::default();
        let entry = |global: &Global| {
            let mut entry = Entry::new(module, global, is_interposable);
            if let Some(function) = global.function().filter(|it| it.size_estimate.is_some()) {
                let id = module.attributes[function.attributes].function;
                entry.vector_bytes = *vector_bytes
                    .entry(id)
                    .or_insert_with(|| find_vector_bytes(&module.function_attributes[id]));
            }
            entry
        };
        let mut addressed_blocks = FxHashMap::<_, Vec<_>>::default();
        for (_, constant) in &module.constants.entries {
            if let Constant::BlockAddress { function, block } = *constant {
                addressed_blocks.entry(function).or_default().push(block);
            }
        }
        Self {
            target,
            cpu_has,
            counter: Counter::new(limit),
            entries: module.globals.values().map(entry).collect(),
            addressed_blocks,
            prepared: module.globals.keys().map(|_| None).collect(),
            finished: module.globals.keys().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn callee(&self, id: GlobalId) -> Callee {
        self.entries[at(id)].callee
    }

    pub fn library(&self, id: GlobalId) -> Option<Library> {
        self.entries[at(id)].library
    }

    pub fn declared(&self, id: GlobalId) -> Summary {
        self.entries[at(id)].declared
    }

    pub fn is_known(&self, id: GlobalId) -> bool {
        self.entries[at(id)].is_known
    }

    pub fn is_exact(&self, id: GlobalId) -> bool {
        self.entries[at(id)].is_exact
    }

    pub fn initializer(&self, id: GlobalId) -> Option<ir::Value> {
        self.entries[at(id)].initializer
    }

    /// The value of a variable that never changes.
    pub fn lasting_value(&self, id: GlobalId) -> Option<ir::Value> {
        self.initializer(id).filter(|_| self.entries[at(id)].is_lasting)
    }

    /// The function that holds the one use of an internal function, which is a call.
    pub fn sole_caller(&self, id: GlobalId) -> Option<GlobalId> {
        self.entries[at(id)].sole_caller
    }

    pub fn vector_bytes(&self, id: GlobalId) -> u32 {
        self.entries[at(id)].vector_bytes
    }

    /// The blocks whose addresses the module's data holds.
    pub fn addressed_blocks(&self, id: GlobalId) -> impl Iterator<Item = BlockId> {
        self.addressed_blocks.get(&id).into_iter().flatten().copied()
    }

    pub fn prepared(&self, id: GlobalId) -> Option<&Version> {
        self.prepared.get(at(id))?.as_ref()
    }

    pub fn finished(&self, id: GlobalId) -> Option<&Version> {
        self.finished[at(id)].get()?.as_ref()
    }

    pub fn finished_before(&self, id: GlobalId, asker: GlobalId) -> Option<&Version> {
        let is_earlier = self.entries[at(id)].position < self.entries[at(asker)].position;
        is_earlier.then(|| self.finished[at(id)].wait().as_ref())?
    }

    pub fn set_prepared(&mut self, id: GlobalId, version: Version) {
        self.prepared[at(id)] = Some(version);
    }

    pub fn forget_prepared(&mut self) {
        self.prepared.clear();
    }

    /// Makes a function's second version from its first.
    pub fn finish(&self, id: GlobalId, make: impl FnOnce(&Version) -> Version) {
        let promise = Promise(&self.finished[at(id)]);
        _ = promise.0.set(self.prepared(id).map(make));
    }

    /// Takes the order of the second phase, and learns from all the uses of each internal global.
    /// One that `is_exposed` may have others.
    pub fn survey(
        &mut self,
        module: &Module,
        functions: &[GlobalId],
        is_exposed: impl Fn(GlobalId) -> bool,
    ) {
        let mut totals = vec![(0, false, false, None); self.entries.len()];
        for (position, &id) in (0..).zip(functions) {
            self.entries[at(id)].position = position;
            for reference in self.prepared(id).into_iter().flat_map(|version| &version.references) {
                let (calls, is_taken, may_change, caller) = &mut totals[at(reference.global)];
                (*calls, *caller) = (*calls + reference.calls, Some(id));
                (*is_taken, *may_change) =
                    (*is_taken | reference.is_taken, *may_change | reference.may_change);
            }
        }
        for (((id, global), entry), (calls, is_taken, may_change, caller)) in
            module.globals.iter().zip(&mut self.entries).zip(totals)
        {
            if matches!(global.linkage, Linkage::Internal | Linkage::Private) && !is_exposed(id) {
                entry.is_lasting |= !may_change;
                entry.sole_caller = caller.filter(|_| calls == 1 && !is_taken);
            }
        }
    }
}

/// Fills a cell even if its job panics, so that no worker waits for ever.
struct Promise<'a>(&'a OnceLock<Option<Version>>);

impl Drop for Promise<'_> {
    fn drop(&mut self) {
        _ = self.0.set(None);
    }
}
