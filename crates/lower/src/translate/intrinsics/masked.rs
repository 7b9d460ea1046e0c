//! Masked loads and stores.

use ir::{Align, Call, Result};
use mir::{LowType, Operand};

use super::{Intrinsic, Site, Translator, translated};
use crate::legalize::vectors::masked::{self, Place};
use crate::{Builder, Memory};

/// Before LLVM 22 the alignment is an argument.
pub(super) const TABLE: &[Intrinsic] = &[
    translated("masked.load", "V=pBV|V=pnBV", |t, call, site| load(t, call, site, in_order)),
    translated("masked.gather", "V=PBV|V=PnBV", |t, call, site| {
        load(t, call, site, Place::of_pointers)
    }),
    translated("masked.expandload", "V=pBV", |t, call, site| load(t, call, site, packed)),
    translated("masked.store", "=VpB|=VpnB", |t, call, site| store(t, call, site, in_order)),
    translated("masked.scatter", "=VPB|=VPnB", |t, call, site| {
        store(t, call, site, Place::of_pointers)
    }),
    translated("masked.compressstore", "=VpB", |t, call, site| store(t, call, site, packed)),
];

/// Where the lanes lie, from the type and value of the pointer or pointers.
type Placing = fn(&mut Builder, LowType, Operand) -> Place;

fn in_order(_: &mut Builder, _: LowType, address: Operand) -> Place {
    Place::InOrder(address)
}

fn packed(_: &mut Builder, _: LowType, address: Operand) -> Place {
    Place::Packed(address)
}

fn place(t: &mut Translator, call: &Call, site: &Site, at: usize, how: Placing) -> (Place, Memory) {
    let align = t.scope.module.attributes[call.attributes].param(at).align;
    let (ty, pointer) = site.arguments[at];
    (how(t.b, ty, pointer), Memory::aligned(align.unwrap_or(Align::ONE)))
}

fn load(t: &mut Translator, call: &Call, site: &Site, how: Placing) -> Result<Operand> {
    let ((place, memory), last) = (place(t, call, site, 0, how), site.arguments.len() - 1);
    let [mask, others] = [last - 1, last].map(|at| site.arguments[at].1);
    Ok(masked::load(t.b, site.results[0], place, mask, others, memory))
}

fn store(t: &mut Translator, call: &Call, site: &Site, how: Placing) -> Result<Operand> {
    let ((place, memory), last) = (place(t, call, site, 1, how), site.arguments.len() - 1);
    masked::store(t.b, site.ty(), place, site.arguments[last].1, site.arguments[0].1, memory);
    Ok(Operand::NONE)
}
