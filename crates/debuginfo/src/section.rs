//! The sections of DWARF.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Abbreviations,
    Info,
    Ranges,
    Locations,
    Aranges,
    Strings,
    Frame,
    Line,
    /// The rest are for split DWARF alone.
    StringOffsets,
    Addresses,
    SkeletonAbbreviations,
    Skeleton,
    SkeletonRanges,
}

/// The names in DWARF 4 and 5, in the order of [`Section`].
pub const NAMES: [[&str; 2]; 13] = [
    [".debug_abbrev"; 2],
    [".debug_info"; 2],
    [".debug_ranges", ".debug_rnglists"],
    [".debug_loc", ".debug_loclists"],
    [".debug_aranges"; 2],
    [".debug_str"; 2],
    [".debug_frame"; 2],
    [".debug_line"; 2],
    [".debug_str_offsets"; 2],
    [".debug_addr"; 2],
    [".debug_abbrev"; 2],
    [".debug_info"; 2],
    [".debug_rnglists"; 2],
];

/// The sections that split DWARF moves to the other file, with their names there.
pub const MOVED: [(Section, &str); 6] = [
    (Section::Abbreviations, ".debug_abbrev.dwo"),
    (Section::Info, ".debug_info.dwo"),
    (Section::Ranges, ".debug_rnglists.dwo"),
    (Section::Locations, ".debug_loclists.dwo"),
    (Section::Strings, ".debug_str.dwo"),
    (Section::StringOffsets, ".debug_str_offsets.dwo"),
];
