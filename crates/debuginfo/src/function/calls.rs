//! The entries for a function's calls (DWARF 5, section 3.4).
//!
//! A debugger finds a parameter's [value at entry](super::Place::Entry) in the entry of the call
//! that made the frame. It trusts that only if no chain of tail calls leads from the function back
//! to itself, so every tail call has an entry.

use gimli::constants::*;
use ir::GlobalId;

use super::names::Names;
use super::places::{push_value, register};
use super::{Passed, Trace};
use crate::describe::Describer;
use crate::stream::{Link, append_string};

/// Adds them to `function`.
pub fn write(describer: &mut Describer, trace: &Trace, function: Link) {
    let names = Names::of(describer);
    let mut declared = rustc_hash::FxHashMap::default();
    for call in &trace.calls {
        let origin = call.callee.filter(|&callee| !describer.has_address(callee)).map(|callee| {
            *declared.entry(callee).or_insert_with(|| declare(describer, callee, function))
        });
        let site = describer.begin(names.site, function);
        describer.address(names.return_address, trace.point(call.after));
        describer.flag(names.is_tail, call.is_tail);
        if let Some(origin) = origin {
            describer.link(names.origin, origin);
        } else if let Some(callee) = call.callee {
            describer.expression(names.target, |it, out| it.global_address(callee, out));
        }
        for &(number, value) in &trace.arguments[call.arguments.clone()] {
            describer.begin(names.parameter, site);
            describer.expression(DW_AT_location, |_, out| register(out, number));
            describer.expression(names.value, |describer, out| match value {
                Passed::Number(number) => {
                    out.byte(DW_OP_constu.0);
                    out.unsigned(number);
                }
                Passed::From(place) => push_value(describer, trace, place, out),
            });
        }
    }
}

/// A debugger finds a function of another object by its symbol.
fn declare(describer: &mut Describer, callee: GlobalId, function: Link) -> Link {
    let name = &describer.module.globals[callee].name;
    let entry = describer.begin(DW_TAG_subprogram, function);
    append_string(
        &mut describer.attribute(describer.encoding.linkage_name(), DW_FORM_string).bytes,
        name,
    );
    describer.flag(DW_AT_declaration, true);
    entry
}
