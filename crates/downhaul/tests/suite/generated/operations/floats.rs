//! Cases on floats.

use fastrand::Rng;

use super::{Program, mangled};
use crate::generated::text::{BFLOAT, DOUBLE, FLOAT, HALF, QUAD, Ty, X87, int};

const PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une", "true",
];

/// The index of that edge value.
pub const DENORMAL: u32 = 5;

/// The bits of the table's value at `index`.
pub fn edge_value(ty: Ty, index: u32, rng: &mut Rng) -> u128 {
    const EXTREME: i64 = 1 << 20;
    // A short fraction keeps products exact on an x87, which would otherwise round them twice.
    let fraction = rng.u128(..) & !0 << 100;
    let (negative, exponent, fraction) = match index {
        0 | 1 => (index == 1, -EXTREME, 0),
        2 | 3 => (index == 3, EXTREME, 0),
        4 => (false, EXTREME, 3 << 126),
        DENORMAL => (false, -EXTREME, fraction),
        6 => (false, 0, 0),
        7 => (true, 1, 1 << 126),
        8 => (false, -1, 0),
        9 => (false, 31, fraction),
        10 => (false, 63, fraction),
        11 => (true, 100, fraction),
        12 => (false, rng.i64(-24..-14), fraction),
        _ => (rng.bool(), rng.i64(-3..15), fraction),
    };
    let largest = (1 << (ty.float.map_or(1, |float| float.1) - 1)) - 1;
    ty.float_bits(negative, if index > 4 { exponent.min(largest) } else { exponent }, fraction)
}

pub fn common(program: &mut Program) {
    for ty in [HALF, FLOAT, DOUBLE] {
        cases(program, ty, &[HALF, FLOAT, DOUBLE]);
    }
    // llc needs a routine that libgcc lacks to make a `bfloat`, but not to widen one.
    program.case("fpext", [BFLOAT], |body, [a]| {
        (DOUBLE, body.value(format!("fpext bfloat {a} to double")))
    });
}

pub fn vectors(program: &mut Program) {
    for ty in [FLOAT.times(4), DOUBLE.times(2), FLOAT.times(3), DOUBLE.times(4)] {
        cases(program, ty, &[FLOAT, DOUBLE]);
    }
}

pub fn x87(program: &mut Program) {
    cases(program, X87, &[HALF, FLOAT, DOUBLE, QUAD]);
}

pub fn quads(program: &mut Program) {
    cases(program, QUAD, &[HALF, FLOAT, DOUBLE]);
}

pub fn cases(program: &mut Program, ty: Ty, others: &[Ty]) {
    for name in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
        program
            .case(name, [ty; 2], |body, [a, b]| (ty, body.value(format!("{name} {ty} {a}, {b}"))));
    }
    program.case("fneg", [ty], |body, [a]| (ty, body.value(format!("fneg {ty} {a}"))));
    for name in PREDICATES {
        program.case(&format!("fcmp {name}"), [ty; 3], |body, [a, b, c]| {
            let holds = body.value(format!("fcmp {name} {ty} {a}, {b}"));
            let chosen = body.select(ty, &holds, &c, &b);
            if ty.lanes == 0 {
                body.effect(format!("br i1 {holds}, label %yes, label %end\nyes:"));
                body.effect("call void @mix(i32 9)\n  br label %end\nend:");
                body.observe(int(1), &holds);
            }
            (ty, chosen)
        });
    }
    intrinsics(program, ty);
    for other in others.iter().map(|other| other.times(ty.lanes)).filter(|&other| other != ty) {
        for (from, to) in [(ty, other), (other, ty)] {
            let cast = if from.bits < to.bits { "fpext" } else { "fptrunc" };
            program.case(&format!("{cast} to {to}"), [from], |body, [a]| {
                (to, body.value(format!("{cast} {from} {a} to {to}")))
            });
        }
    }
    let widths: &[u32] = if ty.lanes == 0 { &[8, 24, 32, 33, 64, 100, 128] } else { &[16, 32, 64] };
    widths.iter().for_each(|&bits| conversions(program, ty, ty.with_bits(bits)));
}

fn intrinsics(program: &mut Program, ty: Ty) {
    for name in
        ["fabs", "sqrt", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"]
    {
        program.intrinsic::<1>(name, ty, "");
    }
    program.intrinsic::<2>("copysign", ty, "");
    // llc cannot compile these on wider types.
    for name in
        ["minimum", "maximum", "minimumnum", "maximumnum"].into_iter().filter(|_| ty.bits <= 64)
    {
        program.intrinsic::<2>(name, ty, "");
    }
    program.intrinsic::<3>("fma", ty, "");
    let suffix = mangled(ty);
    for name in ["minnum", "maxnum"] {
        // Adding zero makes a NaN quiet, and drops the sign of a zero, which either may win.
        program.case(name, [ty; 2], |body, operands| {
            let [a, b] =
                operands.map(|value| body.value(format!("fadd {ty} {value}, zeroinitializer")));
            (ty, body.value(format!("call {ty} @llvm.{name}.{suffix}({ty} {a}, {ty} {b})")))
        });
    }
    for mask in [3, 4, 8, 0x10, 0x20, 0x40, 0x90, 0x108, 0x204, 0x1f8, 0x3c3] {
        let to = ty.with_bits(1);
        program.case(&format!("is.fpclass {mask}"), [ty], |body, [a]| {
            (to, body.value(format!("call {to} @llvm.is.fpclass.{suffix}({ty} {a}, i32 {mask})")))
        });
    }
    if ty.lanes == 0 {
        program.case("ldexp", [ty, int(4)], |body, [a, b]| {
            let b = body.value(format!("sext i4 {b} to i32"));
            (ty, body.value(format!("call {ty} @llvm.ldexp.{suffix}.i32({ty} {a}, i32 {b})")))
        });
        program.case("frexp", [ty], |body, [a]| {
            let both = body.value(format!("call {{{ty}, i32}} @llvm.frexp.{suffix}.i32({ty} {a})"));
            let [fraction, exponent] =
                [0, 1].map(|at| body.value(format!("extractvalue {{{ty}, i32}} {both}, {at}")));
            body.observe(int(32), &exponent);
            (ty, fraction)
        });
    }
}

fn conversions(program: &mut Program, ty: Ty, integer: Ty) {
    for sign in ["s", "u"] {
        program.case(&format!("{sign}itofp to {ty}"), [integer], |body, [a]| {
            (ty, body.value(format!("{sign}itofp {integer} {a} to {ty}")))
        });
        program.case(&format!("fpto{sign}i to {integer}"), [ty], |body, [a]| {
            let bits = i64::from(integer.bits);
            let (low, high) = if sign == "s" { (bits - 1, bits - 1) } else { (0, bits) };
            let above = body.value(format!(
                "fcmp ogt {ty} {a}, {}",
                ty.float_constant(ty.float_bits(true, low, 0))
            ));
            let below = body.value(format!(
                "fcmp olt {ty} {a}, {}",
                ty.float_constant(ty.float_bits(false, high, 0))
            ));
            let fits = body.value(format!("and {} {above}, {below}", ty.with_bits(1)));
            let a = body.select(ty, &fits, &a, "zeroinitializer");
            (integer, body.value(format!("fpto{sign}i {ty} {a} to {integer}")))
        });
        program.case(&format!("fpto{sign}i.sat to {integer}"), [ty], |body, [a]| {
            let name = format!("fpto{sign}i.sat.{}.{}", mangled(integer), mangled(ty));
            (integer, body.value(format!("call {integer} @llvm.{name}({ty} {a})")))
        });
    }
}
