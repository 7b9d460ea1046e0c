//! Random chains of operations on vectors, so that each meets what the others leave behind.

use fastrand::Rng;

use super::packed::{list, random_mask, shuffle};
use super::{Program, mangled};
use crate::generated::text::{Body, DOUBLE, FLOAT, Ty, int};

const CHAINS: usize = 150;
const STEPS: usize = 9;
const WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];
const LANES: [u32; 8] = [2, 3, 4, 4, 8, 8, 16, 32];

pub fn cases(program: &mut Program) {
    program.calls_for_vectors = true;
    for _ in 0..CHAINS {
        let mut rng = program.rng.fork();
        let lanes = LANES[rng.usize(..LANES.len())];
        let ty = int(WIDTHS[rng.usize(..WIDTHS.len())]).times(lanes);
        program.case("a chain", [ty; 3], |body, operands| {
            let mut chain = Chain { body, rng, values: operands.map(|it| (ty, it)).into() };
            for _ in 0..STEPS {
                let next = chain.step();
                chain.values.push(next);
            }
            chain.values.pop().expect("each step adds a value")
        });
    }
}

struct Chain<'a> {
    body: &'a mut Body,
    rng: Rng,
    /// Vectors of integers.
    values: Vec<(Ty, String)>,
}

impl Chain<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn resize(&mut self, (from, value): (Ty, String), bits: u32) -> String {
        let cast = if bits < from.bits { "trunc" } else { self.pick(&["zext", "sext"]) };
        let to = from.with_bits(bits);
        if to == from { value } else { self.body.value(format!("{cast} {from} {value} to {to}")) }
    }

    /// A constant, or an earlier value of as many lanes.
    fn other(&mut self, ty: Ty) -> String {
        let earlier: Vec<_> = self.values.iter().filter(|it| it.0.lanes == ty.lanes).collect();
        let earlier = earlier[self.rng.usize(..earlier.len())].clone();
        match self.rng.u32(..8) {
            0 => ty.random_constant(&mut self.rng),
            1 | 2 if ty.bits > 1 => {
                let half = (1i64 << (ty.bits / 2)) - 1;
                ty.splat(self.pick(&[0, -1, 1, 100, -100, half, half / 2]))
            }
            _ => self.resize(earlier, ty.bits),
        }
    }

    /// Works on the last value.
    fn step(&mut self) -> (Ty, String) {
        let (ty, a) = self.values[self.values.len() - 1].clone();
        let (b, lane, mask) = (self.other(ty), ty.lane(), ty.with_bits(1));
        let instruction = match self.rng.u32(..14) {
            0..3 => {
                let name = self.pick(&["add", "sub", "mul", "mul", "and", "or", "xor"]);
                format!("{name} {ty} {a}, {b}")
            }
            3 => {
                let (name, first) = (self.pick(&["shl", "lshr", "ashr"]), self.rng.u32(..ty.bits));
                let step = self.pick(&[0, 0, 3]);
                let amounts = list(ty, (0..ty.lanes).map(|at| (first + at * step) % ty.bits));
                format!("{name} {ty} {a}, {amounts}")
            }
            4 | 5 => {
                let bits = self.pick(&WIDTHS);
                return (ty.with_bits(bits), self.resize((ty, a), bits));
            }
            6 | 7 => {
                let test = self.pick(&["eq", "ne", "slt", "sgt", "ult", "uge", "sle"]);
                let holds = self.body.value(format!("icmp {test} {ty} {a}, {b}"));
                let to = ty.with_bits(self.pick(&WIDTHS));
                let [yes, no] = [self.other(to), self.other(to)];
                self.values.push((mask, holds.clone()));
                return (to, self.body.select(to, &holds, &yes, &no));
            }
            8 => {
                let kind = self.rng.u32(..12);
                let mask = random_mask(&mut self.rng, ty.lanes, kind);
                return shuffle(self.body, ty, [&a, &b], &mask);
            }
            9 => {
                let (bits, total) = (self.pick(&WIDTHS), ty.bits * ty.lanes);
                let fits = total.is_multiple_of(bits) && (2..=64).contains(&(total / bits));
                let to = if fits { int(bits).times(total / bits) } else { ty };
                return (to, self.body.value(format!("bitcast {ty} {a} to {to}")));
            }
            10 => {
                let start = if self.rng.bool() { b } else { "poison".to_owned() };
                let count = if start == "poison" { ty.lanes } else { self.rng.u32(1..=ty.lanes) };
                let filled = (0..count).fold(start, |vector, at| {
                    let from = self.rng.u32(..ty.lanes);
                    let one = self.body.value(format!("extractelement {ty} {a}, i32 {from}"));
                    self.body.value(format!("insertelement {ty} {vector}, {lane} {one}, i32 {at}"))
                });
                return (ty, filled);
            }
            11 if ty.bits > 1 => {
                let name = self.pick(&["umin", "smax", "usub.sat", "sadd.sat"]);
                format!("call {ty} @llvm.{name}.{}({ty} {a}, {ty} {b})", mangled(ty))
            }
            12 if (8..=16).contains(&ty.bits) => {
                let float = self.pick(&[FLOAT, DOUBLE]).times(ty.lanes);
                let [x, y] =
                    [a, b].map(|it| self.body.value(format!("sitofp {ty} {it} to {float}")));
                let test = self.pick(&["olt", "ogt", "ole", "ugt"]);
                let holds = self.body.value(format!("fcmp {test} {float} {x}, {y}"));
                let [yes, no] = self.pick(&[[&x, &y], [&y, &x]]);
                let chosen = self.body.select(float, &holds, yes, no);
                format!("fptosi {float} {chosen} to {ty}")
            }
            _ => {
                let name = format!("{}.{}", self.pick(&["add", "or", "umax", "and"]), mangled(ty));
                let one =
                    self.body.value(format!("call {lane} @llvm.vector.reduce.{name}({ty} {b})"));
                let low =
                    self.body.value(format!("insertelement {ty} poison, {lane} {one}, i32 0"));
                let all = shuffle(self.body, ty, [&low, "poison"], &vec![0; ty.lanes as usize]).1;
                format!("xor {ty} {a}, {all}")
            }
        };
        (ty, self.body.value(instruction))
    }
}
