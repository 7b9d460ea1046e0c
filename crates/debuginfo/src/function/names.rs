//! The tags, attributes and operations for calls.

use gimli::constants::*;

use crate::describe::Describer;

/// What DWARF 5 took over from GNU, under new numbers.
pub struct Names {
    pub site: DwTag,
    pub parameter: DwTag,
    pub return_address: DwAt,
    pub target: DwAt,
    pub origin: DwAt,
    pub is_tail: DwAt,
    pub value: DwAt,
    pub all_tail_calls: DwAt,
    pub entry_value: DwOp,
}

impl Names {
    pub fn of(describer: &Describer) -> &'static Self {
        const STANDARD: Names = Names {
            site: DW_TAG_call_site,
            parameter: DW_TAG_call_site_parameter,
            return_address: DW_AT_call_return_pc,
            target: DW_AT_call_target,
            origin: DW_AT_call_origin,
            is_tail: DW_AT_call_tail_call,
            value: DW_AT_call_value,
            all_tail_calls: DW_AT_call_all_tail_calls,
            entry_value: DW_OP_entry_value,
        };
        const GNU: Names = Names {
            site: DW_TAG_GNU_call_site,
            parameter: DW_TAG_GNU_call_site_parameter,
            return_address: DW_AT_low_pc,
            target: DW_AT_GNU_call_site_target,
            origin: DW_AT_abstract_origin,
            is_tail: DW_AT_GNU_tail_call,
            value: DW_AT_GNU_call_site_value,
            all_tail_calls: DW_AT_GNU_all_tail_call_sites,
            entry_value: DW_OP_GNU_entry_value,
        };
        if describer.encoding.version >= 5 { &STANDARD } else { &GNU }
    }
}
