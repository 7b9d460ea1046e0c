//! Changes to generic MIR that must come before its blocks are nested.

use cranelift_entity::EntityRef;
use ir::{GlobalId, Module};
use mir::generic::{Branch, Jump, Label, Listed, TableJump};
use mir::{Cond, Function, Ty, op};

/// Whether the function's pads are those of WebAssembly's own exceptions. Any others are for a
/// runtime that unwinds by tables, which cannot exist here. As in `llc`, nothing then reaches them.
pub fn keep_reachable_pads(module: &Module, function: &mut Function) -> bool {
    let Some(personality) = function.exceptions.personality else { return false };
    let name = &module.globals[GlobalId::new(personality as usize)].name;
    if **name == *lower::WASM_PERSONALITY.as_bytes() {
        return true;
    }
    function.lists.values_mut().for_each(|list| list.landing_pad = None);
    function.exceptions.clear();
    false
}

/// `br_table` checks its own range, so the check of a switch becomes the last entry of its table.
pub fn merge_range_checks(function: &mut Function) {
    if function.tables.is_empty() {
        return;
    }
    for at in 3..function.insts.len() {
        if function.insts[at].opcode != op::JUMP_TABLE {
            continue;
        }
        let [check, jump, label, switch] = [3, 2, 1, 0].map(|back| function.insts[at - back]);
        let TableJump { opcode, value, table } = switch.parts();
        if let Some(Branch { test, a, b, target: outside }) = check.view()
            && let (Some(Jump { target, .. }), Some(Label { block })) = (jump.view(), label.view())
            && (test.cond, test.ty, a, target) == (Cond::Ugt, Ty::S32, value, block)
            && check.origin == switch.origin
            && function.signed(b, Ty::S32) == Some(function.table(table).len() as i64 - 1)
        {
            let entries = [function.table(table), &[outside]].concat();
            let (table, list) = (function.add_table(entries), function.add_list([]));
            function.insts[at].replace(TableJump { opcode, value, table });
            function.insts[at - 3].replace(Listed { opcode: op::BARRIER, list });
        }
    }
}
