//! Cases that move or combine the lanes of vectors.

use super::{Program, mangled};
use crate::generated::text::{DOUBLE, FLOAT, Ty, int};

pub fn cases(program: &mut Program) {
    let integers = [(1, 8), (8, 16), (8, 3), (16, 8), (32, 4), (32, 8), (64, 2), (65, 2)];
    let integers = integers.map(|(bits, lanes)| int(bits).times(lanes));
    for ty in integers.into_iter().chain([FLOAT.times(4), FLOAT.times(2), DOUBLE.times(4)]) {
        moves(program, ty);
        reductions(program, ty);
        if ty.bits.is_multiple_of(8) {
            masked(program, ty);
        }
    }
}

pub fn moves(program: &mut Program, ty: Ty) {
    let lane = ty.lane();
    program.case("extractelement", [ty, int(8)], |body, [a, b]| {
        let index = body.value(format!("urem i8 {b}, {}", ty.lanes));
        (lane, body.value(format!("extractelement {ty} {a}, i8 {index}")))
    });
    program.case("insertelement", [ty, int(64), lane], |body, [a, b, c]| {
        let index = body.value(format!("urem i64 {b}, {}", ty.lanes));
        (ty, body.value(format!("insertelement {ty} {a}, {lane} {c}, i64 {index}")))
    });
    program.case("select", [ty, int(1), ty], |body, [a, b, c]| {
        (ty, body.value(format!("select i1 {b}, {ty} {a}, {ty} {c}")))
    });
    let count = ty.lanes;
    let mut masks: Vec<Vec<u32>> = vec![
        vec![1; count as usize],
        (0..count).rev().collect(),
        (0..count).map(|at| at / 2 + at % 2 * count).collect(),
        (0..count).map(|at| at + 1).collect(),
        (0..count * 2).collect(),
        (count / 2..count).collect(),
    ];
    masks.extend(
        [count, count, 5].map(|len| (0..len).map(|_| program.rng.u32(..count * 2)).collect()),
    );
    for mask in masks {
        let lanes = mask.iter().map(|index| format!("i32 {index}")).collect::<Vec<_>>().join(", ");
        program.case(&format!("shufflevector {mask:?}"), [ty; 2], |body, [a, b]| {
            let shuffle =
                format!("shufflevector {ty} {a}, {ty} {b}, <{} x i32> <{lanes}>", mask.len());
            (ty.times(mask.len() as u32), body.value(shuffle))
        });
    }
}

pub fn reductions(program: &mut Program, ty: Ty) {
    let lane = ty.lane();
    let names: &[&str] = match ty.float {
        Some(_) => &["fadd", "fmul", "fminimum", "fmaximum"],
        None => &["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"],
    };
    for name in names {
        program.case(&format!("reduce.{name}"), [ty, lane], |body, [a, b]| {
            let start = if ["fadd", "fmul"].contains(name) {
                format!("{lane} {b}, ")
            } else {
                String::new()
            };
            (
                lane,
                body.value(format!(
                    "call {lane} @llvm.vector.reduce.{name}.{}({start}{ty} {a})",
                    mangled(ty)
                )),
            )
        });
    }
}

pub fn masked(program: &mut Program, ty: Ty) {
    let (mask, suffix, count) = (ty.with_bits(1), mangled(ty), ty.lanes);
    let pointers = format!("<{count} x ptr>");
    let backward =
        (0..count).rev().map(|index| format!("i32 {index}")).collect::<Vec<_>>().join(", ");
    for name in ["load", "store", "gather", "scatter", "expandload", "compressstore"] {
        program.case(&format!("masked.{name}"), [ty, mask, ty], |body, [a, b, c]| {
            let cell = body.value(format!("alloca {ty}"));
            body.effect(format!("store {ty} {a}, ptr {cell}"));
            let (address, overload) = match name {
                "gather" | "scatter" => {
                    let each = body.value(format!(
                        "getelementptr {}, ptr {cell}, <{count} x i32> <{backward}>",
                        ty.lane()
                    ));
                    (format!("{pointers} align 1 {each}"), format!(".v{count}p0"))
                }
                "load" | "store" => (format!("ptr align 1 {cell}"), ".p0".to_owned()),
                _ => (format!("ptr {cell}"), String::new()),
            };
            let callee = format!("@llvm.masked.{name}.{suffix}{overload}");
            if name.ends_with("load") || name == "gather" {
                return (
                    ty,
                    body.value(format!("call {ty} {callee}({address}, {mask} {b}, {ty} {c})")),
                );
            }
            body.effect(format!("call void {callee}({ty} {c}, {address}, {mask} {b})"));
            (ty, body.value(format!("load {ty}, ptr {cell}")))
        });
    }
}
