//! Lets accesses of vectors and floats step their base, in place of a sum that follows them.
//!
//! Each can step only by its own size. So the accesses must go from offset zero up to the sum's
//! constant, without a gap:
//!
//! ```text
//! vld1 q0, [r0]            vld1 q0, [r0]!
//! vld1 q1, [r0, #16]       vld1 q1, [r0]!
//! add  r0, r0, #32
//! ```

use mir::{Inst, Isa, Operand, Traits, Ty, op};

use crate::inst::neon::Portion;
use crate::inst::{views as own, *};
use crate::regs;

/// How many instructions back the first access is sought.
const WINDOW: usize = 32;

/// The form of an access that steps `base`, the offset that it had, and its size.
fn stepping(inst: &Inst, base: Operand) -> Option<(Inst, i32, i32)> {
    let stepped = base;
    if let Some(access @ own::Structures { opcode, ty, .. }) = inst.view() {
        let bytes = (structure_shape(opcode)?.1 * ty.bytes()) as i32;
        let is_free = access.stepped.is_none();
        return is_free.then(|| (own::Structures { stepped, ..access }.into(), 0, bytes));
    }
    let access = inst.view().or_else(|| {
        let own::Memory { opcode, value, base, number: offset, .. } =
            inst.view().filter(|_| matches!(inst.opcode, VLDR | VSTR))?;
        Some(own::VectorAccess {
            opcode: if opcode == VLDR { VECTOR_LOAD } else { VECTOR_STORE },
            ty: if regs::is_double(value.preg()?) { Ty::F64 } else { Ty::F32 },
            portion: Portion::Whole,
            value,
            base,
            offset,
            stepped: Operand::NONE,
            kept: Operand::NONE,
        })
    });
    let access: own::VectorAccess = access?;
    let new = own::VectorAccess { offset: 0, stepped, ..access };
    access.stepped.is_none().then(|| (new.into(), access.offset, access.portion.bytes(access.ty)))
}

/// Has the accesses that end at `end` bytes past `base` add that to it, if there are such.
pub fn step_vectors(isa: &Isa, before: &mut [Inst], base: Operand, end: i32) -> Option<()> {
    let start = before.len().saturating_sub(WINDOW);
    step_back(isa, &mut before[start..], base, end)
}

fn step_back(isa: &Isa, code: &mut [Inst], base: Operand, end: i32) -> Option<()> {
    // An instruction that is no access ends the search.
    let position = code.iter().rposition(|inst| {
        let descriptor = isa.descriptor(inst.opcode);
        let mut registers = mir::positions(descriptor.uses | descriptor.defs);
        let has_hidden = descriptor.is(Traits::LIST) || matches!(inst.opcode, PUSH | POP);
        inst.opcode == op::LABEL || has_hidden || registers.any(|at| inst.operands[at] == base)
    })?;
    let (new, offset, bytes) = stepping(&code[position], base)?;
    (offset + bytes == end).then_some(())?;
    if offset != 0 {
        step_back(isa, &mut code[..position], base, offset)?;
    }
    code[position].replace(new);
    Some(())
}
