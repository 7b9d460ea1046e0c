//! A target as the whole module sees it.

use ir::{DataLayout, FunctionAttributes, Result};

use crate::object::PreferredAlignment;
use crate::{FeatureTable, Target};

/// What all the functions of a module share. Each target crate makes one with its `machine`
/// function, from the [`Options`](crate::Options) and the module, before types are laid out.
pub trait Machine: Sync {
    fn data_layout(&self) -> DataLayout;

    fn preferred_alignment(&self) -> PreferredAlignment;

    /// The facts about this module's object and assembly text.
    fn format(&self) -> &mc::Format;

    /// Without one, debuggers are not told where thread-local variables are.
    fn thread_offset(&self) -> Option<mc::ThreadOffset> {
        None
    }

    /// If the target keeps large variables apart, the size above which they are that.
    fn large_data_threshold(&self) -> Option<u64> {
        None
    }

    fn features(&self) -> &'static FeatureTable;

    /// The subtarget for functions with these attributes.
    fn target(&self, function: &FunctionAttributes) -> Result<Box<dyn Target>>;
}
