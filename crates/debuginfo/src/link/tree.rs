//! Arranges a unit's entries into their tree, and writes `.debug_info` and `.debug_abbrev`.
//!
//! Entries come in no useful order, and each names only its parent. One backward pass links each to
//! the front of its parent's children, which keeps siblings in order. A walk with a stack of its own
//! then writes them. An entry's *shape* is its tag and the names and forms of its attributes, and
//! each new shape gets the next abbreviation. An entry that the walk never reaches is in a cycle.
//!
//! ```text
//! entries and their parents:   0 f: unit    1 x: 0    2 unit    3 int: unit
//! written:                     unit { int, f { x } }
//! ```

use gimli::constants::*;
use ir::{Error, Result};
use rustc_hash::FxHashMap;

use super::output::{Output, Owner};
use crate::cycle;
use crate::describe::Describer;
use crate::section::Section;
use crate::stream::{Link, append_unsigned};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct TreeNode {
    owner: u32,
    first_child: u32,
    next_sibling: u32,
    /// From the start of the unit, once it is written.
    offset: u32,
}

/// The last of `owners` has the unit's own entries, the first of which is the root.
pub fn write(output: &mut Output, describer: &Describer, owners: &[Owner]) -> Result<()> {
    let root = owners[owners.len() - 1].first_entry;
    let resolve = |link| match link {
        Link::Unit => Ok(root),
        _ => (describer.resolve(link))
            .ok_or_else(|| Error::new("debug information refers to a node of another function")),
    };
    let mut tree = arrange(owners, root, resolve)?;
    let sum = |size: fn(&Owner) -> usize| owners.iter().map(size).sum::<usize>();
    let bytes = sum(|owner| owner.batch.values.bytes.len()) + 3 * tree.len();
    output.reserve(Section::Info, bytes, sum(|owner| owner.batch.values.holes.len()));

    let kind = if output.encoding.is_split { DW_UT_split_compile } else { DW_UT_compile };
    let start = write_header(output, Section::Info, Section::Abbreviations, kind);
    let mut codes = FxHashMap::<(&[u8], bool), u64>::default();
    // The siblings that come after each open entry.
    let (mut next, mut resumes) = (root, Vec::new());
    loop {
        if next == NONE {
            let Some(resume) = resumes.pop() else { break };
            output.bytes(Section::Info).push(0);
            next = resume;
            continue;
        }
        let node = &mut tree[next as usize];
        node.offset = output.len(Section::Info) - start;
        let owner = &owners[node.owner as usize];
        let extent = owner.batch.extent((next - owner.first_entry) as usize);
        let (shape, has_children) = (&owner.batch.shapes[extent.shape], node.first_child != NONE);
        let unused = codes.len() as u64 + 1;
        let code = *codes.entry((shape, has_children)).or_insert(unused);
        if code == unused {
            abbreviate(output.bytes(Section::Abbreviations), code, shape, has_children);
        }
        append_unsigned(output.bytes(Section::Info), code);
        output.copy(Section::Info, owner, &owner.batch.values, extent.values, extent.holes)?;
        next = node.next_sibling;
        if has_children {
            resumes.push(std::mem::replace(&mut next, node.first_child));
        }
    }
    output.bytes(Section::Abbreviations).push(0);
    output.close_length(Section::Info, start);

    if tree.iter().any(|node| node.offset == NONE) {
        return cycle();
    }
    for (offset, link) in std::mem::take(&mut output.references) {
        output.patch(Section::Info, offset, 4, tree[resolve(link)? as usize].offset);
    }
    Ok(())
}

/// Among the children of an entry, the unit's come first, so a class starts with its own members.
fn arrange(
    owners: &[Owner],
    root: u32,
    resolve: impl Fn(Link) -> Result<u32>,
) -> Result<Vec<TreeNode>> {
    let mut tree = Vec::with_capacity(owners.iter().map(|it| it.batch.entries.len()).sum());
    for (owner, entries) in (0..).zip(owners.iter().map(|owner| owner.batch.entries.len())) {
        let node = TreeNode { owner, first_child: NONE, next_sibling: NONE, offset: NONE };
        tree.resize(tree.len() + entries, node);
    }
    let (functions, unit) = owners.split_at(owners.len() - 1);
    for owner in functions.iter().rev().chain(unit) {
        for (index, entry) in owner.batch.entries.iter().enumerate().rev() {
            let number = owner.first_entry + index as u32;
            if number != root {
                let parent = resolve(owner.renumber(entry.parent))? as usize;
                tree[number as usize].next_sibling =
                    std::mem::replace(&mut tree[parent].first_child, number);
            }
        }
    }
    Ok(tree)
}

/// DWARF 5, sections 7.5.1.1 and 7.5.1.2. Gives the unit's offset.
pub fn write_header(
    output: &mut Output,
    section: Section,
    abbreviations: Section,
    kind: DwUt,
) -> u32 {
    let encoding = output.encoding;
    let start = output.open_length(section);
    output.integer(section, 2, encoding.version.into());
    if encoding.version >= 5 {
        output.bytes(section).extend([kind.0, encoding.address_size]);
    }
    output.offset(section, abbreviations, output.len(abbreviations));
    if encoding.version < 5 {
        output.bytes(section).push(encoding.address_size);
    }
    if encoding.is_split {
        output.integer(section, 8, 0);
    }
    start
}

pub fn abbreviate(table: &mut Vec<u8>, code: u64, shape: &[u8], has_children: bool) {
    let continued = shape.iter().take_while(|&&byte| byte >= 0x80).count();
    let (tag, attributes) = shape.split_at(continued + 1);
    append_unsigned(table, code);
    table.extend_from_slice(tag);
    table.push(has_children.into());
    table.extend_from_slice(attributes);
    table.extend([0, 0]);
}
