//! What AAPCS64 adds for "pure scalable types". A function that has one in a register preserves more.

use ir::{Convention as Cc, Error, Result};
use lower::abi::{PassedLeaf, Passing, Shape};
use mir::{LowType, RegSet, Ty};

use super::{ARGUMENT_VECTORS, Aapcs, Carriers, Registers, SLOT};
use crate::regs::{p, p_range, v_range, x_range};

const ARGUMENT_PREDICATES: u8 = 4;
pub const CLOBBERS: RegSet =
    x_range(0, 18).union(v_range(0, 7)).union(v_range(24, 31)).union(p_range(0, 3));

impl Registers {
    /// Gives a leaf a register for each of its pieces, unless too few are left.
    pub(super) fn take_scalable(&mut self, leaf: &mut PassedLeaf) -> bool {
        let Some((ty, count)) = leaf.ty.scalable_pieces() else { return false };
        let left = match ty.is_mask() {
            true => ARGUMENT_PREDICATES - self.next_predicate,
            false => ARGUMENT_VECTORS - self.next_vector,
        };
        let fits = count <= left.into();
        for _ in (0..count).filter(|_| fits) {
            let register = if ty.is_mask() { Some(p(self.next_predicate)) } else { self.take(ty) };
            self.next_predicate += u8::from(ty.is_mask());
            register.into_iter().for_each(|register| leaf.in_register(ty, register));
        }
        fits
    }
}

/// `llc` copies unpacked integers with their containers, and a short predicate whole.
fn copied_as(ty: LowType) -> LowType {
    match ty.bits {
        _ if ty.float.is_some() || ty.total_bits() >= 128 => ty,
        1 => ty.with_lanes(ty.lanes.max(16)),
        _ => ty.with_int(128 / u32::from(ty.lanes)),
    }
}

impl Aapcs<'_> {
    /// Whether a value is scalable, which is an error unless it can be passed.
    pub(super) fn admit_scalable(&self, value: &Passing) -> Result<bool> {
        let place = match self.signature.convention {
            _ if !self.signature.types.layout(value.ty).scales => return Ok(false),
            _ if value.unnamed => "as an unnamed argument",
            _ if value.leaves.iter().any(|it| !it.ty.lanes.is_power_of_two()) => "in a call",
            Cc::C | Cc::FAST | Cc::AARCH64_SVE => return Ok(true),
            _ => "in this calling convention",
        };
        Err(self.refusal(value, place))
    }

    pub(super) fn refusal(&self, value: &Passing, place: &str) -> Error {
        let ty = ir::print::brief(self.signature.types.display(value.ty));
        Error::new(format!("`{ty}` cannot be passed {place}"))
    }

    /// Rules C.7 and C.8: what finds no registers goes by reference, and leaves them to later arguments.
    pub(super) fn assign_scalable(&mut self, value: &mut Passing) -> Result<()> {
        let is_block = self.is_array(value);
        for at in 0..value.leaves.len() {
            if self.free.take_scalable(&mut value.leaves[at]) {
                self.clobbers = CLOBBERS;
            } else if is_block {
                return Err(self.refusal(value, "where it does not fit the registers"));
            } else {
                let pointer = Carriers { shape: Shape::Indirect, ty: Ty::S64, count: 1, bytes: 8 };
                value.leaves[at].ty = copied_as(value.leaves[at].ty);
                self.assign_parts(&mut value.leaves[at], pointer, SLOT);
            }
        }
        Ok(())
    }
}
