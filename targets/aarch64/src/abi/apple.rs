//! What only Apple's variant has, by "Writing ARM64 code for Apple platforms".

use ir::{Align, Error, Result};
use lower::abi::{Extension, Location, Part, Passing, StackArea};
use mir::{LowType, RegSet, Ty};

use super::carriers::Carriers;
use super::{SLOT, STACK};
use crate::regs::{PREDICATES, x, x_range};
use crate::subtarget::Subtarget;

/// All that the wrapper of a C++ thread-local variable may change, but for the upper halves of
/// the vector registers.
pub const WRAPPER_CLOBBERS: RegSet =
    RegSet::of(&[x(0), x(9)]).union(x_range(15, 18)).union(PREDICATES);

/// C never passes a short float without a name, and LLVM's two selectors disagree on one.
pub fn check_unnamed(ty: LowType) -> Result<()> {
    if ty.float.is_some() && !ty.is_vector() && ty.bits < 64 {
        let error = Error::new(format!("a variadic `{ty}` is not supported on macOS"));
        return Err(error.with_help("extend it to `double`"));
    }
    Ok(())
}

/// An unnamed argument goes on the stack, in whole slots. The members of a block are packed.
pub fn assign_unnamed(
    cpu: &Subtarget,
    area: &mut StackArea,
    value: &mut Passing,
    is_block: bool,
) -> Result<()> {
    area.reserve(0, SLOT);
    for leaf in &mut value.leaves {
        let Carriers { shape, mut ty, count, mut bytes } = Carriers::of(cpu, leaf.ty);
        if !is_block {
            check_unnamed(leaf.ty)?;
            area.reserve(
                0,
                if bytes * count > 8 && (bytes > 8 || ty.is_int()) { STACK } else { SLOT },
            );
            if ty == Ty::S32 && leaf.extension != Extension::Any {
                (ty, bytes) = (Ty::S64, 8);
            }
        }
        leaf.shape = shape;
        for _ in 0..count {
            let offset = area.reserve(bytes.into(), if is_block { Align::ONE } else { SLOT });
            let ty = if bytes < ty.bytes() { Ty::S32 } else { ty };
            leaf.parts.push(Part { ty, location: Location::Stack { offset, bytes } });
        }
    }
    Ok(())
}
