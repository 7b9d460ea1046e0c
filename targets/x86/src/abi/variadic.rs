//! Variadic functions. On i686 and in `win64cc`, a `va_list` points at the next argument. In
//! System V's x86-64 ABI (section 3.5.7) it is
//!
//! ```c
//! struct { unsigned gp_offset, fp_offset; void *overflow_arg_area, *reg_save_area; }
//! ```

use ir::{Align, BinaryOp, CastOp, Convention, Error, FloatKind, Result};
use lower::abi::CallLayout;
use lower::calls::variadic;
use lower::{Builder, Memory};
use mir::generic::Store;
use mir::{Access, Cond, LowType, Operand, PReg, Slot, SlotKind, Ty};

use super::{sysv, win64};
use crate::regs::{FIRST_XMM, XMMS};
use crate::subtarget::{SSE2, Subtarget};

const GP_OFFSET: i64 = 0;
const FP_OFFSET: i64 = 4;
const OVERFLOW_AREA: i64 = 8;
const SAVE_AREA: i64 = 16;

/// Where the general and the SSE registers end in the save area.
const GP_END: i64 = 8 * sysv::GPRS.len() as i64;
const FP_END: i64 = GP_END + 16 * sysv::XMM_COUNT as i64;

fn aligned(bytes: u64) -> Memory {
    Memory::aligned(Align::covering(bytes))
}

fn has_save_area(target: &Subtarget, b: &Builder) -> bool {
    match target.platform.windows {
        Some(_) => b.convention == Convention::X86_64_SYSV,
        None => target.is_64_bit() && b.convention != Convention::WIN64,
    }
}

/// Where a register lies in an area that starts with `gprs`.
fn place(gprs: &[PReg], register: PReg) -> i64 {
    match gprs.iter().position(|&known| known == register) {
        Some(index) => 8 * index as i64,
        None => GP_END + 16 * i64::from(register.unit() - FIRST_XMM),
    }
}

pub fn save_unnamed(
    target: &Subtarget,
    b: &mut Builder,
    layout: &CallLayout,
    registers: &[Operand],
) -> Operand {
    let (area, gprs): (_, &[PReg]) = match has_save_area(target, b) {
        true => (b.slot(FP_END as u32, Align::covering(16), SlotKind::Local), &sysv::GPRS),
        false => (Slot::INCOMING.into(), &win64::GPRS),
    };
    for (&(register, ty), &value) in layout.unnamed.iter().zip(registers) {
        if XMMS.touches(register) && !has_save_area(target, b) {
            continue;
        }
        let offset = place(gprs, register);
        if b.rules.has_type(ty) {
            b.store(ty.into(), value, area, offset, aligned(ty.bytes().into()));
        } else {
            // SSE without SSE2 has no vectors for the builder, but can store one.
            b.push(Store {
                ty,
                access: Access::whole(ty),
                value,
                base: area,
                offset: offset as i32,
            });
        }
    }
    area
}

pub fn va_start(
    target: &Subtarget,
    b: &mut Builder,
    layout: &CallLayout,
    area: Operand,
    list: Operand,
) {
    let first_free = |gprs: &[PReg], is_sse: bool, end: i64| {
        let mut registers = layout.unnamed.iter().map(|free| free.0);
        registers.find(|&free| XMMS.touches(free) == is_sse).map_or(end, |free| place(gprs, free))
    };
    if !has_save_area(target, b) {
        let next = b.offset(area, first_free(&win64::GPRS, false, layout.stack_bytes.into()));
        return b.store_word(next, list, 0);
    }
    for (field, is_sse, end) in [(GP_OFFSET, false, GP_END), (FP_OFFSET, true, FP_END)] {
        let offset = b.int(LowType::I32, first_free(&sysv::GPRS, is_sse, end));
        b.store(LowType::I32, offset, list, field, aligned(4));
    }
    let overflow = b.offset(Slot::INCOMING.into(), layout.stack_bytes.into());
    b.store_word(overflow, list, OVERFLOW_AREA);
    b.store_word(area, list, SAVE_AREA);
}

pub fn va_arg(target: &Subtarget, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand> {
    let bytes = i64::from(ty.store_bytes());
    if !has_save_area(target, b) && (!target.is_64_bit() || bytes <= 8) {
        let most = Align::covering(if bytes >= 16 { 16 } else { 4 });
        return Ok(variadic::va_arg_from_pointer(b, list, ty, target.word_bytes(), most));
    }
    if bytes > 16 || !has_save_area(target, b) {
        return Err(Error::new(format!("`va_arg` of a `{ty}` is not supported")));
    }
    let on_stack = |b: &mut Builder| {
        let overflow = b.offset(list, OVERFLOW_AREA);
        variadic::va_arg_from_pointer(b, overflow, ty, 8, Align::covering(16))
    };
    let (field, step, end) = match ty.float {
        Some(FloatKind::X87) => return Ok(on_stack(b)),
        None if ty.lanes <= 1 => (GP_OFFSET, (bytes + 7) & !7, GP_END),
        _ if target.has(SSE2) || target.passes_cells_in_sse() => (FP_OFFSET, 16, FP_END),
        _ if b.rules.has_type(Ty::F64) => return Ok(on_stack(b)),
        _ => (GP_OFFSET, (bytes + 7) & !7, GP_END),
    };
    let offset = b.load(LowType::I32, list, field, aligned(4));
    let fits = b.compare_with(Cond::Ule, LowType::I32, offset, end - step);
    let zero = b.zero(ty);
    let saved = b.value_if(ty, fits, zero, |b| {
        let next = b.binary_by(BinaryOp::Add, LowType::I32, offset, step);
        b.store(LowType::I32, next, list, field, aligned(4));
        let area = b.load_word(list, SAVE_AREA);
        let offset = b.cast(CastOp::ZExt, LowType::I32, LowType::I64, offset);
        let address = b.binary(BinaryOp::Add, LowType::I64, area, offset);
        b.load(ty, address, 0, aligned(8))
    });
    let overflows = b.compare_with(Cond::Ugt, LowType::I32, offset, end - step);
    Ok(b.value_if(ty, overflows, saved, on_stack))
}
