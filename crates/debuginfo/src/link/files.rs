//! The files of one unit, and the header of its line table (DWARF 5, section 6.2.4).

use gimli::constants::*;
use ir::debug::{NodeId, Nodes};
use ir::{Error, Result};
use rustc_hash::FxHashMap;

use crate::Encoding;
use crate::batch::{Batch, File};
use crate::function::{LINE_BASE, LINE_RANGE, OPCODE_BASE};
use crate::stream::{Item, Stream, append_string};

/// How many operands each standard opcode has.
const OPERAND_COUNTS: [u8; OPCODE_BASE as usize - 1] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];

pub struct Files<'a> {
    nodes: Nodes<'a>,
    encoding: Encoding,
    /// The first is the unit's own.
    list: Vec<File>,
    /// By full path.
    indices: FxHashMap<Vec<u8>, u16>,
    shared: FxHashMap<NodeId, u16>,
}

impl<'a> Files<'a> {
    pub fn new(nodes: Nodes<'a>, encoding: Encoding) -> Self {
        let (indices, shared) = Default::default();
        Self { nodes, encoding, list: Vec::new(), indices, shared }
    }

    pub fn start_unit(&mut self, file: NodeId) {
        *self = Self::new(self.nodes, self.encoding);
        self.list.push(File::of(self.nodes, file));
        self.indices.insert(self.path(&self.list[0]), 0);
    }

    /// DWARF 4 counts files from one.
    #[inline]
    pub fn number(&mut self, batch: &Batch, item: Item) -> Result<u32> {
        let index = match item {
            Item::Own(index) => self.index(batch.files[index as usize].clone())?,
            Item::Shared(id) => match self.shared.get(&id) {
                Some(&known) => known,
                None => {
                    let index = self.index(File::of(self.nodes, id))?;
                    *self.shared.entry(id).or_insert(index)
                }
            },
        };
        Ok(u32::from(index) + u32::from(self.encoding.version < 5))
    }

    fn path(&self, file: &File) -> Vec<u8> {
        let directory = if file.directory.is_empty() { &self.list[0] } else { file };
        match file.name.starts_with(b"/") {
            true => file.name.to_vec(),
            false => [&directory.directory, &b"/"[..], &file.name].concat(),
        }
    }

    fn index(&mut self, file: File) -> Result<u16> {
        let path = self.path(&file);
        if let Some(&known) = self.indices.get(&path) {
            return Ok(known);
        }
        let index = u16::try_from(self.list.len()).ok().filter(|&index| index < u16::MAX);
        let index = index.ok_or_else(|| Error::new("a compile unit has more than 65,535 files"))?;
        self.list.push(file);
        self.indices.insert(path, index);
        Ok(index)
    }

    /// What follows the length of a line table, up to its program.
    pub fn header(&self) -> Vec<u8> {
        let (encoding, mut out) = (self.encoding, Stream::default());
        out.integer(encoding, 2, encoding.version.into());
        if encoding.version >= 5 {
            out.bytes.extend([encoding.address_size, 0]);
        }
        let length = out.bytes.len();
        out.integer(encoding, 4, 0);
        // Addresses count bytes, an instruction is one operation, and rows start as statements.
        out.byte(1);
        out.bytes.extend((encoding.version >= 4).then_some(1));
        out.bytes.extend([1, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8]);
        out.bytes.extend(OPERAND_COUNTS);

        let mut directories = vec![&*self.list[0].directory];
        let mut indices = FxHashMap::from_iter([(&[][..], 0), (directories[0], 0)]);
        let files = self.list.iter().map(|file| {
            let index = indices.entry(&*file.directory).or_insert_with(|| {
                directories.push(&file.directory);
                directories.len() as u64 - 1
            });
            // An empty name would end the list of DWARF 4.
            let name =
                if file.name.first().is_none_or(|&it| it == 0) { b"<stdin>" } else { &*file.name };
            (name, *index, file.md5)
        });
        let files: Vec<_> = files.collect();
        match encoding.version {
            5.. => tables_of_version_5(&mut out, &directories, &files),
            _ => tables_of_version_4(&mut out, &directories, &files),
        }
        let rest = out.bytes.len() - length - 4;
        encoding.endian.write(&mut out.bytes[length..length + 4], rest as u64);
        out.bytes
    }
}

/// A file's name, the index of its directory, and its checksum.
type Listed<'a> = (&'a [u8], u64, Option<u128>);

fn tables_of_version_4(out: &mut Stream, directories: &[&[u8]], files: &[Listed]) {
    directories[1..].iter().for_each(|directory| append_string(&mut out.bytes, directory));
    out.byte(0);
    for &(name, directory, _) in files {
        append_string(&mut out.bytes, name);
        out.unsigned(directory);
        // Its time and its size are unknown.
        out.bytes.extend([0, 0]);
    }
    out.byte(0);
}

fn tables_of_version_5(out: &mut Stream, directories: &[&[u8]], files: &[Listed]) {
    const COLUMNS: [(DwLnct, DwForm); 3] = [
        (DW_LNCT_path, DW_FORM_string),
        (DW_LNCT_directory_index, DW_FORM_udata),
        (DW_LNCT_MD5, DW_FORM_data16),
    ];
    let start_table = |out: &mut Stream, columns: &[(DwLnct, DwForm)], rows: usize| {
        out.byte(columns.len() as u8);
        out.bytes
            .extend(columns.iter().flat_map(|(content, form)| [content.0 as u8, form.0 as u8]));
        out.unsigned(rows as u64);
    };
    start_table(out, &COLUMNS[..1], directories.len());
    directories.iter().for_each(|directory| append_string(&mut out.bytes, directory));
    let has_checksums = files.iter().all(|file| file.2.is_some());
    start_table(out, &COLUMNS[..2 + usize::from(has_checksums)], files.len());
    for &(name, directory, md5) in files {
        append_string(&mut out.bytes, name);
        out.unsigned(directory);
        out.bytes.extend(md5.filter(|_| has_checksums).into_iter().flat_map(u128::to_be_bytes));
    }
}
