//! Aliases that stand for a number.

use ir::{Global, GlobalId, Linkage};
use rustc_hash::FxHashMap;

/// The aliases that stand for a number. Each use of one is that number, unless the alias
/// [is replaceable](is_replaceable): some linkers would add the program's address to a relocation.
pub(super) type Numbers = FxHashMap<GlobalId, i64>;

/// Whether a linker may take another definition.
pub(super) fn is_replaceable(global: &Global) -> bool {
    matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce)
}
