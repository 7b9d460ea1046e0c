//! What a target gives the code generator: one [`Target`] for a module, and from that a
//! [`Generator`] for each set of features.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod alignment;
mod features;
mod stack;

use std::rc::Rc;

pub use alignment::PreferredAlignment;
pub use features::{
    Feature, FeatureRows, FeatureSet, FeatureTable, Features, Support, unknown_features,
};
use ir::{DataLayout, FunctionAttributes, Result};
use lower::Lowering;
use machine::Backend;
pub use stack::{Mark, StackBackend, StackJob, Trail};

/// The two halves of code generation for one subtarget.
pub struct Generator {
    pub lowering: Rc<dyn Lowering>,
    pub backend: BackEnd,
}

/// What follows lowering. Each kind has its own stages.
pub enum BackEnd {
    Registers(Rc<dyn Backend>),
    Stack(Rc<dyn StackBackend>),
}

impl BackEnd {
    pub fn isa(&self) -> mir::Isa {
        match self {
            Self::Registers(backend) => backend.isa(),
            Self::Stack(backend) => backend.isa(),
        }
    }
}

/// Writes objects of a format that needs more of the module than an [`mc::Object`] says.
pub trait Writer {
    fn write(&self, module: &ir::Module, object: mc::Object, is_text: bool) -> Result<Vec<u8>>;
}

impl Generator {
    pub fn new(both: impl Lowering + Backend + 'static) -> Self {
        let both = Rc::new(both);
        Self { lowering: both.clone(), backend: BackEnd::Registers(both) }
    }
}

/// What all the functions of a module share. Each target crate makes one with its `target`
/// function, from the [`Options`](basis::Options) and the module, before types are laid out.
pub trait Target: Sync {
    fn data_layout(&self) -> DataLayout;

    fn preferred_alignment(&self) -> PreferredAlignment;

    /// The facts about this module's object and assembly text.
    fn format(&self) -> &formats::Format;

    /// If the target keeps large variables apart, the size above which they are that.
    fn large_data_threshold(&self) -> Option<u64> {
        None
    }

    /// Whether no function of the module reads data from its code.
    fn is_execute_only(&self) -> bool {
        false
    }

    /// What takes the place of the format's own writers.
    fn writer(&self) -> Option<&dyn Writer> {
        None
    }

    /// Whether lowering reads the [hints](ir::Module::keeps_hints) of instructions.
    fn needs_hints(&self) -> bool {
        false
    }

    /// Whether it reads their flags, and no other hints.
    fn needs_flags(&self) -> bool {
        false
    }

    /// Sees every body before any is compiled, for a target whose code depends on other functions.
    /// It may change the module, but not so that a body reads differently.
    fn survey(&mut self, _module: &mut ir::Module, _bodies: &dyn ir::Bodies) -> Result<()> {
        Ok(())
    }

    fn features(&self) -> &'static FeatureTable;

    /// For functions with these attributes.
    fn generator(&self, function: &FunctionAttributes) -> Result<Generator>;
}
