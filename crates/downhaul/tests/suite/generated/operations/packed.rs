//! Cases on the vectors that live in registers: short and odd ones, masks, and shuffles.

use fastrand::Rng;

use super::{Program, floats, integers, lanes, mangled};
use crate::generated::text::{Body, DOUBLE, FLOAT, Ty, int};

const WIDTHS: [u32; 4] = [8, 16, 32, 64];

pub fn arithmetic(program: &mut Program) {
    program.calls_for_vectors = true;
    let shapes = [(1, 4), (1, 32), (8, 2), (8, 17), (16, 4), (16, 8), (32, 2), (32, 6), (64, 2)];
    for ty in shapes.map(|(bits, lanes)| int(bits).times(lanes)) {
        integers::cases(program, ty);
        lanes::reductions(program, ty);
        if ty.bits > 1 {
            special_operands(program, ty);
        }
    }
    for ty in [(8, 8), (8, 64), (32, 4), (32, 16)].map(|(bits, lanes)| int(bits).times(lanes)) {
        lanes::reductions(program, ty);
    }
    for ty in [FLOAT.times(2), DOUBLE.times(3)] {
        floats::cases(program, ty, &[FLOAT, DOUBLE]);
    }
}

/// The vectors that fill a register of 256 or 512 bits.
pub fn wide(program: &mut Program) {
    program.calls_for_vectors = true;
    for ty in [(8, 64), (16, 16), (16, 32), (32, 16), (64, 4), (64, 8)]
        .map(|(bits, lanes)| int(bits).times(lanes))
    {
        integers::cases(program, ty);
        special_operands(program, ty);
        lanes::moves(program, ty);
        lanes::reductions(program, ty);
        shuffles(program, ty);
    }
    shuffles(program, int(8).times(32));
    shuffles(program, int(32).times(8));
    for ty in [FLOAT.times(16), DOUBLE.times(8)] {
        floats::cases(program, ty, &[FLOAT, DOUBLE]);
    }
    for (bits, lanes) in [(8, 64), (16, 8), (32, 2), (32, 4), (32, 8), (32, 16), (64, 2), (64, 8)] {
        lanes::masked(program, int(bits).times(lanes));
    }
    masks(program, 64);
}

pub fn list(ty: Ty, lanes: impl Iterator<Item = impl ToString>) -> String {
    let lanes: Vec<_> = lanes.map(|lane| format!("{} {}", ty.lane(), lane.to_string())).collect();
    format!("<{}>", lanes.join(", "))
}

pub fn shuffle(body: &mut Body, ty: Ty, [a, b]: [&str; 2], mask: &[u32]) -> (Ty, String) {
    let (count, lanes) = (mask.len() as u32, list(int(32), mask.iter()));
    let shuffle = format!("shufflevector {ty} {a}, {ty} {b}, <{count} x i32> {lanes}");
    (ty.times(count), body.value(shuffle))
}

/// Operations that are selected differently when something is known of an operand.
fn special_operands(program: &mut Program, ty: Ty) {
    for name in ["shl", "lshr", "ashr"] {
        program.case(&format!("{name} by a splat"), [ty, ty.lane()], |body, [a, b]| {
            let amount = body.value(format!("and {} {b}, {}", ty.lane(), ty.bits - 1));
            let one =
                body.value(format!("insertelement {ty} poison, {} {amount}, i32 0", ty.lane()));
            let (_, all) = shuffle(body, ty, [&one, "poison"], &vec![0; ty.lanes as usize]);
            (ty, body.value(format!("{name} {ty} {a}, {all}")))
        });
        let amounts = list(ty, (0..ty.lanes).map(|_| program.rng.u32(..ty.bits)));
        program.case(&format!("{name} by several constants"), [ty], |body, [a]| {
            (ty, body.value(format!("{name} {ty} {a}, {amounts}")))
        });
    }
    for name in ["udiv", "sdiv"] {
        for divisor in [3, 7, -10, 64] {
            program.case(&format!("{name} by {divisor}"), [ty], |body, [a]| {
                (ty, body.value(format!("{name} {ty} {a}, {}", ty.splat(divisor))))
            });
        }
    }
    let wide = ty.with_bits(2 * ty.bits);
    for cast in ["zext", "sext"].into_iter().filter(|_| ty.bits < 64) {
        program.case(&format!("{cast}, mul, add and sub"), [ty; 3], |body, operands| {
            let [a, b, c] = operands.map(|it| body.value(format!("{cast} {ty} {it} to {wide}")));
            let product = body.value(format!("mul {wide} {a}, {b}"));
            let sum = body.value(format!("add {wide} {c}, {product}"));
            let sum = body.value(format!("add {wide} {sum}, {a}"));
            let square = body.value(format!("mul {wide} {sum}, {sum}"));
            (wide, body.value(format!("sub {wide} {b}, {square}")))
        });
    }
    program.case("insertions into a constant", [ty.lane(); 3], |body, operands| {
        let start = list(ty, (0..ty.lanes).map(|at| at * 5));
        let inserted = (0..ty.lanes).zip(operands).fold(start, |vector, (at, lane)| {
            body.value(format!("insertelement {ty} {vector}, {} {lane}, i32 {at}", ty.lane()))
        });
        (ty, inserted)
    });
}

pub fn movement(program: &mut Program) {
    program.calls_for_vectors = true;
    for lanes in [2, 3, 4, 8, 16, 32] {
        masks(program, lanes);
    }
    let shapes = [(8, 16), (8, 16), (8, 4), (8, 48), (16, 8), (16, 4), (32, 4), (64, 2), (1, 8)];
    for ty in shapes.map(|(bits, lanes)| int(bits).times(lanes)) {
        shuffles(program, ty);
    }
    let shapes = [(8, 2), (8, 4), (8, 17), (16, 3), (32, 2), (32, 3), (32, 5), (1, 16), (1, 128)];
    for ty in shapes.map(|(bits, lanes)| int(bits).times(lanes)) {
        let whole = int(ty.bits * ty.lanes);
        program.case("store", [ty], |body, [a]| through_memory(body, ty, whole, &a));
        program.case(&format!("load of {ty}"), [whole], |body, [a]| {
            through_memory(body, whole, ty, &a)
        });
    }
}

fn shuffles(program: &mut Program, ty: Ty) {
    for kind in 0..36 {
        let mask = random_mask(&mut program.rng, ty.lanes, kind % 12);
        let constant = ty.random_constant(&mut program.rng);
        let second = program.rng.usize(..4);
        program.case(&format!("shufflevector {second} {mask:?}"), [ty; 2], |body, [a, b]| {
            shuffle(body, ty, [&a, [&b, &b, "zeroinitializer", &constant][second]], &mask)
        });
    }
}

fn through_memory(body: &mut Body, from: Ty, to: Ty, value: &str) -> (Ty, String) {
    let cell = body.value("alloca [32 x i8]");
    body.effect(format!("store {from} {value}, ptr {cell}, align 1"));
    (to, body.value(format!("load {to}, ptr {cell}, align 1")))
}

/// One of twelve kinds of mask, in groups of one or two lanes.
pub fn random_mask(rng: &mut Rng, lanes: u32, kind: u32) -> Vec<u32> {
    let group = if lanes > 2 && lanes.is_multiple_of(2) && rng.u32(..3) == 0 { 2 } else { 1 };
    let count = lanes / group;
    let (chosen, odd, reversed) = (rng.u32(..count), rng.u32(..2), rng.u32(..2) * count);
    let other = rng.u32(..2 * count);
    let groups = (0..count).map(|at| match kind {
        0 => rng.u32(..count),
        1 => rng.u32(..2 * count),
        2 => at + rng.u32(..2) * count,
        3 => (at + chosen + reversed) % (2 * count),
        4 => (at + chosen) % count,
        5 => (2 * at + odd + reversed) % (2 * count),
        6 => (odd * count / 2 + at / 2 + at % 2 * count + reversed) % (2 * count),
        7 => (at / 2 * 2 + odd + at % 2 * count) % (2 * count),
        8 => (at ^ (chosen.next_power_of_two() - 1)) % count,
        9 => (at >> (odd + 1)) + chosen / 2,
        10 if at == chosen => other,
        10 => at + reversed,
        _ => other,
    });
    let mut mask: Vec<_> = groups.flat_map(|it| it * group..(it + 1) * group).collect();
    if rng.u32(..4) == 0 {
        mask.truncate(rng.usize(2..=mask.len()));
    }
    mask
}

/// Masks that are made at two widths, and used at a third.
fn masks(program: &mut Program, lanes: u32) {
    let (mask, bits) = (int(1).times(lanes), int(lanes));
    for step in 0..8 {
        let [first, second, third] =
            [0; 3].map(|_| int(WIDTHS[program.rng.usize(..4)]).times(lanes));
        let name = format!("masks of {second} and {third}, {step}");
        program.case(&name, [first, second, third], |body, [a, b, c]| {
            let (test, bound) = [("slt", 0), ("sgt", -1), ("ne", 0), ("ult", 3)][step % 4];
            let one = body.value(format!("icmp {test} {first} {a}, {}", first.splat(bound)));
            let other = body.value(format!("trunc {second} {b} to {mask}"));
            let mut both = body.value(format!("{} {mask} {one}, {other}", ["xor", "or"][step % 2]));
            if step >= 4 {
                let inverse = body.value(format!("xor {mask} {both}, {}", mask.splat(1)));
                let turn = body.value("icmp ult i32 %i, 9");
                body.effect(format!(
                    "br label %fork\nfork:\n  br i1 {turn}, label %way, label %join"
                ));
                body.effect("way:\n  br label %join\njoin:");
                both = body.value(format!("phi {mask} [{inverse}, %fork], [{other}, %way]"));
            }
            for value in [&one, &both] {
                let number = body.value(format!("bitcast {mask} {value} to {bits}"));
                body.observe(bits, &number);
            }
            let last = body.value(format!("extractelement {mask} {both}, i32 {}", lanes - 1));
            body.observe(int(1), &last);
            let cast = ["zext", "sext"][step / 2 % 2];
            let widened = body.value(format!("{cast} {mask} {both} to {third}"));
            let chosen = body.select(third, &one, &widened, &c);
            let suffix = mangled(mask);
            let any = body.value(format!("call i1 @llvm.vector.reduce.or.{suffix}({mask} {both})"));
            body.observe(int(1), &any);
            let zero = "zeroinitializer";
            let [yes, no] = [[&chosen, zero], [zero, &chosen], [&c, &chosen]][step % 3];
            (third, body.select(third, &other, yes, no))
        });
    }
    program.case(&format!("bitcast to {mask}"), [bits], |body, [a]| {
        (mask, body.value(format!("bitcast {bits} {a} to {mask}")))
    });
}
