//! The tags of type-based alias analysis that a module has.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::item::Item;
use crate::{AliasTag, Interner, Result};

/// Each tag is a path: the type that the access is into and the offset in that, then the same for
/// the member there, and so on up to the root of the scalar types. A type is known by the hash of
/// its name, as two that are taken for one can only seem to alias more.
pub struct AliasTags(Interner<AliasTag, Vec<(u64, u64)>>);

impl Default for AliasTags {
    fn default() -> Self {
        Self(Interner::with_default())
    }
}

impl AliasTags {
    const LONGEST_PATH: usize = 32;
    /// A struct with more fields gives no tags.
    pub const MOST_ITEMS: usize = 1024;

    #[inline]
    pub fn may_alias(&self, a: AliasTag, b: AliasTag) -> bool {
        if a == b || a == AliasTag::NONE || b == AliasTag::NONE {
            return true;
        }
        let (a, b) = (&self.0[a], &self.0[b]);
        a.last() != b.last() || a.contains(&b[0]) || b.contains(&a[0])
    }

    /// Makes the tag that has these items. `items_of` lists those of any node.
    pub fn read<'a>(
        &self,
        tag: &[Item],
        mut items_of: impl FnMut(u64) -> Result<Vec<Item<'a>>>,
    ) -> Result<AliasTag> {
        let &[Item::Node(mut node), Item::Node(_), Item::Int(mut offset), ..] = tag else {
            return Ok(AliasTag::NONE);
        };
        let mut path = Vec::new();
        while path.len() < Self::LONGEST_PATH {
            let items = items_of(node)?;
            let (Some((Item::String(name), rest)), true) =
                (items.split_first(), items.len() < Self::MOST_ITEMS)
            else {
                break;
            };
            path.push((FxBuildHasher.hash_one(&**name), offset));
            let field = |pair: &[Item]| match *pair {
                [Item::Node(ty), Item::Int(start)] if start <= offset => Some((ty, offset - start)),
                [Item::Node(parent)] => Some((parent, offset)),
                _ => None,
            };
            match rest.chunks(2).filter_map(field).next_back() {
                Some(inner) => (node, offset) = inner,
                None if rest.is_empty() && offset == 0 => return Ok(self.0.intern(&path)),
                None => break,
            }
        }
        Ok(AliasTag::NONE)
    }
}
