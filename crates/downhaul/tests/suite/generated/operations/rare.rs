//! Cases on the intrinsics that front ends seldom emit.

use super::{Program, mangled};
use crate::generated::text::{BFLOAT, Body, DOUBLE, FLOAT, Ty, int};

/// Calls an intrinsic that is overloaded on these types.
fn call(body: &mut Body, result: impl ToString, name: &str, types: &[Ty], with: String) -> String {
    let suffixes: String = types.iter().map(|&ty| format!(".{}", mangled(ty))).collect();
    body.value(format!("call {} @llvm.{name}{suffixes}({with})", result.to_string()))
}

fn observe_members(body: &mut Body, whole: &str, value: &str, members: &[Ty]) -> (Ty, String) {
    for (at, &ty) in members.iter().enumerate() {
        let member = body.value(format!("extractvalue {whole} {value}, {at}"));
        body.observe(ty, &member);
    }
    (int(32), "0".to_owned())
}

pub fn portable(program: &mut Program) {
    program.calls_for_vectors = true;
    for ty in [int(16), int(32), int(64), int(8).times(2)] {
        fixed_point(program, ty);
        program.intrinsic::<2>("clmul", ty, "");
    }
    for ty in [int(16).times(4), int(64).times(2), FLOAT.times(4)] {
        rearranging(program, ty);
    }
    brain_floats(program);
    for ty in [FLOAT, DOUBLE.times(2)] {
        constrained(program, ty);
        program.intrinsic::<1>("canonicalize", ty, "");
        program.intrinsic::<1>("arithmetic.fence", ty, "");
    }
    for ty in [int(8), int(64)] {
        let mask = int(1).times(8);
        program.case("get.active.lane.mask", [ty; 2], |body, [a, b]| {
            (
                mask,
                call(
                    body,
                    mask,
                    "get.active.lane.mask",
                    &[mask, ty],
                    format!("{ty} {a}, {ty} {b}"),
                ),
            )
        });
    }
    program.case("stepvector and cttz.elts", [int(1).times(8)], |body, [a]| {
        let (ty, mask) = (int(32).times(8), int(1).times(8));
        let with = format!("{mask} {a}, i1 false");
        let count = call(body, "i32", "experimental.cttz.elts", &[int(32), mask], with);
        body.observe(int(32), &count);
        (ty, call(body, ty, "stepvector", &[ty], String::new()))
    });
    program.case("memset.pattern", [int(32), int(2)], |body, [a, b]| {
        let count = body.value(format!("zext i2 {b} to i32"));
        let cell = body.value("alloca [4 x i32]");
        body.effect(format!("store [4 x i32] zeroinitializer, ptr {cell}"));
        let name = "llvm.experimental.memset.pattern.p0.i32.i32";
        body.effect(format!("call void @{name}(ptr {cell}, i32 {a}, i32 {count}, i1 false)"));
        (int(32).times(4), body.value(format!("load <4 x i32>, ptr {cell}, align 4")))
    });
}

/// The constrained operations whose results are the same everywhere.
fn constrained(program: &mut Program, ty: Ty) {
    let strict = r#"metadata !"fpexcept.strict""#;
    let (int, flags) = (ty.with_bits(16), ty.with_bits(1));
    for [to_float, to_int] in [["sitofp", "fptosi"], ["uitofp", "fptoui"]] {
        program.case(&format!("constrained {to_float} and {to_int}"), [int], |body, [a]| {
            let with = format!(r#"{int} {a}, metadata !"round.dynamic", {strict}"#);
            let name = format!("experimental.constrained.{to_float}");
            let number = call(body, ty, &name, &[ty, int], with);
            body.observe(ty, &number);
            let name = format!("experimental.constrained.{to_int}");
            (int, call(body, int, &name, &[int, ty], format!("{ty} {number}, {strict}")))
        });
    }
    for (name, test) in [("fcmp", "ueq"), ("fcmp", "olt"), ("fcmps", "oge")] {
        program.case(&format!("constrained {name} {test}"), [ty; 2], |body, [a, b]| {
            let with = format!(r#"{ty} {a}, {ty} {b}, metadata !"{test}", {strict}"#);
            (flags, call(body, flags, &format!("experimental.constrained.{name}"), &[ty], with))
        });
    }
}

/// `llc` rounds to `bfloat` by a routine that libgcc has only from GCC 13 on.
fn brain_floats(program: &mut Program) {
    program.text += "define bfloat @__truncsfbf2(float %value) {
  %bits = bitcast float %value to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %nearly = add i32 %bits, 32767
  %sum = add i32 %nearly, %odd
  %rounded = lshr i32 %sum, 16
  %is_nan = fcmp uno float %value, %value
  %chosen = select i1 %is_nan, i32 32704, i32 %rounded
  %short = trunc i32 %chosen to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}\n";
    for name in ["fadd", "fmul", "fdiv"] {
        program.case(name, [BFLOAT; 2], |body, [a, b]| {
            (BFLOAT, body.value(format!("{name} bfloat {a}, {b}")))
        });
    }
    program.case("fcmp olt", [BFLOAT; 2], |body, [a, b]| {
        (int(1), body.value(format!("fcmp olt bfloat {a}, {b}")))
    });
    program.case("fptrunc to bfloat", [FLOAT], |body, [a]| {
        (BFLOAT, body.value(format!("fptrunc float {a} to bfloat")))
    });
}

fn fixed_point(program: &mut Program, ty: Ty) {
    for name in ["smul.fix.sat", "umul.fix.sat", "sdiv.fix.sat", "udiv.fix.sat"] {
        program.case(name, [ty; 2], |body, [a, b]| {
            let b = body.value(format!("or {ty} {b}, {}", ty.splat(2)));
            (ty, call(body, ty, name, &[ty], format!("{ty} {a}, {ty} {b}, i32 5")))
        });
        // Operands of a third of the width leave room for the result.
        let plain = name.trim_end_matches(".sat");
        program.case(plain, [ty; 2], |body, operands| {
            let shift = if name.starts_with('s') { "ashr" } else { "lshr" };
            let by = ty.splat(ty.bits - ty.bits / 3);
            let [a, b] = operands.map(|it| body.value(format!("{shift} {ty} {it}, {by}")));
            let b = body.value(format!("or {ty} {b}, {}", ty.splat(1)));
            (ty, call(body, ty, plain, &[ty], format!("{ty} {a}, {ty} {b}, i32 3")))
        });
    }
}

fn rearranging(program: &mut Program, ty: Ty) {
    let (lane, mask) = (ty.lane(), ty.with_bits(1));
    let [double, triple] = [2, 3].map(|count| ty.times(count * ty.lanes));
    program.intrinsic::<1>("vector.reverse", ty, "");
    for name in ["vector.splice.left", "vector.splice.right"] {
        program.intrinsic::<2>(name, ty, ", i32 1");
    }
    program.case("vector.extract", [double], |body, [a]| {
        (
            ty,
            call(
                body,
                ty,
                "vector.extract",
                &[ty, double],
                format!("{double} {a}, i64 {}", ty.lanes),
            ),
        )
    });
    program.case("vector.insert", [triple, ty], |body, [a, b]| {
        let with = format!("{triple} {a}, {ty} {b}, i64 {}", ty.lanes);
        (triple, call(body, triple, "vector.insert", &[triple, ty], with))
    });
    program.case("vector.interleave2", [ty; 2], |body, [a, b]| {
        (double, call(body, double, "vector.interleave2", &[double], format!("{ty} {a}, {ty} {b}")))
    });
    program.case("vector.deinterleave2", [double], |body, [a]| {
        let both = format!("{{{ty}, {ty}}}");
        let value = call(body, &both, "vector.deinterleave2", &[double], format!("{double} {a}"));
        observe_members(body, &both, &value, &[ty; 2])
    });
    program.case("vector.compress", [ty, mask, ty], |body, [a, b, c]| {
        let with = format!("{ty} {a}, {mask} {b}, {ty} {c}");
        (ty, call(body, ty, "experimental.vector.compress", &[ty], with))
    });
    // llc cannot do this with a short vector.
    if ty.bits == 64 {
        program.case("vector.partial.reduce.add", [ty, double], |body, [a, b]| {
            let with = format!("{ty} {a}, {double} {b}");
            let sums = call(body, ty, "vector.partial.reduce.add", &[ty, double], with);
            (lane, call(body, lane, "vector.reduce.add", &[ty], format!("{ty} {sums}")))
        });
    }
}

/// What comes from each target's own libm, or depends on its instructions.
pub fn library(program: &mut Program) {
    program.calls_for_vectors = true;
    for ty in [FLOAT, DOUBLE, FLOAT.times(2)] {
        let names = "sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10";
        names.split(' ').for_each(|name| program.intrinsic::<1>(name, ty, ""));
        ["pow", "atan2"].into_iter().for_each(|name| program.intrinsic::<2>(name, ty, ""));
        program.case("powi", [ty, int(3)], |body, [a, b]| {
            let b = body.value(format!("sext i3 {b} to i32"));
            (ty, call(body, ty, "powi", &[ty, int(32)], format!("{ty} {a}, i32 {b}")))
        });
        for name in ["modf", "sincos"] {
            program.case(name, [ty], |body, [a]| {
                let both = format!("{{{ty}, {ty}}}");
                let value = call(body, &both, name, &[ty], format!("{ty} {a}"));
                observe_members(body, &both, &value, &[ty; 2])
            });
        }
        // Small integers make a product exact, whether or not it is fused.
        program.case("fmuladd", [ty.with_bits(8); 3], |body, operands| {
            let from = ty.with_bits(8);
            let with = operands.map(|it| body.value(format!("sitofp {from} {it} to {ty}")));
            (ty, call(body, ty, "fmuladd", &[ty], with.map(|it| format!("{ty} {it}")).join(", ")))
        });
        for name in ["fadd", "fsub", "fmul", "fdiv", "pow"] {
            program.case(&format!("constrained {name}"), [ty; 2], |body, [a, b]| {
                let modes = r#"metadata !"round.dynamic", metadata !"fpexcept.strict""#;
                let name = format!("experimental.constrained.{name}");
                (ty, call(body, ty, &name, &[ty], format!("{ty} {a}, {ty} {b}, {modes}")))
            });
        }
    }
    for ty in [FLOAT, DOUBLE] {
        for (name, bits) in [("lround", 32), ("lrint", 32), ("llround", 64), ("llrint", 64)] {
            program.case(name, [int(16)], |body, [a]| {
                let whole = body.value(format!("sitofp i16 {a} to {ty}"));
                let half = body.value(format!("fmul {ty} {whole}, 0.5"));
                (int(bits), call(body, int(bits), name, &[int(bits), ty], format!("{ty} {half}")))
            });
        }
        for name in ["fmin", "fmax"] {
            program.case(&format!("atomic {name}"), [int(8); 2], |body, operands| {
                let [a, b] = operands.map(|it| body.value(format!("sitofp i8 {it} to {ty}")));
                let cell = body.value(format!("alloca {ty}, align 8"));
                body.effect(format!("store {ty} {a}, ptr {cell}"));
                let old = body.value(format!("atomicrmw {name} ptr {cell}, {ty} {b} acq_rel"));
                body.observe(ty, &old);
                (ty, body.value(format!("load {ty}, ptr {cell}")))
            });
        }
        for name in ["vector.reduce.fmin", "vector.reduce.fmax"] {
            let (from, vector) = (int(8).times(4), ty.times(4));
            program.case(name, [from], |body, [a]| {
                let numbers = body.value(format!("sitofp {from} {a} to {vector}"));
                (ty, call(body, ty, name, &[vector], format!("{vector} {numbers}")))
            });
        }
    }
}
