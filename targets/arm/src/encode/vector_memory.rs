//! NEON's loads and stores. They have no offset, so one that needs it goes through `ip`. It also moves
//! `ip` past what it has touched, which is often where the next one starts:
//!
//! ```text
//! add    ip, r0, #16
//! vld1.8 {d0, d1}, [ip]!      offset 16
//! vld1.8 {d2, d3}, [ip]!      offset 32
//! ```

use asimd::log2_lane_bytes;
use mir::generic::Spill;
use mir::{Inst, Operand, PReg, Ty, op};

use super::assembler::{Assembler, number};
use super::neon::{Scalar, double_at, list, vd};
use super::{Encoder, register};
use crate::inst::neon::{Op, Portion};
use crate::inst::{views as own, *};
use crate::regs::{self, IP, Name};

const STORE: u32 = 0xf400_0000;
const LOADS: u32 = 1 << 21;
const ONE_LANE: u32 = 1 << 23;
/// How many instructions back the last access is sought.
const WINDOW: usize = 8;

/// What an access has besides its registers.
#[derive(Clone, Copy)]
struct Transfer {
    is_load: bool,
    /// How many members a structure has.
    members: u32,
    lane_bits: u32,
    base: PReg,
    /// It moves the base past the memory.
    steps: bool,
}

impl Assembler<'_> {
    fn structures(
        &mut self,
        it: Transfer,
        first: PReg,
        fields: u32,
        list: impl FnOnce() -> String,
    ) {
        let (loads, rm) = (if it.is_load { LOADS } else { 0 }, if it.steps { 13 } else { 15 });
        self.neon(STORE | loads | number(it.base) << 16 | vd(first) | fields | rm, |text| {
            let (name, sign) =
                (if it.is_load { "vld" } else { "vst" }, if it.steps { "!" } else { "" });
            let Transfer { members, lane_bits, base, .. } = it;
            write!(text, "{name}{members}.{lane_bits} {}, [{}]{sign}", list(), Name(base));
        });
    }

    /// Of `count` whole `d` registers, each `stride` after the last.
    fn multiple_structures(&mut self, it: Transfer, first: PReg, count: u32, stride: u32) {
        let kind = match (it.members, count) {
            (1, 1) => 7,
            (1, _) => 10,
            (2, 2) => 8,
            (2, _) => 3,
            (3, _) => 3 + stride,
            _ => stride - 1,
        };
        let fields = kind << 8 | (it.lane_bits / 8).ilog2() << 6;
        self.structures(it, first, fields, || list(first, count, stride, ""));
    }

    fn portion(&mut self, it: Transfer, ty: Ty, portion: Portion, value: PReg) {
        let (count, size) = (u32::from(value.width()) / 2, log2_lane_bytes(ty));
        match portion {
            // Bytes need no alignment, and lie as wider lanes do.
            Portion::Whole => {
                self.multiple_structures(Transfer { lane_bits: 8, ..it }, value, count, 1)
            }
            Portion::Repeated => {
                let fields = ONE_LANE | 3 << 10 | size << 6 | (count - 1) << 5;
                self.structures(it, value, fields, || list(value, count, 1, "[]"));
            }
            Portion::Lane(lane) => {
                let scalar = Scalar::new(value, ty, lane);
                let fields = ONE_LANE | size << 10 | scalar.index << (size + 5);
                self.structures(it, scalar.double, fields, || format!("{{{scalar}}}"));
            }
        }
    }
}

/// The access that an instruction is, or that a spill of a `q` register stands for.
fn as_access(inst: &Inst) -> Option<own::VectorAccess> {
    let Some(Spill { opcode, register: value, slot, .. }) = inst.view() else { return inst.view() };
    regs::is_quad(register(value)).then_some(own::VectorAccess {
        opcode: if opcode == op::SPILL { VECTOR_STORE } else { VECTOR_LOAD },
        ty: regs::QUAD_VECTOR,
        portion: Portion::Whole,
        value,
        base: slot.into(),
        offset: 0,
        stepped: Operand::NONE,
        kept: Operand::NONE,
    })
}

impl Encoder<'_, '_> {
    /// The base and offset that the last access has left in `ip`, if they are still there.
    fn address_in_ip(&self) -> Option<(PReg, i32)> {
        let spares_core = |inst: &&Inst| match inst.view() {
            Some(own::Simd { operation, .. }) => !matches!(operation.op, Op::GetLane | Op::SetLane),
            None => inst.opcode == PERMUTATION,
        };
        let mut before = self.e.function.insts[..self.position].iter().rev().take(WINDOW);
        let last = as_access(before.find(|inst| !spares_core(inst))?)?;
        let (base, offset) = self.place(last.base, last.offset);
        (offset != 0).then(|| (base, offset + last.portion.bytes(last.ty)))
    }

    /// Encodes `inst` if it is one of these accesses, and says whether it was.
    pub(super) fn vector_access(&mut self, inst: &Inst) -> bool {
        let Some(own::VectorAccess { opcode, ty, portion, value, base, offset, stepped, .. }) =
            as_access(inst)
        else {
            return inst.view().map(|access| self.interleaved(access)).is_some();
        };
        let (is_load, value) = (opcode != VECTOR_STORE, register(value));
        let ((mut base, offset), mut steps) = (self.place(base, offset), !stepped.is_none());
        if ty.is_float() {
            self.asm().float_stepping(if is_load { VLDM } else { VSTM }, value, base);
            return true;
        } else if offset != 0 {
            if self.address_in_ip() != Some((base, offset)) {
                self.asm().add_constant(IP, base, offset);
            }
            (base, steps) = (IP, true);
        }
        let transfer = Transfer { is_load, members: 1, lane_bits: ty.lane_bits(), base, steps };
        self.asm().portion(transfer, ty, portion, value);
        true
    }

    /// Three or four `q` registers take an instruction for their lower halves, and one for the upper.
    fn interleaved(&mut self, access: own::Structures) {
        let (is_load, members) = structure_shape(access.opcode).expect("the view has checked");
        let (first, base, steps) =
            (register(access.first), register(access.address), !access.stepped.is_none());
        let mut transfer =
            Transfer { is_load, members, lane_bits: access.ty.lane_bits(), base, steps };
        let mut asm = self.asm();
        if regs::is_double(first) || members == 2 {
            return asm.multiple_structures(
                transfer,
                first,
                members * u32::from(first.width()) / 2,
                1,
            );
        }
        asm.multiple_structures(transfer, first, members, 2);
        if !steps {
            asm.add_constant(IP, base, 8 * members as i32);
            transfer.base = IP;
        }
        asm.multiple_structures(transfer, double_at(first, 1), members, 2);
    }
}
