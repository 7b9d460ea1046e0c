//! The sections of DWARF.

#[derive(Clone, Copy, Debug)]
pub enum Section {
    Abbreviations,
    Info,
    Ranges,
    Locations,
    Aranges,
    Strings,
    Frame,
    Line,
}

/// The names in DWARF 4 and 5, in the order of [`Section`].
pub const NAMES: [[&str; 2]; 8] = [
    [".debug_abbrev"; 2],
    [".debug_info"; 2],
    [".debug_ranges", ".debug_rnglists"],
    [".debug_loc", ".debug_loclists"],
    [".debug_aranges"; 2],
    [".debug_str"; 2],
    [".debug_frame"; 2],
    [".debug_line"; 2],
];
