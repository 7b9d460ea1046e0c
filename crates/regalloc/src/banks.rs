//! Lets the allocator see one bank at a time.
//!
//! A set of units is one word only within a bank. But values of different banks never compete, so
//! each bank that a function uses gets a *round* of its own. During it the virtual registers of the
//! other banks are *parked*: their operands read as nothing, and are left alone like constants.
//!
//! Between rounds the function is whole, and in SSA form for the banks that are still to come.
//! Jumps keep their arguments until the last round, which is always that of bank 0. What it inserts
//! therefore lies nearest to each instruction, so a scratch register of bank 0 can serve the spills
//! of the others.
//!
//! ```text
//! selected             round of bank 1           round of bank 0
//! %1:mask = cmp %0     k0 = cmp (parked %0)      k0 = cmp r0
//! %2:word = count %1   (parked %2) = count k0    r0 = count k0
//! ```

use mir::{Function, Isa, Operand, positions};

/// A bit for each bank that needs a round.
#[inline]
pub fn in_use(function: &Function, isa: &Isa) -> u8 {
    if isa.classes.iter().all(|class| class.bank == 0) {
        return 1;
    }
    function.vregs.keys().fold(1, |banks, vreg| banks | 1 << function.class(isa, vreg).bank)
}

/// Parks every virtual register but those of `bank`.
pub fn expose(function: &mut Function, isa: &Isa, bank: u8) {
    let exposed = |function: &Function, operand: Operand| match operand.vreg().or(operand.parked())
    {
        Some(vreg) if function.class(isa, vreg).bank == bank => vreg.into(),
        Some(vreg) => Operand::park(vreg),
        None => operand,
    };
    for position in 0..function.insts.len() {
        let descriptor = isa.descriptor(function.insts[position].opcode);
        for index in positions(descriptor.uses | descriptor.defs) {
            let operand = exposed(function, function.insts[position].operands[index]);
            function.insts[position].operands[index] = operand;
        }
    }
    for item in 0..function.list_items.len() {
        let (operand, role) = function.list_items[item];
        if role.is_use() || role.is_def() {
            function.list_items[item].0 = exposed(function, operand);
        }
    }
}
