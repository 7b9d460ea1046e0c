//! What targets share of [`Tuning::fuse`](crate::Tuning::fuse), which sees allocated code in its final order.

use mir::{Function, Inst, Isa, Operand, Traits, op, positions};

/// How many instructions back a partner is sought.
const WINDOW: usize = 8;

/// Offers each instruction to `absorb`, as the first of those that remain, after those that were kept. It
/// goes if that says that one of the kept now does its work.
#[inline]
pub fn fuse(
    function: &mut Function,
    mut absorb: impl FnMut(&Function, &mut [Inst], &[Inst]) -> bool,
) {
    let (mut insts, mut kept) = (std::mem::take(&mut function.insts), 0);
    for position in 0..insts.len() {
        let (before, rest) = insts.split_at_mut(position);
        if !absorb(function, &mut before[..kept], rest) {
            insts[kept] = insts[position];
            kept += 1;
        }
    }
    insts.truncate(kept);
    function.insts = insts;
}

/// The last few of `code`, last first, up to one that does more than its operands and traits say.
fn recent<'a>(isa: &Isa, code: &'a mut [Inst]) -> impl Iterator<Item = &'a mut Inst> {
    code.iter_mut().rev().take(WINDOW).take_while(|inst| {
        let descriptor = isa.descriptor(inst.opcode);
        inst.opcode != op::LABEL && descriptor.unconstrained && !descriptor.is(Traits::CALL)
    })
}

/// Whether any operand in `mask` overlaps `register`.
fn names(inst: &Inst, mask: u8, register: Operand) -> bool {
    let mut own = positions(mask).filter_map(|index| inst.operands[index].preg());
    register.preg().is_some_and(|register| own.any(|own| own.units().touches(register)))
}

/// The latest instruction of the block that reads or writes `register`, if that is near.
pub fn last_to_touch<'a>(
    isa: &Isa,
    code: &'a mut [Inst],
    register: Operand,
) -> Option<&'a mut Inst> {
    recent(isa, code).find(|inst| {
        let descriptor = isa.descriptor(inst.opcode);
        names(inst, descriptor.uses | descriptor.defs, register)
    })
}

/// Whether the flags are still as `test` would set them. It must read nothing but registers.
pub fn repeats_test(isa: &Isa, code: &mut [Inst], test: &Inst) -> bool {
    let read = isa.descriptor(test.opcode).uses;
    let spoils = |inst: &&mut Inst| {
        let descriptor = isa.descriptor(inst.opcode);
        descriptor.is(Traits::SETS_FLAGS | Traits::CLOBBERS_FLAGS)
            || positions(read).any(|index| names(inst, descriptor.defs, test.operands[index]))
    };
    recent(isa, code)
        .find(spoils)
        .is_some_and(|last| Inst { origin: test.origin, ..*last } == *test)
}
