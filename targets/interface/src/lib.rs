//! What a target gives the code generator: one [`Target`] for a module, and from that a
//! [`Generator`] for each set of features.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod alignment;
mod features;

use std::rc::Rc;

pub use alignment::PreferredAlignment;
pub use features::{
    Feature, FeatureRows, FeatureSet, FeatureTable, Features, Support, unknown_features,
};
use ir::{DataLayout, FunctionAttributes, Result};
use lower::Lowering;
use machine::Backend;

/// The two halves of code generation for one subtarget.
pub struct Generator {
    pub lowering: Rc<dyn Lowering>,
    pub backend: Rc<dyn Backend>,
}

impl Generator {
    pub fn new(both: impl Lowering + Backend + 'static) -> Self {
        let both = Rc::new(both);
        Self { lowering: both.clone(), backend: both }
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

    fn features(&self) -> &'static FeatureTable;

    /// For functions with these attributes.
    fn generator(&self, function: &FunctionAttributes) -> Result<Generator>;
}
