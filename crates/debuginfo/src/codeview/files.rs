//! The source files. A line names one by the offset of its checksum.

use ir::debug::{NodeId, Nodes};
use rustc_hash::FxHashMap;

use super::records::{Records, kind};
use crate::batch::File;

const MD5: u8 = 1;

#[derive(Default)]
pub struct Files {
    offsets: FxHashMap<File, u32>,
    checksums: Records,
    /// They follow an empty one.
    paths: Records,
}

impl Files {
    pub fn offset(&mut self, nodes: Nodes, id: NodeId) -> u32 {
        *self.offsets.entry(File::of(nodes, id)).or_insert_with_key(|file| {
            let offset = self.checksums.bytes.len() as u32;
            self.checksums.u32(self.paths.bytes.len() as u32 + 1);
            match file.md5 {
                Some(sum) => self.checksums.raw(&[16, MD5]).raw(&sum.to_be_bytes()).align(),
                None => self.checksums.raw(&[0, 0]).align(),
            }
            let is_absolute = matches!(*file.name, [b'/' | b'\\', ..] | [_, b':', ..]);
            if !is_absolute && !file.directory.is_empty() {
                let separator = if file.directory.starts_with(b"/") { b"/" } else { b"\\" };
                self.paths.raw(&file.directory).raw(separator);
            }
            self.paths.name(&file.name);
            offset
        })
    }

    pub fn write(&self, out: &mut Records) {
        out.subsection(kind::CHECKSUMS, |out| _ = out.raw(&self.checksums.bytes));
        out.subsection(kind::STRINGS, |out| _ = out.raw(&[0]).raw(&self.paths.bytes));
    }
}
