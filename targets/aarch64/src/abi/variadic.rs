//! `va_list` and its two save areas: AAPCS64, appendix "Variable argument lists". In `win64cc` it
//! is a pointer, and the general registers are saved directly below the stack arguments. On macOS
//! it is a pointer too, and every unnamed argument is on the stack.

use ir::{Align, BinaryOp, CastOp, Convention, Error, Result};
use lower::abi::{CallLayout, Shape};
use lower::calls::variadic;
use lower::{Builder, Memory};
use mir::{Cond, LowType, Operand, Slot, SlotKind, Ty};

use super::{Carriers, INDIRECT_RESULT, STACK};
use crate::subtarget::Subtarget;

pub const LIST_BYTES: u8 = 32;
const NEXT_ON_STACK: i64 = 0;

/// A save area, as the list has it: its end, and the negative offset of its next register.
#[derive(Clone, Copy)]
struct Area {
    register: Ty,
    top_field: i64,
    offset_field: i64,
}

const GENERAL: Area = Area { register: Ty::S64, top_field: 8, offset_field: 24 };
const VECTOR: Area = Area { register: Ty::V2S64, top_field: 16, offset_field: 28 };

impl Area {
    /// The indices of its registers in [`CallLayout::unnamed`].
    fn members(self, layout: &CallLayout) -> impl Iterator<Item = usize> {
        let unnamed = layout.unnamed.iter().enumerate();
        unnamed
            .filter(move |(_, it)| it.1 == self.register && it.0 != INDIRECT_RESULT)
            .map(|it| it.0)
    }

    fn bytes(self, layout: &CallLayout) -> i64 {
        self.members(layout).count() as i64 * i64::from(self.register.bytes())
    }
}

fn aligned(bytes: u32) -> Memory {
    Memory::aligned(Align::covering(bytes.into()))
}

/// Gives the place where the general area ends and the vector area starts. Both ends are aligned
/// to 16 bytes, so that an even register has an aligned address.
pub fn save_unnamed(
    cpu: &Subtarget,
    b: &mut Builder,
    layout: &CallLayout,
    registers: &[Operand],
) -> Operand {
    if b.convention == Convention::WIN64 {
        let (incoming, bytes) = (Slot::INCOMING.into(), GENERAL.bytes(layout));
        b.needs.bytes_below_incoming = STACK.round_up(bytes as u64) as u32;
        for (offset, index) in (-bytes..).step_by(8).zip(GENERAL.members(layout)) {
            b.store_word(registers[index], incoming, offset);
        }
        return b.offset(incoming, if bytes == 0 { layout.stack_bytes.into() } else { -bytes });
    }
    if cpu.is_macos {
        return b.offset(Slot::INCOMING.into(), layout.stack_bytes.into());
    }
    let middle = STACK.round_up(GENERAL.bytes(layout) as u64) as i64;
    let slot = b.slot((middle + VECTOR.bytes(layout)) as u32, STACK, SlotKind::Local);
    for (area, start) in [(GENERAL, middle - GENERAL.bytes(layout)), (VECTOR, middle)] {
        let size = area.register.bytes();
        for (offset, index) in (start..).step_by(size as usize).zip(area.members(layout)) {
            b.store(area.register.into(), registers[index], slot, offset, aligned(size));
        }
    }
    b.offset(slot, middle)
}

pub fn va_start(
    cpu: &Subtarget,
    b: &mut Builder,
    layout: &CallLayout,
    middle: Operand,
    list: Operand,
) {
    if cpu.is_macos || b.convention == Convention::WIN64 {
        return b.store_word(middle, list, 0);
    }
    let on_stack = b.offset(Slot::INCOMING.into(), layout.stack_bytes.into());
    b.store_word(on_stack, list, NEXT_ON_STACK);
    for (area, top) in [(GENERAL, 0), (VECTOR, VECTOR.bytes(layout))] {
        let top = b.offset(middle, top);
        b.store_word(top, list, area.top_field);
        let offset = b.int(LowType::I32, -area.bytes(layout));
        b.store(LowType::I32, offset, list, area.offset_field, aligned(4));
    }
}

/// The `va_arg` instruction, for what travels in one register or in an even pair.
pub fn va_arg(cpu: &Subtarget, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand> {
    if ty.scalable {
        return Err(Error::new(format!("`va_arg` cannot give `{ty}`")));
    } else if b.convention == Convention::WIN64 && ty.store_bytes() <= 8 {
        return Ok(variadic::va_arg_from_pointer(b, list, ty, 8, Align::covering(8)));
    }
    let carriers = Carriers::of(cpu, ty);
    let area = if carriers.ty.is_int() { GENERAL } else { VECTOR };
    let in_registers = carriers.count * area.register.bytes();
    if carriers.shape != Shape::Bits || in_registers > 16 || b.convention == Convention::WIN64 {
        return Err(Error::new(format!("`va_arg` of type `{ty}` is not supported on AArch64")));
    }
    if cpu.is_macos {
        super::apple::check_unnamed(ty)?;
        return Ok(variadic::va_arg_from_pointer(b, list, ty, 8, STACK));
    }
    let on_stack = (carriers.count * carriers.bytes).max(8);
    let (word, int) = (LowType::I64, LowType::I32);
    let mut take = |next: fn(&mut Builder, Operand, Area) -> Operand, bytes: u32| {
        let mut start = next(b, list, area);
        if bytes == 16 {
            start = b.offset(start, 15);
            start = b.binary_by(BinaryOp::And, word, start, -16);
        }
        (start, b.offset(start, bytes.into()))
    };
    let (offset, next_offset) = take(
        |b, list, area| {
            let offset = b.load(LowType::I32, list, area.offset_field, aligned(4));
            b.cast(CastOp::SExt, LowType::I32, LowType::I64, offset)
        },
        in_registers,
    );
    let (stacked, next_stacked) = take(|b, list, _| b.load_word(list, NEXT_ON_STACK), on_stack);

    let is_saved = b.compare(Cond::Sle, word, next_offset, Operand::ZERO);
    let next_offset = b.select(word, is_saved, next_offset, Operand::ZERO);
    let next_offset = b.cast(CastOp::Trunc, word, int, next_offset);
    b.store(int, next_offset, list, area.offset_field, aligned(4));
    let unchanged = b.load_word(list, NEXT_ON_STACK);
    let next_stacked = b.select(word, is_saved, unchanged, next_stacked);
    b.store_word(next_stacked, list, NEXT_ON_STACK);

    let top = b.load_word(list, area.top_field);
    let saved = b.binary(BinaryOp::Add, word, top, offset);
    let address = b.select(word, is_saved, saved, stacked);
    Ok(b.load(ty, address, 0, aligned(on_stack)))
}
