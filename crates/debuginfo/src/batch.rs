//! Entries of `.debug_info` that one worker made, each naming its parent.

use std::ops::Range;

use gimli::{DwAt, DwForm, DwTag};
use ir::debug::{Node, NodeId, Nodes};

use crate::stream::{Link, Stream, append_unsigned};

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub parent: Link,
    /// Where its parts start in [`Batch::shapes`], and in the bytes and holes of [`Batch::values`].
    shape: u32,
    value: u32,
    hole: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct File {
    pub directory: Box<[u8]>,
    pub name: Box<[u8]>,
    pub md5: Option<u128>,
}

impl File {
    pub fn of(nodes: Nodes, id: NodeId) -> Self {
        const MD5: u64 = 1;
        let Node::File(file) = nodes.get(id) else { return Self::default() };
        let checksum = str::from_utf8(nodes.string(file.checksum)).unwrap_or_default();
        Self {
            directory: nodes.string(file.directory).into(),
            name: nodes.string(file.name).into(),
            md5: u128::from_str_radix(checksum, 16).ok().filter(|_| file.checksum_kind == MD5),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// Entries that have one parent stay in this order.
    pub entries: Vec<Entry>,
    /// For each entry, its tag and the name and form of each attribute, as LEB128s.
    pub shapes: Vec<u8>,
    pub values: Stream,
    /// The strings and files that only this function has.
    pub strings: Vec<u8>,
    pub files: Vec<File>,
}

/// Where an entry's parts are.
pub struct Extent {
    pub shape: Range<usize>,
    pub values: Range<usize>,
    pub holes: Range<usize>,
}

impl Batch {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.shapes.clear();
        self.values.clear();
        self.strings.clear();
        self.files.clear();
    }

    #[inline]
    fn next_entry(&self, parent: Link) -> Entry {
        let (shape, hole) = (self.shapes.len() as u32, self.values.holes.len() as u32);
        Entry { parent, shape, value: self.values.len(), hole }
    }

    /// Starts an entry, which gets all attributes until the next one starts.
    #[inline]
    pub fn begin(&mut self, tag: DwTag, parent: Link) {
        self.entries.push(self.next_entry(parent));
        append_unsigned(&mut self.shapes, tag.0.into());
    }

    /// Starts an attribute, whose value the caller appends.
    #[inline]
    pub fn attribute(&mut self, name: DwAt, form: DwForm) -> &mut Stream {
        append_unsigned(&mut self.shapes, name.0.into());
        append_unsigned(&mut self.shapes, form.0.into());
        &mut self.values
    }

    #[inline]
    pub fn extent(&self, index: usize) -> Extent {
        let entry = self.entries[index];
        let next = self.entries.get(index + 1).copied().unwrap_or(self.next_entry(Link::Unit));
        Extent {
            shape: entry.shape as usize..next.shape as usize,
            values: entry.value as usize..next.value as usize,
            holes: entry.hole as usize..next.hole as usize,
        }
    }
}

pub fn file_of(scope: Node) -> NodeId {
    match scope {
        Node::Subprogram(scope) => scope.file,
        Node::LexicalBlock(scope) => scope.file,
        Node::LexicalBlockFile(scope) => scope.file,
        _ => NodeId::NULL,
    }
}
