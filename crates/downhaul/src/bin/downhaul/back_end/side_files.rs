//! Where the outputs other than the code go.

use std::path::{Path, PathBuf};

use downhaul::Output;

#[derive(Default)]
pub struct SideFiles {
    pub split_dwarf: Option<PathBuf>,
    pub stack_usage: Option<PathBuf>,
}

impl SideFiles {
    /// Each file to write, with its content. A module without debug information has no `.dwo`.
    pub fn of<'a>(&'a self, output: &'a Output) -> impl Iterator<Item = (&'a Path, &'a [u8])> {
        let dwarf = self.split_dwarf.as_deref().filter(|_| !output.split_dwarf.is_empty());
        let usage = self.stack_usage.as_deref().zip(Some(output.stack_usage.as_bytes()));
        dwarf.zip(Some(&*output.split_dwarf)).into_iter().chain(usage)
    }
}
