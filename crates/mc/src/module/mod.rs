//! A whole module's symbols, sections and contents, and the two ways to write them.

mod data;
mod description;

pub use data::DataWriter;
pub use description::{
    Binding, Declaration, GroupId, GroupKind, Object, Section, SectionFlags, SectionId, SymbolKind,
    Visibility,
};
