//! `ghccc`, which keeps the registers of Haskell's STG machine in the CPU's, and preserves none.

use ir::{Error, Result};
use lower::abi::Passing;
use mir::{PReg, RegSet, Ty};

use super::carriers::Carriers;
use crate::regs::{v_range, x_range};
use crate::subtarget::Subtarget;

pub fn assign(cpu: &Subtarget, taken: &mut RegSet, value: &mut Passing) -> Result<()> {
    for leaf in &mut value.leaves {
        let Carriers { shape, ty, count, bytes } = Carriers::of(cpu, leaf.ty);
        let choices = match (ty, bytes) {
            _ if value.attributes.pointee.is_some() => RegSet::EMPTY,
            (Ty::S32 | Ty::S64, _) => x_range(19, 28),
            (_, ..=4) => v_range(8, 11),
            (_, ..=8) => v_range(12, 15),
            _ => v_range(4, 5),
        };
        leaf.shape = shape;
        for _ in 0..count {
            let register = choices.without(*taken).iter().next().map(PReg::new);
            let register =
                register.ok_or_else(|| Error::new("`ghccc` has no register for an argument"))?;
            *taken |= register.units();
            leaf.in_register(ty, register);
        }
    }
    Ok(())
}
