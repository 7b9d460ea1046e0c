//! The 64 bytes from which the hardware starts a kernel's waves: "Kernel Descriptor" in LLVM's "User
//! Guide for AMDGPU Backend".

use mc::{DataFixup, DataWriter, Symbol};

use super::Kernel;
use crate::abi;
use crate::special::Inputs;
use crate::subtarget::Chip;

/// Each field is its lowest bit and its value.
fn pack<const N: usize>(fields: [(u32, u32); N]) -> u64 {
    fields.into_iter().map(|(shift, value)| u64::from(value) << shift).sum()
}

pub(super) fn write(
    mut data: DataWriter,
    chip: Chip,
    kernel: &Kernel,
    code: Symbol,
    code_bytes: usize,
) {
    let (Kernel { facts, totals, cpu, .. }, has) =
        (kernel, |input| u32::from(kernel.facts.inputs.contains(input)));
    data.integer(4, facts.local_address.into());
    data.integer(4, totals.stack_bytes.into());
    data.integer(4, kernel.arguments.bytes.into());
    data.zeros(4);
    // It is measured from the descriptor's start.
    let here = data.size() as i64;
    data.relocated(DataFixup::relative(8), code, here);
    data.zeros(20);

    let prefetched_lines = code_bytes.div_ceil(128).min(63) as u32;
    data.integer(4, pack([(4, prefetched_lines)]));
    let (clamps_nans, follows_ieee, loads_in_order, progresses) = (1, 1, 1, 1);
    let first = [
        (0, totals.vector_registers.max(1).div_ceil(8) - 1),
        (16, cpu.subnormals[0]),
        (18, cpu.subnormals[1]),
        (21, clamps_nans),
        (23, follows_ieee),
        (29, u32::from(!cpu.is_on_one_unit)),
        (30, loads_in_order),
        (31, progresses),
    ];
    data.integer(4, pack(first));
    let second = [
        (0, u32::from(totals.stack_bytes > 0 || kernel.has_dynamic_stack())),
        (1, abi::user_registers(chip, facts.inputs).into()),
        (7, has(Inputs::GROUP_X)),
        (8, has(Inputs::GROUP_Y)),
        (9, has(Inputs::GROUP_Z)),
        (11, (2 * has(Inputs::ITEM_Z)).max(has(Inputs::ITEM_Y))),
    ];
    data.integer(4, pack(second));
    let is_wave32 = 1;
    let properties = [
        (1, has(Inputs::DISPATCH)),
        (2, has(Inputs::QUEUE)),
        (3, has(Inputs::HIDDEN)),
        (4, has(Inputs::DISPATCH_ID)),
        (10, is_wave32),
        (11, kernel.has_dynamic_stack().into()),
    ];
    data.integer(2, pack(properties));
    data.zeros(6);
}
