//! What stays in the object of a split unit (DWARF 5, section 3.1.2): the name of the other file,
//! and whatever needs a relocation.

use std::hash::BuildHasher;

use gimli::constants::*;
use rustc_hash::FxBuildHasher;

use super::output::{Output, TABLE_HEADER_SIZE};
use super::tree;
use crate::section::Section;
use crate::stream::{append_string, append_unsigned};

/// Where a unit's header has the number that pairs it with its skeleton.
const ID_OFFSET: usize = 12;

pub struct Skeleton<'a> {
    pub file: &'a str,
    pub directory: &'a [u8],
    /// Offsets into their sections.
    pub unit: u32,
    pub lines: u32,
    pub ranges: Option<u32>,
}

impl Skeleton<'_> {
    /// Call this once the split unit is written.
    pub fn write(&self, output: &mut Output) {
        let (section, table) = (Section::Skeleton, Section::SkeletonAbbreviations);
        let start = tree::write_header(output, section, table, DW_UT_skeleton);
        let entries = FxBuildHasher.hash_one(&output.bytes(Section::Info)[self.unit as usize..]);
        let id = FxBuildHasher.hash_one((entries, self.file, self.directory, self.unit));
        for (section, unit) in [(Section::Info, self.unit), (section, start)] {
            let endian = output.encoding.endian;
            endian.write(&mut output.bytes(section)[unit as usize + ID_OFFSET..][..8], id);
        }

        let mut shape = Vec::new();
        append_unsigned(&mut shape, DW_TAG_skeleton_unit.0.into());
        let mut attribute = |name: DwAt, form: DwForm| {
            [name.0, form.0].into_iter().for_each(|it| append_unsigned(&mut shape, it.into()));
        };
        output.bytes(section).push(1);
        for (name, text) in
            [(DW_AT_dwo_name, self.file.as_bytes()), (DW_AT_comp_dir, self.directory)]
        {
            attribute(name, DW_FORM_string);
            append_string(output.bytes(section), text);
        }
        for (name, target, offset) in [
            (DW_AT_stmt_list, Section::Line, Some(self.lines)),
            (DW_AT_addr_base, Section::Addresses, Some(TABLE_HEADER_SIZE)),
            (DW_AT_ranges, Section::SkeletonRanges, self.ranges),
        ] {
            if let Some(offset) = offset {
                attribute(name, DW_FORM_sec_offset);
                output.offset(section, target, offset);
            }
        }
        if self.ranges.is_some() {
            attribute(DW_AT_low_pc, DW_FORM_addr);
            output.integer(section, output.encoding.address_size, 0);
        }
        output.close_length(section, start);
        tree::abbreviate(output.bytes(table), 1, &shape, false);
        output.bytes(table).push(0);
    }
}
