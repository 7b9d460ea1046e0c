//! Cases on memory: atomics, and what depends on the order of bytes.

use super::Program;
use crate::generated::text::{Body, DOUBLE, FLOAT, HALF, Ty, int};

/// A place for a `ty` between neighbours that must not change.
fn cell(body: &mut Body, ty: Ty, offset: u32) -> (String, String) {
    let size = (ty.bits * ty.lanes.max(1)).div_ceil(8) + 40;
    let area = body.value(format!("alloca [{size} x i8], align 16"));
    body.effect(format!("call void @llvm.memset.p0.i32(ptr {area}, i8 -86, i32 {size}, i1 false)"));
    let address = body.value(format!("getelementptr i8, ptr {area}, i32 {offset}"));
    (area, address)
}

fn observe_bytes(body: &mut Body, area: &str, bytes: impl Iterator<Item = u32>) {
    for at in bytes {
        let address = body.value(format!("getelementptr i8, ptr {area}, i32 {at}"));
        let byte = body.value(format!("load i8, ptr {address}"));
        body.observe(int(8), &byte);
    }
}

pub fn atomics(program: &mut Program) {
    const ON_INTEGERS: &[&str] = &[
        "xchg",
        "add",
        "sub",
        "and",
        "nand",
        "or",
        "xor",
        "max",
        "min",
        "umax",
        "umin",
        "uinc_wrap",
        "udec_wrap",
        "usub_cond",
        "usub_sat",
    ];
    let orders = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
    for ty in [int(8), int(16), int(32), int(64), int(128), HALF, FLOAT, DOUBLE] {
        let size = ty.bits / 8;
        let on_floats = &["xchg", "fadd", "fsub", "fmaximum", "fminimum"];
        let names = if ty.float.is_some() { on_floats } else { ON_INTEGERS };
        for (index, name) in
            names.iter().chain(ty.float.is_none().then_some(&"cmpxchg")).enumerate()
        {
            let (order, offset) = (orders[index % orders.len()], size * (1 + index as u32 % 2));
            program.case(&format!("atomic {name}"), [ty; 3], |body, [a, b, c]| {
                let (area, address) = cell(body, ty, offset);
                body.effect(format!("store atomic {ty} {a}, ptr {address} seq_cst, align {size}"));
                let old = if *name == "cmpxchg" {
                    let both = body.value(format!(
                        "cmpxchg ptr {address}, {ty} {b}, {ty} {c} {order} monotonic"
                    ));
                    let done = body.value(format!("extractvalue {{{ty}, i1}} {both}, 1"));
                    body.observe(int(1), &done);
                    body.value(format!("extractvalue {{{ty}, i1}} {both}, 0"))
                } else {
                    body.value(format!("atomicrmw {name} ptr {address}, {ty} {b} {order}"))
                };
                body.observe(ty, &old);
                body.effect("fence seq_cst");
                observe_bytes(body, &area, [offset - 1, offset + size].into_iter());
                (ty, body.value(format!("load atomic {ty}, ptr {address} acquire, align {size}")))
            });
        }
    }
}

pub fn byte_order(program: &mut Program) {
    let scalars =
        [16, 24, 32, 40, 56, 64, 72, 128, 200].map(int).into_iter().chain([FLOAT, DOUBLE]);
    let vectors = [(1, 8), (1, 16), (8, 3), (8, 16), (16, 4), (32, 4), (64, 2), (32, 12)];
    for ty in scalars.chain(vectors.map(|(bits, lanes)| int(bits).times(lanes))) {
        for align in [1, 2, 4] {
            program.case(&format!("store and load at align {align}"), [ty], |body, [a]| {
                let (area, address) = cell(body, ty, align);
                body.effect(format!("store volatile {ty} {a}, ptr {address}, align {align}"));
                // A NaN may change on its way through an x87.
                let size = ty.bits * ty.lanes.max(1) / 8;
                let step = if ty.float.is_some() { size as usize + 1 } else { 1 };
                observe_bytes(body, &area, (align - 1..=align + size).step_by(step));
                (ty, body.value(format!("load volatile {ty}, ptr {address}, align {align}")))
            });
        }
    }
    let shapes = [
        (1, 16),
        (4, 4),
        (8, 2),
        (16, 0),
        (8, 6),
        (24, 2),
        (48, 0),
        (8, 8),
        (32, 2),
        (64, 0),
        (16, 8),
        (64, 2),
        (128, 0),
        (32, 8),
        (128, 2),
    ];
    let types = shapes
        .map(|(bits, lanes)| int(bits).times(lanes))
        .into_iter()
        .chain([DOUBLE, FLOAT.times(4)]);
    let bits = |ty: Ty| ty.bits * ty.lanes.max(1);
    for from in types.clone() {
        for to in types.clone().filter(|&to| to != from && bits(to) == bits(from)) {
            program.case(&format!("bitcast to {to}"), [from], |body, [a]| {
                (to, body.value(format!("bitcast {from} {a} to {to}")))
            });
        }
    }
}
