//! A function's entry in `.debug_frame` (DWARF 5, section 6.4.1).

use gimli::constants::*;

use super::Trace;
use crate::Encoding;
use crate::section::Section;
use crate::stream::{Fill, Stream};

/// Every target saves registers at multiples of four bytes.
pub const DATA_ALIGNMENT: i8 = -4;

pub fn write(encoding: Encoding, trace: &Trace, out: &mut Stream) {
    if !trace.needs_frame {
        return;
    }
    let (mut reached, end) = (trace.point(0), trace.point(trace.last()));
    out.integer(encoding, 4, 0);
    // The section starts with its only CIE.
    out.hole(4, Fill::Section(Section::Frame, 0));
    out.address(encoding, reached);
    out.distance(encoding, encoding.address_size, reached, end);
    for &(point, rule) in &trace.rules {
        match point.since(reached) {
            Some(0) => {}
            Some(distance @ ..0x40) => out.byte(DW_CFA_advance_loc.0 | distance as u8),
            _ => {
                out.byte(DW_CFA_advance_loc4.0);
                out.distance(encoding, 4, reached, point);
            }
        }
        reached = point;
        rule.encode(DATA_ALIGNMENT, &mut out.bytes);
    }
    let size = out.bytes.len().next_multiple_of(encoding.address_size.into());
    out.bytes.resize(size, DW_CFA_nop.0);
    encoding.endian.write(&mut out.bytes[..4], size as u64 - 4);
}
