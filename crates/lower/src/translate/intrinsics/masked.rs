//! Masked loads and stores, as a branch around the access of each lane.

use ir::{Align, BinaryOp, Call, Result};
use mir::{LowType, Operand};

use super::{Intrinsic, Site, Translator, translated};
use crate::abi::Extension;
use crate::{Builder, Memory, Values};

/// Before LLVM 22 the alignment is an argument.
pub(super) const TABLE: &[Intrinsic] = &[
    translated("masked.load", "V=pBV|V=pnBV", |t, call, site| load(t, call, site, Lanes::InOrder)),
    translated("masked.gather", "V=PBV|V=PnBV", |t, call, site| {
        load(t, call, site, Lanes::Scattered)
    }),
    translated("masked.expandload", "V=pBV", |t, call, site| load(t, call, site, Lanes::Packed)),
    translated("masked.store", "=VpB|=VpnB", |t, call, site| store(t, call, site, Lanes::InOrder)),
    translated("masked.scatter", "=VPB|=VPnB", |t, call, site| {
        store(t, call, site, Lanes::Scattered)
    }),
    translated("masked.compressstore", "=VpB", |t, call, site| store(t, call, site, Lanes::Packed)),
];

/// Where the lanes lie.
#[derive(Clone, Copy)]
enum Lanes {
    InOrder,
    /// Each at its own pointer.
    Scattered,
    /// Those that are on follow each other.
    Packed,
}

/// Each lane's bit of the mask, and its address.
fn accesses(
    b: &mut Builder,
    ty: LowType,
    lanes: Lanes,
    (address_ty, address): (LowType, Operand),
    mask: Operand,
) -> Vec<(Operand, Operand)> {
    let (word, bytes) = (b.word(), i64::from(ty.lane().store_bytes()));
    if !ty.bits.is_multiple_of(8) {
        b.fail(ir::Error::new(format!("masked access to `{ty}` is not supported")));
    }
    let mut next = address;
    let accesses = (0..).zip(b.lanes(ty.with_int(1), mask)).map(|(index, is_on)| match lanes {
        Lanes::InOrder => (is_on, b.offset(address, i64::from(index) * bytes)),
        Lanes::Scattered => (is_on, b.lane(address_ty, address, index)),
        Lanes::Packed => {
            let count = b.resize(LowType::I1, word, Extension::Zero, is_on);
            let step = b.binary_by(BinaryOp::Mul, word, count, bytes);
            let after = b.binary(BinaryOp::Add, word, next, step);
            (is_on, std::mem::replace(&mut next, after))
        }
    });
    accesses.collect()
}

fn lane_memory(t: &Translator, call: &Call, ty: LowType, pointer: usize) -> Memory {
    let align = t.scope.module.attributes[call.attributes].param(pointer).align;
    Memory::aligned(align.unwrap_or(Align::ONE)).at(ty.lane().store_bytes().into())
}

fn load(t: &mut Translator, call: &Call, site: &Site, lanes: Lanes) -> Result<Operand> {
    let (ty, last) = (site.results[0], site.arguments.len() - 1);
    let memory = lane_memory(t, call, ty, 0);
    let accesses = accesses(t.b, ty, lanes, site.arguments[0], site.arguments[last - 1].1);
    let others = t.b.lanes(ty, site.arguments[last].1);
    let values = accesses.into_iter().zip(others).map(|((is_on, address), other)| {
        t.b.value_if(ty.lane(), is_on, other, |b| b.load(ty.lane(), address, 0, memory))
    });
    let values: Values = values.collect();
    Ok(t.b.vector(ty, &values))
}

fn store(t: &mut Translator, call: &Call, site: &Site, lanes: Lanes) -> Result<Operand> {
    let (ty, last) = (site.ty(), site.arguments.len() - 1);
    let memory = lane_memory(t, call, ty, 1);
    let accesses = accesses(t.b, ty, lanes, site.arguments[1], site.arguments[last].1);
    for ((is_on, address), value) in accesses.into_iter().zip(t.b.lanes(ty, site.arguments[0].1)) {
        t.b.only_if(is_on, |b| b.store(ty.lane(), value, address, 0, memory));
    }
    Ok(Operand::NONE)
}
