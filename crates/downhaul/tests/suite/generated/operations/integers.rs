//! Cases on integers.

use fastrand::Rng;

use super::{Program, mangled};
use crate::generated::text::{Body, Ty, hexadecimal, int};

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// One bit of the table's value at `index`.
pub fn edge_bit(bits: u32, index: u32, bit: u32, rng: &mut Rng) -> bool {
    match index {
        0..4 => bit < 2 && index >> bit & 1 == 1,
        4 => true,
        5 => bit > 0,
        6 => bit == bits - 1,
        7 => bit < bits - 1,
        8 => bit < bits / 2,
        9 => bit == bits / 2,
        10 => bit >= bits / 2,
        11 => bit < 7 && rng.bool(),
        12 => bit < bits / 2 && rng.bool(),
        _ => rng.bool(),
    }
}

pub fn narrow(program: &mut Program) {
    [1, 7, 8, 16, 24, 32].into_iter().for_each(|bits| cases(program, int(bits)));
}

pub fn wide(program: &mut Program) {
    [40, 64, 65, 128, 200].into_iter().for_each(|bits| cases(program, int(bits)));
}

pub fn vectors(program: &mut Program) {
    let shapes = [(1, 3), (8, 16), (16, 8), (24, 2), (32, 4), (64, 2), (64, 4)];
    shapes.into_iter().for_each(|(bits, lanes)| cases(program, int(bits).times(lanes)));
}

pub fn cases(program: &mut Program, ty: Ty) {
    arithmetic(program, ty);
    by_constants(program, ty);
    comparisons(program, ty);
    for bits in [1, 8, 16, 32, 64, 100].into_iter().filter(|&bits| bits != ty.bits) {
        let (to, casts) =
            (ty.with_bits(bits), if bits < ty.bits { &["trunc"][..] } else { &["zext", "sext"] });
        for cast in casts {
            program.case(&format!("{cast} to {to}"), [ty], |body, [a]| {
                (to, body.value(format!("{cast} {ty} {a} to {to}")))
            });
        }
    }
    if ty.bits > 1 {
        intrinsics(program, ty);
    }
}

/// An amount that is less than the width.
fn amount(body: &mut Body, ty: Ty, value: &str) -> String {
    match ty.bits {
        1 => ty.splat(0),
        bits => {
            let small =
                body.value(format!("and {ty} {value}, {}", ty.splat(bits.next_power_of_two() - 1)));
            let fits = body.value(format!("icmp ult {ty} {small}, {}", ty.splat(bits)));
            body.select(ty, &fits, &small, &ty.splat(bits - 1))
        }
    }
}

fn arithmetic(program: &mut Program, ty: Ty) {
    for name in ["add", "sub", "mul", "and", "or", "xor"] {
        program
            .case(name, [ty; 2], |body, [a, b]| (ty, body.value(format!("{name} {ty} {a}, {b}"))));
    }
    for name in ["shl", "lshr", "ashr"] {
        program.case(name, [ty; 2], |body, [a, b]| {
            let b = amount(body, ty, &b);
            (ty, body.value(format!("{name} {ty} {a}, {b}")))
        });
    }
    for name in ["udiv", "sdiv", "urem", "srem"].into_iter().filter(|_| ty.bits > 1) {
        program.case(name, [ty; 2], |body, [a, b]| {
            let next = body.value(format!("add {ty} {b}, {}", ty.splat(1)));
            let is_safe = body.value(format!("icmp ugt {ty} {next}, {}", ty.splat(1)));
            let b = body.select(ty, &is_safe, &b, &ty.splat(5));
            (ty, body.value(format!("{name} {ty} {a}, {b}")))
        });
    }
}

/// Each case tries one operation with several constants, on either side where that is defined.
fn by_constants(program: &mut Program, ty: Ty) {
    let random = hexadecimal(ty.bits, |bit| bit == 1 || program.rng.bool() && bit != 2);
    let small = [1, 2, 7, 10, -3, -8, 255, 4097, 65535, -65536].into_iter();
    let small = small.filter(|value: &i64| value.unsigned_abs().ilog2() + 1 < ty.bits);
    let mut constants: Vec<_> = small.map(|value| value.to_string()).collect();
    constants.extend([random, hexadecimal(ty.bits, |bit| bit == ty.bits - 1)]);
    if ty.lanes > 0 || ty.bits > 64 {
        constants = constants.into_iter().step_by(5).collect();
    }
    let shifts = [1, 8, 31, 32, 33, 64, ty.bits - 1].into_iter().filter(|&by| by < ty.bits);
    let shifts: Vec<_> = shifts.map(|by| by.to_string()).collect();
    let groups: [(&[&str], &[String]); 4] = [
        (&["add", "sub", "mul", "and", "or", "xor"], &constants),
        (&["udiv", "sdiv", "urem", "srem"], if ty.bits > 1 { &constants } else { &[] }),
        (&["icmp eq", "icmp ult", "icmp ugt", "icmp slt", "icmp sge"], &constants),
        (&["shl", "lshr", "ashr"], &shifts),
    ];
    for (names, constants) in groups {
        for name in names {
            program.case(&format!("{name} by constants"), [ty], |body, [a]| {
                let result = if name.starts_with("icmp") { ty.with_bits(1) } else { ty };
                let values = constants.iter().flat_map(|constant| {
                    let reversed = ["sub", "icmp slt"].contains(name);
                    let constant = ty.splat(constant);
                    [Some(format!("{a}, {constant}")), reversed.then(|| format!("{constant}, {a}"))]
                });
                // A vector's results are summed, since observing each takes much code.
                let sum = values.flatten().fold(result.splat(0), |sum, operands| {
                    let value = body.value(format!("{name} {ty} {operands}"));
                    if ty.lanes == 0 {
                        body.observe(result, &value);
                    }
                    body.value(format!("add {result} {sum}, {value}"))
                });
                (result, sum)
            });
        }
    }
}

fn comparisons(program: &mut Program, ty: Ty) {
    for name in PREDICATES {
        program.case(&format!("icmp {name}"), [ty; 3], |body, [a, b, c]| {
            let holds = body.value(format!("icmp {name} {ty} {a}, {b}"));
            let chosen = body.select(ty, &holds, &c, &a);
            if ty.lanes == 0 {
                body.effect(format!("br i1 {holds}, label %yes, label %end\nyes:"));
                body.effect("call void @mix(i32 9)\n  br label %end\nend:");
                body.observe(int(1), &holds);
            }
            (ty, chosen)
        });
    }
}

fn intrinsics(program: &mut Program, ty: Ty) {
    for name in ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"] {
        program.intrinsic::<2>(name, ty, "");
    }
    for name in ["abs", "ctlz", "cttz"] {
        program.intrinsic::<1>(name, ty, ", i1 false");
    }
    for name in ["ctpop", "bitreverse", "bswap"] {
        if name != "bswap" || ty.bits.is_multiple_of(16) {
            program.intrinsic::<1>(name, ty, "");
        }
    }
    let suffix = mangled(ty);
    // llc cannot take an amount modulo a width above 128 that is not a power of two.
    for name in ["fshl", "fshr"].into_iter().filter(|_| ty.bits <= 128) {
        program.intrinsic::<3>(name, ty, "");
        program.case(&format!("{name} as a rotation"), [ty; 2], |body, [a, b]| {
            let rotate = |a: &str, by: &str| {
                format!("call {ty} @llvm.{name}.{suffix}({ty} {a}, {ty} {a}, {ty} {by})")
            };
            let once = body.value(rotate(&a, &b));
            (ty, body.value(rotate(&once, &ty.splat(37))))
        });
    }
    for name in ["sshl.sat", "ushl.sat"] {
        program.case(name, [ty; 2], |body, [a, b]| {
            let b = amount(body, ty, &b);
            (ty, body.value(format!("call {ty} @llvm.{name}.{suffix}({ty} {a}, {ty} {b})")))
        });
    }
    for name in ["scmp", "ucmp"] {
        let to = ty.with_bits(8);
        program.case(name, [ty; 2], |body, [a, b]| {
            (
                to,
                body.value(format!(
                    "call {to} @llvm.{name}.{}.{suffix}({ty} {a}, {ty} {b})",
                    mangled(to)
                )),
            )
        });
    }
    for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
        program.case(&format!("{name}.with.overflow"), [ty; 2], |body, [a, b]| {
            let pair = format!("{{{ty}, {}}}", ty.with_bits(1));
            let both = body.value(format!(
                "call {pair} @llvm.{name}.with.overflow.{suffix}({ty} {a}, {ty} {b})"
            ));
            let [value, overflowed] =
                [0, 1].map(|at| body.value(format!("extractvalue {pair} {both}, {at}")));
            (ty, body.select(ty, &overflowed, &ty.splat(42), &value))
        });
    }
}
