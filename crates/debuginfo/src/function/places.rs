//! The DWARF operations that name a register, or a place in the frame.

use gimli::constants::*;

use super::names::Names;
use super::{Place, Trace};
use crate::describe::Describer;
use crate::stream::Stream;

/// Pushes an integer that is no wider than an address.
pub fn push_value(describer: &Describer, trace: &Trace, place: Place, out: &mut Stream) {
    match place {
        Place::Frame { base, offset } => relative(out, trace, base, offset),
        Place::Scaled { base, offset, scale, factor } => {
            relative(out, trace, base, offset);
            out.byte(DW_OP_consts.0);
            out.signed(factor.into());
            from_register(out, scale, 0);
            out.bytes.extend([DW_OP_mul.0, DW_OP_plus.0]);
        }
        Place::Spilled { base, offset, bytes } => {
            relative(out, trace, base, offset);
            match bytes < describer.encoding.address_size {
                true => out.bytes.extend([DW_OP_deref_size.0, bytes]),
                false => out.byte(DW_OP_deref.0),
            }
        }
        Place::Register(number) if trace.has_locals => local(out, number),
        Place::Register(number) => from_register(out, number, 0),
        Place::Entry(number) => {
            let length = out.bytes.len() + 1;
            out.bytes.extend([Names::of(describer).entry_value.0, 0]);
            register(out, number);
            out.bytes[length] = (out.bytes.len() - length - 1) as u8;
        }
    }
}

/// The registers that have an operation of their own.
const SHORT_REGISTERS: u16 = 32;

/// Pushes the value of a local: "DWARF for WebAssembly".
fn local(out: &mut Stream, number: u16) {
    out.bytes.extend([DW_OP_WASM_location.0, 0]);
    out.unsigned(number.into());
}

/// The location that is a register, or a local.
pub fn home(out: &mut Stream, trace: &Trace, number: u16) {
    if trace.has_locals {
        local(out, number);
        out.byte(DW_OP_stack_value.0);
    } else {
        register(out, number);
    }
}

pub fn register(out: &mut Stream, number: u16) {
    if number < SHORT_REGISTERS {
        out.byte(DW_OP_reg0.0 + number as u8);
    } else {
        out.byte(DW_OP_regx.0);
        out.unsigned(number.into());
    }
}

fn from_register(out: &mut Stream, number: u16, offset: i32) {
    if number < SHORT_REGISTERS {
        out.byte(DW_OP_breg0.0 + number as u8);
    } else {
        out.byte(DW_OP_bregx.0);
        out.unsigned(number.into());
    }
    out.signed(offset.into());
}

pub fn relative(out: &mut Stream, trace: &Trace, base: u16, offset: i32) {
    if base == Place::CFA {
        out.bytes.extend([DW_OP_call_frame_cfa.0, DW_OP_consts.0]);
        out.signed(offset.into());
        return out.byte(DW_OP_plus.0);
    } else if base != trace.frame_base {
        return from_register(out, base, offset);
    }
    out.byte(DW_OP_fbreg.0);
    out.signed(offset.into());
}
