//! From a [`Body`](ir::Body) to a graph, and back.

mod constants;
mod export;
mod import;
pub mod notes;

pub use constants::ConstantImporter;
pub use export::{Exported, Exporter};
pub use import::Importer;
